"""Judge the plain values that a student's function returned. No student code runs here."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np

from gpcore.arrays import Array
from gpcore.workbook.exercises.definition import Exercise, Function, Inputs, Mistake, Symptom, Trial
from gpcore.workbook.exercises.evidence import counter_example, right_so_far
from gpcore.workbook.exercises.running.calls import Call, Outcome, Run
from gpcore.workbook.exercises.verdicts import Finding, Status, Verbatim

USED_LIBRARY = (
    "Your answer calls gpcore, or a worked solution, so it earns nothing. "
    "Write the formula yourself, in NumPy and SciPy."
)


@lru_cache(maxsize=64)
def cases(function: Function, seed: int) -> list[tuple[Inputs, dict[str, Array]]]:
    """Each set of inputs, with its right outputs."""
    inputs = function.cases(np.random.default_rng(seed))
    return [(case, split(function, function.right(**case))) for case in inputs]


def calls(function: Function, seed: int) -> list[Call]:
    """What to ask of the student's function: the cases, then the inputs that earn only advice."""
    marked = [(tuple(inputs.values()), function.repeats) for inputs, _ in cases(function, seed)]
    return marked + [(tuple(advice.inputs.values()), 1) for advice in function.advice]


def numbers(value: Any) -> Array:
    """Squeezed, since a row, a column and a flat array are all the same answer."""
    with suppress(TypeError, ValueError, OverflowError):
        if value is not None:
            return np.squeeze(np.asarray(value, dtype=float))
    raise ValueError("It did not return an array of real numbers.")


def split(function: Function, value: Any) -> dict[str, Array]:
    """A returned value as named outputs, without any that were left blank."""
    names = function.outputs
    if len(names) == 1:
        items = [value]
    elif isinstance(value, dict):
        items = [value.get(name) for name in names]
    else:
        items = list(value) if np.iterable(value) and not isinstance(value, str) else [value]
        if len(items) == 1 and isinstance(items[0], list):  # a row
            items = items[0]
    if len(items) != len(names):
        raise ValueError(f"It should return {len(names)} things: {', '.join(names)}.")
    pairs = zip(names, items, strict=True)
    return {name: numbers(item) for name, item in pairs if item is not None}


def agree(function: Function, yours: Array, right: Array, inputs: Inputs) -> bool:
    usable = yours.shape == right.shape and bool(np.isfinite(yours).all())
    return usable and function.agrees(yours, right, inputs)


def compare(
    function: Function, inputs: Inputs, right: dict[str, Array], outcome: Outcome, run: Run
) -> Trial:
    yours, problem = {}, ""
    try:
        if not outcome.error:
            value = outcome.value
            if function.summarise:
                value = function.summarise(numbers(value), inputs)
            yours = split(function, value)
    except ValueError as error:
        problem = str(error)
    wrong = [n for n in right if not (n in yours and agree(function, yours[n], right[n], inputs))]
    return Trial(inputs, outcome, right, yours, wrong, problem, run.integers)


def is_blank(value: Any) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    return all(map(is_blank, value)) if isinstance(value, list) else value is None


def explains(mistake: Mistake, output: str, function: Function, trials: Sequence[Trial]) -> bool:
    """Whether the mistake predicts this output wherever both have a value, and is ever wrong."""
    explained = False
    for trial in trials:
        if not (trial.comparable(output) and np.isfinite(trial.yours[output]).all()):
            continue
        try:
            predicted = split(function, mistake.gives(**trial.inputs))[output]
        except (ValueError, ArithmeticError, KeyError):
            continue
        if np.isfinite(predicted).all():
            if not agree(function, trial.yours[output], predicted, trial.inputs):
                return False
            explained |= output in trial.wrong
    return explained


