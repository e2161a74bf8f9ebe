"""SVOR for uncertain data, reconstructed from the text of Li, Xiao and Liu."""

from typing import Any

import numpy as np

from rankmi.arrays import Array
from rankmi.errors import InputError
from rankmi.ordinal.base import broadcast_to_rows
from rankmi.ordinal.rbf_solver import compute_kernel_sums
from rankmi.ordinal.svor import SVOR

_MOST_ROUNDS = 30
_SETTLED = 1e-3
_FLAT = 1e-3  # in margins: below this the score has no direction, and a shift would invent one


class USVOR(SVOR):
    """SVOR in which each training row may move up to `delta`, in the units of X.

    `fit` raises `InputError` for unusable grades or parameters.

    Parameters
    ----------
    C, kernel, gamma, tol, max_iter
        As for `SVOR`.
    delta : float
        How far a row may move. `fit` also takes one for each row.

    Attributes
    ----------
    shifts_ : array of shape (n_samples, n_features)
        How each row was moved.
    objectives_ : array
        The objective after each round. The other attributes are `SVOR`'s.

    Examples
    --------
    >>> USVOR(C=100, delta=0.5).fit([[-2], [0], [2]], [1, 2, 3]).coef_.round(3).tolist()
    [0.8]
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
        """`delta`, one number or one for each row, replaces the estimator's own."""
        return self._warned(self._fit(X, y, sample_weight, delta))

    def _fit(self, X: Any, y: Any, sample_weight: Any = None, delta: Any = None) -> list[str]:
        if np.ndim(self.delta):
            raise InputError("Give one delta for each row to fit(), so that folds can slice it.")
        X, classes, cost, rows = self._by_class(X, y, sample_weight)
        given_rows = len(np.asarray(y))
        bounds = broadcast_to_rows("delta", self.delta if delta is None else delta, given_rows)[
            rows
        ]
        shifts = np.zeros_like(X)
        dual = None
        objectives: list[float] = []
        while True:
            dual, troubles = self._solve(X + shifts, classes, cost, dual)
            objectives.append(self.objective_)
            last = objectives[-2:]
            settled = len(last) == 2 and abs(last[0] - last[1]) <= _SETTLED * max(last)
            flat = np.ptp(dual.scores if dual else X @ self.coef_) < _FLAT
            if settled or flat or not bounds.any() or len(objectives) == _MOST_ROUNDS:
                break
            shifts = self._next_shifts(X, shifts, classes, bounds)
        self.objectives_ = np.array(objectives)
        self.shifts_ = np.zeros((given_rows, X.shape[1]))
        self.shifts_[rows] = shifts
        return troubles

    def _next_shifts(self, X: Array, shifts: Array, classes: Array, bounds: Array) -> Array:
        if self.kernel == "linear":
            return self._towards_middle(X @ self.coef_, self.coef_[None], classes, bounds)
        moved = X + shifts
        beta = self.dual_coef_[:, None]
        weights = np.hstack([beta, beta * self.support_vectors_])
        sums = compute_kernel_sums(moved, self.support_vectors_, weights, self.gamma_)
        scores = sums[:, 0]
        slopes = 2 * self.gamma_ * (sums[:, 1:] - sums[:, :1] * moved)
        aim = self._towards_middle(scores - (slopes * shifts).sum(axis=1), slopes, classes, bounds)

        # The aim rests on a tangent, so a row goes only as far as does not raise its loss.
        loss = self._hinge(scores, classes)
        result = shifts.copy()
        waiting = np.flatnonzero(bounds)
        for share in (1, 1 / 2, 1 / 4, 1 / 8):
            trial = shifts[waiting] + share * (aim - shifts)[waiting]
            no_worse = (
                self._hinge(self._scores(X[waiting] + trial), classes[waiting]) <= loss[waiting]
            )
            result[waiting[no_worse]] = trial[no_worse]
            waiting = waiting[~no_worse]
        return result

    def _towards_middle(self, scores: Array, slopes: Array, classes: Array, bounds: Array) -> Array:
        """The paper's full step overshoots a class's middle, and can raise the objective."""
        middles = np.add(*self._ends(classes)) / 2
        lengths = np.maximum(np.linalg.norm(slopes, axis=1), 1e-150)
        distances = np.clip((middles - scores) / lengths, -bounds, bounds)
        return (distances / lengths)[:, None] * slopes
