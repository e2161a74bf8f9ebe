"""How far pairs of attributes agree beyond chance, in both tails."""

from dataclasses import replace

import numpy as np

from rankmi.arrays import Array
from rankmi.core.duplicates import (
    NEAR_DUPLICATE_AGREEMENT,
)
from rankmi.core.engine.pairs import agreement_tile
from rankmi.core.engine.tiles import check_matrix_fits, over_all_pairs
from rankmi.core.ranked_data import Problem


def signs_of(signed: Array, coverage: Array) -> Array:
    return np.where(np.signbit(signed), -1, 1) * (coverage > 0)


class Agreements:
    """Of one problem. A line is computed when it is asked for, unless the matrix is held.

    Each is a signed agreement, and a coverage: the root of the share of rows that the pair has.
    """

    def __init__(self, problem: Problem, matrix: Array | None = None) -> None:
        self.problem = problem
        self._matrix = matrix
        self._copies: dict[int, Array] = {}

    @property
    def is_held(self) -> bool:
        return self._matrix is not None

    def matrix(self) -> Array:
        """An array (2, attributes, attributes) of float32, which is held from then on."""
        if self._matrix is not None:
            return self._matrix
        problem = self.problem
        width = problem.columns.width
        check_matrix_fits(width)
        both = np.empty((2, width, width), np.float32)
        tiles = over_all_pairs(problem.columns, agreement_tile, problem.runner, problem.min_overlap)
        for left, right, tile in tiles:
            both[:, left, right] = tile
            both[:, right, left] = tile.transpose(0, 2, 1)
        np.fill_diagonal(both[0], 1)
        self._matrix = both
        return both

    def of(self, column: int) -> Array:
        """An array (2, attributes)."""
        if self._matrix is not None:
            return self._matrix[:, column]
        line = self.problem.against(column, agreement_tile)
        line[0, column] = 1
        return line

    def among(self, members: list[int]) -> "Agreements":
        problem = self.problem
        if members == list(range(problem.columns.width)):
            return self
        within = replace(problem, columns=problem.columns.take(members))
        if self._matrix is None:
            return Agreements(within)
        return Agreements(within, self._matrix[np.ix_([0, 1], members, members)])

    def copies_of(self, column: int) -> Array:
        """Marks the attribute's copies, and the attribute itself."""
        if column not in self._copies:
            twins = self.problem.twins
            is_copy = (np.abs(self.of(column)[0]) > NEAR_DUPLICATE_AGREEMENT) | (
                twins == twins[column]
            )
            self._copies[column] = np.packbits(is_copy)
        return np.unpackbits(self._copies[column], count=self.problem.columns.width).view(bool)
