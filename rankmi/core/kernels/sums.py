"""What every route ends with: sums of the logarithms of class sizes, turned into RMI.

A route takes two blocks of columns, the positions of pairs within them, and which of those pairs
are its own. It fills `out[:, pair]` with GG, LL, GL, LG and the number of shared rows.
"""

import math

from rankmi.arrays import Array
from rankmi.core.kernels.jit import helper, index, signed
from rankmi.core.kernels.lanes import load, product, repeated, shed_exponents, to_float

GG, LL, GL, LG, SHARED = range(5)
FACTORS = 32  # so many under 2**31 cannot overflow a float
LOG_PADDING = 32  # spare items after the sizes, for whole vectors
LOG_2 = math.log(2)
Margins = tuple[float, float]  # a column's sums of ln |G| and of ln |L|


@helper
def log_sum(sizes: Array, n: int) -> float:
    """The sum of ln sizes[:n], with one logarithm in all."""
    for i in range(n, n + LOG_PADDING):
        sizes[index(i)] = 1
    products, exponent = repeated(1.0, 32), 0
    for block in range(0, n, 32 * FACTORS):
        for i in range(block, min(block + 32 * FACTORS, n), 32):
            products = products * to_float(load(sizes, index(i), 32))
        products, exponent = shed_exponents(products, exponent)
    return math.log(product(products)) + exponent * LOG_2


@helper
def margins(ends: Array, levels: int, logs: Array) -> Margins:
    """For a column whose level k spans ends[k]..ends[k + 1]."""
    n, above, below = signed(ends[levels]), 0.0, 0.0
    for level in range(index(levels)):
        low, high = signed(ends[level]), signed(ends[level + index(1)])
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
def finish(out: Array, pair: int, n: int, u: Margins, v: Margins) -> None:
    """Turn the sums of ln |intersection| into RMI."""
    out[SHARED, pair] = n
    n = max(n, 1)
    log_n = math.log(n)
    out[GG, pair] = log_n + (out[GG, pair] - (u[0] + v[0])) / n
    out[LL, pair] = log_n + (out[LL, pair] - (u[1] + v[1])) / n
    out[GL, pair] = log_n + (out[GL, pair] - (u[0] + v[1])) / n
    out[LG, pair] = log_n + (out[LG, pair] - (u[1] + v[0])) / n
