"""`cover` with a target: the features that together explain it."""

import tracemalloc

import naive
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rankmi


def make_table(n_rows, n_features, n_classes, seed=0):
    """Return related features with ties and missing values, and a target that some rows lack."""
    random = np.random.default_rng(seed)
    factors = random.normal(size=(n_rows, 3))
    values = factors @ random.normal(size=(3, n_features))
    table = pd.DataFrame(values + random.normal(size=values.shape)).round(1)
    if n_classes:
        nearest = (factors @ random.normal(size=(3, n_classes))).argmax(axis=1)
        target = pd.Series([f"class {number}" for number in nearest])
    else:
        target = pd.Series(factors.sum(axis=1).round())
    return (
        table.mask(random.random(table.shape) < 0.05),
        target.mask(random.random(n_rows) < 0.1),
    )


@pytest.fixture
def two_causes():
    """Three measures of the main cause of y, one of a lesser cause, and two of noise."""
    random = np.random.default_rng(0)
    main, lesser, *noise = random.normal(size=(4, 200))
    table = pd.DataFrame({name: main + 0.3 * random.normal(size=200) for name in "abc"})
    table = table.assign(lesser=lesser, u=noise[0], v=noise[1])
    return table.assign(y=2 * main - lesser + 0.5 * random.normal(size=200))


@pytest.mark.parametrize("n_classes", [0, 2, 5])
@pytest.mark.parametrize(("n_rows", "n_features", "k"), [(90, 12, 12), (25, 60, 30), (900, 70, 6)])
def test_it_matches_the_naive_definition(n_rows, n_features, k, n_classes):
    table, target = make_table(n_rows, n_features, n_classes)
    picks, covered, alone = naive.supervised_cover(table, target, k, is_classes=n_classes > 0)
    selection = rankmi.select(table, k, "cover", target)
    assert selection.selected == picks
    assert selection.picks["covered"].tolist() == pytest.approx(covered)
    assert selection.scores.sort_index().tolist() == pytest.approx(alone)


def test_scores_follow_from_the_statistics_of_spearman_and_kruskal(two_causes):
    y = two_causes.pop("y")
    classes = pd.qcut(y, [0, 0.1, 0.5, 0.7, 1], labels=list("wxyz")).astype(str)
    ordered = rankmi.select(two_causes, 2, "cover", y)
    unordered = rankmi.select(two_causes, 2, "cover", classes)
    for name, values in two_causes.items():
        correlation = stats.spearmanr(values, y).statistic
        assert ordered.scores[name] == pytest.approx(correlation**2)
        assert ordered.directions[name] == np.sign(correlation)
        statistic = stats.kruskal(*(group for _, group in values.groupby(classes))).statistic
        assert unordered.scores[name] == pytest.approx(statistic / 199 / 3)
    assert not unordered.directions.any()


def test_a_second_cause_is_picked_before_a_repeat_of_the_first(two_causes):
    assert "lesser" not in rankmi.select(two_causes, 2, "robust", "y").selected
    selection = rankmi.select(two_causes, 2, "cover", "y")
    first, second = selection.picks.itertuples()
    assert {first.name, *first.stands_for} == {"a", "b", "c"}
    assert (second.name, second.stands_for) == ("lesser", [])


def test_an_exact_duplicate_is_picked_last_and_covers_nothing_more(two_causes):
    table = two_causes[["a", "u", "v", "y"]].assign(reversed=-two_causes["a"])
    selection = rankmi.select(table, "all", "cover", "y")
    assert (selection.selected[0], selection.selected[-1]) == ("a", "reversed")
    assert selection.picks["covered"].diff().iloc[-1] == 0


@pytest.mark.parametrize("n_classes", [0, 4])
def test_rows_with_no_target_are_left_out(n_classes):
    table, target = make_table(90, 12, n_classes)
    whole = rankmi.select(table, 4, "cover", target)
    known = rankmi.select(table[target.notna()], 4, "cover", target.dropna())
    pd.testing.assert_frame_equal(whole.picks, known.picks)
    pd.testing.assert_series_equal(whole.scores, known.scores)


def test_a_feature_that_varies_only_where_the_target_is_missing_scores_zero(two_causes):
    table = two_causes.assign(flat=[1.5, 2.5] + [0.5] * 198)
    table.loc[:1, "y"] = np.nan
    selection = rankmi.select(table, "all", "cover", "y")
    assert selection.selected[-1] == "flat"
    assert selection.scores["flat"] == selection.directions["flat"] == 0


