"""What makes an attribute's values comparable with another's."""

from dataclasses import dataclass

import numpy as np

from rankmi.arrays import Array
from rankmi.ranking.scoring.rules import ScaleKind

MAX_EXACT_PERCENTILES = 10_000  # distinct values; past this, percentiles are kept to 1 / MOST_EXACT
MAX_LINEAR_MAGNITUDE = 1e150  # the square of anything larger overflows
_FAR = 1e307  # stands for an infinity, which can be neither interpolated nor saved


@dataclass(frozen=True)
class PercentileScale:
    """Rising values and the percentile of each. Others are interpolated, or clipped."""

    values: Array
    percentiles: Array

    def apply(self, values: Array) -> Array:
        scaled = np.interp(values.clip(-_FAR, _FAR), self.values, self.percentiles)
        return np.where(np.isnan(values), np.nan, scaled)


@dataclass(frozen=True)
class LinearScale:
    origin: float
    unit: float

    def apply(self, values: Array) -> Array:
        return (
            np.where(np.abs(values) <= MAX_LINEAR_MAGNITUDE, values, np.nan) - self.origin
        ) / self.unit


Scale = PercentileScale | LinearScale


def fit_scale(kind: ScaleKind, values: Array) -> Scale:
    if kind == "percentile":
        return _percentiles_of(values[~np.isnan(values)])
    values = values[np.abs(values) <= MAX_LINEAR_MAGNITUDE]
    if kind == "none" or len(values) == 0:
        return LinearScale(0.0, 1.0)
    if np.ptp(values) == 0:  # a constant stands in the middle
        unit = max(abs(float(values[0])), 1.0)
        return LinearScale(float(values[0]) - unit / 2 * (kind == "minmax"), unit)
    if kind == "minmax":
        return LinearScale(float(values.min()), float(np.ptp(values)))
    return LinearScale(float(values.mean()), float(values.std(ddof=1)) or 1.0)


def _percentiles_of(values: Array) -> PercentileScale:
    distinct, sizes = np.unique(values.clip(-_FAR, _FAR), return_counts=True)
    percentiles = (sizes.cumsum() - sizes / 2) / len(values)
    if len(distinct) <= MAX_EXACT_PERCENTILES:
        return PercentileScale(distinct, percentiles)
    # The first and the last of each narrow band stay, so the others lie between two of their band.
    starts_band = np.diff(np.floor(percentiles * MAX_EXACT_PERCENTILES), prepend=-1, append=-1) != 0
    kept = starts_band[:-1] | starts_band[1:]
    return PercentileScale(distinct[kept], percentiles[kept])
