"""Cut the pairs of columns into tiles, and run a tile function on each tile.

A block is a run of adjacent columns, and a tile is the set of pairs between two blocks. A tile
function, such as those in `pairs`, is called as `function(left, right, diagonal, *arguments)`,
where `diagonal` is True if `left` and `right` are the same block.

The cut depends on the table alone, so results never depend on the threads or the workers.
"""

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

# Work is measured in rows times pairs. A tile must be large enough to hide the cost of a call.
# It must also take under 0.2 s, because compiled code does not respond to Ctrl-C.
_MIN_TILE_WORK = 2_000_000
_MIN_SHORT_TILE_WORK = 4_000_000  # The short route does the same work in far less time.
MAX_TILE_WORK = 16_000_000
# Within those limits, a job is cut into this many tiles, for the threads to share.
_TARGET_N_TILES = 32
# Tiles for the bitset route are this much larger. Its pairs are cheap, and it must build its
# bitsets again for each tile.
_BITSET_WORK_FACTOR = 4
_PAIR_OVERHEAD_ROWS = 100  # The fixed cost of a pair is about that of this many rows.

MAX_MATRIX_FEATURES = 20_000  # A float64 matrix of all their pairs takes 3.2 GB.
_PROGRESS_TITLE = "Comparing features"


def check_matrix_fits(n_features: int) -> None:
    """Raise an error if there are too many features to hold a matrix of all their pairs."""
    if n_features <= MAX_MATRIX_FEATURES:
        return
    if is_command_line():
        command = "select --quick -k 1000 --write fewer.csv"
    else:
        command = "select(quick=True)"
    raise InputError(
        f"The table has {n_features:,} columns, but this task needs a matrix of all pairs, which "
        f"is limited to {MAX_MATRIX_FEATURES:,} columns. Narrow the table first with {command}, "
        f"or name the columns to use with {format_option('columns')}."
    )


def estimate_work(n_rows: int, n_pairs: int) -> int:
    """Return the work of comparing that many pairs, in rows times pairs."""
    return (n_rows + _PAIR_OVERHEAD_ROWS) * n_pairs


