"""What the panel must still know after a restart. Times are seconds on a steady clock."""

from pydantic import Field

from wavewarden.storage.files import StoredModel
from wavewarden_schemas.messages.alarm import Mode
from wavewarden_schemas.names import AlarmState

FREE_TRIES = 5
FIRST_LOCKOUT_SECONDS = 30
LONGEST_LOCKOUT_SECONDS = 300
_FORGIVEN_SECONDS = 3600


class Lockout(StoredModel):
    """Slows guessing. It is bounded, because it locks out residents too."""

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


class Alert(StoredModel):
    """A pending or triggered alarm. An incident holds another after each re-arming."""

    cause: str
    source: str | None = None
    zone: str | None = None
    confirmation: str | None = None
    loud: bool = False
    """Whether it sounds the siren once triggered."""
    sources: list[str] = []
    motion_delay: float | None = None
    """The entry delay that motion started, until a door opens."""


class PanelState(StoredModel):
    state: AlarmState = AlarmState.DISARMED
    mode: Mode | None = None
    deadline: float | None = None
    """The end of the exit delay, entry delay or alarm."""
    user: str | None = None
    bypassed: list[str] = []
    alert: Alert | None = None
    prolonged: bool = False
    """Whether an outage has already prolonged an entry delay of this incident."""
    lockout: Lockout = Field(default_factory=Lockout)
    damage: str = ""
    """What was lost with a damaged database. It is shown until a user next disarms."""

    def shift(self, seconds: float) -> None:
        """Move to another steady clock, so that what remained of each delay still remains."""
        if self.deadline is not None:
            self.deadline += seconds
        if self.lockout.until is not None:
            self.lockout.until += seconds
        self.lockout.last_wrong += seconds


def armed_in(mode: Mode | None) -> AlarmState:
    return AlarmState(f"armed_{mode}") if mode else AlarmState.DISARMED
