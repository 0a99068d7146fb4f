"""Whether a hit counts, and whether the evidence has earned the siren."""

from collections.abc import Iterable

from wavewarden.alarm_router.core.empty_home_motion import Background
from wavewarden.alarm_router.core.hit import CountedHit, Hit

_USUAL_POINTS = 2  # two sources, once each
_NOISY_POINTS = 3  # where two can coincide by chance: a third source, or one of them again
_MOST_POINTS_EACH = 2  # so that no source confirms itself
_MANY_SOURCES = 4  # so many agree only if something crosses the home; a pet was seen to reach three


class Corroborator:
    """Remembers an area's recent hits, and finds those that confirm a new one."""

    def __init__(self, window: float, background: Background) -> None:
        self._window, self._background = window, background
        self._latest: dict[str, Hit] = {}
        self._outvoted: set[str] = set()

    def clear(self) -> None:
        self._latest.clear()
        self._outvoted.clear()

    def recall(self, hits: Iterable[Hit]) -> None:
        """Take back the hits that had counted before a restart."""
        self._latest.update((hit.source.id, hit) for hit in hits)

    def forget(self, sources: Iterable[str]) -> None:
        for source in sources:
            self._latest.pop(source, None)

    def weigh(self, hit: Hit) -> CountedHit | None:
        """None for a hit that does not count: a tag or walk alone, or too few votes in its zone."""
        source = hit.source
        self._latest = {name: it for name, it in self._latest.items() if hit.time - it.time <= self._window}
        self._latest[source.id] = hit
        if source.is_motion and source.zone_rules.require > 1 and not self._has_enough_votes(hit):
            return None
        others = self._independent_of(hit)
        if source.confirms_only and all(other.source.confirms_only for other in others):
            return None
        self._background.note(hit, others)
        support = others[0] if others else None
        if hit.self_confirming and self._is_credible(hit):
            return CountedHit(hit, support, hit.detail)
        if support and self._agree([hit, *others]):
            return CountedHit(hit, support, f"{support.source.name} and {source.name} agree")
        return CountedHit(hit, support)

    def _independent_of(self, hit: Hit) -> list[Hit]:
        """The other recent hits, the best first. No two share hardware with each other or with this one."""
        found, used = [], set(hit.origins)
        for other in sorted(self._latest.values(), key=self._rank, reverse=True):
            if used.isdisjoint(other.origins) and other.source.id not in self._outvoted:
                found.append(other)
                used.update(other.origins)
        return found

    def _rank(self, other: Hit) -> tuple[bool, bool]:
        return not other.source.confirms_only, self._is_credible(other)

    def _is_credible(self, hit: Hit) -> bool:
        return not (hit.source.sees_pets or self._background.distrusts(hit.source))

    def _agree(self, hits: list[Hit]) -> bool:
        """Whether several sources say more than this home is known to produce while it is empty."""
        background = self._background
        if all(hit.source.sees_pets or not hit.verified for hit in hits):
            return False
        if len(hits) >= _MANY_SOURCES or any(hit.self_confirming and hit.source.is_opening for hit in hits):
            return True
        trusted = [hit.source for hit in hits if hit.verified and not background.distrusts(hit.source)]
        suspects = [hit.source for hit in hits if hit.source not in trusted]
        # Suspects and unverified states have one point between them, since one cause may explain them all.
        points = bool(suspects) + sum(min(background.strength(it), _MOST_POINTS_EACH) for it in trusted)
        noisy = background.is_restless or any(background.has_gone_on(it) for it in suspects)
        return points >= (_NOISY_POINTS if noisy else _USUAL_POINTS)

    def _has_enough_votes(self, hit: Hit) -> bool:
        """Sources that share hardware have a vote each, or else their zone could never raise an alarm."""
        source = hit.source
        voters = [
            name for name, it in self._latest.items() if it.source.is_motion and it.source.zone == source.zone
        ]
        if len(voters) < source.zone_rules.require:
            self._outvoted.add(source.id)
            return False
        self._outvoted.difference_update(voters)
        return True
