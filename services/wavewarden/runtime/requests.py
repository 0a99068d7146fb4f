"""Serving `request/<what>`: each request is answered with the caller's id, also a bad one."""

from collections.abc import Callable
from dataclasses import dataclass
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

    def working(self, detail: str, progress: float | None = None) -> None:
        self._send("working", detail, progress)

    def done(self, detail: str) -> None:
        self._send("done", detail)

    def refused(self, detail: str) -> None:
        self._send("refused", detail)

    def _send(
        self, status: Literal["working", "done", "refused"], detail: str, progress: float | None = None
    ) -> None:
        response = Response(id=self.id, status=status, detail=detail[:2000], progress=progress)
        self.actor.publish(self.topic, response)


def serve(actor: Actor, exchange: RequestTopic[R], handler: Callable[[R, Reply], object]) -> None:
    """Call it in `start`. A handler may refuse by raising WavewardenError."""

    def handle(message: Incoming) -> None:
        try:
            request = exchange.request.decode(message.payload)
        except ValueError as error:
            caller = Request.model_validate_json(message.payload)
            Reply(actor, exchange.response, caller.id).refused(describe_invalid(error))
            raise
        reply = Reply(actor, exchange.response, request.id)
        try:
            handler(request, reply)
        except WavewardenError as error:
            reply.refused(str(error))

    topic = exchange.request
    actor.subscriptions.add(Subscription(topic.path(actor.prefix), handle, topic.delivery, replays=False))
