"""Every exercise, in the order of the book, and its worked solution."""

import json
import pkgutil
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from importlib import import_module

from gpcore.workbook import paths
from gpcore.workbook.exercises import chapters
from gpcore.workbook.exercises.definition import Exercise
from gpcore.workbook.exercises.running.lending import define
from gpcore.workbook.exercises.running.sources import Namespace


@cache
def catalogue() -> dict[str, Exercise]:
    """The EXERCISES of each module chapters/chNN_name.py, which goes with NN_name.ipynb."""
    found: dict[str, Exercise] = {}
    for name in sorted(module.name for module in pkgutil.iter_modules(chapters.__path__)):
        for exercise in import_module(f"{chapters.__name__}.{name}").EXERCISES:
            if exercise.id in found:
                raise ValueError(f"Two exercises have the id {exercise.id!r}.")
            found[exercise.id] = replace(exercise, chapter=name.removeprefix("ch"))
    return found


def find(exercise_id: str) -> Exercise:
    key = str(exercise_id).replace(" ", "").lower()  # as the headings have it: "Task 3"
    if key not in catalogue():
        raise ValueError(f"There is no exercise {exercise_id!r}. Try {', '.join(catalogue())}.")
    return catalogue()[key]


def earlier(exercise_id: str) -> list[str]:
    """The exercises that an answer to this one may build on."""
    ids = list(catalogue())
    return ids[: ids.index(exercise_id)]


@cache
def is_borrowed(exercise_id: str) -> bool:
    """Whether some chapter takes this exercise's function with `given`."""
    call = json.dumps(f'given("{exercise_id}")')[1:-1].encode()
    return any(call in path.read_bytes() for path in paths.NOTEBOOKS.glob("*.ipynb"))


@cache
def worked_cell(exercise_id: str) -> str:
    """The code of the worked solution, from the worked notebook."""
    exercise = find(exercise_id)
    path = paths.NOTEBOOKS / f"{exercise.chapter}.ipynb"
    opening = f"def {exercise.functions[0].name}("
    for cell in json.loads(path.read_bytes())["cells"]:
        source = "".join(cell["source"])
        if "exercise" in cell["metadata"].get("tags", ()) and opening in source:
            return source
    raise LookupError(f"{path.name} has no cell tagged `exercise` that holds `{opening}...)`.")


def references(exercise_ids: Iterable[str]) -> Namespace:
    """The worked functions of these exercises, by name."""
    exercises = [find(exercise_id) for exercise_id in exercise_ids]
    needed = [name for exercise in exercises for name in (*exercise.needs, exercise.id)]
    namespace = define({name: worked_cell(name) for name in needed})
    return {f.name: namespace[f.name] for exercise in exercises for f in exercise.functions}
