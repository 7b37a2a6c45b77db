"""Chapter 11's exercises and explorer, and the answers that the chapter gives about the race."""

import numpy as np
import pytest
from answers import diagnoses, planted, verdict_on

from gpcore.workbook.exercises.catalogue import worked_cell
from gpcore.workbook.explorers.design_a_hull import (
    BUDGET,
    DESIGNS,
    IMPROVEMENT,
    NO_MAP,
    OPENING,
    PREDICTED,
    RESISTANCES,
    DesignAHull,
    nearest,
    who_won,
)
from gpcore.workbook.explorers.panel import Panel
from gpcore.workbook.yacht import simulated_resistance

RIGHT = {
    "ei by a floor on std": """
from scipy.stats import norm
def expected_improvement(mu, sigma, best):
    sigma = np.maximum(sigma, 1e-12)
    z = (best - mu) / sigma
    return sigma * (z * norm.cdf(z) + norm.pdf(z))
""",
    "ei by a loop": """
import math
def expected_improvement(mean, std, best):
    out = []
    for m, s in zip(mean, std):
        if s == 0:
            out.append(max(best - m, 0))
            continue
        z = (best - m) / s
        below = (1 + math.erf(z / math.sqrt(2))) / 2
        out.append((best - m) * below + s * math.exp(-z * z / 2) / math.sqrt(2 * math.pi))
    return out
""",
    "ei by quadrature": """
def expected_improvement(mean, std, best):
    u = np.linspace(-9, 9, 6001)[:, None]
    gains = np.maximum(best - mean - std * u, 0)
    return np.average(gains, axis=0, weights=np.exp(-u[:, 0] ** 2 / 2))
""",
    "thompson by a loop": """
def chance_of_best(draws):
    wins = [0] * len(draws[0])
    for row in draws:
        wins[list(row).index(min(row))] += 1
    return [w / len(draws) for w in wins]
""",
    "thompson by ranks": """
def chance_of_best(draws):
    return (draws.argsort(axis=1).argsort(axis=1) == 0).mean(axis=0)
""",
    "next_tow by a shorter list": """
def choose_next(mean, std, towed):
    left = np.setdiff1d(np.arange(len(mean)), towed)
    return left[expected_improvement(mean[left], std[left], min(mean[towed])).argmax()]
""",
    "next_tow by a negative score": """
def choose_next(mean, std, towed):
    score = expected_improvement(mean, std, mean[towed].min())
    return np.where(np.isin(np.arange(len(mean)), towed), -1, score).argmax()
""",
    "next_tow by max": """
def choose_next(mean, std, towed):
    score = expected_improvement(mean, std, min(mean[i] for i in towed))
    return max((j for j in range(len(mean)) if j not in towed), key=lambda j: score[j])
""",
}
GUARD = "np.where(std > 0, formula, np.maximum(gain, 0))"
SLIPS = [
    ("ei", "best - mean", "mean - best", 0, "for maximising"),
    ("ei", "z = gain", "z = -gain", 0, "z has the wrong sign"),
    ("ei", "std * density", "std**2 * density", 0, "the variance where"),
    ("ei", "std > 0, std, 1", "std > 0, std**2, 1", 0, "the variance where"),
    ("ei", "    gain =", "    std = std**2\n    gain =", 0, "the variance where"),
    ("ei", "    gain =", "    std = np.sqrt(std)\n    gain =", 0, "the root of"),
    ("ei", "std * density", "density", 0, "lacks its factor"),
    ("ei", "best - mean", "np.maximum(best - mean, 0)", 0, "cut the gain off"),
    ("ei", GUARD, "np.maximum(gain, 0)", 0, "improvement of the mean"),
    ("ei", GUARD, "scipy.special.ndtr(z)", 0, "probability of an improvement"),
    ("ei", GUARD, "np.where(std > 0, formula, 0)", 8, "until `std` is 0"),
    ("ei", GUARD, "np.where(std > 0, formula, gain)", 8, "until `std` is 0"),
    ("ei", GUARD, "formula * std / std", 8, "until `std` is 0"),
    ("ei", " / np.sqrt(2 * np.pi)", "", 0, None),
    ("thompson", "argmin", "argmax", 0, "is highest"),
    ("thompson", " / count", "", 0, "These are counts"),
    ("thompson", " / count", " / m", 0, "the number of designs"),
    ("thompson", ", minlength=m", "", 0, "never win"),
    ("thompson", "axis=1", "axis=0", 0, None),
    ("next_tow", "mean[towed].min()", "mean.min()", 0, "of all the designs"),
    ("next_tow", "mean[towed].min()", "mean[towed].max()", 0, "too high"),
    ("next_tow", "    score[towed] = -np.inf\n", "", 0, "towed already"),
    ("next_tow", "argmax(score)", "argmax(np.delete(score, towed))", 0, "shorter list"),
    ("next_tow", "argmax(score)", "argmin(np.abs(score))", 0, "the smallest"),
    ("next_tow", "argmax(score)", "argmin(score)", 0, "always return"),
    ("next_tow", "(mean, std, mean[", "(mean, std**2, mean[", 0, "pass on the variance"),
    ("next_tow", "-np.inf", "0", 4, "rounds to exactly 0"),
    ("next_tow", "mean[towed].min()", "mean[towed].mean()", 0, "too high"),
    ("next_tow", "mean[towed].min()", "mean[towed[-1]]", 0, None),
]


