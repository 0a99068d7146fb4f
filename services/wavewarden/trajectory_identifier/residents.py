"""Telling residents apart: logistic regression, fitted with scikit-learn and applied with numpy."""

import warnings
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from wavewarden.runtime.storage import Stored

Array = NDArray[np.float64]

_STRENGTHS = (0.003, 0.01, 0.03, 0.3, 3.0)
_UNTESTED_STRENGTH = 1.0
_AS_GOOD = 1.05  # habits drift, so take the most cautious fit that is nearly the best
_FOLDS = 4
_WALKING_SPREAD = 4
_SITTING_SHARE = 0.1


class Examples(NamedTuple):
    """Labelled points."""

    features: NDArray[np.float32]
    people: NDArray[np.str_]
    spread: NDArray[np.int_]
    groups: NDArray[np.int_]
    """Points of one group, such as a day, are never split between fitting and checking."""


class Residents(Stored):
    labels: list[str]
    weights: list[list[float]]
    """For each person, a weight for each feature and then the intercept."""

    @model_validator(mode="after")
    def _rectangular(self) -> Self:
        if not self.labels or self._weights.ndim != 2 or len(self.weights) != len(self.labels):
            raise ValueError("there must be one row of weights for each person")
        return self

    @cached_property
    def _weights(self) -> Array:
        return np.array(self.weights)

    @classmethod
    def learn(cls, examples: Examples) -> Self:
        names, people = np.unique(examples.people, return_inverse=True)
        weights = np.zeros((1, examples.features.shape[1] + 1))
        if len(names) > 1:
            strength = _best_strength(examples, people)
            (weights,) = _fit(examples.features, people, _importance(people, examples.spread), [strength])
        return cls(labels=names.tolist(), weights=weights.round(5).tolist())

    def chances(self, features: Array) -> Array:
        """Of each person, taking all as equally likely beforehand."""
        return _chances(self._weights, features)

    def without(self, label: str) -> Self | None:
        kept = {name: row for name, row in zip(self.labels, self.weights, strict=True) if name != label}
        return type(self)(labels=list(kept), weights=list(kept.values())) if kept else None


def _chances(weights: Array, features: NDArray[np.floating]) -> Array:
    scores = features @ weights[:, :-1].T + weights[:, -1]
    odds: Array = np.exp(scores - scores.max(axis=-1, keepdims=True))
    chances: Array = odds / odds.sum(axis=-1, keepdims=True)
    return chances


def _importance(people: NDArray[np.intp], spread: NDArray[np.int_]) -> Array:
    """Equal for each person. Most events are of someone sitting still, and must not drown the walks."""
    walking = spread >= min(_WALKING_SPREAD, np.quantile(spread, 0.9))
    kinds = 2 * people + walking
    importance: Array = np.where(walking, 1, _SITTING_SHARE) / np.bincount(kinds)[kinds]
    importance /= np.bincount(people, importance)[people]
    return importance * float(walking.sum() / importance.sum())


def _best_strength(examples: Examples, people: NDArray[np.intp]) -> float:
    """How far to trust the examples, judged on groups left out. Noisy labels want little trust."""
    groups = np.unique(examples.groups, return_inverse=True)[1]
    importance, losses = _importance(people, examples.spread), np.zeros(len(_STRENGTHS))
    for fold in range(_FOLDS):
        out = groups % _FOLDS == fold
        if out.any() and np.array_equal(np.unique(people[~out]), np.unique(people)):
            fitted = _fit(examples.features[~out], people[~out], importance[~out], _STRENGTHS)
            for index, weights in enumerate(fitted):
                right = _chances(weights, examples.features[out])[np.arange(out.sum()), people[out]]
                losses[index] -= importance[out] @ np.log(right + 1e-3)
    if not losses.any():
        return _UNTESTED_STRENGTH
    return _STRENGTHS[np.argmax(losses <= _AS_GOOD * losses.min())]


def _fit(
    features: NDArray[np.float32], people: NDArray[np.intp], importance: Array, strengths: Sequence[float]
) -> list[Array]:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    regression, fitted = LogisticRegression(warm_start=True, tol=1e-3), []
    for strength in strengths:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # near enough will do
            regression.set_params(C=strength).fit(features, people, sample_weight=importance)
        weights = np.column_stack([regression.coef_, regression.intercept_]).astype(float)
        fitted.append(np.vstack([-weights / 2, weights / 2]) if len(weights) == 1 else weights)
    return fitted
