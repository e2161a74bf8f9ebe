"""Sequential minimal optimisation (SMO) for support vector ordinal regression with the RBF kernel.

The model scores a point x by f(x) = sum of beta_i K(x_i, x), where K(x, z) = exp(-gamma |x - z|²).
Threshold t separates class t from class t + 1, and the thresholds must be in increasing order.

The rows are sorted by class, and class k spans `class_bounds[k]:class_bounds[k + 1]`. Each row has
one dual variable for each threshold next to its class, and beta is the sum of the two:

- On side 0 of threshold t lie the rows of class t. Their variables are in [-cost, 0], and their
  margin value is f + 1.
- On side 1 lie the rows of class t + 1. Their variables are in [0, cost], and their margin value
  is f - 1.

At the optimum, a threshold is at most the margin value of every variable that can still rise, and
at least that of every variable that can still fall. Each step does the following:

1. It finds those upper and lower bounds for every threshold, and tightens them by the order of the
   thresholds. It stops if no lower bound exceeds its upper bound by more than the tolerance.
2. At the threshold with the worst violation, it takes the variable p that set the upper bound.
3. Among the variables that can fall, it takes the partner q that promises the largest gain in the
   objective, which is violation² / curvature.
4. It raises p and lowers q by the same amount, as far as their limits allow, and updates f.
"""

import math
from typing import NamedTuple

import numpy as np

from rankmi.arrays import Array
from rankmi.core.kernels.jit import allocator, helper, kernel, signed, unsigned

# A variable this close to a limit, relative to the largest cost, counts as being at the limit.
# Otherwise rounding errors can stall the solver.
_RELATIVE_SLACK = 1e-12
_MIN_CURVATURE = 1e-12  # Two identical rows have zero curvature, which cannot be divided by.
_NO_ROW = -2  # This matches no slot of the cache, not even an empty one, which holds -1.


class DualSolution(NamedTuple):
    """The state of the solver, which `run_smo_steps` updates.

    Attributes
    ----------
    coefficients : float array of shape (2, n_rows)
        Each row's dual variable on side 0 of the threshold above it, and on side 1 of that below.
    order_multipliers : float array of shape (n_thresholds,)
        The Lagrange multiplier that keeps each threshold at or below the next one. Where it is
        positive, the two thresholds are equal.
    scores : float array of shape (n_rows,)
        The value of f at each row.
    thresholds : float array of shape (n_thresholds,)
        The midpoint of each threshold's lower and upper bounds.
    """

    coefficients: Array
    order_multipliers: Array
    scores: Array
    thresholds: Array


class KernelCache(NamedTuple):
    """Recently used rows of the kernel matrix K, which are evicted by the clock algorithm.

    Attributes
    ----------
    points : float array of shape (n_features, n_rows)
        The training rows, transposed.
    gamma : float
        The parameter of the RBF kernel.
    values : float array of shape (n_slots, n_rows)
        The cached rows of K.
    row_to_slot : int64 array of shape (n_rows,)
        The slot that holds each row, or -1.
    slot_to_row : int64 array of shape (n_slots,)
        The row that each slot holds, or -1.
    is_recent : bool array of shape (n_slots,)
        Whether each slot has been used since the clock hand last passed it.
    clock_hand : int64 array of shape (1,)
        The next slot to consider for eviction.
    """

    points: Array
    gamma: float
    values: Array
    row_to_slot: Array
    slot_to_row: Array
    is_recent: Array
    clock_hand: Array


@allocator
def _fetch_kernel_row(cache: KernelCache, row: int, pinned_row: int) -> Array:
    """Return one row of K, of shape (n_rows,), without evicting `pinned_row` from the cache."""
    slot = cache.row_to_slot[row]
    if slot < 0:
        # Advance the hand to a slot that has not been used recently, and take it over.
        slot = cache.clock_hand[0]
        while cache.is_recent[slot] or cache.slot_to_row[slot] == pinned_row:
            cache.is_recent[slot] = False
            slot = (slot + 1) % len(cache.is_recent)
        cache.clock_hand[0] = (slot + 1) % len(cache.is_recent)
        if cache.slot_to_row[slot] >= 0:
            cache.row_to_slot[cache.slot_to_row[slot]] = -1
        cache.row_to_slot[row] = slot
        cache.slot_to_row[slot] = row

        # Sum the squared distances in the slot, and then convert them to kernel values.
        out = cache.values[slot]
        out[:] = 0.0
        for feature in range(len(cache.points)):
            values = cache.points[feature]
            row_value = cache.points[feature, row]
            for i in range(unsigned(len(out))):
                out[i] += (values[i] - row_value) ** 2
        for i in range(unsigned(len(out))):
            out[i] = math.exp(-cache.gamma * out[i])
    cache.is_recent[slot] = True
    return cache.values[slot]


