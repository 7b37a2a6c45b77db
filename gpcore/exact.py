"""Exact regression: RW algorithm 2.1. K is the covariance of the measurements, noise included."""

from dataclasses import dataclass

import numpy as np

from gpcore import linalg
from gpcore.arrays import Array, check_dense_size
from gpcore.data import Data
from gpcore.gaussian import LOG_2PI, Marginals
from gpcore.pairs import Block, matrix, symmetric_matrix
from gpcore.prior import Posterior, Prior, Update


class GP(Prior):
    """A Gaussian process prior with Gaussian noise. Immutable: `with_theta` makes a new one."""

    def given(self, data: Data) -> "ExactPosterior":
        check_dense_size(n := len(data.y))
        self.covariance.check_width(data.X.shape[1])
        K = symmetric_matrix(self.covariance, data.X, keep=True)
        linalg.diagonal_of(K.values)[:] += self.noise_variances(data)
        largest, residual = K.values.diagonal().max(), data.y - self.mean

        L = linalg.cholesky(K.values)
        z = linalg.solve(L, residual)
        alpha = linalg.solve(L, z, transpose=True)  # K⁻¹(y − mean)
        linalg.check_digits(largest, alpha, residual)

        data_fit = -0.5 * float((z * z).sum())
        complexity = -float(np.log(L.diagonal()).sum())
        evidence = data_fit + complexity - 0.5 * n * LOG_2PI  # RW 2.30
        return ExactPosterior(self, data, evidence, data_fit, complexity, L, alpha, K)


@dataclass(frozen=True, eq=False, repr=False)
class ExactPosterior(Posterior):
    data_fit: float  # −½ yᵀK⁻¹y
    complexity: float  # −½ log det K
    _L: Array
    _alpha: Array
    _K: Block  # for its gradient function; L has taken the place of its values

    @property
    def log_marginal_likelihood(self) -> float:
        return self.evidence

    def gradient(self) -> Array:
        W = linalg.inverse_minus_outer(self._L, self._alpha)  # K⁻¹ − ααᵀ
        by_noise = 2 * self.prior.noise_std**2 * W.trace()  # since ∂K/∂ln σn = 2σn²I
        return -0.5 * np.array([*self._K.gradient(W), by_noise])  # RW 5.9: −½ sum(W ∘ ∂K/∂θ)

    def leave_one_out(self) -> Marginals:
        variance = 1 / linalg.inverse_diagonal(self._L)  # RW 5.12
        return Marginals(self.y - self._alpha * variance, variance)

    def _update(self, X: Array) -> Update:
        cross = matrix(self.prior.covariance, self.X, X).values
        shift = linalg.product(cross.T, self._alpha)  # RW 2.25
        return Update(shift, explained=linalg.whiten(self._L, cross))  # L⁻¹k, for RW 2.26

    def _shift(self, X: Array) -> Array:
        return self._kernel_sum(self.X, self._alpha, X)
