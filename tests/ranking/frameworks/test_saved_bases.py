"""A basis gives its own rows their ranks again, with every scale, aggregate and denominator.

The bases in fixtures/v2-unrounded were saved by commit 32842fe, which did not round ratios. Each
line also holds the ranks and scores that it gave. They must never be regenerated.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rankmi

UNROUNDED = Path(__file__).parents[2] / "fixtures" / "v2-unrounded"
RECORDS = [json.loads(line) for line in (UNROUNDED / "bases.jsonl").read_text().splitlines()]
# A z-score can be negative, so it has no geometric mean.
RULES = [
    (scale, aggregate)
    for scale in ("percentile", "minmax", "zscore", "none")
    for aggregate in ("mean", "geometric")
    if (scale, aggregate) != ("zscore", "geometric")
]


def test_an_old_geometric_basis_with_a_denominator_gives_its_saved_scores(cases_folder):
    folder = cases_folder / "old-basis"
    table = rankmi.rank(folder / "t.csv", basis=folder / "old-geo.json").table
    saved = json.loads((folder / "old-geo.json").read_text())["scores"]
    assert sorted(table["score"], reverse=True) == pytest.approx(saved, abs=1e-15)
    assert list(table["rank"]) == list(table["basis_rank"]) == [4, 3, 2, 1, 4]


def test_a_ratio_just_within_an_old_basis_is_not_rounded_out_of_it(cases_folder):
    row = pd.DataFrame({"town": ["Oak"], "docs": [0.1], "pop": [0.3], "income": [20]})
    assert 0.1 / 0.3 > 1 / 3
    ranking = rankmi.rank(row, basis=cases_folder / "old-basis/old-geo.json")
    assert ranking.table["score"][0] == pytest.approx(0, abs=1e-7)


@pytest.mark.parametrize("record", RECORDS, ids=lambda record: record["name"])
def test_a_basis_of_unrounded_ratios_gives_its_recorded_ranks(record, write):
    basis = write(json.dumps(record["basis"]), "basis.json")
    table = rankmi.rank(UNROUNDED / "rows.csv", basis=basis, time="year").table
    assert list(table["rank"]) == record["ranks"]
    assert list(table["basis_rank"][8:]) == record["ranks"][8:]
    assert list(table["score"]) == pytest.approx(record["scores"], abs=1e-11)


@pytest.mark.parametrize("per", [None, "people"])
@pytest.mark.parametrize(("scale", "aggregate"), RULES)
def test_a_new_basis_gives_its_rows_their_scores_together_or_alone(tmp_path, scale, aggregate, per):
    rng = np.random.default_rng(0)
    people = rng.choice([1, 3, 6, 7], 12)
    doctors = (rng.choice([0.1, 0.7, 1 / 3], 12) * people).round(2)
    table = pd.DataFrame({"doctors": doctors, "people": people, "income": rng.uniform(10, 60, 12)})
    framework = pd.DataFrame({"name": ["doctors", "income"], "direction": 1, "per": [per, None]})
    ranking = rankmi.rank(table, framework=framework, scale=scale, aggregate=aggregate)
    ranking.save(basis := tmp_path / "basis.json")

    rescored = rankmi.rank(table, basis=basis)
    assert list(rescored.table["basis_rank"]) == list(ranking.table["rank"])
    assert list(rescored.table["score"]) == pytest.approx(list(ranking.table["score"]), abs=1e-14)
    alone = rankmi.rank(table[3:4], basis=basis).table
    assert list(alone["basis_rank"]) == [ranking.table["rank"][3]]


def test_an_old_basis_that_is_saved_again_keeps_its_scores(cases_folder, tmp_path):
    folder = cases_folder / "old-basis"
    ranking = rankmi.rank(folder / "t.csv", basis=folder / "old-geo.json")
    ranking.save(tmp_path / "again.json")
    assert rankmi.rank(folder / "t.csv", basis=tmp_path / "again.json").table.equals(ranking.table)
