"""Non-negative least squares fits as closely as SciPy's."""

import numpy as np
import pytest
from scipy.optimize import nnls

from rankmi.core.nonnegative import solve_nonnegative_least_squares


def test_the_residual_equals_that_of_scipy():
    random = np.random.default_rng(0)
    for _ in range(200):
        n_predictors = random.integers(2, 15)
        X = random.normal(size=(30, n_predictors)) + 2 * random.normal(size=(30, 1))
        y = X @ random.normal(size=n_predictors) + random.normal(size=30)
        _, expected = nnls(X, y)
        repeated = np.column_stack([X, X[:, 0]])  # A duplicate must do no harm.
        weights = solve_nonnegative_least_squares(repeated, y)
        assert weights.min() >= 0
        assert np.linalg.norm(repeated @ weights - y) == pytest.approx(expected)
