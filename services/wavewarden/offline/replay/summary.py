"""What a replay showed, as data and in words."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, tzinfo

from wavewarden_schemas.messages.alarm import Event, EventType
from wavewarden_schemas.names import SourceId

_HOMECOMING_SECONDS = 300.0  # a phone may take this long to report that its owner is home
_MAX_LISTED_ALARMS = 20  # about a screenful
_YEAR_2000 = 946_684_800  # earlier times are seconds since a recording began


@dataclass
class ReplayedAlarm:
    """One alarm that would have been raised."""

    time: float
    detail: str
    sources: list[SourceId]
    siren: bool = False
    at_homecoming: bool = False
    """Whether the period ended soon after, so that it was probably a resident."""


@dataclass
class ReplaySummary:
    """The alarms of a replay, and the sources behind them."""

    periods: int = 0
    armed_seconds: float = 0
    alarms: list[ReplayedAlarm] = field(default_factory=list)
    suspects: list[SourceId] = field(default_factory=list)
    """Sources that kept alarming alone."""
    hazards: list[Event] = field(default_factory=list)

    @classmethod
    def of(cls, events: Iterable[Event]) -> "ReplaySummary":
        tally = _Tally(cls())
        for event in events:
            tally.add(event)
        return tally.summary

    @property
    def sirens(self) -> int:
        return sum(alarm.siren for alarm in self.alarms)

    @property
    def blame(self) -> list[tuple[SourceId, int, int]]:
        """Each source with the alarms and the sirens that it had a part in, the worst first."""
        alarms = Counter(source for alarm in self.alarms for source in alarm.sources)
        sirens = Counter(source for alarm in self.alarms if alarm.siren for source in alarm.sources)
        return sorted(((it, alarms[it], sirens[it]) for it in alarms), key=lambda row: (-row[2], -row[1]))

    def lines(self, tz: tzinfo | None) -> Iterator[str]:
        armed = f"Armed {_count(self.periods, 'time')}, for {_duration(self.armed_seconds)} in all"
        if not self.alarms:
            yield f"{armed}: no alarm."
        else:
            yield f"{armed}: {_count(len(self.alarms), 'alarm')}, {self.sirens or 'none'} with the siren."
            yield from self._alarm_lines(tz)
            yield from ("", "Sources to blame:")
        for source, alarms, sirens in self.blame:
            suspect = "; suspect, as it keeps alarming alone" if source in self.suspects else ""
            yield f"  {source.name}: {_count(alarms, 'alarm')}, {_count(sirens, 'siren')}{suspect}"
        yield from (f"{_moment(event.time, tz)}  {event.detail}" for event in self.hazards)

    def _alarm_lines(self, tz: tzinfo | None) -> Iterator[str]:
        """If there are too many, sirens are listed first."""
        listed = sorted(self.alarms, key=lambda alarm: not alarm.siren)[:_MAX_LISTED_ALARMS]
        for alarm in sorted(listed, key=lambda alarm: alarm.time):
            late = " (just before somebody came home)" if alarm.at_homecoming else ""
            loudness = "siren " if alarm.siren else "silent"
            yield f"  {_moment(alarm.time, tz)}  {loudness}  {alarm.detail}{late}"
        if more := len(self.alarms) - len(listed):
            yield f"  and {more} more; --json lists every event"


class _Tally:
    """Follows the events of each area, since an alarm's sources and its siren come in events of their own."""

    def __init__(self, summary: ReplaySummary) -> None:
        self.summary = summary
        self._sources: dict[str | None, list[SourceId]] = {}
        self._alarms: dict[str | None, ReplayedAlarm] = {}
        self._armed_at: float | None = None

    def add(self, event: Event) -> None:
        kind, summary = event.event_type, self.summary
        if kind in (EventType.ARMING, EventType.ARMED) and self._armed_at is None:
            self._armed_at, summary.periods = event.time, summary.periods + 1
        elif kind is EventType.DISARMED and self._armed_at is not None:
            self._end_period(self._armed_at, event.time)
        elif kind is EventType.HAZARD:
            summary.hazards.append(event)
        elif kind is EventType.TROUBLE and event.reason == "suspect" and event.source not in summary.suspects:
            summary.suspects.append(SourceId(event.source))
        if not event.hazard:
            self._add_to_alarm(event)

    def _add_to_alarm(self, event: Event) -> None:
        kind, area = event.event_type, event.area
        if kind in (EventType.ALARM_ENDED, EventType.DISARMED) or (
            kind is EventType.PENDING and area in self._alarms
        ):
            self._sources.pop(area, None)
            self._alarms.pop(area, None)
        sources = self._sources.setdefault(area, [])
        if kind in (EventType.PENDING, EventType.EVIDENCE, EventType.TRIGGERED) and event.source not in (
            None,
            *sources,
        ):
            sources.append(SourceId(event.source))
        if kind is EventType.TRIGGERED:
            self._alarms[area] = ReplayedAlarm(event.time, event.detail, sources)
            self.summary.alarms.append(self._alarms[area])
        elif alarm := self._alarms.get(area):
            alarm.siren = alarm.siren or kind is EventType.SIREN_ON
            if kind is EventType.CONFIRMED:
                alarm.detail = f"{alarm.detail.partition(';')[0]}; confirmed: {event.detail}"

    def _end_period(self, start: float, end: float) -> None:
        self._armed_at, self.summary.armed_seconds = None, self.summary.armed_seconds + end - start
        for alarm in reversed(self.summary.alarms):
            if alarm.time < max(start, end - _HOMECOMING_SECONDS):
                break
            alarm.at_homecoming = alarm.time >= _YEAR_2000


def _count(number: int, thing: str) -> str:
    return f"{number} {thing}{'' if number == 1 else 's'}"


def _duration(seconds: float) -> str:
    return f"{seconds / 3600:.1f} hours" if seconds >= 3600 else f"{seconds / 60:.1f} minutes"


def _moment(time: float, tz: tzinfo | None) -> str:
    return f"{datetime.fromtimestamp(time, tz):%Y-%m-%d %H:%M:%S}" if time >= _YEAR_2000 else f"{time:8.1f} s"
