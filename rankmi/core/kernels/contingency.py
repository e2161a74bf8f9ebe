"""Columns of few levels need only their contingency table, counted in one of two ways."""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.kernels.counter import allocate_aligned
from rankmi.core.kernels.jit import allocator, helper, kernel, signed, unsigned
from rankmi.core.kernels.lanes import broadcast, less_than_bits, load, popcount, sum_lanes
from rankmi.core.kernels.sums import GG, GL, LG, LL, convert_sums_to_rmi, sum_marginal_logs

MAX_BITSET_LEVELS = 12  # past this, counting rows is as fast on a processor without AVX-512
MAX_CELLS_PER_ROW = 3  # a larger table takes longer than walking the rows


@helper
def _from_table(table: Array, logs: Array, ends_u: Array, out: Array, pair: int) -> None:
    """`table[x, y]` counts the shared rows that are below level x of u and below level y of v."""
    levels_u, levels_v = table.shape[0] - 1, table.shape[1] - 1
    ends_v, n = table[levels_u], signed(table[levels_u, levels_v])
    for x in range(levels_u + 1):
        ends_u[x] = table[x, levels_v]
    gg = ll = gl = lg = 0.0
    for x in range(levels_u):
        before, through = table[x], table[x + 1]
        for y in range(unsigned(levels_v)):
            up = y + unsigned(1)
            count = through[up] - through[y] - before[up] + before[y]
            gg += count * logs[unsigned(n - ends_u[x] - ends_v[y] + before[y])]
            ll += count * logs[unsigned(through[up])]
            gl += count * logs[unsigned(ends_v[up] - before[up])]
            lg += count * logs[unsigned(ends_u[x + 1] - through[y])]
    out[GG, pair], out[LL, pair], out[GL, pair], out[LG, pair] = gg, ll, gl, lg
    convert_sums_to_rmi(
        out,
        pair,
        n,
        sum_marginal_logs(ends_u, levels_u, logs),
        sum_marginal_logs(ends_v, levels_v, logs),
    )


@allocator
def _bitsets(columns: RankedColumns) -> Array:
    """For each column of few levels, and each level, the rows that are at most at that level."""
    width, rows = columns.codes.shape
    most = 1
    for levels in columns.n_levels:
        most = max(most, min(levels, MAX_BITSET_LEVELS))
    shape = (width, most, (rows // 512 + 1) * 8)
    bits = allocate_aligned(shape[0] * shape[1] * shape[2], np.uint64).reshape(shape)
    for column in range(width):
        codes, levels = columns.codes[column], columns.n_levels[column]
        for level in range(levels if levels <= MAX_BITSET_LEVELS else 0):
            words, bound = bits[column, level], broadcast(np.uint32(level + 1), 64)
            for word in range(rows // 64, len(words)):
                words[word] = 0
            for word in range(rows // 64):
                words[word] = less_than_bits(load(codes, unsigned(64 * word), 64), bound)
            for row in range(rows - rows % 64, rows):
                words[rows // 64] |= unsigned(codes[row] <= level) << unsigned(row & 63)
    return bits


@helper
def _count_overlaps(bits_u: Array, bits_v: Array, table: Array) -> None:
    for x in range(1, table.shape[0]):
        for y in range(1, table.shape[1]):
            u, v, counts = bits_u[x - 1], bits_v[y - 1], broadcast(unsigned(0), 8)
            for word in range(0, len(u), 8):
                counts = counts + popcount(load(u, unsigned(word), 8) & load(v, unsigned(word), 8))
            table[x, y] = sum_lanes(counts)


@kernel
def compute_rmi_bitset(
    left: RankedColumns, right: RankedColumns, pairs: Array, own: Array, logs: Array, out: Array
) -> None:
    """A cell of the cumulative table is one AND and one popcount for each 64 rows."""
    bits_u, bits_v = _bitsets(left), _bitsets(right)
    work = np.empty((2, (MAX_BITSET_LEVELS + 1) ** 2), np.int32)
    for pair in own:
        a, b = pairs[0, pair], pairs[1, pair]
        table = _empty_table(work[0], left.n_levels[a] + 1, right.n_levels[b] + 1)
        _count_overlaps(bits_u[a], bits_v[b], table)
        _from_table(table, logs, work[1], out, pair)


@kernel
def compute_rmi_tabulated(
    left: RankedColumns, right: RankedColumns, pairs: Array, own: Array, logs: Array, out: Array
) -> None:
    """Count the rows into a table, which must have at most `CELLS_A_ROW` cells for each."""
    rows = left.codes.shape[1]
    work = np.empty((3, MAX_CELLS_PER_ROW * rows), np.int32)
    counts = work[2]
    for pair in own:
        a, b = pairs[0, pair], pairs[1, pair]
        u, v, height, stride = (
            left.codes[a],
            right.codes[b],
            left.n_levels[a] + 1,
            right.n_levels[b] + 1,
        )
        cells, table = _empty_table(counts, height, stride), _empty_table(work[0], height, stride)
        for row in range(unsigned(rows)):  # gaps fall in the last line and column
            counts[unsigned(u[row]) * unsigned(stride) + unsigned(v[row])] += 1
        for x in range(height - 1):
            run = 0
            for y in range(unsigned(stride - 1)):
                run += cells[x, y]
                table[x + 1, y + unsigned(1)] = table[x, y + unsigned(1)] + run
        _from_table(table, logs, work[1], out, pair)


@allocator
def _empty_table(room: Array, height: int, width: int) -> Array:
    for cell in range(unsigned(height * width)):
        room[cell] = 0
    return room[: height * width].reshape((height, width))
