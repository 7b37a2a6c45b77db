"""Chapter 6: the Mauna Loa model, term by term."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from gpcore.arrays import Array
from gpcore.gaussian import Marginals
from gpcore.workbook import plots

CO2 = "CO$_2$ (ppm)"


def _show(fig: Figure) -> None:
    fig.align_ylabels()
    plots.source(fig, "Data: Mauna Loa Observatory, Keeling and Whorf (2004)")
    plt.show()


def record(time: Array, co2: Array) -> None:
    fig, ax = plt.subplots(figsize=(7.5, 3))
    ax.plot(time, co2, ".", color=plots.DATA, markersize=3)
    ax.set(title="The training years: a rise, with a yearly swing", xlabel="year", ylabel=CO2)
    _show(fig)


def residuals(time: Array, values: Array, title: str, label: str = "residual (ppm)") -> None:
    fig, ax = plt.subplots(figsize=(7.5, 2.5))
    ax.axhline(0, color=plots.GREY, linewidth=0.6)
    ax.plot(time, values, ".-", color=plots.DATA, linewidth=0.5, markersize=3)
    ax.set(title=title, xlabel="year", ylabel=label)
    _show(fig)


def components(time: Array, means: dict[str, Array]) -> None:
    """One panel for each titled term, each on its own vertical scale."""
    fig, axes = plt.subplots(len(means), figsize=(7.5, 5.4), sharex=True)
    for ax, (title, mean) in zip(axes, means.items(), strict=True):
        ax.plot(time, mean, color=plots.MEAN, linewidth=1.1)
        ax.set(title=title, ylabel=CO2)
    axes[-1].set_xlabel("year")
    _show(fig)


def forecast(time: Array, co2: Array, future: Array, truth: Array, prediction: Marginals) -> None:
    """The forecast after the last training years; below it, the same with its mean taken away."""
    fig, (top, bottom) = plt.subplots(2, figsize=(7.5, 5.6), sharex=True, height_ratios=(3, 2))
    recent = time >= future[0] - 4
    plots.data(top, time[recent], co2[recent], "training")
    centred = Marginals(np.zeros(len(future)), prediction.variance)
    for ax, values, shown in [(top, truth, prediction), (bottom, truth - prediction.mean, centred)]:
        plots.data(ax, future, values, "held out", held_out=True)
        plots.mean(ax, future, shown, "forecast")
        plots.band(ax, future, shown, "new measurement, ±2 sd", noisy=True)
    top.set(title="The forecast has the right shape", ylabel=CO2)
    bottom.set(title="Its band is too narrow", xlabel="year", ylabel="measured − forecast (ppm)")
    plots.legend_below(fig)
    _show(fig)
