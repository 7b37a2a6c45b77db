"""Towing-tank measurements of yacht hulls, real or simulated, and sheet 2's split of them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from gpcore.arrays import Array

COLUMNS = (
    "buoyancy centre",
    "prismatic coefficient",
    "length/displacement",
    "beam/draught",
    "length/beam",
    "Froude number",
    "resistance",
)
HULLS, SPEEDS = 22, 14
SPEED_LABEL, RESISTANCE_LABEL = "Froude number (speed)", "resistance per unit weight"


@dataclass(frozen=True, eq=False)
class Yacht:
    """22 hulls at 14 speeds each. Every column is dimensionless, and in its own units here."""

    values: Array
    simulated: bool

    @property
    def source(self) -> str:
        """For the corner of a figure."""
        return (
            "SIMULATED hulls, not the real data" if self.simulated else "Data: Delft yacht series"
        )

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.values, columns=list(COLUMNS))

    @property
    def X(self) -> Array:
        return self.values[:, :-1]

    @property
    def y(self) -> Array:
        return self.values[:, -1]

    @property
    def hull(self) -> NDArray[np.int_]:
        """The hull of each row, from 1 to 22."""
        return np.arange(len(self.values)) // SPEEDS + 1

    @property
    def is_test(self) -> NDArray[np.bool_]:
        """Sheet 2 tests on every fourth row."""
        return np.asarray(np.arange(len(self.values)) % 4 == 0)

    def standardise(self, X: ArrayLike) -> Array:
        """Inputs as sheet 2 scales them: by the mean and std of all rows, test rows included."""
        return np.asarray((np.asarray(X) - self.X.mean(axis=0)) / self.X.std(axis=0))

    def resistance(self, standardised: ArrayLike) -> Array:
        """Standardised targets, back in their own units."""
        return np.asarray(self.y.mean() + self.y.std() * np.asarray(standardised))

    def sheet_split(self) -> tuple[Array, Array, Array, Array]:
        """X_train, y_train, X_test, y_test, as sheet 2's `loadData` gives them: y is a column."""
        X, y = self.standardise(self.X), ((self.y - self.y.mean()) / self.y.std())[:, None]
        return X[~self.is_test], y[~self.is_test], X[self.is_test], y[self.is_test]


def speed_groups(froude: Array) -> dict[str, NDArray[np.bool_]]:
    """Which rows are at the five lowest speeds, the next five, and the four highest."""
    group = np.digitize(froude, [0.24, 0.36])
    return {name: group == i for i, name in enumerate(["slow", "medium", "fast"])}


def simulated_yacht() -> Yacht:
    """Invented hulls, for when the real file cannot be had. The formula is not naval architecture.

    Resistance rises steeply with speed, depends mildly on shape, and has noise that grows with it.
    """
    rng = np.random.default_rng(1981)
    low, high = np.array([[-5, 0.52, 4.3, 2.8, 2.7], [0, 0.60, 5.2, 5.4, 3.7]])
    shape = rng.uniform(-1, 1, (HULLS, 5)).repeat(SPEEDS, axis=0)
    froude = np.tile(np.linspace(0.125, 0.45, SPEEDS), HULLS)
    speed = froude / froude.max()
    fullness, slenderness = shape[:, 1], shape[:, 2]
    hump = 2 * (1 + 0.4 * fullness) * np.exp(-(((froude - 0.32) / 0.05) ** 2))
    waves = 48 * speed**7 * np.exp(-0.12 * slenderness - 0.06 * fullness + 0.03 * shape[:, 0])
    resistance = 4 * speed**2.5 + hump + waves
    resistance += 0.04 * np.sqrt(resistance) * rng.normal(size=len(froude))
    hulls = low + (high - low) * (shape + 1) / 2
    return Yacht(np.column_stack([hulls, froude, resistance]).round(3), simulated=True)
