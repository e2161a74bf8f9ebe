"""Count the rows in each level of a column, and those that remain when it is paired with another.

A column's bounds hold, at index k, the number of rows below level k. So the rows of level k take
the positions from `bounds[k]` up to `bounds[k + 1]` when the rows are sorted by that column.
"""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.kernels.jit import helper, unsigned

# If the levels hold this many rows on average, searching for their ends beats reading every row.
_MIN_ROWS_PER_SEARCHED_LEVEL = 1_000


def allocate_level_sizes(columns: RankedColumns) -> Array:
    """Return zeros of shape (n_features, max_levels + 1), for `find_level_bounds` to count into."""
    return np.zeros((columns.n_features, columns.n_levels.max(initial=0) + 1), np.int32)


@helper
def _count_level_sizes(codes: Array, order: Array, n_levels: int, level_sizes: Array) -> None:
    """Add the number of rows that have each code to `level_sizes`."""
    if len(codes) < _MIN_ROWS_PER_SEARCHED_LEVEL * n_levels:
        for row in range(unsigned(len(codes))):
            level_sizes[unsigned(codes[row])] += 1
        return
    start = 0
    for level in range(n_levels + 1):
        low, high = start, len(codes)
        while low < high:
            middle = (low + high) // 2
            if codes[order[middle]] <= level:
                low = middle + 1
            else:
                high = middle
        level_sizes[level] = low - start
        start = low


@helper
def find_level_bounds(
    codes: Array,
    order: Array,
    n_levels: int,
    level_sizes: Array,
    dropped_rows: Array,
    bounds: Array,
) -> None:
    """Fill `bounds[: n_levels + 2]` for one column, leaving out `dropped_rows`.

    `level_sizes` is the column's row of `allocate_level_sizes`. It is counted on the first call,
    and reused for the column's other pairs. The last bound includes the missing values.
    """
    if level_sizes[0] == 0:  # Once the rows are counted, the lowest code has at least one.
        _count_level_sizes(codes, order, n_levels, level_sizes)
    sizes = bounds[1:]
    for level in range(unsigned(n_levels + 1)):
        sizes[level] = level_sizes[level]
    for row in dropped_rows:
        sizes[unsigned(codes[unsigned(row)])] -= 1
    total = bounds[0] = 0
    for level in range(unsigned(n_levels + 1)):
        total += sizes[level]
        sizes[level] = total
