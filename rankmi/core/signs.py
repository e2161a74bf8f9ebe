"""Estimate which features rise together, and which fall as the others rise.

These signs are only relative. The data cannot tell whether higher or lower is better, which
`rankmi.directions` decides.
"""

from dataclasses import dataclass

import numpy as np

from rankmi.arrays import Array
from rankmi.core.correlation import WeightedMean, pearson_by_row, sample_rows
from rankmi.core.duplicates import NEAR_DUPLICATE_AGREEMENT
from rankmi.core.kernels.columns import RankedColumns

# A feature's sign counts as sure if its item-rest correlation is at least this strong.
MIN_SURE_CORRELATION = 0.3

# Agreement with the top feature adds weight in the consensus only up to this value.
_MAX_WEIGHTED_AGREEMENT = 0.5

# A correlation below this is zero but for rounding error, so it has no sign.
_MIN_SIGNED_CORRELATION = 1e-9


@dataclass(frozen=True)
class RelativeSigns:
    """The sign of each feature relative to the top-scoring feature, or to the target."""

    signs: Array  # (n_features,) 1 if it rises with that reference, -1 if it falls, 0 if unknown
    is_sure: Array  # (n_features,) bool
    # The features' weighted mean percentile, or the target's, on the rows of `sample_row_indices`.
    consensus: Array


def estimate_signs(
    columns: RankedColumns, weights: Array, initial_signs: Array, top_agreement: Array
) -> RelativeSigns:
    """Return the sign of each feature's correlation with the consensus of the others.

    `initial_signs` and `top_agreement` are the sign and the strength of each feature's relation to
    the top-scoring feature. Like `weights`, they have shape (n_features,).

    The consensus favours the features that agree with the top one. Otherwise two unrelated groups
    of features would both seem to belong to it.
    """
    sample = sample_rows(columns)
    consensus_weights = weights * top_agreement.clip(max=_MAX_WEIGHTED_AGREEMENT)
    if np.count_nonzero(consensus_weights) < 2:
        consensus_weights = np.ones(len(weights))
    signed_weights = consensus_weights * initial_signs / consensus_weights.max()
    consensus = WeightedMean.from_columns(sample, signed_weights)
    item_rest = consensus.compare_with_rest(pearson_by_row, sample, signed_weights)

    is_near_duplicate_of_top = top_agreement > NEAR_DUPLICATE_AGREEMENT
    is_uncorrelated = np.abs(item_rest) < _MIN_SIGNED_CORRELATION
    keeps_initial_sign = is_near_duplicate_of_top | is_uncorrelated
    signs = np.where(keeps_initial_sign, initial_signs, np.sign(item_rest)).astype(np.int64)
    is_sure = item_rest * signs >= MIN_SURE_CORRELATION
    return RelativeSigns(signs, is_sure, consensus.mean())
