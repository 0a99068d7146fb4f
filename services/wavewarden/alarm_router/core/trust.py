"""Which motion sources have lost trust, by alarming alone or by a user's word."""

from collections.abc import Iterable

from wavewarden.alarm_router.core.state import EngineState, Suspect
from wavewarden_schemas.names import SourceId

QUIET_SECONDS = 100 * 3600.0  # of armed time with no lone motion bring trust back; two working weeks
CONSEQUENCE = "it raises an alarm alone only for lasting motion, and still counts with other sources"


class Trust:
    """The suspect sources of the whole house. They are part of the stored state. Times are Unix seconds."""

    def __init__(self, state: EngineState) -> None:
        self._state = state

    def is_suspect(self, source: SourceId) -> bool:
        suspect = self._state.suspects.get(source)
        return suspect is not None and not suspect.waiting

    def reason(self, source: SourceId) -> str:
        """Why a source has lost trust and what follows, or nothing."""
        if not (suspect := self._state.suspects.get(source)):
            return ""
        why = "it keeps reporting motion that nothing else sees"
        if suspect.reported_by:
            why = f"{suspect.reported_by} reported a false alarm from it"
        return f"{why}; {'once disarmed, ' if suspect.waiting else ''}{CONSEQUENCE}"

    def suspect(self, source: SourceId, now: float) -> None:
        """Note lone motion. It makes a source suspect, or keeps it so."""
        known = self._state.suspects.get(source)
        self._state.suspects[source] = Suspect(since=now, reported_by=known.reported_by if known else None)

    def distrust(self, source: SourceId, user: str, now: float, *, armed: bool) -> None:
        """Take a user's word. Nothing weakens an armed panel, so then it waits for disarming."""
        waiting = armed and not self.is_suspect(source)
        self._state.suspects[source] = Suspect(since=now, reported_by=user, waiting=waiting)

    def end_watch(self, source: SourceId, armed_at: float | None, now: float) -> bool:
        """Count an arming that ends, and say whether the source has earned its trust back.

        `armed_at` is None if it was not watched, since only an empty room shows whether it has settled.
        """
        if not (suspect := self._state.suspects.get(source)):
            return False
        suspect.waiting = False
        if armed_at is not None:
            suspect.quiet += max(now - max(armed_at, suspect.since), 0)
        return suspect.quiet >= QUIET_SECONDS and bool(self.restore([source]))

    def restore(self, sources: Iterable[SourceId]) -> list[SourceId]:
        """Trust these again, and return those that had lost it."""
        return [source for source in sources if self._state.suspects.pop(source, None)]
