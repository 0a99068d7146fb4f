"""From one link's features to its verdicts: smoothing, hysteresis, holding, and following drift."""

import math
from collections import deque
from typing import NamedTuple

from wavewarden.svm_detector.model import HIGHEST_THRESHOLD, LOWEST_THRESHOLD, USUAL_THRESHOLD, MotionModel
from wavewarden_schemas.messages.motion import FEATURE_NAMES, Features
from wavewarden_schemas.messages.service import Problem
from wavewarden_schemas.method import Method
from wavewarden_schemas.names import SourceId

# Chosen on the recordings of docs/accuracy/motion.md; those for drift, on simulated input alone.
# A score is an SVM margin: about -1 in a quiet room and 1 for clear motion.
VERDICT_EXPIRY_SECONDS = 3.0  # a verdict lapses this long after its window
CLEARANCE = 0.8  # score, from a room's typical quiet level up to its threshold
SENSITIVITY_STEP = 0.2  # score, for each step of a link's sensitivity
MAX_DRIFT = 0.3  # score, by which a drifting quiet level may raise the threshold
_HYSTERESIS = 0.4  # score, under the threshold, at which motion ends
_MAX_MARGIN = 2.0  # score; one wild window must not count for several
_START_SCORE = -0.5  # after a gap, or on a new stream
_MAX_STEP_SECONDS = 0.4  # two hops; the first window after a gap must not count for several
_CALM_SECONDS = 60.0  # without motion, before the quiet level is followed again
_DRIFT_SECONDS = 1800.0  # the time constant of the quiet level
_HOLD_SHARE = 0.5  # of how long the motion has lasted, so that a blip stays a blip

# Each pair is for a fast link and a slow one, whose windows say less and so need more proof and patience.
_PACKET_RATES = (60.0, 24.0)  # per second
_SCORE_SMOOTHING_SECONDS = (0.1, 0.6)
_MOTION_HOLD_SECONDS = (1.4, 3.0)
_MARGIN_BIAS = (0.15, -0.5)  # score


class MotionVerdict(NamedTuple):
    """The judgement of one window. Where `motion` is None, `problem` says why."""

    motion: bool | None
    score: float | None
    threshold: float
    problem: Problem | None = None

    @property
    def reason(self) -> str:
        return self.problem.text if self.problem else ""


class SequenceFilter:
    """Tells new windows from late and repeated ones, which replicas and brokers may deliver."""

    def __init__(self) -> None:
        self._stream, self._sequence = "", -1
        self._ended: deque[str] = deque(maxlen=16)

    def admits(self, features: Features) -> bool:
        if features.stream != self._stream:
            if features.stream in self._ended:
                return False
            self._ended.append(self._stream)
        elif features.sequence <= self._sequence:
            return False
        self._stream, self._sequence = features.stream, features.sequence
        return True


class _JumpPenalty:
    """Lowers the margins of a link whose profile keeps jumping. A single jump may be someone stepping in."""

    _COHERENCE, _RESIDUE = map(FEATURE_NAMES[Method.DEFAULT].index, ("coherence", "residue"))
    _WALKING_GAP = 0.3  # between those two features; a jump leaves a wider one
    _AVERAGING_SECONDS, _WEIGHT, _MAX_PENALTY = 5.0, 8.0, 1.5  # the last two in units of score

    def __init__(self) -> None:
        self._newest = deque([0.0] * 5)  # a second of windows, so that a jump is not held against itself
        self._level = 0.0

    def update(self, vector: list[float], step: float) -> float:
        """Return what to take off this window's margin."""
        self._newest.append(max(0, vector[self._COHERENCE] - vector[self._RESIDUE] - self._WALKING_GAP))
        self._level += (self._newest.popleft() - self._level) * step / self._AVERAGING_SECONDS
        return min(self._WEIGHT * self._level, self._MAX_PENALTY)


class Detector:
    """Judges one link's windows in order. It goes by their own times, so files and live links agree."""

    def __init__(self, model: MotionModel, sensitivity: int = 0) -> None:
        self.model, self.sensitivity = model, sensitivity
        self._base = USUAL_THRESHOLD if model.threshold is None else model.threshold
        self._typical = self._base - CLEARANCE
        self._restart("", 0.0)

    def _restart(self, stream: str, time: float) -> None:
        self._stream = stream
        self._time = self._last_motion = time
        self._score, self._jumps = _START_SCORE, _JumpPenalty()
        self._began: float | None = None

    @property
    def threshold(self) -> float:
        offset = SENSITIVITY_STEP * self.sensitivity
        if self.model.method == Method.PAPER:
            return 0 - offset
        drifted = min(max(self._base, self._typical + CLEARANCE), self._base + MAX_DRIFT)
        return round(min(max(drifted - offset, LOWEST_THRESHOLD), HIGHEST_THRESHOLD), 3)

    def unknown(self, problem: Problem) -> MotionVerdict:
        return MotionVerdict(None, None, self.threshold, problem)

    def judge(self, features: Features) -> MotionVerdict:
        if not (vector := self.model.vector(features)):
            return self.unknown(_why_unfit(features))
        margin, threshold = self.model.margin(vector), self.threshold
        if self.model.method == Method.PAPER:  # as published, each window stands alone
            return MotionVerdict(margin > threshold, round(margin, 3), threshold)

        now = features.time
        if features.stream != self._stream or not 0 <= now - self._time <= VERDICT_EXPIRY_SECONDS:
            self._restart(features.stream, now - _MAX_STEP_SECONDS / 2)
        step, self._time = min(now - self._time, _MAX_STEP_SECONDS), now
        slowness = _slowness(features.rate)
        pull = 1 - math.exp(-step / _between(_SCORE_SMOOTHING_SECONDS, slowness))
        margin += _between(_MARGIN_BIAS, slowness) - self._jumps.update(vector, step)
        self._score += pull * (min(max(margin, -_MAX_MARGIN), _MAX_MARGIN) - self._score)
        self._decide(threshold, _between(_MOTION_HOLD_SECONDS, slowness))
        # Only calm teaches, so motion that goes on, or keeps coming back, is never learnt as quiet.
        if now - self._last_motion > _CALM_SECONDS:
            self._typical += (self._score - self._typical) * step / _DRIFT_SECONDS
        return MotionVerdict(self._began is not None, round(self._score, 3), threshold)

    def _decide(self, threshold: float, hold: float) -> None:
        if self._began is None:
            if self._score > threshold:
                self._began = self._last_motion = self._time
        elif self._score > threshold - _HYSTERESIS:
            self._last_motion = self._time
        elif self._time - self._last_motion > min(hold, _HOLD_SHARE * (self._last_motion - self._began)):
            self._began = None


def link_problem(link: str, code: str, cause: str, fix: str = "") -> Problem:
    return Problem(subject=SourceId.of("link", link), code=code, cause=cause, fix=fix)


def _why_unfit(features: Features) -> Problem:
    if features.unfit:
        return features.unfit_detail or link_problem(features.link, "unfit_packets", features.unfit)
    cause = "feature-service computes other features than this release reads"
    return link_problem(features.link, "other_features", cause, "update both")


def _slowness(rate: float) -> float:
    fast, slow = _PACKET_RATES
    return (fast / min(max(rate, slow), fast) - 1) / (fast / slow - 1)


def _between(ends: tuple[float, float], share: float) -> float:
    return ends[0] + share * (ends[1] - ends[0])
