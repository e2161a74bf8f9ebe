"""The closed forms, against ranking the edited table anew."""

import numpy as np
import pandas as pd
import pytest

import rankmi
from rankmi.ranking.explanations.edited_column import EditedColumn


@pytest.mark.parametrize("rows", [12, 13])
@pytest.mark.parametrize("fill", ["none", "median", "worst"])
@pytest.mark.parametrize("scale", ["percentile", "minmax", "zscore", "none", "goalposts", "basis"])
def test_closed_forms_match_ranking_the_edited_table(scale, fill, rows, tmp_path):
    random = np.random.default_rng(rows)
    table = pd.DataFrame(random.uniform(1, 9, (rows, 2)).round(1), columns=["x", "y"])
    table.loc[3, "x"] = np.nan
    framework = pd.DataFrame({"name": ["x", "y"], "direction": [1 - 2 * (rows % 2), 1]})
    options = {"framework": framework, "fill": fill}
    if scale == "goalposts":
        framework["worst"] = ["p85" if rows % 2 else "p15", None]
    elif scale == "basis":
        rankmi.rank(table, **options).save(tmp_path / "basis.json")
        options = {"basis": tmp_path / "basis.json"}
    else:
        options["scale"] = scale
    tries = np.array([0.2, table["x"][5], 4.44, 30])
    column = EditedColumn(rankmi.rank(table, **options)._composite, column=0, row=0)
    for value, found in zip(
        tries, column.normalise(tries[:, None], np.arange(1, rows)), strict=True
    ):
        anew = rankmi.rank(table.assign(x=[value, *table["x"][1:]]), **options)._composite
        np.testing.assert_allclose(
            found, anew.formula.scorer.fill_missing(anew.normalised)[0], atol=1e-12
        )
