"""RMI of pairs of columns, in all four orientations, by three routes.

Each kernel takes two blocks of columns, the positions of the pairs within them, and which of those
pairs are its own. It fills `out[:, pair]` with GG, LL, GL, LG and the number of shared rows.
"""

import math

import numpy as np

from rankmi.kernels.columns import Array, Columns
from rankmi.kernels.counter import PADDING, aligned, count_smaller, new_counter
from rankmi.kernels.jit import helper, index, kernel, signed
from rankmi.kernels.lanes import load, product, repeated, shed_exponents, to_float

GG, LL, GL, LG, SHARED = range(5)
_LANE_NUMBERS = np.arange(8, dtype=np.int32)
_FACTORS = 32  # so many under 2**31 cannot overflow a float
_LOG_2 = math.log(2)


@helper
def _log_sum(sizes: Array, n: int) -> float:
    """The sum of ln sizes[:n], with one logarithm in all."""
    for i in range(n, n + PADDING):
        sizes[index(i)] = 1
    products, exponent = to_float(repeated(1, 16)), 0
    for block in range(0, n, 16 * _FACTORS):
        for i in range(block, min(block + 16 * _FACTORS, n), 16):
            products = products * to_float(load(sizes, index(i), 16))
        products, exponent = shed_exponents(products, exponent)
    return math.log(product(products)) + exponent * _LOG_2


@helper
def margins(ends: Array, levels: int, logs: Array) -> tuple[float, float]:
    """The sums of ln |G| and ln |L| for a column whose level k spans ends[k]..ends[k + 1]."""
    n, above, below = ends[levels], 0.0, 0.0
    for level in range(index(levels)):
        low, high = ends[level], ends[level + index(1)]
        above += (high - low) * logs[index(n - low)]
        below += (high - low) * logs[index(high)]
    return above, below


@helper
def shared_levels(u: Array, levels_u: int, v: Array, levels_v: int, ends: Array) -> None:
    """Where each level of u starts and ends, among the rows that v has too."""
    for level in range(index(levels_u + 2)):
        ends[level] = 0
    for row in range(index(len(u))):
        ends[index(u[row]) + index(1)] += v[row] < levels_v
    total = 0
    for level in range(index(levels_u + 1)):
        total += ends[level]
        ends[level] = total


@helper
def _finish(out: Array, pair: int, n: int, u: tuple[float, float], v: tuple[float, float]) -> None:
    """Turn the sums of ln |intersection| into RMI, given each column's margins."""
    out[SHARED, pair] = n
    n = max(n, 1)
    log_n = math.log(n)
    out[GG, pair] = log_n + (out[GG, pair] - (u[0] + v[0])) / n
    out[LL, pair] = log_n + (out[LL, pair] - (u[1] + v[1])) / n
    out[GL, pair] = log_n + (out[GL, pair] - (u[0] + v[1])) / n
    out[LG, pair] = log_n + (out[LG, pair] - (u[1] + v[0])) / n


@kernel
def untied_pairs(left: Columns, right: Columns, pairs: Array, own: Array, out: Array) -> None:
    """No ties and no gaps: one count gives all four intersections by subtraction."""
    n = left.codes.shape[1]
    counter = new_counter(n)
    places, smaller = aligned(n + PADDING, np.int32), aligned(n + PADDING, np.int32)
    first, one = load(_LANE_NUMBERS, index(0), 8), repeated(1, 8)
    eight, every = repeated(8, 8), repeated(n, 8)
    margin, whole = math.lgamma(n + 1.0), n - n % 8
    for pair in own:
        order, v = left.order[pairs[0, pair]], right.codes[pairs[1, pair]]
        for i in range(index(n)):
            places[i] = v[index(order[i])]
        count_smaller(places, n, counter, smaller)

        # The class sizes never leave the registers, which takes a quarter off the pair's time.
        gg = ll = gl = lg = to_float(one)
        steps, shed_gg, shed_ll, shed_gl, shed_lg = first, 0, 0, 0, 0
        for block in range(0, whole, 8 * _FACTORS):
            for i in range(block, min(block + 8 * _FACTORS, whole), 8):
                place, count = load(places, index(i), 8), load(smaller, index(i), 8)
                gg = gg * to_float(every - steps - place + count)
                ll = ll * to_float(count + one)
                gl = gl * to_float(place - count + one)
                lg = lg * to_float(steps - count + one)
                steps = steps + eight
            gg, shed_gg = shed_exponents(gg, shed_gg)
            ll, shed_ll = shed_exponents(ll, shed_ll)
            gl, shed_gl = shed_exponents(gl, shed_gl)
            lg, shed_lg = shed_exponents(lg, shed_lg)
        last_gg, last_ll, last_gl, last_lg = product(gg), product(ll), product(gl), product(lg)
        for step in range(whole, n):
            place, count = places[index(step)], smaller[index(step)]
            last_gg *= n - step - place + count
            last_ll *= count + 1
            last_gl *= place - count + 1
            last_lg *= step - count + 1
        out[GG, pair] = math.log(last_gg) + shed_gg * _LOG_2
        out[LL, pair] = math.log(last_ll) + shed_ll * _LOG_2
        out[GL, pair] = math.log(last_gl) + shed_gl * _LOG_2
        out[LG, pair] = math.log(last_lg) + shed_lg * _LOG_2
        _finish(out, pair, n, (margin, margin), (margin, margin))


