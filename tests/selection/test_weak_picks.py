"""The note on picks that have little to do with the other picks, or with the target."""

import re

import naive
import numpy as np
import pandas as pd
import pytest

import rankmi
from rankmi.core import correlation
from rankmi.selection import weak_picks


def find_named(selection):
    notes = [note for note in selection.warnings if note.startswith("The selected feature")]
    assert len(notes) <= 1
    return re.findall(r"'(\w+)'", "".join(notes))


def make_table(seed, n_rows):
    """Return twelve features that follow one factor, from closely to not at all."""
    random = np.random.default_rng(seed)
    loadings = np.linspace(1.2, 0, 12) ** 2 * random.choice([-1, 1], 12)
    values = random.normal(size=(n_rows, 1)) * loadings + random.normal(size=(n_rows, 12))
    values[random.random(values.shape) < 0.05] = np.nan
    return pd.DataFrame(values.round(1)).add_prefix("x")


@pytest.mark.parametrize("method", ["robust", "mean"])
@pytest.mark.parametrize("n_rows", [40, 150, 600])
def test_the_named_picks_match_the_naive_definition(n_rows, method):
    n_named = 0
    for seed in range(5):
        table = make_table(seed, n_rows)
        selection = rankmi.select(table, 8, method)
        signed = table[selection.selected] * selection.directions[selection.selected]
        assert find_named(selection) == naive.weak_picks(signed, 12)
        n_named += len(find_named(selection))
    assert 0 < n_named < 40


@pytest.mark.parametrize("method", ["robust", "mean"])
@pytest.mark.parametrize("k", [1, 3, 6, 9])
def test_with_a_target_the_picks_that_k_auto_leaves_out_are_named(k, method):
    for seed in range(8):
        table = make_table(seed, 60)
        passing = rankmi.select(table, "auto", method, "x3")
        selection = rankmi.select(table, k, method, "x3")
        assert find_named(selection) == [n for n in selection.selected if n not in passing.selected]
        assert find_named(passing) == []


def test_a_class_target_names_the_picks_that_k_auto_leaves_out(related):
    table = related.assign(a=pd.qcut(related["a"], 3, labels=False).map(dict(enumerate("vuw"))))
    passing = rankmi.select(table, "auto", target="a").selected
    selection = rankmi.select(table, 4, target="a")
    assert find_named(selection) == [n for n in selection.selected if n not in passing] != []


def test_the_note_is_one_plain_line(related):
    (note,) = rankmi.select(related.drop(columns="y").assign(z=related["y"]), 5).warnings
    assert re.fullmatch(
        "The selected feature '[xz]' has only a weak relation to the rest of the selection.", note
    )


def test_every_pick_from_noise_is_named():
    for seed in range(10):
        table = pd.DataFrame(np.random.default_rng(seed).normal(size=(100, 20)))
        assert len(find_named(rankmi.select(table))) >= 4


def test_named_directions_do_not_change_the_note(related):
    assert find_named(rankmi.select(related, 4, higher_is_better=list("abcd"))) == []


def test_the_note_needs_a_choice_of_several_picks_and_twenty_rows():
    noise = np.random.default_rng(0).normal(size=(20, 8))
    assert find_named(rankmi.select(noise, 2))
    assert not find_named(rankmi.select(noise[:19], 2))
    for options in ({"k": 1}, {"k": 8}, {"k": "all", "max_correlation": 0.2}):
        assert not find_named(rankmi.select(noise, **options))
    for method in ("mrmr", "cover"):
        assert not find_named(rankmi.select(noise, 3, method))


@pytest.mark.parametrize(("loading", "rows_sorted"), [(2.0, [500]), (0.55, [500, 3_000])])
def test_a_long_table_is_sorted_in_full_only_near_the_limit(loading, rows_sorted, monkeypatch):
    random = np.random.default_rng(0)
    values = random.normal(size=(3_000, 1)) * [loading, loading, loading, 0]
    table = pd.DataFrame(values + random.normal(size=values.shape)).add_prefix("x")
    seen = []

    def record(u, v):
        seen.append(u.shape[1])
        return correlation.spearman_by_row(u, v)

    monkeypatch.setattr(correlation, "_MAX_SAMPLE_ROWS", 500)
    monkeypatch.setattr(weak_picks, "spearman_by_row", record)
    selection = rankmi.select(table, 3)
    assert find_named(selection) == naive.weak_picks(table[selection.selected], 4)
    assert seen == rows_sorted
