"""`--quick`: the same answer from fewer pairs."""

import numpy as np
import pandas as pd
import pytest
from quick import KINDS, made_up, shared_signal

import rankmi
from rankmi.output.terminal import selection as terminal_selection
from rankmi.selection import quick, robust_quick


@pytest.fixture(scope="module")
def wide():
    return pd.DataFrame(made_up("eight factors", 0, 60, 1_500)).add_prefix("g")


@pytest.mark.parametrize("method", ["robust", "mean"])
@pytest.mark.parametrize("kind", KINDS)
def test_quick_mode_gives_the_same_picks_with_exact_scores(kind, method):
    table = made_up(kind, 1, 50, 1_500)
    exact = rankmi.select(table, 7, method)
    quick_run = rankmi.select(table, 7, method, quick=True)
    assert quick_run.selected == exact.selected
    assert not quick_run.estimated[quick_run.selected].any()
    known = quick_run.scores[~quick_run.estimated]
    assert known.to_numpy() == pytest.approx(exact.scores[known.index].to_numpy(), abs=1e-9)
    sure = exact.directions[exact.direction_sure]
    assert quick_run.directions[sure.index].equals(sure)


def test_quick_mode_discounts_near_duplicates_like_the_full_run(wide):
    best = wide[rankmi.select(wide, 1).selected[0]]
    noise = np.random.default_rng(0).normal(0, 0.02, (20, 60))
    table = wide.assign(**{f"copy{n}": best + moves for n, moves in enumerate(noise)})
    quick_run = rankmi.select(table, quick=True)
    assert quick_run.selected == rankmi.select(table).selected and quick_run.estimated.any()
    assert sum(name.startswith("copy") for name in quick_run.selected) <= 1


def test_quick_mode_counts_duplicates_in_full_where_the_full_run_does():
    # With so few rows and so many pairs, no correlation is significant.
    table = made_up("eight factors", 0, 24, 2_000)
    runner_up = rankmi.select(table).scores.index[100]
    table = np.hstack([table, table[:, [runner_up] * 150]])
    exact, quick_run = (rankmi.select(table, quick=way) for way in (False, True))
    assert exact.selected[0] == runner_up and "Only near-duplicates" in exact.warnings[0]
    assert (quick_run.selected, quick_run.warnings) == (exact.selected, exact.warnings)
    known = quick_run.scores[~quick_run.estimated]
    assert len(known) < 1_000
    assert known.to_numpy() == pytest.approx(exact.scores[known.index].to_numpy(), abs=1e-9)


@pytest.mark.parametrize("k", [1, 12, 40])
def test_quick_mode_scores_the_whole_shortlist_exactly(wide, k):
    exact, quick_run = (rankmi.select(wide, k, quick=way) for way in (False, True))
    assert quick_run.selected == exact.selected and quick_run.estimated.any()
    assert not quick_run.estimated[exact.scores.index[: max(3 * k, 30)]].any()


def test_most_scores_are_estimates_and_close(wide):
    quick_run = rankmi.select(wide, quick=True)
    errors = (quick_run.scores - rankmi.select(wide).scores)[quick_run.estimated]
    assert len(errors) > 1_000 and errors.abs().min() > 0 and errors.abs().max() < 0.06


def test_nothing_is_estimated_where_no_pairs_can_be_saved(wide, monkeypatch):
    assert not rankmi.select(wide.iloc[:, :300], quick=True).estimated.any()
    assert not rankmi.select(wide, None, quick=True).estimated.any()
    with_target = rankmi.select(wide, target="g0", quick=True)
    assert not with_target.estimated.any()
    assert with_target.scores.equals(rankmi.select(wide, target="g0").scores)
    monkeypatch.setattr(quick, "_MAX_STORED_PAIRS", 1_000)
    assert not rankmi.select(wide, quick=True).estimated.any()


@pytest.mark.parametrize("method", ["robust", "mean"])
def test_estimates_depend_on_the_seed_but_not_on_the_threads(wide, method):
    def scores(seed, n_jobs):
        return rankmi.select(wide, 3, method, quick=True, random_state=seed, n_jobs=n_jobs).scores

    assert scores(0, 1).equals(scores(0, 3)) and not scores(0, 1).equals(scores(1, 1))


def test_estimates_are_marked(wide, write, run, document, monkeypatch):
    monkeypatch.setattr(terminal_selection, "_MAX_UNSELECTED_SHOWN", 295)
    path = write(wide.to_csv(index=False))
    attributes = document("select", path, "--quick")["attributes"]
    lines = run("select", path, "--quick", "--format", "table").stdout.splitlines()
    marked = [line.split()[1] for line in lines if " ~0." in line]
    assert marked == [one["name"] for one in attributes[:300] if one["estimated"]] != []
    assert "estimated" not in document("select", path)["attributes"][0]


@pytest.mark.parametrize(
    ("options", "hint"),
    [(["--method", "mrmr"], "--method mrmr needs"), (["-k", "auto"], "-k auto needs")],
)
def test_quick_mode_is_refused_with_options_that_need_every_score(samples, run, options, hint):
    assert hint in run("select", samples / "graded.csv", "--quick", *options, status=1).stderr


