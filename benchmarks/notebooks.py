"""How long each worked chapter takes to run, starting its kernel included."""

from functools import partial

from benchmarks.report import publish, table
from benchmarks.timing import seconds
from gpcore.workbook import paths
from tools.execute import execute


def main() -> None:
    chapters = sorted(paths.NOTEBOOKS.glob("*.ipynb"))
    times = [seconds(partial(execute, chapter)) for chapter in chapters]
    header = ["Chapter", *(chapter.name[:2] for chapter in chapters), "00 to 05"]
    row = ["Seconds", *(f"{time:.1f}" for time in [*times, sum(times[:6])])]
    publish("performance.md", "notebooks", table(header, [row]))


if __name__ == "__main__":
    main()
