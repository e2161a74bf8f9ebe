"""Find numbers that stand for a missing value, such as -200 or 99.

Every column here is a numeric array of shape (n_rows,), with NaN for a missing value.
"""

from collections.abc import Mapping

import numpy as np

from rankmi.arrays import Array
from rankmi.names import Name

_COMMON_CODES = (9, 88, 98, 99, 888, 998, 999, 9998, 9999, 99999, 999999)  # with either sign


def find_negative_codes(columns: Mapping[Name, Array]) -> dict[float, list[Name]]:
    """Return each negative number that is clearly a code, with the columns in which it is one.

    A code that is clear in one column applies to every column whose only negative value it is.
    The codes are in ascending order.
    """
    minima = {name: float(np.fmin.reduce(values)) for name, values in columns.items()}
    suspects = [name for name in columns if _is_only_negative(columns[name], minima[name])]
    codes = {minima[name] for name in suspects if _is_clear_code(columns[name], minima[name])}
    return {code: [name for name in suspects if minima[name] == code] for code in sorted(codes)}


def _is_only_negative(values: Array, minimum: float) -> bool:
    """Return whether the minimum is -2 or less, and no other negative number occurs."""
    if not -np.inf < minimum <= -2:
        return False
    # The first few values rule out most columns, without a pass over all the rows.
    if any(minimum < value < 0 for value in values[:5].tolist()):
        return False
    return np.count_nonzero(values < 0) == np.count_nonzero(values == minimum)


def _is_clear_code(values: Array, code: float) -> bool:
    """Return whether `code` repeats, and lies farther from the other values than their range."""
    others = np.unique(values[values >= 0]).astype(float)
    repeats = np.count_nonzero(values == code) > 1
    return bool(repeats and len(others) >= 3 and others[0] - code > np.ptp(others))


def find_suspected_code(values: Array) -> int | None:
    """Return the minimum or maximum if it is a common code far from the other values, or None.

    Such a number, like -99 or 999, could also be a real value.
    """
    for extreme in (float(np.fmin.reduce(values)), float(np.fmax.reduce(values))):
        if abs(extreme) not in _COMMON_CODES or extreme == 9:
            continue
        others = values[np.isfinite(values) & (values != extreme)].astype(float)
        if len(others) < 5:
            continue
        is_only_negative = extreme < -9 and others.min() >= 0
        if is_only_negative or np.abs(others - extreme).min() > 2 * np.ptp(others):
            return int(extreme)
    return None
