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


PERIODIC_MISTAKES = [
    Mistake(
        "Your kernel repeats twice in each period. The angle has π, not 2π, since sin² repeats "
        "twice as often as sin.",
        lambda x1, x2, period, **rest: periodic(x1, x2, period=period / 2, **rest),
    ),
]


def wendland_cases(rng: np.random.Generator) -> Iterator[Inputs]:
    yield {"r2": np.array([[0, rng.uniform(0.05, 0.2)], [rng.uniform(1.5, 3), 1]]).round(2)}
    yield {"r2": (rng.uniform(0.02, 0.4, (4, 3)) + np.array([0, 0.4, 1])).round(2)}


def wendland(r2: Array, floor: float = 0) -> tuple[Array, Array]:
    inside = np.maximum(1 - np.sqrt(r2), floor)
    return 5 * inside**4 - 4 * inside**5, -10 * inside**3


def fails_only_at_zero(trials: Sequence[Trial]) -> bool:
    def elsewhere(trial: Trial) -> bool:
        apart = trial.inputs["r2"] > 0
        yours, right = trial.yours["slope"][apart], trial.right["slope"][apart]
        return bool(np.allclose(yours, right, atol=0.01))

    slopes = all(trial.comparable("slope") and elsewhere(trial) for trial in trials)
    return slopes and "slope" in trials[0].wrong


WENDLAND_MISTAKES: list[Mistake | Symptom] = [
    Mistake(
        "You use `r2` as if it were r. Take its square root first.", lambda r2: wendland(r2**2)
    ),
    Mistake(
        "The polynomial carries on past r = 1, where the kernel should be zero.",
        partial(wendland, floor=-np.inf),
    ),
    Mistake(
        "This is the derivative in r. For the one in r², divide by 2r.",
        lambda r2: (None, 2 * np.sqrt(r2) * wendland(r2)[1]),
    ),
    Symptom(
        "Your slope is right everywhere but at r = 0. There it is not 0, nor 0/0, but the limit of "
        "the values beside it. Simplify on paper first, and the r cancels.",
        fails_only_at_zero,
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
