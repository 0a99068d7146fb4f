"""The paper's two experiments, on tracks of ten points a minute apart."""

from collections.abc import Sequence
from datetime import UTC

from wavewarden.offline.walks.detect import detect
from wavewarden.offline.walks.scores import WalkResult, WalkTrial
from wavewarden.trajectory_identifier.babysitter.situations import SituationExample, Situations, TrackPosition
from wavewarden.trajectory_identifier.learning import Learner
from wavewarden.trajectory_identifier.walks import SensorEvent, WalkRecording
from wavewarden_schemas.method import Method

Track = Sequence[tuple[float, float]]
Walk = tuple[str, Track]
Scene = tuple[str, Track, Track]


def identify_people(training: Sequence[Walk], testing: Sequence[Walk]) -> WalkResult:
    """Tell people apart, with a sensor in each cell of a grid."""
    model = Learner(Method.PAPER, UTC).learn([WalkRecording(_events(*walk), drawn=True) for walk in training])
    trials = [
        WalkTrial(person, [verdict.person for _, verdict in detect(_events(person, track), model, UTC)])
        for person, track in testing
    ]
    return WalkResult(trials)


def identify_situations(training: Sequence[Scene], testing: Sequence[Scene]) -> WalkResult:
    model = Situations.learn([_example(*scene) for scene in training])
    examples = (_example(*scene) for scene in testing)
    trials = [WalkTrial(it.situation, [guess for guess, _ in model.guesses(it.pairs)]) for it in examples]
    return WalkResult(trials)


def _events(person: str, track: Track) -> list[SensorEvent]:
    cells = (str(TrackPosition(point=point).cell) for point in track)
    return [SensorEvent(60 * minute, cell, person) for minute, cell in enumerate(cells)]


def _example(situation: str, carer: Track, child: Track) -> SituationExample:
    pairs = [(TrackPosition(point=a), TrackPosition(point=b)) for a, b in zip(carer, child, strict=True)]
    return SituationExample(situation=situation, pairs=pairs)
