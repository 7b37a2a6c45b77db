"""One model, built in each library and driven as that library's own documentation advises.

Every contestant takes and returns gpcore's `theta`, so that results can be compared entry by entry.
A method that a library does not offer raises NotImplementedError.
"""

import operator
from functools import reduce
from typing import Any

import GPy
import gpytorch
import jax
import jax.numpy as jnp
import numpy as np
import tinygp
import torch
from sklearn import gaussian_process

import gpcore
from gpcore import kernels
from gpcore.arrays import Array
from gpcore.optimizing import maximise
from gpcore.prior import Prior

jax.config.update("jax_enable_x64", True)
torch.set_default_dtype(torch.float64)
for setting in [
    gpytorch.settings.max_cholesky_size(10**9),  # exact Cholesky, or Woodbury for inducing points
    gpytorch.settings.debug(False),
]:
    setting.__enter__()

MATERN = {"Matern12": 0.5, "Matern32": 1.5, "Matern52": 2.5}
DRAWS = 10


class Gpcore:
    name = "gpcore"

    def __init__(self, prior: Prior, X: Array, y: Array) -> None:
        self.prior, self.X, self.y = prior, X, y

    def gradient(self, theta: Array) -> tuple[float, Array]:
        posterior = self.prior.with_theta(theta).condition(self.X, self.y)
        return posterior.evidence, posterior.gradient()

    def fit(self) -> float:
        return gpcore.optimize(self.prior, self.X, self.y).posterior.evidence

    def default_fit(self) -> float:
        return gpcore.fit(self.X, self.y).posterior.evidence

    def grid(self, axis: Array) -> Array:
        return gpcore.likelihood_grid(self.X, self.y, axis, axis, axis).ravel()

    def leave_one_out(self) -> float:
        held_out = self.prior.condition(self.X, self.y).leave_one_out()
        return gpcore.mean_log_loss(self.y, held_out.mean, held_out.variance)

    def condition(self) -> None:
        self.posterior = self.prior.condition(self.X, self.y)

    def predict(self, X_new: Array) -> tuple[Array, Array]:
        prediction = self.posterior.predict_y(X_new)
        return prediction.mean, prediction.variance

    def mean(self, X_new: Array) -> Array:
        return self.posterior.predict_mean(X_new)

    def sample(self, X_new: Array) -> Array:
        return self.posterior.predict_y(X_new).sample(DRAWS, 0)


class Peer:
    """A peer's log parameters are an affine function of theta; the constructor measures it."""

    name = ""

    def __init__(self, prior: Prior, X: Array, y: Array) -> None:
        self.prior, self.X, self.y = prior, X, y
        self.model = self.build(prior, X, y)
        logs, theta = self.logs(self.model), prior.theta
        nudged = (prior.with_theta(theta + step) for step in np.eye(len(theta)))
        self.jacobian = np.array([self.logs(self.build(p, X[:4], y[:4])) - logs for p in nudged])
        self.offset = logs - theta @ self.jacobian

    def build(self, prior: Prior, X: Array, y: Array) -> Any:
        raise NotImplementedError

    def leaf(self, kernel: Any) -> Any:
        raise NotImplementedError

    def logs(self, model: Any) -> Array:
        raise NotImplementedError

    def evaluate(self, logs: Array, gradient: bool) -> Any:
        raise NotImplementedError

    def translate(self, kernel: kernels.Kernel) -> Any:
        if isinstance(kernel, kernels.Sum | kernels.Product):
            combine = operator.add if isinstance(kernel, kernels.Sum) else operator.mul
            return reduce(combine, map(self.translate, kernel.parts))
        return self.leaf(kernel)

    def gradient(self, theta: Array) -> tuple[float, Array]:
        value, gradient = self.evaluate(theta @ self.jacobian + self.offset, True)
        return float(value), self.jacobian @ np.asarray(gradient)

    def fit(self) -> float:
        """The optimiser that `optimize` uses, on this library's gradient."""
        return maximise(self.gradient, self.prior.theta, len(self.y))[1]

    default_fit = fit  # no peer does more than one climb unless it is told to

    def thetas(self, axis: Array) -> Array:
        points = np.log(np.stack(np.meshgrid(axis, axis, axis, indexing="ij"), -1)).reshape(-1, 3)
        return np.asarray(points @ self.jacobian + self.offset)

    def grid(self, axis: Array) -> Array:
        return np.array([self.evaluate(logs, False) for logs in self.thetas(axis)])

    def leave_one_out(self) -> float:
        raise NotImplementedError

    def condition(self) -> None:
        self.model = self.build(self.prior, self.X, self.y)


