"""Which of an area's sensors are in the way of arming, or in doubt."""

from collections.abc import Sequence

from wavewarden.alarm_router.core.source_trackers import SensorTracker
from wavewarden_schemas.messages.alarm import Mode
from wavewarden_schemas.names import SourceId


class SensorReasons:
    """The sensors that have something to say for each mode, in the order of the configuration.

    The panel shows these at every change, so they are listed anew only when one of them has changed.
    """

    def __init__(self, sensors: Sequence[SensorTracker]) -> None:
        self._sources = {it.source.id: (place, it.source) for place, it in enumerate(sensors)}
        self._reasons: dict[SourceId, str] = {}
        self._by_mode: dict[Mode, dict[SourceId, str]] = {}

    def set(self, source: SourceId, reason: str | None) -> None:
        if reason == self._reasons.get(source):
            return
        self._by_mode.clear()
        if reason is None:
            del self._reasons[source]
        else:
            self._reasons[source] = reason

    def of(self, mode: Mode) -> dict[SourceId, str]:
        if mode not in self._by_mode:
            concerned = (source for _, source in sorted(map(self._sources.__getitem__, self._reasons)))
            self._by_mode[mode] = {it.id: self._reasons[it.id] for it in concerned if it.counts_in(mode)}
        return dict(self._by_mode[mode])


def obstacle(tracker: SensorTracker) -> str | None:
    """Why a sensor keeps the panel from being armed, if it does. Motion never does."""
    source, state = tracker.source, tracker.state
    if state.unavailable and source.may_block_arming:
        return f"{source.name} is unavailable"
    if state.active and source.is_opening and source.may_block_arming:
        return f"{source.name} is {'tampered with' if source.kind == 'tamper' else 'open'}"
    return None


def doubt(tracker: SensorTracker) -> str | None:
    """Why a sensor's state may be wrong, if it may."""
    reason = tracker.state.unverified
    return f"{tracker.source.name} {reason.text}" if reason and not tracker.source.rules.shadow else None
