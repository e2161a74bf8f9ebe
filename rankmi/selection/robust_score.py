"""The robust score: a feature's mean agreement with the others, with near-duplicates discounted.

For a pair of features, let a be their agreement, r their coverage, and c the degree to which they
are near-duplicates, from 0 to 1. With both sums taken over the other features,

    score = sum of a r (1 - c) / sum of (1 - c).

Exact duplicates count as one feature. With a target, `relevance.py` gives the score instead.
The default method picks by this score, and it also orders the groups and weights a ranking.
"""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.agreement import Agreements
from rankmi.core.compact import expand
from rankmi.core.correlation import spearman
from rankmi.core.duplicates import (
    NEAR_DUPLICATE_AGREEMENT,
    SCORE_DISCOUNT_RANGE,
    WEIGHT_SHARING_RANGE,
)
from rankmi.core.engine.pairs import compute_agreement_tile
from rankmi.core.engine.tiles import split_into_slices, sum_pair_terms
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.percentiles import compute_column_percentiles
from rankmi.core.significance import SIGNIFICANCE_LEVEL, spearman_p_value
from rankmi.core.ties import argsort_descending
from rankmi.selection.relevance import score_by_agreement
from rankmi.selection.scores import FeatureScores

# Up to this many features, the matrix of all pairs (8 MB) is kept for the steps after scoring.
MAX_FEATURES_WITH_MATRIX = 1_000

_MIN_DENOMINATOR = 1e-9
_MAX_FEATURES_TESTED = 20
_PAIRS_PER_BLOCK = 100_000


def compute_robust_scores(agreements: Agreements) -> FeatureScores:
    """Return the exact robust score of every feature."""
    data = agreements.data
    if data.target:
        return score_by_agreement(data)

    if data.columns.n_features <= MAX_FEATURES_WITH_MATRIX:
        agreements.compute_matrix()
    return score_from_sums(agreements, _sum_terms(agreements))


def score_from_sums(agreements: Agreements, sums: Array) -> FeatureScores:
    """Return the scores from the sums (4, n_features) of `compute_robust_terms` over all pairs."""
    data = agreements.data
    n_features = data.columns.n_features
    numerators, denominators, undiscounted, n_near_duplicates = sums
    values = _divide_sums(numerators, denominators)
    n_exact_duplicates = data.duplicate_counts - 1
    has_duplicate = n_near_duplicates + n_exact_duplicates > 0
    if has_duplicate.any() and not any_distinct_pair_agrees(agreements, values):
        # Discounting the duplicates would leave only noise, so here they count in full.
        values = (undiscounted + n_exact_duplicates) / (n_features - 1)
        return FeatureScores(
            values, may_have_near_duplicate=has_duplicate, only_duplicates_agree=True
        )
    return FeatureScores(values, may_have_near_duplicate=has_duplicate)


def compute_weighted_scores(agreements: Agreements, weights: Array) -> Array:
    """Return the robust scores, of shape (n_features,), with a weight on each other feature."""
    numerators, denominators, _, _ = _sum_terms_from_matrix(agreements, weights)
    return _divide_sums(numerators, denominators)


def compute_robust_terms(
    left: RankedColumns, right: RankedColumns, diagonal: bool, min_overlap: int
) -> Array:
    """Return the terms of `_compute_terms` for one tile, with shape (4, n_left, n_right)."""
    signed, coverage = compute_agreement_tile(left, right, diagonal, min_overlap)
    return _compute_terms(signed, coverage)


def count_weight_sharers(agreements: Agreements, members: list[int]) -> Array:
    """Return how many of the members share each one's weight, with shape (len(members),).

    A feature shares its weight with its exact duplicates, and in part with its near-duplicates.
    """
    originals = agreements.data.first_duplicate[members]
    n_exact = np.bincount(originals)[originals]
    n_sharers = np.ones(len(members))
    for position, feature in enumerate(members):
        agreement = np.abs(agreements.compute_row(feature)[0][members], dtype=float)
        duplication = _compute_duplication(agreement, WEIGHT_SHARING_RANGE)
        duplication *= originals != originals[position]
        n_sharers[position] += (duplication / n_exact).sum()  # exact duplicates count as one
    return n_sharers * n_exact


def _compute_terms(signed: Array, coverage: Array) -> Array:
    """Return four values for each pair, stacked along a new first axis.

    They are its numerator term, its denominator term, its undiscounted agreement, and whether it
    is a pair of near-duplicates.
    """
    agreement = np.abs(signed, dtype=float)
    undiscounted = agreement * coverage
    weight = 1 - _compute_duplication(agreement, SCORE_DISCOUNT_RANGE)
    is_near_duplicate = agreement > NEAR_DUPLICATE_AGREEMENT
    return np.array([undiscounted * weight, weight, undiscounted, is_near_duplicate])


def _compute_duplication(agreement: Array, agreement_range: tuple[float, float]) -> Array:
    """Return a value that rises from 0 to 1 as the agreement crosses the range."""
    start, end = agreement_range
    return ((agreement - start) / (end - start)).clip(0, 1)


def _divide_sums(numerators: Array, denominators: Array) -> Array:
    is_defined = denominators > _MIN_DENOMINATOR
    means = np.divide(numerators, denominators, out=np.zeros(len(numerators)), where=is_defined)
    # A feature with no denominator is a near-duplicate of all the others, so it is central.
    return np.where(is_defined, means, means.max())


def _sum_terms(agreements: Agreements) -> Array:
    """Return each feature's sums of the four terms, with shape (4, n_features)."""
    data = agreements.data
    if agreements.has_matrix:
        return _sum_terms_from_matrix(agreements, np.ones(data.columns.n_features))
    distinct = data.deduplicated.columns
    sums = sum_pair_terms(expand(distinct), compute_robust_terms, data.runner, data.min_overlap)
    return sums[:, data.deduplicated_index]


def _sum_terms_from_matrix(agreements: Agreements, weights: Array) -> Array:
    data = agreements.data
    matrix = agreements.compute_matrix()
    n_features = data.columns.n_features
    sums = np.empty((4, n_features))
    for block in split_into_slices(n_features, max(_PAIRS_PER_BLOCK // n_features, 1)):
        is_other = data.first_duplicate != data.first_duplicate[block, None]
        pair_weights = (data.is_distinct & is_other) * weights
        sums[:, block] = (_compute_terms(*matrix[:, block]) * pair_weights).sum(axis=2)
    return sums[:, data.first_duplicate]


def any_distinct_pair_agrees(agreements: Agreements, scores: Array) -> bool:
    """Return whether two features that are not near-duplicates agree beyond chance.

    Each of the top features is tested against its closest partner by Spearman's test, with a
    Bonferroni correction for all pairs.
    """
    data = agreements.data
    n_distinct = int(data.is_distinct.sum())
    n_pairs = n_distinct * (n_distinct - 1) // 2
    order = argsort_descending(scores)
    for feature in order[data.is_distinct[order]][:_MAX_FEATURES_TESTED].tolist():
        signed, coverage = agreements.compute_row(feature)
        closeness = np.abs(signed) * coverage * ~agreements.find_near_duplicates(feature)
        if not closeness.any():
            continue
        own = compute_column_percentiles(data.columns, feature)
        partner = compute_column_percentiles(data.columns, int(closeness.argmax()))
        n_shared = int(np.count_nonzero(~np.isnan(own + partner)))
        if spearman_p_value(spearman(own, partner), n_shared) * n_pairs < SIGNIFICANCE_LEVEL:
            return True
    return False
