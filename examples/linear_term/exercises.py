"""Sheet 2 with σb² xᵀx′ added to the kernel: params = [ln σf, ln ℓ, ln σb, ln σn]."""

from collections.abc import Iterator

import numpy as np

from gpcore import GP
from gpcore.arrays import Array
from gpcore.kernels import Linear, SquaredExponential
from gpcore.workbook.exercises.definition import Exercise, Function, Inputs
from gpcore.workbook.exercises.inputs import log_params, points, scale

SIZES = [(3, 2, 1), (4, 4, 2), (6, 3, 3)]  # training rows, test rows, inputs


def model(params: Array) -> GP:
    return GP(SquaredExponential() + Linear()).with_theta(params)


def predict_cases(rng: np.random.Generator) -> Iterator[Inputs]:
    for n, m, d in SIZES:
        params = np.insert(log_params(rng), 2, np.log(scale(rng)).round(2))
        X, Xa = points(rng, n, d), points(rng, m, d) + 0.25
        y = model(params).predict_y(X).sample(1, rng).T.round(2)
        yield {"X": X, "y": y, "Xa": Xa, "params": params}


def covariance_cases(rng: np.random.Generator) -> Iterator[Inputs]:
    for case in predict_cases(rng):
        yield {name: case[name] for name in ("X", "params")}
        yield {name: case[name] for name in ("X", "params", "Xa")}


def likelihood_cases(rng: np.random.Generator) -> Iterator[Inputs]:
    return ({name: case[name] for name in ("X", "y", "params")} for case in predict_cases(rng))


def covariance(X: Array, params: Array, Xa: Array | None = None) -> Array:
    return model(params).predict_y(X if Xa is None else np.vstack([X, Xa])).covariance


def predict(X: Array, y: Array, Xa: Array, params: Array) -> tuple[Array, Array]:
    f = model(params).condition(X, y).predict_f(Xa)
    return f.mean, f.covariance


def nlml(X: Array, y: Array, params: Array) -> float:
    return -model(params).condition(X, y).log_marginal_likelihood


def gradient(X: Array, y: Array, params: Array) -> Array:
    return -model(params).condition(X, y).gradient()


ENTRIES = ("∂/∂ln σf", "∂/∂ln ℓ", "∂/∂ln σb", "∂/∂ln σn")
EXERCISES = [
    Exercise(
        "linear_cov",
        "The covariance",
        20,
        [Function("covMatrix", covariance_cases, covariance)],
        hints=["All the inner products at once are `X @ X.T`."],
    ),
    Exercise(
        "linear_predict",
        "Prediction",
        25,
        [Function("predict", predict_cases, predict, outputs=("mean", "cov"))],
        hints=["Only the position of ln σn in `params` has changed."],
    ),
    Exercise(
        "linear_nlml",
        "The negative log marginal likelihood",
        15,
        [Function("logMarginalLikelihood", likelihood_cases, nlml)],
        hints=["The formula is the same. Only K differs."],
    ),
    Exercise(
        "linear_gradient",
        "Its gradient",
        30,
        [Function("gradLogMarginalLikelihood", likelihood_cases, gradient, outputs=ENTRIES)],
        hints=["K now has three terms. Which of them holds each parameter?"],
    ),
]
