"""Chapter 6: what kernels assume, and the summits that `fit` finds."""

import matplotlib.pyplot as plt

from gpcore.arrays import Array
from gpcore.gaussian import Marginals
from gpcore.kernels import Kernel
from gpcore.workbook import plots


def gallery(x: Array, kernels: dict[str, Kernel], draws: dict[str, Array]) -> None:
    """One column for each kernel: its covariance with the point x' = 1, above its draws."""
    fig, axes = plt.subplots(
        2, len(kernels), figsize=(9, 4.2), sharex=True, sharey="row", height_ratios=(1, 2)
    )
    for (top, bottom), (name, kernel) in zip(axes.T, kernels.items(), strict=True):
        top.axhline(0, color=plots.GREY, linewidth=0.6)
        top.plot(x, kernel(x, [1.0]), color=plots.MEAN)
        top.set_title(name)
        plots.draws(bottom, x, draws[name])
        bottom.set_xlabel("$x$")
    axes[0, 0].set_ylabel("$k(x, 1)$")
    axes[1, 0].set_ylabel("$f(x)$")
    fig.align_ylabels()
    plots.source(fig, "Simulated: draws from the prior")
    plt.show()


def summits(x: Array, y: Array, grid: Array, predictions: dict[str, Marginals]) -> None:
    """The same data under each titled prediction of new measurements."""
    fig, axes = plt.subplots(1, len(predictions), figsize=(9, 3.4), sharey=True)
    for ax, (title, prediction) in zip(axes, predictions.items(), strict=True):
        plots.data(ax, x, y)
        plots.mean(ax, grid, prediction)
        plots.band(ax, grid, prediction, "new measurement, ±2 sd", noisy=True)
        ax.set(title=title, xlabel="$x$")
    axes[0].set_ylabel("$y$")
    plots.legend_below(fig)
    plots.source(fig, "Simulated data")
    plt.show()
