"""A workbook's choice of sheet, its uncalculated formulas and its durations."""

import datetime
import re
import shlex
import zipfile

import openpyxl
import pytest
import xlsxwriter
from small_tables import ROWS

import rankmi

pytestmark = pytest.mark.filterwarnings("ignore::rankmi.DataWarning")

TABLE = [["name", "a", "b", "c"], *ROWS]
SUMMARY = [["measure", "low", "high"], ["a", 1, 9], ["b", 2, 8]]
NOTES = [["column", "meaning"], *([f"q{number}", "an answer"] for number in range(15))]
SURVEY = [["who", "q1", "q2"], *([f"p{number}", "low", "high"] for number in range(40))]


@pytest.fixture
def save(tmp_path):
    """Save sheets with XlsxWriter. A tuple is a formula and the value to save with it."""

    def save_sheets(**sheets):
        with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for row, values in enumerate(rows):
                    for column, value in enumerate(values):
                        if isinstance(value, tuple):
                            sheet.write_formula(row, column, value[0], None, value[1])
                        else:
                            sheet.write(row, column, value)
        return tmp_path / "t.xlsx"

    return save_sheets


def add_column(values):
    return [[*row, value] for row, value in zip(TABLE, ["d", *values], strict=True)]


def test_two_equal_sheets_stop_and_the_advice_works(cases_folder, run, document):
    path = cases_folder / "rows" / "two-sheets.xlsx"
    refused = run("select", path, "-k", 2, status=1)
    assert refused.stdout == "" and "--sheet 2023 or --sheet 2024" in refused.stderr
    assert document("select", path, "-k", 2, "--sheet", 2024)["rows"] == 12
    assert rankmi.read_table(path, sheet="2024")["a"][0] == 50.5


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (TABLE, TABLE[:4]),
        (TABLE, [["name", "x", "y"], *(row[:3] for row in ROWS[:9])]),
        (SUMMARY, TABLE),
        (SURVEY, SUMMARY),
    ],
    ids=["same header", "like size", "larger", "text beside a summary"],
)
def test_a_second_sheet_that_may_be_meant_stops(save, first, second):
    path = save(one=first, two=second)
    with pytest.raises(rankmi.InputError, match="sheet='one' or sheet='two'"):
        rankmi.read_table(path)
    assert len(rankmi.read_table(path, sheet="one")) == len(first) - 1


def test_notes_and_a_short_summary_do_not_stop(save):
    path = save(notes=NOTES, data=TABLE, summary=SUMMARY, empty=[])
    assert rankmi.read_table(path).to_numpy().tolist() == [list(row) for row in ROWS]


def test_a_range_finds_a_table_far_down_the_sheet(save):
    path = save(data=[*SUMMARY, *[[]] * 1_996, *TABLE])
    table = rankmi.read_table(path, cells="A2000:D2012")
    assert table.to_numpy().tolist() == [list(row) for row in ROWS]


def test_formulas_saved_as_zeros_stop_and_the_advice_works(cases_folder, run, document):
    path = cases_folder / "values" / "xlsxwriter-formulas.xlsx"
    refused = run("select", path, "-k", 2, status=1)
    assert refused.stdout == "" and re.search("never calculated.*cell D7", refused.stderr, re.S)
    advice = shlex.split(re.search(r"--exclude \w+", refused.stderr)[0])
    assert document("select", path, "-k", 2, *advice)["rows"] == 12


@pytest.mark.parametrize("formula", ["=B2+1", ("=B2+1", "")])
def test_uncalculated_formulas_stop_only_if_their_column_is_used(save, formula):
    path = save(data=add_column([formula] * 12))
    for options in [{}, {"cells": "B:E"}, {"exclude": "d", "where": {"d <": 5}}]:
        with pytest.raises(rankmi.InputError, match=r"cell E2.*exclude=\['d'\]"):
            rankmi.read_table(path, **options)
    for options in [{"exclude": "d"}, {"columns": ["name", "a", "b", "c"]}, {"cells": "A:D"}]:
        assert list(rankmi.read_table(path, **options)) == TABLE[0]
    assert rankmi.read_table(path, keep="d").shape == (12, 5)


def test_formulas_with_no_value_stop(ambiguous):
    with pytest.raises(rankmi.InputError, match="never calculated"):
        rankmi.read_table(ambiguous / "reading" / "unsaved-formulas.xlsx")


def test_an_uncalculated_total_row_can_be_cropped(save):
    path = save(data=[*TABLE, ["All", "=SUM(B2:B13)", "=SUM(C2:C13)", "=SUM(D2:D13)"]])
    with pytest.raises(rankmi.InputError, match="cell B14.*cells="):
        rankmi.read_table(path)
    assert len(rankmi.read_table(path, cells="1:13")) == 12


def test_supplied_results_and_a_formula_in_a_title_do_not_stop(save):
    results = [number % 3 for number in range(12)]
    path = save(data=[["=TODAY()"], [], *add_column([("=B2", value) for value in results])])
    assert rankmi.read_table(path)["d"].tolist() == results


def rewrite(path, change):
    """Apply `change` to each member's name and content."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(change(name.encode()).decode(), change(content))


def test_zeros_that_a_spreadsheet_calculated_are_values(save):
    path = save(data=add_column(["=B2-B2"] * 12))
    rewrite(path, lambda text: text.replace(b' fullCalcOnLoad="1"', b""))
    assert rankmi.read_table(path)["d"].tolist() == [0] * 12


def test_formulas_are_found_whatever_the_sheets_member_is_called(save):
    path = save(data=add_column(["=B2"] * 12))
    rewrite(path, lambda text: text.replace(b"sheet1.xml", b"sheet7.xml"))
    with pytest.raises(rankmi.InputError, match="never calculated"):
        rankmi.read_table(path)


def test_a_framework_with_uncalculated_weights_stops(save, related):
    rows = [["indicator", "weight", "direction"], ["a", "=1/3", 1], ["c", 0.5, 1]]
    with pytest.raises(rankmi.InputError, match="never calculated.*cell B2"):
        rankmi.rank(related, framework=save(framework=rows))


@pytest.mark.parametrize("number_format", ["h:mm:ss", "h:mm", "hh:mm:ss", "[h]:mm:ss"])
def test_durations_may_pass_24_hours(tmp_path, number_format):
    days = [0.5, 1, 2.25, 60, 200_000]
    book = openpyxl.Workbook()
    book.active.append(["name", "time", "points", "date"])
    for row, value in enumerate(days):
        book.active.append([f"r{row}", value, row * row, datetime.date(2020, 1, row + 1)])
        book.active.cell(row + 2, 2).number_format = number_format
    book.save(tmp_path / "t.xlsx")
    table = rankmi.read_table(tmp_path / "t.xlsx")
    assert table["time"].tolist() == [86_400 * value for value in days]
    assert table["date"][0] == "2020-01-01"
