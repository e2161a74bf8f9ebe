"""Attributes whose outliers squeeze the other rows together, and what would treat them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.names import rounded_towards
from rankmi.scoring.indicator import TRANSFORMS, Indicator

_MOST_SKEW = 2
_MOST_KURTOSIS = 3.5
_MOST_CLIPPED_ONE_BY_ONE = 5


@dataclass(frozen=True)
class Outliers:
    rows: list[int]  # the farthest first
    side: int  # 1 for high values
    goalpost: float | None  # the ratio at which clipping would treat them
    transform: str | None  # that would
    are_on_both_sides: bool  # then goalposts at p5 and p95 would


def outliers_of(indicator: Indicator, ratios: Array) -> Outliers | None:
    if indicator.kind == "percentile" or indicator.goalposts:
        return None
    treated = indicator.treated(ratios)
    if not _has_outliers(treated):
        return None
    side = 1 if _shape(treated)[0] > 0 else -1
    farthest_first = np.argsort(-side * ratios, kind="stable")[
        : np.count_nonzero(~np.isnan(ratios))
    ]
    count = len(farthest_first)
    tries = [*range(1, _MOST_CLIPPED_ONE_BY_ONE + 1), count // 20, count // 10, count // 4]
    goalpost = None
    rows = farthest_first[:1]
    for edge in ratios[farthest_first[sorted({n for n in tries if 0 < n < count})]]:
        edge = rounded_towards(float(edge), side, digits=3)
        clipped = side * np.minimum(side * ratios, side * edge)
        if np.nanmin(clipped) < np.nanmax(clipped) and not _has_outliers(
            indicator.treated(clipped)
        ):
            goalpost = edge
            rows = farthest_first[side * ratios[farthest_first] > side * edge]
            break
    middle = ratios.clip(*np.nanpercentile(ratios, [5, 95]))
    is_tamed = np.nanmin(middle) < np.nanmax(middle) and not _has_outliers(
        indicator.treated(middle)
    )
    transform = _helpful_transform(indicator, ratios)
    return Outliers(rows.tolist(), side, goalpost, transform, goalpost is None and is_tamed)


def _helpful_transform(indicator: Indicator, ratios: Array) -> str | None:
    if indicator.transform or np.nanmin(ratios) < 0:
        return None
    transform = "log" if np.nanmin(ratios) > 0 else "log1p"
    return None if _has_outliers(TRANSFORMS[transform](ratios)) else transform


def _has_outliers(values: Array) -> bool:
    skew, kurtosis = _shape(values)
    return bool(abs(skew) > _MOST_SKEW and kurtosis > _MOST_KURTOSIS)


def _shape(values: Array) -> Array:
    """Skew and excess kurtosis, adjusted for the sample's size."""
    largest = np.nanmax(np.abs(values), initial=0) or 1.0  # or a fourth power could overflow
    series = pd.Series(values / largest)
    return np.array([series.skew(), series.kurt()], float)
