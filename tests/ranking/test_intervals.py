import numpy as np
import pytest

import rankmi
from rankmi.ranking.intervals import interval_ends


@pytest.mark.parametrize("draws", [1, 21, 101, 201])
def test_the_ends_are_the_5th_and_95th_percentiles(draws):
    ranks = np.random.default_rng(draws).integers(1, 1000, (draws, 50)).astype(float)
    low, high = interval_ends(ranks, draws, np.median(ranks, axis=0))
    np.testing.assert_allclose([low, high], np.quantile(ranks, [0.05, 0.95], axis=0))


def test_intervals_are_the_ranks_by_each_halfs_weights(related):
    percentiles, ranks = (related.rank() - 0.5) / len(related), []
    for draw in range(21):
        rows = np.random.default_rng([0, draw]).permutation(len(related))[:60]
        half = rankmi.rank(related.iloc[rows], higher_is_better="a")
        ranks.append((percentiles @ (half.weights * half.directions)).rank(ascending=False))
    table = rankmi.rank(related, intervals=21).table
    low, high = np.quantile(ranks, [0.05, 0.95], axis=0).round()
    assert list(table["rank_low"]) == list(np.minimum(low, table["rank"]))
    assert list(table["rank_high"]) == list(np.maximum(high, table["rank"]))


def test_no_interval_ends_past_the_ranked_rows(related):
    related.loc[:39, ["a", "b"]] = np.nan
    related.loc[40:49, ["c", "d"]] = np.nan
    table = rankmi.rank(related[list("abcd")], intervals=40).table
    assert table["rank_high"].max() <= table["rank"].count() < 120
