"""Least squares with no negative coefficient, by the active-set method of Lawson and Hanson.

SciPy has this too, but feature selection must work without SciPy.
"""

import numpy as np

from rankmi.arrays import Array

_RELATIVE_TOLERANCE = 1e-9
_MAX_STEPS_PER_PREDICTOR = 3  # Rounding could otherwise make the method cycle.


def solve_nonnegative_least_squares(X: Array, y: Array) -> Array:
    """Return the weights w >= 0, of shape (n_predictors,), that minimise the norm of X w - y."""
    gram = X.T @ X
    moments = X.T @ y
    tolerance = _RELATIVE_TOLERANCE * np.abs(moments).max()
    weights = np.zeros(len(moments))
    for _ in range(_MAX_STEPS_PER_PREDICTOR * len(weights)):
        is_positive = weights > 0
        gains = np.where(is_positive, 0, moments - gram @ weights)
        if gains.max() <= tolerance:
            break
        is_positive[gains.argmax()] = True
        weights = _refit(gram, moments, weights, is_positive)
    return weights


def _refit(gram: Array, moments: Array, weights: Array, is_free: Array) -> Array:
    """Move the free weights towards their unconstrained fit, and fix any that reach 0 there."""
    while True:
        fitted = np.zeros(len(weights))
        free_gram = gram[np.ix_(is_free, is_free)]
        fitted[is_free] = np.linalg.lstsq(free_gram, moments[is_free], rcond=None)[0]
        negative = np.flatnonzero(fitted < 0)
        if len(negative) == 0:
            return fitted
        steps = weights[negative] / (weights[negative] - fitted[negative])
        weights = (weights + steps.min() * (fitted - weights)).clip(0)
        is_free = is_free & (np.arange(len(weights)) != negative[steps.argmin()])
