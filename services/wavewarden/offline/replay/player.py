"""Driving the alarm's core through recorded time. It jumps to whatever is due, so idle time is free."""

import heapq
import math
from collections.abc import Callable, Iterable, Iterator
from operator import itemgetter
from typing import Any

from wavewarden.alarm_router.core.engine import AlarmEngine, Restored
from wavewarden.alarm_router.core.state import EngineState
from wavewarden.offline.replay.history import History, Period
from wavewarden.sensors.payloads import NO_STATE, STATE_WORDS
from wavewarden.sensors.reader import SensorReader
from wavewarden.sensors.state import SensorChange, SensorState
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.config.sensors import Sensor
from wavewarden_schemas.messages.alarm import Event, Mode
from wavewarden_schemas.messages.service import Evidence

LOGGED_STATES: dict[str, bool | None] = {
    **STATE_WORDS,
    **dict.fromkeys(("yes", "1.0", "present", "occupied", "wet"), True),
    **dict.fromkeys(("no", "0.0", "absent", "unoccupied", "vacant", "dry"), False),
    **dict.fromkeys(NO_STATE),
}
_PAYLOADS = {True: b"on", False: b"off", None: b"unavailable"}
_USER = "replay"
_PROGRESS_INPUTS = 5000  # a few reports a second

TimedEvidence = Iterable[tuple[float, Evidence]]
_Input = tuple[float, Callable[[Any, float], None], Any]


class Player:
    """Plays states, links' evidence and armed periods through one engine."""

    def __init__(self, config: Config, state: EngineState | None = None) -> None:
        self._config = config
        closed = dict.fromkeys(config.sensors, SensorState(active=False))
        self.engine = AlarmEngine(config, 0, restored=Restored(state or EngineState(), closed))
        self.engine.on_connection(True, 0)
        self._edges = {
            (name, active): SensorChange(name, SensorState(active=active), edge=True)
            for name in config.sensors
            for active in (True, False)
        }
        self._readers: dict[str, SensorReader] = {}

    def play(
        self,
        history: History,
        periods: Iterable[Period],
        links: Iterable[TimedEvidence] = (),
        *,
        mode: Mode = Mode.AWAY,
        on_progress: Callable[[float], object] = lambda _: None,
    ) -> Iterator[Event]:
        """Every event in order. `on_progress` is given the share of the sensors' states that is done."""
        engine, due = self.engine, math.inf
        inputs: list[Iterable[_Input]] = [
            self._commands(periods, mode),
            ((time, self._on_mover, (name, state)) for time, name, state in history.movers),
            ((time, self._on_state, (name, state)) for time, name, state in history.sensors),
            *(((time, engine.on_evidence, evidence) for time, evidence in link) for link in links),
        ]
        for count, (time, handle, item) in enumerate(heapq.merge(*inputs, key=itemgetter(0))):
            while due <= time:
                engine.tick(due)
                due = engine.next_due(due)
            handle(item, time)
            due = engine.next_due(time)
            if engine.log.events:
                yield from engine.log.drain()[0]
            if not count % _PROGRESS_INPUTS:
                on_progress(min(count / (len(history.sensors) or 1), 1))
        on_progress(1)

    def _commands(self, periods: Iterable[Period], mode: Mode) -> Iterator[_Input]:
        for start, end in merged(periods):
            yield start, self._arm, mode
            if end < math.inf:
                yield end, self._disarm, _USER

    def _arm(self, mode: Mode, now: float) -> None:
        for area in self.engine.areas.values():
            area.panel.arm(mode, _USER, list(area.blocking_sensors(mode)), now, at_once=False)

    def _disarm(self, user: str, now: float) -> None:
        for area in self.engine.areas.values():
            area.panel.disarm(user, now)

    def _on_mover(self, row: tuple[str, str], now: float) -> None:
        self.engine.on_mover(*row, now)

    def _on_state(self, row: tuple[str, str], now: float) -> None:
        name, active = row[0], LOGGED_STATES.get(row[1].lower())
        if active is None or name in self._readers:
            self._read_in_doubt(name, active, now)
        elif active is not self.engine.sensors[name].active:
            self.engine.on_sensor(self._edges[name, active], now)

    def _read_in_doubt(self, name: str, active: bool | None, now: float) -> None:
        """Around a dropout, the live reader decides what a state proves."""
        if name not in self._readers:
            sensor = Sensor(kind=self._config.sensors[name].kind, format="statestream", topic=name)
            self._readers[name] = SensorReader(name, sensor, self.engine.sensors[name].state)
        if change := self._readers[name].read(_PAYLOADS[active], now):
            self.engine.on_sensor(change, now)
        if self._readers[name].state.verified:
            del self._readers[name]


def merged(periods: Iterable[Period]) -> list[Period]:
    """In order of time, with those that overlap joined."""
    joined: list[Period] = []
    for period in sorted(periods):
        if joined and period.start < joined[-1].end:
            joined[-1] = Period(joined[-1].start, max(joined[-1].end, period.end))
        else:
            joined.append(period)
    return joined
