"""Tasks 4 to 7: the NLML, its gradient, the search, and the scores."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import numpy as np

import gpcore
from gpcore.arrays import Array
from gpcore.exact import ExactPosterior
from gpcore.workbook.exercises.definition import Exercise, Function, Inputs, Mistake, Symptom, Trial
from gpcore.workbook.exercises.gradient_slips import gradient_slips
from gpcore.workbook.exercises.inputs import log_params, points, sheet2_data
from gpcore.workbook.exercises.score_slips import MSE_SLIPS, MSLL_SLIPS
from gpcore.workbook.exercises.slips import (
    LARGE_UNIT,
    OVERFLOW_ROWS,
    UNDERFLOW_ROWS,
    likelihood_slips,
    sheet2_slips,
)
from gpcore.workbook.sheets import sheet2_model


def posterior(X: Array, y: Array, params: Array) -> ExactPosterior:
    return sheet2_model(params).condition(X, y)


def nlml(X: Array, y: Array, params: Array) -> float:
    return -posterior(X, y, params).log_marginal_likelihood


def gradient(X: Array, y: Array, params: Array) -> Array:
    return -posterior(X, y, params).gradient()


def optimum(X: Array, y: Array, params: Array) -> Array:
    return gpcore.optimize(sheet2_model(params), X, y).posterior.prior.theta


def small_cases(rng: np.random.Generator) -> Iterator[Inputs]:
    for n, d in [(3, 1), (4, 2), (7, 3)]:
        params = log_params(rng)
        yield sheet2_data(rng, n, d, params, repeat=n == 7) | {"params": params}


def nlml_cases(rng: np.random.Generator) -> Iterator[Inputs]:
    yield from small_cases(rng)
    params = np.append(log_params(rng)[:2], -3.1)
    yield sheet2_data(rng, UNDERFLOW_ROWS, 1, params) | {"params": params}
    params = (log_params(rng) + np.log([LARGE_UNIT, 1, LARGE_UNIT])).round(2)
    yield sheet2_data(rng, OVERFLOW_ROWS, 1, params) | {"params": params}


def search_cases(rng: np.random.Generator) -> Iterator[Inputs]:
    """A clear signal, replicated so that the noise is clear too, and a start on the same hill."""
    for places in (6, 8):
        X = points(rng, places).repeat(2, axis=0)
        noise = rng.uniform(0.1, 0.3, X.shape) * (-1) ** np.arange(len(X))[:, None]
        y = (rng.uniform(1.5, 3) * np.sin(1.5 * X + rng.uniform(0, 6)) + noise).round(2)
        offset = rng.uniform(0.3, 0.5, 3) * [1, -1, 1]
        yield {
            "X": X,
            "y": y,
            "params": (optimum(X, y, np.array([0.7, 0, -1.3])) + offset).round(2),
        }
    # A ripple on a wave is either signal or noise. Start on each of the two summits.
    X = np.linspace(0, 6, 24)[:, None].round(2)
    ripple = 0.5 * np.sin(6 * X + rng.uniform(0, 6)) + 0.1 * (-1) ** np.arange(24)[:, None]
    y = (2 * np.sin(0.7 * X + rng.uniform(-0.5, 0.5)) + ripple).round(2)
    for start in ([0.3, -0.7, -2], [0.7, 0.9, -0.9]):
        yield {"X": X, "y": y, "params": optimum(X, y, np.array(start)).round(4)}


def as_good(yours: Array, inputs: Inputs) -> bool:
    """Another optimum that improves on the start. A search from an optimum has to stay there."""
    X, y, start = inputs.values()
    with suppress(ValueError, ArithmeticError):
        here, there = (np.abs(gradient(X, y, params)).max() for params in (start, yours))
        return bool(here > 0.1 > 0.01 > there and nlml(X, y, yours) < nlml(X, y, start))
    return False


def ignores_the_start(trials: Sequence[Trial]) -> bool:
    *_, first, second = trials
    given = first.yours and second.yours and not (first.wrong and second.wrong)
    return bool(given) and np.array_equal(first.yours["result"], second.yours["result"])


def climbed(trials: Sequence[Trial]) -> bool:
    with suppress(ValueError, ArithmeticError, KeyError):
        return all(
            nlml(**t.inputs | {"params": t.yours["result"]}) > nlml(**t.inputs) + 1 for t in trials
        )
    return False


def returns(test: Callable[[object], bool]) -> Callable[[Sequence[Trial]], bool]:
    return lambda trials: all(test(trial.outcome.value) for trial in trials)


SEARCH_MISTAKES: list[Mistake | Symptom] = [
    Mistake(
        "You return the starting point. Either the search's `.x` is not what is returned, or the "
        "search could not go downhill, as when its function and gradient do not belong together.",
        lambda X, y, params: params,
    ),
    *(
        Mistake(
            "You return the parameters themselves. Return their logarithms, like `params`.",
            lambda powers=powers, **inputs: np.exp(optimum(**inputs) * powers),
        )
        for powers in ([1, 1, 1], [2, 1, 2])
    ),
    Symptom(
        "You return SciPy's whole result. The parameters are its `.x`.",
        returns(lambda value: isinstance(value, dict) and "x" in value),
    ),
    Symptom(
        "You return one number. Return all three parameters: the search's `.x`.",
        returns(lambda value: isinstance(value, float)),
    ),
    Symptom(
        "Your result is the same whatever `params` is. The NLML can have several optima, so where "
        "the search starts matters.",
        ignores_the_start,
    ),
    Symptom(
        "The NLML is higher at your result than at the start. The search must minimise it.",
        climbed,
    ),
]


def msll_cases(rng: np.random.Generator) -> Iterator[Inputs]:
    for m in (2, 3, 6):
        std = rng.permutation(np.geomspace(0.2, 1.3, m)) * rng.uniform(0.9, 1.1, m)
        cov = np.outer(std, std) * (0.4 + 0.6 * np.eye(m))
        fbar = 2 * points(rng, m)
        ya = fbar + rng.uniform(0.3, 1.6, (m, 1)) * rng.choice([-1, 1], (m, 1))
        yield {"ya": ya.round(2), "fbar": fbar, "cov": cov.round(2), "params": log_params(rng)}


def mse_cases(rng: np.random.Generator) -> Iterator[Inputs]:
    return ({"ya": case["ya"], "fbar": case["fbar"]} for case in msll_cases(rng))


def log_loss(ya: Array, fbar: Array, cov: Array, params: Array) -> float:
    return gpcore.mean_log_loss(ya, fbar, cov.diagonal() + np.exp(2 * params[2]))


NLML_MISTAKES: list[Mistake | Symptom] = [
    *likelihood_slips(lambda X, y, params: (sheet2_model(params), X, y), sign=-1),
    *sheet2_slips(nlml),
]

EXERCISES = [
    Exercise(
        "task4",
        "The negative log marginal likelihood",
        5,
        [Function("logMarginalLikelihood", nlml_cases, nlml, NLML_MISTAKES)],
        hints=[
            "This is Question 3's L with the sign reversed, and K from `covMatrix(X, params)`.",
            "With `R = np.linalg.cholesky(K)`, ½ log det K is `np.log(np.diag(R)).sum()`, and "
            "yᵀK⁻¹y is the sum of the squares of `np.linalg.solve(R, y)`.",
        ],
        needs=["task2"],
    ),
    Exercise(
        "task5",
        "Its gradient",
        25,
        [
            Function(
                "gradLogMarginalLikelihood",
                small_cases,
                gradient,
                gradient_slips(gradient),
                outputs=("∂/∂ln σf", "∂/∂ln ℓ", "∂/∂ln σn"),
            )
        ],
        hints=[
            "Split the work in two. First differentiate the NLML in any parameter θ, with one fact "
            "for each term, and shorten K⁻¹y to a. Then find ∂K/∂θ for each log parameter.",
            "Each entry is ½ tr(W ∂K/∂θ), with W = K⁻¹ − aaᵀ. Which part of K = C + σn²I holds "
            "each parameter? By the chain rule, ∂/∂ln σ = σ ∂/∂σ.",
            "The three derivatives are 2C, then C times the squared distances over ℓ² (element by "
            "element), then 2σn²I. For symmetric matrices, tr(AB) is `(A * B).sum()`.",
        ],
        needs=["task2", "task4"],
    ),
    Exercise(
        "task6",
        "The search",
        5,
        [
            Function(
                "optimize",
                search_cases,
                optimum,
                SEARCH_MISTAKES,
                tolerance=0.007,
                also_right=as_good,
            )
        ],
        hints=[
            "`scipy.optimize.minimize` wants a function of the parameters alone. A `lambda` can "
            "hold `X` and `y` fixed.",
            'Pass Task 4 as the function, Task 5 as `jac`, and `method="BFGS"`. Return the '
            "result's `.x`.",
        ],
        needs=["task2", "task4", "task5"],
    ),
    Exercise(
        "task7",
        "The test scores",
        10,
        [
            Function("mse", mse_cases, lambda ya, fbar: gpcore.mse(ya, fbar), MSE_SLIPS),
            Function("msll", msll_cases, log_loss, MSLL_SLIPS),
        ],
        hints=[
            "`ya` and `fbar` are columns, but `np.diag(cov)` is flat, and mixing them broadcasts "
            "to m × m. Flatten everything first.",
            "`cov` is for f, and `ya` holds measurements. Each point's variance is its entry on "
            "the diagonal of `cov`, plus σn² = `np.exp(2 * params[2])`.",
        ],
        needs=["task2"],  # in gp_assignment.py the scores are methods of a model that builds K
    ),
]
