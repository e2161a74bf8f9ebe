"""Reading tables as they are downloaded: long or transposed, with suffixes, flags and scales."""

import io

import answering
import numpy as np
import pandas as pd
import pytest

import rankmi
from rankmi.io import limits

PIVOT = {"pivot": "indicator", "values": "value"}


@pytest.fixture
def read(write):
    return lambda content, **options: rankmi.read_table(write(content), **options)


@pytest.fixture
def read_column(read):
    """Read a file with these cells in one column, and return its values, with None if missing."""

    def values(cells):
        rows = "".join(f"r{i};{cell};{i * 7 % 5}\n" for i, cell in enumerate(cells))
        return [None if pd.isna(v) else v for v in read("id;x;y\n" + rows)["x"]]

    return values


@pytest.fixture
def wide(related):
    return related.head(30).round(3).assign(land=[f"L{i:02}" for i in range(30)])


@pytest.fixture
def long(wide):
    return wide.melt("land", var_name="indicator")


@pytest.mark.parametrize("csv_format", [{}, {"sep": ";", "decimal": ","}])
def test_pivot_gives_the_same_table_as_pandas(read, long, csv_format):
    long = long.sample(frac=0.9, random_state=0)
    expected = long.pivot(index="land", columns="indicator", values="value").rename_axis(
        columns=None
    )
    found = read(long.to_csv(index=False, **csv_format), **PIVOT).set_index("land")
    pd.testing.assert_frame_equal(found, expected, check_like=True)


def test_each_pivoted_column_has_its_own_unit_and_line_numbers(read):
    lines = "".join(f'c{i},pay,"${i},000.50"\nc{i},tax,{i}%\n' for i in range(1, 12))
    table = read("c,indicator,value\n" + lines, **PIVOT)
    assert (table["pay"][1], table["tax"][1]) == (2000.5, 2)
    with pytest.raises(rankmi.InputError, match="line 7, column 'tax', 'low'"):
        read("c,indicator,value\n" + lines.replace(",3%", ",low"), **PIVOT)


def test_pivot_takes_the_last_non_missing_of_several_value_columns(read):
    text = "c,indicator,2019,2020\nx,a,1.125,..\nx,b,2,3\ny,a,,\ny,b,$5,\n"
    table = read(text, pivot="indicator", values="20*").set_index("c")
    assert table.fillna(-1).to_numpy().tolist() == [[1.125, 3], [-1, 5]]


def test_two_lines_for_one_pivoted_cell_need_a_filter_or_a_period(read, long):
    text = pd.concat([long.assign(sex="all"), long.assign(sex="men")]).to_csv(index=False)
    with pytest.raises(rankmi.InputError, match="Lines 2 and 182 .*where={'sex': 'all'}"):
        read(text, **PIVOT)
    assert read(text, **PIVOT, where={"sex": "men"}).shape == (30, 7)
    assert read(text, **PIVOT, time="sex").shape == (60, 8)


def test_a_pivot_past_the_cell_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 5_000)
    with pytest.raises(rankmi.InputError, match="5,000 cells"):
        read("c,indicator,value\n" + "".join(f"c{i},i{i},1\n" for i in range(100)), **PIVOT)


def test_the_error_for_a_long_table_gives_pivot_options_that_work(write, long, run, document):
    path = write(long.to_csv(index=False))
    stderr = run("rank", path, status=1).stderr
    options = stderr.split(". Use ")[1].split(" to give")[0].split()
    assert len(document("select", path, *options)["attributes"]) == 6


def test_transpose_reads_the_files_rows_as_columns(read, wide):
    genes = wide.set_index("land").T.rename_axis("land").assign(note="a gene")
    pd.testing.assert_frame_equal(read(genes.to_csv(), transpose=True), wide, check_like=True)
    assert (
        len(read(genes.to_csv(), transpose=True, drop_rows=["L03"], where_not={"land": "x"}).T) == 6
    )


@pytest.mark.parametrize("cells", ["B3:C5", "b3:c", "$B$3:$C$5"])
def test_the_cells_option_reads_a_spreadsheet_range(read, cells):
    assert read("w,1,2,3\n\n,p,q,z\n,1,2,x\n,3,4,y\n", cells=cells).to_dict("list") == {
        "p": [1, 3],
        "q": [2, 4],
    }


def test_numbers_above_the_header_suggest_a_range_and_a_bad_range_is_refused(read):
    with pytest.raises(rankmi.InputError, match="cells='A3:'"):
        read("Weight,0.5,0.3\n\nn,a,b\nx,1,2\ny,2,1\n")
    for cells in ("C3:A5", "A9:B2", "first", ""):
        with pytest.raises(rankmi.InputError, match="range"):
            read("a,b\n1,2\n", cells=cells)


