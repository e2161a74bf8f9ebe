"""Minimum redundancy, maximum relevance: each pick scores well and differs from earlier picks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rankmi.arrays import Array
from rankmi.core.ties import TIE_TOLERANCE
from rankmi.selection.methods.base import Method
from rankmi.selection.methods.lazy_redundancy import LazyRedundancy
from rankmi.selection.quick import QuickMode
from rankmi.selection.robust_score import compute_robust_scores, compute_weighted_scores
from rankmi.selection.scores import FeatureScores


class MrmrMethod(Method):
    """Picks by relevance times (1 - redundancy).

    The textbook rule subtracts redundancy from relevance, but without a target that prefers noise.

    With three or more classes, each class has a need that falls as the picks tell it from the
    others. Relevance weights the classes by their needs, so later picks serve the neglected ones.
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
        redundancy = LazyRedundancy(self.agreements)
        relevance = scores.values
        needs: Array | float = 1.0
        while len(candidates := candidates[~is_barred[candidates]]):
            redundancy.track_contenders(candidates, relevance)
            tied = _keep_best(candidates, relevance * (1 - redundancy.values))
            # Once no candidate serves a class in need, all merits are 0 and the scores decide.
            tied = _keep_best(tied, scores.values * (1 - redundancy.values))
            pick = int(tied[np.argmin(redundancy.values[tied])])
            yield pick
            candidates = candidates[candidates != pick]
            redundancy.add_pick(pick, candidates[~is_barred[candidates]])
            if scores.by_class is not None:
                needs = _lower_needs(needs, scores.by_class.values[:, pick])
                relevance = scores.by_class.average(needs)

    def pick_from(self, scores: FeatureScores, pool: Sequence[int]) -> list[int]:
        """Return the pool in pick order, without the near-duplicates of earlier picks."""
        is_barred = ~np.isin(np.arange(len(scores.values)), pool)
        picks = []
        for feature in self.pick(scores, scores.order, is_barred):
            picks.append(feature)
            is_barred |= self.agreements.find_near_duplicates(feature)
        return picks


def _keep_best(candidates: Array, merits: Array) -> Array:
    """Return the candidates that tie for the highest of `merits` (n_features,), in their order."""
    candidate_merits = merits[candidates]
    return candidates[candidate_merits >= candidate_merits.max() - 2 * TIE_TOLERANCE]


def _lower_needs(needs: Array | float, served: Array) -> Array:
    """Return the needs (n_classes,) that are left after a pick with this relevance to each class.

    Only their ratios matter. They are scaled so that the largest is 1, since after many picks they
    would otherwise be so small that all merits counted as tied.
    """
    remaining = needs * (1 - served)
    return remaining / (remaining.max() or 1)
