"""Titsias's bound, and the greedy choice of inducing points."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from gpcore.arrays import Array
from gpcore.gaussian import LOG_2PI
from gpcore.kernels import Linear, Matern32
from gpcore.workbook.exercises.definition import Exercise, Function, Inputs, Mistake, Symptom, Trial
from gpcore.workbook.exercises.inputs import points, scale
from gpcore.workbook.exercises.slips import LARGE_UNIT, OVERFLOW_ROWS, UNDERFLOW


def bound_cases(rng: np.random.Generator) -> Iterator[Inputs]:
    sizes = [(2, 3, 0.6, 1), (3, 3, 0.5, 1), (4, 9, 0.4, 1), (4, 300, 0.2, 1)]
    for count, n, noise_std, unit in [*sizes, (4, OVERFLOW_ROWS, 0.5, LARGE_UNIT)]:
        kernel = Matern32(scale(rng), 1.3) + Linear(0.4)  # so that the diagonal varies
        x, Z = points(rng, n, repeat=n > 3), points(rng, count) + 0.3
        yield {
            "C_zz": kernel(Z).round(4) * unit**2,
            "C_zx": kernel(Z, x).round(4) * unit**2,
            "c_diagonal": kernel(x).diagonal().round(4) * unit**2,
            "y": (np.sin(x[:, 0]) + rng.normal(0, noise_std, n)).round(2) * unit,
            "noise_std": noise_std * unit,
        }


def bound_terms(C_zz: Array, C_zx: Array, c_diagonal: Array, y: Array, noise_std: float) -> Array:
    """Data fit, complexity, constant, and the parts of the trace term from C and from Q."""
    Q, noise = C_zx.T @ np.linalg.solve(C_zz, C_zx), noise_std**2
    K = Q + noise * np.eye(len(y))
    density = [y @ np.linalg.solve(K, y), np.linalg.slogdet(K)[1], len(y) * LOG_2PI]
    return -0.5 * np.array([*density, c_diagonal.sum() / noise, -Q.trace() / noise])


def bound(**inputs: Any) -> float:
    return float(bound_terms(**inputs).sum())


def weighted(message: str, *weights: float) -> Mistake:
    return Mistake(message, lambda **inputs: bound_terms(**inputs) @ weights)


BOUND_MISTAKES: list[Mistake | Symptom] = [
    weighted("The trace term is missing. Without it the result is no bound.", 1, 1, 1, 0, 0),
    weighted("You charge for all of tr C. Only tr(C − Q) is left unexplained.", 1, 1, 1, 1, 0),
    Mistake(
        "`noise_std` is a standard deviation: square it for the variance.",
        lambda noise_std, **inputs: bound(noise_std=noise_std**0.5, **inputs),
    ),
    UNDERFLOW,
]


def greedy_cases(rng: np.random.Generator) -> Iterator[Inputs]:
    for n, count in [(4, 3), (6, 6), (14, 9), (20, 12)]:
        x = rng.uniform(-2, 2, (n, 2))
        kernel = Matern32(scale(rng), 2.5)  # every variance is the same, so the first choice ties
        C = (kernel if n == 6 else kernel + Linear(0.4))(x)
        yield {"C": C + 0.01 * np.eye(n), "M": count}


def greedy(C: Array, M: int) -> list[int]:
    S, chosen = C, []
    for _ in range(M):
        chosen.append(j := int(S.diagonal().argmax()))
        S = S - np.outer(S[j], S[j]) / S[j, j]
    return chosen


def repeats_a_row(trials: Sequence[Trial]) -> bool:
    chosen = (trial.yours["result"] for trial in trials if trial.comparable("result"))
    return any(len(set(rows)) < len(rows) for rows in chosen)


GREEDY_MISTAKES: list[Mistake | Symptom] = [
    Mistake(
        "You take the rows in order of their variances in C itself. But a row beside one already "
        "chosen has little left to explain, and S must show that.",
        lambda C, M: np.argsort(-C.diagonal(), kind="stable")[:M],
    ),
    Symptom(
        "Your result holds a row more than once. Once row j is chosen, nothing of it is left to "
        "explain: `S[j, j]` should be zero when the next choice is made.",
        repeats_a_row,
    ),
]

EXERCISES = [
    Exercise(
        "bound",
        "Titsias's bound",
        10,
        [Function("titsias_bound", bound_cases, bound, BOUND_MISTAKES)],
        hints=[
            "Build Q first, solving rather than inverting: `C_zx.T @ np.linalg.solve(C_zz, C_zx)`.",
            "The first term is chapter 3's log marginal likelihood, with Q + σn²I in place of K.",
            "The trace of a difference is the difference of the traces: "
            "`c_diagonal.sum() - np.trace(Q)`.",
        ],
    ),
    Exercise(
        "greedy",
        "The greedy choice",
        10,
        [Function("greedy_rows", greedy_cases, greedy, GREEDY_MISTAKES)],
        hints=[
            "Loop M times. Each time, the row to choose is `j = np.argmax(np.diag(S))`.",
            "A column times its own transpose is `np.outer(S[:, j], S[:, j])`. The update makes "
            "`S[j, j]` zero, so no row is chosen twice.",
        ],
    ),
]
