"""What RMI would be between independent columns, and how far above that a pair stands.

E ln(n c / (a b)) is smooth in ln a and ln b, so it is tabulated at a few knots, and a column is
summed up as a profile: the share of its classes that falls to each knot.

Every first run compiles this. It makes no arrays and calls no `min` or `max`: both compile slowly.
"""

import math
from typing import NamedTuple

import numpy as np

from rankmi.arrays import Array
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.kernels.jit import helper, kernel, signed, unsigned
from rankmi.core.kernels.lanes import broadcast, load, store
from rankmi.core.kernels.sums import GG, GL, LG, LL, N_SHARED

_KNOTS = 24
# For each tail, a profile holds the shares, the table times the shares, and the ceiling's root.
_CEILING = 2 * _KNOTS
_TAIL = _CEILING + 1
_RUN = 64  # rows


class ProfiledColumns(NamedTuple):
    """Columns, with room for their profiles. The last profile serves all that have no ties."""

    codes: Array
    order: Array
    levels: Array
    filled: Array
    sizes: Array  # the rows at each level, of a column that has ties
    profiles: Array
    made_for: Array  # the number of shared rows for which each profile holds


class ChanceTable(NamedTuple):
    """For one number of shared rows."""

    knots: Array
    expected: Array  # knots by knots, flat
    logs: Array
    ends: Array  # room for where the levels of one column end


def allocate_profiles(columns: RankedColumns) -> ProfiledColumns:
    most_levels = columns.n_levels[columns.n_levels < columns.n_valid].max(initial=0)
    sizes = np.zeros((columns.n_features, most_levels + 1), np.int32)
    profiles = np.empty((columns.n_features + 1, 2 * _TAIL))
    return ProfiledColumns(
        *columns.as_writable(), sizes, profiles, np.full(columns.n_features + 1, -1)
    )


def allocate_chance_table(logs: Array) -> ChanceTable:
    ends = np.empty(len(logs) + 1, np.int32)
    return ChanceTable(np.empty(_KNOTS, np.int64), np.empty(_KNOTS * _KNOTS), logs, ends)


@helper
def _expected(n: int, a: int, b: int, logs: Array) -> float:
    """E ln(n c / (a b)), where c - 1 is hypergeometric with n - 1, a - 1 and b - 1; b <= a."""
    base = logs[n] - logs[a] - logs[b]
    total, marked, drawn = n - 1.0, a - 1.0, b - 1.0
    mean = marked * drawn / total
    if mean > 12:  # below this the series errs by up to 0.02
        variance = mean * (total - marked) * (total - drawn) / (total * (total - 1))
        return base + math.log(mean + 1) - variance / (2 * (mean + 1) * (mean + 1))
    odds, mass, moment = 1.0, 0.0, 0.0
    hits = a + b - 1 - n if a + b > n else 0
    while hits < b and hits < 50:
        mass += odds
        moment += odds * logs[hits + 1]
        odds *= (marked - hits) * (drawn - hits) / ((hits + 1) * (n - a - b + hits + 2.0))
        hits += 1
    return base + moment / mass


@helper
def _tabulate(n: int, knots: Array, expected: Array, logs: Array) -> None:
    knot = 1
    for k in range(_KNOTS):
        if k and knot < n:
            spaced = int(knot * math.exp((logs[n] - logs[knot]) / (_KNOTS - k)) + 0.5)
            knot = spaced if spaced > knot else knot + 1
        knots[k] = knot
        for j in range(k + 1):
            expected[k * _KNOTS + j] = expected[j * _KNOTS + k] = _expected(n, knot, knots[j], logs)


@helper
def _count_levels(codes: Array, order: Array, sizes: Array) -> None:
    step = 0
    while step < len(order):
        level, last = codes[order[step]], step + _RUN
        if step % _RUN == 0 and last < len(order) and codes[order[last]] == level:
            sizes[level] += _RUN
            step = last
        else:
            sizes[level] += 1
            step += 1


