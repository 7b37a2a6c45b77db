"""Expected improvement, the chance of being the best design, and the choice of the next tow."""

from collections.abc import Callable, Iterator, Sequence
from itertools import repeat
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from gpcore.arrays import Array
from gpcore.suggesting import log_expected_improvement
from gpcore.workbook.exercises.definition import Exercise, Function, Inputs, Mistake, Symptom, Trial

Rows: TypeAlias = NDArray[np.int_]

HOPELESS = 20.0  # this far above the record, expected improvement underflows
CLEAR = 1.05  # the right design's score is at least this many times the next best


def improvement_cases(rng: np.random.Generator) -> Iterator[Inputs]:
    for gains in [-1], [1, -1, 0], [-2, -1, -0.3, 0.5, 2, -9]:
        best = round(rng.uniform(20, 30), 1)
        mean = (best - np.multiply(gains, rng.uniform(1, 2.5, len(gains)))).round(1)
        yield {"mean": mean, "std": rng.uniform(2, 4, len(gains)).round(1), "best": best}
    best = float(rng.integers(-9, -4))  # last, so that a slip in the formula is the first one shown
    mean = best + rng.integers(2, 5) * np.array([-1.0, 0.0, 1.0, 1.0])
    yield {"mean": mean, "std": np.array([0, 0, 0, 2.5]), "best": best}


def improvement(mean: Array, std: Array, best: float) -> Array:
    return np.exp(log_expected_improvement(mean, std, best))


def density(z: Array) -> Array:
    return np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)


def formula_slip(message: str, gives: Callable[[Array, Array, Array], Array]) -> Mistake:
    """`gives(gain, std, z)` is compared only where std > 0, whatever the answer does at zero."""

    def where_uncertain(mean: Array, std: Array, best: float) -> Array:
        if not std.all():
            return np.full(len(mean), np.nan)
        return gives(best - mean, std, (best - mean) / std)

    return Mistake(message, where_uncertain)


def fails_only_when_certain(trials: Sequence[Trial]) -> bool:
    return all(bool(trial.wrong) == (0 in trial.inputs["std"]) for trial in trials)


IMPROVEMENT_MISTAKES: list[Mistake | Symptom] = [
    formula_slip(
        "This is the formula for maximising. Here lower is better, so the gain is `best - mean`.",
        lambda gain, std, z: improvement(gain, std, 0),
    ),
    formula_slip(
        "Your z has the wrong sign. It is `(best - mean) / std`, so that Φ(z) is the chance of "
        "falling below `best`.",
        lambda gain, std, z: gain * ndtr(-z) + std * density(z),
    ),
    formula_slip(
        "This is minus the expected improvement. An improvement is never negative, even when you "
        "are minimising: it is the amount by which the resistance falls.",
        lambda gain, std, z: -improvement(-gain, std, 0),
    ),
    *(
        formula_slip(
            "You have the variance where the standard deviation belongs. Check the units: z has "
            "none, and both terms are resistances.",
            gives,
        )
        for gives in [
            lambda gain, std, z: improvement(-gain, std**2, 0),
            lambda gain, std, z: gain * ndtr(z) + std**2 * density(z),
            lambda gain, std, z: gain * ndtr(z / std) + std * density(z / std),
        ]
    ),
    formula_slip(
        "You take the root of `std`, but it is the standard deviation already.",
        lambda gain, std, z: improvement(-gain, np.sqrt(std), 0),
    ),
    formula_slip(
        "Φ and φ have changed places. The gain goes with the probability Φ, and σ with the "
        "density φ.",
        lambda gain, std, z: gain * density(z) + std * ndtr(z),
    ),
    formula_slip(
        "The second term lacks its factor σ. φ is the density of the standard Gaussian, at z, and "
        "not that of the prediction, at `best`.",
        lambda gain, std, z: gain * ndtr(z) + density(z),
    ),
    formula_slip(
        "This is the probability of an improvement. It takes no account of how large one would be.",
        lambda gain, std, z: ndtr(z),
    ),
    formula_slip(
        "This is the improvement of the mean, and not the mean of the improvement. A design that "
        "is predicted to be worse may still turn out better, so `std` must count.",
        lambda gain, std, z: np.maximum(gain, 0),
    ),
    formula_slip(
        "You cut the gain off at zero before using it. The formula has already allowed for the "
        "outcomes that gain nothing, so let `best - mean` be negative.",
        lambda gain, std, z: improvement(-np.maximum(gain, 0), std, 0),
    ),
    Symptom(
        "Your formula is right until `std` is 0. The outcome is then certain, so the improvement "
        "is `best - mean` if that is positive, and otherwise 0. Treat those entries apart, since "
        "z may be 0/0 there.",
        fails_only_when_certain,
        share=0.8,
    ),
]


