"""The paper's two measures: the error at each point of a walk, and the confusion at its end."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from wavewarden.offline.walks.detect import Row

POINTS = 10
_WALK_GAP_SECONDS = 60.0


class Trial(NamedTuple):
    truth: str
    guesses: Sequence[str | None]
    """One for each point."""


def cut_trials(rows: Iterable[Row]) -> Iterator[Trial]:
    """Walks of ten moves from sensor to sensor, by one person with nobody else's event in between."""
    walk: list[Row] = []
    for event, verdict in rows:
        if walk and (event.person != walk[-1][0].person or event.time - walk[-1][0].time > _WALK_GAP_SECONDS):
            walk = []
        if event.person and not (walk and event.sensor == walk[-1][0].sensor):
            walk.append((event, verdict))
            if len(walk) == POINTS:
                yield Trial(event.person, [verdict.person for _, verdict in walk])
                walk = []


@dataclass(frozen=True)
class Scores:
    trials: Sequence[Trial]

    @property
    def labels(self) -> list[str]:
        return sorted({trial.truth for trial in self.trials})

    @property
    def errors(self) -> dict[str, list[float]]:
        """For each label, the percentage of wrong or unknown guesses at each point."""
        return {
            label: [
                100 * fmean(guess != label for guess in point)
                for point in zip(*self._guesses(label), strict=True)
            ]
            for label in self.labels
        }

    @property
    def identified(self) -> float | None:
        """Balanced accuracy at the last point, in percent."""
        return fmean(100 - errors[-1] for errors in self.errors.values()) if self.trials else None

    @property
    def confusion(self) -> dict[str, dict[str | None, int]]:
        """For each label, how often each guess was the last. None is unknown."""
        answers = [*sorted({*self.labels, *filter(None, (trial.guesses[-1] for trial in self.trials))}), None]
        return {
            label: {
                answer: sum(guesses[-1] == answer for guesses in self._guesses(label)) for answer in answers
            }
            for label in self.labels
        }

    def _guesses(self, label: str) -> list[Sequence[str | None]]:
        return [trial.guesses for trial in self.trials if trial.truth == label]
