"""The `cells` option, which reads only a range of a sheet or delimited file, such as A3:F40."""

import csv
from dataclasses import replace
from pathlib import Path

from rankmi.io import delimited
from rankmi.io.cell_addresses import parse_cell_range
from rankmi.io.options import Source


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
