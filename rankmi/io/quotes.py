"""Find rows that are hidden by quotes: a stray quote that joins lines, or quotes around a line."""

import csv

from rankmi.heuristics.joined_rows import RowShape, holds_several_rows
from rankmi.io.ambiguity import ambiguous_input_error
from rankmi.io.delimited import Record
from rankmi.io.keep import format_line_name, is_kept_line
from rankmi.io.layout import Layout
from rankmi.names import ColumnNames


class QuoteChecker:
    """Compares the text inside quoted cells with the layout of the table's rows."""

    def __init__(self, sep: str, layout: Layout, keep: ColumnNames) -> None:
        self._sep = sep
        self._keep = keep
        self._shape = RowShape(sep, layout.names, layout.is_numeric, layout.has_padded_separators)

    def unwrap_row(self, record: Record) -> Record | None:
        """Return the row that the record holds within its first cell, or None if it holds none.

        A spreadsheet saves such a record after it has opened a CSV file with the wrong separator.
        """
        first_cell, *other_cells = record.cells
        if self._sep not in first_cell or "\n" in first_cell or any(other_cells):
            return None
        row = next(csv.reader([first_cell], delimiter=self._sep, skipinitialspace=True))
        if not any(self._shape.is_numeric) or not self._shape.matches(row):
            return None
        return Record(record.line, first_cell + "\n", row)

    def check_stray_quote(self, record: Record) -> None:
        """Raise `InputError` if a quote joins lines that look like separate rows of data."""
        n_line_breaks = record.text.rstrip("\n").count("\n")
        if not n_line_breaks or is_kept_line(self._keep, record.line, record.cells):
            return
        if not holds_several_rows(record.cells, self._shape):
            return
        raise ambiguous_input_error(
            f"A quote on line {record.line} joins lines {record.line} to "
            f"{record.line + n_line_breaks} into one cell, but they look like separate rows. If it "
            "is a stray quote or a ditto mark, remove it. If the lines really are one cell,",
            keep=format_line_name(record.line),
        )
