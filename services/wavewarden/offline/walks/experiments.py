"""The paper's two experiments, on tracks of ten points a minute apart."""

from collections.abc import Sequence
from datetime import UTC

from wavewarden.offline.walks.detect import detect
from wavewarden.offline.walks.evaluate import WalkResult
from wavewarden.offline.walks.scores import Scores, Trial
from wavewarden.trajectory_identifier.babysitter.situations import Example, Pair, Situations, TrackPosition
from wavewarden.trajectory_identifier.learning import Learner
from wavewarden.trajectory_identifier.walks import SensorEvent, WalkRecording

Track = Sequence[tuple[float, float]]
Walk = tuple[str, Track]
Scene = tuple[str, Track, Track]


def identify_people(training: Sequence[Walk], testing: Sequence[Walk]) -> WalkResult:
    """With a sensor in each cell of a grid."""
    model = Learner("paper", UTC).learn([WalkRecording(_events(*walk), drawn=True) for walk in training])
    trials = [
        Trial(person, [verdict.person for _, verdict in detect(_events(person, track), model, UTC)])
        for person, track in testing
    ]
    return WalkResult(Scores(trials))


def identify_situations(training: Sequence[Scene], testing: Sequence[Scene]) -> WalkResult:
    model = Situations.learn([Example(situation=name, pairs=_pairs(*tracks)) for name, *tracks in training])
    trials = [
        Trial(name, [guess for guess, _ in model.guesses(_pairs(*tracks))]) for name, *tracks in testing
    ]
    return WalkResult(Scores(trials))


def _events(person: str, track: Track) -> list[SensorEvent]:
    return [
        SensorEvent(60 * minute, str(TrackPosition(point=point).cell), person)
        for minute, point in enumerate(track)
    ]


def _pairs(*tracks: Track) -> list[Pair]:
    return [
        (TrackPosition(point=carer), TrackPosition(point=child)) for carer, child in zip(*tracks, strict=True)
    ]
