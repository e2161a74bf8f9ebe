"""A cell that resembles a number or a level is read rightly, is left as text, or stops the run."""

import re
import shlex

import pandas as pd
import pytest

import rankmi

pytestmark = pytest.mark.filterwarnings("ignore::rankmi.DataWarning")


@pytest.fixture
def cases(cases_folder):
    return cases_folder / "values"


@pytest.mark.parametrize(("name", "cell"), [("floor-1939.csv", "1939-"), ("pence.csv", "99p")])
def test_a_doubtful_suffix_stops_the_run_and_the_advice_works(cases, run, name, cell):
    refused = run("select", cases / name, "-k", 2, status=1)
    assert refused.stdout == "" and f"'{cell}'" in refused.stderr
    advice = re.search(r"missing with (.*), or drop", refused.stderr)[1]
    run("select", cases / name, "--min-overlap", 3, *shlex.split(advice))


@pytest.mark.parametrize(
    "cells",
    [
        ["1962-", "1950-", "1971-", "1980", "1990", "1985", "1999"],
        ["1", "2", "3", "4", "1-", "2-", "3-"],
        ["£1.20", "£2.50", "99 p"],
        ["52.0", "51.5", "50.5b"],
        ["5 kg", "7 kg", "3"],
        ["5", "7", "9", "3 usd", "4 eur"],
        ["4:44", "5:06", "6:10", "5"],
        ["4:44", "5:06", "6:10", "5:71"],
        ["0:45:10", "1:02:03", "1:30"],
        ["1 - Poor", "2", "3", "4", "5 - Good", "9 - Don't know"],
    ],
)
def test_a_cell_with_two_readings_stops_the_run(read_column, cells):
    with pytest.raises(rankmi.InputError, match="is not a number like the rest"):
        read_column(cells)
    assert read_column(cells, keep="x") == cells


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["12.50-", "3.00", "7.25"], [-12.5, 3, 7.25]),
        (["125-", "30-", "41-", "70"], [-125, -30, -41, 70]),
        (["12.-", "7.50", "3.-"], [12, 7.5, 3]),
        (["83137", "339108003p", "76177"], [83137, 339108003, 76177]),
        (["5 kg", "0", "0", "0.0", "7 kg"], [5, 0, 0, 0, 7]),
        (["4:44", "12:05", "", "75:00"], [284, 725, None, 4500]),
        (["36:10:00", "100:00:01", "2:00:00"], [130200, 360001, 7200]),
        (["59.87", "1:02.33", "1:10.5"], [59.87, 62.33, 70.5]),
    ],
)
def test_cells_with_one_reading_become_numbers(read_column, cells, expected):
    assert read_column(cells) == expected


@pytest.mark.parametrize(
    "cells",
    [
        ["45:55", "52:48", "50:50"],
        ["21:15", "21:9", "18:21", "21:7", "21:19"],
        ["9:00", "9:30", "10:00", "10:30"],
    ],
)
def test_ratios_and_timetables_stay_text(read_column, cells):
    assert read_column(cells) == cells


@pytest.mark.parametrize(
    ("name", "cells", "is_text"),
    [
        ("ID", ["3", "15", "15A", "22"], True),
        ("course_num", ["10", "20", "M10", "31"], True),
        ("weight", ["3", "15", "15A", "22"], False),
        ("family", [*map(str, range(1, 40)), "36A"], True),
        ("age", [*map(str, range(20, 60)), "36y"], False),
        ("class", ["5a", "5b", "6a", "7a"] * 2, True),
        ("lines", ["1", "2", "7", "4", "1, 5", "1, 2, 6", "4, 7"], True),
        ("race", ["5k"] * 5 + ["marathon"] * 2, True),
        ("style", ["1Story", "2Story"] * 5 + ["Split", "Loft", "1.5Fin", "Barn"], True),
        ("smoker", ["0", "1"] * 5 + ["refused", "unknown"], False),
    ],
)
def test_codes_and_categories_are_text_but_a_stray_among_measurements_stops(
    read, name, cells, is_text
):
    table = pd.DataFrame({"x": 1.5, name: cells}).to_csv(index=False)
    if is_text:
        assert read(table)[name].tolist() == cells
    else:
        with pytest.raises(rankmi.InputError, match="is not a number like the rest"):
            read(table)


