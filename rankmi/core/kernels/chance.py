"""The correction of RMI for chance: its expected value if the two columns were independent.

For columns u and v with n shared rows, RMI is the mean over rows of ln(n c / (a b)). Here a and b
are the sizes of the row's classes in u and in v, and c is the size of their overlap. Each class is
one of two tails: the dominance class G of rows at least as high, or the inferiority class L of rows
at most as high. The orientations GG, LL, GL and LG name the tail of u and then the tail of v.

Under independence, c - 1 is hypergeometric, so the expected term E(a, b) depends only on n, a and
b. The expected RMI is the mean of E over all combinations of a class of u with a class of v, which
would take n * n terms. But E is smooth in ln a and ln b, which allows a shortcut:

1. E is tabulated at 24 class sizes, the knots, which are about evenly spaced in ln(size).
2. Each class of a column is divided between the two knots around its size, by linear
   interpolation in ln(size). That gives the column a vector w of 24 weights for each tail.
3. The expected RMI is then the bilinear form w_u' E w_v.

A column's profile holds w and E w for both tails, so that a pair needs only four dot products. It
also holds the square root of the column's ceiling, which is its corrected RMI with itself. A pair's
ceiling is the geometric mean of its two columns' ceilings.

Every first run compiles this module. Its compiled functions therefore allocate no arrays and call
neither `min` nor `max`, all of which compile slowly.
"""

import math
from typing import NamedTuple

import numpy as np

from rankmi.arrays import Array
from rankmi.core.kernels.bounds import find_level_bounds
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.kernels.jit import helper, kernel, signed, unsigned
from rankmi.core.kernels.lanes import broadcast, load, store
from rankmi.core.kernels.sums import GG, GL, LG, LL, N_SHARED

_N_KNOTS = 24

# A profile has one half for G, and then one for L. Each half holds the weights w, the product E w,
# and the root of the ceiling. These are the offsets within a half, and the offset of the second.
_PRODUCT = _N_KNOTS
_CEILING = 2 * _N_KNOTS
_L_HALF = _CEILING + 1

# Above this mean overlap, a series replaces the exact sum. Below it, the series errs by up to 0.02.
_MAX_MEAN_FOR_EXACT_SUM = 12
# With a mean that low, overlaps beyond this one have negligible probability.
_MAX_OVERLAP_IN_EXACT_SUM = 50
# A ceiling below this is rounding error, and belongs to a constant column.
_MIN_CEILING = 1e-13

# This value of `ProfiledColumns.profile_n` marks a profile that cannot be reused.
_NOT_REUSABLE = 0


class ProfiledColumns(NamedTuple):
    """Ranked columns, with a cache for their profiles.

    All columns without ties have the same profile, so they share one extra slot at the end.

    Attributes
    ----------
    codes, order, n_levels, n_valid : arrays
        The fields of `RankedColumns`.
    level_sizes : int32 array of shape (n_features, max_levels + 1)
        The number of rows with each code. It is filled on first use, for columns with ties only.
    profiles : float array of shape (n_features + 1, 2 * _L_HALF)
        The latest profile in each slot.
    profile_n : int64 array of shape (n_features + 1,)
        The number of shared rows for which each profile is valid.
    """

    codes: Array
    order: Array
    n_levels: Array
    n_valid: Array
    level_sizes: Array
    profiles: Array
    profile_n: Array


class ChanceTable(NamedTuple):
    """The table of expected terms for one number of shared rows, with working space.

    Attributes
    ----------
    knots : int64 array of shape (_N_KNOTS,)
        The class sizes at which E is tabulated, from 1 to n.
    expected : float array of shape (_N_KNOTS * _N_KNOTS,)
        The symmetric matrix E, flattened.
    logs : float array of shape (n_rows + 1,)
        The table of natural logarithms.
    bounds : int32 array of shape (n_rows + 2,)
        Scratch space for the number of shared rows below each level of one column.
    """

    knots: Array
    expected: Array
    logs: Array
    bounds: Array


def allocate_profiles(columns: RankedColumns) -> ProfiledColumns:
    """Return the columns with an empty cache of profiles, for `correct_for_chance` to fill."""
    has_ties = columns.n_levels < columns.n_valid
    max_levels = columns.n_levels[has_ties].max(initial=0)
    level_sizes = np.zeros((columns.n_features, max_levels + 1), np.int32)
    profiles = np.empty((columns.n_features + 1, 2 * _L_HALF))
    profile_n = np.full(columns.n_features + 1, _NOT_REUSABLE)
    return ProfiledColumns(*columns.as_writable(), level_sizes, profiles, profile_n)


