"""Climb the log posterior by BFGS, keeping what is learnt of its curvature.

SciPy's optimisers stop on the size of the gradient. This one stops when little height is left to
gain, and hands its curvature on: to the next kernel, to more rows, and to the averaging.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from gpcore.arrays import Array
from gpcore.data import Data
from gpcore.fitting.beliefs import Belief, Spot, kinds, visit
from gpcore.optimizing import Progress
from gpcore.prior import Prior

MAX_STEPS = 200
LONGEST_STEP = 2.0  # in any log parameter
SAME_PLACE = 0.3  # in every log parameter


@dataclass(frozen=True, eq=False)
class Camp:
    """Where a climb starts or has ended."""

    belief: Belief
    point: Array
    spread: Array  # about the inverse of the curvature: the posterior's covariance, at a summit
    rows: int  # for which `spread` holds
    prior: Prior
    height: float = -np.inf
    evidence: float = -np.inf
    at_summit: bool = False
    path: list[Array] = field(default_factory=list)

    @classmethod
    def at(cls, belief: Belief, prior: Prior, data: Data) -> Self:
        """A start. Ten rows tell about as much as the belief does, and far more about a period."""
        rows, is_period = len(data.y), kinds(prior)[belief.free] == "period"
        cycles = np.ptp(data.X, axis=0).max() / np.exp(belief.point(prior))
        information = rows / 10 * np.where(is_period, 1 + 100 * np.minimum(cycles, 1e6) ** 2, 1)
        spread = np.linalg.inv(np.linalg.inv(belief.covariance) + np.diag(information))
        return cls(belief, belief.point(prior), spread, rows, prior)

    def moved(self, spot: Spot) -> Self:
        prior, evidence = spot.posterior.prior, spot.posterior.evidence
        return replace(self, point=spot.point, prior=prior, height=spot.height, evidence=evidence)

    def is_near(self, point: Array) -> bool:
        offset = point - self.point
        close = np.abs(offset).max() < SAME_PLACE
        return bool(close and offset @ np.linalg.solve(self.spread, offset) < len(offset))

    def for_rows(self, rows: int) -> Self:
        """The data's part of the curvature grows with their number; the belief's does not."""
        if rows == self.rows:
            return self
        root = np.linalg.cholesky(self.belief.covariance)
        curvatures, axes = np.linalg.eigh(root.T @ np.linalg.solve(self.spread, root))
        scaled = root @ axes / np.sqrt(1 + np.maximum(curvatures - 1, 0.1) * rows / self.rows)
        return replace(self, spread=scaled @ scaled.T, rows=rows)


@dataclass
class Climber:
    """Climbs on one set of rows. It holds on to one n x n factor at most: that of `last`."""

    data: Data
    stage: str
    progress: Progress | None = None
    least_tolerance: float = 0.01
    last: Spot | None = None

    @property
    def tolerance(self) -> float:
        """In nats. Half a nat is one standard deviation, and large fits cannot afford the rest."""
        return float(np.clip(0.15 * (len(self.data.y) / 1000) ** 2, self.least_tolerance, 0.5))

    def look(self, belief: Belief, point: Array) -> Spot | None:
        if not (self.last and self.last.belief is belief and self.last.point is point):
            self.last = None
            self.last = visit(belief, point, self.data)
            if self.last and self.progress:
                self.progress(self.stage, self.last.posterior.evidence)
        return self.last

    def stand_on(self, camp: Camp) -> Spot:
        """A start is only a guess: if it has too little noise for these rows, it gets more."""
        point = camp.point
        for _ in range(30):
            if spot := self.look(camp.belief, point):
                return spot
            point = point + (kinds(camp.prior)[camp.belief.free] == "noise_std")
        return Spot(camp.belief, point, self.data)  # which raises the cause

    def stand(self, camp: Camp) -> Camp:
        """The camp, as it is on these rows."""
        return replace(camp.for_rows(len(self.data.y)).moved(self.stand_on(camp)), at_summit=False)

    def climb(self, start: Camp, known: Sequence[Camp] = (), margin: float = np.inf) -> Camp:
        """Stops early on nearing a `known` summit, or if it cannot get within `margin` of them."""
        camp = self.stand(start)
        gradient, path = self.stand_on(camp).gradient(), [camp.prior.theta]
        floor = max((other.height for other in known), default=-np.inf) - margin
        gained, arrived = 0.0 if np.isfinite(start.height) else np.inf, False
        for _ in range(MAX_STEPS):
            promise = gradient @ camp.spread @ gradient / 2  # what is left, were it a parabola
            arrived = bool(promise < self.tolerance and gained < 5 * self.tolerance)
            repeats = any(c.belief is camp.belief and c.is_near(camp.point) for c in known)
            if arrived or repeats or camp.height + 5 * (promise + gained) + 1 < floor:
                break
            before, camp = camp, self._step(camp, gradient)
            if arrived := camp is before:  # rounding hides whatever is left
                break
            change = gradient - (gradient := self.stand_on(camp).gradient())
            camp = replace(camp, spread=bfgs(camp.spread, camp.point - before.point, change))
            gained = camp.height - before.height
            path.append(camp.prior.theta)
        return replace(camp, at_summit=arrived, path=path)

    def overtaking(self, other: Camp, start: Camp, by: float) -> Camp | None:
        """The summit above `start`, if on these rows it is this much higher than `other`."""
        known = self.stand(other)
        summit = self.climb(start, [known], margin=-by)
        return summit if summit.height > known.height + by else None

    def _step(self, camp: Camp, gradient: Array) -> Camp:
        """Newton's step, shortened until it rises; or no step at all."""
        step = camp.spread @ gradient
        step *= min(1, LONGEST_STEP / (np.abs(step).max() + 1e-300))
        while (rise := gradient @ step) > self.tolerance / 100:
            self.look(camp.belief, camp.point + step)
            gain = self.last.height - camp.height if self.last else -np.inf
            if self.last and gain > 1e-4 * rise:
                return camp.moved(self.last)
            step *= np.clip(rise / (2 * (rise - gain)), 0.1, 0.5)  # to the parabola's peak
        return camp


def bfgs(H: Array, step: Array, change: Array) -> Array:
    """The inverse curvature, revised so that H × the change in gradient is the step."""
    if (bend := step @ change) <= 0:
        return 2 * H
    H = H * max(float(bend / (change @ H @ change)), 1.0) ** 0.5  # left alone, it is slow to grow
    turn = np.eye(len(H)) - np.outer(step, change) / bend
    return turn @ H @ turn.T + np.outer(step, step) / bend
