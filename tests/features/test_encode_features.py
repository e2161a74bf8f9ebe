"""The rows and columns that are used, and what the user is told about the rearranged."""

import hashlib

import answering
import numpy as np
import pandas as pd
import pytest

import rankmi


def keep_between(column, start, stop):
    """Return the column with every value outside the rows from `start` to `stop` missing."""
    return column.where((start <= column.index) & (column.index < stop))


@pytest.mark.parametrize(("n_shared", "skipped"), [(10, {}), (9, {"x": "sparse"})])
@pytest.mark.parametrize("target", [None, "a"])
def test_a_feature_needs_ten_rows_in_common_with_another_column(related, n_shared, skipped, target):
    table = related[["a", "b"]].apply(keep_between, args=(0, 70))
    table["x"] = keep_between(related["x"], 70 - n_shared, 120)
    selection = rankmi.select(table, target=target)
    assert selection.skipped == skipped | ({"a": "target"} if target else {})
    assert "x" in rankmi.select(table, target=target, min_overlap=9).scores


def test_with_a_target_only_the_overlap_with_the_target_counts(related):
    table = related.assign(
        a=keep_between(related["a"], 0, 60), x=keep_between(related["x"], 55, 120)
    )
    assert rankmi.select(table).skipped == {}
    assert rankmi.select(table, target="a").skipped == {"a": "target", "x": "sparse"}


def test_dropping_incomplete_rows_ignores_an_empty_column(related):
    table = related.assign(a=keep_between(related["a"], 3, 120), blank=np.nan)
    dropped = rankmi.select(table, missing="drop")
    assert dropped.scores.equals(rankmi.select(related[3:]).scores)
    assert dropped.warnings[0] == "Dropped 3 rows with missing values."
    assert rankmi.select(related, missing="error").rows == 120
    with pytest.raises(rankmi.InputError, match=r"Values are missing in 'a'\. Use"):
        rankmi.select(table, missing="error")
    message = "leaves 1 row, because values are missing in 'a', 'b'"
    with pytest.raises(rankmi.InputError, match=message):
        rankmi.select(table.assign(b=keep_between(related["b"], 0, 4)), missing="drop")


FOUR_VALUES = [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("columns", "explanation"),
    [
        ({}, " If several columns were read as one, give the separator with sep="),
        ({"b": 1, "c": 2, "d": np.nan}, " Skipped as constant: 'b', 'c'. Skipped as empty: 'd'."),
        ({"b": list("uuvv")}, " Skipped as text: 'b'. To use a text column, list its levels"),
    ],
)
def test_error_for_too_few_columns_says_why_the_others_were_skipped(columns, explanation):
    with pytest.raises(rankmi.InputError) as caught:
        rankmi.select(pd.DataFrame({"a": FOUR_VALUES} | columns))
    message = str(caught.value)
    summary = "Too few usable columns: two are needed, but only 'a' can be used."
    assert message.startswith(summary + explanation)
    assert "must share" not in message


def test_too_few_rows_or_an_unusable_target_is_an_error():
    with pytest.raises(rankmi.InputError, match="has 1 row, but at least two"):
        rankmi.select(pd.DataFrame({"a": [1], "b": [2]}))
    with pytest.raises(rankmi.InputError, match=r"none can be used.*must share 4 rows"):
        rankmi.select(pd.DataFrame({"a": FOUR_VALUES, "b": [1, 2, None, None]}), min_overlap=4)
    with pytest.raises(rankmi.InputError, match="The target 'b' is constant or empty"):
        rankmi.select(pd.DataFrame({"a": FOUR_VALUES, "c": FOUR_VALUES, "b": 1}), target="b")
    with pytest.raises(rankmi.InputError, match=r"target 'b' is text.*order=\{'b': "):
        rankmi.select(
            pd.DataFrame({"a": FOUR_VALUES, "b": list("uuvv")}), target="b", target_type="ordered"
        )


