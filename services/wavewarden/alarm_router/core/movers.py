"""Robot vacuums and other known movers, whose motion is ignored for a bounded time."""

import math
from collections.abc import Mapping

from wavewarden.alarm_router.core.event_queue import Emit, join_limited
from wavewarden.alarm_router.core.sources import Source
from wavewarden.alarm_router.core.state import EngineState, MoverRun
from wavewarden_schemas.config.alarm import Mover
from wavewarden_schemas.messages.alarm import EventType

_DOCKING_SECONDS = 30.0  # an allowance for the last manoeuvre, and for sensors that report it late
_NO_NEWS = ("unavailable", "unknown", "")  # a cloud that drops out says nothing of the vacuum


class Movers:
    """Follows the movers' states. Runs are stored, so a restart does not renew one's time."""

    def __init__(self, settings: Mapping[str, Mover], state: EngineState, emit: Emit) -> None:
        self._settings, self._state, self._emit = settings, state, emit
        state.movers = {name: run for name, run in state.movers.items() if name in settings}

    @property
    def active(self) -> dict[str, MoverRun]:
        return {name: run for name, run in self._state.movers.items() if not run.overdue}

    @property
    def next_due(self) -> float:
        return min((run.until for run in self.active.values()), default=math.inf)

    def covering(self, source: Source) -> str | None:
        """The mover that explains what this source senses now, if there is one."""
        for name in self.active if self._state.movers and source.may_misfire else ():
            if (zones := self._settings[name].zones) is None or source.zone in zones:
                return name
        return None

    def update(self, name: str, word: str, now: float) -> bool:
        """Take a mover's state, and say whether it has just started."""
        mover, run, word = self._settings[name], self._state.movers.get(name), word.strip().lower()
        if word in _NO_NEWS:
            return False
        if word not in map(str.lower, mover.active_states):
            if run and run.overdue:
                del self._state.movers[name]
            elif run and not run.stopped:
                run.stopped, run.until = True, min(run.limit, now + _DOCKING_SECONDS)
            return False
        if run:  # a short pause does not renew its time
            run.stopped, run.until = False, run.limit
            return False
        seconds = 60 * mover.max_minutes
        self._state.movers[name] = MoverRun(limit=now + seconds, until=now + seconds)
        where = f"in {join_limited(mover.zones)}" if mover.zones is not None else "everywhere"
        detail = f"{name} is moving, so motion {where} is ignored for up to {mover.max_minutes:g} minutes"
        self._emit(EventType.NOTICE, detail, now, reason="mover_started", delay=seconds)
        return True

    def tick(self, now: float) -> None:
        for name, run in self.active.items():
            if now < run.until:
                continue
            if run.stopped:
                del self._state.movers[name]
                detail = f"{name} has stopped, so motion counts again"
                self._emit(EventType.NOTICE, detail, now, reason="mover_stopped")
            else:
                run.overdue = True
                detail = f"{name} has been moving for longer than its max_minutes, so motion counts again"
                self._emit(EventType.TROUBLE, detail, now, reason="mover_overdue")
