"""All that the detector knows of one link."""

from wavewarden.svm_detector.detector import VERDICT_EXPIRY_SECONDS, Detector, SequenceFilter
from wavewarden.svm_detector.model import MotionModel
from wavewarden.svm_detector.stored import LinkCalibration
from wavewarden_schemas.config.links import Link
from wavewarden_schemas.messages.csi import LinkHealth
from wavewarden_schemas.messages.motion import Features

NO_DATA = "no data; check the radio, csi-collector and feature-service"


class LinkDetector:
    def __init__(
        self, name: str, link: Link, base: MotionModel, memory: LinkCalibration, faults: dict[str, str]
    ) -> None:
        self.name, self.link, self.origins = name, link, (f"link:{name}",)
        self.memory = memory
        self.transmitter = next(reversed(memory.models), "")
        self.health: LinkHealth | None = None
        self.faults = faults
        """Why the configured `model`, or the stored `memory`, is not in use."""
        self._base, self._order, self._heard = base, SequenceFilter(), 0.0
        self.detector = Detector(self._model, memory.sensitivity(link.sensitivity))
        self.verdict = self.detector.unknown(NO_DATA)

    @property
    def reason(self) -> str:
        """Why there is no verdict, if there is none. The collector knows the cause best."""
        return self.verdict.reason and (self._collectors_problem or self.verdict.reason)

    @property
    def problem(self) -> str | None:
        return self.reason or self._collectors_problem or next(iter(self.faults.values()), None)

    def see(self, features: Features, now: float) -> bool:
        """Judge a window; False if it is late or repeated."""
        if not self._order.admits(features):
            return False
        if (transmitter := features.transmitter or "") != self.transmitter:
            self.transmitter = transmitter  # another path through the house, so another quiet level
            self.detector = Detector(self._model, self.detector.sensitivity)
        self.verdict, self._heard = self.detector.judge(features), now
        return True

    def check_silence(self, now: float) -> None:
        if now - self._heard > VERDICT_EXPIRY_SECONDS:
            self.verdict = self.detector.unknown(NO_DATA)

    def remember(self, memory: LinkCalibration) -> None:
        self.memory = memory
        if self._model is not self.detector.model:
            self.detector = Detector(self._model)
        self.detector.sensitivity = memory.sensitivity(self.link.sensitivity)

    @property
    def _model(self) -> MotionModel:
        return self.memory.models.get(self.transmitter, self._base)

    @property
    def _collectors_problem(self) -> str | None:
        return self.health.problem if self.health else None
