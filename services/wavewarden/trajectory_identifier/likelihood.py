"""The evidence of a stranger: how much likelier observations are from one than from the household.

No burglar is needed to learn it. A stranger is taken to be someone in the same building with weaker
habits: their chances are the square roots of the household's, scaled to sum to 1.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from wavewarden.arrays import Floats
from wavewarden.trajectory_identifier.observations import PACES, Observation

# Factors and natural logarithms of a ratio, chosen by cross-validation on the Kyoto training days.
# Route and pace mostly repeat what the place says. Company is seldom seen, and so stands for more.
_KIND_WEIGHTS = {"place": 1.0, "route": 0.25, "pace": 0.25, "company": 2.0}
_COMPANY_BIAS = 0.5  # visitors move about together more than residents do
_OBSERVATION_LIMIT = 3.0  # lets a walk through a few unused rooms pass the threshold of a small home
_MOST_CREDIT = -2.0  # someone familiar was about just now, so the next walker is probably them
_SCORE_RESET_SECONDS = 600.0  # by judgement, this much quiet ends a visit
_SCORE_FADING_SECONDS = 1800.0  # by judgement, the time constant with which evidence fades
_HOURS_APART = np.abs((np.arange(24)[:, None] - np.arange(24) + 12) % 24 - 12)
_NEARBY_HOURS = np.exp(-(_HOURS_APART**2) / 4)


class LikelihoodRatios:
    """Weighs each observation by how often the household has made it."""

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

    def weigh(self, observation: Observation) -> float:
        """The logarithm of the ratio, bounded so that no one observation decides."""
        if observation not in self._known:
            weight = _KIND_WEIGHTS[observation.kind] * self._log_ratio(observation)
            self._known[observation] = min(weight, _OBSERVATION_LIMIT)
        return self._known[observation]

    def surprise(self, hour: float, sensor: int) -> float:
        """How unexpected the place and hour are of the household."""
        return -math.log(self._places[int(hour), sensor])

    def _log_ratio(self, observation: Observation) -> float:
        kind, key = observation
        if kind in self._tables:
            return float(self._tables[kind][key])
        outcomes = list(self._neighbours[key[1]] if kind == "route" else range(PACES))
        chances = _shares(np.ones(len(outcomes)))
        for context in ((kind, key[1]) if kind == "route" else (kind,), (kind, *key[:2])):
            seen = self._next.get(context, Counter())
            chances = _shares(np.array([seen[outcome] for outcome in outcomes]) + 5 * chances)
        return float(_log_ratios(chances)[outcomes.index(key[2])])


class StrangerScore:
    """Adds up the evidence over several walks, since one is too little to call someone a stranger."""

    def __init__(self, sensor_limit: float) -> None:
        self._sensor_limit = sensor_limit
        self.evidence = 0.0
        self.shares: dict[int, float] = {}
        """What each sensor of this visit has added."""
        self._time = -math.inf

    def add(self, time: float, sensor: int, seen: Iterable[Observation], ratios: LikelihoodRatios) -> float:
        quiet, self._time = abs(time - self._time), time
        if quiet > _SCORE_RESET_SECONDS:
            self.evidence, self.shares = min(self.evidence, 0), {}
        left = math.exp(-quiet / _SCORE_FADING_SECONDS)
        self.evidence *= left
        shares = self.shares = {source: share * left for source, share in self.shares.items()}
        shares.setdefault(sensor, 0)
        for observation in seen:
            sources = observation.key if observation.kind == "company" else (sensor,)
            headroom = min(self._sensor_limit - shares.get(source, 0) for source in sources)
            weight = min(ratios.weigh(observation), headroom)
            for source in sources:
                shares[source] = max(shares.get(source, 0) + weight, 0)
            self.evidence = max(self.evidence + weight, _MOST_CREDIT)
        return self.evidence


def _shares(counts: Floats) -> Floats:
    return counts / float(counts.sum())


def _log_ratios(chances: Floats) -> Floats:
    return np.log(_shares(np.sqrt(chances)) / chances)