class ScikitLearn(Peer):
    name = "scikit-learn"

    def leaf(self, kernel: Any) -> Any:
        kind, sk = type(kernel).__name__, gaussian_process.kernels
        if kind == "Linear":
            shape = sk.DotProduct(0.0, "fixed")
        elif kind == "Periodic":
            shape = sk.ExpSineSquared(kernel.lengthscale, kernel.period)
        elif kind == "RationalQuadratic":
            if np.ndim(kernel.lengthscale):
                raise NotImplementedError
            shape = sk.RationalQuadratic(kernel.lengthscale, kernel.alpha)
        elif kind in MATERN:
            shape = sk.Matern(kernel.lengthscale, nu=MATERN[kind])
        else:
            shape = sk.RBF(kernel.lengthscale)
        return sk.ConstantKernel(kernel.amplitude**2) * shape

    def build(self, prior: Prior, X: Array, y: Array) -> Any:
        if isinstance(prior, gpcore.SparseGP):
            raise NotImplementedError
        noise = gaussian_process.kernels.WhiteKernel(prior.noise_std**2)
        regressor = gaussian_process.GaussianProcessRegressor
        return regressor(self.translate(prior.kernel) + noise, alpha=0, optimizer=None).fit(X, y)

    def logs(self, model: Any) -> Array:
        return np.asarray(model.kernel_.theta)

    def evaluate(self, logs: Array, gradient: bool) -> Any:
        return self.model.log_marginal_likelihood(logs, gradient, clone_kernel=False)

    def predict(self, X_new: Array) -> tuple[Array, Array]:
        mean, std = self.model.predict(X_new, return_std=True)
        return mean, std**2

    def mean(self, X_new: Array) -> Array:
        return np.asarray(self.model.predict(X_new))

    def sample(self, X_new: Array) -> Array:
        return np.asarray(self.model.sample_y(X_new, DRAWS).T)


class Gpy(Peer):
    name = "GPy"

    def leaf(self, kernel: Any) -> Any:
        kind, width, variance = type(kernel).__name__, self.X.shape[1], kernel.amplitude**2
        if kind == "Linear":
            return GPy.kern.Linear(width, variance)
        length, ard = kernel.lengthscale, np.ndim(kernel.lengthscale) > 0
        if kind == "Periodic":
            return GPy.kern.StdPeriodic(width, variance, kernel.period, length / 2)
        if kind == "RationalQuadratic":
            return GPy.kern.RatQuad(width, variance, length * kernel.alpha**0.5, kernel.alpha, ard)
        name = {"SquaredExponential": "RBF", "Matern12": "Exponential"}.get(kind, kind)
        return getattr(GPy.kern, name)(width, variance, length, ard)

    def build(self, prior: Prior, X: Array, y: Array) -> Any:
        kernel = self.translate(prior.kernel)
        if isinstance(prior, gpcore.SparseGP):
            model = GPy.models.SparseGPRegression(X, y[:, None], kernel, prior.inducing.copy())
            model.likelihood.variance = prior.noise_std**2
            model.Z.fix()
            return model
        return GPy.models.GPRegression(X, y[:, None], kernel, noise_var=prior.noise_std**2)

    def logs(self, model: Any) -> Array:
        return np.asarray(np.log(model.param_array[-len(self.prior.names) :]))

    def infer(self) -> Any:
        model = self.model
        return model.inference_method.inference(model.kern, model.X, model.likelihood, model.Y)

    def evaluate(self, logs: Array, gradient: bool) -> Any:
        values = np.exp(logs)
        self.model[-len(logs) :] = values  # GPy always computes the gradient too
        value = np.asarray(self.model.log_likelihood()).item()
        return (value, self.model.gradient[-len(logs) :] * values) if gradient else value

    def leave_one_out(self) -> float:
        model = self.model
        posterior = self.infer()[0]
        densities = model.inference_method.LOO(
            model.kern, model.X, model.Y, model.likelihood, posterior
        )
        return float(-densities.mean())

    def predict(self, X_new: Array) -> tuple[Array, Array]:
        mean, variance = self.model.predict(X_new)
        return mean[:, 0], variance[:, 0]

    def mean(self, X_new: Array) -> Array:
        raise NotImplementedError

    def sample(self, X_new: Array) -> Array:
        return np.asarray(self.model.posterior_samples(X_new, DRAWS)[:, 0].T)


