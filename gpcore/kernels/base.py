"""What a kernel is, and how kernels combine.

A kernel has one duty. `block(A, B)` returns the matrix K between two sets of points, together with
a function that takes weights W and returns the derivatives of sum(W ∘ K) in the log parameters.
Every likelihood gradient has that form, so the matrices ∂K/∂θ are never stored.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import mul
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from gpcore.arrays import Array, as_inputs
from gpcore.linalg import Band, row_bands, triangle_bands
from gpcore.parameters import Parameters, Scale, as_theta

Gradient: TypeAlias = Callable[[Array], list[float]]
Block: TypeAlias = tuple[Array, Gradient]

KEPT = 1_500_000  # entries


@dataclass(frozen=True, eq=False, repr=False)
class Kernel(Parameters, ABC):
    """Call it for a matrix; add and multiply kernels to make new ones."""

    @abstractmethod
    def block(self, A: Array, B: Array) -> Block:
        """k(a, b) for every row a of A and b of B, with its gradient function."""

    @abstractmethod
    def diagonal(self, A: Array) -> Block:
        """k(a, a) for every row a of A, with its gradient function."""

    @abstractmethod
    def scaled_to(self, X: Array, y: Array, amplitude: float) -> "Kernel":
        """The same form, with values typical of these data: where `fit` starts."""

    def __call__(self, A: ArrayLike, B: ArrayLike | None = None) -> Array:
        A = as_inputs(A, "A")
        self.check_width(A.shape[1])
        return self.matrix(A, A if B is None else as_inputs(B, "B", A.shape[1]))[0]

    def __add__(self, other: "Kernel") -> "Kernel":
        return Sum.of(self, other)

    def __mul__(self, other: "Kernel") -> "Kernel":
        return Product.of(self, other)

    __radd__, __rmul__ = __add__, __mul__  # so that `2 * kernel` gets the same advice

    def check_width(self, width: int) -> None:
        scale = getattr(self, self.per_input, 1.0)
        if not isinstance(scale, float) and len(scale) != width:
            raise ValueError(
                f"{type(self).__name__} has {len(scale)} {self.per_input} values, but the data "
                f"have {width} input column(s). Give one number, or one for each column."
            )

    def matrix(self, A: Array, B: Array, keep: bool = False) -> Block:
        """`block`, for sets of any size. Pass `keep` if the gradient will be wanted."""
        return self._in_bands(A, B, row_bands(len(A), len(B)), keep)

    def triangle(self, X: Array, keep: bool = False) -> Block:
        """`matrix(X, X)` at half the cost: above the diagonal, K is junk and W must be zero."""
        K, gradient = self._in_bands(X, X, triangle_bands(len(X)), keep)
        return K.T, lambda W: gradient(W.T)

    def _in_bands(self, A: Array, B: Array, bands: list[Band], keep: bool) -> Block:
        # A band's gradient function holds its distances. For a large K, it is made again instead.
        K, kept = np.empty((len(A), len(B))), []
        for rows, columns in bands:
            K[rows, columns], of_band = self.block(A[rows], B[columns])
            if keep and K.size <= KEPT:
                kept.append(of_band)

        def gradient(W: Array) -> list[float]:
            functions = kept or (self.block(A[rows], B[columns])[1] for rows, columns in bands)
            terms = [of_band(W[band]) for of_band, band in zip(functions, bands, strict=True)]
            return [sum(entries) for entries in zip(*terms, strict=True)]

        return K, gradient


@dataclass(frozen=True, eq=False, repr=False)
class Combination(Kernel):
    """Several kernels as one. Parameter "1.period" is the period of `parts[1]`."""

    parts: tuple[Kernel, ...] = field(kw_only=True)

    @classmethod
    def of(cls, left: Kernel, right: Any) -> Self:
        if not isinstance(right, Kernel):
            raise TypeError(
                f"Kernels combine with kernels, not {right!r}; to scale, set amplitude."
            )
        first, second = (k.parts if isinstance(k, cls) else (k,) for k in (left, right))
        return cls(parts=first + second)

    @abstractmethod
    def combine(self, blocks: list[Block]) -> Block:
        """One block, from the same block of each part."""

    def block(self, A: Array, B: Array) -> Block:
        return self.combine([part.block(A, B) for part in self.parts])

    def diagonal(self, A: Array) -> Block:
        return self.combine([part.diagonal(A) for part in self.parts])

    def check_width(self, width: int) -> None:
        for part in self.parts:
            part.check_width(width)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"{i}.{name}" for i, part in enumerate(self.parts) for name in part.names)

    @property
    def held(self) -> list[bool]:
        return [held for part in self.parts for held in part.held]

    @property
    def theta(self) -> Array:
        return np.concatenate([part.theta for part in self.parts])

    def with_theta(self, theta: ArrayLike) -> Self:
        ends = np.cumsum([len(part.names) for part in self.parts])
        pieces = zip(self.parts, np.split(as_theta(theta, self.names), ends[:-1]), strict=True)
        return replace(self, parts=tuple(part.with_theta(piece) for part, piece in pieces))


class Sum(Combination):
    """Independent functions, added. Each term sees the same weights."""

    def combine(self, blocks: list[Block]) -> Block:
        first, *others = (K for K, _ in blocks)
        return sum(others, first), lambda W: [g for _, gradient in blocks for g in gradient(W)]

    def scaled_to(self, X: Array, y: Array, amplitude: float) -> Self:
        share = amplitude / len(self.parts) ** 0.5
        return replace(self, parts=tuple(part.scaled_to(X, y, share) for part in self.parts))

    def __repr__(self) -> str:
        return " + ".join(map(repr, self.parts))


class Product(Combination):
    """The product rule: each factor sees the weights times the other factors."""

    def combine(self, blocks: list[Block]) -> Block:
        factors = [K for K, _ in blocks]

        def gradient(W: Array) -> list[float]:
            return [
                entry
                for i, (_, of_factor) in enumerate(blocks)
                for entry in of_factor(reduce(mul, factors[:i] + factors[i + 1 :], W))
            ]

        return reduce(mul, factors), gradient

    def scaled_to(self, X: Array, y: Array, amplitude: float) -> Self:
        # The first factor whose amplitude is free carries the units of y.
        carrier = next((i for i, part in enumerate(self.parts) if not part.held[0]), 0)
        shares = [amplitude if i == carrier else 1.0 for i in range(len(self.parts))]
        pairs = zip(self.parts, shares, strict=True)
        return replace(self, parts=tuple(part.scaled_to(X, y, share) for part, share in pairs))

    def __repr__(self) -> str:
        return " * ".join(f"({k})" if isinstance(k, Sum) else repr(k) for k in self.parts)


def spread(X: Array, like: Scale) -> Scale:
    """The typical distance from the centre of X: one number or one per input, as `like` is."""
    varies = np.ptp(X, axis=0) > 0
    stds = X.std(axis=0) * varies
    if isinstance(like, float):
        return float(np.sqrt((stds**2).sum())) or 1.0
    return np.where(varies, stds * np.sqrt(varies.sum()), np.abs(X[0]) + (X[0] == 0))
