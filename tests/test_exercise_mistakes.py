"""Plant each known mistake in a right answer, and get its diagnosis and no other."""

import pytest
from answers import planted, verdict_on
from right_answers import RIGHT

from gpcore.workbook.exercises.catalogue import find

SEEDS = range(8)
NOISE = "sn2 * np.eye(len(X))"
DRAW = "mean + R @ np.random.randn(len(cov))"
VARIANCES = "v0 + v1 - (cross * W).sum(axis=0)"
LOG_DET = "np.linalg.slogdet(K)[1]"
NOISELESS = "np.linalg.slogdet(K - {} * np.eye(len(K)))[1]"
VARIANCE = "np.diag(cov)[:, None] + np.exp(2 * params[2])"
SEARCH = 'params, jac=slope, method="BFGS").x'

# By exercise: what to replace, what to put there, and words of the diagnosis.
MISTAKES = {
    "q1": [
        ("1 / (k_star - k @ K_inv @ k)", "k_star - k @ K_inv @ k", "1 over that"),
        ("k_star - k @", "k_star + k @", "Subtract it"),
        ("k @ K_inv @ k", "k @ K @ k", "K where K⁻¹ belongs"),
        ("-m * K_inv", "m * K_inv", "minus sign"),
        ("-m * K_inv", "-K_inv", "factor m"),
        ("np.outer(m_vec, m_vec)", "m_vec @ m_vec.T", "inner product"),
        ("np.outer(m_vec, m_vec)", "m_vec * m_vec.T", "element by element"),
        ("a = m\n", "a = -m / 2\n", "already outside"),
        ("b = m_vec @ t", "b = 2 * m_vec @ t", "already written"),
        ("variance = 1 / a", "variance = a", "the precision"),
        ("variance = 1 / a", "variance = k_star", "marginal variance"),
        ("variance = 1 / a", "variance = a**-0.5", "standard deviation"),
        ("-b / a", "b / a", "sign is reversed"),
    ],
    "q2": [
        ("v0 * np", "v0**2 * np", "already a variance"),
        ("v1 * np", "np.sqrt(v1) * np", "standard deviation"),
        ("-alpha", "-0.5 * alpha", "has a ½"),
        ("-alpha", "-0.5 / alpha**2", "as a length scale"),
        ("-alpha", "-alpha**2", "square α"),
        ("(x[:, None] - x) ** 2", "abs(x[:, None] - x)", "distance in the exponent"),
        ("x[:, None] - x", "x.T - x", "distances are zero"),
        (" * np.eye(len(x))", "", "every entry"),
        ("np.eye(len(x))", "(x[:, None] == x)", "indices, not values"),
        (" + v1 * np.eye(len(x))", "", "noise is missing"),
    ],
    "task2": [
        ("sf2 * np", "sf2**2 * np", "already a variance"),
        (NOISE, f"sn2 * {NOISE}", "already a variance"),
        ("ell**2", "ell", "ℓ is not squared"),
        ("2 * ell**2", "ell**2", "2 is missing"),
        ("/ (2 * ell**2)", "/ 2 * ell**2", "multiply by ℓ²"),
        ("np.exp(2 * params[0])", "np.exp(params[0])", "standard deviation"),
        ("    if Xa", "    sf2, ell, sn2 = params ** [2, 1, 2]\n    if Xa", "log parameters"),
        (NOISE, "sn2", "every entry"),
        (NOISE, "sn2 * (D == 0)", "indices, not values"),
        (NOISE, "0", "noise is missing"),
        (".sum(axis=2)", "[:, :, 0]", "first column"),
        ("np.vstack([X, Xa])", "X", "joint matrix"),
        (NOISE, "sn2 * np.diag(np.arange(len(X)) < len(X) - np.size(Xa if np.ndim(Xa) else [])"
         " / X.shape[1])", "whole diagonal"),
    ],
    "task1": [
        (DRAW, "np.random.multivariate_normal(mean, cov, len(mean))", "n draws instead of one"),
        ("R @", "cov @", "multiply by the covariance"),
        ("R @", "R.T @", "transposed"),
        ("R @", "np.sqrt(np.diag(cov)) *", "ignore the correlations"),
        ("mean + R", "R", "mean is not added"),
        ("randn", "rand", "uniform"),
        ("np.random.randn", "np.random.RandomState(1).randn", "same draw"),
        ("np.random.randn(len(cov))", "np.full(len(cov), np.random.randn())", "one random number"),
    ],
    "q3": [
        (LOG_DET, "np.log(np.linalg.det(K))", "underflows"),
        (LOG_DET, "__import__('math').log(np.linalg.det(K))", "underflows"),
        (LOG_DET, NOISELESS.format("v1"), "missing from the determinant"),
        (LOG_DET, "np.log(np.diag(np.linalg.cholesky(K))).sum()", "half its size"),
        ("return -log_det / 2 - t @ np.linalg.solve(K, t) / 2 -",
         "return log_det / 2 + t @ np.linalg.solve(K, t) / 2 +", "sign is reversed"),
        ("len(t) / 2", "0", "The constant, half"),
        ("len(t) / 2", "51 / 2", "fixed number of points"),
        ("solve(K, t) / 2", "solve(K, t)", "missing from the data-fit"),
    ],
    "q4": [
        ("v0 + v1 -", "v0 -", "too small by v₁"),
        (VARIANCES, f"np.sqrt({VARIANCES})", "standard deviation where"),
        (VARIANCES, "np.diag(J)[n:]", "marginal variance"),
        (VARIANCES, "J[n:, n:] - cross.T @ W", "whole covariance"),
        ("v0 + v1 -", "v0 + v1 +", "Subtract it"),
        ("J[:n, n:]", "J[n:, :n]", "transposed"),
        ("n = len(x)", "n = 51", "hard-coded"),
    ],
    "task3": [
        (" - np.exp(2 * params[2]) * np.eye(m)", "", "too large by σn² on the diagonal"),
        (" * np.eye(m)", "", "off every entry"),
        ("J[:n, n:]", "J[n:, :n]", "transposed"),
        ("test - cross.T @ W", "test - cross @ np.linalg.solve(J[:n, :n], cross.T)", "transposed"),
        ("J[:n, n:]", "J[:n, :n]", "wrong block"),
        ("J[n:, n:]", "J[:n, :n]", "wrong block"),
        ("np.eye(m)", "np.eye(n)", "identity of size n, not m"),
        ("len(X), len(Xa)", "231, len(Xa)", "hard-coded"),
        ("len(X), len(Xa)", "5, len(Xa)", "hard-coded"),
        ("np.eye(m)", "np.eye(77)", "hard-coded"),
        ("test - cross.T @ W", "test", "marginal variance"),
        ("test - cross.T @ W", "np.diag(test - cross.T @ W)", "only variances"),
    ],
    "task4": [
        (LOG_DET, "np.log(np.linalg.det(K))", "underflows"),
        (LOG_DET, NOISELESS.format("np.exp(2 * params[2])"), "missing from the determinant"),
        ("return (", "return -(", "sign is reversed"),
        ("len(y)", "231", "fixed number of points"),
        ("+ log_det", "+ 2 * log_det", "missing from the log determinant"),
    ],
    "task5": [
        ("0.5 * np.trace", "-0.5 * np.trace", "gradient of the likelihood, not of its negative"),
        ("0.5 * np.trace", "np.trace", "½ before the trace is missing"),
        ("C * D / ell**2", "C * D", "extra factor ℓ²"),
        ("C * D / ell**2", "C * D / ell**4", "divide by an extra ℓ²"),
        ("C * D / ell**2", "C * D / ell**3", "not in its logarithm"),
        ("C * D", "C @ D", "matrix product where an element-wise"),
        ("W @ slope", "W * slope", "trace of an element-wise"),
        ("K_inv @ y @ y.T @ K_inv", "y.T @ K_inv @ K_inv @ y", "the number aᵀa"),
        ("np.exp(params)", "params", "log parameters as if"),
        ("[2 * C,", "[C,", "half the size"),
        ("[2 * C,", "[2 * covMatrix(X, params),", "2K where 2C"),
    ],
    "task6": [
        (SEARCH, SEARCH.removesuffix(".x"), "whole result"),
        (SEARCH, SEARCH.replace(".x", ".fun"), "not the minimum"),
        ("return scipy", "return np.e ** scipy", "Return their logarithms"),
        ("p: gradLog", "p: -gradLog", "starting point"),
        ('minimize(value, params, jac=slope, method="BFGS")',
         "minimize(lambda p: -value(p), params, bounds=[(-3, 3)] * 3)", "raised the NLML"),
    ],
    "task7": [
        ("np.mean((ya - fbar) ** 2)", "np.mean((ya - fbar[0]) ** 2)", "first prediction"),
        ("np.mean((ya - fbar) ** 2)", "np.mean((ya - fbar.ravel()) ** 2)", "broadcast to m × m"),
        ("np.mean((ya - fbar) ** 2)", "np.sum((ya - fbar) ** 2)", "the sum"),
        (" + np.exp(2 * params[2])", "", "noise is not added"),
        (" + np.exp(2 * params[2])", " + 2 * np.exp(2 * params[2])", "added twice"),
        ("np.diag(cov)[:, None]", "np.diag(cov)", "broadcast to m × m"),
        ("losses.mean()", "losses[0]", "first point only"),
        ("np.diag(cov)[:, None]", "cov[0, 0]", "first point only"),
        (VARIANCE, f"np.sqrt({VARIANCE})", "standard deviation"),
        ("losses.mean()", "losses", "Average it"),
    ],
}  # fmt: skip


