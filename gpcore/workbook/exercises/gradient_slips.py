"""Mistakes in Task 5's gradient. One that gives None for an entry says nothing of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gpcore.arrays import Array
from gpcore.workbook.exercises.definition import Mistake
from gpcore.workbook.exercises.slips import LOGS_AS_PARAMETERS, sheet2_slips
from gpcore.workbook.sheets import sheet2_model


@dataclass(frozen=True)
class Parts:
    """What a student builds the derivatives of K from."""

    params: Array
    C: Array
    K: Array
    squares: Array  # the squared distances

    @property
    def scaled(self) -> Array:
        return self.squares / np.exp(2 * self.params[1])

    def slopes(self, variance: float, length: float, noise: float) -> list[Array]:
        """The three derivatives of K, given σf², ℓ and σn²."""
        C = variance * np.exp(-self.squares / (2 * length**2))
        return [2 * C, C * self.squares / length**2, 2 * noise * np.eye(len(C))]


def wrong_slopes(
    message: str,
    slopes: Callable[[Parts], Sequence[Array | None]],
    outer: Callable[..., Any] = np.outer,
) -> Mistake:
    """½ tr(W ∂K/∂θ) with these derivatives of K and this aaᵀ in W."""

    def gives(X: Array, y: Array, params: Array) -> list[float | None]:
        prior = sheet2_model(params)
        K = prior.predict_y(X).covariance
        weights = np.linalg.solve(K, y)
        W = np.linalg.inv(K) - outer(weights, weights)
        parts = Parts(params, prior.kernel(X, X), K, ((X[:, None] - X) ** 2).sum(axis=2))
        return [None if D is None else float((W * D).sum()) / 2 for D in slopes(parts)]

    return Mistake(message, gives)


def gradient_slips(right: Callable[..., Array]) -> list[Mistake]:
    def times(message: str, factor: Callable[[Array], Any]) -> Mistake:
        return Mistake(message, lambda X, y, params: right(X, y, params) * factor(params))

    sign = "The sign is reversed: you have the gradient of the likelihood, not of its negative."
    matrix_product = (
        "You use a matrix product where an element-wise one belongs. ∂K/∂ln ℓ multiplies each "
        "entry of C by its own squared distance: `*`, not `@`."
    )
    return [
        times(sign, lambda _: -1),
        times(
            "Your derivatives are in the parameters, not in their logarithms: ∂/∂ln σ = σ ∂/∂σ.",
            lambda params: np.exp(-params),
        ),
        wrong_slopes(
            "You have 2K where 2C belongs: the noise does not depend on σf.",
            lambda p: [2 * p.K, None, None],
        ),
        wrong_slopes(matrix_product, lambda p: [None, p.C @ p.scaled, None]),
        wrong_slopes(matrix_product, lambda p: [None, p.K @ p.scaled, None]),
        wrong_slopes(
            "You have the number aᵀa, with a = K⁻¹y, where the matrix aaᵀ belongs. Use `np.outer`.",
            lambda p: p.slopes(*np.exp(p.params * [2, 1, 2])),
            outer=np.vdot,
        ),
        wrong_slopes(LOGS_AS_PARAMETERS, lambda p: p.slopes(*p.params)),
        wrong_slopes(LOGS_AS_PARAMETERS, lambda p: p.slopes(*p.params ** [2, 1, 2])),
        *sheet2_slips(right),
    ]