def test_a_weight_given_by_exact_name_overrides_a_glob(related):
    table = related.set_axis(["q1", "q2", "q3", "q4", "x", "y"], axis=1).assign(q5="text")
    weights = answering.rank(table, columns="q*", weight={"q1": 5, "q*": 1}).weights
    assert weights.to_dict() == pytest.approx({"q1": 5 / 8, "q2": 1 / 8, "q3": 1 / 8, "q4": 1 / 8})
    message = "'q5' cannot be used here, because it is skipped as text"
    with pytest.raises(rankmi.InputError, match=message):
        answering.rank(table, weight={"q5": 1})


def test_listing_the_label_or_target_in_columns_gives_no_warning(related):
    table = related.assign(name=[f"n{i}" for i in range(120)])
    selection = rankmi.select(table, id="name", target="a", columns=["name", "a", "b", "c"])
    assert selection.warnings == []


def test_features_outside_the_chosen_group_are_reported_as_excluded(related):
    skipped = rankmi.select(related.assign(same=1), group="a").skipped
    assert skipped == {"x": "excluded", "y": "excluded", "same": "constant"}


def test_a_named_or_text_index_labels_the_rows(related):
    assert answering.rank(related).to_dict()["ranking"][0]["id"] is None
    for index in (pd.Index(related.index, name="code"), related.index.astype(str)):
        first = answering.rank(related.set_axis(index)).to_dict()["ranking"][0]
        assert first["id"] == str(first["row"])


def test_provenance_is_the_same_json_from_keywords_and_from_flags(related, write, document):
    path = write(related.to_csv(index=False))
    keywords = {"exclude": "y", "weight": {"a": 2}, "n_jobs": 1}
    ranking = answering.rank(path, random_state=np.int64(3), min_coverage=0.75, **keywords)
    provenance = ranking.to_dict()["provenance"]
    expected = {
        "exclude": ["y"],
        "weight": {"a": 2.0},
        "random_state": 3,
        "min_coverage": 0.75,
        "id": None,
    }
    assert provenance["options"].items() >= expected.items()
    assert "n_jobs" not in provenance["options"]
    assert provenance["sha256"] == hashlib.sha256(path.read_bytes()).hexdigest()
    flags = [
        "--exclude=y",
        "--weight=a=2",
        "--seed=3",
        "--higher-is-better=a",
        "--min-coverage=0.75",
    ]
    assert document("rank", path, *flags)["provenance"]["options"].items() >= expected.items()
    for target, recorded in (("a", "a"), (related["a"], "(data given in Python)")):
        options = rankmi.select(related, target=target).to_dict()["provenance"]["options"]
        assert options["target"] == recorded


@pytest.fixture
def basis(related, tmp_path):
    """Return a table with a label and an ordered text column, and the path of its saved basis."""
    table = related.assign(
        name=[f"n{i}" for i in range(120)], y=pd.qcut(related["a"], 2, ["s", "l"])
    )
    answering.rank(table, None, exclude="x").save(tmp_path / "basis.json")
    return table, tmp_path / "basis.json"


def test_a_basis_finds_its_columns_by_name(basis, write):
    table, path = basis
    expected = rankmi.rank(table, basis=path).to_frame()[["id", "score"]]
    rearranged = table.assign(code=table["name"] + "x", day="2020-01-01")
    rearranged = rearranged[["day", "code", *table.columns[::-1]]]
    for data in (rearranged, write(rearranged.to_csv(index=False))):
        ranking = rankmi.rank(data, basis=path)
        pd.testing.assert_frame_equal(ranking.to_frame()[["id", "score"]], expected)
        assert ranking.skipped == dict.fromkeys(["day", "code", "x"], "excluded") | {
            "name": "label"
        }
    assert rankmi.rank(rearranged, basis=path, id="code").skipped["code"] == "label"
    assert rankmi.rank(rearranged.drop(columns="name"), basis=path).skipped["code"] == "label"


def test_a_basis_rejects_an_excluded_or_non_numeric_column(basis):
    table, path = basis
    with pytest.raises(rankmi.InputError, match="The basis needs 'a', which the options leave out"):
        rankmi.rank(table, basis=path, exclude="a")
    message = "'a' must hold numbers, but it holds the text 'many'"
    with pytest.raises(rankmi.InputError, match=message):
        rankmi.rank(table.assign(a=["1", "many"] * 60), basis=path)
