"""Selection against a target of unordered classes: scores, picks, p-values and directions."""

import naive
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rankmi
from rankmi.core.significance import chi_square_p_values
from rankmi.selection import relevance

pytestmark = pytest.mark.filterwarnings("ignore::rankmi.DataWarning")

METHODS = ["robust", "mean", "mrmr", "cover"]


def make_classes(seed, n_classes=4, n_rows=80, missing=0.0):
    """Return seven features with ties, whose means differ by class, and the classes as text."""
    rng = np.random.default_rng(seed)
    codes = rng.choice(n_classes, n_rows, p=rng.dirichlet([8] * n_classes))
    values = rng.normal(size=(n_classes, 7))[codes] * 1.5 + rng.normal(size=(n_rows, 7))
    table = pd.DataFrame(values.round(), columns=list("abcdefg"))
    table = table.mask(rng.random(table.shape) < missing)
    classes = pd.Series([f"kind {code}" for code in codes]).mask(rng.random(n_rows) < missing)
    return table, classes


@pytest.mark.parametrize(("n_classes", "missing"), [(2, 0), (2, 0.15), (3, 0), (5, 0.15)])
def test_scores_follow_the_definition(n_classes, missing):
    table, classes = make_classes(n_classes, n_classes, missing=missing)
    measures = {"robust": naive.agreement, "mean": naive.rmi, "mrmr": naive.agreement}
    for method, measure in measures.items():
        scores = rankmi.select(table, method=method, target=classes).scores[table.columns]
        expected = naive.class_scores(table, classes, measure)
        # The correction for chance is interpolated, whereas plain RMI is exact.
        np.testing.assert_allclose(scores, expected, atol=1e-9 if method == "mean" else 5e-4)


def test_a_long_table_is_compared_with_a_few_classes_at_a_time(monkeypatch):
    table, classes = make_classes(0, 5, n_rows=600, missing=0.1)
    monkeypatch.setattr(relevance, "_MAX_INDICATOR_CELLS", 1200)
    scores = rankmi.select(table, method="mean", target=classes).scores[table.columns]
    np.testing.assert_allclose(scores, naive.class_scores(table, classes, naive.rmi), atol=1e-9)


@pytest.mark.parametrize(("n_classes", "missing"), [(2, 0), (3, 0), (4, 0.1), (6, 0)])
def test_mrmr_follows_the_definition(n_classes, missing):
    table, classes = make_classes(10 + n_classes, n_classes, n_rows=60, missing=missing)
    selected = rankmi.select(table, 4, "mrmr", classes).selected
    assert selected == naive.mrmr_by_class(table, classes, 4)


@pytest.mark.parametrize(("n_classes", "missing"), [(2, 0), (3, 0.2), (4, 0), (9, 0.2)])
def test_p_values_are_those_of_kruskal_and_wallis(n_classes, missing):
    table, classes = make_classes(1, n_classes, missing=missing)
    if n_classes > 2:
        table.loc[classes == "kind 0", "a"] = np.nan  # This test loses a degree of freedom.
    p_values = rankmi.select(table, "auto", target=classes).p_values
    for name in table:
        samples = [sample.dropna() for _, sample in table[name].groupby(classes)]
        expected = stats.kruskal(*(sample for sample in samples if len(sample))).pvalue
        assert p_values[name] == pytest.approx(expected, rel=1e-9, abs=0)


def test_the_chi_square_tail_matches_scipy():
    statistics, degrees = np.meshgrid([0, 1e-9, 0.5, 7, 99, 600, 1300, 1e7], [1, 2, 3, 8, 98, 99])
    statistics, degrees = statistics.ravel(), degrees.ravel()
    expected = stats.chi2.sf(statistics, degrees)
    np.testing.assert_allclose(chi_square_p_values(statistics, degrees), expected, rtol=1e-10)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("n_classes", [2, 4])
