"""New rows in other units or with few values, and the input that the estimators accept."""

import shlex

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.pipeline import make_pipeline

import rankmi
from rankmi.ordinal import svor

ESTIMATORS = [rankmi.CumulativeLink, rankmi.SVOR, rankmi.USVOR]


@pytest.fixture(scope="module")
def graded(samples):
    return pd.read_csv(samples / "graded.csv")


@pytest.fixture(scope="module")
def grader(graded):
    return rankmi.fit(graded, "stars")


@pytest.fixture
def model(grader, tmp_path):
    grader.save(tmp_path / "model.json")
    return tmp_path / "model.json"


def read_advice(message, start):
    return shlex.split(message[message.index(start) :].strip().removesuffix("."))


@pytest.mark.parametrize("suffix", ["csv", "json", "parquet", "xlsx"])
def test_other_units_stop_and_the_advice_works(
    run, document, model, cases_folder, tmp_path, suffix
):
    rows = pd.read_csv(cases_folder / "models" / "pred-units.csv").eval("distance = distance * 1e3")
    path = tmp_path / f"new.{suffix}"
    if suffix == "json":
        rows.to_json(path, orient="records")
    else:
        getattr(rows, "to_" + suffix.replace("xlsx", "excel"))(path, index=False)
    refused = run("predict", model, path, status=1)
    assert "other units" in refused.stderr and not refused.stdout
    advice = read_advice(refused.stderr, "--keep")
    assert advice == ["--keep", "on_time", "--keep", "distance"]
    assert document("predict", model, path, *advice)["rows"] == 12
    run("predict", model, path, *advice[:2], status=1)


def test_the_limit_is_three_standard_deviations_on_five_values(grader, graded):
    mean, deviation = graded["age"].mean(), graded["age"].std(ddof=0)
    for sign in (-1, 1):
        far = graded.head(5).assign(age=mean + sign * 3.05 * deviation)
        with pytest.raises(rankmi.InputError, match=r"keep=\['age'\]"):
            grader.predict_proba(far)
        assert grader.predict(far, keep="ag*").notna().all()
        assert grader.predict(far.head(4)).notna().all()
        assert grader.predict(far.assign(age=mean + sign * 2.95 * deviation)).notna().all()


def test_a_rare_ordered_level_is_not_in_other_units(graded):
    levels = pd.Categorical(["top"] * 9 + ["usual"] * (len(graded) - 9), ["usual", "top"], True)
    table = graded.assign(tier=levels)
    assert rankmi.fit(table, "stars").predict(table.head(9)).notna().all()


def test_a_row_needs_half_of_the_features(document, model, grader, graded, cases_folder):
    result = document("predict", model, cases_folder / "models" / "pred-gaps.csv")
    assert [row["grade"] for row in result["predictions"]] == [None] * 6
    rows = graded.dropna().head(2)[grader.selected].astype(float)
    rows.iloc[0, :3] = rows.iloc[1, :4] = np.nan
    assert grader.predict(rows).notna().tolist() == [True, False]
    assert grader.predict_proba(rows).notna().any(axis=1).tolist() == [True, False]


def test_a_solver_that_gives_up_stops_the_run(run, samples, tmp_path, monkeypatch):
    solve = svor.solve_rbf
    # With this limit on its steps, the solver gives up at a high cost and not at a low one.
    monkeypatch.setattr(svor, "solve_rbf", lambda *given: solve(*given[:5], 5000, given[6]))
    path = tmp_path / "m.json"
    command = ["fit", samples / "graded.csv", "--target=stars", "--model=svor", "--kernel=rbf"]
    message = run(*command, "-o", path, "-C", "1e6", status=1).stderr
    assert "did not converge" in message and not path.exists()
    run(*command, "-o", path, *read_advice(message, "-C"))


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_a_sparse_matrix_passes_from_the_selector_to_a_model(estimator, related):
    X = related.clip(lower=0).to_numpy()
    y = np.digitize(related["a"] + related["x"], [-1, 1])
    pipeline = make_pipeline(rankmi.RankMISelector(k=3), estimator())
    expected = pipeline.fit(X, y).predict(X)
    for matrix in (sparse.csr_matrix(X), sparse.csc_array(X)):
        np.testing.assert_array_equal(pipeline.fit(matrix, y).predict(matrix), expected)


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("scale", [("low", "high"), ("Disagree", "AGREE"), ("fail", "pass")])
def test_two_text_grades_follow_their_scale(estimator, scale, related):
    X = related[["a"]]
    y = np.where(related["a"] + related["x"] > 0, scale[1], scale[0])
    model = estimator().fit(X, y)
    assert tuple(model.grades_) == scale and model.coef_[0] > 0
    extremes = pd.DataFrame({"a": [-9, 9]})
    assert tuple(model.predict(extremes)) == scale
    if hasattr(model, "predict_proba"):
        assert tuple(model.classes_[model.predict_proba(extremes).argmax(axis=1)]) == scale
