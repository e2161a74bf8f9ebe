"""What is in the table's rectangle but is no data: unnamed columns, and other tables."""

from dataclasses import replace
from typing import Any

import numpy as np

from rankmi.heuristics.table_edges import _SAVED_INDEX, _filled, _height, _is_row_index
from rankmi.heuristics.text_columns import parse_numbers_leniently
from rankmi.io.ambiguity import ambiguous_input_error
from rankmi.io.parse import RawTable
from rankmi.io.rows import make_long_row_error, make_rows_below_error
from rankmi.io.workbooks import column_number_to_letters
from rankmi.messages import format_option
from rankmi.names import format_count


def tidy_unnamed_columns(raw: RawTable) -> RawTable:
    """Drop unnamed empty columns and a saved index, and name the other unnamed ones."""
    named_width = max((place + 1 for place, name in enumerate(raw.names) if name), default=0)
    names = []
    columns: list[Any] = []
    notes = []
    empty = 0
    for place, (name, column) in enumerate(zip(raw.names, raw.columns, strict=True)):
        if not name and not _filled(column).any():
            empty += 1
            continue
        is_nameless = named_width and _SAVED_INDEX.fullmatch(str(name))
        values = parse_numbers_leniently(column) if is_nameless else None
        if values is not None:
            is_filled = ~np.isnan(values)
            if place >= named_width and 0 < is_filled.mean() < 0.5:  # some rows spill over
                raise make_long_row_error(raw.lines[is_filled.argmax()], place + 1, named_width)
            if not columns and _is_row_index(values[is_filled]):
                notes.append(f"Dropped column {place + 1}, which is a saved row index.")
                continue
        names.append(name or f"column {place + 1 - empty}")
        columns.append(column)
    if empty:
        notes.append(f"Dropped {format_count(empty, 'empty column')} with no name.")
    return replace(raw, names=names, columns=columns, notes=raw.notes + notes)


def drop_block_beside(raw: RawTable) -> RawTable:
    """Past an empty column: remarks with no names are dropped, and numbers are a doubt."""
    names = raw.names
    columns = raw.columns
    for gap in range(2, len(names) - 1):
        if names[gap] or _height(columns[gap]) or sum(map(bool, names[:gap])) < 2:
            continue
        right = [place for place in range(gap + 1, len(names)) if _height(columns[place])]
        if not right:
            break
        left_height = max(map(_height, columns[:gap]))
        is_numeric = [parse_numbers_leniently(columns[place]) is not None for place in right]
        is_table = bool(names[right[0]]) and not is_numeric[0] and any(is_numeric)
        is_scribble = not any(names[gap:]) and 2 * _filled(columns[right[-1]]).sum() < left_height
        if is_table or (is_scribble and any(is_numeric)):
            left = format_option("cells", f"A:{column_number_to_letters(gap)}")
            raise ambiguous_input_error(
                f"From column {column_number_to_letters(right[0] + 1)} on, numbers stand beside the table. "
                f"{left} reads the table alone;"
            )
        if is_scribble:
            note = f"Dropped a separate block of cells from column {right[0] + 1} on."
            kept = replace(raw, names=names[:gap], columns=columns[:gap], notes=[*raw.notes, note])
            return kept.take(np.arange(left_height))
    return raw


def drop_block_below(raw: RawTable) -> RawTable:
    """What follows an empty row and leaves blank the first column, or half of them all."""
    if not raw.rows_after_blank:
        return raw
    filled = [_filled(column) for column in raw.columns[:50]]
    for start in filter(None, raw.rows_after_blank[-50:]):
        has_ended = [cells[:start].mean() > 0.9 and not cells[start:].any() for cells in filled]
        if has_ended[0] or 2 * sum(has_ended) >= len(filled):
            if start not in raw.rows_after_heading:
                raise make_rows_below_error(raw.lines[start], raw.lines[start - 1])
            note = f"Dropped a separate block of rows from line {raw.lines[start]} on."
            return replace(raw.take(np.arange(start)), notes=[*raw.notes, note])
    return raw
