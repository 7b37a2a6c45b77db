"""Question 4 predicts measurements; Task 3 predicts the function."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from gpcore.arrays import Array
from gpcore.workbook.exercises.definition import Exercise, Function, Inputs, Mistake, Symptom, Trial
from gpcore.workbook.exercises.inputs import (
    log_params,
    points,
    sheet1_data,
    sheet1_params,
    sheet2_data,
)
from gpcore.workbook.exercises.slips import sheet1_slips, sheet2_slips
from gpcore.workbook.sheets import sheet1_model, sheet2_model

SIZES = [(3, 2, 1), (4, 4, 2), (5, 7, 3), (6, 3, 2)]  # n, m, d
LOW_NOISE = 0.12  # in the last case, so that a jitter of 1e-3 is plainly too large
MARGINAL = (
    "You return the prior's marginal variance, not the conditional one. Subtract what the data "
    "explain."
)


def q4_cases(rng: np.random.Generator) -> Iterator[Inputs]:
    for n, m, _ in SIZES:
        params = sheet1_params(rng) | ({"v1": LOW_NOISE**2} if n == 6 else {})
        data, x_new = sheet1_data(rng, n, params, repeat=n == 5), points(rng, m).ravel() + 0.25
        if n == 6:
            x_new[0] = data["x"][1]
        yield data | {"x_new": x_new} | params


def q4_right(x: Array, t: Array, x_new: Array, **params: float) -> tuple[Array, Array]:
    new = sheet1_model(**params).condition(x, t).predict_y(x_new)
    return new.mean, new.variance


def q4_variance(message: str, change: Callable[[Array, float, float], Array]) -> Mistake:
    """`change` takes the right variances, v₀ and v₁."""

    def gives(**inputs: Any) -> tuple[None, Array]:
        return None, change(q4_right(**inputs)[1], inputs["v0"], inputs["v1"])

    return Mistake(message, gives)


def task3_cases(rng: np.random.Generator) -> Iterator[Inputs]:
    for n, m, d in SIZES:
        params = log_params(rng)
        params[2] = np.log(LOW_NOISE).round(2) if n == 6 else params[2]
        data, Xa = sheet2_data(rng, n, d, params, repeat=n == 5), points(rng, m, d) + 0.25
        if n == 6:
            Xa[0] = data["X"][1]
        yield data | {"Xa": Xa, "params": params}


def task3_right(X: Array, y: Array, Xa: Array, params: Array) -> tuple[Array, Array]:
    f = sheet2_model(params).condition(X, y).predict_f(Xa)
    return f.mean[:, None], f.covariance


def task3_covariance(message: str, change: Callable[[Array, Array, Array], Array]) -> Mistake:
    """`change` takes the right covariance, the prior one, and σn²I."""

    def gives(X: Array, y: Array, Xa: Array, params: Array) -> tuple[None, Array]:
        prior = sheet2_model(params)
        noise = prior.noise_std**2 * np.eye(len(Xa))
        return None, change(task3_right(X, y, Xa, params)[1], prior.kernel(Xa, Xa), noise)

    return Mistake(message, gives)


def has_axes(output: str, count: int) -> Callable[[Sequence[Trial]], bool]:
    return lambda trials: all(np.ndim(trial.yours.get(output, 0)) == count for trial in trials)


Q4_MISTAKES: list[Mistake | Symptom] = [
    q4_variance(
        "Your variances are too small by v₁. Sheet 1 predicts a new measurement, so k* = v₀ + v₁.",
        lambda right, v0, v1: right - v1,
    ),
    q4_variance(
        "Your variances are too large by v₁: k* holds it once.", lambda right, v0, v1: right + v1
    ),
    q4_variance(
        "You return a standard deviation where the variance belongs.",
        lambda right, v0, v1: right**0.5,
    ),
    q4_variance(MARGINAL, lambda right, v0, v1: np.full_like(right, v0 + v1)),
    *sheet1_slips(q4_right),
    Symptom(
        "Your variances are a matrix. Each new input needs one number: a diagonal entry.",
        has_axes("variances", 2),
    ),
]

TASK3_MISTAKES: list[Mistake | Symptom] = [
    task3_covariance(
        "Your covariance is too large by σn² on the diagonal: `predict` is for f, not y.",
        lambda right, prior, noise: right + noise,
    ),
    task3_covariance(
        "You take σn² off every entry. It is on the diagonal alone.",
        lambda right, prior, noise: right + noise - noise[0, 0],
    ),
    task3_covariance(MARGINAL, lambda right, prior, noise: prior),
    task3_covariance(MARGINAL, lambda right, prior, noise: prior + noise),
    *sheet2_slips(task3_right),
    Symptom("Your `cov` is flat. It must be the full m × m covariance.", has_axes("cov", 1)),
]

EXERCISES = [
    Exercise(
        "q4",
        "Predicting measurements",
        25,
        [Function("predict_targets", q4_cases, q4_right, Q4_MISTAKES, ("means", "variances"))],
        hints=[
            "Each new input has its own vector k. Put them side by side in an N × m matrix, and "
            "Question 1's two formulas serve all at once.",
            "`covariance_matrix(np.concatenate([x, x_new]), alpha, v0, v1)` holds everything: K is "
            "`[:N, :N]`, the vectors k are `[:N, N:]`, and each k* is on the rest of the diagonal.",
            "Solve once, `W = np.linalg.solve(K, C_star)`. The means are `W.T @ t`, and the values "
            "of kᵀK⁻¹k are `(C_star * W).sum(axis=0)`.",
        ],
        needs=["q2"],
    ),
    Exercise(
        "task3",
        "Predicting the function",
        25,
        [Function("predict", task3_cases, task3_right, TASK3_MISTAKES, ("mean", "cov"))],
        hints=[
            "`covMatrix(X, params, Xa)` gives the joint matrix. Slice it into an n × n, an n × m "
            "and an m × m block.",
            "That matrix has noise on its whole diagonal. Keep it in the training block, but take "
            "σn² off the test block's diagonal: you are predicting f.",
            "With `W = np.linalg.solve(K, C_star)`, the mean is `W.T @ y`, and the covariance is "
            "the noise-free test block minus `C_star.T @ W`.",
        ],
        needs=["task2"],
    ),
]
