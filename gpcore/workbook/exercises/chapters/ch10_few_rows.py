"""The mean and variance of a weighted mixture of predictions."""

from collections.abc import Iterator

import numpy as np

from gpcore.arrays import Array
from gpcore.workbook.exercises.definition import Exercise, Function, Inputs, Mistake


def cases(rng: np.random.Generator) -> Iterator[Inputs]:
    for models, points in [(2, 1), (2, 3), (3, 3), (6, 4)]:
        shares = rng.permutation(np.arange(1, models + 1) ** 2)  # never equal
        weights = (shares / shares.sum()).round(2)
        weights[-1] = round(1 - weights[:-1].sum(), 2)
        apart = 3 * rng.permutation(models)[:, None]  # so that the models always disagree
        yield {
            "weights": weights,
            "means": (apart + rng.uniform(1, 2.5, (models, points))).round(1),
            "variances": rng.uniform(1.5, 5, (models, points)).round(1),
        }


def moments(weights: Array, means: Array, variances: Array) -> tuple[Array, Array]:
    """By E[y²] − E[y]², which is not the chapter's route."""
    mean = weights @ means
    return mean, weights @ (variances + means**2) - mean**2


NO_DISAGREEMENT = Mistake(
    "This is the average of the models' own variances. Models that are each sure of a different "
    "answer leave you unsure: add the variance of their means.",
    lambda weights, means, variances: (weights @ means, weights @ variances),
)

EXERCISES = [
    Exercise(
        "mixture",
        "A mixture of predictions",
        marks=10,
        functions=[
            Function(
                "mixture_moments", cases, moments, [NO_DISAGREEMENT], outputs=("mean", "variance")
            )
        ],
        hints=[
            "Each row is one model. `weights @ A` is the weighted average of the rows of `A`.",
            "Find the mean first. Then `means - mean` is (S, m): how far each model is from it.",
            "The variance is the weighted average of `variances + (means - mean) ** 2`.",
        ],
    )
]
