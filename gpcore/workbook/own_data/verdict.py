"""Held-out scores in plain words. A difference counts only if it is both large and not luck."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr, bdtrc, stdtrit

from gpcore.arrays import Array
from gpcore.gaussian import Marginals
from gpcore.metrics import mse
from gpcore.workbook.checking import coverage, standardised_residuals
from gpcore.workbook.own_data.columns import Prepared

FEWEST_HELD_OUT = 10
WORTHWHILE = 0.95  # an RMSE must be below this share of its rival's
LUCK = 0.025  # a result this improbable by chance is believed


@dataclass(frozen=True)
class Verdict:
    headline: str
    reasons: str


def rmse(y: Array, prediction: Marginals) -> float:
    return mse(y, prediction.mean) ** 0.5


def brief(value: float) -> str:
    """Three significant figures, with 22,000 rather than 2.2e+04."""
    return f"{float(f'{value:.3g}'):,.12g}"


def beats(y: Array, model: Marginals, rival: Marginals) -> bool:
    """A worthwhile gain in RMSE, confirmed row by row by a paired t test of the absolute errors."""
    gains = np.abs(y - rival.mean) - np.abs(y - model.mean)
    margin = stdtrit(len(y) - 1, 1 - LUCK) * gains.std(ddof=1) / np.sqrt(len(y))
    return bool(rmse(y, model) < WORTHWHILE * rmse(y, rival) and gains.mean() > margin)


def judge(y: Array, gp: Marginals, line: Marginals, mean: Marginals) -> Verdict:
    """Compare three predictions of the held-out targets y."""
    errors = (
        f"On {len(y):,} held-out rows the typical error (RMSE) is {brief(rmse(y, gp))}, against "
        f"{brief(rmse(y, line))} for a straight line and {brief(rmse(y, mean))} for the mean."
    )
    if len(y) < FEWEST_HELD_OUT:
        advice = (
            f"With fewer than {FEWEST_HELD_OUT} held-out rows, neither these scores nor the bands "
            "can be judged. Collect more rows."
        )
        return Verdict("Too few rows to tell.", f"{errors} {advice}")
    accuracy, advice = _accuracy(y, gp, line, mean)
    bands, evidence = _bands(y, gp)
    return Verdict(f"{accuracy} {bands}", f"{errors} {advice}\n{evidence}")


def _accuracy(y: Array, gp: Marginals, line: Marginals, mean: Marginals) -> tuple[str, str]:
    if beats(y, gp, mean) and beats(y, gp, line):
        return "Better than a straight line.", "The gain is too large to be luck."
    if beats(y, gp, mean) or beats(y, line, mean):
        headline, rival, advice = "No better than a straight line.", line, "Use the line."
    else:
        headline, rival = "No better than the mean.", mean
        advice = "The model found nothing in these inputs that helps on these rows."
    if rmse(y, gp) < WORTHWHILE * rmse(y, rival):
        advice = "The GP is ahead, but by a margin that could be luck. More rows would settle it."
    elif beats(y, rival, gp):
        advice = f"In fact the GP is worse. {advice}"
    return headline, advice


def _bands(y: Array, gp: Marginals) -> tuple[str, str]:
    share = coverage(y, gp)
    inside, size = round(share * len(y)), np.sqrt(np.mean(standardised_residuals(y, gp) ** 2))
    count = f"The 95% band holds {inside:,} of the {len(y):,} ({share:.0%})."
    if share < 0.92 and bdtr(inside, len(y), 0.95) < LUCK:
        return "The bands are too narrow.", f"{count} The model is surer than it should be."
    # A few rows may all fall inside by chance, so the size of their errors is evidence too.
    if size < 0.5 or (share > 0.98 and bdtrc(inside - 1, len(y), 0.95) < LUCK):
        return "The bands are too wide.", f"{count} The errors are smaller than the model expects."
    caveat = " With so few rows, only a gross fault would show." if len(y) < 40 else ""
    return "The bands look about right.", f"{count} That is near enough to 95%.{caveat}"


def cautions(data: Prepared, train: NDArray[np.int_], test: NDArray[np.int_]) -> list[str]:
    """The ways in which this split may flatter the model."""
    found = []
    seen = {row.tobytes() for row in data.X[train]}
    repeats = sum(row.tobytes() in seen for row in data.X[test])
    if repeats > 0.05 * len(test):
        found.append(
            f"{repeats:,} of the {len(test):,} held-out rows have exactly the inputs of a training "
            "row. Expect larger errors at inputs that the model has not seen."
        )
    for name, column in zip(data.inputs, data.X.T, strict=True):
        steps = np.diff(column)
        in_order = (steps >= 0).all() or (steps <= 0).all()
        if (name in data.dates or in_order) and column[test].min() < column[train].max():
            sign = "holds dates" if name in data.dates else "is in order, as times or batches are"
            found.append(
                f"{name!r} {sign}, and held-out rows lie among the training rows. That tests "
                f"filling in, which is easier than forecasting. For a forecast, set "
                f"HOLD_OUT_LATEST = {name!r}."
            )
    if (
        not found
        and test.min() < train.max()
        and train.min() < test.max()
        and _neighbours_agree(data.y)
    ):
        found.append(
            "Neighbouring rows have similar targets, as in a time series or in batches, and "
            "held-out rows lie among the training rows. A new period or batch may be harder."
        )
    return found


def _neighbours_agree(y: Array) -> bool:
    """In a shuffled file the mean squared step is twice the variance."""
    return bool(len(y) >= 4 * FEWEST_HELD_OUT and np.mean(np.diff(y) ** 2) < y.var())
