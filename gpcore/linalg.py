"""Symmetric matrices as LAPACK likes them: the lower triangle of a Fortran-ordered array.

Every product in gpcore goes through SciPy's BLAS, never `@`: NumPy's wheel carries a second copy
of OpenBLAS, and the two pools of threads slow each other down.
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import blas, lapack

from gpcore.arrays import Array

EPS = float(np.finfo(float).eps)

# Freeing one large array tells glibc to keep freed memory. Otherwise it hands every block back to
# the system and faults it in again, which can cost more than the arithmetic.
np.empty(4_000_000)


class SingularCovarianceError(np.linalg.LinAlgError):
    """The covariance matrix cannot be told from a singular one in float64."""

    def __init__(self, message: str = "") -> None:
        super().__init__(
            message
            or "The covariance matrix is singular to working precision: some inputs repeat, or "
            "lie close together for this length scale, and the noise is too small to tell them "
            "apart. Raise noise_std (1e-4 times the amplitude is usually enough), shorten the "
            "length scale, or average the repeated rows."
        )


def slices(count: int, step: int, first: int = 0) -> Iterator[slice]:
    step = max(step, 1)
    return (slice(start, start + step) for start in range(first, count, step))


def mirrored(K: Array) -> Array:
    """The whole matrix, from its lower triangle."""
    return np.where(np.tri(len(K), dtype=bool), K, K.T)


def diagonal_of(K: Array) -> Array:
    """A view that can be written to, unlike `K.diagonal()`."""
    return K.ravel(order="K")[:: len(K) + 1]


def cholesky(K: Array) -> Array:
    """Overwrite K with L, where K = L Lᵀ."""
    rounding = len(K) * EPS * K.diagonal()
    L: Array
    L, info = lapack.dpotrf(K, lower=True, overwrite_a=True)
    # A pivot no larger than its own rounding error is a failure that happened to be positive.
    if info != 0 or not (L.diagonal() ** 2 > rounding).all():
        raise SingularCovarianceError
    return L


def square_root(K: Array) -> Array:
    """R with R Rᵀ = K, where K may be singular. No jitter is added."""
    root: Array
    root, info = lapack.dpotrf(K, lower=True)
    if info == 0:
        return root
    # Pivoting takes the largest remaining variance first, and stops when only rounding is left.
    root, order, rank, _ = lapack.dpstrf(K, lower=True)
    return np.tril(root[:, : max(rank, 1)])[np.argsort(order)]


def solve(L: Array, b: Array, transpose: bool = False) -> Array:
    """L⁻¹b, or L⁻ᵀb, for a vector b."""
    x: Array = blas.dtrsv(L, b, lower=True, trans=transpose)
    return x


def whiten(L: Array, B: Array) -> Array:
    """L⁻¹B, for a C-ordered matrix B, which it may overwrite."""
    if 2 * B.shape[1] < len(L):  # BLAS is far quicker along the longer side of B
        return lapack.dtrtrs(L, B, lower=True, overwrite_b=True)[0]
    transposed: Array = blas.dtrsm(1.0, L, B.T, side=1, lower=True, trans_a=True, overwrite_b=True)
    return transposed.T


def invert_triangle(L: Array) -> Array:
    inverse: Array = lapack.dtrtri(L, lower=True)[0]  # `cholesky` has excluded a zero pivot
    return inverse


def inverse_minus_outer(L: Array, alpha: Array) -> Array:
    """(L Lᵀ)⁻¹ − ααᵀ."""
    inverse = lapack.dpotri(L, lower=True)[0]
    return blas.dsyr(-1.0, alpha, a=inverse, lower=True, overwrite_a=True)


def inverse_diagonal(L: Array) -> Array:
    """The diagonal of (L Lᵀ)⁻¹."""
    return column_squares(invert_triangle(L))


def add_outer(M: Array, u: Array, v: Array) -> Array:
    """Overwrite the C-ordered matrix M with M + u vᵀ."""
    return blas.dger(1.0, v, u, a=M.T, overwrite_a=True).T


def check_digits(largest_variance: float, alpha: Array, residual: Array) -> None:
    """A prediction sums terms kα. If they are huge and cancel, rounding decides the answer."""
    if EPS * largest_variance * np.abs(alpha).max() > 1e-5 * np.abs(residual).max():
        raise SingularCovarianceError


def product(A: Array, B: Array) -> Array:
    """A B, C-ordered, for a matrix A and a matrix or vector B. Neither is copied."""
    a, flip_a = (A, True) if A.flags.f_contiguous else (A.T, False)
    result: Array
    if B.ndim == 1:
        result = blas.dgemv(1.0, a, B, trans=not flip_a)
    else:
        b, flip_b = (B, True) if B.flags.f_contiguous else (B.T, False)
        result = blas.dgemm(1.0, b, a, trans_a=flip_b, trans_b=flip_a).T
    return result


def add_gram(K: Array, weight: float, V: Array) -> Array:
    """Overwrite K with K + weight · VᵀV."""
    a, flip = (V, True) if V.flags.f_contiguous else (V.T, False)
    return blas.dsyrk(weight, a, 1.0, K, trans=flip, lower=True, overwrite_c=True)


def column_squares(V: Array) -> Array:
    """The diagonal of VᵀV."""
    squares: Array = np.einsum("ij,ij->j", V, V)
    return squares
