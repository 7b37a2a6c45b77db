"""Scores for predictions of held-out measurements (RW §2.5). Lower is better."""

import numpy as np
from numpy.typing import ArrayLike

from gpcore.arrays import Array, as_vector
from gpcore.gaussian import LOG_2PI


def _errors(y: ArrayLike, mean: ArrayLike) -> Array:
    targets = as_vector(y, "y")
    return targets - as_vector(mean, "mean", len(targets))


def mse(y: ArrayLike, mean: ArrayLike) -> float:
    """The mean squared error."""
    return float(np.mean(_errors(y, mean) ** 2))


def mean_log_loss(y: ArrayLike, mean: ArrayLike, variance: ArrayLike) -> float:
    """The mean of −log N(y | mean, variance). The variance is `predict_y`'s, noise included."""
    errors = _errors(y, mean)
    variances = as_vector(variance, "variance", len(errors))
    if variances.min() <= 0:
        raise ValueError(
            f"variance is {variances.min()} in row {variances.argmin()}, and must be positive. "
            "Use predict_y, which includes the noise."
        )
    return float(0.5 * np.mean(LOG_2PI + np.log(variances) + errors**2 / variances))


def msll(y: ArrayLike, mean: ArrayLike, variance: ArrayLike, y_train: ArrayLike) -> float:
    """The mean log loss, less that of a Gaussian with the training targets' mean and variance."""
    train, ones = as_vector(y_train, "y_train"), np.ones_like(as_vector(y, "y"))
    if np.ptp(train) == 0:
        raise ValueError("y_train is constant, so it gives no baseline: use mean_log_loss.")
    baseline = mean_log_loss(y, ones * train.mean(), ones * train.var())
    return mean_log_loss(y, mean, variance) - baseline
