"""Several files are stacked or joined, and no row is lost or mismatched without a message."""

import numpy as np
import pandas as pd
import pytest

import rankmi


@pytest.fixture
def files(ambiguous):
    """The folder of sample files to stack and join."""
    return ambiguous / "files"


@pytest.fixture
def write_files(write):
    """Write each frame to a CSV file named after its keyword, and return the paths."""
    return lambda **frames: [
        write(frame.to_csv(index=False), f"{name}.csv") for name, frame in frames.items()
    ]


@pytest.fixture
def full_table(files):
    """The complete table that the sample files were split from."""
    return pd.read_csv(files / "whole.csv")


def test_joined_files_rank_like_the_complete_table(files, document, write):
    framework = write("name,direction\nincome,1\nlife_exp,1\n", "f.csv")
    one, two = ["--higher-is-better=income"], ["--higher-is-better=[il]*"]
    for flags in (one, two, ["--framework", framework], [*one, "--id", "town", "--id", "Name"]):
        found = document("rank", files / "income.csv", files / "health.csv", *flags)
        expected = document("rank", files / "whole.csv", *flags)
        file_names = [file["name"] for file in found.pop("provenance")["files"]]
        assert file_names == ["income.csv", "health.csv"]
        (note,) = found.pop("warnings")
        assert "of health.csv to another spelling" in note
        assert found.items() <= expected.items()


@pytest.mark.parametrize("seed", range(5))
def test_a_panel_split_by_indicator_or_by_year_is_reassembled(write_files, seed):
    rng = np.random.default_rng(seed)
    keys = pd.MultiIndex.from_product([[2020, 2021], [f"Town {n}" for n in range(9)]])
    panel = pd.DataFrame(
        rng.random((18, 3)), keys.set_names(["year", "town"]), list("abc")
    ).reset_index()
    shuffled = panel.sample(frac=1, random_state=seed)
    upper_case = shuffled.assign(town=shuffled["town"].str.upper().str.replace(" ", "-"))
    joined = write_files(
        one=panel[["town", "year", "a"]], two=upper_case[["year", "town", "b", "c"]]
    )
    found = rankmi.read_table(joined, time="year")
    assert found.to_dict("list") == panel.to_dict("list")
    stacked = write_files(
        **{
            "2020": panel[:9].drop(columns="year"),
            "2021": upper_case[upper_case["year"] == 2021].drop(columns="year"),
        }
    )
    found, expected = (
        rankmi.rank(data, time=time, higher_is_better="?").to_frame().set_index("id")
        for data, time in ((stacked, "file"), (panel, "year"))
    )
    assert found[["rank", "change"]].to_dict() == expected[["rank", "change"]].to_dict()
    one_year = rankmi.read_table(joined, where={"year": 2021})
    assert one_year["c"].tolist() == panel["c"][9:].tolist()


def test_ranking_stacked_files_needs_a_period_or_a_filter(files, run):
    message = run("rank", files / "2023.csv", files / "2024.csv", status=1).stderr
    assert "--time file" in message and "--where file=2024" in message
    assert (
        len(rankmi.read_table([files / "2023.csv", files / "2024.csv"], where={"file": 2024})) == 16
    )


def test_a_file_without_periods_is_joined_to_every_period(write_files, full_table):
    panel = pd.concat([full_table[["town", "income"]].assign(year=year) for year in (2020, 2021)])
    table = rankmi.read_table(
        write_files(sizes=full_table[["town", "life_exp"]], panel=panel), time="year"
    )
    assert table["life_exp"].tolist() == full_table["life_exp"].repeat(2).tolist()


