import dataclasses
import pickle

import naive
import numpy as np
import pandas as pd
import pytest
from planted import LINES, PLANTED, planted, share_found
from scipy import stats

import rankmi
from rankmi.core import ranked_data
from rankmi.core.engine import tiles
from rankmi.core.significance import benjamini_hochberg
from rankmi.selection import robust_score

METHODS = ("mean", "robust", "mrmr")


@pytest.fixture
def rough(related):
    related["b"], related["c"] = related["b"].round(1), related["c"].round().clip(-1, 1)
    return related.mask(np.random.default_rng(1).random(related.shape) < 0.1)


def test_mean_scores_match_the_naive_definition(rough):
    assert list(rankmi.select(rough, method="mean").scores[rough.columns]) == pytest.approx(
        naive.mean_scores(rough), abs=1e-10
    )


def test_robust_scores_match_the_naive_definition(rough):
    table = rough.assign(e=rough["a"] + 0.01 * rough["x"]).iloc[:50]
    scores = rankmi.select(table, method="robust").scores[table.columns]
    expected = naive.robust_scores(table)
    assert list(scores) == pytest.approx(expected, abs=0.002)
    second = rankmi.select(table, method="mrmr").scores[table.columns]
    assert list(second) == pytest.approx(naive.robust_scores(table, expected), abs=0.002)


def test_scores_are_the_same_with_and_without_the_matrix(rough, monkeypatch):
    table = rough.assign(twin=-rough["a"], near=rough["a"] + 0.01 * rough["x"])
    with_matrix = rankmi.select(table)
    monkeypatch.setattr(robust_score, "MAX_FEATURES_WITH_MATRIX", 0)
    monkeypatch.setattr(tiles, "MAX_MATRIX_FEATURES", 0)
    monkeypatch.setattr(ranked_data, "_MAX_SMALL_FEATURES", 0)
    tiled = rankmi.select(table)
    assert tiled.selected == with_matrix.selected and tiled.directions.equals(
        with_matrix.directions
    )
    assert tiled.scores.tolist() == pytest.approx(with_matrix.scores.tolist(), abs=1e-12)


def test_an_exact_duplicate_changes_no_score(rough):
    scores = rankmi.select(rough.assign(twin=-rough["a"])).scores
    assert scores.drop("twin").to_dict() == pytest.approx(rankmi.select(rough).scores.to_dict())
    assert scores["twin"] == scores["a"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("copied-noise", {"reading", "writing", "maths"}),
        ("sparse-noise", {"output", "exports", "patents", "skills"}),
        ("yes-no", {"grade", "attendance", "passed", "promoted"}),
    ],
)
def test_the_default_ignores_duplicated_and_sparse_noise(ambiguous, name, expected):
    selection = rankmi.select(ambiguous / f"selection/{name}.csv", len(expected))
    assert set(selection.selected) == expected
    # In 60 rows, the item-rest correlation of 'maths', 0.32, is not significant.
    assert [note for note in selection.warnings if "feature 'maths' has" not in note] == []


def test_a_near_duplicate_ranks_below_fair_features_but_above_noise(samples):
    assert rankmi.select(samples / "simulated.csv").selected == ["a2", "a1", "a4", "a3", "a5"]
    by_mean = rankmi.select(samples / "simulated.csv", method="mean")
    assert (by_mean.selected, by_mean.warnings) == (["a2", "a4", "a1", "a3", "a5"], [])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", range(3))
def test_scores_ignore_order_units_and_reversal(rough, method, seed):
    changed = rough.assign(a=np.exp(rough["a"]), b=-rough["b"], c=-3 * rough["c"] + 1)
    changed = changed.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
    before, after = (rankmi.select(t, method=method).scores.sort_index() for t in (rough, changed))
    assert list(after) == pytest.approx(list(before), abs=1e-12)


@pytest.mark.parametrize("method", METHODS)
def test_results_are_identical_at_any_number_of_threads(method):
    random = np.random.default_rng(0)
    table = random.normal(size=(2000, 70)) + 0.2 * random.normal(size=(2000, 1))
    table[:, :4] = table[:, :4].round(2)
    runs = [
        rankmi.select(table, "auto", method, stability=4, n_jobs=n).to_dict() for n in (1, 2, 5)
    ]
    assert runs[0] == runs[1] == runs[2]


def test_long_columns_ranked_on_threads_give_the_same_result():
    table = np.random.default_rng(0).normal(size=(20_000, 12))
    table[:, :4] = table[:, :4].round(2)
    assert rankmi.select(table, n_jobs=3).to_dict() == rankmi.select(table, n_jobs=1).to_dict()


