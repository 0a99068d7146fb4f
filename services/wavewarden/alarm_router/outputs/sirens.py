"""Switching other products' sirens."""

from wavewarden.runtime.actor import Actor
from wavewarden_schemas.config.outputs import SirenOutput


class Sirens:
    """Switches one area's sirens, only while connected: a command held up by an outage comes too late."""

    def __init__(self, actor: Actor, outputs: list[SirenOutput]) -> None:
        self._actor, self._outputs = actor, outputs
        self._sent: bool | None = None

    def switch(self, on: bool, *, connected: bool) -> None:
        if not connected:
            if on or self._sent:  # the last command may have been lost
                self._sent = None
        elif on is not self._sent:
            self._sent = on
            for output in self._outputs:
                payload = output.payload_on if on else output.payload_off
                self._actor.publish_raw(output.topic, payload.encode())
