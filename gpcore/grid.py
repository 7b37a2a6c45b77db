"""The likelihood over a whole grid of squared-exponential models."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack

from gpcore.arrays import Array, as_data, check_dense_size
from gpcore.gaussian import LOG_2PI
from gpcore.kernels import SquaredExponential
from gpcore.linalg import EPS, product
from gpcore.pairs import symmetric_matrix
from gpcore.parameters import as_scale

MAX_ENTRIES = 100_000_000


def likelihood_grid(
    X: ArrayLike,
    y: ArrayLike,
    amplitudes: ArrayLike,
    lengthscales: ArrayLike,
    noise_stds: ArrayLike,
) -> Array:
    """Log marginal likelihoods with zero mean, indexed [amplitude, length scale, noise].

    If the correlation matrix is U diag(λ) Uᵀ, then K has the same eigenvectors and the eigenvalues
    σf²λ + σn², so one decomposition serves every amplitude and noise. An entry whose K is singular
    to working precision is −inf.
    """
    X, y = as_data(X, y)
    check_dense_size(len(y))
    signals, noises = _axis(amplitudes, "amplitudes") ** 2, _axis(noise_stds, "noise_stds") ** 2
    lengths = _axis(lengthscales, "lengthscales")
    if (size := len(lengths) * len(noises) * max(len(signals), len(y))) > MAX_ENTRIES:
        raise ValueError(
            f"This grid needs an array of {size:,} numbers; the limit is {MAX_ENTRIES:,}. "
            "Use fewer values on each axis, and then `optimize` from the winner."
        )
    spectra, squares = np.empty((2, len(lengths), 1, len(y)))
    for j, length in enumerate(lengths):
        correlation = symmetric_matrix(SquaredExponential(1.0, length), X).values
        spectrum, U, info = lapack.dsyevd(correlation, lower=True, overwrite_a=True)
        if info != 0:
            raise np.linalg.LinAlgError(f"No eigendecomposition at length scale {length:g}.")
        spectra[j], squares[j] = np.maximum(spectrum, 0), product(U.T, y) ** 2

    grid = np.empty((len(signals), len(lengths), len(noises)))
    for i, signal in enumerate(signals):
        values = signal * spectra + noises[:, None]  # [length scale, noise, eigenvalue], ascending
        total = (squares / values + np.log(values)).sum(axis=-1) + len(y) * LOG_2PI
        grid[i] = np.where(values[..., 0] > 100 * EPS * values[..., -1], -0.5 * total, -np.inf)
    return grid


def _axis(values: ArrayLike, name: str) -> Array:
    return np.atleast_1d(as_scale(values, name, per_input=True))
