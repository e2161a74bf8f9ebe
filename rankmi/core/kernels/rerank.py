"""Rank a subset of the rows of ranked columns, without sorting again.

Removing rows from a sorted order leaves it sorted. One pass over each column therefore filters its
order, and a second pass renumbers the levels that remain.
"""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.kernels.jit import kernel, signed, unsigned


@kernel
def rerank_subset(source: RankedColumns, new_rows: Array, out: RankedColumns) -> None:
    """Fill `out` with the columns of `source`, ranked among the rows that are kept.

    `new_rows`, of shape (source.n_rows,), holds each row's index in `out`, or -1 to drop the row.
    """
    kept_rows = np.empty(out.codes.shape[1] + 1, np.uint32)
    for column in range(len(source.n_levels)):
        # Every row is written, and a dropped row is overwritten by the next one. A branch here
        # would often be mispredicted.
        n_kept = unsigned(0)
        for row in source.order[column]:
            kept_rows[n_kept] = row
            n_kept += unsigned(new_rows[unsigned(row)] >= 0)

        codes, order = out.codes[column], out.order[column]
        old_codes = source.codes[column]
        missing_code = source.n_levels[column]
        n_valid = 0
        new_code = previous_code = -1
        for position in range(n_kept):
            row = unsigned(kept_rows[position])
            old_code = signed(old_codes[row])
            new_row = new_rows[row]
            new_code += old_code != previous_code
            codes[unsigned(new_row)] = new_code
            order[position] = new_row
            previous_code = old_code
            n_valid += old_code != missing_code

        # If any value is missing, the last code is the missing code, which is not a level.
        out.n_levels[column] = new_code + (n_valid == n_kept)
        out.n_valid[column] = n_valid
