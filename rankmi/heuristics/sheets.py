"""Guess which sheet of a workbook holds a table."""

from rankmi.heuristics import cells


def score_sheet_as_table(top: list[list[str]]) -> int:
    """2 for rows of numbers, 1 for rows of text, 0 for a cover page."""
    numbers = [
        sum(bool(cells.parse_number_format(cells.to_shape(cell))) for cell in row) for row in top
    ]
    if sum(count >= 2 for count in numbers) >= 2:
        return 2
    return int(sum(len(row) >= 2 for row in top) >= 2)
