"""`RankedData`: the ranks that a selection method works on, without any names."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from rankmi.arrays import Array
from rankmi.caching import cached_property
from rankmi.core.compact import Columns, expand, map_blocks, take_codes
from rankmi.core.encoding import take_rows, take_target_rows
from rankmi.core.engine.runners import Runner
from rankmi.core.engine.tiles import compare_one_with_all, split_into_slices
from rankmi.core.kernels.columns import RankedColumns

_CELLS_PER_BLOCK = 50_000
_N_SCREENING_ROWS = 256  # Most columns that are not exact duplicates differ within these rows.
_MAX_SMALL_FEATURES = 150
_MAX_SMALL_CELLS = 150_000


@dataclass(frozen=True)
class RankedData:
    """The ranks of the features and of the target, with what is needed to compare them.

    Two features are exact duplicates if their ranks are identical or exactly reversed.
    """

    columns: Columns  # compact only if there is a target
    target: RankedColumns | None  # one column, with the same rows as the features
    min_overlap: int  # the number of rows that a pair must share to be compared
    runner: Runner  # the threads or the cluster on which pairs are compared
    has_class_target: bool = False  # whether the target's codes are classes, which have no order

    @property
    def has_multiclass_target(self) -> bool:
        """Whether the target has three or more classes, so that nothing rises or falls with it."""
        if self.target is None or not self.has_class_target:
            return False
        return bool(self.target.n_levels[0] > 2)

    @property
    def is_small(self) -> bool:
        """Whether comparing all pairs is so cheap that it may be done only to write a note."""
        n_features = self.columns.n_features
        n_cells = n_features * self.columns.n_rows
        return n_features <= _MAX_SMALL_FEATURES and n_cells <= _MAX_SMALL_CELLS

    def compare_with(self, feature: int | None, compute_tile: Callable[..., Array]) -> Array:
        """Compare every feature with the given one, or with the target if `feature` is None.

        `compute_tile` is a function of `rankmi.core.engine.pairs`. Its values are returned with
        shape (..., n_features).
        """
        reference = self.target if feature is None else expand(self.columns.take([feature]))
        assert reference is not None
        arguments = compute_tile, self.runner, self.min_overlap
        return map_blocks(
            lambda block: compare_one_with_all(reference, block, *arguments), self.columns
        )

    def subsample(self, seed: int, number: int) -> "RankedData":
        """Return a random half of the rows, which depends only on `seed` and `number`.

        Rows are sampled without replacement. A bootstrap's repeated rows would be ties, and ties
        change rank mutual information.
        """
        rows = draw_half(self.columns.n_rows, seed, number)
        return replace(
            self,
            columns=take_rows(self.columns, rows),
            target=take_target_rows(self.target, rows),
            min_overlap=max(self.min_overlap // 2, 2),
        )

    @cached_property
    def first_duplicate(self) -> Array:
        """For each feature, the index of its first exact duplicate, or its own: (n_features,)."""
        all_features = np.arange(self.columns.n_features)
        # Only the features that match another in their first rows are compared in full.
        first = _find_first_duplicates(self.columns, all_features, _N_SCREENING_ROWS)
        candidates = np.flatnonzero(np.bincount(first)[first] > 1)
        first[candidates] = _find_first_duplicates(self.columns, candidates, self.columns.n_rows)
        return first

    @property
    def is_distinct(self) -> Array:
        """A mask (n_features,) that is False for each exact duplicate of an earlier feature."""
        return self.first_duplicate == np.arange(self.columns.n_features)

    @property
    def duplicate_counts(self) -> Array:
        """For each feature, the number of its exact duplicates, itself included: (n_features,)."""
        return np.bincount(self.first_duplicate)[self.first_duplicate]

    @property
    def deduplicated(self) -> "RankedData":
        """The same data, with only the first of each set of exact duplicates."""
        if self.is_distinct.all():
            return self
        return replace(self, columns=self.columns.take(np.flatnonzero(self.is_distinct)))

    @property
    def deduplicated_index(self) -> Array:
        """For each feature, the index that stands for it in `deduplicated`: (n_features,)."""
        return (self.is_distinct.cumsum() - 1)[self.first_duplicate]


def draw_half(n_rows: int, seed: int, number: int) -> Array:
    """Return the indices of a random half of the rows, and of at least two."""
    n_sampled = max((n_rows + 1) // 2, 2)
    return np.random.default_rng([seed, number]).permutation(n_rows)[:n_sampled]


def _find_first_duplicates(columns: Columns, features: Array, max_rows: int) -> Array:
    """Return, for each of `features`, the first of them with the same or reversed codes.

    Only the first `max_rows` rows are compared.
    """
    first_by_digest: dict[bytes, int] = {}
    first_duplicates = []
    block_size = max(_CELLS_PER_BLOCK // min(max_rows, columns.n_rows), 1)
    for block in split_into_slices(len(features), block_size):
        block_features = features[block]
        codes = take_codes(columns, block_features, max_rows)
        canonical = _to_canonical_codes(codes, columns.n_levels[block_features])
        for feature, feature_codes in zip(block_features.tolist(), canonical, strict=True):
            digest = hashlib.sha256(feature_codes.data).digest()
            first_duplicates.append(first_by_digest.setdefault(digest, feature))
    return np.array(first_duplicates, np.int64)


def _to_canonical_codes(codes: Array, n_levels: Array) -> Array:
    """Return codes (n_features, n_rows) that are the same for a feature and for its reverse.

    Of the two, it takes the one that is lower in the first row where they differ.
    """
    missing_code = n_levels.astype(np.uint32)[:, None]
    highest_code = missing_code - np.uint32(1)
    reversed_codes = np.where(codes == missing_code, missing_code, highest_code - codes)
    first_difference = np.arange(len(codes)), np.argmax(codes != reversed_codes, axis=1)
    is_canonical = codes[first_difference] <= reversed_codes[first_difference]
    return np.where(is_canonical[:, None], codes, reversed_codes)