def allocate_chance_table(logs: Array) -> ChanceTable:
    """Return an uninitialised table, for `correct_for_chance` to fill."""
    return ChanceTable(
        knots=np.empty(_N_KNOTS, np.int64),
        expected=np.empty(_N_KNOTS * _N_KNOTS),
        logs=logs,
        bounds=np.empty(len(logs) + 1, np.int32),
    )


@helper
def _compute_expected_term(n: int, a: int, b: int, logs: Array) -> float:
    """Return the expected value of ln(n c / (a b)), for class sizes with b <= a.

    Both classes hold the row itself. The number of other rows that they share, c - 1, is
    hypergeometric: it counts the successes in a sample of b - 1 from n - 1 rows with a - 1 marked.
    """
    constant = logs[n] - logs[a] - logs[b]
    population, marked, sampled = n - 1.0, a - 1.0, b - 1.0
    mean = marked * sampled / population
    if mean > _MAX_MEAN_FOR_EXACT_SUM:
        # Expand ln c to second order about its mean.
        spread = mean * (population - marked) * (population - sampled)
        variance = spread / (population * (population - 1))
        return constant + math.log(mean + 1) - variance / (2 * (mean + 1) * (mean + 1))

    # Each unnormalised probability follows from the one before, starting at the fewest successes.
    weight = 1.0
    total_weight = weighted_logs = 0.0
    successes = a + b - 1 - n if a + b > n else 0
    while successes < b and successes < _MAX_OVERLAP_IN_EXACT_SUM:
        total_weight += weight
        weighted_logs += weight * logs[successes + 1]
        numerator = (marked - successes) * (sampled - successes)
        denominator = (successes + 1) * (n - a - b + successes + 2.0)
        weight *= numerator / denominator
        successes += 1
    return constant + weighted_logs / total_weight


@helper
def _fill_table(n: int, knots: Array, expected: Array, logs: Array) -> None:
    """Choose the knots for n shared rows, and tabulate E at every pair of them."""
    knot = 1
    for k in range(_N_KNOTS):
        if k and knot < n:
            # Space the remaining knots evenly in ln(size), but advance by at least one row.
            log_step = (logs[n] - logs[knot]) / (_N_KNOTS - k)
            evenly_spaced = int(knot * math.exp(log_step) + 0.5)
            knot = evenly_spaced if evenly_spaced > knot else knot + 1
        knots[k] = knot
        for j in range(k + 1):
            term = _compute_expected_term(n, knot, knots[j], logs)
            expected[k * _N_KNOTS + j] = expected[j * _N_KNOTS + k] = term


@helper
def _fill_profile_half(
    table: ChanceTable, n_levels: int, tail: int, profile: Array, offset: int
) -> None:
    """Fill the half of a profile at `offset`, from the level bounds in `table.bounds`.

    `tail` is 0 for the dominance classes, and 1 for the inferiority classes.
    """
    knots, expected, logs, bounds = table
    n = bounds[n_levels]
    n_levels_done = 0
    sum_log_sizes = 0.0
    rows_from_previous = 0.0
    product = broadcast(0.0, _N_KNOTS)
    for k in range(_N_KNOTS):
        # Levels are visited by increasing class size, so the next run lies between this knot and
        # the next one.
        rows_in_run = 0
        logs_in_run = 0.0
        while n_levels_done < n_levels:
            level = unsigned(n_levels_done if tail else n_levels - 1 - n_levels_done)
            start, end = bounds[level], bounds[level + unsigned(1)]
            class_size = end if tail else n - start
            if class_size > knots[k + 1]:
                break
            rows_in_run += end - start
            logs_in_run += (end - start) * logs[unsigned(class_size)]
            n_levels_done += 1

        # Interpolation passes some of the run's rows to the next knot, and leaves the rest here.
        rows_to_next = 0.0
        if rows_in_run:
            log_excess = logs_in_run - rows_in_run * logs[knots[k]]
            rows_to_next = log_excess / (logs[knots[k + 1]] - logs[knots[k]])
        weight = (rows_from_previous + rows_in_run - rows_to_next) / n
        profile[offset + k] = weight
        expected_row = load(expected, unsigned(k * _N_KNOTS), _N_KNOTS)
        product = product + expected_row * broadcast(weight, _N_KNOTS)
        rows_from_previous = rows_to_next
        sum_log_sizes += logs_in_run
    store(profile, unsigned(offset + _PRODUCT), product)

    # A column's RMI with itself is its rank entropy, and the ceiling is that minus w' E w.
    ceiling = logs[n] - sum_log_sizes / n
    for k in range(offset, offset + _N_KNOTS):
        ceiling -= profile[k] * profile[_PRODUCT + k]
    # An infinite ceiling scales all the RMI of a constant column to zero.
    profile[offset + _CEILING] = math.sqrt(ceiling) if ceiling > _MIN_CEILING else math.inf


