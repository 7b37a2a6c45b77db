"""Worked solutions, lent so that a mistake in one exercise costs nothing in the next."""

import __future__

import ast
import copy
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from types import CodeType
from typing import Any

import numpy as np

from .calls import WORKED
from .sources import Namespace


def compiled(source: str | ast.Module, file: str) -> CodeType:
    """Annotations are left unevaluated, so that they need none of the names in them."""
    return compile(source, file, "exec", __future__.annotations.compiler_flag)


def define(cells: Mapping[str, str]) -> Namespace:
    """Run worked cells, given by exercise id, in a namespace of their own."""
    namespace: Namespace = {}
    exec("import numpy as np, scipy", namespace)  # SciPy loads its submodules on first use
    for exercise_id, source in cells.items():
        exec(compiled(source, f"{WORKED}{exercise_id}>"), namespace)
    return namespace


@contextmanager
def lent(namespace: Namespace, values: Namespace) -> Iterator[None]:
    """Put these values in place of the student's, for a while."""
    own = {name: namespace[name] for name in values if name in namespace}
    namespace.update(values)
    try:
        yield
    finally:
        for name in values:
            namespace.pop(name, None)
        namespace.update(own)


def shaped_like(value: Any, model: Any) -> Any:
    """A right answer as a float, flat array or column: whichever the worked solution gives."""
    if isinstance(model, dict):
        return {key: shaped_like(value[key], item) for key, item in model.items()}
    if isinstance(model, tuple):
        return tuple(shaped_like(*pair) for pair in zip(value, model, strict=True))
    array = np.asarray(value, dtype=float)
    if not np.isfinite(array).all():
        raise ValueError("its result is not finite")
    if np.ndim(model) == 0:
        return array.item()
    if np.ndim(model) == 1:
        return array.ravel()
    return array.reshape(-1, 1) if np.shape(model)[1:] == (1,) else array


def dependable(
    function: Callable[..., Any],
    reference: Callable[..., Any],
    example: Any,
    namespace: Namespace,
    loans: Namespace,
) -> Callable[..., Any]:
    """A student's right function, made safe for a lesson whose inputs are harder than a check's."""
    names = reference.__code__.co_varnames[: reference.__code__.co_argcount]
    told = False

    def call(*arguments: Any, **named: Any) -> Any:
        nonlocal told
        # By position, since a student may have renamed the parameters.
        ordered = [*arguments, *(named[name] for name in names if name in named)]
        try:
            with lent(namespace, loans):
                return shaped_like(function(*copy.deepcopy(ordered)), example)
        except Exception as error:
            value = reference(*arguments, **named)
            if not told:
                told = True
                print(f"Your {reference.__name__} failed here ({error}), so this is the reference.")
            return value

    call.reference = reference  # type: ignore[attr-defined]
    return call
