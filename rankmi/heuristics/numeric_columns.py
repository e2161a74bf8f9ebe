"""Decide whether a column of text holds numbers."""

import itertools
import re

import pandas as pd

from rankmi.heuristics import cells
from rankmi.heuristics.answer_scales import strip_scale_labels
from rankmi.heuristics.dates import is_date_text
from rankmi.heuristics.rank_columns import has_rank_name, normalise_printed_rank
from rankmi.heuristics.text_columns import CELL_SEPARATOR, ParsedColumn, join_cells
from rankmi.names import (
    Name,
)

_DURATION = re.compile(r"(?:(\d+):)?(\d\d?):([0-5]\d(?:\.\d+)?)")


def _typed(name: Name, column: str, na_values: list[str]) -> ParsedColumn | None:
    """None for a column of text: one in which at most half of the filled cells are numbers."""
    typed = ParsedColumn(column, na_values)
    if not typed.is_text.any():
        return None if _is_dates(typed, column) else typed
    if (plainer := _in_seconds(strip_scale_labels(column))) is not column:
        typed = ParsedColumn(plainer, na_values)
    if typed.share_of_numbers <= 0.5 or _is_dates(typed, column):
        return None
    strays = set(itertools.compress(column.split(CELL_SEPARATOR), typed.is_text))
    has_bands = has_rank_name(name) and any(normalise_printed_rank(cell) != cell for cell in strays)
    return None if has_bands or (strays and typed.unit == cells.YES_OR_NO) else typed


def _in_seconds(column: str) -> str:
    """Durations as h:mm:ss. A writer who leaves out the hours does so for all that have none."""
    if not re.search(r"\d:\d\d:\d\d", column[:20_000]):
        return column
    entries = column.split(CELL_SEPARATOR)
    found = [_DURATION.fullmatch(entry.strip()) for entry in entries]
    hours = {parts[1] and int(parts[1]) for parts in found if parts}
    if not hours or {None, 0} <= hours:
        return column
    return join_cells(
        cells.to_text(3600 * int(parts[1] or 0) + 60 * int(parts[2]) + float(parts[3]))
        if parts
        else entry
        for entry, parts in zip(entries, found, strict=True)
    )


def _borrowed_mark(typed: ParsedColumn, marks: set[str], sep: str) -> str | None:
    """The decimal mark of a column that reads both ways, as far as the rest of the file tells."""
    if marks == {","}:
        # Elsewhere 2,3 may be two answers: too little to turn 1,144 beside 915 into a fraction.
        has_hundreds = (pd.Series(typed.to_numbers(",")).abs() >= 100).any()
        return None if "," in typed.punctuation and has_hundreds else ","
    if marks == {"."} or (sep == "," and (not marks or typed.punctuation == {"."})):
        return "."
    return None


def _is_dates(typed: ParsedColumn, column: str) -> bool:
    return bool(typed.unit) and is_date_text(
        column.split(CELL_SEPARATOR, 200)[:200]
    )  # 3 May, 4 May
