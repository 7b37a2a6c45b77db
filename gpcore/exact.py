"""Exact regression: RW algorithm 2.1. K is the covariance of the measurements, noise included."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import blas

from gpcore import linalg
from gpcore.arrays import Array, as_data, check_dense_size
from gpcore.gaussian import LOG_2PI, Marginals
from gpcore.kernels.base import Gradient
from gpcore.prior import Posterior, Prior, Update


class GP(Prior):
    """A Gaussian process prior with Gaussian noise. Immutable: `with_theta` makes a new one."""

    def condition(self, X: ArrayLike, y: ArrayLike) -> "ExactPosterior":
        X, y = as_data(X, y)
        check_dense_size(len(y))
        self.kernel.check_width(X.shape[1])
        K, of_kernel = self.kernel.triangle(X, keep=True)
        linalg.diagonal(K)[:] += self.noise_std**2
        largest = K.diagonal().max()
        L = linalg.cholesky(K)
        residual = y - self.mean
        z = linalg.solve(L, residual)
        alpha = linalg.solve(L, z, transpose=True)  # K⁻¹(y − mean)
        # A prediction sums terms kα. If they are huge and cancel, rounding decides the answer.
        if linalg.EPS * largest * np.abs(alpha).max() > 1e-5 * np.abs(residual).max():
            raise linalg.SingularCovarianceError
        data_fit, complexity = -0.5 * float((z * z).sum()), -float(np.log(L.diagonal()).sum())
        evidence = data_fit + complexity - 0.5 * len(y) * LOG_2PI  # RW 2.30
        return ExactPosterior(self, X, y, evidence, data_fit, complexity, L, alpha, of_kernel)


@dataclass(frozen=True, eq=False, repr=False)
class ExactPosterior(Posterior):
    data_fit: float  # −½ yᵀK⁻¹y
    complexity: float  # −½ log det K
    _L: Array
    _alpha: Array
    _kernel_gradient: Gradient

    @property
    def log_marginal_likelihood(self) -> float:
        return self.evidence

    def gradient(self) -> Array:
        # RW 5.9: ∂L/∂θ = −½ sum(W ∘ ∂K/∂θ), where W = K⁻¹ − ααᵀ.
        W = linalg.inverse_from_cholesky(self._L)
        W = blas.dsyr(-1.0, self._alpha, a=W, lower=True, overwrite_a=True)
        by_noise = W.trace() * self.prior.noise_std**2
        linalg.diagonal(W)[:] *= 0.5  # one triangle is half the sum, if it has half the diagonal
        return -np.array([*self._kernel_gradient(W), by_noise])

    def leave_one_out(self) -> Marginals:
        variance = 1 / linalg.column_squares(linalg.invert_triangle(self._L))  # RW 5.12
        return Marginals(self.y - self._alpha * variance, variance)

    def _update(self, X: Array) -> Update:
        cross = self.prior.kernel.matrix(self.X, X)[0]
        shift = linalg.product(cross.T, self._alpha)  # RW 2.25
        return shift, [(-1, linalg.whiten(self._L, cross))]  # RW 2.26
