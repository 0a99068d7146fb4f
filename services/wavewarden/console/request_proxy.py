"""Passing a page's requests to the services, and their answers back."""

import asyncio
import time
from collections.abc import Callable
from typing import Any

from wavewarden.errors import describe_invalid
from wavewarden.runtime.actor import Actor
from wavewarden_schemas.messages.alarm import Action, Command
from wavewarden_schemas.messages.base import Request, Response, new_id
from wavewarden_schemas.messages.service import SILENCE_SECONDS
from wavewarden_schemas.messages.walks import DrawnTrace
from wavewarden_schemas.topics.alarm import ALARM_COMMAND
from wavewarden_schemas.topics.base import RequestTopic
from wavewarden_schemas.topics.walks import DRAWN_TRACE, IDENTIFY_DRAWING, TEACH_SITUATION, TEACH_WALK

Answer = Response | DrawnTrace
"""A drawing's guesses are published before its `done`, and stand for it."""

EXCHANGES: dict[str, RequestTopic[Any]] = {
    "alarm": ALARM_COMMAND,
    "identify_drawing": IDENTIFY_DRAWING,
    "teach_walk": TEACH_WALK,
    "teach_situation": TEACH_SITUATION,
}
MAX_WAITING = 50
WORKING_SECONDS = 100
"""How long to wait for a service that has said it is working, such as on learning an example."""

_ACTIONS = (Action.DISARM, Action.ARM_AWAY, Action.ARM_HOME, Action.ARM_NIGHT, Action.ARM_VACATION)


class RequestProxy:
    """Build it in `start`."""

    def __init__(self, actor: Actor, connected: Callable[[], bool]) -> None:
        self._actor, self._connected = actor, connected
        self._waiting: dict[str, Callable[[Answer], object]] = {}
        for exchange in EXCHANGES.values():
            actor.subscribe(exchange.response, self._on_answer)
        actor.subscribe(DRAWN_TRACE, self._on_answer)

    async def ask(self, exchange: RequestTopic[Any], body: bytes, seen: float) -> Answer:
        """The service's last word, or a refusal of our own. `seen` is our clock as the page last read it."""
        ticket = new_id()

        def refused(detail: str) -> Response:
            return Response(id=ticket, status="refused", detail=detail)

        try:
            request: Request = exchange.request.decode(body).model_copy(update={"id": ticket})
        except ValueError as error:
            return refused(describe_invalid(error))
        if isinstance(request, Command) and request.action not in _ACTIONS:
            return refused("the console can only arm and disarm")
        if not 0 <= time.monotonic() - seen < SILENCE_SECONDS:
            return refused("the request was held up on the way, so it was not carried out")
        if not self._connected():  # queued, it could be carried out after the page has given up
            return refused("the console has no connection to the broker")
        if len(self._waiting) >= MAX_WAITING:
            return refused("too many requests are waiting; try again")
        answers: asyncio.Queue[Answer] = asyncio.Queue()
        self._waiting[ticket] = answers.put_nowait
        try:
            self._actor.publish(exchange.request, request)
            answer = await asyncio.wait_for(answers.get(), SILENCE_SECONDS)
            async with asyncio.timeout(WORKING_SECONDS):
                while isinstance(answer, Response) and answer.status == "working":
                    answer = await answers.get()
            return answer
        except TimeoutError:
            return refused(f"{exchange.request.subscribers[0]} has not answered; is it running?")
        finally:
            del self._waiting[ticket]

    def _on_answer(self, answer: Answer) -> None:
        if deliver := self._waiting.get(answer.id):
            deliver(answer)
