"""What a notebook calls: check, hint, use, given and summary."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

from IPython.display import display

from gpcore.workbook.exercises.catalogue import catalogue, find, references, worked_cell
from gpcore.workbook.exercises.definition import Exercise, Function
from gpcore.workbook.exercises.judging import calls, judge_once
from gpcore.workbook.exercises.running.calls import Namespace, Run, Watch, quietly, run
from gpcore.workbook.exercises.running.lending import dependable, lent
from gpcore.workbook.exercises.verdicts import (
    BLUE,
    Finding,
    Status,
    Verbatim,
    Verdict,
    as_html,
    as_text,
    progress,
)

SEED = 0  # a student sees the same example until it is mended; marking uses fresh seeds

_checked_chapters: set[str] = set()


def check(exercise_id: str) -> None:
    """Say whether your function is right and, if it is not, what is wrong. Never raises."""
    verdict = assess(exercise_id, _callers_namespace())
    _checked_chapters.add(verdict.exercise.chapter)
    display({"text/plain": verdict.text, "text/html": verdict.html}, raw=True)


def hint(exercise_id: str, level: int | str = 1) -> None:
    """Show hint 1, 2, ..., or the "solution". Level 0 only says how to ask."""
    hints = find(exercise_id).hints
    levels = range(1, len(hints) + 1)
    choices = f'{", ".join(map(str, levels))} or "solution"'
    if level == "solution":
        _show(f"{exercise_id}: the worked solution", [Verbatim(worked_cell(exercise_id))])
    elif level in levels:
        _show(f"{exercise_id}: hint {level} of {len(hints)}", [hints[int(level) - 1]])
    elif level == 0:
        print(f"Stuck? Change the 0 to {choices}, and run this cell again.")
    else:
        print(f"{exercise_id} has no hint {level!r}. Ask for {choices}.")


def use(exercise_id: str) -> Any:
    """Your function if it is right, and otherwise the reference. Says which."""
    exercise, namespace = find(exercise_id), _callers_namespace()
    chosen = []
    for function in exercise.functions:
        reference = references([exercise_id])[function.name]
        finding, lend = _judge(exercise, function, namespace, SEED)
        if finding.status is Status.RIGHT:
            print(f"Using your {function.name}.")
            with quietly():
                example = reference(*calls(function, SEED)[0][0])
            loans = references(exercise.needs if lend else ())
            own = namespace[_name(function, namespace)]
            chosen.append(dependable(own, reference, example, namespace, loans))
        else:
            print(f"Using the reference {function.name} until yours passes its check.")
            chosen.append(reference)
    return _one_or_all(chosen)


def given(exercise_id: str) -> Any:
    """The reference for an earlier chapter's exercise."""
    return _one_or_all(list(references([exercise_id]).values()))


def summary() -> None:
    """The marks so far in this chapter."""
    namespace = _callers_namespace()
    ids = [e.id for e in catalogue().values() if e.chapter in _checked_chapters]
    if not ids:
        print("Nothing has been checked yet. Run the cells above first.")
        return
    total, table = progress([assess(exercise_id, namespace) for exercise_id in ids])
    everything = "For all chapters, save your work and run `!gpcore check .` in a new cell."
    _show(f"This chapter: {total}", [table, everything])


def assess(exercise_id: str, namespace: Namespace, seed: int = SEED) -> Verdict:
    """The verdict on the functions in a namespace, such as a notebook's globals."""
    exercise = find(exercise_id)
    return Verdict(exercise, [_judge(exercise, f, namespace, seed)[0] for f in exercise.functions])


def _name(function: Function, namespace: Namespace) -> str:
    names = (function.name, *function.aliases)
    return next((name for name in names if callable(namespace.get(name))), "")


def _judge(
    exercise: Exercise, function: Function, namespace: Namespace, seed: int
) -> tuple[Finding, bool]:
    name = _name(function, namespace)
    if not name:
        told = f"There is no function called `{function.name}`. Run the cell that defines it."
        return Finding(Status.BLANK, [told]), False

    def attempt(lend: bool) -> Run:
        with lent(namespace, references(exercise.needs if lend else ())):
            watch = Watch(namespace, exercise.needs)
            return run(namespace[name], calls(function, seed), watch, seed)

    return judge_once(exercise, function, seed, attempt)


def _callers_namespace() -> Namespace:
    return sys._getframe(2).f_globals


def _one_or_all(functions: Sequence[Callable[..., Any]]) -> Any:
    return functions[0] if len(functions) == 1 else tuple(functions)


def _show(heading: str, paragraphs: Sequence[str]) -> None:
    text, html = as_text(heading, paragraphs), as_html(heading, paragraphs, BLUE)
    display({"text/plain": text, "text/html": html}, raw=True)
