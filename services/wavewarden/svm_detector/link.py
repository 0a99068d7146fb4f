"""All that the detector knows of one link."""

from typing import TypedDict

from wavewarden.svm_detector.detector import VERDICT_EXPIRY_SECONDS, Detector, SequenceFilter, link_problem
from wavewarden.svm_detector.model import MotionModel
from wavewarden.svm_detector.stored import LinkCalibration
from wavewarden_schemas.config.links import Link
from wavewarden_schemas.messages.csi import LinkHealth
from wavewarden_schemas.messages.motion import Features
from wavewarden_schemas.messages.service import Problem
from wavewarden_schemas.names import SourceId

FILLING_SECONDS = 5.0  # the slowest link needs 4 s to fill the first window of a new stream
_FLOOR_STEP = 0.1  # of score or strength; a smaller change is not worth a write to an SD card


class LinkReading(TypedDict):
    """The fields of `Evidence` that a link fills in."""

    active: bool | None
    faint: bool
    score: float | None
    headroom: float | None
    zone: str | None
    origins: list[str]
    transmitter: str | None
    detail: str


class LinkDetector:
    """Holds a live link's verdict, judged by the model that is calibrated for its present transmitter."""

    def __init__(self, name: str, settings: Link, base: MotionModel, calibration: LinkCalibration) -> None:
        self.name, self.settings, self.source = name, settings, SourceId.of("link", name)
        self.health: LinkHealth | None = None
        self._base, self._calibration = base, calibration
        self._transmitter = next(reversed(calibration.floors or calibration.models), "")
        self._sequence, self._heard_at, self._judged_at = SequenceFilter(), 0.0, 0.0
        self._no_data = link_problem(
            name, "no_data", "no data", "check the radio, csi-collector and feature-service"
        )
        self.detector = self._new_detector()
        self.verdict = self.detector.unknown(self._no_data)

    @property
    def problem(self) -> Problem | None:
        """What is wrong with the link, if anything. The collector knows the cause best."""
        if not (health := self.health) or not health.problem:
            return self.verdict.problem
        return health.problem_detail or link_problem(self.name, "reception", health.problem)

    @property
    def reason(self) -> str:
        """Why there is no verdict, if there is none."""
        return problem.text if self.verdict.problem and (problem := self.problem) else ""

    @property
    def reception(self) -> str:
        """What the collector knows of a link that gives no verdict, as a clause to add to an error."""
        if not self.reason or not self.health:
            return ""
        dropped = [f"{count} dropped ({cause})" for cause, count in self.health.rejected.items() if count]
        counts = ", ".join((f"{self.health.rate:.0f} packets a second", *dropped[:5]))
        return f"; the link has {counts}; {self.reason}"[:1000]

    def reading(self) -> LinkReading:
        motion, score, threshold, _, faint = self.verdict
        return LinkReading(
            active=motion,
            faint=faint,
            score=score,
            headroom=None if score is None else round(score - threshold, 3),
            zone=self.settings.zone,
            origins=[self.source],
            transmitter=self._transmitter or None,
            detail=self.reason,
        )

    def update(self, features: Features, now: float) -> bool:
        """Judge a window. Return False if it is late or repeated."""
        if not self._sequence.admits(features):
            return False
        if (transmitter := features.transmitter or "") != self._transmitter:
            self._transmitter = transmitter  # another path through the house, so another quiet level
            self.detector = self._new_detector()
            self._judged_at = -FILLING_SECONDS
        verdict, self._heard_at = self.detector.judge(features), now
        if not verdict.problem:
            self.verdict, self._judged_at = verdict, now
        elif not self._bridges(verdict.problem, now):
            self.verdict = verdict
        return True

    def _bridges(self, problem: Problem, now: float) -> bool:
        """Whether the last verdict stands while a new stream's first window fills, as after a reload."""
        stands = self.verdict.motion is not None and now - self._judged_at < FILLING_SECONDS
        return stands and problem.code == "filling"

    def check_silence(self, now: float) -> None:
        if now - self._heard_at > VERDICT_EXPIRY_SECONDS:
            self.verdict = self.detector.unknown(self._no_data)

    def with_learnt_floor(self) -> LinkCalibration | None:
        """The calibration with the floor as it is now, or None if that is hardly news."""
        new, old = (
            self.detector.learnt_floor,
            self._calibration.floors.get(self._transmitter, self._model.floor),
        )
        if not new or (
            old and max(abs(new.score - old.score), abs(new.strength - old.strength)) < _FLOOR_STEP
        ):
            return None
        return self._calibration.with_floor(self._transmitter, new)

    def apply(self, calibration: LinkCalibration, *, afresh: bool = False) -> None:
        """Go by this calibration. With a new model, or `afresh`, what was learnt so far is forgotten."""
        self._calibration = calibration
        if afresh or self._model is not self.detector.model:
            self.detector = self._new_detector()
        self.detector.sensitivity = calibration.sensitivity(self.settings.sensitivity)

    def _new_detector(self) -> Detector:
        sensitivity = self._calibration.sensitivity(self.settings.sensitivity)
        return Detector(self._model, sensitivity, self._calibration.floors.get(self._transmitter))

    @property
    def _model(self) -> MotionModel:
        return self._calibration.models.get(self._transmitter, self._base)
