"""The default method: pick by robust score, and hold back near-duplicates of earlier picks."""

import itertools
from collections.abc import Iterator
from functools import partial

import numpy as np

from rankmi.arrays import Array
from rankmi.core.agreement import Agreements
from rankmi.core.ties import TIE_TOLERANCE, argsort_descending
from rankmi.selection.methods.base import Method
from rankmi.selection.quick import LastPick, QuickMode, race_features
from rankmi.selection.robust_score import compute_robust_scores, compute_robust_terms
from rankmi.selection.scores import FeatureScores

# At half its score, a near-duplicate gives way to a fair feature but still beats noise.
_NEAR_DUPLICATE_FACTOR = 0.5
# Quick mode looks for near-duplicates among this many of the top features.
_N_CONTENDERS = 256


class RobustMethod(Method):
    """Scores by `rankmi.selection.robust_score`, and picks the highest scores."""

    name = "robust"

    def score(self, quick: QuickMode | None = None) -> FeatureScores:
        if quick is None or self.data.target:
            return compute_robust_scores(self.agreements)
        find_last_pick = partial(self._find_last_pick, quick.k)
        raced = race_features(self.data.deduplicated, compute_robust_terms, find_last_pick, quick)
        if raced is None:
            return compute_robust_scores(self.agreements)
        values = raced.values[self.data.deduplicated_index]
        is_estimated = raced.is_estimated[self.data.deduplicated_index]
        # A feature with no score is a near-duplicate of all the others, so it is central.
        return FeatureScores(np.where(np.isnan(values), np.nanmax(values), values), is_estimated)

    def pick(self, scores: FeatureScores, candidates: Array, is_barred: Array) -> Iterator[int]:
        return _pick_by_merit(self.agreements, scores, candidates, is_barred)

    def _find_last_pick(self, k: int, distinct_scores: Array) -> LastPick:
        """Return the k-th pick under the scores that the race has for the distinct features.

        Near-duplicates are looked for among the top features only. That can only lower the cut,
        so it never drops a feature that should have stayed in the race.
        """
        to_distinct = self.data.deduplicated_index
        values = distinct_scores[to_distinct]
        top = argsort_descending(values)[: max(_N_CONTENDERS, 2 * k)]
        top = top[~np.isnan(values[top])]
        among_top = self.agreements.take_features(top.tolist())
        picks = _pick_by_merit(
            among_top, FeatureScores(values[top]), np.arange(len(top)), np.zeros(len(top), bool)
        )
        *earlier, last = itertools.islice(picks, k)
        is_duplicate = any(among_top.find_near_duplicates(pick)[last] for pick in earlier)
        factor = _NEAR_DUPLICATE_FACTOR if is_duplicate else 1.0
        return LastPick(int(to_distinct[top[last]]), factor)


def _pick_by_merit(
    agreements: Agreements, scores: FeatureScores, candidates: Array, is_barred: Array
) -> Iterator[int]:
    """Yield the highest score each time, after halving the near-duplicates of earlier picks."""
    factors = np.ones(len(scores.values))
    while len(candidates := candidates[~is_barred[candidates]]):
        merits = scores.values[candidates] * factors[candidates]
        position = int(np.argmax(merits >= merits.max() - TIE_TOLERANCE))
        pick = int(candidates[position])
        yield pick
        if scores.can_have_near_duplicate(pick):
            factors[agreements.find_near_duplicates(pick)] = _NEAR_DUPLICATE_FACTOR
        candidates = np.delete(candidates, position)
