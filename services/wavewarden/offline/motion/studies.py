"""The paper's studies: how its errors depend on the window size, the antenna, C and gamma."""

from collections.abc import Iterator, Sequence
from statistics import fmean

import numpy as np

from wavewarden.arrays import Floats
from wavewarden.feature_service.features import PAPER_SECONDS, paper_features
from wavewarden.offline.motion.corpus import LabelledSegment
from wavewarden.offline.motion.evaluate import SourceTally
from wavewarden.svm_detector.learning import PAPER_C, PAPER_GAMMA, MotionExamples, train_paper

Errors = tuple[float, float]
"""False and missed, in percent."""

_MIN_ROOM_WINDOWS, _MAX_ROOM_WINDOWS = 4, 400  # of each label: enough to halve, and quick to train


def errors(
    rooms: Sequence[Sequence[LabelledSegment]],
    *,
    seconds: float = PAPER_SECONDS,
    antenna: int | None = None,
    c: float = PAPER_C,
    gamma: float = PAPER_GAMMA,
) -> Errors | None:
    """Learn each room from its first half and score it on its second. None if no room has enough."""
    false, missed = [], []
    for room in rooms:
        quiet, moving = (list(_windows(room, label, seconds, antenna)) for label in (False, True))
        if min(len(quiet), len(moving)) < _MIN_ROOM_WINDOWS:
            continue
        (quiet, later_quiet), (moving, later_moving) = _halves(quiet), _halves(moving)
        margin = train_paper(MotionExamples.of(quiet, moving), c, gamma).margin
        false.append(fmean(margin(row) > 0 for row in later_quiet))
        missed.append(fmean(margin(row) <= 0 for row in later_moving))
    return (100 * fmean(false), 100 * fmean(missed)) if false else None


def antennas_of(room: Sequence[LabelledSegment]) -> int:
    return min((clip.amplitudes.shape[1] for segment in room for clip in segment.clips), default=1)


def roc(tallies: Sequence[SourceTally]) -> tuple[Floats, Floats] | None:
    """The false and the detected share, in percent, as the threshold on the score falls."""
    quiet = [np.sort([score for _, score in tally.quiet]) for tally in tallies if tally.quiet]
    moving = [np.sort([score for _, score in tally.moving]) for tally in tallies if tally.moving]
    if not quiet or not moving:
        return None
    thresholds = np.unique(np.concatenate(quiet + moving).round(2))[::-1]

    def above(sources: list[Floats]) -> Floats:
        shares = [1 - scores.searchsorted(thresholds, "right") / len(scores) for scores in sources]
        return np.asarray(100 * np.mean(shares, axis=0))

    return above(quiet), above(moving)


def _windows(
    room: Sequence[LabelledSegment], moving: bool, seconds: float, antenna: int | None
) -> Iterator[list[float]]:
    for clip in (clip for segment in room if segment.row.moving is moving for clip in segment.clips):
        amplitudes = clip.amplitudes if antenna is None else clip.amplitudes[:, [antenna]]
        for start in np.arange(0, clip.times[-1] - seconds, max(seconds, 0.5)):
            first, last = clip.times.searchsorted((start, start + seconds))
            if last - first > 1:
                yield paper_features(amplitudes[first:last])


def _halves(rows: list[list[float]]) -> tuple[list[list[float]], list[list[float]]]:
    rows = rows[:: len(rows) // _MAX_ROOM_WINDOWS + 1]
    return rows[: len(rows) // 2], rows[len(rows) // 2 :]
