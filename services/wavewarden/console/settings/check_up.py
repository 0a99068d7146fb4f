"""The doctor's findings."""

from aiohttp import web

from wavewarden.console.settings.calls import Calls, Json
from wavewarden.setup.doctor.doctor import Doctor

_LISTEN_SECONDS = 4.0  # by judgement: a running house has answered by then, and a page should not wait long


class CheckUpCalls(Calls):
    """It has a module of its own because the doctor imports a part of every service."""

    async def doctor(self, _: web.Request) -> Json:
        return {"findings": [it._asdict() for it in await Doctor(self.config).run(_LISTEN_SECONDS)]}
