"""Values in other units than a basis or its goalposts stop the run, unless the column is kept."""

import numpy as np
import pandas as pd
import pytest

import rankmi
from rankmi.heuristics.units import lies_far_from_mean

# The values of "x" run from 10 to 30, with a mean of 20 and a standard deviation of 10.
SAVED = pd.DataFrame({"x": [10.0, 20, 30], "y": [1.0, 3, 2]})
FRAMEWORK = pd.DataFrame({"name": ["x", "y"], "direction": 1})


@pytest.fixture
def folder(cases_folder):
    return cases_folder / "frameworks"


@pytest.mark.parametrize("scale", ["percentile", "minmax", "zscore"])
def test_income_in_thousands_stops_at_a_basis_unless_it_is_kept(folder, tmp_path, run, scale):
    basis = tmp_path / "basis.json"
    options = ["--framework", folder / "fw-na.csv", "--scale", scale, "--save", basis]
    run("rank", folder / "towns.csv", *options)
    arguments = ["rank", folder / "towns-other-units.csv", "--basis", basis]
    result = run(*arguments, status=1)
    assert "'income' run from 42000 to 64700" in result.stderr and not result.stdout
    assert "--keep income" in result.stderr
    run(*arguments, "--keep", "jobs", status=1)
    run(*arguments, "--keep", "income")


@pytest.mark.parametrize(
    ("scale", "values", "stops"),
    [
        *[
            (scale, values, stops)
            for scale in ("percentile", "minmax")
            for values, stops in [
                ([40.1] * 5, True),
                ([-0.1] * 5, True),
                ([40.0] + [99] * 4, False),
                ([99] * 4 + [np.nan], False),
                ([99] * 5 + [-99], False),
            ]
        ],
        ("percentile", [31] * 6 + [20] * 4, True),
        ("percentile", [31] * 5 + [20] * 5, False),
        ("percentile", [31] * 9, False),
        ("minmax", [31] * 10, False),
        ("zscore", [50.1] * 5, True),
        ("zscore", [-10.1] * 5, True),
        ("zscore", [50.0] + [99] * 4, False),
        ("zscore", [99] * 4, False),
        ("none", [9999] * 5, False),
    ],
)
def test_each_scale_stops_at_its_documented_limit(tmp_path, scale, values, stops):
    rankmi.rank(SAVED, framework=FRAMEWORK, scale=scale).save(basis := tmp_path / "basis.json")
    rows = pd.DataFrame({"x": values, "y": 2.0})
    if stops:
        with pytest.raises(rankmi.InputError, match="'x'.*other units.*keep='x'"):
            rankmi.rank(rows, basis=basis)
    ranking = rankmi.rank(rows, basis=basis, **({"keep": "x"} if stops else {}))
    assert ranking.table["rank"].notna().all()


def test_a_denominator_in_other_units_is_noticed_after_a_transform(folder, tmp_path):
    table = pd.read_csv(folder / "towns.csv")
    framework = pd.DataFrame(
        {"name": ["crime"], "direction": -1, "per": "jobs", "transform": "log"}
    )
    rankmi.rank(table, framework=framework, scale="minmax").save(basis := tmp_path / "basis.json")
    changed = table.assign(jobs=table["jobs"] / 100)
    with pytest.raises(rankmi.InputError, match="'crime' per 'jobs'"):
        rankmi.rank(changed, basis=basis)
    assert rankmi.rank(changed, basis=basis, keep="jobs").table["score"].max() < 0


def test_goalposts_that_clip_every_value_stop_the_run(folder, run, document):
    arguments = ["rank", folder / "towns.csv", "--framework", folder / "fw-goal.csv"]
    error = run(*arguments, status=1).stderr
    assert "goalposts are 0 and 1" in error and "--keep income" in error
    assert "--keep jobs" in run(*arguments, "--keep", "income", status=1).stderr
    run(*arguments, "--keep", "income", "--keep", "jobs")


def test_goalposts_are_checked_in_a_basis_but_not_for_an_indicator_without_weight(folder, tmp_path):
    framework = pd.DataFrame(
        {"name": ["income", "jobs"], "worst": 0, "best": [100, 1], "weight": [1, 0]}
    )
    rankmi.rank(folder / "towns.csv", framework=framework).save(basis := tmp_path / "basis.json")
    with pytest.raises(rankmi.InputError, match="goalposts are 0 and 100.*save a new basis"):
        rankmi.rank(folder / "towns-other-units.csv", basis=basis)


def test_a_constant_column_gives_no_measure_of_distance():
    assert lies_far_from_mean([9] * 5, mean=1, standard_deviation=1)
    assert not lies_far_from_mean([9] * 5, mean=1, standard_deviation=0)
