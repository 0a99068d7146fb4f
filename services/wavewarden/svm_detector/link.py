"""All that the detector knows of one link."""

from wavewarden.svm_detector.detector import VERDICT_EXPIRY_SECONDS, Detector, SequenceFilter
from wavewarden.svm_detector.model import MotionModel
from wavewarden.svm_detector.stored import LinkCalibration
from wavewarden_schemas.config.links import Link
from wavewarden_schemas.messages.csi import LinkHealth
from wavewarden_schemas.messages.motion import Features
from wavewarden_schemas.names import SourceId

NO_DATA = "no data; check the radio, csi-collector and feature-service"


class LinkDetector:
    """Holds a live link's verdict, judged by the model that is calibrated for its present transmitter."""

    def __init__(self, name: str, settings: Link, base: MotionModel, calibration: LinkCalibration) -> None:
        self.name, self.settings, self.source = name, settings, SourceId.of("link", name)
        self.health: LinkHealth | None = None
        self._base, self._calibration = base, calibration
        self._transmitter = next(reversed(calibration.models), "")
        self._sequence, self._heard_at = SequenceFilter(), 0.0
        self.detector = Detector(self._model, calibration.sensitivity(settings.sensitivity))
        self.verdict = self.detector.unknown(NO_DATA)

    @property
    def problem(self) -> str:
        """What is wrong with the link, if anything. The collector knows the cause best."""
        return (self.health and self.health.problem) or self.verdict.reason

    @property
    def reason(self) -> str:
        """Why there is no verdict, if there is none."""
        return self.verdict.reason and self.problem

    @property
    def reception(self) -> str:
        """What the collector knows of a link that gives no verdict, as a clause to add to an error."""
        if not self.reason or not self.health:
            return ""
        dropped = [f"{count} dropped ({cause})" for cause, count in self.health.rejected.items() if count]
        counts = ", ".join((f"{self.health.rate:.0f} packets a second", *dropped[:5]))
        return f"; the link has {counts}; {self.reason}"[:1000]

    def update(self, features: Features, now: float) -> bool:
        """Judge a window. Return False if it is late or repeated."""
        if not self._sequence.admits(features):
            return False
        if (transmitter := features.transmitter or "") != self._transmitter:
            self._transmitter = transmitter  # another path through the house, so another quiet level
            self.detector = Detector(self._model, self.detector.sensitivity)
        self.verdict, self._heard_at = self.detector.judge(features), now
        return True

    def check_silence(self, now: float) -> None:
        if now - self._heard_at > VERDICT_EXPIRY_SECONDS:
            self.verdict = self.detector.unknown(NO_DATA)

    def apply(self, calibration: LinkCalibration) -> None:
        self._calibration = calibration
        if self._model is not self.detector.model:
            self.detector = Detector(self._model)
        self.detector.sensitivity = calibration.sensitivity(self.settings.sensitivity)

    @property
    def _model(self) -> MotionModel:
        return self._calibration.models.get(self._transmitter, self._base)
