"""From one link's features to its verdicts: smoothing, a threshold above its own floor, and holding."""

import math
from collections import deque
from functools import lru_cache
from typing import NamedTuple

from wavewarden.svm_detector.floor import CALM_SECONDS, Floor, QuietFloor
from wavewarden.svm_detector.model import HIGHEST_THRESHOLD, LOWEST_THRESHOLD, USUAL_THRESHOLD, MotionModel
from wavewarden.svm_detector.profile_history import ProfileHistory
from wavewarden_schemas.messages.motion import FEATURE_NAMES, Features
from wavewarden_schemas.messages.service import Problem
from wavewarden_schemas.method import Method
from wavewarden_schemas.names import SourceId

# Chosen on the recordings of docs/accuracy/motion.md; the bound on drift, on simulated input alone.
# A score is an SVM margin: about -2 in a quiet room and 1 for clear motion.
VERDICT_EXPIRY_SECONDS = 3.0  # a verdict lapses this long after its window
CLEARANCE = 1.5  # score, from a link's quiet floor up to its threshold
_STEADY_CLEARANCE = 1.3  # the same for the margin that is smoothed for longer, and so wavers less
SENSITIVITY_STEP = 0.2  # score, for each step of a link's sensitivity
MAX_DRIFT = 0.3  # score, by which a floor that has crept up may raise the threshold above the usual
HIGHEST_FIRST_FLOOR = USUAL_THRESHOLD - _STEADY_CLEARANCE  # score; a higher floor must be earned over hours
_FAINT_HYSTERESIS = 0.1  # score, under the threshold, at which faint motion ends
_CLEAR_HYSTERESIS = (0.4, 0.7)  # the same for clear motion, which within this range ends
_RELEASE_HEIGHT = 0.6  # this far above the floor, so that a restless link never sticks at motion
_STEADY_SECONDS, _HIGHEST_STEADY = 0.8, 1.25  # the smoothing of clear motion, and a cap so that it ends soon
_LOWEST_MARGIN, _HIGHEST_MARGIN = -3.0, 2.0  # score; one wild window must not count for several
_HIGHEST_START = -0.5  # score, after a gap or on a new stream
_MAX_STEP_SECONDS = 2 / 3  # two hops; the first window after a gap must not count for several
_HOLD_SHARE = 0.25  # of how long the motion has lasted, so that a blip stays a blip
_NOVELTY_RANGE = (-0.9, 0.5)  # the part of a profile's novelty that adds to the score
_RISE_RANGE = (0.48, 0.75)  # the same for the strength above its floor: from 3 to 6 times as much change
_STRENGTH = FEATURE_NAMES[Method.DEFAULT].index("strength")


class _Pace(NamedTuple):
    """The settings that depend on a link's packet rate. Slow links say less, so they need more proof."""

    smoothing_seconds: float
    hold_seconds: float
    bias: float
    """Added to each margin."""
    lowest_threshold: float
    """However low the floor lies."""
    novelty_weight: float
    rise_weight: float
    jump_weight: float
    """A fast link has the lower threshold, so it needs the more protection from a jumping profile."""


_FAST_RATE, _FAST = 60.0, _Pace(0.1, 0.8, 0.2, -0.9, 0.4, 0.0, 24.0)
_SLOW_RATE, _SLOW = 24.0, _Pace(1.0, 5.0, -0.6, 0.1, 0.83, 6.0, 6.0)


class MotionVerdict(NamedTuple):
    """The judgement of one window. Where `motion` is None, `problem` says why."""

    motion: bool | None
    score: float | None
    threshold: float
    problem: Problem | None = None
    faint: bool = False
    """Whether the motion is too brief or too weak for the SVM alone to be sure of it."""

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
    _AVERAGING_SECONDS, _MAX_PENALTY = 5.0, 2.0  # the last in units of score

    def __init__(self) -> None:
        self._newest = deque([0.0] * 3)  # a second of windows, so that a jump is not held against itself
        self._level = 0.0

    def update(self, vector: list[float], step: float, weight: float) -> float:
        """Return what to take off this window's margin."""
        self._newest.append(max(0, vector[self._COHERENCE] - vector[self._RESIDUE] - self._WALKING_GAP))
        self._level += (self._newest.popleft() - self._level) * step / self._AVERAGING_SECONDS
        return min(weight * self._level, self._MAX_PENALTY)


