"""What an opened row of the report shows."""

import re

import numpy as np
import pandas as pd
import pytest
from browsing import chromium_only
from report_text import visible_text

import rankmi
from rankmi.output.report import panels

FRAMEWORK = pd.DataFrame(
    {"name": ["pay", "crime"], "direction": [1, -1], "unit": ["euros", "<b>cases</b>"]}
)
# D leaves after 2021, E joins in 2022, and C has no values in 2021.
YEARS = pd.DataFrame(
    [
        ("A", 2020, 90.0, 1.0),
        ("B", 2020, 70.0, 3.0),
        ("C", 2020, 50.0, 5.0),
        ("D", 2020, 30.0, 7.0),
        ("A", 2021, 80.0, 1.0001),
        ("B", 2021, 72.0, 3.0),
        ("C", 2021, None, None),
        ("D", 2021, 95.0, 0.5),
        ("A", 2022, 10.123456, 1.0002),
        ("B", 2022, 74.0, 2.0),
        ("C", 2022, 55.0, None),
        ("E", 2022, 99.0, 0.1),
    ],
    columns=["name", "year", "pay", "crime"],
)
BY_YEAR = {"framework": FRAMEWORK, "time": "year", "id": "name", "scale": "minmax"}


def panel_text(markup, name):
    """Return the text of a row's panel, with a space in place of each tag."""
    panel = markup.split(f"<summary>{name}</summary>")[1].split("</details>")[0]
    return visible_text(panel.replace("<", " <"))


