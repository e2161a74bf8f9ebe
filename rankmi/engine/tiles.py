"""Cut the pairs of a table into tiles. The cut depends on the table alone, never on the workers."""

import math
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np

from rankmi.engine.progress import tracked
from rankmi.engine.runners import Runner
from rankmi.errors import InputError
from rankmi.kernels.columns import Array, Columns
from rankmi.kernels.contingency import MOST_BITSET_LEVELS
from rankmi.kernels.short import MOST_ROWS
from rankmi.spelling import option

Result = TypeVar("Result")

# Rows times pairs in a tile: enough to hide the cost of a call, and under 0.2 s for Ctrl-C's sake.
_LEAST_WORK, MOST_WORK = 2_000_000, 16_000_000
_LIGHTER = 4  # so much more of it fits a tile of few-level columns, whose bitsets are made anew
_PAIR_OVERHEAD = 100  # what a pair costs before its first row, in rows
MOST_MATRIX_COLUMNS = 20_000  # 3.2 GB


def check_matrix_fits(columns: int) -> None:
    if columns > MOST_MATRIX_COLUMNS:
        raise InputError(
            f"This needs a matrix of all pairs, and {columns:,} columns are past its limit of "
            f"{MOST_MATRIX_COLUMNS:,}. Narrow the table first, by a selection with "
            f"{option('method', 'mean')} {option('k', MOST_MATRIX_COLUMNS)}; "
            f"or use {option('columns')} or {option('target')}."
        )


def work_of(rows: int, pairs: int) -> int:
    return (rows + _PAIR_OVERHEAD) * pairs


def pairs_per_tile(columns: Columns, pairs: int) -> int:
    rows, is_light = columns.rows, columns.levels.max() <= MOST_BITSET_LEVELS
    work = min(max(work_of(rows, pairs) // 32, _LEAST_WORK), MOST_WORK)
    if is_light and rows > MOST_ROWS:
        work *= _LIGHTER
    return max(work // work_of(rows, 1), 1)


def spans(count: int, width: int) -> list[slice]:
    return [slice(start, min(start + width, count)) for start in range(0, count, width)]


def pairs_of(left: Columns, right: Columns, diagonal: bool = False) -> Array:
    """Positions (2, pairs) within two blocks; a block against itself needs only one half."""
    if diagonal:
        return np.array(np.triu_indices(left.width), np.int64)
    return np.indices((left.width, right.width), np.int64).reshape(2, -1)


def over_all_pairs(
    columns: Columns, function: Callable[..., Result], runner: Runner, *options: Any
) -> Iterator[tuple[slice, slice, Result]]:
    """`function(left, right, diagonal, *options)` for each tile on and above the diagonal."""
    size = pairs_per_tile(columns, columns.width * (columns.width + 1) // 2)
    parts = spans(columns.width, math.isqrt(size))
    blocks = [runner.share(columns.take(part)) for part in parts]

    def tiles() -> Iterator[tuple[int, int]]:
        return ((i, j) for i in range(len(parts)) for j in range(i, len(parts)))

    results = runner.map(function, ((blocks[i], blocks[j], i == j, *options) for i, j in tiles()))
    steps = tracked(results, "Comparing attributes", len(parts) * (len(parts) + 1) // 2)
    for result, (i, j) in zip(steps, tiles(), strict=True):
        yield parts[i], parts[j], result


def against(
    one: Columns, columns: Columns, function: Callable[..., Array], runner: Runner, *options: Any
) -> Array:
    """The tile results for one column against each of `columns`, joined along their last axis."""
    parts = spans(columns.width, pairs_per_tile(columns, columns.width))
    shared = runner.share(one)
    calls = ((shared, runner.share(columns.take(part)), False, *options) for part in parts)
    results = tracked(runner.map(function, calls), "Comparing attributes", len(parts))
    return np.concatenate([result[..., 0, :] for result in results], axis=-1)
