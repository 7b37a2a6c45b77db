"""Question 2 and Task 2, the covariance matrix; Task 1, a draw."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from gpcore import GP
from gpcore.arrays import Array
from gpcore.workbook.exercises.definition import (
    Advice,
    Exercise,
    Function,
    Inputs,
    Mistake,
    Symptom,
    Trial,
)
from gpcore.workbook.exercises.inputs import log_params, points, sheet1_params
from gpcore.workbook.exercises.running.agreement import flaw_in_draws
from gpcore.workbook.exercises.slips import matrix_slips, sheet1_slips, sheet2_slips
from gpcore.workbook.sheets import sheet1_model, sheet2_model


def q2_cases(rng: np.random.Generator) -> Iterator[Inputs]:
    for n in (2, 3, 6):
        yield {"x": points(rng, n, repeat=n == 3).ravel(), **sheet1_params(rng)}


def q2_right(x: Array, **params: float) -> Array:
    return sheet1_model(**params).predict_y(x).covariance


def task2_cases(rng: np.random.Generator) -> Iterator[Inputs]:
    for n, d in [(2, 1), (3, 2), (5, 3)]:
        yield {"X": points(rng, n, d, repeat=n == 3), "params": log_params(rng)}
    for n, m, d in [(2, 1, 1), (3, 4, 2)]:
        rows = points(rng, n + m, d, repeat=m > 1)
        yield {"X": rows[:n], "params": log_params(rng), "Xa": rows[n:]}


def task2_model(X: Array, params: Array, Xa: Array | None = None) -> tuple[GP, Array]:
    return sheet2_model(params), X if Xa is None else np.vstack([X, Xa])


def task2_right(X: Array, params: Array, Xa: Array | None = None) -> Array:
    prior, rows = task2_model(X, params, Xa)
    return prior.predict_y(rows).covariance


def noiseless_test_block(X: Array, params: Array, Xa: Array | None = None) -> Array:
    K = task2_right(X, params, Xa)
    return K - np.exp(2 * params[2]) * np.diag(np.arange(len(K)) >= len(X))


def not_joint(trials: Sequence[Trial]) -> bool:
    return all(t.yours and t.comparable("result") == ("Xa" not in t.inputs) for t in trials)


def task1_cases(rng: np.random.Generator) -> Iterator[Inputs]:
    """Strong correlations and unequal variances, so that every wrong square root shows.

    The larger case gives enough numbers to see a spread that is a tenth too wide.
    """
    for n in (3, 16):
        std = rng.permutation(np.resize([3.0, 0.6, 1.8], n)) * rng.uniform(0.9, 1.1, n)
        signed = std * rng.choice([-1, 1], n)
        correlation = rng.uniform(0.8, 0.9) ** np.abs(np.subtract.outer(range(n), range(n)))
        mean = rng.uniform(2, 5, n) * rng.choice([-1, 1], n)
        yield {"mean": mean.round(1), "cov": (correlation * np.outer(signed, signed)).round(2)}


def moments(mean: Array, cov: Array) -> Array:
    return np.vstack([mean, cov])


def wrong_root(message: str, root: Callable[[Array], Any]) -> Mistake:
    return Mistake(message, lambda mean, cov: moments(mean, root(cov) @ root(cov).T))


def draws_are(test: Callable[[Array, Inputs], Any]) -> Callable[[Sequence[Trial]], bool]:
    """Whether `test` holds for the draws in the last and largest case."""

    def seen(trials: Sequence[Trial]) -> bool:
        draws = trials[-1].yours.get("result", np.array(np.nan))
        return bool(np.isfinite(draws).all() and draws.ndim > 1 and test(draws, trials[-1].inputs))

    return seen


def is_fixed(draws: Array) -> bool:
    return bool(np.ptp(draws, axis=0).max() < 1e-12)


SAMPLER_MISTAKES: list[Mistake | Symptom] = [
    wrong_root("You multiply by the covariance. Use a square root R, with RRᵀ = cov.", np.asarray),
    wrong_root(
        "Your Cholesky factor is transposed. You need the lower one, with RRᵀ = cov; "
        "`scipy.linalg.cholesky` gives the upper unless you pass `lower=True`.",
        lambda cov: np.linalg.cholesky(cov).T,
    ),
    wrong_root(
        "Your entries are independent: they have the right variances, and no correlations.",
        lambda cov: np.diag(cov.diagonal() ** 0.5),
    ),
    Symptom(
        "You return an n × n array instead of one draw, which has shape (n,).",
        draws_are(lambda draws, inputs: draws.shape[1:] == inputs["cov"].shape),
    ),
    Symptom(
        "You return the mean itself, with nothing random added.",
        draws_are(
            lambda draws, inputs: is_fixed(draws) and np.array_equal(draws[0], inputs["mean"])
        ),
    ),
    Symptom(
        "Every call gives the same draw. Each needs new random numbers, so a seed cannot be set "
        "inside the function.",
        draws_are(lambda draws, _: is_fixed(draws)),
    ),
    Symptom(
        "Your draws have the right mean and covariance, but they are not Gaussian. The random "
        "numbers must be standard normals.",
        draws_are(lambda draws, inputs: flaw_in_draws(draws, moments(**inputs)) == "tails"),
    ),
]

SAMPLER_ADVICE = [
    Advice(
        "your sampler fails on a singular covariance, which any dense grid of inputs gives. Add a "
        "small jitter to the diagonal before Cholesky, or use an eigendecomposition.",
        {"mean": np.zeros(40), "cov": sheet2_model([0, 0, 0]).kernel(*[np.linspace(0, 1, 40)] * 2)},
        size=40,
    ),
    Advice(
        "a mean given as a column, (n, 1), does not give one draw: added to a flat array it "
        "broadcasts to n × n. `np.ravel(mean)` prevents that.",
        {"mean": np.ones((3, 1)), "cov": np.eye(3)},
        size=3,
    ),
]

EXERCISES = [
    Exercise(
        "q2",
        "The covariance matrix",
        25,
        [
            Function(
                "covariance_matrix",
                q2_cases,
                q2_right,
                [
                    *sheet1_slips(q2_right),
                    Mistake(
                        "All your distances are zero, so each input meets only itself. For every "
                        "pair, subtract a row from a column; `.T` does nothing to a flat array.",
                        lambda x, **params: q2_right(0 * x, **params),
                    ),
                    *matrix_slips(lambda x, **params: (sheet1_model(**params), x[:, None]), "v₁"),
                ],
            )
        ],
        hints=[
            "Start with the N × N matrix of differences. Two loops will do; then try broadcasting.",
            "`x[:, None] - x[None, :]` holds every difference. Square it, multiply by −α, and "
            "exponentiate. The noise goes on the diagonal alone: `np.eye(len(x))`.",
        ],
    ),
    Exercise(
        "task2",
        "The covariance in many dimensions",
        20,
        [
            Function(
                "covMatrix",
                task2_cases,
                task2_right,
                [
                    *sheet2_slips(task2_right),
                    *matrix_slips(task2_model, "σn²"),
                    Mistake(
                        "With `Xa`, σn² goes on the whole diagonal, the test rows' part too.",
                        noiseless_test_block,
                    ),
                    Symptom(
                        "With `Xa`, the result must be the joint matrix, of n + m rows.",
                        not_joint,
                    ),
                ],
            )
        ],
        hints=[
            "`params` holds logarithms, so begin with `np.exp(params)`: σf, ℓ and σn. Each appears "
            "squared in the formula.",
            "If `Xa` is given, stack it under `X` with `np.vstack`. After that there is one case.",
            "`X[:, None, :] - X[None, :, :]` has shape (n, n, d). Square it and sum over the last "
            "axis. δ compares indices, so it is the identity matrix.",
        ],
    ),
    Exercise(
        "task1",
        "A draw from a Gaussian",
        10,
        [
            Function(
                "multivariateGaussianSample",
                task1_cases,
                moments,
                SAMPLER_MISTAKES,
                draws=(200, 400),
                advice=SAMPLER_ADVICE,
                aliases=("multivariateGaussianDraw",),
            )
        ],
        hints=[
            "If z holds n independent standard normals, Rz has covariance RRᵀ. Which R is that?",
            "`np.linalg.cholesky(cov)` gives such an R, and `np.random.randn(n)` gives z. Add the "
            "mean last.",
            "Cholesky fails when `cov` is singular to working precision. Add a jitter of about "
            "1e-10 times the mean variance to the diagonal first (section 2.6).",
        ],
    ),
]
