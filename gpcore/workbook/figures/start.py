"""The picture that opens the workbook."""

import matplotlib.pyplot as plt

from gpcore.arrays import Array
from gpcore.gaussian import Gaussian
from gpcore.workbook import plots


def before_and_after(x: Array, y: Array, grid: Array, before: Gaussian, after: Gaussian) -> None:
    """The prior beside the posterior, each with a few draws."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.8), sharey=True)
    for axes, belief in [(left, before), (right, after)]:
        plots.band(axes, grid, belief, "mean ± 2 standard deviations")
        plots.mean(axes, grid, belief)
        plots.draws(axes, grid, belief.sample(3, rng=15), "possible curves (draws)")
        axes.set(xlabel="input $x$", xlim=(grid[0], grid[-1]))
    plots.data(right, x, y, "measurements")
    left.set(title="Prior: any smooth curve is possible", ylabel="output")
    right.set(title="Posterior: only curves near the data remain")
    plots.legend_below(figure)
    plots.source(figure, "Simulated data")
    plt.show()
