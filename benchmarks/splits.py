"""The 20 standard train/test splits of the regression benchmarks."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from gpcore.arrays import Array


def standard_splits(file_name: str) -> Iterator[tuple[Array, Array, Array, Array]]:
    """X_train, y_train, X_test, y_test, from a file in the GPCORE_DATA folder."""
    path = Path(os.environ.get("GPCORE_DATA", "data")) / file_name
    if not path.exists():
        raise SystemExit(f"{path} is missing: data/README.md says where to get it.")
    table = np.loadtxt(path)
    n, rng = len(table), np.random.RandomState(1)
    for _ in range(20):
        train, test = np.split(table[rng.choice(n, n, replace=False)], [round(0.9 * n)])
        yield train[:, :-1], train[:, -1], test[:, :-1], test[:, -1]
