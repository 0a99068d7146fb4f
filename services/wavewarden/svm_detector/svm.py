"""An RBF support vector machine: trained by scikit-learn, stored as plain numbers, and run by numpy."""

import math
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field, PositiveFloat, model_validator

from wavewarden.arrays import Floats
from wavewarden.storage.files import StoredModel

MAX_VECTORS = 100_000  # a limit on files, ten times what training can give
_STORED_DECIMALS = 4


class Svm(StoredModel):
    """A trained SVM. Its vectors are features clipped to `bounds`, less `centre`, over `scale`."""

    centre: list[float]
    scale: list[PositiveFloat]
    bounds: tuple[list[float], list[float]] | None
    """Without them, motion more violent than any in training would get the intercept for an answer."""
    gamma: PositiveFloat
    intercept: float
    weights: list[float] = Field(min_length=1, max_length=MAX_VECTORS)
    vectors: list[list[float]]

    @model_validator(mode="after")
    def _sizes_agree(self) -> Self:
        rows = (self.scale, *(self.bounds or ()), *self.vectors)
        if len(self.weights) != len(self.vectors) or any(len(row) != len(self.centre) for row in rows):
            raise ValueError("the sizes of its lists do not agree")
        return self

    def examples(self) -> tuple[Floats, NDArray[np.bool_]]:
        """The support vectors as features, and which are moving: all that it kept of its training."""
        return np.array(self.vectors) * self.scale + self.centre, np.array(self.weights) > 0


class Margin:
    """An SVM's decision function, which is positive for motion."""

    def __init__(self, svm: Svm) -> None:
        lows, highs = svm.bounds or ([-1e12] * len(svm.centre), [1e12] * len(svm.centre))
        self._units = list(zip(lows, highs, svm.centre, svm.scale, strict=True))
        # -gamma |x - v|^2 as one product: (x, |x|^2, 1) with (2 gamma v, -gamma, -gamma |v|^2).
        vectors = np.array(svm.vectors).T
        rows = (2 * vectors, -np.ones(vectors.shape[1]), -(vectors**2).sum(axis=0))
        self._exponents = np.ascontiguousarray(svm.gamma * np.vstack(rows), np.float32)
        self._weights = np.array(svm.weights, np.float32)
        self._intercept = svm.intercept

    def __call__(self, features: list[float]) -> float:
        point = [
            ((low if value < low else min(value, high)) - centre) / scale
            for value, (low, high, centre, scale) in zip(features, self._units, strict=True)
        ]
        point += (math.hypot(*point) ** 2, 1.0)
        kernels = np.exp(np.array(point, np.float32).dot(self._exponents))
        return float(kernels.dot(self._weights)) + self._intercept


def fit(
    features: Floats,
    moving: NDArray[np.bool_],
    *,
    centre: Floats,
    scale: Floats,
    c: float,
    gamma: float,
    weights: ArrayLike | None = None,
    bounds: Floats | None = None,
) -> Svm:
    from sklearn.svm import SVC  # a service imports it only in its training process

    scale = np.where(scale > 0, scale, 1)
    inside = features if bounds is None else features.clip(*bounds)
    fitted = SVC(C=c, gamma=gamma).fit((inside - centre) / scale, moving, sample_weight=weights)
    return Svm(
        centre=centre.tolist(),
        scale=scale.tolist(),
        bounds=None if bounds is None else bounds.tolist(),
        gamma=gamma,
        intercept=fitted.intercept_[0],
        weights=fitted.dual_coef_[0].round(_STORED_DECIMALS).tolist(),
        vectors=fitted.support_vectors_.round(_STORED_DECIMALS).tolist(),
    )
