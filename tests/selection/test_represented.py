"""What each pick of `cover` stands for, and how many pairs it takes to find that out."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rankmi
from rankmi.core.agreement import Agreements
from rankmi.core.engine import pairs as engine_pairs
from rankmi.selection.methods import cover as plain_cover
from rankmi.selection.methods import represented, supervised_cover

KINDS = ("continuous", "five levels", "mostly zero", "some missing", "few shared", "duplicates")


def make_table(kind, seed):
    """Return a table whose correlations lie on both sides of significance."""
    random = np.random.default_rng(seed)
    rows, columns = random.choice([25, 80, 300]), 40
    loadings = random.normal(size=(3, columns)) * (random.random((3, columns)) < 0.4)
    table = random.normal(size=(rows, 3)) @ loadings + random.normal(size=(rows, columns))
    if kind == "five levels":
        table = table.round().clip(-2, 2)
    elif kind == "mostly zero":
        table[table < np.quantile(table, 0.85, axis=0)] = 0
    elif kind == "some missing":
        table[:, ::8][random.random((rows, 5)) < 0.4] = np.nan
    elif kind == "few shared":
        table[random.random(table.shape) < 0.5] = np.nan
    elif kind == "duplicates":
        table[:, 30:] = -table[:, :10]
    return table


def find_represented_from_all_pairs(data, picks):
    agreement = np.abs(Agreements(data).compute_matrix()[0, picks])
    columns = data.columns
    values = np.where(columns.codes < columns.n_levels[:, None], columns.codes, np.nan)
    correlations = pd.DataFrame(values.T).corr("spearman").fillna(0).to_numpy()
    nearest, closeness = np.array(picks)[agreement.argmax(axis=0)], agreement.max(axis=0)
    n_shared = (~np.isnan(values + values[nearest])).sum(axis=1)
    z_scores = correlations[np.arange(len(values)), nearest] * np.sqrt((n_shared - 1).clip(0))
    p_values = (2 * stats.norm.sf(np.abs(z_scores)) * len(picks)).clip(max=1)
    p_values[picks] = 1
    p_values[closeness == 0] = 1
    is_significant = stats.false_discovery_control(p_values) <= 0.01
    order = np.argsort(-closeness, kind="stable")
    return [[f for f in order if is_significant[f] and nearest[f] == pick] for pick in picks]


@pytest.mark.parametrize("kind", KINDS)
def test_picks_stand_for_the_same_features_as_under_the_full_matrix(kind, monkeypatch):
    n_represented = []

    def checking(agreements, picks):
        found = represented.find_represented(agreements, picks)
        assert found == find_represented_from_all_pairs(agreements.data, picks)
        n_represented.append(sum(map(len, found)))
        return found

    monkeypatch.setattr(plain_cover, "find_represented", checking)
    monkeypatch.setattr(supervised_cover, "find_represented", checking)
    monkeypatch.setattr(represented, "_PAIRS_PER_BLOCK", 50)
    monkeypatch.setattr(represented, "_CELLS_PER_BLOCK", 1_000)
    for seed in range(6):
        table = make_table(kind, seed)
        target = np.nansum(table[:, :6], axis=1)
        target[: seed % 2 * 3] = np.nan
        rankmi.select(table, 1 + seed, "cover")
        rankmi.select(table, 1 + seed, "cover", target=target)
    assert len(n_represented) == 12 and sum(n_represented) > 20


def test_a_feature_that_is_barely_significant_is_not_ruled_out():
    # Among so many significant features, the cut of Benjamini-Hochberg is close to its rate.
    random = np.random.default_rng(0)
    signal = random.normal(size=400)
    strong = signal[:, None] + random.normal(size=(400, 60))
    weak = 0.13 * signal[:, None] + random.normal(size=(400, 300))
    z_scores = np.abs(stats.spearmanr(signal, weak).statistic[0, 1:]) * np.sqrt(399)
    p_values = 2 * stats.norm.sf(z_scores)
    barely = weak[:, np.argmax(p_values * (p_values < 0.0098))]
    assert p_values[p_values < 0.0098].max() > 0.009
    picks = rankmi.select(np.c_[signal, barely, strong], 1, "cover").picks
    assert picks["name"].tolist() == [0] and picks["stands_for"][0][-1] == 1


@pytest.mark.parametrize("has_target", [False, True])
@pytest.mark.parametrize("n_related", [12, 60])
def test_each_pick_is_compared_once_and_only_with_related_features(
    n_related, has_target, monkeypatch
):
    random = np.random.default_rng(0)
    signals = random.normal(size=(3_000, 3))
    table = random.normal(size=(3_000, 60))  # A smaller table gets all pairs, to find its groups.
    table[:, :n_related] += 0.6 * np.tile(signals, n_related // 3)
    counts = []
    compute = engine_pairs.compute_rmi_orientations

    def counting(left, right, pairs):
        counts.append(pairs.shape[1])
        return compute(left, right, pairs)

    monkeypatch.setattr(engine_pairs, "compute_rmi_orientations", counting)
    target = signals.sum(axis=1) if has_target else None
    picks = rankmi.select(table.round(3), 3, "cover", target=target).picks
    assert picks["stands_for"].map(len).sum() == n_related - 3
    # Without a target, the signs need the first pick's whole row. Chance may add two features.
    n_others = min(n_related + 2, 60) - 3
    assert sum(counts) <= 2 * n_others + (n_others if has_target else 60)
