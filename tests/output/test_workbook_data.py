"""The sheet Data in the workbook of `rank`."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

from rankmi.output import workbook

DIRECTIONS = ["--higher-is-better=pay", "--lower-is-better=crime"]
FRAMEWORK = "name,direction,per\npay,1,\ncrime,-1,people\n"


@pytest.fixture
def towns():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(20, 60, (12, 3)).round(2), columns=["pay", "crime", "people"])
    table.insert(0, "town", [f"Town {letter}" for letter in "ABCDEFGHIJKL"])
    table.loc[3, "pay"] = np.nan
    return table


@pytest.fixture
def rank(run, write, tmp_path, monkeypatch):
    """Rank the table into a workbook, and return its sheets."""
    monkeypatch.chdir(tmp_path)

    def build(table, *flags):
        run("rank", write(table.to_csv(index=False)), *flags, "-o", "r.xlsx")
        return pd.read_excel("r.xlsx", None, engine="openpyxl")

    return build


def assert_holds_input(sheets, table, keys, names):
    data = sheets["Data"]
    assert list(data) == [*keys, *names]
    pd.testing.assert_frame_equal(data[keys], sheets["Result"][keys])
    expected = table.iloc[data["row"]].reset_index(drop=True)
    assert data["id"].tolist() == expected["town"].tolist()
    pd.testing.assert_frame_equal(data[names], expected[names], check_dtype=False)


def test_the_values_are_those_of_the_input_with_the_heaviest_first(rank, towns):
    sheets = rank(towns, *DIRECTIONS, "--exclude=people", "--weight=crime=3", "--fill=median")
    assert_holds_input(sheets, towns, ["row", "id", "rank"], ["crime", "pay"])


def test_each_period_has_its_own_values(rank, towns):
    later = towns.assign(year=2021, pay=towns["pay"].to_numpy()[::-1])
    panel = pd.concat([later, towns.assign(year=2020)]).drop(columns="people")
    sheets = rank(panel, *DIRECTIONS, "--time=year")
    assert_holds_input(sheets, panel, ["row", "id", "period", "rank"], ["pay", "crime"])


def test_a_framework_and_its_basis_add_the_denominators(rank, towns, write):
    write(FRAMEWORK, "f.csv")
    for flags in (["--framework=f.csv", "--save=basis.json"], ["--basis=basis.json"]):
        sheets = rank(towns, *flags)  # The second run replaces the workbook of the first.
        assert_holds_input(sheets, towns, ["row", "id", "rank"], ["pay", "crime", "people"])


def test_excluded_columns_and_filtered_rows_are_absent(rank, towns, write):
    write("name,direction\npay,1\ncrime,-1\npeople,1\n", "f.csv")
    flags = ["--exclude=people", "--exclude=town", "--where-not=town=Town B"]
    data = rank(towns, "--framework=f.csv", *flags)["Data"]
    assert list(data) == ["row", "id", "rank", "pay", "crime"] and data["id"].isna().all()
    assert sorted(data["crime"]) == sorted(towns["crime"].drop(1))


def test_levels_stay_text_and_numbers_are_not_rounded(rank, towns):
    table = towns[["town"]].assign(rank=towns["crime"] / 1e7, air=["=bad", "fair", "good"] * 4)
    flags = ["--order=air==bad,fair,good", "--higher-is-better=air", "--lower-is-better=rank"]
    data = rank(table, *flags)["Data"].sort_values("row")
    assert data["air"].tolist() == table["air"].tolist()
    assert data["rank (2)"].tolist() == pytest.approx(table["rank"].tolist())
    assert {cell.number_format for cell in openpyxl.load_workbook("r.xlsx")["Data"][2]} == {
        "General"
    }


def test_too_many_indicators_cost_only_this_sheet(rank, towns, write, monkeypatch):
    monkeypatch.setattr(workbook, "_MAX_COLUMNS", 12)
    names = [f"q{letter}" for letter in "abcdefghij"]
    table = pd.DataFrame(np.random.default_rng(0).uniform(20, 60, (12, 10)), columns=names)
    write("name,direction\n" + "".join(f"{name},1\n" for name in names), "f.csv")
    sheets = rank(table, "--framework=f.csv")
    assert list(sheets) == ["Result", "Attributes", "Notes"]
    assert sheets["Notes"]["note"].str.contains("Data is left out").any()
