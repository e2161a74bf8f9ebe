"""What RMI would be between independent columns, and how far above that a pair stands.

E ln(n c / (a b)) is smooth in ln a and ln b, so it is tabulated at a few knots, and a column is
summed up as the share of its classes that falls to each knot.
"""

import math

import numpy as np

from rankmi.arrays import Array
from rankmi.kernels.columns import Columns
from rankmi.kernels.jit import allocator, helper, index, kernel, signed
from rankmi.kernels.sums import GG, GL, LG, LL, SHARED, margins

_KNOTS = 24
_CEILING = 2 * _KNOTS  # a profile holds the shares, the table times the shares, and the ceiling


@helper
def _expected(n: int, a: int, b: int, logs: Array) -> float:
    """E ln(n c / (a b)), where c - 1 is hypergeometric with n - 1, a - 1 and b - 1."""
    base = logs[n] - logs[a] - logs[b]
    total, marked, drawn = n - 1.0, a - 1.0, b - 1.0
    mean = marked * drawn / total
    if mean > 12:  # below this the series errs by up to 0.02
        variance = mean * (total - marked) * (total - drawn) / (total * (total - 1))
        return base + math.log(mean + 1) - variance / (2 * (mean + 1) ** 2)
    odds, mass, moment = 1.0, 0.0, 0.0
    for hits in range(max(0, a + b - 1 - n), min(a, b, 50)):
        mass += odds
        moment += odds * logs[hits + 1]
        odds *= (marked - hits) * (drawn - hits) / ((hits + 1) * (n - a - b + hits + 2.0))
    return base + moment / mass


@helper
def _tabulate(n: int, logs: Array, knots: Array, table: Array) -> None:
    knots[0] = 1
    for k in range(1, _KNOTS):
        step = math.exp((logs[n] - logs[knots[k - 1]]) / (_KNOTS - k))
        knots[k] = min(n, max(knots[k - 1] + 1, int(knots[k - 1] * step + 0.5)))
    for k in range(_KNOTS):
        for j in range(k + 1):
            table[k, j] = table[j, k] = _expected(n, knots[k], knots[j], logs)


@helper
def _profile(
    ends: Array, levels: int, logs: Array, knots: Array, table: Array, profile: Array
) -> None:
    """Fill `profile[0]` for the dominance classes and `profile[1]` for the inferiority classes."""
    n = ends[levels]
    log_sums = margins(ends, levels, logs)
    for tail in range(2):
        part = profile[tail]
        for k in range(_CEILING):
            part[k] = 0.0
        step = 0
        for k in range(_KNOTS - 1):  # class sizes rise, so each knot takes the next run of levels
            rows, log_sum = 0, 0.0
            while step < levels:
                level = index(step if tail else levels - 1 - step)
                low, high = ends[level], ends[level + index(1)]
                size = high if tail else n - low
                if size > knots[k + 1]:
                    break
                rows += high - low
                log_sum += (high - low) * logs[index(size)]
                step += 1
            if rows:
                upper = (log_sum - rows * logs[knots[k]]) / (logs[knots[k + 1]] - logs[knots[k]])
                part[k] += (rows - upper) / n
                part[k + 1] += upper / n
        for k in range(_KNOTS):
            for j in range(_KNOTS):
                part[_KNOTS + j] += table[k, j] * part[k]
        part[_CEILING] = logs[n] - log_sums[tail] / n
        for k in range(_KNOTS):
            part[_CEILING] -= part[k] * part[_KNOTS + k]


@allocator
def _level_sizes(columns: Columns, most_levels: int) -> Array:
    """The rows at each level of each column that has ties."""
    sizes = np.empty((len(columns.levels), most_levels + 1), np.int32)
    for column in range(len(columns.levels)):
        if columns.levels[column] < columns.filled[column]:
            for level in range(most_levels + 1):
                sizes[column, level] = 0
            for code in columns.codes[column]:
                sizes[column, index(code)] += 1
    return sizes


@helper
def _ends_without(sizes: Array, codes: Array, levels: int, lost_rows: Array, ends: Array) -> None:
    ends[0] = 0
    for level in range(index(levels + 1)):
        ends[level + index(1)] = sizes[level]
    for row in lost_rows:
        ends[index(codes[index(row)]) + index(1)] -= 1
    for level in range(index(levels)):
        ends[level + index(1)] += ends[level]


@kernel
def correct_for_chance(
    blocks: tuple[Columns, Columns],
    most_levels: int,
    pairs: Array,
    own: Array,
    logs: Array,
    rmi: Array,
    scale: Array,
) -> None:
    """Subtract chance from `rmi`, and put each orientation's ceiling in `scale`.

    `own` lists pairs of two or more shared rows, sorted by that number so that they share a table.
    `most_levels` is the most that a column with ties has.
    """
    sizes = _level_sizes(blocks[0], most_levels), _level_sizes(blocks[1], most_levels)
    ends = np.empty(blocks[0].codes.shape[1] + 2, np.int32)
    knots, table = np.empty(_KNOTS, np.int64), np.empty((_KNOTS, _KNOTS))
    widest = max(len(blocks[0].levels), len(blocks[1].levels))
    untied = 2 * widest  # without ties, a profile depends on the number of rows alone
    profiles, made_for = np.empty((untied + 1, 2, _CEILING + 1)), np.empty(untied + 1, np.int64)
    for slot in range(untied + 1):
        made_for[slot] = 0
    slots, chance = np.empty(2, np.int64), np.empty((2, 4))
    tabulated, latest = 0, (-1, -1)
    for pair in own:
        n = signed(rmi[SHARED, pair])
        if n != tabulated:
            _tabulate(n, logs, knots, table)
            tabulated, latest = n, (-1, -1)
        for side in range(2):
            this, other, a, b = (
                blocks[side],
                blocks[1 - side],
                pairs[side, pair],
                pairs[1 - side, pair],
            )
            levels = this.levels[a]
            slot = slots[side] = untied if levels == this.filled[a] else side * widest + a
            if made_for[slot] == n:
                continue
            if slot == untied:
                levels = n
                for level in range(n + 1):
                    ends[level] = level
            else:
                lost_rows = other.order[b, other.filled[b] :]
                _ends_without(sizes[side][a], this.codes[a], levels, lost_rows, ends)
            _profile(ends, levels, logs, knots, table, profiles[slot])
            # A profile of all its rows serves the column's remaining pairs.
            made_for[slot] = n if slot == untied or n == this.filled[a] else 0
        if not latest[0] == latest[1] == slots[0] == slots[1] == untied:
            _chance_and_ceiling(profiles[slots[0]], profiles[slots[1]], chance)
            latest = slots[0], slots[1]
        for side in range(4):
            rmi[side, pair] -= chance[0, side]
            scale[side, pair] = chance[1, side]


@helper
def _chance_and_ceiling(u: Array, v: Array, out: Array) -> None:
    for side, tail_u, tail_v in ((GG, 0, 0), (LL, 1, 1), (GL, 0, 1), (LG, 1, 0)):
        total = 0.0
        for k in range(_KNOTS):
            total += u[tail_u, k] * v[tail_v, _KNOTS + k]
        ceiling_u, ceiling_v = u[tail_u, _CEILING], v[tail_v, _CEILING]
        varies = min(ceiling_u, ceiling_v) > 1e-13
        out[0, side], out[1, side] = total, math.sqrt(ceiling_u * ceiling_v) if varies else math.inf
