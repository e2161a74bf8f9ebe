"""The last steps of every route: sum the logarithms of class sizes, and convert the sums to RMI.

For columns u and v with n shared rows, let G be a row's dominance class (the rows at least as
high) and L its inferiority class (the rows at most as high). In orientation GL, for example,

    RMI_GL = ln n + (sum ln |G_u ∩ L_v| - sum ln |G_u| - sum ln |L_v|) / n

where each sum runs over the rows. Each route finds the first sum in its own way. The other two are
the marginal sums, which depend only on how many shared rows each level of a column holds.
"""

import math

from rankmi.arrays import Array
from rankmi.core.kernels.jit import helper, signed, unsigned
from rankmi.core.kernels.lanes import broadcast, extract_exponents, load, multiply_lanes, to_float

# The rows of a route's output: the RMI in four orientations, then the number of shared rows.
GG, LL, GL, LG, N_SHARED = range(5)

MAX_FACTORS = 32  # A product of this many integers below 2**31 cannot overflow a float.
_N_LANES = 32  # `sum_logs` multiplies this many sizes at once.
LOG_PADDING = _N_LANES  # It needs this many spare elements, to complete its last vector.
LOG_2 = math.log(2)

MarginalSums = tuple[float, float]  # One column's sums of ln |G| and of ln |L| over the rows.


@helper
def sum_logs(sizes: Array, n: int) -> float:
    """Return the sum of the logarithms of `sizes[:n]`, overwriting the padding that follows them.

    Logarithms are slow, so this multiplies the sizes and takes one logarithm at the end. To avoid
    overflow, the binary exponents of the products are moved into an integer at regular intervals.
    """
    for i in range(n, n + LOG_PADDING):
        sizes[unsigned(i)] = 1
    products = broadcast(1.0, _N_LANES)
    exponent = 0
    for start in range(0, n, _N_LANES * MAX_FACTORS):
        for i in range(start, min(start + _N_LANES * MAX_FACTORS, n), _N_LANES):
            products = products * to_float(load(sizes, unsigned(i), _N_LANES))
        products, exponent = extract_exponents(products, exponent)
    return math.log(multiply_lanes(products)) + exponent * LOG_2


@helper
def sum_marginal_logs(bounds: Array, n_levels: int, logs: Array) -> MarginalSums:
    """Return a column's sums of ln |G| and of ln |L|.

    `bounds[k]` is the number of shared rows below level k, for k from 0 to `n_levels`.
    """
    n = signed(bounds[n_levels])
    sum_g = sum_l = 0.0
    for level in range(unsigned(n_levels)):
        start = signed(bounds[level])
        end = signed(bounds[level + unsigned(1)])
        sum_g += (end - start) * logs[unsigned(n - start)]
        sum_l += (end - start) * logs[unsigned(end)]
    return sum_g, sum_l


@helper
def convert_sums_to_rmi(
    out: Array, pair: int, n: int, marginals_u: MarginalSums, marginals_v: MarginalSums
) -> None:
    """Replace the four sums of ln(overlap) in `out[:, pair]` by the RMI, and store n after them."""
    out[N_SHARED, pair] = n
    n = max(n, 1)  # A pair with no shared rows gets an RMI of 0.
    log_n = math.log(n)
    sum_g_u, sum_l_u = marginals_u
    sum_g_v, sum_l_v = marginals_v
    out[GG, pair] = log_n + (out[GG, pair] - (sum_g_u + sum_g_v)) / n
    out[LL, pair] = log_n + (out[LL, pair] - (sum_l_u + sum_l_v)) / n
    out[GL, pair] = log_n + (out[GL, pair] - (sum_g_u + sum_l_v)) / n
    out[LG, pair] = log_n + (out[LG, pair] - (sum_l_u + sum_g_v)) / n
