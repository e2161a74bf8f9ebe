"""Ranking within periods, comparing with a published column, and recording provenance."""

import hashlib

import answering
import numpy as np
import pandas as pd
import pytest

import rankmi


@pytest.fixture
def panel(related):
    """Forty labels in three unsorted years. Two labels each lack one year."""
    years = np.repeat([2021, 2019, 2020], 40)
    return related.assign(name=[f"n{i % 40}" for i in range(120)], year=years).drop(index=[45, 86])


def test_scores_are_pooled_and_ranks_are_within_each_period(panel):
    table = answering.rank(panel, time="year").table
    pooled = answering.rank(panel.drop(columns="year")).table["score"]
    ranks = pooled.groupby(panel["year"]).rank(ascending=False, method="min")
    assert table["score"].equals(pooled) and list(table["rank"]) == list(ranks)
    changes = -ranks[panel.sort_values("year").index].groupby(panel["name"]).diff().sort_index()
    np.testing.assert_array_equal(table["change"].to_numpy(float, na_value=np.nan), changes)


@pytest.mark.parametrize(
    "period_names",
    [
        ["March", "april", "Sept."],
        ["Mar-19", "Apr-20", "Jun-21"],
        ["May 2019", "June 2019", "Sept 2019"],
        ["FY09", "FY10", "FY11"],
        ["2018/19", "2019/20", "2020/21"],
        ["Wave 2", "Wave 9", "Wave 10"],
        ["Q4 2019", "Q1 2020", "Q2 2020"],
        ["30/01/2020", "01/02/2020", "01/01/2021"],
        ["Dec 2019", "Jan 2020", "Feb 2020"],
        ["2020-01-02", "2020-02-01", "2020-10-01"],
        list(pd.date_range("2020", periods=3)),
    ],
)
def test_common_period_formats_are_sorted_chronologically(panel, period_names):
    renamed = panel.assign(year=[period_names[year - 2019] for year in panel["year"]])
    ranking = answering.rank(renamed, time="year")
    assert ranking.table["change"].equals(answering.rank(panel, time="year").table["change"])


@pytest.mark.parametrize(
    ("column", "row", "value", "message"),
    [
        ("name", 1, "n0", "'n0' appears twice in period 2021"),
        ("year", 1, np.nan, "no period for 'n1'"),
    ],
)
def test_a_repeated_label_or_a_missing_period_is_refused(panel, column, row, value, message):
    edited = panel.assign(**{column: panel[column].mask(panel.index == row, value)})
    with pytest.raises(rankmi.InputError, match=message):
        answering.rank(edited, time="year")


def test_ambiguous_dates_are_refused(panel):
    dates = panel["year"].map({2019: "01/02/2020", 2020: "02/01/2020", 2021: "03/03/2020"})
    with pytest.raises(rankmi.InputError, match="is unclear"):
        answering.rank(panel.assign(year=dates), time="year")


def test_rank_shows_the_largest_rises_and_explain_uses_the_latest_period(
    panel, write, run, document, tmp_path
):
    arguments = [write(panel.to_csv(index=False)), "--time", "year", "--higher-is-better", "a"]
    shown = run("rank", *arguments, "--format", "table", "--plot", tmp_path / "p.svg").stdout
    assert "Rose most" in shown
    assert "over time" in (tmp_path / "p.svg").read_text()
    assert document("explain", *arguments, "--row", "n3")["period"] == 2021


@pytest.mark.parametrize("name", ["published", "Rank", "P"])
def test_comparison_gives_spearman_and_the_largest_moves_for_a_score_or_a_rank(related, name):
    total = related["a"] + related["c"]
    published = total if name == "published" else total.rank(ascending=False)
    ranking = rankmi.rank(related.assign(**{name: published}), compare=name, higher_is_better="a")
    moves = total.rank(ascending=False) - ranking.table["rank"]
    assert ranking.table.equals(rankmi.rank(related, higher_is_better="a").table)
    expected = total.corr(ranking.table["score"], "spearman")
    assert ranking.comparison.spearman == pytest.approx(expected)
    assert list(ranking.comparison.moves["move"].abs()) == list(moves.abs().nlargest(10))


