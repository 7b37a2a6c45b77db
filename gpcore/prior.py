"""What exact and sparse models share: their parameters, and how they predict."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gpcore.arrays import Array, as_floats, as_inputs, read_only
from gpcore.data import Data, as_errors
from gpcore.gaussian import Gaussian, Marginals
from gpcore.kernels import Kernel, Sum
from gpcore.linalg import add_gram, column_squares, product, slices
from gpcore.pairs import matrix, symmetric_matrix
from gpcore.parameters import as_scale, as_theta

CHUNK = 2500  # points at a time, so that memory does not grow with their number


class Update(NamedTuple):
    """What data do to the prior at some points. Each matrix has a column for each point."""

    shift: Array  # added to the mean
    explained: Array  # V, where VᵀV comes off the covariance
    doubt: Array | None = None  # U, where a sparse model puts UᵀU back


class Predictor(ABC):
    """The prediction methods of every prior and posterior."""

    def predict_f(self, X_new: ArrayLike) -> Gaussian:
        """The function's values at new inputs."""
        return self._predict(self._inputs(X_new), None)

    def predict_y(self, X_new: ArrayLike, y_error: ArrayLike = 0.0) -> Gaussian:
        """New measurements: the function, plus the noise, plus any known error of their own."""
        X = self._inputs(X_new)
        is_plain = isinstance(y_error, float) and y_error == 0
        return self._predict(X, 0.0 if is_plain else as_errors(y_error, X_new, len(X)) ** 2)

    @abstractmethod
    def _inputs(self, X_new: ArrayLike) -> Array: ...

    @abstractmethod
    def _predict(self, X: Array, known_variance: Array | float | None) -> Gaussian:
        """Of measurements with this much variance besides the noise; of the function, for None."""


@dataclass(frozen=True, eq=False, repr=False)
class Prior(Predictor):
    """y = f(x) + ε, where f has this kernel and constant mean, and ε ~ N(0, noise_std²).

    A `trend` is a second kernel beside the first: the linear part that `fit` adds (RW §2.7).
    """

    kernel: Kernel
    noise_std: float = 0.1
    mean: float = 0.0
    trend: Kernel | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        if not isinstance(self.kernel, Kernel):
            raise TypeError(f"Expected a kernel such as SquaredExponential(), not {self.kernel!r}.")
        noiseless = np.isscalar(self.noise_std) and self.noise_std == 0
        noise_std = 0.0 if noiseless else as_scale(self.noise_std, "noise_std")
        object.__setattr__(self, "noise_std", noise_std)
        if not (isinstance(self.mean, float) and math.isfinite(self.mean)):
            mean = as_floats(self.mean, "mean")
            if mean.ndim:
                raise ValueError(f"mean must be one number, not an array of shape {mean.shape}.")
            object.__setattr__(self, "mean", float(mean))

    def condition(self, X: ArrayLike, y: ArrayLike, y_error: ArrayLike | None = None) -> Any:
        """The posterior, given one row of X for each measurement in y.

        `y_error` is each row's known standard deviation. Its square adds to that of `noise_std`.
        """
        return self.given(Data.of(X, y, y_error))

    @abstractmethod
    def given(self, data: Data) -> "Posterior":
        """`condition`, on data that have been checked."""

    @cached_property
    def covariance(self) -> Kernel:
        """That of f."""
        return Sum(parts=(self.kernel, self.trend)) if self.trend else self.kernel

    def noise_variances(self, data: Data) -> Array:
        known = np.zeros(len(data.y)) if data.y_error is None else data.y_error**2
        return known + self.noise_std**2

    @property
    def names(self) -> tuple[str, ...]:
        of_trend = [f"trend.{name}" for name in self.trend.names] if self.trend else []
        return (*self.kernel.names, *of_trend, "noise_std")

    @property
    def size(self) -> int:
        return self.covariance.size + 1

    @property
    def theta(self) -> Array:
        """The log of each parameter in `names`, held ones included."""
        log_noise = np.log(self.noise_std) if self.noise_std else -np.inf
        return np.append(self.covariance.theta, log_noise)

    @property
    def free(self) -> NDArray[np.bool_]:
        """For each entry of `theta`, whether a search may move it."""
        return ~np.array([*self.covariance.held, self.noise_std == 0])

    def with_theta(self, theta: ArrayLike) -> Self:
        logs, count = as_theta(theta, self), self.kernel.size
        of_kernel, of_trend, log_noise = logs[:count], logs[count:-1], logs[-1]
        kernel, trend = self.kernel.with_theta(of_kernel), self.trend
        trend = trend and trend.with_theta(of_trend)
        return replace(self, kernel=kernel, trend=trend, noise_std=math.exp(log_noise))

    def _inputs(self, X_new: ArrayLike) -> Array:
        X = as_inputs(X_new, "X_new")
        self.covariance.check_width(X.shape[1])
        return X

    def _predict(self, X: Array, known_variance: Array | float | None) -> Gaussian:
        return _gaussian(self, None, X, known_variance)

    def __repr__(self) -> str:
        settings = f"noise_std={self.noise_std:.4g}, mean={self.mean:.4g}"
        settings += f", trend={self.trend!r}" if self.trend else ""
        return f"{type(self).__name__}({self.kernel!r}, {settings})"


