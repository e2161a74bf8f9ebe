"""The RMI route for columns with few ties or none, and any missing values.

For columns u and v with n shared rows, RMI needs four overlaps for each row. GL is the number of
rows that are at least as high (G) in u and at most as high (L) in v, and GG, LL and LG follow the
same pattern.

Let p be a row's position when the shared rows are sorted by u, and q its position when they are
sorted by v. Let c be the number of rows that come before it in both orders, which
`counter.count_smaller` finds for all rows at once. If there are no ties, then

    GG = n - p - q + c        GL = q - c + 1
    LL = c + 1                LG = p - c + 1

and each of the marginal sums, of ln |G| and of ln |L| in either column, is ln n!.

Ties are broken arbitrarily, once for each column rather than once for each pair. The formulas are
then still exact for every row that has no tie. For each tied row, a tie correction visits the rows
that it is tied with, and replaces its terms in the sums by the true ones. The cost grows with the
square of the size of a tie group, so columns with many ties take another route.
"""

import math
from typing import NamedTuple

import numpy as np

from rankmi.arrays import Array
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.kernels.counter import PADDING, allocate_aligned, allocate_counter, count_smaller
from rankmi.core.kernels.jit import helper, kernel, signed, unsigned
from rankmi.core.kernels.lanes import broadcast, extract_exponents, load, multiply_lanes, to_float
from rankmi.core.kernels.sums import GG, GL, LG, LL, LOG_2, MAX_FACTORS, convert_sums_to_rmi

_N_LANES = 8
_LANE_INDICES = np.arange(_N_LANES, dtype=np.int32)

# The fixed cost of correcting one row. The unit is one visit to a row that it is tied with.
_CORRECTION_OVERHEAD = 16


class TieBrokenColumns(NamedTuple):
    """Columns whose ties have been broken, with what the tie correction needs to restore them.

    Attributes
    ----------
    positions : uint32 array of shape (n_features, n_rows)
        Each row's position in the column's `order`. It is `n_valid` or more for a missing value.
    tied_rows : uint32 array of shape (n_features, n_rows)
        The indices of each column's tied rows, in its first `n_tied` elements.
    n_tied : int64 array of shape (n_features,)
        The number of rows that are tied with another.
    correction_costs : int64 array of shape (n_features,)
        An estimate of the work that the tie correction takes for this column, in each pair.
    """

    positions: Array
    tied_rows: Array
    n_tied: Array
    correction_costs: Array


def break_ties(columns: RankedColumns, is_needed: Array) -> TieBrokenColumns:
    """Return the columns with their ties broken.

    The result is valid only for the columns that `is_needed`, of shape (n_features,), marks.
    """
    tied_columns = np.flatnonzero(is_needed & (columns.n_levels < columns.n_valid))
    n_tied, costs = np.zeros((2, columns.n_features), np.int64)
    if len(tied_columns) == 0:
        # Without ties, the codes are already the positions, and `tied_rows` is never read.
        return TieBrokenColumns(columns.codes, columns.codes, n_tied, costs)
    result = TieBrokenColumns(columns.codes.copy(), np.empty_like(columns.codes), n_tied, costs)
    _break_ties_into(columns, tied_columns, result)
    return result


@kernel
def _break_ties_into(columns: RankedColumns, tied_columns: Array, out: TieBrokenColumns) -> None:
    """Replace the codes that `out.positions` holds at first by positions, and list the ties."""
    for column in tied_columns:
        order = columns.order[column]
        positions = out.positions[column]
        tied_rows = out.tied_rows[column]
        n_valid = columns.n_valid[column]
        group_start = 0
        group_code = -1
        # One extra step, with the impossible code -1, closes the last tie group.
        for position in range(len(order) + 1):
            code = -1
            if position < len(order):
                row = unsigned(order[position])
                code = signed(positions[row])
                positions[row] = position
            if code != group_code:
                group_size = position - group_start
                # The missing values share a code too, but they are not ties.
                if group_size > 1 and group_start < n_valid:
                    for member in range(group_start, position):
                        tied_rows[out.n_tied[column]] = order[member]
                        out.n_tied[column] += 1
                        out.correction_costs[column] += group_size + _CORRECTION_OVERHEAD
                group_start = position
                group_code = code


