"""The 90% intervals of the ranks, under each source of uncertainty."""

import answering
import numpy as np
import pandas as pd
import pytest

import rankmi
from rankmi.ranking.scoring.intervals import compute_interval_bounds


@pytest.mark.parametrize("n_simulations", [1, 21, 101, 201])
def test_interval_bounds_are_the_5th_and_95th_percentiles(n_simulations):
    ranks = (
        np.random.default_rng(n_simulations).integers(1, 1000, (n_simulations, 50)).astype(float)
    )
    low, high = compute_interval_bounds(ranks, n_simulations, np.median(ranks, axis=0))
    np.testing.assert_allclose([low, high], np.quantile(ranks, [0.05, 0.95], axis=0))


def test_varying_the_rows_ranks_by_the_weights_of_each_subsample(related):
    related = related[list("abcd")]
    percentiles = (related.rank() - 0.5) / len(related)
    ranks = []
    for simulation in range(21):
        rows = np.random.default_rng([0, simulation % 5]).permutation(len(related))[:60]
        subsample = rankmi.rank(related.iloc[rows], higher_is_better="a")
        ranks.append(
            (percentiles @ (subsample.weights * subsample.directions)).rank(ascending=False)
        )
    table = rankmi.rank(related, higher_is_better="a", intervals=21, vary="rows").table
    low, high = np.quantile(ranks, [0.05, 0.95], axis=0).round()
    assert list(table["rank_low"]) == list(np.minimum(low, table["rank"]))
    assert list(table["rank_high"]) == list(np.maximum(high, table["rank"]))


def test_no_interval_exceeds_the_number_of_ranked_rows(related):
    related.loc[:39, ["a", "b"]] = np.nan
    related.loc[40:49, ["c", "d"]] = np.nan
    table = answering.rank(related[list("abcd")], intervals=40).table
    assert table["rank_high"].max() <= table["rank"].count() < 120


def compute_interval_widths(table, **options):
    """Return the length of each row's interval, in ranks."""
    ranks = rankmi.rank(table, intervals=100, higher_is_better="a", **options).table
    return ranks["rank_high"] - ranks["rank_low"]


def test_user_weights_vary_by_up_to_a_quarter(related):
    table = related[["a", "c", "d"]]
    weight = {"*": 1}
    with pytest.warns(rankmi.DataWarning, match="width says nothing"):
        assert compute_interval_widths(table, weight=weight, vary="rows").max() == 0
    factors = np.random.default_rng(0).uniform(0.75, 1.25, (3, 2000))
    ranks = (table.rank() @ factors).rank(ascending=False)
    expected = np.diff(np.quantile(ranks, [0.05, 0.95], axis=1), axis=0).mean()
    assert compute_interval_widths(table, weight=weight).mean() == pytest.approx(expected, rel=0.15)


def test_a_missing_value_widens_the_interval(related):
    table = related[["a", "c", "d"]].copy()
    row = (table["a"] + table["c"]).abs().idxmin()
    table.loc[row, "d"] = np.nan
    assert (
        compute_interval_widths(table)[row]
        > 2 * compute_interval_widths(table, vary=["rows", "weights"])[row]
    )
    assert answering.rank(table, intervals=5).varied == ["rows", "weights", "gaps"]
    assert answering.rank(related, intervals=5).to_dict()["varied"] == ["rows", "weights"]


def test_varying_the_scale_widens_intervals_and_is_refused_with_a_geometric_mean(related):
    assert compute_interval_widths(np.exp(related), vary="scale").mean() > 5
    with pytest.raises(rankmi.InputError, match="geometric"):
        compute_interval_widths(related, vary="scale", aggregate="geometric")


def make_factor_table(seed, loadings, n_rows):
    """Return columns that each have this correlation with one common factor."""
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=(n_rows, len(loadings))) * np.sqrt(1 - np.square(loadings))
    values = rng.normal(size=(n_rows, 1)) * loadings + noise
    return pd.DataFrame(values, columns=list("abcdefgh")[: len(loadings)])


def test_intervals_hold_the_complete_tables_rank_for_about_90_percent_of_affected_rows():
    is_held = []
    for seed in range(6):
        # The last five columns are close calls, so hiding cells changes which of them are used.
        complete = make_factor_table(seed, [0.9, 0.8, -0.7, 0.45, -0.4, 0.4, 0.35, 0.35], 100)
        hidden = complete.mask(np.random.default_rng([seed, 1]).random(complete.shape) < 0.15)
        table = rankmi.rank(hidden, higher_is_better="a", intervals=60).table.dropna(subset="rank")
        scores = rankmi.rank(complete, higher_is_better="a").table["score"]
        true_ranks = scores[table.index].rank(ascending=False)
        is_within = true_ranks.between(table["rank_low"], table["rank_high"])
        is_held += list(is_within[table["coverage"] < 1])
    assert 0.85 <= np.mean(is_held) <= 0.97


