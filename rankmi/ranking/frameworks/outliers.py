"""Find outliers that compress the other rows into a small part of an indicator's scale."""

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.ranking.scoring.indicator import Indicator

# An indicator has outliers only if it exceeds both of these limits.
_MAX_SKEWNESS = 2
_MAX_EXCESS_KURTOSIS = 3.5
_OUTLIER_Z_SCORE = 3


def find_outlier_rows(indicator: Indicator, ratios: Array) -> list[int]:
    """Return the indices of the rows that are outliers in an indicator, the most extreme first.

    `ratios`, of shape (n_rows,), are its values after division by any denominator. Outliers do no
    harm under percentiles or goalposts, so none are reported there.
    """
    if indicator.scale_kind == "percentile" or indicator.goalposts:
        return []
    transformed = indicator.clip_and_transform(ratios)
    # Scaling changes neither statistic, and keeps their third and fourth powers from overflowing.
    magnitude = np.nanmax(np.abs(transformed), initial=0) or 1.0
    values = pd.Series(transformed / magnitude)
    skewness, kurtosis = np.array([values.skew(), values.kurt()], float)
    if not (abs(skewness) > _MAX_SKEWNESS and kurtosis > _MAX_EXCESS_KURTOSIS):
        return []
    # The sign makes the z-scores positive in the long tail.
    z_scores = (np.sign(skewness) * (values - values.mean()) / values.std()).dropna()
    n_outliers = max((z_scores > _OUTLIER_Z_SCORE).sum(), 1)
    return list(z_scores.nlargest(n_outliers).index)