def diagnoses(verdict):
    messages = {m.message for f in verdict.exercise.functions for m in f.mistakes}
    told = verdict.text.lower()
    named = [message for message in messages if message.lower() in told]
    return [m for m in named if not any(m != longer and m in longer for longer in named)]


@pytest.mark.parametrize(
    ("exercise_id", "old", "new", "words"),
    [pytest.param(i, *row, id=f"{i}-{row[2]}") for i, rows in MISTAKES.items() for row in rows],
)
def test_a_planted_mistake_is_named(exercise_id, old, new, words):
    source = planted(RIGHT[exercise_id][0], old, new)
    for seed in SEEDS:
        verdict = verdict_on(exercise_id, source, seed)
        assert verdict.status == "wrong"
        assert verdict.marks < find(exercise_id).marks
        named = diagnoses(verdict)
        assert len(named) == 1, verdict.text
        assert words in named[0], verdict.text


@pytest.mark.parametrize(
    ("exercise_id", "old", "new"),
    [
        ("q1", "b = m_vec @ t", "b = m_vec @ t + 0.3"),
        ("q2", "v0 * np", "1.07 * v0 * np"),
        ("task2", "sf2 * np", "1.07 * sf2 * np"),
        ("task1", "R @", "1.7 * R @"),
        ("q3", "-log_det / 2", "-log_det / 3"),
        ("q4", "W.T @ t", "W.T @ t + 0.1"),
        ("task3", "W.T @ y", "W.T @ y * 0.9"),
        ("task4", "+ log_det", "+ log_det / 3"),
        ("task5", "0.5 * np.trace", "0.4 * np.trace"),
        ("task6", '"BFGS").x', '"BFGS").x + 0.1'),
        ("task7", "losses.mean()", "losses.mean() + 0.05"),
    ],
)
def test_an_unknown_mistake_gets_the_counter_example_and_no_guess(exercise_id, old, new):
    for seed in SEEDS:
        verdict = verdict_on(exercise_id, planted(RIGHT[exercise_id][0], old, new), seed)
        assert verdict.status == "wrong"
        assert not diagnoses(verdict), verdict.text
        assert all(word in verdict.text for word in ("these inputs", "yours", "right"))


def test_a_gradient_is_reported_entry_by_entry():
    source = planted(planted(RIGHT["task5"][0], "[2 * C,", "[C,"), "C * D", "C @ D")
    text = verdict_on("task5", source).text
    assert "In `∂/∂ln σf`: yours is half the size" in text
    assert "In `∂/∂ln ℓ`: you use a matrix product" in text
    rows = [line.split() for line in text.splitlines()[-3:]]
    assert [row[-1] for row in rows] == ["wrong", "wrong", "right"]
    assert (rows[0][-2], rows[2][-2]) == ("0.5", "1")


@pytest.mark.parametrize(
    ("old", "words"),
    [(" + 1e-9 * np.eye(len(cov))", "singular covariance"), ("mean = np.ravel(mean)", "a column")],
)
def test_advice_on_a_sampler_costs_no_marks(old, words):
    verdict = verdict_on("task1", planted(RIGHT["task1"][0], old, ""))
    assert verdict.marks == 10
    [advice] = verdict.paragraphs
    assert words in advice
