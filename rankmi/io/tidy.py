"""Drop what was read with a table but is not data: spare columns, remarks and other tables.

`rankmi.heuristics.table_edges` finds these. This module drops them with a note, or stops the run
if they may be data.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from rankmi.errors import InputError
from rankmi.heuristics.table_edges import (
    find_block_below,
    find_block_beside,
    find_overflowing_row,
    is_empty_column,
    is_placeholder_name,
    is_saved_index,
)
from rankmi.heuristics.text_columns import CELL_SEPARATOR, parse_numbers_leniently
from rankmi.io.cell_range import format_narrower_range, get_column_letters
from rankmi.io.keep import find_kept_columns, is_kept_label
from rankmi.io.options import Source
from rankmi.io.parse import RawTable
from rankmi.io.rows import make_rows_below_error
from rankmi.messages import format_option
from rankmi.names import Name, as_list, format_count


def tidy_unnamed_columns(raw: RawTable, source: Source) -> RawTable:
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
        new_name = name or f"column {number - n_empty}"
        is_checked = lacks_name and not find_kept_columns(source.keep, [new_name])
        values = parse_numbers_leniently(column) if is_checked else None
        if values is not None:
            if number > header_length and (row := find_overflowing_row(values)) is not None:
                raise _make_stray_number_error(source, raw.lines[row], number, new_name)
            if not kept_columns and is_saved_index(values):
                notes.append(
                    f"Dropped column {number}, which is a saved row index. "
                    f"To keep it, use {format_option('keep', new_name)}."
                )
                continue
        kept_names.append(new_name)
        kept_columns.append(column)
    if n_empty:
        notes.append(f"Dropped {format_count(n_empty, 'empty column')} with no name.")
    return replace(raw, names=kept_names, columns=kept_columns, notes=raw.notes + notes)


def _make_stray_number_error(source: Source, line: int, number: int, name: Name) -> InputError:
    return InputError(
        f"Line {line} has a number in column {get_column_letters(source, number)}, which has no "
        "name in the header. Check that the line's cells are not shifted. Then use "
        f"{format_narrower_range(source, n_columns=number - 1)} to leave the column out, or "
        f"{format_option('keep', name)} to read it."
    )


def drop_block_beside(raw: RawTable, source: Source) -> RawTable:
    """Return the table without any remarks to its right. Raise InputError if they hold numbers."""
    block = find_block_beside(raw.names, raw.columns)
    if block is None:
        return raw
    n_columns = block.n_table_columns
    # This is the name that `tidy_unnamed_columns` would give to the block's first column.
    first = block.first_column
    before = zip(raw.names[:first], raw.columns[:first], strict=True)
    n_before = sum(bool(name) or not is_empty_column(column) for name, column in before)
    first_name = raw.names[first] or f"column {n_before + 1}"
    if find_kept_columns(source.keep, [first_name, *filter(None, raw.names[first:])]):
        return raw
    if block.has_numbers:
        raise InputError(
            f"From column {get_column_letters(source, first + 1)} on, there is a separate block of "
            f"numbers beside the table. Use {format_narrower_range(source, n_columns=n_columns)} "
            "to read only the table. If the block is part of it, use "
            f"{format_option('keep', first_name)}."
        )
    note = f"Dropped a separate block of cells from column {first + 1} on."
    table = replace(
        raw, names=raw.names[:n_columns], columns=raw.columns[:n_columns], notes=[*raw.notes, note]
    )
    return table.take(np.arange(block.n_table_rows))


def drop_block_below(raw: RawTable, source: Source) -> RawTable:
    """Return the table without any block below it. Raise InputError if that has no heading.

    Under a heading, the rows that `keep` names stay. Without one, naming a row keeps the block.
    """
    start = find_block_below(raw.columns, raw.rows_after_blank)
    if start is None:
        return raw
    text_columns = [column for column in raw.columns if isinstance(column, str)]
    texts_by_column = [column.split(CELL_SEPARATOR)[start:] for column in text_columns]
    is_kept = np.arange(len(raw.lines)) < start
    if as_list(source.keep):
        for texts in texts_by_column:
            is_kept[start:] |= [is_kept_label(source.keep, text) for text in texts]

    if start not in raw.rows_after_heading:
        if is_kept[start:].any():
            return raw
        label = next(filter(None, (texts[0].strip() for texts in texts_by_column)), None)
        raise make_rows_below_error(source, raw.lines[start], raw.lines[start - 1], label)
    if is_kept.all():
        return raw
    note = (
        f"Dropped a separate block of {format_count(int((~is_kept).sum()), 'row')} from line "
        f"{raw.lines[~is_kept][0]} on. To keep one, name it with {format_option('keep')}."
    )
    return replace(raw.take(np.flatnonzero(is_kept)), notes=[*raw.notes, note])
