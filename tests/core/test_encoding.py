"""Ranks and percentiles against pandas' and scipy's, for every kind and length of column."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata

from rankmi.core.encoding import encode_ranks, take_rows, to_sortable
from rankmi.core.percentiles import compute_percentiles
from rankmi.core.ties import argsort_descending, rank_scores


def columns_of_every_kind(rows):
    random = np.random.default_rng(rows)
    normal = random.normal(size=rows)
    levels = random.integers(0, 5, rows)
    whole = pd.DataFrame(
        {
            "floats": normal,
            "last bits": 1 + random.permutation(rows) * 2.0**-52,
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
    gappy = whole.drop(columns=["huge", "flags"]).mask(random.random((rows, 9)) < 0.2)
    return whole.join(gappy.add_prefix("gappy "))


def ranked(table):
    return encode_ranks([to_sortable(table[name]) for name in table], len(table))


def percentiles_by_pandas(table):
    table = table.astype({"gappy nullable": float})  # pandas 2.2 gives its gaps a rank
    return (table.apply(lambda column: column.rank()).astype(float) - 0.5) / table.count()


@pytest.mark.parametrize("rows", [40, 700])
def test_percentiles_match_pandas_ranks_for_every_dtype(rows):
    table = columns_of_every_kind(rows)
    columns = ranked(table)
    np.testing.assert_allclose(compute_percentiles(columns).T, percentiles_by_pandas(table))
    assert columns.levels.tolist() == table.nunique().tolist()
    assert columns.filled.tolist() == table.count().tolist()
    for codes, order in zip(columns.codes.astype(int), columns.order, strict=True):
        assert sorted(order) == list(range(rows)) and (np.diff(codes[order]) >= 0).all()


def test_a_subset_of_rows_is_ranked_again():
    table = columns_of_every_kind(90)
    rows = np.arange(1, 90, 3)
    found = compute_percentiles(take_rows(ranked(table), rows))
    np.testing.assert_allclose(found.T, percentiles_by_pandas(table.iloc[rows]))


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_text_is_not_sortable(dtype):
    assert to_sortable(pd.Series(["b", "a"], dtype=dtype)) is None


def test_scores_that_differ_only_by_rounding_error_are_tied():
    scores = np.array([0.3, np.nan, 0.1 + 0.2, -0.5, 0.9, 0.3 + 1e-9])
    assert argsort_descending(scores).tolist() == [4, 5, 0, 2, 3, 1]
    expected = rankdata(-scores.round(11), "min", nan_policy="omit")
    np.testing.assert_array_equal(rank_scores(scores), expected)