@helper
def _build_profile(
    columns: ProfiledColumns, slot: int, dropped_rows: Array, n: int, table: ChanceTable
) -> None:
    """Build the profile in `slot`, without the rows in which the pair's other column is missing."""
    bounds = table.bounds
    n_levels = n
    if slot < len(columns.n_levels):
        n_levels = columns.n_levels[slot]
        codes, order = columns.codes[slot], columns.order[slot]
        find_level_bounds(codes, order, n_levels, columns.level_sizes[slot], dropped_rows, bounds)
        # Only a profile of all the column's values can serve its other pairs.
        columns.profile_n[slot] = n if n == columns.n_valid[slot] else _NOT_REUSABLE
    else:
        # Without ties, each of the n shared rows is a level of its own.
        for level in range(n + 1):
            bounds[level] = level
        columns.profile_n[slot] = n
    for tail in range(2):
        _fill_profile_half(table, n_levels, tail, columns.profiles[slot], tail * _L_HALF)


@helper
def _compute_expected_rmi(profile_u: Array, profile_v: Array) -> tuple[float, float, float, float]:
    """Return w_u' E w_v in the orientations GG, LL, GL and LG."""
    gg = ll = gl = lg = 0.0
    for k in range(_N_KNOTS):
        gg += profile_u[k] * profile_v[_PRODUCT + k]
        ll += profile_u[_L_HALF + k] * profile_v[_L_HALF + _PRODUCT + k]
        gl += profile_u[k] * profile_v[_L_HALF + _PRODUCT + k]
        lg += profile_u[_L_HALF + k] * profile_v[_PRODUCT + k]
    return gg, ll, gl, lg


@kernel
def correct_for_chance(
    left: ProfiledColumns,
    right: ProfiledColumns,
    pairs: Array,
    assigned: Array,
    table: ChanceTable,
    rmi: Array,
    ceilings: Array,
) -> None:
    """Subtract the expected RMI from `rmi`, and fill `ceilings`, for the assigned pairs.

    `rmi` is the output of a route, with shape (5, n_pairs). `ceilings` has shape (4, n_pairs).
    Each assigned pair must have at least two shared rows. The pairs should be sorted by that
    number, because the table is filled again whenever it changes.
    """
    table_n = 0
    cached_slots = (-1, -1)  # The two profiles for which gg, ll, gl and lg are up to date.
    gg = ll = gl = lg = 0.0
    for pair in assigned:
        n = signed(rmi[N_SHARED, pair])
        column_u, column_v = pairs[0, pair], pairs[1, pair]
        if n != table_n:
            _fill_table(n, table.knots, table.expected, table.logs)
            table_n = n

        u_has_ties = left.n_levels[column_u] < left.n_valid[column_u]
        slot_u = column_u if u_has_ties else len(left.n_levels)
        v_has_ties = right.n_levels[column_v] < right.n_valid[column_v]
        slot_v = column_v if v_has_ties else len(right.n_levels)
        if left.profile_n[slot_u] != n:
            rows_without_v = right.order[column_v, right.n_valid[column_v] :]
            _build_profile(left, slot_u, rows_without_v, n, table)
            cached_slots = (-1, -1)
        if right.profile_n[slot_v] != n:
            rows_without_u = left.order[column_u, left.n_valid[column_u] :]
            _build_profile(right, slot_v, rows_without_u, n, table)
            cached_slots = (-1, -1)

        profile_u, profile_v = left.profiles[slot_u], right.profiles[slot_v]
        if slot_u != cached_slots[0] or slot_v != cached_slots[1]:
            gg, ll, gl, lg = _compute_expected_rmi(profile_u, profile_v)
            cached_slots = slot_u, slot_v
        rmi[GG, pair] -= gg
        rmi[LL, pair] -= ll
        rmi[GL, pair] -= gl
        rmi[LG, pair] -= lg
        ceilings[GG, pair] = profile_u[_CEILING] * profile_v[_CEILING]
        ceilings[LL, pair] = profile_u[_L_HALF + _CEILING] * profile_v[_L_HALF + _CEILING]
        ceilings[GL, pair] = profile_u[_CEILING] * profile_v[_L_HALF + _CEILING]
        ceilings[LG, pair] = profile_u[_L_HALF + _CEILING] * profile_v[_CEILING]
