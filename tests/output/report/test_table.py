"""The table of ranks: switching the year, sorting by parts, searching, and the saved CSV file."""

import base64
import io
import re

import numpy as np
import pandas as pd
import pytest
from browsing import MARKUP, chromium_only, go_back, move_slider, read_column
from report_text import section_text

import rankmi
from rankmi.heuristics.countries import find_other_names
from rankmi.output.report import ranking_table, table_columns, table_periods

FRAMEWORK = pd.DataFrame(
    {"name": ["pay", "jobs", "air"], "group": ["Work", "Work", None], "direction": [1, 1, -1]}
)
OPTIONS = {"time": "year", "framework": FRAMEWORK, "intervals": 2}
TOWNS_BY_YEAR = {2000: "ABCDEFGX", 2005: "ABCDEGXY", 2010: "ABCDEFGZ"}


@pytest.fixture
def years():
    """Return towns of which X and Y leave, Y and Z join, and F skips a year."""
    keys = [(f"Town {town}", year) for year, towns in TOWNS_BY_YEAR.items() for town in towns]
    values = np.random.default_rng(1).normal(size=(len(keys), 3))
    table = pd.DataFrame(keys, columns=["name", "year"])
    table[["pay", "jobs", "air"]] = values
    table.loc[9, ["jobs", "air"]] = np.nan  # Town B has no rank in 2005.
    return table


def read_visible(page, key):
    """Return the texts in the column with this key, for the rows that are shown."""
    column = page.locator(f'#rows th[data-key="{key}"]').evaluate("header => header.cellIndex")
    texts = read_column(page, column)
    return {name: texts[name] for name in page.locator("#rows summary:visible").all_inner_texts()}


def rank_year(table, year, **options):
    frame = rankmi.rank(table, time="year", framework=FRAMEWORK, **options).to_frame()
    return frame[frame["period"] == year].set_index("id").sort_values("rank", kind="stable")


def format_ranks(frame):
    return frame["rank"].astype("string").fillna("–").to_dict()


def read_csv(markup):
    return pd.read_csv(io.BytesIO(base64.b64decode(re.search('base64,(.*?)"', markup)[1])))


def test_each_year_shows_its_own_ranks_scores_and_changes(open_report, years):
    page = open_report(years, OPTIONS)
    original = page.locator("#rows").inner_text()
    for year in (2000, 2005):
        page.get_by_role("combobox", name="Year").select_option(str(year))
        expected = rank_year(years, year)
        assert list(read_visible(page, "rank").items()) == list(format_ranks(expected).items())
        scores = expected["score"].map("{:.3f}".format).replace("nan", "–")
        assert read_visible(page, "score") == scores.to_dict()
        assert f"This is the ranking for {year}." in page.locator("#ranking").inner_text()
        assert page.get_by_role("button", name="Change, ").count() == (year > 2000)
    assert page.get_by_role("button", name="Change, 2000 to 2005").is_visible()
    changes = (rank_year(years, 2000)["rank"] - expected["rank"]).dropna()
    shown = read_visible(page, "change")
    assert {name: int(text) for name, text in shown.items() if text != "–"} == changes.to_dict()
    assert page.locator("#unranked").inner_text().startswith("1 name has too many missing values")
    go_back(page)
    go_back(page)
    assert page.locator("#rows").inner_text() == original
    assert not page.locator("#unranked").is_visible()


