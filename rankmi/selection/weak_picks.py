"""The note on picks that agree only weakly with the other picks, or with the target."""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.compact import expand
from rankmi.core.correlation import WeightedMean, sample_rows, spearman_by_row
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.significance import (
    FALSE_DISCOVERY_RATE,
    SIGNIFICANCE_LEVEL,
    benjamini_hochberg,
    spearman_p_value,
)
from rankmi.names import Name, quote_list
from rankmi.selection.methods.base import Method

_MIN_ROWS = 20  # With fewer, even a strong correlation is seldom significant.
_MIN_CORRELATION = 0.3
_MAX_NAMES_LISTED = 10
# A sample of the rows settles the matter if every correlation is this far from the limit.
_STANDARD_ERRORS = 5


def describe_weak_picks(
    method: Method, picks: list[int], signs: Array, names: list[Name]
) -> list[str]:
    """Return a note that names the weak picks, if there are any.

    `signs`, of shape (n_features,), says whether each feature rises or falls with the top one.
    """
    data = method.data
    n_features = data.columns.n_features
    min_picks = 1 if data.target else 2
    is_checked = method.reports_weak_picks and data.columns.n_rows >= _MIN_ROWS
    if not is_checked or not min_picks <= len(picks) < n_features:
        return []
    if data.target:
        is_weak = _find_unrelated_to_target(method, picks)
        finding = "no significant relation to the target"
    else:
        is_weak = _find_unrelated_to_rest(
            expand(data.columns.take(picks)), signs[picks], n_features
        )
        finding = "only a weak relation to the rest of the selection"
    weak = [names[pick] for pick in np.compress(is_weak, picks)]
    if not weak:
        return []
    listed = quote_list(weak, _MAX_NAMES_LISTED)
    subject = f"feature {listed} has" if len(weak) == 1 else f"features {listed} have"
    return [f"The selected {subject} {finding}."]


def _find_unrelated_to_target(method: Method, picks: list[int]) -> Array:
    """Return a mask (n_picks,) of the picks that fail the test of `-k auto`."""
    own_p_values = type(method)(method.agreements.take_features(picks).data).compute_p_values()
    assert own_p_values is not None
    # The other features' p-values can only make a pick pass, and only if its own is below the
    # false discovery rate. Usually that settles every pick without testing the other features.
    worst_case = np.ones(method.data.columns.n_features)
    worst_case[picks] = own_p_values
    may_fail = ~benjamini_hochberg(worst_case)[picks]
    if np.all(own_p_values[may_fail] > FALSE_DISCOVERY_RATE):
        return may_fail
    p_values = method.compute_p_values()
    assert p_values is not None
    return ~benjamini_hochberg(p_values)[picks]


def _find_unrelated_to_rest(picked: RankedColumns, signs: Array, n_features: int) -> Array:
    """Return a mask (n_picks,) of the picks whose item-rest correlation is low or insignificant."""
    sample = sample_rows(picked)
    correlations, n_shared = _correlate_with_rest(sample, signs)
    if sample.n_rows < picked.n_rows:
        # Sorting every row of a long table is slow, so it is done only if the sample leaves doubt.
        distances = np.abs(correlations - _MIN_CORRELATION) * np.sqrt(n_shared)
        if distances.min() < _STANDARD_ERRORS:
            correlations, n_shared = _correlate_with_rest(picked, signs)
    p_values = np.array(list(map(spearman_p_value, correlations, n_shared)))
    return (correlations < _MIN_CORRELATION) | (p_values * n_features >= SIGNIFICANCE_LEVEL)


def _correlate_with_rest(picked: RankedColumns, signs: Array) -> tuple[Array, Array]:
    """Return each pick's absolute item-rest correlation, and the number of rows behind it."""
    mean = WeightedMean.from_columns(picked, signs)
    correlations = mean.compare_with_rest(spearman_by_row, picked, signs)
    return np.abs(correlations), mean.compare_with_rest(_count_shared_rows, picked, signs)


def _count_shared_rows(u: Array, v: Array) -> Array:
    return np.count_nonzero(~np.isnan(u + v), axis=1)
