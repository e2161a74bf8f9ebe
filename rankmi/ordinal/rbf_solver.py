"""Solve SVOR with the RBF kernel, and evaluate the function that it learns.

The kernel is k(x, y) = exp(-gamma |x - y|²), and a row's score is a weighted sum of its kernel
values with the support vectors. The weights solve the dual problem, by sequential minimal
optimisation (SMO). The compiled SMO steps are in `rankmi.core.kernels.smo`; this module sets up
their arrays and runs them in batches.
"""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.engine.tiles import split_into_slices
from rankmi.core.kernels.smo import DualSolution, KernelCache, run_smo_steps

# The memory for cached rows of the kernel matrix.
_CACHE_BYTES = 400_000_000
# The number of kernel values that `compute_kernel_sums` holds at once.
_BLOCK_SIZE = 500_000
# Compiled code ignores Ctrl-C, so it returns to Python after about this many operations.
_OPERATIONS_PER_BATCH = 100_000_000
# For each row, an SMO step costs one operation for each feature, and about this many besides.
_OVERHEAD_PER_ROW = 30


def compute_kernel_sums(X: Array, support_vectors: Array, weights: Array, gamma: float) -> Array:
    """Return `k(X, support_vectors) @ weights`, without forming the whole kernel matrix.

    `weights` has shape (n_support,) or (n_support, m), and the result (n_rows,) or (n_rows, m).
    """
    sums = np.zeros((len(X), *weights.shape[1:]))
    if len(support_vectors) == 0:
        return sums
    # Distances come from |x|² + |y|² - 2 x . y, where large values would swamp small differences.
    centre = support_vectors.mean(axis=0)
    X = X - centre
    support_vectors = support_vectors - centre
    support_squares = (support_vectors**2).sum(axis=1)
    rows_per_block = max(_BLOCK_SIZE // len(support_vectors), 1)
    for rows in split_into_slices(len(X), rows_per_block):
        row_squares = (X[rows] ** 2).sum(axis=1)[:, None]
        squared_distances = row_squares + support_squares - 2 * X[rows] @ support_vectors.T
        sums[rows] = np.exp(-gamma * squared_distances.clip(min=0)) @ weights
    return sums


def solve_rbf(
    X: Array,
    classes: Array,
    cost: Array,
    gamma: float,
    tolerance: float,
    max_iter: int,
    warm_start: DualSolution | None,
) -> tuple[DualSolution, int, bool]:
    """Return SVOR's dual solution, the number of SMO iterations, and whether they converged.

    X has shape (n_rows, n_features), and its rows must be sorted by class. `warm_start` is a
    solution for the same classes and costs, whose arrays are reused and overwritten.
    """
    n_rows, n_features = X.shape
    n_thresholds = classes[-1]
    if warm_start is None:
        dual = DualSolution(
            coefficients=np.zeros((2, n_rows)),
            order_multipliers=np.zeros(n_thresholds),
            scores=np.zeros(n_rows),
            thresholds=np.zeros(n_thresholds),
        )
    else:
        # The rows may have moved since that solution, so their scores are computed again.
        dual_coef = warm_start.coefficients.sum(axis=0)
        is_support = dual_coef != 0
        scores = compute_kernel_sums(X, X[is_support], dual_coef[is_support], gamma)
        dual = warm_start._replace(scores=scores)

    cache = _create_kernel_cache(X, gamma)
    class_starts = np.searchsorted(classes, np.arange(n_thresholds + 2))
    batch_size = max(_OPERATIONS_PER_BATCH // (n_rows * (n_features + _OVERHEAD_PER_ROW)), 1)
    n_steps = 0
    while n_steps < max_iter:
        n_allowed = min(batch_size, max_iter - n_steps)
        n_taken = run_smo_steps(
            dual, cache, np.array(cost), class_starts, float(tolerance), n_allowed
        )
        n_steps += n_taken
        if n_taken < n_allowed:
            return dual, n_steps + 1, True  # The iteration that found convergence also counts.
    # Before convergence the thresholds may be out of order, and prediction needs them sorted.
    np.maximum.accumulate(dual.thresholds, out=dual.thresholds)
    return dual, n_steps, False


def _create_kernel_cache(X: Array, gamma: float) -> KernelCache:
    """Return an empty cache of kernel rows. It holds at least the two that one SMO step needs."""
    n_rows = len(X)
    bytes_per_slot = 8 * n_rows
    n_slots = max(min(_CACHE_BYTES // bytes_per_slot, n_rows), 2)
    return KernelCache(
        points=np.array(X.T, order="C"),
        gamma=gamma,
        values=np.empty((n_slots, n_rows)),
        row_to_slot=np.full(n_rows, -1),
        slot_to_row=np.full(n_slots, -1),
        is_recent=np.zeros(n_slots, bool),
        clock_hand=np.zeros(1, np.int64),
    )
