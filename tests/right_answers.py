"""Three differently written right answers to each of the sheets' exercises, as a student's source.

The first of each is the one in which tests plant mistakes.
"""

RIGHT = {}

RIGHT["q1"] = [
    """
def derivation(K, k, k_star, t):
    K_inv = np.linalg.inv(K)
    m = 1 / (k_star - k @ K_inv @ k)
    m_vec = -m * K_inv @ k
    M = K_inv + np.outer(m_vec, m_vec) / m
    a = m
    b = m_vec @ t
    variance = 1 / a
    mean = -b / a
    return dict(m=m, m_vec=m_vec, M=M, a=a, b=b, variance=variance, mean=mean)
""",
    """
def derivation(K, k, k_star, t):
    k, t = k.reshape(-1, 1), t.reshape(-1, 1)
    w = np.linalg.solve(K, k)
    s = k_star - k.T @ w
    return {"mean": w.T @ t, "variance": s, "m": 1 / s, "a": 1 / s, "b": -(w.T @ t) / s,
            "m_vec": -w / s, "M": np.linalg.inv(K) + w @ w.T / s}
""",
    """
def derivation(K, k, k_star, t):
    w = scipy.linalg.cho_solve(scipy.linalg.cho_factor(K), k)
    m = 1 / (k_star - sum(w * k))
    M = np.linalg.inv(K - np.outer(k, k) / k_star)
    print("m is", m)
    return dict(m=m, m_vec=list(-m * w), M=M, a=m, b=-m * w.dot(t), variance=1 / m, mean=w.dot(t))
""",
]

RIGHT["q2"] = [
    """
def covariance_matrix(x, alpha, v0, v1):
    return v0 * np.exp(-alpha * (x[:, None] - x) ** 2) + v1 * np.eye(len(x))
""",
    """
import math
def covariance_matrix(x, alpha, v0, v1):
    N = range(len(x))
    return [[v0 * math.exp(-alpha * (x[i] - x[j]) ** 2) + v1 * (i == j) for j in N] for i in N]
""",
    """
def covariance_matrix(inputs, a, signal, noise):
    inputs *= np.sqrt(a)
    K = signal / np.exp(np.subtract.outer(inputs, inputs) ** 2)
    np.fill_diagonal(K, signal + noise)
    return K
""",
]

RIGHT["task2"] = [
    """
def covMatrix(X, params, Xa=None):
    sf2, ell, sn2 = np.exp(2 * params[0]), np.exp(params[1]), np.exp(2 * params[2])
    if Xa is not None:
        X = np.vstack([X, Xa])
    D = ((X[:, None] - X) ** 2).sum(axis=2)
    return sf2 * np.exp(-D / (2 * ell**2)) + sn2 * np.eye(len(X))
""",
    """
def covMatrix(X, params, Xa=None):
    rows = list(X) + ([] if Xa is None else list(Xa))
    sf, ell, sn = np.exp(params)
    K = np.zeros((len(rows), len(rows)))
    for p, xp in enumerate(rows):
        for q, xq in enumerate(rows):
            K[p, q] = sf**2 * np.exp(-np.linalg.norm(xp - xq) ** 2 / (2 * ell**2))
        K[p, p] += sn**2
    return K
""",
    """
def squared_distances(A):
    norms = (A * A).sum(1)
    return norms[:, None] + norms - 2 * A @ A.T

def covMatrix(X, params, Xa=None):
    A = (X if Xa is None else np.r_[X, Xa]) * np.exp(-params[1])
    noise = np.exp(2 * params[2]) + 1e-6
    return np.exp(2 * params[0] - squared_distances(A) / 2) + np.diag([noise] * len(A))
""",
]

RIGHT["task1"] = [
    """
def multivariateGaussianSample(mean, cov):
    mean = np.ravel(mean)
    R = np.linalg.cholesky(cov + 1e-9 * np.eye(len(cov)))
    return mean + R @ np.random.randn(len(cov))
""",
    """
def multivariateGaussianDraw(mean, cov):
    return np.random.multivariate_normal(np.ravel(mean), cov, size=1)
""",
    """
def multivariateGaussianSample(mean, cov):
    values, vectors = np.linalg.eigh(cov)
    z = np.random.normal(size=(len(values), 1))
    return np.reshape(mean, (-1, 1)) + vectors * np.sqrt(values.clip(0)) @ z
""",
]

