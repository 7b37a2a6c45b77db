"""Laplace's approximation for a classifier: a Newton step, the latent Gaussian, a probability."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from scipy.special import expit, ndtr

from gpcore import GPClassifier
from gpcore.arrays import Array
from gpcore.kernels import Linear, Matern32, SquaredExponential
from gpcore.workbook.exercises.definition import Exercise, Function, Inputs, Mistake, Symptom, Trial
from gpcore.workbook.exercises.inputs import points, scale


def labels(rng: np.random.Generator, n: int) -> Array:
    """Both classes, as floats."""
    return rng.permutation(np.arange(n) % 2).astype(float)


def curvature(f: Array) -> Array:
    return expit(f) * expit(-f)


def fails_only_if_singular(trials: Sequence[Trial]) -> bool:
    return all(np.linalg.cond(trial.inputs["C"]) > 1e12 for trial in trials if trial.wrong)


INVERTS_C = Symptom(
    "Your answer is right whenever C has an inverse. But two birds of one mass give C two equal "
    "rows, and then it has none. Use a form that solves with K = C + W⁻¹, and never with C.",
    fails_only_if_singular,
    share=0.8,
)
W_AS_NOISE = (
    "You add W to C. But w is a precision: the noise variance is 1/w, so K = C + W⁻¹. The flatter "
    "a label's log likelihood, the less it tells you."
)


def step_cases(rng: np.random.Generator) -> Iterator[Inputs]:
    for n, repeat in [(2, False), (3, False), (6, False), (3, True), (30, True)]:
        kernel = (SquaredExponential if repeat else Matern32)(1 + scale(rng), 1.3)
        C = kernel(points(rng, n, repeat=repeat))
        f = rng.choice([-1, 1], n) * rng.uniform(0.6, 2, n)  # away from 0, where p = 1 − p
        yield {"C": C.round(2) if n < 30 else C, "y": labels(rng, n), "f": f.round(1)}


def step_weights(C: Array, y: Array, f: Array) -> Array:
    """K⁻¹z, as (I + WC)⁻¹ (Wf + y − p), which is not the chapter's route."""
    w = curvature(f)
    return np.linalg.solve(np.eye(len(y)) + w[:, None] * C, w * f + y - expit(f))


def step(C: Array, y: Array, f: Array) -> Array:
    return C @ step_weights(C, y, f)  # RW 3.18


def regress(message: str, targets: Callable[..., Array], noise: Callable[..., Array]) -> Mistake:
    """A regression with other `targets(y, f, p, w)`, or other variances `noise(w)`."""

    def gives(C: Array, y: Array, f: Array) -> Array:
        w = curvature(f)
        return C @ np.linalg.solve(C + np.diag(noise(w)), targets(y, f, expit(f), w))

    return Mistake(message, gives)


STEP_MISTAKES: list[Mistake | Symptom] = [
    regress(W_AS_NOISE, lambda y, f, p, w: f + (y - p) / w, lambda w: w),
    regress(
        "You regress on the labels themselves. The targets are on the latent scale: "
        "z = f + (y − p)/w.",
        lambda y, f, p, w: y,
        np.reciprocal,
    ),
    regress(
        "Your targets lack the current f, so the step is right only from f = 0. (y − p)/w is how "
        "far a label would move its latent value: add it to f.",
        lambda y, f, p, w: (y - p) / w,
        np.reciprocal,
    ),
    Mistake(
        "You return the change in f. Return the new f itself.",
        lambda C, y, f: step(C, y, f) - f,
    ),
    Mistake(
        "You add the regression's mean to f. It is not a change: it is the new f itself.",
        lambda C, y, f: step(C, y, f) + f,
    ),
    Mistake(
        "You return the regression's weights, K⁻¹z. Its mean at the birds is C times those.",
        step_weights,
    ),
    Mistake(
        "This would be right for RW's labels, −1 and +1. Here y is already 0 or 1, so the slope "
        "of the log likelihood is y − p.",
        lambda C, y, f: step(C, (y + 1) / 2, f),
    ),
    INVERTS_C,
]