@pytest.mark.parametrize("sign", [1, -1])
def test_a_duplicate_with_other_missing_cells_counts_once_as_in_the_complete_table(sign):
    complete = make_factor_table(0, [0.8, 0.8, 0.8], 200)
    complete["twin"] = sign * np.exp(complete["a"])
    hidden = complete.mask(np.random.default_rng(1).random(complete.shape) < 0.1)
    options = {"higher_is_better": "a", "weight": {"b": 1, "c": 1}}
    table = rankmi.rank(hidden, intervals=40, vary="gaps", **options).table.dropna(subset="rank")
    # In the complete table the twin weighs nothing. If it keeps a weight, under half of the
    # intervals hold the true rank.
    true_ranks = rankmi.rank(complete, **options).table["score"][table.index].rank(ascending=False)
    is_within = true_ranks.between(table["rank_low"], table["rank_high"])
    assert is_within[table["coverage"] == 1].mean() > 0.75


@pytest.mark.parametrize("scale", ["percentile", "minmax", "zscore"])
def test_intervals_cover_a_column_that_only_just_missed_the_group(scale):
    table = make_factor_table(0, [0.9, 0.9, 0.9, 0.0], 200)
    options = {"higher_is_better": "a", "scale": scale}
    # Strengthen the last column, which falls as the others rise, until it joins them.
    while "d" not in (joined := rankmi.rank(table, **options)).weights:
        just_missed = table
        table = table.assign(d=table["d"] - 0.02 * table["a"])
    ranking = rankmi.rank(just_missed, intervals=100, vary="rows", **options)
    assert "d" not in ranking.weights
    bounds = ranking.table["rank_low"], ranking.table["rank_high"]
    assert joined.table["rank"].between(*bounds).mean() > 0.9


def test_a_table_too_wide_to_choose_again_still_varies_its_weights():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(60, 1)) + rng.normal(size=(60, 101))).add_prefix("x")
    ranking = rankmi.rank(table, higher_is_better="x0", intervals=5, vary="rows")
    assert ranking.varied == ["rows"]
    assert (ranking.table["rank_low"] < ranking.table["rank_high"]).any()


def test_a_missing_value_that_another_column_determines_leaves_little_doubt():
    table = pd.DataFrame({"a": np.arange(100.0), "b": np.arange(100.0)})
    table.loc[50, "b"] = np.nan
    row = rankmi.rank(table, higher_is_better=["a", "b"], intervals=200, vary="gaps").table.loc[50]
    assert row["rank"] == 50 and 44 <= row["rank_low"] <= 50 <= row["rank_high"] <= 56


@pytest.mark.parametrize("goalposts", [{"worst": [-9, None], "best": [9, None]}, {}])
def test_simulations_use_zscores_only_without_goalposts(related, goalposts):
    table = np.exp(related[["a", "c"]] / 2)
    framework = pd.DataFrame({"name": ["a", "c"], "direction": 1} | goalposts)
    scales = ["percentile", "minmax"] + ([] if goalposts else ["zscore"])
    ranks = pd.concat(
        [rankmi.rank(table, framework=framework, scale=scale).table["rank"] for scale in scales],
        axis=1,
    )
    simulated = rankmi.rank(table, framework=framework, vary="scale", intervals=100).table
    assert simulated["rank_low"].tolist() == ranks.min(axis=1).tolist()
    assert simulated["rank_high"].tolist() == ranks.max(axis=1).tolist()


def test_the_terminal_output_says_what_the_intervals_cover(related, write, run):
    arguments = ["rank", write(related.to_csv(index=False)), "--intervals=5", "--format=table"]
    arguments.append("--higher-is-better=a")
    result = run(*arguments, "--vary=weights")
    assert "The intervals cover: each weight up to a quarter higher or lower." in result.stdout
    assert "says nothing" not in result.stderr + run(*arguments, "--vary=rows").stderr
    fixed = run(*arguments, "--vary=gaps")
    assert "cover no uncertainty, because all that was to vary is fixed" in fixed.stdout
    assert "says nothing" in fixed.stderr
