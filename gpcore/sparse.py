"""Regression through m inducing points Z, with the bound of Titsias (2009).

With Q = Kxz Kzz⁻¹ Kzx and noise variance σ², the log marginal likelihood is at least

    log N(y | mean, Q + σ²I) − trace(Kxx − Q) / (2σ²).

Below, L Lᵀ = Kzz and V = L⁻¹Kzx, so that Q = VᵀV; and B = I + V Vᵀ/σ². The rows go by in chunks:
time grows as n m², and memory as m².
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import blas

from gpcore import linalg
from gpcore.arrays import Array, Seed, as_data, as_inputs, check_count, check_dense_size
from gpcore.gaussian import LOG_2PI, Marginals
from gpcore.kernels import Kernel
from gpcore.linalg import product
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
        if self.noise_std == 0:
            raise ValueError("A sparse model needs noise_std > 0: the bound divides by it.")

    def condition(self, X: ArrayLike, y: ArrayLike) -> "SparsePosterior":
        X, y = as_data(as_inputs(X, "X", self.inducing.shape[1]), y)
        self.kernel.check_width(X.shape[1])
        Z, noise, residual = self.inducing, self.noise_std**2, y - self.mean
        Kzz = self.kernel.triangle(Z)[0]
        linalg.diagonal(Kzz)[:] += INDUCING_NOISE * (Kzz.diagonal().max() or 1.0)
        L = linalg.cholesky(Kzz)

        B, projected = np.zeros_like(L), np.zeros(len(Z))
        for rows in linalg.slices(len(y), CHUNK):
            V = linalg.whiten(L, self.kernel.matrix(Z, X[rows])[0])
            B = linalg.add_gram(B, 1 / noise, V.T)
            projected += product(V, residual[rows])
        lost = self.kernel.diagonal(X)[0].sum() / noise - B.trace()  # trace(Kxx − Q)/σ²
        linalg.diagonal(B)[:] += 1
        LB = linalg.cholesky(B)

        c = linalg.solve(LB, projected / noise)
        data_fit = (residual**2).sum() / noise - (c * c).sum()  # Woodbury's identity
        log_det = len(y) * np.log(noise) + 2 * np.log(LB.diagonal()).sum()
        bound = float(-0.5 * (data_fit + log_det + len(y) * LOG_2PI + lost))
        weights = linalg.solve(LB, c, transpose=True)  # the posterior mean is Vᵀ weights
        return SparsePosterior(self, X, y, bound, L, LB, weights, float(lost))

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, inducing=<{len(self.inducing)} points>)"


@dataclass(frozen=True, eq=False, repr=False)
class SparsePosterior(Posterior):
    prior: SparseGP
    _L: Array
    _LB: Array
    _weights: Array
    _lost: float

    @property
    def evidence_bound(self) -> float:
        return self.evidence

    def gradient(self) -> Array:
        kernel, Z, noise = self.prior.kernel, self.prior.inducing, self.prior.noise_std**2
        identity, L_inv = np.eye(len(Z)), linalg.invert_triangle(self._L)
        LB_inv = linalg.invert_triangle(self._LB)
        gain = identity - product(LB_inv.T, LB_inv)  # I − B⁻¹
        beta = linalg.solve(self._L, self._weights, transpose=True)  # the mean is Kxz β

        # The bound meets the kernel in three places; each gets its weights ∂bound/∂K.
        inner = gain + identity - product(self._LB, self._LB.T)
        Wzz = 0.5 * (product(L_inv.T, product(inner, L_inv)) - np.outer(beta, beta))
        Wzz[(kernel.diagonal(Z)[0].argmax(),) * 2] += INDUCING_NOISE * Wzz.trace()
        gradient = np.array(kernel.matrix(Z, Z, keep=True)[1](Wzz))
        gradient += kernel.diagonal(self.X)[1](np.full(len(self.y), -0.5 / noise))

        # Folding the second L⁻¹ into `transfer` would save a solve, and square its rounding error.
        transfer, misfit = product(L_inv.T, gain) / noise, 0.0
        for rows in linalg.slices(len(self.y), CHUNK):
            Kzx, of_kernel = kernel.matrix(Z, self.X[rows], keep=True)
            V = linalg.whiten(self._L, Kzx)
            error = self.y[rows] - self.prior.mean - product(V.T, self._weights)
            Wzx = blas.dger(1 / noise, error, beta, a=product(transfer, V).T, overwrite_a=True).T
            gradient += of_kernel(Wzx)
            misfit += (error**2).sum() / noise
            del Kzx, of_kernel, V, Wzx  # before the next chunk's are made
        return np.append(gradient, misfit + self._lost + gain.trace() - len(self.y))

    def leave_one_out(self) -> Marginals:
        # The mean is a ridge regression on V, so leaving a row out divides by 1 − its leverage.
        noise, error = self.prior.noise_std**2, self.y - self.prior.mean
        unexplained, kept = self.prior.kernel.diagonal(self.X)[0], np.ones(len(self.y))
        for rows in linalg.slices(len(self.y), CHUNK):
            shift, [(_, explained), (_, doubt)] = self._update(self.X[rows])
            error[rows] -= shift
            unexplained[rows] -= linalg.column_squares(explained)
            kept[rows] -= linalg.column_squares(doubt) / noise
        return Marginals(self.y - error / kept, np.maximum(unexplained, 0) + noise / kept)

    def _update(self, X: Array) -> Update:
        V = linalg.whiten(self._L, self.prior.kernel.matrix(self.prior.inducing, X)[0])
        # Remove all that the inducing values explain, then restore our doubt about them.
        return product(V.T, self._weights), [(-1, V), (+1, linalg.whiten(self._LB, V.copy()))]


def check_inducing_count(count: int) -> None:
    check_count(count, "The number of inducing points")
    check_dense_size(count, "Conditioning", "Use fewer inducing points.")


def choose_inducing(kernel: Kernel, X: ArrayLike, count: int, rng: Seed = 0) -> Array:
    """Up to `count` rows of X, each the least well explained by those before: pivoted Cholesky.

    It stops early when nothing is left to explain.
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
        if unexplained.max() <= negligible:
            break
    return X[chosen]
