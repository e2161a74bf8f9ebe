"""The `cells` option, which reads only a range of a sheet or delimited file, such as A3:F40."""

import csv
from dataclasses import replace
from pathlib import Path

from rankmi.io import delimited
from rankmi.io.cell_addresses import NO_LAST_LINE, parse_cell_range
from rankmi.io.options import Source
from rankmi.io.workbooks import column_number_to_letters
from rankmi.messages import format_option


def extract_cell_range(path: Path, source: Source, output_path: Path) -> Source:
    """Write the range `source.cells` to `output_path`. Return the options that read that file."""
    columns, first_line, last_line = parse_cell_range(source.cells)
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


def get_column_letters(source: Source, number: int) -> str:
    """Return the file's letters for a column that is counted from 1 within `source.cells`."""
    n_skipped = parse_cell_range(source.cells)[0].start if source.cells else 0
    return column_number_to_letters(n_skipped + number)


def format_narrower_range(source: Source, n_columns: int = 0, last_line: int = 0) -> str:
    """Return the `cells` option for only the first columns, or lines, of what `source` reads."""
    columns, top, bottom = parse_cell_range(source.cells or "A1:")
    right = column_number_to_letters(columns.stop) if columns.stop else ""
    if n_columns:
        right = get_column_letters(source, n_columns)
    left = get_column_letters(source, 1) if right or columns.start else ""
    bottom = last_line or bottom
    if bottom == NO_LAST_LINE:
        return format_option("cells", f"{left}{top if top > 1 else ''}:{right}")
    return format_option("cells", f"{left}{top}:{right}{bottom}")
