"""Estimate how many factors a correlation matrix has, and how each feature loads on them."""

import numpy as np

from rankmi.arrays import Array

_MAX_FULL_DECOMPOSITION = 400  # features; a full decomposition takes cubic time
_FIRST_N_EIGENPAIRS = 48
_N_POWER_ITERATIONS = 8
_MAX_VARIMAX_ITERATIONS = 200
_MIN_NOISE_SHARE = 0.7  # of the total variance, so that strong factors do not make noise count


def compute_loadings(correlations: Array, n_rows: int, n_factors: int | None) -> Array:
    """Return the varimax-rotated loadings, with shape (n_features, n_factors).

    If `n_factors` is None, every factor that stands out from noise is kept.
    """
    n_features = len(correlations)
    n_eigenpairs = max(_FIRST_N_EIGENPAIRS, 2 * (n_factors or 0))
    while True:
        values, vectors = _compute_leading_eigenpairs(correlations, n_eigenpairs)
        n_kept = n_factors or _count_factors(values, n_features, n_rows)
        # The power method is accurate only for the first half of the eigenpairs that it tracks.
        if 2 * n_kept <= len(values) or len(values) == n_features:
            return _rotate_varimax(vectors[:, :n_kept] * np.sqrt(values[:n_kept].clip(min=0)))
        n_eigenpairs *= 2


def _compute_leading_eigenpairs(matrix: Array, n_eigenpairs: int) -> tuple[Array, Array]:
    """Return eigenvalues in falling order, and their vectors. A small matrix gives all of them."""
    if len(matrix) <= max(_MAX_FULL_DECOMPOSITION, 2 * n_eigenpairs):
        values, vectors = np.linalg.eigh(matrix.astype(float))
        return values[::-1], vectors[:, ::-1]
    # Starting from the longest columns, not random ones, makes the column order irrelevant.
    squared_lengths = np.einsum("ij,ij->i", matrix, matrix, dtype=float)
    basis = matrix[:, np.argsort(-squared_lengths)[:n_eigenpairs]]
    for _ in range(_N_POWER_ITERATIONS):
        basis = np.linalg.qr(matrix @ basis)[0]
    values, vectors = np.linalg.eigh((basis.T @ matrix @ basis).astype(float))
    return values[::-1], basis @ vectors[:, ::-1]


def _count_factors(eigenvalues: Array, n_features: int, n_rows: int) -> int:
    """Count the leading eigenvalues above the Marchenko-Pastur edge of the remaining variance."""
    edge = (1 + np.sqrt(n_features / n_rows)) ** 2
    explained = eigenvalues.cumsum() - eigenvalues
    remaining = np.maximum(n_features - explained, _MIN_NOISE_SHARE * n_features)
    stands_out = eigenvalues > edge * remaining / (n_features - np.arange(len(eigenvalues)))
    return int(np.argmin(np.append(stands_out, False)))


def _rotate_varimax(loadings: Array) -> Array:
    if loadings.shape[1] < 2:
        return loadings
    rotated = loadings
    criterion = 0.0
    for _ in range(_MAX_VARIMAX_ITERATIONS):
        squares = rotated**2
        gradient = loadings.T @ (rotated * (squares - squares.mean(axis=0)))
        left, singular_values, right = np.linalg.svd(gradient)
        rotated = loadings @ left @ right
        if singular_values.sum() <= criterion * (1 + 1e-8):
            break
        criterion = singular_values.sum()
    return rotated
