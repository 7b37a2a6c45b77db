"""Figures for chapter 3: sheet 1's data, and the likelihood of its three parameters."""

from collections.abc import Sequence
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from gpcore.arrays import Array
from gpcore.exact import ExactPosterior
from gpcore.workbook import plots
from gpcore.workbook.datasets import Sheet1

NAMES = (r"$\alpha$", "$v_0$", "$v_1$")
MAP_DEPTH = 80  # of L below the winner; a scale that reached the worst cell would hide the summit


def show_data(data: Sheet1) -> None:
    axes = _data_axes(data, f"{len(data.t)} noisy measurements of an unknown function")
    axes.grid(color="#EEEEEE")
    plt.show()


def show_maps(data: Sheet1, values: Array, L: Array) -> None:
    """Three slices through the highest entry of L, whose axes are α, v₀, v₁ at `values`."""
    best = np.unravel_index(L.argmax(), L.shape)
    logs = np.log10(values)
    figure, panels = plt.subplots(1, 3, figsize=(9, 3.2))
    for axes, (across, up) in zip(panels, combinations(range(3), 2), strict=True):
        held = 3 - across - up
        plane = L.take(best[held], axis=held).T
        mesh = axes.pcolormesh(logs, logs, plane, vmin=L.max() - MAP_DEPTH, vmax=L.max())
        axes.plot(logs[best[across]], logs[best[up]], "*", color=plots.INK, markersize=11)
        ticks, labels = logs[::2], [f"{value:g}" for value in values[::2]]
        axes.set_xticks(ticks, labels)
        axes.set_yticks(ticks, labels)
        axes.set(xlabel=NAMES[across], ylabel=NAMES[up], aspect="equal")
        axes.set_title(f"$L$ with {NAMES[held]} held at {values[best[held]]:.3g}")
    figure.colorbar(mesh, ax=panels, label="log marginal likelihood $L$", extend="min", shrink=0.8)
    plots.source(figure, data.source)
    plt.show()


def show_trade_off(
    data: Sheet1, alphas: Array, posteriors: Sequence[ExactPosterior], marked: Sequence[int]
) -> None:
    """L and its two terms against α, under the fits that the `marked` entries give."""
    figure, panels = plt.subplot_mosaic("ABC;LLL", figsize=(7.5, 5.6), height_ratios=[1, 1.6])
    curves = panels.pop("L")
    x = np.linspace(data.x.min(), data.x.max(), 400)
    for (letter, axes), i in zip(panels.items(), marked, strict=True):
        plots.data(axes, data.x, data.t)
        plots.mean(axes, x, posteriors[i].predict_f(x), "predicted mean")
        axes.set(title=rf"{letter}: $\alpha$ = {alphas[i]:.3g}", xlabel="input $x$")
        axes.sharey(panels["A"])
        curves.axvline(alphas[i], color=plots.GREY, linewidth=0.8, ymax=0.92)
        curves.text(alphas[i], 0.94, letter, ha="center", transform=curves.get_xaxis_transform())
    panels["A"].set_ylabel("target $t$")

    data_fit, complexity, L = np.transpose(
        [(p.data_fit, p.complexity, p.log_marginal_likelihood) for p in posteriors]
    )
    curves.semilogx(alphas, data_fit, "--", color=plots.VERMILION, label="data fit")
    curves.semilogx(alphas, complexity, "-.", color=plots.GREEN, label="complexity term")
    curves.semilogx(alphas, L, color=plots.INK, label="$L$")
    top = max(complexity.max(), 0)
    span = top - L.max()  # the data fit of a stiff model falls far off the scale
    curves.set_ylim(L.max() - 1.5 * span, top + 0.35 * span)
    curves.set(xlabel=r"$\alpha$ (stiff on the left, flexible on the right)", ylabel="log density")
    curves.set_title("The two terms pull in opposite directions")
    plots.legend_below(figure, columns=5)
    plots.source(figure, data.source)
    plt.show()


def show_scales(data: Sheet1, reach: float, signal_std: float, noise_std: float) -> None:
    """The data, with the three parameters drawn on them as lengths."""
    axes = _data_axes(data, "The winner's three parameters, drawn as lengths")
    spread = r"signal: $0 \pm 2\sqrt{v_0}$"
    axes.axhspan(-2 * signal_std, 2 * signal_std, color="#F0F0F0", label=spread, zorder=0)
    noise = r"noise: $\pm 2\sqrt{v_1}$"
    axes.errorbar(data.x, data.t, 2 * noise_std, fmt="none", color=plots.SKY, label=noise)
    ends = np.median(data.x) + np.array([-0.5, 0.5]) * reach
    axes.plot(
        ends,
        [1.6 * signal_std] * 2,
        "|-",
        color=plots.VERMILION,
        markersize=9,
        label=r"reach: $1/\sqrt{\alpha}$",
    )
    plots.legend_below(plt.gcf())
    plt.show()


def _data_axes(data: Sheet1, title: str) -> Axes:
    figure, axes = plt.subplots()
    plots.data(axes, data.x, data.t)
    axes.set(title=title, xlabel="input $x$", ylabel="target $t$")
    plots.source(figure, data.source)
    return axes
