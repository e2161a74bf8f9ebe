"""Minimum redundancy, maximum relevance: each pick scores well and differs from earlier picks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rankmi.arrays import Array
from rankmi.core.ties import TIE_TOLERANCE
from rankmi.selection.methods.base import Method
from rankmi.selection.quick import QuickMode
from rankmi.selection.robust_score import compute_robust_scores, compute_weighted_scores
from rankmi.selection.scores import FeatureScores


class MrmrMethod(Method):
    """Picks by relevance times (1 - redundancy).

    The textbook rule subtracts redundancy from relevance, but without a target that prefers noise.
    """

    name = "mrmr"

    def score(self, quick: QuickMode | None = None) -> FeatureScores:
        """Return the robust scores, without a target averaged again with themselves as weights."""
        if self.data.target:
            return compute_robust_scores(self.agreements)
        self.agreements.compute_matrix()  # both passes read it
        first_pass = compute_robust_scores(self.agreements)
        if first_pass.only_duplicates_agree:
            return first_pass
        second_pass = compute_weighted_scores(self.agreements, first_pass.values)
        return replace(first_pass, values=second_pass)

    def pick(self, scores: FeatureScores, candidates: Array, is_barred: Array) -> Iterator[int]:
        redundancy = np.zeros(len(is_barred))  # the highest agreement with any pick
        while len(candidates := candidates[~is_barred[candidates]]):
            merits = scores.values[candidates] * (1 - redundancy[candidates])
            tied = np.flatnonzero(merits >= merits.max() - 2 * TIE_TOLERANCE)
            position = tied[np.argmin(redundancy[candidates[tied]])]
            pick = int(candidates[position])
            yield pick
            redundancy = np.maximum(redundancy, np.abs(self.agreements.compute_row(pick)[0]))
            candidates = np.delete(candidates, position)

    def pick_from(self, scores: FeatureScores, pool: Sequence[int]) -> list[int]:
        """Return the pool in pick order, without the near-duplicates of earlier picks."""
        is_barred = ~np.isin(np.arange(len(scores.values)), pool)
        picks = []
        for feature in self.pick(scores, scores.order, is_barred):
            picks.append(feature)
            is_barred |= self.agreements.find_near_duplicates(feature)
        return picks
