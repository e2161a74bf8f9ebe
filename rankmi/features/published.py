"""Read published ranks and scores as numbers, even if written as "=39", "201-250" or "1001+"."""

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
    """Return a column as floats (n_table_rows,), with NaN for a missing value.

    A range such as "201-250" counts as its midpoint, and an open range such as "1001+" as its
    start. Any other text raises an `InputError`.
    """
    series = table.frame[name]
    if sortable := to_sortable(series):
        return to_floats(sortable)
    texts = to_cell_texts(series)
    missing_markers = table.source.missing_markers if table.source else []
    parsed = ParsedColumn(join_cells(map(normalise_printed_rank, texts)), missing_markers)
    if parsed.is_text.any() or not parsed.decimal_marks:
        unreadable = texts[int(parsed.is_text.argmax())]
        raise InputError(
            f"Column {quote_text(name)} must hold ranks or scores, but it holds "
            f"{quote_text(unreadable)}. If that marks a missing value, use "
            f"{format_option('na_values', {name: unreadable})}."
        )
    return np.asarray(parsed.to_numbers(parsed.decimal_marks[0]), float)


def can_parse_published_values(table: Table, name: Name) -> bool:
    """Return whether `parse_published_values` can read every cell of the column."""
    try:
        parse_published_values(table, name)
    except InputError:
        return False
    return True
