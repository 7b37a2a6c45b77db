"""Arithmetic over all pairs of two sets of points. Most of a kernel's time is spent here."""

import numpy as np
from scipy.spatial.distance import cdist

from gpcore.arrays import Array
from gpcore.linalg import BLOCK, product, slices
from gpcore.parameters import Scale


def total(W: Array, values: Array) -> float:
    return float((W * values).sum())


def squared_distances(A: Array, B: Array, lengthscale: Scale) -> Array:
    # Subtract first, then scale: expanding (a − b)² loses every digit on inputs like timestamps.
    r2: Array
    if isinstance(lengthscale, float):
        r2 = cdist(A, B, "sqeuclidean")
        r2 *= lengthscale**-2
    else:
        r2 = cdist(A, B, "sqeuclidean", w=lengthscale**-2)
    return r2


def squares_by_input(A: Array, B: Array, W: Array) -> Array:
    """Σᵢⱼ Wᵢⱼ (aᵢ − bⱼ)², for each input on its own."""
    totals = []
    with np.errstate():  # restores the buffer size on leaving
        np.setbufsize(256)  # the default makes NumPy copy short rows before subtracting them
        for inputs in slices(A.shape[1], 4 * BLOCK // W.size):
            squares = A.T[inputs, :, None].copy() - B.T[inputs, None, :].copy()
            squares *= squares
            totals.append(product(squares.reshape(len(squares), -1), W.ravel()))
    return np.concatenate(totals)


def decay(x: Array, rate: float = 1.0) -> Array:
    """exp(−rate · x), levelling off at 1e-100: arithmetic that underflows is ten times slower."""
    exponent = x * -rate
    if exponent.min() < -230:
        np.maximum(exponent, -230, out=exponent)
    return np.exp(exponent, out=exponent)
