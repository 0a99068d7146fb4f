"""Showing which sources see a user who walks through the disarmed house."""

from collections.abc import Iterable
from functools import partial
from typing import Literal

from wavewarden.alarm_router.core.events import Emit, join_limited
from wavewarden.alarm_router.core.sources import Source
from wavewarden_schemas.messages.alarm import EventType

WALK_TEST_SECONDS = 900  # time for a large house; a forgotten test then ends by itself
_PLACEMENT = (
    "A Wi-Fi link sees best what crosses the line between its two ends: "
    "put them on opposite sides of the way through the room, at waist height and clear of metal."
)

Result = Literal["missed", "glimpsed", "seen"]


class WalkTest:
    """Notes, for each link and sensor, whether it has seen the user since the test began."""

    def __init__(self, emit: Emit, sources: Iterable[Source]) -> None:
        self.results: dict[str, Result] = {}
        self.seconds: dict[str, float] = {}
        """For how long each source of Wi-Fi motion has seen the user."""
        self._emit = partial(emit, EventType.WALK_TEST)
        self._sources = [source for source in sources if not (source.confirms_only or source.hazard)]
        self._ends: float | None = None

    @property
    def running(self) -> bool:
        return self._ends is not None

    def start(self, now: float) -> None:
        self.results = {source.id: "missed" for source in self._sources}
        self.seconds = {source.id: 0 for source in self._sources if source.kind in ("link", "wifi_motion")}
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
        lines = [f"{title}: {join_limited(names)[:300]}." for title, names in groups.items() if names]
        weak = any(self.results[source] != "seen" for source in self.seconds)
        return " ".join([*lines, _PLACEMENT] if weak else lines)

    def _label(self, source: Source) -> str:
        seconds = self.seconds.get(source.id)
        return f"{source.name} ({seconds:.0f} s of motion)" if seconds else source.name
