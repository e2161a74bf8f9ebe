"""Find cells that are not part of the table."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rankmi.heuristics.text_columns import CELL_SEPARATOR

_SAVED_INDEX = re.compile(r"|Unnamed: 0(\.\d)?")


def _filled(column: Any) -> NDArray[np.bool_]:
    if isinstance(column, str):
        return np.array([bool(cell.strip()) for cell in column.split(CELL_SEPARATOR)])
    return pd.notna(column)


def _height(column: Any) -> int:
    """The rows down to the last filled cell."""
    return int(np.flatnonzero(_filled(column)).max(initial=-1)) + 1


def _is_row_index(values: NDArray[np.float64]) -> bool:
    """One that pandas saved from joined frames starts again from 0."""
    are_counts = (values == values.round()).all() and (values >= 0).all()
    return bool(are_counts and (0 in values or len(np.unique(values)) == len(values)))
