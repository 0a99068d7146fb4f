"""Scoring models on labelled recordings, and on strangers by strangers."""

from collections.abc import Sequence
from datetime import tzinfo
from statistics import fmean

from wavewarden.errors import DeclinedError
from wavewarden.offline.walks.detect import detect
from wavewarden.offline.walks.scores import WalkResult, WalkTrial, cut_trials
from wavewarden.trajectory_identifier.learning import Learner
from wavewarden.trajectory_identifier.model import WalkModel
from wavewarden.trajectory_identifier.walks import SensorEvent, WalkRecording, hour_and_day
from wavewarden_schemas.method import Method

Events = Sequence[SensorEvent]


def score(
    model: WalkModel, recordings: Sequence[Events], strangers: Sequence[Events], tz: tzinfo | None
) -> WalkResult:
    trials: list[WalkTrial] = []
    alerted: dict[int, bool] = {}
    people = {name.casefold(): name for name in model.people}
    for events in recordings:
        respelt = (e._replace(person=e.person and people.get(e.person.casefold(), e.person)) for e in events)
        rows = list(detect(respelt, model, tz))
        trials += cut_trials(rows)
        for event, verdict in rows:
            day = hour_and_day(event.time, tz)[1]
            alerted[day] = alerted.get(day, False) or bool(verdict.stranger)
    if not model.habits:
        return WalkResult(trials, len(alerted))
    caught = [any(verdict.stranger for _, verdict in detect(events, model, tz)) for events in strangers]
    return WalkResult(trials, len(alerted), sum(alerted.values()), 100 * fmean(caught) if caught else None)


def compare_methods(
    recordings: Sequence[Events], strangers: Sequence[Events], tz: tzinfo | None
) -> dict[str, WalkResult]:
    """Learn from the first two thirds of the days, and score on the rest."""
    dated = [[(hour_and_day(event.time, tz)[1], event) for event in events] for events in recordings]
    days = sorted({day for events in dated for day, _ in events})
    if len(days) < 2:
        raise DeclinedError(
            "the events of one day cannot be split by day", "give more, or a --model to score"
        )
    split = days[2 * len(days) // 3]
    early = [WalkRecording([event for day, event in events if day < split]) for events in dated]
    late = [[event for day, event in events if day >= split] for events in dated]
    results = {"default": score(Learner(Method.DEFAULT, tz).learn(early), late, strangers, tz)}
    if any(event.person for recording in early for event in recording.events):
        results["paper"] = score(Learner(Method.PAPER, tz).learn(early), late, strangers, tz)
    return results
