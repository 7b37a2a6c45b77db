"""The tables and the scaling plot of the comparison with other libraries."""

from dataclasses import dataclass

import matplotlib.pyplot as plt

from benchmarks.cases import Case
from benchmarks.report import DOCS, publish, table
from gpcore.workbook import plots

PEERS = ["scikit-learn", "GPy", "GPyTorch", "tinygp"]
HEADER = ["Kernel", "Rows × inputs", "gpcore", *PEERS, "(compiling)", "Speed-up", "÷ LAPACK"]
TITLES = {
    "gradient": "Likelihood with gradient",
    "fit": "A whole fit from one start",
    "default fit": "The default `fit`, beside one climb of each peer",
    "predict": "Mean and variance",
    "mean": "The mean alone",
    "sample": "Ten posterior draws",
    "leave one out": "Leave-one-out, from the data",
    "grid": "The 729-point grid",
    "sparse bound": "Sparse bound with gradient",
}


def milliseconds(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    return f"{seconds * 1e3:,.0f}" if seconds >= 0.1 else f"{seconds * 1e3:.3g}"


@dataclass(frozen=True)
class Row:
    case: Case
    times: dict[str, float]
    compiling: float | None
    elsewhere: list[str]  # peers whose fit ended at another optimum

    def speed_up(self) -> str:
        """Against the fastest peer; bold where that peer wins."""
        peers = [self.times[name] for name in PEERS if name in self.times]
        if not peers:
            return "–"
        ratio = min(peers) / self.times["gpcore"]
        text = f"{ratio:.2f}×" if ratio < 10 else f"{ratio:.0f}×"
        return f"**{text}**" if ratio < 1 else text

    def overhead(self) -> str:
        alone = self.times.get("LAPACK")
        return f"{self.times['gpcore'] / alone:.2f}" if alone else "–"

    def cells(self) -> list[str]:
        case = self.case
        points = f", {case.points:,} point{'s' * (case.points > 1)}" if case.points else ""
        times = [
            "other optimum" if name in self.elsewhere else milliseconds(self.times.get(name))
            for name in ["gpcore", *PEERS]
        ]
        size = f"{case.rows:,} × {case.inputs}{points}"
        compiling = milliseconds(self.compiling)
        return [case.kernel, size, *times, compiling, self.speed_up(), self.overhead()]


def draw_scaling(rows: list[Row]) -> None:
    eight = [row for row in rows if row.case == Case("gradient", row.case.rows, 8)]
    plt.style.use(plots.STYLE)
    figure, axes = plt.subplots(figsize=(7.5, 4.2))
    for name, marker in zip(["gpcore", *PEERS, "LAPACK"], "osD^v.", strict=True):
        axes.loglog(
            [row.case.rows for row in eight],
            [row.times[name] * 1e3 for row in eight],
            marker=marker,
            linestyle="--" if name == "LAPACK" else "-",
            label="dpotrf + dpotri alone" if name == "LAPACK" else name,
        )
    axes.set(xlabel="training rows", ylabel="time (ms)")
    axes.set_title("Likelihood with gradient: squared exponential, 8 inputs, simulated data")
    axes.legend()
    figure.savefig(DOCS / "images" / "scaling.png")


def publish_comparison(rows: list[Row], hardware: str) -> None:
    rows = sorted(rows, key=lambda row: (row.case.kernel, row.case.rows, row.case.inputs))
    sections = [
        f"### {title}\n\n" + table(HEADER, [row.cells() for row in rows if row.case.work == work])
        for work, title in TITLES.items()
    ]
    publish("comparison.md", "comparison", "\n\n".join([hardware, *sections]))
    draw_scaling(rows)