def make_panel_data(seed, n_names=12, n_years=3, n_columns=3):
    """Return a table of small integers with ties, missing values, and names that come and go."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.integers(1, 9, (n_names * n_years, n_columns))).add_prefix("x")
    table = table.mask(rng.random(table.shape) < 0.1)
    framework = pd.DataFrame({"name": table.columns, "direction": rng.choice([1, -1], n_columns)})
    table["name"] = [f"Town {row % n_names}" for row in range(len(table))]
    table["year"] = 2000 + np.arange(len(table)) // n_names
    options = {"framework": framework, "time": "year", "id": "name"}
    return table[rng.random(len(table)) < 0.9], options


def test_a_panel_gives_each_rank_and_the_values_before_and_after(page):
    text = panel_text(page(YEARS, **BY_YEAR), "A")
    assert "Its rank in each year 2020 1 of 4 2021 2 of 3 2022 4 of 4" in text
    assert "From 2020 to 2022 it moved down 3 places, from rank 1 to 4." in text
    assert "lowered its score: pay (euros): from 90 to 10.1" in text
    assert "crime (<b>cases</b>): from 1.0001 to 1.0002" in text
    assert "Indicator Value in 2022 Score from 0 to 100" in text


def test_years_without_a_rank_are_shown_and_are_not_compared(page):
    text = panel_text(page(YEARS, **BY_YEAR), "C")
    assert "2021 no rank" in text and "From 2020 to 2022" in text and "From 2021" not in text
    assert "from 5 to missing value" in text


def test_a_row_that_left_is_described_in_its_own_last_year(page):
    text = panel_text(page(YEARS.assign(theirs=YEARS["pay"]), compare="theirs", **BY_YEAR), "D")
    assert text.startswith("Its last year in the table is 2021.") and "2022" not in text
    assert "From 2020 to 2021 it moved up 3 places" in text
    assert "Rank by theirs in 2021: 1" in text


@pytest.mark.parametrize("seed", range(4))
def test_the_changes_agree_with_explain_and_with_a_naive_count(page, seed):
    table, options = make_panel_data(seed)
    markup = page(table, **options)
    ranking = rankmi.rank(table, **options)
    scores = table.assign(score=ranking.table["score"].to_numpy().round(9))
    scores = scores.pivot(index="name", columns="year", values="score")[[2000, 2002]].dropna()
    assert len(scores) > 3
    for name, (before, after) in scores.iterrows():
        text = panel_text(markup, name).split("From 2000 to 2002")[1]
        text = re.split("From 2001|Indicator", text)[0]
        explanation = ranking.explain(name, since=2000)
        others = scores[2000].drop(name)
        assert explanation.places["own"] == (others > before).sum() - (others > after).sum()
        for cause, words in {"own": "own values", "others": "others", "entries": "list"}.items():
            move = re.search(rf"{words} moved it (up|down) (\d+)", text)
            places = int(move[2]) * (1 if move[1] == "up" else -1) if move else 0
            assert places == explanation.places[cause]
        differences = explanation.attributes.set_index("name")["difference"]
        lowered, _, raised = text.partition("raised its score")
        assert set(re.findall(r"x\d", lowered)) == set(differences.index[differences < -1e-9])
        assert set(re.findall(r"x\d", raised)) == set(differences.index[differences > 1e-9])


@pytest.mark.parametrize("scale", ["percentile", "minmax", "zscore", "none"])
def test_an_average_value_is_no_reason(page, scale):
    table = pd.DataFrame({"pay": np.arange(21.0), "crime": np.arange(21.0)[::-1] ** 1.1})
    table.index = [f"Town {row}" for row in range(21)]
    markup = page(table, framework=FRAMEWORK, scale=scale)
    for row in (9, 10, 11):
        assert panel_text(markup, f"Town {row}").startswith("No indicator stands out")
    reasons = panel_text(markup, "Town 20").split("Indicator")[0]
    assert "up the list" in reasons and "pay (high)" in reasons and "crime (low)" in reasons
    assert "down the list" not in reasons


def test_reasons_compare_a_row_with_its_own_year(page):
    # Every value of 2021 is above every value of 2020.
    table = pd.DataFrame({"name": [*"ABC"] * 2, "year": np.repeat([2020, 2021], 3)})
    table = table.assign(pay=[1, 2, 3, 11, 12, 13], crime=[19, 18, 17, 9, 8, 7])
    assert "in 2021: Moves it down the list" in panel_text(page(table, **BY_YEAR), "A")


def test_an_unranked_row_gets_no_reasons(page):
    markup = page(YEARS, min_coverage=0.9, **BY_YEAR)
    text = panel_text(markup, "C")
    assert text.startswith("It has no rank in 2022") and "total weight of 50%" in text
    assert not re.search("Moves it|stands out|From 20", text)


def test_a_value_of_a_dropped_row_is_not_called_missing(page):
    table = YEARS.drop(columns=["name", "year"]).set_axis([*"ABCDEFGHIJKL"])
    text = panel_text(page(table, framework=FRAMEWORK, missing="drop"), "K")
    assert "pay higher moves it up the list not used" in text
    assert "crime lower moves it up the list missing value" in text


def test_a_filled_value_is_named_as_missing(page):
    text = panel_text(page(YEARS, fill="worst", **BY_YEAR), "C")
    assert "Moves it down the list: crime (missing value)" in text


@pytest.mark.parametrize(
    ("scale", "heading", "score"),
    [
        ("percentile", "Percentile", "62"),
        ("minmax", "Score from 0 to 100", "67"),
        ("zscore", "Score (0 is average)", "+0.39"),
        ("none", "Score", "3"),
    ],
)
def test_the_heading_names_the_scale(page, scale, heading, score):
    table = pd.DataFrame({"pay": [1.0, 2, 3, 4], "crime": [10.0, 30, 20, None]}, [*"ABCD"])
    markup = page(table, framework=FRAMEWORK, scale=scale)
    line = f"Indicator Value {heading} pay higher moves it up the list 3 euros {score} crime"
    assert line in panel_text(markup, "C")
    assert "missing for indicators with a total weight of 50%" in panel_text(markup, "D")


def test_a_page_over_its_size_budget_drops_the_values_and_then_the_names(page, monkeypatch):
    table = pd.DataFrame({"pay": np.arange(100), "crime": -np.arange(100)})
    table.index = [f"Town {row}" for row in range(100)]
    for name in ("_INDICATOR_BYTES_WITH_VALUE", "_INDICATOR_BYTES_WITH_NAME"):
        monkeypatch.setattr(panels, name, panels._PAGE_BUDGET_BYTES)
        markup = page(table, framework=FRAMEWORK, scale="minmax")
        expected = "pay ↑ 100 crime ↓ 100" if name.endswith("VALUE") else "100 100"
        assert panel_text(markup, "Town 99").endswith(f"Indicator Score from 0 to 100 {expected}")
        assert "leave out these: the indicators' own values." in visible_text(markup)


def test_a_long_history_is_thinned_to_fit_and_says_so(page, monkeypatch):
    monkeypatch.setattr(panels, "_PERIOD_BYTES", panels._PAGE_BUDGET_BYTES // 200)
    table, options = make_panel_data(0, n_years=40)
    text = panel_text(page(table, **options), "Town 0")
    n_shown, n_years = map(int, re.search(r"rank in (\d+) of its (\d+) years", text).groups())
    years = table.loc[table["name"] == "Town 0", "year"]
    shown = [int(year) for year in re.findall(r"(20\d\d) (?:\d+ of|no rank)", text)]
    assert len(shown) == n_shown < n_years == len(years)
    assert (shown[0], shown[-1]) == (years.min(), years.max())


@chromium_only
@pytest.mark.parametrize("width", [360, 1100])
def test_without_the_script_the_headings_stand_over_their_columns(open_report, width):
    viewport = {"width": width, "height": 800}
    page = open_report(YEARS, BY_YEAR, java_script_enabled=False, viewport=viewport)
    page.locator("#rows summary").get_by_text("A", exact=True).press("Enter")
    panel = page.locator("#rows details[open] > div")
    assert "from 90 to 10.1" in panel.inner_text()
    assert panel.locator(".indicators i").first.inner_text().split() == ["10.1", "euros"]
    for heading, cell in ((1, ".indicators i"), (2, ".indicators b")):
        above = panel.locator(".key span").nth(heading).bounding_box()
        below = panel.locator(cell).first.bounding_box()
        assert above["x"] + above["width"] == pytest.approx(below["x"] + below["width"], abs=1)
        assert below["x"] + below["width"] <= width


def test_groups_share_the_scale_of_the_indicators_under_any_weights(open_report):
    table = pd.DataFrame({"x": [0, 10, 2], "y": [0, 10, 8], "z": [1, 2, 3]}, [*"ABC"])
    framework = pd.DataFrame({"name": [*"xyz"], "group": [*"ggh"], "direction": 1})
    page = open_report(table, {"framework": framework, "scale": "minmax"}, "#row=C")
    panel = page.locator("#rows details[open] > div")
    assert panel.locator("h4 b, li b").all_inner_texts()[:3] == ["50", "20", "80"]
    page.locator("#weights > summary").click()
    page.locator("#sliders input[data-node='0']").fill("0")
    assert panel.locator("h4 b").first.inner_text() == "80"
    assert not panel.get_by_text("Moves it up the list:").is_visible()
