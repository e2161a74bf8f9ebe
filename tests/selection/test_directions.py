"""Never upside down."""

import numpy as np
import pandas as pd
import pytest

import rankmi

METHODS = ("mean", "robust", "mrmr")


@pytest.fixture
def ranked(related):
    total = related["a"] - related["b"] + related["c"] + related["d"]
    return related.assign(Rank=total.rank(ascending=False))[["b", "Rank", *"acdxy"]]


@pytest.mark.parametrize("method", METHODS)
def test_sure_directions_vote_and_weak_ones_fix_their_own_column(related, method):
    def signs(**named):
        return list(rankmi.select(related, method=method, **named).directions[list("abcd")])

    assert signs() == signs(lower_is_better="b") == [1, -1, 1, 1]
    assert signs(higher_is_better="b") == [-1, 1, -1, -1]
    with pytest.warns(rankmi.DataWarning, match="'a' is taken as higher.*disagree"):
        assert signs(higher_is_better="a", lower_is_better=["c", "d"]) == [1, 1, -1, -1]
    assert signs(higher_is_better="a", lower_is_better=["c", "d"], anchor="a") == [1, -1, -1, -1]
    turned = set()
    for keyword in ("higher_is_better", "lower_is_better"):
        with pytest.warns(rankmi.DataWarning, match="'x' fixes that column only.*'a'.*anchor='x'"):
            assert signs(**{keyword: "x"}) == [1, -1, 1, 1]
        turned.add(signs(**{keyword: "x"}, anchor="x")[0])
    assert turned == {1, -1}


def test_sure_is_a_spearman_correlation_of_03_with_the_others():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(300, 30)))
    table += random.normal(size=(300, 1)) * np.linspace(0.1, 0.8, 30)
    ranking = rankmi.rank(table)
    parts = table.rank() * (ranking.weights * ranking.directions)
    fits = pd.Series(
        {c: table[c].corr(parts.drop(columns=c).sum(axis=1), "spearman") for c in table}
    )
    assert ranking.direction_sure.sort_index().tolist() == (fits.abs() >= 0.3).tolist()
    assert 5 < ranking.direction_sure.sum() < 25


def test_with_nothing_sure_every_named_direction_votes():
    noise = np.random.default_rng(0).normal(size=(400, 5))
    assert not rankmi.select(noise, method="robust", lower_is_better=2).orientation.assumed


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", ["Rank", "world_rank", "leaguePosition", "全国排名"])
def test_a_rank_column_points_down_and_settles_the_whole(ranked, method, name):
    selection = rankmi.select(ranked.rename(columns={"Rank": name}), method=method)
    turn = {"name": name, "direction": -1, "assumed": True, "reason": "rank"}
    assert selection.orientation.to_dict() == turn
    assert selection.directions["a"] == 1 and f"'{name}' may be the answer" in str(
        selection.warnings
    )


def test_a_rank_column_as_the_target_or_in_a_slice(ranked, write):
    assert rankmi.select(ranked, target="Rank").directions["a"] == 1
    path = write(ranked.assign(top=ranked["Rank"] < 20).to_csv(index=False))
    assert (
        rankmi.select(rankmi.tables.options.Source(path, where={"top": False})).directions["a"] == 1
    )


def test_stars_points_and_changes_are_not_places(ranked):
    places = ranked.pop("Rank")
    for name, values in {
        "rank": 8 - places // 16,
        "Rank points": 121 - places,
        "place": 60 - places,
    }.items():
        assert rankmi.select(ranked.assign(**{name: values})).orientation.name == "b"


@pytest.mark.parametrize("name", ["Overall score", "EPI"])
def test_a_total_may_be_the_answer(related, name):
    total = (related["a"] - 2 * related["b"] + related["c"]).round(1)
    assert f"'{name}' may be the answer" in str(
        rankmi.select(related.assign(**{name: total})).warnings
    )
    assert rankmi.select(related.add_suffix(" score")).warnings == []


def test_an_assumed_ranking_names_its_first_and_last_rows(related, run, write, tmp_path):
    related.index = [f"r{i}" for i in range(120)]
    ids = rankmi.rank(related).to_frame()["id"]
    words = f"puts '{ids[0]}' first and '{ids[119]}' last"
    with pytest.warns(rankmi.DataWarning, match=words):
        rankmi.rank(related)
    path = write(related.to_csv())
    assert words in run("rank", path, "--format", "names").stderr
    assert words in run("report", path, "-o", tmp_path / "r.html", "-k", 6).stderr
    assert "Assumed" in run("select", path, "--format", "names").stderr
    assert rankmi.rank(related, higher_is_better="a").warnings == []
