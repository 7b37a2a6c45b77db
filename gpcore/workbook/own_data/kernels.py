"""Two kernels for tables whose columns play different parts."""

from dataclasses import dataclass, field, replace
from typing import Self

from gpcore.arrays import Array
from gpcore.data import Data
from gpcore.fitting.scales import typical
from gpcore.kernels import Kernel, Stationary
from gpcore.kernels.base import Combination
from gpcore.pairs import Block, total


@dataclass(frozen=True, eq=False, repr=False)
class OnColumns(Combination):
    """One kernel, which sees only these columns."""

    columns: slice = field(kw_only=True)

    def combine(self, blocks: list[Block]) -> Block:
        return blocks[0]

    def block(self, A: Array, B: Array) -> Block:
        return super().block(A[:, self.columns], B[:, self.columns])

    def diagonal(self, A: Array) -> Block:
        return super().diagonal(A[:, self.columns])

    def check_width(self, width: int) -> None:
        super().check_width(len(range(width)[self.columns]))

    def scaled_to(self, X: Array, y: Array, amplitude: float) -> Self:
        return replace(
            self, parts=(typical(self.parts[0], Data(X[:, self.columns], y), amplitude),)
        )


@dataclass(frozen=True, eq=False, repr=False)
class SameSubject(Kernel):
    """amplitude² between rows whose last columns are equal, and otherwise 0."""

    amplitude: float = 1.0

    def block(self, A: Array, B: Array) -> Block:
        K = self.amplitude**2 * (A[:, -1:] == B[:, -1])
        return Block(K, lambda W: [2 * total(W, K)])

    diagonal = Stationary.diagonal
