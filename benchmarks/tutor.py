"""How often a check shows the line of a slip that nobody listed, and how long it takes."""

import re
import statistics
import time
from collections import Counter
from dataclasses import dataclass

from benchmarks.report import publish, table
from benchmarks.slips import Sample, samples
from benchmarks.timing import machine
from gpcore.workbook.exercises.notebook import assess

SETS = {"held_out": "Held out", "development": "Development"}


@dataclass(frozen=True)
class Checked:
    sample: Sample
    text: str
    passed: bool
    seconds: float

    @property
    def line(self) -> int | None:
        """The one line that the student is sent to: the clue's, else that of an error."""
        patterns = [r"Look at line (\d+)", r"Line (\d+), in", r"Look from line (\d+)"]
        return next((int(m[1]) for p in patterns if (m := re.search(p, self.text))), None)

    @property
    def outcome(self) -> str:
        if self.passed or self.line is None:
            return "passed" if self.passed else "no line"
        if self.line in self.sample.lines:
            return "right line"
        return "another edit" if "one change" in self.text else "a wider place"

    @property
    def misleads(self) -> bool:
        """Whether it vouches for a variable that a slip made wrong, or ends its search too soon."""
        lines, vouched = (
            self.sample.code.split("\n"),
            re.search(r"Your (.*) (is|are) right", self.text),
        )
        names = re.findall(r"`(\w+)`", vouched[1]) if vouched else []
        wrongly = any(
            re.match(rf"\s*{n} *=", lines[i - 1]) for n in names for i in self.sample.lines
        )
        return wrongly and self.line not in self.sample.lines


def checked(sample: Sample) -> Checked:
    namespace, start = sample.namespace(), time.perf_counter()
    verdict = assess(sample.exercise_id, namespace)
    return Checked(sample, verdict.text, verdict.status == "right", time.perf_counter() - start)


def column(folder: str) -> dict[str, str]:
    results = [checked(sample) for sample in samples(folder)]
    right, singles, doubles = ([r for r in results if len(r.sample.lines) == n] for n in range(3))
    outcomes = Counter(result.outcome for result in singles)

    def share(count: int, of: list[Checked]) -> str:
        return f"{count} of {len(of)} ({count / len(of):.0%})"

    def times(of: list[Checked]) -> str:
        seconds = [result.seconds for result in of]
        return f"{statistics.median(seconds):.3f} s, {max(seconds):.2f} s"

    for result in results:
        if result.misleads or result.passed == bool(result.sample.lines):
            print(result.sample.what, result.sample.code, result.text[:500], sep="\n")
    both = sum(result.outcome == "right line" for result in doubles)
    return {
        "One slip: its line is shown": f"**{share(outcomes['right line'], singles)}**",
        "…another line is, where one edit also passes every case": str(outcomes["another edit"]),
        "…only a place to start looking is": str(outcomes["a wider place"]),
        "…no line is": str(outcomes["no line"]),
        "Two slips: the line of one is shown": share(both, doubles),
        "A wrong variable is called right": str(sum(r.misleads for r in singles + doubles)),
        "Wrong answers passed": share(sum(r.passed for r in singles + doubles), singles + doubles),
        "Right answers failed": share(sum(not result.passed for result in right), right),
        "A wrong answer's check: median, slowest": times(singles + doubles),
        "A right answer's check: median, slowest": times(right),
    }


def main() -> None:
    columns = [column(folder) for folder in SETS]
    rows = [[label, *(figures[label] for figures in columns)] for label in columns[0]]
    method = f"`python -m benchmarks.tutor`. {machine()}"
    publish("exercises.md", "tutor", f"{table(['', *SETS.values()], rows)}\n\n{method}")


if __name__ == "__main__":
    main()
