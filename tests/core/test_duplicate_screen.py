"""The screen for near-duplicates loses none of them, and clears most other pairs."""

import numpy as np
import pandas as pd
import pytest

from rankmi.core.agreement import Agreements
from rankmi.core.duplicate_screen import DuplicateScreen
from rankmi.core.duplicates import NEAR_DUPLICATE_AGREEMENT
from rankmi.core.encoding import array_to_sortable, encode_ranks
from rankmi.core.engine.runners import SERIAL_RUNNER
from rankmi.core.ranked_data import RankedData

SHAPES = {
    "untied": lambda x: x,
    "five levels": lambda x: np.digitize(x, [-1.5, -0.5, 0.5, 1.5]),
    "mostly zero": lambda x: np.where(x > 1.3, x, 0),
    "rare flag": lambda x: x > 2,
    "rare values at both ends": lambda x: np.where(np.abs(x) > 2.1, x.round(), 0),
}


def encode(columns):
    columns = np.asarray(columns, float)
    return encode_ranks([array_to_sortable(column) for column in columns], columns.shape[1])


def make_damaged_copies(rng, n_rows, shape, n_features=18):
    """Return copies of one column, many of which agree about as much as near-duplicates must."""
    hidden = rng.normal(size=n_rows)
    columns = []
    for index in range(n_features):
        # Reversing some rows lowers Spearman's correlation most for a given loss of agreement.
        is_reversed = rng.random(n_rows) < rng.choice([0, 0.01, 0.04])
        noise = rng.choice([0, 0, 0.1]) * rng.normal(size=n_rows)
        values = rng.choice([-1.0, 1.0]) * shape(np.where(is_reversed, -hidden, hidden) + noise)
        missing = [
            np.zeros(n_rows, bool),
            rng.random(n_rows) < rng.choice([0.05, 0.5, 0.95]),
            hidden < rng.normal(),
            # The rows that remain lie in a narrow band, apart from a few extreme ones.
            (np.abs(hidden - 0.5) > 0.2) & (rng.random(n_rows) < 0.98),
        ]
        columns.append(np.where(missing[max(index % 6 - 2, 0)], np.nan, values))
    return np.array(columns)


def check_against_matrix(columns):
    """Assert that screening finds the matrix's near-duplicates, and return how many there are."""
    data = RankedData(encode(columns), None, 10, SERIAL_RUNNER)
    complete = Agreements(data)
    is_near = np.abs(complete.compute_matrix()[0]) > NEAR_DUPLICATE_AGREEMENT
    np.fill_diagonal(is_near, False)
    screen = DuplicateScreen(data.columns)
    screened = Agreements(data)
    for feature in range(len(columns)):
        assert set(np.flatnonzero(is_near[feature])) <= set(screen.find_suspects(feature))
        expected = complete.find_near_duplicates(feature)
        assert np.array_equal(screened.find_near_duplicates(feature), expected)
    return is_near.sum() // 2


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("n_rows", [80, 900, 3_000, 10_000])
def test_no_near_duplicate_is_lost(shape, n_rows):
    columns = make_damaged_copies(np.random.default_rng(n_rows), n_rows, SHAPES[shape])
    assert check_against_matrix(columns) > 0


@pytest.mark.parametrize("n_constant", [243, 900, 20_000])
def test_the_least_correlated_near_duplicates_that_a_search_found(n_constant):
    u = [0, 1, 1, 3, 3, 4, 4] + [2] * n_constant
    v = [4, 3, 3, 1, 3, 0, 0] + [2] * n_constant
    assert abs(pd.Series(u).rank().corr(pd.Series(v).rank())) < 0.72
    assert check_against_matrix([u, v]) == 1


def test_a_reversed_middle_does_not_hide_near_duplicates():
    """The shared rows are mostly in the middle of each column, and a few are at opposite ends."""
    middle = np.linspace(-1, 1, 300)
    padding = np.r_[np.linspace(-9, -2, 170), np.linspace(2, 9, 170)]
    gap = np.full(len(padding), np.nan)
    u = np.r_[middle, -10, -11, 10, padding, gap]
    v = np.r_[middle, 10, 11, -10, gap, padding]
    assert check_against_matrix([u, v]) == 1


@pytest.mark.parametrize("shape", SHAPES)
def test_the_bounds_hold_for_the_correlation_on_the_shared_rows(shape):
    columns = make_damaged_copies(np.random.default_rng(1), 400, SHAPES[shape])
    columns[::2] += np.random.default_rng(2).integers(2, size=columns[::2].shape)
    exact = pd.DataFrame(columns.T).corr("spearman").abs().fillna(0).to_numpy()
    screen = DuplicateScreen(encode(columns))
    is_complete = ~np.isnan(columns).any(axis=1)
    for feature in range(len(columns)):
        bounds, _ = screen._bound_correlations(feature)
        assert np.all(bounds >= exact[feature] - 1e-7)
        if is_complete[feature]:
            assert bounds[is_complete] == pytest.approx(exact[feature, is_complete])


@pytest.mark.parametrize("shape", ["untied", "five levels", "mostly zero"])
@pytest.mark.parametrize(("n_rows", "share_missing"), [(500, 0), (500, 0.02), (10_000, 0.2)])
def test_weakly_related_features_are_cleared(shape, n_rows, share_missing):
    rng = np.random.default_rng(0)
    columns = SHAPES[shape](0.3 * rng.normal(size=n_rows) + rng.normal(size=(20, n_rows)))
    columns[7] = -columns[0]
    columns = np.where(rng.random(columns.shape) < share_missing, np.nan, columns)
    assert DuplicateScreen(encode(columns)).find_suspects(0).tolist() == [7]
