"""Chapter 1: to condition is to slice the joint density, and rescale the slice to area one."""

import numpy as np
from matplotlib.figure import Figure

from gpcore import SingularCovarianceError
from gpcore.arrays import Array
from gpcore.workbook import plots
from gpcore.workbook.explorers import Explorer, Frame, LogSlider, Slider, show

EDGE = 4.5
FINE = np.linspace(-EDGE, EDGE, 451)
COARSE = FINE[1::2]  # the centres of the image's cells
ANGLES = np.linspace(0, 2 * np.pi, 101)


def normal(x: Array | float, mean: Array | float, variance: float) -> Array:
    return np.asarray(np.exp(-0.5 * (x - mean) ** 2 / variance) / np.sqrt(2 * np.pi * variance))


class Conditioning(Explorer):
    singular = (
        "With a correlation of ±1, t fixes t* exactly: the covariance matrix is singular, "
        "and there is no density to draw."
    )

    def __init__(self) -> None:
        self.controls = {
            "rho": Slider("correlation ρ", 0.8, -1, 1, 0.01),
            "t": Slider("observed t", 1.5, -3, 3, 0.05),
            "k_star": LogSlider("variance k*", 1, 0.5, 2),
        }

    def backdrop(self, figure: Figure) -> None:
        axes = figure.subplots(1, 3, sharey=True, width_ratios=[1.15, 1, 1])
        self.joint, self.slice, self.conditional = axes
        self.joint.set(title="The joint density, with $K = 1$", xlabel="$t$", ylabel=r"$t_\ast$")
        self.joint.set(xlim=(-EDGE, EDGE), ylim=(-EDGE, EDGE))
        self.slice.set(title="Its slice at the observed $t$", xlabel=r"$p(t, t_\ast)$")
        self.slice.set(xlim=(0, 0.38))
        self.conditional.set(title="The slice, rescaled to area 1", xlabel=r"$p(t_\ast \mid t)$")
        self.conditional.set(xlim=(0, 1.4), xticks=[0, 0.5, 1])

    def draw(self, frame: Frame, rho: float, t: float, k_star: float) -> None:
        k = rho * k_star**0.5
        mean, variance = k * t, k_star * (1 - rho**2)  # k K⁻¹ t and k* − k K⁻¹ k
        if variance < 1e-9:
            raise SingularCovarianceError
        joint = normal(COARSE, 0, 1) * normal(COARSE[:, None], k * COARSE, variance)
        conditional = normal(FINE, mean, variance)
        frame.image(self.joint, "joint", joint, 0, 1.2 * joint.max(), "Blues")
        for sd in (1, 2):
            u, v = sd * np.cos(ANGLES), sd * np.sin(ANGLES)
            frame.line(self.joint, f"{sd} sd", u, k * u + variance**0.5 * v, linewidth=0.8)
        red = plots.VERMILION
        frame.line(self.joint, "cut", [t, t], [-EDGE, EDGE], color=red, label="observed $t$")
        outline = np.r_[-EDGE, FINE, EDGE]
        sliced = np.pad(normal(t, 0, 1) * conditional, 1)
        frame.polygon(self.slice, "slice", sliced, outline, facecolor=red, alpha=0.7)
        after, before = r"$t_\ast$ after seeing $t$", r"$t_\ast$ before"
        frame.polygon(self.conditional, "conditional", np.pad(conditional, 1), outline, label=after)
        dashed = {"color": plots.INK, "linestyle": "--", "linewidth": 1}
        frame.line(self.conditional, "prior", normal(FINE, 0, k_star), FINE, label=before, **dashed)
        frame.points(self.joint, "mean", t, mean, markersize=6, label="conditional mean")
        frame.points(self.conditional, "peak", conditional.max(), mean, markersize=6)
        frame.number("covariance k = ρ√k*", k, ".2f")
        frame.number("mean k t / K", mean, ".2f")
        frame.number("variance k* − k² / K", variance, ".3f")
        frame.number("area of the slice p(t)", float(normal(t, 0, 1)), ".3f")


def explore_conditioning() -> None:
    show(Conditioning())
