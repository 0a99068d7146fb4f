"""Taking commands from the broker: one at a time and in order, with codes hashed beside the inbox."""

import asyncio
import json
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
from wavewarden_schemas.messages.commands import Command
from wavewarden_schemas.messages.service import SILENCE_SECONDS
from wavewarden_schemas.topics.access import ALARM_COMMAND

MAX_WAITING = 100  # commands; hashing that many takes a few seconds
MAX_COMMAND_BYTES = 100_000  # room for a command that bypasses a thousand sources
MAX_REFUSALS_A_SECOND = 10  # more than people cause
_REPEAT_SECONDS = 60  # an id that returns within this time is a redelivery after a reconnection
_FLOOD_REASONS = ("locked_out", "busy")


class _QueuedCommand(NamedTuple):
    command: Command
    arrived: float


class CommandQueue:
    """Receives commands, looks up their codes and answers them. Build it in the actor's `start`."""

    def __init__(
        self,
        actor: Actor,
        handler: CommandHandler,
        users: Callable[[], Users],
        execute: Callable[[Command, CodeOwner | None], str],
        on_refusal: Callable[[CommandRefusedError], object],
    ) -> None:
        self._actor, self._handler, self._users = actor, handler, users
        self._execute, self._on_refusal = execute, on_refusal
        self._waiting: deque[_QueuedCommand] = deque()
        self._recent: deque[tuple[str, float]] = deque(maxlen=MAX_WAITING)
        self._refusals: deque[float] = deque(maxlen=MAX_REFUSALS_A_SECOND)
        self._floods = Throttle(1)
        self._hasher = ThreadPoolExecutor(1)  # each thread would keep a hash's worth of memory
        self._hashing = False
        path, delivery = ALARM_COMMAND.request.path(actor.prefix), ALARM_COMMAND.request.delivery
        actor.subscriptions.add(Subscription(path, self._receive, delivery, replays=False))

    def close(self) -> None:
        self._hasher.shutdown(wait=False, cancel_futures=True)

    def _receive(self, message: Incoming) -> None:
        if not message.payload:  # someone has cleared a retained command
            return
        try:
            queued = _QueuedCommand(_decode(message.payload), self._actor.clock.now())
        except ValueError as error:
            detail = f"the command cannot be read: {describe_invalid(error)}"
            self._refuse(None, CommandRefusedError("bad_command", detail))
            raise
        if self._is_repeat(queued):
            return
        if len(self._waiting) < MAX_WAITING:
            self._waiting.append(queued)
            self._serve()
        else:
            self._refuse(queued.command, CommandRefusedError("busy", "too many commands are waiting"))

    def _is_repeat(self, queued: _QueuedCommand) -> bool:
        command = queued.command
        if not _has_id(command):
            return False
        if any(seen == command.id and queued.arrived - at < _REPEAT_SECONDS for seen, at in self._recent):
            return True
        self._recent.append((command.id, queued.arrived))
        return False

    def _serve(self) -> None:
        while self._waiting and not self._hashing:
            queued = self._waiting.popleft()
            users, code = self._users(), queued.command.code
            try:
                self._handler.precheck(queued.command, self._actor.clock.now())
            except CommandRefusedError as refusal:
                self._refuse(queued.command, refusal)
                continue
            if code:
                self._look_up(queued, code, users)
            else:
                self._carry_out(queued, None)

    def _look_up(self, queued: _QueuedCommand, code: str, users: Users) -> None:
        def found(owner: asyncio.Future[CodeOwner | None]) -> None:
            self._hashing = False
            self._carry_out(queued, owner.result())
            self._serve()

        self._hashing = True
        self._actor.offload(asyncio.wrap_future(self._hasher.submit(users.owner_of, code)), found)

    def _carry_out(self, queued: _QueuedCommand, owner: CodeOwner | None) -> None:
        command = queued.command
        try:
            if self._actor.clock.now() - queued.arrived > SILENCE_SECONDS:
                detail = "the command waited too long to be carried out; send it again"
                raise CommandRefusedError("late", detail)
            done = self._execute(command, owner)
        except CommandRefusedError as refusal:
            self._refuse(command, refusal)
        else:
            if _has_id(command):
                Reply(self._actor, ALARM_COMMAND.response, command.id).done(done)

    def _refuse(self, command: Command | None, refusal: CommandRefusedError) -> None:
        """Answers to a flood would queue up in front of an alarm, so past a rate they are only counted."""
        now = self._actor.clock.now()
        self._actor.health.count("commands_refused")
        if len(self._refusals) == MAX_REFUSALS_A_SECOND and now - self._refusals[0] < 1:
            return
        if news := refusal.reason not in _FLOOD_REASONS or self._floods.due(refusal.reason, now):
            self._on_refusal(refusal)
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
