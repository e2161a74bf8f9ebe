"""The closed forms for an edited cell, checked by ranking the edited table from scratch."""

import numpy as np
import pandas as pd
import pytest

import rankmi
from rankmi.ranking.explanations.edited_column import EditedColumn


@pytest.mark.parametrize("n_rows", [12, 13])
@pytest.mark.parametrize("fill", ["none", "median", "worst"])
@pytest.mark.parametrize("scale", ["percentile", "minmax", "zscore", "none", "goalposts", "basis"])
def test_closed_forms_match_ranking_the_edited_table(scale, fill, n_rows, tmp_path):
    rng = np.random.default_rng(n_rows)
    table = pd.DataFrame(rng.uniform(1, 9, (n_rows, 2)).round(1), columns=["x", "y"])
    table.loc[3, "x"] = np.nan
    framework = pd.DataFrame({"name": ["x", "y"], "direction": [1 - 2 * (n_rows % 2), 1]})
    options = {"framework": framework, "fill": fill}
    if scale == "goalposts":
        framework["worst"] = ["p85" if n_rows % 2 else "p15", None]
    elif scale == "basis":
        rankmi.rank(table, **options).save(tmp_path / "basis.json")
        options = {"basis": tmp_path / "basis.json"}
    else:
        options["scale"] = scale
    candidates = np.array([0.2, table["x"][5], 4.44, 30])
    column = EditedColumn(rankmi.rank(table, **options)._data, column=0, row=0)
    closed_forms = column.normalise(candidates[:, None], np.arange(1, n_rows))
    for value, actual in zip(candidates, closed_forms, strict=True):
        edited = rankmi.rank(table.assign(x=[value, *table["x"][1:]]), **options)._data
        expected = edited.formula.scorer.fill_missing(edited.normalised)[0]
        np.testing.assert_allclose(actual, expected, atol=1e-12)
