import pickle

import numpy as np
import pandas as pd
import pytest

import rankmi


def rank(table, *arguments, **options):
    return rankmi.rank(table, *arguments, **{"higher_is_better": "a"} | options)


def table(seed):
    random = np.random.default_rng(seed)
    values = random.normal(size=(80, 7)) + random.normal(size=(80, 1)) * random.uniform(0.8, 2, 7)
    return pd.DataFrame(values.round(seed % 3), columns=list("abcdefg"))


def test_the_score_is_a_weighted_mean_of_percentiles(related):
    related = related.round(1).mask(np.random.default_rng(0).random(related.shape) < 0.05)
    ranking = rank(related)
    related = related[list("abcd")]
    robust = rankmi.select(related).scores
    robust["a"] = robust.max()
    assert ranking.weights.to_dict() == pytest.approx((robust / robust.sum()).to_dict())
    percentiles = ((related * ranking.directions).rank() - 0.5) / related.count()
    present = percentiles.notna().astype(float) @ ranking.weights
    expected = ((percentiles * ranking.weights).sum(axis=1) / present).where(present >= 0.5)
    np.testing.assert_allclose(ranking.table["score"], expected)
    np.testing.assert_allclose(ranking.table["coverage"], present)
    assert ranking.table["rank"].equals(
        expected.round(12).rank(method="min", ascending=False).astype("Int64")
    )


@pytest.mark.parametrize("seed", range(8))
class TestProperties:
    def test_at_least_as_good_never_ranks_lower(self, seed):
        ranking = rank(table(seed))
        flipped = (table(seed) * ranking.directions).to_numpy()
        better, worse = np.nonzero((flipped[:, None] >= flipped[None]).all(axis=2))
        ranks = ranking.table["rank"].to_numpy()
        assert len(better) > 80 and (ranks[better] <= ranks[worse]).all()

    def test_units_and_row_order_change_nothing(self, seed):
        changed = np.exp(table(seed)).sample(frac=1, random_state=seed)
        pd.testing.assert_frame_equal(rank(changed).table.sort_index(), rank(table(seed)).table)

    def test_flipping_the_direction_mirrors_the_scores(self, seed):
        up = rank(table(seed)).table["score"]
        np.testing.assert_allclose(
            rankmi.rank(table(seed), lower_is_better="a").table["score"], 1 - up
        )

    @pytest.mark.parametrize("k", [None, 3, "auto"])
    def test_an_exact_duplicate_changes_nothing(self, seed, k):
        before = rank(table(seed), k)
        for name in before.weights.index[:2]:
            copied = table(seed).assign(copy=-2 * table(seed)[name])
            pd.testing.assert_frame_equal(rank(copied, k).table, before.table)


def test_equal_rows_share_a_rank_and_an_empty_row_has_none(related):
    related.iloc[1], related.iloc[2] = related.iloc[0], np.nan
    related.index = [f"r{i}" for i in range(120)]
    ranking = rank(related)
    assert ranking.table["rank"]["r0"] == ranking.table["rank"]["r1"]
    last = ranking.to_dict()["ranking"][-1]
    assert last == {"row": 2, "id": "r2", "rank": None, "score": None, "coverage": 0}


def test_a_weight_can_be_replaced(related):
    only_x = dict.fromkeys("abcdy", 0) | {"x": 1}
    ranks = rank(related, higher_is_better=["a", "x"], weight=only_x).table["rank"]
    assert list(ranks) == list(related["x"].rank(ascending=False))
    for bad in ({"a": -1}, {"a": np.nan}, dict.fromkeys(related, 0)):
        with pytest.raises(rankmi.InputError, match="weight"):
            rank(related, weight=bad)


def test_intervals_are_seeded_and_hold_the_rank(related):
    first, again, other = (
        rank(related, intervals=40, random_state=seed, n_jobs=jobs).table
        for seed, jobs in ((0, 1), (0, 2), (1, 1))
    )
    assert first.equals(again) and not first.equals(other)
    assert first["rank"].between(first["rank_low"], first["rank_high"]).all()
    assert 0 < (first["rank_high"] - first["rank_low"]).mean() < 15


def test_a_pickled_ranking_holds_no_column_that_it_does_not_use(related):
    table = related.assign(name=[f"n{i}" for i in range(120)], private="SECRET")
    ranking = rank(table, exclude="private")
    assert b"SECRET" not in pickle.dumps(ranking)
    assert pickle.loads(pickle.dumps(ranking)).to_dict() == ranking.to_dict()


def test_huge_weights_do_not_overflow(related):
    huge = rank(related, weight=dict.fromkeys("ab", 1.7e308), intervals=3)
    assert list(huge.weights[:2]) == [0.5, 0.5] and huge.table["rank_low"].notna().all()


def test_a_notebook_shows_the_weights_and_the_orientation(related):
    shown = rank(related.rename(columns={"c": "<a>"}))._repr_html_()
    assert "(lower is better)" in shown and "as you specified" in shown and "<a>" not in shown


def test_rows_without_a_rank_are_counted_with_the_rule(related):
    related.loc[:2, ["a", "b", "c"]] = np.nan
    for least, share in ((0.5, "half"), (0.8, "80%")):
        (note,) = rank(related, min_coverage=least, higher_is_better="a").warnings
        assert note == (
            "3 rows are not ranked, because they have too many missing values. "
            f"A row needs values for at least {share} of the total weight."
        )
    for wrong in (1.5, "half"):
        with pytest.raises(rankmi.InputError, match="min_coverage"):
            rank(related, min_coverage=wrong)


def test_an_infinity_is_only_the_best_percentile(related):
    related.loc[7, "a"] = np.inf
    ranking = rank(related, higher_is_better="a")
    assert ranking.explain(7).attributes.set_index("name")["standing"]["a"] == 119.5 / 120


def test_a_negative_value_under_a_geometric_mean_names_its_row():
    table = pd.DataFrame({"x": [3, 2, -1, 5]}, list("ABCD"))
    lines = pd.DataFrame({"name": ["x"], "direction": 1})
    with pytest.raises(rankmi.InputError, match="'x' gives 'C' a negative normalised value"):
        rankmi.rank(table, framework=lines, scale="none", aggregate="geometric")


def test_half_of_the_weight_is_just_enough_for_a_rank(related):
    related.iloc[0, 0] = np.nan
    for weight, is_ranked in ((1, True), (1.02, False)):
        table = rank(related[["a", "c"]], weight={"a": weight, "c": 1}).table
        assert table["rank"].notna()[0] == is_ranked


def test_years_that_never_repeat_label_the_rows(edges):
    assert rankmi.select(edges / "selection/years.csv").skipped["Year"] == "label"
