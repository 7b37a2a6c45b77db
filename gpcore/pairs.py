"""Arithmetic over all pairs of two sets of points. Most of a kernel's time is spent here."""

from collections.abc import Callable
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np
from scipy.spatial.distance import cdist

from gpcore.arrays import Array
from gpcore.linalg import diagonal_of, product, slices
from gpcore.parameters import Scale

Band: TypeAlias = tuple[slice, slice]  # rows, columns

BLOCK = 16_000  # entries; a kernel's few temporaries of this size stay in the processor's cache
KEPT = 1_500_000  # entries; a larger matrix does not keep its distances for its gradient


class Block(NamedTuple):
    """Values of a kernel, and a function from weights W to ∂ sum(W ∘ values)/∂θ."""

    values: Array
    gradient: Callable[[Array], list[float]]


class Pairwise(Protocol):
    def block(self, A: Array, B: Array) -> Block: ...


def matrix(kernel: Pairwise, A: Array, B: Array, keep: bool = False) -> Block:
    """The kernel's block, for sets of any size. Pass `keep` if the gradient will be wanted."""
    bands = [(rows, slice(None)) for rows in slices(len(A), BLOCK // len(B))]
    return _in_bands(kernel, A, B, bands, keep)


def symmetric_matrix(kernel: Pairwise, X: Array, keep: bool = False) -> Block:
    """`matrix(kernel, X, X)` at half the cost, held as `linalg` holds a symmetric matrix.

    Its gradient function takes such a matrix too, and overwrites it.
    """
    bands, start = [], 0
    while start < len(X):
        stop = start + max(BLOCK // (len(X) - start), 20)
        bands.append((slice(start, stop), slice(start, None)))
        start = stop
    upper = _in_bands(kernel, X, X, bands, keep)

    def gradient(W: Array) -> list[float]:
        diagonal_of(W)[:] *= 0.5  # one triangle is half the sum, if it has half the diagonal
        return [2 * entry for entry in upper.gradient(W.T)]

    return Block(upper.values.T, gradient)


def _in_bands(kernel: Pairwise, A: Array, B: Array, bands: list[Band], keep: bool) -> Block:
    K, kept = np.empty((len(A), len(B))), []
    for rows, columns in bands:
        K[rows, columns], of_band = kernel.block(A[rows], B[columns])
        if keep and K.size <= KEPT:
            kept.append(of_band)

    def gradient(W: Array) -> list[float]:
        functions = kept or (kernel.block(A[rows], B[columns])[1] for rows, columns in bands)
        terms = [of_band(W[band]) for of_band, band in zip(functions, bands, strict=True)]
        return [sum(entries) for entries in zip(*terms, strict=True)]

    return Block(K, gradient)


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
