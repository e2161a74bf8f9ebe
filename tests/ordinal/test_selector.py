"""The selector's ranking, p-values and class targets, and the options that its messages name."""

import re
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import rankmi
from rankmi import InputError, RankMISelector


@pytest.mark.parametrize("method", ["robust", "mean", "mrmr", "cover"])
@pytest.mark.parametrize("supervised", [False, True])
def test_the_ranking_lists_the_picks_then_the_rest_by_score(related, method, supervised):
    y = related.pop("a") + related["x"]
    related.insert(0, "constant", 1)
    selector = RankMISelector(3, method, supervised=supervised).fit(related, y)
    assert sorted(selector.ranking_) == [1, 2, 3, 4, 5, 6]
    best_first = selector.ranking_.argsort()
    assert related.columns[best_first[:3]].tolist() == selector.selection_.selected
    assert selector.scores_[best_first[3]] >= selector.scores_[best_first[4]]
    assert selector.ranking_[0] == 6
    assert np.array_equal(selector.ranking_ <= 3, selector.get_support())


@pytest.mark.parametrize("method", ["robust", "mean", "mrmr", "cover"])
def test_p_values_follow_the_target_type(related, method):
    y = pd.qcut(related.pop("a"), 3, labels=False)
    selector = RankMISelector(2, method, supervised=True).fit(related.assign(constant=1), y)
    assert np.array_equal(selector.pvalues_[:-1], rankmi.rmi_regression(related, y)[1])
    assert np.isnan(selector.pvalues_[-1])
    coded = clone(selector).set_params(target_type="classes").fit(related, y)
    assert np.array_equal(coded.pvalues_, rankmi.rmi_classif(related, y)[1])
    named = clone(selector).fit(related, np.array(["fox", "cat", "dog"])[y])
    assert np.array_equal(named.scores_, coded.scores_) and not named.directions_.any()
    assert not hasattr(selector.set_params(supervised=False).fit(related, y), "pvalues_")


def test_a_known_scale_in_y_is_ordered(related):
    y = pd.qcut(related.pop("a"), 3, labels=False)
    selector = RankMISelector(2, supervised=True)
    expected = selector.fit(related, y).scores_
    words = np.array(["low", "medium", "high"])[y]
    assert np.array_equal(selector.fit(related, words).scores_, expected)
    assert np.array_equal(rankmi.rmi_regression(related, words)[0], expected)
    # "None" could lie at either end of a scale of opinions, so these are classes.
    opinions = np.array(["None", "disagree", "agree"])[y]
    assert np.array_equal(
        selector.fit(related, opinions).scores_, rankmi.rmi_classif(related, y)[0]
    )


def list_foreign_options(message):
    return set(re.findall(r"\b(\w+)=", message)) - set(RankMISelector().get_params())


def test_errors_name_only_the_parameters_of_the_selector(related):
    y = related["a"]
    words = np.array(["cat", "dog", "fox"] * 40)
    nearly_numbers = related["b"].astype(str).mask(related.index == 3, "n.a.?")
    supervised = {"supervised": True}
    for parameters, X, target, expected in [
        ({}, related[["a"]].assign(kind=words), None, "ordered categorical"),
        ({}, related[["a"]].assign(b=nearly_numbers, c=nearly_numbers), None, "Too few"),
        ({"min_overlap": 500}, related, None, "min_overlap="),
        ({"target_type": "classes"}, related, words, "supervised=True"),
        ({"k": y}, related, None, "k must be"),
        ({"k": "a"}, related, None, "k must be"),
        ({"quick": True, "method": "mrmr"}, related, None, "quick=True"),
        (supervised, related[["a"]] * 0, y, "Too few"),
        (supervised, related, y[1:], "120 rows of X"),
        (supervised, related, y * 0, "constant"),
        (supervised, related, y.astype(str) + "?x", "distinct values"),
        (supervised | {"target_type": "ordered"}, related, words, "ordered categorical"),
        (supervised | {"target_type": "classes"}, related, y, "target_type='ordered'"),
        (supervised | {"target_type": "nominal"}, related, y, "one of ordered, classes"),
    ]:
        with pytest.raises(InputError, match=expected) as raised:
            RankMISelector(**parameters).fit(X, target)
        assert not list_foreign_options(str(raised.value))


@pytest.mark.parametrize("supervised", [False, True])
def test_notes_name_only_the_parameters_of_the_selector(related, supervised):
    nearly_numbers = related["b"].astype(str).mask(related.index % 40 == 3, "n.a.?")
    table = related.assign(u=nearly_numbers, v=nearly_numbers)
    with warnings.catch_warnings(action="ignore", category=rankmi.DataWarning):
        selector = RankMISelector(5, supervised=supervised).fit(table, related["a"])
    assert set(selector.selection_.skipped) == {"u", "v"}
    assert not list_foreign_options(" ".join(selector.notes_))
