"""Columns whose cells look alike are judged together, so that a wide table costs little more."""

import functools
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence

from rankmi.heuristics import cells
from rankmi.io.numbers import END, TypedColumn, joined, padded_width

_PLAIN = re.compile(r" *[+-]?0*([.,]?)0*([eE][+-]?0+)?")
Kind = Callable[[str], Hashable | None]  # None for a column that must be judged alone


def in_batches(
    columns: Sequence[str], kind_of: Kind, na_values: list[str]
) -> Iterator[tuple[list[int], str, TypedColumn]]:
    """The positions of each batch's columns, and those as one long column: as text, and typed."""
    batches: dict[Hashable, list[int]] = defaultdict(list)
    for position, column in enumerate(columns):
        kind = kind_of(column)
        batches[position if kind is None else (kind,)].append(position)
    for positions in batches.values():
        text = joined(columns[position] for position in positions)
        yield positions, text, TypedColumn(text, na_values)


def without_units(column: str) -> bool | None:
    """Where no cell has a unit, whether one is a number does not depend on the others."""
    return None if any(map(_has_unit, _shapes(column))) else True


def plain_numbers(column: str) -> str | None:
    """For bare numbers and gaps that read one way only: their decimal mark, or nothing if whole."""
    return None if padded_width(column) else _mark_of(_shapes(column))


def _shapes(column: str) -> frozenset[str]:
    return frozenset(cells.shape_of(column).split(END))


@functools.lru_cache(maxsize=1 << 14)
def _has_unit(shape: str) -> bool:
    number = cells.number(shape)
    return bool(number and number.unit)


@functools.lru_cache(maxsize=1 << 12)
def _mark_of(shapes: frozenset[str]) -> str | None:
    marks: set[str] = set()
    proves_comma = False
    for shape in shapes:
        if cells.is_gap(shape):
            continue
        number = cells.number(shape)
        spelling = _PLAIN.fullmatch(shape)
        if not number or not spelling:
            return None
        marks.update(spelling[1])
        proves_comma |= number.marks == ","
    if "," in marks and ("." in marks or not proves_comma):
        return None
    return "".join(marks)
