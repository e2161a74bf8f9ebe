"""Score rows with a basis that was fitted to unrounded ratios.

Ratios are rounded so that equal ones tie, but some bases were saved without that rounding, and no
field says so. On such a basis, the lowest ratio could round to just below the scale, which a
geometric mean cannot take, and a row could rank below its own saved score. So a ratio is left
unrounded wherever the basis shows that it was saved that way. Each row is judged by itself, so that
a new row never changes the score of another.
"""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.ties import TIE_TOLERANCE
from rankmi.ranking.scoring.indicator import Indicator
from rankmi.ranking.scoring.indicator_data import IndicatorData
from rankmi.ranking.scoring.scales import PercentileScale


def restore_unrounded_ratios(rounded: IndicatorData, saved_scores: Array | None) -> IndicatorData:
    """Return the data with those ratios unrounded that the basis holds in that form."""
    formula = rounded.formula
    if not formula.indicators_by_denominator:
        return rounded
    unrounded = rounded.with_unrounded_ratios(np.ones(rounded.values.shape, bool))
    if saved_scores is None:  # Only version 1 has no scores, and its ratios are never rounded.
        return unrounded

    is_unrounded = np.zeros(rounded.values.shape, bool)
    is_unrounded[:, _find_rows_saved_unrounded(rounded, unrounded, saved_scores)] = True
    for column, indicator in enumerate(formula.indicators):
        if indicator.per is not None:
            is_unrounded[column] |= _is_point_of_scale(indicator, unrounded.compute_ratios(column))
            if indicator.scale_kind == "minmax":
                was_in_range = _is_in_range(unrounded.normalised[column])
                is_unrounded[column] |= was_in_range & ~_is_in_range(rounded.normalised[column])
    return rounded.with_unrounded_ratios(is_unrounded)


def _is_in_range(normalised: Array) -> Array:
    return (normalised >= 0) & (normalised <= 1)


def _is_point_of_scale(indicator: Indicator, ratios: Array) -> Array:
    """Return which ratios are exactly a value of a percentile scale, or an end of a min-max one."""
    if isinstance(indicator.scale, PercentileScale):
        return np.isin(indicator.apply_transform(ratios), indicator.scale.values)
    if indicator.goalposts:
        return np.isin(ratios, indicator.goalposts)
    if indicator.scale_kind == "minmax":
        return np.isin(indicator.apply_scale(ratios), (0, 1))
    return np.zeros(len(ratios), bool)


def _find_rows_saved_unrounded(
    rounded: IndicatorData, unrounded: IndicatorData, saved_scores: Array
) -> Array:
    """Return the rows whose unrounded ratios give a saved score more exactly than rounded ones."""
    if len(saved_scores) == 0:
        return np.empty(0, int)
    magnitude = np.abs(saved_scores).max() if rounded.formula.is_unscaled else 1
    unrounded_errors = _compute_distances_to_saved_scores(unrounded, saved_scores)
    rounded_errors = _compute_distances_to_saved_scores(rounded, saved_scores)
    is_saved = unrounded_errors <= TIE_TOLERANCE * magnitude
    return np.flatnonzero(is_saved & (unrounded_errors < rounded_errors))


def _compute_distances_to_saved_scores(data: IndicatorData, saved_scores: Array) -> Array:
    """Return each row's distance to the nearest saved score, or infinity if it has no score."""
    scores = data.formula.scorer.compute_scores(data.normalised).score
    ascending = np.sort(saved_scores)
    above = np.searchsorted(ascending, scores)
    neighbours = ascending.take([above - 1, above], mode="clip")
    return np.nan_to_num(np.abs(neighbours - scores).min(axis=0), nan=np.inf)
