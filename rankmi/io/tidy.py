"""Drop what was read with a table but is not data: spare columns, remarks and other tables.

`rankmi.heuristics.table_edges` finds these. This module drops them with a note, or stops the run
if they may be data.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from rankmi.heuristics.table_edges import (
    find_block_below,
    find_block_beside,
    find_overflowing_row,
    is_empty_column,
    is_placeholder_name,
    is_saved_index,
)
from rankmi.heuristics.text_columns import parse_numbers_leniently
from rankmi.io.ambiguity import ambiguous_input_error
from rankmi.io.parse import RawTable
from rankmi.io.rows import make_long_row_error, make_rows_below_error
from rankmi.io.workbooks import column_number_to_letters
from rankmi.messages import format_option
from rankmi.names import format_count


def tidy_unnamed_columns(raw: RawTable) -> RawTable:
    """Return the table without its unnamed empty columns and any saved row index.

    The other unnamed columns get names such as "column 3". Raise InputError if a few rows have
    numbers beyond the last column of the header.
    """
    header_length = max((number for number, name in enumerate(raw.names, 1) if name), default=0)
    kept_names = []
    kept_columns: list[Any] = []
    notes = []
    n_empty = 0
    for number, (name, column) in enumerate(zip(raw.names, raw.columns, strict=True), 1):
        if not name and is_empty_column(column):
            n_empty += 1
            continue
        # In a file without a header, the lack of a name says nothing about a column.
        lacks_name = header_length > 0 and is_placeholder_name(name)
        values = parse_numbers_leniently(column) if lacks_name else None
        if values is not None:
            if number > header_length and (row := find_overflowing_row(values)) is not None:
                raise make_long_row_error(raw.lines[row], number, header_length)
            if not kept_columns and is_saved_index(values):
                notes.append(f"Dropped column {number}, which is a saved row index.")
                continue
        kept_names.append(name or f"column {number - n_empty}")
        kept_columns.append(column)
    if n_empty:
        notes.append(f"Dropped {format_count(n_empty, 'empty column')} with no name.")
    return replace(raw, names=kept_names, columns=kept_columns, notes=raw.notes + notes)


def drop_block_beside(raw: RawTable) -> RawTable:
    """Return the table without any remarks to its right. Raise InputError if they hold numbers."""
    block = find_block_beside(raw.names, raw.columns)
    if block is None:
        return raw
    n_columns = block.n_table_columns
    if block.has_numbers:
        first_letter = column_number_to_letters(block.first_column + 1)
        cells_option = format_option("cells", f"A:{column_number_to_letters(n_columns)}")
        raise ambiguous_input_error(
            f"From column {first_letter} on, there is a separate block of numbers beside the "
            f"table. Use {cells_option} to read only the table. If the block is part of it,"
        )
    note = f"Dropped a separate block of cells from column {block.first_column + 1} on."
    table = replace(
        raw, names=raw.names[:n_columns], columns=raw.columns[:n_columns], notes=[*raw.notes, note]
    )
    return table.take(np.arange(block.n_table_rows))


def drop_block_below(raw: RawTable) -> RawTable:
    """Return the table without any block below it. Raise InputError if that has no heading."""
    start = find_block_below(raw.columns, raw.rows_after_blank)
    if start is None:
        return raw
    if start not in raw.rows_after_heading:
        raise make_rows_below_error(raw.lines[start], raw.lines[start - 1])
    note = f"Dropped a separate block of rows from line {raw.lines[start]} on."
    return replace(raw.take(np.arange(start)), notes=[*raw.notes, note])
