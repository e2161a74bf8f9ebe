"""Parse similar columns of text together, so that a wide table is read quickly.

`ParsedColumn` has a fixed cost, which dominates when there are thousands of short columns. Columns
are therefore joined into batches, but only where that cannot change how any cell is read.
"""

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

# Columns with equal keys form one batch. A column whose key is None is parsed alone.
BatchKeyFunction = Callable[[str], Hashable | None]

_PLAIN_NUMBER_SHAPE = re.compile(r" *[+-]?0*(?P<mark>[.,]?)0*([eE][+-]?0+)?")


def parse_in_batches(
    columns: Sequence[str], get_key: BatchKeyFunction, na_values: list[str]
) -> Iterator[tuple[list[int], str, ParsedColumn]]:
    """Yield each batch's column indices, its columns joined end to end, and that text parsed."""
    batches: dict[Hashable, list[int]] = defaultdict(list)
    for index, column in enumerate(columns):
        key = get_key(column)
        # The tuple keeps a key such as True apart from the index 1.
        batches[index if key is None else (key,)].append(index)
    for indices in batches.values():
        text = join_cells(columns[index] for index in indices)
        yield indices, text, ParsedColumn(text, na_values)


def get_unitless_batch_key(column: str) -> bool | None:
    """Return True if no cell has a unit, and otherwise None.

    Without units, whether a cell is a number does not depend on the other cells of its batch.
    """
    return None if any(map(_has_unit, _find_shapes(column))) else True


def get_plain_number_batch_key(column: str) -> str | None:
    """Return the decimal mark of a column of plain numbers, or "" if they are all whole.

    Missing values are allowed. The result is None if the column holds anything else, such as units
    or zero-padded codes, or if its commas could be thousands separators.
    """
    if find_zero_padded_length(column):
        return None
    return _find_plain_decimal_mark(_find_shapes(column))


def _find_shapes(column: str) -> frozenset[str]:
    return frozenset(cells.to_shape(column).split(CELL_SEPARATOR))


@functools.lru_cache(maxsize=1 << 14)
def _has_unit(shape: str) -> bool:
    number_format = cells.parse_number_format(shape)
    return bool(number_format and number_format.unit)


@functools.lru_cache(maxsize=1 << 12)
def _find_plain_decimal_mark(shapes: frozenset[str]) -> str | None:
    """Return the key that `get_plain_number_batch_key` describes, from a column's shapes."""
    marks: set[str] = set()
    is_comma_decimal = False
    for shape in shapes:
        if cells.is_missing_marker(shape):
            continue
        number_format = cells.parse_number_format(shape)
        match = _PLAIN_NUMBER_SHAPE.fullmatch(shape)
        if not number_format or not match:
            return None
        marks.update(match["mark"])
        is_comma_decimal |= number_format.decimal_marks == ","
    if "," in marks and ("." in marks or not is_comma_decimal):
        return None
    return "".join(marks)
