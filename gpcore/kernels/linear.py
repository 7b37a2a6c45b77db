"""The kernel of straight lines."""

from dataclasses import dataclass, field

import numpy as np

from gpcore.arrays import Array, as_floats
from gpcore.kernels.base import Kernel
from gpcore.linalg import product
from gpcore.pairs import Block
from gpcore.parameters import Scale, short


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
        return Block(product(U, V.T), lambda W: self._by_amplitude(U * product(W, V)))

    def diagonal(self, A: Array) -> Block:
        squares = self._scaled(A) ** 2
        return Block(squares.sum(axis=1), lambda w: self._by_amplitude(w[:, None] * squares))

    def __repr__(self) -> str:
        text = super().__repr__()
        return text if self.centre is None else f"{text[:-1]}, centre={short(self.centre)})"


@dataclass(frozen=True, eq=False, repr=False)
class Trend(Linear):
    """Lines with one amplitude for the intercept and all inputs, each in its own `unit`."""

    unit: Scale = field(default=1.0, kw_only=True)

    def _scaled(self, X: Array) -> Array:
        intercept = np.full((len(X), 1), self.amplitude)
        return np.concatenate([super()._scaled(X) / self.unit, intercept], axis=1)
