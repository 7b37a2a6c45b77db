"""Mistakes in Task 7's two scores."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gpcore.arrays import Array
from gpcore.gaussian import LOG_2PI
from gpcore.workbook.exercises.definition import Mistake, Symptom

BROADCAST = (
    "A column has met a flat array and broadcast to m × m, so every point is paired with every "
    "other. Flatten both first."
)
FIRST_ONLY = "The first point stands in for the others. Each has its own error and variance."
NOT_AVERAGED = Symptom(
    "You return an array. Average it to one number, and check that no column has met a flat array "
    "and broadcast to m × m.",
    lambda trials: all(trial.yours and not trial.comparable("result") for trial in trials),
)

MSE_SLIPS: list[Mistake | Symptom] = [
    Mistake(
        "You compare every target with the first prediction. Pair each with its own.",
        lambda ya, fbar: np.mean((ya - fbar[0]) ** 2),
    ),
    Mistake(BROADCAST, lambda ya, fbar: np.mean((ya - fbar.T) ** 2)),
    Mistake(BROADCAST, lambda ya, fbar: np.sum((ya - fbar.T) ** 2) / len(ya)),
    NOT_AVERAGED,
]


def loss(error: Array, variance: Array) -> Array:
    return (LOG_2PI + np.log(variance) + error**2 / variance) / 2


def slip(message: str, losses: Callable[[Array, Array, float], Any]) -> Mistake:
    """The mean of `losses`, which takes the errors, the right variances (both flat) and σn²."""

    def gives(ya: Array, fbar: Array, cov: Array, params: Array) -> float:
        noise = np.exp(2 * params[2])
        return np.mean(losses((ya - fbar).ravel(), cov.diagonal() + noise, noise))

    return Mistake(message, gives)


def all_pairs(ya: Array, fbar: Array, cov: Array, params: Array) -> float:
    return float(loss(ya - fbar.T, cov.diagonal() + np.exp(2 * params[2])).mean())


STD = "You use a standard deviation where the variance belongs."
MSLL_SLIPS: list[Mistake | Symptom] = [
    slip(
        "The noise is not added. `cov` is for f, and the targets are measurements: add σn².",
        lambda e, v, noise: loss(e, v - noise),
    ),
    slip(
        "Your variance holds σn² twice: σ² = var f + σn².", lambda e, v, noise: loss(e, v + noise)
    ),
    slip(f"{STD} Add σn², not σn.", lambda e, v, noise: loss(e, v - noise + noise**0.5)),
    slip(STD, lambda e, v, _: loss(e, v**0.5)),
    slip(BROADCAST, lambda e, v, _: loss(e[:, None], v)),
    slip(BROADCAST, lambda e, v, _: loss(e[:, None], v) * len(e)),
    Mistake(BROADCAST, all_pairs),
    slip(FIRST_ONLY, lambda e, v, _: loss(e, v)[0]),
    slip(FIRST_ONLY, lambda e, v, _: loss(e, v)[0] / len(e)),
    slip(FIRST_ONLY, lambda e, v, _: loss(e, v[0])),
    slip(FIRST_ONLY, lambda e, v, _: loss(e[0], v)),
    NOT_AVERAGED,
]
