"""Chapter 2's figures: covariance matrices, their eigenvalues, and draws from them."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np

from gpcore.arrays import Array
from gpcore.gaussian import Marginals
from gpcore.linalg import EPS
from gpcore.workbook import plots

PRIOR_DRAWS = "Simulated: draws from the prior"


def curve_and_matrix(distances: Array, covariances: Array, x: Array, K: Array) -> None:
    """The covariance function with the first row of K marked on it, beside the whole of K."""
    figure, (curve, matrix) = plt.subplots(1, 2, figsize=(8.5, 3.6), width_ratios=(1.2, 1))
    curve.plot(distances, covariances, label="$C(x, x')$")
    curve.plot(x - x[0], K[0], "o", color=plots.INK, label="first row of $K$", clip_on=False)
    for j, point in enumerate(zip(x - x[0], K[0], strict=True), 1):
        curve.annotate(f"$K_{{1{j}}}$", point, xytext=(5, 4), textcoords="offset points")
    curve.set(title="Covariance falls with distance", xlabel="distance $|x - x'|$")
    curve.set(ylabel="covariance", ylim=(0, 1.12 * K.max()))
    curve.legend()

    figure.colorbar(matrix.imshow(K, vmin=0), label="covariance")
    labels = [f"{value:g}".replace("-", "−") for value in x]
    matrix.set_xticks(range(len(x)), labels)
    matrix.set_yticks(range(len(x)), labels)
    matrix.set(title="So $K$ fades away from its diagonal", xlabel="$x_j$", ylabel="$x_i$")
    plt.show()


def joined_dots(grids: Sequence[Array], samples: Sequence[Array]) -> None:
    """One panel for each grid, with the entries of each draw plotted against their inputs."""
    figure, panels = plt.subplots(1, len(grids), figsize=(9, 3), sharey=True)
    for axes, grid, draws in zip(panels, grids, samples, strict=True):
        plots.draws(axes, grid, draws)
        for line in axes.lines:
            line.set(marker="o", markersize=3)
        axes.set(title=f"Draws of {len(grid)} numbers", xlabel="input $x$")
    panels[0].set(ylabel="$f(x)$")
    plots.source(figure, PRIOR_DRAWS)
    plt.show()


def spectrum(eigenvalues: Array, jitter: float) -> None:
    """The sizes of the computed eigenvalues, largest first, with the negative ones marked."""
    figure, axes = plt.subplots(figsize=(7.5, 3.8))
    values = np.sort(eigenvalues)[::-1]
    rank, positive, rounding = np.arange(1, len(values) + 1), values > 0, EPS * values[0]
    axes.semilogy(rank[positive], values[positive], "o", markersize=3, label="positive")
    axes.semilogy(rank[~positive], -values[~positive], "x", label="negative")
    axes.semilogy(rank, values + jitter, "--", linewidth=1.2, label="after adding jitter")
    axes.axhspan(1e-4 * rounding, 4 * rounding, color="#EEEEEE", zorder=0, label="rounding error")
    axes.set(
        title="Most eigenvalues are lost in rounding, and some come out negative",
        xlabel="eigenvalue number, from highest to lowest",
        ylabel="absolute value",
        ylim=(1e-4 * rounding, 20 * values[0]),
    )
    plots.legend_below(figure)
    plt.show()


def functions_and_measurements(
    grid: Array, f: Marginals, functions: Array, y: Marginals, measurements: Array
) -> None:
    """Draws from N(0, C) as curves, beside one draw from N(0, K) as points."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.5), sharey=True)
    plots.band(left, grid, f, "function: ± 2 standard deviations")
    plots.draws(left, grid, functions)
    plots.band(right, grid, y, "measurement: ± 2 standard deviations", noisy=True)
    plots.data(right, grid, measurements, "measurements")
    left.set(title="Draws with covariance $C$ are smooth functions", ylabel="value")
    right.set(title="A draw with covariance $K$ is a noisy data set")
    for axes in (left, right):
        axes.set(xlabel="input $x$", xlim=(grid[0], grid[-1]))
    plots.legend_below(figure)
    plots.source(figure, PRIOR_DRAWS)
    plt.show()
