"""A private copy of a student's answer, which can be edited and run without any side effect.

It is built again from the source for every call, on copies of the data that it reads. It has the
numerical libraries; anything else, such as a file, a logger or a figure, is a stand-in.
"""

import ast
import builtins
import copy
import os
import re
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, cached_property, partial
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from .calls import WORKED, quietly
from .classes import KERNEL, MODEL, as_function
from .lending import compiled
from .sources import Namespace, first_line, is_own, own_functions, reached, statement_of
from .stand_in import StandIn

PURE = {"numpy", "scipy", "math", "cmath", "statistics", "fractions", "decimal", "random", "time"}
PURE |= {"itertools", "functools", "operator", "collections", "copy", "dataclasses", "typing"}
DATA = (int, float, str, tuple, list, dict, set, np.ndarray, np.generic, type(None))
DATA += (np.random.Generator, np.random.RandomState)  # type: ignore[assignment]
INERT = StandIn()
TICK = "_tick_"
TICK_CALL = ast.parse(f"{TICK}()").body[0]
BLOCKS = ("body", "orelse", "handlers", "finalbody")

_guarded: set[int] = set()  # the threads that are running a replica


class WriteRefusedError(PermissionError):
    """NumPy itself can write a file."""


def is_pure(module: str | None) -> bool:
    return (module or "").partition(".")[0].lstrip("_") in PURE


def _import(name: str, *arguments: Any, **named: Any) -> Any:
    return __import__(name, *arguments, **named) if is_pure(name) else INERT


BUILTINS = vars(builtins) | {"__import__": _import}
BUILTINS |= dict.fromkeys(["open", "print", "input", "display", "breakpoint", "exit"], INERT)


@cache
def _add_guard() -> None:
    def refuse_writing(event: str, arguments: Any) -> None:
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if writes and threading.get_ident() in _guarded:
            raise WriteRefusedError

    sys.addaudithook(refuse_writing)


@contextmanager
def guarded() -> Iterator[None]:
    _add_guard()
    _guarded.add(threading.get_ident())
    try:
        with quietly(), np.printoptions(), np.errstate(all="ignore"):
            yield
    finally:
        _guarded.discard(threading.get_ident())


@dataclass(frozen=True, eq=False)
class Unit:
    """One top-level definition. Its text is padded, so that line numbers are the student's."""

    file: str
    text: bytes  # the parser counts columns in bytes

    @cached_property
    def tree(self) -> ast.Module:
        return ast.parse(self.text)

    @cached_property
    def code(self) -> CodeType:
        return compiled(self.text.decode(), self.file)

    @cached_property
    def paced(self) -> CodeType:
        """With a call that can end the run, at the start of each loop's body."""
        tree = ast.parse(self.text) if re.search(rb"^\s*(for|while)\b", self.text, re.M) else None
        pending = list(tree.body) if tree else []
        while pending:
            node: Any = pending.pop()
            pending += [n for part in BLOCKS for n in getattr(node, part, ())]
            if isinstance(node, ast.For | ast.While):
                node.body.insert(0, TICK_CALL)
        return compiled(tree, self.file) if tree else self.code

    @cached_property
    def lines(self) -> list[bytes]:
        return self.text.split(b"\n")

    @cached_property
    def _starts(self) -> list[int]:
        return np.cumsum([0, *(len(line) + 1 for line in self.lines)]).tolist()

    def span(self, node: Any) -> slice:
        start, end = self._starts[node.lineno - 1], self._starts[node.end_lineno - 1]
        return slice(start + node.col_offset, end + node.end_col_offset)

    def source(self, node: ast.AST) -> str:
        return self.text[self.span(node)].decode()

    def edited(self, node: ast.AST, text: str) -> "Unit":
        span = self.span(node)
        return Unit(self.file, self.text[: span.start] + text.encode() + self.text[span.stop :])


def ticking(function: Callable[..., Any], tick: Callable[[], bool]) -> Callable[..., Any]:
    return lambda *arguments, **named: tick() and function(*arguments, **named)


class Replica:
    def __init__(self, name: str, is_method: bool, namespace: Namespace, loans: Namespace) -> None:
        self.name, self.is_method, self.loans = name, is_method, loans
        self.shared: Namespace = {"__name__": "__main__", "__builtins__": BUILTINS}
        self.data: Namespace = {}
        self.modules: list[str] = []  # the student's own; their names join the rest
        self.aliases: dict[str, str] = {}
        units: dict[tuple[str, int], Unit] = {}
        others: Namespace = {}
        for key, value in reached([KERNEL, MODEL] if is_method else [name], namespace).items():
            functions = own_functions(value, namespace)
            found = statement_of(functions[0].__code__) if functions else None
            if found and isinstance(found[0], ast.FunctionDef | ast.ClassDef | ast.Assign):
                (node, lines), file = found, functions[0].__code__.co_filename
                start = first_line(node) - 1
                text = "\n" * start + "\n".join(lines[start : node.end_lineno])
                units[file, start] = Unit(file, text.encode())
                self.aliases[key] = getattr(node, "name", key)
                stored = {v for function in functions for v in function.__code__.co_varnames}
                for used in (n.id for n in ast.walk(node) if isinstance(n, ast.Name)):
                    if used in namespace and used not in stored:
                        others.setdefault(used, namespace[used])  # for a decorator or a default
            else:
                others[key] = value
        for key in sorted(others.keys() - self.aliases.keys()):
            self._adopt(key, others[key], namespace)
        self.units = [units[place] for place in sorted(units, key=lambda place: place[1])]

    def _adopt(self, name: str, value: Any, namespace: Namespace) -> None:
        self.shared[name] = INERT
        if isinstance(value, ModuleType):
            if is_own(vars(value), namespace):
                self.modules.append(name)
            elif is_pure(value.__name__):
                self.shared[name] = value
        elif isinstance(value, DATA):
            with suppress(Exception):  # a list of open files, say
                self.data[name] = copy.deepcopy(value)
        elif not isinstance(value, partial | np.vectorize):  # these would call the real answer
            value = getattr(value, "__dict__", {}).get("reference", value)  # from `use`
            file = getattr(getattr(value, "__code__", None), "co_filename", "")
            home = getattr(value, "__module__", None) or type(value).__module__
            if str(file).startswith(WORKED) or is_pure(str(home)):
                self.shared[name] = value

    def build(
        self, units: Sequence[Unit], extra: Namespace, paced: bool
    ) -> tuple[Callable[..., Any], Namespace]:
        """The answer as these units define it, and its globals."""
        space = extra | self.shared | (copy.deepcopy(self.data) if self.data else {})
        for unit in units:
            exec(unit.paced if paced else unit.code, space)
        for name in self.loans.keys() & space.keys():  # a search by SciPy calls these without end
            space[name] = ticking(space[name], extra[TICK])
        space |= {alias: space[name] for alias, name in self.aliases.items()}
        space |= {name: SimpleNamespace(**space) for name in self.modules}
        if self.is_method:
            return as_function(self.name, space, self.loans), space
        return space[self.name], space