RIGHT["q3"] = [
    """
def log_likelihood(x, t, alpha, v0, v1):
    K = covariance_matrix(x, alpha, v0, v1)
    log_det = np.linalg.slogdet(K)[1]
    return -log_det / 2 - t @ np.linalg.solve(K, t) / 2 - len(t) / 2 * np.log(2 * np.pi)
""",
    """
def log_likelihood(x, t, alpha, v0, v1):
    R = np.linalg.cholesky(covariance_matrix(x, alpha, v0, v1))
    z = scipy.linalg.solve_triangular(R, t[:, None], lower=True)
    return -0.5 * z.T @ z - np.log(np.sqrt(2 * np.pi) * np.diag(R)).sum()
""",
    """
def log_likelihood(x, t, alpha, v0, v1):
    values, vectors = np.linalg.eigh(np.exp(-alpha * np.subtract.outer(x, x) ** 2))
    values = v0 * values + v1
    return [-0.5 * np.sum((t @ vectors) ** 2 / values + np.log(2 * np.pi * values))]
""",
]

RIGHT["q4"] = [
    """
def predict_targets(x, t, x_new, alpha, v0, v1):
    n = len(x)
    J = covariance_matrix(np.concatenate([x, x_new]), alpha, v0, v1)
    cross = J[:n, n:]
    W = np.linalg.solve(J[:n, :n], cross)
    variances = v0 + v1 - (cross * W).sum(axis=0)
    return W.T @ t, variances
""",
    """
def predict_targets(x, t, x_new, alpha, v0, v1):
    K_inv = np.linalg.inv(covariance_matrix(x, alpha, v0, v1))
    ks = [v0 * np.exp(-alpha * (x - new) ** 2) for new in x_new]
    return [k @ K_inv @ t for k in ks], [v0 + v1 - k @ K_inv @ k for k in ks]
""",
    """
def predict_targets(x, t, x_new, alpha, v0, v1):
    R = np.linalg.cholesky(covariance_matrix(x, alpha, v0, v1))
    V = np.linalg.solve(R, v0 * np.exp(-alpha * np.subtract.outer(x, x_new) ** 2))
    return V.T @ np.linalg.solve(R, t[:, None]), (v0 + v1 - np.diag(V.T @ V))[:, None]
""",
]

RIGHT["task3"] = [
    """
def predict(X, y, Xa, params):
    n, m = len(X), len(Xa)
    J = covMatrix(X, params, Xa)
    cross = J[:n, n:]
    test = J[n:, n:] - np.exp(2 * params[2]) * np.eye(m)
    W = np.linalg.solve(J[:n, :n], cross)
    return W.T @ y, test - cross.T @ W
""",
    """
def predict(X, y, Xa, params):
    n = X.shape[0]
    precision = np.linalg.inv(covMatrix(X, params, Xa))
    cov = np.linalg.inv(precision[n:, n:])
    mean = -cov @ precision[n:, :n] @ y[:, 0]
    return mean, cov - np.identity(len(cov)) * np.exp(params[2]) ** 2
""",
    """
def kernel(A, B, p):
    return np.array([[np.exp(2 * p[0] - sum((a - b) ** 2) / 2 / np.exp(2 * p[1])) for b in B]
                     for a in A])

def predict(X, y, Xa, params):
    factor = scipy.linalg.cho_factor(covMatrix(X, params) + 1e-6 * np.eye(len(X)))
    k = kernel(Xa, X, params)
    gain = scipy.linalg.cho_solve(factor, k.T).T
    return [gain.dot(y), kernel(Xa, Xa, params) - gain.dot(k.T)]
""",
]

RIGHT["task4"] = [
    """
def logMarginalLikelihood(X, y, params):
    K = covMatrix(X, params)
    log_det = np.linalg.slogdet(K)[1]
    return (y.T @ np.linalg.solve(K, y) + log_det + len(y) * np.log(2 * np.pi)) / 2
""",
    """
def logMarginalLikelihood(X, y, params):
    R = np.linalg.cholesky(covMatrix(X, params) + 1e-6 * np.eye(len(X)))
    z = np.linalg.solve(R, y)
    return float(0.5 * np.sum(z**2) + np.log(np.diag(R)).sum() + 0.5 * y.size * np.log(2 * np.pi))
""",
    """
def logMarginalLikelihood(X, y, params):
    K = covMatrix(X, params)
    size = np.log(2 * np.pi * np.linalg.eigvalsh(K)).sum()
    return 0.5 * y[:, 0] @ np.linalg.inv(K) @ y + size / 2
""",
]

