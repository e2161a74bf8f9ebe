"""Solve linear SVOR by a primal-dual interior-point method.

The unknowns z are the coefficients w, followed by the thresholds b. Each row has one margin
constraint for each threshold next to its class. The problem is

    minimise    |w|² / 2 + cost . slack
    subject to  margins @ z + slack - 1 = surplus >= 0    (multipliers alpha)
                slack >= 0                                (multipliers nu)
                spacing = diff(b) >= 0                    (multipliers mu)

where a row of `margins` gives x . w - b for the threshold below a row's class, and b - x . w for
the threshold above it.

Each iteration is one step of Mehrotra's predictor-corrector method. Every variable except z is
eliminated from its linear system, so with n rows and d features a step takes O(n d²) time, and no
n x n matrix is formed.
"""

import numpy as np
from scipy.linalg import lu_factor, lu_solve

from rankmi.arrays import Array

# To stop, the solver needs a duality gap of at most this share of the objective.
_MAX_RELATIVE_DUALITY_GAP = 1e-10
# It also needs less than this share of the initial constraint violation to remain.
_MAX_INFEASIBILITY = 1e-9
# A step goes only this share of the way to the boundary, so that all variables stay positive.
_STEP_FRACTION = 0.995
# This is added to the diagonal of the scaled system, which may otherwise be singular.
_RIDGE = 1e-15
# A relative slope of the loss that is smaller than this counts as zero.
_FLAT_SLOPE = 1e-10


def solve_linear(
    X: Array, classes: Array, cost: Array, max_iter: int
) -> tuple[Array, Array, int, bool]:
    """Fit linear SVOR to X, of shape (n_rows, n_features), given each row's class and cost.

    Returns
    -------
    coef : array of shape (n_features,)
    thresholds : array of shape (n_classes - 1,)
    n_iterations : int
    converged : bool
    """
    centre = X.mean(axis=0)
    Z = X - centre
    axes = None
    if Z.shape[1] > len(Z):
        # The optimal coefficients lie in the span of the rows, which has fewer dimensions.
        axes = np.linalg.svd(Z, full_matrices=False)[2]
        Z = Z @ axes.T
    n_coef = Z.shape[1]

    margins, rows = _build_margin_constraints(Z, classes)
    solution, n_iterations, converged = _run_interior_point(margins, cost[rows], n_coef, max_iter)

    coef = solution[:n_coef] if axes is None else solution[:n_coef] @ axes
    thresholds = solution[n_coef:] + centre @ coef
    thresholds = _centre_thresholds(X @ coef, classes, cost, thresholds)
    return coef, thresholds, n_iterations, converged


def _build_margin_constraints(Z: Array, classes: Array) -> tuple[Array, Array]:
    """Return `margins`, of shape (n_margins, n_unknowns), and the row of Z behind each margin."""
    n_coef = Z.shape[1]
    n_thresholds = classes.max()
    rows_with_lower = np.flatnonzero(classes > 0)
    rows_with_upper = np.flatnonzero(classes < n_thresholds)
    rows = np.concatenate([rows_with_lower, rows_with_upper])
    threshold_indices = np.concatenate([classes[rows_with_lower] - 1, classes[rows_with_upper]])

    margins = np.zeros((len(rows), n_coef + n_thresholds))
    margins[:, :n_coef] = Z[rows]
    margins[np.arange(len(rows)), n_coef + threshold_indices] = -1
    margins[len(rows_with_lower) :] *= -1  # A score must lie below its upper threshold.
    return margins, rows


