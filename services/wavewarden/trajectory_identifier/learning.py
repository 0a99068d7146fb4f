"""Learning a model from recordings, and deciding whether it is better than the one in use."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from statistics import fmean

import numpy as np

from wavewarden.arrays import Floats
from wavewarden.errors import DeclinedError, WavewardenError
from wavewarden.home_clock import zone_name
from wavewarden.trajectory_identifier.features import WalkContext
from wavewarden.trajectory_identifier.habits import MIN_DAYS, Habits
from wavewarden.trajectory_identifier.identifier import Identifier
from wavewarden.trajectory_identifier.model import MAX_WALK_SENSORS, WalkModel
from wavewarden.trajectory_identifier.residents import Residents, WalkExamples
from wavewarden.trajectory_identifier.som import LabelledMap
from wavewarden.trajectory_identifier.walks import (
    SensorEvent,
    WalkCutter,
    WalkPoint,
    WalkRecording,
    hour_and_day,
)
from wavewarden_schemas.messages.walks import MAX_PEOPLE
from wavewarden_schemas.method import Method

_MAX_FIT_POINTS = 40_000  # bounds the time of a fit
_MAX_POINTS_TIMES_SENSORS = 2_500_000  # 80 MB of features
_UNFORESEEN = 12.0  # nats, by judgement: the surprise at a sensor that a model does not know
_UNNAMED = 0.02  # by judgement, the chance given to a person whom it rules out

_Labelled = list[tuple[WalkPoint, int, str | None]]


@dataclass(frozen=True)
class Learner:
    """Learns walk models by one method, in one home."""

    method: Method
    tz: tzinfo | None
    places: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """Where sensors are, for those that have a place."""

    def learn(self, recordings: Sequence[WalkRecording]) -> WalkModel:
        sensors = sorted({event.sensor for recording in recordings for event in recording.events})
        _require_few(sensors, MAX_WALK_SENSORS, "sensors")
        numbers = {name: number for number, name in enumerate(sensors)}
        streams = [self._cut(recording, numbers) for recording in recordings]
        people = sorted({person for stream in streams for _, _, person in stream if person})
        _require_few(people, MAX_PEOPLE, "people")
        if all(len({number for _, number, _ in stream}) < 2 for stream in streams):
            raise DeclinedError(
                "there is no walk to learn from", "a recording needs events of two sensors or more"
            )
        lived = [stream for stream, recording in zip(streams, recordings, strict=True) if not recording.drawn]
        days = len({point.day for stream in lived for point, _, _ in stream})
        paper = residents = habits = None
        if self.method == Method.PAPER:
            if not people:
                raise DeclinedError("the paper's method needs labels, and no event has a person")
            examples = _examples(streams, len(sensors), lambda context: context.trace.values)
            paper = LabelledMap.learn(examples.features.astype(float), examples.people.tolist())
        elif people or days >= MIN_DAYS:
            if people:
                residents = Residents.learn(_examples(streams, len(sensors), WalkContext.features))
            habits = self._habits(lived, sensors) if days >= MIN_DAYS else None
        else:
            raise DeclinedError(f"no event has a person, and habits need {MIN_DAYS} days or more, not {days}")
        return WalkModel(
            method=self.method,
            sensors=sensors,
            events=sum(map(len, streams)),
            days=days,
            until=max((stream[-1][0].time for stream in lived if stream), default=0),
            timezone=zone_name(self.tz),
            paper=paper,
            residents=residents,
            habits=habits,
        )

    def challenge(
        self, old: WalkModel, lived: Sequence[SensorEvent], drawn: Sequence[WalkRecording]
    ) -> WalkModel | None:
        """A model of everything, if one learnt without the last days beats the old one on those days."""
        days = [hour_and_day(event.time, self.tz)[1] for event in lived]
        new_days = sorted({day for day, event in zip(days, lived, strict=True) if event.time > old.until})
        if len(new_days) < MIN_DAYS:
            return None
        split = days.index(new_days[-max(len(new_days) // 3, 2)])
        rival = self.learn([WalkRecording(lived[:split]), *drawn])
        if self._loss(rival, lived[split:]) >= self._loss(old, lived[split:]):
            return None
        return self.learn([WalkRecording(lived), *drawn])

    def _loss(self, model: WalkModel, events: Sequence[SensorEvent]) -> float:
        """Its mean surprise at where and when things happened, and at who did them."""
        identifier, habits = Identifier(model, self.tz), model.habits
        places, people = [], defaultdict(list)
        for event in events:
            if point := identifier.update(event.time, event.sensor):
                number = identifier.number(event.sensor)
                known = habits and number is not None and habits.ratios.surprise(point.hour, number)
                places.append(min(known or _UNFORESEEN, _UNFORESEEN))
                if event.person:
                    chance = identifier.chances.get(event.person, 0)
                    people[event.person].append(-math.log(max(chance, _UNNAMED)))
        return fmean(places) + (fmean(map(fmean, people.values())) if people else 0)

    def _cut(self, recording: WalkRecording, numbers: Mapping[str, int]) -> _Labelled:
        cutter = WalkCutter(self.tz)
        return [
            (point, numbers[sensor], person)
            for time, sensor, person in recording.events
            if (point := cutter.update(time, sensor))
        ]

    def _habits(self, streams: Sequence[_Labelled], sensors: Sequence[str]) -> Habits:
        placed = {name.casefold(): place for name, place in self.places.items()}
        places = {number: at for number, name in enumerate(sensors) if (at := placed.get(name.casefold()))}
        return Habits.learn([[row[:2] for row in stream] for stream in streams], len(sensors), places)


def _require_few(names: Sequence[str], most: int, what: str) -> None:
    if len(names) > most:
        raise WavewardenError(f"there are {len(names)} different {what}, and the most is {most}")


def _examples(
    streams: Sequence[_Labelled], sensors: int, describe: Callable[[WalkContext], Floats]
) -> WalkExamples:
    """The labelled points. Past a limit, those of the people with most are thinned out evenly."""
    names, counts = np.unique([row[2] for stream in streams for row in stream if row[2]], return_counts=True)
    most = min(_MAX_FIT_POINTS, _MAX_POINTS_TIMES_SENSORS / sensors)
    rates = dict(zip(names.tolist(), (most / len(names) / counts).tolist(), strict=True))
    random = np.random.default_rng(0)
    features, people, spread, days, walks = [], [], [], [], []
    for index, stream in enumerate(streams):
        context = WalkContext(sensors)
        for point, sensor, person in stream:
            context.add(point, sensor)
            if person and random.random() < rates[person]:
                features.append(describe(context).astype(np.float32))
                people.append(person)
                spread.append(context.spread)
                days.append(point.day)
                walks.append(index + point.walk)
    groups = days if len(set(days)) >= MIN_DAYS else walks
    return WalkExamples(np.array(features), np.array(people), np.array(spread), np.array(groups))