@helper
def _sum_log_overlaps(positions_v: Array, n_smaller: Array, n: int, out: Array, pair: int) -> None:
    """Put the four sums of ln(overlap) in `out[:4, pair]`, as if there were no ties.

    `positions_v[p]` is q and `n_smaller[p]` is c. The method is that of `sums.sum_logs`, but here
    the overlaps never leave the registers, which takes a quarter off the time for a pair.
    """
    ones = broadcast(np.int32(1), _N_LANES)
    stride = broadcast(np.int32(_N_LANES), _N_LANES)
    n_vector = broadcast(np.int32(n), _N_LANES)
    gg = ll = gl = lg = to_float(ones)
    exponent_gg = exponent_ll = exponent_gl = exponent_lg = 0
    p = load(_LANE_INDICES, unsigned(0), _N_LANES)
    n_vectorised = n - n % _N_LANES
    for start in range(0, n_vectorised, _N_LANES * MAX_FACTORS):
        for i in range(start, min(start + _N_LANES * MAX_FACTORS, n_vectorised), _N_LANES):
            q = load(positions_v, unsigned(i), _N_LANES)
            c = load(n_smaller, unsigned(i), _N_LANES)
            gg = gg * to_float(n_vector - p - q + c)
            ll = ll * to_float(c + ones)
            gl = gl * to_float(q - c + ones)
            lg = lg * to_float(p - c + ones)
            p = p + stride
        gg, exponent_gg = extract_exponents(gg, exponent_gg)
        ll, exponent_ll = extract_exponents(ll, exponent_ll)
        gl, exponent_gl = extract_exponents(gl, exponent_gl)
        lg, exponent_lg = extract_exponents(lg, exponent_lg)

    # The last few rows do not fill a vector, so they are multiplied in one at a time.
    product_gg, product_ll = multiply_lanes(gg), multiply_lanes(ll)
    product_gl, product_lg = multiply_lanes(gl), multiply_lanes(lg)
    for i in range(n_vectorised, n):
        q, c = positions_v[unsigned(i)], n_smaller[unsigned(i)]
        product_gg *= n - i - q + c
        product_ll *= c + 1
        product_gl *= q - c + 1
        product_lg *= i - c + 1
    out[GG, pair] = math.log(product_gg) + exponent_gg * LOG_2
    out[LL, pair] = math.log(product_ll) + exponent_ll * LOG_2
    out[GL, pair] = math.log(product_gl) + exponent_gl * LOG_2
    out[LG, pair] = math.log(product_lg) + exponent_lg * LOG_2


@helper
def _renumber_positions(positions: Array, dropped_rows: Array, renumbered: Array) -> None:
    """Set `renumbered[k]` to the number of positions below k that remain without `dropped_rows`."""
    for position in range(unsigned(len(renumbered))):
        renumbered[position] = 1
    for row in dropped_rows:
        renumbered[unsigned(positions[unsigned(row)])] = 0
    total = 0
    for position in range(unsigned(len(renumbered))):
        is_kept = renumbered[position]
        renumbered[position] = total
        total = total + is_kept


@helper
def _find_tie_group(codes: Array, order: Array, position: int) -> tuple[int, int]:
    """Return the start and the exclusive end of the positions that are tied with `position`."""
    code = codes[order[position]]
    start, end = position, position + 1
    while start > 0 and codes[order[start - 1]] == code:
        start -= 1
    while end < len(order) and codes[order[end]] == code:
        end += 1
    return start, end


