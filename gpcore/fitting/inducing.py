"""How many inducing points the data need, and whether a given number will do."""

from dataclasses import replace
from typing import Literal, TypeAlias

import numpy as np

from gpcore.data import Data
from gpcore.exact import GP
from gpcore.fitting.climbing import Camp
from gpcore.prior import Posterior, Prior
from gpcore.sparse import SparseGP, choose_inducing

Count: TypeAlias = int | Literal["auto"]

ENOUGH = 0.02  # the points may leave this share of the noise variance unexplained
MANY = 0.4  # of the rows
MAX_AUTO = 3000
MAX_WORK = 5e10  # rows × points², for "auto"


def most_points(count: Count, rows: int) -> int:
    return int(min(MAX_AUTO, (MAX_WORK / rows) ** 0.5)) if count == "auto" else int(count)


def approximate(prior: Prior, data: Data, count: Count) -> SparseGP:
    enough = ENOUGH * np.median(prior.noise_variances(data)) * (count == "auto")
    most = most_points(count, len(data.y))
    points = choose_inducing(prior.covariance, data.X, most, enough=enough)
    return SparseGP(prior.kernel, prior.noise_std, prior.mean, trend=prior.trend, inducing=points)


def with_points(camp: Camp, data: Data, count: Count | None) -> Camp:
    """The camp's model, on the points that suit its present kernel."""
    if count is None:
        return camp
    centre = approximate(camp.prior, data, count).with_theta(camp.belief.centre.theta)
    return replace(camp, belief=replace(camp.belief, centre=centre))


def cheapest(camp: Camp, data: Data, count: Count | None) -> Camp:
    """The model to climb on. Where "auto" takes many of the rows, the exact one costs less."""
    sparse = with_points(camp, data, count)
    rows, points = len(data.y), len(getattr(sparse.belief.centre, "inducing", ()))
    can_match = count == "auto" and rows <= MAX_AUTO  # so the points will suffice for any summit
    return camp if can_match and points > MANY * rows else sparse


def check_signal(sparse: Posterior, scouted: list[Prior], patch: Data, count: Count) -> None:
    """Refuse a model that explains under half of what an exact one can, on some of the rows."""

    def exact_error(prior: Prior) -> float:
        exact = GP(prior.kernel, prior.noise_std, prior.mean, trend=prior.trend).given(patch)
        return float(np.mean((patch.y - exact.leave_one_out().mean) ** 2))

    whole, best = np.mean((sparse.y - sparse.prior.mean) ** 2), min(map(exact_error, scouted))
    lost = np.mean((patch.y - sparse.predict_mean(patch.X)) ** 2) - best
    if lost > 0.5 * (whole - best) and lost > 0.15 * (whole + best):
        cure = "Pass a larger count" if count == "auto" else 'Pass inducing="auto"'
        raise ValueError(
            f"With inducing={count!r} most of the signal is lost: it varies faster than "
            f"{most_points(count, len(sparse.y)):,} points can follow. {cure} or, if it is a "
            "cycle, a kernel with a Periodic part, which needs few points."
        )
