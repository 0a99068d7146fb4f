"""Taking commands from the broker: one at a time and in order, with codes hashed beside the inbox."""

import asyncio
import json
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from wavewarden.alarm_router.access.users import Users
from wavewarden.alarm_router.core.commands import CodeOwner, CommandHandler, CommandRefusedError
from wavewarden.errors import describe_invalid
from wavewarden.mqtt.client import Incoming
from wavewarden.mqtt.subscriptions import Subscription
from wavewarden.runtime.actor import Actor
from wavewarden.runtime.requests import Reply
from wavewarden.timing import Throttle
from wavewarden_schemas.messages.alarm import Command
from wavewarden_schemas.messages.service import SILENCE_SECONDS
from wavewarden_schemas.topics.alarm import ALARM_COMMAND

MAX_WAITING = 100
MAX_COMMAND_BYTES = 100_000
MAX_REFUSALS_A_SECOND = 10

_FLOOD_REASONS = ("locked_out", "busy")


class _QueuedCommand(NamedTuple):
    command: Command
    arrived: float


class CommandQueue:
    """Build it in `start`. `obey` returns what was done, or raises CommandRefusedError."""

    def __init__(
        self,
        actor: Actor,
        keypad: CommandHandler,
        users: Callable[[], Users],
        obey: Callable[[Command, CodeOwner | None], str],
        tell: Callable[[CommandRefusedError], object],
    ) -> None:
        self._actor, self._keypad, self._users, self._obey, self._tell = actor, keypad, users, obey, tell
        self._waiting: deque[_QueuedCommand] = deque()
        self._taken: deque[_QueuedCommand] = deque(maxlen=MAX_WAITING)
        self._refusals: deque[float] = deque(maxlen=MAX_REFUSALS_A_SECOND)
        self._floods = Throttle(1)
        self._hasher = ThreadPoolExecutor(1)  # each thread would keep a hash's worth of memory
        self._hashing = False
        topic = ALARM_COMMAND.request
        actor.subscriptions.add(
            Subscription(topic.path(actor.prefix), self._receive, topic.delivery, replays=False)
        )

    def close(self) -> None:
        self._hasher.shutdown(wait=False, cancel_futures=True)

    def _receive(self, message: Incoming) -> None:
        if not message.payload:  # someone has cleared a retained command
            return
        try:
            ticket = _QueuedCommand(_decode(message.payload), time.monotonic())
        except ValueError as error:
            self._refuse(
                None,
                CommandRefusedError("bad_command", f"the command cannot be read: {describe_invalid(error)}"),
            )
            raise
        if self._is_repeat(ticket):
            return
        if len(self._waiting) < MAX_WAITING:
            self._waiting.append(ticket)
            self._serve()
        else:
            self._refuse(ticket.command, CommandRefusedError("busy", "too many commands are waiting"))

    def _is_repeat(self, ticket: _QueuedCommand) -> bool:
        command = ticket.command
        if not _has_id(command):
            return False
        if any(it.command.id == command.id and ticket.arrived - it.arrived < 60 for it in self._taken):
            return True
        self._taken.append(ticket._replace(command=command.model_copy(update={"code": None})))
        return False

    def _serve(self) -> None:
        while self._waiting and not self._hashing:
            ticket = self._waiting.popleft()
            users, code = self._users(), ticket.command.code
            try:
                self._keypad.admit(ticket.command, time.monotonic())
            except CommandRefusedError as refusal:
                self._refuse(ticket.command, refusal)
                continue
            if code:
                self._look_up(ticket, code, users)
            else:
                self._carry_out(ticket, None)

    def _look_up(self, ticket: _QueuedCommand, code: str, users: Users) -> None:
        def found(holder: asyncio.Future[CodeOwner | None]) -> None:
            self._hashing = False
            self._carry_out(ticket, holder.result())
            self._serve()

        self._hashing = True
        self._actor.offload(asyncio.wrap_future(self._hasher.submit(users.holder_of, code)), found)

    def _carry_out(self, ticket: _QueuedCommand, holder: CodeOwner | None) -> None:
        command = ticket.command
        try:
            if time.monotonic() - ticket.arrived > SILENCE_SECONDS:
                raise CommandRefusedError(
                    "late", "the command waited too long to be carried out; send it again"
                )
            done = self._obey(command, holder)
        except CommandRefusedError as refusal:
            self._refuse(command, refusal)
        else:
            if _has_id(command):
                Reply(self._actor, ALARM_COMMAND.response, command.id).done(done)

    def _refuse(self, command: Command | None, refusal: CommandRefusedError) -> None:
        """Answers to a flood would queue up in front of an alarm, so past a rate they are only counted."""
        now = time.monotonic()
        self._actor.health.count("commands_refused")
        if len(self._refusals) == MAX_REFUSALS_A_SECOND and now - self._refusals[0] < 1:
            return
        if news := refusal.reason not in _FLOOD_REASONS or self._floods.due(refusal.reason, now):
            self._tell(refusal)
        if command and _has_id(command):
            Reply(self._actor, ALARM_COMMAND.response, command.id).refused(refusal.detail)
        elif not news:
            return
        self._refusals.append(now)


def _has_id(command: Command) -> bool:
    return "id" in command.model_fields_set


def _decode(payload: bytes) -> Command:
    if len(payload) > MAX_COMMAND_BYTES:
        raise ValueError(f"it is over {MAX_COMMAND_BYTES} bytes")
    if not payload.lstrip().startswith(b"{"):
        payload = json.dumps({"action": payload.decode(errors="replace")}).encode()
    return ALARM_COMMAND.request.decode(payload)
