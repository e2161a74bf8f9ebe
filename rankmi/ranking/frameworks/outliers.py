"""Attributes whose outliers squeeze the other rows together."""

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.ranking.scoring.indicator import Indicator

_MOST_SKEW = 2
_MOST_KURTOSIS = 3.5
_FAR = 3  # standard deviations


def find_outlier_rows(indicator: Indicator, ratios: Array) -> list[int]:
    """Their rows, the farthest first. Percentiles and goalposts leave none."""
    if indicator.scale_kind == "percentile" or indicator.goalposts:
        return []
    treated = indicator.clip_and_transform(ratios)
    values = pd.Series(treated / (np.nanmax(np.abs(treated), initial=0) or 1.0))  # lest it overflow
    skew, kurtosis = np.array([values.skew(), values.kurt()], float)
    if not (abs(skew) > _MOST_SKEW and kurtosis > _MOST_KURTOSIS):
        return []
    distances = (np.sign(skew) * (values - values.mean()) / values.std()).dropna()
    return list(distances.nlargest(max((distances > _FAR).sum(), 1)).index)
