"""Which motion sources have lost trust, by alarming alone or by a user's word."""

from collections.abc import Iterable

from wavewarden.alarm_router.core.state import EngineState, Suspect
from wavewarden_schemas.names import SourceId

SUSPECT_SECONDS = 14 * 86_400.0  # trust returns after so long with no lone motion; two weekly routines
CONSEQUENCE = "it raises an alarm alone only for lasting motion, and still counts with other sources"


class Trust:
    """The suspect sources of the whole house. They are part of the stored state."""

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
        known = self._state.suspects.get(source) or Suspect(until=now)
        changes = {"until": now + SUSPECT_SECONDS, "waiting": False}
        self._state.suspects[source] = known.model_copy(update=changes)

    def distrust(self, source: SourceId, user: str, now: float, *, armed: bool) -> None:
        """Take a user's word. Nothing weakens an armed panel, so then it waits for disarming."""
        waiting = armed and not self.is_suspect(source)
        self._state.suspects[source] = Suspect(until=now + SUSPECT_SECONDS, reported_by=user, waiting=waiting)

    def on_disarm(self, sources: Iterable[SourceId]) -> None:
        for source in sources:
            if suspect := self._state.suspects.get(source):
                suspect.waiting = False

    def restore(self, sources: Iterable[SourceId]) -> list[SourceId]:
        """Trust these again, and return those that had lost it."""
        return [source for source in sources if self._state.suspects.pop(source, None)]

    def expired(self, now: float) -> list[SourceId]:
        return [source for source, suspect in self._state.suspects.items() if suspect.until <= now]
