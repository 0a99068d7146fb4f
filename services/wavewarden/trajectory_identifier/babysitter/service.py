"""Live baby-sitter supervision: following two tracks, and the requests about situations."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

from wavewarden.detection.training import TrainingJob, in_subprocess
from wavewarden.errors import WavewardenError
from wavewarden.runtime.actor import Actor
from wavewarden.runtime.requests import Reply
from wavewarden.runtime.state_publisher import StatePublisher
from wavewarden.storage.files import load
from wavewarden.storage.json_store import JsonStore
from wavewarden.trajectory_identifier.babysitter.separation import AWAY, Separation
from wavewarden.trajectory_identifier.babysitter.situations import (
    SITUATION_POINTS,
    Pair,
    SituationExample,
    Situations,
    TrackPosition,
)
from wavewarden.trajectory_identifier.household import spelt_as
from wavewarden.trajectory_identifier.sensor_map import SensorMap
from wavewarden.trajectory_identifier.trace import strengths
from wavewarden_schemas.messages import walks as messages
from wavewarden_schemas.messages.tags import TagState
from wavewarden_schemas.names import WALKER
from wavewarden_schemas.topics.walks import SITUATION, SUPERVISION_EVENT

MAX_SITUATION_EXAMPLES = 200  # a limit that keeps training to seconds
_POSITION_EXPIRY_SECONDS = 330.0  # trackers must send every five minutes, and may be a little late


class BabysitterMonitor:
    """Follows the carer and the child, and learns situations. Drawn ones need no `walks.supervision`."""

    def __init__(self, actor: Actor, sensor_map: SensorMap, on_change: Callable[[], object]) -> None:
        self._actor, self._sensor_map, self._on_change = actor, sensor_map, on_change
        path = actor.config.data_dir / "walks/situations.json"
        read = partial(load, kind=Situations, what="a file of situations")
        self.situations = JsonStore(
            actor.health, path, read, default=Situations(), subject=WALKER, fix="teach them again"
        )
        self._examples = self.situations.value.examples
        self._job, self._states = TrainingJob[Situations](actor), StatePublisher(actor)
        self._waiting: list[tuple[Reply, str]] = []
        self._positions: dict[str, tuple[float, TrackPosition]] = {}
        self._pairs: deque[Pair] = deque(maxlen=SITUATION_POINTS)
        self._guess: tuple[str | None, float | None] = None, None
        settings = actor.config.walks.supervision if actor.config.walks else None
        self.tracks = [settings.carer, settings.child] if settings else []
        self._separation: Separation | None = Separation(settings) if settings else None
        if settings:
            actor.every(settings.step_seconds, self._step)

    def take_over(self, before: "BabysitterMonitor") -> None:
        """Go on following the same two people after a change of settings, with their time apart."""
        if self._separation and before._separation and self.tracks == before.tracks:
            before._separation.settings = self._separation.settings
            self._separation, self._positions = before._separation, before._positions
            self._pairs, self._guess = before._pairs, before._guess

    def on_tag(self, state: TagState) -> None:
        room = AWAY if state.present is False else state.room if state.present else None
        self._update(state.tag, state.time, TrackPosition(room))

    def on_position(self, track: str, position: messages.Position) -> None:
        point = None if position.x is None or position.y is None else (position.x, position.y)
        room = position.room or (self._sensor_map.room_at(point) if point else None)
        self._update(track, self._actor.clock.wall(), TrackPosition(room, point))

    def report(self) -> None:
        """Publish the situation and any event, if they have changed."""
        if not self._separation:
            return
        carer, child = pair = self._pair()
        if event_type := self._separation.update(self._actor.clock.now(), pair):
            places = (f"{who}: {it.name or 'not seen'}" for who, it in zip(self.tracks, pair, strict=True))
            detail, now = ", ".join(places), self._actor.clock.wall()
            event = messages.SupervisionEvent(event_type=event_type, detail=detail, time=now)
            self._actor.publish(SUPERVISION_EVENT, event)
        situation, confidence = self._guess if carer.name and child.name else (None, None)
        apart = self._separation.apart
        state = messages.SituationState(
            situation=situation, confidence=confidence, apart=apart, carer=carer.name, child=child.name
        )
        self._states.publish(SITUATION, state)

    def identify_drawing(self, request: messages.IdentifyDrawing) -> list[messages.TracePoint]:
        guesses = self.situations.value.guesses(self._drawn(request.points, request.child))
        spots = _padded(request.points, len(guesses))
        return [
            messages.TracePoint(x=spot.x, y=spot.y, strength=strength, guess=guess, confidence=confidence)
            for spot, strength, (guess, confidence) in zip(spots, strengths(spots), guesses, strict=True)
        ]

    def on_teach(self, request: messages.TeachSituation, reply: Reply) -> None:
        name = spelt_as(request.situation, (example.situation for example in self._examples))
        if request.forget:
            kept = [example for example in self._examples if example.situation != name]
            if len(kept) == len(self._examples):
                raise WavewardenError(f"no situation is named {name}")
            self._examples, detail = kept, f"forgot the situation {name}"
        else:
            pairs = self._drawn(request.points, request.child) if request.points else list(self._pairs)
            if not pairs:
                raise WavewardenError("the two are not both being followed", "check walks.supervision")
            if len(self._examples) >= MAX_SITUATION_EXAMPLES:
                fix = "forget a situation first"
                raise WavewardenError(f"there are {MAX_SITUATION_EXAMPLES} examples already", fix)
            self._examples = [*self._examples, SituationExample(situation=name, pairs=pairs)]
            detail = f"saved {len(pairs)} points as an example of {name}"
        reply.working("learning")
        self._waiting.append((reply, detail))
        train = partial(Situations.learn, self._examples)
        self._job.start(lambda: in_subprocess(train), self._on_trained, self._on_failed)

    def _on_trained(self, situations: Situations) -> None:
        self.situations.save(situations)
        self._classify()
        self._on_change()
        for reply, detail in self._waiting:
            self._actor.notice("situation_taught", WALKER.name, detail)
            reply.done(detail)
        self._waiting.clear()

    def _on_failed(self, error: WavewardenError) -> None:
        self._examples = self.situations.value.examples
        for reply, _ in self._waiting:
            reply.refused(str(error))
        self._waiting.clear()

    def _update(self, track: str, when: float, place: TrackPosition) -> None:
        if track in self.tracks:
            self._positions[track] = when, place
            self.report()

    def _pair(self) -> Pair:
        oldest = self._actor.clock.wall() - _POSITION_EXPIRY_SECONDS
        fresh = {track: place for track, (when, place) in self._positions.items() if when > oldest}
        return fresh.get(self.tracks[0], TrackPosition()), fresh.get(self.tracks[1], TrackPosition())

    def _step(self) -> None:
        pair = self._pair()
        if all(place.name for place in pair):
            self._pairs.append(pair)
        else:
            self._pairs.clear()
        self._classify()

    def _classify(self) -> None:
        self._guess = self.situations.value.guesses(self._pairs)[-1] if self._pairs else (None, None)
        self.report()

    def _drawn(self, *tracks: Sequence[messages.Spot]) -> list[Pair]:
        length = max(map(len, tracks))
        points = ([(spot.x, spot.y) for spot in _padded(track, length)] for track in tracks)
        carer, child = ([TrackPosition(self._sensor_map.room_at(at), at) for at in track] for track in points)
        return list(zip(carer, child, strict=True))


def _padded(track: Sequence[messages.Spot], length: int) -> list[messages.Spot]:
    return [*track, *[track[-1]] * (length - len(track))]
