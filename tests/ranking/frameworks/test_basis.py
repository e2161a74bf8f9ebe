"""Saving a basis, scoring rows with it, and the explanations that can be checked against one."""

import json
from pathlib import Path

import answering
import numpy as np
import pandas as pd
import pytest
from random_index import random_index

import rankmi

FIXTURES = Path(__file__).parents[2] / "fixtures"
FRAMEWORK = pd.DataFrame(
    {
        "name": ["a", "b", "c", "level", "x"],
        "group": ["one", "one", "two", "two", None],
        "direction": [1, -1, 1, 1, -1],
        "weight": [2, 1, 1, 1, 0.3],
        "per": [None, "size", None, None, None],
    }
)
RULES = [
    {"scale": scale, "aggregate": aggregate, "fill": fill}
    for scale, aggregate, fill in [
        ("percentile", "mean", "none"),
        ("percentile", "geometric", "worst"),
        ("minmax", "mean", "median"),
        ("minmax", "geometric", "none"),
        ("zscore", "mean", "none"),
        ("none", "mean", "worst"),
    ]
]


@pytest.fixture
def table(related):
    table = related.head(60).round(1).mask(np.random.default_rng(0).random((60, 6)) < 0.1)
    level = pd.qcut(table["d"], 3, labels=["low", "mid", "high"])
    return table.assign(
        level=level, size=np.arange(60) % 7 + 1.0, name=[f"n{i}" for i in range(60)]
    )


@pytest.fixture(
    params=[(rules, has_framework) for rules in RULES for has_framework in (False, True)], ids=str
)
def ranking_and_basis(request, table, tmp_path):
    """Return a ranking, and a function that ranks any table by its saved basis."""
    rules, has_framework = request.param
    ranking = answering.rank(table, framework=FRAMEWORK if has_framework else None, **rules)
    ranking.save(tmp_path / "basis.json")
    return ranking, lambda data: answering.rank(data, basis=tmp_path / "basis.json")


def test_a_basis_reproduces_the_ranking_of_its_own_table(table, ranking_and_basis):
    ranking, rank_by_basis = ranking_and_basis
    pd.testing.assert_frame_equal(
        rank_by_basis(table).table.drop(columns="basis_rank"), ranking.table
    )
    assert rank_by_basis(table).table["basis_rank"].equals(ranking.table["rank"])
    pd.testing.assert_frame_equal(rank_by_basis(table).group_scores, ranking.group_scores)
    alone = rank_by_basis(table.iloc[[7], ::-1]).to_frame()
    assert (alone["id"][0], alone["score"][0]) == ("n7", pytest.approx(ranking.table["score"][7]))


def test_improving_a_value_never_lowers_the_score(table, ranking_and_basis):
    ranking, rank_by_basis = ranking_and_basis
    for name in "abc":
        better = table.assign(**{name: table[name] + 0.35 * ranking.directions[name]})
        assert not (rank_by_basis(better).table["score"] < ranking.table["score"] - 1e-12).any()


def test_to_gain_a_place_is_the_smallest_change_that_improves_the_rank(table, ranking_and_basis):
    _, rank_by_basis = ranking_and_basis
    ranking = rank_by_basis(table)
    n_checked = 0
    for row in (3, 20, 41):
        explanation = ranking.explain(f"N{row}")
        needed_values = explanation.attributes[["name", "value", "to_gain_a_place"]].dropna()
        for name, current, needed in needed_values.to_numpy():

            def rank_at(value, name=name, row=row):
                changed = table.assign(**{name: table[name].mask(table.index == row, value)})
                return rank_by_basis(changed).table["rank"][row]

            assert rank_at(needed) < explanation.rank
            if name not in ("level", "size"):
                assert rank_at(current + 0.999 * (needed - current)) >= explanation.rank
            n_checked += 1
    assert n_checked > 3


def test_explain_finds_a_row_and_lists_its_strong_weak_and_missing_indicators(related):
    related.index = [f"Land {i}" for i in range(120)]
    related.loc["Land 0"] = [9, 9, np.nan, 0, 0, 0]
    ranking = answering.rank(related, higher_is_better="a")
    explanation = ranking.explain("land 0")
    assert (explanation.strong[0], explanation.weak[0], explanation.gaps) == ("a", "b", ["c"])
    assert ranking.explain(ranking.to_frame()["id"][0]).attributes["to_gain_a_place"].isna().all()
    with pytest.raises(rankmi.InputError, match="Did you mean 'Land 77'"):
        ranking.explain("Lnad 77")
    assert answering.rank(related.to_numpy()).explain(5)._ranked_row.row == 5


