"""Quotes that hide rows: a stray one that joins lines, and a pair around a whole line."""

import csv
import itertools

from rankmi.heuristics import cells
from rankmi.io.ambiguity import ambiguous_input_error
from rankmi.io.delimited import Record
from rankmi.io.layout import Layout


class QuoteChecker:
    def __init__(self, sep: str, layout: Layout) -> None:
        self._sep = sep
        self._layout = layout

    def unwrap_row(self, record: Record) -> Record | None:
        """The row, if the record is one that a spreadsheet held in a single cell."""
        first, *others = record.cells
        if self._sep not in first or "\n" in first or any(others):
            return None
        row = next(csv.reader([first], delimiter=self._sep, skipinitialspace=True))
        if not any(self._layout.is_numeric) or not self._is_row(row):
            return None
        return Record(record.line, first + "\n", row)

    def check_stray_quote(self, record: Record) -> None:
        """In a true cell of several lines, at most one of them looks like a row."""
        lines = record.text.rstrip("\n").split("\n")
        if len(lines) == 1:
            return
        if sum(self._is_row(line.replace('"', "").split(self._sep)) for line in lines) < 2:
            return
        raise ambiguous_input_error(
            f"A quote on line {record.line} joins lines {record.line} to "
            f"{record.line + len(lines) - 1} into one cell, though they look like rows. If it is "
            "stray, or a ditto mark, remove it. If they are one cell,"
        )

    def _is_row(self, row: list[str]) -> bool:
        width = len(self._layout.names)
        if len(row) != width or width == 1:
            return False
        shapes = [cells.to_shape(cell) for cell in itertools.compress(row, self._layout.is_numeric)]
        return all(
            cells.parse_number_format(shape) or cells.is_missing_marker(shape) for shape in shapes
        )
