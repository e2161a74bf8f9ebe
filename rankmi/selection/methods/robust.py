"""The default method: pick features that have a high robust score and agree with each other."""

from collections.abc import Iterator

import numpy as np

from rankmi.arrays import Array
from rankmi.selection.methods.base import Method
from rankmi.selection.quick import QuickMode
from rankmi.selection.robust_order import pick_by_merit, pick_by_score
from rankmi.selection.robust_quick import estimate_robust_scores
from rankmi.selection.robust_score import MAX_FEATURES_WITH_MATRIX, compute_robust_scores
from rankmi.selection.scores import FeatureScores


class RobustMethod(Method):
    """Scores by `rankmi.selection.robust_score`, and picks by `rankmi.selection.robust_order`."""

    name = "robust"
    reports_weak_picks = True

    def score(self, quick: QuickMode | None = None) -> FeatureScores:
        if quick is None or self.data.target:
            return compute_robust_scores(self.agreements)
        estimated = estimate_robust_scores(self.agreements, quick)
        return estimated or compute_robust_scores(self.agreements)

    def pick(self, scores: FeatureScores, candidates: Array, is_barred: Array) -> Iterator[int]:
        return self.pick_for_k(scores, candidates, is_barred, len(candidates))

    def pick_for_k(
        self, scores: FeatureScores, candidates: Array, is_barred: Array, k: int
    ) -> Iterator[int]:
        # Ordering all the features of a wide table by merit would cost as much as scoring them.
        is_too_many = k >= np.count_nonzero(~is_barred[candidates]) > MAX_FEATURES_WITH_MATRIX
        if self.data.target or is_too_many:
            return pick_by_score(self.agreements, scores, candidates, is_barred)
        return pick_by_merit(self.agreements, scores, candidates, is_barred, k)