@kernel
def tied_pairs(
    left: Columns, right: Columns, pairs: Array, own: Array, logs: Array, out: Array
) -> None:
    """Any ties and gaps. Each column's ties are broken by the other, so one count still serves."""
    rows = left.codes.shape[1]
    counter = new_counter(rows)
    work = np.empty((7, rows + PADDING), np.int32)
    ends_u, ends_v, free, us, vs = work[0], work[1], work[2], work[3], work[4]
    places, smaller = work[5], work[6]
    sizes = np.empty((4, rows + PADDING), np.int32)
    gg, ll, gl, lg = sizes[GG], sizes[LL], sizes[GL], sizes[LG]
    for pair in own:
        a, b = pairs[0, pair], pairs[1, pair]
        u, v, levels_u, levels_v = left.codes[a], right.codes[b], left.levels[a], right.levels[b]
        shared_levels(u, levels_u, v, levels_v, ends_u)
        shared_levels(v, levels_v, u, levels_u, ends_v)
        n = signed(ends_u[levels_u])

        # Sort by (u, v). Rows that lack u land after the n shared ones.
        for level in range(index(levels_u + 1)):
            free[level] = ends_u[level]
        order = right.order[b]
        for i in range(index(right.filled[b])):
            row = index(order[i])
            code = index(u[row])
            slot = index(free[code])
            free[code] += 1
            us[slot], vs[slot] = code, v[row]

        # Number the same rows by (v, u).
        for level in range(index(levels_v)):
            free[level] = ends_v[level]
        for i in range(index(n)):
            code = index(vs[i])
            places[i] = free[code]
            free[code] += 1
        count_smaller(places, n, counter, smaller)

        # Rows equal in both columns lie together: they take GG from the first and LL from the last.
        size, previous = 0, -1
        for i in range(index(n)):
            step, place, count = signed(i), places[i], smaller[i]
            code_u, code_v = index(us[i]), index(vs[i])
            cell = signed(code_u << index(32) | code_v)
            size = size if cell == previous else n - step - place + count
            gg[i], previous = size, cell
            gl[i] = ends_v[code_v + index(1)] - count + step - ends_u[code_u]
            lg[i] = ends_u[code_u + index(1)] - count + place - ends_v[code_v]
        previous = -1
        for back in range(index(n)):
            i = index(n - 1) - back
            cell = signed(index(us[i]) << index(32) | index(vs[i]))
            size = size if cell == previous else smaller[i] + 1
            ll[i], previous = size, cell

        for side in range(4):
            out[side, pair] = _log_sum(sizes[side], n)
        _finish(out, pair, n, margins(ends_u, levels_u, logs), margins(ends_v, levels_v, logs))


@kernel
def tabulated_pairs(
    left: Columns, right: Columns, pairs: Array, own: Array, logs: Array, out: Array
) -> None:
    """Few levels: the contingency table, which has at most as many cells as there are rows."""
    rows = left.codes.shape[1]
    work = np.empty((4, rows + 2), np.int32)
    table, ends_u, ends_v, earlier = work[0], work[1], work[2], work[3]
    for pair in own:
        a, b = pairs[0, pair], pairs[1, pair]
        u, v, levels_u, levels_v = left.codes[a], right.codes[b], left.levels[a], right.levels[b]
        stride = levels_v + 1
        for cell in range((levels_u + 1) * stride):
            table[cell] = 0
        for row in range(index(rows)):
            table[index(u[row]) * index(stride) + index(v[row])] += 1

        for y in range(stride):
            ends_v[y] = earlier[y] = 0
        n = ends_u[0] = 0
        for x in range(levels_u):
            run = 0
            for y in range(levels_v):
                run += table[index(x * stride + y)]
                ends_v[index(y + 1)] += run
            n += run
            ends_u[x + 1] = n

        gg = ll = gl = lg = 0.0
        for x in range(levels_u):
            run = 0  # rows of this level of u that lie below y; `earlier` counts lower levels of u
            for y in range(levels_v):
                count = table[index(x * stride + y)]
                corner, beside = earlier[index(y)], earlier[index(y + 1)]
                gg += count * logs[index(n - ends_u[x] - ends_v[index(y)] + corner)]
                ll += count * logs[index(beside + run + count)]
                gl += count * logs[index(ends_v[index(y + 1)] - beside)]
                lg += count * logs[index(ends_u[x + 1] - corner - run)]
                earlier[index(y)] += run
                run += count
            earlier[levels_v] += run
        out[GG, pair], out[LL, pair], out[GL, pair], out[LG, pair] = gg, ll, gl, lg
        _finish(out, pair, n, margins(ends_u, levels_u, logs), margins(ends_v, levels_v, logs))
