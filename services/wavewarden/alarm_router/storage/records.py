"""The documents in the router's database. A field with a default can be added with no migration."""

from wavewarden.alarm_router.core.state import EngineState
from wavewarden.sensors.state import SensorState
from wavewarden.sensors.zigbee_bridges import KnownDevice
from wavewarden.storage.files import StoredModel


class Snapshot(StoredModel):
    """The engine's state when it was last saved."""

    state: EngineState
    now: float
    """The steady clock then."""
    time: float | None = None
    """The same in Unix seconds. The router is known to have guarded until then."""
    stopped: bool = False
    """Whether it was saved on stopping, which a power cut leaves no time for."""


class StoredSensor(StoredModel):
    """A sensor's last state, which holds only for the settings that it was read with."""

    wiring: str
    state: SensorState


class RouterRecord(StoredModel):
    """What the router remembers of its surroundings."""

    protection: dict[str, int] = {}
    """The checksums of the settings that it last ran with."""
    devices: dict[str, KnownDevice] = {}
    """The Zigbee devices, by their configured topics."""
    left_on: list[str] = []
    """The sirens that it has started, and has not yet seen through to their stop."""
