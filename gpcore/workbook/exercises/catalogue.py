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
from gpcore.workbook.exercises.running.calls import Namespace
from gpcore.workbook.exercises.running.lending import define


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
    if exercise_id not in catalogue():
        raise ValueError(f"There is no exercise {exercise_id!r}. Try {', '.join(catalogue())}.")
    return catalogue()[exercise_id]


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
