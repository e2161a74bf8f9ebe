"""Sequential minimal optimisation of SVOR's dual with the RBF kernel.

Rows are sorted by class; class k spans `bounds[k]:bounds[k + 1]`. Threshold t has two runs of
variables: `u[0]` of class t, in [-cost, 0], and `u[1]` of class t + 1, in [0, cost].
"""

import math
from typing import NamedTuple

import numpy as np

from rankmi.arrays import Array
from rankmi.core.kernels.jit import allocator, helper, kernel, signed, unsigned


class DualSolution(NamedTuple):
    coefficients: Array  # (2, n)
    order_multipliers: Array  # for each threshold, the multiplier that keeps it below the next
    scores: Array  # f at each row
    thresholds: Array


class KernelCache(NamedTuple):
    points: Array  # (d, n)
    gamma: float
    values: Array  # (slots, n)
    row_to_slot: Array  # for each row, or -1
    slot_to_row: Array  # for each slot, or -1
    is_recent: Array  # for each slot, whether it was used since the clock hand last passed
    clock_hand: Array


@allocator
def _kernel_row(cache: KernelCache, row: int, pinned: int) -> Array:
    slot = cache.row_to_slot[row]
    if slot < 0:
        slot = cache.clock_hand[0]
        while cache.is_recent[slot] or cache.slot_to_row[slot] == pinned:
            cache.is_recent[slot] = False
            slot = (slot + 1) % len(cache.is_recent)
        cache.clock_hand[0] = (slot + 1) % len(cache.is_recent)
        if cache.slot_to_row[slot] >= 0:
            cache.row_to_slot[cache.slot_to_row[slot]] = -1
        cache.row_to_slot[row], cache.slot_to_row[slot] = slot, row
        out = cache.values[slot]
        out[:] = 0.0
        for axis in range(len(cache.points)):
            values, own = cache.points[axis], cache.points[axis, row]
            for i in range(unsigned(len(out))):
                out[i] += (values[i] - own) ** 2
        for i in range(unsigned(len(out))):
            out[i] = math.exp(-cache.gamma * out[i])
    cache.is_recent[slot] = True
    return cache.values[slot]


@kernel
def run_smo_steps(
    dual: DualSolution, cache: KernelCache, cost: Array, bounds: Array, tolerance: float, steps: int
) -> int:
    """Take up to `steps` steps. Returns how many were taken; fewer than asked means converged."""
    u, mu, scores = dual.coefficients, dual.order_multipliers, dual.scores
    count, slack = len(mu), 1e-12 * cost.max()  # without slack, rounding can stall a solve
    upper, lower = np.empty(count), np.empty(count)
    giver = np.zeros((count, 3), np.int64)  # the threshold, side and row that set `upper`
    for step in range(steps):
        for t in range(count):
            least, most = math.inf, -math.inf
            for side in range(2):
                sign, own = 2.0 * side - 1, u[side]
                for i in range(unsigned(bounds[t + side]), unsigned(bounds[t + side + 1])):
                    value, ceiling = scores[i] - sign, side * cost[i]
                    if (value < least) & (own[i] < ceiling - slack):
                        least = value
                        giver[t, 0], giver[t, 1], giver[t, 2] = t, side, i
                    if (value > most) & (own[i] > ceiling - cost[i] + slack):
                        most = value
            upper[t], lower[t] = least, most
        _spread_bounds(upper, lower, giver, mu, slack)
        worst = np.argmax(lower - upper)
        for t in range(count):
            dual.thresholds[t] = (lower[t] + upper[t]) / 2
        if lower[worst] - upper[worst] <= tolerance:
            return step

        t_p, side_p, p = giver[worst, 0], giver[worst, 1], giver[worst, 2]
        top = t_p
        while top < count - 1 and mu[top] > slack:
            top += 1
        near_p, value_p = _kernel_row(cache, p, -2), upper[worst]
        best, t_q, side_q, q, amount = -1.0, 0, 0, 0, 0.0
        for t in range(top + 1):
            for side in range(2):
                sign, own = 2.0 * side - 1, u[side]
                for i in range(unsigned(bounds[t + side]), unsigned(bounds[t + side + 1])):
                    gap, curvature = scores[i] - sign - value_p, max(2 - 2 * near_p[i], 1e-12)
                    can_fall = own[i] > (side - 1) * cost[i] + slack
                    if (gap * gap > best * curvature) & (gap > 0) & can_fall:
                        best, amount = gap * gap / curvature, gap / curvature
                        t_q, side_q, q = t, side, signed(i)

        room_p, room_q = side_p * cost[p] - u[side_p, p], u[side_q, q] - (side_q - 1) * cost[q]
        amount = min(amount, room_p, room_q)
        for t in range(t_p, t_q):
            amount = min(amount, mu[t])
        u[side_p, p] += amount
        u[side_q, q] -= amount
        for t in range(min(t_p, t_q), max(t_p, t_q)):
            mu[t] += amount if t_q < t_p else -amount
        near_q = _kernel_row(cache, q, p)
        for i in range(unsigned(len(scores))):
            scores[i] += amount * (near_p[i] - near_q[i])
    return steps


@helper
def _spread_bounds(upper: Array, lower: Array, giver: Array, mu: Array, slack: float) -> None:
    """A threshold is bounded by those above and below it, and by those that it is tied to."""
    count = len(mu)
    for t in range(count - 2, -1, -1):
        _take_lesser(upper, giver, t, t + 1)
    for t in range(1, count):
        lower[t] = max(lower[t], lower[t - 1])
        if mu[t - 1] > slack:
            _take_lesser(upper, giver, t, t - 1)
    for t in range(count - 2, -1, -1):
        if mu[t] > slack:
            lower[t] = max(lower[t], lower[t + 1])


@helper
def _take_lesser(upper: Array, giver: Array, t: int, other: int) -> None:
    if upper[other] < upper[t]:
        upper[t] = upper[other]
        for part in range(3):
            giver[t, part] = giver[other, part]
