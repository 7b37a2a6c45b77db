"""Where `fit` starts and how far it may go, all measured against the data's own scales."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from gpcore.arrays import Array
from gpcore.exact import GP
from gpcore.kernels import Kernel
from gpcore.linalg import SingularCovarianceError
from gpcore.optimizing import Progress, Result, at_summit, climb
from gpcore.prior import Posterior, Prior

REACH = np.log(1e5)  # a parameter may stray this factor from its typical value
NOISE_FLOOR = 1e-10  # of the kernel's variance, so that noise-free data cannot make K singular
COPIES = "{} rows repeat others exactly, which reads as proof of no noise: drop any mere copies."


def typical_prior(form: Kernel, X: Array, y: Array, mean: float, spread: float) -> GP:
    scaled = form.scaled_to(X, y, spread)
    return GP(scaled.with_theta(np.where(form.held, form.theta, scaled.theta)), spread / 10, mean)


def without_gulfs(X: Array) -> Array:
    """X with each input's widest gaps closed up, so that a stray row cannot set its scale."""
    columns = []
    for column in X.T:
        values, positions = np.unique(column, return_inverse=True)
        gaps = np.diff(values)
        closed = np.minimum(gaps, 100 * np.median(gaps)) if len(gaps) else gaps
        columns.append(np.cumsum([values[0], *closed])[positions])
    return np.column_stack(columns)


def restart_thetas(typical: GP, X: Array, count: int, rng: np.random.Generator) -> Iterator[Array]:
    """Summits differ mostly in what they call signal and what noise.

    So the restarts climb a ladder of length scales, from the gaps between points to their width.
    """
    lengths = np.array(["lengthscale" in name for name in typical.names])
    periods = np.array(["period" in name for name in typical.names])
    finest = min(np.log(4) - np.log(len(X)) / X.shape[1], -1.5)
    for rung, log_length in enumerate(np.linspace(finest, 0.5, count)):
        shift = rng.normal(0, 0.5, len(lengths)) + lengths * log_length
        shift[periods] = np.log(1 + rung % 2)  # the strongest cycle may be an overtone
        shift[-1] = rng.uniform(-3, 1)
        yield typical.theta + typical.free * shift


def condition_safely(prior: Prior, X: Array, y: Array) -> Posterior:
    """A start is only a guess: if it has too little noise for these rows, give it more."""
    try:
        return prior.condition(X, y)
    except SingularCovarianceError:
        return condition_safely(replace(prior, noise_std=10 * prior.noise_std), X, y)


@dataclass(frozen=True)
class Search:
    """Climbs that stay within REACH of the typical thetas, and above the noise floor."""

    typical: Array  # one theta per row
    progress: Progress | None

    def run(self, start: Prior, X: Array, y: Array, stage: str) -> Result:
        origin, free = start.theta, start.free
        low = np.minimum(self.typical.min(axis=0) - REACH, origin)
        high = np.maximum(self.typical.max(axis=0) + REACH, origin)
        high[-1] = np.inf  # with one side open, L-BFGS-B keeps its first step short

        def evaluate(theta: Array) -> tuple[Posterior, Array]:
            prior = start.with_theta(theta)
            floor, floor_gradient = _noise_floor(prior.kernel, X)
            noise = prior.noise_std**2 + floor
            posterior = replace(prior, noise_std=noise**0.5).condition(X, y)
            if self.progress:
                self.progress(stage, posterior.evidence)
            gradient = posterior.gradient()  # then the chain rule, through the floor
            gradient[:-1] += gradient[-1] * floor_gradient / (2 * noise)
            gradient[-1] *= prior.noise_std**2 / noise
            return posterior, gradient

        bounds = list(zip(low[free], high[free], strict=True))
        # A sharp period makes early steps tiny, so slow progress must not count as arrival.
        options = {"maxcor": 30, "gtol": 1e-5, "ftol": 1e-13, "maxls": 10, "maxiter": 300}
        try:
            posterior, gradient, path = climb(
                evaluate,
                origin,
                free,
                1 / len(y),
                method="L-BFGS-B",
                bounds=bounds,
                options=options,
            )
        except SingularCovarianceError:  # at the start itself
            noise_std = 2 * condition_safely(start, X, y).prior.noise_std
            return self.run(replace(start, noise_std=noise_std), X, y, stage)
        end = posterior.prior
        touched = free & ((end.theta < low + 0.01) | (end.theta > high - 0.01))
        touched[-1] |= end.noise_std**2 < 2 * _noise_floor(end.kernel, X)[0]
        names = tuple(name for name, hit in zip(end.names, touched, strict=True) if hit)
        copies = len(y) - len(np.unique(np.column_stack([X, y]), axis=0)) if touched[-1] else 0
        note = COPIES.format(copies) if copies else ""
        converged = at_summit(posterior, gradient, free & ~touched)
        return Result(posterior, converged, path, names, note=note)


def _noise_floor(kernel: Kernel, X: Array) -> tuple[float, Array]:
    variances, gradient = kernel.diagonal(X)
    weights = np.full(len(X), NOISE_FLOOR / len(X))
    return NOISE_FLOOR * float(variances.mean()), np.array(gradient(weights))