def test_a_target_gives_scores_and_directions(rough):
    selection = rankmi.select(rough, 2, "mean", "b")
    expected = {name: naive.rmi(rough[name], rough["b"]) for name in "acdxy"}
    assert selection.scores.to_dict() == pytest.approx(expected)
    assert (selection.directions["a"], selection.skipped) == (-1, {"b": "target"})
    apart = rankmi.select(rough.drop(columns="b"), 2, "mean", rough["b"].to_numpy())
    assert apart.scores.equals(selection.scores)


def test_robust_against_a_target_is_agreement_times_coverage(rough):
    shared = (rough["a"].notna() & rough["b"].notna()).mean()
    expected = naive.agreement(rough["a"], rough["b"]) * np.sqrt(shared)
    assert rankmi.select(rough, 2, "robust", "b").scores["a"] == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize("method", ["robust", "mrmr"])
@pytest.mark.parametrize("line", [line for line in LINES if line not in ("parallel", "rival")])
def test_planted_features_are_found(line, method):
    shares = [
        share_found(rankmi.select(planted(line, s), PLANTED, method).selected) for s in range(10)
    ]
    assert np.mean(shares) >= 0.9


def test_parallel_indicators_beat_noise():
    selection = rankmi.select(planted("parallel", 0), PLANTED, "robust")
    assert share_found(selection.selected) == 1


@pytest.mark.parametrize("target", [None, "d"])
def test_near_duplicates_are_reported_and_mrmr_picks_only_one(related, target):
    table = related.assign(twin=-related["a"], near=related["a"] + 0.01 * related["x"])
    selection = rankmi.select(table, 3 if target else 4, "mrmr", target)
    assert len({"a", "twin", "near"} & set(selection.selected)) == 1
    (taken,) = {"a", "twin", "near"} & set(selection.selected)
    assert {taken, *selection.copies[taken]} == {"a", "twin", "near"}


def test_auto_keeps_the_planted_and_little_else():
    kept = [
        c for s in range(30) for c in rankmi.select(planted("gaps", s), "auto", "robust").selected
    ]
    true = sum(column < PLANTED for column in kept)
    assert true >= 0.95 * 30 * PLANTED and true >= 0.9 * len(kept)


def test_auto_on_noise_selects_nothing():
    tables = (np.random.default_rng(seed).normal(size=(80, 10)) for seed in range(30))
    empty = [s for s in (rankmi.select(table, "auto", "robust") for table in tables) if s.k == 0]
    assert len(empty) >= 27
    assert any("Nothing is selected" in warning for warning in empty[0].warnings)


def test_auto_finds_the_planted_group_in_a_wide_table():
    random = np.random.default_rng(0)
    table = random.normal(size=(150, 520))
    table[:, :40] += random.normal(size=(150, 1))
    kept = set(rankmi.select(table, "auto", "robust").selected)
    assert set(range(40)) <= kept and len(kept) <= 46


def test_auto_keeps_the_strongest_group_with_spearmans_p_values(ambiguous):
    table = rankmi.read_table(ambiguous / "ranking/size.csv")
    selection = rankmi.select(table, "auto")
    size = ["area", "people", "roads", "ports"]
    assert set(selection.selected) == set(size)
    fit = table["income"].corr(table[size].rank().sum(axis=1), "spearman")
    assert selection.p_values["income"] == pytest.approx(2 * stats.norm.sf(abs(fit) * 59**0.5))
    assert selection.p_values[size].max() < 1e-6
    assert rankmi.select(table, "auto", group="income").k == 3


def test_auto_with_a_target_keeps_what_passes_spearmans_test(rough):
    selection = rankmi.select(rough, "auto", target="a")
    assert set(selection.selected) == set("bcd")
    expected = stats.spearmanr(rough["x"], rough["a"], nan_policy="omit").pvalue
    assert selection.p_values["x"] == pytest.approx(expected, abs=0.005)


def test_near_duplicates_are_selected_if_nothing_else_agrees(related):
    table = related[["a", "x", "y"]].assign(near=related["a"] + 0.05 * related["b"])
    with pytest.warns(rankmi.DataWarning, match="Only near-duplicates"):
        assert set(rankmi.select(table, 2).selected) == {"a", "near"}


def test_no_stability_is_shown_when_all_are_kept(related):
    assert rankmi.select(related, 6, stability=10).stability.isna().all()


def test_benjamini_hochberg_agrees_with_scipy():
    from scipy.stats import false_discovery_control

    p = np.random.default_rng(0).random(200) ** 4
    assert list(benjamini_hochberg(p)) == list(false_discovery_control(p) <= 0.05)


