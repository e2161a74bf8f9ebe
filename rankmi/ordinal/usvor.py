"""SVOR for uncertain data (USVOR), reconstructed from the text of Li, Xiao and Liu.

Each training row may be shifted by up to a known distance. Fitting alternates between two steps:
solve SVOR on the shifted rows, and shift each row towards the middle of its grade.
"""

from typing import Any

import numpy as np

from rankmi.arrays import Array
from rankmi.errors import InputError
from rankmi.ordinal.base import broadcast_to_rows
from rankmi.ordinal.rbf_solver import compute_kernel_sums
from rankmi.ordinal.svor import SVOR

_MAX_ROUNDS = 30
# The rounds stop when the objective changes by no more than this share.
_OBJECTIVE_TOLERANCE = 1e-3
# Scores that span less than this, in units of the margin, count as constant. Their gradient is only
# numerical noise, and shifting the rows along it would invent a pattern.
_MIN_SCORE_RANGE = 1e-3
# This avoids a division by zero where the score has no gradient.
_MIN_GRADIENT_NORM = 1e-150
# With the RBF kernel, a row tries these fractions of its proposed step, largest first.
_STEP_SIZES = (1, 1 / 2, 1 / 4, 1 / 8)


class USVOR(SVOR):
    """Support vector ordinal regression for uncertain data, with a bound on each row's error.

    Each training row may be shifted by up to `delta` towards its grade. This helps most when the
    bound on each row's measurement error is known. Rows are not shifted in prediction.

    Parameters
    ----------
    C : float, default=1.0
        The cost of errors. A lower cost regularises more.
    kernel : {"linear", "rbf"}, default="linear"
        The kernel. "rbf" allows curved boundaries between grades.
    gamma : float or "scale", default="scale"
        The coefficient of the RBF kernel. "scale" means ``1 / (n_features * X.var())``.
    delta : float, default=0.1
        The Euclidean distance by which a row may be shifted, in the units of X. To give each row
        its own bound, pass `delta` to `fit`.
    tol : float, default=1e-3
        The tolerance of the RBF solver.
    max_iter : int, default=10_000_000
        The maximum number of solver steps in each round.

    Attributes
    ----------
    shifts_ : ndarray of shape (n_samples, n_features)
        The vector that was added to each training row.
    objectives_ : ndarray of shape (n_rounds,)
        The value of the objective after each round.

    See Also
    --------
    SVOR : The model without shifts. USVOR also has everything that it stores when fitted.
    fit : Select features, impute, standardise and fit this model in one call.

    Notes
    -----
    The objective is that of `SVOR` on the rows ``x + shift``, subject to ``|shift| <= delta``.
    Fitting alternates between solving SVOR and shifting each row towards the middle of its grade,
    until the objective changes by at most 0.1% or 30 rounds have passed.

    This is a reconstruction from the text of [1]_, because the available version has no equations.
    A row stops at the middle of its grade, since a full step of `delta` can overshoot and raise the
    objective.

    References
    ----------
    .. [1] Li Xi, Xiao Yanshan and Liu Bo's paper on SVOR for uncertain data.

    Examples
    --------
    >>> from rankmi import USVOR
    >>> model = USVOR(C=100, delta=0.5).fit([[-2], [0], [2]], [1, 2, 3])
    >>> model.coef_.round(3).tolist()
    [0.8]
    >>> model.shifts_[[0, 2]].round(3).tolist()  # The outer rows move away from the middle one.
    [[-0.5], [0.5]]
    """

    def __init__(
        self,
        C: float = 1.0,
        kernel: str = "linear",
        gamma: float | str = "scale",
        delta: float = 0.1,
        tol: float = 1e-3,
        max_iter: int = 10_000_000,
    ) -> None:
        super().__init__(C, kernel, gamma, tol, max_iter)
        self.delta = delta

    def fit(self, X: Any, y: Any, sample_weight: Any = None, delta: Any = None) -> Any:
        """Fit the model to rows whose grades are known.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The features, as numbers or ordered categoricals. Missing values are not allowed.
        y : array-like of shape (n_samples,)
            The grades, as numbers or an ordered categorical. Two grades may also be plain text.
        sample_weight : array-like of shape (n_samples,), optional
            The weight of each row. By default every row has weight 1.
        delta : float or array-like of shape (n_samples,), optional
            The distance by which each row may be shifted. It overrides the estimator's `delta`.

        Returns
        -------
        USVOR
            The fitted estimator itself.

        Raises
        ------
        InputError
            If the grades, the weights, the bounds or a parameter cannot be used.

        Warns
        -----
        DataWarning
            If the solver does not converge in the last round.
        """
        self._emit_fit_warnings(self._fit(X, y, sample_weight, delta))
        return self

    def _fit(self, X: Any, y: Any, sample_weight: Any = None, delta: Any = None) -> list[str]:
        if np.ndim(self.delta):
            raise InputError(
                "The delta of USVOR() must be one number. Pass a delta for each row to fit() "
                "instead, so that cross-validation can split it with the rows."
            )
        X, classes, weights, rows = self._prepare_training_data(X, y, sample_weight)
        cost = self.C * weights
        n_input_rows = len(np.asarray(y))
        if delta is None:
            delta = self.delta
        max_shifts = broadcast_to_rows("delta", delta, n_input_rows)[rows]

        shifts = np.zeros_like(X)
        dual = None
        objectives: list[float] = []
        while True:
            dual, warnings = self._solve(X + shifts, classes, cost, warm_start=dual)
            objectives.append(self.objective_)
            scores = dual.scores if dual else X @ self.coef_
            is_constant = np.ptp(scores) < _MIN_SCORE_RANGE
            is_last_round = len(objectives) == _MAX_ROUNDS
            if _has_converged(objectives) or is_constant or is_last_round or not max_shifts.any():
                break
            if self.kernel == "linear":
                shifts = self._shift_towards_middle(scores, self.coef_[None], classes, max_shifts)
            else:
                shifts = self._update_rbf_shifts(X, shifts, classes, max_shifts)

        self.objectives_ = np.array(objectives)
        self.shifts_ = np.zeros((n_input_rows, X.shape[1]))
        self.shifts_[rows] = shifts
        return warnings

    def _update_rbf_shifts(
        self, X: Array, shifts: Array, classes: Array, max_shifts: Array
    ) -> Array:
        """Return the next round's shifts, of shape (n_rows, n_features), for the RBF kernel."""
        # The score is f(x) = sum(c k(x, s)) over the support vectors s with coefficients c. Its
        # gradient is 2 gamma (sum(c s k(x, s)) - f(x) x), so one pass over the kernel gives both.
        shifted = X + shifts
        dual_coef = self.dual_coef_[:, None]
        weights = np.hstack([dual_coef, dual_coef * self.support_vectors_])
        sums = compute_kernel_sums(shifted, self.support_vectors_, weights, self.gamma_)
        scores = sums[:, 0]
        gradients = 2 * self.gamma_ * (sums[:, 1:] - sums[:, :1] * shifted)

        # Propose shifts as if the score were linear, by following its tangent back to the row.
        unshifted_scores = scores - (gradients * shifts).sum(axis=1)
        proposed = self._shift_towards_middle(unshifted_scores, gradients, classes, max_shifts)

        # The tangent is only an approximation, so each row takes the longest step towards its
        # proposal that does not raise its loss. If there is no such step, it keeps its shift.
        current_loss = self._compute_hinge_loss(scores, classes)
        new_shifts = shifts.copy()
        pending = np.flatnonzero(max_shifts)
        for step_size in _STEP_SIZES:
            trial_shifts = shifts[pending] + step_size * (proposed - shifts)[pending]
            trial_scores = self._compute_scores(X[pending] + trial_shifts)
            trial_loss = self._compute_hinge_loss(trial_scores, classes[pending])
            is_accepted = trial_loss <= current_loss[pending]
            new_shifts[pending[is_accepted]] = trial_shifts[is_accepted]
            pending = pending[~is_accepted]
        return new_shifts

    def _shift_towards_middle(
        self, scores: Array, gradients: Array, classes: Array, max_shifts: Array
    ) -> Array:
        """Return shifts along the gradients that bring each score nearest to its class's middle.

        The paper always takes a full step, which can overshoot the middle and raise the objective.
        The outer classes have their middle at infinity, so their rows do take the full step.
        `gradients` has shape (n_rows, n_features), or (1, n_features) if all rows share one.
        """
        lower, upper = self._get_adjacent_thresholds(classes)
        middles = (lower + upper) / 2
        norms = np.maximum(np.linalg.norm(gradients, axis=1), _MIN_GRADIENT_NORM)
        distances = np.clip((middles - scores) / norms, -max_shifts, max_shifts)
        return (distances / norms)[:, None] * gradients


def _has_converged(objectives: list[float]) -> bool:
    """Return whether the last round changed the objective by no more than the tolerance."""
    if len(objectives) < 2:
        return False
    previous, latest = objectives[-2:]
    return abs(previous - latest) <= _OBJECTIVE_TOLERANCE * max(previous, latest)
