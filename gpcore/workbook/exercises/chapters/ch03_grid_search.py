"""Question 3: the log marginal likelihood."""

from collections.abc import Iterator

import numpy as np

from gpcore.arrays import Array
from gpcore.workbook.exercises.definition import Exercise, Function, Inputs
from gpcore.workbook.exercises.inputs import sheet1_data, sheet1_params
from gpcore.workbook.exercises.slips import (
    LARGE_UNIT,
    OVERFLOW_ROWS,
    UNDERFLOW_ROWS,
    likelihood_slips,
    sheet1_slips,
)
from gpcore.workbook.sheets import sheet1_model


def cases(rng: np.random.Generator) -> Iterator[Inputs]:
    for n in (2, 4, 7):
        params = sheet1_params(rng)
        yield sheet1_data(rng, n, params, repeat=n == 7) | params
    params = sheet1_params(rng) | {"v1": 0.002}
    yield sheet1_data(rng, UNDERFLOW_ROWS, params) | params
    params |= {"v0": LARGE_UNIT**2, "v1": 0.2 * LARGE_UNIT**2}
    yield sheet1_data(rng, OVERFLOW_ROWS, params) | params


def right(x: Array, t: Array, **params: float) -> float:
    return sheet1_model(**params).condition(x, t).log_marginal_likelihood


MISTAKES = [
    *likelihood_slips(lambda x, t, **params: (sheet1_model(**params), x, t), sign=1),
    *sheet1_slips(right),
]

EXERCISES = [
    Exercise(
        "q3",
        "The log marginal likelihood",
        25,
        [Function("log_likelihood", cases, right, MISTAKES)],
        hints=[
            "Build K with `covariance_matrix`, then compute the three terms one at a time.",
            "For tᵀK⁻¹t, solve rather than invert: `t @ np.linalg.solve(K, t)`.",
            "det K underflows, but its logarithm need not. With `R = np.linalg.cholesky(K)`, "
            "log det K is `2 * np.log(np.diag(R)).sum()`.",
        ],
        needs=["q2"],
    )
]
