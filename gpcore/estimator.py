"""`fit` as a scikit-learn regressor. Only this module needs scikit-learn."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from gpcore.arrays import Array, Seed
from gpcore.fitting import fit
from gpcore.kernels import Kernel


class GPRegressor(RegressorMixin, BaseEstimator):
    """For pipelines and cross-validation. `result_` holds what `gpcore.fit` returned."""

    def __init__(
        self,
        kernel: Kernel | None = None,
        inducing: int | None = None,
        restarts: int = 6,
        random_state: Seed = 0,
    ) -> None:
        self.kernel = kernel
        self.inducing = inducing
        self.restarts = restarts
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, y = validate_data(self, X, y, y_numeric=True)
        self.result_ = fit(
            X, y, self.kernel, self.random_state, inducing=self.inducing, restarts=self.restarts
        )
        return self

    def predict(self, X: ArrayLike, return_std: bool = False) -> Array | tuple[Array, Array]:
        """The mean and, as scikit-learn's callers expect, the std of a new measurement."""
        check_is_fitted(self)
        prediction = self.result_.posterior.predict_y(validate_data(self, X, reset=False))
        mean = np.array(prediction.mean)
        return (mean, prediction.std) if return_std else mean
