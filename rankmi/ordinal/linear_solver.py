"""Linear SVOR by an interior-point method on the primal: O(n d²) a step, and no n x n matrix."""

import numpy as np
from scipy.linalg import lu_factor, lu_solve

from rankmi.arrays import Array

_GAP = 1e-10


def solve_linear(
    X: Array, classes: Array, cost: Array, most: int
) -> tuple[Array, Array, int, bool]:
    """Coefficients, thresholds, the steps taken, and whether they were enough."""
    centre = X.mean(axis=0)
    Z = X - centre
    axes = None
    if Z.shape[1] > len(Z):  # the coefficients lie in the span of the rows
        axes = np.linalg.svd(Z, full_matrices=False)[2]
        Z = Z @ axes.T
    width = Z.shape[1]
    count = classes.max()

    # One margin for each row and adjacent threshold: sign * (x . w - b) >= 1 - slack.
    below = np.flatnonzero(classes > 0)
    above = np.flatnonzero(classes < count)
    rows = np.concatenate([below, above])
    margins = np.zeros((len(rows), width + count))
    margins[:, :width] = Z[rows]
    margins[np.arange(len(rows)), width + np.concatenate([classes[below] - 1, classes[above]])] = -1
    margins[len(below) :] *= -1
    solution, steps, converged = _minimise(margins, cost[rows], width, most)
    coef = solution[:width] if axes is None else solution[:width] @ axes
    return (
        coef,
        _centred(X @ coef, classes, cost, solution[width:] + centre @ coef),
        steps,
        converged,
    )


def _minimise(margins: Array, cost: Array, width: int, most: int) -> tuple[Array, int, bool]:
    """Mehrotra's predictor and corrector. `primal` stacks the margins' surpluses, their slacks and
    the gaps between thresholds; `dual` stacks the multiplier of each."""
    size = len(cost)
    count = margins.shape[1] - width
    norm = (np.arange(width + count) < width).astype(float)
    order = np.diff(np.eye(width + count)[width:], axis=0)
    z = np.concatenate([np.zeros(width), np.arange(count) - (count - 1) / 2])
    primal = np.concatenate([np.full(2 * size, 2.0), order @ z])
    dual = np.concatenate([cost / 2, cost / 2, np.full(count - 1, cost.mean())])
    cuts = [size, 2 * size]
    infeasible = 1.0
    for step in range(most):
        (surplus, slack, gaps) = np.split(primal, cuts)
        (alpha, nu, mu) = np.split(dual, cuts)
        gap = primal @ dual
        if gap <= _GAP * (norm @ z**2 / 2 + cost @ slack) and infeasible < 1e-9:
            return z, step + 1, True
        shortfall = margins @ z + slack - 1 - surplus
        imbalance = alpha @ margins + mu @ order - norm * z
        theta = 1 / (surplus / alpha + slack / nu)
        rooted = margins * np.sqrt(theta)[:, None]
        system = np.diag(norm) + rooted.T @ rooted + order.T @ (order * (mu / gaps)[:, None])
        scale = np.diag(system) ** -0.5
        factors = lu_factor(system * scale * scale[:, None] + 1e-15 * np.eye(len(z)))

        aim = -primal * dual
        for corrector in (False, True):
            for_surplus, for_slack, for_gaps = np.split(aim, cuts)
            pull = for_surplus / alpha - for_slack / nu - shortfall
            right = imbalance + (theta * pull) @ margins + (for_gaps / gaps) @ order
            move = scale * lu_solve(factors, scale * right)
            alpha_move = theta * (pull - margins @ move)
            mu_move = (for_gaps - mu * (order @ move)) / gaps
            dual_move = np.concatenate([alpha_move, -alpha_move, mu_move])
            primal_move = (aim - primal * dual_move) / dual
            length = 1 / max(1, -(primal_move / primal).min(), -(dual_move / dual).min())
            if not corrector:
                left = (primal + length * primal_move) @ (dual + length * dual_move) / gap
                aim = aim + left**3 * gap / len(primal) - primal_move * dual_move
        length *= 0.995
        z = z + length * move
        primal = primal + length * primal_move
        dual = dual + length * dual_move
        infeasible *= 1 - length
    return z, most, False


def _centred(scores: Array, classes: Array, cost: Array, thresholds: Array) -> Array:
    """Where the loss is flat in a threshold, the middle of that stretch, as SVC takes it."""
    middles = []
    for t in range(len(thresholds)):
        rows = np.flatnonzero((classes == t) | (classes == t + 1))
        kinks = scores[rows] + np.where(classes[rows] == t, 1, -1)
        order = np.argsort(kinks)
        slopes = cost[rows][order].cumsum() / cost[classes == t].sum() - 1
        ends = np.searchsorted(slopes, [-1e-10, 1e-10]).clip(max=len(rows) - 1)
        middles.append(kinks[order[ends]].mean())
    return np.array(middles) if (np.diff(middles) >= 0).all() else np.maximum.accumulate(thresholds)
