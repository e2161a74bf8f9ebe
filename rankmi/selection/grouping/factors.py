"""How many things a table measures, and how much of each every attribute carries."""

import numpy as np

from rankmi.arrays import Array

_MOST_DECOMPOSED = 400
_FIRST_BLOCK = 48
_POWER_STEPS = 8


def loadings(correlations: Array, rows: int, count: int | None) -> Array:
    """An array (attributes, factors), rotated by varimax. `count` replaces the test for factors."""
    width = len(correlations)
    block = max(_FIRST_BLOCK, 2 * (count or 0))
    while True:
        values, vectors = _leading_eigenpairs(correlations, block)
        factors = count or _above_noise(values, width, rows)
        if 2 * factors <= len(values) or len(values) == width:
            return _varimax(vectors[:, :factors] * np.sqrt(values[:factors].clip(min=0)))
        block *= 2


def _leading_eigenpairs(matrix: Array, block: int) -> tuple[Array, Array]:
    """Largest first. Of a large matrix only `block` are sought, as all would take cubic time."""
    if len(matrix) <= max(_MOST_DECOMPOSED, 2 * block):
        values, vectors = np.linalg.eigh(matrix.astype(float))
        return values[::-1], vectors[:, ::-1]
    # Started from the strongest columns, not from random ones, so that their order cannot matter.
    basis = matrix[:, np.argsort(-np.einsum("ij,ij->i", matrix, matrix, dtype=float))[:block]]
    for _ in range(_POWER_STEPS):
        basis = np.linalg.qr(matrix @ basis)[0]
    values, vectors = np.linalg.eigh((basis.T @ matrix @ basis).astype(float))
    return values[::-1], basis @ vectors[:, ::-1]


def _above_noise(values: Array, width: int, rows: int) -> int:
    """The eigenvalues past Marchenko and Pastur's edge for the variance that is still left."""
    edge = (1 + np.sqrt(width / rows)) ** 2
    left = np.maximum(width - (values.cumsum() - values), 0.7 * width)
    stands_out = values > edge * left / (width - np.arange(len(values)))
    return int(np.argmin(np.append(stands_out, False)))


def _varimax(unrotated: Array) -> Array:
    rotated = unrotated
    criterion = 0.0
    if unrotated.shape[1] < 2:
        return unrotated
    for _ in range(200):
        squares = rotated**2
        left, lengths, right = np.linalg.svd(
            unrotated.T @ (rotated * (squares - squares.mean(axis=0)))
        )
        rotated = unrotated @ left @ right
        if lengths.sum() <= criterion * (1 + 1e-8):
            break
        criterion = lengths.sum()
    return rotated
