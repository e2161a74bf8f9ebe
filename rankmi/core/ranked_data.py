"""What a method is given, and what it gives back."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from rankmi.arrays import Array
from rankmi.caching import cached_property
from rankmi.core.encoding import take_rows, take_target_rows
from rankmi.core.engine.runners import Runner
from rankmi.core.engine.tiles import compare_one_with_all, split_into_slices
from rankmi.core.kernels.columns import RankedColumns

_BLOCK_CELLS = 50_000
_HEAD = 256  # rows, which tell most columns apart
_MOST_SMALL_COLUMNS = 150
_MOST_SMALL_CELLS = 150_000


@dataclass(frozen=True)
class RankedData:
    columns: RankedColumns
    target: RankedColumns | None
    min_overlap: int
    runner: Runner

    @property
    def is_small(self) -> bool:
        """Whether the agreements of all pairs add little to a run, so that a note may use them."""
        width = self.columns.n_features
        return width <= _MOST_SMALL_COLUMNS and width * self.columns.n_rows <= _MOST_SMALL_CELLS

    def compare_with(self, column: int | None, tile: Callable[..., Array]) -> Array:
        """Every attribute against one of them, or against the target for None."""
        one = self.columns.take([column]) if column is not None else self.target
        assert one is not None
        return compare_one_with_all(one, self.columns, tile, self.runner, self.min_overlap)

    def subsample(self, seed: int, draw: int) -> "RankedData":
        """Half of the rows, without replacement: a bootstrap's repeats are ties, which move RMI."""
        rows = np.random.default_rng([seed, draw]).permutation(self.columns.n_rows)
        rows = rows[: max((len(rows) + 1) // 2, 2)]
        return replace(
            self,
            columns=take_rows(self.columns, rows),
            target=take_target_rows(self.target, rows),
            min_overlap=max(self.min_overlap // 2, 2),
        )

    @cached_property
    def first_duplicate(self) -> Array:
        """For each attribute, the first one whose ranks are identical to its own or reversed."""
        columns = self.columns
        twins = _first_alike(
            columns.codes[:, :_HEAD], columns.n_levels, np.arange(columns.n_features)
        )
        suspects = np.flatnonzero(np.bincount(twins)[twins] > 1)
        twins[suspects] = _first_alike(columns.codes, columns.n_levels, suspects)
        return twins

    @property
    def is_distinct(self) -> Array:
        """Marks the attributes that are no earlier one's twin."""
        return self.first_duplicate == np.arange(self.columns.n_features)

    @property
    def duplicate_counts(self) -> Array:
        """For each attribute, how many have its ranks, itself among them."""
        return np.bincount(self.first_duplicate)[self.first_duplicate]

    @property
    def deduplicated(self) -> "RankedData":
        """With exact copies taken once."""
        if self.is_distinct.all():
            return self
        return replace(self, columns=self.columns.take(np.flatnonzero(self.is_distinct)))

    @property
    def deduplicated_index(self) -> Array:
        return (self.is_distinct.cumsum() - 1)[self.first_duplicate]


def _first_alike(codes: Array, levels: Array, among: Array) -> Array:
    first: dict[bytes, int] = {}
    found = []
    for part in split_into_slices(len(among), max(_BLOCK_CELLS // codes.shape[1], 1)):
        some = among[part]
        for column, line in zip(some.tolist(), _upright(codes[some], levels[some]), strict=True):
            found.append(first.setdefault(hashlib.sha256(line.data).digest(), column))
    return np.array(found, np.int64)


def _upright(codes: Array, levels: Array) -> Array:
    """Each column's codes or their reverse, whichever is lower where they first differ."""
    gap = levels.astype(np.uint32)[:, None]
    turned = np.where(codes == gap, gap, gap - np.uint32(1) - codes)
    first_difference = np.arange(len(codes)), np.argmax(codes != turned, axis=1)
    is_upright = codes[first_difference] <= turned[first_difference]
    return np.where(is_upright[:, None], codes, turned)


@dataclass(frozen=True)
class FeatureScores:
    scores: Array  # NaN for an attribute with no defined pair
    is_estimated: Array | None = None  # if any score is
    may_have_near_duplicate: Array | None = None  # None: any may
    only_duplicates_agree: bool = (
        False  # the fallback for a table in which nothing but copies agrees
    )
