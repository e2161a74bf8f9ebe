"""The summary of a fitted model, and the selection that `evaluate` reports."""

from pathlib import Path

import pandas as pd
import pytest
from statsmodels.miscmodels.ordinal_model import OrderedModel

import rankmi

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def suppliers(samples):
    """200 suppliers whose stars depend on the features on_time, defects and audit."""
    return pd.read_csv(samples / "graded.csv").drop(columns="supplier")


@pytest.mark.parametrize("link", ["logit", "probit"])
def test_cumulative_link_summary_matches_statsmodels(suppliers, tmp_path, link):
    rankmi.fit(suppliers, "stars", link=link).save(tmp_path / "m.json")
    grader = rankmi.load_model(tmp_path / "m.json")
    summary = grader.summary()
    X = suppliers.drop(columns="stars")
    reference_model = OrderedModel(suppliers["stars"], X, distr=link)
    reference = reference_model.fit(method="newton", disp=False)

    for column, values in (
        ("estimate", reference.params),
        ("std_error", reference.bse),
        ("p_value", reference.pvalues),
    ):
        expected = list(values[:6])  # statsmodels lists the thresholds after the six features.
        assert list(summary.coefficients[column]) == pytest.approx(expected, rel=1e-3, abs=1e-6)
    thresholds = reference_model.transform_threshold_params(reference.params)[1:-1]
    assert summary.thresholds == pytest.approx(thresholds, abs=1e-3)
    assert (summary.log_likelihood, summary.aic) == pytest.approx((reference.llf, reference.aic))
    probabilities = reference.predict(X).to_numpy()
    assert grader.predict_proba(X).to_numpy() == pytest.approx(probabilities, abs=1e-4)
    assert "no account of" in repr(summary)


def test_standard_errors_and_probabilities_are_withheld_where_undefined(suppliers):
    collinear = suppliers.assign(duplicate=suppliers["age"])
    for data, options in ((suppliers, {"C": 1}), (collinear, {})):
        with pytest.warns(rankmi.DataWarning, match="no standard errors"):
            summary = rankmi.fit(data, "stars", **options).summary()
        assert summary.coefficients["p_value"].isna().all()
    with pytest.raises(rankmi.InputError, match="Only the link"):
        rankmi.fit(suppliers, "stars", model="svor").predict_proba(suppliers)


def test_summary_of_a_version_1_file_warns_of_missing_statistics():
    with pytest.warns(rankmi.DataWarning, match="format 1, which lacks"):
        summary = rankmi.load_model(FIXTURES / "v1-link-linear.json").summary()
    assert summary.aic is None and summary.coefficients["estimate"].notna().all()


def test_version_2_model_file_gives_its_recorded_summary_and_probabilities():
    grader = rankmi.load_model(FIXTURES / "v2-link-probit.json")
    assert (grader.summary().link, round(grader.summary().aic, 2)) == ("probit", 379.76)
    probabilities = grader.predict_proba({"on_time": [88], "defects": [3], "audit": [70]})
    assert probabilities.loc[0, 3] == pytest.approx(0.565442, abs=1e-6)


def test_evaluate_lists_its_selection_and_warns_when_it_is_no_better_than_random(suppliers):
    evaluation = rankmi.evaluate(suppliers, "stars", k=3, model="link")
    assert set(evaluation.selected) == {"on_time", "defects", "audit"} and evaluation.warnings == []
    suppliers["stars"] = pd.qcut(suppliers["distance"], 4, labels=False)
    with pytest.warns(rankmi.DataWarning, match="supervised=True"):
        rankmi.evaluate(suppliers, "stars", k=2, model="svor")
