"""The RMI of a tiny table, computed in numpy straight from the definition.

This spares a first run on a small file the time that it takes to compile a kernel. Each class is
held as a vector of zeros and ones over the rows, so the overlap of two classes is a dot product.
The notation is that of `rankmi.core.kernels`.
"""

import functools

import numpy as np

from rankmi.arrays import Array
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.kernels.sums import GG, GL, LG, LL, N_SHARED

_MAX_MEMBERSHIP_CELLS = 2_000_000  # Membership arrays of this size take about ten milliseconds.
_MAX_FEATURES = 40

# Three sets of rows in a column: the dominance class, the inferiority class, and all valid rows.
_G, _L, _VALID = range(3)
_ORIENTATIONS = ((GG, _G, _G), (LL, _L, _L), (GL, _G, _L), (LG, _L, _G))


def is_small(left: RankedColumns, right: RankedColumns) -> bool:
    """Return whether a tile is small enough for `compute_rmi_direct`."""
    n_cells = left.n_rows**2 * (left.n_features + right.n_features)
    n_features = max(left.n_features, right.n_features)
    return n_cells <= _MAX_MEMBERSHIP_CELLS and n_features <= _MAX_FEATURES


def compute_rmi_direct(left: RankedColumns, right: RankedColumns, pairs: Array, out: Array) -> None:
    """Fill `out`, of shape (5, n_pairs), for all the pairs, as a compiled route would."""
    memberships_u = _build_memberships(left)
    memberships_v = _build_memberships(right)

    @functools.cache
    def count_overlap(set_u: int, set_v: int) -> Array:
        """Return the size of the two sets' intersection, for each row and each pair."""
        counts = memberships_u[set_u] @ memberships_v[set_v].transpose(0, 2, 1)
        return counts[:, pairs[0], pairs[1]].astype(float)

    n_shared = count_overlap(_VALID, _VALID)
    for orientation, class_u, class_v in _ORIENTATIONS:
        overlaps = count_overlap(class_u, class_v)
        size_products = count_overlap(class_u, _VALID) * count_overlap(_VALID, class_v)
        # A row that is not shared has no overlap. Its ratio stays 1, and adds nothing to the sum.
        ratios = np.ones(overlaps.shape)
        np.divide(n_shared * overlaps, size_products, out=ratios, where=overlaps > 0)
        out[orientation] = np.log(ratios).sum(axis=0) / n_shared[0].clip(1)
    out[N_SHARED] = n_shared[0]


def _build_memberships(columns: RankedColumns) -> list[Array]:
    """Return the sets `_G`, `_L` and `_VALID`, as arrays of zeros and ones.

    Element [i, k, j] is 1 if row j belongs to row i's set in column k. The valid rows are the same
    for every i, so the first axis of that array has length 1.
    """
    is_valid = columns.codes < columns.n_levels[:, None]
    values = np.where(is_valid, columns.codes, np.nan).astype(np.float32)
    row_values = values.T[:, :, None]
    masks = (values >= row_values, values <= row_values, is_valid[None])
    return [mask.astype(np.float32) for mask in masks]
