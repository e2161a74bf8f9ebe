"""Sums over the matrix of agreements, without building the matrices that are made from it."""

from rankmi.kernels.columns import Array
from rankmi.kernels.jit import helper, index, kernel

Ramp = tuple[float, float]  # the agreements between which two attributes turn into copies


@helper
def _likeness(agreement: float, ramp: Ramp) -> float:
    return min(max((abs(agreement) - ramp[0]) * (1 / (ramp[1] - ramp[0])), 0.0), 1.0)


@kernel
def add_votes(
    agreement: Array, coverage: Array, ramp: Ramp, keep_signs: bool, vector: Array, out: Array
) -> None:
    """Add B @ vector to `out`, where B is agreement * coverage * (1 - likeness)."""
    for voter in range(index(len(vector))):
        agreements, shares, weight = agreement[voter], coverage[voter], vector[voter]
        if weight != 0:
            for other in range(index(len(vector))):  # by columns, as B is symmetric: it vectorises
                value = agreements[other] if keep_signs else abs(agreements[other])
                out[other] += (1 - _likeness(value, ramp)) * weight * value * shares[other]


@kernel
def add_likeness(agreement: Array, ramp: Ramp, vector: Array, out: Array) -> None:
    """Add likeness @ vector to `out`, where `vector` has a weight for each row of `agreement`."""
    for voter in range(index(len(vector))):
        agreements, weight = agreement[voter], vector[voter]
        if weight != 0:
            for other in range(index(len(out))):
                out[other] += weight * _likeness(agreements[other], ramp)