def latent_cases(rng: np.random.Generator) -> Iterator[Inputs]:
    for n, m, repeat in [(2, 1, False), (3, 3, False), (6, 4, False), (3, 2, True), (30, 5, True)]:
        kernel = Matern32(2 + scale(rng), 1.3) + Linear(0.7)  # so that the diagonal varies
        X, X_new, y = points(rng, n, repeat=repeat), points(rng, m) + 0.3, labels(rng, n)
        yield {
            "C": kernel(X).round(5),
            "y": y,
            # Enough digits that every formula which holds at the mode gives the same answer.
            "f_hat": GPClassifier(kernel).condition(X, y).mode.round(6),
            "C_star": kernel(X, X_new).round(5),
            "c_diagonal": kernel(X_new).diagonal().round(5),
        }


def latent(
    C: Array, y: Array, f_hat: Array, C_star: Array, c_diagonal: Array
) -> tuple[Array, Array]:
    """RW algorithm 3.2."""
    root = np.sqrt(curvature(f_hat))[:, None]
    V = np.linalg.solve(np.linalg.cholesky(np.eye(len(y)) + root * C * root.T), root * C_star)
    return C_star.T @ (y - expit(f_hat)), c_diagonal - np.sum(V**2, axis=0)


def with_noise(message: str, noise: Callable[[Array], Array]) -> Mistake:
    """The right mean, and the variance with `noise(w)` on the diagonal of K."""

    def gives(C: Array, f_hat: Array, C_star: Array, c_diagonal: Array, y: Array) -> Any:
        solved = np.linalg.solve(C + np.diag(noise(curvature(f_hat))), C_star)
        return C_star.T @ (y - expit(f_hat)), c_diagonal - np.sum(C_star * solved, axis=0)

    return Mistake(message, gives)


def with_targets(message: str, targets: Callable[[Array, Array], Array]) -> Mistake:
    """The right variance, and the mean of a regression on `targets(y, f_hat)`."""

    def gives(**inputs: Array) -> tuple[Array, Array]:
        K = inputs["C"] + np.diag(1 / curvature(inputs["f_hat"]))
        weights = np.linalg.solve(K, targets(inputs["y"], inputs["f_hat"]))
        return inputs["C_star"].T @ weights, latent(**inputs)[1]

    return Mistake(message, gives)


def afterwards(message: str, change: Callable[[Array, Array], Any]) -> Mistake:
    return Mistake(message, lambda **inputs: change(*latent(**inputs)))


LATENT_MISTAKES: list[Mistake | Symptom] = [
    with_noise(W_AS_NOISE, lambda w: w),
    with_noise(
        "Your variance treats the mode as if it had been measured exactly. A label says little "
        "about f: put the noise W⁻¹ on the diagonal of K.",
        np.zeros_like,
    ),
    with_targets(
        "Your mean takes the mode for the regression's targets, and so shrinks it towards zero a "
        "second time. The mode is the regression's result. Its weights are y − p.",
        lambda y, f_hat: f_hat,
    ),
    with_targets(
        "Your mean regresses on the labels, as in chapter 4. Here the targets are z, and at the "
        "mode their weights K⁻¹z are y − p.",
        lambda y, f_hat: y,
    ),
    with_targets(
        "Your mean solves with K once too often. y − p is already the weights, K⁻¹z.",
        lambda y, f_hat: y - expit(f_hat),
    ),
    afterwards(
        "You return a standard deviation where the variance belongs.",
        lambda mean, variance: (mean, np.sqrt(variance)),
    ),
    afterwards(
        "You squash the mean. Return the mean of f itself: the link comes in the next exercise.",
        lambda mean, variance: (expit(mean), variance),
    ),
    INVERTS_C,
]


def probability_cases(rng: np.random.Generator) -> Iterator[Inputs]:
    for m in 1, 3, 6:
        mean = rng.choice([-1, 1], m) * rng.uniform(1, 3, m)
        yield {"mean": mean.round(1), "variance": rng.uniform(2, 6, m).round(1)}
    yield {"mean": np.array([0.0, 1.5, -4.5, 5.0]), "variance": np.array([4.0, 0.25, 5.0, 6.0])}


