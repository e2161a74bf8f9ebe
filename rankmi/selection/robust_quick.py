"""The robust scores in quick mode, which are exact for every feature on the shortlist."""

import itertools
from functools import partial

import numpy as np

from rankmi.arrays import Array
from rankmi.core.agreement import Agreements
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.ties import argsort_descending
from rankmi.selection.quick import LastPick, QuickMode, race_features
from rankmi.selection.robust_order import (
    NEAR_DUPLICATE_FACTOR,
    compute_shortlist_size,
    pick_by_score,
)
from rankmi.selection.robust_score import (
    MAX_FEATURES_WITH_MATRIX,
    any_distinct_pair_agrees,
    compute_robust_terms,
    score_from_sums,
)
from rankmi.selection.scores import FeatureScores

# The race looks for near-duplicates among the shortlist and this many features after it.
_N_RUNNERS_UP = 256


def estimate_robust_scores(agreements: Agreements, quick: QuickMode) -> FeatureScores | None:
    """Return the scores after a race, or None if the full run should compute them."""
    data = agreements.data
    to_distinct = data.deduplicated_index
    # Any feature on the shortlist may be picked, so the race is for a place on it.
    quick = quick._replace(k=compute_shortlist_size(quick.k))
    find_last = partial(_find_last_on_shortlist, agreements, quick.k)
    raced = race_features(data.deduplicated, compute_robust_terms, find_last, quick)
    if raced is None:
        return None
    if not raced.is_estimated.any():
        return score_from_sums(agreements, raced.sums[:, to_distinct])
    # A feature with no score is a near-duplicate of all the others, so it is central.
    values = np.nan_to_num(raced.values, nan=np.nanmax(raced.values))[to_distinct]
    is_estimated = raced.is_estimated[to_distinct]
    n_near_duplicates = raced.sums[3, to_distinct]
    has_duplicate = (n_near_duplicates > 0) | (data.duplicate_counts > 1)
    if has_duplicate.any() and not any_distinct_pair_agrees(agreements, values):
        return _estimate_undiscounted_scores(agreements, quick)
    # A feature that dropped out of the race has not been compared with all the others.
    return FeatureScores(values, is_estimated, has_duplicate | is_estimated)


def _estimate_undiscounted_scores(agreements: Agreements, quick: QuickMode) -> FeatureScores | None:
    """Race again with duplicates counted in full, as the full run does if only they agree."""
    data = agreements.data
    to_distinct = data.deduplicated_index
    n_others = np.count_nonzero(data.is_distinct) - 1
    # The race leaves out the exact duplicates, each of which adds an agreement of 1.
    offsets = (data.duplicate_counts[data.is_distinct] - 1) / n_others
    find_last = partial(_find_last_on_shortlist, agreements, quick.k)
    raced = race_features(data.deduplicated, _compute_undiscounted_terms, find_last, quick, offsets)
    if raced is None:
        return None
    if not raced.is_estimated.any():
        return score_from_sums(agreements, raced.sums[2:, to_distinct])
    values = raced.values[to_distinct] * n_others / (data.columns.n_features - 1)
    return FeatureScores(values, raced.is_estimated[to_distinct], only_duplicates_agree=True)


def _compute_undiscounted_terms(
    left: RankedColumns, right: RankedColumns, diagonal: bool, min_overlap: int
) -> Array:
    """Return each pair's numerator and denominator term, and then its four robust terms.

    The shape is (6, n_left, n_right). The robust terms are needed if no feature drops out.
    """
    robust_terms = compute_robust_terms(left, right, diagonal, min_overlap)
    _, _, undiscounted, _ = robust_terms
    return np.array([undiscounted, np.ones_like(undiscounted), *robust_terms])


def _find_last_on_shortlist(agreements: Agreements, size: int, distinct_scores: Array) -> LastPick:
    """Return the end of the shortlist under the scores that the race has for the distinct features.

    Near-duplicates are looked for among the top features only. That can only lower the cut, so it
    never drops a feature that should have stayed in the race.
    """
    to_distinct = agreements.data.deduplicated_index
    values = distinct_scores[to_distinct]
    top = argsort_descending(values)[: size + _N_RUNNERS_UP]
    top = top[~np.isnan(values[top])]
    if len(top) >= size and _are_known_to_be_distinct(agreements, top[:size]):
        return LastPick(int(to_distinct[top[size - 1]]), 1.0)
    among_top = agreements.take_features(top.tolist())
    by_score = pick_by_score(
        among_top, FeatureScores(values[top]), np.arange(len(top)), np.zeros(len(top), bool)
    )
    *earlier, last = itertools.islice(by_score, size)
    is_duplicate = any(among_top.find_near_duplicates(feature)[last] for feature in earlier)
    factor = NEAR_DUPLICATE_FACTOR if is_duplicate else 1.0
    return LastPick(int(to_distinct[top[last]]), factor)


def _are_known_to_be_distinct(agreements: Agreements, leaders: Array) -> bool:
    """Return True only if no two of the leading features are near-duplicates.

    None of their scores is then halved, so they are the shortlist, whatever the runners-up are.
    Their small matrix costs far less than a search for each one's near-duplicates.
    """
    if len(leaders) > MAX_FEATURES_WITH_MATRIX:
        return False
    among_leaders = agreements.take_features(leaders.tolist())
    among_leaders.compute_matrix()
    return all(among_leaders.find_near_duplicates(one).sum() == 1 for one in range(len(leaders)))
