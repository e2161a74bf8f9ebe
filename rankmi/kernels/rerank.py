"""Taking some of the rows of ranked columns."""

from rankmi.arrays import Array
from rankmi.kernels.columns import Columns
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
