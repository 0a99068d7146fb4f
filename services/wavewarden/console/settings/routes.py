"""The calls of the settings page. A refusal is an answer too: `{refused, errors, stale}`."""

import asyncio
from pkgutil import resolve_name
from typing import Any

from aiohttp import web

from wavewarden.config.document import StaleVersionError
from wavewarden.config.loader import ConfigError
from wavewarden.console.settings.permission import Permission
from wavewarden.errors import WavewardenError
from wavewarden.runtime.actor import Actor
from wavewarden_schemas.config.root import Config

_CALLS = {
    "editing:EditingCalls": ("read", "check", "save", "past-incidents", "wifi-sensor", "wifi-sensor-yaml"),
    "first_run:FirstRunCalls": ("proposal", "alarmo", "history", "history-progress", "first-run"),
    "router:RouterCalls": ("users", "test-siren", "test-notification"),
    "check_up:CheckUpCalls": ("doctor",),
    "backups:BackupCalls": ("backup", "restore"),
}
"""Each class with its methods. One is imported when it is first called, which saves memory until then."""


def is_first_run(config: Config) -> bool:
    """Whether the configuration names nothing to watch."""
    return not (config.alarm or config.sensors or config.links or config.tags)


def routes(actor: Actor) -> list[web.RouteDef]:
    permission = Permission(actor.config, actor.clock)
    groups: dict[str, Any] = {}

    def route(group: str, name: str) -> web.RouteDef:
        async def handle(request: web.Request) -> web.StreamResponse:
            try:
                await permission.require_administrator(request)
                if group not in groups:
                    kind = await asyncio.to_thread(resolve_name, f"{__package__}.{group}")
                    groups.setdefault(group, kind(actor, permission))
                answer = await getattr(groups[group], name.replace("-", "_"))(request)
            except WavewardenError as error:
                answer = _refusal(error)
            return answer if isinstance(answer, web.StreamResponse) else web.json_response(answer)

        return web.post(f"/api/settings/{name}", handle)

    return [route(group, name) for group, names in _CALLS.items() for name in names]


def _refusal(error: WavewardenError) -> dict[str, Any]:
    fields = error.fields if isinstance(error, ConfigError) else []
    return {
        "refused": str(error) or "the request was refused",
        "errors": [{"path": it.path, "fix": it.fix} for it in fields],
        "stale": isinstance(error, StaleVersionError),
    }
