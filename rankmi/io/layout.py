"""Work out a delimited file's column names and where its data start.

`rankmi.heuristics.header` does the guessing. This module applies the user's options, and writes
the notes and errors.
"""

import itertools
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from rankmi.errors import InputError
from rankmi.heuristics.header import (
    Sample,
    build_column_names,
    find_column_without_header,
    find_data_above,
    find_first_data_row,
    find_first_wide_row,
    find_header_rows,
    find_names_row,
)
from rankmi.heuristics.separators import find_space_aligned_table
from rankmi.io import limits
from rankmi.io.cell_range import format_narrower_range
from rankmi.io.delimited import Record, has_padded_separators
from rankmi.io.keep import find_kept_columns, is_kept_label
from rankmi.io.options import Source
from rankmi.messages import format_option, is_command_line

NO_ROWS_MESSAGE = "The table has no rows of data."
# Without a header, the number of columns is that of the widest of this many initial data rows.
_ROWS_TO_COUNT_COLUMNS = 3


@dataclass(frozen=True)
class Layout:
    """Where the table lies in a delimited file, and what its columns are.

    Attributes
    ----------
    names
        The name of each column, or "" where the header gives none.
    is_numeric
        Whether each column mostly holds numbers, as far as the sample shows.
    first_data_line
        The first line that may hold data, counted from 1.
    header
        The records that make up the header.
    notes
        Sentences that tell the user what was dropped or assumed.
    sampled_rows
        The trimmed cells of the sample's rows of data.
    has_padded_separators
        Whether any line of the sample has a space after a separator, outside quotes.
    """

    names: list[str]
    is_numeric: list[bool]
    first_data_line: int
    header: list[Record]
    notes: list[str]
    sampled_rows: list[list[str]]
    has_padded_separators: bool
    _levels: dict[int, set[str]] = field(default_factory=dict, init=False)

    def find_levels(self, column: int) -> set[str]:
        """Return the words that recur in a column of the sample, such as "good" and "poor"."""
        if column not in self._levels:
            counts = Counter(row[column] for row in self.sampled_rows if column < len(row))
            # A single letter beside the numbers is a footnote mark.
            self._levels[column] = {cell for cell, n in counts.items() if n > 1 and len(cell) > 1}
        return self._levels[column]


def find_layout(records: list[Record], sep: str, options: Source) -> Layout:
    """Return the layout of a file, given a sample of its first records.

    If `options.header_row` is set, the sample must start at that line.
    """
    if options.header_row and (not records or _is_empty(records[0])):
        raise InputError(
            f"Line {options.header_row} was given as the header, but it is empty or past the end "
            f"of the file. Check {format_option('header_row')}."
        )
    records = [record for record in records if not _is_empty(record)]
    if not records:
        raise InputError(NO_ROWS_MESSAGE)
    limits.check_size(max(len(record.cells) for record in records), 0)
    if options.sep is None:
        _check_not_space_aligned(records)

    sample = Sample(records, options.possible_missing_markers)
    if options.no_header:
        return _build_layout_without_header(records, sample, sep)
    names_row = 0 if options.header_row else find_names_row(sample)
    if names_row is None:
        raise _make_missing_header_error(sample)
    is_kept = partial(is_kept_label, options.keep)
    header_rows = find_header_rows(sample, names_row, not options.no_tidy, is_kept)
    data_above = find_data_above(sample, header_rows.start, names_row)
    if data_above and not options.no_tidy:
        lines = [records[row].line for row in data_above]
        raise _make_data_above_error(options, lines, records[names_row].line)
    return _build_layout_with_header(records, sample, header_rows, names_row, sep, options)


def _check_not_space_aligned(records: list[Record]) -> None:
    """Raise `InputError` for a table of aligned columns, whose comments would pass for a header."""
    table = find_space_aligned_table([record.text for record in records])
    if table is None:
        return
    options = [format_option("sep", "space")]
    if table.names_row is None:
        options.append(format_option("no_header", True))
    else:
        options.append(format_option("header_row", records[table.names_row].line))
    raise InputError(
        f"From line {records[table.first_row].line} on, the columns seem to be separated by "
        f"spaces. Use {(' ' if is_command_line() else ', ').join(options)}."
    )


