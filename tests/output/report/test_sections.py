"""The sentences and numbers in each section of the report, and what a large page omits."""

import base64
import io
import re

import numpy as np
import pandas as pd
import pytest
from report_text import headline_text, section_text, visible_text

import rankmi
from rankmi.output.report import evidence, indicators, panels, ranking_table, saved_csv

TABLE = pd.DataFrame({"x": [1.0, 2, 3, 4], "y": [10.0, 30, 20, None]}, list("ABCD"))
FRAMEWORK = pd.DataFrame({"name": ["x", "y"], "direction": 1, "weight": [3, 1]})


def read_embedded_csv(markup):
    """Return the CSV file that is embedded in the page."""
    return pd.read_csv(io.BytesIO(base64.b64decode(re.search('base64,(.*?)"', markup)[1])))


@pytest.mark.parametrize(
    ("options", "sentence"),
    [
        ({}, "The others get more weight the more closely they rise and fall"),
        ({"target": "a"}, "the more closely it follows the yardstick"),
        ({"weight": {"a": 2}}, "The author set some of the weights, and the software"),
        ({"weight": {"*": 1}}, "The author set the weights."),
        ({"higher_is_better": ["a", "c"]}, "The author set no weights, so they are equal."),
        ({"higher_is_better": ["a", "c"], "weight": {"a": 2}}, "and the rest are equal."),
        ({"compare": "y"}, "The author kept y out of the score, to compare this ranking with it."),
    ],
)
def test_the_report_explains_the_weights_and_why_columns_are_left_out(
    page, related, options, sentence
):
    assert sentence in section_text(page(related, **options), "attributes")


def test_an_unstable_selection_is_shown_with_its_selection_frequency(page, related):
    share = rankmi.select(related, 5, "robust", stability=20).stability["x"]
    text = section_text(page(related, k=5, stability=20), "attributes")
    assert re.findall(r"it was kept (\d+)%", text) == [f"{100 * share:.0f}"]


def test_an_indicator_is_shown_with_its_scale_and_missing_values(page):
    framework = FRAMEWORK.assign(worst=[1, None], best=[8, None], transform=["log", None])
    text = section_text(page(TABLE.assign(z=[4, 1, 2, 3]), framework=framework), "attributes")
    assert "Its scale runs from 1 to 8. It is put on a logarithmic scale" in text
    assert "y A higher value moves an entry up the list. 1 missing value.weight 25.0%" in text


def test_a_report_from_a_basis_says_that_the_weights_were_fixed_beforehand(page, tmp_path):
    rankmi.rank(TABLE, framework=FRAMEWORK).save(tmp_path / "b.json")
    markup = page(TABLE, basis=tmp_path / "b.json")
    assert "were fixed beforehand" in section_text(markup, "attributes")
    assert "reference values that was fixed beforehand" in section_text(markup, "ranking")


def test_a_large_page_says_what_it_omits(page, related, monkeypatch):
    complete = page(related, k=None)
    for phrase in ("least weight", "heaviest", "room for", "names on this page"):
        assert phrase not in visible_text(complete)
    assert 'class="grid"' in complete
    monkeypatch.setattr(indicators, "_MAX_INDICATORS_SHOWN", 4)
    monkeypatch.setattr(evidence, "_MAX_LEFT_OUT", 3)
    monkeypatch.setattr(evidence, "_MAX_IN_GRID", 5)
    monkeypatch.setattr(panels, "_MAX_VALUES_SHOWN", 200)
    monkeypatch.setattr(ranking_table, "MAX_ROWS_SHOWN", 100)
    monkeypatch.setattr(saved_csv, "_MAX_ROWS_IN_CSV", 119)
    markup = page(related, k=None)
    assert "leaves out the 2 indicators with the least weight" in visible_text(markup)
    assert "Only the 3 with the largest weights were tried" in visible_text(markup)
    assert "show only the 2 indicators with the most weight" in visible_text(markup)
    assert "leaves out the 20 below them" in visible_text(markup)
    assert (len(read_embedded_csv(complete)), len(read_embedded_csv(markup))) == (120, 100)
    assert 'class="grid"' not in markup and 'id="weights"' not in markup


def test_the_report_says_when_a_ranking_mixes_several_groups(page, samples, related):
    text = section_text(page(samples / "countries.csv", k=7), "groups")
    assert "3 such groups" in text and "net_migration_rate belongs to no group." in text
    assert "This ranking mixes" in text
    assert "mixes" not in section_text(page(samples / "countries.csv", k=2), "groups")
    assert 'id="groups"' not in page(related, target="a")


def test_the_headline_says_how_the_direction_was_chosen(page, related):
    headline = headline_text(page(related, lower_is_better="b", missing="drop", group="a"))
    assert "The author said that a lower value of b belongs nearer the top." in headline
    assert headline.endswith("The author chose to give no rank to any entry with a missing value.")
    by_target = headline_text(page(related, target="a"))
    assert "The software assumed that a higher value of a, the author's yardstick," in by_target


