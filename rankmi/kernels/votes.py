"""The matrix of votes times a vector, without building that matrix."""

from rankmi.kernels.columns import Array
from rankmi.kernels.jit import index, kernel


@kernel
def add_votes(agreement: Array, coverage: Array, limit: float, vector: Array, out: Array) -> None:
    """Add B @ vector to `out`, where B is |agreement| * coverage, and 0 above `limit`."""
    for voter in range(index(len(vector))):
        strengths, shares, weight = agreement[voter], coverage[voter], vector[voter]
        if weight != 0:
            for other in range(index(len(vector))):  # by columns, as B is symmetric: it vectorises
                strength = abs(strengths[other])
                out[other] += (strength <= limit) * weight * strength * shares[other]
