"""Fit the cumulative link model by Newton's method with a backtracking line search.

The objective is convex in the coefficients and the cutpoints. Each iteration solves for the Newton
step, and halves that step until the cutpoints stay in order and the objective falls enough.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rankmi.arrays import Array
from rankmi.ordinal.loss import LikelihoodTerms, compute_likelihood_terms, sum_by_cutpoint

SEPARATION_WARNING = (
    "The features separate some grades perfectly, so the cumulative link's coefficients grow "
    "without bound and its probabilities are overconfident. Use fewer features, or add a penalty "
    "(alpha in CumulativeLink, or -C on the command line)."
)

# Least squares is twenty times slower than Gaussian elimination, so only small systems use it.
_MAX_LEAST_SQUARES_SIZE = 100
_MAX_HALVINGS = 60
# Armijo's rule: a step must achieve this share of the decrease that the gradient predicts.
_SUFFICIENT_DECREASE = 1e-4
# Near the optimum, rounding alone can raise the objective by this share.
_ROUNDING_ALLOWANCE = 1e-13
# The solver stops when the predicted decrease for each unit of sample weight is this small.
_TOLERANCE = 1e-11
# A last step that is larger than this, in standardised units, is a sign of separation.
_MAX_FINAL_STEP = 0.02


@dataclass(frozen=True)
class LinkObjective:
    """The weighted negative log-likelihood, plus a ridge penalty on the coefficients.

    Attributes
    ----------
    X : array of shape (n_rows, n_features)
        The features.
    classes, weights : array of shape (n_rows,)
        The class and the sample weight of each row.
    penalty : array of shape (n_features,)
        The strength of the penalty on each coefficient.
    link : str
        "logit" or "probit".
    cutpoint_map : array of shape (n_cutpoints, n_free)
        How each free parameter moves the cutpoints. It is the identity if the cutpoints are
        trained, and a column of ones if they can only move together, as an intercept.
    """

    X: Array
    classes: Array
    weights: Array
    penalty: Array
    link: str
    cutpoint_map: Array

    def evaluate(self, coef: Array, cutpoints: Array) -> tuple[float, LikelihoodTerms]:
        """Return the objective's value, and the likelihood terms of the rows."""
        terms = compute_likelihood_terms(self.X @ coef, cutpoints, self.classes, self.link)
        return float(self.penalty @ coef**2 / 2 - self.weights @ terms.log_likelihood), terms

    def compute_newton_step(
        self, coef: Array, terms: LikelihoodTerms
    ) -> tuple[Array, Array, float]:
        """Return the steps of the coefficients and of the cutpoints, and the predicted decrease."""
        gradient, hessian = self.compute_derivatives(coef, terms)
        step = -_solve_newton_system(hessian, gradient)
        coef_step = step[: len(coef)]
        cutpoint_step = self.cutpoint_map @ step[len(coef) :]
        return coef_step, cutpoint_step, float(-gradient @ step)

    def compute_derivatives(self, coef: Array, terms: LikelihoodTerms) -> tuple[Array, Array]:
        """Return the gradient, of shape (n,), and the Hessian, of shape (n, n).

        The n parameters are the coefficients, followed by the free parameters of the cutpoints.
        """
        X = self.X
        classes = self.classes
        cutpoint_map = self.cutpoint_map
        n_rows = len(X)
        n_cutpoints = len(cutpoint_map)

        # A row's loss depends only on the distances from its score to its upper and lower cutpoint.
        # Its first derivatives by those distances are -upper and +lower.
        upper = self.weights * terms.upper_ratio
        lower = self.weights * terms.lower_ratio
        coef_gradient = (upper - lower) @ X + self.penalty * coef
        cutpoint_gradient = sum_by_cutpoint(classes, -upper, lower, n_cutpoints) @ cutpoint_map
        gradient = np.concatenate([coef_gradient, cutpoint_gradient])

        # These are its second derivatives by the same two distances.
        upper_upper = upper * (terms.upper_ratio - terms.upper_slope)
        lower_lower = lower * (terms.lower_ratio + terms.lower_slope)
        upper_lower = -upper * terms.lower_ratio

        # The curvature in the score is never negative, except by rounding.
        score_curvature = np.maximum(upper_upper + lower_lower + 2 * upper_lower, 0)
        scaled_X = X * np.sqrt(score_curvature)[:, None]
        coef_block = scaled_X.T @ scaled_X + np.diag(self.penalty)

        # The first and last columns stand for the infinite outer boundaries, and are dropped.
        score_by_boundary = np.zeros((n_rows, n_cutpoints + 2))
        score_by_boundary[np.arange(n_rows), classes + 1] = -(upper_upper + upper_lower)
        score_by_boundary[np.arange(n_rows), classes] = -(lower_lower + upper_lower)
        cross_block = X.T @ score_by_boundary[:, 1:-1] @ cutpoint_map

        # Only adjacent cutpoints share rows, so their block is tridiagonal.
        diagonal = sum_by_cutpoint(classes, upper_upper, lower_lower, n_cutpoints)
        off_diagonal = np.bincount(classes, upper_lower, n_cutpoints + 1)[1:-1]
        tridiagonal = np.diag(diagonal) + np.diag(off_diagonal, 1) + np.diag(off_diagonal, -1)
        cutpoint_block = cutpoint_map.T @ tridiagonal @ cutpoint_map

        hessian = np.block([[coef_block, cross_block], [cross_block.T, cutpoint_block]])
        return gradient, hessian