def chance_cases(rng: np.random.Generator) -> Iterator[Inputs]:
    for wins in [3, 1], [1, 4, 0], [0, 5, 2, 1], [9, 0, 17, 4, 0, 0]:
        winners = rng.permutation(np.repeat(np.arange(len(wins)), wins))
        draws = rng.uniform(6, 9, (len(winners), len(wins)))
        draws[np.arange(len(winners)), winners] = rng.uniform(4, 5.5, len(winners))
        yield {"draws": (draws + rng.uniform(-3, 3, (len(winners), 1))).round(1)}


def chances(draws: Array) -> Array:
    """By comparing with each row's lowest value, which is not the chapter's route."""
    return np.mean(draws == draws.min(axis=1, keepdims=True), axis=0)


def leaves_out_losers(trials: Sequence[Trial]) -> bool:
    def is_short(trial: Trial) -> bool:
        yours, right = trial.yours.get("result", np.array([])), trial.right["result"]
        shorter = np.trim_zeros(right, "b"), right[right > 0]
        return any(yours.shape == s.shape and np.allclose(yours, s) for s in shorter)

    return all(map(is_short, trials))


CHANCE_MISTAKES: list[Mistake | Symptom] = [
    Mistake(
        "You count the draws in which each design is highest. The best hull has the least "
        "resistance.",
        lambda draws: np.bincount(draws.argmax(axis=1), minlength=draws.shape[1]) / len(draws),
    ),
    Mistake(
        "These are counts. Divide by the number of draws, so that the chances sum to 1.",
        lambda draws: chances(draws) * len(draws),
    ),
    Mistake(
        "You divide by the number of designs. Each draw casts one vote, so divide by the number "
        "of draws, which are the rows.",
        lambda draws: chances(draws) * len(draws) / draws.shape[1],
    ),
    Symptom(
        "Your result leaves out designs that never win. Each needs its entry, which is 0.",
        leaves_out_losers,
    ),
]


def scores(mean: Array, std: Array, towed: Rows, best: float) -> Array:
    """Expected improvement, with NaN for the designs already towed."""
    is_towed = np.isin(np.arange(len(mean)), towed)
    return np.where(is_towed, np.nan, improvement(mean, std, best))


def choice(mean: Array, std: Array, towed: Rows) -> np.intp:
    return np.nanargmax(scores(mean, std, towed, mean[towed].min()))


CHOICE_MISTAKES = [
    Mistake(
        "You take the smallest expected improvement. Resistance is minimised, but improvement is "
        "maximised.",
        lambda mean, std, towed: np.nanargmin(scores(mean, std, towed, mean[towed].min())),
    ),
    Mistake(
        "Your value to beat is the lowest mean of all the designs. Only one that has been towed "
        "can hold the record.",
        lambda mean, std, towed: np.nanargmax(scores(mean, std, towed, mean.min())),
    ),
    Mistake(
        "Your value to beat is too high. The record is the lowest mean of the towed designs.",
        lambda mean, std, towed: np.nanargmax(scores(mean, std, towed, mean[towed].max())),
    ),
    Mistake(
        "You may choose a design that has been towed already. Rule those out before you take the "
        "highest score.",
        lambda mean, std, towed: np.argmax(improvement(mean, std, mean[towed].min())),
    ),
    Mistake(
        "This is a position in the shorter list of untried designs. Return the position among all "
        "the designs.",
        lambda mean, std, towed: (j := choice(mean, std, towed)) - np.sum(towed < j),
    ),
    Mistake(
        "You take the untried design with the lowest mean, which is pure exploitation. Score each "
        "by its expected improvement.",
        lambda mean, std, towed: np.nanargmin(mean + 0 * scores(mean, std, towed, 0)),
    ),
    Mistake(
        "You pass on the variance, but `expected_improvement` takes the standard deviation.",
        lambda mean, std, towed: choice(mean, std**2, towed),
    ),
]


