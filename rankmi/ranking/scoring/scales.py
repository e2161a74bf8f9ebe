"""The scales that make indicators comparable: percentiles, min-max values and z-scores."""

from dataclasses import dataclass

import numpy as np

from rankmi.arrays import Array
from rankmi.ranking.scoring.rules import ScaleKind

# With more distinct values than this, a percentile is accurate to 1 / MAX_EXACT_PERCENTILES.
MAX_EXACT_PERCENTILES = 10_000
# A linear scale rejects larger values, because their squares could overflow.
MAX_LINEAR_MAGNITUDE = 1e150
# Infinity can be neither interpolated nor saved as JSON, so it is clipped to this.
_MAX_FINITE = 1e307


@dataclass(frozen=True)
class PercentileScale:
    """A lookup table from values to percentiles. A basis saves these fields by name.

    Attributes
    ----------
    values : ndarray of shape (n_points,)
        Distinct values, in increasing order.
    percentiles : ndarray of shape (n_points,)
        The percentile of each value, from 0 to 1. Equal values count as half below and half above.
    """

    values: Array
    percentiles: Array

    def apply(self, values: Array) -> Array:
        """Return each value's percentile, interpolated within the table and clipped outside it."""
        scaled = np.interp(values.clip(-_MAX_FINITE, _MAX_FINITE), self.values, self.percentiles)
        return np.where(np.isnan(values), np.nan, scaled)


@dataclass(frozen=True)
class LinearScale:
    """The map from x to (x - origin) / unit. A basis saves these fields by name."""

    origin: float
    unit: float

    def apply(self, values: Array) -> Array:
        """Return the scaled values, with NaN for any value above `MAX_LINEAR_MAGNITUDE`."""
        usable = np.where(np.abs(values) <= MAX_LINEAR_MAGNITUDE, values, np.nan)
        return (usable - self.origin) / self.unit


Scale = PercentileScale | LinearScale


def fit_scale(kind: ScaleKind, values: Array) -> Scale:
    """Return a scale of this kind, fitted to values of shape (n_rows,). NaN is ignored."""
    if kind == "percentile":
        return _fit_percentile_scale(values[~np.isnan(values)])
    values = values[np.abs(values) <= MAX_LINEAR_MAGNITUDE]
    if kind == "none" or len(values) == 0:
        return LinearScale(0.0, 1.0)
    if np.ptp(values) == 0:
        return _fit_constant_scale(kind, float(values[0]))
    if kind == "minmax":
        return LinearScale(float(values.min()), float(np.ptp(values)))
    return LinearScale(float(values.mean()), float(values.std(ddof=1)) or 1.0)


def _fit_constant_scale(kind: ScaleKind, constant: float) -> LinearScale:
    """Map a constant column to the middle of the scale: 0.5 for min-max, and 0 for z-scores."""
    unit = max(abs(constant), 1.0)
    origin = constant - unit / 2 if kind == "minmax" else constant
    return LinearScale(origin, unit)


def _fit_percentile_scale(values: Array) -> PercentileScale:
    """Tabulate the percentiles, and thin the table if there are very many distinct values."""
    distinct, counts = np.unique(values.clip(-_MAX_FINITE, _MAX_FINITE), return_counts=True)
    percentiles = (counts.cumsum() - counts / 2) / len(values)
    if len(distinct) <= MAX_EXACT_PERCENTILES:
        return PercentileScale(distinct, percentiles)

    # Keep the first and the last value of each narrow bin of percentiles. Every dropped value is
    # then interpolated between two values of its own bin, which bounds the error by the bin size.
    bins = np.floor(percentiles * MAX_EXACT_PERCENTILES)
    is_boundary = np.diff(bins, prepend=-1, append=-1) != 0
    is_kept = is_boundary[:-1] | is_boundary[1:]
    return PercentileScale(distinct[is_kept], percentiles[is_kept])
