"""Two classes: a latent GP f, P(later class) = σ(f), and Laplace's approximation (RW §3.4).

Labels are held as y = ±1. W is the diagonal of −∇∇ log p(y | f), and L Lᵀ = I + W^½ K W^½.
"""

from dataclasses import dataclass, field, replace
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import blas
from scipy.special import expit, log_expit, ndtr

from gpcore import linalg
from gpcore.arrays import Array, as_labels, check_dense_size, check_row_order, read_only
from gpcore.data import Data
from gpcore.fitting.beliefs import Belief
from gpcore.fitting.scales import typical_kernels
from gpcore.fitting.search import Search
from gpcore.kernels import Kernel, Matern52
from gpcore.optimizing import Result
from gpcore.pairs import Block, matrix, symmetric_matrix
from gpcore.prior import Posterior, Prior, Update

AMPLITUDE = 3.0  # typical of f: odds of 20 to 1
OWN_WIDTH = 0.3  # of one length scale's log; labels say little about each input on its own


@dataclass(frozen=True, eq=False, repr=False)
class GPClassifier(Prior):
    """The prior on f, which has zero mean and no noise: the link supplies the chance in a label.

    Where the classes are well apart the mode of f falls far short of its mean, and probabilities
    are timid. `recentred` keeps Laplace's covariance, and moves the Gaussian to where the pulls of
    the labels, averaged over it, balance that of the prior.
    """

    noise_std: float = field(default=0.0, kw_only=True)
    mean: float = field(default=0.0, init=False)
    recentred: bool = field(default=False, kw_only=True)
    classes: tuple[Any, ...] = field(default=(-1, 1), kw_only=True)

    def condition(self, X: ArrayLike, labels: ArrayLike) -> "LaplacePosterior":  # type: ignore[override]
        """The posterior, given one row of X for each label. There must be two classes."""
        classes, data = _labelled(X, labels)
        return replace(self, classes=classes).given(data)

    def given(self, data: Data) -> "LaplacePosterior":
        self.covariance.check_width(data.X.shape[1])
        K = symmetric_matrix(self.covariance, data.X, keep=True)
        a, root_W, L, height = _newton(K.values, data.y)
        evidence = height - float(np.log(L.diagonal()).sum())  # RW 3.32
        mode = read_only(_times(K.values, a))
        posterior = LaplacePosterior(self, data, evidence, mode, a, a, root_W, L, K)
        if not self.recentred:
            return posterior
        # Averaged over f's spread, σ(f) is about σ(κ · its mean) (MacKay, 1992).
        kappa = (1 + np.pi / 8 * posterior.predict_f(data.X).variance) ** -0.5
        return replace(posterior, _weights=_newton(K.values, kappa * data.y)[0])

    def __repr__(self) -> str:
        return f"GPClassifier({self.covariance!r}{', recentred=True' * self.recentred})"


def _newton(K: Array, y: Array) -> tuple[Array, Array, Array, float]:
    """RW algorithm 3.1. Gives a, W^½, L and the height Ψ at the mode, which is f = K a.

    A label of size κ < 1 counts as log σ(±κ f)/κ: the same pull when wrong, on a gentler slope.
    """
    a, f, kappa = np.zeros(len(y)), np.zeros(len(y)), np.abs(y)

    def height(a: Array, f: Array) -> float:
        return float((log_expit(y * f) / kappa - 0.5 * a * f).sum())  # RW 3.12

    for _ in range(200):
        root_W = np.sqrt(kappa * expit(y * f) * expit(-y * f))
        B = np.multiply(K, root_W, order="F")
        B *= root_W[:, None]
        linalg.diagonal_of(B)[:] += 1
        L = linalg.cholesky(B)
        uphill = np.sign(y) * expit(-y * f) - a  # RW 3.13
        z = linalg.solve(L, root_W * _times(K, uphill))
        step = uphill - root_W * linalg.solve(L, z, transpose=True)  # RW 3.18, less a
        move, here = _times(K, step), height(a, f)
        if np.abs(move).max() < 1e-7 * (1 + np.abs(f).max()):
            return a + step, root_W, L, here
        while height(a + step, f + move) < here - 1e-6:  # a full step can overshoot
            step, move = step / 2, move / 2
        a, f = a + step, f + move
        del B, L  # before the next is made
    raise linalg.SingularCovarianceError("Rounding hides the mode of f. Use a smaller amplitude.")


