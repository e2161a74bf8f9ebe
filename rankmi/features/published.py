"""A published rank or score, as it is printed: `=39`, `201-250`, `1001+`."""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.encoding import as_floats, sortable
from rankmi.errors import InputError
from rankmi.heuristics.rank_columns import as_one_number
from rankmi.io.columns import as_cells
from rankmi.io.numbers import TypedColumn, joined
from rankmi.io.table import Table
from rankmi.names import Name, quoted
from rankmi.spelling import option


def published_values(table: Table, name: Name) -> Array:
    """A band counts as its middle, and an open one as its start."""
    series = table.frame[name]
    if ordered := sortable(series):
        return as_floats(ordered)
    printed = as_cells(series)
    gaps = table.source.missing_markers if table.source else []
    typed = TypedColumn(joined(map(as_one_number, printed)), gaps)
    if typed.is_stray.any() or not typed.marks:
        odd = printed[int(typed.is_stray.argmax())]
        raise InputError(
            f"Column {quoted(name)} must hold ranks or scores, but has {quoted(odd)}. If that "
            f"marks a gap, use {option('na_values', odd)}."
        )
    return np.asarray(typed.values(typed.marks[0]), float)


def can_be_read(table: Table, name: Name) -> bool:
    try:
        published_values(table, name)
    except InputError:
        return False
    return True
