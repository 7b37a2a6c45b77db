"""Chapter 8's figures. They must suit any table: any number of inputs, of any name."""

from collections.abc import Sequence

import matplotlib.dates
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gpcore.arrays import Array
from gpcore.gaussian import Marginals
from gpcore.prior import Posterior
from gpcore.workbook import plots
from gpcore.workbook.checking import Z95, standardised_residuals
from gpcore.workbook.own_data.columns import Prepared, as_dates

MOST_PANELS, MOST_BARS, MOST_POINTS = 12, 20, 1500


def _literal(name: str, width: int = 32) -> str:
    """Shortened, and with no dollar sign left to start a formula."""
    return (name if len(name) <= width else name[: width - 1] + "…").replace("$", r"\$")


def _thinned(count: int) -> slice:
    return slice(None, None, -(-count // MOST_POINTS))


def _along(axes: Axes, data: Prepared, name: str, values: Array) -> Array:
    """Label the horizontal axis with an input, and give `values` as that axis wants them."""
    axes.set_xlabel(_literal(name))
    if name not in data.dates:
        return values
    locator = matplotlib.dates.AutoDateLocator(minticks=2, maxticks=6)
    axes.xaxis.set(
        major_locator=locator, major_formatter=matplotlib.dates.ConciseDateFormatter(locator)
    )
    return as_dates(values)


def _panels(count: int, most_across: int, target: str) -> tuple[Figure, list[Axes]]:
    down = -(-count // most_across)
    across = -(-count // down)
    fig, grid = plt.subplots(
        down, across, figsize=(7.5, 1.4 + 1.7 * down), sharey=True, squeeze=False
    )
    for axes in grid[:, 0]:
        axes.set_ylabel(_literal(target, 26))
    for axes in grid.flat[count:]:
        axes.remove()
    return fig, list(grid.flat[:count])


def _finish(fig: Figure, source: str, rows: int = 0) -> None:
    step = _thinned(rows).step
    plots.source(fig, _literal(source, 70) + (f" (one row in {step} drawn)" if step > 1 else ""))
    plt.show()


def _title(fig: Figure, text: str) -> None:
    """A title for a row of panels, which may be wider than the first of them."""
    fig.axes[0].set_title(" ")
    fig.axes[0].annotate(
        text, (0, 1), (0, 7), "axes fraction", "offset points", fontsize=10.5, in_layout=False
    )


def target_against_inputs(data: Prepared, source: str) -> None:
    names, rows = data.inputs[:MOST_PANELS], _thinned(len(data.y))
    fig, panels = _panels(len(names), 3, data.target)
    for axes, name in zip(panels, names, strict=True):
        x = _along(axes, data, name, data.column(name)[rows])
        axes.plot(x, data.y[rows], ".", color=plots.DATA, markersize=4, alpha=0.6)
    which = "each input" if names == data.inputs else f"the first {len(names)} inputs"
    _title(fig, f"The target against {which}")
    _finish(fig, source, len(data.y))


def held_out(y: Array, gp: Marginals, line: Marginals, target: str, source: str) -> None:
    fig, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.8))
    rows, name = _thinned(len(y)), _literal(target, 24)
    left.axline((y.mean(), y.mean()), slope=1, color=plots.GREY, linewidth=1)
    left.plot(
        line.mean[rows], y[rows], "o", color=plots.GREY, fillstyle="none", label="straight line"
    )
    plots.data(left, gp.mean[rows], y[rows], "GP", held_out=True)
    left.set(title="Good predictions lie on the diagonal")
    left.set(xlabel=f"predicted {name}", ylabel=f"measured {name}")
    right.axhspan(-Z95, Z95, color=plots.MEASUREMENT_BAND, label="the GP's 95% band")
    plots.data(right, gp.mean[rows], standardised_residuals(y, gp)[rows], "GP", held_out=True)
    right.set(title="An honest band holds 19 in 20")
    right.set(xlabel=f"predicted {name}", ylabel="standardised residual")
    for axes in (left, right):
        axes.locator_params(axis="x", nbins=4)  # room for long numbers
    plots.legend_below(fig)
    _finish(fig, source, len(y))


def importance(inputs: Sequence[str], ratios: Array, source: str) -> None:
    order = np.argsort(-ratios)[:MOST_BARS][::-1]
    fig, axes = plt.subplots(figsize=(7.5, 1.3 + 0.28 * len(order)))
    axes.barh(range(len(order)), ratios[order] - 1, left=1, height=0.6, color=plots.BLUE)
    for height, ratio in enumerate(ratios[order]):
        axes.text(max(ratio, 1), height, f" ×{ratio:,.1f}", va="center", fontsize=9)
    axes.set_yticks(range(len(order)), [_literal(inputs[index]) for index in order])
    axes.axvline(1, color=plots.GREY, linewidth=1)
    axes.set_xlim(min(0.9, 0.8 * ratios.min()), max(2, 1.12 * ratios.max()))
    axes.set(xlabel="held-out RMSE with this input shuffled ÷ RMSE unshuffled")
    axes.set(title="The longer the bar, the more the model relies on the input")
    _finish(fig, source)


def slices(posterior: Posterior, data: Prepared, names: Sequence[str], source: str) -> None:
    """The fit along each named input, with every other input at its median."""
    fig, panels = _panels(len(names), 3, data.target)
    rows = _thinned(len(data.y))
    for axes, name in zip(panels, names, strict=True):
        column = data.column(name)
        X = np.tile(np.median(data.X, axis=0), (300, 1))
        X[:, data.inputs.index(name)] = grid = np.linspace(column.min(), column.max(), len(X))
        x, f = _along(axes, data, name, grid), posterior.predict_f(X)
        plots.band(axes, x, posterior.predict_y(X), "new measurement, ±2 sd", noisy=True)
        plots.band(axes, x, f, "function, ±2 sd")
        plots.mean(axes, x, f)
        x = _along(axes, data, name, column[rows])
        if len(data.inputs) == 1:
            plots.data(axes, x, data.y[rows])
        else:  # the rows differ in the other inputs too, so their heights would mislead
            on_floor = axes.get_xaxis_transform()
            axes.plot(
                x,
                [0.02] * len(x),
                "|",
                color=plots.DATA,
                alpha=0.3,
                transform=on_floor,
                label="rows",
            )
    _title(
        fig, "The fit" if len(data.inputs) == 1 else "The fit, with other inputs at their medians"
    )
    plots.legend_below(fig)
    _finish(fig, source, len(data.y))
