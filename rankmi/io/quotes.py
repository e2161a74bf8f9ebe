"""Find rows that are hidden by quotes: a stray quote that joins lines, or quotes around a line."""

import csv
import itertools

from rankmi.heuristics import cells
from rankmi.io.ambiguity import ambiguous_input_error
from rankmi.io.delimited import Record
from rankmi.io.layout import Layout


class QuoteChecker:
    """Compares the text inside quoted cells with the layout of the table's rows."""

    def __init__(self, sep: str, layout: Layout) -> None:
        self._sep = sep
        self._layout = layout

    def unwrap_row(self, record: Record) -> Record | None:
        """Return the row that the record holds within its first cell, or None if it holds none.

        A spreadsheet saves such a record after it has opened a CSV file with the wrong separator.
        """
        first_cell, *other_cells = record.cells
        if self._sep not in first_cell or "\n" in first_cell or any(other_cells):
            return None
        row = next(csv.reader([first_cell], delimiter=self._sep, skipinitialspace=True))
        if not any(self._layout.is_numeric) or not self._looks_like_data_row(row):
            return None
        return Record(record.line, first_cell + "\n", row)

    def check_stray_quote(self, record: Record) -> None:
        """Raise `InputError` if a quote joins lines that look like separate rows of data."""
        lines = record.text.rstrip("\n").split("\n")
        if len(lines) == 1:
            return
        rows = (line.replace('"', "").split(self._sep) for line in lines)
        # If a cell really spans several lines, at most one of those looks like a row.
        if sum(map(self._looks_like_data_row, rows)) <= 1:
            return
        last_line = record.line + len(lines) - 1
        raise ambiguous_input_error(
            f"A quote on line {record.line} joins lines {record.line} to {last_line} into one "
            "cell, but they look like separate rows. If it is a stray quote or a ditto mark, "
            "remove it. If the lines really are one cell,"
        )

    def _looks_like_data_row(self, row: list[str]) -> bool:
        """Return whether the row has a cell for each column, and no text in a numeric column."""
        n_columns = len(self._layout.names)
        if len(row) != n_columns or n_columns == 1:
            return False
        shapes = map(cells.to_shape, itertools.compress(row, self._layout.is_numeric))
        return all(
            cells.parse_number_format(shape) or cells.is_missing_marker(shape) for shape in shapes
        )
