"""`select` claims that higher or lower is better only where that is known."""

import numpy as np
import pandas as pd
import pytest

import rankmi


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
    lines = run(
        "select", ambiguous / "ranking/laptops.csv", "--format", "table"
    ).stdout.splitlines()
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
def test_one_word_is_enough_in_a_table_of_one_group(related, name, direction):
    selection = rankmi.select(related.rename(columns={"d": name}))
    assert (selection.orientation.name, selection.orientation.reason) == (name, "word")
    assert selection.directions[[name, "a", "b"]].tolist() == [direction, direction, -direction]


@pytest.mark.parametrize(
    "name", ["winter", "gradient", "terror", "cost", "low_income", "crime-free", "safety_incidents"]
)
def test_what_is_no_word(related, name):
    assert rankmi.select(related.rename(columns={"d": name})).orientation.reason == "none"


def test_words_must_be_sure_and_have_none_against(related):
    assert rankmi.select(related.rename(columns={"x": "debt"})).orientation.reason == "none"
    divided = related.rename(columns={"a": "income", "c": "debt", "d": "risk"})
    assert rankmi.select(divided).orientation.reason == "none"


def test_beside_another_group_it_takes_two_words(related):
    other = np.random.default_rng(2).normal(size=120)
    table = related.assign(x=related["x"] + 1.5 * other, y=related["y"] + 1.5 * other)
    one = table.rename(columns={"a": "income"})
    assert rankmi.select(one).orientation.reason == "none"
    assert rankmi.select(one.rename(columns={"b": "debt"})).orientation.reason == "word"


def test_anchors_apply_in_order_of_precedence(related):
    table = related.rename(columns={"d": "debt"})
    table["rank"] = (related["a"] + related["c"]).rank(ascending=False)

    def clue(**options):
        selection = rankmi.select(table, **options)
        return selection.orientation.reason, selection.directions["a"]

    assert clue(lower_is_better="c") == ("named", -1)
    assert clue(target="b") == ("target", -1)
    assert clue(target="rank") == ("target", 1)
    assert clue() == clue(exclude="rank") == clue(columns=["a", "b", "debt"]) == ("rank", 1)
    assert clue(exclude="rank", higher_is_better="rank") == ("named", -1)
    table["rank"] = related["x"].rank()
    assert clue(exclude="x") == ("word", -1)


def test_a_rank_guides_in_a_slice_that_lacks_its_winner(related, write, document):
    places = (related["a"] - related["b"]).rank(ascending=False)
    path = write(related.assign(Rank=places).to_csv(index=False))
    assert document("select", path, "--where", "Rank>20")["orientation"]["reason"] == "rank"
