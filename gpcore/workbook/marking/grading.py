"""Put each answer in a submission through its check."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

from gpcore.workbook.exercises.catalogue import catalogue, find, worked_cell
from gpcore.workbook.exercises.definition import Exercise, Function
from gpcore.workbook.exercises.judging import calls, judge_once
from gpcore.workbook.exercises.running.calls import Run
from gpcore.workbook.exercises.running.classes import KERNEL, OWNERS
from gpcore.workbook.exercises.running.jobs import Job
from gpcore.workbook.exercises.verdicts import Finding, Status, Verbatim, Verdict
from gpcore.workbook.marking.scripts import Script
from gpcore.workbook.marking.submissions import Submission

Performer: TypeAlias = Callable[[Job], Run]

MAX_TRIES = 3  # bindings of one name in one file


@dataclass(frozen=True)
class Report:
    name: str
    verdicts: list[Verdict]
    notes: list[str]

    @property
    def total(self) -> float:
        return sum(verdict.marks for verdict in self.verdicts)

    @property
    def flagged(self) -> list[str]:
        return [v.exercise.id for v in self.verdicts if v.status is Status.LIBRARY]


def jobs(script: Script, exercise: Exercise, function: Function, seed: int) -> Iterator[Job]:
    """One job for each thing in this file that could be the answer."""

    def job(statements: list[tuple[int, str]], name: str, is_method: bool) -> Job:
        worked = {earlier: worked_cell(earlier) for earlier in exercise.needs}
        lend = [f.name for earlier in exercise.needs for f in find(earlier).functions]
        return Job(statements, name, is_method, calls(function, seed), seed, worked, lend)

    # A later chapter borrows an earlier one's function by `given`. That is no attempt at it.
    borrows = script.name.endswith(".ipynb") and not script.mentions(rf"check\(.{exercise.id}\b")
    for name in (function.name, *function.aliases):
        for answer in script.answers(name)[:MAX_TRIES]:
            if not (borrows and answer.text.startswith(f"{name} = given(")):
                yield job(script.needed_by([answer], name), name, is_method=False)
    owner = OWNERS.get(function.name, "")
    if script.answers(owner) and script.mentions(rf"\b{function.name}\b"):
        roots = script.answers(owner) + script.answers(KERNEL)
        yield job(script.needed_by(roots, owner), function.name, is_method=True)


def best_finding(
    submission: Submission, exercise: Exercise, function: Function, seed: int, perform: Performer
) -> Finding:
    """A folder may hold an answer twice, as a notebook and a blank gp_assignment.py do."""
    best = Finding(Status.BLANK, [f"There is no answer called `{function.name}`."])
    for script in submission.scripts:
        for job in jobs(script, exercise, function, seed):

            def attempt(lend: bool, job: Job = job) -> Run:
                return perform(job if lend else replace(job, lend=[]))

            finding = judge_once(exercise, function, seed, attempt)[0]
            if finding.status is Status.RIGHT:
                return finding
            if list(Status).index(finding.status) > list(Status).index(best.status):
                where = Verbatim(f"From {script.name}")
                best = replace(finding, paragraphs=[*finding.paragraphs, where])
    return best


def grade(submission: Submission, seed: int, perform: Performer) -> Report:
    verdicts = [
        Verdict(e, [best_finding(submission, e, f, seed, perform) for f in e.functions])
        for e in catalogue().values()
    ]
    return Report(submission.name, verdicts, submission.notes)
