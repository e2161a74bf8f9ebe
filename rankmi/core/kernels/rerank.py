"""Taking some of the rows of ranked columns."""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.kernels.jit import kernel, signed, unsigned


@kernel
def rerank_subset(source: RankedColumns, new_position: Array, out: RankedColumns) -> None:
    """Rank the rows whose `new_position` is not negative, without sorting again."""
    kept = np.empty(out.codes.shape[1] + 1, np.uint32)
    for column in range(len(source.n_levels)):
        taken = unsigned(0)
        for row in source.order[column]:  # a branch here would be mispredicted
            kept[taken] = row
            taken += unsigned(new_position[unsigned(row)] >= 0)
        codes, order = out.codes[column], out.order[column]
        old_codes, missing = source.codes[column], source.n_levels[column]
        filled, level, previous = 0, -1, -1
        for step in range(taken):
            row = unsigned(kept[step])
            code, position = signed(old_codes[row]), new_position[row]
            level += code != previous
            codes[unsigned(position)], order[step], previous = level, position, code
            filled += code != missing
        out.n_levels[column], out.n_valid[column] = level + (filled == taken), filled
