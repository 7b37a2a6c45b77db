"""Regression through m inducing points Z, with the bound of Titsias (2009).

With Q = Kxz Kzz⁻¹ Kzx, and the rows' noise variances on the diagonal of N, the log marginal
likelihood is at least

    log N(y | mean, Q + N) − ½ trace(N⁻¹ (Kxx − Q)).

Below, L Lᵀ = Kzz and V = L⁻¹Kzx, so that Q = VᵀV; and B = I + V N⁻¹ Vᵀ. The rows go by in chunks:
time grows as n m², and memory as m².
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from gpcore import linalg
from gpcore.arrays import Array, Seed, as_inputs, check_columns, check_count, check_dense_size
from gpcore.data import Data
from gpcore.gaussian import LOG_2PI, Marginals
from gpcore.kernels import Kernel
from gpcore.linalg import product
from gpcore.pairs import matrix, symmetric_matrix
from gpcore.prior import CHUNK, Posterior, Prior, Update

# The inducing values carry this much noise, as a share of their variance, so that points may
# coincide. That is a valid choice of inducing variables: the bound remains a bound.
INDUCING_NOISE = 1e-11
POOL = 10_000  # the greedy choice looks at this many rows at most


@dataclass(frozen=True, eq=False, repr=False)
class SparseGP(Prior):
    """The same prior as `GP`, conditioned approximately through the rows of `inducing`."""

    inducing: Array = field(kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        if np.ndim(self.inducing) == 0:
            raise ValueError("inducing must be the points; fit(X, y, inducing=m) takes a count.")
        object.__setattr__(self, "inducing", as_inputs(self.inducing, "inducing"))
        check_inducing_count(len(self.inducing))

    def given(self, data: Data) -> "SparsePosterior":
        kernel, Z, X = self.covariance, self.inducing, data.X
        check_columns(X, "X", Z.shape[1])
        kernel.check_width(X.shape[1])
        noise, residual = self.noise_variances(data), data.y - self.mean
        if noise.min() == 0:
            raise ValueError("A sparse model needs noise_std > 0: the bound divides by it.")
        Kzz = symmetric_matrix(kernel, Z).values
        linalg.diagonal_of(Kzz)[:] += INDUCING_NOISE * (Kzz.diagonal().max() or 1.0)
        L = linalg.cholesky(Kzz)

        B, projected, unexplained = np.zeros_like(L), np.zeros(len(Z)), kernel.diagonal(X)[0]
        for rows in linalg.slices(len(X), CHUNK):
            V = linalg.whiten(L, matrix(kernel, Z, X[rows]).values)
            unexplained[rows] -= linalg.column_squares(V)  # the diagonal of Kxx − Q
            projected += product(V, residual[rows] / noise[rows])
            V *= noise[rows] ** -0.5
            B = linalg.add_gram(B, 1.0, V.T)
        linalg.diagonal_of(B)[:] += 1
        LB = linalg.cholesky(B)

        c = linalg.solve(LB, projected)
        data_fit = (residual**2 / noise).sum() - (c * c).sum()  # Woodbury's identity
        log_det = np.log(noise).sum() + 2 * np.log(LB.diagonal()).sum()
        bound = -0.5 * (data_fit + log_det + len(X) * LOG_2PI + (unexplained / noise).sum())
        weights = linalg.solve(LB, c, transpose=True)  # the posterior mean is Vᵀ weights
        return SparsePosterior(self, data, float(bound), L, LB, weights, unexplained)

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, inducing=<{len(self.inducing)} points>)"


@dataclass(frozen=True, eq=False, repr=False)
class SparsePosterior(Posterior):
    prior: SparseGP
    _L: Array
    _LB: Array
    _weights: Array
    _unexplained: Array

    @property
    def evidence_bound(self) -> float:
        return self.evidence

    @property
    def _beta(self) -> Array:
        """The mean is Kxz β."""
        return linalg.solve(self._L, self._weights, transpose=True)

    def gradient(self) -> Array:
        prior, noise = self.prior, self.prior.noise_variances(self.data)
        kernel, Z, beta = prior.covariance, prior.inducing, self._beta
        identity, L_inv = np.eye(len(Z)), linalg.invert_triangle(self._L)
        LB_inv = linalg.invert_triangle(self._LB)
        gain = identity - product(LB_inv.T, LB_inv)  # I − B⁻¹

        # The bound meets the kernel in three places; each gets its weights ∂bound/∂K.
        inner = gain + identity - product(self._LB, self._LB.T)
        Wzz = 0.5 * (product(L_inv.T, product(inner, L_inv)) - np.outer(beta, beta))
        Wzz[(kernel.diagonal(Z)[0].argmax(),) * 2] += INDUCING_NOISE * Wzz.trace()
        by_kernel = np.array(matrix(kernel, Z, Z, keep=True).gradient(Wzz))
        by_kernel += kernel.diagonal(self.X)[1](-0.5 / noise)

        # Folding the second L⁻¹ into `transfer` would save a solve, and square its rounding error.
        transfer, doubt = product(L_inv.T, gain), np.zeros(len(noise))
        error = self.y - prior.mean
        for rows in linalg.slices(len(noise), CHUNK):
            Kzx = matrix(kernel, Z, self.X[rows], keep=True)
            V = linalg.whiten(self._L, Kzx.values)
            error[rows] -= product(V.T, self._weights)
            Wzx = linalg.add_outer(product(transfer, V), beta, error[rows])
            Wzx /= noise[rows]
            by_kernel += Kzx.gradient(Wzx)
            if self.data.y_error is not None:
                doubt[rows] = linalg.column_squares(linalg.whiten(self._LB, V))
            del Kzx, V, Wzx  # before the next chunk's are made
        if self.data.y_error is None:  # then only the sum matters, and it is known
            doubt += gain.trace() * noise / len(noise)
        by_variance = 0.5 * ((error**2 + self._unexplained + doubt) / noise - 1) / noise
        return np.append(by_kernel, 2 * prior.noise_std**2 * by_variance.sum())

    def leave_one_out(self) -> Marginals:
        # The mean is a ridge regression on V, so leaving a row out divides by 1 − its leverage.
        noise, f = self.prior.noise_variances(self.data), self.predict_f(self.X)
        unexplained = np.maximum(self._unexplained, 0)
        kept = 1 - (f.variance - unexplained) / noise
        return Marginals(self.y - (self.y - f.mean) / kept, unexplained + noise / kept)

    def _update(self, X: Array) -> Update:
        V = linalg.whiten(self._L, matrix(self.prior.covariance, self.prior.inducing, X).values)
        doubt = linalg.whiten(self._LB, V.copy())
        return Update(product(V.T, self._weights), explained=V, doubt=doubt)

    def _shift(self, X: Array) -> Array:
        return self._kernel_sum(self.prior.inducing, self._beta, X)


def check_inducing_count(count: int) -> None:
    check_count(count, "The number of inducing points")
    check_dense_size(count, "Conditioning", "Use fewer inducing points.")


def choose_inducing(
    kernel: Kernel, X: ArrayLike, count: int, rng: Seed = 0, enough: float = 0.0
) -> Array:
    """Up to `count` rows of X, each the least well explained by those before: pivoted Cholesky.

    It stops early when nothing is left to explain, or the mean variance left is below `enough`.
    """
    check_inducing_count(count)
    X = as_inputs(X)
    kernel.check_width(X.shape[1])
    if len(X) > POOL:
        X = X[np.random.default_rng(rng).choice(len(X), POOL, replace=False)]
    unexplained = kernel.diagonal(X)[0]
    negligible = INDUCING_NOISE * unexplained.max()
    V, chosen = np.zeros((min(count, len(X)), len(X))), []
    for j in range(len(V)):
        chosen.append(best := int(unexplained.argmax()))
        V[j] = kernel.block(X[[best]], X)[0][0] - product(V[: j + 1].T, V[: j + 1, best])
        V[j] /= np.sqrt(unexplained[best]) or 1.0
        unexplained -= V[j] ** 2
        if unexplained.max() <= negligible or unexplained.mean() < enough:
            break
    return X[chosen]
