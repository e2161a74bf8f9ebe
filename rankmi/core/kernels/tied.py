"""The general RMI route, which accepts any ties and missing values.

For columns u and v with n shared rows, RMI needs four overlaps for each row. GL is the number of
rows that are at least as high (G) in u and at most as high (L) in v, and GG, LL and LG follow the
same pattern.

Each column's ties are broken by the other column. Let p be a row's position when the rows are
sorted by (u, v), and q its position when they are sorted by (v, u). Let c be the number of rows
that come before it in both orders, which `counter.count_smaller` finds for all rows at once. Rows
that are equal in both columns form one cell of the contingency table. Then

    GG = n - p - q + c + (earlier rows in the same cell)
    LL = c + 1 + (later rows in the same cell)
    GL = (rows at most as high in v) - c + (earlier rows with the same u)
    LG = (rows at most as high in u) - c + (earlier rows with the same v)

Only the first sort jumps about in arrays as long as the table. Every later pass reads its arrays in
order, and looks up tables with one entry for each level, so a long table causes few cache misses.
No pass has a branch that depends on the data, so the size of the tie groups does not matter either.
"""

import math

import numpy as np

from rankmi.arrays import Array
from rankmi.core.kernels.bounds import find_level_bounds
from rankmi.core.kernels.columns import RankedColumns, build_log_table
from rankmi.core.kernels.counter import PADDING, allocate_counter, count_smaller
from rankmi.core.kernels.jit import helper, kernel, signed, unsigned
from rankmi.core.kernels.lanes import (
    broadcast,
    extract_exponents,
    load,
    look_up,
    multiply_lanes,
    running_max,
    store,
    to_float,
    where_less,
)
from rankmi.core.kernels.sums import (
    GG,
    GL,
    LG,
    LL,
    LOG_2,
    MAX_FACTORS,
    convert_sums_to_rmi,
    sum_marginal_logs,
)

_N_LANES = 8
_LANE_INDICES = np.arange(_N_LANES, dtype=np.int32)
_ROWS_PER_PRODUCT = _N_LANES * MAX_FACTORS


def run_route(
    left: RankedColumns,
    right: RankedColumns,
    pairs: Array,
    assigned: Array,
    level_sizes: tuple[Array, Array],
    out: Array,
) -> None:
    """Fill `out`, of shape (5, n_pairs), for the assigned pairs.

    The package's docstring describes the arguments.
    """
    # numpy asks the system for huge pages, which numba does not. They speed up scattered writes.
    buffers = np.empty((7, left.n_rows + 2 * PADDING), np.int32)
    logs = build_log_table(left.n_rows)
    compute_rmi_tied(left, right, pairs, assigned, logs, level_sizes, buffers, out)


@helper
def _list_sorted_codes(bounds: Array, n_levels: int, sorted_codes: Array) -> None:
    """Write each level's code at its positions, and the code `n_levels` in the padding."""
    for level in range(unsigned(n_levels)):
        # A store may run past the end of its level, where the next levels overwrite it.
        codes = broadcast(np.int32(level), _N_LANES)
        position, end = unsigned(bounds[level]), unsigned(bounds[level + unsigned(1)])
        store(sorted_codes, position, codes)
        while position + unsigned(_N_LANES) < end:
            position += unsigned(_N_LANES)
            store(sorted_codes, position, codes)
    store(sorted_codes, unsigned(bounds[n_levels]), broadcast(np.int32(n_levels), PADDING))


@helper
def _sort_by_u(
    u: Array, order_v: Array, sorted_v: Array, next_free: Array, scratch: Array, v_in_order: Array
) -> None:
    """List the codes of v in the order (u, v), by a counting sort on u that follows `order_v`."""
    # The scattered reads have a loop of their own, so that many of them wait for memory at once.
    for i in range(unsigned(len(order_v))):
        scratch[i] = u[unsigned(order_v[i])]
    for i in range(unsigned(len(order_v))):
        code = unsigned(scratch[i])
        position = unsigned(next_free[code])
        next_free[code] = position + unsigned(1)
        v_in_order[position] = sorted_v[i]


