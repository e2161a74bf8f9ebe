import numpy as np
import pandas as pd
import polars
import pyarrow
import pytest

import rankmi

LEVELS = ["low", "mid", "high"]


@pytest.fixture
def table(related):
    large = pd.array([2**60 + i * 7 % 120 if i else None for i in range(120)], "Int64")
    size = pd.qcut(related["a"], 3, labels=LEVELS)
    return related.assign(large=large, size=size, name=[f"n{i}" for i in range(120)])


def as_polars(table):
    return polars.from_pandas(table).with_columns(
        polars.col("size").cast(str).cast(polars.Enum(LEVELS))
    )


@pytest.mark.parametrize(
    "convert", [as_polars, lambda t: as_polars(t).lazy(), pyarrow.Table.from_pandas]
)
def test_other_frames_keep_names_order_and_exactness(table, convert):
    assert rankmi.rank(convert(table)).to_dict() == rankmi.rank(table).to_dict()


def test_a_structured_array(related):
    table = related.assign(name=[f"n{i}" for i in range(120)])
    records = table.to_records(index=False, column_dtypes={"name": "S8"})
    assert rankmi.rank(records).to_dict() == rankmi.rank(table).to_dict()


def test_polars_in_measures_targets_and_estimators(table):
    other = as_polars(table)
    assert rankmi.rmi(other["size"], other["b"]) == rankmi.rmi(table["size"], table["b"])
    assert rankmi.select(other.drop("size"), 1, target=other["size"]).selected == ["a"]
    assert list(rankmi.CumulativeLink().fit(other[["b", "c"]], other["size"]).grades_) == LEVELS
    kept = [rankmi.RankMISelector(3).fit_transform(X) for X in (other, table)]
    assert np.array_equal(*kept)
