"""Chapter 9: the cost of an exact GP, and what inducing points do about it."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.colors import Normalize
from matplotlib.ticker import NullLocator

from gpcore.arrays import Array
from gpcore.gaussian import Marginals
from gpcore.workbook import plots

INDUCING_MARK: dict[str, Any] = {
    "marker": "^",
    "markersize": 7,
    "linestyle": "",
    "color": plots.ORANGE,
    "markeredgecolor": plots.INK,
    "markeredgewidth": 0.6,
    "clip_on": False,
    "zorder": 5,
}


def wall(sizes: list[int], seconds: list[float]) -> None:
    """Measured times, beside the slopes of n² and n³ drawn through the last of them."""
    fig, ax = plt.subplots()
    ratio = np.array(sizes) / sizes[-1]
    for power, style in [(2, ":"), (3, "--")]:
        guide = seconds[-1] * ratio**power
        ax.loglog(sizes, guide, style, color=plots.GREY, label=f"growth as $n^{power}$")
    ax.loglog(sizes, seconds, "o-", color=plots.MEAN, label="measured")
    ax.set_xticks(sizes, [f"{n:,}" for n in sizes])
    ax.xaxis.set_minor_locator(NullLocator())
    ax.set(title="The time to condition an exact GP", xlabel="rows $n$", ylabel="time (s)")
    plots.legend_below(fig)
    plots.source(fig, "Simulated data; times from the machine that ran this cell")
    plt.show()


def unexplained(grid: Array, panels: dict[str, tuple[Array, Array]]) -> None:
    """Each panel has a title, inducing points, and the variance that they leave on the grid."""
    fig, axes = plt.subplots(1, len(panels), figsize=(9, 2.8), sharey=True)
    for ax, (title, (Z, variance)) in zip(axes, panels.items(), strict=True):
        ax.fill_between(grid, variance, color=plots.FUNCTION_BAND, label="variance left over")
        ax.plot(Z, np.zeros(len(Z)), label="inducing points", **INDUCING_MARK)
        ax.set(title=title, xlabel="$x$", ylim=(0, 1.05))
    axes[0].set_ylabel("diagonal of $C - Q$")
    plots.legend_below(fig)
    plots.source(fig, "Simulated inputs")
    plt.show()


def gaps(counts: list[int], by_choice: dict[str, list[float]]) -> None:
    """How far the bound lies below the exact evidence, for each way of choosing the points."""
    fig, ax = plt.subplots()
    for (label, values), style in zip(by_choice.items(), ("o-", "s--"), strict=True):
        ax.semilogy(counts, values, style, label=label)
    ax.set(
        title="The gap closes as points are added, and sooner if they are well placed",
        xlabel="inducing points $M$",
        ylabel="$L - F$ (nats)",
        xticks=counts,
    )
    plots.legend_below(fig)
    plots.source(fig, "Simulated data")
    plt.show()


def surface(X: Array, y: Array, ticks: Array, prediction: Marginals, Z: Array) -> None:
    """Two-input data, beside the mean on the square grid with these ticks."""
    fig, (left, right) = plt.subplots(1, 2, figsize=(8.5, 4.2), sharey=True)
    limit = float(np.abs(y).max())
    colours = Normalize(-limit, limit)
    left.scatter(*X.T, c=y, s=3, linewidths=0, cmap="RdBu_r", norm=colours)
    mean = prediction.mean.reshape(len(ticks), len(ticks))
    image = right.pcolormesh(ticks, ticks, mean, cmap="RdBu_r", norm=colours, shading="gouraud")
    right.plot(*Z.T, label="inducing points", **INDUCING_MARK)
    titles = f"{len(y):,} noisy rows", f"The mean, through {len(Z)} points"
    for ax, title in zip((left, right), titles, strict=True):
        ax.set(title=title, xlabel="$x_1$", xlim=ticks[[0, -1]], ylim=ticks[[0, -1]])
    left.set_ylabel("$x_2$")
    fig.colorbar(image, ax=right, label="$y$")
    plots.legend_below(fig)
    plots.source(fig, "Simulated data")
    plt.show()
