"""Telling residents apart: logistic regression, fitted with scikit-learn and applied with numpy."""

import warnings
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from wavewarden.arrays import Floats
from wavewarden.storage.files import StoredModel

# Set by judgement, and checked on the Kyoto training days with benchmarks/walks_validation.py.
_STRENGTHS = (0.003, 0.01, 0.03, 0.3, 3.0)  # the values of scikit-learn's C to try, most cautious first
_UNTESTED_STRENGTH = 1.0  # scikit-learn's default, for when no group can be left out
_AS_GOOD = 1.05  # a ratio of losses: habits drift, so take the most cautious fit that is nearly the best
_TUNING_FOLDS = 4
_BALANCING_STEPS = 30
_HEAD_START_SHARES = (0, 0.5, 1)  # the shares of a full head start to try
_FEWEST_TO_BALANCE = 300  # with fewer points of someone, luck decides whether a head start seems to help
_WALKING_SPREAD = 4  # different sensors among the last points that tell walking from sitting
_SITTING_SHARE = 0.1  # the weight of all sitting against all walking


class WalkExamples(NamedTuple):
    """Labelled points."""

    features: NDArray[np.float32]
    people: NDArray[np.str_]
    spread: NDArray[np.int_]
    groups: NDArray[np.int_]
    """Points of one group, such as a day, are never split between fitting and checking."""


class Residents(StoredModel):
    """The classifier that gives the chance of each resident from the features of a point."""

    labels: list[str]
    weights: list[list[float]]
    """For each person, a weight for each feature and then the intercept."""

    @model_validator(mode="after")
    def _rectangular(self) -> Self:
        if not self.labels or self._weights.ndim != 2 or len(self.weights) != len(self.labels):
            raise ValueError("there must be one row of weights for each person")
        return self

    @cached_property
    def _weights(self) -> Floats:
        return np.array(self.weights)

    @classmethod
    def learn(cls, examples: WalkExamples) -> Self:
        names, people = np.unique(examples.people, return_inverse=True)
        weights = np.zeros((1, examples.features.shape[1] + 1))
        if len(names) > 1:
            strength, head_starts = _tune(examples, people)
            (weights,) = _fit(examples.features, people, _importance(people, examples.spread), [strength])
            weights[:, -1] += head_starts
        return cls(labels=names.tolist(), weights=weights.round(5).tolist())

    def chances(self, features: Floats) -> Floats:
        """Of each person, taking all as equally likely beforehand."""
        return _chances(_scores(self._weights, features))

    def without(self, label: str) -> Self | None:
        kept = {name: row for name, row in zip(self.labels, self.weights, strict=True) if name != label}
        return type(self)(labels=list(kept), weights=list(kept.values())) if kept else None


def _scores(weights: Floats, features: NDArray[np.floating]) -> Floats:
    scores: Floats = features @ weights[:, :-1].T + weights[:, -1]
    return scores


def _chances(scores: Floats) -> Floats:
    raised: Floats = np.exp(scores - scores.max(axis=-1, keepdims=True))
    chances: Floats = raised / raised.sum(axis=-1, keepdims=True)
    return chances


def _importance(people: NDArray[np.intp], spread: NDArray[np.int_]) -> Floats:
    """Equal for each person. Most events are of someone sitting still, and must not drown the walks."""
    walking = spread >= min(_WALKING_SPREAD, np.quantile(spread, 0.9))
    kinds = 2 * people + walking
    importance: Floats = np.where(walking, 1, _SITTING_SHARE) / np.bincount(kinds)[kinds]
    importance /= np.bincount(people, importance)[people]
    return importance * float(walking.sum() / importance.sum())


def _tune(examples: WalkExamples, people: NDArray[np.intp]) -> tuple[float, Floats]:
    """How far to trust the examples, and each person's head start, judged on groups left out."""
    groups = np.unique(examples.groups, return_inverse=True)[1]
    count = int(people.max()) + 1
    scores, checked = np.zeros((len(_STRENGTHS), len(people), count)), np.zeros(len(people), dtype=bool)
    for fold in range(_TUNING_FOLDS):
        out = groups % _TUNING_FOLDS == fold
        if out.any() and len(np.unique(people[~out])) == count:
            importance = _importance(people[~out], examples.spread[~out])
            fitted = _fit(examples.features[~out], people[~out], importance, _STRENGTHS)
            scores[:, out] = [_scores(weights, examples.features[out]) for weights in fitted]
            checked |= out
    if not checked.any():
        return _UNTESTED_STRENGTH, np.zeros(count)
    balance = checked.all() and np.bincount(people).min() >= _FEWEST_TO_BALANCE
    importance, starts, losses = _importance(people, examples.spread) * checked, [], []
    for trial in scores:
        starts.append(_head_starts(trial, people, importance) if balance else np.zeros(count))
        right = _chances(trial + starts[-1])[np.arange(len(people)), people]
        losses.append(-importance @ np.log(right + 1e-3))
    best = int(np.argmax(np.array(losses) <= _AS_GOOD * min(losses)))
    return _STRENGTHS[best], starts[best]


def _head_starts(scores: Floats, people: NDArray[np.intp], importance: Floats) -> Floats:
    """What to add to each person's score so that all are named equally often, as far as it helps.

    Someone with few labelled days is learnt too narrowly, and their other days go to the rest.
    """
    starts = np.zeros(scores.shape[1])
    for _ in range(_BALANCING_STEPS):
        named = importance @ _chances(scores + starts)
        starts -= np.log(named / named.mean())
    # A name with no walk of its own, such as a misspelt one, would only take a share of everyone else's.
    choices = np.outer(_HEAD_START_SHARES, starts)
    right = [importance @ ((scores + choice).argmax(axis=1) == people) for choice in choices]
    best: Floats = choices[np.argmax(right)]
    return best


def _fit(
    features: NDArray[np.float32], people: NDArray[np.intp], importance: Floats, strengths: Sequence[float]
) -> list[Floats]:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    regression, fitted = LogisticRegression(warm_start=True, tol=1e-3), []
    for strength in strengths:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # near enough will do
            regression.set_params(C=strength).fit(features, people, sample_weight=importance)
        weights = np.column_stack([regression.coef_, regression.intercept_]).astype(float)
        fitted.append(np.vstack([-weights / 2, weights / 2]) if len(weights) == 1 else weights)
    return fitted
