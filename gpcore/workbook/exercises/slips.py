"""Mistakes that recur: the two sheets ask for the same model in different notation."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gpcore.arrays import Array
from gpcore.exact import GP
from gpcore.gaussian import LOG_2PI
from gpcore.workbook.exercises.definition import Mistake, Symptom, Trial

UNDERFLOW_ROWS = 150  # with little noise, enough for det K to be below 1e-324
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
        slip("Your exponent has a ½ that sheet 1's does not: −α(x − x′)².", alpha=lambda a: a / 2),
        slip("You square α. Only the distance is squared: −α(x − x′)².", alpha=np.square),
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
    half_log_2 = np.array([0, np.log(2) / 2, 0])
    return [
        *(power(squared, f, 1, n) for f, n in [(2, 1), (1, 2), (2, 2)]),
        *(power(rooted, f, 1, n) for f, n in [(0.5, 1), (1, 0.5), (0.5, 0.5)]),
        power("The length scale ℓ is not squared: divide the squared distance by 2ℓ².", 1, 0.5, 1),
        power("The length scale is squared twice: divide the squared distance by 2ℓ².", 1, 2, 1),
        power("You multiply by ℓ² where you should divide by it.", 1, -1, 1),
        slip("The 2 is missing from 2ℓ² in the exponent.", lambda params: params - half_log_2),
        slip(LOGS_AS_PARAMETERS, lambda params: np.log(np.abs(params))),
        slip(NO_NOISE, lambda params: params - [0, 0, 30]),
    ]


def matrix_slips(model: Callable[..., tuple[GP, Array]], noise: str) -> list[Mistake]:
    """Mistakes in building K. `model(**inputs)` gives the prior and the rows of inputs."""

    def slip(message: str, build: Callable[[GP, Array], Array]) -> Mistake:
        return Mistake(message, lambda **inputs: build(*model(**inputs)))

    def unsquared(prior: GP, X: Array) -> Array:
        variance, length = np.exp(prior.theta[:2] * [2, 1])
        distance = np.linalg.norm(X[:, None] - X, axis=2)
        return variance * np.exp(-distance / (2 * length**2)) + prior.noise_std**2 * np.eye(len(X))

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
        slip("The distance in the exponent is not squared.", unsquared),
        slip(
            "You use only the first column of the inputs. Sum the squared differences over all.",
            lambda prior, X: prior.predict_y(X[:, :1]).covariance,
        ),
    ]


def likelihood_slips(
    model: Callable[..., tuple[GP, Array, Array]], sign: int
) -> list[Mistake | Symptom]:
    """Mistakes in sign × L. `model(**inputs)` gives the prior, the inputs and the targets."""

    def terms(message: str, fit: float = 1, size: float = 1, constant: float = 1) -> Mistake:
        def gives(**inputs: Any) -> float:
            prior, X, y = model(**inputs)
            posterior = prior.condition(X, y)
            total = fit * posterior.data_fit + size * posterior.complexity
            return sign * (total - constant * len(y) / 2 * LOG_2PI)

        return Mistake(message, gives)

    def noiseless_determinant(**inputs: Any) -> float:
        prior, X, y = model(**inputs)
        posterior, C = prior.condition(X, y), prior.kernel(X, X)
        if np.linalg.cond(C) > 1e9:
            return np.nan
        return sign * (posterior.evidence - posterior.complexity - np.linalg.slogdet(C)[1] / 2)

    def underflows(trials: Sequence[Trial]) -> bool:
        *small, large = trials
        infinite = any(np.isinf(value).any() for value in large.yours.values())
        log_of_zero = large.outcome.error.startswith(("ValueError: math", "ValueError: expected"))
        return (infinite or log_of_zero) and all(
            trial.comparable("result") and np.isfinite(trial.yours["result"]) for trial in small
        )

    def fixed_count(trials: Sequence[Trial]) -> bool:
        if not all(trial.comparable("result") for trial in trials):
            return False
        excess = [sign * (t.right["result"] - t.yours["result"]) / (LOG_2PI / 2) for t in trials]
        counts = np.add(excess, [len(model(**trial.inputs)[2]) for trial in trials])
        return bool(np.ptp(counts) < 0.05 and counts[0] > 0.5)

    wanted = "the log likelihood L itself" if sign > 0 else "the negative log likelihood, −L"
    return [
        terms(f"The sign is reversed: this function returns {wanted}.", -1, -1, -1),
        terms("The constant, half the number of points times log 2π, is missing.", constant=0),
        terms("The constant term has the wrong sign.", constant=-1),
        terms("The ½ is missing from the constant term.", constant=2),
        terms("The ½ is missing from the log determinant.", size=2),
        terms("Your log determinant is half its size: log det K = 2 Σ log Rᵢᵢ.", size=0.5),
        terms("The log determinant has the wrong sign.", size=-1),
        terms("The log determinant is missing.", size=0),
        terms("The ½ is missing from the data-fit term.", fit=2),
        terms("The data-fit term has the wrong sign.", fit=-1),
        Mistake(
            "The noise is missing from the determinant. Both terms use K, noise included.",
            noiseless_determinant,
        ),
        Symptom(
            "The determinant underflows to 0 on larger data, so `log(det(K))` is −∞. Sum the logs "
            "of the Cholesky factor's diagonal instead, or use `np.linalg.slogdet`.",
            underflows,
        ),
        Symptom(
            "The constant term has a fixed number of points. Take it from the length of the data.",
            fixed_count,
        ),
    ]
