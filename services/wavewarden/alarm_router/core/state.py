"""What the engine must still know after a restart. Times are seconds on a steady clock."""

from typing import NamedTuple

from pydantic import ConfigDict, Field

from wavewarden.storage.files import StoredModel
from wavewarden_schemas.messages.alarm import HazardKind, LastAlarm, Mode
from wavewarden_schemas.names import AlarmState, SourceId

MAIN_AREA = "main"  # the one area of a house that configures none
FREE_TRIES = 5  # wrong codes before each lock-out; room for a flustered resident
FIRST_LOCKOUT_SECONDS = 30  # as long as the default entry delay; each further one doubles
LONGEST_LOCKOUT_SECONDS = 300  # holds a guesser to one code a minute
_FORGIVEN_SECONDS = 3600  # chosen so that slips on different days do not add up
_STORED_BY_ALIAS = ConfigDict(validate_by_name=True, serialize_by_alias=True)


class Lockout(StoredModel):
    """The count of wrong codes, which slows guessing. It is bounded, as it locks out residents too."""

    wrong: int = 0
    last_wrong: float = 0
    until: float | None = None

    def remaining(self, now: float) -> float:
        return max(self.until - now, 0) if self.until is not None else 0

    def count_wrong(self, now: float) -> float:
        """Returns the seconds of the lock-out that this code starts, or 0."""
        self.wrong = 1 if now - self.last_wrong > _FORGIVEN_SECONDS else self.wrong + 1
        self.last_wrong = now
        rounds, rest = divmod(self.wrong, FREE_TRIES)
        if rest:
            return 0
        seconds = min(FIRST_LOCKOUT_SECONDS << min(rounds - 1, 10), LONGEST_LOCKOUT_SECONDS)
        self.until = now + seconds
        return seconds


class IncidentExtent(NamedTuple):
    """How many steps, zones and sources an incident held at some moment."""

    steps: int = 0
    zones: int = 0
    sources: int = 0


class Alert(StoredModel):
    """A pending or triggered alarm. One incident may hold several: each re-trigger starts a new one."""

    model_config = _STORED_BY_ALIAS

    cause: str
    source: str | None = None
    zone: str | None = None
    confirmation: str | None = None
    sounds_siren: bool = Field(default=False, validation_alias="loud", serialization_alias="loud")
    sources: list[str] = []
    motion_delay: float | None = None
    """The entry delay that motion started, until a door opens."""
    since: IncidentExtent = IncidentExtent()
    """What its incident held before it."""
    forced_entry: bool = False
    """Whether a door, window or tamper switch is known to have opened."""
    hazard: HazardKind | None = None


class LoneRecord(StoredModel):
    """The motion that one source has shown since arming, with nothing else to bear it out."""

    spells: int = 0
    movements: int = 0
    """The most that it showed during an alarm."""
    named: bool = False
    """Whether it became suspect in this arming."""


class Suspect(StoredModel):
    """A source that has lost trust."""

    since: float = 0
    """When it last gave cause, in Unix seconds."""
    quiet: float = 0
    """For how many seconds it has been watched since."""
    reported_by: str | None = None
    """The user who reported a false alarm from it."""
    waiting: bool = False
    """Whether that was while armed, so that it takes effect at disarming."""


class MoverRun(StoredModel):
    """One run of a known mover."""

    limit: float
    """The end of its allowed time."""
    until: float
    """When motion counts again. It is before `limit` once the mover has stopped."""
    stopped: bool = False
    overdue: bool = False


class PanelState(StoredModel):
    """The state of one area's panel."""

    state: AlarmState = AlarmState.DISARMED
    mode: Mode | None = None
    deadline: float | None = None
    """The end of the exit delay, entry delay or alarm."""
    user: str | None = None
    bypassed: list[SourceId] = []
    alert: Alert | None = None
    prolonged: bool = False
    """Whether an outage has already prolonged an entry delay of this incident."""
    armed_at: float | None = None
    """When the exit delay ended, in Unix seconds, as sensors' changes are dated."""
    exit_from: Mode | None = None
    """The mode that was armed when the exit delay began."""
    last_alarm: LastAlarm | None = None
    lone: dict[SourceId, LoneRecord] = {}
    broken_into: bool = False
    """Whether an opening has sounded the siren since arming. Every source then counts in full."""


class EngineState(StoredModel):
    """Each area's panel, and what they share. A lock-out per area would multiply a guesser's tries."""

    model_config = _STORED_BY_ALIAS

    areas: dict[str, PanelState] = Field(default_factory=lambda: {MAIN_AREA: PanelState()})
    lockout: Lockout = Field(default_factory=Lockout)
    data_loss: str = Field(default="", validation_alias="damage", serialization_alias="damage")
    """What was lost with a damaged database. It is shown until a user next disarms."""
    suspects: dict[SourceId, Suspect] = {}
    movers: dict[str, MoverRun] = {}
    transmitters: dict[SourceId, str] = {}
    """The one that each link followed when it was armed."""

    def shift(self, seconds: float) -> None:
        """Move to another steady clock, so that what remained of each delay still remains."""
        for panel in self.areas.values():
            if panel.deadline is not None:
                panel.deadline += seconds
        for run in self.movers.values():
            run.limit, run.until = run.limit + seconds, run.until + seconds
        if self.lockout.until is not None:
            self.lockout.until += seconds
        self.lockout.last_wrong += seconds


def armed_in(mode: Mode | None) -> AlarmState:
    return AlarmState(f"armed_{mode}") if mode else AlarmState.DISARMED
