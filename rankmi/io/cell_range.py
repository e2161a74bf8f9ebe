"""`cells`: only a range of a sheet or file."""

import csv
import math
import re
from dataclasses import replace
from pathlib import Path

from rankmi.errors import build_option_error
from rankmi.io import delimited
from rankmi.io.options import Source
from rankmi.io.workbooks import letters_to_column_number

_RANGE = re.compile(r"([a-z]{0,4})([1-9]\d{0,9})?(?::([a-z]{0,4})([1-9]\d{0,9})?)?")


def extract_cell_range(path: Path, source: Source, out: Path) -> Source:
    """Write the range to `out`, each row on its own line as before, and say how to read that."""
    corners = _RANGE.fullmatch(str(source.cells).lower().replace("$", "").strip())
    left, top, right, bottom = corners.groups("") if corners else ("", "", "", "")
    columns = slice(
        max(letters_to_column_number(left) - 1, 0), letters_to_column_number(right) or None
    )
    first = int(top or 1)
    last = int(bottom or 10**10)
    is_backwards = first > last or columns.start >= (columns.stop or math.inf)
    if not any([left, top, right, bottom]) or is_backwards:
        raise build_option_error("cells", "a range such as A3:F40 or A3:F", source.cells)
    sep, _ = delimited.find_separator(path, source)
    with (
        delimited.open_text_blocks(path, source.encoding) as blocks,
        out.open("w", encoding="utf-8", newline="") as text,
    ):
        writer = csv.writer(text, delimiter=sep)
        for record in delimited.iter_records(delimited.iter_lines(blocks), sep):
            if record.line > last:
                break
            if record.line < first:
                text.write("\n" * record.text.count("\n"))
            else:
                writer.writerow(record.cells[columns])
    return replace(source, sep=sep, encoding="utf-8")
