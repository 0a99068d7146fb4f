"""What is kept of a link across restarts: its sensitivity, and a model for each transmitter."""

from pathlib import Path
from typing import Literal

from wavewarden.storage.files import StoredModel
from wavewarden.svm_detector.model import MotionModel
from wavewarden_schemas.config.links import Sensitivity

MAX_TRANSMITTERS = 8


class Override(StoredModel):
    sensitivity: Sensitivity
    configured: Sensitivity
    """What the configuration said then. Once that is edited, it counts again."""


class LinkCalibration(StoredModel):
    format: Literal["wavewarden-motion-link"] = "wavewarden-motion-link"
    version: Literal[1] = 1
    override: Override | None = None
    models: dict[str, MotionModel] = {}
    """By transmitter, the newest last. The key is empty where the format names none."""

    def sensitivity(self, configured: int) -> int:
        return (
            self.override.sensitivity
            if self.override and self.override.configured == configured
            else configured
        )

    def with_model(self, transmitter: str, model: MotionModel) -> "LinkCalibration":
        others = [(name, kept) for name, kept in self.models.items() if name != transmitter]
        return LinkCalibration(
            override=self.override, models=dict([*others, (transmitter, model)][-MAX_TRANSMITTERS:])
        )


def memory_file(data_dir: Path, link: str) -> Path:
    return data_dir / "motion" / f"{link}.json"
