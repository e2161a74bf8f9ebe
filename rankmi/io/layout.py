"""Find the header, and where the data start, in a sample of the first records."""

from dataclasses import dataclass

import numpy as np

from rankmi.errors import InputError
from rankmi.heuristics.header import NO_ROWS_MESSAGE as NO_ROWS_MESSAGE
from rankmi.heuristics.header import _Sample
from rankmi.io.delimited import Record
from rankmi.io.options import FileOptions


@dataclass(frozen=True)
class Layout:
    names: list[str]  # one a column; blank where the header has none
    is_numeric: list[bool]  # as far as the sample shows
    first_data_line: int  # no data lie above this line
    header: list[Record]
    notes: list[str]


def find_layout(records: list[Record], sep: str, options: FileOptions) -> Layout:
    """`records` start at the header row, if that is given."""
    header_row = options.header_row
    if header_row and not (records and any(map(str.strip, records[0].cells))):
        raise InputError(f"Line {header_row}, named as the header, is empty or past the end.")
    sample = _Sample(records, options.missing_markers)
    if options.no_header:
        fullness = sample.filled.sum(axis=1)
        start = int(np.argmax((sample.is_data & (fullness > 1)) | (fullness == fullness.max())))
        width = max(len(record.cells) for record in sample.records[start : start + 3])
        above = _dropped("above the table", sample.records[:start])
        return Layout([""] * width, list(sample.numeric), sample.records[start].line, [], above)

    main = 0 if header_row else sample.names_row()
    rows = sample.header_rows(main, tidy=not options.no_tidy)
    header = sample.records[rows.start : rows.stop]
    width = max(len(record.cells) for record in header[main - rows.start :])
    names = sample.names(rows, main)[:width]
    notes = _dropped("above the header", sample.records[: rows.start])
    if len(rows) > 1:
        notes.append(
            f"Read lines {header[0].line} to {header[-1].line} as the header, with the names on "
            f"line {sample.records[main].line}; units and other header text are dropped."
        )
    body = slice(rows.stop, None)
    lengths = {len(record.cells) for record in sample.records[body]}
    if lengths == {len(names) + 1}:
        if not sample.filled[body, len(names)].any():
            names.append("")  # a trailing separator on all but the header
        elif sep != "," or all(record.text.startswith('"') for record in sample.records[body]):
            names.insert(0, "")
            notes.append("The header is one name short, so the first column is read as row names.")
    return Layout(names, list(sample.numeric), header[-1].line + 1, header, notes)


def _dropped(place: str, records: list[Record]) -> list[str]:
    return [f"Dropped the text {place}, down to line {records[-1].line}."] if records else []