def _make_data_above_error(options: Source, lines: list[int], header_line: int) -> InputError:
    return InputError(
        f"The table seems to start at line {header_line}, but line {lines[0]} above it holds "
        f"data too. Use {format_option('header_row', header_line)} to read the lower table, or "
        f"{format_narrower_range(options, last_line=lines[-1])} to read the upper one."
    )


def _is_empty(record: Record) -> bool:
    return not any(map(str.strip, record.cells))


def _build_layout_without_header(records: list[Record], sample: Sample, sep: str) -> Layout:
    start = find_first_data_row(sample)
    first_rows = records[start : start + _ROWS_TO_COUNT_COLUMNS]
    return Layout(
        names=[""] * max(len(record.cells) for record in first_rows),
        is_numeric=list(sample.is_numeric_column),
        first_data_line=records[start].line,
        header=[],
        notes=_describe_dropped_text("above the table", records[:start]),
        sampled_rows=list(itertools.compress(sample.cells, sample.is_data_row)),
        has_padded_separators=has_padded_separators(records[start:], sep),
    )


def _build_layout_with_header(
    records: list[Record],
    sample: Sample,
    header_rows: range,
    names_row: int,
    sep: str,
    options: Source,
) -> Layout:
    header = records[header_rows.start : header_rows.stop]
    n_names = max(len(record.cells) for record in records[names_row : header_rows.stop])
    names = build_column_names(sample, header_rows, names_row)[:n_names]

    notes = _describe_dropped_text("above the header", records[: header_rows.start])
    if len(header) > 1:
        notes.append(
            f"Read lines {header[0].line} to {header[-1].line} as the header, with the names on "
            f"line {records[names_row].line}. Units and other header text are dropped."
        )
    unnamed_column = find_column_without_header(sample, names, header_rows.stop, sep)
    if unnamed_column == "either":
        unnamed_column = _choose_unnamed_column(options, len(names), header[-1].line)
    if unnamed_column == "last":
        names.append("")
    elif unnamed_column == "first":
        names.insert(0, "")
        notes.append("The header is one name short, so the first column is read as row names.")

    return Layout(
        names=names,
        is_numeric=list(sample.is_numeric_column),
        first_data_line=header[-1].line + 1,
        header=header,
        notes=notes,
        sampled_rows=list(itertools.compress(sample.cells, sample.is_data_row)),
        has_padded_separators=has_padded_separators(records[names_row:], sep),
    )


def _choose_unnamed_column(options: Source, n_names: int, line: int) -> Literal["first", "last"]:
    """Return the column that `keep` names as the one without a name, or raise `InputError`."""
    first = "column 1"
    last = f"column {n_names + 1}"
    kept = find_kept_columns(options.keep, [first, last])
    if len(kept) == 1:
        return "first" if first in kept else "last"
    raise InputError(
        f"The header on line {line} has {n_names} names, but the rows have {n_names + 1} cells. "
        f"If the first column has no name, as when R writes row names, use "
        f"{format_option('keep', first)}. If the last has none, use {format_option('keep', last)}."
    )


def _describe_dropped_text(where: str, dropped: list[Record]) -> list[str]:
    return [f"Dropped the text {where}, down to line {dropped[-1].line}."] if dropped else []


def _make_missing_header_error(sample: Sample) -> InputError:
    line = sample.records[find_first_wide_row(sample)].line
    message = (
        f"Line {line} holds numbers where names were expected. "
        f"Use {format_option('no_header', True)} if it is data, "
        f"or {format_option('header_row', line)} if it is the header."
    )
    if sample.is_heading_row.any():
        heading_line = sample.records[sample.is_heading_row.argmax()].line
        cells_option = format_option("cells", f"A{heading_line}:")
        message += f" Use {cells_option} if the table starts further down."
    return InputError(message)
