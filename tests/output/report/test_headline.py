"""The report's opening: what first means, the movers, what was left out, and the comparison."""

import re
import statistics

import numpy as np
import pandas as pd
import pytest
from browsing import chromium_only
from report_text import headline_text, section_text

import rankmi

ONLY_X = pd.DataFrame({"name": ["x"], "direction": 1})


def test_first_means_is_shown_as_text_and_is_no_part_of_the_rank_command(
    run, write, related, tmp_path
):
    path = write(related.to_csv(index=False))
    flags = ["--higher-is-better=a", "--intervals=2", "--stability=2", "--first-means"]
    run("report", path, "-o", tmp_path / "r.html", *flags, "most <b>fragile.")
    markup = (tmp_path / "r.html").read_text("utf-8")
    assert "First place means most <b>fragile. This ranking" in headline_text(markup)
    assert "tend to have" not in headline_text(markup)
    assert "fragile" not in re.search('id="command">(.*?)<', markup)[1]


@pytest.mark.parametrize("scale", ["percentile", "minmax", "zscore", "none"])
def test_the_headline_says_what_the_first_rows_have_more_and_less_of(page, related, scale):
    # The first rows have a low c, although the author asked for a high one.
    framework = pd.DataFrame({"name": list("abc"), "direction": [-1, 1, 1], "weight": [5, 5, 1]})
    text = headline_text(page(related, framework=framework, scale=scale))
    assert "Those at the top tend to have higher values of b, and lower values of a." in text


def test_nothing_sets_the_first_rows_apart_if_all_are_tied(page):
    table = pd.DataFrame({"x": [1, 2, 3], "y": [3, 2, 1]}, list("ABC"))
    framework = pd.DataFrame({"name": ["x", "y"], "direction": 1})
    assert "tend to have" not in headline_text(page(table, framework=framework))


def test_a_table_of_countries_speaks_of_countries(page, samples):
    assert "of the 223 countries ranked" in headline_text(page(samples / "countries.csv"))


@pytest.mark.parametrize(("periods", "word"), [((2019, 2020), "years"), ((1, 2), "periods")])
def test_each_move_is_the_difference_of_its_two_ranks(page, periods, word):
    rng = np.random.default_rng(0)
    names = [f"n{i}" for i in range(40)]
    before = pd.Series(rng.integers(20, size=30), names[:30])
    after = pd.Series(rng.integers(20, size=36), names[4:])
    table = pd.concat([before, after], keys=periods, names=["when", "name"]).reset_index(name="x")
    text = headline_text(page(table, framework=ONLY_X, time="when", id="name"))
    assert f"Between those {word}, 10 entries joined the ranking and 4 left it." in text
    both = pd.concat([before, after], axis=1, join="inner").rank(ascending=False, method="min")
    movers = re.findall(r"(n\d+) \((\d+) places, from rank (\d+) to (\d+)\)", text)
    assert len(movers) == 6 and int(movers[0][1]) == (both[0] - both[1]).max()
    for name, places, first, last in movers:
        assert [int(first), int(last)] == both.loc[name].tolist()
        assert int(places) == abs(int(first) - int(last))


@pytest.mark.parametrize(
    ("options", "sentence"),
    [
        ({"higher_is_better": "a"}, "The software left out x and y, because they do not rise and"),
        ({"higher_is_better": ["a", "c"]}, "rank by, and did not name b, d, x or y."),
        ({"group": "a"}, "The author chose one group of related indicators, which does not"),
        ({"target": "a"}, "left out x and y, because they do not follow the yardstick"),
        ({"k": 4}, "x and y, because the author limited the number of indicators"),
        ({"k": 2, "method": "mrmr"}, "because they would add less information"),
        ({"weight": {"b": 0, "x": 0}}, "The author gave no weight to b or x."),
        ({"weight": {"a": "60%", "c": "40%"}, "k": 4}, "The author gave no weight to b or d."),
        ({"framework": ONLY_X}, "list of indicators does not include a, b, c, d or y."),
        ({"exclude": "y"}, "The author left out 1 column, which this page does not name."),
    ],
)
def test_the_headline_says_who_left_a_column_out_and_why(page, related, options, sentence):
    markup = page(related, **options)
    assert sentence in headline_text(markup).split("What was left out")[1]
    assert sentence in section_text(markup, "attributes")


def test_a_copy_and_a_column_with_no_direction_have_reasons_of_their_own(page, related):
    table = related.assign(twice=2 * related["a"], price=related["c"] + related["d"])
    text = headline_text(page(table, higher_is_better="a"))
    assert "left out twice, because it gives the same order as an indicator" in text
    assert "left out price, because nothing told it whether a higher or a lower" in text


def test_the_headline_has_no_list_if_nothing_was_left_out(page, related):
    assert "left out" not in headline_text(page(related, higher_is_better="*", compare="y"))


def test_a_compared_total_takes_its_copies_and_its_standard_error_with_it(page, related):
    total = related["a"] - related["b"] + related["c"] + related["d"]
    table = related.assign(score=total, upper=total + 0.1, score_se=related["a"] + related["x"])
    plain = rankmi.rank(table, higher_is_better="a")
    assert rankmi.rank(table, higher_is_better="a", compare="score").table.equals(plain.table)
    text = headline_text(page(table, higher_is_better="a", compare="score"))
    assert "left out score_se, because it only says how precise an overall score is." in text
    assert "left out upper, because it nearly repeats an overall score" in text
    assert "value of score belongs" not in text


def test_the_author_is_not_said_to_have_set_a_direction_that_was_assumed(page, related):
    text = headline_text(page(related.drop(columns="a"), target=related["a"].to_numpy()))
    assert "The software assumed that a higher value of a column that is not shown" in text
    assert "The author said" not in text


def test_the_comparison_gives_the_typical_move_among_the_rows_that_both_rank(page, related):
    table = related.assign(theirs=(related["x"] + related["y"]).mask(related["a"] > 2))
    ranks = table[["x", "theirs"]].dropna().rank(ascending=False)
    distances = (ranks["x"] - ranks["theirs"]).abs().astype(int)
    typical = statistics.median_low(distances)
    markup = page(table, framework=ONLY_X, compare="theirs")
    assert (
        f"Compared with theirs, the typical entry moves {typical} places, and the largest move is "
        f"{distances.max()} places."
    ) in headline_text(markup)
    text = section_text(markup, "comparison")
    assert f"The typical move is {typical} places" in text
    moves = re.findall(r" (\d+)(?: listed as \d+)? (\d+)(?: listed as \d+)? (\d+) (up|down)", text)
    assert len(moves) == 10
    for theirs, ours, places, way in moves:
        assert int(theirs) - int(ours) == int(places) * (1 if way == "up" else -1)


@chromium_only
def test_the_opening_fits_a_phone_and_its_links_work_without_the_script(open_report, related):
    name = "a_very_long_name_for_the_compared_column"
    table = related.assign(**{name: related["a"], "kind": "big"})
    page = open_report(
        table,
        {"compare": name, "intervals": 2, "stability": 2, "first_means": "fragile" * 12},
        viewport={"width": 360, "height": 700},
        java_script_enabled=False,
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.locator(".headline a", has_text="list of indicators").press("Enter")
    assert page.url.endswith("#attributes")
    assert "kind, because it holds text" in page.locator("#attributes").inner_text()
