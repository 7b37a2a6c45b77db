"""The work that every library is given. All data are simulated, from fixed seeds."""

from dataclasses import dataclass

import numpy as np

from gpcore import GP, SparseGP, kernels
from gpcore.arrays import Array
from gpcore.prior import Prior
from gpcore.sparse import choose_inducing


def simulated(rows: int, inputs: int, seed: int = 0) -> tuple[Array, Array]:
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, inputs))
    weights = np.linspace(2, 1, inputs) / np.sqrt(inputs)
    signal = np.sin((X * weights).sum(axis=1)) + 0.5 * np.cos(2 * X[:, 0]) * X[:, -1]
    return X, signal + 0.2 * rng.normal(size=rows)


def mauna_loa_kernel() -> kernels.Kernel:
    """The form and values of Rasmussen and Williams, §5.4.3."""
    smooth = kernels.SquaredExponential
    return (
        smooth(66.0, 67.0)
        + smooth(2.4, 90.0) * kernels.Periodic(1.0, 1.3, 1.0)
        + kernels.RationalQuadratic(0.66, 1.2, 0.78)
        + smooth(0.18, 1.6 / 12)
    )


@dataclass(frozen=True)
class Case:
    work: str
    rows: int
    inputs: int
    kernel: str = "SquaredExponential"
    points: int = 0  # test points, or inducing points

    def build(self) -> tuple[Prior, Array, Array]:
        if self.kernel == "Mauna Loa":
            years = np.arange(self.rows)[:, None] / 12
            prior = GP(mauna_loa_kernel(), 0.19)
            return prior, years, prior.predict_y(years).sample(1, 0)[0]
        X, y = simulated(self.rows, self.inputs)
        lengths = np.linspace(0.8, 1.2, self.inputs) * np.sqrt(self.inputs)
        if self.kernel == "Linear":
            kernel: kernels.Kernel = kernels.Linear(0.7)
        elif self.kernel == "Periodic":
            kernel = kernels.Periodic(1.1, 0.9, 3.0)
        else:  # one length scale per input
            kernel = getattr(kernels, self.kernel)(1.1, lengths if self.inputs > 1 else 0.8)
        if self.work == "sparse bound":
            return SparseGP(kernel, 0.3, inducing=choose_inducing(kernel, X, self.points)), X, y
        return GP(kernel, 0.3), X, y


SIZES = [(51, 1), (200, 1), (231, 6), (500, 20), (1000, 1), (1000, 8), (3000, 8), (3000, 20)]
OTHER_KERNELS = ["Matern12", "Matern32", "Matern52", "RationalQuadratic", "Periodic", "Linear"]
CASES = [
    *(Case("gradient", *size) for size in [*SIZES, (51, 8), (200, 8)]),
    *(
        Case("gradient", rows, 1 if kernel == "Periodic" else inputs, kernel)
        for kernel in OTHER_KERNELS
        for rows, inputs in [(51, 1), (200, 3), (3000, 8)]
    ),
    Case("gradient", 8, 1),
    Case("gradient", 545, 1, "Mauna Loa"),
    *(Case("fit", *size) for size in [(51, 1), (231, 6), (500, 2), (1000, 8)]),
    Case("fit", 500, 4, "Matern52"),
    *(Case("default fit", *size, "Matern52") for size in [(50, 2), (300, 6), (700, 4), (1500, 3)]),
    *(Case("predict", *size, points=5000) for size in [(51, 1), (231, 6), (500, 1), (500, 8)]),
    *(Case("predict", *size, "Matern52", 5000) for size in [(500, 8), (130, 3), (1800, 5)]),
    *(Case("predict", *size, points=5000) for size in [(370, 12), (820, 2)]),
    *(Case("predict", rows, 8, points=5000) for rows in [1000, 3000]),
    *(Case("predict", *size, "Matern52", 1) for size in [(310, 5), (1300, 4)]),
    Case("predict", 77, 1, points=200),
    Case("predict", 2400, 6, "Matern52", 30),
    Case("predict", 420, 3, "Matern12", 900),
    Case("predict", 260, 1, "RationalQuadratic", 1500),
    *(Case("mean", *size, "Matern52", 5000) for size in [(100, 2), (1500, 5)]),
    Case("sample", 51, 1, points=201),
    Case("sample", 1500, 3, "Matern52", 10),
    Case("sample", 500, 8, points=2000),
    *(Case("leave one out", *size) for size in [(51, 1), (231, 6), (3000, 8)]),
    Case("grid", 51, 1),
    Case("sparse bound", 2000, 2, "Matern52", 100),
    Case("sparse bound", 8611, 4, "Matern52", 500),
    Case("sparse bound", 20000, 8, points=500),
]
