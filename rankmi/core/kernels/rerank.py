"""Taking some of the rows of ranked columns."""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.kernels.columns import Columns
from rankmi.core.kernels.jit import index, kernel, signed


@kernel
def rerank(source: Columns, new_position: Array, out: Columns) -> None:
    """Rank the rows whose `new_position` is not negative, without sorting again."""
    kept = np.empty(out.codes.shape[1] + 1, np.uint32)
    for column in range(len(source.levels)):
        taken = index(0)
        for row in source.order[column]:  # a branch here would be mispredicted
            kept[taken] = row
            taken += index(new_position[index(row)] >= 0)
        codes, order = out.codes[column], out.order[column]
        old_codes, missing = source.codes[column], source.levels[column]
        filled, level, previous = 0, -1, -1
        for step in range(taken):
            row = index(kept[step])
            code, position = signed(old_codes[row]), new_position[row]
            level += code != previous
            codes[index(position)], order[step], previous = level, position, code
            filled += code != missing
        out.levels[column], out.filled[column] = level + (filled == taken), filled