def test_a_pace_is_a_duration_that_can_be_compared(cases):
    path = cases / "pace-mss.csv"
    seconds = pd.to_timedelta("0:" + pd.read_csv(path)["pace"]).dt.total_seconds()
    assert rankmi.read_table(path)["pace"].tolist() == seconds.tolist()
    fast = rankmi.read_table(path, where={"pace <": "5:00"})
    assert fast["pace"].tolist() == seconds[seconds < 300].tolist()


def test_times_of_day_keep_their_spelling_as_periods(read_column):
    assert read_column(["09:12", "09:12", "14:47"], time="x") == ["09:12", "09:12", "14:47"]


def test_a_bare_zero_fits_any_unit(cases):
    path = cases / "unit-and-bare-zero.csv"
    expected = pd.read_csv(path)["power"].str.removesuffix(" bhp").astype(float)
    assert rankmi.read_table(path)["power"].equals(expected)


def test_repeated_bands_are_text_and_the_note_gives_their_order(cases, document):
    result = document("select", cases / "bands-stop.csv")
    assert {"name": "schooling", "reason": "text"} in result["skipped"]
    advice = re.search(r"--order \S+(?=\.)", " ".join(result["warnings"]))[0]
    assert "9-11years,12years,13-15years,16years" in advice
    ordered = document("select", cases / "bands-stop.csv", *shlex.split(advice))
    assert "schooling" in [feature["name"] for feature in ordered["attributes"]]


def test_none_is_the_lowest_level_unless_declared_missing(cases):
    path = cases / "none-low-high.csv"
    written = pd.read_csv(path, keep_default_na=False)["pain"]
    for options in ({}, {"order": {"pain": ["Low", "Medium", "High"]}}):
        pain = rankmi.read_table(path, **options)["pain"]
        assert pain.cat.categories.tolist() == ["None", "Low", "Medium", "High"]
        assert pain.tolist() == written.tolist()
    for na_values in ("None", {"pain": "None"}):
        assert rankmi.read_table(path, na_values=na_values)["pain"].isna().equals(written == "None")


@pytest.mark.parametrize(
    ("levels", "options"),
    [(["Disagree", "Agree"], {}), (["Mild", "Severe"], {"order": {"x": ["Mild", "Severe"]}})],
)
def test_none_stops_the_run_on_a_scale_where_it_may_be_missing(read_column, levels, options):
    cells = ["None", *levels]
    with pytest.raises(rankmi.InputError, match="'None' may be a level or a missing value"):
        read_column(cells, **options)
    assert read_column(cells, na_values={"x": "None"}, **options) == [None, *levels]
    assert read_column(cells, order={"x": cells}) == cells
    assert read_column(cells, keep="x", **options) == cells


def test_a_basis_saved_with_none_as_missing_gives_the_same_scores(write, run, tmp_path):
    path = write("name,x,y\na,Mild,1\nb,None,4\nc,Severe,2\nd,Mild,7\ne,Severe,5\n")
    basis = tmp_path / "basis.json"
    directions = ["--lower-is-better", "x", "--higher-is-better", "y"]
    reading = ["--order", "x=Mild,Severe", "--na-values", "x=None", "--min-overlap", 2]
    first = run("rank", path, *directions, *reading, "--save", basis, "--format", "csv")
    second = run("rank", path, "--basis", basis, "--format", "csv")

    def get_scores(result):
        return [line.split(",")[:3] for line in result.stdout.splitlines()]

    assert get_scores(first) == get_scores(second)
