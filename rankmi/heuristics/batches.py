"""Columns whose cells look alike are judged together, so that a wide table costs little more."""

import functools
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence

from rankmi.heuristics import cells
from rankmi.heuristics.text_columns import (
    CELL_SEPARATOR,
    ParsedColumn,
    find_zero_padded_length,
    join_cells,
)

_PLAIN = re.compile(r" *[+-]?0*([.,]?)0*([eE][+-]?0+)?")
BatchKeyFunction = Callable[[str], Hashable | None]  # None for a column that must be judged alone


def parse_in_batches(
    columns: Sequence[str], kind_of: BatchKeyFunction, na_values: list[str]
) -> Iterator[tuple[list[int], str, ParsedColumn]]:
    """The positions of each batch's columns, and those as one long column: as text, and typed."""
    batches: dict[Hashable, list[int]] = defaultdict(list)
    for position, column in enumerate(columns):
        kind = kind_of(column)
        batches[position if kind is None else (kind,)].append(position)
    for positions in batches.values():
        text = join_cells(columns[position] for position in positions)
        yield positions, text, ParsedColumn(text, na_values)


def get_unitless_batch_key(column: str) -> bool | None:
    """Where no cell has a unit, whether one is a number does not depend on the others."""
    return None if any(map(_has_unit, _shapes(column))) else True


def get_plain_number_batch_key(column: str) -> str | None:
    """For bare numbers and gaps that read one way only: their decimal mark, or nothing if whole."""
    return None if find_zero_padded_length(column) else _mark_of(_shapes(column))


def _shapes(column: str) -> frozenset[str]:
    return frozenset(cells.to_shape(column).split(CELL_SEPARATOR))


@functools.lru_cache(maxsize=1 << 14)
def _has_unit(shape: str) -> bool:
    number = cells.parse_number_format(shape)
    return bool(number and number.unit)


@functools.lru_cache(maxsize=1 << 12)
def _mark_of(shapes: frozenset[str]) -> str | None:
    marks: set[str] = set()
    proves_comma = False
    for shape in shapes:
        if cells.is_missing_marker(shape):
            continue
        number = cells.parse_number_format(shape)
        spelling = _PLAIN.fullmatch(shape)
        if not number or not spelling:
            return None
        marks.update(spelling[1])
        proves_comma |= number.decimal_marks == ","
    if "," in marks and ("." in marks or not proves_comma):
        return None
    return "".join(marks)
