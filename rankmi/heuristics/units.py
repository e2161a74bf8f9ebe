"""Whether new values of a column seem to be in other units than those that were stored.

A model or a basis keeps a summary of each column that it was made from. Values in other units,
such as thousands for ones or shares for percentages, all fall to one side of that summary.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

# Fewer values than this may all be extreme by chance, or because they were picked for it.
MIN_VALUES = 5
MAX_STANDARD_DEVIATIONS = 3.0
# A majority is weaker evidence than all of the values, so it takes more of them.
MIN_VALUES_FOR_MAJORITY = 10


def lies_far_from_mean(values: ArrayLike, mean: float, standard_deviation: float) -> bool:
    """Return whether all values lie over three standard deviations to one side of the mean.

    Missing values are ignored. A column that was constant gives no measure of distance.
    """
    if not standard_deviation > 0:
        return False
    margin = MAX_STANDARD_DEVIATIONS * standard_deviation
    return lies_to_one_side(values, mean - margin, mean + margin)


def lies_far_outside_range(values: ArrayLike, low: float, high: float) -> bool:
    """Return whether all values lie to one side of a range, by over half of its width.

    Missing values are ignored. A column that was constant gives no measure of distance.
    """
    if not high > low:
        return False
    margin = (high - low) / 2
    return lies_to_one_side(values, low - margin, high + margin)


def count_if_mostly_outside(values: ArrayLike, low: float, high: float) -> int:
    """Return how many values lie outside a range if that is most of ten or more, and else 0."""
    present = _drop_missing(values)
    n_outside = int(np.count_nonzero((present < low) | (present > high)))
    is_majority = len(present) >= MIN_VALUES_FOR_MAJORITY and 2 * n_outside > len(present)
    return n_outside if is_majority else 0


def lies_to_one_side(values: ArrayLike, low: float, high: float) -> bool:
    """Return whether there are enough values, and all are below `low` or all are above `high`."""
    present = _drop_missing(values)
    if len(present) < MIN_VALUES:
        return False
    return bool(present.max() < low or present.min() > high)


def _drop_missing(values: ArrayLike) -> NDArray[np.float64]:
    """Return the values that are not NaN."""
    numbers = np.asarray(values, dtype=np.float64)
    return numbers[~np.isnan(numbers)]
