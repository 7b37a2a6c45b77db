"""Are the error bars honest, and is the model better than something simple?"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from gpcore.arrays import Array, as_data, as_inputs, as_vector
from gpcore.gaussian import Marginals

COLLINEAR = 1e-7  # a direction this much thinner than the widest is rounding, not information
Z95 = float(ndtri(0.975))  # half the width of the 95% band, in standard deviations


def standardised_residuals(y: ArrayLike, prediction: Marginals) -> Array:
    """Each error over its own predicted standard deviation: N(0, 1) if the model is right."""
    errors = as_vector(y, "y", len(prediction.mean)) - prediction.mean
    if not prediction.variance.min() > 0:
        raise ValueError(
            "Every variance must be positive: use predict_y, which includes the noise."
        )
    return errors / prediction.std


def coverage(y: ArrayLike, prediction: Marginals, level: float = 0.95) -> float:
    """The fraction of y inside the central band that claims to hold `level` of it."""
    if not 0 < level < 1:
        raise ValueError(f"level must lie between 0 and 1, such as 0.95, not {level}.")
    return float(np.mean(np.abs(standardised_residuals(y, prediction)) <= ndtri((1 + level) / 2)))


def trivial_baseline(y_train: ArrayLike, count: int) -> Marginals:
    """Ignore the inputs: the training targets' mean and variance, `count` times (RW §2.5)."""
    y = as_vector(y_train, "y_train")
    return Marginals(np.full(count, y.mean()), np.full(count, max(y.var(), _resolution(y))))


def linear_baseline(X_train: ArrayLike, y_train: ArrayLike, X_new: ArrayLike) -> Marginals:
    """Least squares with an intercept, and its usual variance for a new measurement.

    Constant and collinear inputs are harmless. A plane that passes through every row for want of
    rows says nothing about the noise, so the targets' own variance then stands in for it.
    """
    X, y = as_data(X_train, y_train)
    X_new = as_inputs(X_new, "X_new", X.shape[1])
    centre, scale = X.mean(axis=0), np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), np.inf)
    U, widths, Vt = np.linalg.svd((X - centre) / scale, full_matrices=False)
    kept = widths > COLLINEAR * widths.max()
    # In these coordinates the training inputs are orthonormal, so regression is projection.
    old, new = U[:, kept], (X_new - centre) / scale @ Vt[kept].T / widths[kept]
    slopes = old.T @ (y - y.mean())
    spare_rows = len(y) - 1 - kept.sum()
    noise = np.sum((y - y.mean() - old @ slopes) ** 2) / spare_rows if spare_rows > 0 else y.var()
    leverage = 1 / len(y) + np.sum(new**2, axis=1)
    return Marginals(y.mean() + new @ slopes, max(noise, _resolution(y)) * (1 + leverage))


def _resolution(y: Array) -> float:
    """The variance of rounding in y, so that an exact fit still has a finite log loss."""
    return float((1e-14 * np.abs(y).max()) ** 2) or 1e-300
