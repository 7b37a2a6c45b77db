"""What an exercise is made of."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from gpcore.arrays import Array
from gpcore.workbook.exercises.running.calls import Outcome

Inputs: TypeAlias = dict[str, Any]  # a function's arguments by name, in the order it takes them

TOLERANCE = 1e-3  # leaves room for a jitter of 1e-6; no mistake that we know of is as small


@dataclass(frozen=True, eq=False)
class Case:
    inputs: Inputs
    right: dict[str, Array]
    draws: int = 0  # calls of a sampler
    is_fresh: bool = False  # made from the marker's seed


@dataclass(frozen=True, eq=False)
class Trial:
    """One case, with the student's outputs beside the right ones."""

    case: Case
    outcome: Outcome
    yours: dict[str, Array]  # those that are numbers, whatever their shape
    wrong: list[str]  # the names of the outputs that are not right
    problem: str  # why the returned value could not be read, if so

    @property
    def inputs(self) -> Inputs:
        return self.case.inputs

    @property
    def right(self) -> dict[str, Array]:
        return self.case.right

    def comparable(self, output: str) -> bool:
        """Whether the student gave this output in the right shape."""
        shape = self.right[output].shape
        wanted = (self.case.draws, shape[1]) if self.case.draws else shape
        return output in self.yours and self.yours[output].shape == wanted


@dataclass(frozen=True)
class Mistake:
    """Named when the answer equals, on every input, what `gives(**inputs)` returns.

    `gives` may leave outputs out, and may raise or return NaN where it has no definite value.
    """

    message: str
    gives: Callable[..., Any]


@dataclass(frozen=True)
class Symptom:
    """A fault known by errors or shapes. Its message must be true whenever it is `seen`."""

    message: str
    seen: Callable[[Sequence[Trial]], bool]
    share: float = 0  # of the marks, for an answer that is right but for this


@dataclass(frozen=True)
class Advice:
    """Given, at no cost in marks, unless these inputs produce `size` finite numbers."""

    message: str
    inputs: Inputs
    size: int


@dataclass(frozen=True, eq=False)
class Function:
    name: str
    cases: Callable[[np.random.Generator], Iterable[Inputs]]  # the smallest first
    right: Callable[..., Any]
    mistakes: Sequence[Mistake | Symptom] = ()
    outputs: Sequence[str] = ("result",)  # a tuple's items or a dictionary's keys; equal in marks
    stepwise: bool = False  # each output builds on the last, so report the first wrong one alone
    tolerance: float = TOLERANCE
    also_right: Callable[[Array, Inputs], bool] | None = None  # where there are several answers
    draws: Sequence[int] = ()  # for each case of a sampler, whose `right` is mean over covariance
    advice: Sequence[Advice] = ()
    aliases: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Exercise:
    id: str
    title: str
    marks: int  # shared equally between the functions
    functions: Sequence[Function]
    hints: Sequence[str]  # each gives more away than the last
    needs: Sequence[str] = ()  # earlier exercises that an answer calls by name, even indirectly
    chapter: str = field(default="", repr=False)  # the notebook's name; the catalogue fills it in
    solution: str | None = field(default=None, repr=False)  # an instructor's own; "" if withheld
