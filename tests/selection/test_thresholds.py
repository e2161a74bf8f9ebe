"""Each documented threshold, from both sides."""

import numpy as np
import pandas as pd
import pytest

import rankmi


def agreement(table, one, other):
    return rankmi.select(table, None, "robust", target=other).scores[one]


def advice(table):
    return " ".join(rankmi.select(table).warnings)


def test_half_of_the_weight_is_just_enough_for_a_rank(related):
    related.iloc[0, 0] = np.nan
    for weight, is_ranked in ((1, True), (1.02, False)):
        table = rankmi.rank(related[["a", "c"]], weight={"a": weight, "c": 1}).table
        assert table["rank"].notna()[0] == is_ranked


def test_shuffling_goes_on_until_twenty_have_beaten_an_attribute():
    table = np.random.default_rng(0).normal(size=(40, 60))
    table[:, 1:] += 0.25 * table[:, :1]
    table = (table * np.arange(3, 63)).round()  # other ties in each, so none shares its shuffles
    p = rankmi.select(table, "auto", "robust", target=0).p_values
    after_fifty = np.isclose(p * 51, (p * 51).round())
    assert after_fifty.any() and p[after_fifty].min() > 0.4


@pytest.mark.parametrize(("noise", "is_copy"), [(0.1, True), (0.2, False)])
def test_copies_agree_above_085(related, noise, is_copy):
    table = related.assign(near=related["a"] + 2 * noise * related["x"] * (1 + noise))
    closeness = agreement(table, "a", "near")
    assert 0.75 < closeness < 0.95 and (closeness > 0.85) == is_copy
    assert (rankmi.select(table, method="robust").copies["a"] == ["near"]) == is_copy


def test_the_advice_on_mean_in_a_table_too_large_to_ask_robust(related):
    noise = np.random.default_rng(1).normal(size=(120, 150))
    related = related.join(pd.DataFrame(noise).add_prefix("noise"))
    for noise, is_copy in ((0.35, True), (0.6, False)):
        table = related.assign(near=related["a"] + noise * related["x"])
        assert (table["a"].corr(table["near"], "spearman") > 0.96) == is_copy
        assert ("are copies" in advice(table)) == is_copy
    for levels, is_few in ((7, True), (8, False)):
        table = related.assign(a=pd.qcut(related["a"], levels, labels=False))
        assert ("levels" in advice(table)) == is_few
    for filled, is_unequal in ((71, True), (72, False)):
        assert (
            "'a' is 41% missing" in advice(related.assign(a=related["a"][:filled]))
        ) == is_unequal
    assert "missing" not in advice(related.assign(a=related["a"][:72]))


def test_the_first_of_the_best_five_is_assumed_to_be_good():
    random = np.random.default_rng(0)
    table = random.normal(size=(500, 1)) + random.normal(size=(500, 6)) * [
        1.5,
        1,
        0.5,
        0.5,
        0.5,
        0.5,
    ]
    assert rankmi.select(table).orientation.name == 1


def test_a_half_sample_needs_half_of_the_overlap(related):
    related.loc[16:, "a"] = np.nan
    related["a"] += 9 * related["c"]
    assert rankmi.select(related, 1, target="c", stability=40).stability["a"] > 0.7


def test_mrmr_is_score_times_one_less_the_highest_agreement(related):
    table = related.assign(e=related["a"] + 0.8 * related["x"], f=related["c"] + related["y"])
    selection = rankmi.select(table, 4, "mrmr")
    picks = []
    for _ in range(4):
        merit = {
            name: score * (1 - max((agreement(table, name, p) for p in picks), default=0))
            for name, score in selection.scores.drop(picks).items()
        }
        picks.append(max(merit, key=merit.get))
    assert selection.selected == picks != list(selection.scores.index[:4])


def test_a_plain_verdict_is_reached_by_a_bound_and_few_shuffles():
    random = np.random.default_rng(0)
    hidden, noise = random.normal(size=(2, 20_000))
    rare = np.arange(20_000) == hidden.argmax()
    table = pd.DataFrame({"a": hidden + noise, "noise": noise, "rare": rare, "target": hidden})
    p = rankmi.select(table, "auto", "robust", "target").p_values
    assert p["a"] == pytest.approx(1 / (19_999 * table["a"].corr(table["target"], "spearman") ** 2))
    assert p["noise"] > 0.05 and p["rare"] >= 1 / 481


@pytest.mark.parametrize(("rows", "noise", "is_answer"), [(120, 0.8, True), (120, 3, False)])
def test_a_total_is_the_answer_if_the_others_give_nine_tenths_of_it(
    related, rows, noise, is_answer
):
    total = related["a"] - related["b"] + related["c"] + related["d"]
    total += noise * np.random.default_rng(1).normal(size=120)
    table = related.assign(total=total, a=related["a"][20:])[:rows]
    assert ("may be the answer" in advice(table)) == is_answer


def test_a_weighted_sum_is_the_answer_under_any_name(related):
    table = related.assign(z=2 * related["a"] - related["b"] + related["c"] + 1000)
    assert "'z' may be the answer" in advice(table)
    assert "answer" not in advice(table.assign(z=table["z"] + 0.5 * related["x"] ** 2))
    assert "answer" not in advice(table[:12])  # any column is a sum of enough others


def test_auto_passes_over_an_attribute_with_nothing_to_test(related):
    table = related.assign(x=np.where(related.index < 60, 1, related["x"]), a=related["a"][:60])
    assert rankmi.select(table, "auto", "robust", target="a").p_values["x"] == 1