@kernel
def run_smo_steps(
    dual: DualSolution,
    cache: KernelCache,
    cost: Array,
    class_bounds: Array,
    tolerance: float,
    max_steps: int,
) -> int:
    """Improve `dual` by up to `max_steps` steps, and return the number of steps taken.

    Fewer than `max_steps` means that the solver has converged. `cost` has shape (n_rows,), and
    `class_bounds` has shape (n_classes + 1,).
    """
    coefficients, multipliers, scores = dual.coefficients, dual.order_multipliers, dual.scores
    n_thresholds = len(multipliers)
    slack = _RELATIVE_SLACK * cost.max()
    upper, lower = np.empty(n_thresholds), np.empty(n_thresholds)
    # For each upper bound, this holds the threshold, side and row of the variable that set it.
    upper_source = np.zeros((n_thresholds, 3), np.int64)
    for step in range(max_steps):
        # Step 1: bound each threshold, and test for convergence.
        for t in range(n_thresholds):
            upper_bound, lower_bound = math.inf, -math.inf
            for side in range(2):
                sign = 2.0 * side - 1
                variables = coefficients[side]
                start, end = class_bounds[t + side], class_bounds[t + side + 1]
                for i in range(unsigned(start), unsigned(end)):
                    margin_value = scores[i] - sign
                    limit = side * cost[i]  # The variable lies in [limit - cost, limit].
                    if (margin_value < upper_bound) & (variables[i] < limit - slack):
                        upper_bound = margin_value
                        upper_source[t, 0], upper_source[t, 1], upper_source[t, 2] = t, side, i
                    if (margin_value > lower_bound) & (variables[i] > limit - cost[i] + slack):
                        lower_bound = margin_value
            upper[t], lower[t] = upper_bound, lower_bound
        _propagate_bounds(upper, lower, upper_source, multipliers, slack)
        worst = np.argmax(lower - upper)
        for t in range(n_thresholds):
            dual.thresholds[t] = (lower[t] + upper[t]) / 2
        if lower[worst] - upper[worst] <= tolerance:
            return step

        # Step 2: p is the variable to raise.
        t_p, side_p, p = upper_source[worst, 0], upper_source[worst, 1], upper_source[worst, 2]

        # Step 3: q is the variable to lower. It may belong to any threshold up to that of p, or to
        # a higher one that is held equal to it.
        last_t = t_p
        while last_t < n_thresholds - 1 and multipliers[last_t] > slack:
            last_t += 1
        kernel_p = _fetch_kernel_row(cache, p, _NO_ROW)
        margin_value_p = upper[worst]
        best_gain, amount = -1.0, 0.0
        t_q, side_q, q = 0, 0, 0
        for t in range(last_t + 1):
            for side in range(2):
                sign = 2.0 * side - 1
                variables = coefficients[side]
                start, end = class_bounds[t + side], class_bounds[t + side + 1]
                for i in range(unsigned(start), unsigned(end)):
                    violation = scores[i] - sign - margin_value_p
                    curvature = max(2 - 2 * kernel_p[i], _MIN_CURVATURE)
                    can_fall = variables[i] > (side - 1) * cost[i] + slack
                    gains_more = violation * violation > best_gain * curvature
                    if gains_more & (violation > 0) & can_fall:
                        best_gain = violation * violation / curvature
                        amount = violation / curvature
                        t_q, side_q, q = t, side, signed(i)

        # Step 4: move both variables. The multipliers between their thresholds absorb the change,
        # and must not become negative.
        max_rise = side_p * cost[p] - coefficients[side_p, p]
        max_fall = coefficients[side_q, q] - (side_q - 1) * cost[q]
        amount = min(amount, max_rise, max_fall)
        for t in range(t_p, t_q):
            amount = min(amount, multipliers[t])
        coefficients[side_p, p] += amount
        coefficients[side_q, q] -= amount
        for t in range(min(t_p, t_q), max(t_p, t_q)):
            multipliers[t] += amount if t_q < t_p else -amount
        kernel_q = _fetch_kernel_row(cache, q, p)
        for i in range(unsigned(len(scores))):
            scores[i] += amount * (kernel_p[i] - kernel_q[i])
    return max_steps


@helper
def _propagate_bounds(
    upper: Array, lower: Array, upper_source: Array, multipliers: Array, slack: float
) -> None:
    """Tighten the bounds by the order of the thresholds.

    A threshold inherits the upper bounds of those above it, and the lower bounds of those below it.
    Thresholds that a positive multiplier holds equal share both bounds.
    """
    n_thresholds = len(multipliers)
    for t in range(n_thresholds - 2, -1, -1):
        _inherit_upper_bound(upper, upper_source, t, t + 1)
    for t in range(1, n_thresholds):
        lower[t] = max(lower[t], lower[t - 1])
        if multipliers[t - 1] > slack:
            _inherit_upper_bound(upper, upper_source, t, t - 1)
    for t in range(n_thresholds - 2, -1, -1):
        if multipliers[t] > slack:
            lower[t] = max(lower[t], lower[t + 1])


@helper
def _inherit_upper_bound(upper: Array, upper_source: Array, t: int, other: int) -> None:
    """Give threshold t the upper bound of threshold `other`, with its source, if it is tighter."""
    if upper[other] < upper[t]:
        upper[t] = upper[other]
        for field in range(3):
            upper_source[t, field] = upper_source[other, field]
