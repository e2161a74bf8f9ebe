"""Find the indicators that move a row up or down the list of its own period."""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.ties import TIE_TOLERANCE
from rankmi.ranking.scoring.scored_index import ScoredIndex

# A value from the 40th to the 60th percentile of its period is average, so it is never a reason.
_AVERAGE_PERCENTILES = (0.4, 0.6)


def compute_effects(index: ScoredIndex, rows: Array) -> Array:
    """Return how much each indicator moves each row up the list, with shape (n_rows, n_indicators).

    An effect is the weight times the distance from the indicator's mean in the row's own period.
    It is 0 for an average value, and throughout an unranked row.
    """
    formula = index.data.formula
    values = formula.scorer.fill_missing(index.data.normalised[:, rows])
    effects = np.zeros(values.shape)
    periods = index.periods.codes[rows]
    for period in np.unique(periods).tolist():
        is_in_period = periods == period
        for position in np.flatnonzero(formula.shares).tolist():
            peers = index.data.normalised[position, index.periods.members[period]]
            distances = _compute_distances(values[position, is_in_period], peers)
            effects[position, is_in_period] = formula.shares[position] * distances
    effects[:, np.isnan(index.ranks[rows])] = 0
    return effects.T


def _compute_distances(values: Array, peers: Array) -> Array:
    """Return each value's distance from the mean of its peers, or 0 if it is average or missing."""
    peers = np.sort(peers[~np.isnan(peers)])
    if len(peers) == 0:
        return np.zeros(len(values))
    n_below = np.searchsorted(peers, values, side="left")
    n_not_above = np.searchsorted(peers, values, side="right")
    percentiles = (n_below + n_not_above) / (2 * len(peers))
    distances = values - peers.mean()
    # In a skewed column the mean and the median are far apart, and a reader may call either one
    # the average. A reason must therefore lie on the same side of both.
    median = np.median(peers)
    lower, upper = _AVERAGE_PERCENTILES
    is_high = (percentiles > upper) & (values > median) & (distances > 0)
    is_low = (percentiles < lower) & (values < median) & (distances < 0)
    return np.where(is_high | is_low, distances, 0)


def split_by_sign(effects: Array) -> tuple[list[int], list[int]]:
    """Return the positions of the positive and of the negative effects, each the largest first."""
    order = np.argsort(-np.abs(effects), kind="stable")
    positive = order[effects[order] > TIE_TOLERANCE]
    negative = order[effects[order] < -TIE_TOLERANCE]
    return positive.tolist(), negative.tolist()
