"""The numbers in a framework's cells, read as those of the data are."""

import math
from dataclasses import dataclass

from rankmi.heuristics import cells
from rankmi.heuristics.text_columns import ParsedColumn
from rankmi.names import quote_text
from rankmi.ranking.frameworks.sheet import FrameworkLine


@dataclass(frozen=True)
class NumberParser:
    """What the cells of a column say on how to read those that have two readings, as 1,000 has."""

    sep: str
    proven_mark: str | None
    has_hundreds: bool

    @classmethod
    def from_cells(cls, column: list[str], sep: str) -> "NumberParser":
        readings = [_readings(cell) for cell in set(column)]
        marks = {mark for each in readings if len(each) == 1 for mark in each}
        plain = [max(each.values()) for each in readings if len(set(each.values())) == 1]
        return cls(sep, marks.pop() if len(marks) == 1 else None, max(plain, default=0) >= 100)

    def parse(self, line: FrameworkLine, field: str, may_be_large: bool) -> float:
        """NaN for a cell that is no number."""
        cell = line.get(field)
        readings = _readings(cell)
        if len(set(readings.values())) < 2:
            return max(readings.values(), default=math.nan)
        written = "," if "," in cell else "."
        mark = self.proven_mark or ("." if self.sep == "," else written)
        if mark == written:
            is_doubtful = self.has_hundreds and (mark == "," or self.sep != ",")
        else:
            is_doubtful = not (self.proven_mark or self.has_hundreds or may_be_large)
        if is_doubtful:
            fraction, thousands = sorted(readings.values())
            raise line.make_error(
                f"{quote_text(cell)} may be {fraction:g} or {thousands:.0f}. Write it with no "
                "thousands separator, or with a fourth decimal."
            )
        return readings[mark]


def find_unit(cell: str) -> str:
    number = cells.parse_number_format(cells.to_shape(cell))
    return number.unit if number else ""


def _readings(cell: str) -> dict[str, float]:
    """By the decimal marks under which the cell is a number."""
    if cell.isascii() and cell.isdigit() and len(cell) < 16:
        return dict.fromkeys(".,", float(cell))
    typed = ParsedColumn(cell)
    if not typed.is_number[0]:
        return {}
    return {mark: float(typed.to_numbers(mark)[0]) for mark in typed.decimal_marks}