def test_stability_is_below_one_for_features_near_the_cut(related):
    shares = rankmi.select(related, 5, "robust", stability=40).stability
    assert list(shares[list("abcd")]) == [1, 1, 1, 1]
    assert shares["x"] + shares["y"] == pytest.approx(1) and 0 < shares["x"] < 1


@pytest.mark.parametrize("method", METHODS)
def test_two_features_and_tables_of_duplicates_are_handled(related, method):
    assert rankmi.select(related[["a", "b"]], "auto", method).selected == ["a", "b"]
    copies = pd.DataFrame({"p": related["a"], "q": -related["a"], "r": 2 * related["a"]})
    assert rankmi.select(copies, 2, method).selected == ["p", "q"]
    assert rankmi.select(copies, "auto", method).k == (1 if method == "mrmr" else 3)


def test_no_agreement_scores_zero():
    grid = np.indices((4, 4, 3)).reshape(3, -1).T
    with pytest.warns(rankmi.DataWarning, match="every score is 0"):
        assert not rankmi.select(grid, method="robust").scores.any()


def test_two_equally_strong_groups_both_score():
    u, v = np.indices((12, 12)).reshape(2, -1)
    scores = rankmi.select(np.array([u, u // 6, v, v // 6]).T, method="robust").scores
    assert scores.min() == pytest.approx(scores.max()) and scores.min() > 0.1


def test_missing_drop_equals_selecting_on_the_complete_rows(rough):
    dropped = rankmi.select(rough, missing="drop")
    assert dropped.scores.equals(rankmi.select(rough.dropna()).scores)
    assert dropped.rows == len(rough.dropna())


@pytest.mark.parametrize("k", [9, None, "all"])
def test_k_may_keep_all(related, k):
    selection = rankmi.select(related, k)
    assert (selection.k, selection.warnings) == (6, [])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"k": 0}, "at least 1"),
        ({"k": 2.5}, "whole number"),
        ({"method": "best"}, "robust, mean, mrmr"),
        ({"target": "aa"}, "Did you mean 'a'"),
        ({"target": np.ones(120)}, "constant"),
        ({"target": ["u", "v"] * 60, "target_type": "ordered"}, "order="),
        ({"columns": "a"}, "Too few usable"),
        ({"missing": "error"}, "missing in 'a'"),
        ({"higher_is_better": "a", "lower_is_better": "a"}, "both"),
    ],
)
def test_bad_options_raise_an_error_that_names_the_cause(rough, options, words):
    with pytest.raises(rankmi.InputError, match=words):
        rankmi.select(rough, **options)


def test_the_result_is_frozen_and_shows_as_text(related):
    selection = rankmi.select(related.rename(columns={"a": "<b>"}))
    with pytest.raises(dataclasses.FrozenInstanceError):
        selection.selected = []
    assert "&lt;b&gt;" in selection._repr_html_()
    assert pickle.loads(pickle.dumps(selection)).to_dict() == selection.to_dict()


def test_a_matrix_past_the_limit_is_refused_with_a_hint():
    table = np.random.default_rng(0).normal(size=(12, 20_001))
    with pytest.raises(rankmi.InputError, match="20,000.*quick=True"):
        rankmi.select(table, method="mrmr")
    assert rankmi.select(table, method="mrmr", target=0).k == 5


def agreement(table, one, other):
    return rankmi.select(table, None, "robust", target=other).scores[one]


@pytest.mark.parametrize(("noise", "is_duplicate"), [(0.1, True), (0.2, False)])
def test_near_duplicates_have_an_agreement_above_085(related, noise, is_duplicate):
    table = related.assign(near=related["a"] + 2 * noise * related["x"] * (1 + noise))
    closeness = agreement(table, "a", "near")
    assert 0.75 < closeness < 0.95 and (closeness > 0.85) == is_duplicate
    assert (rankmi.select(table, method="robust").copies["a"] == ["near"]) == is_duplicate


def test_a_subsample_needs_half_of_the_minimum_overlap(related):
    related.loc[16:, "a"] = np.nan
    related["a"] += 9 * related["c"]
    assert rankmi.select(related, 1, "mean", target="c", stability=40).stability["a"] > 0.7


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


def test_a_feature_that_is_constant_beside_the_target_has_p_value_one(related):
    table = related.assign(x=np.where(related.index < 60, 1, related["x"]), a=related["a"][:60])
    assert rankmi.select(table, "auto", "robust", target="a").p_values["x"] == 1
