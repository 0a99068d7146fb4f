"""Requests to the bridge to Home Assistant, and their answers."""

from collections.abc import Callable
from typing import Generic

from wavewarden.mqtt.inbox import Timer
from wavewarden.runtime.actor import Actor
from wavewarden_schemas.messages.base import Response
from wavewarden_schemas.topics.base import R, RequestTopic

ANSWER_SECONDS = 15.0  # a request expires after 10 s, and Home Assistant needs a moment to carry it out
NO_BRIDGE = "Wavewarden is not connected to Home Assistant; set home_assistant.url and token"

OnAnswer = Callable[[str | None], object]  # takes why the request failed, or None


class BridgeRequests(Generic[R]):
    """Sends one kind of request, and calls back once for each. Build it in the actor's `start`."""

    def __init__(self, actor: Actor, topic: RequestTopic[R]) -> None:
        self._actor, self._topic = actor, topic
        self._waiting: dict[str, tuple[OnAnswer, Timer]] = {}
        if actor.config.home_assistant.url:
            actor.subscribe(topic.response, self._on_response)

    def send(self, request: R, on_answer: OnAnswer) -> None:
        self._actor.publish(self._topic.request, request)
        connected = bool(self._actor.config.home_assistant.url)
        seconds, silence = (ANSWER_SECONDS, "Home Assistant does not answer") if connected else (0, NO_BRIDGE)
        self._waiting[request.id] = (
            on_answer,
            self._actor.after(seconds, lambda: self._end(request.id, silence)),
        )

    def _on_response(self, response: Response) -> None:
        if response.status != "working":
            self._end(response.id, None if response.status == "done" else response.detail[:300] or "refused")

    def _end(self, request: str, failure: str | None) -> None:
        if waiting := self._waiting.pop(request, None):
            on_answer, timer = waiting
            timer.cancel()
            on_answer(failure)
