"""Which rows and columns take part, and what the user is told of the rest."""

import hashlib

import answering
import numpy as np
import pandas as pd
import pytest

import rankmi


def filled_on(column, start, stop):
    return column.where((start <= column.index) & (column.index < stop))


@pytest.mark.parametrize(("shared", "skipped"), [(10, {}), (9, {"x": "sparse"})])
@pytest.mark.parametrize("target", [None, "a"])
def test_a_feature_needs_ten_rows_in_common_with_another_column(related, shared, skipped, target):
    table = related[["a", "b"]].apply(filled_on, args=(0, 70))
    table["x"] = filled_on(related["x"], 70 - shared, 120)
    found = rankmi.select(table, target=target).skipped
    assert found == skipped | ({"a": "target"} if target else {})
    assert "x" in rankmi.select(table, target=target, min_overlap=9).scores


def test_with_a_target_only_the_overlap_with_the_target_counts(related):
    table = related.assign(a=filled_on(related["a"], 0, 60), x=filled_on(related["x"], 55, 120))
    assert rankmi.select(table).skipped == {}
    assert rankmi.select(table, target="a").skipped == {"a": "target", "x": "sparse"}


def test_dropping_incomplete_rows_ignores_an_empty_column(related):
    table = related.assign(a=filled_on(related["a"], 3, 120), void=np.nan)
    dropped = rankmi.select(table, missing="drop")
    assert dropped.scores.equals(rankmi.select(related[3:]).scores)
    assert dropped.warnings == ["Dropped 3 rows with missing cells."]
    assert rankmi.select(related, missing="error").rows == 120
    with pytest.raises(rankmi.InputError, match=r"Cells are missing in 'a'\. Use"):
        rankmi.select(table, missing="error")
    with pytest.raises(rankmi.InputError, match="leaves 1 row, as cells are missing in 'a', 'b'"):
        rankmi.select(table.assign(b=filled_on(related["b"], 0, 4)), missing="drop")


FOUR = [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("columns", "rest"),
    [
        ({}, " If the columns were not told apart, name the separator: sep="),
        ({"b": 1, "c": 2, "d": np.nan}, " Skipped as constant: 'b', 'c'. Skipped as empty: 'd'."),
        ({"b": list("uuvv")}, " Skipped as text: 'b'. Text with an order becomes usable with"),
    ],
)
def test_error_for_too_few_columns_says_why_the_others_were_skipped(columns, rest):
    with pytest.raises(rankmi.InputError) as caught:
        rankmi.select(pd.DataFrame({"a": FOUR} | columns))
    message = str(caught.value)
    assert message.startswith("Too few usable columns: found 'a', and two are needed." + rest[:60])
    assert "shared rows" not in message


def test_too_few_rows_or_an_unusable_target_is_an_error():
    with pytest.raises(rankmi.InputError, match="has 1 row; at least two"):
        rankmi.select(pd.DataFrame({"a": [1], "b": [2]}))
    with pytest.raises(rankmi.InputError, match=r"found none.*A pair needs 4 shared rows"):
        rankmi.select(pd.DataFrame({"a": FOUR, "b": [1, 2, None, None]}))
    with pytest.raises(rankmi.InputError, match="The target 'b' is constant or empty"):
        rankmi.select(pd.DataFrame({"a": FOUR, "c": FOUR, "b": 1}), target="b")
    with pytest.raises(rankmi.InputError, match=r"target 'b' is text.*order=\{'b': "):
        rankmi.select(pd.DataFrame({"a": FOUR, "b": list("uuvv")}), target="b")


def test_a_weight_given_by_exact_name_overrides_a_glob(related):
    table = related.set_axis(["q1", "q2", "q3", "q4", "x", "y"], axis=1).assign(q5="text")
    weights = answering.rank(table, columns="q*", weight={"q1": 5, "q*": 1}).weights
    assert weights.to_dict() == pytest.approx({"q1": 5 / 8, "q2": 1 / 8, "q3": 1 / 8, "q4": 1 / 8})
    with pytest.raises(rankmi.InputError, match="'q5' is no attribute: it is skipped as text"):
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
    named = {"exclude": "y", "weight": {"a": 2}, "n_jobs": 1}
    found = answering.rank(path, random_state=np.int64(3), min_coverage=0.75, **named).to_dict()[
        "provenance"
    ]
    expected = {
        "exclude": ["y"],
        "weight": {"a": 2.0},
        "random_state": 3,
        "min_coverage": 0.75,
        "id": None,
    }
    assert found["options"].items() >= expected.items() and "n_jobs" not in found["options"]
    assert found["sha256"] == hashlib.sha256(path.read_bytes()).hexdigest()
    flags = [
        "--exclude=y",
        "--weight=a=2",
        "--seed=3",
        "--higher-is-better=a",
        "--min-coverage=0.75",
    ]
    assert document("rank", path, *flags)["provenance"]["options"].items() >= expected.items()
    for target, shown in (("a", "a"), (related["a"], "(data given in Python)")):
        options = rankmi.select(related, target=target).to_dict()["provenance"]["options"]
        assert options["target"] == shown


@pytest.fixture
def basis(related, tmp_path):
    table = related.assign(
        name=[f"n{i}" for i in range(120)], y=pd.qcut(related["a"], 2, ["s", "l"])
    )
    answering.rank(table, None, exclude="x").save(tmp_path / "basis.json")
    return table, tmp_path / "basis.json"


def test_a_basis_finds_its_columns_by_name(basis, write):
    table, path = basis
    expected = rankmi.rank(table, basis=path).to_frame()[["id", "score"]]
    others = table.assign(code=table["name"] + "x", day="2020-01-01")
    others = others[["day", "code", *table.columns[::-1]]]
    for data in (others, write(others.to_csv(index=False))):
        ranking = rankmi.rank(data, basis=path)
        pd.testing.assert_frame_equal(ranking.to_frame()[["id", "score"]], expected)
        assert ranking.skipped == dict.fromkeys(["day", "code", "x"], "excluded") | {
            "name": "label"
        }
    assert rankmi.rank(others, basis=path, id="code").skipped["code"] == "label"
    assert rankmi.rank(others.drop(columns="name"), basis=path).skipped["code"] == "label"


def test_a_basis_rejects_an_excluded_or_non_numeric_column(basis):
    table, path = basis
    with pytest.raises(rankmi.InputError, match="The basis needs 'a', which the options leave out"):
        rankmi.rank(table, basis=path, exclude="a")
    with pytest.raises(rankmi.InputError, match="'a' must hold numbers, but has text: 'many'"):
        rankmi.rank(table.assign(a=["1", "many"] * 60), basis=path)
