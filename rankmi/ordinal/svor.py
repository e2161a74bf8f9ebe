"""Chu and Keerthi's support vector ordinal regression with explicit thresholds."""

from typing import Any

import numpy as np

from rankmi.arrays import Array
from rankmi.core.kernels.smo import DualSolution
from rankmi.errors import require_choice, require_integer
from rankmi.ordinal.base import ThresholdModel, require_positive
from rankmi.ordinal.linear_solver import solve_linear
from rankmi.ordinal.rbf_solver import compute_kernel_sums, solve_rbf

KERNELS = ("linear", "rbf")


class SVOR(ThresholdModel):
    """Minimises |w|² / 2 + C times the weighted hinge losses at each row's two thresholds.

    `fit` raises `InputError` for unusable grades or parameters.

    Parameters
    ----------
    C : float
        The cost of errors; lower is smoother.
    kernel : "linear" or "rbf"
    gamma : float or "scale"
        The sharpness of the RBF kernel; "scale" is 1 / (attributes x variance of X).
    tol : float
        The RBF solver's tolerance. The linear solver always runs to a relative gap of 1e-10.
    max_iter : int

    Attributes
    ----------
    thresholds_ : array of shape (n_classes - 1,)
    coef_ : array of shape (n_features,)
        For the linear kernel.
    support_vectors_, dual_coef_, gamma_
        For the RBF kernel.
    objective_ : float
    grades_, classes_ : array of shape (n_classes,)
        The grades, low to high; and the same sorted.
    n_iter_ : int

    Examples
    --------
    >>> SVOR(C=100).fit([[-2], [0], [2]], [1, 2, 3]).thresholds_.round(3).tolist()
    [-1.0, 1.0]
    """

    def __init__(
        self,
        C: float = 1.0,
        kernel: str = "linear",
        gamma: float | str = "scale",
        tol: float = 1e-3,
        max_iter: int = 10_000_000,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.gamma = gamma
        self.tol = tol
        self.max_iter = max_iter

    def _fit(self, X: Any, y: Any, sample_weight: Any = None) -> list[str]:
        X, classes, cost, _ = self._by_class(X, y, sample_weight)
        return self._solve(X, classes, cost, None)[1]

    def _by_class(self, X: Any, y: Any, sample_weight: Any) -> tuple[Array, Array, Array, Array]:
        require_choice("kernel", self.kernel, KERNELS)
        require_positive("C", self.C)
        require_positive("tol", self.tol)
        require_integer("max_iter", self.max_iter, 1)
        if self.gamma != "scale":
            require_positive("gamma, unless 'scale',", self.gamma)
        X, classes, weights, rows = self._training(X, y, sample_weight)
        if self.kernel == "rbf":
            mean = np.average(X.mean(axis=1), weights=weights)
            spread = np.average(((X - mean) ** 2).sum(axis=1), weights=weights)
            self.gamma_ = float(1 / (spread or 1) if self.gamma == "scale" else self.gamma)
        order = np.argsort(classes, kind="stable")
        return X[order], classes[order], self.C * weights[order], rows[order]

    def _solve(
        self, X: Array, classes: Array, cost: Array, start: DualSolution | None
    ) -> tuple[DualSolution | None, list[str]]:
        dual = None
        if self.kernel == "linear":
            solution = solve_linear(X, classes, cost, min(self.max_iter, 500))
            self.coef_, self.thresholds_, self.n_iter_, converged = solution
            scores = X @ self.coef_
            norm = self.coef_ @ self.coef_
        else:
            dual, self.n_iter_, converged = solve_rbf(
                X, classes, cost, self.gamma_, self.tol, self.max_iter, start
            )
            beta = dual.coefficients.sum(axis=0)
            self.support_vectors_ = X[beta != 0]
            self.dual_coef_ = beta[beta != 0]
            self.thresholds_ = dual.thresholds.copy()
            scores = dual.scores
            norm = beta @ dual.scores
        self.objective_ = float(norm / 2 + cost @ self._hinge(scores, classes))
        trouble = f"SVOR did not converge in {self.n_iter_:,} steps. Standardise X, or lower C."
        return dual, [] if converged else [trouble]

    def _ends(self, classes: Array) -> tuple[Array, Array]:
        ends = np.concatenate([[-np.inf], self.thresholds_, [np.inf]])
        return ends[classes], ends[classes + 1]

    def _hinge(self, scores: Array, classes: Array) -> Array:
        low, high = self._ends(classes)
        return np.maximum(scores - high + 1, 0) + np.maximum(low + 1 - scores, 0)

    def _scores(self, X: Array) -> Array:
        if self.kernel == "linear":
            return X @ self.coef_
        return compute_kernel_sums(X, self.support_vectors_, self.dual_coef_, self.gamma_)

    def latent_score(self, X: Any) -> Array:
        return self._scores(self._new_rows(X))

    def predict(self, X: Any) -> Array:
        scores = self.latent_score(X)
        return self.grades_[np.searchsorted(self.thresholds_, scores)]
