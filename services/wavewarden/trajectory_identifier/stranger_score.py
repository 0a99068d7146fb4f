"""Adding up the evidence of a stranger. One walk is too little to call someone one."""

import math
from collections.abc import Iterable

from wavewarden.trajectory_identifier.likelihood import LikelihoodRatios
from wavewarden.trajectory_identifier.observations import Observation

_VISIT_GAP_SECONDS = 600.0
_FADING_SECONDS = 1800.0
_MOST_CREDIT = -2.0  # someone familiar was about just now, so the next walker is probably them


class StrangerScore:
    def __init__(self, sensor_limit: float) -> None:
        self._sensor_limit = sensor_limit
        self.evidence = 0.0
        self.shares: dict[int, float] = {}
        """What each sensor of this visit has added."""
        self._time = -math.inf

    def add(self, time: float, sensor: int, clues: Iterable[Observation], odds: LikelihoodRatios) -> float:
        quiet, self._time = abs(time - self._time), time
        if quiet > _VISIT_GAP_SECONDS:
            self.evidence, self.shares = min(self.evidence, 0), {}
        left = math.exp(-quiet / _FADING_SECONDS)
        self.evidence *= left
        shares = self.shares = {source: share * left for source, share in self.shares.items()}
        shares.setdefault(sensor, 0)
        for clue in clues:
            sources = clue.key if clue.kind == "company" else (sensor,)
            weight = min(
                odds.weigh(clue), *(self._sensor_limit - shares.get(source, 0) for source in sources)
            )
            for source in sources:
                shares[source] = max(shares.get(source, 0) + weight, 0)
            self.evidence = max(self.evidence + weight, _MOST_CREDIT)
        return self.evidence
