"""Separate the rows of data below the header from blank lines, repeated headers and notes."""

import csv
import io
import itertools
from array import array
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from rankmi.errors import InputError
from rankmi.heuristics import cells
from rankmi.heuristics.footnotes import (
    is_marked_name,
    is_upper_case_heading,
    looks_like_prose,
    starts_like_note,
    starts_with_caption,
)
from rankmi.io import limits
from rankmi.io.ambiguity import ambiguous_input_error
from rankmi.io.cell_range import format_narrower_range
from rankmi.io.delimited import Record, RecordSplitter
from rankmi.io.keep import SHORT_ROWS, format_line_name, is_kept_label, is_kept_line
from rankmi.io.layout import Layout
from rankmi.io.options import Source
from rankmi.io.quotes import QuoteChecker
from rankmi.io.scanner import MIN_FILLED_CELLS, LineScanner
from rankmi.messages import format_option
from rankmi.names import format_count, quote_text, truncate_text

# The note to the user for each kind of irregular record.
_NOTE_TEMPLATES = {
    "empty": "Dropped {rows} with no values ({lines}).",
    "header": "Dropped {rows} repeating the header ({lines}).",
    "note": "Dropped {rows} of headings or notes ({lines}){example}.",
    "wrapped": "Split {rows} that had been quoted as a single cell ({lines}).",
    "short": "Found {rows} with too few cells ({lines}). The last columns are read as missing.",
}
_MAX_LINES_LISTED = 4
_MAX_EXAMPLE_LENGTH = 40


