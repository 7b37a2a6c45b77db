"""Chapter 1's figures: conditioning in two dimensions, and the same thing along a line."""

import matplotlib.pyplot as plt
import numpy as np

from gpcore.arrays import Array
from gpcore.gaussian import Marginals
from gpcore.workbook import plots


def _bell(values: Array, mean: float, std: float) -> Array:
    return np.exp(-0.5 * ((values - mean) / std) ** 2) / (std * np.sqrt(2 * np.pi))


def slice_of_cloud(pairs: Array, kept: Array, observed: float) -> None:
    """Pairs (t, t*), those `kept` for lying near the observed t, and the histograms of t*."""
    figure, (cloud, side) = plt.subplots(
        1, 2, figsize=(7.5, 4.3), sharey=True, width_ratios=(1.25, 1)
    )
    shown = pairs[:5000]
    in_slice = np.isin(shown[:, 0], kept[:, 0])
    cloud.plot(*shown.T, ".", color=plots.GREY, markersize=2, alpha=0.5)
    cloud.plot(*shown[in_slice].T, ".", color=plots.BLUE, markersize=3.5)
    cloud.axvline(observed, color=plots.BLUE, linewidth=0.6)
    cloud.set(
        title=f"Fixing $t$ cuts a slice (first {len(shown):,} days)",
        xlabel="noon, $t$ (°C above usual)",
        ylabel=r"one o'clock, $t_\ast$ (°C above usual)",
        xlim=(-3.6, 3.6),
        ylim=(-3.6, 3.6),
    )
    for rows, colour, label in [
        (pairs, plots.GREY, "all days"),
        (kept, plots.BLUE, f"days with $t$ near {observed:g}"),
    ]:
        density, edges = np.histogram(rows[:, 1], np.linspace(-3.6, 3.6, 49), density=True)
        side.stairs(
            density,
            edges,
            orientation="horizontal",
            fill=True,
            color=colour,
            alpha=0.6,
            label=label,
        )
    side.set(title="The slice is shifted, and narrower", xlabel="probability density (per °C)")
    plots.legend_below(figure)
    plots.source(figure, "Simulated data")
    plt.show()


def slices_make_a_band(x: Array, t: Array, grid: Array, prediction: Marginals) -> None:
    """The conditional density of t* at three inputs, then its mean and spread at all of them."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.7), sharex=True, sharey=True)
    for i in np.searchsorted(grid, [-1.05, 2.15, 5.0]):
        mean, std = prediction.mean[i], prediction.std[i]
        heights = np.linspace(mean - 3 * std, mean + 3 * std, 100)
        outline = grid[i] + _bell(heights, mean, std)
        label = r"density of $t_\ast$"
        left.fill_betweenx(heights, grid[i], outline, color=plots.SKY, alpha=0.6, label=label)
        for axes in (left, right):
            axes.errorbar(grid[i], mean, 2 * std, fmt="_", color=plots.MEAN, capsize=3, lw=1.2)
    plots.band(right, grid, prediction, "mean ± 2 standard deviations", noisy=True)
    plots.mean(right, grid, prediction)
    for axes in (left, right):
        plots.data(axes, x, t, "training targets")
        axes.set(xlabel="input $x$", xlim=(grid[0], grid[-1]))
    left.set(title="Question 1 at three new inputs", ylabel="target $t$")
    right.set(title="Question 1 at every input is regression")
    plots.legend_below(figure)
    plots.source(figure, "Simulated data")
    plt.show()
