"""Who may change the settings, and when."""

import asyncio
from collections import deque

from aiohttp import web

from wavewarden.alarm_router.access.users import add_user, read_users
from wavewarden.console.login import GUESSES_PER_ADDRESS, GUESSING_SECONDS
from wavewarden.console.visitor import visitor_of
from wavewarden.errors import WavewardenError
from wavewarden.home_assistant.websocket import connect_api
from wavewarden.mqtt.session import connect
from wavewarden.sealing.caller import ask_router
from wavewarden.timing import Clock
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.access import Answer, UserRequest
from wavewarden_schemas.names import AlarmState
from wavewarden_schemas.topics.service import ALARM_STATE

_RETAINED_SECONDS = 2.0  # by judgement: what the broker retains comes at once, if at all
_ADMINISTRATOR_SECONDS = 30.0  # an answer is reused this long, since a page makes several calls at once


class Permission:
    """Checks the visitor, the code and the panel. Each method raises WavewardenError to refuse."""

    def __init__(self, config: Config, clock: Clock) -> None:
        self._config, self._clock = config, clock
        self._administrators: dict[str, float] = {}
        self._guesses: deque[float] = deque(maxlen=GUESSES_PER_ADDRESS)

    async def require_administrator(self, request: web.Request) -> None:
        """Ingress lets in whoever has a cookie, and no header says who is an administrator."""
        visitor, now = visitor_of(request), self._clock.now()
        if not visitor.ingress or now < self._administrators.get(visitor.user_id or "", now):
            return
        async with connect_api(self._config.home_assistant) as api:
            if not (visitor.user_id and await api.is_administrator(visitor.user_id)):
                raise WavewardenError(
                    "only an administrator of Home Assistant may see and change the settings"
                )
        self._administrators[visitor.user_id] = now + _ADMINISTRATOR_SECONDS

    def has_users(self) -> bool:
        """For the page to know what to ask. It grants nothing."""
        return bool(read_users(self._config.data_dir).users)

    async def user_of(self, code: str) -> str:
        """The name of the user whose code this is, if it may disarm."""
        if not code.strip():
            raise WavewardenError("give your code")
        if self._config.alarm:
            return (await self.ask_router(UserRequest(action="check", code=code))).user or ""
        return await self._user_without_router(code)

    async def require_disarmed(self) -> None:
        """A panel whose state is unknown counts as armed."""
        config = self._config
        if not (config.alarm or config.armed_topic):
            return
        async with connect(config.mqtt) as session:
            await session.subscribe_raw(config.armed_topic or ALARM_STATE.path(config.mqtt.prefix))
            try:
                state = (await asyncio.wait_for(session.receive_raw(), _RETAINED_SECONDS)).payload
            except TimeoutError:
                raise WavewardenError(
                    "it is not known whether the alarm is armed", "see that it runs"
                ) from None
        if state.strip().lower() != AlarmState.DISARMED.encode():
            raise WavewardenError("nothing can be changed while the alarm is armed", "disarm it first")

    async def allow_change(self, code: str) -> str:
        """Both checks. The panel comes last, so that it cannot be armed while the code is checked."""
        user = await self.user_of(code)
        await self.require_disarmed()
        return user

    async def add_first_user(self, name: str, code: str) -> None:
        """Whoever sets up a house chooses its first code. A router has to agree that it is the first."""
        if self._config.alarm:
            await self.ask_router(UserRequest(action="add", name=name, new_code=code))
        elif self.has_users():
            raise WavewardenError("a first code has been set already", "load the page again")
        else:
            add_user(self._config.data_dir, name, code)  # not in a thread, so that two cannot both be first

    async def ask_router(self, request: UserRequest) -> Answer:
        async with connect(self._config.mqtt) as session:
            answer = await ask_router(session, self._config.data_dir, request)
        if answer.status != "done":
            raise WavewardenError(answer.detail)
        return answer

    async def _user_without_router(self, code: str) -> str:
        """A house that uses only the sensors has no router to check a code and to count wrong ones."""
        now = self._clock.now()
        if len(self._guesses) == self._guesses.maxlen and now - self._guesses[0] < GUESSING_SECONDS:
            raise WavewardenError("too many wrong codes", "try again in five minutes")
        self._guesses.append(now)
        users = read_users(self._config.data_dir)
        owner = await asyncio.to_thread(users.owner_of, code)
        if not (owner and users.find(owner.name).manages):
            raise WavewardenError("that code is wrong, or may not change the settings")
        self._guesses.clear()
        return owner.name