def _log_scale() -> Any:
    return gpytorch.constraints.Positive(torch.exp, torch.log)


class _TorchModel(gpytorch.models.ExactGP):  # type: ignore[misc]
    def forward(self, X: Any) -> Any:
        return gpytorch.distributions.MultivariateNormal(torch.zeros(len(X)), self.kernel(X))


class Gpytorch(Peer):
    name = "GPyTorch"

    def leaf(self, kernel: Any) -> Any:
        kind, library = type(kernel).__name__, gpytorch.kernels
        if kind == "Linear":
            linear = library.LinearKernel(variance_constraint=_log_scale())
            return linear.initialize(variance=kernel.amplitude**2)
        length = torch.tensor(kernel.lengthscale)
        common = {"lengthscale_constraint": _log_scale()}
        common["ard_num_dims"] = length.numel()
        if kind == "Periodic":
            shape = library.PeriodicKernel(period_length_constraint=_log_scale(), **common)
            shape.period_length, length = kernel.period, length**2
        elif kind == "RationalQuadratic":
            shape = library.RQKernel(alpha_constraint=_log_scale(), **common)
            shape.alpha = kernel.alpha
        elif kind in MATERN:
            shape = library.MaternKernel(MATERN[kind], **common)
        else:
            shape = library.RBFKernel(**common)
        shape.lengthscale = length
        scaled = library.ScaleKernel(shape, outputscale_constraint=_log_scale())
        return scaled.initialize(outputscale=kernel.amplitude**2)

    def build(self, prior: Prior, X: Array, y: Array) -> Any:
        likelihood = gpytorch.likelihoods.GaussianLikelihood(noise_constraint=_log_scale())
        likelihood.noise = prior.noise_std**2
        model = _TorchModel(torch.tensor(X), torch.tensor(y), likelihood)
        model.kernel = self.translate(prior.kernel)
        if isinstance(prior, gpcore.SparseGP):
            points = torch.tensor(prior.inducing)
            model.kernel = gpytorch.kernels.InducingPointKernel(model.kernel, points, likelihood)
            model.kernel.inducing_points.requires_grad_(False)
        return model

    def free(self, model: Any) -> list[Any]:
        return [parameter for parameter in model.parameters() if parameter.requires_grad]

    def logs(self, model: Any) -> Array:
        return np.asarray(torch.nn.utils.parameters_to_vector(self.free(model)).detach().numpy())

    def score(self, objective: Any) -> Any:
        model = self.model
        return objective(model.likelihood, model)(model(*model.train_inputs), model.train_targets)

    def evaluate(self, logs: Array, gradient: bool) -> Any:
        parameters = self.free(self.model)
        torch.nn.utils.vector_to_parameters(torch.tensor(logs), parameters)
        with torch.set_grad_enabled(gradient):
            value = self.score(gpytorch.mlls.ExactMarginalLogLikelihood) * len(self.y)
        if not gradient:
            return value.item()
        entries = torch.autograd.grad(value, parameters)
        return value.item(), torch.cat([entry.ravel() for entry in entries]).numpy()

    def leave_one_out(self) -> float:
        with torch.no_grad():
            return float(-self.score(gpytorch.mlls.LeaveOneOutPseudoLikelihood).item())

    def condition(self) -> None:
        self.model.eval()

    def predict(self, X_new: Array) -> tuple[Array, Array]:
        # With Cholesky forced, fast_pred_var is exact: it keeps the inverse factor between calls.
        with torch.no_grad(), gpytorch.settings.fast_pred_var():
            prediction = self.model.likelihood(self.model(torch.tensor(X_new)))
            return prediction.mean.numpy(), prediction.variance.numpy()

    def mean(self, X_new: Array) -> Array:
        with torch.no_grad(), gpytorch.settings.skip_posterior_variances():
            return np.asarray(self.model(torch.tensor(X_new)).mean.numpy())

    def sample(self, X_new: Array) -> Array:
        with torch.no_grad(), gpytorch.settings.fast_pred_var():
            prediction = self.model.likelihood(self.model(torch.tensor(X_new)))
            return np.asarray(prediction.sample(torch.Size([DRAWS])).numpy())


