"""Rows that repeat exactly. Taken as new measurements, they would prove that there is no noise."""

import numpy as np
from numpy.typing import NDArray

from gpcore.data import Data


def originals(data: Data) -> NDArray[np.intp]:
    """For each row, the first that it is a copy of: itself, if rounding explains the repeats."""
    rows = np.arange(len(data.y))
    if len(np.unique(data.y)) == len(rows):
        return rows
    _, place = np.unique(data.X, axis=0, return_inverse=True)
    place = place.ravel()
    _, first, twin = np.unique(place + 1j * data.y, return_index=True, return_inverse=True)

    def pairs(groups: NDArray[np.intp]) -> int:
        return int((np.bincount(groups) * (np.bincount(groups) - 1)).sum())

    # Replicates that differ show the scatter. Two of them tie if they round to the same step.
    if spare := len(first) - place.max() - 1:
        where, y = place[first], data.y[first]
        means = np.bincount(where, y) / np.bincount(where)
        scatter = np.sqrt(((y - means[where]) ** 2).sum() / spare)
        step = np.diff(np.unique(data.y)).min()
        chance = step / (step + 2 * np.sqrt(np.pi) * scatter)
        if pairs(twin) <= 4 * chance * pairs(place):
            return rows
    return first[twin]