def averaged(mean: Array, variance: Array) -> Array:
    """P(f > e) for logistic noise e: a sum over e, where the chapter sums over f."""
    e = np.linspace(-20, 20, 801)
    return ndtr((mean[:, None] - e) / np.sqrt(variance)[:, None]) @ curvature(e) * (e[1] - e[0])


def is_near(trials: Sequence[Trial]) -> bool:
    return all(
        trial.comparable("result")
        and np.allclose(trial.yours["result"], trial.right["result"], rtol=0, atol=0.015)
        for trial in trials
    )


def is_a_multiple(trials: Sequence[Trial]) -> bool:
    if not all(trial.comparable("result") for trial in trials) or is_near(trials):
        return False
    ratios = np.hstack([trial.yours["result"] / trial.right["result"] for trial in trials])
    return bool(0 < ratios[0] < np.inf and np.allclose(ratios, ratios[0], rtol=0.001, atol=0))


PROBABILITY_MISTAKES: list[Mistake | Symptom] = [
    Mistake(
        "You squash the mean, which ignores the doubt about f. Squash each value that f might "
        "take, and average afterwards.",
        lambda mean, variance: expit(mean),
    ),
    Mistake(
        "You use the variance where the standard deviation belongs: f = mean + √variance × u.",
        lambda mean, variance: averaged(mean, variance**2),
    ),
    Mistake(
        "This is the probability that f is positive, which is that males are the majority at this "
        "mass. One bird can be female even then: average s(f).",
        lambda mean, variance: ndtr(mean / np.sqrt(variance)),
    ),
    Symptom(
        "Your values are the right ones, all multiplied by the same number. A weighted average is "
        "the sum of weight × value, divided once by the sum of the weights.",
        is_a_multiple,
    ),
    Symptom(
        "Every value is within 0.015 of the right one, but not all are within 0.001. Random "
        "draws, a short or coarse grid, and approximate formulas all do that. Sum over an even "
        "grid that reaches at least 5 standard deviations each way.",
        is_near,
        share=0.8,
    ),
]

EXERCISES = [
    Exercise(
        "newton",
        "A step of Newton's method",
        10,
        [Function("newton_step", step_cases, step, STEP_MISTAKES)],
        hints=[
            "Start with two vectors: `p = scipy.special.expit(f)`, and `w = p * (1 - p)`.",
            "The targets are `z = f + (y - p) / w`. Their noise goes on the diagonal: "
            "`K = C + np.diag(1 / w)`.",
            "The new f is a regression's mean at the training inputs: `C @ np.linalg.solve(K, z)`.",
        ],
    ),
    Exercise(
        "latent",
        "The latent function at new inputs",
        10,
        [
            Function(
                "predict_latent",
                latent_cases,
                latent,
                LATENT_MISTAKES,
                outputs=("mean", "variance"),
            )
        ],
        hints=[
            "Find `p`, `w` and `K` as in the last exercise, but at `f_hat`.",
            "The mean needs no solve, because the weights are `y - p`. `C_star` is (n, m), so "
            "transpose it.",
            "With `solved = np.linalg.solve(K, C_star)`, the data explain "
            "`np.sum(C_star * solved, axis=0)` of each prior variance.",
        ],
    ),
    Exercise(
        "probability",
        "The probability of a class",
        5,
        [Function("class_probability", probability_cases, averaged, PROBABILITY_MISTAKES)],
        hints=[
            "One grid serves every input: `u = np.linspace(-8, 8, 401)`, with weights "
            "`np.exp(-u**2 / 2)`, divided by their sum.",
            "`mean[:, None] + np.sqrt(variance)[:, None] * u` has a row of values of f for each "
            "input.",
            "Squash that whole array with `scipy.special.expit`, and then take `@ weights`.",
        ],
    ),
]