def test_provenance_records_the_version_checksum_and_options(panel, write, document):
    path = write(panel.to_csv(index=False))
    flags = ["--where", "year=2020", "--jobs", 1, "--higher-is-better", "a"]
    provenance = document("rank", path, *flags)["provenance"]
    assert provenance["version"] == rankmi.__version__
    assert provenance["sha256"] == hashlib.sha256(path.read_bytes()).hexdigest()
    expected = {"where": {"year": ["2020"]}, "scale": "percentile", "random_state": 0, "k": "named"}
    assert (
        expected.items() <= provenance["options"].items() and "n_jobs" not in provenance["options"]
    )


@pytest.mark.parametrize(
    ("periods", "since", "nearest"),
    [
        ([1990, 2000, 2010, 2020], 2008, "'2010', '2000', '1990'"),
        (["2020-01-31", "2020-06-30", "2021-03-31"], "2020-06", "'2020-06-30', '2020-01-31'"),
    ],
)
def test_an_unknown_period_suggests_the_nearest_periods(periods, since, nearest):
    table = pd.DataFrame({"name": ["A", "B"] * len(periods), "when": np.repeat(periods, 2)})
    framework = pd.DataFrame({"name": ["x"], "direction": 1})
    ranking = rankmi.rank(table.assign(x=table.index), framework=framework, time="when", id="name")
    with pytest.raises(rankmi.InputError, match=f"The nearest periods are {nearest}"):
        ranking.explain("A", since=since)


def test_fractional_periods_are_kept_and_a_repeated_label_cannot_be_explained():
    table = pd.DataFrame({"name": list("ABAB"), "when": [1.0, 1.0, 1.5, 1.5], "x": range(4)})
    framework = pd.DataFrame({"name": ["x"], "direction": 1})
    assert (
        repr(rankmi.rank(table, framework=framework, time="when", id="name").periods) == "[1, 1.5]"
    )
    with pytest.raises(rankmi.InputError, match="2 rows are labelled 'A'"):
        rankmi.rank(table, framework=framework, id="name").explain("A")


@pytest.mark.parametrize(
    "period_names",
    [
        ["FY98", "FY99", "FY00"],
        ["Nov", "Dec", "Jan"],
        ["Nov-23", "Dec-23", "Jan-24"],
        ["Spring 2020", "Fall 2020", "Spring 2021"],
        ["before", "during", "after"],
        ["Q4 19", "Q1 20", "Q2 20"],
        ["t-3", "t-2", "t-1"],
        ["4 years ago", "3 years ago", "2 years ago"],
        ["500 BC", "400 BC", "300 BC"],
        ["lag 3", "lag 2", "lag 1"],
    ],
)
def test_periods_with_an_ambiguous_order_need_an_explicit_order(panel, write, period_names):
    renamed = panel.assign(year=[period_names[year - 2019] for year in panel["year"]])
    path = write(renamed.to_csv(index=False))
    with pytest.raises(rankmi.InputError, match="is unclear.*order="):
        answering.rank(path, time="year")
    ordered = rankmi.read_table(path, order={"year": period_names})
    assert answering.rank(ordered, time="year").periods == period_names


def test_stacked_years_stop_a_ranking_only_if_a_label_repeats(panel, write, run, edges):
    arguments = ("rank", write(panel.to_csv(index=False)), "--higher-is-better=a")
    error = run(*arguments, status=1).stderr
    assert "--time year" in error and "--where year=2021" in error
    run(*arguments, "--no-tidy")
    run(*arguments, "--keep", "name")
    write(panel.assign(name=[f"p{row}" for row in range(len(panel))]).to_csv(index=False))
    run(*arguments)
    assert "Fill it down" in run("rank", edges / "reading/outline.xlsx", status=1).stderr
