"""A GP on a power of a positive target (Box and Cox's transform), used in the target's units."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import boxcox, inv_boxcox, ndtri

import gpcore
from gpcore.arrays import Array, as_data, as_vector
from gpcore.gaussian import Marginals
from gpcore.kernels import Matern52
from gpcore.prior import Posterior
from gpcore.workbook.checking import coverage

POWERS = tuple(step / 20 for step in range(21))  # from the logarithm to no transform at all


def transform(y: ArrayLike, power: float) -> Array:
    """(y^power − 1)/power, which is log y at power 0."""
    if not 0 <= power <= 1:
        raise ValueError(f"power must lie between 0 and 1, not {power}.")
    return boxcox(_positive(y), power)


def untransform(z: ArrayLike, power: float) -> Array:
    """The inverse. No target lies below z = −1/power, so those values come back as 0."""
    return inv_boxcox(np.maximum(z, -1 / power) if power else z, power)


def log_jacobian(y: ArrayLike, power: float) -> Array:
    """log dz/dy at each target: what turns a log density of z into one of y."""
    return (power - 1) * np.log(_positive(y))


def _positive(y: ArrayLike) -> Array:
    targets = as_vector(y, "y")
    if targets.min() <= 0:
        raise ValueError(
            f"y is {targets.min():g} in row {targets.argmin()} (counting from 0), "
            "and a power transform needs positive targets."
        )
    return targets


@dataclass(frozen=True, eq=False)
class PowerPrediction:
    """New measurements whose transforms are Gaussian. All but `transformed` is in y's units."""

    transformed: Marginals
    power: float

    def quantile(self, probability: float) -> Array:
        z = self.transformed
        return untransform(z.mean + ndtri(probability) * z.std, self.power)

    @property
    def mean(self) -> Array:
        """By Gauss–Hermite quadrature. It lies above the median, since the inverse is convex."""
        nodes, weights = np.polynomial.hermite_e.hermegauss(40)
        z = self.transformed.mean + np.outer(nodes, self.transformed.std)
        return np.average(untransform(z, self.power), axis=0, weights=weights)

    def coverage(self, y: ArrayLike) -> float:
        """The fraction of y inside the central 95% band."""
        return coverage(transform(y, self.power), self.transformed)

    def mean_log_loss(self, y: ArrayLike) -> float:
        z = self.transformed
        loss = gpcore.mean_log_loss(transform(y, self.power), z.mean, z.variance)
        return loss - float(log_jacobian(y, self.power).mean())


@dataclass(frozen=True, eq=False)
class PowerModel:
    posterior: Posterior  # of the transformed targets
    power: float
    evidence: float  # of the targets themselves, so that powers can be compared

    def predict_y(self, X_new: ArrayLike) -> PowerPrediction:
        return PowerPrediction(self.posterior.predict_y(X_new), self.power)

    def leave_one_out(self) -> PowerPrediction:
        return PowerPrediction(self.posterior.leave_one_out(), self.power)


def fit_at_power(X: ArrayLike, y: ArrayLike, power: float, quick: bool = False) -> PowerModel:
    """`gpcore.fit` on the transformed targets. A quick fit is one climb with Matérn 5/2."""
    X, y = as_data(X, y)
    z = transform(y, power)
    form = Matern52(1.0, np.ones(X.shape[1]))
    posterior = (gpcore.fit(X, z, form, restarts=0) if quick else gpcore.fit(X, z)).posterior
    return PowerModel(posterior, power, posterior.evidence + float(log_jacobian(y, power).sum()))


def scan_powers(X: ArrayLike, y: ArrayLike, powers: Iterable[float] = POWERS) -> list[PowerModel]:
    """A quick fit at each power."""
    return [fit_at_power(X, y, power, quick=True) for power in powers]


def best_power(models: Iterable[PowerModel]) -> float:
    return max(models, key=lambda model: model.evidence).power
