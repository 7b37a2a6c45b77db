"""Find the source of a student's code, and the names that it depends on."""

import ast
import inspect
import linecache
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeAlias

import numpy as np

Namespace: TypeAlias = dict[str, Any]

LIBRARY = str(Path(__file__).parents[3] / "_")[:-1]  # gpcore's folder, with the separator
_INSTALLED = (LIBRARY, sysconfig.get_path("stdlib"), str(Path(np.__file__).parents[1]))


def is_own(scope: Namespace, namespace: Namespace) -> bool:
    """Whether these globals are the student's: the notebook's, or those of a file beside it."""
    if scope is namespace:
        return True
    file = scope.get("__file__")
    return isinstance(file, str) and not file.startswith(_INSTALLED) and "-packages" not in file


def own_functions(value: Any, namespace: Namespace) -> list[FunctionType]:
    """The student's function under any decorators, or the methods of their class."""
    members = vars(value).values() if isinstance(value, type) else [value]
    bare = (inspect.unwrap(m) for m in members if "__wrapped__" in dir(m) or inspect.isfunction(m))
    return [f for f in bare if isinstance(f, FunctionType) and is_own(f.__globals__, namespace)]


def names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)


def reached(roots: Iterable[str], namespace: Namespace) -> Namespace:
    """The globals that a call of these functions or classes can reach, with their values."""
    found: Namespace = {}
    pending = [(name, namespace) for name in roots]
    while pending:
        name, scope = pending.pop()
        if name in found or name not in scope:
            continue
        found[name] = value = scope[name]
        if isinstance(value, ModuleType) and is_own(vars(value), namespace):
            pending += [(key, vars(value)) for key in vars(value) if not key.startswith("__")]
        for function in own_functions(value, namespace):
            pending += [(used, function.__globals__) for used in names_in(function.__code__)]
    return found


@lru_cache(maxsize=64)
def _parsed(source: str) -> list[ast.stmt]:
    with suppress(SyntaxError, ValueError):
        flags = ast.PyCF_ONLY_AST | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        tree: Any = compile(source, "<source>", "exec", flags)
        return tree.body
    return []


def first_line(node: ast.stmt) -> int:
    return min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])


def statement_of(code: CodeType) -> tuple[ast.stmt, list[str]] | None:
    """The top-level statement that holds this code, and the lines of its cell or file."""
    lines = [line.rstrip("\r\n") for line in linecache.getlines(code.co_filename)]
    for node in _parsed("\n".join(lines)):
        if first_line(node) <= code.co_firstlineno <= (node.end_lineno or 0):
            return node, lines
    return None


def written_lines(code: CodeType) -> list[int]:
    """The lines on which this function computes something. A blank has none."""
    found = statement_of(code)
    return [
        node.lineno
        for function in (ast.walk(found[0]) if found else ())
        if isinstance(function, ast.FunctionDef) and function.name == code.co_name
        for node in ast.walk(function)
        if isinstance(node, ast.Assign | ast.AugAssign | ast.Return | ast.Expr)
        and not isinstance(node.value, ast.Constant | ast.Dict | None)
        and not ast.unparse(node).startswith("self.KMat(")  # the skeleton's own line
    ]
