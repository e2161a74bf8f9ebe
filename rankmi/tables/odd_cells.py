"""Cells that cannot be read. All of a file's are reported at once, so that one edit mends them."""

import numpy as np

from rankmi.errors import InputError
from rankmi.names import Name, quoted
from rankmi.tables.numbers import Array

_MOST_SHOWN = 25  # spellings in a column, and columns


class OddCells(InputError):
    """Those of one column: each spelling, with the line on which it first stands."""

    def __init__(
        self,
        name: Name,
        column: list[str],
        is_odd: Array,
        lines: Array | None,
        problem: str,
        ways_on: str,
    ) -> None:
        rows = np.flatnonzero(is_odd).tolist()
        firsts = dict[str, int]()
        for row in rows:
            firsts.setdefault(quoted(column[row].strip()), row)
        (cell, place), *others = [
            (cell, f"row {row + 1}" if lines is None else f"line {lines[row]}")
            for cell, row in list(firsts.items())[:_MOST_SHOWN]
        ]
        more = [f"{other} in {where}" for other, where in others]
        if unshown := len(rows) - 1 - len(others):
            more.append(f"{unshown:,} more")
        likewise = f" (likewise {', '.join(more)})" if more else ""
        self.finding = f"In {place}, column {quoted(name)}, {cell} {problem}{likewise}."
        self.ways_on = ways_on
        super().__init__(f"{self.finding} {ways_on}")


def all_of(faults: list[OddCells]) -> InputError:
    parts = [fault.finding for fault in faults[:_MOST_SHOWN]]
    if len(faults) > _MOST_SHOWN:
        parts.append(f"So it is in {len(faults) - _MOST_SHOWN:,} more columns.")
    return InputError(" ".join([*parts, *dict.fromkeys(fault.ways_on for fault in faults)]))
