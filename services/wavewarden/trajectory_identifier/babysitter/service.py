"""Live baby-sitter supervision: following two tracks, and the requests about situations."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Sequence

from wavewarden.detection.arming import ArmedState
from wavewarden.detection.training import in_subprocess
from wavewarden.errors import WavewardenError
from wavewarden.runtime.actor import Actor
from wavewarden.runtime.requests import Reply
from wavewarden.storage.files import load, save
from wavewarden.trajectory_identifier.babysitter.separation import AWAY, Separation
from wavewarden.trajectory_identifier.babysitter.situations import (
    POINTS,
    Example,
    Pair,
    Situations,
    TrackPosition,
)
from wavewarden.trajectory_identifier.household import spelt_as
from wavewarden.trajectory_identifier.sensor_map import SensorMap
from wavewarden.trajectory_identifier.trace import strengths
from wavewarden_schemas.config.walks import Supervision
from wavewarden_schemas.messages.tags import TagState
from wavewarden_schemas.messages.walks import (
    DrawnTrace,
    IdentifyDrawing,
    Position,
    SituationState,
    Spot,
    SupervisionEvent,
    TeachSituation,
    TracePoint,
)
from wavewarden_schemas.topics.walks import DRAWN_TRACE, SITUATION, SUPERVISION_EVENT

MAX_EXAMPLES = 200
_STALE_SECONDS = 330.0


class BabysitterMonitor:
    """Build it in `start`. Without settings it still serves drawn situations."""

    def __init__(
        self,
        actor: Actor,
        settings: Supervision | None,
        layout: SensorMap,
        arming: ArmedState,
        on_change: Callable[[], object],
    ) -> None:
        self._actor, self._layout, self._arming, self._on_change = actor, layout, arming, on_change
        self._file = actor.config.data_dir / "walks/situations.json"
        self.situations = Situations()
        try:
            if self._file.exists():
                self.situations = load(self._file, Situations, "a file of situations")
        except WavewardenError as error:
            actor.health.set_problem("situations", f"{error}; teach them again")
        self._examples = self.situations.examples
        self._training: asyncio.Future[Situations] | None = None
        self._waiting: list[tuple[Reply, str]] = []
        self._heard: dict[str, tuple[float, TrackPosition]] = {}
        self._pairs: deque[Pair] = deque(maxlen=POINTS)
        self._guess: tuple[str | None, float | None] = None, None
        self._shown: SituationState | None = None
        self._tracks = (settings.carer, settings.child) if settings else ("", "")
        self._separation = Separation(settings) if settings else None
        if settings:
            actor.every(settings.step_seconds, self._step)

    def on_tag(self, state: TagState) -> None:
        room = AWAY if state.present is False else state.room if state.present else None
        self._hear(state.tag, state.time, TrackPosition(room))

    def on_position(self, track: str, position: Position) -> None:
        point = None if position.x is None or position.y is None else (position.x, position.y)
        room = position.room or (self._layout.room_at(point) if point else None)
        self._hear(track, time.time(), TrackPosition(room, point))

    def report(self) -> None:
        """Say whatever has changed."""
        if not self._separation:
            return
        carer, child = pair = self._pair()
        if event_type := self._separation.update(time.monotonic(), pair):
            places = (
                f"{track}: {place.name or 'not seen'}"
                for track, place in zip(self._tracks, pair, strict=True)
            )
            event = SupervisionEvent(event_type=event_type, detail=", ".join(places), time=time.time())
            self._actor.publish(SUPERVISION_EVENT, event)
        situation, confidence = self._guess if carer.name and child.name else (None, None)
        apart = self._separation.apart
        state = SituationState(
            situation=situation, confidence=confidence, apart=apart, carer=carer.name, child=child.name
        )
        if state != self._shown:
            self._shown = state
            self._actor.publish(SITUATION, state)

    def on_drawing(self, request: IdentifyDrawing, reply: Reply) -> None:
        guesses = self.situations.guesses(self._drawn(request.points, request.child))
        spots = _padded(request.points, len(guesses))
        points = [
            TracePoint(x=spot.x, y=spot.y, strength=strength, guess=guess, confidence=confidence)
            for spot, strength, (guess, confidence) in zip(spots, strengths(spots), guesses, strict=True)
        ]
        self._actor.publish(DRAWN_TRACE, DrawnTrace(id=request.id, points=points))
        reply.done(points[-1].guess or "unknown")

    def on_teach(self, request: TeachSituation, reply: Reply) -> None:
        name = spelt_as(request.situation, (example.situation for example in self._examples))
        if request.forget:
            self._examples, detail = self._without(name), f"forgot the situation {name}"
        else:
            pairs = self._drawn(request.points, request.child) if request.points else list(self._pairs)
            if not pairs:
                raise WavewardenError("the two are not both being followed; check walks.supervision")
            if len(self._examples) >= MAX_EXAMPLES:
                raise WavewardenError(f"there are {MAX_EXAMPLES} examples already; forget a situation first")
            self._examples = [*self._examples, Example(situation=name, pairs=pairs)]
            detail = f"saved {len(pairs)} points as an example of {name}"
        reply.working("learning")
        self._waiting.append((reply, detail))
        if self._training:
            self._training.cancel()
        self._training = self._actor.offload(in_subprocess(Situations.learn, self._examples), self._trained)

    def _without(self, name: str) -> list[Example]:
        if refusal := self._arming.refusal:
            raise WavewardenError(refusal)
        kept = [example for example in self._examples if example.situation != name]
        if len(kept) == len(self._examples):
            raise WavewardenError(f"no situation is named {name}")
        return kept

    def _trained(self, training: asyncio.Future[Situations]) -> None:
        if training is not self._training:  # overtaken by a newer example
            return
        waiting, self._waiting, self._training = self._waiting, [], None
        try:
            save(self._file, training.result())
        except WavewardenError as error:
            self._examples = self.situations.examples
            for reply, _ in waiting:
                reply.refused(str(error))
            return
        self.situations = training.result()
        self._actor.health.set_problem("situations", None)
        self._classify()
        self._on_change()
        for reply, detail in waiting:
            self._actor.notice("situation_taught", "walker", detail)
            reply.done(detail)

    def _hear(self, track: str, when: float, place: TrackPosition) -> None:
        if track in self._tracks:
            self._heard[track] = when, place
            self.report()

    def _pair(self) -> Pair:
        fresh = {
            track: place
            for track, (when, place) in self._heard.items()
            if time.time() - when < _STALE_SECONDS
        }
        return fresh.get(self._tracks[0], TrackPosition()), fresh.get(self._tracks[1], TrackPosition())

    def _step(self) -> None:
        pair = self._pair()
        if all(place.name for place in pair):
            self._pairs.append(pair)
        else:
            self._pairs.clear()
        self._classify()

    def _classify(self) -> None:
        self._guess = self.situations.guesses(self._pairs)[-1] if self._pairs else (None, None)
        self.report()

    def _drawn(self, *tracks: Sequence[Spot]) -> list[Pair]:
        length = max(map(len, tracks))
        carer, child = (
            [
                TrackPosition(self._layout.room_at((spot.x, spot.y)), (spot.x, spot.y))
                for spot in _padded(track, length)
            ]
            for track in tracks
        )
        return list(zip(carer, child, strict=True))


def _padded(track: Sequence[Spot], length: int) -> list[Spot]:
    return [*track, *[track[-1]] * (length - len(track))]
