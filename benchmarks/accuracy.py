"""Test error and test log density on the 20 standard splits. Only training rows choose anything."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

import gpcore
from benchmarks.report import publish, table
from benchmarks.splits import standard_splits
from gpcore.arrays import Array
from gpcore.workbook import power
from gpcore.workbook.checking import coverage
from gpcore.workbook.datasets import YACHT_FILE


@dataclass(frozen=True)
class Score:
    """One split's results, in the target's own units."""

    rmse: float
    log_density: float
    coverage: float
    choice: str


def plain(X: Array, y: Array, X_test: Array, y_test: Array) -> Score:
    posterior = gpcore.fit(X, y).posterior
    prediction = posterior.predict_y(X_test)
    return Score(
        gpcore.mse(y_test, prediction.mean) ** 0.5,
        -gpcore.mean_log_loss(y_test, prediction.mean, prediction.variance),
        coverage(y_test, prediction),
        type(posterior.prior.kernel).__name__,
    )


def transformed(X: Array, y: Array, X_test: Array, y_test: Array) -> Score:
    model = power.fit_at_power(X, y, power.best_power(power.scan_powers(X, y)))
    prediction = model.predict_y(X_test)
    return Score(
        gpcore.mse(y_test, prediction.mean) ** 0.5,
        -prediction.mean_log_loss(y_test),
        prediction.coverage(y_test),
        f"{type(model.posterior.prior.kernel).__name__} at power {model.power:g}",
    )


def with_error(values: ArrayLike, digits: int = 3) -> str:
    """The mean and its standard error."""
    array = np.asarray(values)
    text = f"{array.mean():.{digits}f} ± {array.std(ddof=1) / len(array) ** 0.5:.{digits}f}"
    return text.replace("-", "−")


def summarise(scores: list[Score]) -> list[str]:
    choices = Counter(score.choice for score in scores).most_common()
    return [
        with_error([score.rmse for score in scores]),
        with_error([score.log_density for score in scores]),
        with_error([100 * score.coverage for score in scores], digits=1),
        ", ".join(f"{choice} ({count})" for choice, count in choices),
    ]


RUNS: list[tuple[str, str, str, Callable[[Array, Array, Array, Array], Score]]] = [
    ("yacht", YACHT_FILE, "`fit`", plain),
    ("yacht", YACHT_FILE, "`fit` with the power transform", transformed),
    ("energy", "energy.txt", "`fit`", plain),
]


def main() -> None:
    rows = []
    for name, file_name, model, method in RUNS:
        print(f"{name}, {model}", flush=True)
        scores = [method(*split) for split in standard_splits(file_name)]
        rows.append([name, model, *summarise(scores)])
    header = ["Data", "Model", "RMSE", "Log density", "% in the 95% band", "Chosen (splits)"]
    publish("accuracy.md", "accuracy", table(header, rows))


if __name__ == "__main__":
    main()
