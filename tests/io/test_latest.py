"""The `latest` option: one row for each label, with each column's most recent value."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest

import rankmi

PANEL = """town,year,pay,jobs
Ash,2021,,60
Ash,2019,10,50
Ash,2020,11,55
Birch,2019,20,
Birch,2021,,
Elm,2021,30,70
"""
LATEST = {"time": "year", "latest": True}
BETTER = {"higher_is_better": ["pay", "jobs"]}


def make_panel(seed, n_towns=30):
    rng = np.random.default_rng(seed)
    towns = [f"town {n}" for n in range(n_towns)]
    panel = pd.MultiIndex.from_product([towns, range(2018, 2022)], names=["town", "year"])
    level = rng.normal(size=(len(panel), 1))
    values = (level + rng.normal(size=(len(panel), 3)) / 2 + 9).round(4)
    frame = pd.DataFrame(values, panel, list("abc")).mask(rng.random(values.shape) < 0.3)
    frame["grade"] = np.digitize(level[:, 0], [-0.5, 0.5]) + 1
    return frame.sample(frac=0.9, random_state=seed).reset_index()


def take_latest(panel):
    latest = panel.sort_values("year").groupby("town").last()
    return latest.loc[panel["town"].unique()].drop(columns="year").reset_index()


@pytest.mark.parametrize("seed", range(5))
def test_the_values_are_those_that_pandas_gives(write, seed):
    panel = make_panel(seed)
    found = rankmi.read_table(write(panel.to_csv(index=False)), **LATEST, where={"year<": 2021})
    expected = take_latest(panel[panel["year"] < 2021])
    found = found.drop(columns="year").reset_index(drop=True)
    pd.testing.assert_frame_equal(found, expected, check_dtype=False)


def test_the_note_and_the_period_column_say_how_old_the_values_are(noted):
    table, notes = noted(PANEL, **LATEST)
    assert table.fillna(-1).to_numpy().tolist() == [
        ["Ash", 2021, 11, 60],
        ["Birch", 2019, 20, -1],
        ["Elm", 2021, 30, 70],
    ]
    assert table.index.tolist() == [0, 3, 5]
    assert "2019 to 2021 for 'pay'; 2021 for 'jobs'." in notes


def test_a_missing_value_code_is_not_the_most_recent_value(noted):
    table, _ = noted(PANEL.replace("Ash,2021,,", "Ash,2021,-999,"), **LATEST)
    assert table["pay"].tolist() == [11, 20, 30]


def test_text_periods_go_by_time_and_columns_keep_their_types(noted):
    text = "town,wave,code,size,mood\nAsh,Wave 10,007,1,\nAsh,Wave 9,007,2,high\n"
    text += "Elm,Wave 9,012,3,high\nElm,Wave 10,012,4,low\n"
    options = {"time": "wave", "order": {"mood": ["low", "high"]}}
    table, _ = noted(text, **options, latest=True)
    assert table[["size", "mood"]].to_numpy().tolist() == [[1, "high"], [4, "low"]]
    assert table.dtypes.equals(noted(text, **options)[0].dtypes)


def test_a_numeric_code_may_be_the_label(write):
    panel = make_panel(0)
    coded = panel.assign(town=panel["town"].str[5:].astype(int) + 1)
    path = write(coded.rename(columns={"town": "town_id"}).to_csv(index=False))
    assert len(rankmi.read_table(path, **LATEST)) == 30


@pytest.mark.parametrize("cut", ["rows", "columns", "years"])
def test_several_files_give_the_values_of_one(write, cut):
    panel = make_panel(1)
    pieces = {
        "rows": [panel[:50], panel[50:]],
        "columns": [panel[["town", "year", "a"]], panel.drop(columns="a")],
        "years": [piece.drop(columns="year") for _, piece in panel.groupby("year")],
    }[cut]
    paths = [write(piece.to_csv(index=False), f"{2018 + n}.csv") for n, piece in enumerate(pieces)]
    found = rankmi.read_table(paths[::-1], time="file" if cut == "years" else "year", latest=True)
    expected = take_latest(panel).set_index("town")
    found = found.set_index("town")[expected.columns]
    pd.testing.assert_frame_equal(
        found, expected, check_dtype=False, check_like=True, check_index_type=False
    )


@pytest.mark.parametrize(
    "command",
    [
        "select --exclude grade",
        "groups --exclude grade",
        "matrix",
        "rank --higher-is-better a",
        "rank --framework framework.csv",
        "rank --basis basis.json",
        "explain --higher-is-better a --row 'town 3'",
        "audit --framework framework.csv",
    ],
)
def test_a_command_gives_the_result_of_a_file_of_the_latest_values(
    write, document, tmp_path, monkeypatch, command
):
    def strip_origin(value):
        if isinstance(value, list):
            return list(map(strip_origin, value))
        if not isinstance(value, dict):
            return value
        origin = {"provenance", "warnings", "skipped", "row"}
        return {key: strip_origin(item) for key, item in value.items() if key not in origin}

    monkeypatch.chdir(tmp_path)
    panel = make_panel(2)
    write(panel.to_csv(index=False), "panel.csv")
    write(take_latest(panel).to_csv(index=False), "clean.csv")
    write("name,direction\na,higher\nb,higher\nc,higher\n", "framework.csv")
    rankmi.rank("clean.csv", framework="framework.csv").save("basis.json")

    name, *options = shlex.split(command + " --format json")
    found = document(name, "panel.csv", "--time", "year", "--latest", *options)
    assert strip_origin(found) == strip_origin(document(name, "clean.csv", *options))
    assert "most recent value" in str(found["warnings"])


def test_a_report_and_a_model_use_the_latest_values(write, page):
    panel = make_panel(3)
    path = write(panel.to_csv(index=False))
    text = re.sub(r"<[^>]*>", "", page(write(PANEL, "towns.csv"), **LATEST, **BETTER))
    assert "date from 2019 to 2021 for pay; 2021 for jobs." in " ".join(text.split())
    assert "most recent value" not in page(write(PANEL, "towns.csv"), time="year", **BETTER)
    clean = take_latest(panel)
    found = rankmi.fit(path, "grade", **LATEST).predict(clean)
    pd.testing.assert_series_equal(found, rankmi.fit(clean, "grade").predict(clean))


def test_a_workbook_that_also_holds_the_framework_is_reduced(tmp_path):
    path = tmp_path / "index.xlsx"
    framework = pd.DataFrame({"name": list("abc"), "direction": "higher"})
    with pd.ExcelWriter(path) as workbook:
        make_panel(4).to_excel(workbook, sheet_name="Data", index=False)
        framework.to_excel(workbook, sheet_name="Framework", index=False)
    assert len(rankmi.rank(path, framework=path, **LATEST).table) == 30


def test_latest_needs_time_and_leaves_no_earlier_period(write, run):
    path = write(PANEL)
    assert "--time" in run("select", path, "--latest", status=1).output
    ranking = rankmi.rank(path, **LATEST, **BETTER)
    with pytest.raises(rankmi.InputError, match="do not use latest"):
        ranking.explain("Ash", since=2019)


@pytest.mark.parametrize(
    ("line", "message", "advice"),
    [
        (",2020,1,2", "'town' is empty in 1 row", {"where_not": {"town": ""}}),
        ("Ash,,1,2", "'Ash' has a row with no period", {"where_not": {"year": ""}}),
        ("Ash,2020,1,2", "'Ash' appears twice in period 2020", {"where": {"jobs>": 2}}),
    ],
)
def test_rows_that_cannot_be_put_in_order_stop_the_run(noted, line, message, advice):
    with pytest.raises(rankmi.InputError, match=message):
        noted(f"{PANEL}{line}\n", **LATEST, id="town")
    table, _ = noted(f"{PANEL}{line}\n", **LATEST, id="town", **advice)
    assert table["jobs"].iloc[0] == 60


def test_an_excluded_label_still_groups_the_rows_but_is_never_shown(noted):
    table, notes = noted(PANEL, **LATEST, exclude="town")
    assert table["pay"].tolist() == [11, 20, 30]
    assert "town" not in notes
    with pytest.raises(rankmi.InputError, match="^One label in column 'town' appears twice"):
        noted(PANEL + "Ash,2020,1,2\n", **LATEST, id="town", exclude="town")


def test_a_table_without_labels_is_refused(noted):
    with pytest.raises(rankmi.InputError, match="Name the column of labels with id"):
        noted("year,pay\n2019,1.5\n2020,2.5\n2020,3.5\n", **LATEST)
