"""What a command to arm would do to one area, worked out before any area is changed."""

from collections.abc import Collection

from wavewarden.alarm_router.core.area import Area
from wavewarden.alarm_router.core.permissions import Right
from wavewarden_schemas.messages.alarm import Mode
from wavewarden_schemas.names import AlarmState, SourceId

_WEAKEST_FIRST = (Mode.HOME, Mode.NIGHT, Mode.AWAY, Mode.VACATION)


class ArmingPlan:
    """The sources that arming would bypass, those in its way, and the right that it needs."""

    def __init__(
        self,
        area: Area,
        mode: Mode,
        named: Collection[SourceId],
        forced: Collection[SourceId],
        skip_delay: bool,
    ):
        """The `named` sources are bypassed in any case, and the `forced` ones if they are in the way."""
        self.area, self._mode, self._skip_delay = area, mode, skip_delay
        data, blocking = area.panel.data, area.blocking_sensors(mode)
        self._same_mode = mode is data.mode
        wanted = [
            *(source for source in named if source in area.trackers),
            *(it for it in blocking if it in forced),
        ]
        kept = data.bypassed if self._same_mode else []
        self._bypass = [source for source in dict.fromkeys(wanted) if source not in kept]
        self.blocking = {
            it: why for it, why in blocking.items() if not (self._same_mode or it in self._bypass)
        }

    @property
    def changes(self) -> bool:
        return not self._same_mode or bool(self._bypass) or self._ends_exit_delay

    @property
    def right(self) -> Right:
        """Only going up is free of the right to disarm, or exit delays could be chained into a disarming."""
        data = self.area.panel.data
        if data.mode is None:
            return Right.ARM
        if self._same_mode:
            return Right.DISARM if self._bypass else Right.ARM
        goes_up = _WEAKEST_FIRST.index(self._mode) > _WEAKEST_FIRST.index(data.mode)
        if goes_up and self._watched(data.mode, data.bypassed) <= self._watched(self._mode, self._bypass):
            return Right.ARM_WITH_CODE
        return Right.DISARM

    def carry_out(self, user: str | None, now: float, *, may_disarm: bool) -> None:
        panel = self.area.panel
        if not self._same_mode:
            # Nobody has to leave an empty house, so the delay would only be a gap in the watch.
            empty = panel.state is AlarmState.ARMED_AWAY and not may_disarm
            panel.arm(self._mode, user, self._bypass, now, at_once=self._skip_delay or empty)
            return
        if self._bypass:
            panel.bypass(self._bypass, user, now)
        if self._ends_exit_delay:
            panel.end_exit_delay(now)

    @property
    def _ends_exit_delay(self) -> bool:
        return self._skip_delay and self.area.panel.state is AlarmState.ARMING

    def _watched(self, mode: Mode, bypassed: Collection[SourceId]) -> set[SourceId]:
        trackers = self.area.trackers
        return {source for source, it in trackers.items() if it.source.counts_in(mode)} - set(bypassed)
