"""Scoring models on labelled recordings, and on visits by strangers."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import tzinfo
from statistics import fmean

from wavewarden.errors import DeclinedError
from wavewarden.offline.walks.detect import detect
from wavewarden.offline.walks.scores import Scores, Trial, cut_trials
from wavewarden.trajectory_identifier.learning import Learner
from wavewarden.trajectory_identifier.model import WalkModel
from wavewarden.trajectory_identifier.walks import SensorEvent, WalkRecording, hour_and_day

Events = Sequence[SensorEvent]


@dataclass(frozen=True)
class WalkResult:
    scores: Scores
    days: int | None = None
    false_days: int | None = None
    caught: float | None = None
    """The percentage of strangers' visits that raised an alert."""


def score(
    model: WalkModel, recordings: Sequence[Events], visits: Sequence[Events], zone: tzinfo | None
) -> WalkResult:
    trials: list[Trial] = []
    alerted: dict[int, bool] = {}
    people = {name.casefold(): name for name in model.people}
    for events in recordings:
        respelt = (
            e._replace(person=people.get(e.person.casefold(), e.person)) if e.person else e for e in events
        )
        rows = list(detect(respelt, model, zone))
        trials += cut_trials(rows)
        for event, verdict in rows:
            day = hour_and_day(event.time, zone)[1]
            alerted[day] = alerted.get(day, False) or bool(verdict.stranger)
    if not model.habits:
        return WalkResult(Scores(trials), len(alerted))
    caught = [any(verdict.stranger for _, verdict in detect(visit, model, zone)) for visit in visits]
    return WalkResult(
        Scores(trials), len(alerted), sum(alerted.values()), 100 * fmean(caught) if caught else None
    )


def compare_methods(
    recordings: Sequence[Events], visits: Sequence[Events], zone: tzinfo | None
) -> dict[str, WalkResult]:
    """Learn from the first two thirds of the days, and score on the rest."""
    dated = [[(hour_and_day(event.time, zone)[1], event) for event in events] for events in recordings]
    days = sorted({day for events in dated for day, _ in events})
    if len(days) < 2:
        raise DeclinedError("the events of one day cannot be split by day; give more, or a --model to score")
    split = days[2 * len(days) // 3]
    early = [WalkRecording([event for day, event in events if day < split]) for events in dated]
    late = [[event for day, event in events if day >= split] for events in dated]
    results = {"default": score(Learner("default", zone).learn(early), late, visits, zone)}
    if any(event.person for recording in early for event in recording.events):
        results["paper"] = score(Learner("paper", zone).learn(early), late, visits, zone)
    return results
