"""`fit`, `evaluate`, prediction with a `Grader`, and model files."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import rankmi
from rankmi.ordinal.cross_validation import add_noise, generate_stratified_folds
from rankmi.ordinal.evaluation import compute_corrected_p_value

FIXTURES = Path(__file__).parents[1] / "fixtures"
MODELS = [
    ("link", "linear"),
    ("svor", "linear"),
    ("svor", "rbf"),
    ("usvor", "linear"),
    ("usvor", "rbf"),
]


@pytest.fixture
def suppliers(samples):
    """200 suppliers whose stars depend on the features on_time, defects and audit."""
    return pd.read_csv(samples / "graded.csv")


@pytest.mark.parametrize(("model", "kernel"), MODELS)
def test_saved_grader_predicts_like_the_estimator_on_standardised_data(
    suppliers, tmp_path, model, kernel
):
    rankmi.fit(suppliers, "stars", model=model, kernel=kernel).save(tmp_path / "m.json")
    X = suppliers.drop(columns=["supplier", "stars"])
    estimator = {
        "link": rankmi.CumulativeLink(),
        "svor": rankmi.SVOR(kernel=kernel),
        "usvor": rankmi.USVOR(kernel=kernel),
    }[model]
    scaler = make_pipeline(StandardScaler(), estimator).fit(X, suppliers["stars"])[0]
    predict = getattr(estimator, "predict_median", estimator.predict)
    expected = predict(scaler.transform(X))

    reversed_columns = X.iloc[:, ::-1]  # A grader matches columns by name.
    grades = rankmi.load_model(tmp_path / "m.json").predict(reversed_columns)
    assert grades.tolist() == list(expected)


@pytest.mark.parametrize(("model", "kernel"), MODELS)
def test_version_1_model_files_give_their_recorded_predictions(model, kernel):
    rows = pd.read_csv(FIXTURES / "rows.csv")
    grader = rankmi.load_model(FIXTURES / f"v1-{model}-{kernel}.json")
    assert grader.predict(FIXTURES / "rows.csv").tolist() == rows[f"{model}-{kernel}"].tolist()


def test_commands_handle_text_grades_ordered_levels_missing_values_and_a_delta_column(
    suppliers, write, run, document, tmp_path
):
    labels = {1: "poor", 2: "poor", 3: "fair", 4: "good", 5: "good"}
    suppliers["stars"] = suppliers["stars"].map(labels)
    suppliers["audit"] = pd.qcut(suppliers["audit"], 3, labels=["C", "B", "A"])
    true_grades = suppliers["stars"].copy()
    suppliers.loc[150:, "stars"] = np.nan
    suppliers.loc[::9, "on_time"] = np.nan
    path = write(suppliers.assign(error=suppliers["age"] / 200).to_csv(index=False))
    model_path = tmp_path / "m.json"
    flags = ["--target", "stars", "--delta", "error", "-o", model_path]
    flags += ["--order", "stars=poor,fair,good", "--order", "audit=C,B,A"]

    for model in ("usvor", "link"):
        summary = document("fit", path, "--model", model, *flags)
        assert summary["rows"] == 150 and "error" not in summary["selected"]
        assert "Left out 50 rows with no grade." in summary["warnings"]
        predictions = document("predict", model_path, path)["predictions"]
        unseen_grades = [prediction["grade"] for prediction in predictions[150:]]
        assert np.mean(unseen_grades == true_grades[150:]) > 0.6

    # The remaining checks use the cumulative link, which was fitted last.
    assert (predictions[7]["row"], predictions[7]["id"]) == (7, "S008")
    assert sum(predictions[7]["probabilities"].values()) == pytest.approx(1)
    assert "P(good)" in run("predict", model_path, path, "--format", "table").stdout
    one_row = write(suppliers.iloc[[7]].to_csv(index=False), "one.csv")
    graded_alone = document("predict", model_path, one_row)["predictions"][0]
    assert graded_alone["grade"] == predictions[7]["grade"]


def test_predict_names_a_column_that_the_data_lacks(suppliers):
    with pytest.raises(rankmi.InputError, match="no column 'audit'"):
        rankmi.fit(suppliers, "stars").predict(suppliers.drop(columns="audit"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 3}, "newer"),
        ({"thresholds": [0]}, "damaged"),
        ({"thresholds": [1, 0]}, "damaged"),
        ({"attributes": 3}, "damaged"),
        ({"score": {"kernel": "linear", "weights": [None] * 3}}, "damaged"),
        ({"score": {}}, "damaged"),
    ],
)
def test_damaged_and_newer_model_files_are_rejected(write, change, message):
    document = json.loads((FIXTURES / "v1-link-linear.json").read_text()) | change
    with pytest.raises(rankmi.InputError, match=message):
        rankmi.load_model(write(json.dumps(document)))


def test_selected_features_predict_as_well_as_all_features(suppliers):
    evaluation = rankmi.evaluate(suppliers, "stars", k=3, model="link", noise=1)
    mae = evaluation.results.set_index(["noise", "subset"])["mae"]
    assert mae[0, "selected"] <= mae[0, "all"] + 0.02 < mae[0, "random"]
    assert mae[1, "all"] != mae[0, "all"]
    single_threaded = rankmi.evaluate(suppliers, "stars", k=3, model="link", noise=1, n_jobs=1)
    assert single_threaded.to_dict() == evaluation.to_dict()


def test_selection_sees_the_target_only_if_supervised(suppliers):
    suppliers["stars"] = pd.qcut(suppliers["distance"], 4, labels=False)
    unsupervised_mae, supervised_mae = (
        rankmi.evaluate(suppliers, "stars", k=1, model="svor", supervised=flag).results["mae"][0]
        for flag in (False, True)
    )
    assert supervised_mae < 0.1 < 0.8 < unsupervised_mae


def test_supervised_selection_does_not_leak_the_test_fold():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 400))
    random_grades = rng.permutation(60) % 2
    evaluation = rankmi.evaluate(X, random_grades, k=10, model="svor", supervised=True)
    assert evaluation.results["mze"][0] > 0.35


def test_evaluate_warns_of_identical_subsets_and_rare_grades(suppliers):
    suppliers.loc[0, "stars"] = 6
    result = rankmi.evaluate(suppliers, "stars", k=6, model="link").to_dict()
    assert {comparison["p_value"] for comparison in result["comparisons"]} == {None}
    assert "coincide" in str(result["warnings"]) and "grade '6'" in str(result["warnings"])


@pytest.mark.parametrize("function", [rankmi.fit, rankmi.evaluate])
@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("distance", {}, "continuous"),
        (np.ones(200), {}, "one class"),
        (["lo", "hi"] * 100, {}, "order="),
        ("stars", {"delta": -1}, "negative"),
        ("stars", {"model": "tree"}, "link, svor, usvor"),
    ],
)
def test_unusable_targets_and_options_raise_input_error(
    suppliers, function, target, options, message
):
    with pytest.raises(rankmi.InputError, match=message):
        function(suppliers, target, **options)


def test_corrected_t_test_is_the_paired_t_test_with_an_inflated_variance():
    differences = np.random.default_rng(0).normal(0.5, 1, 15)
    t = stats.ttest_1samp(differences, 0).statistic / np.sqrt(1 + 15 / 4)
    assert compute_corrected_p_value(differences, 5) == pytest.approx(2 * stats.t.sf(abs(t), 14))


def test_folds_are_stratified():
    classes = np.repeat([0, 1, 2], [50, 10, 5])
    folds = list(generate_stratified_folds(classes, 5, 1, 0))
    assert all(np.bincount(classes[fold]).tolist() == [10, 2, 1] for fold in folds)
    assert (np.sum(folds, axis=0) == 1).all()


def test_noise_has_the_documented_share_and_standard_deviation():
    noise = add_noise(np.zeros((20_000, 4)), 0.4, np.random.default_rng(0))
    noisy_rows = noise[noise.any(axis=1)]
    assert len(noisy_rows) == 8_000 and noisy_rows.std() == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("function", [rankmi.fit, rankmi.evaluate])
def test_fit_and_evaluate_pass_on_warnings_from_feature_selection(suppliers, function):
    data = suppliers[["audit", "age", "stars"]].assign(duplicate=suppliers["audit"])
    with pytest.warns(rankmi.DataWarning, match="Only near-duplicates"):
        function(data, "stars", k=2)


def test_huge_missing_value_code_is_reported_with_its_row_and_column(suppliers):
    suppliers.loc[3, "distance"] = -1.7976931348623157e308
    with pytest.raises(rankmi.InputError, match="row 4 .*'distance'.*na_values"):
        rankmi.fit(suppliers, "stars")


def test_predicted_grades_keep_their_order_and_an_empty_row_gets_none(
    suppliers, write, document, tmp_path
):
    labels = pd.cut(suppliers["stars"], 3, labels=["low", "mid", "high"])
    rows = pd.DataFrame({"audit": [99, None, 20], "name": list("uvw")})
    for target, expected in ((labels, ["high", None, "low"]), (suppliers["stars"], [5, None, 1])):
        grader = rankmi.fit(suppliers[["audit"]], target)
        grades = grader.predict(rows)
        assert grades.max() == expected[0] and grades.isna().tolist() == [False, True, False]
        assert grader.predict_proba(rows).iloc[1].isna().all()
        grader.save(tmp_path / "m.json")
        result = document("predict", tmp_path / "m.json", write("Title\n\n" + rows.to_csv()))
        assert [row["grade"] for row in result["predictions"]] == expected
        assert "Dropped the text" in result["warnings"][0]