def choose_pairs_per_tile(columns: RankedColumns, n_pairs: int) -> int:
    """Return the number of pairs that one tile should hold, in a job of `n_pairs` in all."""
    n_rows = columns.n_rows
    tile_work = estimate_work(n_rows, n_pairs) // _TARGET_N_TILES
    min_work = _MIN_SHORT_TILE_WORK if n_rows <= MAX_SHORT_ROWS else _MIN_TILE_WORK
    tile_work = min(max(tile_work, min_work), MAX_TILE_WORK)
    takes_bitset_route = columns.n_levels.max() <= MAX_BITSET_LEVELS and n_rows > MAX_SHORT_ROWS
    if takes_bitset_route:
        tile_work *= _BITSET_WORK_FACTOR
    return max(tile_work // estimate_work(n_rows, 1), 1)


def split_into_slices(length: int, size: int) -> list[slice]:
    """Return consecutive slices that cover `range(length)`. All but the last have `size` items."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def _round_to_whole_vectors(block_size: int) -> int:
    """Round a block's size down to a multiple of `N_LANES`, unless it is smaller than that.

    The short route takes as long for a partly filled vector of columns as for a full one.
    """
    return block_size if block_size < N_LANES else block_size // N_LANES * N_LANES


def list_tile_pairs(left: RankedColumns, right: RankedColumns, diagonal: bool = False) -> Array:
    """Return each pair's column indices in `left` and in `right`, with shape (2, n_pairs).

    A diagonal tile is symmetric, so only its upper triangle is listed, including the diagonal.
    """
    if diagonal:
        return np.array(np.triu_indices(left.n_features), np.int64)
    return np.indices((left.n_features, right.n_features), np.int64).reshape(2, -1)


def map_all_pairs(
    columns: RankedColumns, function: Callable[..., Result], runner: Runner, *arguments: Any
) -> Iterator[tuple[slice, slice, Result]]:
    """Run a tile function on each tile on or above the diagonal of the matrix of all pairs.

    Yield each tile's left columns and right columns, as slices, and its result.
    """
    n_pairs = columns.n_features * (columns.n_features + 1) // 2
    block_size = _round_to_whole_vectors(math.isqrt(choose_pairs_per_tile(columns, n_pairs)))
    slices = split_into_slices(columns.n_features, block_size)
    blocks = [runner.share(columns.take(block_slice)) for block_slice in slices]
    n_blocks = len(blocks)

    def iterate_tiles() -> Iterator[tuple[int, int]]:
        return ((i, j) for i in range(n_blocks) for j in range(i, n_blocks))

    calls = ((blocks[i], blocks[j], i == j, *arguments) for i, j in iterate_tiles())
    n_tiles = n_blocks * (n_blocks + 1) // 2
    results = track_progress(runner.map(function, calls), _PROGRESS_TITLE, n_tiles)
    for result, (i, j) in zip(results, iterate_tiles(), strict=True):
        yield slices[i], slices[j], result


def sum_pair_terms(
    columns: RankedColumns, compute_terms: Callable[..., Array], runner: Runner, *arguments: Any
) -> Array:
    """Return each column's sums over its pairs with all other columns: (n_terms, n_features).

    `compute_terms` is a tile function that returns an array of shape (n_terms, n_left, n_right).
    Each tile is summed where it is computed, so the matrix of all pairs is never held in memory.
    """
    totals = None
    tiles = map_all_pairs(columns, _sum_tile_terms, runner, compute_terms, *arguments)
    for left, right, (left_sums, right_sums) in tiles:
        if totals is None:
            totals = np.zeros((len(left_sums), columns.n_features))
        totals[:, left] += left_sums
        totals[:, right] += right_sums
    assert totals is not None
    return totals


def _sum_tile_terms(
    left: RankedColumns,
    right: RankedColumns,
    diagonal: bool,
    compute_terms: Callable[..., Array],
    *arguments: Any,
) -> tuple[Array, Array]:
    """Return one tile's sums, with shapes (n_terms, n_left) and (n_terms, n_right)."""
    terms = compute_terms(left, right, diagonal, *arguments)
    if diagonal:
        terms = np.triu(terms, 1)  # Count each pair once, and no column with itself.
    return terms.sum(axis=2), terms.sum(axis=1)


def map_cross_pairs(
    left: RankedColumns,
    right: RankedColumns,
    function: Callable[..., Result],
    runner: Runner,
    *arguments: Any,
) -> Iterator[tuple[slice, slice, Result]]:
    """Run a tile function on each tile of the pairs between two sets of columns.

    Yield each tile's columns in `left` and in `right`, as slices, and its result.
    """
    pairs_per_tile = choose_pairs_per_tile(right, left.n_features * right.n_features)
    # Tiles are square, unless `left` has too few columns, in which case they are wider.
    right_size = max(math.isqrt(pairs_per_tile), pairs_per_tile // left.n_features)
    right_size = min(right.n_features, _round_to_whole_vectors(right_size))
    left_size = max(pairs_per_tile // right_size, 1)

    left_slices = split_into_slices(left.n_features, left_size)
    right_slices = split_into_slices(right.n_features, right_size)
    left_blocks = [runner.share(left.take(block_slice)) for block_slice in left_slices]
    right_blocks = [runner.share(right.take(block_slice)) for block_slice in right_slices]

    block_pairs = itertools.product(left_blocks, right_blocks)
    calls = ((*blocks, False, *arguments) for blocks in block_pairs)
    n_tiles = len(left_slices) * len(right_slices)
    results = track_progress(runner.map(function, calls), _PROGRESS_TITLE, n_tiles)
    slice_pairs = itertools.product(left_slices, right_slices)
    for result, (left_slice, right_slice) in zip(results, slice_pairs, strict=True):
        yield left_slice, right_slice, result


def compare_one_with_all(
    column: RankedColumns,
    others: RankedColumns,
    function: Callable[..., Array],
    runner: Runner,
    *arguments: Any,
) -> Array:
    """Return a tile function's results for a single column paired with each of `others`.

    The result has the function's leading axes, followed by one of length `others.n_features`.
    """
    tiles = map_cross_pairs(column, others, function, runner, *arguments)
    return np.concatenate([result[..., 0, :] for _, _, result in tiles], axis=-1)