def test_names_codes_and_order_of_the_classes_change_nothing(method, n_classes):
    """The classes are equally large, and their yes/no columns are features, so ties abound."""
    rng = np.random.default_rng(n_classes)
    codes = rng.permutation(np.arange(48) % n_classes)
    table = pd.DataFrame(rng.integers(3, size=(48, 3)) + codes[:, None] % 2, columns=list("abc"))
    table = table.assign(**{f"is_{code}": codes == code for code in range(n_classes)})
    table.loc[:4, "a"] = np.nan
    words = np.array(["w", "x", "y", "z"])
    targets = [
        codes,
        np.array([7.5, -999, 0, 3])[codes],
        words[::-1][codes],
        pd.Categorical(words[codes], ["unused", "y", "z", "x", "w"], ordered=True),
    ]
    for options in ({"k": 3, "stability": 3}, {"k": "auto", "max_correlation": 0.8}):
        first, *others = (
            rankmi.select(table, method=method, target=target, target_type="classes", **options)
            for target in targets
        )
        assert first.selected
        for other in others:
            assert other.selected == first.selected
            pd.testing.assert_frame_equal(other.to_frame(), first.to_frame(), check_exact=True)


def test_mrmr_turns_to_the_class_that_no_pick_tells_apart():
    rng = np.random.default_rng(0)
    codes = rng.choice(3, 240, p=[0.5, 0.25, 0.25])
    # 'a' and 'b' both set the largest class apart. Only 'split' tells the other two apart.
    means = np.array([[6, 6, 0], [0, 0, -1.5], [0, 0, 1.5]])
    table = pd.DataFrame(means[codes] + rng.normal(size=(240, 3)), columns=["a", "b", "split"])
    options = {"k": 2, "target": codes, "target_type": "classes"}
    assert set(rankmi.select(table, **options).selected) == {"a", "b"}
    assert rankmi.select(table, method="mrmr", **options).selected[1] == "split"


def test_mrmr_goes_on_by_score_once_every_need_is_met():
    rng = np.random.default_rng(0)
    codes = np.arange(90) % 3
    table = pd.DataFrame({"noise": rng.normal(size=90), "fair": codes + rng.normal(size=90)})
    table = table.assign(**{f"is_{code}": codes == code for code in range(3)})
    selected = rankmi.select(table, 5, "mrmr", codes, target_type="classes").selected
    assert selected[3:] == ["fair", "noise"]


@pytest.mark.parametrize("method", METHODS)
def test_only_two_classes_give_directions(method):
    is_spam = np.arange(60) % 3 == 0
    noise = np.random.default_rng(0).normal(size=(2, 60))
    table = pd.DataFrame({"links": noise[0] + 3 * is_spam, "age": noise[1] - 3 * is_spam})
    for smaller, larger in (("spam", "ham"), ("ham", "spam")):
        two = rankmi.select(table, method=method, target=np.where(is_spam, smaller, larger))
        assert two.directions.to_dict() == {"links": 1, "age": -1}
        assert two.direction_sure.all() and two.orientation.classes == (larger, smaller)
    three = rankmi.select(table, method=method, target=list("uvw") * 20)
    assert not three.directions.any() and not three.direction_sure.any()


@pytest.mark.parametrize("method", METHODS)
def test_rare_classes_and_features_that_miss_whole_classes_are_scored(method):
    """Some subsamples hold one class or two, and 'partial' has values in one class alone."""
    classes = pd.Series(["u"] * 22 + ["v", "w"])
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(24, 3)), columns=list("abc"))
    table["partial"] = table["a"].where(classes == "u") ** 2
    selection = rankmi.select(table, 2, method, classes, stability=12)
    assert selection.scores.notna().all() and selection.stability.sum() == pytest.approx(2)
    assert selection.scores["partial"] == pytest.approx(0, abs=1e-12)
    assert rankmi.select(table, "auto", method, classes).p_values["partial"] == 1


def test_dropped_rows_do_not_count_towards_the_classes():
    table, classes = make_classes(3, missing=0.05)
    table.loc[classes == classes.mode()[0], "a"] = np.nan
    table["y"] = classes
    dropped = rankmi.select(table, method="mrmr", target="y", missing="drop")
    complete = rankmi.select(table.dropna(), method="mrmr", target="y")
    assert dropped.orientation == complete.orientation and len(dropped.orientation.classes) == 3
    pd.testing.assert_frame_equal(dropped.to_frame(), complete.to_frame(), check_exact=True)
