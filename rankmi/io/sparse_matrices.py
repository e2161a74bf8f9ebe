"""Convert a SciPy sparse matrix, without importing SciPy.

An entry that the matrix does not store is 0, and not a missing value. Repeated entries are summed.
"""

from typing import Any

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.compact import split_into_blocks
from rankmi.io.limits import check_size


def is_sparse(data: Any) -> bool:
    """Return whether `data` is a two-dimensional SciPy sparse matrix."""
    return type(data).__module__.startswith("scipy.sparse") and data.ndim == 2


def to_dense(matrix: Any) -> Array:
    """Return the matrix as a column-major array of shape (n_rows, n_columns)."""
    n_rows, n_columns = matrix.shape
    check_size(n_columns, n_rows * n_columns)
    return np.asarray(matrix.toarray(order="F"))


def to_sparse_frame(matrix: Any) -> pd.DataFrame:
    """Return the matrix as a DataFrame of sparse columns, which are named by their positions.

    `DataFrame.sparse.from_spmatrix` will not do: in pandas 3.0, it fills floats with NaN.
    """
    n_rows, n_columns = matrix.shape
    check_size(n_columns, n_rows * n_columns)
    if not n_rows or not n_columns:
        return pd.DataFrame(to_dense(matrix))
    by_column = matrix.tocsc()
    dtype = pd.SparseDtype(matrix.dtype, matrix.dtype.type(0).item())
    columns = [
        pd.arrays.SparseArray(values, dtype=dtype)
        for block in split_into_blocks(n_columns, n_rows)
        for values in to_dense(by_column[:, block]).T
    ]
    return pd.DataFrame(dict(enumerate(columns)), copy=False)
