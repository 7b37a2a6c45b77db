"""Mistakes that recur: the two sheets ask for the same model in different notation."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gpcore.arrays import Array
from gpcore.exact import GP, ExactPosterior
from gpcore.workbook.exercises.definition import Mistake, Symptom, Trial

UNDERFLOW_ROWS = 150  # with little noise, enough for det K to be below 1e-324
# The product of R's diagonal would need 300 rows to underflow. In large units, 60 make it overflow.
OVERFLOW_ROWS, LARGE_UNIT = 60, 1e6
LOGS_AS_PARAMETERS = (
    "You use the log parameters as if they were the parameters. `params` holds ln σf, ln ℓ and "
    "ln σn: exponentiate first."
)
NO_NOISE = "The noise is missing from the diagonal of K."


def sheet1_slips(right: Callable[..., Any]) -> list[Mistake]:
    """What `right` gives when α, v₀ or v₁ is misread."""

    def slip(message: str, **changes: Callable[[float], float]) -> Mistake:
        def gives(**inputs: Any) -> Any:
            return right(**inputs | {name: f(inputs[name]) for name, f in changes.items()})

        return Mistake(message, gives)

    squared = "You square what is already a variance: v₀ and v₁ enter K as they are."
    rooted = "You use a standard deviation where the variance belongs: take no root of v₀ or v₁."
    return [
        *(slip(squared, **dict.fromkeys(v, np.square)) for v in (["v0"], ["v1"], ["v0", "v1"])),
        *(slip(rooted, **dict.fromkeys(v, np.sqrt)) for v in (["v0"], ["v1"], ["v0", "v1"])),
        *(
            slip("You treat α as a length scale. It multiplies: −α(x − x′)².", alpha=change)
            for change in (lambda a: 0.5 / a**2, lambda a: 1 / a**2, lambda a: 1 / a)
        ),
        slip(NO_NOISE, v1=lambda v1: 0.0),
        slip("The noise is added to the diagonal of K twice.", v1=lambda v1: 2 * v1),
    ]


def sheet2_slips(right: Callable[..., Any]) -> list[Mistake]:
    """What `right` gives when σf, ℓ or σn is misread."""

    def slip(message: str, change: Callable[[Array], Array]) -> Mistake:
        return Mistake(message, lambda params, **inputs: right(params=change(params), **inputs))

    def power(message: str, *powers: float) -> Mistake:
        return slip(message, lambda params: params * powers)

    squared = (
        "You square what is already a variance: `exp(2 * params[0])` is σf² itself, as is σn²."
    )
    rooted = "You use a standard deviation where the variance belongs: K needs σf² and σn²."
    return [
        *(power(squared, f, 1, n) for f, n in [(2, 1), (1, 2), (2, 2)]),
        *(power(rooted, f, 1, n) for f, n in [(0.5, 1), (1, 0.5), (0.5, 0.5)]),
        power("The length scale ℓ is not squared: divide the squared distance by 2ℓ².", 1, 0.5, 1),
        slip(LOGS_AS_PARAMETERS, lambda params: np.log(np.abs(params))),
        slip(NO_NOISE, lambda params: params - [0, 0, 30]),
    ]


def matrix_slips(model: Callable[..., tuple[GP, Array]], noise: str) -> list[Mistake]:
    """Mistakes in building K. `model(**inputs)` gives the prior and the rows of inputs."""

    def slip(message: str, build: Callable[[GP, Array], Array]) -> Mistake:
        return Mistake(message, lambda **inputs: build(*model(**inputs)))

    return [
        slip(
            f"You add {noise} to every entry. Noise is independent, so it goes on the diagonal.",
            lambda prior, X: prior.kernel(X, X) + prior.noise_std**2,
        ),
        slip(
            f"You add {noise} wherever two inputs are equal. δ compares indices, not values: two "
            "measurements at one place have independent noise.",
            lambda prior, X: prior.kernel(X, X) + prior.noise_std**2 * (X[:, None] == X).all(2),
        ),
        slip(
            "Only the first column of the inputs counts. Sum the squared differences over all.",
            lambda prior, X: prior.predict_y(X[:, :1]).covariance,
        ),
    ]


def leaves_the_range(trials: Sequence[Trial]) -> bool:
    """Right on every small case, and wrong on larger ones only by taking the log of 0 or ∞."""

    def is_extreme(trial: Trial) -> bool:
        error = trial.outcome.error
        of_zero = error.startswith(("ValueError: math", "ValueError: expected", "OverflowError"))
        large = max(np.size(value) for value in trial.inputs.values()) >= OVERFLOW_ROWS
        return large and (of_zero or any(np.isinf(value).any() for value in trial.yours.values()))

    return all(is_extreme(trial) for trial in trials if trial.wrong)


UNDERFLOW = Symptom(
    "Your formula is right, but on larger data a product of many numbers, such as a determinant, "
    "underflows to 0 or overflows, and its logarithm is infinite. Add up logarithms instead: those "
    "of the Cholesky factor's diagonal, or `np.linalg.slogdet`.",
    leaves_the_range,
    share=0.8,
)


def likelihood_slips(
    model: Callable[..., tuple[GP, Array, Array]], sign: int
) -> list[Mistake | Symptom]:
    """Mistakes in sign × L. `model(**inputs)` gives the prior, the inputs and the targets."""

    def posterior(**inputs: Any) -> ExactPosterior:
        prior, X, y = model(**inputs)
        return prior.condition(X, y)

    def half_determinant(**inputs: Any) -> float:
        return sign * (posterior(**inputs).evidence - posterior(**inputs).complexity / 2)

    def noiseless_determinant(**inputs: Any) -> float:
        exact = posterior(**inputs)
        C = exact.prior.kernel(exact.X)
        if len(C) >= OVERFLOW_ROWS or np.linalg.cond(C) > 1e9:
            return np.nan
        return sign * (exact.evidence - exact.complexity - np.linalg.slogdet(C)[1] / 2)

    wanted = "the log likelihood L itself" if sign > 0 else "the negative log likelihood, −L"
    return [
        Mistake(
            f"The sign is reversed: this function returns {wanted}.",
            lambda **inputs: -sign * posterior(**inputs).evidence,
        ),
        Mistake(
            "The log determinant counts for half of what it should. With a Cholesky factor R, "
            "log det K = 2 Σ log Rᵢᵢ.",
            half_determinant,
        ),
        Mistake(
            "The noise is missing from the determinant. Both terms use K, noise included.",
            noiseless_determinant,
        ),
        UNDERFLOW,
    ]
