"""Guess which sheet of a workbook holds a table, and whether another may be meant instead."""

from typing import NamedTuple

from rankmi.heuristics import cells

_COVER_PAGE, _TEXT_TABLE, _NUMERIC_TABLE = range(3)


class SheetOutline(NamedTuple):
    """The measures by which sheets are compared."""

    name: str
    first_rows: list[list[str]]  # the non-empty cells of the sheet's first rows
    score: int
    n_filled_rows: int
    n_filled_cells: int


def score_sheet_as_table(first_rows: list[list[str]]) -> int:
    """Return 2 for a table of numbers, 1 for a table of text, and 0 for a cover page.

    `first_rows` holds the non-empty cells of the sheet's first rows. A table needs at least two
    rows with at least two cells each.
    """
    n_numeric_rows = sum(sum(map(_is_number, row)) >= 2 for row in first_rows)
    if n_numeric_rows >= 2:
        return _NUMERIC_TABLE
    n_table_rows = sum(len(row) >= 2 for row in first_rows)
    return _TEXT_TABLE if n_table_rows >= 2 else _COVER_PAGE


def could_be_meant_instead(other: SheetOutline, chosen: SheetOutline) -> bool:
    """Return whether the user may mean `other`, and not the first sheet with the highest score.

    A short summary, a page of notes and a list of definitions are not such sheets.
    """
    if other.score == _COVER_PAGE:
        return False
    is_larger = other.n_filled_cells > chosen.n_filled_cells
    if other.score < chosen.score:  # A survey may hold nothing but text, beside a numeric summary.
        return is_larger and other.n_filled_rows > chosen.n_filled_rows
    is_comparable = 2 * other.n_filled_rows >= chosen.n_filled_rows
    return is_larger or is_comparable or _find_header(other) == _find_header(chosen)


def _find_header(sheet: SheetOutline) -> set[str]:
    """Return the cells of the first of the widest rows, which most likely are the column names."""
    widest_row: list[str] = max(sheet.first_rows, key=len, default=[])
    return set(widest_row)


def _is_number(cell: str) -> bool:
    return cells.parse_number_format(cells.to_shape(cell)) is not None
