"""The kernel of functions that repeat."""

from dataclasses import dataclass

import numpy as np

from gpcore.arrays import Array
from gpcore.kernels.base import Kernel
from gpcore.kernels.stationary import Stationary
from gpcore.linalg import product
from gpcore.pairs import Block, decay, squared_distances, total
from gpcore.parameters import Scale


@dataclass(frozen=True, eq=False, repr=False)
class Periodic(Kernel):
    """amplitude² · exp(−2 Σ sin²(π (a − b)/period) / lengthscale²), summed over the inputs.

    This is the squared exponential after wrapping each input round a circle (RW 4.31), so the
    length scale has no units, and n sines serve all n² pairs.
    """

    amplitude: float = 1.0
    lengthscale: float = 1.0
    period: Scale = 1.0
    per_input = "period"

    def _on_circle(self, X: Array) -> Array:
        angles = np.fmod(X, self.period) * (2 * np.pi / self.period)  # fmod is exact
        return np.concatenate([np.cos(angles), np.sin(angles)], axis=1)

    def block(self, A: Array, B: Array) -> Block:
        U, V = self._on_circle(A), self._on_circle(B)
        r2 = squared_distances(U, V, self.lengthscale)
        K = self.amplitude**2 * decay(r2, 0.5)

        def gradient(W: Array) -> list[float]:
            # ∂K/∂ln period = K · φ sin φ / ℓ², where φ = 2π (a − b)/period.
            weighted, width = W * K, A.shape[1]
            by_period = np.empty(width)
            for i in range(width):  # sin φ = sin a cos b − cos a sin b
                sums = product(weighted * (A[:, i, None] - B[:, i].copy()), V[:, i::width])
                by_period[i] = (U[:, width + i] * sums[:, 0] - U[:, i] * sums[:, 1]).sum()
            by_period *= 2 * np.pi / self.period / self.lengthscale**2
            shared = isinstance(self.period, float)
            periods = [float(by_period.sum())] if shared else by_period.tolist()
            return [2 * float(weighted.sum()), total(weighted, r2), *periods]

        return Block(K, gradient)

    diagonal = Stationary.diagonal
