"""The order of the robust method's picks, and how the terminal and the plot show it."""

import naive
import numpy as np
import pandas as pd
import pytest
from planted import MAIN_FACTOR, two_factors

import rankmi
from rankmi.core import agreement
from rankmi.core.engine import tiles
from rankmi.file_kinds import identify_file
from rankmi.io.frames import as_table
from rankmi.io.options import TableOptions
from rankmi.selection import robust_score
from rankmi.selection.methods import robust
from rankmi.selection.picking import PickRule, pick_features
from rankmi.selection.preparation import encode_candidates
from rankmi.selection.scores import FeatureScores

COUNTRY_PICKS = [
    "infant_mortality_rate",
    "life_exp_at_birth",
    "birth_rate",
    "maternal_mortality_rate",
    "population_growth_rate",
]


def make_table(seed):
    """Return 45 features of three factors, with ties, missing values and near-duplicates."""
    random = np.random.default_rng(seed)
    values = random.normal(size=(80, 3))[:, np.arange(45) % 3]
    values += random.uniform(0.3, 1.2, 45) * random.normal(size=values.shape)
    values[:, 40:] = values[:, :5] + 0.02 * random.normal(size=(80, 5))
    values[:, 5:10] = values[:, 5:10].round()
    values[random.random(values.shape) < random.uniform(0, 0.2, 45)] = np.nan
    return pd.DataFrame(values * random.choice([-1, 1], 45))


def compare_pairs(table):
    """Return the scores, agreements and coverages, which other tests check against `naive`."""
    scores = rankmi.select(table).scores.sort_index().to_numpy()
    is_valid = table.notna().to_numpy(float)
    coverage = np.sqrt(is_valid.T @ is_valid / len(table))
    agreements = np.eye(table.shape[1])
    for name in table:
        # A target's missing rows are left out, which changes the coverage but not the agreement.
        rows = table.dropna(subset=name)
        against = rankmi.select(rows, 1, target=name).scores
        agreements[name, against.index] = against / np.sqrt(rows.notna().mean()[against.index])
    return scores, agreements, coverage


