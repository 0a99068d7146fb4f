"""Following the live walk, and telling Home Assistant, the console and the alarm-router of it."""

import time
from collections import deque
from collections.abc import Sequence

from wavewarden.detection.evidence import EvidencePublisher
from wavewarden.runtime.actor import Actor
from wavewarden.runtime.requests import Reply
from wavewarden.trajectory_identifier.habits import MIN_DAYS
from wavewarden.trajectory_identifier.identifier import Identifier, WalkVerdict
from wavewarden.trajectory_identifier.model import WalkModel
from wavewarden.trajectory_identifier.sensor_map import SensorMap, in_words, origin
from wavewarden.trajectory_identifier.trace import strengths
from wavewarden.trajectory_identifier.walks import Point, SensorEvent
from wavewarden_schemas.messages.walks import DrawnTrace, IdentifyDrawing, TracePoint, WalkerState, WalkTrace
from wavewarden_schemas.topics.walks import DRAWN_TRACE, WALK_TRACE, WALKER_STATE

_SHOWN_POINTS = 30


class LiveWalk:
    """Build it in `start`."""

    def __init__(self, actor: Actor, layout: SensorMap, residents: Sequence[str]) -> None:
        self._actor, self._layout, self._residents = actor, layout, residents
        self._witness = EvidencePublisher(actor, "walk")
        self._model: WalkModel | None = None
        self._identifier = self._new_identifier()
        self._walk: deque[tuple[Point, WalkVerdict]] = deque(maxlen=_SHOWN_POINTS)
        self._newest: Point | None = None
        self.state = WalkerState()
        self.blind = True
        """Whether no sensor or link is working."""
        self.guests = False
        """Whether guests are expected, so that nobody is called a stranger."""
        actor.publish(WALK_TRACE, WalkTrace())

    def use(self, model: WalkModel | None) -> None:
        if model is not self._model:
            self._model = model
            self._identifier = self._new_identifier()

    def end_visit(self) -> None:
        """Everyone has left, so the next walker inherits no name and no credit. A stranger stays one."""
        if not self.state.stranger:
            self._identifier = self._new_identifier()

    def see(self, event: SensorEvent) -> None:
        if not (point := self._identifier.see(event.time, event.sensor)):
            self._actor.health.count("chatter")
            return
        self._newest = point
        self._walk.append((point, self._verdict(event.time)))
        self.report(event.time)
        self._show_walk()

    def report(self, now: float) -> None:
        """Say whatever has changed."""
        verdict, newest, walking = self._verdict(now), self._newest, self._identifier.walking(now)
        sensors = self._identifier.origins if walking else []
        state = WalkerState(
            time=newest.time if newest else None,
            sensor=newest.sensor if newest else None,
            walking=None if self.blind else walking,
            reason=self._reason(verdict, sensors),
            **verdict._asdict(),
        )
        if state != self.state:
            self.state = state
            self._actor.publish(WALKER_STATE, state)
            self._witness.report(
                "walker",
                verdict.stranger,
                origins=[origin(sensor) for sensor in sensors],
                score=verdict.anomaly,
                zone=self._layout.zones[newest.sensor] if newest and walking else None,
                detail=state.reason,
            )
        if self._walk and not walking:
            self._walk.clear()
            self._show_walk()

    def on_drawing(self, request: IdentifyDrawing, reply: Reply) -> None:
        identifier, now = self._new_identifier(), time.time()
        retraced = self._layout.retrace(request.points, now)
        points = []
        for spot, (sensor, event), strength in zip(
            request.points, retraced, strengths(request.points), strict=True
        ):
            if event and identifier.see(event.time, event.sensor):
                now = event.time
            points.append(_shown(sensor, (spot.x, spot.y), strength, identifier.verdict(now)))
        self._actor.publish(DRAWN_TRACE, DrawnTrace(id=request.id, points=points))
        reply.done(points[-1].guess or ("a stranger" if points[-1].stranger else "unknown"))

    def _new_identifier(self) -> Identifier:
        known = {person.casefold() for person in (self._model.people if self._model else ())}
        unlearnt = sum(resident.casefold() not in known for resident in self._residents)
        return Identifier(self._model, self._actor.config.zone_info, unlearnt)

    def _verdict(self, now: float) -> WalkVerdict:
        verdict = self._identifier.verdict(now)
        return verdict._replace(anomaly=None, stranger=None) if self.blind or self.guests else verdict

    def _reason(self, verdict: WalkVerdict, sensors: Sequence[str]) -> str:
        if self.blind:
            return "no motion sensor, door or link is reporting"
        if self.guests:
            return "guest mode is on"
        if self._model and self._model.paper:
            return "the paper's method has no rule for strangers"
        if verdict.stranger is None:
            return f"the household's habits are not learnt yet, which takes {MIN_DAYS} days"
        if verdict.stranger:
            places = ", ".join(map(in_words, sensors[:3]))
            return f"the walks past {places} are unlike the household's at this hour"
        return "nothing unlike the household"

    def _show_walk(self) -> None:
        faded = strengths([point.sensor for point, _ in self._walk])
        points = [
            _shown(point.sensor, self._layout.places.get(point.sensor), strength, verdict)
            for (point, verdict), strength in zip(self._walk, faded, strict=True)
        ]
        self._actor.publish(WALK_TRACE, WalkTrace(points=points))


def _shown(
    sensor: str, place: tuple[float, float] | None, strength: float, verdict: WalkVerdict
) -> TracePoint:
    x, y = place or (None, None)
    return TracePoint(
        sensor=sensor,
        x=x,
        y=y,
        strength=strength,
        guess=verdict.person,
        confidence=verdict.confidence,
        stranger=verdict.stranger,
    )
