"""`--max-correlation`: no two picks repeat each other."""

import numpy as np
import pandas as pd
import pytest

import rankmi


def repetitive(seed):
    random = np.random.default_rng(seed)
    values = np.repeat(random.normal(size=(90, 4)), 5, axis=1)
    values += random.normal(size=values.shape) * random.uniform(0.1, 0.8, 20)
    values[:, ::3] = values[:, ::3].round()
    table = pd.DataFrame(values * random.choice([-1, 1], 20)).add_prefix("c")
    table = table.mask(random.random(table.shape) < random.uniform(0, 0.4, 20) * (seed % 2))
    return table.assign(twin=-table["c1"])


@pytest.mark.parametrize("method", ["robust", "mean", "mrmr", "cover"])
@pytest.mark.parametrize("seed", range(4))
def test_picks_are_below_the_limit_and_each_dropped_feature_names_its_pick(seed, method):
    table = repetitive(seed)
    selection = rankmi.select(table, "all", method, max_correlation=0.8)
    closeness = table.corr("spearman").abs()
    kept = selection.selected
    assert (closeness.loc[kept, kept].to_numpy() > 0.8).sum() == len(kept) < 16
    for name, pick in selection.redundant_with.items():
        assert pick is None if name in kept else pick in kept and closeness.loc[name, pick] > 0.8
    shuffled = table.sample(frac=1, axis=1, random_state=seed)
    assert rankmi.select(shuffled, "all", method, max_correlation=0.8).selected == kept


def test_k_caps_the_picks_and_a_limit_of_one_drops_nothing():
    table = repetitive(0)
    whole = rankmi.select(table, None, max_correlation=0.8).selected
    assert rankmi.select(table, 3, max_correlation=0.8).selected == whole[:3]
    assert rankmi.select(table, None, max_correlation=1).k == 21


def test_the_limit_works_in_the_command_the_selector_and_with_stability(write, document, run):
    table = repetitive(0)
    selection = rankmi.select(table, None, max_correlation=0.8, stability=3)
    assert selection.stability.between(0, 1).all() and selection.stability.sum() < 16
    selector = rankmi.RankMISelector(None, max_correlation=0.8).fit(table)
    assert set(selector.get_feature_names_out()) == set(selection.selected)
    call = ("select", write(table.to_csv(index=False)), "-k", "all", "--max-correlation", 0.8)
    output = {one["name"]: one["redundant_with"] for one in document(*call)["attributes"]}
    assert output == selection.redundant_with.to_dict()
    assert "redundant with" in run(*call, "--format", "table").stdout


@pytest.mark.parametrize("limit", [0, 1.2, "high"])
def test_a_limit_outside_zero_to_one_is_refused(related, limit):
    with pytest.raises(rankmi.InputError, match="above 0 and at most 1"):
        rankmi.select(related, max_correlation=limit)
