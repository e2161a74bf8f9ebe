"""The draws for missing values, against distributions that are known."""

import itertools

import numpy as np
import pytest

from rankmi.ranking.scoring.imputation import generate_imputations


def draw_tables(values, count):
    imputations = generate_imputations(values, np.random.default_rng(0))
    return np.array([one.apply(values) for one in itertools.islice(imputations, count)])


def test_draws_follow_the_conditional_normal_distribution():
    covariance = np.array([[1, 0.6, -0.6], [0.6, 1, -0.8], [-0.6, -0.8, 1]])
    values = np.random.default_rng(1).multivariate_normal([0, 0, 0], covariance, 2_000).T
    values[:, 0] = 1, np.nan, np.nan
    draws = draw_tables(values, 600)[:, 1:, 0]
    expected = covariance[1:, 1:] - np.outer(covariance[0, 1:], covariance[0, 1:])
    np.testing.assert_allclose(draws.mean(axis=0), covariance[0, 1:], atol=0.12)
    np.testing.assert_allclose(np.cov(draws.T), expected, atol=0.12)


def test_a_row_that_lacks_a_whole_block_of_columns_is_imputed_from_the_others():
    rng = np.random.default_rng(2)
    complete = rng.normal(size=300) + 0.5 * rng.normal(size=(64, 300))
    values = complete.copy()
    values[:32, :40] = np.nan
    imputed = draw_tables(values, 10)[:, :32, :40].mean(axis=(0, 1))
    assert np.corrcoef(imputed, complete[:32, :40].mean(axis=0))[0, 1] > 0.9


@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (3, 2), (40, 4), (6, 50)])
@pytest.mark.parametrize("missing_share", [0, 0.4, 1])
def test_only_missing_cells_change_and_they_take_values_of_their_column(shape, missing_share):
    rng = np.random.default_rng(3)
    values = rng.choice([0, 1, 2.5, np.inf], shape) + 10 * np.arange(shape[0])[:, None]
    values[rng.random(shape) < missing_share] = np.nan
    has_value = ~np.isnan(values)
    is_fillable = has_value.any(axis=0) & has_value.any(axis=1, keepdims=True)
    for filled in draw_tables(values, 3):
        np.testing.assert_array_equal(filled[has_value], values[has_value])
        np.testing.assert_array_equal(~np.isnan(filled), is_fillable)
        for column, original in zip(filled, values, strict=True):
            assert np.isin(column[~np.isnan(column)], original).all()
