"""A motion model as it is stored, and the built-in one."""

from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from wavewarden.errors import WavewardenError
from wavewarden.storage.files import StoredModel, load
from wavewarden.svm_detector.floor import QuietFloor
from wavewarden.svm_detector.svm import Margin, Svm
from wavewarden_schemas.messages.motion import FEATURE_NAMES, FEATURE_SET, Features
from wavewarden_schemas.method import Method

BUILT_IN_FILE = Path(__file__).with_name("built_in.json")

# Scores, chosen on the recordings of docs/accuracy/motion.md.
LOWEST_THRESHOLD, USUAL_THRESHOLD = -1.4, 0.2
HIGHEST_THRESHOLD = 0.8  # plain walking scores more, so no calibration, drift or sensitivity can blind a link


class MotionModel(StoredModel):
    """An SVM and what it knows of a room, as a file holds them. With nothing set, it is the built-in one."""

    format: Literal["wavewarden-motion-model"] = "wavewarden-motion-model"
    version: Literal[1] = 1
    credit: str = ""
    """Whose recordings it was learnt from."""
    method: Method = Method.DEFAULT
    feature_set: int = FEATURE_SET
    threshold: Annotated[float, Field(ge=LOWEST_THRESHOLD, le=HIGHEST_THRESHOLD)] | None = None
    """The least that clears the scores of an empty room. The link's floor never takes it lower."""
    floor: QuietFloor | None = None
    """Learnt from an empty room. A running link goes on learning from there."""
    svm: Svm | None = None
    """Null stands for the built-in one."""

    @model_validator(mode="after")
    def _fits_the_features(self) -> Self:
        names = FEATURE_NAMES[self.method]
        if self.feature_set != FEATURE_SET or len(self.machine.centre) != len(names):
            raise ValueError("it was made for other features; learn or calibrate again")
        return self

    @property
    def machine(self) -> Svm:
        svm = self.svm or _built_in().svm
        assert svm
        return svm

    @property
    def kind(self) -> Literal["built-in", "calibrated", "trained"]:
        untouched = self.threshold is None and self.floor is None
        return "trained" if self.svm else "built-in" if untouched else "calibrated"

    @cached_property
    def margin(self) -> Margin:
        return Margin(self.svm) if self.svm else _built_in().margin

    def vector(self, features: Features) -> list[float]:
        """The features that this model reads. Empty if there are none that fit."""
        vector = features.default if self.method == Method.DEFAULT else features.paper
        fits = features.feature_set == self.feature_set and len(vector) == len(FEATURE_NAMES[self.method])
        return vector if fits else []


def load_model(path: Path | None) -> MotionModel:
    """The model in a file, or without one the built-in."""
    if path is None:
        return MotionModel()
    model = load(path, MotionModel, "a motion model")
    if "format" not in model.model_fields_set:
        raise WavewardenError(f"{path} is not a motion model; `wavewarden motion learn` writes one")
    return model


@cache
def _built_in() -> MotionModel:
    return load_model(BUILT_IN_FILE)
