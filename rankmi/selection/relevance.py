"""Score each feature against the target, which is ordered or holds unordered classes.

An ordered target is compared with each feature directly. So is a target of two classes, since the
yes/no column of one class is that of the other reversed. With more classes, each feature is
compared with the yes/no column of every class, and each class counts by its share of the rows.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from rankmi.arrays import Array
from rankmi.core.agreement import extract_signs
from rankmi.core.classes import count_class_sizes, encode_class_indicators
from rankmi.core.compact import map_blocks
from rankmi.core.engine.pairs import compute_agreement_tile, compute_signed_rmi_tile
from rankmi.core.engine.tiles import map_cross_pairs, split_into_slices
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.ranked_data import RankedData
from rankmi.selection.scores import ClassRelevance, FeatureScores

# The yes/no columns are built for a few classes at a time, so that they take at most about 32 MB.
_MAX_INDICATOR_CELLS = 4_000_000


def score_by_agreement(data: RankedData) -> FeatureScores:
    """Return each feature's agreement with the target, times its coverage."""
    if not data.has_multiclass_target:
        signed, coverage = data.compare_with(None, compute_agreement_tile)
        values = np.abs(signed, dtype=float) * coverage
        return FeatureScores(values, target_signs=extract_signs(signed, coverage))
    signed, coverage = _compare_with_classes(data, compute_agreement_tile)
    return _average_over_classes(data, np.abs(signed, dtype=float) * coverage)


def score_by_rmi(data: RankedData) -> FeatureScores:
    """Return each feature's RMI with the target."""
    if not data.has_multiclass_target:
        rmi, signs = data.compare_with(None, compute_signed_rmi_tile)
        return FeatureScores(rmi, target_signs=signs.astype(np.int64))
    rmi, _ = _compare_with_classes(data, compute_signed_rmi_tile)
    return _average_over_classes(data, rmi)


def _compare_with_classes(data: RankedData, compute_tile: Callable[..., Array]) -> Array:
    """Return a tile function's two values for every pair, with shape (2, n_classes, n_features)."""
    return map_blocks(partial(_compare_block_with_classes, data, compute_tile), data.columns)


def _compare_block_with_classes(
    data: RankedData, compute_tile: Callable[..., Array], columns: RankedColumns
) -> Array:
    assert data.target is not None
    n_classes = int(data.target.n_levels[0])
    values = np.empty((2, n_classes, columns.n_features))
    block_size = max(_MAX_INDICATOR_CELLS // columns.n_rows, 1)
    for block in split_into_slices(n_classes, block_size):
        indicators = encode_class_indicators(data.target, block)
        block_values = values[:, block]
        for classes, features, tile in map_cross_pairs(
            indicators, columns, compute_tile, data.runner, data.min_overlap
        ):
            block_values[:, classes, features] = tile
    return values


def _average_over_classes(data: RankedData, by_class: Array) -> FeatureScores:
    assert data.target is not None
    shares = count_class_sizes(data.target) / data.target.n_valid[0]
    relevance = ClassRelevance(shares, by_class)
    no_signs = np.zeros(data.columns.n_features, np.int64)
    return FeatureScores(relevance.average(), target_signs=no_signs, by_class=relevance)
