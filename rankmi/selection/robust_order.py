"""The order in which the robust method picks features.

With a target, the picks go by score. Without one, that order only fills a shortlist, from which the
next pick is the feature with the highest

    merit = score * sqrt(0.1 + mean of min(a r, 0.8) over the earlier picks),

where a r is a pair's agreement times its coverage. In both orders, a near-duplicate of an earlier
pick counts half.
"""

import itertools
from collections.abc import Iterator

import numpy as np

from rankmi.arrays import Array
from rankmi.core.agreement import Agreements
from rankmi.core.duplicates import NEAR_DUPLICATE_AGREEMENT
from rankmi.core.ties import TIE_TOLERANCE
from rankmi.selection.scores import FeatureScores

# At half its score, a near-duplicate gives way to a fair feature but still beats noise.
NEAR_DUPLICATE_FACTOR = 0.5

_MIN_SHORTLIST = 30
_SHORTLIST_PER_PICK = 3
# This keeps the order by score among features that agree with none of the earlier picks.
_BASE_AGREEMENT = 0.1
# Above this, a closer agreement only means that a feature repeats a pick.
_MAX_REWARDED_AGREEMENT = 0.8


def compute_shortlist_size(k: int) -> int:
    """Return the number of features from which k picks are made."""
    return max(_SHORTLIST_PER_PICK * k, _MIN_SHORTLIST)


def pick_by_score(
    agreements: Agreements, scores: FeatureScores, candidates: Array, is_barred: Array
) -> Iterator[int]:
    """Yield the highest score each time, after halving the near-duplicates of earlier picks."""
    factors = np.ones(len(scores.values))
    while len(candidates := candidates[~is_barred[candidates]]):
        position = _find_best(scores.values[candidates] * factors[candidates])
        pick = int(candidates[position])
        yield pick
        if scores.can_have_near_duplicate(pick):
            factors[agreements.find_near_duplicates(pick)] = NEAR_DUPLICATE_FACTOR
        candidates = np.delete(candidates, position)


def pick_by_merit(
    agreements: Agreements, scores: FeatureScores, candidates: Array, is_barred: Array, k: int
) -> Iterator[int]:
    """Yield the feature with the highest merit each time, from the shortlist for k picks.

    A feature that the caller bars gives its place on the shortlist to the next one by score.
    """
    by_score = pick_by_score(agreements, scores, candidates, is_barred)
    merits = _Merits(agreements, scores)
    size = compute_shortlist_size(k)
    is_waiting = np.zeros(len(is_barred), bool)  # on the shortlist, and not yet picked
    picks: list[int] = []
    while True:
        is_waiting &= ~is_barred
        if picks:
            merits.add_pairs(np.flatnonzero(is_waiting), picks[-1:])
        n_vacant = size - len(picks) - int(is_waiting.sum())
        newcomers = np.fromiter(itertools.islice(by_score, n_vacant), np.int64)
        merits.add_pairs(newcomers, picks)
        is_waiting[newcomers] = True

        waiting = candidates[is_waiting[candidates]]
        if not len(waiting):
            return
        pick = int(waiting[_find_best(merits.compute(waiting, len(picks)))])
        yield pick
        picks.append(pick)
        is_waiting[pick] = False


class _Merits:
    """Tracks how each feature on the shortlist relates to the picks so far."""

    def __init__(self, agreements: Agreements, scores: FeatureScores) -> None:
        self._agreements = agreements
        self._scores = scores.values
        self._agreement_sums = np.zeros(len(scores.values))
        self._factors = np.ones(len(scores.values))

    def add_pairs(self, features: Array, picks: list[int]) -> None:
        """Compare the features with the picks. Each such pair must be added exactly once."""
        if not len(features) or not picks:
            return
        signed, coverage = self._agreements.compute_block(np.array(picks), features)
        agreement = np.abs(signed, dtype=float)
        rewarded = np.minimum(agreement * coverage, _MAX_REWARDED_AGREEMENT)
        self._agreement_sums[features] += rewarded.sum(axis=0)

        originals = self._agreements.data.first_duplicate
        is_exact = np.isin(originals[features], originals[picks])
        is_near = (agreement > NEAR_DUPLICATE_AGREEMENT).any(axis=0)
        self._factors[features[is_exact | is_near]] = NEAR_DUPLICATE_FACTOR

    def compute(self, features: Array, n_picks: int) -> Array:
        """Return the features' merits. Before the first pick, they are the scores."""
        if n_picks == 0:
            return self._scores[features]
        coherence = np.sqrt(_BASE_AGREEMENT + self._agreement_sums[features] / n_picks)
        return self._scores[features] * coherence * self._factors[features]


def _find_best(merits: Array) -> int:
    """Return the position of the highest merit, or of the first of those that tie for it."""
    return int(np.argmax(merits >= merits.max() - TIE_TOLERANCE))
