"""Ordered levels, durations, decimals and labels in frames, Parquet and JSON."""

import decimal

import dask
import dask.dataframe
import numpy as np
import pandas as pd
import polars
import pyarrow
import pytest

import rankmi

pytestmark = pytest.mark.filterwarnings("ignore::rankmi.DataWarning")

TOWNS = [f"town {letter}" for letter in "lkjihgfedcba"]
TABLE = pd.DataFrame({"a": np.arange(12) ** 2, "b": np.arange(12) % 5 + 0.5}, index=TOWNS)
GRADES = [3] * 4 + [1] * 4 + [2] * 4


@pytest.fixture(autouse=True)
def _one_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


def save_grades(path, levels):
    TABLE.assign(grade=pd.Categorical(GRADES, levels, ordered=True)).to_parquet(path)
    return path


def rank_labels(data, column):
    """Return the row labels from the highest value of the column to the lowest."""
    weights = {column: 1_000, "b": 1}
    ranking = rankmi.rank(data, columns=[column, "b"], higher_is_better="*", weight=weights)
    return list(ranking.to_frame()["id"])


def test_parquet_does_not_record_the_order_of_numeric_levels(tmp_path):
    rising = save_grades(tmp_path / "rising.parquet", [1, 2, 3])
    falling = save_grades(tmp_path / "falling.parquet", [3, 2, 1])
    assert rising.read_bytes() == falling.read_bytes()


def test_ordered_numeric_levels_stop_until_their_order_is_given(tmp_path, run):
    path = save_grades(tmp_path / "t.parquet", [3, 1, 2])
    advice = run("select", path, status=1).stderr
    assert "--order grade=1,2,3" in advice and "--keep grade" in advice
    run("select", path, "--order", "grade=3,1,2")
    grades = rankmi.read_table(path, order={"grade": [3, 1, 2]})["grade"]
    assert grades.cat.codes.tolist() == [0] * 4 + [1] * 4 + [2] * 4
    assert rankmi.read_table(path, keep="grade")["grade"].tolist() == GRADES
    assert "grade" not in rankmi.read_table(path, exclude="grade")


def test_ordered_numeric_levels_keep_their_order_in_arrow():
    frame = TABLE.assign(grade=pd.Categorical(GRADES, [3, 1, 2], ordered=True))
    assert set(rank_labels(pyarrow.table(frame), "grade")[:4]) == set(TOWNS[8:])


@pytest.mark.parametrize("unit", ["s", "ms", "us"])
@pytest.mark.parametrize("container", ["pandas", "arrow", "arrow dtype", "parquet", "polars"])
def test_long_durations_keep_their_order(tmp_path, unit, container):
    centuries = (np.arange(12) * 36_500).astype("m8[D]").astype(f"m8[{unit}]")
    data = TABLE.assign(age=centuries).rename_axis("town").reset_index()
    if container == "parquet":
        data.to_parquet(tmp_path / "t.parquet")
        data = tmp_path / "t.parquet"
    elif container == "polars":
        data = polars.from_pandas(data)
    elif container == "arrow":
        data = pyarrow.table(data)
    elif container == "arrow dtype":
        data = pyarrow.table(data).to_pandas(types_mapper=pd.ArrowDtype)
    assert rank_labels(data, "age") == TOWNS[::-1]


@pytest.mark.parametrize("index_name", [None, "town"])
def test_dask_frames_and_their_parquet_files_keep_their_labels(tmp_path, index_name):
    frame = dask.dataframe.from_pandas(TABLE.rename_axis(index_name), npartitions=12, sort=False)
    frame.to_parquet(tmp_path / "parts")
    for data in (frame, tmp_path / "parts"):
        assert rank_labels(data, "a") == TOWNS[::-1]
    assert rankmi.read_table(tmp_path / "parts").iloc[:, 0].tolist() == TOWNS
    assert rankmi.rmi(frame["a"], frame["b"]) == rankmi.rmi(TABLE["a"], TABLE["b"])


