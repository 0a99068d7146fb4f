"""The paper's two measures: the error at each point of a walk, and the confusion at its end."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from wavewarden.offline.walks.detect import Row

TRIAL_POINTS = 10  # the length of the paper's walks
_TRIAL_GAP_SECONDS = 60.0  # by judgement: after a longer pause, the points are not one walk


class WalkTrial(NamedTuple):
    """One walk's true label, and the guess at each of its points."""

    truth: str
    guesses: Sequence[str | None]


def cut_trials(rows: Iterable[Row]) -> Iterator[WalkTrial]:
    """Walks of ten moves from sensor to sensor, by one person with nobody else's event in between."""
    walk: list[Row] = []
    for event, verdict in rows:
        last = walk[-1][0] if walk else event
        if event.person != last.person or event.time - last.time > _TRIAL_GAP_SECONDS:
            walk = []
        if event.person and not (walk and event.sensor == last.sensor):
            walk.append((event, verdict))
            if len(walk) == TRIAL_POINTS:
                yield WalkTrial(event.person, [verdict.person for _, verdict in walk])
                walk = []


@dataclass(frozen=True)
class WalkResult:
    """How well one model named the walkers, and where it was measured, how well it told strangers."""

    trials: Sequence[WalkTrial]
    days: int | None = None
    false_days: int | None = None
    caught: float | None = None
    """The percentage of strangers' visits that raised an alert."""

    @property
    def errors(self) -> dict[str, list[float]]:
        """For each label, the percentage of wrong or unknown guesses at each point."""
        return {
            label: [100 * fmean(guess != label for guess in point) for point in zip(*walks, strict=True)]
            for label, walks in self._guesses_by_label().items()
        }

    @property
    def identified(self) -> float | None:
        """Balanced accuracy at the last point, in percent."""
        return fmean(100 - errors[-1] for errors in self.errors.values()) if self.trials else None

    @property
    def confusion(self) -> dict[str, dict[str | None, int]]:
        """For each label, how often each guess was the last. None is unknown."""
        last = {label: [walk[-1] for walk in walks] for label, walks in self._guesses_by_label().items()}
        answers = [*sorted({*last, *filter(None, (trial.guesses[-1] for trial in self.trials))}), None]
        return {label: {answer: found.count(answer) for answer in answers} for label, found in last.items()}

    def _guesses_by_label(self) -> dict[str, list[Sequence[str | None]]]:
        labels = sorted({trial.truth for trial in self.trials})
        return {label: [trial.guesses for trial in self.trials if trial.truth == label] for label in labels}
