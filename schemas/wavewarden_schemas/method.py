"""The choice of a detector's method. It needs no pydantic, so that `--help` stays quick."""

from enum import StrEnum


class Method(StrEnum):
    """Wavewarden's own method, or the paper's as published."""

    DEFAULT = "default"
    PAPER = "paper"
