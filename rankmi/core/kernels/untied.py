"""Columns with few ties or none, and any gaps.

Ties are broken once a column. One count then gives all four overlaps by subtraction, and only
the tied rows are mended afterwards.
"""

import math
from typing import NamedTuple

import numpy as np

from rankmi.arrays import Array
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.kernels.counter import PADDING, allocate_aligned, allocate_counter, count_smaller
from rankmi.core.kernels.jit import helper, kernel, signed, unsigned
from rankmi.core.kernels.lanes import broadcast, extract_exponents, load, multiply_lanes, to_float
from rankmi.core.kernels.sums import GG, GL, LG, LL, LOG_2, MAX_FACTORS, convert_sums_to_rmi

_LANE_NUMBERS = np.arange(8, dtype=np.int32)
_ROW_COST = 16  # of mending a row, in visits to the rows that it is tied with


class TieBrokenColumns(NamedTuple):
    """Columns with their ties broken."""

    positions: Array  # (m, n) uint32: each row's place in `order`; past `filled` for a gap
    tied_rows: Array  # (m, n) uint32: each column's tied rows, in its first `counts` cells
    n_tied: Array
    correction_costs: Array  # of mending them


def break_ties(columns: RankedColumns, wanted: Array) -> TieBrokenColumns:
    """Only the `wanted` columns are looked at. Where one has no tie, its codes are its places."""
    has_ties = np.flatnonzero(wanted & (columns.n_levels < columns.n_valid))
    counts, costs = np.zeros((2, columns.n_features), np.int64)
    if len(has_ties) == 0:
        return TieBrokenColumns(columns.codes, columns.codes, counts, costs)
    broken = TieBrokenColumns(columns.codes.copy(), np.empty_like(columns.codes), counts, costs)
    _break_ties(columns, has_ties, broken)
    return broken


@kernel
def _break_ties(columns: RankedColumns, which: Array, out: TieBrokenColumns) -> None:
    for column in which:
        order, places, tied = columns.order[column], out.positions[column], out.tied_rows[column]
        start, previous, filled = 0, -1, columns.n_valid[column]
        for place in range(len(order) + 1):
            code = -1
            if place < len(order):  # gaps too, which all share a code
                row = unsigned(order[place])
                code, places[row] = signed(places[row]), place
            if code != previous:
                if place - start > 1 and start < filled:
                    for member in range(start, place):
                        tied[out.n_tied[column]] = order[member]
                        out.n_tied[column] += 1
                        out.correction_costs[column] += place - start + _ROW_COST
                start, previous = place, code


@helper
def _sum_logs(places: Array, smaller: Array, n: int, out: Array, pair: int) -> None:
    """The class sizes never leave the registers, which takes a quarter off the pair's time."""
    one, eight, every = (
        broadcast(np.int32(1), 8),
        broadcast(np.int32(8), 8),
        broadcast(np.int32(n), 8),
    )
    gg = ll = gl = lg = to_float(one)
    steps, whole = load(_LANE_NUMBERS, unsigned(0), 8), n - n % 8
    shed_gg = shed_ll = shed_gl = shed_lg = 0
    for block in range(0, whole, 8 * MAX_FACTORS):
        for i in range(block, min(block + 8 * MAX_FACTORS, whole), 8):
            place, count = load(places, unsigned(i), 8), load(smaller, unsigned(i), 8)
            gg = gg * to_float(every - steps - place + count)
            ll = ll * to_float(count + one)
            gl = gl * to_float(place - count + one)
            lg = lg * to_float(steps - count + one)
            steps = steps + eight
        gg, shed_gg = extract_exponents(gg, shed_gg)
        ll, shed_ll = extract_exponents(ll, shed_ll)
        gl, shed_gl = extract_exponents(gl, shed_gl)
        lg, shed_lg = extract_exponents(lg, shed_lg)
    last_gg, last_ll, last_gl, last_lg = (
        multiply_lanes(gg),
        multiply_lanes(ll),
        multiply_lanes(gl),
        multiply_lanes(lg),
    )
    for step in range(whole, n):
        place, count = places[unsigned(step)], smaller[unsigned(step)]
        last_gg *= n - step - place + count
        last_ll *= count + 1
        last_gl *= place - count + 1
        last_lg *= step - count + 1
    out[GG, pair] = math.log(last_gg) + shed_gg * LOG_2
    out[LL, pair] = math.log(last_ll) + shed_ll * LOG_2
    out[GL, pair] = math.log(last_gl) + shed_gl * LOG_2
    out[LG, pair] = math.log(last_lg) + shed_lg * LOG_2


