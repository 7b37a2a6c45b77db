"""What exact and sparse models share: their parameters, and how they predict."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import partial
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gpcore.arrays import Array, as_floats, as_inputs, read_only
from gpcore.gaussian import Gaussian, Marginals
from gpcore.kernels import Kernel
from gpcore.linalg import add_gram, column_squares, slices
from gpcore.parameters import as_scale, as_theta

CHUNK = 2500  # points at a time, so that memory does not grow with their number

# What data do to the prior: shift its mean, and add sign · VᵀV to its covariance per (sign, V).
Update: TypeAlias = tuple[Array | float, list[tuple[int, Array]]]


class Predictor(ABC):
    """The prediction methods of every prior and posterior."""

    @abstractmethod
    def _model(self) -> tuple["Prior", int | None]:
        """The prior, and the number of inputs if it is settled."""

    @abstractmethod
    def _update(self, X: Array) -> Update: ...

    def predict_f(self, X_new: ArrayLike) -> Gaussian:
        """The function's values at new inputs."""
        return self._predict(X_new, noisy=False)

    def predict_y(self, X_new: ArrayLike) -> Gaussian:
        """New measurements at new inputs: the function plus independent noise."""
        return self._predict(X_new, noisy=True)

    def _predict(self, X_new: ArrayLike, noisy: bool) -> Gaussian:
        prior, width = self._model()
        X = as_inputs(X_new, "X_new", width)
        prior.kernel.check_width(X.shape[1])
        mean, variance = np.full(len(X), prior.mean), prior.kernel.diagonal(X)[0]
        for rows in slices(len(X), CHUNK):
            shift, terms = self._update(X[rows])
            mean[rows] += shift
            for sign, V in terms:
                variance[rows] += sign * column_squares(V)
        variance = np.maximum(variance, 0) + noisy * prior.noise_std**2  # rounding can pass zero
        return Gaussian(read_only(mean), read_only(variance), partial(self._covariance, X))

    def _covariance(self, X: Array) -> Array:
        triangle = self._model()[0].kernel.triangle(X)[0]
        for sign, V in self._update(X)[1]:
            triangle = add_gram(triangle, sign, V)
        return triangle


@dataclass(frozen=True, eq=False, repr=False)
class Prior(Predictor):
    """y = f(x) + ε, where f has this kernel and constant mean, and ε ~ N(0, noise_std²)."""

    kernel: Kernel
    noise_std: float = 0.1
    mean: float = 0.0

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

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.kernel.names, "noise_std")

    @property
    def theta(self) -> Array:
        """The log of each parameter in `names`, held ones included."""
        return np.append(self.kernel.theta, np.log(self.noise_std) if self.noise_std else -np.inf)

    @property
    def free(self) -> NDArray[np.bool_]:
        """For each entry of `theta`, whether a search may move it."""
        return ~np.array([*self.kernel.held, self.noise_std == 0])

    def with_theta(self, theta: ArrayLike) -> Self:
        logs = as_theta(theta, self.names)
        return replace(self, kernel=self.kernel.with_theta(logs[:-1]), noise_std=np.exp(logs[-1]))

    @abstractmethod
    def condition(self, X: ArrayLike, y: ArrayLike) -> "Posterior":
        """The posterior, given one row of X for each measurement in y."""

    def _model(self) -> tuple["Prior", int | None]:
        return self, None

    def _update(self, X: Array) -> Update:
        return 0.0, []

    def __repr__(self) -> str:
        settings = f"noise_std={self.noise_std:.4g}, mean={self.mean:.4g}"
        return f"{type(self).__name__}({self.kernel!r}, {settings})"


@dataclass(frozen=True, eq=False, repr=False)
class Posterior(Predictor):
    """A prior that has seen data."""

    prior: Prior
    X: Array
    y: Array
    evidence: float  # what a search maximises: the log marginal likelihood, or the bound on it

    @abstractmethod
    def gradient(self) -> Array:
        """The derivatives of `evidence` in `prior.theta`."""

    @abstractmethod
    def leave_one_out(self) -> Marginals:
        """Each measurement as predicted from all the others, noise included."""

    def _model(self) -> tuple[Prior, int | None]:
        return self.prior, self.X.shape[1]

    def __reduce__(self) -> tuple[object, tuple[Array, Array]]:
        """A pickle holds the prior and the data; loading it conditions again."""
        return self.prior.condition, (self.X, self.y)

    def __repr__(self) -> str:
        return f"<{self.prior!r} conditioned on {len(self.y):,} rows>"
