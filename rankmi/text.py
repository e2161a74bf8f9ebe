"""Format users' text and numbers for terminals, plots, reports and spreadsheets."""

import math
import re
from decimal import Decimal

import pandas as pd
from rich.cells import cell_len, chop_cells

from rankmi.messages import make_printable

# A feature is shown as unstable if the share of subsamples that select it is in this range.
UNSTABLE_SELECTION_RANGE = (0.2, 0.8)

# A spreadsheet may run text that starts with a tab, a carriage return, or one of = + - @ in its
# ASCII or East Asian form. A plain signed number is harmless.
_FORMULA_START = re.compile(r"[\t\r]|\s*(?![+-]\d+(\.\d+)?\Z)[=+\-@＝＋－＠]")

_MAX_VALUE_CELLS = 24
# Outside these magnitudes a number has too many zeros to count, so it is written with an exponent.
_MIN_WITHOUT_EXPONENT = 1e-12
_MAX_WITHOUT_EXPONENT = 1e15


def escape_formula(cell: object) -> object:
    """Return the cell, with a leading apostrophe if a spreadsheet would run it as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA_START.match(cell) else cell


def truncate_middle(value: object, max_cells: int) -> str:
    """Return the value as printable text that takes at most `max_cells` terminal cells.

    The middle is replaced by an ellipsis, because long names often differ only at the end.
    """
    text = make_printable(value)
    if cell_len(text) <= max_cells:
        return text
    # Each part gets at least two cells, which is the size of one East Asian character.
    tail_cells = max(max_cells // 2 - 1, 2)
    reversed_tail = chop_cells(text[::-1][:max_cells], tail_cells)[0]
    tail = reversed_tail[::-1]
    head_cells = max(max_cells - 1 - cell_len(tail), 2)
    head = chop_cells(text[:max_cells], head_cells)[0]
    return f"{head}…{tail}"


def format_value(value: object, digits: int = 6) -> str:
    """Return a cell's value as text that is short enough for a column of a table.

    A float is rounded to `digits` significant digits, but keeps every digit before the decimal
    point unless it needs an exponent. A missing value is shown as "-".
    """
    if not isinstance(value, float):
        return truncate_middle(value, _MAX_VALUE_CELLS)
    if math.isnan(value):
        return "-"
    if 10 ** (digits - 1) <= abs(value) < _MAX_WITHOUT_EXPONENT:
        return f"{value:,.0f}"
    return format_all_digits(float(f"{value:.{digits}g}"))


def format_all_digits(value: float) -> str:
    """Return the number without rounding, with an exponent only if it is very large or small."""
    if value and not _MIN_WITHOUT_EXPONENT <= abs(value) < _MAX_WITHOUT_EXPONENT:
        return repr(value)
    return f"{Decimal(repr(value)).normalize():,f}"


def format_row_labels(frame: pd.DataFrame) -> list[str]:
    """Return each row's `id` as text. A row without one is named by its `row`, as in "row 7"."""
    rows_and_labels = zip(frame["row"], frame["id"], strict=True)
    return [f"row {row}" if pd.isna(label) else str(label) for row, label in rows_and_labels]