@kernel
def compute_rmi_untied(
    left: RankedColumns,
    right: RankedColumns,
    pairs: Array,
    assigned: Array,
    logs: Array,
    tie_broken: tuple[TieBrokenColumns, TieBrokenColumns],
    out: Array,
) -> None:
    """Fill `out`, of shape (5, n_pairs), for the assigned pairs.

    `tie_broken` holds the results of `break_ties` for `left` and for `right`. The package's
    docstring describes the other arguments.
    """
    n_rows = left.codes.shape[1]
    counter = allocate_counter(n_rows)
    positions_v = allocate_aligned(n_rows + PADDING, np.int32)  # This holds q at index p.
    n_smaller = allocate_aligned(n_rows + PADDING, np.int32)  # This holds c at index p.

    # A "full" position counts all the rows, whereas p and q count only the shared rows. These maps
    # convert the former to the latter: one for u, one for v, and the identity for complete pairs.
    maps = np.empty((3, n_rows + 1), np.int32)
    for position in range(n_rows + 1):
        maps[2, position] = position

    for pair in assigned:
        column_u, column_v = pairs[0, pair], pairs[1, pair]
        order_u = left.order[column_u]
        full_positions_u = tie_broken[0].positions[column_u]
        full_positions_v = tie_broken[1].positions[column_v]
        n_valid_u, n_valid_v = left.n_valid[column_u], right.n_valid[column_v]

        # List the shared rows' positions in v, in the order of u.
        n, to_p, to_q = n_rows, maps[2], maps[2]
        if n_valid_u == n_valid_v == n_rows:
            for i in range(unsigned(n_rows)):
                positions_v[i] = full_positions_v[unsigned(order_u[i])]
        else:
            to_p, to_q = maps[0], maps[1]
            _renumber_positions(full_positions_v, order_u[n_valid_u:], to_q)
            n_kept = unsigned(0)
            for i in range(unsigned(n_valid_u)):
                position = full_positions_v[unsigned(order_u[i])]
                positions_v[n_kept] = to_q[unsigned(position)]
                to_p[i] = n_kept
                n_kept += unsigned(position < n_valid_v)  # A row without v is overwritten.
            n = to_p[n_valid_u] = signed(n_kept)

        count_smaller(positions_v, n, counter, n_smaller)
        _sum_log_overlaps(positions_v, n_smaller, n, out, pair)
        sum_g_u = sum_l_u = sum_g_v = sum_l_v = math.lgamma(n + 1.0)

        # Correct the rows that are tied in u (side 0), and then those tied only in v (side 1).
        for side in range(2):
            ties, column = tie_broken[side], pairs[side, pair]
            for row in ties.tied_rows[column, : ties.n_tied[column]]:
                full_p, full_q = signed(full_positions_u[row]), signed(full_positions_v[row])
                if full_p >= n_valid_u or full_q >= n_valid_v:  # The row is not shared.
                    continue
                start_u, end_u = _find_tie_group(left.codes[column_u], order_u, full_p)
                if side == 1 and end_u - start_u > 1:  # The row was corrected on side 0.
                    continue
                start_v, end_v = _find_tie_group(
                    right.codes[column_v], right.order[column_v], full_q
                )
                p, p_start, p_end = to_p[full_p], to_p[start_u], to_p[end_u]
                q, q_start, q_end = to_q[full_q], to_q[start_v], to_q[end_v]
                c = signed(n_smaller[p])

                # Four true counts differ from c only by rows in this row's two tie groups. Their
                # names compare u and then v: `lt_le` counts the rows that are less than this one
                # in u, and less than or equal to it in v.
                lt_lt = lt_le = le_lt = le_le = c
                for other in range(p_start, p):
                    lt_lt -= positions_v[other] < q_start
                    lt_le -= positions_v[other] < q_end
                for other in range(p, p_end):
                    le_lt += positions_v[other] < q_start
                    le_le += positions_v[other] < q_end
                for other in range(start_v, end_v):
                    is_earlier_in_u = full_positions_u[right.order[column_v, other]] < full_p
                    is_in_c = is_earlier_in_u and other < full_q
                    is_missed_by_c = is_earlier_in_u and other > full_q
                    lt_lt = lt_lt - is_in_c
                    le_lt = le_lt - is_in_c
                    lt_le = lt_le + is_missed_by_c
                    le_le = le_le + is_missed_by_c

                # In each sum, add the row's true term and remove its tie-broken term.
                out[GG, pair] += logs[n - p_start - q_start + lt_lt] - logs[n - p - q + c]
                out[LL, pair] += logs[le_le] - logs[c + 1]
                out[GL, pair] += logs[q_end - lt_le] - logs[q - c + 1]
                out[LG, pair] += logs[p_end - le_lt] - logs[p - c + 1]
                sum_g_u += logs[n - p_start] - logs[n - p]
                sum_l_u += logs[p_end] - logs[p + 1]
                sum_g_v += logs[n - q_start] - logs[n - q]
                sum_l_v += logs[q_end] - logs[q + 1]
        convert_sums_to_rmi(out, pair, n, (sum_g_u, sum_l_u), (sum_g_v, sum_l_v))
