"""Covariance functions. `base` has the contract that they all keep."""

from gpcore.kernels.base import Kernel, Product, Sum
from gpcore.kernels.linear import Linear
from gpcore.kernels.periodic import Periodic
from gpcore.kernels.stationary import (
    Matern12,
    Matern32,
    Matern52,
    RationalQuadratic,
    SquaredExponential,
    Stationary,
)

__all__ = [
    "Kernel",
    "Linear",
    "Matern12",
    "Matern32",
    "Matern52",
    "Periodic",
    "Product",
    "RationalQuadratic",
    "SquaredExponential",
    "Stationary",
    "Sum",
]
