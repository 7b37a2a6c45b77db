"""Chapter 3: a map of the likelihood, the fit at one point of it, and the terms that compete."""

from typing import Self

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

import gpcore
from gpcore.arrays import Array
from gpcore.workbook import plots
from gpcore.workbook.datasets import Sheet1, load_sheet1
from gpcore.workbook.explorers import Explorer, Frame, LogSlider, show
from gpcore.workbook.explorers.sheet1 import LABELS, check_size, padded
from gpcore.workbook.sheets import sheet1_model, sheet1_parameters

GRID = np.logspace(-2, 2, 9)  # question 3's
CELLS = 60  # along each side of the map


class Likelihood(Explorer):
    def __init__(self, data: Sheet1) -> None:
        check_size(data)
        self.data, self.source = data, data.source
        self.x = np.linspace(*padded(data.x, 0.05), 150)
        on_grid = self._likelihoods(GRID, GRID, GRID)
        winner = GRID[list(np.unravel_index(on_grid.argmax(), on_grid.shape))]
        self.to_beat = float(on_grid.max())

        # Data in other units peak far outside the grid, so climb from their own scale too.
        power = float(np.mean(data.t**2)) or 1.0
        starts = np.array([winner, [100 / np.ptp(self.x) ** 2, power, power / 30]])
        climbs = [gpcore.optimize(sheet1_model(*start), data.x, data.t) for start in starts]
        self.best = max((climb.posterior for climb in climbs), key=lambda end: end.evidence)
        optimum = np.array(sheet1_parameters(self.best.prior.theta))
        lows = np.minimum(GRID[0], 10 ** np.floor(np.log10(optimum) - 0.5))
        highs = np.maximum(GRID[-1], 10 ** np.ceil(np.log10(optimum) + 0.5))

        self.controls = {
            name: LogSlider(label, value, low, high)
            for (name, label), value, low, high in zip(
                LABELS.items(), (10.0, 1.0, 0.5), lows, highs, strict=True
            )
        }
        self.buttons = {
            "Grid's winner": dict(zip(LABELS, winner, strict=True)),
            "True optimum": dict(zip(LABELS, optimum, strict=True)),
        }
        self.low, self.high = np.log10(lows), np.log10(highs)
        alphas, _, v1s = np.geomspace(lows, highs, 2 * CELLS + 1)[1::2].T  # the cells' centres
        self.v0s = np.geomspace(lows[1], highs[1], 81)
        self.floor = self.best.evidence - 2 * len(data.t)
        self.maps = np.maximum(self._likelihoods(alphas, self.v0s, v1s), self.floor)

    @classmethod
    def example(cls) -> Self:
        return cls(load_sheet1())

    def _likelihoods(self, alphas: Array, v0s: Array, v1s: Array) -> Array:
        """Indexed [α, v₀, v₁]."""
        scales = v0s**0.5, (2 * alphas) ** -0.5, v1s**0.5
        return gpcore.likelihood_grid(self.data.x, self.data.t, *scales).swapaxes(0, 1)

    def _map_at(self, v0: float) -> Array:
        """L over [v₁, α], interpolated between the two nearest of the maps made in advance."""
        place = np.interp(np.log(v0), np.log(self.v0s), np.arange(len(self.v0s)))
        i = min(int(place), len(self.v0s) - 2)
        return ((i + 1 - place) * self.maps[:, i] + (place - i) * self.maps[:, i + 1]).T

    def backdrop(self, figure: Figure) -> None:
        self.map, self.fit, self.bars = figure.subplots(1, 3, width_ratios=[1.1, 1.35, 1.1])
        self.map.set(xlim=(self.low[0], self.high[0]), ylim=(self.low[2], self.high[2]))
        self.map.set(title="$L$ at this $v_0$", xlabel=r"$\alpha$", ylabel="$v_1$")
        for axis in (self.map.xaxis, self.map.yaxis):  # linear in the logs, as an image needs
            axis.set_major_locator(MaxNLocator(4, integer=True))
            axis.set_major_formatter("$10^{{{x:.0f}}}$")
        colours = ScalarMappable(Normalize(self.floor, self.best.evidence))
        figure.colorbar(colours, ax=self.map, extend="min")
        self.fit.set(title="The fit at the marker", xlabel="$x$", ylabel="$t$")
        self.fit.set(xlim=self.x[[0, -1]], ylim=padded(self.data.t, 0.3))
        reach = 2 * max(abs(self.best.evidence), len(self.data.t))
        self.bars.set(title="What makes up $L$", xlim=(-0.6, 2.6), ylim=(-1.25 * reach, reach))
        self.bars.set_xticks(range(3), ["data\nfit", "complexity", "$L$"])
        self.bars.axhline(0, color=plots.GREY, linewidth=0.8)

    def draw(self, frame: Frame, alpha: float, v0: float, v1: float) -> None:
        posterior = sheet1_model(alpha, v0, v1).condition(self.data.x, self.data.t)
        frame.image(self.map, "map", self._map_at(v0), self.floor, self.best.evidence)
        ring = {"markersize": 8, "markerfacecolor": "white", "markeredgewidth": 1.5}
        across, up = np.log10([alpha, v1])
        frame.points(self.map, "marker", across, up, clip_on=False, label="your choice", **ring)

        prediction = posterior.predict_y(self.x)
        frame.band(self.fit, "band", self.x, prediction, noisy=True, label="new targets, ±2 sd")
        frame.line(self.fit, "mean", self.x, prediction.mean, label="mean")
        frame.points(self.fit, "data", self.data.x, self.data.t, markersize=2.5, label="data")

        L = posterior.log_marginal_likelihood
        terms = [
            ("data fit", posterior.data_fit, plots.ORANGE),
            ("complexity", posterior.complexity, plots.GREEN),
            ("L", L, plots.BLUE),
        ]
        for place, (name, value, colour) in enumerate(terms):
            frame.bar(self.bars, name, place, value, facecolor=colour)
        dashed = {"color": plots.VERMILION, "linewidth": 1.2, "linestyle": "--"}
        record = [self.to_beat] * 2
        frame.line(self.bars, "record", [1.45, 2.6], record, label="the grid's best $L$", **dashed)

        frame.number("data fit", posterior.data_fit, ".2f")
        frame.number("+ complexity", posterior.complexity, ".2f")
        frame.number("+ constant", L - posterior.data_fit - posterior.complexity, ".2f")
        frame.number("= L", L, ".2f")
        frame.sentence = self._verdict(L)

    def _verdict(self, L: float) -> str:
        lead, grid = L - self.to_beat, f"the grid's best, {self.to_beat:.2f}".replace("-", "−")
        if abs(lead) < 0.005:
            return f"Level with {grid}."
        if lead < 0:
            return f"{-lead:.2f} short of {grid}."
        summit = " This is the summit." if self.best.evidence - L < 0.005 else ""
        return f"You have beaten {grid}, by {lead:.2f}.{summit}"


def explore_likelihood(data: Sheet1) -> None:
    show(Likelihood(data))
