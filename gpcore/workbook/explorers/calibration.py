"""Chapter 7: can wider error bars, or a power of the target, make the bands honest?"""

from collections.abc import Sequence
from typing import Self

import numpy as np
from matplotlib.figure import Figure

from gpcore.gaussian import Marginals
from gpcore.workbook import plots
from gpcore.workbook.checking import Z95, coverage, standardised_residuals
from gpcore.workbook.explorers import Explorer, Frame, LogSlider, Slider, show
from gpcore.workbook.power import PowerModel, PowerPrediction, best_power, scan_powers, untransform
from gpcore.workbook.yacht import SPEED_LABEL, simulated_yacht, speed_groups

LEVELS = np.linspace(0.05, 0.95, 10)
EDGE = 6.5  # residuals beyond this are drawn on it
LOOKS = {"slow": (plots.BLUE, "o"), "medium": (plots.GREEN, "s"), "fast": (plots.VERMILION, "^")}


class Calibration(Explorer):
    """`models` are fits to the same yacht rows, at evenly spaced, rising powers."""

    def __init__(self, models: Sequence[PowerModel], source: str) -> None:
        self.models, self.source = models, source
        self.powers = np.array([model.power for model in models])
        self.left_out = [model.posterior.leave_one_out() for model in models]
        self.speed = models[0].posterior.X[:, -1]
        low, high, step = models[0].power, models[-1].power, models[1].power - models[0].power
        self.controls = {
            "power": Slider("power λ", high, low, high, float(step)),
            "stretch": LogSlider("error bars ×", 1, 0.1, 10),
        }
        self.buttons = {"Most probable power": {"power": best_power(models), "stretch": 1}}

    @classmethod
    def example(cls) -> Self:
        yacht = simulated_yacht()
        X, y = yacht.X[~yacht.is_test], yacht.y[~yacht.is_test]
        return cls(scan_powers(X, y, [0.0, 0.25, 0.5, 0.75, 1.0]), yacht.source)

    def backdrop(self, figure: Figure) -> None:
        self.residuals, self.held, self.evidence = figure.subplots(1, 3, width_ratios=[1.5, 1, 1])
        self.residuals.axhspan(-Z95, Z95, color=plots.MEASUREMENT_BAND, label="95% band")
        self.residuals.set(xlim=(0.11, 0.465), ylim=(-7, 7), title="Leave-one-out residuals")
        self.residuals.set(xlabel=SPEED_LABEL, ylabel="standardised residual")
        self.held.plot([0, 100], [0, 100], "--", color=plots.GREY, linewidth=1, label="honest")
        self.held.set(xlim=(0, 100), ylim=(-3, 103), title="Coverage")
        self.held.set(xlabel="% the band claims", ylabel="% it holds")
        self.evidence.plot(self.powers, [model.evidence for model in self.models], color=plots.GREY)
        self.evidence.set(xlim=(-0.05, 1.05), ylim=self.evidence.get_ylim(), title="Evidence")
        self.evidence.set(xlabel=r"power $\lambda$", ylabel="evidence")

    def draw(self, frame: Frame, power: float, stretch: float) -> None:
        index = int(np.abs(self.powers - power).argmin())
        model, fitted = self.models[index], self.left_out[index]
        z, mean, variance = model.posterior.y, fitted.mean, stretch**2 * fitted.variance
        for name, rows in speed_groups(self.speed).items():
            prediction, (colour, marker) = Marginals(mean[rows], variance[rows]), LOOKS[name]
            look = {"color": colour, "marker": marker, "markersize": 3}
            residuals = standardised_residuals(z[rows], prediction).clip(-EDGE, EDGE)
            frame.points(self.residuals, name, self.speed[rows], residuals, label=name, **look)
            held = [100 * coverage(z[rows], prediction, level) for level in LEVELS]
            frame.line(self.held, f"{name} coverage", 100 * LEVELS, held, linewidth=1.2, **look)
            frame.number(f"{name} in 95% band", held[-1] / 100, ".0%")
        frame.points(self.evidence, "evidence", model.power, model.evidence, markersize=8)
        stretched = PowerPrediction(Marginals(mean, variance), model.power)
        frame.number("log loss", stretched.mean_log_loss(untransform(z, model.power)), ".2f")
        frame.sentence = (
            "Above the dashed line the error bars are too wide; below it, too narrow. "
            f"Residuals beyond ±{EDGE} are drawn at the edge."
        )


def explore_calibration(models: Sequence[PowerModel], source: str) -> None:
    show(Calibration(models, source))