def test_row_filters_are_described_in_words(run, related, write, tmp_path):
    path = write(related.assign(name=[f"n{i}" for i in range(120)]).to_csv(index=False))
    flags = [
        "--higher-is-better=a",
        "--where=a<=3",
        "--where-not=name=n1",
        "--drop-rows",
        write("n2\n", "drop.txt"),
    ]
    run("report", path, "-o", tmp_path / "r.html", "--intervals=2", "--stability=2", *flags)
    assert headline_text((tmp_path / "r.html").read_text("utf-8")).endswith(
        "The author kept only the data where a is at most 3. "
        "The author left out 2 rows of the data."
    )


def test_movers_and_rank_histories_span_three_periods(page):
    ranks = {2020: "ABCDE", 2021: "BADCE", 2022: "EBCAD"}
    table = pd.DataFrame(
        [(name, year, -rank) for year in ranks for rank, name in enumerate(ranks[year])],
        columns=["name", "year", "x"],
    )
    markup = page(table, framework=FRAMEWORK[:1], time="year")
    assert headline_text(markup).startswith(
        "In 2022, E comes first of the 5 entries ranked, followed by B"
    )
    assert "and D (1 place, from rank 4 to 5) moved furthest down" in headline_text(markup)
    assert "E (4 places, from rank 5 to 1) moved furthest up" in headline_text(markup)
    assert 'points="0,8 60,11 120,16"' in markup.split("<summary>A<")[1].split("</details>")[0]
    assert read_embedded_csv(markup)["Name"].str.cat() == "ABCDEBADCEEBCAD"


def test_the_report_gives_each_groups_reliability_and_scores(page, related):
    framework = pd.DataFrame({"name": list("acxy"), "group": list("gghh"), "direction": 1})
    markup = page(related, framework=framework)
    pairs = related.corr("spearman")
    alphas = [2 * r / (1 + r) for r in (pairs.loc["a", "c"], pairs.loc["x", "y"])]
    assert f"g{alphas[0]:.2f}{alphas[0]:.2f} h{alphas[1]:.2f}" in section_text(markup, "making")
    percentiles = (related.rank() - 0.5) / 120
    best_first = (
        percentiles[list("acxy")].mean(axis=1).round(9).rank(ascending=False).argsort(kind="stable")
    )
    np.testing.assert_allclose(
        read_embedded_csv(markup)["h"], percentiles[["x", "y"]].mean(axis=1)[best_first], atol=6e-4
    )


def test_a_published_score_is_shown_as_its_rank(page):
    markup = page(TABLE.assign(theirs=[0.5, 0.7, None, 0.9]), framework=FRAMEWORK, compare="theirs")
    published = read_embedded_csv(markup).set_index("Name")["Rank by theirs"]
    assert published.dropna().to_dict() == {"A": 3, "B": 2, "D": 1}


def test_a_rank_band_counts_as_its_midpoint_and_a_tie_is_saved_as_a_number(page):
    printed = ["=1", "=1", *["3-11"] * 9]
    table = pd.DataFrame({"name": list("ABCDEFGHIJK"), "x": range(11, 0, -1), "rank": printed})
    options = {"framework": pd.DataFrame({"name": ["x"], "direction": 1}), "compare": "rank"}
    moves = rankmi.rank(table, **options).comparison.moves.set_index("id")["move"]
    assert (moves["C"], moves["K"]) == (4, -4) and "G" not in moves
    markup = page(table, **options)
    csv = base64.b64decode(re.search('base64,([^"]+)', markup)[1]).decode()
    assert "counts as its middle" in visible_text(markup) and "=" not in csv


def test_movers_show_both_rank_changes_and_the_sparkline_is_spaced_by_time(page):
    years = {2000: "ABC", 2001: "ABC", 2010: "NBCA"}
    records = [(name, year, -n) for year, names in years.items() for n, name in enumerate(names)]
    table = pd.DataFrame(records, columns=["name", "year", "x"])
    markup = page(table, framework=pd.DataFrame({"name": ["x"], "direction": 1}), time="year")
    assert "A (2 places, from rank 1 to 3) moved furthest down" in visible_text(markup)
    assert "Change, 2001 to 2010" in markup and "Like for like, 2000 to 2010" in markup
    assert '<td class=c>-3<td class="c s">-2' in markup
    assert re.search(r'points="0,\d+ 12,\d+ 120,\d+"', markup)


def test_values_keep_their_percent_signs_and_units_without_exponents(page, write):
    path = write("name,share,tiny,ngos,pop\nA,25%,1.2354e-7,4,2\nB,40%,3e-7,9,3\nC,7%,5e-7,1,4\n")
    framework = pd.DataFrame(
        {"name": ["share", "tiny", "ngos"], "direction": 1, "per": [None, None, "pop"]}
    ).assign(unit=[None, None, "per 1,000 people"])
    markup = page(path, framework=framework)
    assert "<i>25%</i>" in markup and "<i>0.000000124</i>" in markup
    assert "per 1,000 people" in section_text(markup, "ranking")
