"""Whether each feature rises or falls with the top feature, or with the target."""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.agreement import Agreements, extract_signs
from rankmi.core.compact import expand, map_blocks
from rankmi.core.correlation import correlate_with, sample_row_indices, sample_rows
from rankmi.core.percentiles import compute_column_percentiles
from rankmi.core.ranked_data import RankedData
from rankmi.core.signs import MIN_SURE_CORRELATION, RelativeSigns, estimate_signs
from rankmi.selection.scores import FeatureScores


def compute_signs(agreements: Agreements, scores: FeatureScores) -> RelativeSigns:
    """Return each feature's sign relative to the target, or without one to the top feature."""
    data = agreements.data
    if data.has_multiclass_target:
        no_signs = np.zeros(data.columns.n_features, np.int64)
        no_consensus = np.full(len(sample_row_indices(data.columns.n_rows)), np.nan)
        return RelativeSigns(no_signs, no_signs.astype(bool), no_consensus)
    if data.target:
        assert scores.target_signs is not None
        target = compute_column_percentiles(sample_rows(data.target), 0)
        correlations = map_blocks(
            lambda block: correlate_with(sample_rows(block), target), data.columns
        )
        is_sure = (np.abs(correlations) >= MIN_SURE_CORRELATION) & (scores.target_signs != 0)
        return RelativeSigns(scores.target_signs, is_sure, target)
    signed, coverage = agreements.compute_row(scores.order[0])
    return refine_signs(data, scores, extract_signs(signed, coverage), np.abs(signed, dtype=float))


def refine_signs(
    data: RankedData, scores: FeatureScores, pair_signs: Array, closeness: Array
) -> RelativeSigns:
    """Return the signs after checking each against the consensus of the other features.

    `pair_signs` and `closeness`, of shape (n_features,), are the sign and the strength of each
    feature's relation with the top feature.
    """
    weights = np.nan_to_num(scores.values).clip(0) / data.duplicate_counts
    return estimate_signs(expand(data.columns), weights, pair_signs, closeness)