class _Hold:
    """Turns a score into motion that outlasts a dip and a short pause."""

    def __init__(self) -> None:
        self._began: float | None = None
        self._last = 0.0

    def update(self, headroom: float, hysteresis: float, now: float, hold_seconds: float) -> bool:
        """Whether there is motion, given how far the score lies above the threshold."""
        if self._began is None:
            if headroom > 0:
                self._began = self._last = now
        elif headroom > -hysteresis:
            self._last = now
        elif now - self._last > min(hold_seconds, _HOLD_SHARE * (self._last - self._began)):
            self._began = None
        return self._began is not None


class Detector:
    """Judges one link's windows in order. It goes by their own times, so files and live links agree.

    The score is the SVM's smoothed margin plus a lift for what one window cannot know: that the
    channel changes far more than at this link's floor, or has taken a new profile. Motion is clear if
    the margin alone, smoothed for longer, stands above the floor, and otherwise it is faint.
    """

    def __init__(self, model: MotionModel, sensitivity: int = 0, floor: QuietFloor | None = None) -> None:
        self.model, self.sensitivity = model, sensitivity
        floor = floor or model.floor
        self._score_floor = Floor(floor.score if floor else None, HIGHEST_FIRST_FLOOR)
        self._strength_floor = Floor(floor.strength if floor else None)
        self._pace, self._calm_seconds = _FAST, 0.0
        self._restart("", 0.0, _HIGHEST_START)

    def _restart(self, stream: str, time: float, margin: float) -> None:
        self._stream, self._time = stream, time
        self._score = self._steady = min(margin, _HIGHEST_START)
        self._jumps, self._profiles = _JumpPenalty(), ProfileHistory(0)
        self._clear, self._faint = _Hold(), _Hold()

    @property
    def learnt_floor(self) -> QuietFloor | None:
        """The floor to keep across a restart. None until the link has been calm for a minute."""
        return _quiet_floor(self._score_floor.learnt, self._strength_floor.learnt)

    @property
    def recent_floor(self) -> QuietFloor | None:
        return _quiet_floor(self._score_floor.recent, self._strength_floor.recent)

    @property
    def threshold(self) -> float:
        """It lies `CLEARANCE` above the floor, within bounds. Only calm can take it above the usual."""
        return self._above_floor(CLEARANCE)

    def _above_floor(self, clearance: float) -> float:
        offset, calibrated, floor = (
            SENSITIVITY_STEP * self.sensitivity,
            self.model.threshold,
            self._score_floor,
        )
        if self.model.method == Method.PAPER:
            return 0 - offset
        lowest = self._pace.lowest_threshold
        if calibrated is not None:
            lowest = max(lowest, calibrated)
        threshold = max(lowest, USUAL_THRESHOLD)
        if floor.learnt is not None:
            threshold = _clip(floor.learnt + _STEADY_CLEARANCE, threshold, threshold + MAX_DRIFT)
        if floor.level is not None:
            threshold = _clip(floor.level + clearance, lowest, threshold)
        return round(_clip(threshold - offset, LOWEST_THRESHOLD, HIGHEST_THRESHOLD), 3)

    def unknown(self, problem: Problem) -> MotionVerdict:
        return MotionVerdict(None, None, self.threshold, problem)

    def judge(self, features: Features) -> MotionVerdict:
        if not (vector := self.model.vector(features)):
            return self.unknown(_why_unfit(features))
        margin = self.model.margin(vector)
        if self.model.method == Method.PAPER:  # as published, each window stands alone
            return MotionVerdict(margin > self.threshold, round(margin, 3), self.threshold)

        now, pace = features.time, _pace_at(round(features.rate))
        margin = _clip(margin + pace.bias, _LOWEST_MARGIN, math.inf)
        if features.stream != self._stream or not 0 <= now - self._time <= VERDICT_EXPIRY_SECONDS:
            self._restart(features.stream, now - _MAX_STEP_SECONDS / 2, margin)
        step, self._time, self._pace = min(now - self._time, _MAX_STEP_SECONDS), now, pace
        penalty = self._jumps.update(vector, step, pace.jump_weight)
        margin = _clip(margin - penalty, _LOWEST_MARGIN, _HIGHEST_MARGIN)
        lifted, capped = margin + self._lift_of(features), min(margin, _HIGHEST_STEADY)
        self._score += (1 - math.exp(-step / pace.smoothing_seconds)) * (lifted - self._score)
        self._steady += (1 - math.exp(-step / _STEADY_SECONDS)) * (capped - self._steady)
        score, threshold, floor = self._score, self.threshold, self._score_floor.level
        steady_threshold = self._above_floor(_STEADY_CLEARANCE)
        room = math.inf if floor is None else steady_threshold - floor - _RELEASE_HEIGHT
        hysteresis, hold = _clip(room, *_CLEAR_HYSTERESIS), pace.hold_seconds
        clear = self._clear.update(self._steady - steady_threshold, hysteresis, now, hold)
        motion = self._faint.update(score - threshold, _FAINT_HYSTERESIS, now, hold) or clear
        # Only calm teaches, so motion that goes on, or keeps coming back, is never learnt as quiet.
        self._calm_seconds = 0 if motion else self._calm_seconds + step
        calm = self._calm_seconds > CALM_SECONDS
        self._score_floor.update(self._steady, step, calm)
        self._strength_floor.update(vector[_STRENGTH], step, calm)
        return MotionVerdict(motion, round(score, 3), threshold, None, motion and not clear)

    def _lift_of(self, features: Features) -> float:
        lift, pace = 0.0, self._pace
        if (floor := self._strength_floor.level) is not None:
            lift += pace.rise_weight * _part_within(features.default[_STRENGTH] - floor, _RISE_RANGE)
        if shapes := len(features.profile):
            if shapes != self._profiles.shapes:
                self._profiles = ProfileHistory(shapes)
            lift += pace.novelty_weight * _part_within(self._profiles.novelty(features), _NOVELTY_RANGE)
        return lift


def link_problem(link: str, code: str, cause: str, fix: str = "") -> Problem:
    return Problem(subject=SourceId.of("link", link), code=code, cause=cause, fix=fix)


def _why_unfit(features: Features) -> Problem:
    if features.unfit:
        return features.unfit_detail or link_problem(features.link, "unfit_packets", features.unfit)
    cause = "feature-service computes other features than this release reads"
    return link_problem(features.link, "other_features", cause, "update both")


def _quiet_floor(score: float | None, strength: float | None) -> QuietFloor | None:
    if score is None or strength is None:
        return None
    return QuietFloor(score=round(score, 2), strength=round(strength, 2))


@lru_cache(maxsize=256)
def _pace_at(rate: int) -> _Pace:
    """Between the fast and the slow settings, by the time between two packets."""
    slowness = (_FAST_RATE / _clip(rate, _SLOW_RATE, _FAST_RATE) - 1) / (_FAST_RATE / _SLOW_RATE - 1)
    return _Pace(*(fast + slowness * (slow - fast) for fast, slow in zip(_FAST, _SLOW, strict=True)))


def _clip(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value  # noqa: FURB136 (min and max are slower)


def _part_within(value: float, ends: tuple[float, float]) -> float:
    return _clip(value, *ends) - ends[0]