@helper
def _sum_log_overlaps(
    u: Array,
    v: Array,
    positions_v: Array,
    n_smaller: Array,
    n: int,
    bounds_u: Array,
    bounds_v: Array,
    out: Array,
    pair: int,
) -> None:
    """Put the four sums of ln(overlap) in `out[:4, pair]`.

    At index p, `u` and `v` hold the row's codes, `positions_v` holds q and `n_smaller` holds c.
    Logarithms are slow, so the overlaps are multiplied, and their binary exponents are moved into
    an integer before the products can overflow. Lanes past the last row are multiplied by 1.
    """
    zeros = broadcast(np.int32(0), _N_LANES)
    ones = broadcast(np.int32(1), _N_LANES)
    n_vector = broadcast(np.int32(n), _N_LANES)
    lane_indices = load(_LANE_INDICES, unsigned(0), _N_LANES)
    ends_u, ends_v = bounds_u[1:], bounds_v[1:]
    gg = ll = gl = lg = to_float(ones)
    exponent_gg = exponent_ll = exponent_gl = exponent_lg = 0

    # The forward pass finds the first position of each row's cell.
    cell_start = zeros
    for start in range(0, n, _ROWS_PER_PRODUCT):
        for first in range(start, min(start + _ROWS_PER_PRODUCT, n), _N_LANES):
            i = unsigned(first)
            before = i - unsigned(1)  # The arrays are padded in front too.
            p = broadcast(np.int32(first), _N_LANES) + lane_indices
            q = load(positions_v, i, _N_LANES)
            c = load(n_smaller, i, _N_LANES)
            starts = where_less(load(u, before, _N_LANES), load(u, i, _N_LANES), p, zeros)
            starts = where_less(load(v, before, _N_LANES), load(v, i, _N_LANES), p, starts)
            cell_start = running_max(starts, cell_start, 1)
            overlap_gg = n_vector - cell_start - q + c
            overlap_gl = look_up(ends_v, v, i, _N_LANES) - c + p - look_up(bounds_u, u, i, _N_LANES)
            overlap_lg = look_up(ends_u, u, i, _N_LANES) - c + q - look_up(bounds_v, v, i, _N_LANES)
            gg = gg * to_float(where_less(p, n_vector, overlap_gg, ones))
            gl = gl * to_float(where_less(p, n_vector, overlap_gl, ones))
            lg = lg * to_float(where_less(p, n_vector, overlap_lg, ones))
        gg, exponent_gg = extract_exponents(gg, exponent_gg)
        gl, exponent_gl = extract_exponents(gl, exponent_gl)
        lg, exponent_lg = extract_exponents(lg, exponent_lg)

    # The backward pass finds the last position of each row's cell, as a distance from the end.
    cell_distance = zeros
    for start in range((n - 1) // _N_LANES * _N_LANES, -1, -_ROWS_PER_PRODUCT):
        for first in range(start, max(start - _ROWS_PER_PRODUCT, -1), -_N_LANES):
            i = unsigned(first)
            after = i + unsigned(1)
            distance = broadcast(np.int32(n - first), _N_LANES) - lane_indices
            c = load(n_smaller, i, _N_LANES)
            ends = where_less(load(u, i, _N_LANES), load(u, after, _N_LANES), distance, zeros)
            ends = where_less(load(v, i, _N_LANES), load(v, after, _N_LANES), distance, ends)
            cell_distance = running_max(ends, cell_distance, -1)
            overlap_ll = c + ones + distance - cell_distance
            ll = ll * to_float(where_less(zeros, distance, overlap_ll, ones))
        ll, exponent_ll = extract_exponents(ll, exponent_ll)

    out[GG, pair] = math.log(multiply_lanes(gg)) + exponent_gg * LOG_2
    out[LL, pair] = math.log(multiply_lanes(ll)) + exponent_ll * LOG_2
    out[GL, pair] = math.log(multiply_lanes(gl)) + exponent_gl * LOG_2
    out[LG, pair] = math.log(multiply_lanes(lg)) + exponent_lg * LOG_2


@kernel
def compute_rmi_tied(
    left: RankedColumns,
    right: RankedColumns,
    pairs: Array,
    assigned: Array,
    logs: Array,
    level_sizes: tuple[Array, Array],
    buffers: Array,
    out: Array,
) -> None:
    """Do the work of `run_route`, with the arrays that it has prepared."""
    n_rows = left.codes.shape[1]
    counter = allocate_counter(n_rows)
    bounds_u, bounds_v, next_free = buffers[0], buffers[1], buffers[2]
    sorted_codes, v_in_order = buffers[3, PADDING:], buffers[4, PADDING:]
    positions_v, n_smaller = buffers[5], buffers[6]
    for pair in assigned:
        column_u, column_v = pairs[0, pair], pairs[1, pair]
        u, v = left.codes[column_u], right.codes[column_v]
        order_u, order_v = left.order[column_u], right.order[column_v]
        n_levels_u, n_levels_v = left.n_levels[column_u], right.n_levels[column_v]
        n_valid_u, n_valid_v = left.n_valid[column_u], right.n_valid[column_v]
        sizes_u, sizes_v = level_sizes[0][column_u], level_sizes[1][column_v]

        # The first sort visits every row that has v, so its codes are listed with none left out.
        find_level_bounds(v, order_v, n_levels_v, sizes_v, order_u[:0], bounds_v)
        _list_sorted_codes(bounds_v, n_levels_v, sorted_codes)
        if n_valid_u < n_rows:
            find_level_bounds(v, order_v, n_levels_v, sizes_v, order_u[n_valid_u:], bounds_v)
        find_level_bounds(u, order_u, n_levels_u, sizes_u, order_v[n_valid_v:], bounds_u)
        n = signed(bounds_u[n_levels_u])

        # Sort the rows by (u, v). Those in which u is missing land after the n shared rows.
        for level in range(unsigned(n_levels_u + 1)):
            next_free[level] = bounds_u[level]
        _sort_by_u(u, order_v[:n_valid_v], sorted_codes, next_free, positions_v, v_in_order)
        # The padding is used to look up bounds too, so it must hold a valid code.
        store(v_in_order, unsigned(n), broadcast(np.int32(0), PADDING))
        _list_sorted_codes(bounds_u, n_levels_u, sorted_codes)

        # A second counting sort, on v, gives each of those rows its position in the order (v, u).
        for level in range(unsigned(n_levels_v)):
            next_free[level] = bounds_v[level]
        for i in range(unsigned(n)):
            code = unsigned(v_in_order[i])
            position = next_free[code]
            next_free[code] = position + 1
            positions_v[i] = position
        count_smaller(positions_v, n, counter, n_smaller)

        _sum_log_overlaps(
            sorted_codes, v_in_order, positions_v, n_smaller, n, bounds_u, bounds_v, out, pair
        )
        marginals_u = sum_marginal_logs(bounds_u, n_levels_u, logs)
        marginals_v = sum_marginal_logs(bounds_v, n_levels_v, logs)
        convert_sums_to_rmi(out, pair, n, marginals_u, marginals_v)
