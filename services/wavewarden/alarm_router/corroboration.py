"""Whether a hit counts, and whether another source confirms it."""

from collections.abc import Iterable
from dataclasses import dataclass

from wavewarden.alarm_router.sources import Source


@dataclass(frozen=True, slots=True)
class Hit:
    """One source's claim that somebody is there."""

    source: Source
    time: float
    detail: str
    origins: frozenset[str]
    sure: bool = False
    """Whether it needs no second source: an opening, or motion that has gone on."""
    fresh: bool = True
    """False when it only says that an earlier hit still holds."""


@dataclass(frozen=True, slots=True)
class Finding:
    """A hit that counts."""

    hit: Hit
    support: Hit | None = None
    """An earlier hit that agrees with it and shares no hardware with it."""

    @property
    def confirmation(self) -> str | None:
        if self.hit.sure:
            return self.hit.detail
        if self.support:
            return f"{self.support.source.name} and {self.hit.source.name} agree"
        return None


class Corroborator:
    def __init__(self, window: float) -> None:
        self._window = window
        self._latest: dict[str, Hit] = {}
        self._outvoted: set[str] = set()

    def clear(self) -> None:
        self._latest.clear()
        self._outvoted.clear()

    def recall(self, hits: Iterable[Hit]) -> None:
        """Take back the hits that had counted before a restart."""
        self._latest.update((hit.source.id, hit) for hit in hits)

    def weigh(self, hit: Hit) -> Finding | None:
        """None for a hit that does not count: a weak one alone, or too few in a zone that asks for more."""
        source = hit.source
        self._latest = {name: it for name, it in self._latest.items() if hit.time - it.time <= self._window}
        self._latest[source.id] = hit
        others = [other for other in self._latest.values() if other.origins.isdisjoint(hit.origins)]
        if source.is_motion and source.zone_rules.require > 1:
            return self._vote(hit, others)
        counted = [other for other in others if other.source.id not in self._outvoted]
        if source.is_weak:
            strong = next((other for other in counted if not other.source.is_weak), None)
            return Finding(hit, strong) if strong else None
        return Finding(hit, counted[0] if counted else None)

    def _vote(self, hit: Hit, others: list[Hit]) -> Finding | None:
        voters = [hit]
        for other in others:
            neighbour = other.source.is_motion and other.source.zone == hit.source.zone
            if neighbour and all(other.origins.isdisjoint(voter.origins) for voter in voters):
                voters.append(other)
        if len(voters) < hit.source.zone_rules.require:
            self._outvoted.add(hit.source.id)
            return None
        self._outvoted.difference_update(voter.source.id for voter in voters)
        return Finding(hit, voters[1])
