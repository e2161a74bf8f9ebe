"""What is computed for one tile."""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.engine.routes import rmi_by_tails
from rankmi.core.engine.tiles import pairs_of
from rankmi.core.kernels.chance import block_of, correct_for_chance, table_for
from rankmi.core.kernels.columns import Columns, logarithms
from rankmi.core.kernels.sums import GG, GL, LG, LL, SHARED

KINDS = ("unsupervised", "dominance", "inferiority")
_ROUNDING = 1e-12  # orientations this close are level, and the sign is then +1


def both_tails(values: Array) -> tuple[Array, Array]:
    """How far both tails agree on a rising relation, and on a falling one."""
    return np.minimum(values[GG], values[LL]), np.minimum(values[GL], values[LG])


def _grid(left: Columns, right: Columns, diagonal: bool, pairs: Array, values: Array) -> Array:
    shape = (*values.shape[:-1], left.width, right.width)
    if not diagonal:
        return values.reshape(shape)
    grid = np.empty(shape, values.dtype)
    grid[..., pairs[0], pairs[1]] = grid[..., pairs[1], pairs[0]] = values
    return grid


def rmi_tile(left: Columns, right: Columns, diagonal: bool, min_overlap: int, kind: str) -> Array:
    """RMI as an array (left, right); NaN for a pair with too few shared rows."""
    pairs = pairs_of(left, right, diagonal)
    rmis = rmi_by_tails(left, right, pairs)
    values = rmis[:SHARED].max(axis=0) if kind == KINDS[0] else rmis[KINDS.index(kind) - 1]
    values[np.abs(values) < 1e-14] = 0  # a true zero must not print as -0.000
    values[rmis[SHARED] < min_overlap] = np.nan
    return _grid(left, right, diagonal, pairs, values)


def signed_tile(left: Columns, right: Columns, diagonal: bool, min_overlap: int) -> Array:
    """Unsupervised RMI and its sign, as an array (2, left, right); NaN and 0 where undefined."""
    pairs = pairs_of(left, right, diagonal)
    rmis = rmi_by_tails(left, right, pairs)
    rising = np.maximum(rmis[GG], rmis[LL])
    falling = np.maximum(rmis[GL], rmis[LG])
    values = np.array([np.maximum(rising, falling), np.where(rising + _ROUNDING < falling, -1, 1)])
    values[:, rmis[SHARED] < min_overlap] = [[np.nan], [0]]
    return _grid(left, right, diagonal, pairs, values)


def above_chance(left: Columns, right: Columns, pairs: Array) -> tuple[Array, Array]:
    """`rmi_by_tails` less their values under independence, and the ceiling (4, pairs) of each."""
    rmis = rmi_by_tails(left, right, pairs)
    if all((columns.levels == columns.rows).all() for columns in (left, right)):
        # Complete columns without ties all share one correction.
        shift = np.array([[0.0]] * SHARED + [[left.rows]])
        ceilings = _corrected(left, right, pairs[:, :1].copy(), shift)
        rmis[:SHARED] += shift[:SHARED]
        return rmis, np.broadcast_to(ceilings, (4, pairs.shape[1]))
    return rmis, _corrected(left, right, pairs, rmis)


def _corrected(left: Columns, right: Columns, pairs: Array, rmis: Array) -> Array:
    """Subtracts chance from `rmis`, and gives the ceilings."""
    by_shared_rows = np.argsort(rmis[SHARED].astype(np.min_scalar_type(left.rows)), kind="stable")
    by_shared_rows = by_shared_rows[rmis[SHARED, by_shared_rows] >= 2]
    ceilings = np.full((4, pairs.shape[1]), np.inf)
    blocks = block_of(left), block_of(right)
    table = table_for(logarithms(left.rows))
    correct_for_chance(*blocks, pairs, by_shared_rows, table, rmis, ceilings)
    return ceilings


def agreement_tile(left: Columns, right: Columns, diagonal: bool, min_overlap: int) -> Array:
    """Signed agreement and coverage, as an array (2, left, right); both 0 where undefined.

    An agreement clipped to zero keeps its sign. Coverage is sqrt(shared rows / all rows).
    """
    pairs = pairs_of(left, right, diagonal)
    rmis, ceilings = above_chance(left, right, pairs)
    rising, falling = both_tails(rmis[:SHARED] / ceilings)
    strength = np.maximum(rising, falling).clip(0, 1)
    strength[strength < _ROUNDING] = 0
    signed = np.copysign(strength, rising + _ROUNDING - falling)
    values = np.array([signed, np.sqrt(rmis[SHARED] / left.rows)], np.float32)
    values[:, rmis[SHARED] < min_overlap] = 0
    return _grid(left, right, diagonal, pairs, values)
