"""Chapter 10's figures."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from gpcore.arrays import Array
from gpcore.gaussian import Marginals
from gpcore.workbook import plots

SOURCE = "Simulated data"
BAND_LABEL = "±2 sd of a new joint"
LENGTHS, NOISES = (1.0, 1000.0), (0.01, 30.0)  # the edges of the map of hyperparameters
LOOKS = [(plots.VERMILION, "^"), (plots.GREEN, "s"), (plots.BLUE, "o")]

Table = tuple[Array, Array]


def glue_axes(ax: Axes, title: str) -> None:
    ax.set(xlabel="curing temperature (°C)", ylabel="strength (MPa)", title=title)
    ax.set(xlim=(17, 103), ylim=(7, 25), yticks=[10, 15, 20, 25])


def map_axes(ax: Axes, title: str) -> None:
    ax.set(xscale="log", yscale="log", xlim=LENGTHS, ylim=NOISES, title=title)
    ax.set(xlabel=r"length scale $\ell$ (°C)", ylabel=r"noise $\sigma_n$ (MPa)")
    for axis in ax.xaxis, ax.yaxis:
        axis.set_major_formatter("{x:g}")


def _finish(fig: Figure, columns: int = 4) -> None:
    plots.legend_below(fig, columns)
    plots.source(fig, SOURCE)
    plt.show()


def bands(table: Table, new: Table, grid: Array, panels: Mapping[str, Marginals]) -> None:
    """`panels` maps a title to a prediction of measurements on the grid."""
    fig, axes = plt.subplots(1, len(panels), figsize=(8 if len(panels) > 1 else 7.5, 3.6))
    for ax, (title, prediction) in zip(np.ravel(axes), panels.items(), strict=True):
        plots.band(ax, grid, prediction, BAND_LABEL, noisy=True)
        plots.mean(ax, grid, prediction)
        plots.data(ax, *new, "new joints", held_out=True)
        plots.data(ax, *table, "the table")
        glue_axes(ax, title)
        ax.label_outer()
    _finish(fig)


def evidence_by_noise(noises: Array, evidence: Array, true_noise: float) -> None:
    fig, ax = plt.subplots(figsize=(7.5, 3.2))
    ax.semilogx(noises, evidence, "o-", label="with the best amplitude and length scale")
    ax.axvline(true_noise, color=plots.GREY, linestyle="--", linewidth=1, label="the true noise")
    ax.set(xlabel=r"noise $\sigma_n$ (MPa)", ylabel="evidence $L$ (nats)")
    ax.set(title="The evidence rules out large noise, and little else")
    ax.xaxis.set_major_formatter("{x:g}")
    _finish(fig)


def before_and_after(thetas: Array, weights: Array, true_noise: float) -> None:
    """Each row of `thetas` is the logs of an amplitude, a length scale and a noise."""
    fig, axes = plt.subplots(1, 2, figsize=(8, 3.8))
    _, lengths, noises = np.exp(thetas).T
    panels = {
        "The prior: every draw counts equally": np.full(len(weights), 1 / len(weights)),
        "The posterior: area shows weight": weights,
    }
    for ax, (title, shares) in zip(axes, panels.items(), strict=True):
        ax.scatter(lengths, noises, 4000 * shares, alpha=0.5, linewidths=0, label="one draw")
        ax.axhline(
            true_noise, color=plots.GREY, linestyle="--", linewidth=1, label="the true noise"
        )
        map_axes(ax, title)
        ax.label_outer()
    _finish(fig)


def rivals(table: Table, grid: Array, means: Array, variances: Array) -> None:
    """One line for each row: its mean, and its standard deviation."""
    fig, (left, right) = plt.subplots(1, 2, figsize=(8, 3.6))
    plots.draws(left, grid, means, "one plausible model")
    plots.data(left, *table, "the table")
    glue_axes(left, "They differ a little about the mean")
    plots.draws(right, grid, np.sqrt(variances))
    right.set(xlabel=left.get_xlabel(), ylabel="sd of a new joint (MPa)", ylim=(0, None))
    right.set(title="They differ a lot about the error bar")
    _finish(fig)


def coverage_by_size(sizes: Sequence[int], held: Mapping[str, Array]) -> None:
    """`held` maps each method to its coverages, with a row for each size and a column per table."""
    fig, (left, right) = plt.subplots(1, 2, figsize=(8, 3.6))
    left.axhline(95, color=plots.GREY, linestyle="--", linewidth=1, label="what the band claims")
    for (name, shares), (colour, marker) in zip(held.items(), LOOKS, strict=True):
        left.plot(sizes, 100 * shares.mean(axis=1), color=colour, marker=marker, label=name)
        right.plot(sizes, 100 * (shares < 0.7).mean(axis=1), color=colour, marker=marker)
    left.set(title="Coverage, over all the tables", ylabel="% of new joints in the band")
    right.set(title="Tables whose band holds under 70%", ylabel="% of tables")
    left.set_ylim(top=100)
    for ax in left, right:
        ax.set(xscale="log", xlabel="rows in the table")
        ax.set_xticks(sizes, [str(size) for size in sizes])
        ax.xaxis.set_minor_locator(NullLocator())
    _finish(fig)


def promised_and_held(panels: Mapping[str, Array]) -> None:
    """`panels` maps a title to coverages: a row per table, of left-out rows and then new ones."""
    fig, axes = plt.subplots(1, len(panels), sharey=True, figsize=(7.5, 3.4))
    for ax, (title, held) in zip(axes, panels.items(), strict=True):
        ax.axhline(95, color=plots.GREY, linestyle="--", linewidth=1, label="what the band claims")
        ax.plot(100 * held.T, "o-", color=plots.BLUE, alpha=0.6, linewidth=1, label="one table")
        ax.set_xticks([0, 1], ["leave one out", "new rows"])
        ax.set(title=title, ylabel="% in the band", xlim=(-0.3, 1.3), ylim=(0, 104))
        ax.label_outer()
    _finish(fig)
