"""The general RMI route, which accepts any ties and missing values.

For columns u and v with n shared rows, RMI needs four overlaps for each row. GL is the number of
rows that are at least as high (G) in u and at most as high (L) in v, and GG, LL and LG follow the
same pattern.

Each column's ties are broken by the other column. Let p be a row's position when the rows are
sorted by (u, v), and q its position when they are sorted by (v, u). Let c be the number of rows
that come before it in both orders, which `counter.count_smaller` finds for all rows at once. Then

    GG = n - p - q + c
    LL = c + 1
    GL = (rows at most as high in v) - c + (earlier rows with the same u)
    LG = (rows at most as high in u) - c + (earlier rows with the same v)

Rows that are equal in both columns form one cell of the contingency table, and are adjacent in both
orders. The formula for GG holds for the first row of a cell, and that for LL holds for the last.
The other rows of the cell take the same values.
"""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.kernels.counter import allocate_counter, count_smaller
from rankmi.core.kernels.jit import kernel, signed, unsigned
from rankmi.core.kernels.sums import (
    GG,
    GL,
    LG,
    LL,
    LOG_PADDING,
    convert_sums_to_rmi,
    find_level_bounds,
    sum_logs,
    sum_marginal_logs,
)


@kernel
def compute_rmi_tied(
    left: RankedColumns,
    right: RankedColumns,
    pairs: Array,
    assigned: Array,
    logs: Array,
    out: Array,
) -> None:
    """Fill `out`, of shape (5, n_pairs), for the assigned pairs.

    The package's docstring describes the arguments.
    """
    n_rows = left.codes.shape[1]
    counter = allocate_counter(n_rows)
    buffers = np.empty((7, n_rows + LOG_PADDING), np.int32)
    bounds_u, bounds_v, next_free = buffers[0], buffers[1], buffers[2]
    u_sorted, v_sorted = buffers[3], buffers[4]
    ranks_v, smaller = buffers[5], buffers[6]  # These hold q and c at index p.
    overlaps = np.empty((4, n_rows + LOG_PADDING), np.int32)
    gg, ll, gl, lg = overlaps[GG], overlaps[LL], overlaps[GL], overlaps[LG]
    for pair in assigned:
        column_u, column_v = pairs[0, pair], pairs[1, pair]
        u, v = left.codes[column_u], right.codes[column_v]
        n_levels_u, n_levels_v = left.n_levels[column_u], right.n_levels[column_v]
        find_level_bounds(u, n_levels_u, v, n_levels_v, bounds_u)
        find_level_bounds(v, n_levels_v, u, n_levels_u, bounds_v)
        n = signed(bounds_u[n_levels_u])

        # Sort the rows by (u, v), with a counting sort on u that visits them in the order of v.
        # Rows in which u is missing land after the n shared rows.
        for level in range(unsigned(n_levels_u + 1)):
            next_free[level] = bounds_u[level]
        order_v = right.order[column_v]
        for i in range(unsigned(right.n_valid[column_v])):
            row = unsigned(order_v[i])
            code = unsigned(u[row])
            position = unsigned(next_free[code])
            next_free[code] += 1
            u_sorted[position], v_sorted[position] = code, v[row]

        # A second counting sort, on v, gives each of those rows its position in the order (v, u).
        for level in range(unsigned(n_levels_v)):
            next_free[level] = bounds_v[level]
        for i in range(unsigned(n)):
            code = unsigned(v_sorted[i])
            ranks_v[i] = next_free[code]
            next_free[code] += 1
        count_smaller(ranks_v, n, counter, smaller)

        # The forward pass finds GL and LG, and takes GG from the first row of each cell.
        overlap = 0
        previous_cell = -1
        for i in range(unsigned(n)):
            p, q, c = signed(i), ranks_v[i], smaller[i]
            code_u, code_v = unsigned(u_sorted[i]), unsigned(v_sorted[i])
            cell = signed(code_u << unsigned(32) | code_v)
            overlap = overlap if cell == previous_cell else n - p - q + c
            gg[i] = overlap
            gl[i] = bounds_v[code_v + unsigned(1)] - c + p - bounds_u[code_u]
            lg[i] = bounds_u[code_u + unsigned(1)] - c + q - bounds_v[code_v]
            previous_cell = cell

        # The backward pass takes LL from the last row of each cell.
        previous_cell = -1
        for offset in range(unsigned(n)):
            i = unsigned(n - 1) - offset
            cell = signed(unsigned(u_sorted[i]) << unsigned(32) | unsigned(v_sorted[i]))
            overlap = overlap if cell == previous_cell else smaller[i] + 1
            ll[i] = overlap
            previous_cell = cell

        for orientation in range(4):
            out[orientation, pair] = sum_logs(overlaps[orientation], n)
        marginals_u = sum_marginal_logs(bounds_u, n_levels_u, logs)
        marginals_v = sum_marginal_logs(bounds_v, n_levels_v, logs)
        convert_sums_to_rmi(out, pair, n, marginals_u, marginals_v)
