"""The default `fit`, beside release 0.1's and one start of scikit-learn on the same model."""

import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, DotProduct, Matern, WhiteKernel

import gpcore
from benchmarks.real_tables import simulate
from benchmarks.report import publish, table
from benchmarks.timing import machine, seconds
from gpcore.arrays import Array

RELEASE = "6eecb2e"
SIZES = [(50, 2), (50, 30), (300, 1), (300, 6), (700, 4), (1000, 8), (2000, 2)]
TIME_FIT = """
import time, numpy as np, gpcore
X, y = np.load("X.npy"), np.load("y.npy")
gpcore.fit(X[:20], y[:20])
start = time.perf_counter()
gpcore.fit(X, y)
print(time.perf_counter() - start)
"""


def released(folder: Path, X: Array, y: Array) -> float:
    np.save(folder / "X.npy", X)
    np.save(folder / "y.npy", y)
    return float(subprocess.check_output([sys.executable, "-c", TIME_FIT], cwd=folder))


def scikit_learn(X: Array, y: Array) -> float:
    width = X.shape[1]
    smooth = ConstantKernel() * Matern(np.full(width, width**0.5), nu=2.5)
    kernel = smooth + ConstantKernel(0.3 / width) * DotProduct(1, "fixed") + WhiteKernel(0.1)
    with warnings.catch_warnings(action="ignore"):
        return seconds(lambda: GaussianProcessRegressor(kernel, normalize_y=True).fit(X, y))


def row(folder: Path, rows: int, width: int) -> list[str]:
    X, y = simulate(rows, width, seed=7 * rows + width)
    ours = min(seconds(lambda: gpcore.fit(X, y)) for _ in range(2))
    peer = min(scikit_learn(X, y) for _ in range(2 if rows < 1000 else 1))
    others = (f"{time:.2f} ({time / ours:.1f}×)" for time in (released(folder, X, y), peer))
    cells = [f"{rows:,} × {width}", f"{ours:.2f}", *others]
    print(*cells, flush=True)
    return cells


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", RELEASE, "gpcore"])
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        rows = [row(Path(folder), *size) for size in SIZES]
    header = ["Simulated rows × inputs", "`fit` (s)", "Release 0.1", "scikit-learn, one start"]
    method = f"`python -m benchmarks.fitting`. {machine(['scikit-learn'])}"
    publish("performance.md", "default fit", f"{table(header, rows)}\n\n{method}")


if __name__ == "__main__":
    main()
