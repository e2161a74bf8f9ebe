"""Ranks and percentiles match those of pandas and scipy, for every dtype and column length."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata

from rankmi.core.encoding import encode_ranks, take_rows, to_sortable
from rankmi.core.percentiles import compute_percentiles
from rankmi.core.ties import argsort_descending, rank_scores


def make_table_of_every_dtype(n_rows):
    """Return columns for each route of the encoder, with and without missing values."""
    random = np.random.default_rng(n_rows)
    normal = random.normal(size=n_rows)
    levels = random.integers(0, 5, n_rows)
    complete = pd.DataFrame(
        {
            "floats": normal,
            "rounded": normal.round(2),
            "finely rounded": (normal * 0.3).round(4),
            "single precision": normal.round(2).astype(np.float32),
            "counts": (1000 * normal).astype(np.int16),
            "nullable counts": pd.array(levels * 1000 + 1, "Int64"),
            "rare zero": pd.array((levels * 1000) * (np.arange(n_rows) != 30), "Int32"),
            "last bits": 1 + random.permutation(n_rows) * 2.0**-52,
            "zeros": np.array([-0.0, 0.0, -1e-300, np.inf, -np.inf])[levels],
            "answers": levels - 2,
            "halves": levels / 2,
            "wide": levels * 128,
            "huge": 2**62 + levels,
            "flags": normal > 0,
            "nullable": pd.array(levels, "Int64"),
            "objects": pd.Series([2**70 + int(n) for n in levels], dtype=object),
            "grades": pd.Categorical.from_codes(levels, list("edcba"), ordered=True),
        }
    )
    incomplete = complete.drop(columns=["huge", "flags"])
    incomplete = incomplete.mask(random.random(incomplete.shape) < 0.2)
    incomplete["rounded"] *= -1  # This may also set the sign bit of NaN.
    return complete.join(incomplete.add_prefix("incomplete "))


def encode_table(table):
    return encode_ranks([to_sortable(table[name]) for name in table], len(table))


def percentiles_by_pandas(table):
    # pandas 2.2 gives a rank to the missing values of a nullable column.
    table = table.astype(
        dict.fromkeys(table.select_dtypes(["Int64", "Int32"]), float) | {"huge": object}
    )
    return (table.apply(lambda column: column.rank()).astype(float) - 0.5) / table.count()


@pytest.mark.parametrize("n_rows", [40, 700, 2_500, 70_000])
def test_percentiles_match_pandas_ranks_for_every_dtype(n_rows):
    table = make_table_of_every_dtype(n_rows)
    columns = encode_table(table)
    np.testing.assert_allclose(compute_percentiles(columns).T, percentiles_by_pandas(table))
    assert columns.n_levels.tolist() == table.nunique().tolist()
    assert columns.n_valid.tolist() == table.count().tolist()
    for codes, order in zip(columns.codes.astype(int), columns.order, strict=True):
        assert sorted(order) == list(range(n_rows)) and (np.diff(codes[order]) >= 0).all()


def test_a_column_with_more_values_than_the_small_hash_table_holds():
    values = np.random.default_rng(0).integers(-20_000, 20_000, 200_000) / 8
    columns = encode_ranks([to_sortable(values)], len(values))
    assert np.array_equal(columns.codes[0], rankdata(values, "dense") - 1)
    assert np.array_equal(values[columns.order[0]], np.sort(values))


@pytest.mark.parametrize("step", [3, 30])
def test_a_subset_of_rows_is_ranked_again(step):
    table = make_table_of_every_dtype(900)
    rows = np.arange(899, 0, -step)
    percentiles = compute_percentiles(take_rows(encode_table(table), rows))
    np.testing.assert_allclose(percentiles.T, percentiles_by_pandas(table.iloc[rows]))


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_text_is_not_sortable(dtype):
    assert to_sortable(pd.Series(["b", "a"], dtype=dtype)) is None


def test_scores_that_differ_only_by_rounding_error_are_tied():
    scores = np.array([0.3, np.nan, 0.1 + 0.2, -0.5, 0.9, 0.3 + 1e-9])
    assert argsort_descending(scores).tolist() == [4, 5, 0, 2, 3, 1]
    expected = rankdata(-scores.round(11), "min", nan_policy="omit")
    np.testing.assert_array_equal(rank_scores(scores), expected)
