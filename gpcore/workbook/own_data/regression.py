"""The GP for a table whose rows have no order."""

from dataclasses import dataclass
from typing import Any

import numpy as np

import gpcore
from gpcore.data import Data
from gpcore.fitting.beliefs import beliefs_about
from gpcore.fitting.climbing import Camp, Climber
from gpcore.fitting.starts import starts
from gpcore.kernels import Matern52
from gpcore.optimizing import Progress
from gpcore.prior import Posterior

MOST_EXACT = 4000  # rows
CHOOSING_ROWS = 400  # transforms are compared on this many at most


@dataclass(frozen=True)
class Regression:
    is_sparse: bool
    powers = (1.0, 0.5, 0.0)

    def sample(self, count: int) -> Any:
        """The rows on which to compare transforms."""
        return np.random.default_rng(0).permutation(count)[:CHOOSING_ROWS]

    def summit(self, data: Data) -> Camp:
        """One climb with the default form, which is enough to compare transforms."""
        form = gpcore.GP(Matern52(1.0, np.ones(data.X.shape[1])), mean=data.y.mean())
        belief = beliefs_about(form, data, float(data.y.std()) or 1.0, with_trend=True)[-1]
        return Climber(data, "").climb(
            starts(belief, form.kernel, data, 0, np.random.default_rng(0))[0]
        )

    def posterior(self, data: Data, summit: Camp, progress: Progress | None) -> Posterior:
        inducing: Any = "auto" if self.is_sparse else None
        options = {"y_error": data.y_error, "inducing": inducing, "progress": progress}
        return gpcore.fit(data.X, data.y, **options).posterior

    def account(self, posterior: Posterior) -> list[str]:
        points = getattr(posterior.prior, "inducing", None)
        kind = (
            "an exact GP" if points is None else f"a sparse GP on {len(points):,} inducing points"
        )
        form = type(posterior.prior.kernel).__name__
        return [f"The model is {kind}: a straight line plus a {form} kernel."]
