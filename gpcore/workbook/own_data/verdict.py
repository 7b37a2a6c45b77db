"""Held-out scores in plain words. A difference counts only if it is both large and not luck."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import bdtr, bdtrc, stdtrit

from gpcore.arrays import Array
from gpcore.gaussian import Marginals
from gpcore.metrics import mse
from gpcore.workbook.checking import Z95, standardised_residuals
from gpcore.workbook.messages import banner_html
from gpcore.workbook.own_data.columns import Prepared

FEWEST_HELD_OUT = 10
WORTHWHILE = 0.95  # an RMSE must be below this share of its rival's
PLAIN = 0.6
LUCK = 0.025  # a result this improbable by chance is believed


@dataclass(frozen=True, eq=False, repr=False)
class Verdict:
    headline: str
    reasons: str
    title: str = ""  # the target and the file
    cautions: tuple[str, ...] = ()
    held_out: pd.DataFrame | None = None  # each such row's target, and the predictions of it
    folds: tuple[tuple[Any, pd.DataFrame], ...] = ()  # each model, and rows that it has not seen

    def _parts(self) -> tuple[str, str]:
        heading = f"{self.title}: {self.headline}" if self.title else self.headline
        return heading, "\n".join([self.reasons, *(f"Caution: {text}" for text in self.cautions)])

    def __repr__(self) -> str:
        return "\n".join(self._parts())

    def _repr_html_(self) -> str:
        return banner_html(*self._parts())


class Scores(NamedTuple):
    """Held-out targets, three predictions of them, and the GP's errors in standard deviations."""

    y: Array
    gp: Array
    rival: Array
    mean: Array
    residuals: Array


def rmse(y: Array, prediction: Marginals) -> float:
    return mse(y, prediction.mean) ** 0.5


def brief(value: float) -> str:
    """Three significant figures, with 22,000 rather than 2.2e+04."""
    return f"{float(f'{value:.3g}'):,.12g}"


def _size(errors: Array) -> float:
    return float(np.sqrt(np.mean(errors**2)))


def beats(y: Array, model: Array, rival: Array) -> bool:
    """A worthwhile gain in RMSE, confirmed row by row by a paired t test of the absolute errors."""
    gains = np.abs(y - rival) - np.abs(y - model)
    # A forecast's errors run together, and then count as fewer, unless the gain speaks for itself.
    swings = gains - gains.mean()
    carry = np.clip((swings[1:] * swings[:-1]).sum() / ((swings**2).sum() or 1), 0, 1)
    carry *= _size(y - model) > PLAIN * _size(y - rival)
    count = max(len(y) * (1 - carry) / (1 + carry), 2)
    margin = stdtrit(count - 1, 1 - LUCK) * gains.std(ddof=1) / np.sqrt(count)
    return bool(_size(y - model) < WORTHWHILE * _size(y - rival) and gains.mean() > margin)


def judge(y: Array, gp: Marginals, line: Marginals, mean: Marginals) -> Verdict:
    """Compare three Gaussian predictions of the held-out targets y."""
    return verdict_on(Scores(y, gp.mean, line.mean, mean.mean, standardised_residuals(y, gp)))


def verdict_on(scores: Scores, rival: str = "a straight line") -> Verdict:
    y = scores.y
    ours, theirs, plain = (
        brief(_size(y - each)) for each in (scores.gp, scores.rival, scores.mean)
    )
    errors = (
        f"On {len(y):,} held-out rows the typical error (RMSE) is {ours}, against {theirs} for "
        f"{rival} and {plain} for the mean."
    )
    if len(y) < FEWEST_HELD_OUT:
        advice = (
            f"With fewer than {FEWEST_HELD_OUT} held-out rows, neither these scores nor the bands "
            "can be judged. Collect more rows."
        )
        return Verdict("Too few rows to tell.", f"{errors} {advice}")
    accuracy, advice = _accuracy(scores, rival)
    bands, evidence = _bands(scores)
    return Verdict(f"{accuracy} {bands}", f"{errors} {advice}\n{evidence}")


def _accuracy(scores: Scores, name: str) -> tuple[str, str]:
    y, gp, rival, mean, _ = scores
    if beats(y, gp, mean) and beats(y, gp, rival):
        return f"Better than {name}.", "The gain is too large to be luck."
    if beats(y, gp, mean) or beats(y, rival, mean):
        headline, advice = f"No better than {name}.", "The GP has found little more than that."
    else:
        headline, rival, name = "No better than the mean.", mean, "the mean"
        advice = "The model found nothing in these inputs that helps on these rows."
    if _size(y - gp) < WORTHWHILE * _size(y - rival):
        advice = f"The GP is ahead of {name}, but by a margin that could be luck."
    elif _size(y - rival) < WORTHWHILE * _size(y - gp):
        advice = "In fact the GP did worse. Look for mistakes in the data, or try fewer inputs."
    return headline, advice


def _bands(scores: Scores) -> tuple[str, str]:
    inside = np.abs(scores.residuals) <= Z95
    rows, share = len(inside), inside.mean()
    count = f"The 95% band holds {inside.sum():,} of the {rows:,} ({share:.0%})."
    if share < 0.92 and bdtr(inside.sum(), rows, 0.95) < LUCK:
        return "The bands are too narrow.", f"{count} The model is surer than it should be."
    fifths = np.array_split(inside[np.argsort(scores.gp, kind="stable")], 5)
    ends = {"lowest": fifths[0], "middle": np.concatenate(fifths[1:4]), "highest": fifths[4]}
    for end, held in ends.items():
        if held.mean() < 0.87 and bdtr(held.sum(), len(held), 0.95) < LUCK / len(ends):
            told = f"{count} But where predictions are {end} it holds only {held.mean():.0%}."
            return f"The bands are too narrow for the {end} predictions.", told
    # A few rows may all fall inside by chance, so the size of their errors is evidence too.
    if _size(scores.residuals) < 0.5 or (
        share > 0.98 and bdtrc(inside.sum() - 1, rows, 0.95) < LUCK
    ):
        return "The bands are too wide.", f"{count} The errors are smaller than the model expects."
    caveat = " With so few rows, only a gross fault would show." if rows < 40 else ""
    return "The bands look about right.", f"{count} That is consistent with 95%.{caveat}"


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
