"""The cycles of a series: from the calendar for dates, and otherwise from the series itself."""

import numpy as np

from gpcore.arrays import Array
from gpcore.fitting.scales import strongest_periods

CALENDAR = {1.0: "day", 7.0: "week", 365.25: "year"}  # in days
USUAL = (4, 7, 12, 24, 48, 52, 168)  # in steps
MOST_HARMONICS = 6


def step_of(time: Array) -> float:
    return float(np.median(np.diff(np.unique(time))))


def seasons(time: Array, y: Array, is_date: bool) -> list[float]:
    """The periods, shortest first. Each is seen at least one and a half times."""
    step, span = step_of(time), np.ptp(time)
    known = [period for period in CALENDAR if is_date and 2.9 * step < period < span / 1.5]
    if known:
        return known
    order = np.argsort(time, kind="stable")
    time, y, found = (time[order] - time.min()) / step, y[order], list[float]()
    peaks = strongest_periods(time, y)[:3] + strongest_periods(time[1:], np.diff(y))[:2]
    guesses = {p * times for p in peaks for times in (1, 2, 3)}
    costs = dict.fromkeys(guesses, 16.0) | {float(round(p)): 10.0 for p in guesses}
    costs |= dict.fromkeys(map(float, USUAL), 0.0)  # a period that was searched for must earn more
    # A random walk often seems to go round twice.
    costs = {p: cost for p, cost in costs.items() if 1.9 < p < time[-1] / (1.9 if p <= 12 else 3.5)}
    while costs and len(found) < 2:
        scores = {period: _misfit(time, y, [*found, period]) + costs[period] for period in costs}
        best = min(scores, key=lambda period: scores[period])
        if scores[best] > _misfit(time, y, found):
            break
        found.append(best)
        costs = {p: cost + 10 for p, cost in costs.items() if not 0.3 < p / best < 3.3}
    return sorted(period * step for period in found)


def _misfit(time: Array, y: Array, periods: list[float]) -> float:
    """The least BIC of a regression on the last two values, a line, and a few harmonics of each."""
    now, rows = time[2:], len(y) - 2

    earlier_values = [(each - y.mean()) / y.std() for each in (y[1:-1], y[:-2])]

    def waves(period: float, count: int) -> list[Array]:
        angles = (2 * np.pi * k * now / period for k in range(1, count + 1))
        return [wave for angle in angles for wave in (np.cos(angle), np.sin(angle))]

    def score(columns: list[Array]) -> float:
        design = np.column_stack([np.ones(rows), now / now[-1], *earlier_values, *columns])
        weights, _, rank, _ = np.linalg.lstsq(design, y[2:], rcond=1e-6)
        error = np.mean((y[2:] - design @ weights) ** 2) + 1e-12 * y.var()
        return rows * np.log(error) + rank * np.log(rows) * 0.75 if rank < rows / 1.5 else np.inf

    counts = [min(int(period / 2), MOST_HARMONICS) for period in periods]
    earlier = [w for p, count in zip(periods[:-1], counts, strict=False) for w in waves(p, count)]
    if not periods:
        return score([])
    return min(score(earlier + waves(periods[-1], k)) for k in {1, min(2, counts[-1]), counts[-1]})
