"""The RBF kernel: sums over support vectors, and the driver of the SMO kernel."""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.engine.tiles import split_into_slices
from rankmi.core.kernels.smo import DualSolution, KernelCache, run_smo_steps

_CACHE_BYTES = 400_000_000


def compute_kernel_sums(X: Array, support: Array, weights: Array, gamma: float) -> Array:
    """k(X, support) @ weights, a block of rows at a time."""
    out = np.zeros((len(X), *weights.shape[1:]))
    if len(support):
        centre = support.mean(axis=0)  # squares of large values would swallow small distances
        X = X - centre
        support = support - centre
        lengths = (support**2).sum(axis=1)
        for rows in split_into_slices(len(X), max(500_000 // len(support), 1)):
            squares = (X[rows] ** 2).sum(axis=1)[:, None] + lengths - 2 * X[rows] @ support.T
            out[rows] = np.exp(-gamma * squares.clip(min=0)) @ weights
    return out


def solve_rbf(
    X: Array,
    classes: Array,
    cost: Array,
    gamma: float,
    tolerance: float,
    most: int,
    start: DualSolution | None,
) -> tuple[DualSolution, int, bool]:
    """For rows sorted by class: the dual solution, the steps taken, and whether it converged."""
    n = len(X)
    count = classes[-1]
    if start is None:
        dual = DualSolution(np.zeros((2, n)), np.zeros(count), np.zeros(n), np.zeros(count))
    else:
        beta = start.coefficients.sum(axis=0)
        dual = start._replace(scores=compute_kernel_sums(X, X[beta != 0], beta[beta != 0], gamma))
    slots = max(min(_CACHE_BYTES // (8 * n), n), 2)
    cache = KernelCache(
        points=np.array(X.T, order="C"),
        gamma=gamma,
        values=np.empty((slots, n)),
        row_to_slot=np.full(n, -1),
        slot_to_row=np.full(slots, -1),
        is_recent=np.zeros(slots, bool),
        clock_hand=np.zeros(1, np.int64),
    )
    bounds = np.searchsorted(classes, np.arange(count + 2))
    # Ctrl-C acts between calls
    steps = 0
    at_once = max(100_000_000 // (n * (X.shape[1] + 30)), 1)
    while steps < most:
        asked = min(at_once, most - steps)
        taken = run_smo_steps(dual, cache, np.array(cost), bounds, float(tolerance), asked)
        steps += taken
        if taken < asked:
            return dual, steps + 1, True
    np.maximum.accumulate(dual.thresholds, out=dual.thresholds)
    return dual, steps, False