@helper
def _fill_profile(table: ChanceTable, levels: int, tail: int, profile: Array, start: int) -> None:
    """Of the dominance classes, or for `tail` 1 of the inferiority classes."""
    knots, expected, logs, ends = table
    n, step, log_sizes, carried = ends[levels], 0, 0.0, 0.0
    weighted = broadcast(0.0, _KNOTS)
    for k in range(_KNOTS):  # class sizes rise, so each knot takes the next run of levels
        rows, log_sum, upper = 0, 0.0, 0.0
        while step < levels:
            level = unsigned(step if tail else levels - 1 - step)
            low, high = ends[level], ends[level + unsigned(1)]
            size = high if tail else n - low
            if size > knots[k + 1]:
                break
            rows += high - low
            log_sum += (high - low) * logs[unsigned(size)]
            step += 1
        if rows:
            upper = (log_sum - rows * logs[knots[k]]) / (logs[knots[k + 1]] - logs[knots[k]])
        share = profile[start + k] = (carried + rows - upper) / n
        weighted = weighted + load(expected, unsigned(k * _KNOTS), _KNOTS) * broadcast(
            share, _KNOTS
        )
        carried = upper
        log_sizes += log_sum
    store(profile, unsigned(start + _KNOTS), weighted)
    ceiling = logs[n] - log_sizes / n
    for k in range(start, start + _KNOTS):
        ceiling -= profile[k] * profile[_KNOTS + k]
    profile[start + _CEILING] = math.sqrt(ceiling) if ceiling > 1e-13 else math.inf


@helper
def _make_profile(
    block: ProfiledColumns, slot: int, lost_rows: Array, n: int, table: ChanceTable
) -> None:
    ends = table.ends
    levels = n
    ends[0] = 0
    if slot < len(block.levels):
        levels, codes, sizes = block.levels[slot], block.codes[slot], block.sizes[slot]
        if block.made_for[slot] < 0:
            _count_levels(codes, block.order[slot], sizes)
        for level in range(unsigned(levels + 1)):
            ends[level + unsigned(1)] = sizes[level]
        for row in lost_rows:
            ends[unsigned(codes[unsigned(row)]) + unsigned(1)] -= 1
        for level in range(unsigned(levels)):
            ends[level + unsigned(1)] += ends[level]
        # A profile of all its rows serves the column's remaining pairs.
        block.made_for[slot] = n if n == block.filled[slot] else 0
    else:
        for level in range(n + 1):
            ends[level] = level
        block.made_for[slot] = n
    for tail in range(2):
        _fill_profile(table, levels, tail, block.profiles[slot], tail * _TAIL)


@helper
def _chances(u: Array, v: Array) -> tuple[float, float, float, float]:
    gg = ll = gl = lg = 0.0
    for k in range(_KNOTS):
        gg += u[k] * v[_KNOTS + k]
        ll += u[_TAIL + k] * v[_TAIL + _KNOTS + k]
        gl += u[k] * v[_TAIL + _KNOTS + k]
        lg += u[_TAIL + k] * v[_KNOTS + k]
    return gg, ll, gl, lg


@kernel
def correct_for_chance(
    left: ProfiledColumns,
    right: ProfiledColumns,
    pairs: Array,
    own: Array,
    table: ChanceTable,
    rmi: Array,
    scale: Array,
) -> None:
    """Subtract chance from `rmi`, and put each orientation's ceiling in `scale`.

    `own` lists pairs of two or more shared rows, sorted by that number so that they share a table.
    """
    tabulated, latest = 0, (-1, -1)
    gg = ll = gl = lg = 0.0
    for pair in own:
        n, a, b = signed(rmi[N_SHARED, pair]), pairs[0, pair], pairs[1, pair]
        if n != tabulated:
            _tabulate(n, table.knots, table.expected, table.logs)
            tabulated = n
        slot_u = a if left.levels[a] < left.filled[a] else len(left.levels)
        slot_v = b if right.levels[b] < right.filled[b] else len(right.levels)
        if left.made_for[slot_u] != n:
            _make_profile(left, slot_u, right.order[b, right.filled[b] :], n, table)
            latest = (-1, -1)
        if right.made_for[slot_v] != n:
            _make_profile(right, slot_v, left.order[a, left.filled[a] :], n, table)
            latest = (-1, -1)
        u, v = left.profiles[slot_u], right.profiles[slot_v]
        if slot_u != latest[0] or slot_v != latest[1]:
            gg, ll, gl, lg = _chances(u, v)
            latest = slot_u, slot_v
        rmi[GG, pair] -= gg
        rmi[LL, pair] -= ll
        rmi[GL, pair] -= gl
        rmi[LG, pair] -= lg
        scale[GG, pair] = u[_CEILING] * v[_CEILING]
        scale[LL, pair] = u[_TAIL + _CEILING] * v[_TAIL + _CEILING]
        scale[GL, pair] = u[_CEILING] * v[_TAIL + _CEILING]
        scale[LG, pair] = u[_TAIL + _CEILING] * v[_CEILING]
