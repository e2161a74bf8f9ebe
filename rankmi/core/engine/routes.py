"""Each pair goes to the fastest kernel that suits it. That depends on the tile alone."""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.engine import direct
from rankmi.core.kernels import contingency, levels, short
from rankmi.core.kernels.columns import RankedColumns, build_log_table
from rankmi.core.kernels.sums import GL, LG
from rankmi.core.kernels.tied import compute_rmi_tied
from rankmi.core.kernels.untied import break_ties, compute_rmi_untied

# Rows times pairs. Less takes a more general route a millisecond, and a special one seconds to
# compile.
_WORTH_A_ROUTE = 100_000
_MOST_TIED_SHARE = 1 / 16  # of a column's rows
_MOST_MENDING = 3  # for each row of a pair


def compute_rmi_orientations(left: RankedColumns, right: RankedColumns, pairs: Array) -> Array:
    """GG, LL, GL, LG and the number of shared rows, as an array (5, pairs)."""
    left = left.as_writable()
    right = right.as_writable()
    rows = left.n_rows
    out = np.empty((5, pairs.shape[1]))
    logs = build_log_table(rows)
    if direct.is_small(left, right):
        direct.compute_rmi_direct(left, right, pairs, out)
        return out
    if rows <= short.MAX_SHORT_ROWS:
        short.compute_rmi_short(left, right, pairs, logs, out)
        return out
    waiting = np.ones(pairs.shape[1], bool)

    def claim(suits: Array, least: int = _WORTH_A_ROUTE) -> Array:
        claimed = np.flatnonzero(waiting & suits)
        if rows * len(claimed) < least:
            return claimed[:0]
        waiting[claimed] = False
        return claimed

    levels_u = left.n_levels[pairs[0]]
    levels_v = right.n_levels[pairs[1]]
    if len(claimed := claim(np.maximum(levels_u, levels_v) <= contingency.MAX_BITSET_LEVELS)):
        contingency.compute_rmi_bitset(left, right, pairs, claimed, logs, out)
    if len(
        claimed := claim((levels_u + 1) * (levels_v + 1) <= contingency.MAX_CELLS_PER_ROW * rows)
    ):
        contingency.compute_rmi_tabulated(left, right, pairs, claimed, logs, out)

    few_u, few_v = (c.n_valid - c.n_levels <= _MOST_TIED_SHARE * rows for c in (left, right))
    have_few_ties = waiting & few_u[pairs[0]] & few_v[pairs[1]]
    least = _WORTH_A_ROUTE if rows <= levels.MAX_LEVELS else 1  # else no route is more general
    if rows * have_few_ties.sum() >= least:
        broken = break_ties(left, few_u), break_ties(right, few_v)
        mending = broken[0].correction_costs[pairs[0]] + broken[1].correction_costs[pairs[1]]
        if len(claimed := claim(have_few_ties & (mending <= _MOST_MENDING * rows), least)):
            compute_rmi_untied(left, right, pairs, claimed, logs, broken, out)

    if len(claimed := claim(np.minimum(levels_u, levels_v) <= levels.MAX_LEVELS, 1)):
        _by_levels(left, right, pairs, claimed, out)
    if waiting.any():
        compute_rmi_tied(left, right, pairs, np.flatnonzero(waiting), logs, out)
    return out


def _by_levels(
    left: RankedColumns, right: RankedColumns, pairs: Array, own: Array, out: Array
) -> None:
    """The kernel stumbles at the end of each level, so it walks the column of fewer if it can."""
    logs = build_log_table(left.n_rows)
    steps = levels.build_increments(left.n_rows)
    levels_u = left.n_levels[pairs[0, own]]
    levels_v = right.n_levels[pairs[1, own]]
    either_fits = np.maximum(levels_u, levels_v) <= levels.MAX_LEVELS
    walks_u = either_fits == (levels_u <= levels_v)
    if walks_u.any():
        levels.compute_rmi_levels(left, right, pairs, own[walks_u], logs, steps, out)
    turned = own[~walks_u]
    turned = turned[np.argsort(pairs[1, turned], kind="stable")]
    if len(turned):
        levels.compute_rmi_levels(right, left, pairs[::-1].copy(), turned, logs, steps, out)
        out[GL, turned], out[LG, turned] = out[LG, turned], out[GL, turned]
