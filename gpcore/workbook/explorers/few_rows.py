"""Chapter 10: the likeliest hyperparameters of a small table, against the average over them."""

import numpy as np
from matplotlib.figure import Figure
from scipy.special import ndtr, softmax

from gpcore import GP, optimize
from gpcore.arrays import Array
from gpcore.gaussian import Marginals
from gpcore.kernels import SquaredExponential
from gpcore.workbook import plots
from gpcore.workbook.checking import Z95
from gpcore.workbook.explorers import Explorer, Frame, LogSlider, Slider, show
from gpcore.workbook.figures.few_rows import (
    BAND_LABEL,
    LENGTHS,
    NOISES,
    SOURCE,
    glue_axes,
    map_axes,
)

TRUE_NOISE = 1.0
GRID = np.linspace(20, 100, 81)
DEVIATES = np.random.default_rng(10).standard_normal((1000, 3))  # fixed, so that nothing jumps
NEGLIGIBLE = 1e-6  # a draw of less weight makes no prediction
AREA, LARGEST = 2000, 12  # of all the dots together, and the widest one, in points
TOO_FEW = 10  # effective draws


def strength(temperature: Array) -> Array:
    return 12 + 8 * np.exp(-(((temperature - 70) / 30) ** 2))


def simulate(rows: int, table: int) -> tuple[Array, Array]:
    """Chapter 10's glued joints. The chapter opens with table 42, at nine rows."""
    x = np.linspace(20, 100, rows)
    return x, (strength(x) + np.random.default_rng(table).normal(0, TRUE_NOISE, rows)).round(1)


def average(thetas: Array, x: Array, y: Array) -> tuple[Array, Marginals]:
    """The weight of each row of log parameters, and their mixture's prediction on the grid."""
    amplitude, length, noise = np.exp(thetas).T[:, :, None, None]

    def covariance(rows: Array | slice, others: Array) -> Array:
        squares = (x[:, None] - others) ** 2
        return np.asarray(amplitude[rows] ** 2 * np.exp(squares / (-2 * length[rows] ** 2)))

    residual = y - y.mean()
    R = np.linalg.cholesky(covariance(slice(None), x) + noise**2 * np.eye(len(x)))
    z = np.zeros((len(thetas), len(x)))
    for i in range(len(x)):  # R z = residual, by forward substitution for all the draws at once
        z[:, i] = (residual[i] - (R[:, i] * z).sum(axis=1)) / R[:, i, i]
    weights = softmax(-0.5 * (z**2).sum(axis=1) - np.log(R.diagonal(0, 1, 2)).sum(axis=1))

    kept = weights > NEGLIGIBLE
    V = np.linalg.inv(R[kept]) @ covariance(kept, GRID)
    means = y.mean() + np.einsum("si,sij->sj", z[kept], V)
    variances = (amplitude**2 + noise**2)[kept, 0] - np.einsum("sij,sij->sj", V, V)
    mean = np.average(means, axis=0, weights=weights[kept])
    variance = np.average(variances + (means - mean) ** 2, axis=0, weights=weights[kept])
    return weights, Marginals(mean, variance)


def true_coverage(prediction: Marginals) -> float:
    """The chance that the 95% band holds a new joint, cured anywhere on the grid."""
    error, reach = prediction.mean - strength(GRID), Z95 * prediction.std
    return float(np.mean(ndtr((error + reach) / TRUE_NOISE) - ndtr((error - reach) / TRUE_NOISE)))


class FewRows(Explorer):
    source = SOURCE

    def __init__(self) -> None:
        self.controls = {
            "rows": Slider("rows n", 9, 5, 30),
            "table": Slider("table", 42, 0, 50),
            "share": LogSlider("typical noise", 0.25, 0.03, 1),
            "width": Slider("prior width", 1.0, 0.1, 2.0, 0.1),
        }

    def backdrop(self, figure: Figure) -> None:
        self.likeliest, self.averaged, self.map = figure.subplots(1, 3)
        glue_axes(self.likeliest, "Maximum likelihood")
        glue_axes(self.averaged, "Averaged")
        self.averaged.set_ylabel("")
        map_axes(self.map, "The weighted draws")
        self.map.axhline(TRUE_NOISE, color=plots.GREY, linestyle="--", lw=1, label="true noise")

    def draw(self, frame: Frame, rows: int, table: int, share: float, width: float) -> None:
        x, y = simulate(rows, table)
        start = GP(SquaredExponential(y.std(), x.std()), y.std() / 4, y.mean())
        best = optimize(start, x, y).posterior
        thetas = np.log([y.std(), x.std(), share * y.std()]) + width * DEVIATES
        weights, mixture = average(thetas, x, y)

        panels = {
            "maximum likelihood": (self.likeliest, best.predict_y(GRID)),
            "averaged": (self.averaged, mixture),
        }
        for name, (axes, prediction) in panels.items():
            is_first = axes is self.likeliest
            band, mean, data = (BAND_LABEL, "mean", "the table") if is_first else ("", "", "")
            frame.band(axes, f"{name} band", GRID, prediction, noisy=True, label=band)
            frame.line(axes, f"{name} mean", GRID, prediction.mean, label=mean)
            frame.points(axes, f"{name} data", x, y, label=data)
            frame.number(f"{name}: 95% band holds", true_coverage(prediction), ".0%")

        dots = {"color": plots.BLUE, "alpha": 0.5, "markeredgewidth": 0}
        sizes = np.minimum(np.rint(np.sqrt(AREA * weights)), LARGEST)
        for size in range(1, LARGEST + 1):
            _, lengths, noises = np.exp(thetas[sizes == size]).T
            frame.points(
                self.map, f"draws of size {size}", lengths, noises, markersize=size, **dots
            )
        _, length, noise = np.exp(best.prior.theta)
        across, up = np.clip(length, *LENGTHS), np.clip(noise, 1.2 * NOISES[0], NOISES[1])
        star = {"color": plots.VERMILION, "marker": "*", "markersize": 11}
        frame.points(self.map, "likeliest", across, up, label="maximum likelihood", **star)

        effective = 1 / float(weights @ weights)
        frame.number("effective draws", effective, ".0f")
        if effective < TOO_FEW:
            frame.sentence = "A few draws have nearly all the weight, so this average is rough."
        elif noise < NOISES[0]:
            frame.sentence = "The likeliest noise is off the map, so the star is drawn at its edge."


def explore_few_rows() -> None:
    show(FewRows())
