"""The live walk, as Home Assistant, the console and the alarm-router are told of it."""

from collections import deque
from collections.abc import Iterator, Sequence
from datetime import tzinfo

from wavewarden.trajectory_identifier.habits import MIN_DAYS
from wavewarden.trajectory_identifier.identifier import Identifier, WalkVerdict
from wavewarden.trajectory_identifier.model import WalkModel
from wavewarden.trajectory_identifier.sensor_map import SensorMap, in_words
from wavewarden.trajectory_identifier.trace import strengths
from wavewarden.trajectory_identifier.walks import SensorEvent, WalkPoint
from wavewarden_schemas.config.walks import Point
from wavewarden_schemas.messages.walks import Spot, TracePoint, WalkerState, WalkTrace

_SHOWN_POINTS = 30  # the fading trace has left a thousandth of an older point


class LiveWalk:
    """Keeps the walker's `state` and `trace` up to date from sensor events. It does no I/O."""

    def __init__(self, sensor_map: SensorMap, residents: Sequence[str], tz: tzinfo | None) -> None:
        self._sensor_map, self._residents, self._tz = sensor_map, residents, tz
        self._model: WalkModel | None = None
        self._identifier = self._new_identifier()
        self._walk: deque[tuple[WalkPoint, WalkVerdict]] = deque(maxlen=_SHOWN_POINTS)
        self._newest: WalkPoint | None = None
        self.state, self.trace = WalkerState(), WalkTrace()
        self.origins: list[str] = []
        """The sensors behind the verdict, those that gave most evidence of a stranger first."""
        self.zone: str | None = None
        self.blind = True
        """Whether no sensor or link is working."""
        self.guests = False
        """Whether guests are expected, so that nobody is called a stranger."""
        self.guarding = False
        """Whether the house should be empty, or an alarm is running. No words may reassure then."""

    def use(self, model: WalkModel | None) -> None:
        if model is not self._model:
            self._model = model
            self._identifier = self._new_identifier()

    def take_over(self, before: "LiveWalk") -> None:
        """Go on with the walk after a change of settings, if it would be judged just as before."""
        passed = {point.sensor for point in (before._newest, *(it for it, _ in before._walk)) if point}
        if passed <= self._sensor_map.zones.keys() and self._judged_by() == before._judged_by():
            self._identifier, self._walk = before._identifier, before._walk
            self._newest, self.state, self.trace = before._newest, before.state, before.trace

    def _judged_by(self) -> object:
        return self._model and self._model.model_dump_json(), set(self._residents), self._tz

    def end_walk(self) -> None:
        """Start afresh once all have left, so the next walker inherits nothing. A stranger stays one."""
        if not self.state.stranger:
            self._identifier = self._new_identifier()

    def update(self, event: SensorEvent) -> bool:
        """Add an event to the walk, and return False if it was only a sensor's chatter."""
        self.blind = False
        if point := self._identifier.update(event.time, event.sensor):
            self._newest = point
            self._walk.append((point, self._verdict(event.time)))
            faded = strengths([point.sensor for point, _ in self._walk])
            points = [
                _trace_point(point.sensor, self._sensor_map.places.get(point.sensor), strength, verdict)
                for (point, verdict), strength in zip(self._walk, faded, strict=True)
            ]
            self.trace = WalkTrace(points=points)
        return point is not None

    def refresh(self, now: float) -> None:
        """Work out the state at this time, which may have ended the walk."""
        verdict, newest, walking = self._verdict(now), self._newest, self._identifier.walking(now)
        self.origins = self._identifier.origins if walking else []
        self.zone = self._sensor_map.zones[newest.sensor] if newest and walking else None
        self.state = WalkerState(
            time=newest.time if newest else None,
            sensor=newest.sensor if newest else None,
            zone=self._sensor_map.zones[newest.sensor] if newest else None,
            walking=None if self.blind else walking,
            reason=self._reason(verdict),
            **verdict._asdict(),
        )
        if self._walk and not walking:
            self._walk.clear()
            self.trace = WalkTrace()

    def identify_drawing(self, spots: Sequence[Spot], now: float) -> Iterator[TracePoint]:
        """The guess at each drawn point. The live walk is left as it is."""
        identifier, retraced = self._new_identifier(), self._sensor_map.retrace(spots, now)
        passed = 0
        for spot, (sensor, event), strength in zip(spots, retraced, strengths(spots), strict=True):
            if event and identifier.update(event.time, event.sensor):
                now = event.time
                passed += 1
            verdict = identifier.verdict(now)
            point = _trace_point(sensor, (spot.x, spot.y), strength, verdict)
            unsure = not (verdict.person or verdict.stranger)
            yield (
                point.model_copy(update={"reason": self._why_unsure(identifier, passed)}) if unsure else point
            )

    def _why_unsure(self, identifier: Identifier, passed: int) -> str:
        if not (self._model and self._model.people):
            return "nobody has been taught yet"
        if passed < 2:
            return "it has passed only one sensor so far" if passed else "it has passed no sensor so far"
        likeliest = sorted(identifier.chances, key=identifier.chances.__getitem__, reverse=True)[:2]
        return (
            f"it fits {' and '.join(likeliest)} alike"
            if likeliest[1:]
            else "it is not enough like a taught walk"
        )

    def _new_identifier(self) -> Identifier:
        known = {person.casefold() for person in (self._model.people if self._model else ())}
        unlearnt = sum(resident.casefold() not in known for resident in self._residents)
        return Identifier(self._model, self._tz, unlearnt)

    def _verdict(self, now: float) -> WalkVerdict:
        verdict = self._identifier.verdict(now)
        return verdict._replace(anomaly=None, stranger=None) if self.blind or self.guests else verdict

    def _reason(self, verdict: WalkVerdict) -> str:
        if self.blind:
            return "no motion sensor, door or link is reporting"
        if self.guests:
            return "guest mode is on"
        if self._model and self._model.paper:
            return "the paper's method has no rule for strangers"
        if verdict.stranger is None:
            return f"the household's habits are not learnt yet, which takes {MIN_DAYS} days"
        if verdict.stranger:
            places = ", ".join(map(in_words, self.origins[:3]))
            return f"the walks past {places} are unlike the household's at this hour"
        return "the walk alone cannot tell who it is" if self.guarding else "nothing unlike the household"


def _trace_point(
    sensor: str | None, place: Point | None, strength: float, verdict: WalkVerdict
) -> TracePoint:
    (x, y), (guess, confidence, _, stranger) = place or (None, None), verdict
    return TracePoint(
        sensor=sensor, x=x, y=y, strength=strength, guess=guess, confidence=confidence, stranger=stranger
    )
