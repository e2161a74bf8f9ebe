"""Parse a spreadsheet's addresses, such as the column AB or the range A3:F40."""

import re

from rankmi.errors import build_option_error

# The left column, top row, right column and bottom row. Any of them may be left out.
_RANGE = re.compile(r"([a-z]{0,4})([1-9]\d{0,9})?(?::([a-z]{0,4})([1-9]\d{0,9})?)?")
NO_LAST_LINE = 10**10  # larger than any row number that the pattern accepts


def parse_cell_range(cell_range: str | None) -> tuple[slice, int, int]:
    """Return a range's columns as a slice, and its first and last lines, counted from 1."""
    match = _RANGE.fullmatch(str(cell_range).lower().replace("$", "").strip())
    left, top, right, bottom = match.groups("") if match else ("", "", "", "")
    first_column = letters_to_column_number(left) if left else 1
    last_column = letters_to_column_number(right) if right else None
    first_line = int(top or 1)
    last_line = int(bottom or NO_LAST_LINE)
    is_reversed = first_line > last_line or (last_column is not None and first_column > last_column)
    if not any([left, top, right, bottom]) or is_reversed:
        raise build_option_error("cells", "a range such as A3:F40 or A3:F", cell_range)
    return slice(first_column - 1, last_column), first_line, last_line


def letters_to_column_number(letters: str) -> int:
    """Return the number of a spreadsheet column: 1 for A, and 27 for AA."""
    number = 0
    for letter in letters.upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number
