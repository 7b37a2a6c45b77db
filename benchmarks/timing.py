"""A stopwatch that is fair to several contestants, and a description of the machine."""

import os
import platform
import re
import statistics
import time
from collections.abc import Callable, Iterable, Mapping
from importlib.metadata import version
from pathlib import Path

from threadpoolctl import threadpool_info


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def interleaved(clocks: Mapping[str, Callable[[], float]], rounds: int = 3) -> dict[str, float]:
    """Each clock times one call. It gets a turn per round; the median of its best turn counts."""
    turns: dict[str, list[float]] = {name: [] for name in clocks}
    for _ in range(rounds):
        for name, clock in clocks.items():
            time.sleep(0.15)  # the last contestant's idle threads spin for about this long
            calls = [clock()]
            while sum(calls) < 0.15:
                calls.append(clock())
            turns[name].append(statistics.median(calls))
    return {name: min(times) for name, times in turns.items()}


def machine(packages: Iterable[str] = ()) -> str:
    cpuinfo = Path("/proc/cpuinfo")
    details = cpuinfo.read_text() if cpuinfo.exists() else ""
    model = re.search(r"model name\s*: (.*)", details)
    processor = model[1] if model else platform.processor()
    processor += " with AVX-512" if "avx512f" in details else ""  # NumPy's exp is far quicker
    kernels = {pool["architecture"] for pool in threadpool_info() if "architecture" in pool}
    versions = ", ".join(f"{name} {version(name)}" for name in ["numpy", "scipy", *packages])
    return (
        f"{processor}, {os.cpu_count()} cores, OpenBLAS kernels for "
        f"{' and '.join(sorted(kernels))}; Python {platform.python_version()}, {versions}."
    )