def test_the_year_works_with_weights_sorting_and_a_link(open_report, years):
    page = open_report(years, OPTIONS)
    move_slider(page, "air", 300)
    for year in (2005, 2010, 2000):
        page.get_by_role("combobox", name="Year").select_option(str(year))
        expected = format_ranks(rank_year(years, year, weight={"air": "75%"}))
        assert list(read_visible(page, "rank").items()) == list(expected.items())
    moves = rank_year(years, 2000)["rank"] - pd.Series(expected).astype(int)
    assert {name: int(text) for name, text in read_visible(page, "move").items()} == moves.to_dict()
    page.get_by_label("Sort by").select_option(label="Sort by air")
    by_air = years[years["year"] == 2000].sort_values("air")["name"].tolist()
    assert list(read_visible(page, "rank")) == by_air

    assert "year=2000" in page.url
    linked = open_report(years, OPTIONS, "#" + page.url.split("#")[1])
    assert linked.locator("#rows").inner_text() == page.locator("#rows").inner_text()
    linked.locator("#reset").click()
    assert read_visible(linked, "rank") == format_ranks(rank_year(years, 2000))


def test_a_name_absent_from_the_last_year_can_be_found_and_opened(open_report, years):
    page = open_report(years, OPTIONS)
    assert "Town X" not in read_visible(page, "rank")
    assert "2 names have no entry for 2010" in page.locator("#absent").inner_text()
    page.get_by_label("Find by name").fill("town x")
    assert read_visible(page, "rank") == {"Town X": "–"}
    page.locator("#rows summary:visible").press("Enter")
    assert "2005" in page.locator("#rows details[open] > div").inner_text()
    page.get_by_role("combobox", name="Year").select_option("2000")
    rank = format_ranks(rank_year(years, 2000))["Town X"]
    assert read_visible(page, "rank") == {"Town X": rank}
    assert open_report(years, OPTIONS, "#row=Town+Y").locator("#rows details[open]").is_visible()


@chromium_only
def test_without_the_script_absent_names_end_the_table(open_report, years):
    page = open_report(years, OPTIONS, java_script_enabled=False)
    assert set(page.locator("#rows summary:visible").all_inner_texts()[-2:]) == {"Town X", "Town Y"}
    assert "Not listed in 2010" in page.locator("#rows tbody tr").last.aria_snapshot()
    assert not page.locator("#period").is_visible()


def test_an_unknown_year_is_reported_and_a_period_stays_text(open_report, years):
    page = open_report(years, OPTIONS, "#year=1999")
    assert "the year “1999”" in page.get_by_role("alert").inner_text()
    names = {2000: f'1 "{MARKUP}', 2005: f'2 "{MARKUP}', 2010: f'3 "{MARKUP}'}
    periods = pd.Categorical(years["year"].map(names), list(names.values()), ordered=True)
    page = open_report(years.assign(year=periods), OPTIONS)
    page.get_by_role("combobox", name="Period").select_option(names[2005])
    assert "period=2" in page.url and names[2005] in page.locator("#period-note").inner_text()
    assert not page.locator("img").count()


def test_a_year_too_large_for_sliders_never_shows_under_custom_weights(
    open_report, years, monkeypatch
):
    monkeypatch.setattr(table_periods, "_MAX_EMBEDDED_VALUES", 8 * 3)
    page = open_report(years, OPTIONS, "#year=2000")
    assert read_visible(page, "rank") == format_ranks(rank_year(years, 2000))
    assert not page.locator("#weights").is_visible()
    page = open_report(years, OPTIONS, "#year=2000&weight:air=300")
    assert page.locator("#period").input_value() == "2010"
    assert page.locator("#period option:disabled").all_text_contents() == ["2000"]
    assert "the year “2000” under other weights" in page.get_by_role("alert").inner_text()


def test_the_page_says_which_years_and_names_it_has_no_room_for(page, years, monkeypatch):
    assert "no room" not in section_text(page(years, **OPTIONS), "ranking")
    monkeypatch.setattr(table_periods, "_MAX_CELL_BYTES", 900)
    monkeypatch.setattr(ranking_table, "MAX_ROWS_SHOWN", 9)
    monkeypatch.setattr(table_columns, "_MAX_PART_CELLS", 9)
    text = section_text(page(years, **OPTIONS), "ranking")
    assert "no room for the scores on 1 smaller part" in text
    assert "no room for the tables of the years before 2005" in text
    assert "no room for 1 name listed only before 2010" in text


