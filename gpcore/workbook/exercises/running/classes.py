"""The classes of gp_assignment.py, seen as the notebooks' plain functions."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .sources import Namespace

KERNEL, MODEL = "RadialBasisFunction", "GaussianProcessRegression"
OWNERS = {"covMatrix": KERNEL} | dict.fromkeys(
    ("predict", "logMarginalLikelihood", "gradLogMarginalLikelihood", "optimize", "mse", "msll"),
    MODEL,
)


def as_function(name: str, namespace: Namespace, loans: Namespace) -> Callable[..., Any]:
    """A method, with the `loans` in place of the methods of the same names.

    Every call builds new objects, so a cached K cannot go stale.
    """

    def kernel(params: Any) -> Any:
        if "covMatrix" in loans:
            namespace[KERNEL].covMatrix = lambda self, X, Xa=None: loans["covMatrix"](
                X, np.ravel(self.getParams()), Xa
            )
        return namespace[KERNEL](params.copy())

    def model(X: Any, y: Any, params: Any) -> Any:
        def method(function: Callable[..., Any]) -> Callable[..., Any]:
            return lambda self, params=None: function(
                X, y, k.getParams() if params is None else params
            )

        k = kernel(params)
        for lent in loans.keys() - {"covMatrix"}:
            setattr(namespace[MODEL], lent, method(loans[lent]))
        return namespace[MODEL](X, y, k)

    def scorer(params: Any) -> Any:
        X = np.linspace(0, 1, 5)[:, None]  # the scores do not depend on the training data
        return model(X, np.sin(X), params)

    special: dict[str, Callable[..., Any]] = {
        "covMatrix": lambda X, params, *Xa: kernel(params).covMatrix(X, *Xa),
        "predict": lambda X, y, Xa, params: model(X, y, params).predict(Xa),
        "mse": lambda ya, fbar: scorer(np.zeros(3)).mse(ya, fbar),
        "msll": lambda ya, fbar, cov, params: scorer(params).msll(ya, fbar, cov),
    }
    call = special.get(name, lambda X, y, params: getattr(model(X, y, params), name)(params))
    call.__name__ = name
    return call