class Tinygp(Peer):
    """Compiled by JAX on the first call, which the comparison times separately."""

    name = "tinygp"

    def __init__(self, prior: Prior, X: Array, y: Array) -> None:
        if isinstance(prior, gpcore.SparseGP):
            raise NotImplementedError
        self.prior, self.X, self.y = prior, jnp.asarray(X), jnp.asarray(y)
        self.jacobian, self.offset = np.eye(len(prior.names)), np.zeros(len(prior.names))
        noise, key = prior.noise_std**2, jax.random.key(0)

        def likelihood(theta: Any, X: Any, y: Any) -> Any:
            return self.process(theta, X).log_probability(y)

        def predict(process: Any, y: Any, X_new: Any) -> Any:
            return process.predict(y, X_new, return_var=True)

        def sample(process: Any, y: Any, X_new: Any) -> Any:
            return process.condition(y, X_new, diag=noise).gp.sample(key, (DRAWS,))

        self._gradient = jax.jit(jax.value_and_grad(likelihood))
        self._grid = jax.jit(jax.vmap(likelihood, (0, None, None)))
        self._predict, self._sample = jax.jit(predict), jax.jit(sample)
        self._mean = jax.jit(lambda process, y, X_new: process.predict(y, X_new))

    def process(self, theta: Any, X: Any) -> Any:
        self._remaining = jnp.exp(theta)
        kernel = self.translate(self.prior.kernel)
        return tinygp.GaussianProcess(kernel, X, diag=self._remaining[0] ** 2)

    def leaf(self, kernel: Any) -> Any:
        kind, library = type(kernel).__name__, tinygp.kernels
        values, self._remaining = jnp.split(self._remaining, [len(kernel.names)])
        if kind == "Linear":
            return values[0] ** 2 * library.DotProduct()
        if kind == "Periodic":
            return values[0] ** 2 * library.ExpSineSquared(values[2], gamma=2 / values[1] ** 2)
        name = {"SquaredExponential": "ExpSquared", "Matern12": "Exp"}.get(kind, kind)
        extra = {"alpha": values[-1]} if kind == "RationalQuadratic" else {}
        shape = getattr(library, name)(distance=library.L2Distance(), **extra)
        lengths = values[1 : 1 + np.size(kernel.lengthscale)]
        return values[0] ** 2 * tinygp.transforms.Linear(1 / lengths, shape)

    def gradient(self, theta: Array) -> tuple[float, Array]:
        value, gradient = self._gradient(theta, self.X, self.y)
        return float(value), np.asarray(gradient)

    def grid(self, axis: Array) -> Array:
        return np.asarray(self._grid(self.thetas(axis), self.X, self.y))

    def condition(self) -> None:
        self.model = self.process(self.prior.theta, self.X)

    def predict(self, X_new: Array) -> tuple[Array, Array]:
        mean, variance = self._predict(self.model, self.y, X_new)
        return np.asarray(mean), np.asarray(variance) + self.prior.noise_std**2

    def mean(self, X_new: Array) -> Array:
        return np.asarray(self._mean(self.model, self.y, X_new))

    def sample(self, X_new: Array) -> Array:
        return np.asarray(self._sample(self.model, self.y, X_new))


CONTESTANTS: list[Any] = [Gpcore, ScikitLearn, Gpy, Gpytorch, Tinygp]
