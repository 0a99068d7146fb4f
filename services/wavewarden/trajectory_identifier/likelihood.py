"""How much likelier a clue is from a stranger than from the household.

No burglar is needed to learn it. A stranger is taken to be someone in the same building with weaker
habits: their chances are the square roots of the household's, scaled to sum to 1.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from wavewarden.trajectory_identifier.observations import PACES, Observation

Array = NDArray[np.float64]

# Route and pace mostly repeat what the place says. Company is seldom seen, and so stands for more.
_WEIGHTS = {"place": 1.0, "route": 0.25, "pace": 0.25, "company": 2.0}
_COMPANY_BIAS = 0.5  # visitors move about together more than residents do
_CLUE_LIMIT = 3.0
_HOURS_APART = np.abs((np.arange(24)[:, None] - np.arange(24) + 12) % 24 - 12)
_NEARBY_HOURS = np.exp(-(_HOURS_APART**2) / 4)


class LikelihoodRatios:
    def __init__(self, counts: Mapping[Observation, int], neighbours: Sequence[Sequence[int]]) -> None:
        self._neighbours = neighbours
        places, company = np.zeros((24, len(neighbours))), np.zeros((len(neighbours), len(neighbours)))
        # What came next, in a full context and in shorter ones to fall back on.
        self._next: dict[tuple[object, ...], Counter[int]] = defaultdict(Counter)
        for (kind, key), count in counts.items():
            if kind in ("place", "company"):
                (places if kind == "place" else company)[key] += count
            else:
                self._next[kind, *key[:2]][key[2]] += count
                self._next[(kind, key[1]) if kind == "route" else (kind,)][key[2]] += count
        at_any_hour = _shares(places.sum(axis=0) + 0.5)
        self._places = _shares(_NEARBY_HOURS @ places + places.sum() / 100 * at_any_hour + 1e-3)
        self._tables = {
            "place": _log_ratios(self._places),
            "company": _log_ratios(_shares(company + company.T + 0.3)) + _COMPANY_BIAS,
        }
        self._known: dict[Observation, float] = {}

    def weigh(self, clue: Observation) -> float:
        """The logarithm of the ratio, bounded so that no one clue decides."""
        if (weight := self._known.get(clue)) is None:
            weight = self._known[clue] = min(_WEIGHTS[clue.kind] * self._log_ratio(clue), _CLUE_LIMIT)
        return weight

    def surprise(self, hour: float, sensor: int) -> float:
        """How unexpected the place and hour are of the household."""
        return -math.log(self._places[int(hour), sensor])

    def _log_ratio(self, clue: Observation) -> float:
        kind, key = clue
        if kind in self._tables:
            return float(self._tables[kind][key])
        outcomes = list(self._neighbours[key[1]] if kind == "route" else range(PACES))
        chances = _shares(np.ones(len(outcomes)))
        for context in ((kind, key[1]) if kind == "route" else (kind,), (kind, *key[:2])):
            seen = self._next.get(context, Counter())
            chances = _shares(np.array([seen[outcome] for outcome in outcomes]) + 5 * chances)
        return float(_log_ratios(chances)[outcomes.index(key[2])])


def _shares(counts: Array) -> Array:
    return counts / float(counts.sum())


def _log_ratios(chances: Array) -> Array:
    return np.log(_shares(np.sqrt(chances)) / chances)
