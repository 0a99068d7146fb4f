"""Fitting a model to one room, and checking the result on a part of the recording that was held back."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wavewarden.errors import DeclinedError
from wavewarden.svm_detector.detector import CLEARANCE, Detector, MotionVerdict
from wavewarden.svm_detector.learning import MotionExamples, train
from wavewarden.svm_detector.model import HIGHEST_THRESHOLD, USUAL_THRESHOLD, MotionModel
from wavewarden.svm_detector.svm import Floats
from wavewarden_schemas.messages.motion import FEATURE_NAMES, Features

Run = Sequence[Features]
"""Consecutive windows of one link."""

MIN_WINDOWS = 15

_LEARNT_SHARE = 2 / 3
_HEADROOM = 0.3
_MAX_RESTLESS_SHARE = 0.05
_MAX_TYPICAL_SCORE = 0.0
_RESIDUE = FEATURE_NAMES["default"].index("residue")
_MAX_NOISE_RESIDUE = 0.06  # noise leaves about 0, and the faintest recorded walk 0.085
_MAX_TRAINING_WINDOWS = 1000
_MAX_MISSED_SHARE = 0.5
_FALSE_COST = 3  # a false alarm is worse than a missed moment of a walk


class CalibrationResult(NamedTuple):
    model: MotionModel | None
    """None if the old one stays, because the new one was no better."""
    detail: str


def calibrate(old: MotionModel, quiet: Sequence[Run]) -> CalibrationResult:
    """Learn the threshold from an empty room."""
    if old.method == "paper":
        raise DeclinedError("a model by the paper's method cannot be calibrated; train it again")
    scores = _quiet_scores(old, quiet)
    if np.median(scores) > HIGHEST_THRESHOLD:
        raise DeclinedError("the receiver is too noisy for any threshold; try guided training")
    learnt, held_back = np.split(scores, [round(len(scores) * _LEARNT_SHARE)])
    new, before = _threshold(learnt), Detector(old).threshold
    if _cost(new, held_back) >= _cost(before, held_back):
        return CalibrationResult(None, f"the room is quiet, and the threshold of {before:g} already suits it")
    detail = f"learnt the empty room; the threshold went from {before:g} to {new:g}"
    return CalibrationResult(MotionModel(credit=old.credit, svm=old.svm, threshold=new), detail)


def train_guided(old: MotionModel, quiet: Run, walks: Sequence[Run]) -> CalibrationResult:
    """Train an SVM on an empty room and on walks through it, on top of the built-in one."""
    built_in = MotionModel()
    _quiet_scores(built_in, [quiet])
    runs = [_usable(built_in, [run], "walking") for run in (quiet, *walks)]
    learnt = [run[: round(len(run) * _LEARNT_SHARE)] for run in runs]
    held_back = [run[len(part) :] for run, part in zip(runs, learnt, strict=True)]
    rows = [
        [features.default for features in run[:: len(run) // _MAX_TRAINING_WINDOWS + 1]] for run in learnt
    ]
    new = train(MotionExamples.of(rows[0], [row for walk in rows[1:] for row in walk]), built_in)
    (false, missed), (old_false, old_missed) = (_errors(model, held_back) for model in (new, old))
    if min(missed, old_missed) > _MAX_MISSED_SHARE:
        raise DeclinedError("the walking hardly showed; walk between the two radios, or move them")
    figures = (
        f"false {false:.0%} and missed {missed:.0%}, against {old_false:.0%} and {old_missed:.0%} before"
    )
    if _FALSE_COST * false + missed < _FALSE_COST * old_false + old_missed:
        return CalibrationResult(new, f"trained for this room: {figures}")
    return CalibrationResult(None, f"kept the old model, as the new one was no better: {figures}")


def _usable(model: MotionModel, runs: Sequence[Run], what: str) -> list[Features]:
    usable = [features for run in runs for features in run if model.vector(features)]
    if len(usable) < MIN_WINDOWS:
        unfit = [features.unfit for run in runs for features in run if features.unfit]
        cause = unfit[-1] if len(unfit) > MIN_WINDOWS else "too short: record at least 10 s"
        raise DeclinedError(f"{cause} ({len(usable)} usable windows of {what})")
    return usable


def _replay(model: MotionModel, run: Run) -> list[MotionVerdict]:
    return [verdict for verdict in map(Detector(model).judge, run) if verdict.motion is not None]


def _quiet_scores(model: MotionModel, runs: Sequence[Run]) -> Floats:
    """The scores of a room that was meant to be empty, if it was."""
    windows = _usable(model, runs, "the empty room")
    scores = np.array([verdict.score for run in runs for verdict in _replay(model, run)])
    # The median and the lower quartile are blind to a disturbance, so they can tell what stands out.
    lower, typical = np.quantile(scores, (0.25, 0.5))
    if typical > _MAX_TYPICAL_SCORE and _is_noise(windows, scores):
        return scores
    restless = np.mean(scores > min(HIGHEST_THRESHOLD, max(USUAL_THRESHOLD, typical + 6 * (typical - lower))))
    if typical > _MAX_TYPICAL_SCORE or restless > _MAX_RESTLESS_SHARE:
        share = max(restless, np.mean(scores > _MAX_TYPICAL_SCORE))
        raise DeclinedError(
            f"not quiet: something moved for {share:.0%} of the time; "
            "send people and pets out, stop fans and robots, and try again"
        )
    return scores


def _is_noise(windows: Run, scores: Floats) -> bool:
    """Whether even in the windows most like motion, no change lasts from one packet to the next."""
    residues = np.array([features.default[_RESIDUE] for features in windows])
    return bool(residues[scores >= np.quantile(scores, 0.75)].mean() < _MAX_NOISE_RESIDUE)


def _threshold(scores: Floats) -> float:
    """Never below the usual: half a minute cannot show how restless a room gets on other days."""
    typical, high = np.quantile(scores, (0.5, 0.95))
    return round(
        float(np.clip(max(typical + CLEARANCE, high + _HEADROOM), USUAL_THRESHOLD, HIGHEST_THRESHOLD)), 2
    )


def _cost(threshold: float, quiet: Floats) -> tuple[float, float]:
    """Better is a threshold that the quiet windows crowd less and, for the same, a lower one."""
    return round(float(np.maximum(0, quiet + CLEARANCE - threshold).mean()), 2), threshold


def _errors(model: MotionModel, runs: Sequence[Run]) -> tuple[float, float]:
    """The false and missed shares, where the first run is quiet and the others are walks."""
    shares = [np.mean([bool(verdict.motion) for verdict in _replay(model, run)]) for run in runs]
    return float(shares[0]), float(1 - np.mean(shares[1:]))
