import pickle
import subprocess
import sys
import tracemalloc
from functools import partial

import numpy as np
import oracle
import pytest
from numpy.testing import assert_allclose
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel

import gpcore
from gpcore import GP
from gpcore.kernels import Matern52, SquaredExponential

SCALES = np.array([0.7, 1.1, 2.0])
PRIOR = GP(SquaredExponential(1.4, SCALES), 0.2)
NAIVE = partial(oracle.squared_exponential, amplitude=1.4, lengthscale=SCALES)


@pytest.mark.parametrize("rows", [1, 2, 127, 400])  # one block, just past one, and many
def test_agrees_with_the_oracle(rows):
    (X, y), X_new = oracle.wavy(rows, 3), oracle.wavy(7, 3, seed=1)[0]
    posterior = GP(PRIOR.kernel, 0.2, mean=3.0).condition(X, y + 3)
    mean, covariance = oracle.predict(NAIVE, 0.2, X, y, X_new)
    assert_allclose(posterior.log_marginal_likelihood, oracle.log_likelihood(NAIVE, 0.2, X, y))
    assert_allclose(posterior.predict_f(X_new).mean, mean + 3)
    assert_allclose(posterior.predict_f(X_new).covariance, covariance, atol=1e-12)
    assert_allclose(posterior.predict_y(X_new).std ** 2, covariance.diagonal() + 0.04)


def test_agrees_with_scikit_learn_across_blocks_and_chunks():
    (X, y), X_new = oracle.wavy(400, 3), oracle.wavy(5100, 3, seed=1)[0]
    peer = GaussianProcessRegressor(1.4**2 * RBF(SCALES) + WhiteKernel(0.04), alpha=0)
    peer.set_params(optimizer=None).fit(X, y)
    value, gradient = peer.log_marginal_likelihood(peer.kernel_.theta, eval_gradient=True)
    posterior = PRIOR.condition(X, y)
    assert_allclose(posterior.log_marginal_likelihood, value)
    assert_allclose(posterior.gradient(), gradient * [2, 1, 1, 1, 2])  # theirs: log variances
    prediction = posterior.predict_y(X_new)
    assert_allclose([prediction.mean, prediction.std], peer.predict(X_new, True), atol=1e-10)


@pytest.mark.parametrize(
    "model",
    [
        PRIOR.condition,
        GP(SquaredExponential(1e3, 3.0), 1e-2, mean=1e4).condition,
        lambda X, y: gpcore.SparseGP(SquaredExponential(1, 30.0), 0.01, inducing=X).condition(X, y),
        lambda X, y: gpcore.fit(X, y).posterior,
        lambda X, y: gpcore.GPClassifier(PRIOR.kernel).condition(X, y > 0),
    ],
    ids=["exact", "nearly singular", "sparse and nearly singular", "averaged", "classifier"],
)
def test_a_prediction_does_not_depend_on_what_else_is_asked(model):
    posterior, X_new = model(*oracle.wavy(60, 3)), oracle.wavy(2600, 3, seed=1)[0]
    together = posterior.predict_f(X_new)
    assert_allclose(posterior.predict_mean(X_new), together.mean, atol=1e-6)
    for count in [1, 2, 29, 30]:  # a few points are solved for the other way round
        few = posterior.predict_f(X_new[:count])
        assert_allclose(few.mean, together.mean[:count], atol=1e-6)
        assert_allclose(few.variance, together.variance[:count], atol=1e-8)


def test_gradient_is_the_same_whether_distances_are_kept_or_made_again(monkeypatch):
    X, y = oracle.wavy(400, 3)
    kept = PRIOR.condition(X, y).gradient()
    monkeypatch.setattr(gpcore.pairs, "KEPT", 0)
    assert_allclose(PRIOR.condition(X, y).gradient(), kept, rtol=1e-13)


def test_leave_one_out_is_refitting_without_each_row():
    X, y = oracle.wavy(12, 3)
    held_out = PRIOR.condition(X, y).leave_one_out()
    for i in range(12):
        refit = PRIOR.condition(np.delete(X, i, 0), np.delete(y, i)).predict_y(X[[i]])
        assert_allclose([held_out.mean[[i]], held_out.variance[[i]]], [refit.mean, refit.variance])


