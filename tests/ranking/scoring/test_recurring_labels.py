"""A file that lists the same labels in several periods is not ranked as one period."""

import numpy as np
import pandas as pd
import pytest

import rankmi

TOWNS = ["Ash", "Birch", "Cedar", "Dale", "Elm", "Fir", "Glen", "Holt"]
FRAMEWORK = pd.DataFrame({"name": ["a", "b"], "direction": 1})


@pytest.fixture
def rank_file(write):
    """Rank a file that has these leading columns, and two indicators."""

    def rank(columns, **options):
        table = pd.DataFrame(columns)
        table[["a", "b"]] = np.random.default_rng(0).uniform(10, 60, (len(table), 2)).round(1)
        return rankmi.rank(write(table.to_csv(index=False)), framework=FRAMEWORK, **options)

    return rank


def test_years_under_section_headings_stop_the_run(cases_folder, run, document):
    directions = [f"--higher-is-better={name}" for name in "abc"]
    arguments = ["rank", cases_folder / "rows/year-sections.csv", *directions]
    error = run(*arguments, status=1).stderr
    assert "'town' recur in 2 sections" in error
    assert "--cells" in error and "--keep town" in error
    assert document(*arguments, "--keep", "town")["rows"] == 16
    assert document(*arguments, "--cells", "A1:D10")["rows"] == 8


@pytest.mark.parametrize(
    ("labels", "n_sections"),
    [(TOWNS + TOWNS[::-1], 2), (TOWNS + TOWNS[1:] + TOWNS, 3), (TOWNS[:3] * 10, 10)],
)
def test_sections_may_differ_in_their_order_and_their_labels(rank_file, labels, n_sections):
    with pytest.raises(rankmi.InputError, match=f"recur in {n_sections} sections"):
        rank_file({"town": labels})
    assert len(rank_file({"town": labels}, keep="town").table) == len(labels)


def test_a_column_named_like_a_period_stops_the_run_and_each_remedy_works(rank_file):
    columns = {"town": np.repeat(TOWNS, 2), "Survey wave": ["Wave 1", "Wave 2"] * 8}
    with pytest.raises(rankmi.InputError) as error:
        rank_file(columns)
    for advice in ("time='Survey wave', id='town'", "{'Survey wave': 'Wave 2'}", "keep='town'"):
        assert advice in str(error.value)
    assert rank_file(columns, time="Survey wave", id="town").table["rank"].max() == 8
    assert len(rank_file(columns, where={"Survey wave": "Wave 2"}).table) == 8
    assert rank_file(columns, keep="town").table["rank"].max() == 16


def test_the_advice_to_pool_does_not_make_a_numeric_code_an_indicator(rank_file):
    columns = {"id": np.repeat(np.arange(1, 31), 3), "wave": [1, 2, 3] * 30}
    with pytest.raises(rankmi.InputError, match=r"add keep='id', id='id'\."):
        rank_file(columns)
    assert rank_file(columns, keep="id", id="id").skipped["id"] == "label"


@pytest.mark.parametrize(
    "columns",
    [
        {"species": np.repeat(TOWNS, 5)},
        {"species": np.random.default_rng(0).choice(TOWNS, 40)},
        {"dose": np.arange(30) / 7, "arm": ["placebo", "drug", "diet"] * 10},
        {"variety": TOWNS * 3, "block": np.repeat([1, 2, 3], 8)},
        {"town": TOWNS + TOWNS[:1]},
    ],
    ids=["sorted", "scattered", "cyclic", "blocks", "one namesake"],
)
def test_a_category_or_a_namesake_is_not_taken_for_periods(rank_file, columns):
    assert rank_file(columns).table["rank"].notna().all()