@pytest.mark.parametrize(
    "index",
    [
        pd.Index([*range(1, 23, 2), 9999], name="firm"),
        [f"1.{number}" for number in range(1, 13)],  # The labels 1.1 and 1.10 differ.
    ],
)
def test_a_saved_index_of_numbers_is_the_label_and_no_feature(tmp_path, index):
    table = TABLE.set_axis(index)
    dask.dataframe.from_pandas(table, npartitions=3, sort=False).to_parquet(tmp_path)
    ranking = rankmi.rank(tmp_path, higher_is_better="*", k="all")
    assert set(ranking.weights.index) == {"a", "b"}
    assert rank_labels(tmp_path, "a") == list(map(str, index))[::-1]


def test_a_saved_index_is_a_feature_if_named_and_no_label_if_excluded(tmp_path):
    path = tmp_path / "t.parquet"
    TABLE.set_axis(pd.Index(np.arange(12) ** 3, name="size")).to_parquet(path)
    named = rankmi.rank(path, higher_is_better=["size", "a", "b"], k="all")
    assert set(named.weights.index) == {"size", "a", "b"}
    excluded = rankmi.rank(path, higher_is_better="*", exclude="size")
    assert excluded.to_frame()["id"].isna().all()


def test_a_saved_index_is_no_feature_of_stacked_files(tmp_path):
    paths = [tmp_path / "north.parquet", tmp_path / "south.parquet"]
    for start, path in enumerate(paths):
        TABLE.set_axis(pd.Index(np.arange(12) ** 3 * 2 + start, name="firm")).to_parquet(path)
    assert set(rankmi.rank(paths, higher_is_better="*", k="all").weights.index) == {"a", "b"}


def test_a_partition_keeps_the_leading_zeros_of_its_labels(tmp_path):
    codes = [f"{number:03}" for number in range(12)]
    TABLE.assign(code=codes).to_parquet(tmp_path, partition_cols=["code"], index=False)
    assert rankmi.read_table(tmp_path, id="code")["code"].tolist() == codes


def test_decimals_and_categories_in_parquet_are_read_as_in_csv(tmp_path):
    prices = [decimal.Decimal(text) for text in ["1.250", "-999", "2.5", "7"] * 3]
    sizes = pd.Categorical(["low", "high", "medium"] * 4)
    exact = [decimal.Decimal(10**20 + number) for number in range(12)]
    TABLE.assign(price=prices, size=sizes, exact=exact).to_parquet(tmp_path / "t.parquet")
    table = rankmi.read_table(tmp_path / "t.parquet", na_values=-999)
    assert table["price"].fillna(0).tolist() == [1.25, 0, 2.5, 7] * 3
    assert table["size"].cat.codes.tolist() == [0, 2, 1] * 4
    assert table["exact"].tolist() == exact


@pytest.mark.parametrize("template", ["[{0}, {0}]", "{0}\n{0}\n"])
def test_a_repeated_json_key_stops(read, template):
    with pytest.raises(rankmi.InputError, match="the key 'x' 2 times"):
        read(template.format('{"name": "a", "x": 1, "x": 2}'))


@pytest.mark.parametrize("orient", ["columns", "index", "split", "table"])
def test_json_that_is_not_a_list_of_records_stops(read, orient):
    with pytest.raises(rankmi.InputError, match="not a list of records"):
        read(TABLE.to_json(orient=orient))


@pytest.mark.parametrize("preamble", ["// exported", "# exported", "/* two\nlines */", "```json"])
@pytest.mark.parametrize("layout", [{}, {"indent": 2}, {"lines": True}])
def test_json_below_a_comment_is_not_read_as_csv(read, preamble, layout):
    with pytest.raises(rankmi.InputError, match="JSON allows no comments"):
        read(f"{preamble}\n{TABLE.to_json(orient='records', **layout)}")
