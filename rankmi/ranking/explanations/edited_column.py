"""An attribute's standings if one cell changed, and the scale were learnt anew with it.

It is `scales.learn_scale` in closed form, so that hundreds of values can be tried at once.
`tries` is a column of ratios for that cell, and each gives one line of the result.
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
    data: IndicatorData
    column: int
    row: int

    @property
    def indicator(self) -> Indicator:
        return self.data.formula.indicators[self.column]

    def is_valid(self, tries: Array) -> Array:
        treated = self.indicator.clip_and_transform(tries)
        is_linear = self.indicator.scale_kind != "percentile"
        return np.abs(treated) <= MAX_LINEAR_MAGNITUDE if is_linear else np.isfinite(treated)

    def normalise(self, tries: Array, others: Array) -> Array:
        """The row's own, and then those of the other rows, with their gaps filled."""
        own = self._scaled(tries, tries)
        theirs = np.broadcast_to(self._of_others(others, tries), (len(tries), len(others)))
        if self.indicator.fill is not None:
            theirs = np.where(np.isnan(self._ratios[others]), self._fill(tries), theirs)
        return np.asarray(self.indicator.apply_direction(np.hstack([own, theirs])))

    @cached_property
    def _ratios(self) -> Array:
        return self.data.compute_ratios(self.column)

    @cached_property
    def _rest(self) -> Array:
        """The other rows' ratios, rising."""
        others = np.delete(self._ratios, self.row)
        return np.sort(others[~np.isnan(others)])

    @cached_property
    def _treated_rest(self) -> Array:
        return self.indicator.clip_and_transform(self._rest)

    @cached_property
    def _moments(self) -> tuple[float, float]:
        """Of the rest: the mean, and the sum of squares about it."""
        rest = self._treated_rest
        return (float(rest.mean()), float(rest.var()) * len(rest)) if len(rest) else (0.0, 0.0)

    def _of_others(self, others: Array, tries: Array) -> Array:
        indicator = self.indicator
        if indicator.scale_kind != "percentile" or self.data.is_frozen:
            return self._scaled(self._ratios[others], tries)
        # A percentile moves only if the cell passes its row, which spares a search for each.
        theirs = indicator.clip_and_transform(self._ratios[others])
        before = np.sign(theirs - indicator.clip_and_transform(self._ratios[self.row]))
        after = np.sign(theirs - indicator.clip_and_transform(tries))
        now = indicator.apply_direction(self.data.normalised[self.column, others])
        return np.asarray(now + (after - before) / (2 * len(self._rest) + 2))

    def _scaled(self, ratios: Array, tries: Array) -> Array:
        indicator = self.indicator
        if self.data.is_frozen or indicator.scale_kind == "none":
            return indicator.apply_scale(ratios)
        if indicator.scale_kind == "minmax":
            return self._between_ends(ratios, tries)
        values = indicator.clip_and_transform(ratios)
        cells = indicator.clip_and_transform(tries)
        count = len(self._rest) + 1
        if indicator.scale_kind == "zscore":
            mean, squares = self._moments
            variance = (squares + (cells - mean) ** 2 * (count - 1) / count) / (count - 1)
            return np.asarray((values - mean - (cells - mean) / count) / np.sqrt(variance))
        below = np.searchsorted(self._treated_rest, values, "left")
        at_most = np.searchsorted(self._treated_rest, values, "right")
        return np.asarray((below + at_most + 1 + np.sign(values - cells)) / (2 * count))

    def _between_ends(self, ratios: Array, tries: Array) -> Array:
        indicator = self.indicator
        percentiles = indicator.goalpost_percentiles if indicator.goalposts else (0, 100)
        low, high = (
            fixed if percentile is None else self._quantile(percentile / 100, tries)
            for fixed, percentile in zip(indicator.goalposts or (0, 0), percentiles, strict=True)
        )
        values = indicator.apply_transform(np.clip(ratios, low, high))
        low, high = indicator.apply_transform(low), indicator.apply_transform(high)
        return np.asarray((values - low) / (high - low))

    def _fill(self, tries: Array) -> Any:
        if self.data.is_frozen:
            return self.indicator.fill
        last = len(self._rest)
        if self.data.formula.rules.fill == "worst":
            return self._scaled(
                self._nth(0 if self.indicator.direction > 0 else last, tries), tries
            )
        low, high = (self._scaled(self._nth(n, tries), tries) for n in (last // 2, -(-last // 2)))
        return (low + high) / 2

    def _quantile(self, share: float, tries: Array) -> Array:
        position = share * len(self._rest)
        low = self._nth(math.floor(position), tries)
        high = self._nth(math.ceil(position), tries)
        return low + (high - low) * (position % 1)

    def _nth(self, position: int, tries: Array) -> Array:
        """From 0, among the column's ratios with the tried one."""
        lowest = self._rest[position - 1] if position else -np.inf
        highest = self._rest[position] if position < len(self._rest) else np.inf
        return tries.clip(lowest, highest)
