"""Tell a quoted cell that really spans lines from rows that two stray quotes have joined.

Both are valid CSV. The difference is that joined rows would each fit the table without the quotes.
"""

import itertools
from dataclasses import dataclass
from typing import NamedTuple

from rankmi.heuristics import cells


@dataclass(frozen=True)
class RowShape:
    """What the rows of a delimited file look like.

    Attributes
    ----------
    sep : str
        The separator.
    names : list of str
        The name of each column, or "" where the header gives none.
    is_numeric : list of bool
        Whether each column mostly holds numbers.
    has_padded_separators : bool
        Whether the file puts spaces after its separators, as a sentence does after its commas.
    """

    sep: str
    names: list[str]
    is_numeric: list[bool]
    has_padded_separators: bool

    def matches(self, row: list[str]) -> bool:
        """Return whether the row has a cell for each column, and no text in a numeric column."""
        return len(row) == len(self.names) > 1 and not _has_misplaced_text(row, self)


class _Cell(NamedTuple):
    """A cell that a line would have if the quotes around its line breaks were taken away."""

    text: str
    is_quoted: bool  # whether it lies between those quotes


def holds_several_rows(record: list[str], shape: RowShape) -> bool:
    """Return whether the cells of a record that spans lines look like several rows of data."""
    # If a cell really spans several lines, at most one of those looks like a row.
    return sum(_looks_like_row(line, shape) for line in _split_lines(record, shape.sep)) > 1


def _split_lines(record: list[str], sep: str) -> list[list[_Cell]]:
    """Return the cells of each line. A quoted cell that lies within one line stays whole."""
    lines: list[list[_Cell]] = [[]]
    for cell in record:
        if "\n" not in cell:
            lines[-1].append(_Cell(cell, is_quoted=False))
            continue
        for index, part in enumerate(cell.split("\n")):
            if index > 0:
                lines.append([])
            lines[-1] += [_Cell(text, is_quoted=True) for text in part.split(sep)]
    return lines


def _looks_like_row(line: list[_Cell], shape: RowShape) -> bool:
    row = [cell.text for cell in line]
    if not _fills_columns(row, shape.names):
        return False
    # Numbers that fall into the numeric columns outweigh a word among them, or spaces before them.
    in_numeric_columns = itertools.compress(line, shape.is_numeric)
    quoted = [cell.text for cell in in_numeric_columns if cell.is_quoted and cell.text.strip()]
    if quoted and 2 * sum(map(_is_number, quoted)) >= len(quoted):
        return True
    if _has_misplaced_text(row, shape):
        return False
    return shape.has_padded_separators or not _is_punctuated(line)


def _fills_columns(row: list[str], names: list[str]) -> bool:
    """Return whether the row is as wide as the table, apart from separators at the end of lines."""
    if len(names) == 1 or len(row) == 1:
        return False
    if len(row) < len(names):
        return any(names) and not any(names[len(row) :])
    return not any(map(str.strip, row[len(names) :]))


def _is_punctuated(line: list[_Cell]) -> bool:
    """Return whether most separators between the quotes have a space after them, as in prose."""
    is_spaced = [
        after.text.startswith(" ")
        for before, after in itertools.pairwise(line)
        if before.is_quoted and after.is_quoted
    ]
    return 2 * sum(is_spaced) > len(is_spaced)


def _has_misplaced_text(row: list[str], shape: RowShape) -> bool:
    """Return whether a numeric column holds anything but a number or a missing value."""
    return not all(
        _is_number(text) or cells.is_missing_marker(cells.to_shape(text))
        for text in itertools.compress(row, shape.is_numeric)
    )


def _is_number(text: str) -> bool:
    return cells.parse_number_format(cells.to_shape(text)) is not None
