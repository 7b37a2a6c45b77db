"""Question 1: each step of the derivation, as an expression."""

from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from gpcore.arrays import Array
from gpcore.workbook.exercises.definition import Exercise, Function, Inputs, Mistake
from gpcore.workbook.exercises.inputs import sheet1_data, sheet1_params
from gpcore.workbook.sheets import sheet1_model


def cases(rng: np.random.Generator) -> Iterator[Inputs]:
    for n in (2, 3, 5):
        params = sheet1_params(rng)
        x, t = sheet1_data(rng, n + 1, params, repeat=n == 5).values()
        joint = sheet1_model(**params).predict_y(x).covariance.round(2)
        yield {"K": joint[:n, :n], "k": joint[:n, n], "k_star": float(joint[n, n]), "t": t[:n]}


def steps(K: Array, k: Array, k_star: float, t: Array) -> dict[str, Any]:
    """Read from the inverse of the whole joint matrix, without the block formulas."""
    inverse = np.linalg.inv(np.block([[K, k[:, None]], [k, k_star]]))
    a, b = inverse[-1, -1], inverse[-1, :-1] @ t
    blocks = {"m": a, "m_vec": inverse[-1, :-1], "M": inverse[:-1, :-1]}
    return blocks | {"a": a, "b": b, "variance": 1 / a, "mean": -b / a}


def slip(step: str, message: str, gives: Callable[[SimpleNamespace], Any]) -> Mistake:
    def wrong(**inputs: Any) -> dict[str, Any]:
        known = SimpleNamespace(**inputs, **steps(**inputs), K_inv=np.linalg.inv(inputs["K"]))
        return {step: gives(known)}

    return Mistake(message, wrong)


MISTAKES = [
    slip("m", "You have k* − kᵀK⁻¹k. The corner of the inverse is 1 over that.", lambda s: 1 / s.m),
    slip("m", "A block of the inverse is not the inverse of the block.", lambda s: 1 / s.k_star),
    slip(
        "M",
        "You have an inner product where the outer product belongs. Use `np.outer`.",
        lambda s: s.K_inv + s.m_vec @ s.m_vec / s.m,
    ),
    slip(
        "M",
        "You multiply element by element where the outer product belongs. Use `np.outer`.",
        lambda s: s.K_inv + s.m_vec**2 / s.m,
    ),
    slip("a", "The −½ is already outside the bracket.", lambda s: -s.a / 2),
    slip("b", "The 2 is already written in 2 b t*.", lambda s: 2 * s.b),
    slip("variance", "This is the precision. The variance is 1 over it.", lambda s: s.a),
    slip(
        "variance",
        "This is the marginal variance k*, not the conditional one: seeing t must reduce it.",
        lambda s: s.k_star,
    ),
    slip(
        "variance",
        "This is the standard deviation, where the variance belongs.",
        lambda s: s.variance**0.5,
    ),
]

EXERCISES = [
    Exercise(
        "q1",
        "The predictive distribution",
        25,
        [
            Function(
                "derivation",
                cases,
                steps,
                MISTAKES,
                outputs=("m", "m_vec", "M", "a", "b", "variance", "mean"),
                stepwise=True,
            )
        ],
        hints=[
            "The first three lines are the given blocks of the inverse. `k` and `t` are flat, so "
            "kᵀK⁻¹k is `k @ np.linalg.solve(K, k)`, and an outer product needs `np.outer`.",
            "Multiply out the quadratic form block by block. One term holds t*², two equal terms "
            "hold t* once, and the rest is constant. Compare with a t*² + 2 b t*.",
            "A Gaussian's exponent is −½(t* − μ)²/σ². Matching the square gives 1/σ² = a, and "
            "matching the linear term gives −μ/σ² = b.",
        ],
    )
]
