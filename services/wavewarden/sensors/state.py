"""What is known of a sensor, and how that has just changed."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class SensorState:
    """What a sensor last reported, and whether that can be relied on."""

    active: bool | None = None
    """The last state it reported: open, moving or tampered with. None until it is first heard."""
    unavailable: str = ""
    """Why that state cannot be relied on now."""
    warning: str = ""
    """What is wrong with a sensor that may still work."""
    last_replay: int | None = None
    """A checksum of the retained message that the broker last replayed."""


@dataclass(frozen=True, slots=True)
class SensorChange:
    """A sensor's new state, and how it differs from the one before."""

    name: str
    state: SensorState
    edge: bool = False
    """Whether `state.active` is another than before. A repeat, also after a dropout, is no edge."""
    replayed: bool = False
    """Whether it was found so, from a retained message or a repeat, and changed at an unknown time."""
    first: bool = False
    """Whether no state was known before."""

    @property
    def happened(self) -> bool:
        """Whether the sensor has just now gone active or inactive."""
        return self.edge and not self.replayed