def test_quick_mode_works_in_the_selector_and_with_stability(wide):
    selector = rankmi.RankMISelector(3, quick=True).fit(wide)
    assert set(selector.get_feature_names_out()) == set(rankmi.select(wide, 3).selected)
    assert selector.selection_.estimated.any()
    stability = [rankmi.select(wide, 3, stability=2, quick=way).stability for way in (True, False)]
    assert stability[0].sort_index().equals(stability[1].sort_index())


def test_the_race_ends_long_before_all_pairs_and_no_estimate_passes_the_cut(wide, monkeypatch):
    pairs = []
    across = quick.map_cross_pairs

    def counting(left, right, *others):
        pairs.append(left.n_features * right.n_features)
        return across(left, right, *others)

    monkeypatch.setattr(quick, "map_cross_pairs", counting)
    quick_run = rankmi.select(wide, quick=True)
    assert 64 * 1_500 < sum(pairs) < 0.5 * 1_500 * 1_499 / 2
    assert quick_run.scores[quick_run.estimated].max() < quick_run.scores[quick_run.selected].min()


@pytest.mark.parametrize("method", ["robust", "mean"])
@pytest.mark.parametrize("noise", [0.001, 0.1, 1])
def test_a_race_that_is_abandoned_gives_the_scores_of_the_full_run(noise, method, monkeypatch):
    random = np.random.default_rng(0)
    table = random.normal(size=(40, 1)) + noise * random.normal(size=(40, 1_100))
    table[random.random(table.shape) < 0.05] = np.nan
    table[:, :200] = random.normal(size=(40, 200))  # These drop out before the race is abandoned.
    table[:, -10:] = table[:, 195:205]
    monkeypatch.setattr(quick._Race, "n_pairs_left", np.inf)
    monkeypatch.setattr(quick, "_MAX_SHARE_OF_PAIRS", 0.3)
    exact, quick_run = (rankmi.select(table, 5, method, quick=way) for way in (False, True))
    assert not quick_run.estimated.any()
    assert (quick_run.selected, quick_run.copies) == (exact.selected, exact.copies)
    assert quick_run.warnings == exact.warnings
    assert (quick_run.scores - exact.scores).abs().max() < 1e-9


def test_a_second_race_that_is_abandoned_gives_the_scores_of_the_full_run(monkeypatch):
    table = made_up("eight factors", 0, 24, 1_500)
    table = np.hstack([table, table[:, :5]])
    race = robust_quick.race_features
    estimated = []

    def abandon_the_second(*arguments):
        if estimated:
            monkeypatch.setattr(quick._Race, "n_pairs_left", np.inf)
        raced = race(*arguments)
        estimated.append(raced.is_estimated.any())
        return raced

    monkeypatch.setattr(robust_quick, "race_features", abandon_the_second)
    exact, quick_run = (rankmi.select(table, quick=way) for way in (False, True))
    assert estimated == [True, False]
    assert (quick_run.selected, quick_run.warnings) == (exact.selected, exact.warnings)
    assert (quick_run.scores - exact.scores).abs().max() < 1e-9


def test_a_race_that_is_abandoned_costs_little_more_than_the_full_run(pair_counts):
    table = np.random.default_rng(0).normal(size=(100, 1_100)).round(3)
    assert not rankmi.select(table, 5, "mean", quick=True).estimated.any()
    assert 1 < sum(pair_counts) / (1_100 * 1_099 / 2) < 1.03


def test_a_pair_of_survivors_is_computed_once(pair_counts, monkeypatch):
    monkeypatch.setattr(quick, "_MAX_STORED_PAIRS", 64 * 1_200)  # This allows one round.
    table = np.random.default_rng(0).normal(size=(250, 1_200))
    table[:, :400] = shared_signal(np.random.default_rng(1), 250, 400)
    n_survivors = (~rankmi.select(table, 150, "mean", quick=True).estimated).sum()
    assert 300 <= n_survivors < 600
    n_pairs_in_both_orders = 64 * 1_200 + n_survivors * (1_200 - 64)
    # Nearly n_survivors² / 2 pairs are saved, but the signs and the notes need some more.
    assert sum(pair_counts) < n_pairs_in_both_orders - n_survivors**2 / 4


@pytest.mark.parametrize(("n_duplicates", "noise"), [(0, 0), (8, 0), (8, 0.02)])
def test_checking_the_leaders_first_saves_pairs_and_changes_no_estimate(
    n_duplicates, noise, wide, pair_counts, monkeypatch
):
    best = wide[rankmi.select(wide, 1, "cover").selected].to_numpy()
    table = np.c_[wide, best + np.random.default_rng(0).normal(0, noise, (60, n_duplicates))]
    pair_counts.clear()
    checked = rankmi.select(table, quick=True)
    n_pairs = sum(pair_counts)
    pair_counts.clear()
    monkeypatch.setattr(robust_quick, "_are_known_to_be_distinct", lambda *_: False)
    searched = rankmi.select(table, quick=True)
    assert checked.estimated.any() and checked.scores.equals(searched.scores)
    assert n_pairs < (1.02 if n_duplicates else 0.95) * sum(pair_counts)
