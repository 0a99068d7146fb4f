"""Telling residents apart when their labels are uneven, on simulated features."""

import numpy as np

from wavewarden.trajectory_identifier.residents import Residents, WalkExamples

PEOPLE = ("ann", "bob")
FEATURES, POINTS_A_DAY = 30, 40


def examples(days, seed):
    """Each person has a feature of their own, and each of their days has quirks that all its points share."""
    chance, stays = np.random.default_rng(seed), [(day, who) for day in range(days) for who in PEOPLE]
    features = [
        np.eye(FEATURES)[PEOPLE.index(who)]
        + chance.normal(0, 0.5, FEATURES)
        + chance.normal(0, 0.2, (POINTS_A_DAY, FEATURES))
        for _, who in stays
    ]
    groups, people = (np.repeat(column, POINTS_A_DAY) for column in zip(*stays, strict=True))
    return WalkExamples(np.vstack(features).astype(np.float32), people, np.full(len(people), 5), groups)


def named_rightly(learnt):
    """For each person, the share of later days' points."""
    residents, later = Residents.learn(learnt), examples(200, seed=99)
    guesses = np.array(residents.labels)[residents.chances(later.features).argmax(axis=1)]
    return [(guesses[later.people == who] == who).mean() for who in PEOPLE]


def test_someone_with_few_labelled_days_gets_a_head_start():
    """Without one, a third of Bob's later points go to Ann."""
    past = examples(60, seed=1)
    labelled = (past.people == "ann") | (past.groups < 8)
    assert min(named_rightly(WalkExamples(*(column[labelled] for column in past)))) > 0.77


def test_a_stray_name_gets_none():
    past = examples(60, seed=0)
    past.people[::300] = "eve"
    assert min(named_rightly(past)) > 0.66
