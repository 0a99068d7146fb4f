"""What is kept of a link across restarts: its sensitivity, and a model and a floor for each transmitter."""

from typing import Literal, TypeVar

from wavewarden.storage.files import StoredModel
from wavewarden.svm_detector.floor import QuietFloor
from wavewarden.svm_detector.model import MotionModel
from wavewarden_schemas.config.links import Sensitivity

MAX_CALIBRATED_TRANSMITTERS = 8  # per link; a limit on the file, above the access points of a home

T = TypeVar("T")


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
    floors: dict[str, QuietFloor] = {}
    """What the link has learnt by itself, by transmitter in the same way."""

    def sensitivity(self, configured: int) -> int:
        override = self.override
        return override.sensitivity if override and override.configured == configured else configured

    def with_sensitivity(self, sensitivity: int, configured: int) -> "LinkCalibration":
        override = SensitivityOverride(sensitivity=sensitivity, configured=configured)
        return self.model_copy(update={"override": override})

    def with_model(self, transmitter: str, model: MotionModel) -> "LinkCalibration":
        """The floor that was learnt under the old model goes with it."""
        floors = {name: floor for name, floor in self.floors.items() if name != transmitter}
        return self.model_copy(
            update={"models": _with_newest(self.models, transmitter, model), "floors": floors}
        )

    def with_floor(self, transmitter: str, floor: QuietFloor) -> "LinkCalibration":
        return self.model_copy(update={"floors": _with_newest(self.floors, transmitter, floor)})


def _with_newest(by_transmitter: dict[str, T], transmitter: str, newest: T) -> dict[str, T]:
    others = [(name, kept) for name, kept in by_transmitter.items() if name != transmitter]
    return dict([*others, (transmitter, newest)][-MAX_CALIBRATED_TRANSMITTERS:])
