"""Selection against a target of unordered classes: the scores, the picks and the p-values."""

import naive
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rankmi
from rankmi.core.significance import chi_square_p_values
from rankmi.selection import relevance

pytestmark = pytest.mark.filterwarnings("ignore::rankmi.DataWarning")

METHODS = ["robust", "mean", "mrmr"]


def make_classes(seed, n_classes=4, n_rows=80, missing=0.0):
    """Return seven features with ties, whose means differ by class, and the classes as text."""
    rng = np.random.default_rng(seed)
    codes = rng.choice(n_classes, n_rows, p=rng.dirichlet([8] * n_classes))
    values = rng.normal(size=(n_classes, 7))[codes] * 1.5 + rng.normal(size=(n_rows, 7))
    table = pd.DataFrame(values.round(1), columns=list("abcdefg"))
    table = table.mask(rng.random(table.shape) < missing)
    classes = pd.Series([f"kind {code}" for code in codes]).mask(rng.random(n_rows) < missing)
    return table, classes


@pytest.mark.parametrize(("n_classes", "missing"), [(2, 0), (2, 0.15), (3, 0), (5, 0.15)])
def test_scores_follow_the_definition(n_classes, missing):
    table, classes = make_classes(n_classes, n_classes, missing=missing)
    for method, measure in zip(METHODS, [naive.agreement, naive.rmi, naive.agreement], strict=True):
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