@pytest.mark.parametrize("method", ["predict_f", "predict_y"])  # singular, and not
def test_draws_have_the_predicted_moments(method):
    posterior = GP(SquaredExponential(2.0, 1.5), 0.3).condition(*oracle.wavy(5, 1))
    prediction = getattr(posterior, method)(np.linspace(-4, 4, 60))
    draws = prediction.sample(40_000, rng=0)
    assert draws.shape == (40_000, 60)
    assert_allclose(draws.mean(axis=0), prediction.mean, atol=0.04)
    assert_allclose(np.cov(draws.T), prediction.covariance, atol=0.1)


def test_noise_free_draws_pass_through_the_data():
    x, y = np.arange(5.0), np.array([1, -1, 2, 0, 1.0])
    posterior = GP(SquaredExponential(), 0).condition(x, y)
    assert_allclose(posterior.predict_f(x).sample(3, 0), [y] * 3, atol=1e-6)
    assert_allclose(posterior.predict_f([*x, 0.5]).sample(3, 0)[:, :5], [y] * 3, atol=1e-6)


def test_grid_agrees_with_conditioning_entry_by_entry():
    X, y = oracle.wavy(30, 2)
    axes = [0.5, 2.0], [0.3, 1.0, 30.0], [0.01, 0.1, 1.0, 3.0]
    grid = gpcore.likelihood_grid(X, y, *axes)
    assert grid.shape == (2, 3, 4)
    for i, j, k in np.ndindex(grid.shape):
        prior = GP(SquaredExponential(axes[0][i], axes[1][j]), axes[2][k])
        assert_allclose(grid[i, j, k], prior.condition(X, y).log_marginal_likelihood)


def test_a_singular_grid_entry_cannot_win():
    grid = gpcore.likelihood_grid([0, 1, 1], [0, 1, 1], [1.0], [1.0], [1e-12, 0.1])
    assert grid[0, 0, 0] == -np.inf
    assert np.isfinite(grid[0, 0, 1])


def test_a_posterior_survives_pickling():
    X, y = oracle.wavy(10, 3)
    posterior = PRIOR.condition(X, y)
    assert_allclose(pickle.loads(pickle.dumps(posterior)).gradient(), posterior.gradient())


def peak_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_search_holds_two_square_arrays_however_many_parameters():
    X, y = oracle.wavy(1300, 8)  # past the size at which distances are kept
    prior = GP(Matern52(1.0, np.full(8, 3.0)), 0.3)
    assert peak_bytes(lambda: gpcore.optimize(prior, X, y)) < 2.5 * 8 * 1300**2


def test_memory_does_not_grow_as_rows_times_points():
    X, y = oracle.wavy(60_000, 3)
    posterior = PRIOR.condition(X[:200], y[:200])
    sparse = gpcore.SparseGP(PRIOR.kernel, 0.2, inducing=X[:200])
    whole = 8 * 200 * 60_000
    assert peak_bytes(lambda: posterior.predict_f(X)) < whole / 4
    assert peak_bytes(lambda: sparse.condition(X, y).gradient()) < whole / 4


def test_metrics_do_not_broadcast_columns_against_rows():
    y, mean, variance = np.array([[1.0], [3.0]]), np.array([0.0, 1.0]), np.array([1.0, 4.0])
    assert gpcore.mse(y, mean) == 2.5
    assert_allclose(gpcore.mean_log_loss(y, mean, variance), 0.5 + np.log(4 * np.pi) / 2)
    assert gpcore.msll(y, [2, 2], [1, 1], y_train=y) == 0
    with pytest.raises(ValueError, match="lengths differ"):
        gpcore.mse(y, [1.0])
    with pytest.raises(ValueError, match="Use predict_y"):
        gpcore.mean_log_loss(y, mean, [1.0, 0.0])


def test_the_mathematics_imports_only_numpy_and_scipy():
    code = "import sys, gpcore; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "gpcore.exact" in loaded
    assert not loaded & {"gpcore.workbook", "matplotlib", "pandas", "sklearn", "IPython"}


def test_a_grid_too_large_for_memory_is_refused_at_once():
    axis = np.linspace(0.1, 1, 1000)
    with pytest.raises(ValueError, match="the limit is 100,000,000"):
        gpcore.likelihood_grid([0, 1], [0, 1], axis, axis, axis)
