"""Covariance functions.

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
from scipy.spatial.distance import cdist

from gpcore.arrays import Array, as_floats, as_inputs
from gpcore.linalg import BLOCK, product, slices, triangle_blocks
from gpcore.parameters import Parameters, Scale, as_theta, short

Block: TypeAlias = tuple[Array, Callable[[Array], list[float]]]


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
        return self.matrix(A, A if B is None else as_inputs(B, "B", A.shape[1]))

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

    def matrix(self, A: Array, B: Array) -> Array:
        K = np.empty((len(A), len(B)))
        for rows in slices(len(A), BLOCK // len(B)):
            K[rows] = self.block(A[rows], B)[0]
        return K

    def matrix_gradient(self, A: Array, B: Array, W: Array) -> Array:
        """The derivatives of sum(W ∘ matrix(A, B))."""
        bands = slices(len(A), BLOCK // len(B))
        return np.array([self.block(A[rows], B)[1](W[rows]) for rows in bands]).sum(axis=0)

    def triangle(self, X: Array) -> Array:
        """matrix(X, X) at half the cost: only the lower triangle is meaningful."""
        K = np.empty((len(X), len(X)))
        for rows, columns in triangle_blocks(len(X)):
            K[rows, columns] = self.block(X[rows], X[columns])[0]
        return K.T

    def triangle_gradient(self, X: Array, W: Array) -> Array:
        """The derivatives of sum(W ∘ matrix(X, X)), for W zero above its diagonal."""
        bands = triangle_blocks(len(X))
        return np.array([self.block(X[r], X[c])[1](W.T[r, c]) for r, c in bands]).sum(axis=0)


def _total(W: Array, values: Array) -> float:
    return float((W * values).sum())


def _squared_distances(A: Array, B: Array, lengthscale: Scale) -> Array:
    # Subtract first, then scale: expanding (a − b)² loses every digit on inputs like timestamps.
    r2: Array
    if isinstance(lengthscale, float):
        r2 = cdist(A, B, "sqeuclidean")
        r2 *= lengthscale**-2
    else:
        r2 = cdist(A, B, "sqeuclidean", w=lengthscale**-2)
    return r2


def _squares_by_input(A: Array, B: Array, W: Array) -> Array:
    """Σᵢⱼ Wᵢⱼ (aᵢ − bⱼ)², for each input on its own."""
    totals = []
    with np.errstate():  # restores the buffer size on leaving
        np.setbufsize(256)  # the default makes NumPy copy short rows before subtracting them
        for inputs in slices(A.shape[1], 4 * BLOCK // W.size):
            squares = A.T[inputs, :, None].copy() - B.T[inputs, None, :].copy()
            squares *= squares
            totals.append(product(squares.reshape(len(squares), -1), W.ravel()))
    return np.concatenate(totals)


def _spread(X: Array, like: Scale) -> Scale:
    """The typical distance from the centre of X: one number or one per input, as `like` is."""
    varies = np.ptp(X, axis=0) > 0
    stds = X.std(axis=0) * varies
    if isinstance(like, float):
        return float(np.sqrt((stds**2).sum())) or 1.0
    return np.where(varies, stds * np.sqrt(varies.sum()), np.abs(X[0]) + (X[0] == 0))


@dataclass(frozen=True, eq=False, repr=False)
class Stationary(Kernel):
    """k = amplitude² · profile(r²), where r is the distance measured in length scales.

    For a new kernel, subclass this and write `profile` and `slope`.
    """

    amplitude: float = 1.0
    lengthscale: Scale = 1.0
    per_input = "lengthscale"

    @abstractmethod
    def profile(self, r2: Array) -> Array:
        """The correlation at squared distance r2; 1 at 0."""

    @abstractmethod
    def slope(self, r2: Array, profile: Array) -> Array:
        """d profile / d r2, given the profile so that it need not be computed again."""

    def shape_derivatives(self, r2: Array, profile: Array) -> list[Array]:
        """d profile / d ln p for each further parameter p that a subclass declares."""
        return []

    def block(self, A: Array, B: Array) -> Block:
        variance = self.amplitude**2
        r2 = _squared_distances(A, B, self.lengthscale)
        profile = self.profile(r2)

        def gradient(W: Array) -> list[float]:
            sloped = W * self.slope(r2, profile)  # and ∂r²/∂ln ℓ = −2 (a − b)²/ℓ²
            if isinstance(self.lengthscale, float):
                by_scale = [_total(sloped, r2)]
            else:
                by_scale = (_squares_by_input(A, B, sloped) / self.lengthscale**2).tolist()
            by_shape = [_total(W, each) for each in self.shape_derivatives(r2, profile)]
            entries = [2 * _total(W, profile), *(-2 * each for each in by_scale), *by_shape]
            return [variance * entry for entry in entries]

        return variance * profile, gradient

    def diagonal(self, A: Array) -> Block:
        values = np.full(len(A), self.amplitude**2)
        return values, lambda w: [2 * _total(w, values)] + [0.0] * (len(self.names) - 1)

    def scaled_to(self, X: Array, y: Array, amplitude: float) -> Self:
        return replace(self, amplitude=amplitude, lengthscale=_spread(X, self.lengthscale))


class SquaredExponential(Stationary):
    """exp(−r²/2): functions with every derivative (RW 4.9)."""

    def profile(self, r2: Array) -> Array:
        return _decay(r2, 0.5)

    def slope(self, r2: Array, profile: Array) -> Array:
        return -0.5 * profile


def _decay(x: Array, rate: float = 1.0) -> Array:
    """exp(−rate · x), levelling off at 1e-100: arithmetic that underflows is ten times slower."""
    exponent = x * -rate
    if exponent.min() < -230:
        np.maximum(exponent, -230, out=exponent)
    return np.exp(exponent, out=exponent)


class Matern12(Stationary):
    """exp(−r): continuous functions with no derivative (RW §4.2.1)."""

    def profile(self, r2: Array) -> Array:
        return _decay(np.sqrt(r2))

    def slope(self, r2: Array, profile: Array) -> Array:
        # The slope is infinite at r = 0, but there it multiplies (a − b)² = 0, and the limit is 0.
        return -0.5 * profile / np.sqrt(r2 + 1e-200)


class Matern32(Stationary):
    """(1 + s) exp(−s) with s = √3 r: functions with one derivative (RW 4.17)."""

    def profile(self, r2: Array) -> Array:
        s = np.sqrt(3 * r2)
        return (1 + s) * _decay(s)

    def slope(self, r2: Array, profile: Array) -> Array:
        return -1.5 * profile / (1 + np.sqrt(3 * r2))


class Matern52(Stationary):
    """(1 + s + s²/3) exp(−s) with s = √5 r: functions with two derivatives (RW 4.17)."""

    def profile(self, r2: Array) -> Array:
        s = np.sqrt(5 * r2)
        return (1 + s + 5 / 3 * r2) * _decay(s)

    def slope(self, r2: Array, profile: Array) -> Array:
        linear = 1 + np.sqrt(5 * r2)
        return -5 / 6 * profile * linear / (linear + 5 / 3 * r2)


@dataclass(frozen=True, eq=False, repr=False)
class RationalQuadratic(Stationary):
    """(1 + r²/(2 alpha))^−alpha: a mixture of length scales, wider for small alpha (RW 4.19)."""

    alpha: float = 1.0

    def profile(self, r2: Array) -> Array:
        return _decay(np.log1p(r2 * (0.5 / self.alpha)), self.alpha)

    def slope(self, r2: Array, profile: Array) -> Array:
        return -self.alpha * profile / (2 * self.alpha + r2)

    def shape_derivatives(self, r2: Array, profile: Array) -> list[Array]:
        u = r2 * (0.5 / self.alpha)
        return [self.alpha * profile * (u / (1 + u) - np.log1p(u))]


@dataclass(frozen=True, eq=False, repr=False)
class Periodic(Kernel):
    """amplitude² · exp(−2 Σ sin²(π (a − b)/period) / lengthscale²), summed over the inputs.

    This is the squared exponential after wrapping each input round a circle (RW 4.31), so the
    length scale has no units, and n sines serve all n² pairs.
    """

    amplitude: float = 1.0
    lengthscale: float = 1.0
    period: Scale = 1.0
    per_input = "period"

    def _on_circle(self, X: Array) -> Array:
        angles = np.fmod(X, self.period) * (2 * np.pi / self.period)  # fmod is exact
        return np.concatenate([np.cos(angles), np.sin(angles)], axis=1)

    def block(self, A: Array, B: Array) -> Block:
        U, V = self._on_circle(A), self._on_circle(B)
        r2 = _squared_distances(U, V, self.lengthscale)
        K = self.amplitude**2 * _decay(r2, 0.5)

        def gradient(W: Array) -> list[float]:
            # ∂K/∂ln period = K · φ sin φ / ℓ², where φ = 2π (a − b)/period.
            weighted, width = W * K, A.shape[1]
            by_period = np.empty(width)
            for i in range(width):  # sin φ = sin a cos b − cos a sin b
                sums = product(weighted * (A[:, i, None] - B[:, i].copy()), V[:, i::width])
                by_period[i] = (U[:, width + i] * sums[:, 0] - U[:, i] * sums[:, 1]).sum()
            by_period *= 2 * np.pi / self.period / self.lengthscale**2
            shared = isinstance(self.period, float)
            periods = [float(by_period.sum())] if shared else by_period.tolist()
            return [2 * float(weighted.sum()), _total(weighted, r2), *periods]

        return K, gradient

    diagonal = Stationary.diagonal

    def scaled_to(self, X: Array, y: Array, amplitude: float) -> Self:
        periods = np.array([_strongest_period(x, y) for x in X.T])
        period = float(np.median(periods)) if isinstance(self.period, float) else periods
        return replace(self, amplitude=amplitude, lengthscale=1.0, period=period)


def _strongest_period(x: Array, y: Array) -> float:
    """The peak of the periodogram of y, less its trend. The likelihood is too spiky to find it."""
    span, distinct = float(np.ptp(x)), len(np.unique(x))
    if distinct < 6:
        return span or 1.0
    position = (x - x.min()) / span
    wiggle = y - np.polynomial.Polynomial.fit(position, y, 2)(position)
    bins = 8 * distinct
    binned = np.bincount(np.rint(position * bins).astype(int), wiggle)
    power = np.abs(np.fft.rfft(binned, 16 * bins))  # entry i is i/16 cycles over the span
    return span * 16 / (24 + int(power[24 : 8 * distinct].argmax()))


@dataclass(frozen=True, eq=False, repr=False)
class Linear(Kernel):
    """amplitude² (a − centre) · (b − centre): straight lines whose slopes have that std.

    Every line is zero at `centre`. Left as None it is the origin, until `fit` moves it to the
    mean of the inputs.
    """

    amplitude: Scale = 1.0
    centre: Scale | None = field(default=None, kw_only=True)
    per_input = "amplitude"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.centre is not None:
            object.__setattr__(self, "centre", as_floats(self.centre, "centre"))

    def check_width(self, width: int) -> None:
        super().check_width(width)
        if self.centre is not None and np.shape(self.centre) not in [(), (width,)]:
            raise ValueError(f"centre has shape {np.shape(self.centre)}, for {width} input(s).")

    def _scaled(self, X: Array) -> Array:
        return (X if self.centre is None else X - self.centre) * self.amplitude

    def _by_amplitude(self, terms: Array) -> list[float]:
        doubled = 2 * terms.sum(axis=0)
        return [float(doubled.sum())] if isinstance(self.amplitude, float) else doubled.tolist()

    def block(self, A: Array, B: Array) -> Block:
        U, V = self._scaled(A), self._scaled(B)
        return product(U, V.T), lambda W: self._by_amplitude(U * product(W, V))

    def diagonal(self, A: Array) -> Block:
        squares = self._scaled(A) ** 2
        return squares.sum(axis=1), lambda w: self._by_amplitude(w[:, None] * squares)

    def scaled_to(self, X: Array, y: Array, amplitude: float) -> Self:
        centre = X.mean(axis=0) if self.centre is None else self.centre
        return replace(self, amplitude=amplitude / _spread(X, self.amplitude), centre=centre)

    def __repr__(self) -> str:
        text = super().__repr__()
        return text if self.centre is None else f"{text[:-1]}, centre={short(self.centre)})"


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
