"""Two RMI routes for columns with few levels, which need only their contingency table.

For columns u and v, RMI needs four overlaps for each row. GL is the number of shared rows that are
at least as high (G) in u and at most as high (L) in v, and GG, LL and LG follow the same pattern.

All the rows in one cell of the contingency table have the same overlaps, so the sums run over cells
instead of rows. The overlaps follow by subtraction from the cumulative table, in which
`cumulative[x, y]` counts the shared rows that are below level x of u and below level y of v.

The two routes differ in how they build that table:

- `compute_rmi_bitset` keeps, for each level of each column, a bitset of the rows at or below it.
  An entry of the table then takes one AND and one population count for every 64 rows.
- `compute_rmi_tabulated` counts the rows into the cells one by one, and then accumulates them.
"""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.kernels.counter import allocate_aligned
from rankmi.core.kernels.jit import allocator, helper, kernel, signed, unsigned
from rankmi.core.kernels.lanes import broadcast, less_than_bits, load, popcount, sum_lanes
from rankmi.core.kernels.sums import GG, GL, LG, LL, convert_sums_to_rmi, sum_marginal_logs

# With more levels than this, counting rows is as fast as bitsets on a processor without AVX-512.
MAX_BITSET_LEVELS = 12
# A table with more cells than this for each row takes longer than a route that visits the rows.
MAX_CELLS_PER_ROW = 3

_WORDS_PER_VECTOR = 8


@helper
def _compute_rmi_from_table(
    cumulative: Array, logs: Array, bounds_u: Array, out: Array, pair: int
) -> None:
    """Fill `out[:, pair]` from a cumulative table of shape (n_levels_u + 1, n_levels_v + 1).

    `bounds_u` is scratch space for the table's last column.
    """
    n_levels_u = cumulative.shape[0] - 1
    n_levels_v = cumulative.shape[1] - 1
    bounds_v = cumulative[n_levels_u]
    n = signed(cumulative[n_levels_u, n_levels_v])
    for x in range(n_levels_u + 1):
        bounds_u[x] = cumulative[x, n_levels_v]

    gg = ll = gl = lg = 0.0
    for x in range(n_levels_u):
        below_x, at_most_x = cumulative[x], cumulative[x + 1]
        for y in range(unsigned(n_levels_v)):
            next_y = y + unsigned(1)
            n_in_cell = at_most_x[next_y] - at_most_x[y] - below_x[next_y] + below_x[y]
            gg += n_in_cell * logs[unsigned(n - bounds_u[x] - bounds_v[y] + below_x[y])]
            ll += n_in_cell * logs[unsigned(at_most_x[next_y])]
            gl += n_in_cell * logs[unsigned(bounds_v[next_y] - below_x[next_y])]
            lg += n_in_cell * logs[unsigned(bounds_u[x + 1] - at_most_x[y])]
    out[GG, pair], out[LL, pair], out[GL, pair], out[LG, pair] = gg, ll, gl, lg

    marginals_u = sum_marginal_logs(bounds_u, n_levels_u, logs)
    marginals_v = sum_marginal_logs(bounds_v, n_levels_v, logs)
    convert_sums_to_rmi(out, pair, n, marginals_u, marginals_v)


@allocator
def _make_zero_table(buffer: Array, size_u: int, size_v: int) -> Array:
    """Zero the start of `buffer`, and return it as a view of shape (size_u, size_v)."""
    for cell in range(unsigned(size_u * size_v)):
        buffer[cell] = 0
    return buffer[: size_u * size_v].reshape((size_u, size_v))


