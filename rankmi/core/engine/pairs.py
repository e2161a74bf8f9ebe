"""The tile functions, which compute RMI or agreement for all pairs between two blocks of columns.

A tile function takes the blocks `left` and `right`, and `diagonal`, which is True if they are the
same block. Only half of the pairs are then computed, and the others follow by symmetry. A pair with
fewer than `min_overlap` shared rows is undefined.

The orientations GG, LL, GL and LG are defined in `rankmi.core.kernels`.
"""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.engine.routes import compute_rmi_orientations
from rankmi.core.engine.tiles import list_tile_pairs
from rankmi.core.kernels.chance import allocate_chance_table, allocate_profiles, correct_for_chance
from rankmi.core.kernels.columns import RankedColumns, build_log_table
from rankmi.core.kernels.sums import GG, GL, LG, LL, N_SHARED

RMI_KINDS = ("unsupervised", "dominance", "inferiority")
_ORIENTATION_BY_KIND = {"dominance": GG, "inferiority": LL}

# Orientations that differ by less than this are equal up to rounding, and the sign is then +1.
_TIE_TOLERANCE = 1e-12
# An RMI this close to zero is set to zero, so that it is not printed as -0.000.
_ZERO_TOLERANCE = 1e-14


def compute_rmi_tile(
    left: RankedColumns, right: RankedColumns, diagonal: bool, min_overlap: int, kind: str
) -> Array:
    """Return the RMI of the given kind, with shape (n_left, n_right). It is NaN if undefined."""
    pairs = list_tile_pairs(left, right, diagonal)
    rmi = compute_rmi_orientations(left, right, pairs)
    if kind == "unsupervised":
        values = rmi[:N_SHARED].max(axis=0)
    else:
        values = rmi[_ORIENTATION_BY_KIND[kind]]
    values[np.abs(values) < _ZERO_TOLERANCE] = 0
    values[rmi[N_SHARED] < min_overlap] = np.nan
    return _arrange_as_tile(left, right, diagonal, pairs, values)


def compute_signed_rmi_tile(
    left: RankedColumns, right: RankedColumns, diagonal: bool, min_overlap: int
) -> Array:
    """Return the unsupervised RMI and its sign, stacked with shape (2, n_left, n_right).

    An undefined pair has an RMI of NaN and a sign of 0.
    """
    pairs = list_tile_pairs(left, right, diagonal)
    rmi = compute_rmi_orientations(left, right, pairs)
    rising = np.maximum(rmi[GG], rmi[LL])
    falling = np.maximum(rmi[GL], rmi[LG])
    signs = np.where(rising + _TIE_TOLERANCE < falling, -1, 1)
    values = np.array([np.maximum(rising, falling), signs])
    values[:, rmi[N_SHARED] < min_overlap] = [[np.nan], [0]]
    return _arrange_as_tile(left, right, diagonal, pairs, values)


def compute_agreement_tile(
    left: RankedColumns, right: RankedColumns, diagonal: bool, min_overlap: int
) -> Array:
    """Return the signed agreement and the coverage, as float32 with shape (2, n_left, n_right).

    Agreement is RMI that is corrected for chance, divided by its ceiling and clipped to [0, 1].
    An agreement that is clipped to zero keeps its sign, as 0.0 or -0.0. Coverage is the square root
    of the fraction of the rows that the pair shares. Both are 0 for an undefined pair.
    """
    pairs = list_tile_pairs(left, right, diagonal)
    rmi, ceilings = compute_rmi_above_chance(left, right, pairs)
    rising, falling = combine_tails(rmi[:N_SHARED] / ceilings)
    agreement = np.maximum(rising, falling).clip(0, 1)
    agreement[agreement < _TIE_TOLERANCE] = 0
    signed_agreement = np.copysign(agreement, rising + _TIE_TOLERANCE - falling)
    coverage = np.sqrt(rmi[N_SHARED] / left.n_rows)
    values = np.array([signed_agreement, coverage], np.float32)
    values[:, rmi[N_SHARED] < min_overlap] = 0
    return _arrange_as_tile(left, right, diagonal, pairs, values)


def combine_tails(values: Array) -> tuple[Array, Array]:
    """Return the support for a rising relation and for a falling one, each of shape (n_pairs,).

    `values` has one row for each orientation. A relation must hold in both tails, so its support
    is the lower of its two orientations.
    """
    return np.minimum(values[GG], values[LL]), np.minimum(values[GL], values[LG])


def compute_rmi_above_chance(
    left: RankedColumns, right: RankedColumns, pairs: Array
) -> tuple[Array, Array]:
    """Return the RMI minus its expected value under independence, and the ceilings of that.

    The first array has shape (5, n_pairs), and is laid out as in `compute_rmi_orientations`.
    The second has shape (4, n_pairs). A ceiling is the geometric mean of the corrected RMI that
    each of the two columns has with itself.
    """
    rmi = compute_rmi_orientations(left, right, pairs)
    all_distinct = all((columns.n_levels == columns.n_rows).all() for columns in (left, right))
    if not all_distinct:
        return rmi, _subtract_chance(left, right, pairs, rmi)

    # Without ties or missing values, every pair has the same correction. Find it by correcting an
    # RMI of zero for the first pair.
    correction = np.zeros((N_SHARED + 1, 1))
    correction[N_SHARED] = left.n_rows
    ceilings = _subtract_chance(left, right, pairs[:, :1].copy(), correction)
    rmi[:N_SHARED] += correction[:N_SHARED]
    return rmi, np.broadcast_to(ceilings, (4, pairs.shape[1]))


def _subtract_chance(left: RankedColumns, right: RankedColumns, pairs: Array, rmi: Array) -> Array:
    """Correct `rmi` for chance by modifying it, and return the ceilings, of shape (4, n_pairs)."""
    # The kernel is fastest when pairs with equally many shared rows are adjacent. A narrow integer
    # type lets numpy use a radix sort.
    n_shared = rmi[N_SHARED].astype(np.min_scalar_type(left.n_rows))
    assigned = np.argsort(n_shared, kind="stable")
    assigned = assigned[rmi[N_SHARED, assigned] >= 2]

    ceilings = np.full((4, pairs.shape[1]), np.inf)
    profiled_left = allocate_profiles(left)
    profiled_right = allocate_profiles(right)
    table = allocate_chance_table(build_log_table(left.n_rows))
    correct_for_chance(profiled_left, profiled_right, pairs, assigned, table, rmi, ceilings)
    return ceilings


def _arrange_as_tile(
    left: RankedColumns, right: RankedColumns, diagonal: bool, pairs: Array, values: Array
) -> Array:
    """Return `values`, of shape (..., n_pairs), rearranged to shape (..., n_left, n_right)."""
    shape = (*values.shape[:-1], left.n_features, right.n_features)
    if not diagonal:
        return values.reshape(shape)
    tile = np.empty(shape, values.dtype)
    tile[..., pairs[0], pairs[1]] = values
    tile[..., pairs[1], pairs[0]] = values
    return tile
