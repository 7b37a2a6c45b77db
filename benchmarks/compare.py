"""gpcore against its peers, side by side: `python -m benchmarks.compare [WORD ...]`.

Words select the cases whose description holds them all. A full run rewrites the tables and the
plot in docs/comparison.md.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import count, cycle
from typing import Any

import jax
import numpy as np
from scipy.linalg import blas, lapack

from benchmarks.cases import CASES, Case, simulated
from benchmarks.comparison_report import Row, publish_comparison
from benchmarks.peers import CONTESTANTS
from benchmarks.timing import interleaved, machine, seconds


def task(case: Case, contestant: Any) -> Callable[[], Any]:
    if case.work in ["gradient", "sparse bound"]:
        # Alternate between two nearby points, so that no library can answer from a cache.
        thetas = cycle([contestant.prior.theta, contestant.prior.theta + 1e-3])
        return lambda: contestant.gradient(next(thetas))
    if case.work == "grid":
        return partial(contestant.grid, np.logspace(-1, 1, 9))
    if case.work in ["predict", "mean", "sample"]:
        contestant.condition()
        # New points at every call: GPy keeps the kernel's values for an array that it has seen.
        points, shifts = simulated(case.points, case.inputs, 1)[0], count(0, 1e-9)
        return lambda: getattr(contestant, case.work)(points + next(shifts))
    method: Callable[[], Any] = getattr(contestant, case.work.replace(" ", "_"))
    return method


def agrees(case: Case, result: Any, ours: Any, gpcore: Any) -> bool:
    if case.work == "default fit":  # gpcore chooses its own model, so the two cannot agree
        return True
    if case.work == "fit":
        return bool(abs(result - ours) < 0.05)
    if case.work == "sample":  # the values differ; their spread about the mean must not
        mean, variance = gpcore.predict(simulated(case.points, case.inputs, 1)[0])
        return bool(
            result.shape == ours.shape and 0.8 < np.std((result - mean) / variance**0.5) < 1.2
        )
    pairs = zip(result, ours, strict=True) if isinstance(ours, tuple) else [(result, ours)]
    return all(np.abs(a - b).max() <= 1e-4 * np.abs(b).max() for a, b in pairs)


def lapack_alone(case: Case, gpcore: Any) -> dict[str, Callable[[], float]]:
    """The calls that no implementation can avoid, without even the copy of their input."""
    if case.work not in ["gradient", "predict"] or 0 < case.points < case.rows:
        return {}  # dtrmm is no floor for a few points
    K = gpcore.prior.kernel(gpcore.X).T + gpcore.prior.noise_std**2 * np.eye(case.rows, order="F")
    if case.work == "gradient":
        source, scratch = K, np.empty_like(K)
    else:
        L, source = lapack.dpotrf(K, lower=True)[0], np.ones((case.points, case.rows), order="F")
        scratch = np.empty_like(source)

    def routines() -> None:
        if case.work == "gradient":
            lapack.dpotrf(scratch, lower=True, clean=False, overwrite_a=True)
            lapack.dpotri(scratch, lower=True, overwrite_c=True)
        else:
            blas.dtrmm(1.0, L, scratch, side=1, lower=True, trans_a=True, overwrite_b=True)

    def timed() -> float:
        scratch[:] = source
        return seconds(routines)

    return {"LAPACK": timed}


def measure(case: Case) -> Row:
    model = case.build()
    clocks: dict[str, Callable[[], float]] = {}
    first_call, elsewhere = {}, []
    for library in CONTESTANTS:
        try:
            contestant = library(*model)
            work = task(case, contestant)
            start = time.perf_counter()
            result = work()
            first_call[library.name] = time.perf_counter() - start
        except NotImplementedError:
            continue
        if library.name == "gpcore":
            gpcore, ours = contestant, result
        if agrees(case, result, ours, gpcore):
            clocks[library.name] = partial(seconds, work)
        elif case.work == "fit":
            elsewhere.append(library.name)
        else:
            raise AssertionError(f"{library.name} disagrees on {case}: {result} against {ours}")
    times = interleaved(clocks | lapack_alone(case, gpcore))
    compiling = first_call["tinygp"] - times["tinygp"] if "tinygp" in times else None
    jax.clear_caches()
    return Row(case, times, compiling, elsewhere)


def main(words: list[str]) -> None:
    hardware = machine(["scikit-learn", "GPy", "gpytorch", "torch", "tinygp", "jax"])
    print(hardware)
    rows = []
    for case in CASES:
        if all(word in repr(case) for word in words):
            rows.append(measure(case))
            print(case.work, *rows[-1].cells(), sep=" | ", flush=True)
    if not words:
        publish_comparison(rows, hardware)


if __name__ == "__main__":
    main(sys.argv[1:])
