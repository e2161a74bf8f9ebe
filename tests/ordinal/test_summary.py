from pathlib import Path

import pandas as pd
import pytest
from statsmodels.miscmodels.ordinal_model import OrderedModel

import rankmi

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def suppliers(samples):
    return pd.read_csv(samples / "graded.csv").drop(columns="supplier")


@pytest.mark.parametrize("link", ["logit", "probit"])
def test_cumulative_link_summary_matches_statsmodels(suppliers, tmp_path, link):
    rankmi.fit(suppliers, "stars", link=link).save(tmp_path / "m.json")
    grader, X = rankmi.load_model(tmp_path / "m.json"), suppliers.drop(columns="stars")
    model = OrderedModel(suppliers["stars"], X, distr=link)
    theirs, ours = model.fit(method="newton", disp=False), grader.summary()
    for key, expected in (
        ("estimate", theirs.params),
        ("std_error", theirs.bse),
        ("p_value", theirs.pvalues),
    ):
        assert list(ours.coefficients[key]) == pytest.approx(list(expected[:6]), rel=1e-3, abs=1e-6)
    assert ours.thresholds == pytest.approx(
        model.transform_threshold_params(theirs.params)[1:-1], abs=1e-3
    )
    assert (ours.log_likelihood, ours.aic) == pytest.approx((theirs.llf, theirs.aic))
    assert grader.predict_proba(X).to_numpy() == pytest.approx(
        theirs.predict(X).to_numpy(), abs=1e-4
    )
    assert "no account of" in repr(ours)


def test_standard_errors_and_probabilities_are_withheld_where_undefined(suppliers):
    for table, options in ((suppliers, {"C": 1}), (suppliers.assign(twin=suppliers["age"]), {})):
        with pytest.warns(rankmi.DataWarning, match="no standard errors"):
            assert (
                rankmi.fit(table, "stars", **options).summary().coefficients["p_value"].isna().all()
            )
    with pytest.raises(rankmi.InputError, match="Only the link"):
        rankmi.fit(suppliers, "stars", model="svor").predict_proba(suppliers)


def test_summary_of_a_version_1_file_warns_of_missing_statistics():
    with pytest.warns(rankmi.DataWarning, match="format 1, which lacks"):
        summary = rankmi.load_model(FIXTURES / "v1-link-linear.json").summary()
    assert summary.aic is None and summary.coefficients["estimate"].notna().all()


def test_version_2_model_file_gives_its_recorded_summary_and_probabilities():
    grader = rankmi.load_model(FIXTURES / "v2-link-probit.json")
    assert (grader.summary().link, round(grader.summary().aic, 2)) == ("probit", 379.76)
    assert grader.predict_proba({"on_time": [88], "defects": [3], "audit": [70]})[3][
        0
    ] == pytest.approx(0.565442, abs=1e-6)


def test_evaluate_lists_its_selection_and_warns_when_it_is_no_better_than_random(suppliers):
    evaluation = rankmi.evaluate(suppliers, "stars", k=3, model="link")
    assert set(evaluation.selected) == {"on_time", "defects", "audit"} and evaluation.warnings == []
    suppliers["stars"] = pd.qcut(suppliers["distance"], 4, labels=False)
    with pytest.warns(rankmi.DataWarning, match="supervised=True"):
        rankmi.evaluate(suppliers, "stars", k=2, model="svor")
