"""Data frames and arrays from other libraries give the same results as pandas."""

import decimal

import answering
import numpy as np
import pandas as pd
import polars
import pyarrow
import pytest
from scipy import sparse

import rankmi

LEVELS = ["low", "mid", "high"]


class FrameSubclass(pd.DataFrame):
    @property
    def _constructor(self):
        return FrameSubclass


@pytest.fixture
def table(related):
    """The related features, and a column of every other supported dtype."""
    ranks = related["a"].rank().astype(int)
    return related.assign(
        large=pd.array([2**60 + i * 7 % 120 if i else None for i in range(120)], "Int64"),
        size=pd.qcut(related["a"], 3, labels=LEVELS),
        small=ranks.astype("uint8"),
        single=related["c"].astype("float32").mask(ranks < 9),
        flag=(related["d"] > 0).astype("boolean").mask(ranks > 110),
        lag=pd.to_timedelta(ranks % 50, "ns").mask(ranks == 7),
        price=[decimal.Decimal(int(n) % 17) / 4 for n in ranks],
        day=pd.date_range("2020-01-01", periods=120),
        tags=[[1, n] for n in range(120)],
        name=[f"n{i}" for i in range(120)],
        kind=pd.Categorical(["u", "v"] * 60),
    )


def as_polars(table):
    return polars.from_pandas(table).with_columns(
        polars.col("size").cast(str).cast(polars.Enum(LEVELS))
    )


def as_arrow(table):
    arrow = pyarrow.Table.from_pandas(table)
    if not hasattr(pyarrow, "string_view") or "name" not in table:
        return arrow
    index = arrow.schema.names.index("name")
    return arrow.set_column(
        index, "name", pyarrow.array(list(table["name"]), pyarrow.string_view())
    )


def with_arrow_types(table):
    arrow = as_arrow(table)
    columns = {name: pd.arrays.ArrowExtensionArray(arrow[name]) for name in table}
    return pd.DataFrame(columns, table.index)


INDEXED_CONVERTERS = [
    FrameSubclass,
    with_arrow_types,
    as_arrow,
    lambda table: as_arrow(table).to_batches()[0],
]
POLARS_CONVERTERS = [
    as_polars,
    lambda table: as_polars(table).lazy(),
    lambda table: as_polars(table).with_columns(polars.col("large").cast(polars.Int128)),
]


@pytest.mark.parametrize("convert", INDEXED_CONVERTERS + POLARS_CONVERTERS)
def test_every_dataframe_library_and_dtype_gives_the_same_result(table, convert):
    expected = answering.rank(table, None)
    assert len(expected.weights) == 13
    assert answering.rank(convert(table), None).to_dict() == expected.to_dict()
    scores = [rankmi.select(data, target="size").scores for data in (convert(table), table)]
    assert scores[0].equals(scores[1])


@pytest.mark.parametrize("convert", INDEXED_CONVERTERS)
def test_the_index_survives_conversion_from_other_libraries(table, related, convert):
    for indexed in (table.set_index("name"), related.sample(frac=1, random_state=0)):
        assert answering.rank(convert(indexed)).to_dict() == answering.rank(indexed).to_dict()
    framework = pd.DataFrame({"name": ["a", "b"], "direction": [1, -1]}).set_index("name")
    assert list(answering.rank(related, framework=convert(framework)).directions) == [1, -1]


def test_duplicate_column_names_are_numbered(related):
    table = pyarrow.table([related[name].to_numpy() for name in "abc"], names=["a", "b", "a"])
    assert set(rankmi.select(table).selected) == {"a", "b", "a (2)"}


@pytest.mark.parametrize("output", ["pandas", "polars"])
def test_the_selector_keeps_numeric_dtypes_when_the_input_has_text(related, output):
    table = polars.from_pandas(related.assign(name="n"))
    kept = rankmi.RankMISelector(2).set_output(transform=output).fit_transform(table)
    assert [str(dtype).lower() for dtype in kept.dtypes] == ["float64", "float64"]


def test_a_structured_array_ranks_like_its_dataframe(related):
    table = related.assign(name=[f"n{i}" for i in range(120)])
    records = table.to_records(index=False, column_dtypes={"name": "S8"})
    assert answering.rank(records).to_dict() == answering.rank(table).to_dict()


def test_polars_input_works_in_measures_targets_and_estimators(table):
    frame = as_polars(table)
    assert rankmi.rmi(frame["size"], frame["b"]) == rankmi.rmi(table["size"], table["b"])
    assert rankmi.select(frame.drop("size"), 1, target=frame["size"]).selected == ["a"]
    assert list(rankmi.CumulativeLink().fit(frame[["b", "c"]], frame["size"]).grades_) == LEVELS
    kept = [rankmi.RankMISelector(3).fit_transform(X) for X in (frame, table)]
    assert np.array_equal(*kept)


@pytest.mark.parametrize("sparse_type", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
def test_a_sparse_matrix_gives_the_same_selection_as_the_dense_array(sparse_type):
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.gamma(0.5, size=(300, 1)) * np.linspace(0.2, 2, 8))
    found, expected = (rankmi.select(data, 3) for data in (sparse_type(counts), counts))
    assert found.selected == expected.selected and found.scores.equals(expected.scores)
    assert not found.missing.any()
    kept = rankmi.RankMISelector(3).fit_transform(sparse_type(counts))
    assert sparse.issparse(kept)
    assert kept.toarray().tolist() == counts[:, sorted(expected.selected)].tolist()


def test_a_sparse_matrix_over_the_cell_limit_is_refused():
    huge = sparse.csc_array((1_000_000, 50_000))
    for function in (rankmi.select, rankmi.RankMISelector().fit):
        with pytest.raises(rankmi.InputError, match="limit of 1,000,000,000 cells"):
            function(huge)
