"""Run one function from a handed-in file."""

import __future__

import linecache
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from types import ModuleType

from .calls import MAX_TEXT, Call, Namespace, Outcome, Run, Watch, quietly, run
from .classes import as_function
from .lending import define

TOP_LEVEL_SECONDS = 1


@dataclass(frozen=True)
class Job:
    statements: Sequence[tuple[int, str]]  # the top-level code that is needed: first line, text
    name: str
    is_method: bool
    calls: Sequence[Call]
    seed: int
    worked: dict[str, str]  # the worked cells of the earlier exercises that may be called, by id
    lend: Sequence[str]  # the functions in those to put in place of the student's


def load(statements: Sequence[tuple[int, str]], namespace: Namespace) -> list[str]:
    """Run each statement, whatever became of the last. Returns a description of each failure."""
    failures = []
    for index, (first_line, text) in enumerate(statements):
        file, source = f"<statement {index}>", "\n" * (first_line - 1) + text
        linecache.cache[file] = (len(source), None, source.split("\n"), file)
        try:
            with quietly():
                code = compile(source, file, "exec", __future__.annotations.compiler_flag)
                Watch(namespace).call(TOP_LEVEL_SECONDS, exec, code, namespace)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            opening = text.partition("\n")[0]
            failure = (
                f"Earlier, line {first_line} failed: {opening}\n{type(error).__name__}: {error}"
            )
            failures.append(failure[:MAX_TEXT])
    return failures


def perform(job: Job) -> Run:
    module = sys.modules["submission"] = ModuleType("submission")  # dataclasses look it up
    namespace = vars(module)
    failures = load(job.statements, namespace)
    worked = define(job.worked)
    loans = {name: worked[name] for name in job.lend}
    namespace.update(loans)
    if job.is_method:
        function = as_function(job.name, namespace, loans)
    elif job.name in namespace:
        function = namespace[job.name]
    else:
        return Run(
            [Outcome(error="\n".join([f"{job.name} is undefined.", *failures]))] * len(job.calls)
        )
    result = run(function, job.calls, Watch(namespace, job.worked), job.seed)
    explained = [
        replace(outcome, error="\n".join([outcome.error, *failures[:3]]))
        if outcome.error.startswith(("NameError", "KeyError"))
        else outcome
        for outcome in result.outcomes
    ]
    return replace(result, outcomes=explained)