@allocator
def _build_bitsets(columns: RankedColumns) -> Array:
    """Return the bitsets of the rows at or below each level: (n_features, max_levels, n_words).

    Columns with more than `MAX_BITSET_LEVELS` levels are left uninitialised.
    """
    n_features, n_rows = columns.codes.shape
    max_levels = 1
    for n_levels in columns.n_levels:
        max_levels = max(max_levels, min(n_levels, MAX_BITSET_LEVELS))
    n_words = (n_rows // (64 * _WORDS_PER_VECTOR) + 1) * _WORDS_PER_VECTOR
    shape = (n_features, max_levels, n_words)
    bitsets = allocate_aligned(shape[0] * shape[1] * shape[2], np.uint64).reshape(shape)

    for column in range(n_features):
        codes, n_levels = columns.codes[column], columns.n_levels[column]
        for level in range(n_levels if n_levels <= MAX_BITSET_LEVELS else 0):
            words, next_level = bitsets[column, level], broadcast(np.uint32(level + 1), 64)
            # Each full word takes one vector comparison. The last few rows are set one at a time.
            for word in range(n_rows // 64, len(words)):
                words[word] = 0
            for word in range(n_rows // 64):
                words[word] = less_than_bits(load(codes, unsigned(64 * word), 64), next_level)
            for row in range(n_rows - n_rows % 64, n_rows):
                words[n_rows // 64] |= unsigned(codes[row] <= level) << unsigned(row & 63)
    return bitsets


@helper
def _intersect_bitsets(bitsets_u: Array, bitsets_v: Array, cumulative: Array) -> None:
    """Fill the cumulative table, apart from its first row and column, which stay zero."""
    for x in range(1, cumulative.shape[0]):
        for y in range(1, cumulative.shape[1]):
            below_x, below_y = bitsets_u[x - 1], bitsets_v[y - 1]
            counts = broadcast(unsigned(0), _WORDS_PER_VECTOR)
            for word in range(0, len(below_x), _WORDS_PER_VECTOR):
                words_u = load(below_x, unsigned(word), _WORDS_PER_VECTOR)
                words_v = load(below_y, unsigned(word), _WORDS_PER_VECTOR)
                counts = counts + popcount(words_u & words_v)
            cumulative[x, y] = sum_lanes(counts)


@kernel
def compute_rmi_bitset(
    left: RankedColumns,
    right: RankedColumns,
    pairs: Array,
    assigned: Array,
    logs: Array,
    out: Array,
) -> None:
    """Fill `out`, of shape (5, n_pairs), for the assigned pairs.

    Their columns must have at most `MAX_BITSET_LEVELS` levels. The package's docstring describes
    the arguments.
    """
    bitsets_left = _build_bitsets(left)
    bitsets_right = _build_bitsets(right)
    buffers = np.empty((2, (MAX_BITSET_LEVELS + 1) ** 2), np.int32)
    for pair in assigned:
        column_u, column_v = pairs[0, pair], pairs[1, pair]
        size_u = left.n_levels[column_u] + 1
        size_v = right.n_levels[column_v] + 1
        cumulative = _make_zero_table(buffers[0], size_u, size_v)
        _intersect_bitsets(bitsets_left[column_u], bitsets_right[column_v], cumulative)
        _compute_rmi_from_table(cumulative, logs, buffers[1], out, pair)


@kernel
def compute_rmi_tabulated(
    left: RankedColumns,
    right: RankedColumns,
    pairs: Array,
    assigned: Array,
    logs: Array,
    out: Array,
) -> None:
    """Fill `out`, of shape (5, n_pairs), for the assigned pairs.

    For each of them, (n_levels_u + 1) * (n_levels_v + 1) must be at most `MAX_CELLS_PER_ROW` times
    the number of rows. The package's docstring describes the arguments.
    """
    n_rows = left.codes.shape[1]
    buffers = np.empty((3, MAX_CELLS_PER_ROW * n_rows), np.int32)
    flat_counts = buffers[2]
    for pair in assigned:
        column_u, column_v = pairs[0, pair], pairs[1, pair]
        u, v = left.codes[column_u], right.codes[column_v]
        size_u = left.n_levels[column_u] + 1
        size_v = right.n_levels[column_v] + 1
        counts = _make_zero_table(flat_counts, size_u, size_v)
        cumulative = _make_zero_table(buffers[0], size_u, size_v)

        # Missing values fall in the last row and column of `counts`, which are not accumulated.
        for row in range(unsigned(n_rows)):
            flat_counts[unsigned(u[row]) * unsigned(size_v) + unsigned(v[row])] += 1
        for x in range(size_u - 1):
            running_total = 0
            for y in range(unsigned(size_v - 1)):
                running_total += counts[x, y]
                next_y = y + unsigned(1)
                cumulative[x + 1, next_y] = cumulative[x, next_y] + running_total
        _compute_rmi_from_table(cumulative, logs, buffers[1], out, pair)
