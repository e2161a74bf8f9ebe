"""The records below the header: which are data, and which are blank, headings or notes."""

import csv
import io
import itertools
from array import array
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from rankmi.errors import InputError
from rankmi.heuristics import cells
from rankmi.heuristics.footnotes import is_upper_case_heading, looks_like_prose, starts_like_note
from rankmi.io import limits
from rankmi.io.ambiguity import ambiguous_input_error
from rankmi.io.delimited import Record, RecordSplitter
from rankmi.io.layout import Layout
from rankmi.io.quotes import QuoteChecker
from rankmi.io.scanner import LineScanner
from rankmi.messages import format_option
from rankmi.names import format_count, quote_text, truncate_text

_REPORTS = {
    "empty": "Dropped {count} left empty ({lines}).",
    "header": "Dropped {count} repeating the header ({lines}).",
    "note": "Dropped {count} of headings or notes ({lines}), such as {sample}.",
    "wrapped": "Split {count} that stood in quotes as one cell ({lines}).",
    "short": "Found {count} with too few cells ({lines}); the cells at the end count as missing.",
}


class BodyReader:
    """The data records alone, as UTF-8, each with as many cells as the header."""

    def __init__(self, sep: str, layout: Layout, tidy: bool) -> None:
        self.lines = array("q")  # the line on which each row of data starts
        self.rows_after_blank: list[int] = []  # the rows that follow an empty line
        self.rows_after_heading: list[int] = []
        self._quotes = QuoteChecker(sep, layout)
        self._sep = sep
        self._layout = layout
        self._width = len(layout.names)
        self._headers = [_filled(record.cells) for record in layout.header]
        self._odd: dict[str, list[Record]] = defaultdict(list)
        self._tidy = tidy
        self._gap = False

    def iter_chunks(self, blocks: Iterator[str], rows: int) -> Iterator[bytes]:
        """About `rows` records at a time."""
        taken = []
        first = 0
        for text in self._data(blocks):
            taken.append(text)
            if len(self.lines) - first >= rows:
                limits.check_size(0, len(self.lines) * self._width)
                yield b"".join(taken)
                taken = []
                first = len(self.lines)
        if taken:
            yield b"".join(taken)

    def build_notes(self) -> list[str]:
        notes = []
        for reason, records in self._odd.items():
            numbers = ", ".join(str(record.line) for record in records[:4])
            lines = f"lines {numbers}" if len(records) > 1 else f"line {numbers}"
            sample = quote_text(truncate_text("".join(_filled(records[0].cells)[:1]), 40))
            if len(records) > 4:
                lines += " and more"
            count = format_count(len(records), "row")
            notes.append(_REPORTS[reason].format(count=count, lines=lines, sample=sample))
        return notes

    def _data(self, blocks: Iterator[str]) -> Iterator[bytes]:
        scanner = LineScanner(blocks, self._sep, self._width, [r.text for r in self._layout.header])
        splitter = RecordSplitter(scanner, self._sep)
        waiting: list[Record] = []  # odd records, until it is known whether the table goes on
        for text in scanner:
            splitter.line += 1
            record = splitter.split(text)
            if record.line < self._layout.first_data_line:
                continue
            if self._tidy:
                self._quotes.check_stray_quote(record)
            if unwrapped := self._quotes.unwrap_row(record):
                record = unwrapped
                self._odd["wrapped"].append(record)
            waiting.append(record)
            if self._is_full(record, searching=len(waiting) > 1):
                yield from self._settle(waiting[:-1], at_foot=False)
                yield self._keep(record)
                waiting = []
                run, count = scanner.take_regular_lines()
                first = splitter.line + 1
                self.lines.frombytes(np.arange(first, first + count, dtype=np.int64).tobytes())
                splitter.line += count
                if run:
                    yield run
        yield from self._settle(waiting, at_foot=True)

    def _is_full(self, record: Record, searching: bool) -> bool:
        """Whether this is plainly a row of the table. After an odd record it must hold a number."""
        row = record.cells
        if len(row) != self._width or len(row) - row.count("") < min(3, self._width):
            return False
        if any(header[:1] == _filled(row[:2])[:1] for header in self._headers) or searching:
            return _filled(row) not in self._headers and self._has_values(row)
        return bool(row[0].strip() or _filled(row))

    def _has_values(self, row: list[str]) -> bool:
        if not any(self._layout.is_numeric):
            return len(_filled(row)) > 1
        shapes = map(cells.to_shape, itertools.compress(row, self._layout.is_numeric))
        return any(
            cells.parse_number_format(shape) or cells.is_missing_marker(shape)
            for shape in shapes
            if shape.strip()
        )

    def _settle(self, waiting: list[Record], at_foot: bool) -> Iterator[bytes]:
        for record in waiting:
            filled = _filled(record.cells)
            if not filled:
                self._gap = True
                if not at_foot or record.text.strip():  # a blank last line is no loss
                    self._odd["empty"].append(record)
            elif self._tidy and filled in self._headers:
                self._odd["header"].append(record)
            elif self._tidy and self._is_note(record, filled, at_foot):
                self._odd["note"].append(record)
                self.rows_after_heading.append(len(self.lines))
            else:
                yield self._keep(record)

    def _is_note(self, record: Record, filled: list[str], at_foot: bool) -> bool:
        is_below = at_foot and self._gap and len(self.lines) > 0
        if self._has_values(record.cells):
            return at_foot and len(self.lines) > 0 and self._is_note_with_values(record, filled)
        reads_as_note = starts_like_note(filled[0]) or looks_like_prose(filled[0])
        if is_below or len(record.cells) != self._width or reads_as_note:
            return self._width > 1
        return len(filled) == 1 and self._is_heading(record, filled[0])

    def _is_note_with_values(self, record: Record, filled: list[str]) -> bool:
        """At the foot. A note may hold a year, but it must then read as a note."""
        if len(record.cells) == self._width and 2 * len(filled) >= self._width:
            return False
        if starts_like_note(filled[0]):
            return True
        if not self._gap:
            return False
        is_under_heading = self.rows_after_heading[-1:] == [len(self.lines)]
        is_prose = looks_like_prose(filled[0]) or not any(map(_is_number, filled))
        if not is_under_heading and not is_prose:
            raise make_rows_below_error(record.line, self.lines[-1])
        return True

    def _is_heading(self, record: Record, text: str) -> bool:
        """A lone label is a row without data, unless it stands out."""
        column = [cell.strip() for cell in record.cells].index(text)
        shouts = is_upper_case_heading(text)
        return self._width > 2 and (self._gap or shouts or self._layout.is_numeric[column])

    def _keep(self, record: Record) -> bytes:
        row = record.cells
        width = self._width
        if len(row) > width and _filled(row[width:]):
            raise make_long_row_error(record.line, len(row), width)
        if len(row) < width and (any(self._layout.names[len(row) :]) or not self._headers):
            if self._tidy:
                raise _short_row(record, width)
            self._odd["short"].append(record)
        if self._gap:
            self.rows_after_blank.append(len(self.lines))
        self._gap = False
        self.lines.append(record.line)
        if len(row) == width and record.text.endswith("\n"):
            return record.text.encode()
        text = io.StringIO()
        csv.writer(text, delimiter=self._sep).writerow((row + [""] * width)[:width])
        return text.getvalue().encode()


def make_rows_below_error(line: int, last_of_table: int) -> InputError:
    above = format_option("cells", f"1:{last_of_table}")
    return ambiguous_input_error(
        f"From line {line} on, numbers stand apart below the table. {above} reads it alone;"
    )


def _short_row(record: Record, expected: int) -> InputError:
    cause = (
        "A cell may be lost from its middle"
        if record.text[-1] == "\n"
        else "The file seems cut off"
    )
    return ambiguous_input_error(
        f"Line {record.line} has {format_count(len(record.cells), 'cell')}, but the header has "
        f"{expected}. {cause}: mend it. If only gaps are missing, from its end,"
    )


def _is_number(cell: str) -> bool:
    return cells.parse_number_format(cells.to_shape(cell)) is not None


def make_long_row_error(line: int, count: int, expected: int) -> InputError:
    return InputError(
        f"Line {line} has {count} cells, but the header has {expected}. Put quotes round any cell "
        f"that holds the separator; or use {format_option('sep')} or {format_option('header_row')} "
        "if either was misjudged."
    )


def _filled(row: list[str]) -> list[str]:
    return list(filter(None, map(str.strip, row)))