def repeats_a_tow(trials: Sequence[Trial]) -> bool:
    return all(t.comparable("result") and t.yours["result"] in t.inputs["towed"] for t in trials)


ALWAYS_A_REPEAT = Symptom(
    "You always return a design that has been towed. Take the highest score, and give the towed "
    "designs one that cannot win.",
    repeats_a_tow,
)
TIES_AT_ZERO = Symptom(
    "Your answer is right until no untried design has any hope. Expected improvement then rounds "
    "to exactly 0, so a towed design must score less than that, or be left out.",
    lambda trials: all(t.inputs["mean"].max() > HOPELESS for t in trials if t.wrong),
    share=0.8,
)


def clear_choice(rng: np.random.Generator, designs: int) -> Inputs:
    """A case with no near tie, in which the right design is never the first."""
    while True:
        mean, std = rng.uniform(5, 12, designs).round(1), rng.uniform(0.2, 4, designs).round(1)
        towed = rng.permutation(designs)[: designs // 2]
        score = np.nan_to_num(scores(mean, std, towed, mean[towed].min()))
        second, first = np.sort(score)[-2:]
        if first > max(CLEAR * second, 0.05) and score[0] < first:
            return {"mean": mean, "std": std, "towed": towed}


def choice_cases(rng: np.random.Generator) -> Iterator[Inputs]:
    """A wrong rule often picks the right design, so each mistake gets a case that exposes it."""
    for mistake in CHOICE_MISTAKES:
        offers = map(clear_choice, repeat(rng), repeat(5))
        yield next(case for case in offers if mistake.gives(**case) != choice(**case))
    for designs in range(6, 22):
        yield clear_choice(rng, designs)
    mean = (rng.uniform(5, 12, 3) + HOPELESS * np.array([0, 0, 1])).round(1)
    yield {"mean": mean, "std": np.full(3, 0.2), "towed": np.array([1, 0])}


EXERCISES = [
    Exercise(
        "ei",
        "Expected improvement",
        marks=10,
        functions=[
            Function("expected_improvement", improvement_cases, improvement, IMPROVEMENT_MISTAKES)
        ],
        hints=[
            "Start with `gain = best - mean` and `z = gain / std`. Φ is `scipy.special.ndtr`, and "
            "φ(z) is exp(−z²/2) / √(2π).",
            "Get the formula right for `std > 0` first, and check it. Where `std` is 0 the outcome "
            "is `mean` for certain: how much does that improve on `best`, if at all?",
            "Divide by `np.where(std > 0, std, 1)`, so that nothing is 0/0. At the end, let "
            "`np.where` choose between the formula and `np.maximum(gain, 0)`.",
        ],
    ),
    Exercise(
        "thompson",
        "The chance of being best",
        marks=5,
        functions=[Function("chance_of_best", chance_cases, chances, CHANCE_MISTAKES)],
        hints=[
            "Each row is one possible truth, and votes for the column where it is lowest.",
            "`draws.argmin(axis=1)` gives the S votes. Count them for each of the m designs.",
            "`np.bincount(votes, minlength=m)` counts them, zeros included. Divide by S.",
        ],
    ),
    Exercise(
        "next_tow",
        "The next tow",
        marks=5,
        functions=[
            Function(
                "choose_next",
                choice_cases,
                choice,
                [*CHOICE_MISTAKES, ALWAYS_A_REPEAT, TIES_AT_ZERO],
            )
        ],
        hints=[
            "There are three steps: find the value to beat, score every design, and pick one.",
            "`mean[towed]` holds the means of the designs towed so far. The lowest is `best`.",
            "Set the scores at `towed` to `-np.inf`. Then `np.argmax` cannot pick one of them, "
            "and its answer is still a position among all the designs.",
        ],
        needs=["ei"],
    ),
]