RIGHT["task5"] = [
    """
def gradLogMarginalLikelihood(X, y, params):
    sf, ell, sn = np.exp(params)
    K_inv = np.linalg.inv(covMatrix(X, params))
    W = K_inv - K_inv @ y @ y.T @ K_inv
    D = ((X[:, None] - X) ** 2).sum(axis=2)
    C = sf**2 * np.exp(-D / (2 * ell**2))
    slopes = [2 * C, C * D / ell**2, 2 * sn**2 * np.eye(len(X))]
    return np.array([0.5 * np.trace(W @ slope) for slope in slopes])
""",
    """
def gradLogMarginalLikelihood(X, y, params):
    K, n = covMatrix(X, params), len(X)
    noise = np.exp(2 * params[2]) * np.eye(n)
    dK = np.zeros((n, n))
    for p in range(n):
        for q in range(n):
            dK[p, q] = K[p, q] * np.sum((X[p] - X[q]) ** 2) / np.exp(2 * params[1])
    a = np.linalg.solve(K, y)
    return [(np.trace(np.linalg.solve(K, d)) - a.T @ d @ a) / 2
            for d in (2 * (K - noise), dK, 2 * noise)]
""",
    """
def gradLogMarginalLikelihood(X, y, params):
    K = covMatrix(X, params) + 1e-6 * np.eye(len(X))
    a = np.linalg.solve(K, y)
    W = np.linalg.inv(K) - a * a.T
    by_noise = np.exp(2 * params[2]) * W.trace()
    r2 = sum(np.subtract.outer(column, column) ** 2 for column in X.T / np.exp(params[1]))
    return np.array([[(W * K).sum() - by_noise, (W * K * r2).sum() / 2, by_noise]])
""",
]

RIGHT["task6"] = [
    """
def optimize(X, y, params):
    value = lambda p: np.asarray(logMarginalLikelihood(X, y, p)).item()
    slope = lambda p: gradLogMarginalLikelihood(X, y, p)
    return scipy.optimize.minimize(value, params, jac=slope, method="BFGS").x
""",
    """
from scipy.optimize import fmin_bfgs
def optimize(X, y, params):
    return list(fmin_bfgs(lambda p: np.sum(logMarginalLikelihood(X, y, p)), params))
""",
    """
def optimize(X, y, params):
    def both(p):
        return np.sum(logMarginalLikelihood(X, y, p)), gradLogMarginalLikelihood(X, y, p)
    bounds = [(-5, 5)] * 3
    return scipy.optimize.minimize(both, params, jac=True, bounds=bounds).x.reshape(3, 1)
""",
]

RIGHT["task7"] = [
    """
def mse(ya, fbar):
    return np.mean((ya - fbar) ** 2)

def msll(ya, fbar, cov, params):
    variance = np.diag(cov)[:, None] + np.exp(2 * params[2])
    losses = 0.5 * np.log(2 * np.pi * variance) + (ya - fbar) ** 2 / (2 * variance)
    return losses.mean()
""",
    """
def mse(ya, fbar):
    return (ya - fbar).T @ (ya - fbar) / len(ya)

def msll(ya, fbar, cov, params):
    total = 0
    for i in range(len(ya)):
        s2 = cov[i, i] + np.exp(params[2]) ** 2
        total += np.log(2 * np.pi * s2) / 2 + (ya[i] - fbar[i]) ** 2 / s2 / 2
    return total / len(ya)
""",
    """
def mse(ya, fbar):
    return np.linalg.norm(ya[:, 0] - fbar[:, 0]) ** 2 / ya.size

def msll(ya, fbar, cov, params):
    std = np.sqrt(cov.diagonal() + np.exp(2 * params[2]))
    density = np.exp(-(((ya - fbar)[:, 0] / std) ** 2) / 2) / (std * np.sqrt(2 * np.pi))
    return -np.log(density).mean()
""",
]
