"""Numbers that stand for a gap, such as -200 or 99."""

from typing import Any

import numpy as np

from rankmi.arrays import Array
from rankmi.io.ambiguity import ambiguous_input_error
from rankmi.messages import format_option
from rankmi.names import Name, quote_list

_USUAL_CODES = (9, 88, 98, 99, 888, 998, 999, 9998, 9999, 99999, 999999)


def convert_missing_codes(
    columns: dict[Name, Any], unused: set[Name]
) -> tuple[dict[Name, Any], list[str]]:
    """A negative code becomes a gap. Any other may be a real value, and stops the run."""
    numeric = {
        name: values
        for name, values in columns.items()
        if isinstance(values, np.ndarray) and values.dtype.kind in "fiu"
    }
    lowest = {name: float(np.fmin.reduce(values)) for name, values in numeric.items()}
    suspects = [name for name in numeric if _is_only_negative(numeric[name], lowest[name])]
    codes = {lowest[name] for name in suspects if _is_plainly_a_code(numeric[name], lowest[name])}
    notes = []
    for code in sorted(codes):
        names = [name for name in suspects if lowest[name] == code]
        for name in names:
            numeric[name] = np.where(numeric[name] == code, np.nan, numeric[name])
        notes.append(f"Read {code:.15g} as a gap, in {quote_list(names)}.")
    _refuse_far_off({name: values for name, values in numeric.items() if name not in unused})
    return columns | numeric, notes


def _is_only_negative(values: Array, lowest: float) -> bool:
    if not -np.inf < lowest <= -2 or any(lowest < value < 0 for value in values[:5].tolist()):
        return False
    return np.count_nonzero(values < 0) == np.count_nonzero(values == lowest)


def _is_plainly_a_code(values: Array, code: float) -> bool:
    """It repeats, and lies farther from the rest than their range."""
    rest = np.unique(values[values >= 0]).astype(float)
    repeats = np.count_nonzero(values == code) > 1
    return bool(repeats and len(rest) >= 3 and rest[0] - code > np.ptp(rest))


def _refuse_far_off(numeric: dict[Name, Array]) -> None:
    codes = {name: code for name, values in numeric.items() if (code := _far_off(values))}
    if not codes:
        return
    distinct = sorted(set(codes.values()))
    raise ambiguous_input_error(
        f"In {quote_list(codes)}, {' or '.join(map(str, distinct))} lies far from the other values. "
        f"If it marks a gap, use {format_option('na_values', distinct)}. If it is a real value,"
    )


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
