"""The verdict at each sensor event, the same for the live service and for files."""

import heapq
import math
from datetime import tzinfo
from typing import NamedTuple

from wavewarden.home_clock import learnt_zone
from wavewarden.trajectory_identifier.features import WalkContext
from wavewarden.trajectory_identifier.likelihood import StrangerScore
from wavewarden.trajectory_identifier.model import WalkModel
from wavewarden.trajectory_identifier.observations import ObservationFinder
from wavewarden.trajectory_identifier.trace import FADING
from wavewarden.trajectory_identifier.walks import WalkCutter, WalkPoint

# Set by judgement, and checked on the Kyoto training days with benchmarks/walks_validation.py.
_SURE, _EXTRA_AT_FIRST = 0.5, 0.25  # the share of the two best chances that a name needs
_ALERT_ENDS_BELOW = 0.5  # a share of the threshold, so that an alert does not flicker


class WalkVerdict(NamedTuple):
    """Who is walking, and whether it is a stranger. What is not known is None."""

    person: str | None = None
    confidence: float | None = None
    anomaly: float | None = None
    """The evidence of a stranger, as a share of the threshold."""
    stranger: bool | None = None


class Identifier:
    """Judges one stream of events. `unlearnt` counts the residents whom the model cannot name."""

    def __init__(self, model: WalkModel | None, tz: tzinfo | None, unlearnt: int = 0) -> None:
        self._model = model
        self._numbers = {name.casefold(): index for index, name in enumerate(model.sensors if model else ())}
        known = len(model.people) if model else 0
        self._learnt_share = known / max(known + unlearnt, 1)
        self._cutter = WalkCutter(learnt_zone(model.timezone if model else None, tz))
        self._context = WalkContext(len(self._numbers))
        self._finder = ObservationFinder(model.habits.neighbours if model and model.habits else ())
        self._score = StrangerScore(model.habits.sensor_limit if model and model.habits else 0)
        self._idle = WalkVerdict(anomaly=0, stranger=False) if model and model.habits else WalkVerdict()
        self._verdict, self._judged_walk, self._walk = self._idle, 0, 0
        self.chances: dict[str, float] = {}
        """Of each person at the newest known point, before any doubt about strangers."""

    def update(self, time: float, sensor: str) -> WalkPoint | None:
        """Take an event, and return it as a point unless it is chatter. A sensor not learnt tells nothing."""
        point = self._cutter.update(time, sensor)
        if point:
            self._walk = point.walk
            if self._model and (number := self.number(sensor)) is not None:
                self._verdict, self._judged_walk = self._judge(self._model, point, number), point.walk
        return point

    def number(self, sensor: str) -> int | None:
        return self._numbers.get(sensor.casefold())

    def walking(self, now: float) -> bool:
        return self._cutter.walking(now)

    def verdict(self, now: float) -> WalkVerdict:
        return self._verdict if self.walking(now) and self._judged_walk == self._walk else self._idle

    @property
    def origins(self) -> list[str]:
        """The sensors of this visit, those that gave most evidence of a stranger first."""
        shares, names = self._score.shares, self._model.sensors if self._model else []
        return [names[sensor] for sensor in sorted(shares, key=shares.__getitem__, reverse=True)]

    def _judge(self, model: WalkModel, point: WalkPoint, sensor: int) -> WalkVerdict:
        self._context.add(point, sensor)
        if model.paper:
            person, output = model.paper.guess(self._context.trace.values)
            self.chances = {person: output} if person else {}
            return WalkVerdict(person, round(output, 3))
        verdict, familiar = WalkVerdict(), 1.0
        if habits := model.habits:
            evidence = self._score.add(point.time, sensor, self._finder.find(point, sensor), habits.ratios)
            anomaly = max(evidence, 0) / habits.threshold
            stranger = anomaly >= (_ALERT_ENDS_BELOW if self._verdict.stranger else 1)
            verdict = WalkVerdict(anomaly=round(anomaly, 3), stranger=stranger)
            familiar = (1 + math.tanh((habits.threshold - evidence) / 2)) / 2
        if not model.residents:
            return verdict
        chances = model.residents.chances(self._context.features()).tolist()
        self.chances = dict(zip(model.people, chances, strict=True))
        best, second = heapq.nlargest(2, [*chances, 0])
        confidence = best * familiar * self._learnt_share
        # Among many residents the right one often has under half, so only the runner-up counts against them.
        lead = confidence / (best + second)
        # The first points of a walk say little, so a name needs more there.
        sure = lead > _SURE + _EXTRA_AT_FIRST * FADING ** (self._context.length - 1)
        person = model.people[chances.index(best)] if sure and not verdict.stranger else None
        return verdict._replace(person=person, confidence=round(confidence, 3))
