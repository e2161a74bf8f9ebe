"""Goalposts, transforms and aggregates, and the bases that store them."""

import json
from pathlib import Path

import answering
import naive
import numpy as np
import pandas as pd
import pytest
from random_index import random_index

import rankmi

FIXTURES = Path(__file__).parents[2] / "fixtures"
TOWNS = pd.DataFrame(
    {"town": list("ABCD"), "pay": [10.0, 100, 1000, 5000], "crime": [8.0, 2, 0, 12]}
)


def rank_by_text(write, text, table=TOWNS, **options):
    """Rank a table by a framework that is given as CSV text."""
    return rankmi.rank(table, framework=write(text, "framework.csv"), **options)


def test_goalpost_scores_match_a_worked_example(write):
    ranking = rank_by_text(write, 'name,worst,best,transform\npay,1,"10,000",log\ncrime,10,0,\n')
    pay = [0.25, 0.5, 0.75, np.log10(5000) / 4]
    assert ranking.table["score"].tolist() == pytest.approx(np.add(pay, [0.2, 0.8, 1, 0]) / 2)
    assert ranking.directions.to_dict() == {"pay": 1, "crime": -1}
    assert ranking.warnings == [
        "The scores use these columns of the framework: 'worst', 'best', 'transform'. "
        "1 value of 'crime' was clipped to the goalposts."
    ]
    alone = rank_by_text(
        write, "name,worst,best\npay,0,40\ncrime,10,0\n", TOWNS[:1], scale="zscore"
    )
    assert alone.table["score"].tolist() == pytest.approx([(0.25 + 0.2) / 2])


@pytest.mark.parametrize("seed", range(40))
def test_scores_match_the_naive_implementation_with_and_without_a_basis(seed, tmp_path):
    table, lines, options = random_index(seed)
    ranking = rankmi.rank(table, framework=pd.DataFrame(lines), min_coverage=0, **options)
    np.testing.assert_allclose(
        ranking.table["score"], naive.scores(lines, table, **options), atol=1e-9
    )
    for group, scores in ranking.group_scores.items():
        expected = naive.scores(lines, table, group=group, **options)
        np.testing.assert_allclose(scores, expected, atol=1e-9)
    contributions = ranking.contributions
    aggregates = {line["aggregate"] or options["aggregate"] for line in lines[6:]}
    is_geometric = aggregates == {options["aggregate"]} == {"geometric"}
    combined = contributions.prod(axis=1) if is_geometric else contributions.sum(axis=1)
    np.testing.assert_allclose(combined, ranking.table["score"], atol=1e-9)

    ranking.save(tmp_path / "basis.json")
    later = table.copy()
    later[list("abcdef")] = table[list("abcdef")] * 0.7 + table[list("abcdef")].mean() * 0.3
    later = later if options["scale"] == "percentile" else table[::2]
    rescored = rankmi.rank(later, basis=tmp_path / "basis.json").table
    expected = naive.scores(lines, later, learnt_from=table, **options)
    np.testing.assert_allclose(rescored["score"], expected, atol=1e-9)
    higher = ranking.table["score"].to_numpy() > expected[:, None] + 1e-9
    assert rescored["basis_rank"].tolist() == (1 + higher.sum(axis=1)).tolist()


def test_contributions_under_mixed_aggregates_match_a_worked_example(write):
    table = pd.DataFrame({"a": [0.2, 1], "b": [0.6, 1], "c": [0.9, 1]})
    text = "name,group,worst,best,aggregate\na,ab,0,1,\nb,ab,0,1,\nc,all,0,1,\nab,all,,,\n"
    ranking = rank_by_text(write, text + "all,,,,geometric\n", table)
    assert ranking.contributions.loc[0, list("abc")].tolist() == pytest.approx([0.075, 0.225, 0.3])


