"""A column is skipped on a guess only with a note, and never if the user asks for it."""

import numpy as np
import pandas as pd
import pytest

import rankmi
from rankmi.features.usability import resolve_min_overlap


def test_a_column_with_one_blank_keeps_its_weight(cases_folder):
    ranking = rankmi.rank(
        cases_folder / "columns/one-blank.csv",
        lower_is_better=["price", "commute"],
        higher_is_better="area",
        weight={"price": "40%"},
    )
    assert ranking.weights["price"] == pytest.approx(0.4)


def test_a_named_column_is_no_row_counter(cases_folder):
    path = cases_folder / "columns/bedrooms.csv"
    ranking = rankmi.rank(path, lower_is_better=["rent", "commute"], higher_is_better="bedrooms")
    assert ranking.weights.tolist() == pytest.approx([1 / 3] * 3)
    assert rankmi.select(path).skipped["bedrooms"] == "identifier"


@pytest.mark.parametrize("name", ["id", "Nr"])
def test_identifiers_and_row_counters_do_not_predict_a_target(cases_folder, name):
    table = pd.read_csv(cases_folder / "columns/id-leak.csv").rename(columns={"id": name})
    table.loc[4, "grade"] = np.nan
    results = [
        rankmi.select(table, target="grade"),
        rankmi.rank(table, "all", target="grade", higher_is_better=["x1", "x2", "x3"]),
        rankmi.evaluate(table, target="grade", model="link", folds=2, repeats=1),
    ]
    for result in results:
        assert result.skipped[name] in ("identifier", "label")
        assert f"keep={name!r}" in " ".join(result.warnings)
    assert name not in rankmi.fit(table, target="grade").selected
    assert name in rankmi.fit(table, target="grade", keep=name).selected


@pytest.mark.parametrize(
    ("name", "make_values"),
    [
        ("store_id", lambda total: np.arange(120)[::-1] * 7),
        ("rownames", lambda total: np.arange(120)[::-1]),
        ("n", lambda total: np.arange(120)),
        ("year", lambda total: np.arange(120) % 3 + 2020),
        ("Total", lambda total: total),
        ("Rank", lambda total: total.rank()),
    ],
)
def test_the_note_on_a_skipped_column_gives_advice_that_works(
    run, document, write, related, name, make_values
):
    values = make_values(related[["a", "c", "d"]].sum(axis=1))
    path = write(related.assign(**{name: values}).to_csv(index=False))
    assert f"--keep {name}" in run("select", path).stderr
    for pattern in (name, f"{name[:-1]}*"):
        kept = document("select", path, "--keep", pattern)
        assert kept["skipped"] == [] and "--keep" not in " ".join(kept["warnings"])


def test_a_named_column_is_never_sparse(related):
    table = related.assign(rare=related["a"][:4])
    assert rankmi.select(table).skipped == {"rare": "sparse"}
    for options in ({"keep": "rare"}, {"higher_is_better": "ra*"}):
        for method in ("robust", "mean", "mrmr", "cover"):
            assert "rare" in rankmi.select(table, "all", method=method, **options).selected
    for k in ("auto", "all"):
        directions = {"higher_is_better": ["a", "x", "y", "rare"]}
        assert rankmi.rank(table, k, **directions).weights["rare"] > 0
        weighted = rankmi.rank(table, k, weight={"rare": "25%"}, intervals=3, **directions)
        assert weighted.weights["rare"] == pytest.approx(0.25)
    by_target = rankmi.rank(table, "all", target="a", **directions)
    assert "rare" not in by_target.skipped
    assert "too few values in 'rare'" in " ".join(by_target.warnings)


@pytest.mark.parametrize(
    ("n_rows", "expected"), [(2, 2), (4, 2), (7, 3), (19, 9), (20, 10), (99, 10)]
)
def test_a_pair_needs_ten_rows_or_half_of_a_short_table(n_rows, expected):
    assert resolve_min_overlap(None, n_rows) == expected
    x = np.arange(n_rows, dtype=float)
    assert not np.isnan(rankmi.rmi(x, np.where(x < expected, x, np.nan)))
    assert np.isnan(rankmi.rmi(x, np.where(x < expected - 1, x, np.nan)))


def test_with_a_target_one_feature_is_enough(related):
    assert rankmi.select(related[["a", "b"]], target="a").selected == ["b"]
    table = related[["a"]].assign(id=np.arange(120) * 3)
    with pytest.raises(rankmi.InputError, match="one is needed besides the target.*keep='id'"):
        rankmi.select(table, target="a")
