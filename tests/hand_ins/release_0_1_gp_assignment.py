"""A finished hand-in on the skeleton of release 0.1. Do not update it: it must stay markable."""

import numpy as np
import scipy.optimize
from numpy.typing import NDArray

Array = NDArray[np.float64]


def loadData(path: str) -> tuple[Array, Array, Array, Array]:
    table = np.loadtxt(path)
    table = (table - table.mean(axis=0)) / table.std(axis=0)
    is_test = np.arange(len(table)) % 4 == 0
    train, test = table[~is_test], table[is_test]
    return train[:, :-1], train[:, -1:], test[:, :-1], test[:, -1:]


def multivariateGaussianDraw(mean: Array, cov: Array) -> Array:
    return np.random.multivariate_normal(np.ravel(mean), cov)


def squared_distances(X):
    return ((X[:, None] - X) ** 2).sum(axis=2)


class RadialBasisFunction:
    def __init__(self, params: Array) -> None:
        self.setParams(params)

    def setParams(self, params: Array) -> None:
        self.ln_sigma_f, self.ln_length_scale, self.ln_sigma_n = params
        self.sigma2_f = np.exp(2 * self.ln_sigma_f)
        self.length_scale = np.exp(self.ln_length_scale)
        self.sigma2_n = np.exp(2 * self.ln_sigma_n)

    def getParams(self) -> Array:
        return np.array([self.ln_sigma_f, self.ln_length_scale, self.ln_sigma_n])

    def getParamsExp(self) -> Array:
        return np.array([self.sigma2_f, self.length_scale, self.sigma2_n])

    def covMatrix(self, X: Array, Xa: Array | None = None) -> Array:
        rows = X if Xa is None else np.vstack([X, Xa])
        C = self.sigma2_f * np.exp(-squared_distances(rows) / (2 * self.length_scale**2))
        return C + self.sigma2_n * np.eye(len(rows))


class GaussianProcessRegression:
    def __init__(self, X: Array, y: Array, k: RadialBasisFunction) -> None:
        self.X, self.y, self.k = X, y, k
        self.n = len(X)
        self.K = self.KMat(X)

    def KMat(self, X: Array, params: Array | None = None) -> Array:
        if params is not None:
            self.k.setParams(params)
        self.K = self.k.covMatrix(X)
        return self.K

    def predict(self, Xa: Array) -> tuple[Array, Array]:
        joint, n = self.k.covMatrix(self.X, Xa), self.n
        gain = joint[n:, :n] @ np.linalg.inv(self.K)
        test = joint[n:, n:] - self.k.sigma2_n * np.eye(len(Xa))
        return gain @ self.y, test - gain @ joint[:n, n:]

    def logMarginalLikelihood(self, params: Array | None = None) -> float:
        self.KMat(self.X, params)
        fit = self.y.T @ np.linalg.solve(self.K, self.y)
        return (fit.item() + np.linalg.slogdet(2 * np.pi * self.K)[1]) / 2

    def gradLogMarginalLikelihood(self, params: Array | None = None) -> Array:
        self.KMat(self.X, params)
        a = np.linalg.solve(self.K, self.y)
        W = np.linalg.inv(self.K) - a @ a.T
        noise = self.k.sigma2_n * np.eye(self.n)
        by_length = self.K * squared_distances(self.X) / self.k.length_scale**2
        return np.array([(W * D).sum() for D in (self.K - noise, by_length / 2, noise)])

    def optimize(self, params: Array, disp: bool = True) -> Array:
        value, slope = self.logMarginalLikelihood, self.gradLogMarginalLikelihood
        return scipy.optimize.minimize(value, params, jac=slope, options={"disp": disp}).x

    def mse(self, ya: Array, fbar: Array) -> float:
        return np.mean((ya - fbar) ** 2)

    def msll(self, ya: Array, fbar: Array, cov: Array) -> float:
        s2 = np.diag(cov)[:, None] + self.k.sigma2_n
        return np.mean(np.log(2 * np.pi * s2) + (ya - fbar) ** 2 / s2) / 2
