"""Bayesian optimisation: which inputs to try next, so as to find the lowest y."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from scipy.special import erfcx

from gpcore import linalg
from gpcore.arrays import Array, Seed, as_floats, check_count, check_dense_size
from gpcore.data import Data
from gpcore.exact import GP
from gpcore.fitting.beliefs import Belief
from gpcore.fitting.climbing import Camp, Climber
from gpcore.gaussian import LOG_2PI
from gpcore.kernels import Matern52, SquaredExponential
from gpcore.pairs import decay
from gpcore.prior import CHUNK, Posterior

Score: TypeAlias = Callable[[Array], Array]  # of each row; higher is better

MAX_BATCH = 1000
CLIMBING_ROWS = 300  # a sample of this many chooses the hyperparameters
FORMS = {Matern52: 0.0, SquaredExponential: 2.0}  # and by how many nats each must win
LOG_HANDICAP = 12.0  # the same, for the logarithm of y
CONTENDERS, DRAWS = 12, 16  # the rows that may hold the record, and joint draws of their values
WALL_HANDICAP, WALL_REACH = 3.0, 0.03  # nats at a wall, and the share of the box that feels it


def log_expected_improvement(mean: ArrayLike, std: ArrayLike, best: ArrayLike) -> Array:
    """log E max(best − f, 0) for f ~ N(mean, std²), long after that expectation has underflowed.

    With z = (best − mean)/std the expectation is std · φ(z) · (1 + z Φ(z)/φ(z)), and `erfcx` gives
    that ratio without forming either part (Ament and others, 2023).
    """
    gain, std = np.subtract(best, mean), np.asarray(std, float)
    if (std < 0).any():
        raise ValueError("std is a standard deviation, and cannot be negative.")
    with np.errstate(all="ignore"):  # each formula is used only where it holds
        z = gain / std
        squares, ratio = z * z, np.sqrt(np.pi / 2) * erfcx(z * -np.sqrt(0.5))
        bracket = np.where(z > -1e4, 1 + z * ratio, 1 / squares)
        is_sure = (z > 9) | (std == 0)  # then the improvement is the gain, if any
        logs = np.log(np.where(is_sure, np.maximum(gain, 0), bracket))
        return np.where(is_sure, logs, logs + np.log(std) - 0.5 * (squares + LOG_2PI))


def suggest(
    X: ArrayLike,
    y: ArrayLike,
    bounds: ArrayLike | None = None,
    count: int = 1,
    rng: Seed = 0,
    *,
    candidates: ArrayLike | None = None,
) -> Array:
    """The next `count` inputs to try, one per row and all different, to minimise y.

    `bounds` is a (low, high) pair for each input. `candidates` offers a finite list in its place;
    those not yet in X come first.
    """
    data, generator = Data.of(X, y), np.random.default_rng(rng)
    check_count(count, "count")
    if count > MAX_BATCH:
        raise ValueError(f"count is {count:,}; the limit for one batch is {MAX_BATCH:,}.")
    check_dense_size(len(data.y) + count, "A suggestion", "Pass the best and the latest rows.")
    offered = None if candidates is None else data.like_inputs(candidates, "candidates")
    low, high = _box(bounds, offered, data.X)
    if offered is not None:
        offered = np.unique(offered[((low <= offered) & (offered <= high)).all(axis=1)], axis=0)
    room = len(offered) if offered is not None else count if (low < high).any() else 1
    if count > room:
        raise ValueError(f"count is {count}, but there are {room} different points to choose from.")

    model = _model(data, np.ptp(np.vstack([data.X, low, high]), axis=0), generator)
    f = model.predict_f(data.X)
    contenders = data.X[np.argsort(f.mean - 2 * f.std)[:CONTENDERS]]
    lowest, chosen = data.X[np.argsort(f.mean)[:3]], data.X[:0]
    gaps = np.r_[np.full(len(data.y), 1e-4), np.full(count, min(0.01, 0.2 / count))]
    tried = set(map(tuple, data.X.tolist()))
    for _ in range(count):  # a batch's earlier points may take the record too
        worth = _worth(model, np.r_[contenders, chosen], generator)
        if (len(data.y) + len(chosen)) % 2:
            worth = _off_the_walls(worth, low, high)
        if offered is None:
            point = _highest(worth, low, high, np.r_[data.X, chosen], gaps, lowest, generator)
        else:
            is_new = [row not in tried for row in map(tuple, offered.tolist())]
            chunks = linalg.slices(len(offered), CHUNK)
            scores = np.concatenate([worth(offered[rows]) for rows in chunks])
            index = np.lexsort(np.array([scores, is_new]))[-1]
            point, offered = offered[[index]], np.delete(offered, index, axis=0)
        chosen = np.r_[chosen, point]
    return chosen


def _box(bounds: ArrayLike | None, offered: Array | None, X: Array) -> Array:
    if bounds is None:
        if offered is None:
            raise ValueError("Give bounds, a (low, high) pair for each input, or candidates=.")
        points = np.vstack([offered, X])
        return np.array([points.min(axis=0), points.max(axis=0)])
    pairs = np.atleast_2d(as_floats(bounds, "bounds"))
    if pairs.shape != (X.shape[1], 2):
        raise ValueError(
            f"bounds needs a (low, high) pair for each of the {X.shape[1]} input(s): shape "
            f"{(X.shape[1], 2)}, not {pairs.shape}."
        )
    for i in np.flatnonzero(pairs[:, 0] > pairs[:, 1]):
        raise ValueError(f"The bounds of input {i} (counting from 0) have low above high.")
    return pairs.T


def _model(data: Data, extent: Array, rng: np.random.Generator) -> Posterior:
    """The most probable of four, on a standard scale: smooth or smoother, of y or its logarithm.

    Its scales come from the whole space, since the rows crowd together as a search closes in. Its
    mean is high, so that the far corners do not look promising merely for being unknown.
    """
    lengths = 0.25 * len(extent) ** 0.5 * np.where(extent > 0, extent, 1)
    above = (data.y - data.y.min()) / (np.ptp(data.y) or 1.0)
    if not above.any():  # nothing to learn from, so the search just spreads out
        return GP(Matern52(1.0, lengths), 0.01).given(Data(data.X, above))
    logs = np.log(above + (np.quantile(above, 0.25) or 1.0))
    rows, options = rng.permutation(len(above))[:CLIMBING_ROWS], []
    scales = [(above, 0.0), (logs, logs[rows].sum() + LOG_HANDICAP)]  # the sum is the Jacobian's
    for (values, cost), form in product(scales, FORMS):
        spread = values.std()
        standard = Data(data.X, (values - values.mean()) / spread)
        centre, sample = GP(form(1.8, lengths), 0.05, 1.2 * standard.y.max()), standard.take(rows)
        belief = Belief.around(centre, data.X)
        belief = replace(belief, covariance=0.4 * belief.covariance)
        summit = Climber(sample, "", least_tolerance=0.05).climb(Camp.at(belief, centre, sample))
        height = summit.height - len(rows) * np.log(spread) - cost - FORMS[form]
        options.append((height, summit, standard))
    _, summit, standard = max(options, key=lambda option: option[0])
    return Climber(standard, "").stand_on(summit).posterior


def _worth(model: Posterior, contenders: Array, rng: np.random.Generator) -> Score:
    """The log of the expected improvement on the best of the contenders, whichever that is.

    Their true values are not known, so it is averaged over draws of them (Letham et al., 2019).
    It is less where f is known better than one measurement could tell (Huang et al., 2006).
    """
    rows, noise_std, amplitude = len(model.y), model.prior.noise_std, np.exp(model.prior.theta[0])
    supposed = np.r_[model.y, model.predict_mean(contenders)]
    errors = np.r_[np.full(rows, noise_std), np.zeros(len(contenders))]
    exact = replace(model.prior, noise_std=1e-5 * amplitude)
    known = exact.given(Data(np.r_[model.X, contenders], supposed, errors))
    half = rng.standard_normal((DRAWS // 2, len(contenders)))
    z = np.r_[half, -half]

    def predict(X: Array) -> tuple[Array, Array, Array]:
        """A row of means for each draw, the variance that is then left, and the variance now."""
        shift, V, _ = known._update(X)  # the contenders' rows of V say how a draw moves the mean
        now = np.maximum(amplitude**2 - linalg.column_squares(V[:rows]), 0)
        left = np.maximum(now - linalg.column_squares(V[rows:]), 0)
        return exact.mean + shift + linalg.product(z, V[rows:]), left, now

    records = predict(contenders)[0].min(axis=1, keepdims=True)

    def worth(X: Array) -> Array:
        means, left, now = predict(X)
        logs = np.maximum(log_expected_improvement(means, np.sqrt(left), records), -1e300)
        top = logs.max(axis=0)
        news = 1 - noise_std / np.sqrt(now + noise_std**2) + 1e-15
        return top + np.log(decay(top - logs).mean(axis=0) * news)

    return worth


def _off_the_walls(worth: Score, low: Array, high: Array) -> Score:
    """For every other point. Error bars are widest at the walls, yet the best may lie there."""
    moves = high > low

    def handicapped(X: Array) -> Array:
        shares = np.minimum(X - low, high - X)[:, moves] / (high - low)[moves]
        return worth(X) - WALL_HANDICAP * decay(shares.min(axis=1, initial=1), 1 / WALL_REACH)

    return handicapped


def _highest(
    worth: Score,
    low: Array,
    high: Array,
    taken: Array,
    gaps: Array,
    lowest: Array,
    rng: np.random.Generator,
) -> Array:
    """Scatter points over the box, then ever closer round the best few and the lowest rows.

    A point keeps its gap, as a share of the box, from each that is taken.
    """
    width, size = len(low), np.where(high > low, high - low, 1)

    def best_of(groups: Array, most: int = 1) -> Array:
        points = np.clip(groups, low, high).reshape(-1, width)
        apart = cdist((points - low) / size, (taken - low) / size, "chebyshev")
        scores = np.where((apart > gaps[: len(taken)]).all(axis=1), worth(points), -np.inf)
        order = np.argsort(-scores.reshape(groups.shape[:2]), kind="stable")[:, :most, None]
        return np.take_along_axis(points.reshape(groups.shape), order, 1).reshape(-1, width)

    scattered = low + size * rng.uniform(-0.03, 1.03, (1, 1000, width))  # some land on the walls
    leaders = np.r_[best_of(scattered, 5), lowest]
    for reach in np.geomspace(0.2, 0.004, 10):
        lengths = np.linspace(0, reach, 40)[:, None]  # the first keeps the leader itself
        steps = size * rng.normal(size=(len(leaders), 40, width)) * lengths
        leaders = best_of(leaders[:, None] + steps)
    return best_of(leaders[None])
