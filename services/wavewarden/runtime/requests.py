"""Serving `request/<what>`: each request is answered with the caller's id, also a bad one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from wavewarden.errors import WavewardenError, describe_invalid
from wavewarden.mqtt.client import Incoming
from wavewarden.mqtt.subscriptions import Subscription
from wavewarden.runtime.actor import Actor
from wavewarden_schemas.messages.base import Request, Response
from wavewarden_schemas.topics.base import R, RequestTopic, Topic


@dataclass(frozen=True)
class Reply:
    """The way back to one caller. Keep it to answer later."""

    actor: Actor
    topic: Topic[Response]
    id: str
    on_refusal: Callable[[str], object] | None = None

    def working(self, detail: str, progress: float | None = None) -> None:
        self._send("working", detail, progress)

    def done(self, detail: str) -> None:
        self._send("done", detail)

    def refused(self, detail: str) -> None:
        if self.on_refusal:
            self.on_refusal(detail)
        self._send("refused", detail)

    def _send(
        self, status: Literal["working", "done", "refused"], detail: str, progress: float | None = None
    ) -> None:
        response = Response(id=self.id, status=status, detail=detail[:2000], progress=progress)
        self.actor.publish(self.topic, response)


def serve(
    actor: Actor,
    topic: RequestTopic[R],
    handler: Callable[[R, Reply], object],
    on_refusal: Callable[[R | None, str], object] = lambda request, reason: None,
) -> None:
    """Answer a request topic. A handler refuses through its reply, or by raising WavewardenError.

    `on_refusal` is told of each refusal, with None in place of a request that was not valid.
    """

    def handle(message: Incoming) -> None:
        try:
            request = topic.request.decode(message.payload)
        except ValueError as error:
            caller = Request.model_validate_json(message.payload)
            Reply(actor, topic.response, caller.id, partial(on_refusal, None)).refused(
                describe_invalid(error)
            )
            raise
        reply = Reply(actor, topic.response, request.id, partial(on_refusal, request))
        try:
            handler(request, reply)
        except WavewardenError as error:
            reply.refused(str(error))

    path, delivery = topic.request.path(actor.prefix), topic.request.delivery
    actor.subscriptions.add(Subscription(path, handle, delivery, replays=False))
