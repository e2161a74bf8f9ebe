"""Send each pair of a tile to the fastest kernel that suits it.

Each of those kernels is called a route. A pair takes the first route that accepts it:

==========  ===========================================================
direct      A tiny tile, which is computed in numpy without compiling.
short       At most 255 rows.
bitset      At most 12 levels in both columns.
tabulated   A contingency table with at most three cells for each row.
untied      Few ties in both columns.
levels      At most 1,983 levels in one of the columns.
tied        Any pair.
==========  ===========================================================

The choice depends on the tile alone, so results never depend on the threads or the workers.
"""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.engine import direct
from rankmi.core.kernels import contingency, levels, short
from rankmi.core.kernels.columns import RankedColumns, build_log_table
from rankmi.core.kernels.sums import GL, LG, N_SHARED
from rankmi.core.kernels.tied import compute_rmi_tied
from rankmi.core.kernels.untied import break_ties, compute_rmi_untied

# The least work, in rows times pairs, for which a specialised route is used. A more general route
# does less than this in a millisecond, whereas the specialised one takes seconds to compile.
_MIN_SPECIALISED_WORK = 100_000

# The untied route has two limits, both relative to the number of rows. The first is on the values
# in a column that repeat another, and the second is on the cost of a pair's tie correction.
_MAX_REPEATED_FRACTION = 1 / 16
_MAX_CORRECTION_COST_PER_ROW = 3


def compute_rmi_orientations(left: RankedColumns, right: RankedColumns, pairs: Array) -> Array:
    """Return the RMI of each pair in all four orientations, as an array of shape (5, n_pairs).

    Its rows are GG, LL, GL, LG and the number of shared rows; see `rankmi.core.kernels`.
    `pairs`, of shape (2, n_pairs), holds each pair's column indices in `left` and in `right`.
    """
    left = left.as_writable()
    right = right.as_writable()
    out = np.empty((N_SHARED + 1, pairs.shape[1]))
    if direct.is_small(left, right):
        direct.compute_rmi_direct(left, right, pairs, out)
    elif left.n_rows <= short.MAX_SHORT_ROWS:
        short.compute_rmi_short(left, right, pairs, build_log_table(left.n_rows), out)
    else:
        _route_long_columns(left, right, pairs, out)
    return out


def _route_long_columns(
    left: RankedColumns, right: RankedColumns, pairs: Array, out: Array
) -> None:
    """Fill `out` by offering the pairs to each route for long columns, the fastest first."""
    n_rows = left.n_rows
    logs = build_log_table(n_rows)
    n_levels_u = left.n_levels[pairs[0]]
    n_levels_v = right.n_levels[pairs[1]]
    is_pending = np.ones(pairs.shape[1], bool)

    def assign(is_suitable: Array, min_work: int) -> Array:
        """Take the pending pairs that suit a route, or none if they are too little work."""
        suitable = np.flatnonzero(is_pending & is_suitable)
        if n_rows * len(suitable) < min_work:
            return suitable[:0]
        is_pending[suitable] = False
        return suitable

    fits_bitsets = np.maximum(n_levels_u, n_levels_v) <= contingency.MAX_BITSET_LEVELS
    assigned = assign(fits_bitsets, _MIN_SPECIALISED_WORK)
    if len(assigned):
        contingency.compute_rmi_bitset(left, right, pairs, assigned, logs, out)

    fits_table = (n_levels_u + 1) * (n_levels_v + 1) <= contingency.MAX_CELLS_PER_ROW * n_rows
    assigned = assign(fits_table, _MIN_SPECIALISED_WORK)
    if len(assigned):
        contingency.compute_rmi_tabulated(left, right, pairs, assigned, logs, out)

    few_ties_left = _has_few_ties(left)
    few_ties_right = _has_few_ties(right)
    has_few_ties = is_pending & few_ties_left[pairs[0]] & few_ties_right[pairs[1]]
    # Beyond MAX_LEVELS rows, the levels route cannot stand in for this one, so skipping this one
    # would save no compilation.
    min_work = _MIN_SPECIALISED_WORK if n_rows <= levels.MAX_LEVELS else 1
    if n_rows * has_few_ties.sum() >= min_work:
        broken_left = break_ties(left, few_ties_left)
        broken_right = break_ties(right, few_ties_right)
        costs = broken_left.correction_costs[pairs[0]] + broken_right.correction_costs[pairs[1]]
        is_cheap = costs <= _MAX_CORRECTION_COST_PER_ROW * n_rows
        assigned = assign(has_few_ties & is_cheap, min_work)
        if len(assigned):
            compute_rmi_untied(left, right, pairs, assigned, logs, (broken_left, broken_right), out)

    fits_histogram = np.minimum(n_levels_u, n_levels_v) <= levels.MAX_LEVELS
    assigned = assign(fits_histogram, min_work=1)
    if len(assigned):
        _run_levels_route(left, right, pairs, assigned, out)

    if is_pending.any():
        compute_rmi_tied(left, right, pairs, np.flatnonzero(is_pending), logs, out)


def _has_few_ties(columns: RankedColumns) -> Array:
    """Return a boolean array of shape (n_features,) that marks candidates for the untied route."""
    n_repeated = columns.n_valid - columns.n_levels
    return n_repeated <= _MAX_REPEATED_FRACTION * columns.n_rows


def _run_levels_route(
    left: RankedColumns, right: RankedColumns, pairs: Array, assigned: Array, out: Array
) -> None:
    """Run the levels route, swapping the two columns of a pair where that is needed or faster.

    The kernel sweeps through its first column, and keeps a histogram of its second. It mispredicts
    a branch at the end of each level that it sweeps, so it should sweep the column with fewer
    levels. If the other column has too many levels for the histogram, it must sweep that instead.
    """
    logs = build_log_table(left.n_rows)
    increments = levels.build_increments(left.n_rows)
    n_levels_u = left.n_levels[pairs[0, assigned]]
    n_levels_v = right.n_levels[pairs[1, assigned]]
    both_fit = np.maximum(n_levels_u, n_levels_v) <= levels.MAX_LEVELS
    sweeps_u = np.where(both_fit, n_levels_u <= n_levels_v, n_levels_u > n_levels_v)
    if sweeps_u.any():
        levels.compute_rmi_levels(left, right, pairs, assigned[sweeps_u], logs, increments, out)

    swapped = assigned[~sweeps_u]
    if len(swapped):
        # Pairs that sweep the same column should be adjacent, so that it is prepared only once.
        swapped = swapped[np.argsort(pairs[1, swapped], kind="stable")]
        levels.compute_rmi_levels(right, left, pairs[::-1].copy(), swapped, logs, increments, out)
        # Swapping the columns exchanges the orientations GL and LG.
        out[GL, swapped], out[LG, swapped] = out[LG, swapped], out[GL, swapped]
