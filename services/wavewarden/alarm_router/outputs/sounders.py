"""All that makes a sound: the sirens and the chimes."""

from collections.abc import Callable, Collection

from wavewarden.alarm_router.core.engine import AlarmEngine
from wavewarden.alarm_router.outputs.bridge_requests import BridgeRequests
from wavewarden.alarm_router.outputs.chimes import ChimePlayer
from wavewarden.alarm_router.outputs.sirens import Sirens
from wavewarden.runtime.actor import Actor
from wavewarden.runtime.requests import serve
from wavewarden.sensors.state import SensorChange
from wavewarden.sensors.zigbee_bridges import ZigbeeBridges
from wavewarden_schemas.messages.alarm import Event
from wavewarden_schemas.topics.bridge import ENTITY_ORDER
from wavewarden_schemas.topics.outputs import TEST_SIREN


class Sounders:
    """Has the sirens and chimes follow the engine. Build it in the actor's `start`."""

    def __init__(
        self,
        actor: Actor,
        engine: AlarmEngine,
        bridges: ZigbeeBridges,
        left_on: Collection[str],
        can_send: Callable[[], bool],
    ) -> None:
        orders = BridgeRequests(actor, ENTITY_ORDER)
        self.sirens = Sirens(actor, engine, bridges, orders, left_on, can_send)
        self._chimes = [
            ChimePlayer(actor, engine, it, bridges, orders, can_send) for it in engine.settings.chimes
        ]
        serve(actor, TEST_SIREN, self.sirens.test)

    def update(self, now: float) -> None:
        self.sirens.update(now)
        for chime in self._chimes:
            chime.tick(now)

    def on_events(self, events: list[Event]) -> None:
        for chime in self._chimes:
            chime.on_events(events)

    def on_sensor(self, change: SensorChange, now: float) -> None:
        for chime in self._chimes:
            chime.on_sensor(change, now)
