"""Call a student's function, and keep only plain values."""

import copy
import dis
import io
import linecache
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, TypeAlias

import numpy as np

Namespace: TypeAlias = dict[str, Any]
Call: TypeAlias = tuple[tuple[Any, ...], int]  # the arguments, and how many times to call

SECONDS = 3  # of processor time for one call; a Python double loop needs a tenth of that
WALL_SECONDS = 15  # for all the calls of one function, when marking
MAX_REPLY = 8 * 2**20  # bytes, from all those calls
MAX_NUMBERS = 50_000  # in one returned array
MAX_TEXT = 600  # characters kept of an error or of debug prints
WORKED = "<worked "  # begins the file name of a worked solution's code

_HERE = Path(__file__).parent
_LIBRARY = str(_HERE.parents[2] / "_")[:-1]  # gpcore's folder, with the separator
_GO_BETWEENS = {str(_HERE / f"{name}.py") for name in ("calls", "classes", "lending", "worker")}


class TooSlow(BaseException):
    """Not an Exception, so that a student's `except Exception` does not swallow it."""


@dataclass(frozen=True)
class Outcome:
    """What one call did."""

    value: Any = None
    error: str = ""
    line: str = ""  # the student's own line at which the error arose
    printed: str = ""


@dataclass(frozen=True)
class Run:
    outcomes: list[Outcome] = field(default_factory=list)
    stopped: str = ""  # why the run ended early
    used_library: bool = False
    integers: list[int] = field(default_factory=list)  # the literals in the student's code


@lru_cache(maxsize=256)
def _spins(code: CodeType) -> bool:
    """`while True: pass` can be one instruction that jumps to itself, and never starts a line."""
    steps = dis.get_instructions(code)
    return any(step.opname == "JUMP_BACKWARD" and step.argval == step.offset for step in steps)


class Watch:
    """Follows a student's code: stops an endless loop, and notices calls into gpcore."""

    def __init__(self, namespace: Namespace, lent: Collection[str] = ()) -> None:
        self.namespace = namespace
        self.allowed = _GO_BETWEENS | {f"{WORKED}{exercise_id}>" for exercise_id in lent}
        self.used_library = False
        self.code: set[CodeType] = set()

    def call(self, seconds: float, function: Callable[..., Any], *arguments: Any) -> Any:
        self.lines, self.deadline = 0, time.thread_time() + seconds
        previous = sys.gettrace()
        sys.settrace(self._on_call)
        try:
            return function(*arguments)
        finally:
            sys.settrace(previous)

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        file = frame.f_code.co_filename
        if file.startswith((_LIBRARY, WORKED)) and file not in self.allowed:
            self.used_library = True
        if frame.f_globals is not self.namespace:
            return None
        self.code.add(frame.f_code)
        frame.f_trace_opcodes = _spins(frame.f_code)
        return self._on_line

    def _on_line(self, frame: FrameType, event: str, argument: Any) -> Any:
        self.lines += 1
        if self.lines % 64 == 0 and time.thread_time() > self.deadline:
            raise TooSlow
        return self._on_line

    def integers(self) -> list[int]:
        steps = (step for code in self.code for step in dis.get_instructions(code))
        loaded = [step.argval for step in steps if step.opname in ("LOAD_CONST", "LOAD_SMALL_INT")]
        loaded += [end for s in loaded if isinstance(s, slice) for end in (s.start, s.stop)]
        return sorted({value for value in loaded if type(value) is int and abs(value) < 10**6})


class _Clipped(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: max(MAX_TEXT - self.tell(), 0)])
        return len(text)


@contextmanager
def quietly() -> Iterator[io.StringIO]:
    """Hold back prints and warnings, and leave the global random state as it was."""
    state, printed = np.random.get_state(), _Clipped()
    try:
        with redirect_stdout(printed), redirect_stderr(printed), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield printed
    finally:
        np.random.set_state(state)


def plain(value: Any) -> Any:
    """Floats in lists and dictionaries. A blank is None, and anything else is its type's name."""
    if value is None or value is ...:
        return None
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in list(value.items())[:50]}
    if isinstance(value, tuple | list) and len(value) <= 1000:
        return [plain(item) for item in value]
    array = np.asarray(value)
    if array.size > MAX_NUMBERS:
        return f"an array of shape {array.shape}"
    if array.dtype.kind == "c":
        return "complex numbers" if array.imag.any() else array.real.tolist()
    return array.astype(float).tolist() if array.dtype.kind in "fiu" else type(value).__name__


def own_line(error: BaseException, namespace: Namespace) -> str:
    """The last line of the student's code on the way to this error."""
    found = ""
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_globals is namespace:
            text = linecache.getline(frame.f_code.co_filename, number or 0).strip()
            found = f"Line {number}, in {frame.f_code.co_name}:\n    {text}"
    return found[:MAX_TEXT]


def run(function: Callable[..., Any], calls: Sequence[Call], watch: Watch, seed: int) -> Run:
    """Make each call on its own copy of the arguments. Repeated calls give a list of values."""
    outcomes, stopped = [], ""
    for arguments, repeats in calls:
        with quietly() as printed:
            np.random.seed(seed % 2**32)
            try:
                values = [plain(watch.call(SECONDS, function, *copy.deepcopy(arguments)))]
                first_print = printed.getvalue()
                values += [plain(function(*map(copy.copy, arguments))) for _ in range(repeats - 1)]
                outcomes.append(Outcome(values if repeats > 1 else values[0], printed=first_print))
            except KeyboardInterrupt:
                raise
            except (TooSlow, MemoryError) as error:
                slow = isinstance(error, TooSlow)
                cause = f"Still running after {SECONDS} seconds" if slow else "Out of memory"
                stopped = f"{cause}.\n{own_line(error, watch.namespace)}"
                break
            except BaseException as error:  # SystemExit too
                text = f"{type(error).__name__}: {error}"[:MAX_TEXT]
                line = own_line(error, watch.namespace)
                outcomes.append(Outcome(None, text, line, printed.getvalue()))
    return Run(outcomes, stopped, watch.used_library, watch.integers())