@pytest.mark.parametrize("seed", range(3))
def test_the_codes_of_the_classes_do_not_matter(seed):
    table, target = make_table(60, 15, 4, seed)
    codes = dict(zip(target.dropna().unique(), [7, 1, 9, 3], strict=False))
    named = rankmi.select(table, 8, "cover", target)
    coded = rankmi.select(table, 8, "cover", target.map(codes), target_type="classes")
    assert coded.picks.equals(named.picks) and coded.scores.equals(named.scores)


@pytest.mark.parametrize("is_classes", [False, True])
def test_it_works_with_auto_stability_and_a_correlation_limit(two_causes, is_classes):
    y = two_causes.pop("y")
    if is_classes:
        y = pd.qcut(y, 3, labels=list("pqr")).astype(str)
    automatic = rankmi.select(two_causes, "auto", "cover", y)
    assert set(automatic.selected) == {"a", "b", "c", "lesser"}
    assert automatic.selected[1] == "lesser" and automatic.p_values["lesser"] < 0.001
    limited = rankmi.select(two_causes, "auto", "cover", y, max_correlation=0.8)
    assert limited.selected == automatic.selected[:2]
    stability = rankmi.select(two_causes, 2, "cover", y, stability=10).stability
    assert stability["lesser"] >= 0.9 and stability.sum() == pytest.approx(2)


def test_a_subsample_may_have_one_target_value_or_none(two_causes):
    two_causes.loc[3:, "y"] = np.nan
    selection = rankmi.select(two_causes, 1, "cover", "y", min_overlap=2, stability=30)
    assert selection.stability.sum() == pytest.approx(1)


@pytest.mark.parametrize("shape", [(20_000, 4), (12, 20_000)])
def test_memory_grows_with_the_table_and_not_with_its_square(shape):
    table = np.random.default_rng(0).normal(size=shape)
    classes = np.arange(shape[0]) % min(shape[0] // 3, 100)
    options = {"k": 3, "method": "cover", "target": classes, "target_type": "classes"}
    rankmi.select(table[:, :100], **options)  # Compiling the kernels takes memory too.
    tracemalloc.start()
    try:
        rankmi.select(table, **options)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 20 * table.nbytes + 2_000 * shape[1]


def test_the_command_shows_the_share_of_the_target(two_causes, write, run, document, tmp_path):
    path = write(two_causes.to_csv(index=False))
    call = ("select", path, "-k", 2, "--method", "cover", "--target", "y")
    result = document(*call)
    alone = {feature["name"]: feature["score"] for feature in result["attributes"]}["lesser"]
    text = run(*call, "--format", "table", "--plot", tmp_path / "plot.svg").stdout
    expected = ["2", "lesser", f"{alone:.0%}", f"{result['picks'][1]['covered']:.0%}"]
    assert text.splitlines()[4].split()[:4] == expected
    assert "share of the target's variance" in text and "No pick represents" not in text
    assert "variance explained alone" in (tmp_path / "plot.svg").read_text("utf-8")


def test_auto_picks_nothing_from_noise(two_causes, write, run, document):
    path = write(two_causes[["u", "v", "y"]].to_csv(index=False))
    call = ("select", path, "-k", "auto", "--method", "cover", "--target", "y")
    assert document(*call)["picks"] == []
    assert "Nothing is selected" in run(*call, "--format", "table").output


def test_rankings_models_and_the_selector_use_the_same_picks(two_causes, tmp_path):
    table = two_causes.assign(y=pd.qcut(two_causes["y"], 4, labels=False))
    picks = rankmi.select(table, 2, "cover", "y").selected
    assert picks[1] == "lesser"
    options = {"k": 2, "method": "cover", "target": "y"}
    ranking = rankmi.rank(table, intervals=5, **options)
    assert ranking.directions.to_dict() == {picks[0]: 1, "lesser": -1}
    rankmi.report(table, tmp_path / "report.html", stability=5, intervals=5, **options)
    assert "would add less" in (tmp_path / "report.html").read_text("utf-8")
    assert rankmi.fit(table, supervised=True, **options).selected == picks
    evaluation = rankmi.evaluate(table, supervised=True, model="link", repeats=1, **options)
    assert "lesser" in evaluation.selected
    selector = rankmi.RankMISelector(2, "cover", supervised=True)
    selector.fit(table.drop(columns="y"), table["y"])
    assert selector.get_feature_names_out().tolist() == picks
