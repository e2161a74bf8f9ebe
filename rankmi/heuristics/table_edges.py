"""Find cells that were read with a table but are not part of it.

These are a saved row index, and blocks of remarks or other tables beside or below it. Each column
here is either an array of shape (n_rows,) or a column of text, held as one string.
"""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rankmi.heuristics.text_columns import CELL_SEPARATOR, parse_numbers_leniently
from rankmi.names import Name

# pandas saves its index under an empty name, and calls it "Unnamed: 0" when it reads it back.
_PLACEHOLDER_NAME = re.compile(r"|Unnamed: 0(\.\d)?")
_MIN_TABLE_COLUMNS = 2
_MIN_FILLED_SHARE = 0.9  # A column must be fuller than this for its end to mark the table's end.
# These limits keep the search for a block below the table cheap.
_MAX_COLUMNS_CHECKED = 50
_MAX_BLANK_LINES_CHECKED = 50


class BlockBeside(NamedTuple):
    """A block of cells to the right of the table, beyond an empty column.

    Attributes
    ----------
    n_table_rows, n_table_columns
        The size of the table without the block.
    first_column
        The index of the block's first column.
    has_numbers
        Whether the block has a numeric column, and so may be data.
    """

    n_table_rows: int
    n_table_columns: int
    first_column: int
    has_numbers: bool


def is_empty_column(column: Any) -> bool:
    """Return whether every cell of the column is blank."""
    return not _find_filled(column).any()


def is_placeholder_name(name: Name) -> bool:
    """Return whether the name is empty, or is one that pandas gives to a saved index."""
    return bool(_PLACEHOLDER_NAME.fullmatch(str(name)))


def is_saved_index(values: NDArray[np.float64]) -> bool:
    """Return whether the values, of shape (n_rows,), could be a DataFrame's integer index."""
    values = values[~np.isnan(values)]
    are_indices = (values == values.round()).all() and (values >= 0).all()
    # The index of concatenated frames has repeats, because it starts again from 0.
    return bool(are_indices and (0 in values or len(np.unique(values)) == len(values)))


def find_overflowing_row(values: NDArray[np.float64]) -> int | None:
    """Return the first row that spills into a column beyond the header, or None.

    `values`, of shape (n_rows,), are that column's numbers. If under half of the rows have one,
    those rows have a cell too many. Otherwise it is an ordinary column that lacks a name.
    """
    has_value = ~np.isnan(values)
    return int(has_value.argmax()) if 0 < has_value.mean() < 0.5 else None


def find_block_beside(names: Sequence[Name], columns: Sequence[Any]) -> BlockBeside | None:
    """Return a second table or a block of remarks that lies beyond an empty column, or None."""
    for divider in range(_MIN_TABLE_COLUMNS, len(names) - 1):
        if names[divider] or not is_empty_column(columns[divider]):
            continue
        if sum(map(bool, names[:divider])) < _MIN_TABLE_COLUMNS:
            continue
        block = [
            index for index in range(divider + 1, len(names)) if not is_empty_column(columns[index])
        ]
        if not block:
            return None
        n_table_rows = max(map(_count_rows_in_use, columns[:divider]))
        is_numeric = [parse_numbers_leniently(columns[index]) is not None for index in block]
        # A second table starts with a named column of labels. Remarks are unnamed and sparse.
        is_second_table = bool(names[block[0]]) and not is_numeric[0] and any(is_numeric)
        are_remarks = (
            not any(names[divider:]) and _find_filled(columns[block[-1]]).sum() < n_table_rows / 2
        )
        if is_second_table or are_remarks:
            return BlockBeside(n_table_rows, divider, block[0], has_numbers=any(is_numeric))
    return None


def find_block_below(columns: Sequence[Any], rows_after_blank: Sequence[int]) -> int | None:
    """Return the index of the first row of a separate block below the table, or None.

    Such a block follows an empty line, so it starts at one of `rows_after_blank`. It leaves blank
    either the table's first column or half of its columns.
    """
    if not rows_after_blank:
        return None
    filled_by_column = [_find_filled(column) for column in columns[:_MAX_COLUMNS_CHECKED]]
    for start in rows_after_blank[-_MAX_BLANK_LINES_CHECKED:]:
        if start == 0:
            continue
        has_ended = [
            is_filled[:start].mean() > _MIN_FILLED_SHARE and not is_filled[start:].any()
            for is_filled in filled_by_column
        ]
        if has_ended[0] or sum(has_ended) >= len(has_ended) / 2:
            return start
    return None


def _find_filled(column: Any) -> NDArray[np.bool_]:
    """Return whether each cell is non-blank, with shape (n_rows,)."""
    if isinstance(column, str):
        return np.array([bool(cell.strip()) for cell in column.split(CELL_SEPARATOR)])
    return pd.notna(column)


def _count_rows_in_use(column: Any) -> int:
    """Return the number of rows down to the column's last non-blank cell."""
    return int(np.flatnonzero(_find_filled(column)).max(initial=-1)) + 1
