"""Which attributes run together and which against. The data cannot tell which end comes first."""

from dataclasses import dataclass

import numpy as np

from rankmi.arrays import Array
from rankmi.core.correlation import Blend, pearsons, sampled
from rankmi.core.duplicates import (
    NEAR_DUPLICATE_AGREEMENT,
)
from rankmi.core.kernels.columns import Columns

SURE = 0.3  # the correlation with the others from which a sign is sure
_CLOSE = 0.5  # closeness to the top attribute, past which more adds no weight


@dataclass(frozen=True)
class Signs:
    signs: Array  # with the top attribute, or the target: 1; against it: -1; unknown: 0
    is_sure: Array
    consensus: Array  # of a sample of the rows


def signs_by_consensus(columns: Columns, weights: Array, first: Array, closeness: Array) -> Signs:
    """`first` and `closeness` are the sign and the strength of each pair with the top attribute.

    The consensus leans on what is close to the top one, or two unrelated groups would both
    seem to belong to it.
    """
    sample = sampled(columns)
    leaning = weights * closeness.clip(max=_CLOSE)
    if np.count_nonzero(leaning) < 2:
        leaning = np.ones(len(weights))
    signed_weights = leaning * first / leaning.max()
    blend = Blend.of_columns(sample, signed_weights)
    fits = blend.with_rest(pearsons, sample, signed_weights)
    keeps_first = (closeness > NEAR_DUPLICATE_AGREEMENT) | (np.abs(fits) < 1e-9)
    signs = np.where(keeps_first, first, np.sign(fits)).astype(np.int64)
    return Signs(signs, fits * signs >= SURE, blend.mean())
