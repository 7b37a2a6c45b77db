"""Leave-one-out, the coverage of a band, and a density under the power transform."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.special import ndtr

from gpcore.arrays import Array
from gpcore.gaussian import LOG_2PI, Marginals
from gpcore.workbook.checking import coverage
from gpcore.workbook.exercises.definition import Exercise, Function, Inputs, Mistake
from gpcore.workbook.exercises.inputs import log_params, points
from gpcore.workbook.power import log_jacobian, transform
from gpcore.workbook.sheets import sheet2_model


def loo_cases(rng: np.random.Generator) -> Iterator[Inputs]:
    for n in (2, 3, 7):
        targets = sheet2_model(log_params(rng)).predict_y(points(rng, n, repeat=n == 7))
        yield {"K": targets.covariance.round(3), "y": targets.sample(1, rng)[0].round(2)}


def loo(K: Array, y: Array) -> tuple[Array, Array]:
    """By the definition, one row at a time, so that the check shares nothing with the shortcut."""
    means, variances = np.empty((2, len(y)))
    for i, rest in enumerate(~np.eye(len(y), dtype=bool)):
        weights = np.linalg.solve(K[rest][:, rest], K[rest, i])
        means[i], variances[i] = weights @ y[rest], K[i, i] - weights @ K[rest, i]
    return means, variances


def loo_with(K: Array, y: Array, variances: Array) -> tuple[Array, Array]:
    return y - np.linalg.solve(K, y) * variances, variances


LOO_MISTAKES = [
    Mistake(
        "You use the diagonal of K. Invert the whole matrix first, and then take its diagonal.",
        lambda K, y: loo_with(K, y, K.diagonal()),
    ),
    Mistake(
        "You return standard deviations. Return variances, with no square root.",
        lambda K, y: (None, loo(K, y)[1] ** 0.5),
    ),
    Mistake(
        "You return the error, y − μ. Subtract it from y to get the prediction.",
        lambda K, y: (y - loo(K, y)[0], None),
    ),
]


def coverage_cases(rng: np.random.Generator) -> Iterator[Inputs]:
    """A fraction moves in steps, so the large cases have enough rows to tell two bands apart."""
    for n, level in [(4, 0.5), (8, 0.8), (400, 0.95), (400, 0.6)]:
        mean = rng.uniform(-2, 2, n).round(1)
        variance = rng.choice([0.05, 0.3, 3, 8], n)  # irrational roots: no target lies on an edge
        residuals = rng.permutation(np.linspace(-2.2, 2.5, n) + rng.uniform(-0.1, 0.1))
        y = (mean + residuals * np.sqrt(variance)).round(3)
        yield {"y": y, "mean": mean, "variance": variance, "level": level}


def held(y: Array, mean: Array, variance: Array, level: float) -> float:
    return coverage(y, Marginals(mean, variance), level)


COVERAGE_MISTAKES = [
    Mistake(
        "Your band leaves all of the remainder in each tail. A central band leaves half in each.",
        lambda y, mean, variance, level: (
            held(y, mean, variance, 2 * level - 1) if level > 0.5 else np.nan
        ),
    ),
    Mistake(
        "You use the variance where the standard deviation belongs. Take its square root.",
        lambda y, mean, variance, level: held(y, mean, variance**2, level),
    ),
    Mistake(
        "Only the upper end of your band counts. A target can also fall below it.",
        lambda y, mean, variance, level: held(np.maximum(y, mean), mean, variance, level),
    ),
    *(
        Mistake(
            "Your band is always about two standard deviations wide on each side. "
            "Its width must follow `level`.",
            lambda level, reach=reach, **rest: held(level=2 * ndtr(reach) - 1, **rest),
        )
        for reach in (1.96, 2)
    ),
]


def density_cases(rng: np.random.Generator) -> Iterator[Inputs]:
    for n, lam in [(2, 0.25), (3, 0.7), (6, 0.4)]:
        y = rng.permutation(np.geomspace(0.2, 9, n) * rng.uniform(0.7, 1.3, n)).round(2)
        mean = transform(y, lam) + rng.uniform(0.3, 1, n) * rng.choice([-1, 1], n)
        variance = rng.uniform(0.2, 0.6, n)
        yield {"y": y, "mean": mean.round(2), "variance": variance.round(2), "lam": lam}


def log_normal(z: Array, mean: Array, variance: Array) -> Array:
    return -0.5 * (LOG_2PI + np.log(variance) + (z - mean) ** 2 / variance)


def log_density(y: Array, mean: Array, variance: Array, lam: float) -> Array:
    return log_normal(transform(y, lam), mean, variance) + log_jacobian(y, lam)


def with_jacobian(message: str, term: Callable[[Array, float], Array | float]) -> Mistake:
    """The mistake of adding term(y, lam) to log p(z), in place of the log of the Jacobian."""
    return Mistake(
        message,
        lambda y, mean, variance, lam: log_normal(transform(y, lam), mean, variance) + term(y, lam),
    )


DENSITY_MISTAKES = [
    with_jacobian("The Jacobian is missing: this is the log density of z.", lambda y, lam: 0),
    with_jacobian(
        "You subtract the log of dz/dy. Add it: p(y) is p(z) times dz/dy.",
        lambda y, lam: -log_jacobian(y, lam),
    ),
    Mistake(
        "You evaluate the Gaussian at y. Its mean and variance are those of z, so transform first.",
        lambda y, mean, variance, lam: log_normal(y, mean, variance) + log_jacobian(y, lam),
    ),
    Mistake(
        "You use the variance where the standard deviation belongs. Take its square root.",
        lambda variance, **rest: log_density(variance=variance**2, **rest),
    ),
]

EXERCISES = [
    Exercise(
        "loo",
        "Leave one out",
        10,
        [Function("leave_one_out", loo_cases, loo, LOO_MISTAKES, outputs=("means", "variances"))],
        hints=[
            "Both formulas need only two vectors: a = K⁻¹y, and the diagonal of K⁻¹.",
            "`np.diag(np.linalg.inv(K))` is that diagonal. Arithmetic on flat arrays goes entry by "
            "entry, so you need no loop.",
        ],
    ),
    Exercise(
        "coverage",
        "The coverage of a band",
        5,
        [Function("band_coverage", coverage_cases, held, COVERAGE_MISTAKES)],
        hints=[
            "A central 90% band leaves 5% in each tail, so it reaches `ppf(0.95)` standard "
            "deviations to each side. What is the rule for any `level`?",
            "Compare `np.abs(y - mean)` with that many standard deviations. The mean of an array "
            "of `True` and `False` is the fraction that are `True`.",
        ],
    ),
    Exercise(
        "jacobian",
        "The density in original units",
        10,
        [Function("power_log_density", density_cases, log_density, DENSITY_MISTAKES)],
        hints=[
            "There are three steps: turn y into z, find the Gaussian log density of z, and add "
            "the log of dz/dy.",
            "The Gaussian log density is −½ log(2π variance) − (z − mean)²/(2 variance), and the "
            "log of a power of y is that power times log y.",
        ],
    ),
]
