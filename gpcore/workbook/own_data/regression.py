"""The GP for a table whose rows have no order."""

from dataclasses import dataclass
from typing import Any

import numpy as np

import gpcore
from gpcore.data import Data
from gpcore.fitting.beliefs import beliefs_about
from gpcore.fitting.climbing import Camp, Climber
from gpcore.fitting.starts import starts
from gpcore.kernels import Kernel, Linear, Matern52
from gpcore.optimizing import Progress
from gpcore.prior import Posterior
from gpcore.workbook.own_data.kernels import OnColumns, SameSubject

MOST_EXACT = 4000  # rows
CHOOSING_ROWS = 400  # transforms are compared on this many at most


@dataclass(frozen=True)
class Regression:
    is_sparse: bool
    has_subjects: bool  # then the last column of X numbers them
    powers = (1.0, 0.5, 0.0)

    def sample(self, count: int) -> Any:
        """The rows on which to compare transforms."""
        return np.random.default_rng(0).permutation(count)[:CHOOSING_ROWS]

    def kernel(self, data: Data) -> Kernel | None:
        """What all subjects share, plus a curve for each. Else an input becomes their name tag."""
        if not self.has_subjects:
            return None
        ones, inputs = np.ones(data.X.shape[1] - 1), slice(-1)
        shared = OnColumns(parts=(Matern52(1.0, ones) + Linear(ones),), columns=inputs)
        own = OnColumns(parts=(Matern52(1.0, ones),), columns=inputs)
        return shared + own * SameSubject(fixed="amplitude")

    def summit(self, data: Data) -> Camp:
        """One climb with the default form, which is enough to compare transforms."""
        given = self.kernel(data)
        form = gpcore.GP(given or Matern52(1.0, np.ones(data.X.shape[1])), mean=data.y.mean())
        belief = beliefs_about(form, data, float(data.y.std()) or 1.0, with_trend=not given)[-1]
        return Climber(data, "").climb(
            starts(belief, form.kernel, data, 0, np.random.default_rng(0))[0]
        )

    def posterior(self, data: Data, summit: Camp, progress: Progress | None) -> Posterior:
        inducing: Any = "auto" if self.is_sparse else None
        options = {"y_error": data.y_error, "inducing": inducing, "progress": progress}
        options["restarts"] = 2 if self.has_subjects else 6
        return gpcore.fit(data.X, data.y, self.kernel(data), **options).posterior

    def account(self, posterior: Posterior) -> list[str]:
        points = getattr(posterior.prior, "inducing", None)
        kind = (
            "an exact GP" if points is None else f"a sparse GP on {len(points):,} inducing points"
        )
        form = f"a {type(posterior.prior.kernel).__name__} kernel"
        form = "a curve that all share, and one for each subject" if self.has_subjects else form
        return [f"The model is {kind}: a straight line plus {form}."]
