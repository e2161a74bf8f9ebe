"""Users' text stays text."""

import math
import re
from decimal import Decimal

import pandas as pd
from rich.cells import cell_len, chop_cells

from rankmi.messages import make_printable

UNSTABLE_SELECTION_RANGE = (
    0.2,
    0.8,
)  # an attribute selected in this share of half-samples could go either way

_FORMULA = re.compile(r"[\t\r]|\s*(?![+-]\d+(\.\d+)?\Z)[=+\-@＝＋－＠]")


def escape_formula(cell: object) -> object:
    """A leading apostrophe stops a spreadsheet from running text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def truncate_middle(text: object, width: int) -> str:
    """At most `width` terminal cells. The middle goes, since long names often differ at the end."""
    whole = make_printable(text)
    if cell_len(whole) <= width:
        return whole
    tail = chop_cells(whole[::-1][:width], max(width // 2 - 1, 2))[0][::-1]
    return f"{chop_cells(whole[:width], max(width - 1 - cell_len(tail), 2))[0]}…{tail}"


def format_value(value: object, digits: int = 6) -> str:
    """A cell's value, short enough for a column of them."""
    if not isinstance(value, float):
        return truncate_middle(value, 24)
    if math.isnan(value):
        return "-"
    if 10 ** (digits - 1) <= abs(value) < 1e15:
        return f"{value:,.0f}"
    return format_all_digits(float(f"{value:.{digits}g}"))


def format_all_digits(value: float) -> str:
    """With every digit that it has, and an exponent only where the zeros could not be counted."""
    if value and not 1e-12 <= abs(value) < 1e15:
        return repr(value)
    return f"{Decimal(repr(value)).normalize():,f}"


def format_row_labels(frame: pd.DataFrame) -> list[str]:
    pairs = zip(frame["row"], frame["id"], strict=True)
    return [f"row {row}" if pd.isna(label) else str(label) for row, label in pairs]
