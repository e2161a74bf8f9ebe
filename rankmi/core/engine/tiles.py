"""Cut the pairs of a table into tiles. The cut depends on the table alone, never on the workers."""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np

from rankmi.arrays import Array
from rankmi.core.engine.progress import tracked
from rankmi.core.engine.runners import Runner
from rankmi.core.kernels.columns import Columns
from rankmi.core.kernels.contingency import MOST_BITSET_LEVELS
from rankmi.core.kernels.short import LANES, MOST_ROWS
from rankmi.errors import InputError
from rankmi.spelling import in_shell, option

Result = TypeVar("Result")

# Rows times pairs in a tile: enough to hide the cost of a call, and under 0.2 s for Ctrl-C's sake.
_LEAST_WORK = 2_000_000
MOST_WORK = 16_000_000
_LIGHTER = 4  # so much more of it fits a tile of few-level columns, whose bitsets are made anew
_PAIR_OVERHEAD = 100  # what a pair costs before its first row, in rows
MOST_MATRIX_COLUMNS = 20_000  # 3.2 GB


def check_matrix_fits(columns: int) -> None:
    if columns <= MOST_MATRIX_COLUMNS:
        return
    narrowing = "select --quick -k 1000 --write fewer.csv" if in_shell() else "select(quick=True)"
    raise InputError(
        f"This needs a matrix of all pairs, and {columns:,} columns are past its limit of "
        f"{MOST_MATRIX_COLUMNS:,}. Narrow the table first, with {narrowing}; or use "
        f"{option('columns')}."
    )


def work_of(rows: int, pairs: int) -> int:
    return (rows + _PAIR_OVERHEAD) * pairs


def pairs_per_tile(columns: Columns, pairs: int) -> int:
    rows = columns.rows
    is_light = columns.levels.max() <= MOST_BITSET_LEVELS
    work = min(max(work_of(rows, pairs) // 32, _LEAST_WORK), MOST_WORK)
    if is_light and rows > MOST_ROWS:
        work *= _LIGHTER
    return max(work // work_of(rows, 1), 1)


def spans(count: int, width: int) -> list[slice]:
    return [slice(start, min(start + width, count)) for start in range(0, count, width)]


def _in_whole_lanes(width: int) -> int:
    """Short columns are compared a vector's worth at a time, however few are left."""
    return width if width < LANES else width // LANES * LANES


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
    parts = spans(columns.width, _in_whole_lanes(math.isqrt(size)))
    blocks = [runner.share(columns.take(part)) for part in parts]

    def tiles() -> Iterator[tuple[int, int]]:
        return ((i, j) for i in range(len(parts)) for j in range(i, len(parts)))

    results = runner.map(function, ((blocks[i], blocks[j], i == j, *options) for i, j in tiles()))
    steps = tracked(results, "Comparing attributes", len(parts) * (len(parts) + 1) // 2)
    for result, (i, j) in zip(steps, tiles(), strict=True):
        yield parts[i], parts[j], result


def sums_over_others(
    columns: Columns, terms: Callable[..., Array], runner: Runner, *options: Any
) -> Array:
    """For each column, the sums of its pairs' terms. No matrix is held.

    `terms` is a tile function that gives an array (terms, left, right).
    """
    totals = None
    for left, right, sums in over_all_pairs(columns, _summed, runner, terms, *options):
        if totals is None:
            totals = np.zeros((len(sums[0]), columns.width))
        totals[:, left] += sums[0]
        totals[:, right] += sums[1]
    assert totals is not None
    return totals


def _summed(
    left: Columns, right: Columns, diagonal: bool, terms: Callable[..., Array], *options: Any
) -> tuple[Array, Array]:
    values = terms(left, right, diagonal, *options)
    if diagonal:
        values = np.triu(values, 1)
    return values.sum(axis=2), values.sum(axis=1)


def across(
    left: Columns, right: Columns, function: Callable[..., Result], runner: Runner, *options: Any
) -> Iterator[tuple[slice, slice, Result]]:
    """`function(left, right, False, *options)` for each tile of some columns against others."""
    size = pairs_per_tile(right, left.width * right.width)
    width = min(right.width, _in_whole_lanes(max(math.isqrt(size), size // left.width)))
    left_parts = spans(left.width, max(size // width, 1))
    right_parts = spans(right.width, width)
    left_blocks = [runner.share(left.take(part)) for part in left_parts]
    right_blocks = [runner.share(right.take(part)) for part in right_parts]
    calls = ((a, b, False, *options) for a in left_blocks for b in right_blocks)
    count = len(left_parts) * len(right_parts)
    results = tracked(runner.map(function, calls), "Comparing attributes", count)
    for result, parts in zip(results, itertools.product(left_parts, right_parts), strict=True):
        yield *parts, result


def against(
    one: Columns, columns: Columns, function: Callable[..., Array], runner: Runner, *options: Any
) -> Array:
    """The tile results for one column against each of `columns`, joined along their last axis."""
    tiles = across(one, columns, function, runner, *options)
    return np.concatenate([result[..., 0, :] for _, _, result in tiles], axis=-1)
