"""Learning the motion that an area shows while it is empty: a sensor that chatters, sunlight, a pet.

It learns only from motion that no other source bears out, and holds nothing back before it has told
the user. So an intruder cannot teach it without raising alarms. A break-in undoes what it has learnt.
"""

import math
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from wavewarden.alarm_router.core.hit import Hit
from wavewarden.alarm_router.core.panel import Panel
from wavewarden.alarm_router.core.sources import Source
from wavewarden.alarm_router.core.state import LoneRecord
from wavewarden.alarm_router.core.trust import CONSEQUENCE, Trust
from wavewarden_schemas.messages.alarm import EventType
from wavewarden_schemas.names import SourceId

SPELL_SECONDS = 300.0  # motion after a longer pause is another occasion; above any sensor's hold time
_MOVEMENT_SECONDS = 10.0  # trips closer than this are one movement, since a twitch often trips twice
_SUSPECT_SPELLS = 2  # lone occasions in one arming; an intruder who passes one sensor gives one
_SUSPECT_SPELL_SECONDS = 600.0  # or one occasion so long, which is about three alarms
_RESTLESS_SOURCES = 3  # so many sources with lone motion point to a cause that roams, such as sun or a pet
_SUSPECT_MOVEMENTS = 3  # what a suspect needs to raise an alarm alone; a glitch gives one or two
_RESTLESS_MOVEMENTS = 2  # what any source needs in a restless area
_LOUDER = 2  # after an alarm, a suspect needs this many times the movements that it showed then
_SETTLED_SECONDS = 6 * 3600.0  # after so long a silence, that earlier alarm no longer raises the bar


@dataclass(slots=True)
class _Spell:
    """One source's motion on one occasion."""

    source: Source
    began: float
    last: float
    movements: deque[float] = field(default_factory=deque)
    alone: bool = True
    counted: bool = False
    alarmed: int = 0
    """The most movements that it showed during an alarm."""


class Background:
    """Follows each motion source's spells in one area, and says which of them are nothing new."""

    def __init__(
        self,
        panel: Panel,
        sources: Iterable[Source],
        trust: Trust,
        window: float,
        unix: Callable[[float], float],
    ) -> None:
        self._panel, self._trust, self._window, self._unix = panel, trust, window, unix
        self._sources = [source.id for source in sources if source.may_misfire]
        self.clear()

    @property
    def next_due(self) -> float:
        return next(iter(self._due.values()), math.inf)  # they fall due in the order of their entry

    @property
    def is_restless(self) -> bool:
        data = self._panel.data
        noisy = sum(source in data.lone or self._trust.is_suspect(source) for source in self._sources)
        return noisy >= _RESTLESS_SOURCES and not data.broken_into

    def clear(self) -> None:
        self._spells: dict[SourceId, _Spell] = {}
        self._due: dict[SourceId, float] = {}
        self._last_company = -math.inf

    def distrusts(self, source: Source) -> bool:
        return self._trust.is_suspect(source.id) and not self._panel.data.broken_into

    def strength(self, source: Source) -> int:
        """How many separate movements a source has shown lately."""
        spell = self._spells.get(source.id)
        return len(spell.movements) if spell else 1

    def has_gone_on(self, source: Source) -> bool:
        """Whether it was already reporting before anything that it might now agree with."""
        spell = self._spells.get(source.id)
        return spell is not None and spell.last - spell.began > self._window

    def note(self, hit: Hit, others: list[Hit]) -> None:
        """Take a hit that counts, with the recent hits of other devices."""
        now = hit.time
        if others or not hit.source.may_misfire:
            self._last_company = now
            for other in others:
                if spell := self._spells.get(other.source.id):
                    spell.alone = False
        if hit.source.may_misfire:
            spell = self._extend_spell(hit.source, now)
            spell.alone = now - self._last_company > SPELL_SECONDS
            self._due.setdefault(hit.source.id, now + self._window)

    def note_alarm(self, source: Source) -> None:
        """The source's latest hit has raised an alarm, or has come during one."""
        if spell := self._spells.get(source.id):
            spell.alarmed = max(spell.alarmed, len(spell.movements))

    def explains(self, source: Source) -> bool:
        """Whether the source's latest hit is no more than the empty area is known to show."""
        spell = self._spells.get(source.id)
        if spell is None or not spell.alone:
            return False
        if self.distrusts(source):
            record = self._panel.data.lone.get(source.id, LoneRecord())
            return len(spell.movements) < max(_SUSPECT_MOVEMENTS, _LOUDER * record.movements)
        return len(spell.movements) < _RESTLESS_MOVEMENTS and self.is_restless

    def tick(self, now: float) -> None:
        """Motion is known to have been alone only once the time for a second source has passed."""
        while self._due and self.next_due <= now:
            del self._due[source := next(iter(self._due))]
            if (spell := self._spells[source]).alone and not self._panel.data.broken_into:
                self._learn(spell, now)

    def unlearn(self) -> None:
        """Somebody has broken in, and may have caused all that was learnt since arming."""
        data = self._panel.data
        self._trust.restore(source for source, record in data.lone.items() if record.named)
        data.lone, data.broken_into = {}, True

    def _extend_spell(self, source: Source, now: float) -> _Spell:
        spell = self._spells.get(source.id)
        if spell is None or now - spell.last > SPELL_SECONDS:
            record = self._panel.data.lone.get(source.id)
            if spell and record and now - spell.last > _SETTLED_SECONDS:
                record.movements = 0
            spell = self._spells[source.id] = _Spell(source, now, now)
        spell.last, movements = now, spell.movements
        while movements and now - movements[0] > SPELL_SECONDS:
            movements.popleft()
        if not movements or now - movements[-1] >= _MOVEMENT_SECONDS:
            movements.append(now)
        return spell

    def _learn(self, spell: _Spell, now: float) -> None:
        source, was_restless = spell.source, self.is_restless
        record = self._panel.data.lone.setdefault(source.id, LoneRecord())
        record.movements = max(record.movements, spell.alarmed)
        is_new, spell.counted = not spell.counted, True
        record.spells = min(record.spells + is_new, _SUSPECT_SPELLS)
        if self._trust.is_suspect(source.id):
            if is_new:
                self._trust.suspect(source.id, self._unix(now))
        elif record.spells == _SUSPECT_SPELLS or spell.last - spell.began >= _SUSPECT_SPELL_SECONDS:
            self._trust.suspect(source.id, self._unix(now))
            record.named = True
            detail = f"{source.name} is suspect, as it keeps reporting motion that nothing else sees"
            self._tell(f"{detail}. From now on {CONSEQUENCE}", "suspect", now, source)
        if self.is_restless and not was_restless:
            detail = "several sources are suspect of reporting motion in the empty home"
            self._tell(f"{detail}. From now on a single trip alone raises no alarm", "restless", now, source)

    def _tell(self, detail: str, reason: str, now: float, source: Source) -> None:
        cause = {"source": source.id, "sources": [source.id], "zone": source.zone}
        self._panel.emit(EventType.TROUBLE, detail, now, reason=reason, **cause)
