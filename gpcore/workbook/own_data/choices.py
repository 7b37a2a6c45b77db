"""The choices that `learn` makes, on the training rows alone: transforms, odd rows, and widths."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from gpcore.arrays import Array
from gpcore.data import Data
from gpcore.fitting.climbing import Camp
from gpcore.fitting.copies import originals
from gpcore.optimizing import Progress
from gpcore.prior import Posterior
from gpcore.workbook.own_data.bands import TAILS, Warp, Width, width_from
from gpcore.workbook.own_data.columns import as_numbers, kind
from gpcore.workbook.own_data.features import (
    Category,
    Feature,
    Number,
    feature,
    is_category,
    labels,
    matrix,
)
from gpcore.workbook.own_data.forecasting import Forecast, recent
from gpcore.workbook.own_data.job import Job
from gpcore.workbook.own_data.regression import Regression
from gpcore.workbook.own_data.seasons import seasons

WORTH = 2.0  # nats that a transform must gain
SHARP = -200  # nats per power²: a peak on which a tenth matters
MOST_STRAYS = 3
FAR_OUT = 5.5  # standard deviations
FORECAST_TAIL = 5.0  # the future holds surprises that no left-out row of the past can show


class Choice(NamedTuple):
    features: Sequence[Feature]
    warp: Warp
    summit: Camp
    score: float  # log evidence and log prior, of the target in its own units


def choose(
    job: Job, progress: Progress | None
) -> tuple[Sequence[Feature], Warp, Posterior, Width, tuple[float, ...], list[str]]:
    rows, told = job.rows, []
    twins = originals(data_of(job, rows, features_of(job, rows), Warp()))
    if copies := len(rows) - len(np.unique(twins)):
        rows = rows.iloc[np.unique(twins)]
        told.append(f"{copies:,} rows repeat others exactly, and count once.")
    for name in [name for name in job.inputs if name != job.time and not is_category(rows[name])]:
        if (index := lone_value(as_numbers(rows[name]))) is not None:
            told.append(
                f"Row {rows.index[index]} looks like a typing error, and is left out: {name} is "
                f"{rows[name].iloc[index]}, far from every other value."
            )
            rows = rows.drop(index=rows.index[index])
    for round_ in range(MOST_STRAYS + 1):
        method = method_for(job, rows)
        choice = best_transforms(
            job, rows.iloc[method.sample(len(rows))], features_of(job, rows), method
        )
        data = data_of(job, rows, choice.features, choice.warp)
        posterior = method.posterior(data, choice.summit, progress)
        seen = rows.iloc[recent(len(rows), len(posterior.y))]
        left_out = posterior.leave_one_out()
        stray = lone_stray(posterior.y - left_out.mean, left_out.std, posterior.y.std())
        if stray is None or round_ == MOST_STRAYS or seen[job.target].nunique() < 3:
            break
        if job.time and stray == len(seen) - 1:  # the latest row may be the start of something
            break
        value, expected = seen[job.target].iloc[stray], choice.warp.back(left_out.mean)[stray]
        told.append(
            f"Row {seen.index[stray]} looks like a typing error, and is left out: {job.target} is "
            f"{value:g} where the other rows suggest {expected:.3g}."
        )
        rows = rows.drop(index=seen.index[stray])

    if job.time is not None:
        width = Width(tail=FORECAST_TAIL)
    else:
        width = width_from(posterior, job.has_subjects)
    told = [*account(job, choice), *told, *method.account(posterior), *about_width(job, width)]
    return choice.features, choice.warp, posterior, width, getattr(method, "periods", ()), told


def features_of(job: Job, rows: pd.DataFrame) -> list[Feature]:
    found = [each for name in job.inputs if (each := feature(name, rows))]
    if not found:
        raise ValueError("Every input is constant in the complete rows.")
    return found


def data_of(job: Job, rows: pd.DataFrame, features: Sequence[Feature], warp: Warp) -> Data:
    errors = None if job.error is None else job.errors(rows)
    X = matrix(features, rows)
    if job.has_subjects:
        X = np.column_stack([X, pd.factorize(labels(rows[job.group]))[0]])
    return Data.of(X, warp.forward(as_numbers(rows[job.target])), errors)


def method_for(job: Job, rows: pd.DataFrame) -> Regression | Forecast:
    if job.time is None:
        return Regression(job.is_large, job.has_subjects)
    time, y = as_numbers(rows[job.time]), as_numbers(rows[job.target])
    is_date = kind(rows[job.time]) == "dates"
    return Forecast(tuple(seasons(time, np.log(y) if y.min() > 0 else y, is_date)), is_date)


def best_transforms(
    job: Job, rows: pd.DataFrame, plain: Sequence[Feature], method: Regression | Forecast
) -> Choice:
    """Of the target and of skewed inputs, by the evidence of these rows."""
    everything, y = as_numbers(job.rows[job.target]), as_numbers(rows[job.target])

    def tried(features: Sequence[Feature], power: float) -> Choice:
        warp = Warp.of(everything, power)
        summit = method.summit(data_of(job, rows, features, warp))
        cost = WORTH * ((power != 1) + (features is not plain))
        return Choice(features, warp, summit, summit.height + warp.log_slope(y).sum() - cost)

    # Known errors are in the target's own units. A value that many rows share is a spike in the
    # density, which a transform could sharpen without end.
    may_warp = everything.min() >= 0 and job.error is None and np.mean(everything == 0) < 0.2
    powers = method.powers if may_warp and len(np.unique(y)) > 5 else (1.0,)
    logged = [
        f.logged(job.rows) if isinstance(f, Number) and f.name != job.time else f for f in plain
    ]
    options = [plain] if logged == plain else [plain, logged]
    choices = [tried(features, power) for features in options for power in powers]
    best = max(choices, key=lambda choice: choice.score)
    if len(powers) == 3:  # the peak of the parabola through their scores may lie between them
        scores = [
            c.score - WORTH * (c.warp.power == 1) for c in choices if c.features is best.features
        ]
        bend, slope, _ = np.polyfit(powers, scores, 2)
        peak = round(-slope / (2 * bend), 1) if bend < -4 else 0.0
        near = [peak - 0.1, peak, peak + 0.1] if bend < SHARP else [peak]
        between = {round(power, 1) for power in near if 0.05 < power < 0.95} - set(powers)
        choices = [best, *(tried(best.features, power) for power in sorted(between))]
        best = max(choices, key=lambda choice: choice.score)
    return best


def lone_value(values: Array) -> int | None:
    """One further from the rest than they span, on a log scale too. A GP would bend to it."""
    order = np.argsort(values)
    for end, rest in [(order[0], order[1:]), (order[-1], order[:-1])]:
        if len(np.unique(values[rest])) >= 12:
            scales = (
                [values, np.log(np.maximum(values, values[values > 0].min()))]
                if values[rest].min() >= 0
                else [values]
            )
            if all(np.abs(v[rest] - v[end]).min() > np.ptp(v[rest]) for v in scales):
                return int(end)
    return None


def lone_stray(errors: Array, stds: Array, spread: float) -> int | None:
    """A row that is far out, by a margin that matters, where no crowd of others is."""
    sizes = np.abs(errors) / stds
    order, few = np.argsort(-sizes), int(np.clip(len(sizes) // 12, 1, MOST_STRAYS))
    worst, rest = order[0], sizes[order[few:]]
    is_far = sizes[worst] > max(FAR_OUT * np.sqrt(np.mean(rest**2)), 1.8 * rest[0], 3)
    return int(worst) if is_far and abs(errors[worst]) > 0.5 * spread and len(rest) > 10 else None


def account(job: Job, choice: Choice) -> list[str]:
    def described(each: Feature) -> str:
        if isinstance(each, Category):
            return f"{each.name} ({len(each.levels)} levels)"
        return f"{each.name} (its logarithm, as it is skewed)" if each.knee else str(each.name)

    told = [f"It predicts from {', '.join(map(described, choice.features))}."]
    if choice.warp.power != 1:
        told.append(f"{job.target} is modelled by {choice.warp}, which the evidence prefers.")
    if job.error is not None:
        told.append(f"Each row has the known error in {job.error!r}, besides any noise.")
    return told


def about_width(job: Job, width: Width) -> list[str]:
    told = [f"The bands are for a new {job.group}."] * job.has_subjects
    if width.uneven is not None:
        told.append("The noise varies with the inputs, and the bands follow it.")
    if width.tail < TAILS[1] and not job.time:
        told.append(
            "Large errors are commoner than a normal curve expects; the bands allow for it."
        )
    return told
