"""What a model calls noise may be a signal that is too quick for it. Then neighbours err alike."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpcore.arrays import Array
from gpcore.data import Data
from gpcore.fitting.climbing import Camp

LAGS = 30  # rows; a slower pattern shows in a sample
SIGNIFICANT = 3.0  # standard errors of a correlation
WEAKEST = 0.1  # correlation


class Pattern(NamedTuple):
    column: int
    reach: float  # the distance in that input at which errors stop being alike
    noise_std: float  # what is left of them without it
    order: NDArray[np.intp]  # of the rows, along that input


def pattern_in(errors: Array, X: Array, shuffled: NDArray[np.intp]) -> Pattern | None:
    """Along the input that shows the clearest. Rows with equal values stay `shuffled`."""
    orders = shuffled[np.argsort(X[shuffled], axis=0, kind="stable")]
    lined_up = (errors - errors.mean())[orders] / (errors.std() or 1.0)

    def correlations(lag: int) -> Array:
        return (lined_up[lag:] * lined_up[:-lag]).sum(axis=0) / len(X)

    # In a cycle of four or five rows, the pattern is that next neighbours but one differ.
    strengths = np.maximum(correlations(1), -correlations(2)) * (np.ptp(X, axis=0) > 0)
    column = int(strengths.argmax())
    if (strength := strengths[column]) < max(SIGNIFICANT / len(X) ** 0.5, WEAKEST):
        return None
    x = X[orders[:, column], column]
    for lag in range(1, min(LAGS, len(X))):
        if correlations(lag + 1)[column] < strength / 2:
            reach = max(np.median(x[lag:] - x[:-lag]), np.median(np.diff(np.unique(x))))
            left = errors.std() * max(1 - strength, 0.01) ** 0.5
            return Pattern(column, float(reach), float(left), orders[:, column])
    return None


def following(pattern: Pattern, coarse: Camp, rows: Data) -> Camp:
    """A start that takes the pattern for signal."""
    kernel: Any = coarse.prior.kernel
    lengthscale = np.array(kernel.lengthscale)
    lengthscale[pattern.column if lengthscale.ndim else ...] = pattern.reach
    kernel = replace(kernel, amplitude=float(rows.y.std()) or 1.0, lengthscale=lengthscale)
    start = replace(coarse.prior, kernel=kernel, noise_std=pattern.noise_std)
    return Camp.at(coarse.belief, start, rows)
