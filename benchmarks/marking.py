"""Time `gpcore mark` on a class of 300 mixed submissions, and each check cell."""

import csv
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import nbformat

from benchmarks.report import publish, table
from benchmarks.timing import machine
from gpcore.workbook import paths
from gpcore.workbook.copies import student_copy
from gpcore.workbook.exercises.catalogue import catalogue, worked_cell
from gpcore.workbook.start import SKELETON

CLASSES = Path(__file__).parents[1] / "tests" / "hand_ins" / "release_0_1_gp_assignment.py"
MARK = """
import resource
from gpcore.workbook.cli import main
main()
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""
# A fresh process that has made the set-up cells' imports, as at a notebook's first check.
CHECK = """
import json, sys, time
from gpcore.workbook.exercises import check
exec("import numpy as np, scipy.linalg, scipy.optimize, scipy.stats\\n" + sys.argv[2])
start = time.perf_counter()
check(sys.argv[1])
print(json.dumps(time.perf_counter() - start))
"""

Writer = Callable[[Path], object]


def script(source: Path, old: str = "", new: str = "") -> Writer:
    text = source.read_text(encoding="utf-8")
    assert old in text
    return lambda stem: stem.with_suffix(".py").write_text(text.replace(old, new), "utf-8")


def folder(solved: int) -> Writer:
    """A whole working folder, with this many chapters solved."""
    worked = sorted(paths.NOTEBOOKS.glob("*.ipynb"))
    files = {path.name: path.read_bytes() for path in worked[:solved]}
    files |= {path.name: nbformat.writes(student_copy(path)).encode() for path in worked[solved:]}
    files[SKELETON.name] = SKELETON.read_bytes()

    def write(stem: Path) -> None:
        stem.mkdir()
        for name, data in files.items():
            (stem / name).write_bytes(data)

    return write


def notebook(name: str) -> Writer:
    data = (paths.NOTEBOOKS / name).read_bytes()
    return lambda stem: stem.with_suffix(".ipynb").write_bytes(data)


def kinds() -> dict[str, tuple[int, Writer, int]]:
    """For each kind of hand-in: how many, how to write one, and the total that it deserves."""
    line = "return np.mean((ya - fbar) ** 2)"
    everything = sum(exercise.marks for exercise in catalogue().values())
    return {
        "right file": (20, script(CLASSES), 100),
        "file with a wrong covariance": (
            15,
            script(CLASSES, "(2 * self.length", "(self.length"),
            80,
        ),
        "file with a syntax error": (5, script(CLASSES, line, "return ("), 95),
        "file with an endless loop": (5, script(CLASSES, line, "while True: pass"), 95),
        "file with a memory hog": (5, script(CLASSES, line, "np.ones(10**9)"), 95),
        "file that exits": (5, script(CLASSES, line, "raise SystemExit"), 95),
        "blank skeleton": (5, script(SKELETON), 0),
        "one notebook": (10, notebook("05_yacht_optimisation.ipynb"), 45),
        "folder with chapters 0 to 5 solved": (20, folder(6), 200),
        "folder with every chapter solved": (
            10,
            folder(len(list(paths.NOTEBOOKS.glob("*.ipynb")))),
            everything,
        ),
    }


def mark_class(root: Path, hundreds: int) -> tuple[float, float, Counter[str]]:
    hand_ins, out, deserved, counts = root / "hand-ins", root / "marks.csv", {}, Counter[str]()
    hand_ins.mkdir()
    for kind, (count, write, total) in kinds().items():
        counts[kind] = count * hundreds
        for index in range(count * hundreds):
            write(hand_ins / f"{index} {kind}")
            deserved[f"{index} {kind}"] = total
    command = [sys.executable, "-c", MARK, "mark", str(hand_ins), "--out", str(out)]
    start = time.perf_counter()
    megabytes = float(subprocess.check_output(command).split()[-1]) / 1024
    elapsed = time.perf_counter() - start
    with out.open(encoding="utf-8", newline="") as file:
        totals = {Path(row["submission"]).stem: float(row["total"]) for row in csv.DictReader(file)}
    assert totals == deserved
    return elapsed, megabytes, counts


def check_time(exercise_id: str, source: str) -> float:
    command = [sys.executable, "-X", "utf8", "-c", CHECK, exercise_id, source]
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    return json.loads(printed.splitlines()[-1])


def main() -> None:
    rows = []
    for hundreds in (3, 1):
        with tempfile.TemporaryDirectory() as root:
            elapsed, megabytes, counts = mark_class(Path(root), hundreds)
        rows.append([counts.total(), f"{elapsed:.0f}", f"{megabytes:.0f}"])
    slowest = max(check_time(name, worked_cell(name)) for name in catalogue())
    paragraphs = [
        table(["Submissions", "`gpcore mark` (s)", "The marker's peak memory (MB)"], rows[::-1]),
        "They ran in the sandbox, and each got the total that it deserves. Every hundred holds: "
        + "; ".join(f"{kind}, {count}" for kind, count in counts.items())
        + ".",
        f"The first check of a right answer in a new kernel takes {slowest:.2f} s at most. "
        "[Exercises](exercises.md) has the times for wrong ones.",
        f"`python -m benchmarks.marking`. {machine()}",
    ]
    publish("performance.md", "marking", "\n\n".join(paragraphs))


if __name__ == "__main__":
    main()
