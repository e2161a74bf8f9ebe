"""Work along the rows of ranked columns: taking some of them, and averaging percentiles."""

import numpy as np

from rankmi.kernels.columns import Array, Columns
from rankmi.kernels.jit import index, kernel, signed


@kernel
def rerank(source: Columns, new_position: Array, out: Columns) -> None:
    """Rank the rows whose `new_position` is not negative, without sorting again."""
    for column in range(len(source.levels)):
        codes, order = out.codes[column], out.order[column]
        old_codes, missing = source.codes[column], source.levels[column]
        taken, filled, level, previous = 0, 0, -1, -1
        for row in source.order[column]:
            position = new_position[index(row)]
            if position >= 0:
                code = signed(old_codes[index(row)])
                level += code != previous
                codes[index(position)], order[index(taken)], previous = level, position, code
                taken += 1
                filled += code != missing
        out.levels[column], out.filled[column] = level + (filled == taken), filled


@kernel
def add_percentiles(columns: Columns, weights: Array, total: Array, weight_present: Array) -> None:
    """Add each column's percentile rank minus 1/2, times its signed weight, to `total`."""
    rows = columns.codes.shape[1]
    centred = np.empty(rows + 1)
    for column in range(len(weights)):
        weight, codes = weights[column], columns.codes[column]
        if weight == 0:
            continue
        levels, filled = columns.levels[column], columns.filled[column]
        for level in range(index(levels + 1)):
            centred[level] = 0.0
        for row in range(index(rows)):
            centred[index(codes[row])] += 1
        below = 0.0
        for level in range(index(levels)):
            count = centred[level]
            centred[level] = weight * (2 * below + count - filled) / (2 * filled)
            below += count
        centred[levels] = 0.0
        for row in range(index(rows)):
            total[row] += centred[index(codes[row])]
            weight_present[row] += abs(weight) * (codes[row] < levels)
