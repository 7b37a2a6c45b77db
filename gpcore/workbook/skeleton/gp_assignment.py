"""Gaussian process regression: Tasks 1 to 7, in one file.

Replace each `raise NotImplementedError` with your code, in NumPy and SciPy, without gpcore.
Chapters 2, 4 and 5 of the workbook explain the tasks. To see what is right and what is not:

    gpcore check gp_assignment.py

Throughout, params = [ln σf, ln ℓ, ln σn]. X is (n, d) and y is a column, (n, 1); Xa and ya are
the m test inputs and targets. Keep the names and the order of the arguments. Add helpers freely.
"""

import numpy as np
import scipy.linalg
import scipy.optimize  # noqa: F401 (for your answers)
from numpy.typing import NDArray

Array = NDArray[np.float64]


def loadData(path: str) -> tuple[Array, Array, Array, Array]:
    """X_train, y_train, X_test, y_test: every column standardised, every fourth row for testing."""
    table = np.loadtxt(path)
    table = (table - table.mean(axis=0)) / table.std(axis=0)
    is_test = np.arange(len(table)) % 4 == 0
    train, test = table[~is_test], table[is_test]
    return train[:, :-1], train[:, -1:], test[:, :-1], test[:, -1:]


def multivariateGaussianDraw(mean: Array, cov: Array) -> Array:
    """Task 1 (10 marks). One draw, (n,), from N(mean, cov), made with `np.random`."""
    raise NotImplementedError


class RadialBasisFunction:
    """k(xp, xq) = σf² exp(−‖xp − xq‖² / (2ℓ²)) + σn² δpq."""

    def __init__(self, params: Array) -> None:
        self.setParams(params)

    def setParams(self, params: Array) -> None:
        self.ln_sigma_f, self.ln_length_scale, self.ln_sigma_n = params
        self.sigma2_f = np.exp(2 * self.ln_sigma_f)
        self.length_scale = np.exp(self.ln_length_scale)
        self.sigma2_n = np.exp(2 * self.ln_sigma_n)

    def getParams(self) -> Array:
        """ln σf, ln ℓ, ln σn."""
        return np.array([self.ln_sigma_f, self.ln_length_scale, self.ln_sigma_n])

    def getParamsExp(self) -> Array:
        """σf², ℓ, σn². The first and the last are variances already."""
        return np.array([self.sigma2_f, self.length_scale, self.sigma2_n])

    def covMatrix(self, X: Array, Xa: Array | None = None) -> Array:
        """Task 2 (20 marks). The (n, n) covariance of the rows of X.

        With Xa, the joint matrix of X's rows and then Xa's, with noise on its whole diagonal.
        """
        raise NotImplementedError


class GaussianProcessRegression:
    """A zero-mean Gaussian process with the covariance k, and its training data."""

    def __init__(self, X: Array, y: Array, k: RadialBasisFunction) -> None:
        self.X, self.y, self.k = X, y, k
        self.n = len(X)
        self.K = self.KMat(X)

    def KMat(self, X: Array, params: Array | None = None) -> Array:
        """Compute and store the covariance of X, after changing to `params` if they are given."""
        if params is not None:
            self.k.setParams(params)
        self.K = self.k.covMatrix(X)
        return self.K

    def predict(self, Xa: Array) -> tuple[Array, Array]:
        """Task 3 (25 marks). The posterior mean, (m, 1), and covariance, (m, m), of f at Xa."""
        raise NotImplementedError

    def logMarginalLikelihood(self, params: Array | None = None) -> float:
        """Task 4 (5 marks). The negative log marginal likelihood."""
        self.KMat(self.X, params)
        raise NotImplementedError

    def gradLogMarginalLikelihood(self, params: Array | None = None) -> Array:
        """Task 5 (25 marks). The gradient of Task 4's value in the three log parameters, (3,)."""
        self.KMat(self.X, params)
        raise NotImplementedError

    def optimize(self, params: Array, disp: bool = True) -> Array:
        """Task 6 (5 marks). The log parameters that BFGS reaches from these, on Tasks 4 and 5."""
        raise NotImplementedError

    def mse(self, ya: Array, fbar: Array) -> float:
        """Task 7 (5 marks). The mean of (y − f̄)². Both arguments are columns."""
        raise NotImplementedError

    def msll(self, ya: Array, fbar: Array, cov: Array) -> float:
        """Task 7 (5 marks). The mean of ½ log(2πσ²) + (y − f̄)² / (2σ²), with σ² = var f + σn²."""
        raise NotImplementedError
