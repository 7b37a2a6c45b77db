"""`fit`: hyperparameters with no tuning, from several starts."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle

import numpy as np
from numpy.typing import ArrayLike

from gpcore.arrays import Array, Seed, as_data, check_count, check_dense_size
from gpcore.exact import GP
from gpcore.kernels import Kernel, Matern32, Matern52, SquaredExponential
from gpcore.linalg import EPS
from gpcore.optimizing import Progress, Result, Rival
from gpcore.prior import Prior
from gpcore.search import Search, condition_safely, restart_thetas, typical_prior, without_gulfs
from gpcore.sparse import SparseGP, check_inducing_count, choose_inducing

DEFAULT_FORMS = (SquaredExponential, Matern52, Matern32)
SCOUTING_ROWS = 800  # the starts see this many rows at most; their winner then sees them all
SAME_SUMMIT = 0.05  # nats


def fit(
    X: ArrayLike,
    y: ArrayLike,
    kernel: Kernel | None = None,
    rng: Seed = 0,
    *,
    inducing: int | None = None,
    mean: float | None = None,
    restarts: int = 6,
    progress: Progress | None = None,
) -> Result:
    """The best model found for these data, in the caller's units.

    `kernel` gives the form; values set in it are one more start, and held ones stay. With none,
    the evidence chooses among DEFAULT_FORMS, each with one length scale per input. `mean` defaults
    to that of y. `inducing=m` fits a `SparseGP` on up to m points.
    """
    X, y = as_data(X, y)
    if inducing is None:
        check_dense_size(len(y))
    else:
        check_inducing_count(inducing)
    check_count(restarts, "restarts", least=0)
    ones = np.ones(X.shape[1])
    forms = [form(1.0, ones) for form in DEFAULT_FORMS] if kernel is None else [kernel]
    mean = GP(forms[0], mean=y.mean() if mean is None else mean).mean  # checks them both
    forms[0].check_width(X.shape[1])

    spread = float(np.sqrt(np.mean((y - mean) ** 2)))
    if spread <= 16 * EPS * np.abs(y).max():
        prior = typical_prior(forms[0], X, y, mean, 1e-6 * (abs(y[0]) or 1.0))
        posterior = _approximate(prior, X, inducing).condition(X, y)
        note = "Every target is the same, so nothing could be learnt; the error bars mean nothing."
        return Result(posterior, False, prior.theta[None], note=note)

    rng = np.random.default_rng(rng)
    rows = rng.choice(len(y), SCOUTING_ROWS, replace=False) if len(y) > SCOUTING_ROWS else ...
    priors = [typical_prior(form, X, y, mean, spread) for form in forms]
    typical, scales = priors[0], [priors[0].theta]
    thetas = list(restart_thetas(typical, X[rows], restarts, rng))
    close = typical_prior(forms[0], without_gulfs(X[rows]), y[rows], mean, spread)
    if np.abs(close.theta - typical.theta).max() > np.log(5):  # outliers, or far-flung clusters
        scales.append(close.theta)
        thetas += [close.theta, *restart_thetas(close, X[rows], restarts, rng)]
    if forms[0].theta[typical.free[:-1]].any():  # not all left at their default of 1
        thetas.append(np.append(forms[0].theta, typical.theta[-1] - 2))
    starts = priors + [prior.with_theta(theta) for prior, theta in zip(cycle(priors), thetas)]

    search = Search(np.array(scales), progress)
    best = _scout(search, starts, priors, X[rows], y[rows])
    if inducing is None and len(y) <= SCOUTING_ROWS:
        return best
    winner, rivals = best.posterior.prior, best.rivals
    del best  # lets go of its factor
    return _on_all_rows(search, winner, rivals, X, y, inducing)


def _scout(
    search: Search, starts: Sequence[Prior], forms: Sequence[Prior], X: Array, y: Array
) -> Result:
    """The best summit from these starts, with the others as its rivals."""
    summits: list[Rival] = []

    def climb(start: Prior, stage: str) -> Result:
        result = search.run(start, X, y, stage)
        summits.append(Rival(result.posterior.prior, result.posterior.evidence))
        return result

    best = climb(starts[0], f"start 1 of {len(starts)}")
    for number, start in enumerate(starts[1:], 2):
        best = _better(best, climb(start, f"start {number} of {len(starts)}"))
    leader = best.posterior.prior
    for form in forms:  # a summit found with one form usually has a twin in the others
        if type(form.kernel) is not type(leader.kernel):
            best = _better(best, climb(form.with_theta(leader.theta), "comparing kernels"))
    return replace(best, rivals=_rivals(best, summits))


def _on_all_rows(
    search: Search, winner: Prior, scouted: tuple[Rival, ...], X: Array, y: Array, m: int | None
) -> Result:
    """Go on from the scouts' winner, and from any rival that does better once it sees every row."""

    def polish(prior: Prior) -> Result:
        result = search.run(_approximate(prior, X, m), X, y, "all rows")
        if m is None:
            return result
        moved = _approximate(result.posterior.prior, X, m)  # the best points depend on the kernel
        return _better(result, search.run(moved, X, y, "all rows, new inducing points"))

    def rescore(prior: Prior) -> Rival:
        posterior = condition_safely(_approximate(prior, X, m), X, y)
        return Rival(posterior.prior, posterior.evidence)

    rivals = sorted((rescore(rival.prior) for rival in scouted), key=lambda r: -r.evidence)
    best = polish(winner)
    if rivals and rivals[0].evidence > best.posterior.evidence:
        challenger, rivals[0] = rivals[0], Rival(best.posterior.prior, best.posterior.evidence)
        del best  # lets go of an n x n factor
        best = polish(challenger.prior)
    return replace(best, rivals=_rivals(best, rivals))


def _approximate(prior: Prior, X: Array, inducing: int | None) -> Prior:
    if inducing is None:
        return prior
    points = choose_inducing(prior.kernel, X, inducing)
    return SparseGP(prior.kernel, prior.noise_std, prior.mean, inducing=points)


def _better(first: Result, second: Result) -> Result:
    """The first wins a tie, so that rounding does not choose among runs to one summit."""
    return second if second.posterior.evidence > first.posterior.evidence + 1e-3 else first


def _rivals(best: Result, summits: list[Rival]) -> tuple[Rival, ...]:
    """Those below the best, highest first, and each height once."""
    kept, height = [], best.posterior.evidence
    for summit in sorted(summits, key=lambda summit: -summit.evidence):
        if summit.evidence < height - SAME_SUMMIT:
            kept.append(summit)
            height = summit.evidence
    return tuple(kept)
