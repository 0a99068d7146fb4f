"""The rules for requests to a detector: none may weaken an armed system, and each refusal is announced."""

from collections.abc import Callable, Collection, Mapping
from typing import Literal, TypeVar

from wavewarden.detection.arming import ArmedState
from wavewarden.errors import WavewardenError
from wavewarden.runtime.actor import Actor
from wavewarden.runtime.requests import Reply, serve
from wavewarden_schemas.names import WALKER
from wavewarden_schemas.topics.base import R, RequestTopic

T = TypeVar("T")


class DetectorRequests:
    """Serves a detector's request topics.

    Each refusal is also a notice of `refusal_event`, because Home Assistant's buttons and switches
    read no response. `refused_when_armed` is a flag, or a test for the requests that are refused.
    """

    def __init__(self, actor: Actor, armed_state: ArmedState, refusal_event: str) -> None:
        self._actor, self._armed_state, self._refusal_event = actor, armed_state, refusal_event

    def serve(
        self,
        topic: RequestTopic[R],
        handler: Callable[[R, Reply], object],
        *,
        refused_when_armed: bool | Callable[[R], bool],
        subject: str = WALKER.name,
    ) -> None:
        """Serve a request that concerns the whole service."""

        def handle(request: R, reply: Reply) -> None:
            self._check_armed(refused_when_armed, request)
            handler(request, reply)

        def announce(request: R | None, reason: str) -> None:
            self._announce(subject, topic, request, reason)

        serve(self._actor, topic, handle, announce)

    def serve_named(
        self,
        topic: RequestTopic[R],
        handler: Callable[[T, R, Reply], object],
        *,
        field: Literal["link", "tag"],
        assigned: Mapping[str, T],
        refused_when_armed: bool | Callable[[R], bool],
        on_refusal: Callable[[T, str], object] = lambda target, reason: None,
    ) -> None:
        """Serve a request whose `field` names a link or tag. One that another instance has is ignored."""
        config = self._actor.config
        configured: Collection[str] = config.links if field == "link" else config.tags

        def handle(request: R, reply: Reply) -> None:
            if (name := getattr(request, field)) not in configured:
                raise WavewardenError(f"no {field} is named {name}", f"there are {', '.join(configured)}")
            if name in assigned:
                self._check_armed(refused_when_armed, request)
                handler(assigned[name], request, reply)

        def announce(request: R | None, reason: str) -> None:
            name = getattr(request, field, field)
            self._announce(name, topic, request, reason)
            if request and name in assigned:
                on_refusal(assigned[name], reason)

        serve(self._actor, topic, handle, announce)

    def _check_armed(self, refused_when_armed: bool | Callable[[R], bool], request: R) -> None:
        applies = refused_when_armed(request) if callable(refused_when_armed) else refused_when_armed
        if applies and (refusal := self._armed_state.refusal):
            raise WavewardenError(refusal)

    def _announce(self, subject: str, topic: RequestTopic[R], request: R | None, reason: str) -> None:
        what = getattr(request, "action", topic.request.pattern.removeprefix("request/"))
        self._actor.notice(self._refusal_event, subject, f"{what} was refused: {reason}"[:2000])
