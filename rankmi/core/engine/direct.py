"""A small table's RMI, straight from the definition. A first run need not compile it."""

import functools

import numpy as np

from rankmi.arrays import Array
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.kernels.sums import GG, GL, LG, LL, N_SHARED

_MOST_CELLS = 2_000_000  # in the classes: ten milliseconds
_MOST_COLUMNS = 40
_G, _L, _PRESENT = range(3)


def is_small(left: RankedColumns, right: RankedColumns) -> bool:
    cells = left.n_rows**2 * (left.n_features + right.n_features)
    return cells <= _MOST_CELLS and max(left.n_features, right.n_features) <= _MOST_COLUMNS


def compute_rmi_direct(left: RankedColumns, right: RankedColumns, pairs: Array, out: Array) -> None:
    sets_u = _sets(left)
    sets_v = _sets(right)

    @functools.cache
    def overlap(of_u: int, of_v: int) -> Array:
        """An array (rows, pairs)."""
        counts = sets_u[of_u] @ sets_v[of_v].transpose(0, 2, 1)
        return counts[:, pairs[0], pairs[1]].astype(float)

    shared = overlap(_PRESENT, _PRESENT)
    for side, of_u, of_v in ((GG, _G, _G), (LL, _L, _L), (GL, _G, _L), (LG, _L, _G)):
        both = overlap(of_u, of_v)
        each = overlap(of_u, _PRESENT) * overlap(_PRESENT, of_v)
        ratios = np.divide(shared * both, each, out=np.ones(both.shape), where=both > 0)
        out[side] = np.log(ratios).sum(axis=0) / shared[0].clip(1)
    out[N_SHARED] = shared[0]


def _sets(columns: RankedColumns) -> list[Array]:
    """Arrays (rows, columns, rows): the rows at least as high, at most as high, and present."""
    is_present = columns.codes < columns.n_levels[:, None]
    values = np.where(is_present, columns.codes, np.nan).astype(np.float32)
    own = values.T[:, :, None]
    return [marks.astype(np.float32) for marks in (values >= own, values <= own, is_present[None])]
