"""What a prediction is: a Gaussian over the values at some points."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from gpcore.arrays import Array, Seed, check_dense_size, read_only
from gpcore.linalg import product

LOG_2PI = float(np.log(2 * np.pi))


@dataclass(frozen=True, eq=False)
class Marginals:
    """A mean and a variance for each point, taken alone."""

    mean: Array
    variance: Array

    @property
    def std(self) -> Array:
        return np.sqrt(self.variance)


@dataclass(frozen=True, eq=False)
class Gaussian(Marginals):
    """Marginals that also know how the points move together."""

    _build_covariance: Callable[[], Array] = field(repr=False)

    @cached_property
    def covariance(self) -> Array:
        check_dense_size(len(self.mean), "A full covariance", "Use .variance, or fewer points.")
        covariance = self._build_covariance()
        np.fill_diagonal(covariance, self.variance)  # noise included, and never negative
        return read_only(covariance)

    def sample(self, count: int = 1, rng: Seed = None) -> Array:
        """`count` joint draws, one per row: mean + R z, where R Rᵀ is the covariance (RW A.2)."""
        root = square_root(self.covariance)
        z = np.random.default_rng(rng).standard_normal((count, len(self.mean)))
        return self.mean + product(z[:, : root.shape[1]], root.T)


def square_root(covariance: Array) -> Array:
    """R with R Rᵀ = covariance, which may be singular: no jitter is added."""
    root: Array
    root, info = lapack.dpotrf(covariance.T, lower=True)
    if info == 0:
        return root
    # Pivoting takes the largest remaining variance first, and stops when only rounding is left.
    root, order, rank, _ = lapack.dpstrf(covariance.T, lower=True)
    return np.tril(root[:, : max(rank, 1)])[np.argsort(order)]
