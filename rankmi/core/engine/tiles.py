"""Cut the pairs of a table into tiles. The cut depends on the table alone, never on the workers."""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np

from rankmi.arrays import Array
from rankmi.core.engine.progress import track_progress
from rankmi.core.engine.runners import Runner
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.kernels.contingency import MAX_BITSET_LEVELS
from rankmi.core.kernels.short import MAX_SHORT_ROWS, N_LANES
from rankmi.errors import InputError
from rankmi.messages import format_option, is_command_line

Result = TypeVar("Result")

# Rows times pairs in a tile: enough to hide the cost of a call, and under 0.2 s for Ctrl-C's sake.
_LEAST_WORK = 2_000_000
MAX_TILE_WORK = 16_000_000
_LIGHTER = 4  # so much more of it fits a tile of few-level columns, whose bitsets are made anew
_PAIR_OVERHEAD = 100  # what a pair costs before its first row, in rows
MAX_MATRIX_FEATURES = 20_000  # 3.2 GB


def check_matrix_fits(columns: int) -> None:
    if columns <= MAX_MATRIX_FEATURES:
        return
    narrowing = (
        "select --quick -k 1000 --write fewer.csv" if is_command_line() else "select(quick=True)"
    )
    raise InputError(
        f"This needs a matrix of all pairs, and {columns:,} columns are past its limit of "
        f"{MAX_MATRIX_FEATURES:,}. Narrow the table first, with {narrowing}; or use "
        f"{format_option('columns')}."
    )


def estimate_work(rows: int, pairs: int) -> int:
    return (rows + _PAIR_OVERHEAD) * pairs


def choose_pairs_per_tile(columns: RankedColumns, pairs: int) -> int:
    rows = columns.n_rows
    is_light = columns.n_levels.max() <= MAX_BITSET_LEVELS
    work = min(max(estimate_work(rows, pairs) // 32, _LEAST_WORK), MAX_TILE_WORK)
    if is_light and rows > MAX_SHORT_ROWS:
        work *= _LIGHTER
    return max(work // estimate_work(rows, 1), 1)


def split_into_slices(count: int, width: int) -> list[slice]:
    return [slice(start, min(start + width, count)) for start in range(0, count, width)]


def _in_whole_lanes(width: int) -> int:
    """Short columns are compared a vector's worth at a time, however few are left."""
    return width if width < N_LANES else width // N_LANES * N_LANES


def list_tile_pairs(left: RankedColumns, right: RankedColumns, diagonal: bool = False) -> Array:
    """Positions (2, pairs) within two blocks; a block against itself needs only one half."""
    if diagonal:
        return np.array(np.triu_indices(left.n_features), np.int64)
    return np.indices((left.n_features, right.n_features), np.int64).reshape(2, -1)


def map_all_pairs(
    columns: RankedColumns, function: Callable[..., Result], runner: Runner, *options: Any
) -> Iterator[tuple[slice, slice, Result]]:
    """`function(left, right, diagonal, *options)` for each tile on and above the diagonal."""
    size = choose_pairs_per_tile(columns, columns.n_features * (columns.n_features + 1) // 2)
    parts = split_into_slices(columns.n_features, _in_whole_lanes(math.isqrt(size)))
    blocks = [runner.share(columns.take(part)) for part in parts]

    def tiles() -> Iterator[tuple[int, int]]:
        return ((i, j) for i in range(len(parts)) for j in range(i, len(parts)))

    results = runner.map(function, ((blocks[i], blocks[j], i == j, *options) for i, j in tiles()))
    steps = track_progress(results, "Comparing attributes", len(parts) * (len(parts) + 1) // 2)
    for result, (i, j) in zip(steps, tiles(), strict=True):
        yield parts[i], parts[j], result


def sum_pair_terms(
    columns: RankedColumns, terms: Callable[..., Array], runner: Runner, *options: Any
) -> Array:
    """For each column, the sums of its pairs' terms. No matrix is held.

    `terms` is a tile function that gives an array (terms, left, right).
    """
    totals = None
    for left, right, sums in map_all_pairs(columns, _summed, runner, terms, *options):
        if totals is None:
            totals = np.zeros((len(sums[0]), columns.n_features))
        totals[:, left] += sums[0]
        totals[:, right] += sums[1]
    assert totals is not None
    return totals


def _summed(
    left: RankedColumns,
    right: RankedColumns,
    diagonal: bool,
    terms: Callable[..., Array],
    *options: Any,
) -> tuple[Array, Array]:
    values = terms(left, right, diagonal, *options)
    if diagonal:
        values = np.triu(values, 1)
    return values.sum(axis=2), values.sum(axis=1)


def map_cross_pairs(
    left: RankedColumns,
    right: RankedColumns,
    function: Callable[..., Result],
    runner: Runner,
    *options: Any,
) -> Iterator[tuple[slice, slice, Result]]:
    """`function(left, right, False, *options)` for each tile of some columns against others."""
    size = choose_pairs_per_tile(right, left.n_features * right.n_features)
    width = min(right.n_features, _in_whole_lanes(max(math.isqrt(size), size // left.n_features)))
    left_parts = split_into_slices(left.n_features, max(size // width, 1))
    right_parts = split_into_slices(right.n_features, width)
    left_blocks = [runner.share(left.take(part)) for part in left_parts]
    right_blocks = [runner.share(right.take(part)) for part in right_parts]
    calls = ((a, b, False, *options) for a in left_blocks for b in right_blocks)
    count = len(left_parts) * len(right_parts)
    results = track_progress(runner.map(function, calls), "Comparing attributes", count)
    for result, parts in zip(results, itertools.product(left_parts, right_parts), strict=True):
        yield *parts, result


def compare_one_with_all(
    one: RankedColumns,
    columns: RankedColumns,
    function: Callable[..., Array],
    runner: Runner,
    *options: Any,
) -> Array:
    """The tile results for one column against each of `columns`, joined along their last axis."""
    tiles = map_cross_pairs(one, columns, function, runner, *options)
    return np.concatenate([result[..., 0, :] for _, _, result in tiles], axis=-1)
