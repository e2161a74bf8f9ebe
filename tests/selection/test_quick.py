"""`--quick`: the same answer from fewer pairs."""

import numpy as np
import pandas as pd
import pytest
from quick import KINDS, made_up

import rankmi
from rankmi.engine import tiles
from rankmi.selection import quick, race
from rankmi.views import terminal


@pytest.fixture(scope="module")
def wide():
    return pd.DataFrame(made_up("eight factors", 0, 60, 1_500)).add_prefix("g")


@pytest.mark.parametrize("kind", KINDS)
def test_the_same_columns_in_the_same_order_with_exact_scores(kind):
    table = made_up(kind, 1, 50, 1_500)
    exact = rankmi.select(table, 7)
    for seed in range(2):
        raced = rankmi.select(table, 7, quick=True, random_state=seed)
        assert raced.selected == exact.selected == list(raced.scores.index[:7])
        assert not raced.estimated[raced.selected].any()
        known = raced.scores[~raced.estimated]
        assert known.to_numpy() == pytest.approx(exact.scores[known.index].to_numpy(), abs=1e-12)
        assert raced.directions.sort_index().equals(exact.directions.sort_index())


def test_most_scores_are_estimates_and_close(wide):
    raced = rankmi.select(wide, quick=True)
    errors = (raced.scores - rankmi.select(wide).scores)[raced.estimated]
    assert len(errors) > 1_000 and errors.abs().min() > 0 and errors.abs().max() < 0.06


def test_where_nothing_can_be_spared_nothing_is_estimated(wide, monkeypatch):
    assert not rankmi.select(wide.iloc[:, :300], quick=True).estimated.any()
    assert not rankmi.select(wide, None, quick=True).estimated.any()
    with_target = rankmi.select(wide, target="g0", quick=True)
    assert not with_target.estimated.any()
    assert with_target.scores.equals(rankmi.select(wide, target="g0").scores)
    monkeypatch.setattr(race, "_MOST_STORED", 1_000)
    assert not rankmi.select(wide, quick=True).estimated.any()


@pytest.mark.parametrize("method", ["mean", "cover"])
def test_it_depends_on_the_seed_and_not_on_the_threads(wide, method):
    def scores(seed, n_jobs):
        return rankmi.select(wide, 3, method, quick=True, random_state=seed, n_jobs=n_jobs).scores

    assert scores(0, 1).equals(scores(0, 3)) and not scores(0, 1).equals(scores(1, 1))


def test_quick_cover_comes_close_and_has_no_limit(wide, monkeypatch):
    exact = rankmi.select(wide, 4, "cover")
    monkeypatch.setattr(tiles, "MOST_MATRIX_COLUMNS", 1_200)
    with pytest.raises(rankmi.InputError, match="Add quick=True"):
        rankmi.select(wide, 4, "cover")
    with pytest.raises(rankmi.InputError, match=r"Narrow the table first, with select\(quick"):
        rankmi.select(wide, 4, "robust")
    raced = rankmi.select(wide, 4, "cover", quick=True)
    assert raced.picks["covered"].iloc[-1] == pytest.approx(exact.picks["covered"].iloc[-1], 0.05)
    assert raced.estimated.all() and raced.scores.max() == 1
    first, others = raced.picks.loc[0, ["name", "stands_for"]]
    correlations = wide[others].rank().corrwith(wide[first].rank())
    assert len(others) > 100 and correlations.abs().min() > 0.3
    assert (np.sign(correlations) == raced.directions[others] * raced.directions[first]).all()


def test_estimates_are_marked(wide, write, run, document, monkeypatch):
    monkeypatch.setattr(terminal, "_EXTRA_ATTRIBUTES", 295)
    path = write(wide.to_csv(index=False))
    attributes = document("select", path, "--quick")["attributes"]
    lines = run("select", path, "--quick", "--format", "table").stdout.splitlines()
    marked = [line.split()[1] for line in lines if " ~0." in line]
    assert marked == [one["name"] for one in attributes[:300] if one["estimated"]] != []
    assert "estimated" not in document("select", path)["attributes"][0]


@pytest.mark.parametrize(
    ("options", "way_on"),
    [(["--method", "mrmr"], "--method mean or --method cover"), (["-k", "auto"], "-k 5")],
)
def test_other_methods_refuse_it(samples, run, options, way_on):
    assert way_on in run("select", samples / "graded.csv", "--quick", *options, status=1).stderr


def test_a_long_job_offers_it_first(write, run, monkeypatch):
    path = write(pd.DataFrame(made_up("eight factors", 0, 20, 2_100)).add_prefix("g").to_csv())
    assert "--quick" not in run("select", path).stderr
    monkeypatch.setattr(quick, "_PATIENCE_SECONDS", 0.01)
    assert "2,100 attributes may take" in run("select", path).stderr.splitlines()[0]
    for options in (["--quick"], ["--target", "g0"], ["--quiet"]):
        assert "may take" not in run("select", path, *options).stderr
    with pytest.warns(rankmi.DataWarning, match="quick=True selects"):
        rankmi.select(path)


def test_the_selector_and_half_samples_take_it(wide):
    selector = rankmi.RankMISelector(3, quick=True).fit(wide)
    assert set(selector.get_feature_names_out()) == set(rankmi.select(wide, 3).selected)
    assert selector.selection_.estimated.any()
    stability = [rankmi.select(wide, 3, stability=2, quick=way).stability for way in (True, False)]
    assert stability[0].sort_index().equals(stability[1].sort_index())


def test_quick_cover_scores_are_mean_agreements_with_the_panel():
    table = pd.DataFrame(made_up("eight factors", 0, 60, 1_030)).add_prefix("g")
    agreement = rankmi.groups(table).agreement.astype(float)
    means = agreement.mask(np.eye(1_030, dtype=bool)).mean()
    scores = rankmi.select(table, 2, "cover", quick=True).scores
    assert scores.to_numpy() == pytest.approx(
        (means / means.max())[scores.index].to_numpy(), abs=0.02
    )


def test_the_race_ends_long_before_all_pairs_and_no_estimate_passes_the_cut(wide, monkeypatch):
    pairs = []
    add = race._Race._add
    monkeypatch.setattr(
        race._Race, "_add", lambda *given: (pairs.append(given[3].size), add(*given))
    )
    raced = rankmi.select(wide, quick=True)
    assert 64 * 1_500 < sum(pairs) < 0.5 * 1_500 * 1_499 / 2
    assert raced.scores[raced.estimated].max() < raced.scores[raced.selected].min()
