"""The shape of a prediction: a power of the target, a width that may vary, and heavy tails."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaln, ndtri, stdtr, stdtrit

import gpcore
from gpcore.arrays import Array
from gpcore.gaussian import Marginals
from gpcore.prior import Posterior
from gpcore.workbook import power
from gpcore.workbook.checking import standardised_residuals

TAILS = (
    40.0,
    12.0,
    7.0,
    4.5,
    3.0,
)  # degrees of freedom of Student's t; the first is all but normal
FEWEST_FOR_UNEVEN = 50
MOST_FOR_UNEVEN = 1500
WORTH = 5.0  # nats that uneven noise must gain, on rows left out


@dataclass(frozen=True)
class Warp:
    """Box and Cox's power of y + shift, in units of `unit`. At power 1, y is left alone."""

    power: float = 1.0
    shift: float = 0.0
    unit: float = 1.0

    @classmethod
    def of(cls, y: Array, power: float) -> Self:
        shift = y[y > 0].min() if y.min() == 0 else 0.0
        return cls(power, shift, float(np.median(y + shift))) if power != 1 else cls()

    def forward(self, y: Array) -> Array:
        return y if self.power == 1 else power.transform((y + self.shift) / self.unit, self.power)

    def back(self, z: Array) -> Array:
        if self.power == 1:
            return z
        with np.errstate(over="ignore"):
            return np.maximum(power.untransform(z, self.power) * self.unit - self.shift, 0)

    def log_slope(self, y: Array) -> Array:
        if self.power == 1:
            return np.zeros(len(y))
        return power.log_jacobian((y + self.shift) / self.unit, self.power) - np.log(self.unit)

    def allows(self, y: Array) -> NDArray[np.bool_]:
        return np.isfinite(y) & ((self.power == 1) | (y + self.shift > 0))

    def __str__(self) -> str:
        return {0: "its logarithm", 0.5: "its square root"}.get(
            self.power, f"its power {self.power:g}"
        )


def log_t(z: Array, tail: float) -> Array:
    return -(tail + 1) / 2 * np.log1p(z**2 / tail) - betaln(0.5, tail / 2) - np.log(tail) / 2


@dataclass(frozen=True, eq=False)
class Band:
    """Predictions whose warped values follow Student's t. NaN where there is none."""

    centre: Array
    scale: Array
    tail: float
    warp: Warp

    def quantile(self, probability: float) -> Array:
        return self.warp.back(self.centre + stdtrit(self.tail, probability) * self.scale)

    def _residuals(self, y: Array) -> Array:
        allowed, z = self.warp.allows(y), np.where(np.isfinite(y), -np.inf, np.nan)
        if allowed.any():
            z[allowed] = self.warp.forward(y[allowed])
        return (z - self.centre) / self.scale

    def log_density(self, y: Array) -> Array:
        density, allowed = (
            log_t(self._residuals(y), self.tail) - np.log(self.scale),
            self.warp.allows(y),
        )
        if allowed.any():
            density[allowed] += self.warp.log_slope(y[allowed])
        return density

    def normal_scores(self, y: Array) -> Array:
        """Each error as a standard normal number of the same rarity."""
        return ndtri(np.clip(stdtr(self.tail, self._residuals(y)), 1e-15, 1 - 1e-15))


@dataclass(frozen=True, eq=False)
class Width:
    """What rows that were left out say of the GP's own standard deviation."""

    factor: float = 1.0
    tail: float = TAILS[0]
    uneven: Posterior | None = None  # of the log of the squared residual, as the inputs vary

    def at(self, X: Array) -> Array | float:
        if self.uneven is None:
            return self.factor
        seen = self.uneven.y
        return self.factor * np.exp(
            np.clip(self.uneven.predict_mean(X), seen.min(), seen.max()) / 2
        )


def best_t(residuals: Array, usual: float = 1.0) -> tuple[float, float, float]:
    """The log probability, factor and tail of the likeliest t. Few rows leave it near normal."""
    shifts = np.linspace(-0.9, 0.9, 73)
    factors, scored = usual * np.exp(shifts), []
    for rank, tail in enumerate(TAILS):
        fits = log_t(residuals[:, None] / factors, tail).sum(axis=0) - len(residuals) * np.log(
            factors
        )
        # The belief is about the 95% band, which heavy tails would otherwise narrow or widen.
        fits -= (shifts + np.log(stdtrit(tail, 0.975) / 2.05)) ** 2 / (2 * 0.12**2) + 0.3 * rank
        scored.append((float(fits.max()), float(factors[fits.argmax()]), tail))
    return max(scored)


def left_out(posterior: Posterior, subjects: Array | None) -> Marginals:
    """Each row as predicted without it or, a tenth at a time, without its subject."""
    if subjects is None:
        return posterior.leave_one_out()
    mean, variance = np.zeros((2, len(subjects)))
    for fold in np.unique(subjects % 10):
        out = subjects % 10 == fold
        held, rest = posterior.data.take(out), posterior.prior.given(posterior.data.take(~out))
        found = rest.predict_y(held.X, 0.0 if held.y_error is None else held.y_error)
        mean[out], variance[out] = found.mean, found.variance
    return Marginals(mean, variance)


def width_from(posterior: Posterior, has_subjects: bool) -> Width:
    """If there are subjects, the last column of X numbers them."""
    X, subjects = (posterior.X[:, :-1], posterior.X[:, -1]) if has_subjects else (posterior.X, None)
    predicted = left_out(posterior, subjects)
    residuals = standardised_residuals(posterior.y, predicted)
    # Where errors are mostly not noise, neighbours' errors mirror each other, and that would pass
    # for a pattern in their size.
    is_noisy = np.median(posterior.prior.noise_variances(posterior.data) / predicted.variance) > 0.5
    rows = np.random.default_rng(0).permutation(len(X))[:MOST_FOR_UNEVEN]
    X, residuals, subjects = X[rows], residuals[rows], None if subjects is None else subjects[rows]
    # Rows of one subject tell little more than one row would.
    kin = 1 if subjects is None else len(subjects) / len(np.unique(subjects))
    even, factor, tail = best_t(residuals)
    if len(rows) < FEWEST_FOR_UNEVEN or np.ptp(residuals) == 0 or not (is_noisy or has_subjects):
        return Width(factor, tail)
    floor = 0.1 * np.quantile(residuals**2, 0.4) + 1e-12  # a lucky hit is no sign of less noise
    sizes = gpcore.fit(X, np.log(residuals**2 + floor)).posterior
    relative = np.exp(left_out(sizes, subjects).mean / 2)
    usual = float(np.sqrt(np.mean(np.minimum((residuals / relative) ** 2, 50))))
    uneven, its_factor, its_tail = best_t(residuals / relative, usual)
    if uneven - np.log(relative).sum() > even + WORTH * kin:
        return Width(its_factor, its_tail, sizes)
    return Width(factor, tail)
