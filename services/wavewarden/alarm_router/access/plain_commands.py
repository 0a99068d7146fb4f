"""Commands that users' own rules publish unsealed on `alarm/command`."""

import json
from collections import deque
from collections.abc import Callable

from wavewarden.alarm_router.access.request_queue import Refuse
from wavewarden.alarm_router.core.permissions import CommandRefusedError
from wavewarden.errors import describe_invalid
from wavewarden.mqtt.client import Incoming
from wavewarden.mqtt.subscriptions import Subscription
from wavewarden.runtime.actor import Actor
from wavewarden.runtime.requests import Reply
from wavewarden.sealing.receiver import Respond
from wavewarden_schemas.messages.access import Answer
from wavewarden_schemas.messages.base import Request
from wavewarden_schemas.messages.commands import Command
from wavewarden_schemas.topics.access import ALARM_COMMAND

MAX_COMMAND_BYTES = 100_000  # room for a command that bypasses a thousand sources
_REPEAT_SECONDS = 60  # an id that returns within this time is a redelivery after a reconnection
_REMEMBERED_IDS = 100  # as many commands as may wait
_NOTHING = (b"", b"{}")  # a retained command was cleared, or Home Assistant left a code to the bridge


class PlainCommands:
    """Reads commands, drops repeats, and answers those that have an id. Build it in the actor's `start`."""

    def __init__(
        self,
        actor: Actor,
        submit: Callable[[Command, Respond | None], object],
        refuse: Callable[[CommandRefusedError, Refuse | None], object],
    ) -> None:
        self._actor, self._submit, self._refuse = actor, submit, refuse
        self._recent: deque[tuple[str, float]] = deque(maxlen=_REMEMBERED_IDS)
        path, delivery = ALARM_COMMAND.request.path(actor.prefix), ALARM_COMMAND.request.delivery
        actor.subscriptions.add(Subscription(path, self._receive, delivery, replays=False))

    def _receive(self, message: Incoming) -> None:
        if message.payload in _NOTHING:
            return
        try:
            command = _decode(message.payload)
        except ValueError as error:
            refusal = CommandRefusedError(
                "bad_command", f"the command cannot be read: {describe_invalid(error)}"
            )
            caller = _id_in(message.payload)
            self._refuse(refusal, (lambda it: self._reply(caller).refused(it.detail)) if caller else None)
            raise
        if "id" not in command.model_fields_set:
            self._submit(command, None)
        elif not self._is_repeat(command.id):
            self._submit(command, self._respond)

    def _is_repeat(self, command_id: str) -> bool:
        now = self._actor.clock.now()
        if any(seen == command_id and now - at < _REPEAT_SECONDS for seen, at in self._recent):
            return True
        self._recent.append((command_id, now))
        return False

    def _respond(self, answer: Answer) -> None:
        reply = self._reply(answer.id)
        (reply.done if answer.status == "done" else reply.refused)(answer.detail)

    def _reply(self, command_id: str) -> Reply:
        return Reply(self._actor, ALARM_COMMAND.response, command_id)


def _decode(payload: bytes) -> Command:
    if len(payload) > MAX_COMMAND_BYTES:
        raise ValueError(f"it is over {MAX_COMMAND_BYTES} bytes")
    if not payload.lstrip().startswith(b"{"):
        payload = json.dumps({"action": payload.decode(errors="replace")}).encode()
    return ALARM_COMMAND.request.decode(payload)


def _id_in(payload: bytes) -> str | None:
    try:
        request = Request.model_validate_json(payload[:MAX_COMMAND_BYTES])
    except ValueError:
        return None
    return request.id if "id" in request.model_fields_set else None
