"""Do `fit`'s error bars hold on small tables? Beside scikit-learn's GP, and a straight line."""

import warnings
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from scipy import stats
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

import gpcore
from benchmarks.real_tables import FEW_ROWS, SIMULATED, Split, real_splits, simulated_splits
from benchmarks.report import publish, table
from gpcore.arrays import Array
from gpcore.workbook.checking import linear_baseline

Method = Callable[[Array, Array, Array], Any]  # gives a frozen SciPy distribution


def ours(X: Array, y: Array, X_new: Array) -> Any:
    prediction = gpcore.fit(X, y).posterior.predict_y(X_new)
    return stats.norm(prediction.mean, prediction.std)


def scikit_learn(X: Array, y: Array, X_new: Array) -> Any:
    """Matérn 5/2 with one length scale, on standardised inputs and targets."""
    centre, scale = X.mean(axis=0), np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1)
    kernel = ConstantKernel() * Matern(X.shape[1] ** 0.5, nu=2.5) + WhiteKernel(0.1)
    with warnings.catch_warnings(action="ignore"):
        model = GaussianProcessRegressor(kernel, normalize_y=True).fit((X - centre) / scale, y)
        return stats.norm(*model.predict((X_new - centre) / scale, return_std=True))


def line(X: Array, y: Array, X_new: Array) -> Any:
    """Least squares, with Student's t."""
    prediction = linear_baseline(X, y, X_new)
    spare = len(y) - 1 - np.linalg.matrix_rank(X - X.mean(axis=0))
    return stats.t(max(spare, 1), prediction.mean, prediction.std)


METHODS: dict[str, Method] = {"`fit`": ours, "scikit-learn": scikit_learn, "A line": line}


def scores(method: Method, splits: Iterable[Split]) -> tuple[float, float]:
    """The mean log loss in units of the target's standard deviation, and the 95% band's share."""
    losses, held = [], []
    for X, y, X_test, y_test in splits:
        predicted = method(X, y, X_test)
        losses += [*-predicted.logpdf(y_test) - np.log(np.r_[y, y_test].std())]
        held += list(np.abs(predicted.cdf(y_test) - 0.5) < 0.475)
    return float(np.mean(losses)), float(np.mean(held))


def score_table(methods: Iterable[str], results: dict[str, list[tuple[float, float]]]) -> str:
    rows = results | {"**Mean**": np.mean(list(results.values()), axis=0).tolist()}
    cells = [
        [name, *(f"{loss:.2f} ({held:.0%})".replace("-", "−") for loss, held in row)]
        for name, row in rows.items()
    ]
    return table(["Table", *methods], cells)


def main() -> None:
    tables = {name: list(real_splits(package, name, y)) for (package, name), y in FEW_ROWS.items()}
    tables |= {f"simulated, {n} × {d}": list(simulated_splits(n, d)) for n, d in SIMULATED}
    results = {
        name: [scores(m, splits) for m in METHODS.values()] for name, splits in tables.items()
    }
    publish("accuracy.md", "few rows", score_table(METHODS, results))


if __name__ == "__main__":
    main()
