"""What an exercise is made of."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from gpcore.arrays import Array
from gpcore.workbook.exercises.running.calls import Outcome

Inputs: TypeAlias = dict[str, Any]  # a function's arguments by name, in the order it takes them

TOLERANCE = 1e-3  # leaves room for a jitter of 1e-6; no mistake that we know of is as small


def close(yours: Array, right: Array, inputs: Inputs) -> bool:
    return bool(np.allclose(yours, right, rtol=TOLERANCE, atol=TOLERANCE))


@dataclass(frozen=True, eq=False)
class Trial:
    """One set of inputs, with the student's outputs beside the right ones."""

    inputs: Inputs
    outcome: Outcome
    right: dict[str, Array]
    yours: dict[str, Array]  # those that are numbers, whatever their shape
    wrong: list[str]  # the names of the outputs that are not right
    problem: str  # why the returned value could not be read, if so
    integers: list[int]  # the literals in the student's code

    def comparable(self, output: str) -> bool:
        """Whether the student gave this output in the right shape."""
        return output in self.yours and self.yours[output].shape == self.right[output].shape


@dataclass(frozen=True)
class Mistake:
    """Named when some wrong output equals, on every input, what `gives(**inputs)` returns.

    `gives` may raise, or return NaN, for inputs on which the mistake has no definite value.
    """

    message: str
    gives: Callable[..., Any]


@dataclass(frozen=True)
class Symptom:
    """A mistake known by errors or shapes rather than by values. Only the first seen is named."""

    message: str
    seen: Callable[[Sequence[Trial]], bool]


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
    outputs: Sequence[str] = ("result",)  # the items of a returned tuple, or a dictionary's keys
    stepwise: bool = False  # each output builds on the last, so report the first wrong one alone
    agrees: Callable[[Array, Array, Inputs], bool] = close
    repeats: int = 1  # calls per case, for a random function
    summarise: Callable[[Array, Inputs], Array] | None = None  # turns those calls into one output
    advice: Sequence[Advice] = ()
    aliases: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Exercise:
    id: str
    title: str
    marks: int  # shared equally between the functions
    functions: Sequence[Function]
    hints: Sequence[str]  # each gives more away than the last
    needs: Sequence[str] = ()  # every earlier exercise that an answer may call, even indirectly
    chapter: str = field(default="", repr=False)  # the notebook's name; the catalogue fills it in
