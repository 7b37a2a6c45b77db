"""The bridge between the two sheets' parameters and gpcore's models."""

import numpy as np
from numpy.typing import ArrayLike

from gpcore import GP
from gpcore.kernels import SquaredExponential


def sheet1_model(alpha: float, v0: float, v1: float) -> GP:
    """v₀ exp(−α(x − x′)²) + v₁δ, which is σf = √v₀, ℓ = 1/√(2α), σn = √v₁."""
    return GP(SquaredExponential(v0**0.5, (2 * alpha) ** -0.5), noise_std=v1**0.5)


def sheet1_parameters(theta: ArrayLike) -> tuple[float, float, float]:
    """α, v₀, v₁ from [ln σf, ln ℓ, ln σn]."""
    v0, squared_length, v1 = np.exp(2 * np.asarray(theta, dtype=float)).tolist()
    return 0.5 / squared_length, v0, v1


def sheet2_model(params: ArrayLike) -> GP:
    """From params = [ln σf, ln ℓ, ln σn], which is gpcore's theta."""
    return GP(SquaredExponential()).with_theta(np.ravel(params))
