"""Send each pair of a tile to the fastest kernel that suits it.

Each of those kernels is called a route. A pair takes the first route that accepts it:

==========  ===========================================================
direct      A tiny tile, which is computed in numpy without compiling.
short       At most 255 rows.
bitset      At most 12 levels in both columns.
tabulated   A contingency table that is small beside the number of rows.
untied      Few ties in both columns.
levels      Large tie groups in one of the columns.
tied        Any pair.
==========  ===========================================================

The choice depends on the tile alone, so results never depend on the threads or the workers.
"""

from collections.abc import Callable

import numpy as np

from rankmi.arrays import Array
from rankmi.core.engine import direct
from rankmi.core.kernels import contingency, levels, short, tied
from rankmi.core.kernels.bounds import allocate_level_sizes
from rankmi.core.kernels.columns import RankedColumns, build_log_table
from rankmi.core.kernels.sums import GL, LG, N_SHARED
from rankmi.core.kernels.untied import break_ties, compute_rmi_untied

# The least work, in rows times pairs, for which a specialised route is used. A more general route
# does less than this in a millisecond, whereas the specialised one takes seconds to compile.
_MIN_SPECIALISED_WORK = 100_000

# The untied route has two limits, both relative to the number of rows. The first is on the values
# in a column that repeat another, and the second is on the cost of a pair's tie correction.
_MAX_REPEATED_FRACTION = 1 / 16
_MAX_CORRECTION_COST_PER_ROW = 3

# A contingency table with more cells than this no longer fits in the processor's cache. It then
# pays only if it has fewer cells than a share of the rows.
_MAX_CACHED_CELLS = 100_000
_MAX_UNCACHED_CELLS_PER_ROW = 0.5

# For each tie group, the levels route mispredicts a few branches, and does work in proportion to
# the other column's levels. Beyond these limits, that costs more than the tied route does.
_MIN_MEAN_GROUP_SIZE = 8
_MAX_SWEPT_CELLS_PER_ROW = 600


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
    fewer_levels = np.minimum(n_levels_u, n_levels_v)
    more_levels = np.maximum(n_levels_u, n_levels_v)
    is_pending = np.ones(pairs.shape[1], bool)

    def assign(is_suitable: Array) -> Array:
        """Take the pending pairs that suit a route, or none if they are too little work."""
        suitable = np.flatnonzero(is_pending & is_suitable)
        if n_rows * len(suitable) < _MIN_SPECIALISED_WORK:
            return suitable[:0]
        is_pending[suitable] = False
        return suitable

    assigned = assign(more_levels <= contingency.MAX_BITSET_LEVELS)
    if len(assigned):
        contingency.compute_rmi_bitset(left, right, pairs, assigned, logs, out)

    n_cells = (n_levels_u + 1) * (n_levels_v + 1)
    max_cells = min(contingency.MAX_CELLS_PER_ROW * n_rows, _MAX_CACHED_CELLS)
    assigned = assign(n_cells <= max(max_cells, _MAX_UNCACHED_CELLS_PER_ROW * n_rows))
    if len(assigned):
        contingency.compute_rmi_tabulated(left, right, pairs, assigned, logs, out)

    few_ties_left = _has_few_ties(left)
    few_ties_right = _has_few_ties(right)
    has_few_ties = is_pending & few_ties_left[pairs[0]] & few_ties_right[pairs[1]]
    if n_rows * has_few_ties.sum() >= _MIN_SPECIALISED_WORK:
        broken_left = break_ties(left, few_ties_left)
        broken_right = break_ties(right, few_ties_right)
        costs = broken_left.correction_costs[pairs[0]] + broken_right.correction_costs[pairs[1]]
        is_cheap = costs <= _MAX_CORRECTION_COST_PER_ROW * n_rows
        assigned = assign(has_few_ties & is_cheap)
        if len(assigned):
            compute_rmi_untied(left, right, pairs, assigned, logs, (broken_left, broken_right), out)

    level_sizes = allocate_level_sizes(left), allocate_level_sizes(right)
    has_large_groups = fewer_levels * _MIN_MEAN_GROUP_SIZE <= n_rows
    fits_histogram = more_levels <= levels.MAX_LEVELS
    assigned = assign(
        has_large_groups & fits_histogram & (n_cells <= _MAX_SWEPT_CELLS_PER_ROW * n_rows)
    )
    _run_with_fewer_levels_first(levels.run_route, left, right, pairs, assigned, level_sizes, out)

    assigned = np.flatnonzero(is_pending)
    _run_with_fewer_levels_first(tied.run_route, left, right, pairs, assigned, level_sizes, out)


def _has_few_ties(columns: RankedColumns) -> Array:
    """Return a boolean array of shape (n_features,) that marks candidates for the untied route."""
    n_repeated = columns.n_valid - columns.n_levels
    return n_repeated <= _MAX_REPEATED_FRACTION * columns.n_rows


def _run_with_fewer_levels_first(
    run_route: Callable[..., None],
    left: RankedColumns,
    right: RankedColumns,
    pairs: Array,
    assigned: Array,
    level_sizes: tuple[Array, Array],
    out: Array,
) -> None:
    """Run a route that is faster if u has fewer levels than v, swapping them where it has more."""
    is_swapped = left.n_levels[pairs[0, assigned]] > right.n_levels[pairs[1, assigned]]
    if not is_swapped.all():
        run_route(left, right, pairs, assigned[~is_swapped], level_sizes, out)
    if is_swapped.any():
        swapped = assigned[is_swapped]
        run_route(right, left, pairs[::-1].copy(), swapped, level_sizes[::-1], out)
        # Swapping the columns exchanges the orientations GL and LG.
        out[GL, swapped], out[LG, swapped] = out[LG, swapped], out[GL, swapped]
