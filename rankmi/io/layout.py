"""Work out a delimited file's column names and where its data start.

`rankmi.heuristics.header` does the guessing. This module applies the user's options, and writes
the notes and errors.
"""

from dataclasses import dataclass

from rankmi.errors import InputError
from rankmi.heuristics.header import (
    Sample,
    build_column_names,
    find_column_without_header,
    find_first_data_row,
    find_first_wide_row,
    find_header_rows,
    find_names_row,
)
from rankmi.io import limits
from rankmi.io.delimited import Record
from rankmi.io.options import FileOptions
from rankmi.messages import format_option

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
    """

    names: list[str]
    is_numeric: list[bool]
    first_data_line: int
    header: list[Record]
    notes: list[str]


def find_layout(records: list[Record], sep: str, options: FileOptions) -> Layout:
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

    sample = Sample(records, options.possible_missing_markers)
    if options.no_header:
        return _build_layout_without_header(records, sample)
    names_row = 0 if options.header_row else find_names_row(sample)
    if names_row is None:
        raise _make_missing_header_error(sample)
    header_rows = find_header_rows(sample, names_row, extend_below=not options.no_tidy)
    return _build_layout_with_header(records, sample, header_rows, names_row, sep)


def _is_empty(record: Record) -> bool:
    return not any(map(str.strip, record.cells))


def _build_layout_without_header(records: list[Record], sample: Sample) -> Layout:
    start = find_first_data_row(sample)
    first_rows = records[start : start + _ROWS_TO_COUNT_COLUMNS]
    return Layout(
        names=[""] * max(len(record.cells) for record in first_rows),
        is_numeric=list(sample.is_numeric_column),
        first_data_line=records[start].line,
        header=[],
        notes=_describe_dropped_text("above the table", records[:start]),
    )


def _build_layout_with_header(
    records: list[Record], sample: Sample, header_rows: range, names_row: int, sep: str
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
    unnamed_column = find_column_without_header(sample, header_rows.stop, len(names), sep)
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
