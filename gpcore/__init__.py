"""Gaussian process regression in NumPy and SciPy.

Equation numbers marked "RW" refer to Rasmussen and Williams, *Gaussian Processes for Machine
Learning* (2006), and the code keeps that book's L for the Cholesky factor and alpha for K⁻¹y,
which the chapters call R and a. The modules read best in this order: arrays, parameters, linalg,
gaussian, kernels, prior, exact, sparse, optimizing, search, fitting, grid, metrics.
"""

from gpcore.exact import GP
from gpcore.fitting import fit
from gpcore.grid import likelihood_grid
from gpcore.linalg import SingularCovarianceError
from gpcore.metrics import mean_log_loss, mse, msll
from gpcore.optimizing import optimize
from gpcore.sparse import SparseGP

__all__ = [
    "GP",
    "SingularCovarianceError",
    "SparseGP",
    "fit",
    "likelihood_grid",
    "mean_log_loss",
    "mse",
    "msll",
    "optimize",
]
