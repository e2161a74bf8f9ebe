"""Compute and cache the agreement between pairs of features.

Agreement is rank mutual information (RMI) that is corrected for chance, scaled to run from 0 to 1,
and taken in the weaker of the two tails. A signed agreement is negative if one feature falls as the
other rises. The coverage of a pair is the square root of the share of rows that have both values.
Both are 0 for a pair that shares too few rows.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from rankmi.arrays import Array
from rankmi.caching import cached_property
from rankmi.core.compact import Columns, CompactColumns, expand, iter_blocks, map_blocks
from rankmi.core.duplicate_screen import DuplicateScreen
from rankmi.core.duplicates import NEAR_DUPLICATE_AGREEMENT
from rankmi.core.engine.pairs import compute_agreement_tile
from rankmi.core.engine.tiles import check_matrix_fits, map_all_pairs, map_cross_pairs
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.ranked_data import RankedData

# Comparing with some of the features copies their ranks, so beyond this share all are compared.
_MAX_SHARE_COPIED = 0.5
# Rows of the matrix are kept for later steps until they hold this many pairs (8 MB).
_MAX_KEPT_PAIRS = 1_000_000


def extract_signs(signed_agreement: Array, coverage: Array) -> Array:
    """Return 1 or -1 for each pair, or 0 if it shares too few rows, in the shape of the inputs."""
    # An agreement that was clipped to zero keeps its sign as -0.0, which only signbit can see.
    return np.where(np.signbit(signed_agreement), -1, 1) * (coverage > 0)


class Agreements:
    """The signed agreement and the coverage of every pair of features in `data`.

    The full matrix is too large for a wide table, so it is computed only by `compute_matrix`. Until
    then, each of its rows is computed when it is asked for.
    """

    def __init__(self, data: RankedData, matrix: Array | None = None) -> None:
        self.data = data
        self._matrix = matrix
        self._rows: dict[int, Array] = {}
        self._packed_near_duplicates: dict[int, Array] = {}

    @property
    def has_matrix(self) -> bool:
        """Whether the full matrix is already in memory."""
        return self._matrix is not None

    def compute_matrix(self) -> Array:
        """Return the signed agreements and the coverages, and keep them for later calls.

        The array is float32, with shape (2, n_features, n_features).
        """
        if self._matrix is not None:
            return self._matrix
        data = self.data
        n_features = data.columns.n_features
        check_matrix_fits(n_features)
        matrix = np.empty((2, n_features, n_features), np.float32)
        columns = expand(data.columns)
        tiles = map_all_pairs(columns, compute_agreement_tile, data.runner, data.min_overlap)
        for left, right, tile in tiles:
            matrix[:, left, right] = tile
            matrix[:, right, left] = tile.transpose(0, 2, 1)
        np.fill_diagonal(matrix[0], 1)
        self._matrix = matrix
        return matrix

    def compute_row(self, feature: int) -> Array:
        """Return a feature's signed agreement and coverage with every feature: (2, n_features)."""
        if self._matrix is not None:
            return self._matrix[:, feature]
        if feature in self._rows:
            return self._rows[feature]
        row = self.data.compare_with(feature, compute_agreement_tile)
        row[0, feature] = 1
        if len(self._rows) * self.data.columns.n_features < _MAX_KEPT_PAIRS:
            self._rows[feature] = row
        self._remember_near_duplicates(feature, row[0])  # so that finding them needs no more pairs
        return row

    def compute_block(self, features: Array, others: Array) -> Array:
        """Return the signed agreements and coverages between two disjoint lists of features.

        The array has the shape (2, len(features), len(others)), and no other pair is computed.
        """
        if self._matrix is not None:
            return self._matrix[:, features[:, None], others]
        block = np.empty((2, len(features), len(others)), np.float32)
        is_kept = np.isin(features, list(self._rows))
        for position in np.flatnonzero(is_kept):
            block[:, position] = self._rows[features[position]][:, others]
        if is_kept.all():
            return block
        data = self.data
        positions = np.flatnonzero(~is_kept)
        compare = partial(self._compare_blocks, data.columns.take(features[positions]))
        block[:, positions] = map_blocks(compare, data.columns.take(others))
        return block

    def _compare_blocks(self, features: Columns, others: RankedColumns) -> Array:
        """Return the signed agreements and coverages, with shape (2, n_features, n_others)."""
        arguments = compute_agreement_tile, self.data.runner, self.data.min_overlap
        parts = []
        for columns in iter_blocks(features):
            part = np.empty((2, columns.n_features, others.n_features), np.float32)
            for left, right, tile in map_cross_pairs(columns, others, *arguments):
                part[:, left, right] = tile
            parts.append(part)
        return np.concatenate(parts, axis=1)

    def take_features(self, features: list[int]) -> "Agreements":
        """Return the agreements among these features only, reusing the matrix if there is one."""
        if features == list(range(self.data.columns.n_features)):
            return self
        subset = replace(self.data, columns=self.data.columns.take(features))
        if self._matrix is None:
            return Agreements(subset)
        return Agreements(subset, self._matrix[np.ix_([0, 1], features, features)])

    def find_near_duplicates(self, feature: int) -> Array:
        """Return a mask (n_features,) of the feature itself and its exact and near-duplicates."""
        if feature not in self._packed_near_duplicates:
            self._remember_near_duplicates(feature, self._compare_with_suspects(feature))
        packed = self._packed_near_duplicates[feature]
        is_near = np.unpackbits(packed, count=self.data.columns.n_features).view(bool)
        first_duplicate = self.data.first_duplicate
        return is_near | (first_duplicate == first_duplicate[feature])

    @cached_property
    def _screen(self) -> DuplicateScreen:
        return DuplicateScreen(expand(self.data.columns))

    def _compare_with_suspects(self, feature: int) -> Array:
        """Return signed agreements (n_features,), with 0 for the pairs that the screen clears."""
        if self._matrix is not None:
            return self._matrix[0, feature]
        if isinstance(self.data.columns, CompactColumns):
            # The screen's sample would take more memory than the ranks, and a sample of mostly
            # equal values clears few pairs.
            return self.compute_row(feature)[0]
        n_features = self.data.columns.n_features
        suspects = self._screen.find_suspects(feature)
        if len(suspects) > _MAX_SHARE_COPIED * n_features:
            return self.compute_row(feature)[0]
        signed = np.zeros(n_features, np.float32)
        if len(suspects):
            signed[suspects] = self.compute_block(np.array([feature]), suspects)[0, 0]
        return signed

    def _remember_near_duplicates(self, feature: int, signed: Array) -> None:
        # The masks are kept as bits, because a wide table may need one for every feature.
        is_near = np.abs(signed) > NEAR_DUPLICATE_AGREEMENT
        self._packed_near_duplicates[feature] = np.packbits(is_near)
