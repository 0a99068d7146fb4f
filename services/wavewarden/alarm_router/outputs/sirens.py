"""Switching other products' sirens."""

from wavewarden.runtime.actor import Actor
from wavewarden_schemas.config.alarm import SirenOutput


class Sirens:
    """Orders go out only while connected: one that had waited out an outage would sound too late."""

    def __init__(self, actor: Actor, outputs: list[SirenOutput]) -> None:
        self._actor, self._outputs = actor, outputs
        self._told: bool | None = None

    def switch(self, on: bool, *, connected: bool) -> None:
        if not connected:
            if on or self._told:  # the last order may have been lost
                self._told = None
        elif on is not self._told:
            self._told = on
            for output in self._outputs:
                payload = output.payload_on if on else output.payload_off
                self._actor.publish_raw(output.topic, payload.encode())
