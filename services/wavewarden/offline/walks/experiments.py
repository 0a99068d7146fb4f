"""The paper's two experiments, on tracks of ten points a minute apart."""

from collections.abc import Sequence
from datetime import UTC

from wavewarden.offline.walks.detect import detect
from wavewarden.offline.walks.evaluate import Result
from wavewarden.offline.walks.scores import Scores, Trial
from wavewarden.trajectory_identifier.learning import Learner
from wavewarden.trajectory_identifier.situations import Example, Pair, Place, Situations
from wavewarden.trajectory_identifier.walks import Event, Recording

Track = Sequence[tuple[float, float]]
Walk = tuple[str, Track]
Scene = tuple[str, Track, Track]


def identify_people(training: Sequence[Walk], testing: Sequence[Walk]) -> Result:
    """With a sensor in each cell of a grid."""
    model = Learner("paper", UTC).learn([Recording(_events(*walk), drawn=True) for walk in training])
    trials = [
        Trial(person, [verdict.person for _, verdict in detect(_events(person, track), model, UTC)])
        for person, track in testing
    ]
    return Result(Scores(trials))


def identify_situations(training: Sequence[Scene], testing: Sequence[Scene]) -> Result:
    model = Situations.learn([Example(situation=name, pairs=_pairs(*tracks)) for name, *tracks in training])
    trials = [
        Trial(name, [guess for guess, _ in model.guesses(_pairs(*tracks))]) for name, *tracks in testing
    ]
    return Result(Scores(trials))


def _events(person: str, track: Track) -> list[Event]:
    return [Event(60 * minute, str(Place(point=point).cell), person) for minute, point in enumerate(track)]


def _pairs(*tracks: Track) -> list[Pair]:
    return [(Place(point=carer), Place(point=child)) for carer, child in zip(*tracks, strict=True)]
