"""The calls of the settings page."""

from aiohttp import web

from wavewarden.runtime.actor import Actor
from wavewarden_schemas.config.root import Config


def is_first_run(config: Config) -> bool:
    """Whether the configuration names nothing to watch."""
    return not (config.alarm or config.sensors or config.links or config.tags)


def routes(actor: Actor) -> list[web.RouteDef]:
    async def schema(_: web.Request) -> web.Response:
        return web.json_response(actor.config.model_json_schema())

    return [web.post("/api/settings/schema", schema)]
