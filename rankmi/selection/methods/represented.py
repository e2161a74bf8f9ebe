"""Find the features that each pick of the `cover` method stands for.

A feature belongs to the pick with which it agrees most, provided that their Spearman correlation is
significant. Agreement is the costly part, so it is computed only for the features that could be
significant with some pick. Those are compared with every pick, because the picks are often about
equally close to a feature, and correlation does not tell which of them agrees most.
"""

import math
from functools import partial
from statistics import NormalDist

import numpy as np

from rankmi.arrays import Array
from rankmi.core.agreement import Agreements
from rankmi.core.compact import Columns, expand, map_blocks
from rankmi.core.correlation import compute_p_values
from rankmi.core.engine.tiles import split_into_slices
from rankmi.core.percentiles import compute_column_percentiles, compute_doubled_ranks
from rankmi.core.significance import SIGNIFICANCE_LEVEL, benjamini_hochberg

_CELLS_PER_BLOCK = 50_000  # few enough to stay in the CPU cache
_PAIRS_PER_BLOCK = 1_000_000
_ROUNDING_MARGIN = 1e-9


def find_represented(agreements: Agreements, picks: list[int]) -> list[list[int]]:
    """Return, for each pick, the features that agree with it most and beyond chance."""
    columns = agreements.data.columns
    if len(picks) in (0, columns.n_features):
        return [[] for _ in picks]
    is_candidate = _may_be_significant(columns, picks)
    is_candidate[picks] = False
    nearest_pick, closeness = _find_nearest_picks(agreements, picks, np.flatnonzero(is_candidate))

    p_values = np.ones(columns.n_features)
    for pick in np.unique(nearest_pick[nearest_pick >= 0]).tolist():
        members = np.flatnonzero(nearest_pick == pick)
        percentiles = compute_column_percentiles(columns, pick)
        p_values[members] = map_blocks(
            partial(compute_p_values, reference=percentiles), columns.take(members)
        )
    # Each feature was matched with the best of several picks, which its p-value must allow for.
    is_significant = benjamini_hochberg(p_values * len(picks), SIGNIFICANCE_LEVEL)
    order = np.argsort(-closeness, kind="stable")
    order = order[is_significant[order]]
    return [order[nearest_pick[order] == pick].tolist() for pick in picks]


def _may_be_significant(columns: Columns, picks: list[int]) -> Array:
    """Return a mask (n_features,) that is False only if a feature is significant with no pick.

    The Benjamini-Hochberg procedure never accepts a p-value above its rate, and gives the same
    answer whatever such a p-value is. Leaving these features out therefore changes no result.

    A matrix product gives the exact correlation only if neither feature has a missing value, so
    no other pair is ruled out.
    """
    is_complete = columns.n_valid == columns.n_rows
    if not is_complete[picks].all():
        return np.ones(columns.n_features, bool)
    # This is the inverse of `spearman_p_value`.
    min_z_score = -NormalDist().inv_cdf(SIGNIFICANCE_LEVEL / len(picks) / 2)
    min_correlation = min_z_score / math.sqrt(max(columns.n_rows - 1, 1)) - _ROUNDING_MARGIN

    pick_ranks, pick_lengths = _compute_ranks_and_lengths(columns.take(picks))
    strongest = np.empty(columns.n_features)
    block_size = max(_CELLS_PER_BLOCK // columns.n_rows, 1)
    for block in split_into_slices(columns.n_features, block_size):
        ranks, lengths = _compute_ranks_and_lengths(columns.take(block))
        correlations = ranks @ pick_ranks.T / np.outer(lengths, pick_lengths)
        strongest[block] = np.abs(correlations).max(axis=1)
    return (strongest >= min_correlation) | ~is_complete


def _compute_ranks_and_lengths(columns: Columns) -> tuple[Array, Array]:
    """Return centred ranks (n_features, n_rows) and their lengths, with 1 for a constant column."""
    ranks = compute_doubled_ranks(expand(columns)).astype(float)
    return ranks, np.sqrt(np.einsum("ij,ij->i", ranks, ranks)).clip(1)


def _find_nearest_picks(
    agreements: Agreements, picks: list[int], candidates: Array
) -> tuple[Array, Array]:
    """Return the pick with which each candidate agrees most, and that agreement.

    Both have the shape (n_features,). The earlier pick wins a tie. A feature that is no candidate,
    or that agrees with no pick, gets -1 and 0.
    """
    n_features = agreements.data.columns.n_features
    pick_indices = np.array(picks)
    nearest_pick = np.full(n_features, -1)
    closeness = np.zeros(n_features)
    for block in split_into_slices(len(candidates), max(_PAIRS_PER_BLOCK // len(picks), 1)):
        features = candidates[block]
        agreement = np.abs(agreements.compute_block(pick_indices, features)[0])
        nearest_pick[features] = pick_indices[agreement.argmax(axis=0)]
        closeness[features] = agreement.max(axis=0)
    nearest_pick[closeness == 0] = -1
    return nearest_pick, closeness
