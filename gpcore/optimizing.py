"""Climb the evidence from one starting point."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize

from gpcore.arrays import Array, as_data
from gpcore.linalg import SingularCovarianceError
from gpcore.parameters import select
from gpcore.prior import Posterior, Prior

# Told, at every step, what is under way and the evidence so far.
Progress: TypeAlias = Callable[[str, float], None]

FLAT = 1e-3  # a gradient below this, in nats per row, is flat
GAIN = 0.004  # nats; a peak that does not reward such a step is within a quarter of it


@dataclass(frozen=True)
class Rival:
    """Another summit that a search reached."""

    prior: Prior
    evidence: float


@dataclass(frozen=True, eq=False)
class Result:
    posterior: Posterior
    converged: bool  # judged by the gradient, since SciPy reports "precision loss" at summits too
    path: Array  # theta at the start, and after each step
    bounds_touched: tuple[str, ...] = ()
    rivals: tuple[Rival, ...] = ()  # best first
    note: str = ""

    @property
    def message(self) -> str:
        """All of the above, in words."""
        lines = ["Converged." if self.converged else "Did not converge.", self.note]
        if self.bounds_touched:
            lines.append(f"Stopped at a bound: {', '.join(self.bounds_touched)}.")
        if self.rivals:
            gap = self.posterior.evidence - self.rivals[0].evidence
            lines.append(f"Rival optima: {len(self.rivals)}; the closest is {gap:.2f} nats lower.")
        return " ".join(filter(None, lines))

    def __repr__(self) -> str:
        return f"{self.posterior!r}\nLog evidence {self.posterior.evidence:.3f}. {self.message}"


def optimize(
    prior: Prior,
    X: ArrayLike,
    y: ArrayLike,
    fixed: str | Iterable[str] = (),
    progress: Progress | None = None,
) -> Result:
    """One BFGS run from exactly these parameters, to the nearest summit. `fit` looks further.

    `fixed` names parameters from `prior.names` to hold, besides those that the kernel holds.
    """
    X, y = as_data(X, y)
    free = prior.free & ~np.array(select(prior.names, fixed))

    def evaluate(theta: Array) -> tuple[Posterior, Array]:
        posterior = prior.with_theta(theta).condition(X, y)
        if progress:
            progress("BFGS", posterior.evidence)
        return posterior, posterior.gradient()

    # BFGS begins by assuming unit curvature; the evidence has about n/3. Scaling saves overshoots.
    posterior, gradient, path = climb(
        evaluate, prior.theta, free, scale=3 / len(y), method="BFGS", options={"gtol": 2e-5}
    )
    return Result(posterior, at_summit(posterior, gradient, free), path)


def at_summit(posterior: Posterior, gradient: Array, free: NDArray[np.bool_]) -> bool:
    """Flat in each free parameter, or so sharply peaked (a period) that a step gains nothing."""
    prior, X, y = posterior.prior, posterior.X, posterior.y
    for i in np.flatnonzero(free & (np.abs(gradient) > FLAT * len(y))):
        theta = prior.theta
        theta[i] += GAIN / gradient[i]  # if the slope held, this step would gain GAIN
        try:
            if prior.with_theta(theta).condition(X, y).evidence > posterior.evidence:
                return False
        except SingularCovarianceError:
            return False
    return True


def climb(
    evaluate: Callable[[Array], tuple[Posterior, Array]],
    start: Array,
    free: NDArray[np.bool_],
    scale: float,
    **settings: Any,
) -> tuple[Posterior, Array, Array]:
    """Minimise −scale × evidence over start[free]: the last posterior, its gradient, the path."""
    latest: tuple[Array, Posterior, Array] | None = (start[free], *evaluate(start))
    assert latest is not None
    wall = scale * (1 + abs(latest[1].evidence) - latest[1].evidence)  # worse than the start
    path = [latest[1].prior.theta]

    def visit(x: Array) -> tuple[Posterior, Array]:
        nonlocal latest
        if latest is None or not (latest[0] == x).all():
            latest = None  # lets go of an n x n factor before the next is made
            theta = start.copy()
            theta[free] = x
            latest = (x.copy(), *evaluate(theta))
        return latest[1:]

    def loss(x: Array) -> tuple[float, Array]:
        try:
            with np.errstate(over="raise", invalid="raise"):
                posterior, gradient = visit(x)
        except (ValueError, ArithmeticError):  # too long a step: singular, or out of range
            return wall, np.zeros_like(x)
        return -scale * posterior.evidence, -scale * gradient[free]

    def record(x: Array) -> None:
        path.append(visit(x)[0].prior.theta)

    x = start[free]
    if free.any():
        x = minimize(loss, x, jac=True, callback=record, **settings).x
    return (*visit(x), np.array(path))
