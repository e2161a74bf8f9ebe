"""Extract the numeric columns of a DataFrame as NumPy arrays, quickly even if it is very wide."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.heuristics.text_columns import SHORT_TABLE_ROWS
from rankmi.names import Name


def extract_numeric_arrays(frame: pd.DataFrame) -> dict[Name, Array]:
    """Return an array of shape (n_rows,) for each column with a numeric or boolean NumPy dtype.

    Columns with one of pandas' extension dtypes, such as nullable integers, are left out.
    """
    indices_by_dtype = defaultdict(list)
    for index, dtype in enumerate(frame.dtypes.tolist()):
        if isinstance(dtype, np.dtype) and dtype.kind in "fiub":
            indices_by_dtype[dtype].append(index)

    names = frame.columns.tolist()
    columns: dict[Name, Array] = {}
    for indices in indices_by_dtype.values():
        arrays: Iterable[Array]
        if len(frame) < SHORT_TABLE_ROWS:
            # Copying all columns of one dtype at once is cheaper than making a Series for each.
            block = frame if len(indices) == len(names) else frame.iloc[:, indices]
            arrays = np.ascontiguousarray(block.to_numpy().T)
        else:
            arrays = (frame.iloc[:, index].to_numpy() for index in indices)
        columns |= {names[index]: array for index, array in zip(indices, arrays, strict=True)}
    return columns
