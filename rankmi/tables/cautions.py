"""Columns that read cleanly, but may not hold what they seem to."""

from typing import Any

import numpy as np

from rankmi.names import Name, listed, quoted
from rankmi.spelling import file_option, option
from rankmi.tables.dates import is_date, may_be_days
from rankmi.tables.numbers import END
from rankmi.tables.parse import RawTable

_GAP_CODES = (9, 88, 98, 99, 888, 998, 999, 9998, 9999, 99999, 999999)


def numeric_among(columns: dict[Name, Any]) -> dict[Name, Any]:
    return {
        name: values
        for name, values in columns.items()
        if isinstance(values, np.ndarray) and values.dtype.kind in "fiu" and len(values)
    }


def on_outline(raw: RawTable) -> list[str]:
    """On a first column that names each block of rows once, as a pivot table's outline does."""
    column = raw.columns[0] if raw.columns else None
    if not isinstance(column, str) or column.startswith(END) or END * 2 not in column:
        return []
    entries = column.split(END)
    names = [entry for entry in entries if entry.strip()]
    if not 1 < len(set(names)) == len(names) <= 0.6 * len(entries):
        return []
    return [
        f"{quoted(raw.names[0])} is blank in {len(entries) - len(names):,} of {len(entries):,} "
        "rows. If their names are on other rows, above them, fill the names down in the file."
    ]


def on_odd_numbers(numeric: dict[Name, Any]) -> list[str]:
    cautions = []
    days = [name for name, values in numeric.items() if may_be_days(values)]
    if days := [name for name in days if not is_date(name, numeric[name])]:
        cautions.append(
            f"{listed(days)} may be dates saved as day numbers; if so, use {option('exclude')}."
        )
    codes = {name: _gap_code(values) for name, values in numeric.items()}
    for code in sorted({code for code in codes.values() if code is not None}):
        cautions.append(
            f"In {listed(name for name in codes if codes[name] == code)}, {code} lies far from the "
            f"other values. If it marks a gap, use {file_option('na_values', code)}."
        )
    return cautions


def _gap_code(values: Any) -> int | None:
    """A lowest or highest value such as -99 or 999, if it stands well apart from the rest."""
    for end in (float(np.fmin.reduce(values)), float(np.fmax.reduce(values))):
        if abs(end) not in _GAP_CODES or end == 9:
            continue
        rest = values[np.isfinite(values) & (values != end)].astype(float)
        if len(rest) < 5:
            continue
        is_only_negative = end < -9 and rest.min() >= 0
        if is_only_negative or np.abs(rest - end).min() > 2 * np.ptp(rest):
            return int(end)
    return None
