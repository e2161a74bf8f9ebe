"""Which attributes run together and which against. The data cannot tell which end comes first."""

from dataclasses import dataclass

import numpy as np

from rankmi.arrays import Array
from rankmi.core.correlation import WeightedMean, pearson_by_row, sample_rows
from rankmi.core.duplicates import (
    NEAR_DUPLICATE_AGREEMENT,
)
from rankmi.core.kernels.columns import RankedColumns

MIN_SURE_CORRELATION = 0.3  # the correlation with the others from which a sign is sure
_CLOSE = 0.5  # closeness to the top attribute, past which more adds no weight


@dataclass(frozen=True)
class RelativeSigns:
    signs: Array  # with the top attribute, or the target: 1; against it: -1; unknown: 0
    is_sure: Array
    consensus: Array  # of a sample of the rows


def estimate_signs(
    columns: RankedColumns, weights: Array, first: Array, closeness: Array
) -> RelativeSigns:
    """`first` and `closeness` are the sign and the strength of each pair with the top attribute.

    The consensus leans on what is close to the top one, or two unrelated groups would both
    seem to belong to it.
    """
    sample = sample_rows(columns)
    leaning = weights * closeness.clip(max=_CLOSE)
    if np.count_nonzero(leaning) < 2:
        leaning = np.ones(len(weights))
    signed_weights = leaning * first / leaning.max()
    blend = WeightedMean.from_columns(sample, signed_weights)
    fits = blend.compare_with_rest(pearson_by_row, sample, signed_weights)
    keeps_first = (closeness > NEAR_DUPLICATE_AGREEMENT) | (np.abs(fits) < 1e-9)
    signs = np.where(keeps_first, first, np.sign(fits)).astype(np.int64)
    return RelativeSigns(signs, fits * signs >= MIN_SURE_CORRELATION, blend.mean())
