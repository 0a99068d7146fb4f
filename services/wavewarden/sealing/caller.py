"""Asking the router something under seal, from an actor or from a short visit to the broker."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from wavewarden.errors import WavewardenError
from wavewarden.mqtt.session import BrokerSession
from wavewarden.runtime.actor import Actor
from wavewarden.sealing import boxes
from wavewarden.sealing.trust import UNCONTESTED_SECONDS, KeyTrust
from wavewarden_schemas.messages.access import (
    Answer,
    ButtonPress,
    SealedAnswer,
    SealedContent,
    SealedRequest,
    SealingKey,
    UserRequest,
)
from wavewarden_schemas.messages.commands import Command
from wavewarden_schemas.messages.service import SILENCE_SECONDS
from wavewarden_schemas.topics.access import SEALED_ANSWER, SEALED_REQUEST, SEALING_KEY

Sealable = Command | UserRequest | ButtonPress
_KEY_WAIT_SECONDS = UNCONTESTED_SECONDS + 2
_FIELDS = {Command: "command", UserRequest: "users", ButtonPress: "press"}


class SealedCaller:
    """Seals requests and opens their answers. In an actor, build it with `SealedCaller.of` in `start`."""

    def __init__(self, data_dir: Path, send: Callable[[SealedRequest], object]) -> None:
        self._data_dir, self._send = data_dir, send
        self._trust, self._key_heard = KeyTrust(data_dir), asyncio.Event()
        self._waiting: dict[asyncio.Future[Answer], tuple[str, bytes]] = {}

    @classmethod
    def of(cls, actor: Actor) -> "SealedCaller":
        caller = cls(actor.config.data_dir, lambda request: actor.publish(SEALED_REQUEST, request))
        actor.subscribe(SEALING_KEY, caller.on_key)
        actor.subscribe(SEALED_ANSWER, caller.on_answer)
        return caller

    async def ask(self, request: Sealable) -> Answer:
        """Return the answer, which may be a refusal. Raises WavewardenError if the router gives none."""
        if isinstance(request, UserRequest) and not request.code:
            private = boxes.read_key(boxes.key_file(self._data_dir))
            request = request.model_copy(update={"folder_proof": private and boxes.folder_proof(private)})
        key = await self._choose_key()
        answer = await self._exchange(request, key)
        if answer.reason == "stale":  # the router has just started or reconnected, and has done nothing
            answer = await self._exchange(request, await self._choose_key(stale=key))
        return answer

    def on_key(self, published: SealingKey) -> None:
        self._trust.hear(published, time.monotonic())
        self._key_heard.set()

    def on_answer(self, sealed: SealedAnswer) -> None:
        for answer, (request_id, key) in self._waiting.items():
            if request_id == sealed.id and not answer.done():
                with suppress(ValueError):  # forged, or for another caller who chose the same id
                    answer.set_result(boxes.open_answer(sealed, key))

    async def _choose_key(self, stale: SealingKey | None = None) -> SealingKey:
        deadline = time.monotonic() + _KEY_WAIT_SECONDS
        while (key := self._trust.choose(time.monotonic())) is None or key == stale:
            if time.monotonic() > deadline:
                raise (None if key else self._trust.doubt) or _unanswered()
            self._key_heard.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._key_heard.wait(), 0.2)
        return key

    async def _exchange(self, request: Sealable, key: SealingKey) -> Answer:
        answer: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()
        fields = {"challenge": key.challenge, "answer_key": boxes.new_key(), _FIELDS[type(request)]: request}
        content = SealedContent.model_validate(fields)
        self._waiting[answer] = request.id, content.answer_key
        try:
            self._send(boxes.seal_request(content, key.key))
            return await asyncio.wait_for(answer, SILENCE_SECONDS)
        except TimeoutError:
            raise _unanswered() from None
        finally:
            del self._waiting[answer]


async def ask_router(session: BrokerSession, data_dir: Path, request: Sealable) -> Answer:
    """`SealedCaller.ask` for a session. The session's other messages are dropped meanwhile."""

    async def listen() -> None:
        while True:
            message = await session.receive()
            if isinstance(message, SealingKey):
                caller.on_key(message)
            elif isinstance(message, SealedAnswer):
                caller.on_answer(message)

    await session.subscribe(SEALED_ANSWER)
    await session.subscribe(SEALING_KEY)
    try:
        async with asyncio.TaskGroup() as tasks:
            caller = SealedCaller(data_dir, lambda it: tasks.create_task(session.publish(SEALED_REQUEST, it)))
            listening = tasks.create_task(listen())
            answer = await caller.ask(request)
            listening.cancel()
    except* WavewardenError as errors:
        raise errors.exceptions[0] from None
    return answer


def _unanswered() -> WavewardenError:
    return WavewardenError("alarm-router does not answer", "is it running?")
