"""Find numbers that stand for a missing value."""

import numpy as np

from rankmi.arrays import Array

_USUAL_CODES = (9, 88, 98, 99, 888, 998, 999, 9998, 9999, 99999, 999999)


def _is_only_negative(values: Array, lowest: float) -> bool:
    if not -np.inf < lowest <= -2 or any(lowest < value < 0 for value in values[:5].tolist()):
        return False
    return np.count_nonzero(values < 0) == np.count_nonzero(values == lowest)


def _is_plainly_a_code(values: Array, code: float) -> bool:
    """It repeats, and lies farther from the rest than their range."""
    rest = np.unique(values[values >= 0]).astype(float)
    repeats = np.count_nonzero(values == code) > 1
    return bool(repeats and len(rest) >= 3 and rest[0] - code > np.ptp(rest))


def _far_off(values: Array) -> int | None:
    """A lowest or highest value such as -99 or 999, if it stands well apart from the rest."""
    for end in (float(np.fmin.reduce(values)), float(np.fmax.reduce(values))):
        if abs(end) not in _USUAL_CODES or end == 9:
            continue
        rest = values[np.isfinite(values) & (values != end)].astype(float)
        if len(rest) < 5:
            continue
        is_only_negative = end < -9 and rest.min() >= 0
        if is_only_negative or np.abs(rest - end).min() > 2 * np.ptp(rest):
            return int(end)
    return None
