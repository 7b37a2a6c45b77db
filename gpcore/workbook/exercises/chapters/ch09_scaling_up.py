"""Titsias's bound, and the greedy choice of inducing points."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from gpcore.arrays import Array
from gpcore.gaussian import LOG_2PI
from gpcore.kernels import Linear, Matern32
from gpcore.workbook.exercises.definition import Exercise, Function, Inputs, Mistake, Symptom
from gpcore.workbook.exercises.inputs import points, scale


def bound_cases(rng: np.random.Generator) -> Iterator[Inputs]:
    for count, n, noise_std in [(2, 3, 0.6), (3, 3, 0.5), (4, 9, 0.4), (4, 300, 0.2)]:
        kernel = Matern32(scale(rng), 1.3) + Linear(0.4)  # so that the diagonal varies
        x, Z = points(rng, n, repeat=n > 3), points(rng, count) + 0.3
        yield {
            "C_zz": kernel(Z).round(4),
            "C_zx": kernel(Z, x).round(4),
            "c_diagonal": kernel.diagonal(x)[0].round(4),
            "y": (np.sin(x[:, 0]) + rng.normal(0, noise_std, n)).round(2),
            "noise_std": noise_std,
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
    weighted("The trace term has the wrong sign: it is a charge, so subtract it.", 1, 1, 1, -1, -1),
    weighted("The 2 is missing from the trace term's 2σn².", 1, 1, 1, 2, 2),
    weighted("You charge for all of tr C. Only tr(C − Q) is left unexplained.", 1, 1, 1, 1, 0),
    weighted("The sign is reversed: F bounds L itself, not the NLML.", -1, -1, -1, -1, -1),
    weighted("The constant, half the number of rows times log 2π, is missing.", 1, 1, 0, 1, 1),
    weighted("Your log determinant is half its size: it is 2 Σ log Rᵢᵢ.", 1, 0.5, 1, 1, 1),
    Mistake(
        "The trace term is not divided by σn².",
        lambda **inputs: bound_terms(**inputs) @ np.repeat([1, inputs["noise_std"] ** 2], [3, 2]),
    ),
    Mistake(
        "The trace term is multiplied by σn². To divide by 2σn², put it in brackets.",
        lambda **inputs: bound_terms(**inputs) @ np.repeat([1, inputs["noise_std"] ** 4], [3, 2]),
    ),
    Mistake(
        "`noise_std` is a standard deviation: square it for the variance.",
        lambda noise_std, **inputs: bound(noise_std=noise_std**0.5, **inputs),
    ),
    Mistake(
        "Q needs the inverse of `C_zz`, not `C_zz` itself.",
        lambda C_zz, **inputs: bound(C_zz=np.linalg.inv(C_zz), **inputs),
    ),
    Symptom(
        "The determinant underflows to 0 on larger data, and its log is −∞. Sum the logs of the "
        "Cholesky factor's diagonal instead, or use `np.linalg.slogdet`.",
        lambda trials: bool(np.isinf(trials[-1].yours.get("result", 0)).any()),
    ),
]


def greedy_cases(rng: np.random.Generator) -> Iterator[Inputs]:
    for n, count in [(4, 3), (6, 6), (14, 9), (20, 12)]:
        x = rng.uniform(-2, 2, (n, 2))
        kernel = Matern32(scale(rng), 2.5)  # every variance is the same, so the first choice ties
        C = (kernel if n == 6 else kernel + Linear(0.4))(x)
        yield {"C": C + 0.01 * np.eye(n), "M": count}


def greedy(
    C: Array, M: int, power: float = 1, stale: bool = False, product: Callable[..., Any] = np.outer
) -> list[int]:
    """Right at the defaults. The update divides by pivot**power; a stale one reads C, not S."""
    S, chosen = C, []
    for _ in range(M):
        chosen.append(j := int(S.diagonal().argmax()))
        column = (C if stale else S)[j]
        S = S - product(column, column) / column[j] ** power
    return chosen


GREEDY_MISTAKES = [
    Mistake(
        "These are the right rows, but sorted. Return them in the order chosen.",
        lambda C, M: sorted(greedy(C, M)),
    ),
    Mistake(
        "You take the largest variances of C itself. Update S after each choice: a row beside one "
        "already chosen has little left to explain.",
        lambda C, M: np.argsort(-C.diagonal(), kind="stable")[:M],
    ),
    Mistake("The update is not divided by `S[j, j]`.", partial(greedy, power=0)),
    Mistake("The update is divided by `S[j, j]` twice.", partial(greedy, power=2)),
    Mistake(
        "The update is divided by the root of `S[j, j]`. It needs the variance itself.",
        partial(greedy, power=0.5),
    ),
    Mistake(
        "You update with a column of C. Use the column of S, which allows for the earlier choices.",
        partial(greedy, stale=True),
    ),
    Mistake(
        "Your update takes the same number from every entry. For a flat array, `s @ s.T` is a "
        "number: the matrix is `np.outer(s, s)`.",
        partial(greedy, product=np.dot),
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
