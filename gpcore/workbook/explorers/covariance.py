"""Chapter 2: what α, v₀ and v₁ do to the covariance matrix, and to draws from the prior."""

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from gpcore.workbook import plots
from gpcore.workbook.explorers import Explorer, Frame, LogSlider, show, smooth_draws
from gpcore.workbook.explorers.sheet1 import LABELS
from gpcore.workbook.sheets import sheet1_model

X = np.linspace(-5, 5, 121)
MEASURED = slice(None, None, 4)  # the matrix is of these 31 inputs, so that its diagonal shows
NOISE = np.random.default_rng(2).standard_normal(len(X[MEASURED]))
BRIGHTEST = 5


class Covariance(Explorer):
    source = "Simulated: draws from the prior"

    def __init__(self) -> None:
        self.controls = {
            "alpha": LogSlider(LABELS["alpha"], 0.4, 0.01, 10),
            "v0": LogSlider(LABELS["v0"], 2, 0.1, 4),
            "v1": LogSlider(LABELS["v1"], 0.1, 0.001, 1),
        }

    def backdrop(self, figure: Figure) -> None:
        self.matrix, self.prior = figure.subplots(1, 2, width_ratios=[1, 2.1])
        edge = X[-1] + np.diff(X[MEASURED])[0] / 2
        self.matrix.set(title="$K$ for 31 inputs", xlabel="$x'$", ylabel="$x$")
        self.matrix.set(xlim=(-edge, edge), ylim=(edge, -edge))
        figure.colorbar(ScalarMappable(Normalize(0, BRIGHTEST)), ax=self.matrix, label="covariance")
        self.prior.set(title="The same random numbers, reshaped", xlabel="$x$", ylabel="$t$")
        self.prior.set(xlim=(-edge, edge), ylim=(-6, 6))

    def draw(self, frame: Frame, alpha: float, v0: float, v1: float) -> None:
        model = sheet1_model(alpha, v0, v1)
        f, t = model.predict_f(X), model.predict_y(X[MEASURED])
        functions = smooth_draws(f, seed=5)
        targets = functions[0, MEASURED] + v1**0.5 * NOISE
        frame.image(self.matrix, "K", t.covariance, 0, BRIGHTEST)
        frame.band(self.prior, "band", X[MEASURED], t, noisy=True, label="targets, ±2 sd")
        frame.draws(self.prior, X, functions, "three functions")
        label = "noisy targets from one of them"
        frame.points(self.prior, "targets", X[MEASURED], targets, color=plots.DRAWS[0], label=label)
        frame.number("length scale 1/√(2α)", (2 * alpha) ** -0.5)
        frame.number("amplitude √v₀", v0**0.5)
        frame.number("noise sd √v₁", v1**0.5)
        frame.number("diagonal v₀ + v₁", v0 + v1)


def explore_covariance() -> None:
    show(Covariance())
