"""Convert missing-value codes such as -200 to NaN, and stop at those that may be real values."""

from typing import Any

import numpy as np

from rankmi.arrays import Array
from rankmi.heuristics.missing_codes import find_negative_codes, find_suspected_code
from rankmi.io.ambiguity import ambiguous_input_error
from rankmi.messages import format_option
from rankmi.names import Name, quote_list


def convert_missing_codes(
    columns: dict[Name, Any], unused: set[Name]
) -> tuple[dict[Name, Any], list[str]]:
    """Return the columns with clear negative codes replaced by NaN, and a note for each code.

    Raise InputError if a column that is not in `unused` holds a number that may be a code.
    """
    numeric = {
        name: values
        for name, values in columns.items()
        if isinstance(values, np.ndarray) and values.dtype.kind in "fiu"
    }
    notes = []
    for code, names in find_negative_codes(numeric).items():
        for name in names:
            numeric[name] = np.where(numeric[name] == code, np.nan, numeric[name])
        notes.append(f"Read {code:.15g} as a missing value in {quote_list(names)}.")
    _check_suspected_codes({name: numeric[name] for name in numeric if name not in unused})
    return columns | numeric, notes


def _check_suspected_codes(columns: dict[Name, Array]) -> None:
    codes = {
        name: code for name, values in columns.items() if (code := find_suspected_code(values))
    }
    if not codes:
        return
    distinct = sorted(set(codes.values()))
    raise ambiguous_input_error(
        f"In {quote_list(codes)}, {' or '.join(map(str, distinct))} lies far from the other "
        f"values. If it means a missing value, use {format_option('na_values', distinct)}. "
        "If it is a real value,"
    )
