"""The p-value of each feature, which `-k auto` reports."""

from functools import partial

import numpy as np

from rankmi.arrays import Array
from rankmi.core.agreement import Agreements
from rankmi.core.classes import compute_kruskal_p_values
from rankmi.core.compact import expand, map_blocks
from rankmi.core.correlation import compute_item_rest_p_values, compute_p_values
from rankmi.core.percentiles import compute_column_percentiles
from rankmi.selection.grouping.finder import GroupFinder
from rankmi.selection.robust_score import compute_robust_scores
from rankmi.selection.signs import compute_signs


def compute_feature_p_values(agreements: Agreements, group_finder: GroupFinder) -> Array:
    """Return each feature's p-value, with shape (n_features,).

    A class target gets the Kruskal-Wallis test. Otherwise Spearman's test compares a feature with
    the target, or without one with the rest of the strongest group. If there is no group either,
    every p-value is NaN.
    """
    data = agreements.data
    if data.target and data.has_class_target:
        return map_blocks(partial(compute_kruskal_p_values, target=data.target), data.columns)
    if data.target:
        target = compute_column_percentiles(data.target, 0)
        return map_blocks(lambda block: compute_p_values(block, target), data.columns)
    groups = group_finder.find_groups()
    if not groups:
        return np.full(data.columns.n_features, np.nan)
    members = groups[0]
    within_group = agreements.take_features(members)
    signs = compute_signs(within_group, compute_robust_scores(within_group)).signs
    weights = np.zeros(data.columns.n_features)
    weights[members] = signs / data.duplicate_counts[members]
    return compute_item_rest_p_values(expand(data.columns), weights)
