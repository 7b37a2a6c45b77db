"""The periodic kernel, a profile with its slope, and the terms of a sum."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from gpcore.arrays import Array
from gpcore.kernels import Linear, Matern12, Periodic
from gpcore.workbook.exercises.definition import Exercise, Function, Inputs, Mistake, Symptom, Trial
from gpcore.workbook.exercises.inputs import points, scale


def periodic_cases(rng: np.random.Generator) -> Iterator[Inputs]:
    for n, m in [(2, 3), (4, 4), (7, 5)]:
        inputs = {"x1": points(rng, n).ravel(), "x2": points(rng, m).ravel()}
        yield inputs | {name: scale(rng) for name in ("amplitude", "lengthscale", "period")}


def periodic(x1: Array, x2: Array, **parameters: Any) -> Array:
    return Periodic(**parameters)(x1, x2)


def misread(message: str, name: str, change: Callable[[float], float]) -> Mistake:
    return Mistake(message, lambda x1, x2, **p: periodic(x1, x2, **p | {name: change(p[name])}))


def unsquared_sine(
    x1: Array, x2: Array, amplitude: float, lengthscale: float, period: float
) -> Array:
    sines = np.sin(np.pi * np.subtract.outer(x1, x2) / period)
    return amplitude**2 * np.exp(-2 * sines / lengthscale**2)


def subtracts_in_step(trials: Sequence[Trial]) -> bool:
    square = [t for t in trials if len(t.inputs["x1"]) == len(t.inputs["x2"])]
    return all("result" in t.yours and t.yours["result"].ndim == 1 for t in square)


PERIODIC_MISTAKES: list[Mistake | Symptom] = [
    misread("The amplitude is not squared: the variance is σf².", "amplitude", np.sqrt),
    misread("The length scale is not squared: divide by ℓ².", "lengthscale", np.sqrt),
    misread("The 2 is missing from the exponent.", "lengthscale", lambda ell: ell * 2**0.5),
    misread(
        "You divide by 2, as the squared exponential does. Here the 2 multiplies.",
        "lengthscale",
        lambda ell: 2 * ell,
    ),
    misread(
        "Your kernel repeats twice in each period. The angle has π, not 2π, since sin² repeats "
        "twice as often as sin.",
        "period",
        lambda period: period / 2,
    ),
    misread("The π is missing from the angle.", "period", lambda period: period * np.pi),
    misread("You multiply by the period where you should divide.", "period", lambda p: 1 / p),
    Mistake("The sine is not squared.", unsquared_sine),
    Mistake(
        "Your matrix is transposed: it needs a row for each point of `x1`.",
        lambda x1, x2, **parameters: periodic(x2, x1, **parameters),
    ),
    Symptom(
        "`x1 - x2` pairs each point with only one other. For every pair, subtract a row from a "
        "column: `x1[:, None] - x2[None, :]`.",
        subtracts_in_step,
    ),
]


def wendland_cases(rng: np.random.Generator) -> Iterator[Inputs]:
    yield {"r2": np.array([[0, rng.uniform(0.05, 0.2)], [rng.uniform(1.5, 3), 1]]).round(2)}
    yield {"r2": (rng.uniform(0.02, 0.4, (4, 3)) + np.array([0, 0.4, 1])).round(2)}


def wendland(r2: Array, floor: float = 0) -> tuple[Array, Array]:
    inside = np.maximum(1 - np.sqrt(r2), floor)
    return 5 * inside**4 - 4 * inside**5, -10 * inside**3


def slope_times(message: str, factor: Callable[[Array], Array | float]) -> Mistake:
    return Mistake(message, lambda r2: (None, factor(np.sqrt(r2)) * wendland(r2)[1]))


def divides_by_zero(trials: Sequence[Trial]) -> bool:
    with_zero = trials[0]
    return with_zero.comparable("slope") and not np.isfinite(with_zero.yours["slope"][0, 0])


WENDLAND_MISTAKES: list[Mistake | Symptom] = [
    Mistake(
        "You use `r2` as if it were r. Take its square root first.", lambda r2: wendland(r2**2)
    ),
    Mistake(
        "The polynomial carries on past r = 1, where the kernel should be zero.",
        partial(wendland, floor=-np.inf),
    ),
    slope_times("This is the derivative in r. For the one in r², divide by 2r.", lambda r: 2 * r),
    slope_times("The result is twice too large: d(r²)/dr is 2r, not r.", lambda r: 2),
    slope_times("The sign is reversed: the profile falls as r² grows.", lambda r: -1),
    Symptom(
        "Your slope is 0/0 at r = 0. Simplify on paper first, and the r cancels.", divides_by_zero
    ),
    Symptom(
        "`if` and `max` work on one number, but `r2` is an array. Use `np.where` or `np.maximum`.",
        lambda trials: all("truth value" in trial.outcome.error for trial in trials),
    ),
]


def component_cases(rng: np.random.Generator) -> Iterator[Inputs]:
    for terms, n in [(2, 3), (3, 3), (3, 8)]:
        x = points(rng, n)
        kernels = [Matern12(scale(rng), 2.0), Periodic(scale(rng), 1.0, 1.7), Linear(scale(rng))]
        yield {
            "matrices": np.array([kernel(x) for kernel in kernels[:terms]]).round(3),
            "y": rng.normal(0, 2, n).round(2),
            "noise_std": round(rng.uniform(0.4, 0.7), 2),
        }


def components(matrices: Array, y: Array, noise_std: float) -> Array:
    return matrices @ np.linalg.solve(matrices.sum(axis=0) + noise_std**2 * np.eye(len(y)), y)


def noise_as(message: str, change: Callable[[float], float]) -> Mistake:
    return Mistake(
        message, lambda matrices, y, noise_std: components(matrices, y, change(noise_std))
    )


COMPONENT_MISTAKES = [
    Mistake(
        "You fit each term to y on its own, so each tries to explain everything. The covariance "
        "of the measurements holds all the terms.",
        lambda matrices, y, noise_std: [components(C[None], y, noise_std)[0] for C in matrices],
    ),
    noise_as("The noise is missing from the covariance of the measurements.", lambda std: 0),
    noise_as("`noise_std` is a standard deviation: square it for the variance.", np.sqrt),
    Mistake(
        "The matrices are in the wrong order. Solve for the weights K⁻¹y first, and then multiply "
        "by each term's matrix.",
        lambda matrices, y, noise_std: (
            np.linalg.solve(
                matrices.sum(axis=0) + noise_std**2 * np.eye(len(y)), (matrices @ y).T
            ).T
        ),
    ),
    Mistake(
        "Your result is transposed: it needs a row for each term.",
        lambda **inputs: components(**inputs).T,
    ),
]

EXERCISES = [
    Exercise(
        "periodic",
        "The periodic kernel",
        5,
        [Function("periodic_covariance", periodic_cases, periodic, PERIODIC_MISTAKES)],
        hints=[
            "Start with the (n, m) matrix of differences: `x1[:, None] - x2[None, :]`.",
            "Everything else acts entry by entry. Multiply by π/period, take `np.sin`, square, "
            "and put the result in the exponent.",
        ],
    ),
    Exercise(
        "wendland",
        "A kernel that reaches zero",
        10,
        [Function("wendland", wendland_cases, wendland, WENDLAND_MISTAKES, ("profile", "slope"))],
        hints=[
            "With `r = np.sqrt(r2)`, using `np.maximum(1 - r, 0)` for 1 − r covers both cases.",
            "Differentiate in r by the product rule. Then dg/d(r²) is dg/dr divided by 2r.",
            "Take out the common factor (1 − r)³, and dg/dr comes to −20 r (1 − r)³.",
        ],
    ),
    Exercise(
        "components",
        "The mean of each term",
        10,
        [Function("component_means", component_cases, components, COMPONENT_MISTAKES)],
        hints=[
            "A conditional mean is (covariance with y) (covariance of y)⁻¹ y. Which of the two "
            "matrices depends on the term?",
            "The covariance of y is K: the sum of all the matrices, plus σn² on the diagonal.",
            "Solve once for the weights, `a = np.linalg.solve(K, y)`. Each row is then `C @ a`.",
        ],
    ),
]
