"""Passing a page's requests to the services, and their answers back."""

import asyncio
from typing import Any, get_args

from wavewarden.errors import WavewardenError, describe_invalid
from wavewarden.mqtt.session import read_answers, unanswered
from wavewarden.runtime.actor import Actor
from wavewarden.sealing.caller import SealedCaller
from wavewarden_schemas.messages.alarm import IncidentPage
from wavewarden_schemas.messages.base import MessagePart, Request, Response, new_id
from wavewarden_schemas.messages.commands import Action, Command
from wavewarden_schemas.messages.service import SILENCE_SECONDS
from wavewarden_schemas.messages.walks import DrawnTrace
from wavewarden_schemas.topics.alarm import LIST_INCIDENTS
from wavewarden_schemas.topics.base import R, RequestTopic
from wavewarden_schemas.topics.table import TOPICS
from wavewarden_schemas.topics.walks import FORGET_PERSON, IDENTIFY_DRAWING, TEACH_SITUATION, TEACH_WALK

Answer = Response | DrawnTrace | IncidentPage
"""A drawing's guesses and a page of incidents are published before their `done`, and stand for it."""

REQUEST_TOPICS: dict[str, RequestTopic[Any]] = {
    "incidents": LIST_INCIDENTS,
    "identify_drawing": IDENTIFY_DRAWING,
    "teach_walk": TEACH_WALK,
    "teach_situation": TEACH_SITUATION,
    "forget_person": FORGET_PERSON,
}
COMMAND = "alarm"
"""What a page calls a command to the panel. It may hold a code, so it is sealed."""

MAX_OPEN_REQUESTS = 50  # far more than a household's pages send at once
WORKING_SECONDS = 100  # the longest wait for a service that is at work, chosen for learning an example
# A request that waited for the broker could be carried out after the page has given up.
_NO_BROKER = "the console has no connection to the broker"
_BARRED_ACTIONS = (Action.TRIGGER, Action.PANIC)


class RequestProxy:
    """Publishes a page's request and waits for its answer, also across a change of the settings."""

    def __init__(self) -> None:
        self.connected = False
        self._waiting: dict[str, asyncio.Queue[Answer]] = {}

    def attach(self, actor: Actor) -> None:
        """Send and listen through this actor from now on. It subscribes, so it is called in `start`."""
        self._actor, self.router = actor, SealedCaller.of(actor)
        for topic in TOPICS:
            if topic.payload in get_args(Answer) and actor.service in topic.subscribers:
                actor.subscribe(topic, self._on_answer)

    async def ask(self, what: str, body: bytes, seen: float) -> MessagePart:
        """Check a page's request and send it. `seen` is our clock as the page last read it."""
        if not 0 <= self._actor.clock.now() - seen < SILENCE_SECONDS:
            return _refused("the request was held up on the way, so it was not carried out")
        kind: type[Request] = Command if what == COMMAND else REQUEST_TOPICS[what].request.payload
        try:
            request = kind.model_validate_json(body).model_copy(update={"id": new_id()})
        except ValueError as error:
            return _refused(f"that cannot be sent ({describe_invalid(error)})")
        if isinstance(request, Command):
            return await self._command(request)
        return await self._exchange(REQUEST_TOPICS[what], request)

    async def send(self, topic: RequestTopic[R], request: R) -> Response:
        """The service's last word, or a refusal of our own."""
        answer = await self._exchange(topic, request)
        return answer if isinstance(answer, Response) else Response(id=request.id, status="done")

    async def _command(self, command: Command) -> MessagePart:
        if command.action in _BARRED_ACTIONS:
            return _refused("the console cannot raise an alarm")
        if not self.connected:
            return _refused(_NO_BROKER)
        try:
            return await self.router.ask(command)
        except WavewardenError as error:
            return _refused(str(error))

    async def _exchange(self, topic: RequestTopic[R], request: R) -> Answer:
        if not self.connected:
            return _refused(_NO_BROKER)
        if len(self._waiting) >= MAX_OPEN_REQUESTS:
            return _refused("too many requests are waiting; try again")
        answers = self._waiting[request.id] = asyncio.Queue()
        try:
            self._actor.publish(topic.request, request)
            async with asyncio.timeout(WORKING_SECONDS):
                return [it async for it in read_answers(answers.get, working_seconds=None)][-1]
        except TimeoutError:
            return _refused(str(unanswered(topic)))
        finally:
            del self._waiting[request.id]

    def _on_answer(self, answer: Answer) -> None:
        if answers := self._waiting.get(answer.id):
            answers.put_nowait(answer)


def _refused(detail: str) -> Response:
    return Response(id=new_id(), status="refused", detail=detail)
