"""Guess which sheet of a workbook holds a table."""

from rankmi.heuristics import cells


def score_sheet_as_table(first_rows: list[list[str]]) -> int:
    """Return 2 for a table of numbers, 1 for a table of text, and 0 for a cover page.

    `first_rows` holds the non-empty cells of the sheet's first rows. A table needs at least two
    rows with at least two cells each.
    """
    n_numeric_rows = sum(sum(map(_is_number, row)) >= 2 for row in first_rows)
    if n_numeric_rows >= 2:
        return 2
    n_table_rows = sum(len(row) >= 2 for row in first_rows)
    return 1 if n_table_rows >= 2 else 0


def _is_number(cell: str) -> bool:
    return cells.parse_number_format(cells.to_shape(cell)) is not None
