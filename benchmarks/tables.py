"""`read_table`, told nothing about a file, against pandas, told everything."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.report import publish, table
from benchmarks.timing import interleaved, machine, seconds
from gpcore.workbook.tables import read_table

SIZES = (100, 100_000)
# Each format's file suffix, and the arguments with which pandas both writes and reads it.
FORMATS: dict[str, tuple[str, dict[str, str]]] = {
    "CSV": (".csv", {}),
    "semicolons, decimal commas": (".csv", {"sep": ";", "decimal": ","}),
    "spaces": (".txt", {"sep": " "}),
    "xlsx": (".xlsx", {}),
}


def written(rows: int, path: Path, dialect: dict[str, str]) -> Callable[[], pd.DataFrame]:
    """Write ten columns of numbers, and give pandas's way to read them back."""
    values = np.random.default_rng(0).normal(0, 100, (rows, 10)).round(4)
    frame = pd.DataFrame(values, columns=list("abcdefghij"))
    if path.suffix == ".xlsx":
        frame.to_excel(path, index=False)
        return partial(pd.read_excel, path, engine="calamine")
    frame.to_csv(path, index=False, **dialect)
    return partial(pd.read_csv, path, **dialect)


def main() -> None:
    results = []
    with TemporaryDirectory() as folder:
        for name, (suffix, dialect) in FORMATS.items():
            for rows in SIZES:
                path = Path(folder, f"table{suffix}")
                theirs, ours = written(rows, path, dialect), partial(read_table, path)
                pd.testing.assert_frame_equal(ours(), theirs(), rtol=1e-12)
                clocks = {"ours": partial(seconds, ours), "pandas": partial(seconds, theirs)}
                mine, peer = interleaved(clocks).values()
                times = [f"{1000 * time:,.1f}" for time in (mine, peer)]
                results.append([name, f"{rows:,} × 10", *times, f"{mine / peer:.1f}×"])
    header = ["Format", "Size", "`read_table` (ms)", "pandas (ms)", "Our time ÷ theirs"]
    about = (
        "`python -m benchmarks.tables`. pandas (`read_csv`, `read_excel`) is given the dialect; "
        "`read_table` works it out and checks every cell. "
    )
    hardware = machine(["pandas", "python-calamine"])
    publish("performance.md", "tables", f"{table(header, results)}\n\n{about}{hardware}")


if __name__ == "__main__":
    main()
