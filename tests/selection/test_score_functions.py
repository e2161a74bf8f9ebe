"""`rmi_regression` and `rmi_classif`, alone and inside scikit-learn's univariate selectors."""

import math
import subprocess
import sys

import naive
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse, stats
from sklearn.feature_selection import SelectFdr, SelectKBest, SelectPercentile

import rankmi
from rankmi import InputError, rmi_classif, rmi_regression

both_functions = pytest.mark.parametrize("function", [rmi_regression, rmi_classif])


@pytest.fixture
def data():
    """Ten features with ties, and three grades that depend on those at positions 2 and 7."""
    X = np.random.default_rng(0).normal(size=(150, 10)).round(1)
    return X, np.digitize(X[:, 2] - X[:, 7], [-0.7, 0.5])


@pytest.mark.parametrize("missing_in", ["", "X", "Xy"])
def test_scores_and_p_values_match_their_definitions(data, missing_in):
    X, y = data[0][:60], data[1][:60].astype(float)
    if "X" in missing_in:
        X[::7, 1:4] = np.nan
    if "y" in missing_in:
        y[::9] = np.nan
    scores, p_values = rmi_regression(X, y)
    class_scores, class_p_values = rmi_classif(X, y)
    for index, column in enumerate(X.T):
        u, v = (shared.ravel() for shared in naive.shared_rows(column, y))
        coverage = math.sqrt(len(u) / 60)
        assert scores[index] == pytest.approx(naive.agreement(u, v) * coverage, abs=0.005)
        z = abs(stats.spearmanr(u, v).statistic) * math.sqrt(len(u) - 1)
        assert p_values[index] == pytest.approx(2 * stats.norm.sf(z))
        shares = pd.Series(y).value_counts(normalize=True)
        expected = sum(share * naive.agreement(u, v == label) for label, share in shares.items())
        assert class_scores[index] == pytest.approx(expected * coverage, abs=0.005)
        groups = [u[v == label] for label in shares.index]
        assert class_p_values[index] == pytest.approx(stats.kruskal(*groups).pvalue)


@pytest.mark.parametrize(
    ("function", "kind"), [(rmi_regression, "ordered"), (rmi_classif, "classes")]
)
def test_the_scores_are_those_of_the_robust_method(data, function, kind):
    X, y = data
    selection = rankmi.select(X, "auto", target=y, target_type=kind)
    expected = [selection.scores.sort_index(), selection.p_values.sort_index()]
    assert np.array_equal(function(X, y), expected)


@both_functions
@pytest.mark.parametrize("container", [np.asarray, pd.DataFrame, sparse.csr_matrix])
def test_they_work_in_the_univariate_selectors(data, function, container):
    X, y = data
    for selector in (
        SelectKBest(function, k=2),
        SelectPercentile(function, percentile=20),
        SelectFdr(function, alpha=0.001),
    ):
        assert selector.fit(container(X), y).get_support(indices=True).tolist() == [2, 7]


@both_functions
def test_every_container_gives_the_same_result(data, function):
    X, y = data
    expected = function(X, y)
    repeated_names = pd.DataFrame(X, columns=["date"] * 10, index=range(150, 0, -1))
    nullable = pd.DataFrame(X).astype("Float64")
    for table in (repeated_names, nullable, X.tolist(), pl.DataFrame(X), sparse.coo_array(X)):
        assert np.array_equal(function(table, pd.Series(y)), expected)
    levels = pd.Categorical.from_codes(y, ["z", "m", "a"], ordered=True)
    for target in (y.tolist(), y[:, None], pl.Series(y), levels, pd.DataFrame({"y": levels})):
        assert np.array_equal(function(X, target), expected)


def test_classes_may_have_any_names_and_be_missing(data):
    X, y = data
    names = [np.nan, *np.array(["high", "low", "medium"])[y[1:]].tolist()]
    codes = [None, *np.array([5, -1, 2])[y[1:]].tolist()]
    assert np.array_equal(rmi_classif(X, names), rmi_classif(X, codes))


@both_functions
def test_every_column_gets_a_score(data, function):
    X, y = data
    table = pd.DataFrame(X[:, [2]]).assign(constant=1, empty=np.nan, sparse=pd.Series([1, 2, 3]))
    scores, p_values = function(table.assign(id=np.argsort(np.argsort(y))), y)
    assert scores[1:4].tolist() == [0] * 3 and p_values[1:4].tolist() == [1] * 3
    assert scores[0] == function(X, y)[0][2] and scores[4] > scores[0]
    assert np.array_equal(function(np.ones((150, 2)), y), [[0, 0], [1, 1]])


@both_functions
def test_unusable_input_gets_a_clear_error(data, function):
    X, y = data
    for arguments, message in [
        ((X[:, 0], y), "X must be a DataFrame"),
        (("table.csv", y), "X must be a DataFrame"),
        ((pd.DataFrame(X).assign(town="Oslo"), y), "nor ordered categoricals: 'town'"),
        ((X, None), "a target is needed"),
        ((X, y[1:]), r"150 rows of X, but has shape \(149,\)"),
        ((X, X), r"has shape \(150, 10\)"),
        ((X, y * 0), "y is constant"),
        ((X[:0], y[:0]), "y is constant or empty"),
    ]:
        with pytest.raises(InputError, match=message):
            function(*arguments)


def test_the_wrong_kind_of_target_names_the_other_function(data):
    X, y = data
    with pytest.raises(InputError, match=r"^[^=]*rmi_classif[^=]*$"):
        rmi_regression(X, np.array(["cat", "dog", "fox"])[y])
    with pytest.raises(InputError, match=r"^[^=]*rmi_regression[^=]*$"):
        rmi_classif(X, np.arange(150))


def test_they_import_no_scikit_learn():
    code = (
        "import sys, rankmi\n"
        "for function in rankmi.rmi_regression, rankmi.rmi_classif:\n"
        "    function([[1], [2], [3], [4]], [0, 0, 1, 1])\n"
        "assert 'sklearn' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("container", [np.asarray, pd.Series, list, pl.Series, pd.DataFrame])
def test_select_says_that_a_target_goes_by_keyword(data, container):
    X, y = data
    for arguments in [(container(y),), (container(y), 3), (3, container(y))]:
        with pytest.raises(InputError, match=r"select\(X, target=y\)"):
            rankmi.select(X, *arguments)
    with pytest.raises(InputError, match=r"rank\(X, target=y\)"):
        rankmi.rank(X, container(y))


def test_select_says_that_a_target_column_goes_by_keyword(related):
    with pytest.raises(InputError, match="pass it as target='a'"):
        rankmi.select(related, "a")
