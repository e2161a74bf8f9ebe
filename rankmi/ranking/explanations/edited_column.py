"""Normalising an indicator after one of its cells is edited and its scale is refitted.

This is `scales.fit_scale` in closed form, so that hundreds of candidate values for the cell can be
evaluated at once. Unless a method says otherwise, `candidates` holds ratios for that cell and has
shape (n_candidates, 1), so that it broadcasts against the ratios of other rows.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from rankmi.arrays import Array
from rankmi.caching import cached_property
from rankmi.ranking.scoring.indicator import Indicator
from rankmi.ranking.scoring.indicator_data import IndicatorData
from rankmi.ranking.scoring.scales import MAX_LINEAR_MAGNITUDE


@dataclass(frozen=True)
class EditedColumn:
    """One indicator, in which the value of one row is open to change.

    Attributes
    ----------
    data : IndicatorData
        The data before the edit. If its scales are frozen, they are not refitted.
    column : int
        The indicator's position in the formula.
    row : int
        The edited row, which must have a value.
    """

    data: IndicatorData
    column: int
    row: int

    @property
    def indicator(self) -> Indicator:
        """The indicator that is edited."""
        return self.data.formula.indicators[self.column]

    def is_valid(self, candidates: Array) -> Array:
        """Return whether the transform and the scale accept each candidate, in any shape."""
        transformed = self.indicator.clip_and_transform(candidates)
        if self.indicator.scale_kind == "percentile":
            return np.isfinite(transformed)
        return np.abs(transformed) <= MAX_LINEAR_MAGNITUDE

    def normalise(self, candidates: Array, other_rows: Array) -> Array:
        """Return the normalised values under each candidate, with any fill rule applied.

        The result has shape (n_candidates, 1 + len(other_rows)). The edited row comes first.
        """
        edited = self._scale(candidates, candidates)
        shape = (len(candidates), len(other_rows))
        others = np.broadcast_to(self._scale_other_rows(other_rows, candidates), shape)
        if self.indicator.fill is not None:
            is_missing = np.isnan(self._ratios[other_rows])
            others = np.where(is_missing, self._compute_fill_value(candidates), others)
        return np.asarray(self.indicator.apply_direction(np.hstack([edited, others])))

    @cached_property
    def _ratios(self) -> Array:
        """The ratios of all rows before the edit."""
        return self.data.compute_ratios(self.column)

    @cached_property
    def _sorted_rest(self) -> Array:
        """The ratios of all the other rows that have one, in increasing order."""
        rest = np.delete(self._ratios, self.row)
        return np.sort(rest[~np.isnan(rest)])

    @cached_property
    def _transformed_rest(self) -> Array:
        return self.indicator.clip_and_transform(self._sorted_rest)

    @cached_property
    def _rest_moments(self) -> tuple[float, float]:
        """The mean of the other rows' transformed values, and their sum of squared deviations."""
        rest = self._transformed_rest
        if len(rest) == 0:
            return 0.0, 0.0
        return float(rest.mean()), float(rest.var()) * len(rest)

    def _scale_other_rows(self, other_rows: Array, candidates: Array) -> Array:
        """Return the scaled values of these rows under each candidate."""
        indicator = self.indicator
        if indicator.scale_kind != "percentile" or self.data.is_frozen:
            return self._scale(self._ratios[other_rows], candidates)

        # A row's percentile changes only if the edited value passes it or ties with it. Updating
        # the current percentiles avoids a binary search for each row.
        others = indicator.clip_and_transform(self._ratios[other_rows])
        side_before = np.sign(others - indicator.clip_and_transform(self._ratios[self.row]))
        side_after = np.sign(others - indicator.clip_and_transform(candidates))
        # Applying the direction to normalised values undoes it.
        percentiles = indicator.apply_direction(self.data.normalised[self.column, other_rows])
        n_valid = len(self._sorted_rest) + 1
        return np.asarray(percentiles + (side_after - side_before) / (2 * n_valid))

    def _scale(self, ratios: Array, candidates: Array) -> Array:
        """Scale the ratios with the scale that would be fitted under each candidate."""
        indicator = self.indicator
        if self.data.is_frozen or indicator.scale_kind == "none":
            return indicator.apply_scale(ratios)
        if indicator.scale_kind == "minmax":
            return self._compute_minmax(ratios, candidates)
        values = indicator.clip_and_transform(ratios)
        edited = indicator.clip_and_transform(candidates)
        if indicator.scale_kind == "zscore":
            return self._compute_zscores(values, edited)
        return self._compute_percentiles(values, edited)

    def _compute_zscores(self, values: Array, edited: Array) -> Array:
        """Standardise transformed values, after adding the edited one by Welford's update."""
        n_valid = len(self._sorted_rest) + 1
        rest_mean, rest_squares = self._rest_moments
        deviation = edited - rest_mean
        variance = (rest_squares + deviation**2 * (n_valid - 1) / n_valid) / (n_valid - 1)
        return np.asarray((values - rest_mean - deviation / n_valid) / np.sqrt(variance))

    def _compute_percentiles(self, values: Array, edited: Array) -> Array:
        """Return the percentiles of transformed values among the other rows and the edited one."""
        n_valid = len(self._sorted_rest) + 1
        # Count in halves: a smaller value counts 2, an equal one 1, and a larger one 0.
        n_below = np.searchsorted(self._transformed_rest, values, "left")
        n_at_most = np.searchsorted(self._transformed_rest, values, "right")
        edited_count = 1 + np.sign(values - edited)
        return np.asarray((n_below + n_at_most + edited_count) / (2 * n_valid))

    def _compute_minmax(self, ratios: Array, candidates: Array) -> Array:
        """Scale the ratios between the goalposts, or else between the minimum and the maximum."""
        lower, upper = self._compute_bounds(candidates)
        transform = self.indicator.apply_transform
        values = transform(np.clip(ratios, lower, upper))
        origin = transform(lower)
        return np.asarray((values - origin) / (transform(upper) - origin))

    def _compute_bounds(self, candidates: Array) -> list[Any]:
        """Return the lower and the upper end of a min-max scale under each candidate.

        A goalpost that was given as a number is fixed. One given as a percentile moves.
        """
        goalposts = self.indicator.goalposts
        if not goalposts:
            return [self._compute_quantile(fraction, candidates) for fraction in (0.0, 1.0)]
        percentiles = self.indicator.goalpost_percentiles
        return [
            goalpost if percentile is None else self._compute_quantile(percentile / 100, candidates)
            for goalpost, percentile in zip(goalposts, percentiles, strict=True)
        ]

    def _compute_fill_value(self, candidates: Array) -> Any:
        """Return the scaled value that replaces missing values under each candidate."""
        if self.data.is_frozen:
            return self.indicator.fill

        def scale_order_statistic(position: int) -> Array:
            return self._scale(self._find_order_statistic(position, candidates), candidates)

        last = len(self._sorted_rest)  # the position of the largest value, with the edited one
        if self.data.formula.rules.fill == "worst":
            return scale_order_statistic(0 if self.indicator.direction > 0 else last)
        lower_median = scale_order_statistic(last // 2)
        upper_median = scale_order_statistic((last + 1) // 2)
        return (lower_median + upper_median) / 2

    def _compute_quantile(self, fraction: float, candidates: Array) -> Array:
        """Return a linearly interpolated quantile of the ratios under each candidate."""
        position = fraction * len(self._sorted_rest)
        below = self._find_order_statistic(math.floor(position), candidates)
        above = self._find_order_statistic(math.ceil(position), candidates)
        return below + (above - below) * (position % 1)

    def _find_order_statistic(self, position: int, candidates: Array) -> Array:
        """Return the ratio at this position, from 0, once each candidate is sorted into the rest.

        That is the candidate itself if it falls there, and otherwise the nearer of its neighbours.
        """
        rest = self._sorted_rest
        lower_neighbour = rest[position - 1] if position else -np.inf
        upper_neighbour = rest[position] if position < len(rest) else np.inf
        return candidates.clip(lower_neighbour, upper_neighbour)