@pytest.mark.parametrize("style", RIGHT)
def test_other_right_answers_pass(style):
    for seed in range(10):
        assert verdict_on(style.split()[0], RIGHT[style], seed).status == "right"


@pytest.mark.usefixtures("no_search")
@pytest.mark.parametrize(("exercise", "old", "new", "marks", "words"), SLIPS)
def test_wrong_answers_lose_marks_and_are_named(exercise, old, new, marks, words):
    for seed in range(3):
        found = verdict_on(exercise, planted(worked_cell(exercise), old, new), seed)
        assert (found.status, found.marks) == ("wrong", marks)
        assert len(diagnoses(found)) == bool(words)
        assert not words or words in found.text


@pytest.mark.usefixtures("patient_search")
def test_a_line_is_not_blamed_because_the_answer_could_be_slipped_in_there():
    source = planted(RIGHT["next_tow by a shorter list"], "min(mean[towed])", "np.min(mean)")
    assert "Look at line 4" in verdict_on("next_tow", source).text


@pytest.fixture(scope="module")
def made():
    panel = Panel(DesignAHull())
    yield panel
    panel.close()


@pytest.fixture
def panel(made):
    made.buttons["Reset"].click()
    return made


def aim(panel, prismatic, beam):
    panel.controls["prismatic"].value = prismatic
    panel.controls["beam"].value = beam


def tow(panel, prismatic, beam):
    aim(panel, prismatic, beam)
    panel.buttons["Tow"].click()


def tows(panel):
    return panel.frame["your tows"].T[len(OPENING) :]


def follow_the_star(panel, shown):
    panel.controls["shown"].value = shown
    for _ in range(BUDGET - len(OPENING)):
        tow(panel, *panel.frame["advice"].ravel())


def in_the_deep_valley(designs):
    return (designs[:, 0] < 0.56) & (designs[:, 1] > 4.1)


def test_a_tow_measures_the_hull_on_the_sliders(panel):
    tow(panel, 0.544, 4.6)
    (expected,) = simulated_resistance([[-2.5, 0.544, 4.75, 4.6, 3.2]], 0.35)
    assert tows(panel) == pytest.approx(np.array([[0.544, 4.6]]))
    assert panel.frame.numbers["your best"] == pytest.approx(expected)
    assert f"tow 4, and measured {expected:.2f}" in panel.frame.sentence
    assert panel.frame["you"].shape == panel.frame["the algorithm"].shape == (2, 4)


def test_only_a_new_hull_and_the_button_spend_a_tow(panel):
    tow(panel, 0.55, 3.0)
    panel.buttons["Tow"].click()
    panel.controls["shown"].value = IMPROVEMENT
    tow(panel, *OPENING[0])
    aim(panel, 0.57, 5.0)
    assert panel.frame.numbers["tows left"] == BUDGET - len(OPENING) - 1


def test_reset_starts_again_but_the_opening_position_does_not(panel):
    opening, picture = panel.explorer.opening, panel.picture.value
    tow(panel, 0.55, 3.0)
    aim(panel, opening["prismatic"], opening["beam"])
    assert len(tows(panel)) == 1
    panel.buttons["Reset"].click()
    assert panel.picture.value == picture


def test_with_no_map_nothing_is_given_away(panel):
    panel.controls["shown"].value = NO_MAP
    tow(panel, 0.55, 3.0)
    assert not {"map", "advice", "its tows"} & set(panel.frame.marks)
    assert set(panel.frame.numbers) == {"tows left", "your best", "the algorithm's"}


def test_exploitation_ends_in_the_shallow_valley_and_the_race_stops(panel):
    follow_the_star(panel, PREDICTED)
    floor = RESISTANCES[DESIGNS[:, 0] > 0.57].min()
    assert panel.frame.numbers["your best"] == pytest.approx(floor, abs=0.02)
    assert not in_the_deep_valley(tows(panel)).any()
    assert panel.frame["map"].ravel() == pytest.approx(RESISTANCES)
    tow(panel, 0.544, 4.6)
    assert len(tows(panel)) == BUDGET - len(OPENING)


def test_expected_improvement_finds_the_deep_valley(panel):
    follow_the_star(panel, IMPROVEMENT)
    assert panel.frame.numbers["your best"] < RESISTANCES.min() + 0.2
    assert in_the_deep_valley(DESIGNS[[RESISTANCES.argmin()]])


def test_a_tow_whitens_its_spot(panel):
    panel.controls["shown"].value = IMPROVEMENT
    for _ in range(4):
        pick = panel.frame["advice"].ravel()
        tow(panel, *pick)
        scores = panel.frame["map"].ravel()
        assert scores[nearest(*pick)] < 0.15 * scores.max()


def test_the_algorithm_explores_and_never_repeats_a_tow(panel):
    follow_the_star(panel, PREDICTED)
    designs = panel.frame["its tows"].T
    assert len(np.unique(designs, axis=0)) == BUDGET - len(OPENING)
    assert in_the_deep_valley(designs).any()


@pytest.mark.parametrize(
    ("yours", "words"), [(8.9, "You win"), (9.1, "The algorithm wins"), (9.001, "A dead heat")]
)
def test_the_winner_goes_by_the_digits_shown(yours, words):
    assert who_won(yours, 9.0).startswith(words)