@pytest.mark.parametrize(
    ("one", "other", "are_similar"),
    [
        ("Willow", "Wilow", True),
        ("Willow", "Wlilow", True),
        ("Russia", "Russian Federation", True),
        ("Macedonia", "North Macedonia", True),
        ("Czechia", "Czech Republic", True),
        ("South Korea", "Korea, South", True),
        ("Town 11", "Town 12", False),
        ("Willow", "Poplar", False),
    ],
)
def test_similar_labels_stop_a_join_unless_no_tidy_is_set(
    write_files, full_table, one, other, are_similar
):
    table = full_table.replace("Willow", "Town 1").replace("Ash", one)
    paths = write_files(
        left=table[["town", "income"]], right=table.replace(one, other).drop(columns="income")
    )
    if are_similar:
        with pytest.raises(
            rankmi.InputError, match=f"left.csv and right.csv .*'{one}' and '{other}'"
        ):
            rankmi.read_table(paths)
    with pytest.warns(
        rankmi.DataWarning, match=f"left.csv lacks 1 row: '{other}'. right.csv lacks"
    ):
        joined = rankmi.read_table(paths, no_tidy=are_similar)
    assert len(joined) == 17 and joined.isna().sum().tolist() == [0, 1, 1, 1]


def test_a_join_is_refused_for_duplicate_labels_or_few_matches(write_files, full_table):
    left = full_table[["town", "income"]]
    with pytest.raises(rankmi.InputError, match="In right.csv, 'Ash' appears more than once"):
        rankmi.read_table(
            write_files(left=left, right=full_table.replace("Fir", "Ash")), no_tidy=True
        )
    with pytest.raises(rankmi.InputError, match="Only 7 of the 16 labels .* left.csv"):
        rankmi.read_table(write_files(left=left, right=full_table[:7]))
    assert len(rankmi.read_table(write_files(left=left, right=full_table[:8]))) == 16


def test_a_column_name_in_two_files_is_prefixed_with_the_file_name(write_files, full_table):
    paths = write_files(un=full_table[["town", "income"]], bank=full_table)
    assert list(rankmi.read_table(paths, exclude="bank income")) == [
        "town",
        "un income",
        "schooling",
        "life_exp",
    ]


def test_filters_apply_to_the_joined_table(write_files, full_table):
    left = full_table[["town", "income"]].assign(side=["north"] * 3 + ["south"] * 13)
    paths = write_files(
        left=left, right=full_table.drop(columns="income").rename(columns={"town": "name"})
    )
    for options in (
        {"where": {"side": "north"}},
        {"where_not": {"side": "south"}},
        {"drop_rows": list(full_table["town"][3:])},
    ):
        assert (
            rankmi.read_table(paths, **options)["life_exp"].tolist()
            == full_table["life_exp"][:3].tolist()
        )
    for mistyped in ({"where_not": {"side": "suoth"}}, {"drop_rows": ["suoth"]}):
        with pytest.raises(rankmi.InputError, match="No row has 'suoth'"):
            rankmi.read_table(paths, **mistyped)


def test_an_error_names_its_file_and_no_input_is_overwritten(write_files, full_table, run):
    paths = write_files(
        left=full_table[["town", "income"]], right=full_table.replace(71.8, "about 70")
    )
    assert "right.csv: In line 2" in run("select", *paths, status=1).stderr
    assert "is the input" in run("select", *paths, "-o", paths[1], status=1).stderr


def test_the_report_names_each_input_file(files, page):
    markup = page([files / "income.csv", files / "health.csv"])
    assert "rankmi rank income.csv health.csv" in markup and markup.count("SHA-256") == 2


def test_a_row_with_no_period_in_any_file_is_dropped_with_a_warning(write_files):
    panel = pd.DataFrame({"town": list("AABB"), "year": [2020, 2021] * 2, "x": [1, 2, 3, 4]})
    sizes = pd.DataFrame({"town": list("ABC"), "size": [10, 20, 30]})
    with pytest.warns(rankmi.DataWarning, match="Dropped 'C', for which no file gives a period"):
        table = rankmi.read_table(write_files(panel=panel, sizes=sizes), time="year")
    assert table["size"].tolist() == [10, 10, 20, 20]
