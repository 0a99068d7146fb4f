"""The paper's classifier: a self-organising map, and a Widrow-Hoff layer that labels its units."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from wavewarden.arrays import Floats
from wavewarden.storage.files import StoredModel

# Set by judgement, and checked with `wavewarden walk reproduce`.
_MAP_SIDE, _MAP_EPOCHS = 10, 40  # units along each side, and passes over the traces
_LAST_RADIUS = 0.2  # in units: by the last pass, no unit pulls its neighbours
_LMS_PASSES, _LMS_RATE = 50, 0.2  # each Widrow-Hoff pass removes this share of the error


class LabelledMap(StoredModel):
    """Names the person or situation whose learnt traces are most like a trace."""

    labels: list[str]
    units: list[list[float]]
    """The trace that each unit stands for. Units that never won are left out."""
    outputs: list[list[float]]
    """The Widrow-Hoff weights, from each unit to each label."""

    @model_validator(mode="after")
    def _rectangular(self) -> Self:
        if self._units.ndim != 2 or np.shape(self.outputs) != (len(self.units), len(self.labels)):
            raise ValueError("the map's tables do not match")
        return self

    @cached_property
    def _units(self) -> Floats:
        return np.array(self.units)

    @classmethod
    def learn(cls, traces: Floats, labels: Sequence[str]) -> Self:
        names, targets = np.unique(labels, return_inverse=True)
        units = _organise(traces)
        used, winners = np.unique(_winners(units, traces), return_inverse=True)
        outputs = _widrow_hoff(winners, np.eye(len(names))[targets])
        return cls(
            labels=names.tolist(), units=units[used].round(4).tolist(), outputs=outputs.round(4).tolist()
        )

    def guess(self, trace: Floats) -> tuple[str | None, float]:
        """The label of the winning unit, and the layer's output for it."""
        outputs = self.outputs[self._winner(trace)]
        if (best := max(outputs, default=0)) <= 0:
            return None, 0
        return self.labels[outputs.index(best)], min(best, 1)

    def without(self, label: str) -> Self:
        kept = [index for index, name in enumerate(self.labels) if name != label]
        outputs = [[row[index] for index in kept] for row in self.outputs]
        return self.model_copy(update={"labels": [self.labels[index] for index in kept], "outputs": outputs})

    def _winner(self, trace: Floats) -> int:
        return int(_winners(self._units, trace[None])[0])


def _winners(units: Floats, traces: Floats) -> NDArray[np.intp]:
    winners: NDArray[np.intp] = ((units**2).sum(axis=1) - 2 * traces @ units.T).argmin(axis=1)
    return winners


def _organise(traces: Floats) -> Floats:
    """Kohonen's batch rule: each unit moves to the mean of the traces won in its shrinking neighbourhood."""
    grid = np.indices((_MAP_SIDE, _MAP_SIDE)).reshape(2, -1).T
    apart = ((grid[:, None] - grid) ** 2).sum(axis=2)
    units = traces[np.random.default_rng(0).integers(len(traces), size=len(grid))]
    for radius in np.geomspace(_MAP_SIDE / 2, _LAST_RADIUS, _MAP_EPOCHS):
        won = np.eye(len(grid))[_winners(units, traces)]
        pull = np.exp(-apart / (2 * radius**2))
        mass = (pull @ won.sum(axis=0))[:, None]
        units = np.divide(pull @ (won.T @ traces), mass, out=units.copy(), where=mass > 1e-12)
    return units


def _widrow_hoff(winners: NDArray[np.intp], targets: Floats) -> Floats:
    """The delta rule on the map's one-hot output, with each unit's step scaled by how often it wins."""
    inputs = np.eye(winners.max() + 1)[winners]
    weights = np.zeros((inputs.shape[1], targets.shape[1]))
    for _ in range(_LMS_PASSES):
        weights += _LMS_RATE * inputs.T @ (targets - weights[winners]) / inputs.sum(axis=0)[:, None]
    return weights
