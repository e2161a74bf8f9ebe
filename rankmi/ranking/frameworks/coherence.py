"""Measure the statistical coherence of an index: item-rest correlations and Cronbach's alpha.

Every function takes percentiles from 0 to 1, with the directions applied so that higher is better,
and with NaN for missing values. Results call the item-rest correlation `fit`.
"""

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.correlation import (
    WeightedMean,
    compute_correlation_matrix,
    compute_cronbach_alpha,
    spearman_by_row,
    to_percentiles,
)
from rankmi.core.duplicates import NEAR_DUPLICATE_SPEARMAN
from rankmi.core.engine.tiles import split_into_slices
from rankmi.ranking.scoring.formula import Formula
from rankmi.ranking.scoring.scorer import Scorer

_MAX_CANDIDATE_GROUPS = 10  # for which an indicator's exact correlation is computed
_INDICATORS_PER_BLOCK = 250  # limits the memory that the correlation matrix takes
_MIN_SHARED_ROWS = 10  # for two indicators to count as near-duplicates


def compute_indicator_coherence(formula: Formula, percentiles: Array) -> pd.DataFrame:
    """Correlate each indicator with the rest of its own group, and with the other groups.

    `percentiles` has shape (n_indicators, n_rows). The result has a row for each indicator, with
    its `name` and `group`, its item-rest correlation as `fit`, and the group with which it
    correlates most as `best_group`, with that correlation as `best_fit`. An indicator that is alone
    in its group has a `fit` of NaN.
    """
    own_group_names = [indicator.group for indicator in formula.indicators]
    group_names = list(dict.fromkeys(own_group_names))
    own_groups = np.array([group_names.index(name) for name in own_group_names])
    n_indicators, n_rows = percentiles.shape

    centred = percentiles - 0.5
    group_means = np.empty((len(group_names), n_rows))
    rest_means = np.empty_like(percentiles)
    for group in range(len(group_names)):
        members = np.flatnonzero(own_groups == group)
        equal_weights = np.ones(len(members))
        mean = WeightedMean.from_values(centred[members], equal_weights)
        group_means[group] = mean.mean()
        rest_means[members] = mean.means_without(centred[members], equal_weights)

    # A correlation that is not computed stays at -inf, so that it is never the best.
    correlations = np.full((n_indicators, len(group_names)), -np.inf)
    indicators = np.arange(n_indicators)
    for candidates in _find_candidate_groups(centred, group_means).T:
        correlations[indicators, candidates] = spearman_by_row(percentiles, group_means[candidates])
    is_alone = np.bincount(own_groups)[own_groups] == 1
    item_rest = spearman_by_row(percentiles, rest_means)
    correlations[indicators, own_groups] = np.where(is_alone, -np.inf, item_rest)

    best_groups = correlations.argmax(axis=1)
    correlations[np.isinf(correlations)] = np.nan
    best_correlations = correlations[indicators, best_groups]
    best_group_names = [
        None if np.isnan(correlation) else group_names[group]
        for group, correlation in zip(best_groups, best_correlations, strict=True)
    ]
    columns = {
        "name": pd.Series(map(str, formula.names), dtype=object),
        "group": pd.Series(own_group_names, dtype=object),
        "fit": correlations[indicators, own_groups],
        "best_group": pd.Series(best_group_names, dtype=object),
        "best_fit": best_correlations,
    }
    return pd.DataFrame(columns)


def _find_candidate_groups(centred: Array, group_means: Array) -> Array:
    """Return the groups that each indicator may correlate with most: (n_indicators, n_candidates).

    An exact Spearman correlation ranks each pair's shared rows again, which is slow for many
    groups. This approximation skips that step, so it needs only matrix products.
    """
    group_values = np.nan_to_num(to_percentiles(group_means) - 0.5)
    indicator_values = np.nan_to_num(centred)
    # Each sum of squares runs over the rows that the indicator and the group both have.
    group_squares = ~np.isnan(centred) @ (group_values**2).T
    indicator_squares = indicator_values**2 @ ~np.isnan(group_means).T
    norms = np.sqrt(group_squares * indicator_squares)
    correlations = indicator_values @ group_values.T / np.where(norms > 0, norms, np.inf)
    return np.argsort(-correlations, axis=1)[:, :_MAX_CANDIDATE_GROUPS]


def compute_group_coherence(scorer: Scorer, percentiles: Array) -> pd.DataFrame:
    """Compute each group's Cronbach's alpha, and its correlation with its siblings.

    `percentiles` has shape (n_indicators + n_groups, n_rows). The result has a row for each group,
    with its alpha over all the indicators within it as `reliability`, its correlation with the mean
    of its siblings as `fit`, and its alpha over its direct members as `reliability_of_members`.
    """
    # Unlike `scorer.members`, these lists include the members that have no weight.
    children: dict[int, list[int]] = {node: [] for node in scorer.members}
    leaves: dict[int, list[int]] = {node: [] for node in scorer.members}
    for node, parent in enumerate(scorer.parents.tolist()):
        children[parent].append(node)
        leaves[parent] += leaves.get(node, [node])

    item_rest = np.full(scorer.root, np.nan)
    for siblings in children.values():
        # Groups are numbered after indicators, so the last sibling is a group if any is.
        if len(siblings) > 1 and siblings[-1] >= scorer.n_indicators:
            values = percentiles[siblings]
            equal_weights = np.ones(len(siblings))
            mean = WeightedMean.from_values(values, equal_weights)
            item_rest[siblings] = spearman_by_row(values, mean.means_without(values, equal_weights))

    groups = range(scorer.n_indicators, scorer.root)
    columns = {
        "reliability": [compute_cronbach_alpha(percentiles[leaves[group]]) for group in groups],
        "fit": item_rest[scorer.n_indicators :],
        "reliability_of_members": [
            compute_cronbach_alpha(percentiles[children[group]]) for group in groups
        ],
    }
    return pd.DataFrame(columns, dtype=float)


def find_near_duplicate_indicators(percentiles: Array) -> list[int | None]:
    """Return the index of each indicator's closest near-duplicate, or None if it has none.

    `percentiles` has shape (n_indicators, n_rows).
    """
    n_indicators, n_rows = percentiles.shape
    min_shared_rows = min(_MIN_SHARED_ROWS, n_rows)
    near_duplicates: list[int | None] = []
    for block in split_into_slices(n_indicators, _INDICATORS_PER_BLOCK):
        correlations = np.abs(compute_correlation_matrix(percentiles, min_shared_rows, block))
        correlations[np.isnan(correlations)] = 0
        np.fill_diagonal(correlations[:, block], 0)
        for row in correlations:
            is_near_duplicate = row.max() > NEAR_DUPLICATE_SPEARMAN
            near_duplicates.append(int(row.argmax()) if is_near_duplicate else None)
    return near_duplicates
