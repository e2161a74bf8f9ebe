"""`select` claims that higher or lower is better only where that is known."""

import numpy as np
import pandas as pd
import pytest

import rankmi
from rankmi.heuristics.direction_words import guess_direction_from_name


@pytest.mark.parametrize("method", ["mean", "robust", "mrmr", "cover"])
def test_a_strong_named_feature_flips_all_signs_and_a_weak_one_only_its_own(related, method):
    def signs(**named):
        return list(rankmi.select(related, method=method, **named).directions[list("abcd")])

    assert signs(lower_is_better="b") == [1, -1, 1, 1]
    assert signs(higher_is_better="b") == [-1, 1, -1, -1]
    assert signs(higher_is_better="x") == signs(lower_is_better="x") == signs()
    weak = rankmi.select(related, method=method, lower_is_better="x")
    assert (weak.directions["x"], weak.orientation.reason) == (-1, "none")


def test_signs_are_relative_if_no_direction_is_known(related, write, run):
    selection = rankmi.select(related)
    top = selection.scores.index[0]
    turn = {"name": top, "direction": 1, "assumed": True, "reason": "none"}
    assert selection.orientation.to_dict() == turn
    expected = np.sign(related.corrwith(related[top], method="spearman"))[list("abcd")]
    assert selection.directions[list("abcd")].tolist() == expected.tolist()
    shown = run("select", write(related.to_csv(index=False)), "--format", "table").output
    assert "rises or falls" in shown and not any(
        word in shown for word in ("better", "higher", "lower")
    )


def test_only_features_that_follow_an_anchor_show_higher_or_lower(ambiguous, run):
    call = ["select", ambiguous / "ranking/laptops.csv", "--higher-is-better", "quality"]
    lines = run(*call, "--format", "table").stdout.splitlines()
    output = {line.split()[1]: line.split()[-1] for line in lines[3:7]}
    assert output == {"price": "+", "quality": "higher", "battery": "higher", "screen": "higher"}


def test_a_direction_is_sure_from_a_correlation_of_03():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(600, 30)))
    table += random.normal(size=(600, 1)) * np.linspace(0.05, 0.8, 30)
    fits = pd.Series(
        {c: table[c].corr(table.drop(columns=c).sum(axis=1), "spearman") for c in table}
    )
    is_sure = rankmi.select(table).direction_sure
    assert is_sure[fits > 0.34].all() and not is_sure[fits < 0.26].any() and (fits < 0.26).sum() > 4


@pytest.mark.parametrize(
    ("name", "direction"),
    [
        *[(name, -1) for name in ("crimeRate", "DEATHS", "pct_unemployed", "2020losses")],
        *[(name, -1) for name in ("crime score", "Income.Inequality", "CO2Emissions")],
        *[(name, 1) for name in ("score2020", "lifeExp", "GDPPerCapita", "Salaries", "wins")],
    ],
)
def test_a_word_suggests_a_direction_but_sets_none(related, name, direction):
    assert guess_direction_from_name(name) == direction
    selection = rankmi.select(related.rename(columns={"d": name}))
    assert selection.orientation.reason == "none"
    assert selection.directions.tolist() == rankmi.select(related).directions.tolist()


@pytest.mark.parametrize(
    "name", ["winter", "gradient", "terror", "cost", "low_income", "crime-free", "safety_incidents"]
)
def test_a_name_that_only_resembles_a_word_suggests_nothing(name):
    assert guess_direction_from_name(name) == 0


def test_groups_take_no_direction_from_words_or_a_rank_column(related, write, run):
    table = related.rename(columns={"a": "income", "b": "debt"})
    table["rank"] = (related["a"] + related["c"]).rank(ascending=False)
    call = ["groups", write(table.to_csv(index=False)), "--format", "table"]
    assert not set("↑↓") & set(run(*call).stdout)
    assert set("↑↓") <= set(run(*call, "--lower-is-better", "rank").stdout)


def test_anchors_apply_in_order_of_precedence(related):
    table = related.assign(rank=(related["a"] + related["c"]).rank(ascending=False))

    def orient(**options):
        selection = rankmi.select(table, **options)
        return selection.orientation.name, selection.directions["a"]

    assert rankmi.select(table).orientation.reason == "none"
    assert orient(lower_is_better="rank") == ("rank", 1)
    assert orient(exclude="rank", higher_is_better="rank") == ("rank", -1)
    assert orient(lower_is_better=["rank", "c"]) == ("c", -1)
    assert orient(target="b", higher_is_better="c") == ("b", -1)


def test_a_named_rank_anchors_a_slice_that_lacks_its_winner(related, write, document):
    ranks = (related["a"] - related["b"]).rank(ascending=False)
    path = write(related.assign(Rank=ranks).to_csv(index=False))
    result = document("select", path, "--where", "Rank>20", "--lower-is-better", "Rank")
    assert result["orientation"]["name"] == "Rank"
    assert result["skipped"] == [{"name": "Rank", "reason": "published"}]
