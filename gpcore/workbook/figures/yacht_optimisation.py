"""Chapter 5's figures."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.ticker import MaxNLocator, NullFormatter, ScalarFormatter

from gpcore.arrays import Array
from gpcore.gaussian import Marginals
from gpcore.workbook import plots
from gpcore.workbook.yacht import RESISTANCE_LABEL, SPEED_LABEL, Yacht


def all_hulls(yacht: Yacht) -> None:
    fig, ax = plt.subplots()
    speed, test = yacht.X[:, -1], yacht.is_test
    for hull in np.unique(yacht.hull):
        rows = yacht.hull == hull
        ax.plot(speed[rows], yacht.y[rows], color=plots.GREY, linewidth=0.5, label="one hull")
    plots.data(ax, speed[~test], yacht.y[~test], "training rows")
    plots.data(ax, speed[test], yacht.y[test], "test rows", held_out=True)
    ax.set(
        xlabel=SPEED_LABEL, ylabel=RESISTANCE_LABEL, title="Speed sets the curve; shape spreads it"
    )
    plots.legend_below(fig)
    plots.source(fig, yacht.source)
    plt.show()


def descent(path: Array, nlml: Array, source: str) -> None:
    """The NLML and the three parameters at each step of a search."""
    fig, (left, right) = plt.subplots(1, 2, sharex=True)
    left.plot(nlml, "o-", color=plots.INK)
    left.set(xlabel="BFGS step", ylabel="NLML", title="The NLML falls, then settles")
    names = [r"amplitude $\sigma_f$", r"length scale $\ell$", r"noise $\sigma_n$"]
    for values, name, marker in zip(np.exp(path).T, names, "os^", strict=True):
        right.semilogy(values, marker=marker, label=name)
    right.set(xlabel="BFGS step", ylabel="standardised units", title="Noise gives way to signal")
    right.xaxis.set_major_locator(MaxNLocator(integer=True))
    plots.legend_below(fig)
    plots.source(fig, source)
    plt.show()


def valley(
    lengthscales: Array, noises: Array, nlml: Array, paths: Mapping[str, Array], source: str
) -> None:
    """`nlml` has a row per length scale and a column per noise; each path holds log parameters."""
    fig, (left, right) = plt.subplots(1, 2, figsize=(8.5, 3.9), width_ratios=(1.25, 1))
    levels = np.array([0, 3, 10, 17, 25, 50, 100, 200, 400])
    excess = (nlml - nlml.min()).T
    colours = plt.get_cmap("cividis_r")(np.linspace(0, 0.9, len(levels)))
    colours[:, :3] = 0.45 + 0.55 * colours[:, :3]  # paler, so that the paths stand out
    shading = left.contourf(lengthscales, noises, excess, levels, colors=colours, extend="max")
    fig.colorbar(shading, label="NLML above the lowest", ticks=levels)
    floor = nlml.min(axis=1)
    near = floor < floor.min() + 45
    right.plot(lengthscales[near], floor[near], color=plots.GREY)
    styles = [(plots.VERMILION, "o"), (plots.INK, "s")]
    for (name, path), (colour, marker) in zip(paths.items(), styles, strict=True):
        _, length, noise = np.exp(path).T
        left.plot(length, noise, marker=marker, color=colour, linewidth=1.2, ms=3, label=name)
        left.plot(length[-1], noise[-1], "*", color=colour, markersize=12, markeredgecolor="white")
        right.plot(length[-1], np.interp(length[-1], lengthscales, floor), "*", color=colour, ms=12)
    left.set(xscale="log", yscale="log", xlim=lengthscales[[0, -1]], ylim=noises[[0, -1]])
    left.set(xlabel=r"length scale $\ell$", ylabel=r"noise $\sigma_n$", title="Two searches")
    right.set(xscale="log", xlabel=r"length scale $\ell$", ylabel="lowest NLML")
    right.set(title="The floor of the valley", xticks=[1, 2, 3, 4, 6])
    right.xaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
    plots.legend_below(fig)
    plots.source(fig, source)
    plt.show()


def hull_curve(yacht: Yacht, hull: int, speeds: Array, curve: Marginals) -> None:
    """A hull's measurements and the prediction of new ones, whole and with the mean taken away."""
    fig, (left, right) = plt.subplots(1, 2, figsize=(8.5, 3.6))
    rows = yacht.hull == hull
    speed, y, test = yacht.X[rows, -1], yacht.y[rows], yacht.is_test[rows]
    flat = Marginals(np.zeros_like(speeds), curve.variance)
    errors = y - np.interp(speed, speeds, curve.mean)
    for ax, prediction, values in (left, curve, y), (right, flat, errors):
        plots.band(ax, speeds, prediction, "new measurement, ±2 sd", noisy=True)
        plots.mean(ax, speeds, prediction)
        plots.data(ax, speed[~test], values[~test], "training rows")
        plots.data(ax, speed[test], values[test], "test rows", held_out=True)
    left.set(
        xlabel=SPEED_LABEL,
        ylabel=RESISTANCE_LABEL,
        title=f"Hull {hull}: the band is too thin to see",
    )
    right.set(
        xlabel=SPEED_LABEL, ylabel="resistance − predicted mean", title="The same, less the mean"
    )
    plots.legend_below(fig)
    plots.source(fig, yacht.source)
    plt.show()
