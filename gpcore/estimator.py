"""`fit` as a scikit-learn regressor. Only this module needs scikit-learn."""

from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from gpcore.arrays import Array, Seed, check_row_order
from gpcore.fitting import fit
from gpcore.kernels import Kernel


def _unmasked(values: ArrayLike) -> ArrayLike:
    """scikit-learn would drop a mask and use what lies under it. NaN, it refuses."""
    return np.ma.filled(np.ma.asarray(values, float), np.nan) if np.ma.is_masked(values) else values


class GPRegressor(RegressorMixin, BaseEstimator):
    """For pipelines and cross-validation. `result_` holds what `gpcore.fit` returned."""

    def __init__(
        self,
        kernel: Kernel | None = None,
        inducing: int | Literal["auto"] | None = None,
        restarts: int = 6,
        random_state: Seed = 0,
    ) -> None:
        self.kernel = kernel
        self.inducing = inducing
        self.restarts = restarts
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_row_order(X, y, "y")
        X, y = validate_data(self, _unmasked(X), _unmasked(y), y_numeric=True)
        self.result_ = fit(
            X, y, self.kernel, self.random_state, inducing=self.inducing, restarts=self.restarts
        )
        return self

    def predict(self, X: ArrayLike, return_std: bool = False) -> Array | tuple[Array, Array]:
        """The mean and, as scikit-learn's callers expect, the std of a new measurement."""
        check_is_fitted(self)
        X = validate_data(self, _unmasked(X), reset=False)
        if not return_std:
            return self.result_.posterior.predict_mean(X)
        prediction = self.result_.posterior.predict_y(X)
        return np.array(prediction.mean), prediction.std
