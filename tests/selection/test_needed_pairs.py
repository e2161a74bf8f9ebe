"""With a target, only the pairs that the answer needs are computed, and the answer is the same."""

import numpy as np
import pandas as pd
import pytest

import rankmi
from rankmi.core.agreement import Agreements
from rankmi.selection.methods import base, lazy_redundancy


def make_table(seed, n_rows, n_features):
    rng = np.random.default_rng(seed)
    hidden = rng.normal(size=(n_rows, 1))
    values = hidden * np.linspace(0, 1, n_features) + rng.normal(size=(n_rows, n_features))
    return pd.DataFrame(values.round(1)).add_prefix("x"), hidden[:, 0].round(1)


@pytest.mark.parametrize("method", ["robust", "mean"])
def test_each_feature_is_compared_with_the_target_alone(pair_counts, method):
    table, target = make_table(0, 900, 60)
    rankmi.select(table, 5, target=target, method=method, n_jobs=1)
    assert 60 <= sum(pair_counts) <= 65


def test_mrmr_skips_the_features_that_cannot_be_picked(pair_counts):
    table, target = make_table(0, 10_000, 80)
    rankmi.select(table, 6, target=target, method="mrmr", n_jobs=1)
    assert 80 < sum(pair_counts) < 80 + 5 * 80 / 2


@pytest.mark.parametrize("method", ["robust", "mrmr"])
@pytest.mark.parametrize("target_type", ["ordered", "classes"])
@pytest.mark.parametrize(
    "options", [{"k": 8}, {"k": "all"}, {"k": "auto"}, {"k": 8, "max_correlation": 0.45}]
)
def test_the_result_is_that_of_the_full_matrix(monkeypatch, method, target_type, options):
    table, target = make_table(len(str(options)), 300, 24)
    table["reversed"] = -table["x23"]
    table["near"] = table["x22"].round().where(table.index < 10, table["x22"])
    table["incomplete"] = table["x21"].where(table.index % 3 > 0)
    table["mostly zero"] = table["x20"].clip(lower=1.5)
    if target_type == "classes":
        target = np.digitize(target, [-0.7, 0, 0.7])
    options = {"target": target, "target_type": target_type, "method": method, **options}

    monkeypatch.setattr(lazy_redundancy, "_CELLS_PER_BATCH", 1)
    lazy = rankmi.select(table, **options)

    def create_with_matrix(data):
        agreements = Agreements(data)
        agreements.compute_matrix()
        return agreements

    monkeypatch.setattr(base, "Agreements", create_with_matrix)
    complete = rankmi.select(table, **options)
    assert lazy.selected == complete.selected
    for name in lazy.selected:
        assert lazy.copies[name] == complete.copies[name]
    assert any(lazy.copies.values())
