"""The calls of the settings page. A refusal is an answer too: `{refused, errors, stale}`."""

from collections.abc import Awaitable, Callable

from aiohttp import web

from wavewarden.config.document import StaleVersionError
from wavewarden.config.loader import ConfigError
from wavewarden.console.settings.calls import Json
from wavewarden.console.settings.editing import EditingCalls
from wavewarden.console.settings.first_run import FirstRunCalls
from wavewarden.console.settings.permission import Permission
from wavewarden.console.settings.upkeep import UpkeepCalls
from wavewarden.errors import WavewardenError
from wavewarden.runtime.actor import Actor
from wavewarden_schemas.config.root import Config

Call = Callable[[web.Request], Awaitable[Json | web.StreamResponse]]


def is_first_run(config: Config) -> bool:
    """Whether the configuration names nothing to watch."""
    return not (config.alarm or config.sensors or config.links or config.tags)


def routes(actor: Actor) -> list[web.RouteDef]:
    permission = Permission(actor.config, actor.clock)
    editing, first_run = EditingCalls(actor, permission), FirstRunCalls(actor, permission)
    upkeep = UpkeepCalls(actor, permission)
    calls: dict[str, Call] = {
        "read": editing.read,
        "check": editing.check,
        "save": editing.save,
        "past-incidents": editing.past_incidents,
        "wifi-sensor": editing.wifi_sensor,
        "proposal": first_run.proposal,
        "alarmo": first_run.alarmo,
        "history": first_run.history,
        "history-progress": first_run.history_progress,
        "first-run": first_run.first_run,
        "users": upkeep.users,
        "test-siren": upkeep.test_siren,
        "test-notification": upkeep.test_notification,
        "doctor": upkeep.doctor,
    }

    def route(name: str, call: Call) -> web.RouteDef:
        async def handle(request: web.Request) -> web.StreamResponse:
            try:
                await permission.require_administrator(request)
                answer = await call(request)
            except WavewardenError as error:
                answer = _refusal(error)
            return web.json_response(answer) if isinstance(answer, dict) else answer

        return web.post(f"/api/settings/{name}", handle)

    return [route(name, call) for name, call in calls.items()]


def _refusal(error: WavewardenError) -> Json:
    fields = error.fields if isinstance(error, ConfigError) else []
    return {
        "refused": str(error) or "the request was refused",
        "errors": [{"path": it.path, "fix": it.fix} for it in fields],
        "stale": isinstance(error, StaleVersionError),
    }
