"""The `cells` option, which reads only a range of a sheet or delimited file, such as A3:F40."""

import csv
import re
from dataclasses import replace
from pathlib import Path

from rankmi.errors import build_option_error
from rankmi.io import delimited
from rankmi.io.options import Source
from rankmi.io.workbooks import letters_to_column_number

# The left column, top row, right column and bottom row. Any of them may be left out.
_RANGE = re.compile(r"([a-z]{0,4})([1-9]\d{0,9})?(?::([a-z]{0,4})([1-9]\d{0,9})?)?")
_NO_LAST_LINE = 10**10  # larger than any row number that the pattern accepts


def extract_cell_range(path: Path, source: Source, output_path: Path) -> Source:
    """Write the range `source.cells` to `output_path`. Return the options that read that file."""
    columns, first_line, last_line = _parse_range(source.cells)
    sep, _ = delimited.find_separator(path, source)
    with (
        delimited.open_text_blocks(path, source.encoding) as blocks,
        output_path.open("w", encoding="utf-8", newline="") as output,
    ):
        writer = csv.writer(output, delimiter=sep)
        for record in delimited.iter_records(delimited.iter_lines(blocks), sep):
            if record.line > last_line:
                break
            if record.line < first_line:
                # Blank lines keep the line numbers in messages the same as in the user's file.
                output.write("\n" * record.text.count("\n"))
            else:
                writer.writerow(record.cells[columns])
    return replace(source, sep=sep, encoding="utf-8")


def _parse_range(cell_range: str | None) -> tuple[slice, int, int]:
    """Return a range's columns as a slice, and its first and last lines, counted from 1."""
    match = _RANGE.fullmatch(str(cell_range).lower().replace("$", "").strip())
    left, top, right, bottom = match.groups("") if match else ("", "", "", "")
    first_column = letters_to_column_number(left) if left else 1
    last_column = letters_to_column_number(right) if right else None
    first_line = int(top or 1)
    last_line = int(bottom or _NO_LAST_LINE)
    is_reversed = first_line > last_line or (last_column is not None and first_column > last_column)
    if not any([left, top, right, bottom]) or is_reversed:
        raise build_option_error("cells", "a range such as A3:F40 or A3:F", cell_range)
    return slice(first_column - 1, last_column), first_line, last_line
