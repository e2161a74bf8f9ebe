"""A published rank or score, as it is printed: `=39`, `201-250`, `1001+`."""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.encoding import to_floats, to_sortable
from rankmi.errors import InputError
from rankmi.heuristics.rank_columns import normalise_printed_rank
from rankmi.heuristics.text_columns import ParsedColumn, join_cells
from rankmi.io.columns import to_cell_texts
from rankmi.io.table import Table
from rankmi.messages import format_option
from rankmi.names import Name, quote_text


def parse_published_values(table: Table, name: Name) -> Array:
    """A band counts as its middle, and an open one as its start."""
    series = table.frame[name]
    if ordered := to_sortable(series):
        return to_floats(ordered)
    printed = to_cell_texts(series)
    gaps = table.source.missing_markers if table.source else []
    typed = ParsedColumn(join_cells(map(normalise_printed_rank, printed)), gaps)
    if typed.is_text.any() or not typed.decimal_marks:
        odd = printed[int(typed.is_text.argmax())]
        raise InputError(
            f"Column {quote_text(name)} must hold ranks or scores, but has {quote_text(odd)}. If that "
            f"marks a gap, use {format_option('na_values', odd)}."
        )
    return np.asarray(typed.to_numbers(typed.decimal_marks[0]), float)


def can_parse_published_values(table: Table, name: Name) -> bool:
    try:
        parse_published_values(table, name)
    except InputError:
        return False
    return True