@helper
def _close_up(own_places: Array, lost_rows: Array, closed: Array) -> None:
    """`closed[place]`: how many earlier places are left without the lost rows."""
    for place in range(unsigned(len(closed))):
        closed[place] = 1
    for row in lost_rows:
        closed[unsigned(own_places[unsigned(row)])] = 0
    total = 0
    for place in range(unsigned(len(closed))):
        closed[place], total = total, total + closed[place]


@helper
def _run_around(codes: Array, order: Array, place: int) -> tuple[int, int]:
    """The places that are tied with this one."""
    start, end, code = place, place + 1, codes[order[place]]
    while start > 0 and codes[order[start - 1]] == code:
        start -= 1
    while end < len(order) and codes[order[end]] == code:
        end += 1
    return start, end


@kernel
def compute_rmi_untied(
    left: RankedColumns,
    right: RankedColumns,
    pairs: Array,
    own: Array,
    logs: Array,
    broken: tuple[TieBrokenColumns, TieBrokenColumns],
    out: Array,
) -> None:
    rows = left.codes.shape[1]
    counter = allocate_counter(rows)
    places, smaller = (
        allocate_aligned(rows + PADDING, np.int32),
        allocate_aligned(rows + PADDING, np.int32),
    )
    closed = np.empty((3, rows + 1), np.int32)
    for place in range(rows + 1):
        closed[2, place] = place
    for pair in own:
        a, b = pairs[0, pair], pairs[1, pair]
        order, place_u, place_v = left.order[a], broken[0].positions[a], broken[1].positions[b]
        filled_u, filled_v = left.n_valid[a], right.n_valid[b]
        n, closed_u, closed_v = rows, closed[2], closed[2]
        if filled_u == filled_v == rows:
            for step in range(unsigned(rows)):
                places[step] = place_v[unsigned(order[step])]
        else:
            kept, closed_u, closed_v = unsigned(0), closed[0], closed[1]
            _close_up(place_v, order[filled_u:], closed_v)
            for step in range(unsigned(filled_u)):
                place = place_v[unsigned(order[step])]
                places[kept], closed_u[step] = closed_v[unsigned(place)], kept
                kept += unsigned(place < filled_v)
            n = closed_u[filled_u] = signed(kept)
        count_smaller(places, n, counter, smaller)
        _sum_logs(places, smaller, n, out, pair)

        above_u = below_u = above_v = below_v = math.lgamma(n + 1.0)
        for side in range(2):
            ties, column = broken[side], pairs[side, pair]
            for row in ties.tied_rows[column, : ties.n_tied[column]]:
                at_u, at_v = signed(place_u[row]), signed(place_v[row])
                if at_u >= filled_u or at_v >= filled_v:
                    continue
                start_u, end_u = _run_around(left.codes[a], order, at_u)
                if side == 1 and end_u - start_u > 1:  # mended already
                    continue
                start_v, end_v = _run_around(right.codes[b], right.order[b], at_v)
                step, first, last = closed_u[at_u], closed_u[start_u], closed_u[end_u]
                place, low, high = closed_v[at_v], closed_v[start_v], closed_v[end_v]

                # The rows before or through its ties in u, and below or up to its ties in v.
                count = signed(smaller[step])
                before_below = before_up_to = through_below = through_up_to = count
                for other in range(first, step):
                    before_below -= places[other] < low
                    before_up_to -= places[other] < high
                for other in range(step, last):
                    through_below += places[other] < low
                    through_up_to += places[other] < high
                for other in range(start_v, end_v):
                    is_earlier = place_u[right.order[b, other]] < at_u
                    passed, awaited = is_earlier and other < at_v, is_earlier and other > at_v
                    before_below, through_below = before_below - passed, through_below - passed
                    before_up_to, through_up_to = before_up_to + awaited, through_up_to + awaited

                out[GG, pair] += (
                    logs[n - first - low + before_below] - logs[n - step - place + count]
                )
                out[LL, pair] += logs[through_up_to] - logs[count + 1]
                out[GL, pair] += logs[high - before_up_to] - logs[place - count + 1]
                out[LG, pair] += logs[last - through_below] - logs[step - count + 1]
                above_u += logs[n - first] - logs[n - step]
                below_u += logs[last] - logs[step + 1]
                above_v += logs[n - low] - logs[n - place]
                below_v += logs[high] - logs[place + 1]
        convert_sums_to_rmi(out, pair, n, (above_u, below_u), (above_v, below_v))
