"""Predict with every plausible set of hyperparameters, and not only the most probable."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from gpcore.arrays import Array, read_only
from gpcore.data import Data
from gpcore.fitting.beliefs import visit
from gpcore.fitting.climbing import Camp
from gpcore.gaussian import Gaussian, Marginals
from gpcore.linalg import add_gram
from gpcore.prior import Posterior, Update

MAX_DRAWS = 32
WIDER = 1.25  # than the summit's curvature suggests; a guide that is too narrow is slow to leave
GUIDE_TAIL = 4.0
EFFORT = 170


def steps_for(rows: int, parameters: int) -> int:
    """Hyperparameters settle as rows grow, so averaging matters less just as it costs more."""
    steps = int(EFFORT * min(1, 5 * parameters / rows, (50 / rows) ** 1.2))
    return steps if steps >= 6 else 0


def draws(summit: Camp, data: Data, steps: int, rng: np.random.Generator) -> list[Posterior]:
    """Elliptical slice sampling (Murray, Adams and MacKay, 2010), guided by the summit's Gaussian.

    Each step draws from that Gaussian, and moves along the ellipse through the draw and the
    present point, to somewhere that is not much less probable than the guide expects. The guide's
    width is drawn afresh too, which gives it the heavy tails of Student's t.
    """
    root, kept = WIDER * np.linalg.cholesky(summit.spread), []
    here, shape = np.zeros(len(root)), (GUIDE_TAIL + len(root)) / 2

    def log_guide(z: Array) -> float:
        return -shape * math.log1p(z @ z / GUIDE_TAIL)

    excess = summit.height
    for step in range(steps):
        width = np.sqrt((GUIDE_TAIL + (here @ here if step else len(here))) / 2 / rng.gamma(shape))
        other, level = width * rng.standard_normal(len(here)), excess + np.log(rng.uniform())
        high = rng.uniform(0, 2 * np.pi)
        angle, low = high, high - 2 * np.pi
        for _ in range(20):
            there = here * math.cos(angle) + other * math.sin(angle)
            spot = visit(summit.belief, summit.point + root @ there, data)
            if spot and (excess_there := spot.height - log_guide(there)) > level:
                here, excess = there, excess_there
                if step >= steps // 5 and step % max(steps * 4 // 5 // MAX_DRAWS, 1) == 0:
                    kept.append(spot.posterior)
                break
            low, high = (angle, high) if angle < 0 else (low, angle)
            angle = rng.uniform(low, high)
    return kept[-MAX_DRAWS:]


def mixed(parts: list[Marginals], weights: Array | None = None) -> tuple[Array, Array]:
    """A mixture's mean and variance: the mean variance, plus the variance of the means."""
    means, variances = np.array([(part.mean, part.variance) for part in parts]).swapaxes(0, 1)
    mean = np.average(means, axis=0, weights=weights)
    return mean, np.average(variances + (means - mean) ** 2, axis=0, weights=weights)


@dataclass(frozen=True, eq=False, repr=False)
class AveragedPosterior(Posterior):
    """Predicts with the mean and variance of all its `draws`. All else is `most_probable`'s."""

    most_probable: Posterior
    draws: tuple[Posterior, ...]
    _rows: NDArray[np.intp]  # where each row is in their data, which hold no copies

    def __getattr__(self, name: str) -> Any:
        if name not in ("log_marginal_likelihood", "data_fit", "complexity", "evidence_bound"):
            raise AttributeError(f"A posterior has no attribute {name!r}.")
        return getattr(self.most_probable, name)

    def gradient(self) -> Array:
        return self.most_probable.gradient()

    def leave_one_out(self) -> Marginals:
        # The draws have seen the row. Dividing by its probability makes them forget it.
        parts, y = [draw.leave_one_out() for draw in self.draws], self.most_probable.y
        losses = np.array([np.log(p.std) + (y - p.mean) ** 2 / (2 * p.variance) for p in parts])
        mean, variance = mixed(parts, softmax(losses, axis=0))
        return Marginals(mean[self._rows], variance[self._rows])

    def _update(self, X: Array) -> Update:
        return self.most_probable._update(X)

    def _shift(self, X: Array) -> Array:
        return np.mean([draw._shift(X) for draw in self.draws], axis=0)

    def _predict(self, X: Array, known_variance: Array | float | None) -> Gaussian:
        parts = [draw._predict(X, known_variance) for draw in self.draws]
        mean, variance = mixed([*parts])
        return Gaussian(read_only(mean), read_only(variance), partial(_covariance, parts, mean))

    def __reduce__(self) -> tuple[object, tuple[object, ...]]:
        return type(self), tuple(getattr(self, name) for name in self.__match_args__)


def _covariance(parts: list[Gaussian], mean: Array) -> Array:
    within = np.zeros((len(mean), len(mean)), order="F")
    for part in parts:
        within += np.tril(part._build_triangle()) / len(parts)
    return add_gram(within, 1 / len(parts), np.array([part.mean - mean for part in parts]))


def averaged(
    best: Posterior, summit: Camp, rng: np.random.Generator, data: Data, rows: NDArray[np.intp]
) -> Posterior:
    """`best` itself, where there are so many rows that averaging would change nothing."""
    parts = draws(summit, best.data, steps_for(len(best.y), len(summit.point)), rng)
    if not parts and data is best.data:
        return best
    return AveragedPosterior(best.prior, data, best.evidence, best, (*parts,) or (best,), rows)
