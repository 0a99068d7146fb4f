"""Training an SVM from labelled features, by the default method or the paper's."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavewarden.arrays import Floats
from wavewarden.svm_detector.model import MotionModel
from wavewarden.svm_detector.svm import Margin, fit
from wavewarden_schemas.method import Method

PAPER_C, PAPER_GAMMA = 0.8, 20.0  # as published for Wi-Alarm

# Chosen on the recordings of docs/accuracy/motion.md, leaving out one source at a time.
_SVM_C, _SVM_GAMMA = 0.6, 0.14  # for features in standard deviations
_OUTLIER_SHARE = 0.002  # of the windows, clipped at each end of each feature
_PAUSE_MARGIN = -1.0  # score; a window this far on the wrong side counts as mislabelled


class MotionExamples(NamedTuple):
    """A row of features for each training window, and whether something moved in it."""

    features: Floats
    moving: NDArray[np.bool_]

    @classmethod
    def of(cls, quiet: list[list[float]], moving: list[list[float]]) -> "MotionExamples":
        return cls(np.array(quiet + moving), np.arange(len(quiet) + len(moving)) >= len(quiet))


def train_paper(examples: MotionExamples, c: float = PAPER_C, gamma: float = PAPER_GAMMA) -> MotionModel:
    """Train Wi-Alarm as published. It names no scaling, but its gamma needs features from 0 to 1."""
    low, high = examples.features.min(axis=0), examples.features.max(axis=0)
    svm = fit(*examples, centre=low, scale=high - low, c=c, gamma=gamma)
    return MotionModel(method=Method.PAPER, svm=svm)


def train(examples: MotionExamples, base: MotionModel | None = None) -> MotionModel:
    """Train by the default method. The support vectors of `base` join in, so what it knew is kept."""
    features, moving = examples
    share = float(moving.mean())
    weights = np.where(moving, 0.5 / share, 0.5 / (1 - share))  # so that both labels count the same
    centre, scale = features.mean(axis=0), features.std(axis=0)
    bounds = np.quantile(features, (_OUTLIER_SHARE, 1 - _OUTLIER_SHARE), axis=0)
    if base:
        old = base.machine
        vectors, labels = old.examples()
        features, moving = np.vstack((features, vectors)), np.append(moving, labels)
        weights = np.append(weights, np.abs(old.weights) / _SVM_C)
        centre, scale = np.array(old.centre), np.array(old.scale)
        known = np.vstack((bounds, *(old.bounds or ())))
        bounds = np.array((known.min(axis=0), known.max(axis=0)))

    def fitted(kept: NDArray[np.bool_]) -> MotionModel:
        options = {"centre": centre, "scale": scale, "bounds": bounds, "weights": weights[kept]}
        return MotionModel(svm=fit(features[kept], moving[kept], c=_SVM_C, gamma=_SVM_GAMMA, **options))

    # Walkers pause and empty rooms get visitors. A first fit finds those windows, and the second omits them.
    first = fitted(np.ones_like(moving))
    margin = Margin(first.machine)
    agreement = np.array([margin(row) for row in features.tolist()]) * np.where(moving, 1, -1)
    kept = agreement > _PAUSE_MARGIN
    return fitted(kept) if len(set(moving[kept])) == 2 else first
