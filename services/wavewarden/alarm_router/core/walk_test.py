"""Showing which sources see a user who walks through the disarmed house."""

import math
from collections.abc import Iterable
from functools import partial
from typing import Literal

from wavewarden.alarm_router.core.event_queue import Emit, join_limited
from wavewarden.alarm_router.core.sources import Source
from wavewarden_schemas.messages.alarm import EventType
from wavewarden_schemas.messages.service import Evidence

WALK_TEST_SECONDS = 900  # time for a large house; a forgotten test then ends by itself
_CLEAR_HEADROOM = 1.5  # of score above the threshold; the detector's margin for a walker in plain view
_PLACEMENT = (
    "To make a link see better, put its two radios 3 to 6 m apart at about waist height, so that people "
    "cross the line between them, away from metal and with at most one wall in between."
)

Result = Literal["missed", "glimpsed", "seen"]


class WalkTest:
    """Notes, for each link and sensor, whether it has seen the user since the test began."""

    def __init__(self, emit: Emit, sources: Iterable[Source]) -> None:
        self.results: dict[str, Result] = {}
        self.seconds: dict[str, float] = {}
        """For how long each source of Wi-Fi motion has seen the user."""
        self._headrooms: dict[str, float] = {}
        self._blind: dict[str, str] = {}
        self._emit = partial(emit, EventType.WALK_TEST)
        self._sources = [source for source in sources if not (source.confirms_only or source.hazard)]
        self._ends: float | None = None

    @property
    def running(self) -> bool:
        return self._ends is not None

    def start(self, now: float) -> None:
        self.results = {source.id: "missed" for source in self._sources}
        self.seconds = {source.id: 0 for source in self._sources if source.kind in ("link", "wifi_motion")}
        self._headrooms, self._blind = {}, {}
        self._ends = now + WALK_TEST_SECONDS
        self._emit("the walk test has started", now, reason="started", delay=WALK_TEST_SECONDS)

    def note(self, source: Source, result: Result, now: float) -> None:
        if self.running and self.results.get(source.id) not in (result, "seen", None):
            self.results[source.id] = result
            verb = "saw you" if result == "seen" else "sees you; keep moving"
            self._emit(f"{source.name} {verb}", now, reason=result, source=source.id, zone=source.zone)

    def add_seconds(self, source: Source, seconds: float) -> None:
        if self.running:
            self.seconds[source.id] = round(self.seconds[source.id] + seconds, 1)

    def add_verdict(self, source: Source, evidence: Evidence) -> None:
        """Keep a link's best score, or the reason why it has none."""
        if not self.running or source.kind != "link":
            return
        if evidence.headroom is not None:
            self._headrooms[source.id] = max(evidence.headroom, self._headrooms.get(source.id, -math.inf))
        if evidence.active is None:
            self._blind[source.id] = evidence.detail[:100] or "no verdict"
        else:
            self._blind.pop(source.id, None)

    def tick(self, now: float) -> None:
        if self._ends is not None and now >= self._ends:
            self.stop(now)

    def stop(self, now: float) -> None:
        if self.running:
            self._ends = None
            seen = [name for name, result in self.results.items() if result == "seen"]
            self._emit(f"the walk test has ended. {self.summary()}", now, reason="ended", sources=seen)

    def summary(self) -> str:
        headings = {"seen": "Seen by", "glimpsed": "Too briefly for an alarm by", "missed": "Not seen by"}
        groups = {
            heading: [
                self._label(source) for source in self._sources if self.results.get(source.id) == result
            ]
            for result, heading in headings.items()
        }
        lines = [f"{title}: {join_limited(names)[:500]}." for title, names in groups.items() if names]
        weak = any(
            self.results[it] != "seen" or self._is_faint(it) for it in self.seconds if it not in self._blind
        )
        return " ".join([*lines, _PLACEMENT] if weak else lines)

    def _label(self, source: Source) -> str:
        if not (seconds := self.seconds.get(source.id)):
            return f"{source.name} ({why})" if (why := self._blind.get(source.id)) else source.name
        how = "faintly, " if self._is_faint(source.id) else "clearly, " * (source.id in self._headrooms)
        return f"{source.name} ({how}{seconds:.0f} s of motion)"

    def _is_faint(self, source: str) -> bool:
        return self._headrooms.get(source, math.inf) < _CLEAR_HEADROOM
