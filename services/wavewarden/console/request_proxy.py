"""Passing a page's requests to the services, and their answers back."""

import asyncio
from collections.abc import Callable
from typing import Any

from wavewarden.errors import describe_invalid
from wavewarden.mqtt.session import read_answers, unanswered
from wavewarden.runtime.actor import Actor
from wavewarden_schemas.messages.base import Request, Response, new_id
from wavewarden_schemas.messages.commands import Action, Command
from wavewarden_schemas.messages.service import SILENCE_SECONDS
from wavewarden_schemas.messages.walks import DrawnTrace
from wavewarden_schemas.topics.access import ALARM_COMMAND
from wavewarden_schemas.topics.base import RequestTopic
from wavewarden_schemas.topics.walks import DRAWN_TRACE, IDENTIFY_DRAWING, TEACH_SITUATION, TEACH_WALK

Answer = Response | DrawnTrace
"""A drawing's guesses are published before its `done`, and stand for it."""

REQUEST_TOPICS: dict[str, RequestTopic[Any]] = {
    "alarm": ALARM_COMMAND,
    "identify_drawing": IDENTIFY_DRAWING,
    "teach_walk": TEACH_WALK,
    "teach_situation": TEACH_SITUATION,
}
MAX_OPEN_REQUESTS = 50  # far more than a household's pages send at once
WORKING_SECONDS = 100  # the longest wait for a service that is at work, chosen for learning an example
_ACTIONS = (Action.DISARM, Action.ARM_AWAY, Action.ARM_HOME, Action.ARM_NIGHT, Action.ARM_VACATION)


class RequestProxy:
    """Publishes a page's request and waits for its answer. It subscribes, so it is built in `start`."""

    def __init__(self, actor: Actor, connected: Callable[[], bool]) -> None:
        self._actor, self._connected = actor, connected
        self._waiting: dict[str, asyncio.Queue[Answer]] = {}
        for topic in REQUEST_TOPICS.values():
            actor.subscribe(topic.response, self._on_answer)
        actor.subscribe(DRAWN_TRACE, self._on_answer)

    async def ask(self, topic: RequestTopic[Any], body: bytes, seen: float) -> Answer:
        """The service's last word, or a refusal of our own. `seen` is our clock as the page last read it."""
        request_id = new_id()

        def refused(detail: str) -> Response:
            return Response(id=request_id, status="refused", detail=detail)

        try:
            request: Request = topic.request.decode(body).model_copy(update={"id": request_id})
        except ValueError as error:
            return refused(describe_invalid(error))
        if isinstance(request, Command) and request.action not in _ACTIONS:
            return refused("the console can only arm and disarm")
        if not 0 <= self._actor.clock.now() - seen < SILENCE_SECONDS:
            return refused("the request was held up on the way, so it was not carried out")
        if not self._connected():  # queued, it could be carried out after the page has given up
            return refused("the console has no connection to the broker")
        if len(self._waiting) >= MAX_OPEN_REQUESTS:
            return refused("too many requests are waiting; try again")
        answers = self._waiting[request_id] = asyncio.Queue()
        try:
            self._actor.publish(topic.request, request)
            async with asyncio.timeout(WORKING_SECONDS):
                return [it async for it in read_answers(answers.get, working_seconds=None)][-1]
        except TimeoutError:
            return refused(str(unanswered(topic)))
        finally:
            del self._waiting[request_id]

    def _on_answer(self, answer: Answer) -> None:
        if answers := self._waiting.get(answer.id):
            answers.put_nowait(answer)