class LinkSolution(NamedTuple):
    """The point at which Newton's method stopped.

    Attributes
    ----------
    coef : array of shape (n_features,)
    cutpoints : array of shape (n_cutpoints,)
    terms : LikelihoodTerms
        The likelihood terms of the rows at that point.
    n_iterations : int
    warnings : list of str
        A message if the grades are separated or the method did not converge.
    """

    coef: Array
    cutpoints: Array
    terms: LikelihoodTerms
    n_iterations: int
    warnings: list[str]


def minimise_by_newton(objective: LinkObjective, cutpoints: Array, max_iter: int) -> LinkSolution:
    """Return the objective's minimum, starting from zero coefficients and these cutpoints."""
    coef = np.zeros(objective.X.shape[1])
    loss, terms = objective.evaluate(coef, cutpoints)
    for iteration in range(1, max_iter + 1):
        coef_step, cutpoint_step, predicted_decrease = objective.compute_newton_step(coef, terms)

        for step_size in 0.5 ** np.arange(_MAX_HALVINGS):
            trial_coef = coef + step_size * coef_step
            trial_cutpoints = cutpoints + step_size * cutpoint_step
            if not (np.diff(trial_cutpoints) > 0).all():
                continue
            trial_loss, trial_terms = objective.evaluate(trial_coef, trial_cutpoints)
            required_decrease = _SUFFICIENT_DECREASE * step_size * predicted_decrease
            if trial_loss <= loss - required_decrease + _ROUNDING_ALLOWANCE * abs(loss):
                coef, cutpoints = trial_coef, trial_cutpoints
                loss, terms = trial_loss, trial_terms
                break

        if predicted_decrease <= _TOLERANCE * objective.weights.sum():
            # Near an optimum, both the decrease and the step vanish. If the grades are separated,
            # the decrease vanishes while the coefficients keep growing.
            largest_step = np.abs(np.concatenate([coef_step, cutpoint_step])).max()
            warnings = [SEPARATION_WARNING] if largest_step > _MAX_FINAL_STEP else []
            return LinkSolution(coef, cutpoints, terms, iteration, warnings)
    warnings = [f"The cumulative link did not converge in {max_iter} steps."]
    return LinkSolution(coef, cutpoints, terms, max_iter, warnings)


def _solve_newton_system(hessian: Array, gradient: Array) -> Array:
    """Solve `hessian @ x = gradient`, where duplicate or constant features make it singular."""
    if len(hessian) <= _MAX_LEAST_SQUARES_SIZE:
        return np.linalg.lstsq(hessian, gradient, rcond=1e-13)[0]
    # A tiny ridge makes the matrix invertible, even if most of its diagonal is zero.
    ridge = 1e-11 * np.median(np.diag(hessian)) + 1e-300
    return np.linalg.solve(hessian + ridge * np.eye(len(hessian)), gradient)