def test_where_not_and_drop_rows_leave_rows_out_and_report_unmatched_values(read, write, wide):
    text = wide.to_csv(index=False)
    assert list(read(text, where_not={"land": ["l00", "L02"]}).index[:2]) == [1, 3]
    listing = write("L01\r\n\r\nWrold\r\n", "drop.txt")
    for options in ({"drop_rows": listing}, {"where_not": {"land": ["L01", "Wrold"]}}):
        with pytest.raises(rankmi.InputError, match="No row has 'Wrold' in column 'land'"):
            read(text, **options)
        assert len(read(text, **options, no_tidy=True)) == 29
    assert len(read(text, where={"land": ["L01", "L02"]}, where_not={"land": "L05"})) == 2


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.30B", "900M", "12.5k", "7", "2T"], [1.3e9, 9e8, 12_500, 7, 2e12]),
        (["$1.30B", "-$900M"], [1.3e9, -9e8]),
        (["1.30 B", "900 M"], [1.3e9, 9e8]),
        (["300 K", "280 K"], [300, 280]),
        (["52.0 b", ": c", "51.5 ", "50.5 ep"], [52, None, 51.5, 50.5]),
        (["30 s", "2 d"], ["30 s", "2 d"]),
        (["Dislike 1", "2", "4", "Like 5", ""], [1, 2, 4, 5, None]),
        (["1 - Poor", "2 - Fair", "3 (good)"], [1, 2, 3]),
        (["Room 1", "Room 5", "3"], ["Room 1", "Room 5", "3"]),
        (["about 1", "2"], ["about 1", "2"]),
        (["1:02:03", "0:00:30.5", ""], [3723, 30.5, None]),
        (["1:02:03", "59:30"], [3723, 3570]),
        (["Y", "N", "P", "Y"], ["Y", "N", "P", "Y"]),
    ],
)
def test_suffixes_flags_scale_labels_and_durations_are_parsed(read_column, cells, expected):
    assert read_column(cells) == expected


def test_all_unreadable_cells_are_reported_in_one_error(read):
    rows = "".join(f"r{i},{i * 13},{i * 17}\n" for i in range(40))
    with pytest.raises(
        rankmi.InputError, match="'a', 'x'.*'y' in line 43.*line 44, column 'b', 'z'"
    ):
        read("n,a,b\n" + rows + "p,x,1\nq,y,2\nr,3,z\n")


def test_one_order_with_a_glob_covers_all_questions_of_a_survey(write, related, run, document):
    levels = ["Not at all", "A little", "Much", "Wholly"]
    survey = related.apply(pd.qcut, q=4, labels=levels).add_prefix("q_")
    path = write(survey.assign(q_name=[f"p{i}" for i in range(120)]).to_csv(index=False))
    order = f"q_*={','.join(levels)}"
    assert "--order" in run("select", path, status=1).stderr
    scores = [
        feature["score"] for feature in document("select", path, "--order", order)["attributes"]
    ]
    assert scores == list(rankmi.select(survey).scores)


def test_weights_and_directions_accept_globs(related):
    table = related.set_axis(["in_a", "in_b", "in_c", "out_d", "x", "y"], axis=1)
    ranking = answering.rank(
        table, weight={"in_a": 2, "*": 1}, higher_is_better="in_*", lower_is_better="in_b"
    )
    assert list(ranking.weights) == pytest.approx([2 / 7] + [1 / 7] * 5)
    assert list(ranking.directions[["in_a", "in_b", "in_c"]]) == [1, -1, 1]


def test_json_lines_and_partitioned_parquet_are_read(read, wide, tmp_path):
    wide.loc[3, "a"] = np.nan
    pd.testing.assert_frame_equal(read(wide.to_json(orient="records", lines=True)), wide)
    with pytest.raises(rankmi.InputError, match="Line 2 is not"):
        read('{"a": 1}\n{"a": ')
    wide.assign(part=np.arange(30) // 15).to_parquet(tmp_path / "parts", partition_cols=["part"])
    assert (
        rankmi.read_table(tmp_path / "parts", where={"part": 1})["b"].tolist()
        == wide["b"][15:].tolist()
    )


def test_open_text_and_binary_files_are_read(wide):
    text = wide.assign(land="é" + wide["land"]).to_csv(index=False)
    for file in (io.StringIO(text), io.BytesIO(text.encode())):
        assert (
            rankmi.rank(file, higher_is_better="a").to_frame()["id"].sort_values().iloc[0] == "éL00"
        )