def _run_interior_point(
    margins: Array, cost: Array, n_coef: int, max_iter: int
) -> tuple[Array, int, bool]:
    """Return the optimal z, the number of iterations, and whether the method converged.

    `primal` stacks the non-negative variables surplus, slack and spacing, and `dual` stacks their
    multipliers alpha, nu and mu. At the optimum, `primal * dual` is zero in every element.
    """
    n_margins, n_unknowns = margins.shape
    n_thresholds = n_unknowns - n_coef
    is_coef = (np.arange(n_unknowns) < n_coef).astype(float)  # Only w is penalised.
    differences = np.diff(np.eye(n_unknowns)[n_coef:], axis=0)  # differences @ z is diff(b).
    sections = [n_margins, 2 * n_margins]

    # Start with w = 0, thresholds one unit apart, and all variables well above zero. The optimum
    # requires alpha + nu = cost, which holds here and is kept by every step.
    z = np.concatenate([np.zeros(n_coef), np.arange(n_thresholds) - (n_thresholds - 1) / 2])
    primal = np.concatenate([np.full(2 * n_margins, 2.0), differences @ z])
    dual = np.concatenate([cost / 2, cost / 2, np.full(n_thresholds - 1, cost.mean())])
    infeasibility = 1.0

    for iteration in range(1, max_iter + 1):
        surplus, slack, spacing = np.split(primal, sections)
        alpha, nu, mu = np.split(dual, sections)
        duality_gap = primal @ dual
        objective = is_coef @ z**2 / 2 + cost @ slack
        is_optimal = duality_gap <= _MAX_RELATIVE_DUALITY_GAP * objective
        if is_optimal and infeasibility < _MAX_INFEASIBILITY:
            return z, iteration, True

        primal_residual = margins @ z + slack - 1 - surplus
        dual_residual = alpha @ margins + mu @ differences - is_coef * z

        # Factorise the system for the step in z once, for both the predictor and the corrector.
        # `theta` is the weight of each margin in it. Scaling to a unit diagonal keeps it accurate.
        theta = 1 / (surplus / alpha + slack / nu)
        weighted_margins = margins * np.sqrt(theta)[:, None]
        spacing_block = differences.T @ (differences * (mu / spacing)[:, None])
        system = np.diag(is_coef) + weighted_margins.T @ weighted_margins + spacing_block
        scale = np.diag(system) ** -0.5
        factors = lu_factor(system * scale * scale[:, None] + _RIDGE * np.eye(n_unknowns))

        # `target` is the desired change in `primal * dual`. The predictor aims straight at zero.
        target = -primal * dual
        for is_predictor in (True, False):
            surplus_target, slack_target, spacing_target = np.split(target, sections)
            margin_target = surplus_target / alpha - slack_target / nu - primal_residual
            right_side = (
                dual_residual
                + (theta * margin_target) @ margins
                + (spacing_target / spacing) @ differences
            )
            z_step = scale * lu_solve(factors, scale * right_side)

            # Recover the steps of the eliminated variables.
            alpha_step = theta * (margin_target - margins @ z_step)
            mu_step = (spacing_target - mu * (differences @ z_step)) / spacing
            dual_step = np.concatenate([alpha_step, -alpha_step, mu_step])
            primal_step = (target - primal * dual_step) / dual

            # This is the longest step, up to 1, that makes no variable negative.
            step_size = 1 / max(1, -(primal_step / primal).min(), -(dual_step / dual).min())

            if is_predictor:
                # The less progress the predictor makes, the further the corrector keeps from the
                # boundary. It also cancels the second-order term that the predictor ignored.
                predicted_gap = (primal + step_size * primal_step) @ (dual + step_size * dual_step)
                centring = (predicted_gap / duality_gap) ** 3
                target = target + centring * duality_gap / len(primal) - primal_step * dual_step

        step_size *= _STEP_FRACTION
        z = z + step_size * z_step
        primal = primal + step_size * primal_step
        dual = dual + step_size * dual_step
        infeasibility *= 1 - step_size  # The residuals are linear, so they shrink in proportion.
    return z, max_iter, False


def _centre_thresholds(scores: Array, classes: Array, cost: Array, thresholds: Array) -> Array:
    """Return each threshold at the middle of the interval on which its loss is lowest.

    The loss is piecewise linear in a threshold, so a whole interval may be optimal. scikit-learn's
    SVC also takes the middle. If the middles are out of order, the solver's thresholds are kept.
    """
    middles = []
    for below in range(len(thresholds)):
        rows = np.flatnonzero((classes == below) | (classes == below + 1))
        # A row's hinge loss has its kink where the threshold is exactly one unit from its score.
        kinks = scores[rows] + np.where(classes[rows] == below, 1, -1)
        order = np.argsort(kinks)
        # The slope starts at minus the lower class's total cost, and each kink adds its row's cost.
        relative_slopes = cost[rows][order].cumsum() / cost[classes == below].sum() - 1
        interval_ends = np.searchsorted(relative_slopes, [-_FLAT_SLOPE, _FLAT_SLOPE])
        interval_ends = interval_ends.clip(max=len(rows) - 1)
        middles.append(kinks[order[interval_ends]].mean())
    if (np.diff(middles) >= 0).all():
        return np.array(middles)
    return np.maximum.accumulate(thresholds)
