"""Compact ranks hold exactly what the expanded ones do."""

import numpy as np
import pytest
from scipy import stats

from rankmi.core import compact
from rankmi.core.compact import compress, expand, take_codes
from rankmi.core.compact_matrix import build_matrix, compute_row_lengths
from rankmi.core.encoding import array_to_sortable, encode_ranks, take_rows
from rankmi.core.percentiles import compute_centred_percentiles


@pytest.fixture(params=range(8))
def values(request, monkeypatch):
    """Columns (n_features, n_rows) that mostly hold a low, middle, high or missing value."""
    monkeypatch.setattr(compact, "_CELLS_PER_BLOCK", 100)
    rng = np.random.default_rng(request.param)
    values = rng.normal(size=(30, rng.integers(2, 60))).round(1)
    values[rng.random(values.shape) < 0.1] = np.nan
    is_common = rng.random(values.shape) < rng.choice([0, 0.5, 0.9, 1], size=(30, 1))
    return np.where(is_common, rng.choice([-9, 0, 9, np.nan], size=(30, 1)), values)


def to_compact(values):
    blocks = (list(map(array_to_sortable, block)) for block in np.array_split(values, 4))
    return compress(encode_ranks(block, values.shape[1]) for block in blocks)


def assert_ranks_of(values, columns):
    ranked = expand(columns)
    for index, column in enumerate(values):
        is_valid = ~np.isnan(column)
        n_levels = len(set(column[is_valid]))
        codes = np.full(len(column), n_levels)
        codes[is_valid] = stats.rankdata(column[is_valid], "dense") - 1
        assert ranked.codes[index].tolist() == codes.tolist()
        assert sorted(ranked.order[index]) == list(range(len(column)))
        assert codes[ranked.order[index]].tolist() == sorted(codes)
        assert (ranked.n_levels[index], ranked.n_valid[index]) == (n_levels, is_valid.sum())
        assert columns.is_valid(index).tolist() == is_valid.tolist()


def test_expanding_gives_the_dense_ranks_of_any_columns_and_rows(values):
    columns = to_compact(values)
    for taken in (slice(None), slice(-1, None), [7, 2, 7], np.arange(30) % 3 == 0, []):
        assert_ranks_of(values[taken], columns.take(taken))
    rows = np.random.default_rng(0).permutation(values.shape[1])[::2]
    assert_ranks_of(values[:, rows], take_rows(columns, rows))
    features = np.array([4, 1])
    assert np.array_equal(take_codes(columns, features, 5), expand(columns).codes[features, :5])


def test_a_value_that_fills_over_half_of_a_column_is_not_stored():
    values = np.array([[0, 0, 0, 1, 2], [1, 0, -1, 0, 0], [np.nan, 3, np.nan, 4, np.nan]] * 2)
    assert np.diff(to_compact(values).starts).tolist() == [2] * 6


def test_a_compact_matrix_acts_as_the_array_does(values):
    columns = to_compact(values)
    matrix = build_matrix(columns, compute_centred_percentiles)
    array = compute_centred_percentiles(expand(columns))
    vector = np.random.default_rng(0).normal(size=values.shape[1])
    np.testing.assert_allclose(matrix @ vector, array @ vector, atol=1e-12)
    np.testing.assert_allclose(
        compute_row_lengths(matrix), np.linalg.norm(array, axis=1), atol=1e-12
    )
    assert np.array_equal(matrix[3], array[3])
    assert np.array_equal(matrix[[5, 0]], array[[5, 0]])
