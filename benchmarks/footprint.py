"""Peak memory of a fit in each library, and the time to import gpcore. Each in a new process."""

import subprocess
import sys
import tracemalloc
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import gpcore
from benchmarks.cases import Case
from benchmarks.report import publish, table
from benchmarks.timing import interleaved, seconds

ROWS = 3000
SCIPY_MODULES = "scipy.linalg, scipy.optimize, scipy.spatial.distance"


def in_new_process(work: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def peak_bytes() -> int:
    """The most that this process has held in memory (Linux)."""
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024


def growth_during_fit(index: int) -> tuple[str, int]:
    from benchmarks.peers import CONTESTANTS

    model = Case("fit", ROWS, 8).build()
    before = peak_bytes()
    CONTESTANTS[index](*model).fit()
    return CONTESTANTS[index].name, peak_bytes() - before


def growth_during_plain_fit() -> list[tuple[str, int]]:
    _, X, y = Case("fit", ROWS, 8).build()
    before = peak_bytes()
    tracemalloc.start()
    gpcore.fit(X, y)
    return [
        ("gpcore's `fit`, restarts included", peak_bytes() - before),
        ("the same, counting live arrays only", tracemalloc.get_traced_memory()[1]),
    ]


def main() -> None:
    growths = [in_new_process(growth_during_fit, index) for index in range(5)]
    growths += in_new_process(growth_during_plain_fit)
    rows = [(name, f"{size / 1e6:,.0f}", f"{size / (8 * ROWS**2):.2f}") for name, size in growths]
    clocks = {
        modules: partial(
            seconds,
            partial(subprocess.run, [sys.executable, "-c", f"import {modules}"], check=True),
        )
        for modules in ["gpcore", SCIPY_MODULES]
    }
    ours, scipy = interleaved(clocks, rounds=30).values()
    publish(
        "comparison.md",
        "footprint",
        table(["Fit at 3,000 × 8", "Peak growth (MB)", "In n × n arrays"], rows)
        + f"\n\n`import gpcore` takes {ours * 1e3:.0f} ms, {ours / scipy:.2f}× importing "
        f"`{SCIPY_MODULES}` ({scipy * 1e3:.0f} ms).",
    )


if __name__ == "__main__":
    main()