def test_saved_percentiles_are_interpolated_for_large_tables_and_unseen_values(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).lognormal(size=(40_000, 2)), columns=["a", "b"])
    table.loc[:5_000, "a"], table.loc[0, "b"] = 1.0, np.inf
    ranking = answering.rank(table, weight={"*": 1}, higher_is_better="*")
    ranking.save(tmp_path / "b.json")
    rescored = answering.rank(table, basis=tmp_path / "b.json")
    assert 0 < 2 * (rescored.contributions - ranking.contributions).abs().max().max() < 1e-4
    answering.rank({"a": [0, 10], "b": [0, 10]}).save(tmp_path / "b.json")
    unseen = answering.rank({"a": [-5, 2, 99], "b": [-5, 2, 99]}, basis=tmp_path / "b.json")
    assert list(unseen.table["score"]) == pytest.approx([0.25, 0.35, 0.75])


def test_a_version_1_basis_gives_its_recorded_scores():
    rows = pd.read_csv(FIXTURES / "v1-basis-rows.csv")
    for scale in ("percentile", "minmax"):
        ranking = rankmi.rank(
            FIXTURES / "v1-basis-rows.csv", basis=FIXTURES / f"v1-basis-{scale}.json"
        )
        assert list(ranking.table["score"]) == pytest.approx(list(rows[scale]), abs=1e-12)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"format_version": 3}, {}, "newer"),
        ({"format": "rankmi-model"}, {}, "not a rankmi basis"),
        ({"attributes": []}, {}, "damaged"),
        ({"groups": []}, {}, "damaged"),
        ({"rules": {"scale": "minmax"}}, {}, "damaged"),
        ({}, {"scale": "minmax"}, "contradicts the basis's scale='percentile'"),
        ({}, {"weight": {"audit": 1}}, "weight= cannot go with a basis"),
        ({}, {"exclude": "audit"}, "needs 'audit'"),
        ({}, {"intervals": 5, "vary": "scale"}, "cannot go with a basis"),
    ],
)
def test_a_damaged_basis_or_a_conflicting_option_is_an_error(write, change, options, message):
    document = json.loads((FIXTURES / "v1-basis-percentile.json").read_text()) | change
    with pytest.raises(rankmi.InputError, match=message):
        rankmi.rank(FIXTURES / "v1-basis-rows.csv", basis=write(json.dumps(document)), **options)


def test_a_table_without_a_column_of_the_basis_is_an_error():
    rows = pd.read_csv(FIXTURES / "v1-basis-rows.csv").drop(columns="staff")
    with pytest.raises(rankmi.InputError, match="no column 'staff'.*The basis needs"):
        rankmi.rank(rows, basis=FIXTURES / "v1-basis-minmax.json")


@pytest.mark.parametrize("scale", ["minmax", "zscore"])
def test_values_outside_the_range_of_a_minmax_basis_are_counted(related, tmp_path, scale):
    rankmi.rank(related, scale=scale, higher_is_better="a").save(tmp_path / "b.json")
    assert rankmi.rank(related, basis=tmp_path / "b.json").warnings == []
    related.loc[:1, "a"] = [99, -99]
    notes = rankmi.rank(related, basis=tmp_path / "b.json").warnings
    expected = "The table has 2 values outside the range of the basis, in 'a'"
    assert [note.split(". ")[0] for note in notes] == ([expected] if scale == "minmax" else [])


@pytest.mark.parametrize("field", ["values", "percentiles"])
def test_a_basis_with_a_decreasing_scale_is_rejected(related, tmp_path, write, field):
    answering.rank(related).save(tmp_path / "b.json")
    document = json.loads((tmp_path / "b.json").read_text())
    document["attributes"][0]["scale"][field].reverse()
    with pytest.raises(rankmi.InputError, match="scale"):
        answering.rank(related, basis=write(json.dumps(document), "bad.json"))


@pytest.mark.parametrize("scale", ["percentile", "minmax", "zscore", "none"])
@pytest.mark.parametrize("seed", range(12))
def test_rows_keep_their_ranks_under_their_own_basis(tmp_path, seed, scale):
    table, lines, options = random_index(seed)
    rng = np.random.default_rng(seed)
    # Make ratios that are equal or nearly so, and values too close for a logarithm to tell apart.
    table["size"] = rng.choice([1, 3, 7], len(table))
    table["a"] = rng.choice([0.1, 0.7], len(table)) * table["size"]
    table["b"] = 1e15 + rng.integers(4, size=len(table))
    framework = pd.DataFrame(lines)
    framework.loc[:1, ["worst", "best"]] = None
    if scale in ("zscore", "none"):
        framework = framework.drop(columns=["worst", "best", "aggregate"])
        options["aggregate"] = "mean"
    ranking = rankmi.rank(table, framework=framework, **options | {"scale": scale})
    ranking.save(tmp_path / "b.json")
    rescored = rankmi.rank(table, basis=tmp_path / "b.json").table
    assert rescored["rank"].equals(ranking.table["rank"]) and rescored["basis_rank"].equals(
        rescored["rank"]
    )
