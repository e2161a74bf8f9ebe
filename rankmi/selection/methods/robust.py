"""The robust score: the paper's plain average, over pairs that are corrected.

With a the agreement of a pair, r its coverage, and c how far it is a pair of copies:

    score(i) = sum of a r (1 - c)  /  sum of (1 - c),  over the other attributes
"""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.agreement import Agreements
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
from rankmi.core.ranked_data import FeatureScores
from rankmi.core.significance import SIGNIFICANCE_LEVEL, spearman_p_value
from rankmi.core.ties import argsort_descending

MAX_FEATURES_WITH_MATRIX = (
    1_000  # attributes whose matrix is kept for what comes after the scores: 8 MB
)
# The agreements between which two attributes turn into copies.
_NEGLIGIBLE = 1e-9
_MOST_TRIED = 20
_BLOCK_PAIRS = 100_000


def robust_scoring(agreements: Agreements) -> FeatureScores:
    problem = agreements.data
    if problem.columns.n_features <= MAX_FEATURES_WITH_MATRIX:
        agreements.compute_matrix()
    votes, voters, all_votes, copies = _sums(agreements)
    scores = _averages(votes, voters)
    twins = problem.duplicate_counts - 1
    has_copy = copies + twins > 0
    if has_copy.any() and not _others_agree(agreements, scores):
        scores = (all_votes + twins) / (problem.columns.n_features - 1)
        return FeatureScores(scores, may_have_near_duplicate=has_copy, only_duplicates_agree=True)
    return FeatureScores(scores, may_have_near_duplicate=has_copy)


def second_pass(agreements: Agreements, scores: Array) -> Array:
    """The same average, with each other attribute also weighted by its score."""
    votes, voters, _, _ = _sums_of_matrix(agreements, scores)
    return _averages(votes, voters)


def robust_terms(
    left: RankedColumns, right: RankedColumns, diagonal: bool, min_overlap: int
) -> Array:
    return _terms(*compute_agreement_tile(left, right, diagonal, min_overlap))


def _terms(signed: Array, coverage: Array) -> Array:
    """What each pair adds above the bar and below it; its vote in full; and if it is a copy."""
    agreement = np.abs(signed, dtype=float)
    vote = agreement * coverage
    weight = 1 - _likeness(agreement, SCORE_DISCOUNT_RANGE)
    return np.array([vote * weight, weight, vote, agreement > NEAR_DUPLICATE_AGREEMENT])


def _likeness(agreement: Array, ramp: tuple[float, float]) -> Array:
    start, end = ramp
    return ((agreement - start) / (end - start)).clip(0, 1)


def _averages(votes: Array, voters: Array) -> Array:
    has_voters = voters > _NEGLIGIBLE
    means = np.divide(votes, voters, out=np.zeros(len(votes)), where=has_voters)
    return np.where(has_voters, means, means.max())  # a copy of all the others is central


def _sums(agreements: Agreements) -> Array:
    """Of the terms, for each attribute, with exact copies taken once."""
    problem = agreements.data
    if agreements.has_matrix:
        return _sums_of_matrix(agreements, np.ones(problem.columns.n_features))
    distinct = problem.deduplicated
    sums = sum_pair_terms(distinct.columns, robust_terms, problem.runner, problem.min_overlap)
    return sums[:, problem.deduplicated_index]


def _sums_of_matrix(agreements: Agreements, weights: Array) -> Array:
    problem = agreements.data
    width = problem.columns.n_features
    sums = np.empty((4, width))
    for part in split_into_slices(width, max(_BLOCK_PAIRS // width, 1)):
        counts = problem.is_distinct & (
            problem.first_duplicate != problem.first_duplicate[part, None]
        )
        sums[:, part] = (_terms(*agreements.compute_matrix()[:, part]) * (counts * weights)).sum(
            axis=2
        )
    return sums[:, problem.first_duplicate]


def _others_agree(agreements: Agreements, scores: Array) -> bool:
    """Whether two that are no copies pass Spearman's test, corrected for all the pairs."""
    problem = agreements.data
    distinct = int(problem.is_distinct.sum())
    pairs = distinct * (distinct - 1) // 2
    best = argsort_descending(scores)
    for column in best[problem.is_distinct[best]][:_MOST_TRIED].tolist():
        signed, coverage = agreements.compute_row(column)
        votes = np.abs(signed) * coverage * ~agreements.find_near_duplicates(column)
        if not votes.any():
            continue
        own = compute_column_percentiles(problem.columns, column)
        partners = compute_column_percentiles(problem.columns, int(votes.argmax()))
        shared = np.count_nonzero(~np.isnan(own + partners))
        if spearman_p_value(spearman(own, partners), int(shared)) * pairs < SIGNIFICANCE_LEVEL:
            return True
    return False


def sharers_among(agreements: Agreements, members: list[int]) -> Array:
    """For each member, how many of them share its weight: itself, and its near-duplicates."""
    twins = agreements.data.first_duplicate[members]
    twin_counts = np.bincount(twins)[twins]
    sharers = np.ones(len(members))
    for place, column in enumerate(members):
        agreement = np.abs(agreements.compute_row(column)[0][members], dtype=float)
        likeness = _likeness(agreement, WEIGHT_SHARING_RANGE) * (twins != twins[place])
        sharers[place] += (likeness / twin_counts).sum()  # a set of twins is one sharer
    return sharers * twin_counts
