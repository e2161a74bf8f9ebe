"""Guess the separator of a delimited file from its first lines."""

import re
from collections.abc import Iterator
from typing import NamedTuple

SEPARATORS = [",", ";", "\t", "|"]

# Excel lets a file declare its separator on a first line such as `sep=;`.
_SEPARATOR_DECLARATION = re.compile(r'"?sep=(.)"?[,;\s]*', re.IGNORECASE)
_LONG_QUOTED_CELL = re.compile(r'"(?:[^"]|""){200,}+"(?=[,;\t|\n]|$)(?<![,;\t|]")')
_MAX_SEARCHED_LENGTH = 1 << 18  # characters of each line that are searched for long quoted cells
_MAX_SAMPLE_LENGTH = 8_000  # CleverCSV's running time grows with the length of its sample
# Each line is truncated, so that a long title or a wide header cannot fill the whole sample.
_MAX_SAMPLED_LINE_LENGTH = _MAX_SAMPLE_LENGTH // 4
_PLAIN_NUMBER = re.compile(r"[-+]?\d*\.?\d+([eE][-+]?\d+)?")


class SpaceAlignedTable(NamedTuple):
    """Where a table of space-separated columns lies, as indices among the lines."""

    first_row: int
    names_row: int | None  # a comment, or the first line below the comments


def detect_separator(lines: Iterator[str]) -> tuple[str, int]:
    """Return the separator, and the number of `sep=` lines to skip, which is 0 or 1.

    Comments and blank lines are ignored. If the lines show no separator, a comma is assumed.
    """
    sample = ""
    for line in lines:
        if not sample and (declaration := _SEPARATOR_DECLARATION.fullmatch(line)):
            return declaration[1], 1
        if line.startswith("# "):
            continue
        # Long quoted cells are shortened first, or truncating the line would leave a quote open.
        line = _LONG_QUOTED_CELL.sub('"text"', line[:_MAX_SEARCHED_LENGTH])
        if line.strip():
            sample += line[:_MAX_SAMPLED_LINE_LENGTH].rstrip("\r\n") + "\n"
        if len(sample) > _MAX_SAMPLE_LENGTH:
            break

    # This import takes a third of a second, which callers who pass a DataFrame should not pay.
    import clevercsv

    dialect = clevercsv.Detector().detect(sample, delimiters=SEPARATORS) if sample else None
    detected = dialect.delimiter if dialect else None
    return detected or ",", 0


def find_space_aligned_table(lines: list[str]) -> SpaceAlignedTable | None:
    """Return the table, if the non-empty lines are comments and then space-separated numbers."""
    if not lines[0].startswith("#"):
        return None
    rows = [index for index, line in enumerate(lines) if not line.startswith("#")]
    if len(rows) < 2 or any(sep in lines[row] for row in rows for sep in SEPARATORS):
        return None
    n_numbers = [sum(map(bool, map(_PLAIN_NUMBER.fullmatch, lines[row].split()))) for row in rows]
    if min(n_numbers[1:]) < 2:
        return None
    if n_numbers[0] == 0:
        return SpaceAlignedTable(rows[0], names_row=rows[0])
    n_columns = len(lines[rows[0]].split())
    has_names = len(lines[rows[0] - 1].lstrip("#").split()) == n_columns
    return SpaceAlignedTable(rows[0], names_row=rows[0] - 1 if has_names else None)
