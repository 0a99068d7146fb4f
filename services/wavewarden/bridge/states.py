"""The states of the entities that the bridge follows. This does no I/O and reads no clock."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

UNAVAILABLE = "unavailable"
_NO_STATE = (UNAVAILABLE, "unknown")


class EntityState(NamedTuple):
    """What Home Assistant says of one entity."""

    state: str = UNAVAILABLE
    changed: float | None = None
    """When it took this state, in Unix seconds."""


class StateUpdate(NamedTuple):
    """A state that has come from Home Assistant."""

    entity: str
    now: EntityState
    witnessed: bool
    """Whether it has just changed from a known state, as opposed to coming into view."""


class EntityStates:
    """Reads the events of `subscribe_entities`: a snapshot first, and then differences."""

    def __init__(self, entities: Iterable[str]) -> None:
        self.entities = sorted(entities)
        self.known: dict[str, EntityState] = {}
        """Empty until the first snapshot."""
        self._awaits_snapshot = True

    def read(self, event: Mapping[str, Any]) -> list[StateUpdate]:
        """The news in an event. A snapshot is news of every entity, also of those that it lacks."""
        added = {it: EntityState(new["s"], new.get("lc")) for it, new in event.get("a", {}).items()}
        if self._awaits_snapshot:
            self._awaits_snapshot = False
            self.known = {it: added.get(it, EntityState()) for it in self.entities}
            return [StateUpdate(it, state, witnessed=False) for it, state in self.known.items()]
        changes = {it: difference.get("+", {}) for it, difference in event.get("c", {}).items()}
        changed = {it: EntityState(new["s"], new.get("lc")) for it, new in changes.items() if "s" in new}
        return list(self._take(added | changed | dict.fromkeys(event.get("r", ()), EntityState())))

    def lose(self) -> list[StateUpdate]:
        """The connection has gone, and with it every state."""
        self._awaits_snapshot = True
        return list(self._take(dict.fromkeys(self.known, EntityState())))

    def _take(self, states: Mapping[str, EntityState]) -> Iterator[StateUpdate]:
        for entity, now in states.items():
            if entity in self.known and (before := self.known[entity].state) != now.state:
                self.known[entity] = now
                yield StateUpdate(entity, now, witnessed=before not in _NO_STATE)
