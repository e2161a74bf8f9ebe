"""The general route, for any ties and gaps."""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.kernels.counter import allocate_counter, count_smaller
from rankmi.core.kernels.jit import kernel, signed, unsigned
from rankmi.core.kernels.sums import (
    GG,
    GL,
    LG,
    LL,
    LOG_PADDING,
    convert_sums_to_rmi,
    find_level_bounds,
    sum_logs,
    sum_marginal_logs,
)


@kernel
def compute_rmi_tied(
    left: RankedColumns, right: RankedColumns, pairs: Array, own: Array, logs: Array, out: Array
) -> None:
    """Each column's ties are broken by the other, so one count still serves."""
    rows = left.codes.shape[1]
    counter = allocate_counter(rows)
    work = np.empty((7, rows + LOG_PADDING), np.int32)
    ends_u, ends_v, free, us, vs = work[0], work[1], work[2], work[3], work[4]
    places, smaller = work[5], work[6]
    sizes = np.empty((4, rows + LOG_PADDING), np.int32)
    gg, ll, gl, lg = sizes[GG], sizes[LL], sizes[GL], sizes[LG]
    for pair in own:
        a, b = pairs[0, pair], pairs[1, pair]
        u, v, levels_u, levels_v = (
            left.codes[a],
            right.codes[b],
            left.n_levels[a],
            right.n_levels[b],
        )
        find_level_bounds(u, levels_u, v, levels_v, ends_u)
        find_level_bounds(v, levels_v, u, levels_u, ends_v)
        n = signed(ends_u[levels_u])

        # Sort by (u, v). Rows that lack u land after the n shared ones.
        for level in range(unsigned(levels_u + 1)):
            free[level] = ends_u[level]
        order = right.order[b]
        for i in range(unsigned(right.n_valid[b])):
            row = unsigned(order[i])
            code = unsigned(u[row])
            slot = unsigned(free[code])
            free[code] += 1
            us[slot], vs[slot] = code, v[row]

        # Number the same rows by (v, u).
        for level in range(unsigned(levels_v)):
            free[level] = ends_v[level]
        for i in range(unsigned(n)):
            code = unsigned(vs[i])
            places[i] = free[code]
            free[code] += 1
        count_smaller(places, n, counter, smaller)

        # Rows equal in both columns lie together: they take GG from the first and LL from the last.
        size, previous = 0, -1
        for i in range(unsigned(n)):
            step, place, count = signed(i), places[i], smaller[i]
            code_u, code_v = unsigned(us[i]), unsigned(vs[i])
            cell = signed(code_u << unsigned(32) | code_v)
            size = size if cell == previous else n - step - place + count
            gg[i], previous = size, cell
            gl[i] = ends_v[code_v + unsigned(1)] - count + step - ends_u[code_u]
            lg[i] = ends_u[code_u + unsigned(1)] - count + place - ends_v[code_v]
        previous = -1
        for back in range(unsigned(n)):
            i = unsigned(n - 1) - back
            cell = signed(unsigned(us[i]) << unsigned(32) | unsigned(vs[i]))
            size = size if cell == previous else smaller[i] + 1
            ll[i], previous = size, cell

        for side in range(4):
            out[side, pair] = sum_logs(sizes[side], n)
        convert_sums_to_rmi(
            out,
            pair,
            n,
            sum_marginal_logs(ends_u, levels_u, logs),
            sum_marginal_logs(ends_v, levels_v, logs),
        )
