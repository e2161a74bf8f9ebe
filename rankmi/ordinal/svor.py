"""Chu and Keerthi's support vector ordinal regression (SVOR) as a scikit-learn classifier."""

from typing import Any

import numpy as np

from rankmi.arrays import Array
from rankmi.core.kernels.smo import DualSolution
from rankmi.errors import require_choice, require_integer
from rankmi.ordinal.base import ThresholdModel, TrainingData, require_positive
from rankmi.ordinal.linear_solver import solve_linear
from rankmi.ordinal.rbf_solver import compute_kernel_sums, solve_rbf

KERNELS = ("linear", "rbf")
# The default `max_iter` suits SMO's many cheap steps. The linear solver takes few, costly ones.
_MAX_LINEAR_ITERATIONS = 500


class SVOR(ThresholdModel):
    """Support vector ordinal regression with explicit thresholds.

    The model learns one score, and ordered thresholds that separate adjacent grades by the widest
    margin. It gives no probabilities. Standardise the features first.

    Parameters
    ----------
    C : float, default=1.0
        The cost of errors. A lower cost regularises more.
    kernel : {"linear", "rbf"}, default="linear"
        The kernel. "rbf" allows curved boundaries between grades.
    gamma : float or "scale", default="scale"
        The coefficient of the RBF kernel. "scale" means ``1 / (n_features * X.var())``.
    tol : float, default=1e-3
        The tolerance of the RBF solver. The linear solver always runs to a relative duality gap of
        1e-10.
    max_iter : int, default=10_000_000
        The maximum number of solver steps. The linear solver takes at most 500.

    Attributes
    ----------
    thresholds_ : ndarray of shape (n_classes - 1,)
        The scores at the boundaries between adjacent grades, from low to high.
    coef_ : ndarray of shape (n_features,)
        The coefficients of the score. Only the linear kernel has them.
    support_vectors_ : ndarray of shape (n_support, n_features)
        The training rows that define the score. Only the RBF kernel has them.
    dual_coef_ : ndarray of shape (n_support,)
        The weight of each support vector. Only the RBF kernel has them.
    gamma_ : float
        The value of `gamma` that was used. Only the RBF kernel has it.
    objective_ : float
        The value of the objective at the solution.
    grades_ : ndarray of shape (n_classes,)
        The grades, from low to high.
    classes_ : ndarray of shape (n_classes,)
        The grades in sorted order. It differs from `grades_` only for an ordered categorical.
    n_iter_ : int
        The number of solver steps that were taken.

    See Also
    --------
    USVOR : SVOR for training rows whose measurements are uncertain.
    CumulativeLink : An ordinal classifier that gives probabilities.
    fit : Select features, impute, standardise and fit this model in one call.

    Notes
    -----
    Let f(x) be the score, w its weight vector, and `lower` and `upper` the thresholds on either
    side of a sample's grade. With the thresholds kept in order, the model minimises::

        |w|**2 / 2 + C * sum(sample_weight * loss)
        loss = max(0, lower + 1 - f(x)) + max(0, f(x) - upper + 1)

    The linear kernel is solved by an interior-point method, and the RBF kernel by sequential
    minimal optimisation. With two grades, the model is the ordinary support vector classifier.

    References
    ----------
    .. [1] Chu and Keerthi's support vector ordinal regression, with explicit thresholds.

    Examples
    --------
    >>> from rankmi import SVOR
    >>> model = SVOR(C=100).fit([[-2], [0], [2]], [1, 2, 3])
    >>> model.thresholds_.round(3).tolist()
    [-1.0, 1.0]
    >>> model.predict([[-1.5], [0.5], [4]]).tolist()
    [1, 2, 3]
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
        X, classes, weights, _ = self._prepare_training_data(X, y, sample_weight)
        _, warnings = self._solve(X, classes, self.C * weights, warm_start=None)
        return warnings

    def _prepare_training_data(self, X: Any, y: Any, sample_weight: Any) -> TrainingData:
        """Check the parameters and the data, set `gamma_`, and return the rows sorted by class."""
        require_choice("kernel", self.kernel, KERNELS)
        require_positive("C", self.C)
        require_positive("tol", self.tol)
        require_integer("max_iter", self.max_iter, 1)
        if self.gamma != "scale":
            require_positive("gamma, unless it is 'scale',", self.gamma)
        X, classes, weights, rows = self._validate_training_data(X, y, sample_weight)
        if self.kernel == "rbf":
            # This is n_features * X.var(), with the rows weighted.
            overall_mean = np.average(X.mean(axis=1), weights=weights)
            total_variance = np.average(((X - overall_mean) ** 2).sum(axis=1), weights=weights)
            self.gamma_ = float(1 / (total_variance or 1) if self.gamma == "scale" else self.gamma)
        order = np.argsort(classes, kind="stable")
        return TrainingData(X[order], classes[order], weights[order], rows[order])

    def _solve(
        self, X: Array, classes: Array, cost: Array, warm_start: DualSolution | None
    ) -> tuple[DualSolution | None, list[str]]:
        """Solve for rows sorted by class, and store the solution on the estimator.

        Returns the dual solution, which is None for the linear kernel, and any warnings.
        """
        dual = None
        if self.kernel == "linear":
            max_iter = min(self.max_iter, _MAX_LINEAR_ITERATIONS)
            solution = solve_linear(X, classes, cost, max_iter)
            self.coef_, self.thresholds_, self.n_iter_, converged = solution
            scores = X @ self.coef_
            squared_norm = self.coef_ @ self.coef_
        else:
            dual, self.n_iter_, converged = solve_rbf(
                X, classes, cost, self.gamma_, self.tol, self.max_iter, warm_start
            )
            dual_coef = dual.coefficients.sum(axis=0)
            is_support = dual_coef != 0
            self.support_vectors_ = X[is_support]
            self.dual_coef_ = dual_coef[is_support]
            self.thresholds_ = dual.thresholds.copy()
            scores = dual.scores
            squared_norm = dual_coef @ dual.scores
        self.objective_ = float(squared_norm / 2 + cost @ self._compute_hinge_loss(scores, classes))
        if converged:
            return dual, []
        return dual, [
            f"SVOR did not converge in {self.n_iter_:,} steps. Standardise X, or lower C."
        ]

    def _get_adjacent_thresholds(self, classes: Array) -> tuple[Array, Array]:
        """Return the thresholds below and above each row's class, infinite at the scale's ends."""
        boundaries = np.concatenate([[-np.inf], self.thresholds_, [np.inf]])
        return boundaries[classes], boundaries[classes + 1]

    def _compute_hinge_loss(self, scores: Array, classes: Array) -> Array:
        """Return how far each row's score falls short of a margin of 1 inside its thresholds."""
        lower, upper = self._get_adjacent_thresholds(classes)
        return np.maximum(scores - upper + 1, 0) + np.maximum(lower + 1 - scores, 0)

    def _compute_scores(self, X: Array) -> Array:
        """Return the latent scores of rows that are already validated."""
        if self.kernel == "linear":
            return X @ self.coef_
        return compute_kernel_sums(X, self.support_vectors_, self.dual_coef_, self.gamma_)

    def latent_score(self, X: Any) -> Array:
        """Compute the score that the thresholds divide into grades.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows to score.

        Returns
        -------
        ndarray of shape (n_samples,)
            The score of each row. A higher score means a higher grade.
        """
        return self._compute_scores(self._validate_new_data(X))

    def predict(self, X: Any) -> Array:
        """Predict the grade of each row.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows to grade.

        Returns
        -------
        ndarray of shape (n_samples,)
            The grade between whose thresholds each row's score lies.
        """
        scores = self.latent_score(X)
        return self.grades_[np.searchsorted(self.thresholds_, scores)]
