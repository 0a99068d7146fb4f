"""What is kept of a link across restarts: its sensitivity, and a model for each transmitter."""

from typing import Literal

from wavewarden.storage.files import StoredModel
from wavewarden.svm_detector.model import MotionModel
from wavewarden_schemas.config.links import Sensitivity

MAX_CALIBRATED_TRANSMITTERS = 8  # per link; a limit on the file, above the access points of a home


class SensitivityOverride(StoredModel):
    """A sensitivity set by request. It lapses once the configuration no longer says `configured`."""

    sensitivity: Sensitivity
    configured: Sensitivity


class LinkCalibration(StoredModel):
    """The content of one link's file in the data folder."""

    format: Literal["wavewarden-motion-link"] = "wavewarden-motion-link"
    version: Literal[1] = 1
    override: SensitivityOverride | None = None
    models: dict[str, MotionModel] = {}
    """By transmitter, the newest last. The key is empty where the format names none."""

    def sensitivity(self, configured: int) -> int:
        override = self.override
        return override.sensitivity if override and override.configured == configured else configured

    def with_sensitivity(self, sensitivity: int, configured: int) -> "LinkCalibration":
        override = SensitivityOverride(sensitivity=sensitivity, configured=configured)
        return LinkCalibration(override=override, models=self.models)

    def with_model(self, transmitter: str, model: MotionModel) -> "LinkCalibration":
        others = [(name, kept) for name, kept in self.models.items() if name != transmitter]
        newest = [*others, (transmitter, model)][-MAX_CALIBRATED_TRANSMITTERS:]
        return LinkCalibration(override=self.override, models=dict(newest))
