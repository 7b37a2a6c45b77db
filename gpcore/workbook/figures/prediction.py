"""Figures for chapter 4: what a posterior says, near the data and far from them."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from gpcore.arrays import Array
from gpcore.gaussian import Marginals
from gpcore.workbook import plots
from gpcore.workbook.datasets import Sheet1

FUNCTION = "function, ±2 sd"
MEASUREMENT = "new measurement, ±2 sd"


def show_joint(data: Sheet1, joint: Array) -> None:
    """The joint matrix of training and new targets, beside the entries that Question 4 reads."""
    n, size = len(data.x), len(joint)
    needed = np.eye(size, dtype=bool)
    needed[:n] = True
    matrices = {
        "What the sheet builds": joint,
        "What is needed (grey is not)": np.where(needed, joint, np.nan),
    }
    figure, panels = plt.subplots(1, 2, figsize=(7.5, 3.8), sharey=True)
    for axes, (title, matrix) in zip(panels, matrices.items(), strict=True):
        image = axes.imshow(matrix, vmin=0, vmax=joint.max(), interpolation="nearest")
        for corner, side in ((0, n), (n, size - n)):
            origin = (corner - 0.5, corner - 0.5)
            axes.add_patch(Rectangle(origin, side, side, fill=False, edgecolor="#BBBBBB"))
        axes.set(title=title, xlabel="column", facecolor=plots.GREY)
    panels[0].set_ylabel("row")
    labels = {
        "$K$": (0.25 * n, 0.78 * n),
        r"$C_\ast$": (0.92 * size, 0.3 * n),
        r"$C_\ast^\top$": (0.3 * n, 0.92 * size),
        r"$C_{\ast\ast} + v_1 I$": (0.7 * n + 0.3 * size, 0.92 * size),
    }
    for text, (column, row) in labels.items():
        panels[0].text(column, row, text, color="white", ha="center", va="center")
    figure.colorbar(image, ax=panels, label="covariance", shrink=0.8)
    plots.source(figure, data.source)
    plt.show()


def show_targets(data: Sheet1, x: Array, means: Array, variances: Array) -> None:
    figure, axes = plt.subplots()
    _fit(axes, data.x, data.t, x, Marginals(means, variances), noisy=True)
    axes.set_title("Where a new measurement would fall")
    _finish(figure, data.source)


def show_bands(data: Sheet1, x: Array, function: Marginals, measurement: Marginals) -> None:
    """Both bands, and again with the mean taken away so that their widths can be compared."""
    figure, (whole, close) = plt.subplots(2, figsize=(7.5, 5.4), sharex=True, height_ratios=[3, 2])
    _fit(whole, data.x, data.t, x, function)
    plots.band(whole, x, measurement, MEASUREMENT, noisy=True)
    whole.set(title="One mean, two bands", xlabel="")

    zero = np.zeros_like(x)
    residuals = data.t - np.interp(data.x, x, function.mean)
    _fit(close, data.x, residuals, x, Marginals(zero, function.variance))
    plots.band(close, x, Marginals(zero, measurement.variance), MEASUREMENT, noisy=True)
    limit = max(4 * measurement.std.min(), 1.1 * np.abs(residuals).max())
    close.set(title="The same, less the mean, and magnified", ylabel="$t$ − mean")
    close.set_ylim(-limit, limit)
    _finish(figure, data.source)


def show_draws(data: Sheet1, x: Array, function: Marginals, draws: Mapping[str, Array]) -> None:
    """One panel for each titled set of draws."""
    figure, panels = plt.subplots(len(draws), figsize=(7.5, 5.6), sharex=True, sharey=True)
    for axes, (title, samples) in zip(panels, draws.items(), strict=True):
        _fit(axes, data.x, data.t, x, function)
        plots.draws(axes, x, samples, "draws")
        axes.set_title(title)
        axes.label_outer()
    _finish(figure, data.source)


def show_far(data: Sheet1, x: Array, function: Marginals, prior_std: float) -> None:
    """The posterior over a wide range, above its standard deviation."""
    figure, (top, bottom) = plt.subplots(2, figsize=(7.5, 5), sharex=True, height_ratios=[1.7, 1])
    _fit(top, data.x, data.t, x, function)
    top.set(title="Far from the data, the posterior is the prior", xlabel="")
    bottom.plot(x, function.std, color=plots.GREEN, label="sd of the function")
    bottom.axhline(prior_std, color=plots.GREY, linestyle="--", label=r"prior sd $\sigma_f$")
    bottom.plot(data.x, np.zeros_like(data.x), "|", color=plots.DATA, markersize=7)
    bottom.set(xlabel="input $x$", ylabel="standard deviation")
    _finish(figure, data.source)


def show_shifted(data: Sheet1, shift: float, x: Array, fits: Mapping[str, Marginals]) -> None:
    """One panel for each titled fit to the targets plus `shift`."""
    figure, panels = plt.subplots(1, len(fits), sharey=True)
    for axes, (title, function) in zip(panels, fits.items(), strict=True):
        _fit(axes, data.x, data.t + shift, x, function)
        axes.set(title=title, ylabel=f"target $t$ + {shift:g}")
        axes.label_outer()
    _finish(figure, data.source)


def _fit(
    axes: Axes, x: Array, t: Array, x_new: Array, prediction: Marginals, noisy: bool = False
) -> None:
    plots.data(axes, x, t)
    plots.mean(axes, x_new, prediction)
    plots.band(axes, x_new, prediction, MEASUREMENT if noisy else FUNCTION, noisy)
    axes.set(xlabel="input $x$", ylabel="target $t$", xlim=(x_new[0], x_new[-1]))


def _finish(figure: Figure, source: str) -> None:
    plots.legend_below(figure, columns=5)
    plots.source(figure, source)
    plt.show()
