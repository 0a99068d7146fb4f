"""Fitting a model to one room: its quiet floor from the empty room, and an SVM from walks through it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wavewarden.arrays import Floats
from wavewarden.errors import DeclinedError
from wavewarden.svm_detector.detector import HIGHEST_FIRST_FLOOR, Detector, MotionVerdict
from wavewarden.svm_detector.floor import QuietFloor
from wavewarden.svm_detector.learning import MotionExamples, train
from wavewarden.svm_detector.model import HIGHEST_THRESHOLD, LOWEST_THRESHOLD, USUAL_THRESHOLD, MotionModel
from wavewarden_schemas.messages.motion import FEATURE_NAMES, Features
from wavewarden_schemas.method import Method

Run = Sequence[Features]
"""Consecutive windows of one link."""

_RESIDUE_COLUMN = FEATURE_NAMES[Method.DEFAULT].index("residue")

# Chosen on the recordings of docs/accuracy/motion.md, where no whole walk passes for an empty room.
_MIN_CALIBRATION_WINDOWS = 9  # three seconds
_LEARNT_SHARE = 2 / 3  # of each run; the rest is held back to check the result
_HEADROOM = 0.3  # score, between the threshold and all but the highest 5 % of quiet windows
_TYPICAL_HEADROOM = 0.8  # score, between the threshold and their median
_BURST_HEIGHT = 2.0  # score, above the lowest 5 % of windows; motion that stands out so far is no noise
_MAX_RESTLESS_SHARE = 0.05  # of an empty room's windows
_MAX_TYPICAL_SCORE = 0.0  # an empty room's median; the SVM's own boundary
_MAX_NOISE_RESIDUE = 0.06  # noise leaves about 0, and the faintest recorded walk 0.085
_MAX_TRAINING_WINDOWS = 1000  # of each run, which bounds the training time
_MAX_MISSED_SHARE = 0.5  # of the walking windows
_FALSE_COST = 3  # missed windows that one false window is worth


class CalibrationResult(NamedTuple):
    """The new model, or None if it was no better than the old one, and a sentence for users."""

    model: MotionModel | None
    detail: str


def calibrate(old: MotionModel, quiet: Sequence[Run]) -> CalibrationResult:
    """Learn the floor of an empty room, as a running link does, and a threshold clear of its scores."""
    if old.method == Method.PAPER:
        raise DeclinedError("a model by the paper's method cannot be calibrated; train it again")
    scores = _quiet_scores(old, quiet)
    if np.median(scores) > HIGHEST_THRESHOLD:
        raise DeclinedError("the receiver is too noisy for any threshold; try guided training")
    model = MotionModel(
        credit=old.credit, svm=old.svm, threshold=_threshold(scores), floor=_floor(old, quiet)
    )
    threshold = np.median([verdict.threshold for run in quiet for verdict in _replay(model, run)])
    return CalibrationResult(model, f"learnt the empty room; the threshold is now {threshold:.1f}")


def train_guided(old: MotionModel, quiet: Run, walks: Sequence[Run]) -> CalibrationResult:
    """Train an SVM on an empty room and on walks through it, on top of the built-in one."""
    built_in = MotionModel()
    _quiet_scores(built_in, [quiet])
    runs = [_usable(built_in, [run], "walking") for run in (quiet, *walks)]
    learnt = [run[: round(len(run) * _LEARNT_SHARE)] for run in runs]
    held_back = [run[len(part) :] for run, part in zip(runs, learnt, strict=True)]
    still, *moving = ([it.default for it in run[:: len(run) // _MAX_TRAINING_WINDOWS + 1]] for run in learnt)
    new = train(MotionExamples.of(still, [vector for walk in moving for vector in walk]), built_in)
    (false, missed), (old_false, old_missed) = (_errors(model, held_back) for model in (new, old))
    if min(missed, old_missed) > _MAX_MISSED_SHARE:
        raise DeclinedError("the walking hardly showed; walk between the two radios, or move them")
    before = f"{old_false:.0%} and {old_missed:.0%} before"
    figures = f"false {false:.0%} and missed {missed:.0%}, against {before}"
    if _FALSE_COST * false + missed < _FALSE_COST * old_false + old_missed:
        return CalibrationResult(new, f"trained for this room: {figures}")
    return CalibrationResult(None, f"kept the old model, as the new one was no better: {figures}")


def _usable(model: MotionModel, runs: Sequence[Run], what: str) -> list[Features]:
    usable = [features for run in runs for features in run if model.vector(features)]
    if len(usable) < _MIN_CALIBRATION_WINDOWS:
        unfit = [features.unfit for run in runs for features in run if features.unfit]
        cause = unfit[-1] if len(unfit) > _MIN_CALIBRATION_WINDOWS else "too short: record at least 10 s"
        raise DeclinedError(f"{cause} ({len(usable)} usable windows of {what})")
    return usable


def _replay(model: MotionModel, run: Run) -> list[MotionVerdict]:
    return [verdict for verdict in map(Detector(model).judge, run) if verdict.motion is not None]


def _quiet_scores(model: MotionModel, runs: Sequence[Run]) -> Floats:
    """The scores of a room that was meant to be empty, if it was."""
    windows = _usable(model, runs, "the empty room")
    verdicts = [verdict for run in runs for verdict in _replay(model, run)]
    scores = np.array([verdict.score for verdict in verdicts])
    # The median and the lower quartile are blind to a disturbance, so they can tell what stands out.
    lowest, lower, typical = np.quantile(scores, (0.05, 0.25, 0.5))
    if typical > _MAX_TYPICAL_SCORE and _is_noise(windows, scores):
        return scores
    high = scores > min(HIGHEST_THRESHOLD, max(USUAL_THRESHOLD, typical + 6 * (typical - lower)))
    bursts = np.array([verdict.motion for verdict in verdicts]) & (scores > lowest + _BURST_HEIGHT)
    restless = np.mean(high | bursts)
    if typical > _MAX_TYPICAL_SCORE or restless > _MAX_RESTLESS_SHARE:
        share = max(restless, np.mean(scores > _MAX_TYPICAL_SCORE))
        raise DeclinedError(
            f"not quiet: something moved for {share:.0%} of the time; "
            "send people and pets out, stop fans and robots, and try again"
        )
    return scores


def _is_noise(windows: Run, scores: Floats) -> bool:
    """Whether even in the windows most like motion, no change lasts from one packet to the next."""
    residues = np.array([features.default[_RESIDUE_COLUMN] for features in windows])
    return bool(residues[scores >= np.quantile(scores, 0.75)].mean() < _MAX_NOISE_RESIDUE)


def _threshold(scores: Floats) -> float:
    """The least threshold that clears these quiet scores."""
    typical, high = np.quantile(scores, (0.5, 0.95))
    wanted = max(typical + _TYPICAL_HEADROOM, high + _HEADROOM)
    return round(float(np.clip(wanted, LOWEST_THRESHOLD, HIGHEST_THRESHOLD)), 2)


def _floor(model: MotionModel, runs: Sequence[Run]) -> QuietFloor | None:
    """The average of the floors that a link finds during these runs. None if all are too short."""
    levels = []
    for run in runs:
        detector = Detector(model)
        floors = (detector.recent_floor for it in run if detector.judge(it).motion is not None)
        levels += [(floor.score, floor.strength) for floor in floors if floor]
    if not levels:
        return None
    score, strength = np.mean(levels, axis=0).round(2).tolist()
    return QuietFloor(score=min(score, HIGHEST_FIRST_FLOOR), strength=strength)


def _errors(model: MotionModel, runs: Sequence[Run]) -> tuple[float, float]:
    """The false and missed shares, where the first run is quiet and the others are walks."""
    shares = [np.mean([bool(verdict.motion) for verdict in _replay(model, run)]) for run in runs]
    return float(shares[0]), float(1 - np.mean(shares[1:]))
