import numpy as np
import pytest

import rankmi

SERIAL = np.random.default_rng(0).permutation(120)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("ID", SERIAL),
        ("studentId", SERIAL * 7),
        ("store_id", SERIAL % 30),
        ("Postal code", 10_001 + SERIAL // 3 * 17),
        ("FIPS", 55_001 + 2 * SERIAL),
        ("学校代码", 10_001 + SERIAL),
        ("Year", 2020 + SERIAL % 3),
    ],
)
def test_identifiers_are_skipped_unless_named(related, name, values):
    table = related.assign(name=[f"n{i}" for i in range(120)], **{name: values})
    assert rankmi.rank(table).skipped[name] == "identifier"
    for options in ({"columns": ["a", name]}, {"lower_is_better": name}, {"weight": {name: 1}}):
        assert name in rankmi.rank(table, **options).weights
    assert name in rankmi.rmi_matrix(table) and name in rankmi.select(table, target="a").scores
    assert not np.isnan(rankmi.RankMISelector().fit(table).scores_[-1])


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Year built", 1900 + SERIAL),
        ("year", SERIAL % 4 + 1),
        ("lines of code", 1000 + 13 * SERIAL),
        ("building code", SERIAL % 5),
        ("has_id", SERIAL % 2),
        ("ID thefts", SERIAL),
        ("paid", SERIAL),
        ("id", SERIAL / 7),
    ],
)
def test_ordinary_indicators_are_never_lost(related, name, values):
    assert name in rankmi.rank(related.assign(**{name: values})).weights


def test_codes_with_leading_zeros_name_the_rows(related, write):
    path = write(related.assign(area=[f"{i * 97:05}" for i in SERIAL]).to_csv(index=False))
    for data in (path, rankmi.read_table(path)):
        ranking = rankmi.rank(data)
        assert ranking.skipped == {"area": "label"} and "00097" in set(ranking.to_frame()["id"])
    assert "area" in rankmi.rmi_matrix(path)


def test_stacked_years_keep_their_names(related):
    table = related.assign(
        school=[f"s{i % 30}" for i in range(120)], year=np.arange(120) // 30 + 2020
    )
    selection = rankmi.select(table)
    assert selection.skipped == {"school": "label", "year": "identifier"}
    assert "where={'year': 2023}" in selection.warnings[0]


@pytest.mark.parametrize(
    "options",
    [{"columns": ["a", "b", "same"]}, {"weight": {"same": 1}}, {"lower_is_better": "same"}],
)
def test_a_named_column_is_never_skipped_in_silence(related, options):
    with pytest.warns(rankmi.DataWarning, match="'same' is named, but it is skipped as constant"):
        assert rankmi.rank(related.assign(same=0), **options).table["rank"].notna().all()
