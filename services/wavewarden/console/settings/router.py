"""What the page asks of the router: users, and tests of the outputs."""

from aiohttp import web

from wavewarden.console.settings.calls import Calls, Json, body_of
from wavewarden.errors import WavewardenError
from wavewarden.mqtt.session import connect
from wavewarden_schemas.messages.access import UserRequest
from wavewarden_schemas.messages.outputs import NotificationTest, SirenTest
from wavewarden_schemas.topics.base import R, RequestTopic
from wavewarden_schemas.topics.outputs import TEST_NOTIFICATION, TEST_SIREN


class RouterCalls(Calls):
    """None of these changes the file."""

    async def users(self, request: web.Request) -> Json:
        """The router checks the code and the rest. Without a code, the first user can be added."""
        asked = await body_of(request, UserRequest)
        if asked.action == "add" and not asked.code:
            await self.permission.add_first_user(asked.name, asked.new_code or "")
            return {}
        if not self.config.alarm:
            raise WavewardenError("users belong to the alarm", "turn it on by saving any of its settings")
        answer = await self.permission.ask_router(asked.model_copy(update={"code": asked.code or " "}))
        return answer.model_dump(mode="json", include={"user", "users", "revoked"})

    async def test_siren(self, request: web.Request) -> Json:
        return await self._ask(TEST_SIREN, await body_of(request, SirenTest))

    async def test_notification(self, request: web.Request) -> Json:
        return await self._ask(TEST_NOTIFICATION, await body_of(request, NotificationTest))

    async def _ask(self, topic: RequestTopic[R], request: R) -> Json:
        async with connect(self.config.mqtt) as session:
            *_, last = [it async for it in session.request(topic, request)]
        if last.status == "refused":
            raise WavewardenError(last.detail)
        return {"detail": last.detail}