def test_varying_the_scale_does_not_affect_indicators_with_goalposts(write):
    text = "name,worst,best,direction\npay,0,5000,\ncrime,{},{},lower\n"
    fixed = rank_by_text(write, text.format(20, 0), intervals=30, vary="scale")
    assert fixed.varied == [] and fixed.table["rank_low"].equals(fixed.table["rank_high"])
    table = TOWNS.assign(pay=[10, 100, 1000, 5000], crime=[4, 5, 6, 1000])
    varied = rank_by_text(write, text.format("", ""), table, intervals=60, vary="scale").table
    both = [
        rank_by_text(write, text.format("", ""), table, scale=s) for s in ("percentile", "minmax")
    ]
    ranks = pd.concat([ranking.table["rank"] for ranking in both], axis=1)
    assert varied["rank_low"].tolist() == ranks.min(axis=1).tolist() != ranks.max(axis=1).tolist()
    assert varied["rank_high"].tolist() == ranks.max(axis=1).tolist()


@pytest.mark.parametrize(
    ("line", "options", "message"),
    [
        ("crime,,,3,3,", {}, "line 3 .*are equal"),
        ("crime,,higher,10,0,", {}, "line 3 .*lower is better, but its direction contradicts"),
        ("crime,,,10,0,", {"higher_is_better": "crime"}, "line 3 .*an option contradicts"),
        ("crime,,,10,,", {}, "line 3 .*needs a direction"),
        ("crime,,,10,0,sqrt", {}, "line 3 .*log or log1p, not 'sqrt'"),
        ("crime,,,10,low,", {}, "line 3 .*not 'low'"),
        ("crime,,,10,p101,", {}, "line 3 .*not 'p101'"),
        ("crime,,,10,0,log", {}, "line 3 .*log is not defined for the goalpost 0"),
        ("crime,,lower,10,,log", {}, "'crime' is 0 for 'C', which log cannot take"),
        ("crime,,lower,,,log", {}, "'crime' is 0 for 'C', which log cannot take"),
        ("crime,,lower,,,", {"scale": "zscore"}, "would not do so for 'crime'"),
        ("crime,g,lower,,,\ng,,,0,1,", {}, "line 4 .*only an indicator"),
    ],
)
def test_invalid_goalposts_and_transforms_are_errors(write, line, options, message):
    with pytest.raises(rankmi.InputError, match=message):
        rank_by_text(
            write,
            f"name,group,direction,worst,best,transform\npay,,,1,9999,log\n{line}\n",
            **options,
        )


@pytest.mark.parametrize(
    ("field", "cells"),
    [("best", ["9000", "Oslo"]), ("transform", ["done", "raw"]), ("aggregate", ["mean", "sum"])],
)
def test_an_unknown_goalpost_transform_or_aggregate_is_an_error(field, cells):
    clean = pd.DataFrame({"name": ["pay", "crime"], "direction": [1, -1]})
    with pytest.raises(rankmi.InputError, match=f"of the framework.*{field}"):
        rankmi.rank(TOWNS, framework=clean.assign(**{field: cells}))


def test_a_version_2_basis_gives_its_recorded_scores():
    rows = pd.read_csv(FIXTURES / "v2-basis-rows.csv")
    ranking = rankmi.rank(FIXTURES / "v2-basis-rows.csv", basis=FIXTURES / "v2-basis.json")
    assert ranking.table["score"].tolist() == pytest.approx(rows["expected"].tolist(), abs=1e-12)
    assert ranking.table["basis_rank"].tolist() == rows["place"].tolist()
    described = {record["name"]: record for record in ranking.to_dict()["attributes"]}
    assert (described["a"]["title"], described["a"]["unit"]) == ("Title of a", "kg")


def test_a_version_1_basis_gives_no_basis_rank_and_is_saved_as_version_2(tmp_path):
    ranking = rankmi.rank(FIXTURES / "v1-basis-rows.csv", basis=FIXTURES / "v1-basis-minmax.json")
    assert ranking.table["basis_rank"].isna().all() and ranking.orientation.reason == "named"
    ranking.save(tmp_path / "b.json")
    assert json.loads((tmp_path / "b.json").read_text())["format_version"] == 2
    rescored = rankmi.rank(FIXTURES / "v1-basis-rows.csv", basis=tmp_path / "b.json")
    assert rescored.table["score"].equals(ranking.table["score"])