def diagnose(function: Function, trials: Sequence[Trial], outputs: Sequence[str]) -> list[str]:
    """The known mistakes that account for these wrong outputs. An unknown one gets no guess."""
    mistakes = [m for m in function.mistakes if isinstance(m, Mistake)]
    named: dict[str, list[str]] = {}
    for output in outputs:
        found = next((m for m in mistakes if explains(m, output, function, trials)), None)
        if found:
            named.setdefault(found.message, []).append(output)
    symptoms = (s for s in function.mistakes if isinstance(s, Symptom) and s.seen(trials))
    gaps = any(not t.comparable(o) or np.isinf(t.yours[o]).any() for t in trials for o in outputs)
    all_explained = sum(map(len, named.values())) == len(outputs) and not gaps
    if not all_explained and (symptom := next(symptoms, None)):
        named.setdefault(symptom.message, [])
    several = len(function.outputs) > 1
    return [
        f"In {' and '.join(f'`{name}`' for name in names)}: {message[0].lower()}{message[1:]}"
        if several and names
        else message
        for message, names in named.items()
    ]


def advise(function: Function, outcomes: Sequence[Outcome]) -> list[str]:
    def copes(outcome: Outcome, size: int) -> bool:
        with suppress(ValueError):
            return numbers(outcome.value).size == size == np.isfinite(numbers(outcome.value)).sum()
        return False

    pairs = zip(function.advice, outcomes, strict=False)
    return [f"Advice, at no cost in marks: {a.message}" for a, o in pairs if not copes(o, a.size)]


def judge(function: Function, seed: int, run: Run) -> Finding:
    expected = cases(function, seed)
    outcomes = run.outcomes[: len(expected)]
    if run.used_library:
        return Finding(Status.LIBRARY, [USED_LIBRARY])
    if len(outcomes) < len(expected):
        told = f"`{function.name}` was stopped. Look for a loop that never ends, or a huge array."
        return Finding(Status.WRONG, [told, Verbatim(run.stopped)], stopped=True)
    if all(outcome.error.startswith("NotImplementedError") for outcome in outcomes):
        return Finding(Status.BLANK, [f"Write the body of `{function.name}`, then check again."])
    if all(not outcome.error and is_blank(outcome.value) for outcome in outcomes):
        told = f"`{function.name}` returns nothing. Is `return` missing, or a `...` left to fill?"
        return Finding(Status.BLANK, [told])

    with np.errstate(all="ignore"):
        pairs = zip(expected, outcomes, strict=True)
        trials = [compare(function, *case, outcome, run) for case, outcome in pairs]
        wrong = [name for name in function.outputs if any(name in t.wrong for t in trials)]
        if not wrong:
            return Finding(Status.RIGHT, advise(function, run.outcomes[len(expected) :]))
        wrong = wrong[:1] if function.stepwise else wrong
        if function.stepwise and all(t.yours and wrong[0] not in t.yours for t in trials):
            done = function.outputs[: function.outputs.index(wrong[0])]
            return Finding(Status.UNFINISHED, [*right_so_far(done), f"Next is `{wrong[0]}`."])
        failing = next(trial for trial in trials if set(trial.wrong) & set(wrong))
        paragraphs = [
            *diagnose(function, trials, wrong),
            *counter_example(function, failing, wrong),
        ]
    return Finding(Status.WRONG, paragraphs, raised=bool(failing.outcome.error))


def judge_once(
    exercise: Exercise, function: Function, seed: int, attempt: Callable[[bool], Run]
) -> tuple[Finding, bool]:
    """Charge a mistake once. `attempt(lend)` runs the function, on worked earlier answers or not.

    Worked ones come first. The student's own get a turn too, since an answer may rely on something
    that only they offer. Returns the finding, and whether it rests on the worked ones.
    """
    finding = judge(function, seed, attempt(True))
    if exercise.needs and finding.status is Status.WRONG and not finding.stopped:
        own = judge(function, seed, attempt(False))
        got_further = own.status is Status.WRONG and not (own.raised or own.stopped)
        if own.status is Status.RIGHT or (finding.raised and got_further):
            return own, False
    return finding, True
