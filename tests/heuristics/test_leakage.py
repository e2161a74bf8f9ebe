"""Published ranks and totals, and row counters, are skipped. Ordinary features are kept."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

import rankmi


@pytest.fixture
def total(related):
    """Return the sum of the four related features, with the falling one reversed."""
    return related["a"] - related["b"] + related["c"] + related["d"]


@pytest.fixture
def noise():
    return np.random.default_rng(1).normal(size=120)


def test_a_published_total_and_rank_are_skipped(ambiguous):
    selection = rankmi.select(ambiguous / "selection/published.csv", 2)
    assert selection.skipped == {"school": "label", "Total": "published", "Rank": "published"}
    assert selection.orientation.reason == "none"
    assert "'Total', 'Rank' are not used" in selection.warnings[0]


@pytest.mark.parametrize("name", ["Rank", "world_rank", "leaguePosition", "全国排名"])
def test_a_skipped_rank_column_is_an_anchor_once_named(related, total, name):
    selection = rankmi.select(related.assign(**{name: total.rank()}), lower_is_better=name)
    expected = {"name": name, "direction": -1, "assumed": False, "reason": "named"}
    assert selection.orientation.to_dict() == expected
    assert (selection.directions["a"], selection.skipped) == (-1, {name: "published"})


def test_stars_points_and_rank_changes_are_not_rank_columns(related, total):
    ranks = total.rank(ascending=False)
    lookalikes = {"rank": 8 - ranks // 16, "Rank points": 121 - ranks, "place": 60 - ranks}
    for name, values in lookalikes.items():
        assert name in rankmi.select(related.assign(**{name: values})).scores


def test_rank_columns_are_kept_if_most_features_are_ranks(related):
    selection = rankmi.select(
        related[["a", "c", "d"]].rank().add_suffix(" rank").join(related["b"])
    )
    assert selection.skipped == {} and selection.orientation.reason == "none"


@pytest.mark.parametrize(("noise_scale", "is_total"), [(0.8, True), (3, False)])
def test_a_total_is_leakage_if_the_other_features_explain_90_percent_of_it(
    related, total, noise, noise_scale, is_total
):
    table = related.assign(total=total + noise_scale * noise, a=related["a"][20:])
    assert ("total" in rankmi.select(table).skipped) == is_total


def test_a_total_is_leakage_if_a_rank_column_follows_it(related, total, noise):
    noisy_total = total + 4 * noise
    table = related.assign(Total=noisy_total, Rank=noisy_total.rank(ascending=False))
    assert rankmi.select(table.drop(columns="Rank")).skipped == {}
    assert rankmi.select(table, exclude="Rank").skipped["Total"] == "published"


def test_a_total_in_a_short_table_is_detected_as_a_weighted_sum(related):
    short = related[:11]
    assert "Total" in rankmi.select(short.assign(Total=short["a"] + 2 * short["x"])).skipped
    assert rankmi.select(short.assign(Total=short["a"] - 2 * short["x"])).skipped == {}


def test_near_duplicates_of_a_total_are_skipped_with_it(related, total, noise):
    table = related.assign(score=total, whisker=total + 0.1 * noise)
    assert rankmi.select(table).skipped == {"score": "published", "whisker": "published"}


def test_ordinary_features_are_not_taken_for_leakage(ambiguous, edges, related):
    assert rankmi.select(load_wine(as_frame=True).data).skipped == {}
    summed = rankmi.select(ambiguous / "selection/a-sum.csv", 2)
    assert "surface" in summed.selected and summed.warnings == []
    for n_rows in (8, None):
        table = pd.read_csv(edges / "selection/named-total.csv")[:n_rows]
        assert "total_sugar" in rankmi.select(table).scores
    assert rankmi.select(related.add_suffix(" score")).skipped == {}


@pytest.mark.parametrize("counter", [range(120), range(1, 121), [1, 2, 2, *range(4, 121)]])
def test_row_numbers_are_skipped_under_any_name(related, counter):
    table = related.sort_values("a").assign(Sr=counter)
    assert rankmi.select(table).skipped == {"Sr": "identifier"}


def test_a_count_from_two_or_of_five_rows_is_not_taken_for_row_numbers(related):
    assert rankmi.select(related.assign(n=range(2, 122))).skipped == {}
    assert rankmi.select(related.assign(n=range(120))[:5]).skipped == {}


def test_row_numbers_are_detected_after_filtering(related, write, document):
    path = write(related.assign(n=range(1, 121), odd=[0, 1] * 60).to_csv(index=False))
    skipped = document("select", path, "--where", "odd=1")["skipped"]
    assert {"name": "n", "reason": "identifier"} in skipped


def test_leakage_columns_are_kept_if_named_or_needed_or_given_a_target(related, total):
    table = related.assign(Total=total, n=range(120))
    assert "Total" in rankmi.select(table, columns=["Total", "?"]).scores
    assert "Total" not in rankmi.select(table, columns="*").scores
    assert rankmi.select(table, target="a").skipped == {"a": "target", "n": "identifier"}
    assert rankmi.select(table[["a", "n"]]).skipped == {}
    assert "Total" in rankmi.rank(table, higher_is_better="a", weight={"Total": 1}).weights


def test_a_total_sets_the_orientation_only_if_its_direction_is_given(related, total):
    table = related.assign(Total=total)
    assert rankmi.select(table).orientation.reason == "none"
    named = rankmi.select(table, lower_is_better="Total")
    assert named.directions["a"] == -1 and named.skipped == {"Total": "published"}


def test_a_part_of_a_sum_is_a_feature(cases_folder):
    assert "Total Fat (g)" in rankmi.select(cases_folder / "columns/total-fat.csv").scores


def test_being_central_counts_only_under_a_name_with_no_other_words(related, total, noise):
    central = total + 0.8 * noise
    for name in ("score", "Overall score", "Score 2016", "Grand Total (%)", "综合得分"):
        assert rankmi.select(related.assign(**{name: central})).skipped == {name: "published"}
    for name in ("body mass index", "Total Fat (g)", "credit score"):
        assert rankmi.select(related.assign(**{name: central})).skipped == {}


def test_a_sum_is_found_beside_its_duplicates_and_incomplete_columns(related, noise):
    points = 3 * related["a"] + related["c"] + 2 * related["x"] + 10
    table = related.assign(
        **{"Total points": points.round(1), "upper": points + 0.05 * noise + 1},
        early=related["y"][:40] ** 2,
        late=related["y"][80:] ** 2,
    )
    assert rankmi.select(table).skipped == {"Total points": "published", "upper": "published"}


def test_a_total_is_found_among_columns_that_are_all_scores(related):
    scores = related[["a", "c", "d", "x"]].add_suffix(" score")
    for name in ("Total score", "total exam score"):
        table = scores.assign(**{name: scores.sum(axis=1)})
        assert rankmi.select(table).skipped == {name: "published"}


@pytest.mark.parametrize("name", ["Standard error of total score", "total_score_se"])
def test_the_standard_error_of_a_total_is_skipped_with_it(name):
    parts = pd.DataFrame(np.random.default_rng(0).random((40, 8)), columns=list("abcdefgh"))
    table = parts.assign(
        **{"Total score": parts.sum(axis=1), name: 1 / parts["a"], "se": -(parts["b"] ** 2)}
    )
    assert rankmi.select(table).skipped == {"Total score": "published", name: "published"}


def test_the_ladder_score_and_its_whiskers_are_skipped(published_data):
    skipped = rankmi.select(published_data / "ranking/world-happiness-report-2021.csv").skipped
    published = {name for name, reason in skipped.items() if reason == "published"}
    assert published == {
        "Ladder score",
        "Standard error of ladder score",
        "upperwhisker",
        "lowerwhisker",
    }