def test_a_basis_stores_the_reason_for_its_direction_and_the_latest_scores(
    samples, edges, tmp_path
):
    rankmi.rank(samples / "graded.csv", target="stars").save(tmp_path / "b.json")
    repeated = rankmi.rank(samples / "graded.csv", basis=tmp_path / "b.json")
    assert repeated.orientation.reason == "target"
    ranking = answering.rank(edges / "explaining/entrants.csv", time="year")
    ranking.save(tmp_path / "b.json")
    latest = ranking.table.query("period == 2021")["score"].sort_values(ascending=False)
    assert json.loads((tmp_path / "b.json").read_text())["scores"] == pytest.approx(list(latest))


def test_group_statistics_of_an_audit_match_their_definitions(related):
    framework = pd.DataFrame(
        {
            "name": [*"acbdx", "one", "two"],
            "group": [*["one"] * 2, *["two"] * 2, None, "top", "top"],
        }
    ).assign(direction=[1, 1, 1, -1, 1, None, None])
    ranking = rankmi.rank(related, framework=framework)
    audit = rankmi.audit(related, framework)
    groups = audit.groups.set_index("name")
    fit = (
        ranking.group_scores["one"]
        .round(12)
        .corr(ranking.group_scores["two"].round(12), "spearman")
    )
    assert groups["fit"]["one"] == pytest.approx(fit, abs=1e-3) and fit < -0.5
    assert groups["reliability_of_members"]["top"] == pytest.approx(2 * fit / (1 + fit), rel=1e-2)
    without = rankmi.rank(related, framework=framework, weight={"b": 0, "d": 0}).table["rank"]
    assert groups["influence"]["two"] == pytest.approx(
        (without - ranking.table["rank"]).abs().mean()
    )
    assert audit.findings[0].startswith("Groups whose parts pull against each other: 'top'")


def test_published_indices_are_reproduced(published_data):
    folder = published_data / "index"
    hdi = rankmi.rank(
        folder / "hdi-by-year.csv", framework=folder / "hdi-framework.csv", time="year"
    )
    errors = hdi.table["score"] - pd.read_csv(folder / "hdi-by-year.csv")["hdi"]
    assert errors.count() > 700 and errors.abs().max() <= 0.0005 + 1e-9
    hunger = rankmi.rank(
        folder / "hunger-2016.csv", framework=folder / "hunger-framework.csv"
    ).table
    errors = (
        100 * (1 - hunger["score"]) - rankmi.read_table(folder / "hunger-2016.csv")["score2016"]
    )
    assert errors[hunger["coverage"] == 1].abs().max() <= 0.05 + 1e-9
    audit = rankmi.audit(folder / "asem.csv", folder / "asem-framework.csv", scale="minmax")
    assert sum("outliers" in flags for flags in audit.attributes["flags"]) == 14
    assert round(audit.groups.set_index("name")["reliability_of_members"]["Sust"], 2) == -0.21


def test_synonyms_of_transforms_and_aggregates_are_accepted(ambiguous):
    data, path = ambiguous / "frameworks/towns.csv", ambiguous / "frameworks/spellings.csv"
    plain = pd.read_csv(path).replace({"ln": "log", "geomean": "geometric"})
    actual, expected = (rankmi.rank(data, framework=f, scale="none").table for f in (path, plain))
    towns = pd.read_csv(data)
    assert actual.equals(expected)
    assert actual["score"].tolist() == pytest.approx(
        np.sqrt(np.log(towns["income"]) * towns["jobs"])
    )


def test_coinr_goalposts_and_labels_are_used():
    table = pd.DataFrame({"uCode": ["A", "B"], "uName": ["Ash", "Box"], "x": [2, 12], "y": [2, 12]})
    lines = pd.DataFrame({"iCode": ["x", "y"], "Direction": [1, -1], "Weight": [3, 1]})
    ranking = rankmi.rank(table, framework=lines.assign(goalpost_lower=0, goalpost_upper=10))
    assert ranking.to_frame().set_index("id")["score"].to_dict() == pytest.approx(
        {"Box": 0.75, "Ash": 0.35}
    )


def test_rows_with_equal_ratios_are_tied(ambiguous):
    ranking = rankmi.rank(
        ambiguous / "ranking/ratios.csv", framework=ambiguous / "ranking/ratios-framework.csv"
    )
    assert ranking.table["rank"].tolist() == [1, 1, 1, 4]
