"""How far every pair of attributes agrees beyond chance, in both tails."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from rankmi.attributes.percentiles import percentiles
from rankmi.engine.pairs import agreement_tile
from rankmi.engine.tiles import check_matrix_fits, over_all_pairs
from rankmi.kernels.columns import Array
from rankmi.measures.fit import spearman
from rankmi.measures.problem import Problem
from rankmi.once import once

COPY_AGREEMENT = 0.85
COPY_SPEARMAN = 0.96  # about the same
_PAIRS_TRIED = 200
_TRIED_FOR_EACH = 10
Pair = tuple[int, int]


def signs_of(agreement: Array, coverage: Array) -> Array:
    return np.where(np.signbit(agreement), -1, 1) * (coverage > 0)


def chance_of(correlation: float, rows: int) -> float:
    """The two-sided p-value of a Spearman correlation."""
    return math.erfc(abs(correlation) * math.sqrt(max(rows - 1, 0) / 2))


@dataclass(frozen=True)
class Agreements:
    """Two float32 matrices, the memory of one in float64."""

    problem: Problem
    signed: Array  # 1 on the diagonal
    coverage: Array  # the root of the share of rows that the pair has; 0 on the diagonal
    _chances: dict[Pair, float] = field(default_factory=dict)

    @classmethod
    def of(cls, problem: Problem) -> "Agreements":
        width = problem.columns.width
        check_matrix_fits(width)
        both = np.empty((2, width, width), np.float32)
        tiles = over_all_pairs(problem.columns, agreement_tile, problem.runner, problem.min_overlap)
        for left, right, tile in tiles:
            both[:, left, right] = tile
            both[:, right, left] = tile.transpose(0, 2, 1)
        signed, coverage = both
        np.fill_diagonal(signed, 1)
        np.fill_diagonal(coverage, 0)
        return cls(problem, signed, coverage)

    def among(self, members: list[int]) -> "Agreements":
        problem = replace(self.problem, columns=self.problem.columns.take(members))
        pairs = np.ix_(members, members)
        return Agreements(problem, self.signed[pairs], self.coverage[pairs])

    def pairs_beyond_chance(self, level: float) -> Iterator[Pair]:
        """Pairs of non-copies, strongest first, that pass Spearman's test corrected for all."""
        likeliest, pairs = self._likeliest
        for pair in likeliest:
            if pair not in self._chances:
                u, v = (percentiles(self.problem.columns, column) for column in pair)
                shared = np.count_nonzero(~np.isnan(u + v))
                self._chances[pair] = chance_of(spearman(u, v), int(shared))
            if self._chances[pair] * pairs < level:
                yield pair

    @once
    def _likeliest(self) -> tuple[list[Pair], int]:
        """The pairs worth testing, and how many pairs of non-copies there are in all."""
        candidates: list[tuple[float, int, int]] = []
        pairs = 0
        distinct = self.problem.is_original
        for column in np.flatnonzero(distinct).tolist():
            strength = np.abs(self.signed[column, :column])
            eligible = np.flatnonzero((strength <= COPY_AGREEMENT) & distinct[:column])
            eligible = eligible[self.coverage[column, eligible] > 0]
            votes = strength[eligible] * self.coverage[column, eligible]
            best = np.argsort(-votes)[:_TRIED_FOR_EACH]
            candidates += [(-votes[place], column, int(eligible[place])) for place in best]
            pairs += len(eligible)
        return [(a, b) for _, a, b in sorted(candidates)[:_PAIRS_TRIED]], pairs
