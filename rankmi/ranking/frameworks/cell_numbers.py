"""Parse the numbers in a framework's cells, with the same formats that a table of data may use."""

import math
from dataclasses import dataclass

from rankmi.heuristics import cells
from rankmi.heuristics.text_columns import ParsedColumn
from rankmi.names import quote_text
from rankmi.ranking.frameworks.sheet import FrameworkLine

_MAX_EXACT_DIGITS = 15  # a float holds every integer of this many digits exactly


@dataclass(frozen=True)
class NumberParser:
    """The evidence in a column for how to read a number such as "1,500", which may be 1.5 or 1500.

    Attributes
    ----------
    sep : str
        The file's separator. A comma-separated file usually has a decimal point.
    proven_mark : str or None
        The decimal mark, if some cells can be read with only that mark and none contradicts them.
    has_hundreds : bool
        Whether some unambiguous cell is 100 or more, which makes thousands plausible.
    """

    sep: str
    proven_mark: str | None
    has_hundreds: bool

    @classmethod
    def from_cells(cls, column: list[str], sep: str) -> "NumberParser":
        """Return a parser that uses the evidence in these cells."""
        proven_marks: set[str] = set()
        unambiguous_values: list[float] = []
        for cell in set(column):
            readings = _parse_with_each_mark(cell)
            if len(readings) == 1:
                proven_marks.update(readings)
            distinct_values = set(readings.values())
            if len(distinct_values) == 1:
                unambiguous_values.extend(distinct_values)
        return cls(
            sep=sep,
            proven_mark=proven_marks.pop() if len(proven_marks) == 1 else None,
            has_hundreds=max(unambiguous_values, default=0) >= 100,
        )

    def parse(self, line: FrameworkLine, field: str, may_be_large: bool) -> float:
        """Return the number in a cell, or NaN if it holds none. An ambiguous cell is an error.

        `may_be_large` says that thousands are plausible without further evidence, as they are for a
        goalpost and are not for a weight.
        """
        cell = line.get(field)
        readings = _parse_with_each_mark(cell)
        if len(set(readings.values())) < 2:
            return max(readings.values(), default=math.nan)

        mark_in_cell = "," if "," in cell else "."
        decimal_mark = self.proven_mark or ("." if self.sep == "," else mark_in_cell)
        if decimal_mark == mark_in_cell:
            # The cell would be read as a fraction. That is suspect next to large numbers, unless it
            # has a point in a comma-separated file.
            is_ambiguous = self.has_hundreds and (decimal_mark == "," or self.sep != ",")
        else:
            # The cell would be read as thousands, which needs some supporting evidence.
            is_ambiguous = not (self.proven_mark or self.has_hundreds or may_be_large)
        if is_ambiguous:
            fraction, thousands = sorted(readings.values())
            raise line.make_error(
                f"{quote_text(cell)} may be {fraction:g} or {thousands:.0f}. Write it with no "
                "thousands separator, or with a fourth decimal."
            )
        return readings[decimal_mark]


def find_unit(cell: str) -> str:
    """Return the unit that is written with a number, such as "%", or "" if there is none."""
    number_format = cells.parse_number_format(cells.to_shape(cell))
    return number_format.unit if number_format else ""


def _parse_with_each_mark(cell: str) -> dict[str, float]:
    """Return the cell's value under each decimal mark with which it is a valid number."""
    if cell.isascii() and cell.isdigit() and len(cell) <= _MAX_EXACT_DIGITS:
        return dict.fromkeys(".,", float(cell))
    parsed = ParsedColumn(cell)
    if not parsed.is_number[0]:
        return {}
    return {mark: float(parsed.to_numbers(mark)[0]) for mark in parsed.decimal_marks}
