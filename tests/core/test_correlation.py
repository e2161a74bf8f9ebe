"""Spearman's correlation from ranked columns, which are counted instead of sorted again."""

import numpy as np
import pandas as pd
import pytest

from rankmi.core.correlation import compute_p_values, correlate_with
from rankmi.core.encoding import array_to_sortable, encode_ranks
from rankmi.core.significance import spearman_p_value


@pytest.mark.parametrize("n_rows", [30, 30_000])
@pytest.mark.parametrize("share_missing", [0, 0.3])
def test_correlations_and_p_values_match_pandas(n_rows, share_missing):
    rng = np.random.default_rng(n_rows)
    reference = rng.normal(size=n_rows).round(1)
    noisy = 0.02 * reference + rng.normal(size=n_rows)
    table = pd.DataFrame({"untied": noisy, "rounded": -noisy.round(), "flag": noisy > 1})
    table["incomplete"] = np.where(reference > 0.5, np.nan, noisy.round(2))
    table["constant where shared"] = np.where(reference > 0, np.nan, 1)
    reference[rng.random(n_rows) < share_missing] = np.nan

    values = table.to_numpy(float).T
    columns = encode_ranks([array_to_sortable(column) for column in values], n_rows)
    expected = table.assign(y=reference).corr("spearman")["y"].fillna(0).to_numpy()[:-1]
    n_shared = np.count_nonzero(~np.isnan(values + reference), axis=1)
    assert correlate_with(columns, reference) == pytest.approx(expected, abs=1e-12)
    expected_p_values = list(map(spearman_p_value, expected, n_shared))
    assert compute_p_values(columns, reference) == pytest.approx(expected_p_values)
