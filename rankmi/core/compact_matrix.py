"""A matrix of floats that are computed from ranks, which stays compact if the ranks are."""

from collections.abc import Callable

import numpy as np

from rankmi.arrays import Array
from rankmi.core.compact import Columns, CompactColumns, expand, split_into_blocks
from rankmi.core.kernels.columns import RankedColumns

# It returns an array (n_features, n_rows), in which equal codes of a column have equal values.
CellFunction = Callable[[RankedColumns], Array]


class CompactMatrix:
    """Stands in for an array (n_features, n_rows) in `matrix @ vector` and `matrix[features]`."""

    def __init__(self, columns: CompactColumns, function: CellFunction) -> None:
        self.shape = columns.n_features, columns.n_rows
        self._columns = columns
        common_values = []
        entry_values = []
        for features in split_into_blocks(columns.n_features, columns.n_rows):
            block = columns.take(features)
            expanded = expand(block)
            values = function(expanded)
            common = values[np.arange(block.n_features), expanded.order[:, block.n_rows // 2]]
            common_values.append(common)
            entry_values.append(values[block.entry_features, block.entry_rows])
        self._common_values = np.concatenate(common_values)
        self._entry_values = np.concatenate(entry_values)

    def __matmul__(self, vector: Array) -> Array:
        terms = vector[self._columns.entry_rows]
        common_sums = vector.sum() - self._sum_by_feature(terms)
        return self._common_values * common_sums + self._sum_by_feature(terms * self._entry_values)

    def __getitem__(self, features: int | list[int] | Array) -> Array:
        taken = np.atleast_1d(features)
        entries = self._columns.find_entries(taken)
        positions = np.repeat(np.arange(len(taken)), self._columns.count_entries(taken))
        values = np.repeat(self._common_values[taken, None], self._columns.n_rows, axis=1)
        values[positions, self._columns.entry_rows[entries]] = self._entry_values[entries]
        return values if np.ndim(features) else values[0]

    def sum_squares(self) -> Array:
        """Return the sum of each feature's squared values, with shape (n_features,)."""
        columns = self._columns
        n_common = columns.n_rows - columns.count_entries()
        return n_common * self._common_values**2 + self._sum_by_feature(self._entry_values**2)

    def _sum_by_feature(self, terms: Array) -> Array:
        """Return the sums (n_features,) of one term for each entry."""
        # reduceat would give a feature without entries the next feature's first term.
        has_entries = self._columns.count_entries() > 0
        sums = np.zeros(len(has_entries))
        sums[has_entries] = np.add.reduceat(terms, self._columns.starts[:-1][has_entries])
        return sums


Matrix = Array | CompactMatrix


def build_matrix(columns: Columns, function: CellFunction) -> Matrix:
    """Return `function(columns)`, of shape (n_features, n_rows), in compact form if they are."""
    if isinstance(columns, CompactColumns):
        return CompactMatrix(columns, function)
    return function(columns)


def compute_row_lengths(matrix: Matrix) -> Array:
    """Return the Euclidean length of each feature's values, with shape (n_features,)."""
    if isinstance(matrix, CompactMatrix):
        return np.sqrt(matrix.sum_squares())
    return np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
