"""How far pairs of attributes agree beyond chance, in both tails."""

from dataclasses import replace

import numpy as np

from rankmi.arrays import Array
from rankmi.core.duplicates import (
    NEAR_DUPLICATE_AGREEMENT,
)
from rankmi.core.engine.pairs import compute_agreement_tile
from rankmi.core.engine.tiles import check_matrix_fits, map_all_pairs
from rankmi.core.ranked_data import RankedData


def extract_signs(signed: Array, coverage: Array) -> Array:
    return np.where(np.signbit(signed), -1, 1) * (coverage > 0)


class Agreements:
    """Of one problem. A line is computed when it is asked for, unless the matrix is held.

    Each is a signed agreement, and a coverage: the root of the share of rows that the pair has.
    """

    def __init__(self, problem: RankedData, matrix: Array | None = None) -> None:
        self.data = problem
        self._matrix = matrix
        self._copies: dict[int, Array] = {}

    @property
    def has_matrix(self) -> bool:
        return self._matrix is not None

    def compute_matrix(self) -> Array:
        """An array (2, attributes, attributes) of float32, which is held from then on."""
        if self._matrix is not None:
            return self._matrix
        problem = self.data
        width = problem.columns.n_features
        check_matrix_fits(width)
        both = np.empty((2, width, width), np.float32)
        tiles = map_all_pairs(
            problem.columns, compute_agreement_tile, problem.runner, problem.min_overlap
        )
        for left, right, tile in tiles:
            both[:, left, right] = tile
            both[:, right, left] = tile.transpose(0, 2, 1)
        np.fill_diagonal(both[0], 1)
        self._matrix = both
        return both

    def compute_row(self, column: int) -> Array:
        """An array (2, attributes)."""
        if self._matrix is not None:
            return self._matrix[:, column]
        line = self.data.compare_with(column, compute_agreement_tile)
        line[0, column] = 1
        return line

    def take_features(self, members: list[int]) -> "Agreements":
        problem = self.data
        if members == list(range(problem.columns.n_features)):
            return self
        within = replace(problem, columns=problem.columns.take(members))
        if self._matrix is None:
            return Agreements(within)
        return Agreements(within, self._matrix[np.ix_([0, 1], members, members)])

    def find_near_duplicates(self, column: int) -> Array:
        """Marks the attribute's copies, and the attribute itself."""
        if column not in self._copies:
            twins = self.data.first_duplicate
            is_copy = (np.abs(self.compute_row(column)[0]) > NEAR_DUPLICATE_AGREEMENT) | (
                twins == twins[column]
            )
            self._copies[column] = np.packbits(is_copy)
        return np.unpackbits(self._copies[column], count=self.data.columns.n_features).view(bool)