@dataclass(frozen=True, eq=False, repr=False)
class LaplacePosterior(Posterior):
    """A Gaussian about the `mode` of f. `predict_f` gives f, and `probability` the class."""

    prior: GPClassifier
    mode: Array
    _a: Array  # K⁻¹ mode
    _weights: Array  # K⁻¹ centre: the same, unless the Gaussian is recentred
    _root_W: Array
    _L: Array
    _K: Block

    @property
    def classes(self) -> tuple[Any, ...]:
        return self.prior.classes

    @property
    def log_marginal_likelihood(self) -> float:
        return self.evidence

    def probability(self, X_new: ArrayLike) -> Array:
        """That each point is of the later class, `classes[1]` (RW 3.25)."""
        f = self.predict_f(X_new)
        return mean_logistic(f.mean, f.variance)

    def gradient(self) -> Array:
        """RW algorithm 5.1, as weights on ∂K/∂θ. The last entry, for the noise, is zero."""
        R = linalg.inverse_minus_outer(self._L, np.zeros(len(self.y)))  # B⁻¹, so far
        # The mode moves with θ too. Its pull is ½ var(f) ∇³ log p, and W var(f) = 1 − diag B⁻¹.
        pull = 0.5 * (1 - R.diagonal()) * np.tanh(self.mode / 2)  # RW 5.23
        R *= self._root_W
        R *= self._root_W[:, None]  # (K + W⁻¹)⁻¹
        u = pull - _times(R, _times(self._K.values, pull))  # RW 5.24
        weights = blas.dsyr2(-1.0, self._a, self._a / 2 + u, a=R, lower=True, overwrite_a=True)
        return -0.5 * np.array([*self._K.gradient(weights), 0.0])  # RW 5.22

    def _update(self, X: Array) -> Update:
        """RW algorithm 3.2."""
        cross = matrix(self.prior.covariance, self.X, X).values
        shift = linalg.product(cross.T, self._weights)  # RW 3.21
        return Update(shift, linalg.whiten(self._L, self._root_W[:, None] * cross))  # RW 3.24

    def _shift(self, X: Array) -> Array:
        return self._kernel_sum(self.X, self._weights, X)

    def predict_y(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("A label is not a Gaussian measurement. Use probability(X_new).")

    leave_one_out = predict_y


class ClassifierResult(Result):
    posterior: LaplacePosterior


def fit_classifier(
    X: ArrayLike, labels: ArrayLike, kernel: Kernel | None = None
) -> ClassifierResult:
    """A model of two classes, of any type, with `fit`'s weak priors and its search.

    `kernel` gives the form. With none, it is Matérn 5/2 with one length scale per input. The
    result is `recentred`, unless the kernel holds every parameter and there is nothing to fit.
    """
    classes, data = _labelled(X, labels)
    form = GPClassifier(Matern52(1.0, np.ones(data.X.shape[1])) if kernel is None else kernel)
    form.kernel.check_width(data.X.shape[1])
    if not form.free.any():
        return ClassifierResult(replace(form, classes=classes).given(data), True, form.theta[None])
    beliefs = [
        Belief.around(GPClassifier(typical, classes=classes), data.X, lengthscale=OWN_WIDTH)
        for typical in typical_kernels(form.kernel, data, AMPLITUDE)
    ]
    search = Search(data, np.random.default_rng(0), is_default=False)
    result = search.run(beliefs, form.kernel, restarts=1)[1]
    final = GPClassifier(result.posterior.prior.kernel, classes=classes, recentred=True)
    return ClassifierResult(final.given(data), result.converged, result.path, (), result.rivals)


def mean_logistic(mean: Array, variance: Array) -> Array:
    """The average of σ(f) over a Gaussian f, to 1e-9 however wide that is.

    σ(f) is the average of Φ(f / 2k) over Kolmogorov's distribution of k (Stefanski,
    1990), and a Gaussian average of Φ has a closed form.
    """
    k, j = np.geomspace(0.2, 6, 30), np.arange(1, 40)[:, None]
    weights = k**2 * (-((-1) ** j) * j**2 * np.exp(-2 * j**2 * k**2)).sum(axis=0)  # per log k
    terms = (w * ndtr(mean / np.sqrt(variance + 4 * k**2)) for w, k in zip(weights, k, strict=True))
    return np.clip(sum(terms) / weights.sum(), linalg.EPS, 1 - linalg.EPS)


def _labelled(X: ArrayLike, labels: ArrayLike) -> tuple[tuple[Any, ...], Data]:
    classes, signs = as_labels(labels)
    data = Data.of(X, signs)
    check_row_order(X, labels, "labels")
    check_dense_size(len(signs), "A classifier", "Fit it to a random sample of the rows.")
    return classes, data


def _times(K: Array, v: Array) -> Array:
    return blas.dsymv(1.0, K, v, lower=True)
