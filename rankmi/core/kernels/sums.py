"""What every route ends with: sums of the logarithms of class sizes, turned into RMI.

A route takes two blocks of columns, the positions of pairs within them, and which of those pairs
are its own. It fills `out[:, pair]` with GG, LL, GL, LG and the number of shared rows.
"""

import math

from rankmi.arrays import Array
from rankmi.core.kernels.jit import helper, signed, unsigned
from rankmi.core.kernels.lanes import broadcast, extract_exponents, load, multiply_lanes, to_float

GG, LL, GL, LG, N_SHARED = range(5)
MAX_FACTORS = 32  # so many under 2**31 cannot overflow a float
LOG_PADDING = 32  # spare items after the sizes, for whole vectors
LOG_2 = math.log(2)
MarginalSums = tuple[float, float]  # a column's sums of ln |G| and of ln |L|


@helper
def sum_logs(sizes: Array, n: int) -> float:
    """The sum of ln sizes[:n], with one logarithm in all."""
    for i in range(n, n + LOG_PADDING):
        sizes[unsigned(i)] = 1
    products, exponent = broadcast(1.0, 32), 0
    for block in range(0, n, 32 * MAX_FACTORS):
        for i in range(block, min(block + 32 * MAX_FACTORS, n), 32):
            products = products * to_float(load(sizes, unsigned(i), 32))
        products, exponent = extract_exponents(products, exponent)
    return math.log(multiply_lanes(products)) + exponent * LOG_2


@helper
def sum_marginal_logs(ends: Array, levels: int, logs: Array) -> MarginalSums:
    """For a column whose level k spans ends[k]..ends[k + 1]."""
    n, above, below = signed(ends[levels]), 0.0, 0.0
    for level in range(unsigned(levels)):
        low, high = signed(ends[level]), signed(ends[level + unsigned(1)])
        above += (high - low) * logs[unsigned(n - low)]
        below += (high - low) * logs[unsigned(high)]
    return above, below


@helper
def find_level_bounds(u: Array, levels_u: int, v: Array, levels_v: int, ends: Array) -> None:
    """Where each level of u starts and ends, among the rows that v has too."""
    for level in range(unsigned(levels_u + 2)):
        ends[level] = 0
    for row in range(unsigned(len(u))):
        ends[unsigned(u[row]) + unsigned(1)] += v[row] < levels_v
    total = 0
    for level in range(unsigned(levels_u + 1)):
        total += ends[level]
        ends[level] = total


@helper
def convert_sums_to_rmi(out: Array, pair: int, n: int, u: MarginalSums, v: MarginalSums) -> None:
    """Turn the sums of ln |intersection| into RMI."""
    out[N_SHARED, pair] = n
    n = max(n, 1)
    log_n = math.log(n)
    out[GG, pair] = log_n + (out[GG, pair] - (u[0] + v[0])) / n
    out[LL, pair] = log_n + (out[LL, pair] - (u[1] + v[1])) / n
    out[GL, pair] = log_n + (out[GL, pair] - (u[0] + v[1])) / n
    out[LG, pair] = log_n + (out[LG, pair] - (u[1] + v[0])) / n
