"""Question 2 and Task 2, the covariance matrix; Task 1, a draw."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from scipy.special import chdtri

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
from gpcore.workbook.exercises.slips import matrix_slips, sheet1_slips, sheet2_slips
from gpcore.workbook.sheets import sheet1_model, sheet2_model

DRAWS = 500
FALSE_ALARM = 1e-10  # the chance that a right sampler fails one case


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
    """Strong correlations and unequal variances, so that every wrong square root shows."""
    for n in (2, 3):
        std = rng.permutation([3.0, 0.6, 1.8][:n]) * rng.uniform(0.9, 1.1, n)
        signed = std * rng.choice([-1, 1], n)
        correlation = rng.uniform(0.8, 0.9) ** np.abs(np.subtract.outer(range(n), range(n)))
        mean = rng.uniform(2, 5, n) * rng.choice([-1, 1], n)
        yield {"mean": mean.round(1), "cov": (correlation * np.outer(signed, signed)).round(2)}


def moments(mean: Array, cov: Array) -> Array:
    return np.vstack([mean, cov])


def sample_moments(draws: Array, inputs: Inputs) -> Array:
    n = len(inputs["mean"])
    if draws.shape != (DRAWS, n):
        raise ValueError(f"One call gave shape {draws.shape[1:]}, but one draw has shape ({n},).")
    return moments(draws.mean(axis=0), np.cov(draws.T, bias=True))


def plausible(yours: Array, right: Array, inputs: Inputs) -> bool:
    """The likelihood-ratio test of a mean and covariance, whose statistic is close to χ²."""
    n, shift = len(right[0]), yours[0] - right[0]
    precision = np.linalg.inv(right[1:])
    ratio = precision @ yours[1:]
    divergence = ratio.trace() - np.linalg.slogdet(ratio)[1] - n + shift @ precision @ shift
    return bool(DRAWS * divergence < chdtri(n * (n + 3) / 2, FALSE_ALARM))


def wrong_root(message: str, root: Callable[[Array], Any]) -> Mistake:
    return Mistake(message, lambda mean, cov: moments(mean, root(cov) @ root(cov).T))


def every_sample(test: Callable[[Array], bool]) -> Callable[[Sequence[Trial]], bool]:
    """Whether `test` holds for the covariance of the draws, in every case."""
    return lambda trials: all(t.yours and test(*(v[1:] for v in t.yours.values())) for t in trials)


def many_draws(trials: Sequence[Trial]) -> bool:
    return all(f"shape {trial.inputs['cov'].shape}" in trial.problem for trial in trials)


def uniform_moments(mean: Array, cov: Array) -> Array:
    return moments(mean + np.linalg.cholesky(cov).sum(axis=1) / 2, cov / 12)


SAMPLER_MISTAKES: list[Mistake | Symptom] = [
    Mistake("The mean is not added.", lambda mean, cov: moments(0 * mean, cov)),
    wrong_root("You multiply by the covariance. Use a square root R, with RRᵀ = cov.", np.asarray),
    wrong_root(
        "Your Cholesky factor is transposed. You need the lower one, with RRᵀ = cov; "
        "`scipy.linalg.cholesky` gives the upper unless you pass `lower=True`.",
        lambda cov: np.linalg.cholesky(cov).T,
    ),
    wrong_root(
        "Your entries are independent: you use the variances and ignore the correlations.",
        lambda cov: np.diag(cov.diagonal() ** 0.5),
    ),
    Mistake("Your random numbers are uniform. Use `randn`, not `rand`.", uniform_moments),
    Symptom(
        "You return n draws instead of one: an n × n array. Ask for n standard normals, flat; a "
        "column of them added to a flat mean broadcasts to n × n too.",
        many_draws,
    ),
    Symptom(
        "Every call gives the same draw. Do not seed the generator inside the function.",
        every_sample(lambda cov: bool(np.abs(cov).max() < 1e-12)),
    ),
    Symptom(
        "All your entries share one random number. Draw n independent standard normals.",
        every_sample(lambda cov: bool(np.linalg.det(cov / cov.trace()) < 1e-12)),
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
                        "All your distances are zero. `.T` does nothing to a flat array: make a "
                        "column with `x[:, None]`.",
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
                        "With `Xa`, return the joint matrix of n + m rows: stack `Xa` under `X`.",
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
                outputs=(f"mean (first row) and covariance over {DRAWS} draws",),
                agrees=plausible,
                repeats=DRAWS,
                summarise=sample_moments,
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
