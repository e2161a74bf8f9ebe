"""Cells that cannot be read. A file's are reported together, in a few lines."""

from collections import defaultdict

import numpy as np

from rankmi.arrays import Array
from rankmi.errors import InputError
from rankmi.messages import format_option
from rankmi.names import Name, quote_list, quote_text

_MOST_SPELLINGS = 5
_MOST_CAUSES = 3
_NEAR_THE_TOP = 3  # lines


class UnreadableCellsError(InputError):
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
            firsts.setdefault(quote_text(column[row].strip()), row)
        (cell, place), *others = [
            (cell, f"row {row + 1}" if lines is None else f"line {lines[row]}")
            for cell, row in list(firsts.items())[:_MOST_SPELLINGS]
        ]
        more = [f"{other} in {where}" for other, where in others]
        if unshown := len(rows) - 1 - len(others):
            more.append(f"{unshown:,} more")
        likewise = f" (likewise {', '.join(more)})" if more else ""
        self.name = name
        self.cause = problem, frozenset(firsts)
        self.last_line = None if lines is None else int(lines[rows[-1]])
        self.finding = f"In {place}, column {quote_text(name)}, {cell} {problem}{likewise}."
        self.ways_on = ways_on
        super().__init__(f"{self.finding} {ways_on}")


def combine_cell_errors(faults: list[UnreadableCellsError], first_line: int) -> InputError:
    line, *other_lines = {fault.last_line for fault in faults}
    are_names = len({fault.cause for fault in faults}) == len(faults) > 1 and not other_lines
    if are_names and line is not None and line < first_line + _NEAR_THE_TOP:
        return InputError(
            f"Line {line} holds text in {len(faults):,} columns of numbers. If it is the header, "
            f"use {format_option('header_row', line)}."
        )
    by_cause = defaultdict(list)
    for fault in faults:
        by_cause[fault.cause].append(fault)
    shown = [alike[0] for alike in by_cause.values()][:_MOST_CAUSES]
    parts = [fault.finding for fault in shown]
    if others := [fault.name for fault in faults if fault not in shown]:
        parts.append(f"So it is in {quote_list(others)}.")
    return InputError(" ".join([*parts, *dict.fromkeys(fault.ways_on for fault in shown)]))