class BodyReader:
    """Passes on the rows of data as UTF-8 text, each with as many cells as the header.

    These fields are complete once `iter_chunks` is exhausted. Row indices count only rows of data.

    Attributes
    ----------
    lines : array of int, shape (n_rows,)
        The line on which each row starts.
    rows_after_blank : list of int
        The indices of the rows that follow a blank line.
    rows_after_heading : list of int
        The indices of the rows that follow a heading or a note.
    """

    def __init__(self, sep: str, layout: Layout, source: Source) -> None:
        """With `source.no_tidy`, repeated headers, notes and short rows are all kept as data."""
        self.lines = array("q")
        self.rows_after_blank: list[int] = []
        self.rows_after_heading: list[int] = []
        self._sep = sep
        self._layout = layout
        self._source = source
        self._tidy = not source.no_tidy
        self._n_columns = len(layout.names)
        self._header_rows = [_get_filled_cells(record.cells) for record in layout.header]
        self._quote_checker = QuoteChecker(sep, layout, source.keep)
        self._irregular_records: dict[str, list[Record]] = defaultdict(list)  # by kind
        self._is_after_blank = False  # whether a blank line has come since the last row of data

    def iter_chunks(self, blocks: Iterator[str], rows_per_chunk: int) -> Iterator[bytes]:
        """Yield the rows of data as delimited text, about `rows_per_chunk` at a time."""
        chunk = []
        first_row = 0
        for text in self._iter_data(blocks):
            chunk.append(text)
            if len(self.lines) - first_row >= rows_per_chunk:
                limits.check_size(n_cells=len(self.lines) * self._n_columns)
                yield b"".join(chunk)
                chunk = []
                first_row = len(self.lines)
        if chunk:
            yield b"".join(chunk)

    def build_notes(self, with_examples: bool) -> list[str]:
        """Return a note to the user for each kind of record that was dropped or repaired."""
        notes = []
        for kind, records in self._irregular_records.items():
            numbers = ", ".join(str(record.line) for record in records[:_MAX_LINES_LISTED])
            lines = f"lines {numbers}" if len(records) > 1 else f"line {numbers}"
            if len(records) > _MAX_LINES_LISTED:
                lines += " and more"
            first_cell = next(iter(_get_filled_cells(records[0].cells)), "")
            quoted = quote_text(truncate_text(first_cell, _MAX_EXAMPLE_LENGTH))
            example = f", such as {quoted}" if with_examples else ""
            rows = format_count(len(records), "row")
            notes.append(_NOTE_TEMPLATES[kind].format(rows=rows, lines=lines, example=example))
        return notes

    def _iter_data(self, blocks: Iterator[str]) -> Iterator[bytes]:
        """Yield the text of single rows of data, and of runs of regular lines."""
        header_lines = [record.text for record in self._layout.header]
        scanner = LineScanner(blocks, self._sep, self._n_columns, header_lines)
        splitter = RecordSplitter(scanner, self._sep)
        # The rules for a footer differ, so irregular records wait until it is known whether more
        # rows of data follow them.
        pending: list[Record] = []
        for line in scanner:
            splitter.line_number += 1
            record = splitter.split(line)
            if record.line < self._layout.first_data_line:
                continue
            if self._tidy:
                self._quote_checker.check_stray_quote(record)
            if unwrapped := self._quote_checker.unwrap_row(record):
                record = unwrapped
                self._irregular_records["wrapped"].append(record)
            if not self._is_clearly_data(record, follows_irregular=bool(pending)):
                pending.append(record)
                continue

            yield from self._resolve_pending(pending, in_footer=False)
            pending = []
            yield self._accept_row(record)

            regular_lines, n_lines = scanner.take_regular_lines()
            first = splitter.line_number + 1
            self.lines.frombytes(np.arange(first, first + n_lines, dtype=np.int64).tobytes())
            splitter.line_number += n_lines
            if regular_lines:
                yield regular_lines
        yield from self._resolve_pending(pending, in_footer=True)

    def _is_clearly_data(self, record: Record, follows_irregular: bool) -> bool:
        """Return whether the record is a row of data, whatever comes after it."""
        row = record.cells
        if len(row) != self._n_columns:
            return False
        if len(row) - row.count("") < min(MIN_FILLED_CELLS, self._n_columns):
            return False
        first_filled = _get_filled_cells(row[:2])[:1]
        starts_like_header = any(header[:1] == first_filled for header in self._header_rows)
        if starts_like_header or follows_irregular:
            return _get_filled_cells(row) not in self._header_rows and self._has_values(row)
        # The first cell nearly always decides this, which saves stripping the others.
        return bool(row[0].strip() or _get_filled_cells(row))

    def _has_values(self, row: list[str]) -> bool:
        """Return whether a numeric column holds a number, or a missing-value marker such as NA.

        So does a level of a text column, such as "good". In a table with no numeric columns, any
        two filled cells count as values.
        """
        if not any(self._layout.is_numeric):
            return len(_get_filled_cells(row)) > 1
        shapes = map(cells.to_shape, itertools.compress(row, self._layout.is_numeric))
        has_number = any(
            cells.parse_number_format(shape) or cells.is_missing_marker(shape)
            for shape in shapes
            if shape.strip()
        )
        return has_number or self._has_level(row)

    def _has_level(self, row: list[str]) -> bool:
        """Return whether a cell after the first holds a common value of its column."""
        filled = ((column, cell.strip()) for column, cell in enumerate(row) if cell.strip())
        return any(
            column > 0 and cell in self._layout.find_levels(column) for column, cell in filled
        )

    def _resolve_pending(self, pending: list[Record], in_footer: bool) -> Iterator[bytes]:
        """Drop the blank lines, repeated headers and notes, and yield the other records as data."""
        for record in pending:
            filled_cells = _get_filled_cells(record.cells)
            if not filled_cells:
                self._is_after_blank = True
                # Blank lines at the end of the file are not worth a note.
                if not in_footer or record.text.strip():
                    self._irregular_records["empty"].append(record)
            elif self._tidy and filled_cells in self._header_rows:
                self._irregular_records["header"].append(record)
            elif self._tidy and self._is_note(record, filled_cells, in_footer):
                self._irregular_records["note"].append(record)
                self.rows_after_heading.append(len(self.lines))
            else:
                yield self._accept_row(record)

    def _is_note(self, record: Record, filled_cells: list[str], in_footer: bool) -> bool:
        """Return whether the record is a note or a section heading."""
        if is_kept_label(self._source.keep, filled_cells[0]):
            return False
        is_below_table = in_footer and len(self.lines) > 0
        if self._has_values(record.cells):
            return is_below_table and self._is_footnote_with_values(record, filled_cells)
        text = filled_cells[0]
        if (
            (is_below_table and self._is_after_blank)
            or len(record.cells) != self._n_columns
            or starts_like_note(text)
            or looks_like_prose(text)
        ):
            return self._n_columns > 1
        return len(filled_cells) == 1 and self._is_section_heading(record, text)

    def _is_footnote_with_values(self, record: Record, filled_cells: list[str]) -> bool:
        """Return whether a record below the table is a note, although it holds values.

        A note may hold a number such as a year, but it must then be plainly a note. A record that
        may equally be a row of data, or part of a second table, raises `InputError`.
        """
        text = filled_cells[0]
        has_every_cell = len(record.cells) == self._n_columns
        if has_every_cell and 2 * len(filled_cells) >= self._n_columns:
            if starts_with_caption(text):
                raise self._make_footnote_error(record, text)
            return False
        if starts_with_caption(text) or (starts_like_note(text) and not has_every_cell):
            return True
        if not self._is_after_blank:
            if starts_like_note(text) and not is_marked_name(text):
                raise self._make_footnote_error(record, text)
            return False
        is_under_heading = self.rows_after_heading[-1:] == [len(self.lines)]
        has_data = any(map(_is_number, filled_cells)) or self._has_level(record.cells)
        # A sentence with a comma in it has the wrong number of cells.
        is_sentence = looks_like_prose(text) and not has_every_cell
        if has_data and not is_under_heading and not is_sentence:
            label = None if _is_number(text) else text
            raise make_rows_below_error(self._source, record.line, self.lines[-1], label)
        return True

    def _make_footnote_error(self, record: Record, text: str) -> InputError:
        table_range = format_narrower_range(self._source, last_line=self.lines[-1])
        return InputError(
            f"Line {record.line} starts like a footnote, but it holds values. If it is a note, use "
            f"{table_range}. If it is a row of data, use {format_option('keep', text)}."
        )

    def _is_section_heading(self, record: Record, text: str) -> bool:
        """Return whether a record whose only filled cell is `text` is a heading.

        Such a record is normally a row whose values are all missing. It is a heading if it follows
        a blank line, is in upper case, or has its text in a numeric column.
        """
        if self._n_columns <= 2:
            return False
        column = [cell.strip() for cell in record.cells].index(text)
        return (
            self._is_after_blank or is_upper_case_heading(text) or self._layout.is_numeric[column]
        )

    def _accept_row(self, record: Record) -> bytes:
        """Count the record as a row of data, and return its text with one cell for each column."""
        row = record.cells
        n_columns = self._n_columns
        if len(row) > n_columns and _get_filled_cells(row[n_columns:]):
            raise _make_long_row_error(record.line, len(row), n_columns)
        # A row may leave out the last columns if the header gives them no names.
        if len(row) < n_columns and (any(self._layout.names[len(row) :]) or not self._header_rows):
            keep = self._source.keep
            is_kept = is_kept_label(keep, SHORT_ROWS) or is_kept_line(keep, record.line, row)
            if self._tidy and not is_kept:
                raise _make_short_row_error(record, n_columns)
            self._irregular_records["short"].append(record)

        if self._is_after_blank:
            self.rows_after_blank.append(len(self.lines))
        self._is_after_blank = False
        self.lines.append(record.line)

        if len(row) == n_columns and record.text.endswith("\n"):
            return record.text.encode()
        padded_row = (row + [""] * n_columns)[:n_columns]
        text = io.StringIO()
        csv.writer(text, delimiter=self._sep).writerow(padded_row)
        return text.getvalue().encode()


