"""Whether a hit counts, and whether another source confirms it."""

from collections.abc import Iterable
from dataclasses import dataclass

from wavewarden.alarm_router.core.sources import Source


@dataclass(frozen=True, slots=True)
class Hit:
    """One source's claim that somebody is there."""

    source: Source
    time: float
    detail: str
    origins: frozenset[str]
    self_confirming: bool = False
    """Whether it needs no second source: an opening, or motion that has gone on."""
    is_new: bool = True
    """False when it only says that an earlier hit still holds."""


@dataclass(frozen=True, slots=True)
class CountedHit:
    """A hit that counts."""

    hit: Hit
    support: Hit | None = None
    """An earlier hit that agrees with it and shares no hardware with it."""

    @property
    def confirmation(self) -> str | None:
        if self.hit.self_confirming:
            return self.hit.detail
        if self.support:
            return f"{self.support.source.name} and {self.hit.source.name} agree"
        return None


class Corroborator:
    """Remembers an area's recent hits, and finds the one that confirms a new hit."""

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

    def weigh(self, hit: Hit) -> CountedHit | None:
        """None for a hit that does not count: a tag or walk alone, or too few votes in its zone."""
        source = hit.source
        self._latest = {name: it for name, it in self._latest.items() if hit.time - it.time <= self._window}
        self._latest[source.id] = hit
        if source.is_motion and source.zone_rules.require > 1 and not self._has_enough_votes(source):
            return None
        others = [
            other
            for other in self._latest.values()
            if other.origins.isdisjoint(hit.origins) and other.source.id not in self._outvoted
        ]
        if source.confirms_only:
            strong = next((other for other in others if not other.source.confirms_only), None)
            return CountedHit(hit, strong) if strong else None
        return CountedHit(hit, others[0] if others else None)

    def _has_enough_votes(self, source: Source) -> bool:
        """Sources that share hardware have a vote each, or else their zone could never raise an alarm."""
        voters = [
            name for name, it in self._latest.items() if it.source.is_motion and it.source.zone == source.zone
        ]
        if len(voters) < source.zone_rules.require:
            self._outvoted.add(source.id)
            return False
        self._outvoted.difference_update(voters)
        return True
