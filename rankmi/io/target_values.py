"""Read a target that is given as one value for each row, rather than as a column of the table."""

from typing import Any

import numpy as np
import pandas as pd

from rankmi.errors import InputError
from rankmi.heuristics.answer_scales import find_standard_scale
from rankmi.heuristics.text_columns import CELL_SEPARATOR, join_cells
from rankmi.io.columns import convert_columns, to_cell_texts
from rankmi.io.frames import convert_to_pandas
from rankmi.io.options import Source
from rankmi.io.parse import RawTable


def convert_y(y: Any, n_rows: int) -> Any:
    """Return a vector, or a table of one column, as a pandas array of shape (n_rows,).

    The array has no index, because scikit-learn matches X and y by position.
    """
    if y is None:
        raise InputError("y is None, but a target is needed. Give one value for each row of X.")
    y = convert_to_pandas(y)
    if not isinstance(y, pd.DataFrame | pd.Series | pd.api.extensions.ExtensionArray):
        # In a list of text, numpy would otherwise turn a missing value into the text "nan".
        y = np.asarray(y, object if isinstance(y, list | tuple) else None)
    if y.shape not in ((n_rows,), (n_rows, 1)):
        raise InputError(
            f"y must hold one value for each of the {n_rows:,} rows of X, but has shape {y.shape}."
        )
    return pd.DataFrame(y).iloc[:, 0].infer_objects().array


def order_standard_scale(target: pd.Series) -> pd.Series:
    """Return text on a standard scale as ordered levels, as it would be in a table.

    Any other target is returned as it is.
    """
    if pd.api.types.infer_dtype(target) != "string":
        return target
    cells = join_cells(cell.replace(CELL_SEPARATOR, "") for cell in to_cell_texts(target))
    if not find_standard_scale(cells, []):
        return target
    raw = RawTable(["y"], [cells], np.arange(1, len(target) + 1))
    converted, _ = convert_columns(raw, Source("", no_tidy=True), (), ())
    levels = pd.Series(converted["y"], target.index)
    # Text that has no position on the scale, such as "None" among opinions, must not be lost.
    return levels if levels.count() == target.count() else target