def make_rows_below_error(
    source: Source, line: int, last_table_line: int, label: str | None
) -> InputError:
    """Return the error for numbers from `line` on that may belong to a second table.

    `label` is that of the row on `line`, if it has one.
    """
    message = (
        f"From line {line} on, there is a separate block of numbers below the table. Use "
        f"{format_narrower_range(source, last_line=last_table_line)} to read only the table. "
        "If those rows belong to it,"
    )
    if label is None:
        return ambiguous_input_error(message)
    return InputError(f"{message} use {format_option('keep', label)}.")


def _make_long_row_error(line: int, n_cells: int, n_columns: int) -> InputError:
    """Return the error for a row that has more cells than the header."""
    return InputError(
        f"Line {line} has {n_cells} cells, but the header has {n_columns}. Put quotes around any "
        "cell that contains the separator. If the separator or the header was detected wrongly, "
        f"use {format_option('sep')} or {format_option('header_row')}."
    )


def _make_short_row_error(record: Record, n_columns: int) -> InputError:
    if record.text.endswith("\n"):
        likely_cause = "A cell may have been lost from the middle of the line"
    else:
        likely_cause = "The file seems to be cut off"
    return InputError(
        f"Line {record.line} has {format_count(len(record.cells), 'cell')}, but the header has "
        f"{n_columns}. {likely_cause}. Correct the line. If it only leaves out missing values at "
        f"its end, use {format_option('keep', format_line_name(record.line))}, or "
        f"{format_option('keep', SHORT_ROWS)} for every such line."
    )


def _is_number(cell: str) -> bool:
    return cells.parse_number_format(cells.to_shape(cell)) is not None


def _get_filled_cells(row: list[str]) -> list[str]:
    """Return the cells that are not blank, without their surrounding spaces."""
    return list(filter(None, map(str.strip, row)))
