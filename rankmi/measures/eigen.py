"""The leading eigenvector of a symmetric matrix that is known only by its products."""

from collections.abc import Callable

import numpy as np

from rankmi.kernels.columns import Array

_STEPS = 60
_RESTARTS = 50
_TOLERANCE = 1e-14


def leading_eigenvector(times: Callable[[Array], Array], start: Array) -> Array:
    """Lanczos iteration. Where several directions tie for the lead, this gives `start`'s share of
    them, so two equally strong groups of attributes both keep their scores. SciPy's solver picks
    one arbitrarily, and `select` must not pay for importing it."""
    vector = start / np.linalg.norm(start)
    for _ in range(_RESTARTS):
        basis = [vector]
        reduced = np.zeros((_STEPS, _STEPS))
        for step in range(_STEPS):
            known = np.array(basis)
            residual = times(basis[-1])
            for _ in range(2):  # the second pass removes what rounding left
                shares = (known * residual).sum(axis=1)
                reduced[step, : step + 1] += shares
                residual = residual - (known * shares[:, None]).sum(axis=0)
            values, vectors = np.linalg.eigh(reduced[: step + 1, : step + 1])
            vector = (known * vectors[:, -1:]).sum(axis=0)
            length = np.sqrt((residual**2).sum())
            if length * abs(vectors[-1, -1]) <= _TOLERANCE * values[-1] or length < 1e-13:
                return vector
            basis.append(residual / length)
    return vector
