"""Publishing states only when they change, which spares the broker and Home Assistant's recorder."""

import math

from wavewarden.runtime.actor import Actor
from wavewarden.timing import Throttle
from wavewarden_schemas.topics.base import P, Topic


class StatePublisher:
    """Publishes a state when it has changed, and an unchanged one every `repeat_seconds` if asked to."""

    def __init__(self, actor: Actor, *, repeat_seconds: float = math.inf) -> None:
        self._actor, self._throttle = actor, Throttle(repeat_seconds)

    def publish(self, topic: Topic[P], state: P, *, fingerprint: object = None, **names: str) -> None:
        """Compare the whole state, or only `fingerprint` where other fields waver all the time."""
        compared = state if fingerprint is None else fingerprint
        if self._throttle.due((topic.pattern, *names.values()), self._actor.clock.now(), compared):
            self._actor.publish(topic, state, **names)
