"""Every exercise, in the order of the book, and its worked solution."""

import json
import pkgutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from pathlib import Path

from gpcore.workbook import paths
from gpcore.workbook.exercises import chapters
from gpcore.workbook.exercises.definition import Exercise
from gpcore.workbook.exercises.running.lending import define
from gpcore.workbook.exercises.running.sources import Namespace


@dataclass(frozen=True)
class Selection:
    """What is set: a part of the workbook, or an assignment, which may add its own exercises."""

    exercises: dict[str, Exercise]  # with the marks that they carry here
    title: str = ""
    offers_hints: bool = True


_selected: list[Selection] = []


@contextmanager
def selecting(selection: Selection | None) -> Iterator[None]:
    _selected.extend([selection] if selection else [])
    try:
        yield
    finally:
        if selection:
            _selected.pop()


def selected() -> Selection:
    return _selected[-1] if _selected else Selection(workbook())


@cache
def workbook() -> dict[str, Exercise]:
    """The EXERCISES of each module chapters/chNN_name.py, which goes with NN_name.ipynb."""
    found: dict[str, Exercise] = {}
    for name in sorted(module.name for module in pkgutil.iter_modules(chapters.__path__)):
        for exercise in import_module(f"{chapters.__name__}.{name}").EXERCISES:
            if exercise.id in found:
                raise ValueError(f"Two exercises have the id {exercise.id!r}.")
            found[exercise.id] = replace(exercise, chapter=name.removeprefix("ch"))
    return found


def catalogue() -> dict[str, Exercise]:
    """Every exercise that can be checked, set or not."""
    return workbook() | _selected[-1].exercises if _selected else workbook()


def find(exercise_id: str) -> Exercise:
    key = str(exercise_id).replace(" ", "").lower()  # as the headings have it: "Task 3"
    if key not in catalogue():
        raise ValueError(f"There is no exercise {exercise_id!r}. Try {', '.join(catalogue())}.")
    return catalogue()[key]


def earlier(exercise_id: str) -> list[str]:
    """The workbook's exercises that an answer to this one may build on."""
    ids = list(workbook())
    return ids[: ids.index(exercise_id)] if exercise_id in ids else ids


@cache
def is_borrowed(exercise_id: str) -> bool:
    """Whether some chapter takes this exercise's function with `given`."""
    call = json.dumps(f'given("{exercise_id}")')[1:-1].encode()
    return any(call in path.read_bytes() for path in paths.NOTEBOOKS.glob("*.ipynb"))


def worked_cell(exercise_id: str) -> str:
    """The code of the worked solution."""
    exercise = find(exercise_id)
    if exercise.solution is not None:
        return exercise.solution
    return solution_in(paths.NOTEBOOKS / f"{exercise.chapter}.ipynb", exercise.functions[0].name)


@cache
def solution_in(path: Path, name: str) -> str:
    for cell in json.loads(path.read_bytes())["cells"]:
        source = "".join(cell["source"])
        if "exercise" in cell["metadata"].get("tags", ()) and f"def {name}(" in source:
            return source
    raise LookupError(f"{path.name} has no cell tagged `exercise` that holds `def {name}(...)`.")


def references(exercise_ids: Iterable[str]) -> Namespace:
    """The worked functions of these exercises, by name."""
    exercises = [find(exercise_id) for exercise_id in exercise_ids]
    needed = [name for exercise in exercises for name in (*exercise.needs, exercise.id)]
    namespace = define({name: worked_cell(name) for name in needed})
    return {f.name: namespace[f.name] for exercise in exercises for f in exercise.functions}