@pytest.mark.parametrize("has_matrix", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_picks_match_the_naive_definition(seed, has_matrix, monkeypatch):
    table = make_table(seed)
    pairs = compare_pairs(table)
    if not has_matrix:
        monkeypatch.setattr(robust_score, "MAX_FEATURES_WITH_MATRIX", 0)
    for k in (1, 2, 5, 10, 13, 45):
        assert rankmi.select(table, k).selected == naive.robust_picks(*pairs, k)
    assert rankmi.select(table, "all").selected == naive.robust_picks(*pairs, 45)


def test_a_feature_beyond_the_shortlist_is_picked_only_for_a_larger_k():
    random = np.random.default_rng(0)
    values = random.normal(size=(200, 31))
    values[:, 30] = values[:, 0] + 0.5 * values[:, 30]
    options = TableOptions()
    _, ranks = encode_candidates(as_table(values, options), options, None, None)
    # The last feature by score is the only one that agrees with the first.
    scores = FeatureScores(np.linspace(0.5, 0.4, 31))
    for k, is_picked in ((10, False), (11, True)):
        picks = pick_features(robust.RobustMethod(ranks), scores, PickRule(k)).features
        assert (30 in picks) == is_picked


def test_all_five_picks_come_from_the_main_factor():
    selections = [rankmi.select(two_factors(seed), 5) for seed in range(40)]
    assert sum(max(one.selected) < MAIN_FACTOR for one in selections) >= 36
    assert sum(max(one.scores.index[:5]) < MAIN_FACTOR for one in selections) < 36


def test_the_countries_example_passes_over_area_without_a_note(samples):
    selection = rankmi.select(samples / "countries.csv", 5, stability=20)
    assert (selection.selected, selection.warnings) == (COUNTRY_PICKS, [])
    assert selection.scores.index[4] == "area"
    assert selection.stability["population_growth_rate"] > 0.5 > selection.stability["area"]
    assert rankmi.select(samples / "countries.csv", "auto").selected == COUNTRY_PICKS[:4]


def test_picks_go_by_score_with_a_target_and_by_the_mean_method():
    table = two_factors(0)
    for selection in (rankmi.select(table, 9, target=0), rankmi.select(table, 9, "mean")):
        assert selection.selected == list(selection.scores.index[:9])


def test_picks_do_not_depend_on_the_order_or_the_signs_of_the_columns():
    table = make_table(0)
    assert rankmi.select(-table.iloc[:, ::-1], 8).selected == rankmi.select(table, 8).selected


def test_a_limit_on_correlation_that_bars_nothing_changes_no_pick():
    table = make_table(1)
    assert rankmi.select(table, 8, max_correlation=1).selected == rankmi.select(table, 8).selected


@pytest.mark.parametrize("has_matrix", [True, False])
def test_barred_features_give_their_places_on_the_shortlist_to_others(has_matrix, monkeypatch):
    random = np.random.default_rng(0)
    u, v = random.normal(size=(2, 300, 1))
    noise = random.normal(size=(300, 58))
    # The first pick bars the whole shortlist. Four weak features agree with it, and 14 do not.
    table = np.hstack([u + 0.3 * noise[:, :40], v + 0.7 * noise[:, 40:54], u + 2 * noise[:, 54:]])
    if not has_matrix:
        monkeypatch.setattr(robust_score, "MAX_FEATURES_WITH_MATRIX", 0)
    first, *others = rankmi.select(table, 3, max_correlation=0.8).selected
    assert first < 40 and len(others) == 2 and min(others) >= 54


def test_picking_compares_only_the_shortlist(monkeypatch):
    pairs = []

    def count_pairs(left, right, *others):
        pairs.append(left.n_features * right.n_features)
        return tiles.map_cross_pairs(left, right, *others)

    monkeypatch.setattr(agreement, "map_cross_pairs", count_pairs)
    monkeypatch.setattr(robust_score, "MAX_FEATURES_WITH_MATRIX", 0)
    rankmi.select(make_table(0), 5)
    # Scoring has already compared the first two picks with every feature.
    assert pairs == [27, 26]

    pairs.clear()
    monkeypatch.setattr(robust, "MAX_FEATURES_WITH_MATRIX", 10)
    assert rankmi.select(make_table(0), "all", max_correlation=0.9).k > 30
    assert pairs == []


def test_rank_and_fit_use_the_same_picks(document, write):
    table = two_factors(1).add_prefix("x")
    selection = rankmi.select(table, 5)
    assert set(selection.selected) != set(selection.scores.index[:5])
    ranking = rankmi.rank(table, 5, higher_is_better=selection.selected[0])
    assert set(ranking.weights.index) == set(selection.selected)
    graded = table.assign(grade=pd.qcut(table["x0"] + table["x1"], 3, labels=False))
    path = write(graded.to_csv(index=False))
    fitted = document("fit", path, "--target", "grade", "-k", 5, "-o", path.with_suffix(".json"))
    assert set(fitted["selected"]) == set(selection.selected)


def test_exact_duplicates_do_not_sway_the_picks_of_a_ranking():
    table = two_factors(3).add_prefix("x")
    top = rankmi.select(table, 1).selected[0]
    padded = table.assign(**{f"copy{n}": table[top] * (n + 2) for n in range(35)})
    plain, with_copies = (rankmi.rank(one, 6, higher_is_better=top) for one in (table, padded))
    assert list(with_copies.table["score"]) == pytest.approx(list(plain.table["score"]))


def test_the_terminal_and_the_plot_show_the_picks_in_order_above_the_cut(samples, run, write):
    path = samples / "countries.csv"
    text = run("select", path, "--format", "table").stdout
    shown = [line.split()[1] for line in text.splitlines()[3:10]]
    assert shown == [*COUNTRY_PICKS, "not", "area"]
    assert "order of selection" in text
    assert "order of selection" not in run("select", path, "-k", 1, "--format", "table").stdout
    assert identify_file(write(text, "saved.txt")) == "table"

    labels = [label.get_text() for label in rankmi.select(path).plot().get_yticklabels()]
    assert labels[:6] == [*COUNTRY_PICKS, "area"]


def test_sets_of_near_duplicates_are_introduced_once(related, run, write):
    table = related.assign(a2=related["a"] * 2, c2=-related["c"])
    text = run("select", write(table.to_csv(index=False)), "--format", "table").stdout
    assert text.count("Near-duplicates") == 1
    assert {"  a ≈ a2", "  c ≈ c2"} < set(text.splitlines())
