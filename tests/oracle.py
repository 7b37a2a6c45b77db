"""A naive dense GP, straight from the book, and finite differences. The tests' second opinion."""

import numpy as np

import gpcore


def squared_exponential(A, B, amplitude, lengthscale):
    scaled = (A[:, None, :] - B[None, :, :]) / lengthscale
    return amplitude**2 * np.exp(-0.5 * (scaled**2).sum(axis=-1))


def log_density(y, covariance):
    fit = y @ np.linalg.solve(covariance, y)
    return -0.5 * (fit + np.linalg.slogdet(2 * np.pi * covariance)[1])


def log_likelihood(k, noise_std, X, y):
    return log_density(y, k(X, X) + noise_std**2 * np.eye(len(X)))


def predict(k, noise_std, X, y, X_new):
    weights = np.linalg.solve(k(X, X) + noise_std**2 * np.eye(len(X)), k(X, X_new))
    return weights.T @ y, k(X_new, X_new) - k(X_new, X) @ weights


def nystrom(k, Z):
    return lambda A, B: k(A, Z) @ np.linalg.solve(k(Z, Z), k(Z, B))


def titsias_bound(k, noise_std, Z, X, y):
    q = nystrom(k, Z)
    return log_likelihood(q, noise_std, X, y) - np.trace(k(X, X) - q(X, X)) / (2 * noise_std**2)


def numerical_gradient(prior, X, y, step=1e-5, y_error=None):
    def evidence(shift):
        return prior.with_theta(prior.theta + shift).condition(X, y, y_error).evidence

    shifts = step * np.eye(len(prior.theta))
    return np.array([(evidence(shift) - evidence(-shift)) / (2 * step) for shift in shifts])


def wavy(rows, inputs, seed=0):
    """Simulated data."""
    rng = np.random.default_rng(seed)
    X = rng.uniform(-2, 2, (rows, inputs))
    return X, np.sin(X.sum(axis=1)) + 0.1 * rng.normal(size=rows)


def likeliest_near(prior, X, y):
    """The maximum of the likelihood that lies nearest to `fit`'s most probable parameters."""
    posterior = gpcore.optimize(prior, X, y).posterior
    assert posterior.evidence - prior.condition(X, y).evidence < 0.2  # the priors are weak
    return posterior
