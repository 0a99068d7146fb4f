"""What both methods give out."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

ReceiverChange = Literal["added", "moved"]

LYING_STILL = "lying still"
TOO_LITTLE_HEARD = "the tag has not been heard enough in the last minute"


class TagVerdict(NamedTuple):
    """How unusual the minute that ends at `time` was. Without enough readings it has only a reason."""

    time: int
    reason: str
    anomaly: float | None = None
    """The threshold is 1."""
    intruder: bool | None = None
    changes: Mapping[str, ReceiverChange] = {}
    """The receivers that are not as they were at enrolment."""
    still: bool = False
    """Whether it is somewhere unusual, but not being carried."""
