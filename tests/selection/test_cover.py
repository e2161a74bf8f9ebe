"""`cover`: a few features that stand in for all."""

import naive
import numpy as np
import pandas as pd
import pytest

import rankmi


@pytest.mark.parametrize(("rows", "columns"), [(80, 12), (15, 40), (150, 170)])
def test_cover_matches_the_naive_definition(rows, columns):
    random = np.random.default_rng(0)
    values = random.normal(size=(rows, 3)) @ random.normal(size=(3, columns))
    table = pd.DataFrame(values + 2 * random.normal(size=values.shape)).round()
    table = table.mask(random.random(table.shape) < 0.05)
    picks, covered, alone = naive.cover(table, 6)
    selection = rankmi.select(table, 6, "cover")
    assert selection.selected == picks
    assert selection.picks["covered"].tolist() == pytest.approx(covered)
    assert selection.scores.sort_index().tolist() == pytest.approx(alone)


def test_cover_reports_what_each_pick_represents(edges, document, run):
    call = ("select", edges / "selection/copies.csv", "-k", 3, "--method", "cover")
    result = document(*call)
    picks = result["picks"]
    assert [pick["name"] for pick in picks] == result["selected"]
    assert {picks[0]["name"], *picks[0]["stands_for"]} == {"mass", "length", "width", "height"}
    lines = run(*call, "--format", "table").stdout.splitlines()
    assert lines[3].split()[:3] == ["1", picks[0]["name"], f"{picks[0]['covered']:.0%}"]


def test_near_duplicates_are_picked_last(edges):
    selected = rankmi.select(edges / "selection/copies.csv", 7, "cover").selected
    assert {"gloss", "finish", "age"} < set(selected[:4]) and len(set(selected)) == 7


def test_cover_takes_any_width_and_more_picks_than_rows():
    table = np.random.default_rng(0).normal(size=(12, 20_001))
    selection = rankmi.select(table, 14, "cover")
    assert selection.k == 14 and selection.picks["covered"].iloc[-1] == pytest.approx(1)


def test_late_picks_in_a_wide_table_are_not_noise():
    random = np.random.default_rng(0)
    related = random.normal(size=(40, 4)) @ random.normal(size=(4, 300))
    table = np.c_[related + random.normal(size=(40, 300)), random.normal(size=(40, 300))]
    late = rankmi.select(table, 44, "cover").selected[40:]
    assert max(late) < 300


@pytest.mark.parametrize(("rows", "columns"), [(200, 30), (30, 30), (18, 30)])
def test_covered_is_the_share_that_least_squares_explains_among_duplicates(rows, columns):
    random = np.random.default_rng(0)
    table = random.normal(size=(rows, 1)) + 0.02 * random.normal(size=(rows, columns))
    table[:, -4:] = -table[:, :4]
    selection = rankmi.select(table, columns, "cover")
    ranks = pd.DataFrame(table).rank().to_numpy() - (rows + 1) / 2
    for k, covered in enumerate(selection.picks["covered"], 1):
        picked = ranks[:, selection.selected[:k]]
        fitted = picked @ np.linalg.lstsq(picked, ranks, rcond=1e-9)[0]
        assert covered == pytest.approx((fitted**2).sum() / (ranks**2).sum(), abs=1e-9)
