"""`fit` on the small, copied, long and labelled tables that readers bring. All are simulated."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from oracle import numerical_gradient, wavy

from benchmarks.real_tables import simulate
from gpcore import GP, SparseGP, fit, mse, optimize
from gpcore.data import Data
from gpcore.estimator import GPRegressor
from gpcore.fitting import averaging
from gpcore.fitting.beliefs import Spot, beliefs_about
from gpcore.fitting.patterns import pattern_in
from gpcore.kernels import Kernel, Matern52, Periodic, SquaredExponential, Stationary
from gpcore.workbook.checking import coverage, linear_baseline


def test_few_rows_for_their_width_give_bands_that_hold_and_a_true_leave_one_out():
    new, left_out = [], []
    for seed in range(12):
        X, y = simulate(230, 10, 100 + seed)
        posterior = fit(X[:30], y[:30]).posterior
        new.append(coverage(y[30:], posterior.predict_y(X[30:])))
        left_out.append(coverage(y[:30], posterior.leave_one_out()))
    assert 0.9 < np.mean(new) < 0.98
    assert abs(np.mean(left_out) - np.mean(new)) < 0.05


def test_a_nearly_linear_table_does_as_well_as_a_line_beyond_its_range():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(260, 4)) * np.repeat([1, 2], [60, 200])[:, None]
    y = X @ [1, -2, 0.5, 1] + 0.5 * rng.normal(size=260)
    ours, line = (
        fit(X[:60], y[:60]).posterior.predict_y(X[60:]),
        linear_baseline(X[:60], y[:60], X[60:]),
    )
    assert mse(y[60:], ours.mean) < 1.2 * mse(y[60:], line.mean)


def test_the_draws_follow_the_posterior_of_the_hyperparameters(monkeypatch):
    monkeypatch.setattr(averaging, "steps_for", lambda *_: 3000)
    monkeypatch.setattr(averaging, "MAX_DRAWS", 3000)
    (X, y), kernel = wavy(12, 1), SquaredExponential(1.0, 1.5, fixed=("amplitude", "lengthscale"))
    drawn = [draw.prior.theta[-1] for draw in fit(X, y, kernel).posterior.draws]
    [belief], logs = (
        beliefs_about(GP(kernel, mean=y.mean()), Data.of(X, y), y.std()),
        np.linspace(-7, 2, 400),
    )
    weights = np.exp([Spot(belief, np.array([log]), Data.of(X, y)).height for log in logs])
    mean = np.average(logs, weights=weights)
    spread = np.sqrt(np.average((logs - mean) ** 2, weights=weights))
    assert_allclose([np.mean(drawn), np.std(drawn)], [mean, spread], atol=0.03)


def test_an_average_has_the_moments_of_its_draws_and_survives_pickling():
    (X, y), at = wavy(15, 2), wavy(4, 2, seed=1)[0]
    posterior = fit(X, y).posterior
    samples = np.vstack(
        [draw.predict_y(at).sample(4000, i) for i, draw in enumerate(posterior.draws)]
    )
    prediction = pickle.loads(pickle.dumps(posterior)).predict_y(at)
    assert_allclose(prediction.mean, samples.mean(axis=0), atol=0.01)
    assert_allclose(prediction.covariance, np.cov(samples.T), atol=0.01)
    assert posterior.log_marginal_likelihood == posterior.prior.condition(X, y).evidence


def test_averaging_fades_as_rows_grow():
    counts = [len(getattr(fit(*wavy(n, 2)).posterior, "draws", ())) for n in (30, 300, 900)]
    assert counts[0] > counts[1] > counts[2] == 0


@pytest.mark.parametrize("kernel", [None, SquaredExponential()], ids=repr)
@pytest.mark.parametrize(("copied", "step"), [(6, 1e-9), (60, 1e-9), (6, 0.1), (60, 0.01)])
def test_copied_rows_are_not_proof_of_no_noise(kernel, copied, step):
    for seed in range(4):
        rng = np.random.default_rng(seed)
        x = rng.uniform(0, 10, 60)
        y = np.round((np.sin(x) + 0.3 * rng.normal(size=60)) / step) * step
        result = fit(np.r_[x, x[:copied]], np.r_[y, y[:copied]], kernel)
        assert result.posterior.prior.noise_std == pytest.approx(0.3, rel=0.3)
        assert mse(np.sin(x + 0.1), result.posterior.predict_f(x + 0.1).mean) < 0.04
        assert f"{copied} rows repeat others exactly" in result.message
        assert len(result.posterior.leave_one_out().mean) == len(result.posterior.y) == 60 + copied


def test_replicates_that_round_alike_all_count():
    rng, x = np.random.default_rng(0), np.repeat(np.arange(8.0), 25)
    y = np.round(2 * np.sin(x / 2) + 0.6 * rng.normal(size=200))
    result = fit(x, y)
    assert "repeat" not in result.message
    assert result.posterior.prior.noise_std == pytest.approx(np.hypot(0.6, 12**-0.5), rel=0.15)


@pytest.mark.parametrize("seed", range(4))
def test_between_three_doses_the_prediction_does_not_dip(seed):
    x, noise = np.repeat([0.5, 1, 2], 20), np.random.default_rng(seed).normal(0, 4, (3, 20))
    y = (np.array([[10.6], [19.7], [26.1]]) + noise - noise.mean(axis=1, keepdims=True)).ravel()
    assert 21 < fit(x, y).posterior.predict_f([1.5]).mean[0] < 26


@pytest.mark.parametrize("noise", [0, 0.05])
def test_a_small_cycle_is_found_on_a_large_wave(noise):
    x = np.arange(200.0)
    y = 3 * np.sin(x / 15) + 0.5 * np.sin(2 * np.pi * x / 12)
    y += noise * np.random.default_rng(0).normal(size=200)
    kernel = fit(x, y, SquaredExponential() + Periodic()).posterior.prior.kernel
    assert kernel.parts[1].period == pytest.approx(12, rel=0.01)


def test_a_long_series_keeps_its_cycle_or_the_count_is_refused():
    days = np.arange(1500.0)
    cycle = np.sin(2 * np.pi * days / 7)
    y = cycle + 0.2 * np.random.default_rng(0).normal(size=1500)
    with pytest.raises(ValueError, match=r'most of the signal is lost.*inducing="auto"'):
        fit(days, y, inducing=200)
    posterior = fit(days, y, inducing="auto").posterior
    assert len(posterior.prior.inducing) < len(days)
    assert mse(cycle, posterior.predict_f(days).mean) < 0.03


@pytest.mark.parametrize("rows", [120, 400, 850])
def test_a_quick_cycle_is_not_threaded_by_a_rough_kernel_with_no_noise(rows):
    days = np.arange(float(rows))
    y = np.sin(2 * np.pi * days / 7) + 0.2 * np.random.default_rng(0).normal(size=rows)
    assert fit(days, y).posterior.prior.noise_std == pytest.approx(0.2, rel=0.25)


@pytest.mark.parametrize(
    ("rows", "period", "noise", "idle_inputs", "kernel"),
    [
        (60, 5, 0.05, 0, None),
        (200, 4, 0.3, 0, None),
        (200, 12, 0.3, 0, None),
        (180, 7, 0.3, 3, None),
        (300, 7, 0.3, 1, SquaredExponential(1, [1, 1])),
        (900, 35, 0.45, 0, None),
    ],
)
def test_a_cycle_is_neither_called_noise_nor_threaded(rows, period, noise, idle_inputs, kernel):
    rng = np.random.default_rng([rows, period, 5])
    days = np.arange(float(rows))
    cycle = np.sin(2 * np.pi * days / period + 1)
    y = cycle + noise * rng.normal(size=rows)
    X = np.column_stack([rng.uniform(size=(rows, idle_inputs)), days])
    assert mse(cycle, fit(X, y, kernel).posterior.predict_f(X).mean) < 0.31**2


def test_errors_have_a_pattern_only_where_there_is_one():
    rng = np.random.default_rng(0)
    X = np.column_stack([np.ones(300), np.arange(300) // 150, rng.uniform(0, 300, 300)])
    order, noise = rng.permutation(300), rng.normal(size=(50, 300))
    assert sum(pattern_in(errors, X, order) is not None for errors in noise) <= 1
    pattern = pattern_in(2 * np.sin(X[:, 2] / 4) + 0.5 * noise[0], X, order)
    assert pattern.column == 2
    assert 2 < pattern.reach < 8
    assert pattern.noise_std == pytest.approx(0.5, rel=0.3)


def test_too_few_points_for_a_broad_signal_are_refused_too():
    with pytest.raises(ValueError, match="most of the signal is lost"):
        fit(*wavy(3000, 2), SquaredExponential(), inducing=1)


def test_auto_takes_few_points_where_few_will_do():
    X, y = wavy(3000, 1)
    posterior = fit(X, y, inducing="auto").posterior
    assert len(posterior.prior.inducing) < 60
    assert posterior.prior.noise_std == pytest.approx(0.1, rel=0.06)


def test_known_errors_add_to_the_noise_in_exact_and_sparse_models():
    (X, y), kernel, errors = wavy(25, 2), Matern52(1.2, 1.5), np.linspace(0.05, 1, 25)
    K = kernel(X) + np.diag(0.2**2 + errors**2)
    evidence = -(y @ np.linalg.solve(K, y) + np.linalg.slogdet(2 * np.pi * K)[1]) / 2
    for prior in (GP(kernel, 0.2), SparseGP(kernel, 0.2, inducing=X)):
        posterior = prior.condition(X, y, y_error=errors)
        assert_allclose(posterior.evidence, evidence, rtol=1e-7)
        assert_allclose(posterior.predict_f(X).mean, kernel(X) @ np.linalg.solve(K, y), atol=1e-7)
        assert_allclose(posterior.leave_one_out().variance, 1 / np.linalg.inv(K).diagonal(), 1e-6)
        wider = posterior.predict_y(X, errors).variance - posterior.predict_y(X).variance
        assert_allclose(wider, errors**2)
    for prior in (GP(kernel, 0.2), SparseGP(kernel, 0.2, inducing=X[:6])):
        gradient = prior.condition(X, y, errors).gradient()
        assert_allclose(gradient, numerical_gradient(prior, X, y, y_error=errors), rtol=1e-5)


@pytest.mark.parametrize("inducing", [None, 30])
def test_fit_trusts_the_rows_with_small_errors(inducing):
    rng, x = np.random.default_rng(0), np.linspace(0, 6, 120)
    errors = np.resize([0.02, 2.0], 120)
    y = np.sin(x) + errors * rng.normal(size=120)
    posterior = fit(x, y, y_error=errors, inducing=inducing).posterior
    assert mse(np.sin(x), posterior.predict_f(x).mean) < 0.015**2
    with pytest.raises(ValueError, match="y_error is -1 in row 0"):
        fit(x, y, y_error=-1, inducing=inducing)


@pytest.mark.parametrize("use", [fit, lambda X, y: optimize(GP(Matern52(1, [1, 1])), X, y)])
def test_columns_go_by_name_and_rows_must_be_in_step(use):
    X, y = wavy(20, 2)
    table, target = pd.DataFrame(X, columns=["a", "b"]), pd.Series(y)
    posterior = pickle.loads(pickle.dumps(use(table, target).posterior))
    shuffled = table.assign(note="text")[["b", "note", "a"]]
    assert_allclose(posterior.predict_y(shuffled).mean, posterior.predict_y(X).mean)
    with pytest.raises(ValueError, match="0 called 'b'"):
        posterior.predict_f(table.rename(columns={"b": "c"}))
    with pytest.raises(ValueError, match=r"another order.*y\.loc\[X\.index\]"):
        use(table, target.sort_values())


def test_the_regressor_refuses_masked_values():
    X, y = wavy(20, 2)
    for arguments in [(np.ma.masked_greater(X, 1), y), (X, np.ma.masked_greater(y, 0))]:
        with pytest.raises(ValueError, match="NaN"):
            GPRegressor().fit(*arguments)
    with pytest.raises(ValueError, match="NaN"):
        GPRegressor().fit(X, y).predict(np.ma.masked_greater(X, 1))


class Cauchy(Stationary):
    """An extra parameter, with no @dataclass and no formula for its derivative."""

    power: float = 1.0

    def profile(self, r2):
        return (1 + r2) ** -self.power

    def slope(self, r2, profile):
        return -self.power * profile / (1 + r2)


class Brownian(Kernel):
    """The one duty, and no more."""

    rate: float = 1.0

    def block(self, A, B):
        K = self.rate * np.minimum(A, B.T)
        return K, lambda W: [float((W * K).sum())]


@pytest.mark.parametrize("kernel", [Cauchy(power=2.0), Brownian(2.0)], ids=repr)
def test_a_readers_kernel_needs_only_what_the_contract_says(kernel):
    x = np.linspace(0.1, 8, 70)
    y = np.random.default_rng(0).normal(size=70).cumsum() / 5
    for prior in (GP(kernel, 0.3), SparseGP(kernel, 0.3, inducing=x[::5])):
        assert_allclose(prior.condition(x, y).gradient(), numerical_gradient(prior, x, y), 1e-4)
    fitted = fit(x, y, kernel).posterior.prior.kernel
    assert fitted.names[-1] in ("power", "rate")
    assert abs(fitted.theta[-1] - kernel.theta[-1]) > 0.1
