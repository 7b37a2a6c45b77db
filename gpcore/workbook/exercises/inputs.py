"""Awkward inputs for checks. They are rounded, so that a counter-example is short and exact."""

import numpy as np

from gpcore.arrays import Array
from gpcore.workbook.exercises.definition import Inputs
from gpcore.workbook.sheets import sheet1_model, sheet2_model


def scale(rng: np.random.Generator) -> float:
    """A positive number well away from 1, where a missing square would not show."""
    return round(float(rng.uniform(1.3, 1.9) ** rng.choice([-1, 1])), 2)


def points(rng: np.random.Generator, n: int, d: int = 1, repeat: bool = False) -> Array:
    """(n, d) unsorted inputs, near enough to be correlated. `repeat` makes two rows equal."""
    ladders = [rng.permutation(n) + rng.uniform(-0.3, 0.3, n) for _ in range(d)]
    X = (np.column_stack(ladders) * min(0.7, 4 / n) / d - 1).round(2)
    if repeat:
        X[-1] = X[0]
    return X


def log_params(rng: np.random.Generator) -> Array:
    """Sheet 2's [ln σf, ln ℓ, ln σn]."""
    return np.log([scale(rng), scale(rng), rng.uniform(0.25, 0.45)]).round(2)


def sheet1_params(rng: np.random.Generator) -> Inputs:
    return {"alpha": scale(rng), "v0": scale(rng), "v1": round(rng.uniform(0.08, 0.3), 2)}


def sheet1_data(rng: np.random.Generator, n: int, params: Inputs, repeat: bool = False) -> Inputs:
    """x and t, both flat."""
    x = points(rng, n, repeat=repeat).ravel()
    return {"x": x, "t": sheet1_model(**params).predict_y(x).sample(1, rng)[0].round(2)}


def sheet2_data(
    rng: np.random.Generator, n: int, d: int, params: Array, repeat: bool = False
) -> Inputs:
    """X, and y as a column."""
    X = points(rng, n, d, repeat)
    return {"X": X, "y": sheet2_model(params).predict_y(X).sample(1, rng).T.round(2)}
