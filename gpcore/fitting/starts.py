"""Where the climbs start. Summits differ mostly in what they call signal, and what noise."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpcore.arrays import Array
from gpcore.data import Data
from gpcore.fitting.beliefs import Belief, kinds, visit
from gpcore.fitting.climbing import Camp
from gpcore.fitting.scales import strongest_periods, typical
from gpcore.kernels import Kernel, Stationary
from gpcore.prior import Prior

NOISE_LEVELS = (-3, -1.5, 0)


def starts(
    belief: Belief, given: Kernel, data: Data, count: int, rng: np.random.Generator
) -> list[Camp]:
    """The first is short, so that every input gets a hearing. `count` more follow."""
    centre, kind = belief.centre, kinds(belief.centre)[belief.free]
    short = belief.point(centre) - (kind == "lengthscale")
    priors = [with_best_noise(belief, short, data, NOISE_LEVELS), *[centre][:count]]
    priors += ladder(belief, data, count - 1, rng) if count else []
    if given.theta[~np.array(given.held)].any():  # not all left at their default of 1
        kernel = centre.kernel.with_theta(given.theta)
        priors.append(replace(centre, kernel=kernel, noise_std=centre.noise_std / 20))
    return [Camp.at(belief, prior, data) for prior in priors]


def with_best_noise(belief: Belief, point: Array, data: Data, logs: Sequence[float]) -> Prior:
    """A start at `point`, with the best of these logs added to that of the usual noise.

    With far too little noise, a climb's first step overshoots to where nothing is correlated.
    """

    def height(point: Array) -> float:
        return spot.height if (spot := visit(belief, point, data)) else -np.inf

    is_noise = kinds(belief.centre)[belief.free] == "noise_std"  # a classifier has none
    options = [np.where(is_noise, belief.point(belief.centre) + log, point) for log in logs]
    best = max(options, key=height) if is_noise.any() else point
    return belief.centre.with_theta(belief.theta(best))


def finest(coarse: Camp, patch: Data) -> Camp:
    """A start for neighbouring rows, with length scales of a few gaps between them."""
    belief, centre = coarse.belief, coarse.belief.centre
    amplitude = float(np.std(patch.y)) or centre.noise_std or 1.0  # it may be all of one class
    kernel = typical(centre.kernel, patch, amplitude)
    shift = (kinds(centre)[belief.free] == "lengthscale") * _gap(patch)
    point = belief.point(replace(centre, kernel=kernel)) + shift
    return Camp.at(belief, with_best_noise(belief, point, patch, NOISE_LEVELS), patch)


def twin(camp: Camp, form: type[Stationary], stretch: float, shrink: float) -> Camp:
    """Where another form is likely to have the same summit.

    A rough form needs longer length scales than a smooth one. It mimics a very smooth function with
    longer ones still, and a large amplitude; `shrink` is the share of that to take back.
    """
    centre = camp.belief.centre
    kernel: Any = centre.kernel
    belief = replace(
        camp.belief, centre=replace(centre, kernel=form(kernel.amplitude, kernel.lengthscale))
    )
    mimicry = shrink * max(camp.point[0] - centre.theta[0], 0)
    shift = (kinds(centre) == "lengthscale") * (stretch - 0.55 * mimicry)
    shift[0] = -mimicry
    return replace(camp, belief=belief, point=camp.point + shift[belief.free])


def noisier(camp: Camp) -> list[Camp]:
    """A rough form can thread every point, where a smooth one needs to call some of it noise."""
    belief = camp.belief
    usual = np.where(
        kinds(camp.prior)[belief.free] == "noise_std", belief.point(belief.centre), -np.inf
    )
    is_quiet = (camp.point < usual - 1.5).any()
    return [replace(camp, point=np.maximum(camp.point, usual - 0.7))] * bool(is_quiet)


def revived(camp: Camp, data: Data) -> list[Camp]:
    """Inputs that did nothing for a sample may explain some of the noise of more rows."""
    belief, kind = camp.belief, kinds(camp.prior)[camp.belief.free]
    usual = belief.point(belief.centre) + 1
    idle = (kind == "lengthscale") & (camp.point > usual + 1.5)
    point = np.where(idle, usual, camp.point) - (kind == "noise_std")
    return [Camp.at(belief, belief.centre.with_theta(belief.theta(point)), data)] * bool(idle.any())


def _gap(data: Data) -> float:
    """The log of the distance between neighbours, in typical length scales."""
    rows, width = len(data.y), max(np.count_nonzero(np.ptp(data.X, axis=0)), 1)
    return min(np.log(6) - np.log(rows) / width, -1.7)


def ladder(belief: Belief, data: Data, count: int, rng: np.random.Generator) -> Iterator[Prior]:
    """Length scales from the gaps between points up to their width, or else the likely periods."""
    centre, kind = belief.centre, kinds(belief.centre)[belief.free]
    is_length, is_period = kind == "lengthscale", kind == "period"
    for rung, log_length in enumerate(np.linspace(_gap(data), 0.8, count)):
        shift = rng.normal(0, 0.3, len(kind)) + is_length * (
            -0.4 if is_period.any() else log_length
        )
        quiet = rng.uniform(-3.5, -1.5)
        levels = [quiet] if rung else [quiet, 0]  # it is the shortest that overshoots
        if is_period.any():
            first, *others = strongest_periods(data.X[:, 0], data.y)
            ratios = [*(other / first for other in others[:2]), 2, 1]  # 2: it may be an overtone
            ratios = ratios[-2:] if data.X.shape[1] > 1 else ratios
            shift[is_period] = np.log(np.resize(np.roll(ratios, -rung), is_period.sum()))
        yield with_best_noise(belief, belief.point(centre) + shift, data, levels)


def nearest_first(data: Data, rng: np.random.Generator) -> NDArray[np.intp]:
    """The rows in order of distance from one of them. The first few show the finest structure."""
    scaled = (data.X - data.X[rng.integers(len(data.y))]) / (data.X.std(axis=0) + 1e-300)
    return np.argsort((np.minimum(np.abs(scaled), 1e100) ** 2).sum(axis=1), kind="stable")
