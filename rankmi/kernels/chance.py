"""What RMI would be between independent columns, and how far above that a pair stands.

E ln(n c / (a b)) is smooth in ln a and ln b, so it is tabulated at a few knots, and a column is
summed up as the share of its classes that falls to each knot.
"""

import math

import numpy as np

from rankmi.kernels.columns import Array, Columns
from rankmi.kernels.jit import helper, index, kernel, signed
from rankmi.kernels.pairs import GG, GL, LG, LL, SHARED, margins, shared_levels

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


@kernel
def correct_for_chance(
    left: Columns, right: Columns, pairs: Array, own: Array, logs: Array, rmi: Array, scale: Array
) -> None:
    """Subtract chance from `rmi`, and put each orientation's ceiling in `scale`.

    `own` lists pairs of two or more shared rows, sorted by that number so that they share a table.
    """
    ends = np.empty(left.codes.shape[1] + 2, np.int32)
    knots, table = np.empty(_KNOTS, np.int64), np.empty((_KNOTS, _KNOTS))
    widest = max(len(left.levels), len(right.levels))
    profiles, whole = np.empty((2, widest, 2, _CEILING + 1)), np.empty((2, widest), np.bool_)
    for column in range(widest):
        whole[0, column] = whole[1, column] = False
    tabulated = 0
    for pair in own:
        n = signed(rmi[SHARED, pair])
        if n != tabulated:
            _tabulate(n, logs, knots, table)
            tabulated = n
        for side in range(2):
            a, b = pairs[side, pair], pairs[1 - side, pair]
            if not whole[side, a]:  # a profile of all its rows serves the column's remaining pairs
                this, other = (right, left) if side else (left, right)
                shared_levels(this.codes[a], this.levels[a], other.codes[b], other.levels[b], ends)
                _profile(ends, this.levels[a], logs, knots, table, profiles[side, a])
                whole[side, a] = n == this.filled[a]
        u, v = profiles[0, pairs[0, pair]], profiles[1, pairs[1, pair]]
        for side, tail_u, tail_v in ((GG, 0, 0), (LL, 1, 1), (GL, 0, 1), (LG, 1, 0)):
            total = 0.0
            for k in range(_KNOTS):
                total += u[tail_u, k] * v[tail_v, _KNOTS + k]
            rmi[side, pair] -= total
            ceiling_u, ceiling_v = u[tail_u, _CEILING], v[tail_v, _CEILING]
            varies = min(ceiling_u, ceiling_v) > 1e-13
            scale[side, pair] = math.sqrt(ceiling_u * ceiling_v) if varies else math.inf
