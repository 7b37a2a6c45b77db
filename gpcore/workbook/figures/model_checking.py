"""Chapter 7's figures."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from gpcore.arrays import Array
from gpcore.workbook import plots
from gpcore.workbook.checking import Z95
from gpcore.workbook.yacht import COLUMNS, RESISTANCE_LABEL, SPEED_LABEL


def _residuals(ax: Axes, x: Array, residuals: Array, label: str) -> None:
    ax.axhspan(-Z95, Z95, color=plots.MEASUREMENT_BAND, label="95% band")
    plots.data(ax, x, residuals, label)
    ax.set(ylim=np.array([-1, 1]) * max(6.5, 1.05 * np.abs(residuals).max()))
    ax.set(ylabel="standardised residual")


def residuals(speed: Array, standardised: Array, title: str, source: str) -> None:
    """Standardised residuals against speed, and their histogram beside the normal density."""
    fig, (left, right) = plt.subplots(1, 2, sharey=True, width_ratios=(2.4, 1))
    _residuals(left, speed, standardised, "a row, predicted from the others")
    left.set(xlabel=SPEED_LABEL, title=title)
    bins, r = np.arange(-6.25, 6.3, 0.5).tolist(), np.linspace(-6, 6, 200)
    right.hist(standardised, bins, density=True, orientation="horizontal", color=plots.GREY)
    right.plot(np.exp(-(r**2) / 2) / np.sqrt(2 * np.pi), r, label=r"$\mathcal{N}(0, 1)$")
    right.set(xlabel="density", title="All speeds together")
    plots.legend_below(fig)
    plots.source(fig, source)
    plt.show()


def evidence_by_power(powers: Sequence[float], evidence: Array, source: str) -> None:
    fig, ax = plt.subplots(figsize=(7.5, 3))
    best = int(evidence.argmax())
    ax.plot(powers, evidence, "o-")
    ax.plot(powers[best], evidence[best], "*", color=plots.VERMILION, markersize=14)
    ax.set_xticks([0, 0.25, 0.5, 0.75, 1], ["0\nlog", "0.25", "0.5\nroot", "0.75", "1\nas it was"])
    ax.set(xlabel=r"power $\lambda$", ylabel="evidence, with Jacobian")
    ax.set(title=f"The training rows prefer a power of {powers[best]:g}")
    ax.margins(y=0.1)
    plots.source(fig, source)
    plt.show()


def band_widths(y: Array, errors: Array, widths: Mapping[str, Array], source: str) -> None:
    """The size of each error, and the half-width of each model's band, against the target."""
    fig, ax = plt.subplots()
    ax.loglog(y, np.abs(errors), ".", color=plots.GREY, label="size of the new model's error")
    looks = [(plots.VERMILION, "x"), (plots.BLUE, "+")]
    for (name, width), (colour, marker) in zip(widths.items(), looks, strict=True):
        ax.loglog(y, width, marker, color=colour, label=f"half the 95% band, {name}")
    ax.set(xlabel=f"measured {RESISTANCE_LABEL}", ylabel="error or half-width", ylim=(1e-3, 10))
    ax.set(title="The band now grows with the errors")
    plots.legend_below(fig, columns=3)
    plots.source(fig, source)
    plt.show()


def relevance(relative_lengthscales: Array, evidence_lost: Array, source: str) -> None:
    fig, (left, right) = plt.subplots(1, 2, sharey=True, figsize=(8, 3))
    left.barh(COLUMNS[:-1], 1 / relative_lengthscales)
    left.set(xlabel=r"input's standard deviation / its $\ell$", title="What the length scales say")
    bars = right.barh(COLUMNS[:-1], np.rint(evidence_lost).astype(int), color=plots.VERMILION)
    right.bar_label(bars, padding=3, fontsize=9)
    right.set(xlabel="evidence lost (nats)", title="What dropping the input costs")
    right.margins(x=0.12)
    left.invert_yaxis()
    plots.source(fig, source)
    plt.show()


def residuals_by_hull(hull: NDArray[np.int_], panels: Mapping[str, Array], source: str) -> None:
    """`panels` maps a title to standardised residuals, the widest last."""
    fig, axes = plt.subplots(1, len(panels), sharey=True, figsize=(8.5, 3.4))
    for ax, (title, standardised) in zip(axes, panels.items(), strict=True):
        _residuals(ax, hull.astype(float), standardised, "one speed of one hull")
        ax.set(xlabel="hull", title=title, xticks=range(1, 23, 3))
        ax.label_outer()
    plots.legend_below(fig)
    plots.source(fig, source)
    plt.show()
