"""Columns of plain numbers, out of a frame."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.heuristics.text_columns import SHORT_TABLE_ROWS
from rankmi.names import Name


def extract_numeric_arrays(frame: pd.DataFrame) -> dict[Name, Array]:
    """The columns of numpy's own numbers. A short table gives them without a Series for each."""
    by_type = defaultdict(list)
    for position, dtype in enumerate(frame.dtypes.tolist()):
        if isinstance(dtype, np.dtype) and dtype.kind in "fiub":
            by_type[dtype].append(position)
    names = frame.columns.tolist()
    columns: dict[Name, Array] = {}
    for positions in by_type.values():
        arrays: Iterable[Array]
        if len(frame) < SHORT_TABLE_ROWS:
            of_type = frame if len(positions) == len(names) else frame.iloc[:, positions]
            arrays = np.ascontiguousarray(of_type.to_numpy().T)
        else:
            arrays = (frame.iloc[:, position].to_numpy() for position in positions)
        columns |= {
            names[position]: array for position, array in zip(positions, arrays, strict=True)
        }
    return columns
