"""The paper's trajectory generator."""

import math
from collections.abc import Hashable, Sequence

import numpy as np

from wavewarden.arrays import Floats

FADING = 0.8  # the share of the trace that is left after each point, from the paper's equation


class FadingTrace:
    """The paper's matrix T: how lately the walker was at each sensor or cell."""

    def __init__(self, cells: int) -> None:
        self.values: Floats = np.zeros(cells)

    def step(self, cell: int | None) -> Floats:
        """Fade, and mark where the walker is, unless that is outside the known cells."""
        self.values = self.values * FADING
        if cell is not None:
            self.values[cell] = math.tanh(self.values[cell] + 1)
        return self.values


def strengths(places: Sequence[Hashable]) -> list[float]:
    """What is left of each point's mark when the last one is made."""
    cells = {place: cell for cell, place in enumerate(dict.fromkeys(places))}
    trace = FadingTrace(len(cells))
    marks = [float(trace.step(cells[place])[cells[place]]) for place in places]
    return [round(mark * FADING ** (len(marks) - number), 3) for number, mark in enumerate(marks, 1)]
