"""Chapter 9: how many inducing points it takes to stand in for the data."""

import numpy as np
from matplotlib.figure import Figure

from gpcore import GP, SparseGP
from gpcore.arrays import Array
from gpcore.kernels import SquaredExponential
from gpcore.sparse import choose_inducing
from gpcore.workbook import plots
from gpcore.workbook.explorers import Choice, Explorer, Frame, LogSlider, Slider, show
from gpcore.workbook.figures.scaling import INDUCING_MARK

NOISE_STD = 0.2
GRID = np.linspace(0, 10, 201)
FLOOR = -2.6  # of the picture


def simulate(n: int) -> tuple[Array, Array]:
    """Chapter 9's noisy curve, at n random inputs between 0 and 10."""
    rng = np.random.default_rng(9)
    x = rng.uniform(0, 10, n)
    return x, np.sin(1.5 * x) + 0.5 * np.sin(2.7 * x + 1) + NOISE_STD * rng.standard_normal(n)


class Inducing(Explorer):
    source = "Simulated data"

    def __init__(self) -> None:
        self.x, self.y = simulate(300)
        self.controls = {
            "count": Slider("points M", 8, 1, 50),
            "choice": Choice("chosen", ("greedy", "random")),
            "lengthscale": LogSlider("length scale ℓ", 0.8, 0.3, 2),
        }

    def backdrop(self, figure: Figure) -> None:
        self.fit, self.gaps = figure.subplots(1, 2, width_ratios=[4, 1])
        self.fit.set(title="The sparse fit, against the exact one", xlabel="$x$", ylabel="$y$")
        self.fit.set(xlim=(-0.15, 10.15), ylim=(FLOOR, -FLOOR))
        self.gaps.set_yscale("symlog", linthresh=0.1, linscale=0.5)
        self.gaps.set(title="The gap", ylabel="$L - F$ (nats)", xlim=(-0.6, 1.6), ylim=(0, 1e4))
        self.gaps.set_xticks([0, 1], ["greedy", "random"])

    def draw(self, frame: Frame, count: int, choice: str, lengthscale: float) -> None:
        x, y, kernel = self.x, self.y, SquaredExponential(1.0, lengthscale)
        exact = GP(kernel, NOISE_STD).condition(x, y)
        points = {"greedy": choose_inducing(kernel, x, count), "random": x[:count]}
        models = {
            name: SparseGP(kernel, NOISE_STD, inducing=Z).condition(x, y)
            for name, Z in points.items()
        }
        gaps = {name: exact.evidence - model.evidence for name, model in models.items()}
        for place, (name, gap) in enumerate(gaps.items()):
            colour = plots.MEAN if name == choice else plots.GREY
            frame.bar(self.gaps, name, place, max(gap, 0), facecolor=colour)

        Z, f = points[choice], models[choice].predict_f(GRID)
        frame.band(self.fit, "band", GRID, f, label="sparse, ±2 sd of f")
        frame.points(self.fit, "data", x, y, markersize=2, markeredgewidth=0, label="data")
        frame.line(self.fit, "sparse", GRID, f.mean, label="sparse mean")
        dashed = {"color": plots.VERMILION, "linestyle": "--", "linewidth": 1.4}
        frame.line(self.fit, "exact", GRID, exact.predict_mean(GRID), label="exact mean", **dashed)
        row = np.full(len(Z), FLOOR + 0.15)
        frame.line(self.fit, "points", Z, row, label="inducing points", **INDUCING_MARK)
        frame.number("exact L", exact.evidence, ".2f")
        frame.number("bound F", models[choice].evidence, ".2f")
        frame.number("gap", gaps[choice], ".2f")
        if len(Z) < count:
            frame.sentence = f"The greedy choice stopped at {len(Z)}: nothing is left to explain."


def explore_inducing() -> None:
    show(Inducing())