@pytest.mark.parametrize("groups", [["Work", "Work", None], None])
def test_an_unranked_name_sorts_by_its_own_score_on_a_single_indicator(open_report, groups):
    table = pd.DataFrame(
        {"pay": [1, 2, None, 4], "jobs": [1, 2, None, 4], "air": [4, 3, 2, 1]}, list("ABCD")
    )
    options = {"framework": FRAMEWORK.assign(group=groups), "min_coverage": 0.8, "intervals": 2}
    page = open_report(table, options, viewport={"width": 360, "height": 700})
    assert list(read_column(page, 0)) == list("DBAC")
    page.get_by_label("Sort by").select_option(label="Sort by air")
    assert page.get_by_role("button", name="air", exact=True).is_visible()
    expected = [("D", "0.875"), ("C", "0.625"), ("B", "0.375"), ("A", "0.125")]
    assert list(read_visible(page, "indicator:air").items()) == expected
    page.get_by_label("Sort by").select_option(label="Sort by Name")
    assert list(read_column(page, 0)) == list("ABCD")


def test_a_country_is_found_by_its_other_names(open_report):
    names = ["United Kingdom", "United States", "Türkiye", "Côte d'Ivoire", "Mexico", "Ukraine"]
    table = pd.DataFrame({"pay": range(6, 0, -1)}, names)
    page = open_report(table, {"framework": FRAMEWORK[:1], "intervals": 2})
    for query, expected in {
        "U.K.": ["United Kingdom", "Ukraine"],
        "usa": ["United States"],
        "America": ["United States"],
        "Turkey": ["Türkiye"],
        "ivory": ["Côte d'Ivoire"],
        "united": ["United Kingdom", "United States"],
        "Peru": [],
    }.items():
        page.get_by_label("Find by name").fill(query)
        assert page.locator("#rows summary:visible").all_inner_texts() == expected
    page.locator("#add-beside").fill("UK")
    page.locator("#add-beside").press("Enter")
    assert "United Kingdom" in page.locator("#beside thead").inner_text()


def test_other_names_are_given_only_in_a_table_of_countries():
    assert {"TUR", "Turkey"} <= set(find_other_names(["Türkiye", "Peru", "World"])["Türkiye"])
    assert find_other_names(["Georgia", "Texas", "Ohio"]) == {}


def test_the_csv_file_has_the_values_in_use_and_rounded_scores(page):
    table = pd.DataFrame(
        {
            "name": list("ABC"),
            "pay": [10.123456789, 20, None],
            "jobs": [1, 2, 4],
            "air": pd.Categorical(["=low", "high", "high"], ["=low", "high"], ordered=True),
            "people": [3, 3, 3],
            "secret": [7, 8, 9],
        }
    )
    framework = FRAMEWORK.assign(unit=["euros", None, None], per=[None, "people", None])
    saved = read_csv(page(table, framework=framework, exclude="secret")).set_index("Name")
    saved = saved.sort_index()
    np.testing.assert_array_equal(saved["pay (euros)"], table["pay"])
    assert saved["jobs per people"].tolist() == [0.333333, 0.666667, 1.33333]
    assert saved["air"].tolist() == ["'=low", "high", "high"]
    assert saved["Score"].tolist() == [0.521, 0.479, 0.583]
    assert not {"secret", "people"} & set(saved.columns)


def test_a_csv_file_that_is_too_large_omits_the_values_and_says_so(page, years, monkeypatch):
    monkeypatch.setattr(ranking_table, "_MAX_CSV_BYTES", 2_000)
    markup = page(years, **OPTIONS)
    assert "pay" not in read_csv(markup) and len(read_csv(markup)) == len(years)
    assert "no room to include the indicators' values" in section_text(markup, "ranking")
    monkeypatch.setattr(ranking_table, "_MAX_CSV_BYTES", 1_000)
    markup = page(years, **OPTIONS)
    assert len(read_csv(markup)) == 10 and "Save the names on this page" in markup
