"""The GP for a series: a trend, seasons and wander (after Corani, Benavoli and Zaffalon, 2021).

Time is the first column of X. Any others get a part of their own.
"""

from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from gpcore import GP
from gpcore.data import Data
from gpcore.fitting.averaging import AveragedPosterior, draws
from gpcore.fitting.beliefs import Belief
from gpcore.fitting.climbing import Camp, Climber
from gpcore.fitting.scales import typical, typical_trend
from gpcore.kernels import Kernel, Linear, Matern12, Matern32, Matern52, Periodic
from gpcore.optimizing import Progress
from gpcore.prior import Posterior
from gpcore.workbook.own_data.kernels import OnColumns
from gpcore.workbook.own_data.seasons import CALENDAR, step_of

CHOOSING_ROWS, MOST_ROWS = 750, 3000
AVERAGED_ROWS = 400  # a longer series has settled its hyperparameters
STEPS = 24  # of the sampler


def recent(count: int, most: int) -> Any:
    """Of rows in time order: the latest, and a third as many again from all the time before."""
    if count <= most:
        return np.arange(count)
    start = count - 2 * most // 3
    earlier = np.random.default_rng(0).choice(start, most // 3, replace=False)
    return np.r_[np.sort(earlier), start:count]


@dataclass(frozen=True)
class Forecast:
    periods: tuple[float, ...]
    is_date: bool
    powers = (1.0, 0.0)

    def sample(self, count: int) -> Any:
        return recent(count, CHOOSING_ROWS)

    def centre(self, data: Data) -> GP:
        """What is typical of a series with this span and spread."""
        time, size = data.X[:, 0], float(data.y.std()) or 1.0
        span, step = float(np.ptp(time)), step_of(time)
        parts: list[Kernel] = [
            Linear(1.2 * size / span, centre=time.mean()),
            Matern12(0.6 * size, 0.75 * span),
            Matern32(0.2 * size, min(span / 16, 8 * step)),
        ]
        for period in self.periods:
            cycle = Periodic(0.4 * size, 0.8, period, fixed="period")
            parts.append(cycle * Matern52(1.0, max(2 * span, 10 * period), fixed="amplitude"))
        kernel = reduce(add, parts)
        if (width := data.X.shape[1]) > 1:
            others = replace(data, X=data.X[:, 1:])
            smooth = typical(Matern52(1.0, np.ones(width - 1)), others, 0.5 * size)
            rest = OnColumns(
                parts=(smooth + typical_trend(others.X, 0.5 * size),), columns=slice(1, None)
            )
            kernel = OnColumns(parts=(kernel,), columns=slice(1)) + rest
        return GP(kernel, 0.3 * size, data.y.mean())

    def summit(self, data: Data) -> Camp:
        centre = self.centre(data)
        belief = Belief(centre, centre.free, np.eye(centre.free.sum()))
        return Climber(data, "", least_tolerance=0.1).climb(Camp.at(belief, centre, data))

    def posterior(self, data: Data, summit: Camp, progress: Progress | None) -> Posterior:
        data = data.take(recent(len(data.y), MOST_ROWS))
        best, rows = summit.prior.given(data), np.arange(len(data.y))
        parts = draws(summit, data, STEPS * (len(rows) <= AVERAGED_ROWS), np.random.default_rng(0))
        return AveragedPosterior(best.prior, data, best.evidence, best, (best, *parts), rows)

    def account(self, posterior: Posterior) -> list[str]:
        named = [
            (self.is_date and CALENDAR.get(p)) or f"{p:.4g}" + " days" * self.is_date
            for p in self.periods
        ]
        cycles = (
            f"a cycle every {' and every '.join(named)}" if named else "no cycle, as none was found"
        )
        told = [f"The model is a forecast: a trend, slow and quick wander, and {cycles}."]
        if len(posterior.y) == MOST_ROWS:
            told.append(
                f"It keeps {MOST_ROWS:,} rows: the latest, and a sample of the earlier ones."
            )
        return told
