"""What is computed for one tile."""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.engine.routes import compute_rmi_orientations
from rankmi.core.engine.tiles import list_tile_pairs
from rankmi.core.kernels.chance import allocate_chance_table, allocate_profiles, correct_for_chance
from rankmi.core.kernels.columns import RankedColumns, build_log_table
from rankmi.core.kernels.sums import GG, GL, LG, LL, N_SHARED

RMI_KINDS = ("unsupervised", "dominance", "inferiority")
_ROUNDING = 1e-12  # orientations this close are level, and the sign is then +1


def combine_tails(values: Array) -> tuple[Array, Array]:
    """How far both tails agree on a rising relation, and on a falling one."""
    return np.minimum(values[GG], values[LL]), np.minimum(values[GL], values[LG])


def _grid(
    left: RankedColumns, right: RankedColumns, diagonal: bool, pairs: Array, values: Array
) -> Array:
    shape = (*values.shape[:-1], left.n_features, right.n_features)
    if not diagonal:
        return values.reshape(shape)
    grid = np.empty(shape, values.dtype)
    grid[..., pairs[0], pairs[1]] = grid[..., pairs[1], pairs[0]] = values
    return grid


def compute_rmi_tile(
    left: RankedColumns, right: RankedColumns, diagonal: bool, min_overlap: int, kind: str
) -> Array:
    """RMI as an array (left, right); NaN for a pair with too few shared rows."""
    pairs = list_tile_pairs(left, right, diagonal)
    rmis = compute_rmi_orientations(left, right, pairs)
    values = (
        rmis[:N_SHARED].max(axis=0) if kind == RMI_KINDS[0] else rmis[RMI_KINDS.index(kind) - 1]
    )
    values[np.abs(values) < 1e-14] = 0  # a true zero must not print as -0.000
    values[rmis[N_SHARED] < min_overlap] = np.nan
    return _grid(left, right, diagonal, pairs, values)


def compute_signed_rmi_tile(
    left: RankedColumns, right: RankedColumns, diagonal: bool, min_overlap: int
) -> Array:
    """Unsupervised RMI and its sign, as an array (2, left, right); NaN and 0 where undefined."""
    pairs = list_tile_pairs(left, right, diagonal)
    rmis = compute_rmi_orientations(left, right, pairs)
    rising = np.maximum(rmis[GG], rmis[LL])
    falling = np.maximum(rmis[GL], rmis[LG])
    values = np.array([np.maximum(rising, falling), np.where(rising + _ROUNDING < falling, -1, 1)])
    values[:, rmis[N_SHARED] < min_overlap] = [[np.nan], [0]]
    return _grid(left, right, diagonal, pairs, values)


def compute_rmi_above_chance(
    left: RankedColumns, right: RankedColumns, pairs: Array
) -> tuple[Array, Array]:
    """`rmi_by_tails` less their values under independence, and the ceiling (4, pairs) of each."""
    rmis = compute_rmi_orientations(left, right, pairs)
    if all((columns.n_levels == columns.n_rows).all() for columns in (left, right)):
        # Complete columns without ties all share one correction.
        shift = np.array([[0.0]] * N_SHARED + [[left.n_rows]])
        ceilings = _corrected(left, right, pairs[:, :1].copy(), shift)
        rmis[:N_SHARED] += shift[:N_SHARED]
        return rmis, np.broadcast_to(ceilings, (4, pairs.shape[1]))
    return rmis, _corrected(left, right, pairs, rmis)


def _corrected(left: RankedColumns, right: RankedColumns, pairs: Array, rmis: Array) -> Array:
    """Subtracts chance from `rmis`, and gives the ceilings."""
    by_shared_rows = np.argsort(
        rmis[N_SHARED].astype(np.min_scalar_type(left.n_rows)), kind="stable"
    )
    by_shared_rows = by_shared_rows[rmis[N_SHARED, by_shared_rows] >= 2]
    ceilings = np.full((4, pairs.shape[1]), np.inf)
    blocks = allocate_profiles(left), allocate_profiles(right)
    table = allocate_chance_table(build_log_table(left.n_rows))
    correct_for_chance(*blocks, pairs, by_shared_rows, table, rmis, ceilings)
    return ceilings


def compute_agreement_tile(
    left: RankedColumns, right: RankedColumns, diagonal: bool, min_overlap: int
) -> Array:
    """Signed agreement and coverage, as an array (2, left, right); both 0 where undefined.

    An agreement clipped to zero keeps its sign. Coverage is sqrt(shared rows / all rows).
    """
    pairs = list_tile_pairs(left, right, diagonal)
    rmis, ceilings = compute_rmi_above_chance(left, right, pairs)
    rising, falling = combine_tails(rmis[:N_SHARED] / ceilings)
    strength = np.maximum(rising, falling).clip(0, 1)
    strength[strength < _ROUNDING] = 0
    signed = np.copysign(strength, rising + _ROUNDING - falling)
    values = np.array([signed, np.sqrt(rmis[N_SHARED] / left.n_rows)], np.float32)
    values[:, rmis[N_SHARED] < min_overlap] = 0
    return _grid(left, right, diagonal, pairs, values)
