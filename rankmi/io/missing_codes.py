"""Numbers that stand for a gap, such as -200 or 99."""

from typing import Any

import numpy as np

from rankmi.arrays import Array
from rankmi.heuristics.missing_codes import (
    _far_off,
    _is_only_negative,
    _is_plainly_a_code,
)
from rankmi.io.ambiguity import ambiguous_input_error
from rankmi.messages import format_option
from rankmi.names import Name, quote_list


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


def _refuse_far_off(numeric: dict[Name, Array]) -> None:
    codes = {name: code for name, values in numeric.items() if (code := _far_off(values))}
    if not codes:
        return
    distinct = sorted(set(codes.values()))
    raise ambiguous_input_error(
        f"In {quote_list(codes)}, {' or '.join(map(str, distinct))} lies far from the other values. "
        f"If it marks a gap, use {format_option('na_values', distinct)}. If it is a real value,"
    )
