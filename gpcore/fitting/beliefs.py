"""Weak priors on the hyperparameters, and the log posterior that `fit` climbs and averages over."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gpcore.arrays import Array
from gpcore.data import Data
from gpcore.exact import GP
from gpcore.fitting.scales import typical_kernels, typical_trend
from gpcore.linalg import product
from gpcore.prior import Posterior, Prior

AMPLITUDE, TREND, NOISE = 0.8, 0.6, 0.4  # typical of a table, as shares of the targets' spread
# Standard deviations of the logs, by the last word of a parameter's name.
WIDTHS = {"amplitude": 2.0, "lengthscale": 0.8, "period": 3.0, "noise_std": 0.7}
OTHER_WIDTH = 2.0
SHARED_WIDTH = 1.2  # of a term common to all the length scales of one kernel
TAIL = 3.0  # degrees of freedom of Student's t
QUIET_TAIL = 1.0  # the same, for less noise than usual: a simulator has none
NOISE_FLOOR = 1e-10  # of the kernel's variance, so that noise-free data cannot make K singular


def kinds(prior: Prior) -> NDArray[np.str_]:
    """Such as "lengthscale", for "1.lengthscale[2]"."""
    return np.array([name.rpartition(".")[2].partition("[")[0] for name in prior.names])


@dataclass(frozen=True, eq=False)
class Belief:
    """What is plausible before y is seen. A point is the free entries of theta."""

    centre: Prior
    free: NDArray[np.bool_]
    covariance: Array  # between those entries

    @classmethod
    def around(cls, centre: Prior, X: Array, **other_widths: float) -> Self:
        constant = tuple(f"[{i}]" for i in np.flatnonzero(np.ptp(X, axis=0) == 0))
        kind = kinds(centre)
        free = centre.free & ~np.array([name.endswith(constant) for name in centre.names])
        owner = np.array([name.partition("[")[0] for name in centre.names])
        together = (owner[:, None] == owner) & (kind == "lengthscale")
        widths = np.array([(WIDTHS | other_widths).get(name, OTHER_WIDTH) for name in kind])
        return cls(
            centre, free, (np.diag(widths**2) + SHARED_WIDTH**2 * together)[np.ix_(free, free)]
        )

    @cached_property
    def _theta(self) -> Array:
        return self.centre.theta

    @cached_property
    def _whitener(self) -> Array:
        """The symmetric root, so that the order of the inputs does not matter."""
        variances, axes = np.linalg.eigh(self.covariance)
        return product(axes / np.sqrt(variances), axes.T)

    @cached_property
    def _lower_tails(self) -> Array:
        return np.where(kinds(self.centre)[self.free] == "noise_std", QUIET_TAIL, TAIL)

    def point(self, prior: Prior) -> Array:
        return prior.theta[self.free]

    def _deviates(self, point: Array) -> tuple[Array, Array]:
        """Independent Student's t variables, and the degrees of freedom of each."""
        z = product(self._whitener, point - self._theta[self.free])
        return z, np.where(z < 0, self._lower_tails, TAIL)

    def log_density(self, point: Array) -> float:
        """Up to a constant. The tails are heavy: data can overrule it."""
        z, tails = self._deviates(point)
        return -0.5 * float((tails + 1) @ np.log1p(z * z / tails))

    def gradient(self, point: Array) -> Array:
        z, tails = self._deviates(point)
        return -product(self._whitener, (tails + 1) * z / (tails + z**2))

    def theta(self, point: Array) -> Array:
        theta = self._theta.copy()
        theta[self.free] = point
        return theta


def beliefs_about(given: GP, data: Data, spread: float, with_trend: bool = False) -> list[Belief]:
    """About a regression whose targets have this spread."""
    trend = typical_trend(data.X, TREND * spread) if with_trend else None
    kernels = typical_kernels(given.kernel, data, AMPLITUDE * spread)
    centres = (GP(kernel, NOISE * spread, given.mean, trend=trend) for kernel in kernels)
    return [Belief.around(centre, data.X) for centre in centres]


class Spot:
    """One point's model, conditioned on some data. `height` is log evidence + log belief."""

    def __init__(self, belief: Belief, point: Array, data: Data) -> None:
        self.belief, self.point = belief, point
        prior = belief.centre.with_theta(belief.theta(point))
        variances, self._by_variances = prior.covariance.diagonal(data.X)
        self.above = prior.noise_std**2
        self.floor = NOISE_FLOOR * float(variances.mean()) if belief.centre.noise_std else 0.0
        noise_std = (self.floor + self.above) ** 0.5
        self.posterior: Posterior = replace(prior, noise_std=noise_std).given(data)
        self.height = self.posterior.evidence + belief.log_density(point)

    def gradient(self) -> Array:
        *by_kernel, by_noise = self.posterior.gradient()
        rows, noise = len(self.posterior.y), self.floor + self.above or 1.0  # labels have none
        of_floor = np.array(self._by_variances(np.full(rows, NOISE_FLOOR / rows)))
        gradient = np.append(
            by_kernel + by_noise * of_floor / (2 * noise), by_noise * self.above / noise
        )
        return gradient[self.belief.free] + self.belief.gradient(self.point)


def visit(belief: Belief, point: Array, data: Data) -> Spot | None:
    """None where K is singular, or a parameter is out of range."""
    try:
        with np.errstate(over="raise", invalid="raise"):
            return Spot(belief, point, data)
    except (ValueError, ArithmeticError):
        return None
