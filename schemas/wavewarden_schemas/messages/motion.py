"""From feature-service and svm-detector: features, verdicts on motion, and calibration."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, model_validator

from wavewarden_schemas.config.links import Sensitivity
from wavewarden_schemas.messages.base import Id, Message, Request
from wavewarden_schemas.messages.service import Problem
from wavewarden_schemas.method import Method
from wavewarden_schemas.names import Name, Text

FEATURE_SET = 1
"""Raised whenever a feature is added or computed differently, which makes older models unfit."""

FEATURE_NAMES: dict[Method, tuple[str, ...]] = {
    Method.DEFAULT: (
        "strength",
        "smoothness",
        "coherence",
        "persistence",
        "residue",
        "growth",
        "unevenness",
        "log_rate",
    ),
    Method.PAPER: ("alpha", "beta"),
}

Vector = Annotated[list[float], Field(max_length=100)]


class Features(Message):
    """What one window says about motion."""

    link: Name
    """The link's name."""
    stream: Id
    """The window's stream."""
    sequence: NonNegativeInt
    """The window's sequence number."""
    time: float
    """The window's end, in Unix seconds."""
    transmitter: Id | None = None
    """Whose packets these are, if the format tells."""
    feature_set: int = FEATURE_SET
    """The version of the two lists below."""
    rate: NonNegativeFloat
    """Packets per second within the window."""
    default: Vector = []
    """The default method's features, in the order of `FEATURE_NAMES`. Empty if the window is unfit."""
    paper: Vector = []
    """Wi-Alarm's alpha and beta. Empty if the window is unfit."""
    profile: Vector = []
    """The latest shape of the amplitudes across the tones, free of gain, as cosine coefficients."""
    noise: Annotated[list[Annotated[float, Field(ge=1e-30)]], Field(max_length=100)] = []
    """For each number of `profile`, its usual squared change from one packet to the next."""
    unfit: Text = ""
    """Why the window has no features."""
    unfit_detail: Problem | None = None
    """The same cause as data."""

    @model_validator(mode="after")
    def _sizes_agree(self) -> Self:
        if len(self.noise) != len(self.profile):
            raise ValueError("noise must hold a value for each of profile")
        return self


class Score(Message):
    """The verdict on one window."""

    link: Name
    """The link's name."""
    time: float
    """When the verdict was reached, in Unix seconds."""
    motion: bool | None
    """Null when not known. Motion is held through short pauses, so it may outlast a high score."""
    score: float | None
    """How much like motion the link looks: about -1 or less in a quiet room, and 1 or more for a walk."""
    threshold: float
    """Motion starts when the score passes this. It follows the link's quiet floor, within bounds."""


class Motion(Score):
    """Whether something moves on a link. Sent on each change, and otherwise about once a minute."""

    problem: Text | None = None
    """Why there is no verdict, or what else is wrong with the link. Null when all is well."""
    problem_detail: Problem | None = None
    """The same problem as data."""


class Tuning(Message):
    """How a link is calibrated."""

    link: Name
    """The link's name."""
    sensitivity: Sensitivity
    """The sensitivity in force."""
    model: Literal["built-in", "calibrated", "trained"]
    """Untouched, with the room's quiet level learnt, or with an SVM of its own."""
    calibrating: bool
    """Whether a calibration is running."""
    progress: Annotated[int, Field(ge=0, le=100)]
    """Of the running calibration, in percent."""
    detail: Text
    """What to do now, or how the last request ended."""


class Calibrate(Request):
    """Start, cancel or undo the calibration of a link. Only cancelling is allowed while armed."""

    link: Name
    """The link's name."""
    action: Literal["empty", "guided", "cancel", "reset"] = "empty"
    """`empty` learns the empty room; `guided` goes on to slow, normal and fast walking."""
    delay: Annotated[float, Field(ge=0, le=300)] = 15
    """Seconds to leave the room, and in guided training to come back."""
    seconds: Annotated[float, Field(ge=5, le=300)] = 30
    """How long each step records."""


class SetSensitivity(Request):
    """Override a link's configured sensitivity. Refused while armed."""

    link: Name
    """The link's name."""
    sensitivity: Sensitivity
    """From -3 (only strong motion) to 3 (the faintest)."""