@dataclass(frozen=True, eq=False, repr=False)
class Posterior(Predictor):
    """A prior that has seen data."""

    prior: Prior
    data: Data
    evidence: float  # the log marginal likelihood or, for a sparse model, the bound on it

    @property
    def X(self) -> Array:
        return self.data.X

    @property
    def y(self) -> Array:
        return self.data.y

    def predict_mean(self, X_new: ArrayLike) -> Array:
        """`predict_f(X_new).mean`, without the variances, which are most of the work."""
        return self.prior.mean + self._shift(self._inputs(X_new))

    @abstractmethod
    def gradient(self) -> Array:
        """The derivatives of `evidence` in `prior.theta`."""

    @abstractmethod
    def leave_one_out(self) -> Marginals:
        """Each measurement as predicted from all the others, noise included."""

    @abstractmethod
    def _update(self, X: Array) -> Update: ...

    @abstractmethod
    def _shift(self, X: Array) -> Array:
        """What the data add to the prior's mean, at any number of points."""

    def _kernel_sum(self, centres: Array, weights: Array, X: Array) -> Array:
        """Σᵢ weightᵢ k(centreᵢ, x) at each x, which is the form of any one model's shift."""
        crosses = (matrix(self.prior.covariance, centres, X[r]) for r in slices(len(X), CHUNK))
        return np.concatenate([product(cross.values.T, weights) for cross in crosses])

    def _inputs(self, X_new: ArrayLike) -> Array:
        return self.data.like_inputs(X_new)

    def _predict(self, X: Array, known_variance: Array | float | None) -> Gaussian:
        return _gaussian(self.prior, self, X, known_variance)

    def __reduce__(self) -> tuple[object, tuple[object, ...]]:
        """A pickle holds the prior and the data; loading it conditions again."""
        return self.prior.given, (self.data,)

    def __repr__(self) -> str:
        return f"<{self.prior!r} conditioned on {len(self.y):,} rows>"


def _gaussian(
    prior: Prior, posterior: Posterior | None, X: Array, known_variance: Array | float | None
) -> Gaussian:
    mean, variance = np.full(len(X), prior.mean), prior.covariance.diagonal(X)[0]
    for rows in slices(len(X), CHUNK) if posterior else ():
        update = posterior._update(X[rows])  # type: ignore[union-attr]
        mean[rows] += update.shift  # RW 2.25
        variance[rows] -= column_squares(update.explained)  # RW 2.26
        if update.doubt is not None:
            variance[rows] += column_squares(update.doubt)
    variance = np.maximum(variance, 0)  # rounding can pass zero
    if known_variance is not None:
        variance += prior.noise_std**2 + known_variance
    return Gaussian(read_only(mean), read_only(variance), partial(_covariance, prior, posterior, X))


def _covariance(prior: Prior, posterior: Posterior | None, X: Array) -> Array:
    covariance = symmetric_matrix(prior.covariance, X).values
    if posterior:
        update = posterior._update(X)
        covariance = add_gram(covariance, -1, update.explained)  # RW 2.24
        if update.doubt is not None:
            covariance = add_gram(covariance, +1, update.doubt)
    return covariance
