"""The rules for requests to a detector: none may weaken an armed system, and each refusal is announced."""

import json
from collections.abc import Callable, Collection, Mapping
from typing import Literal, TypeVar

from wavewarden.detection.arming import ArmedState
from wavewarden.errors import WavewardenError
from wavewarden.home_assistant.discovery import Entity, entity
from wavewarden.runtime.actor import Actor
from wavewarden.runtime.requests import Reply, serve
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.names import WALKER, Service
from wavewarden_schemas.topics.base import R, RequestTopic
from wavewarden_schemas.topics.service import NOTICE

T = TypeVar("T")


def refusal_entities(config: Config, service: Service, subject: str) -> dict[str, Entity]:
    """An event entity for the refusals that concern one link, one tag or the walker.

    With an `alarm:` section there is none, because the panel's own event entity shows every notice.
    """
    if config.alarm:
        return {}
    ours = f"value_json.subject == {json.dumps(subject, ensure_ascii=False)}"
    shown = "{'event_type': 'refused', 'detail': value_json.detail}"
    template = f"{{{{ {shown} | to_json if {ours} and value_json.event_type.endswith('_refused') else '' }}}}"
    topic = NOTICE.path(config.mqtt.prefix, service=service)
    options = {"state_topic": topic, "value_template": template, "event_types": ["refused"]}
    return {"refusal": entity("event", "Refused request", entity_category="diagnostic", **options)}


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
