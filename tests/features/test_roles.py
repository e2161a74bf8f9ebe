"""Each column gets its role: feature, label, target, identifier, or skipped for a reason."""

import answering
import numpy as np
import pandas as pd
import pytest

import rankmi

SHUFFLED = np.random.default_rng(0).permutation(120)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("ID", SHUFFLED),
        ("studentId", SHUFFLED * 7),
        ("store_id", SHUFFLED % 30),
        ("Postal code", 10_001 + SHUFFLED // 3 * 17),
        ("FIPS", 55_001 + 2 * SHUFFLED),
        ("学校代码", 10_001 + SHUFFLED),
        ("Year", 2020 + SHUFFLED % 3),
    ],
)
def test_identifiers_are_skipped_unless_named(related, name, values):
    table = related.assign(name=[f"n{i}" for i in range(120)], **{name: values})
    assert answering.rank(table).skipped[name] == "identifier"
    for options in ({"columns": ["a", name]}, {"lower_is_better": name}, {"weight": {name: 1}}):
        assert name in answering.rank(table, **options).weights
    assert name in rankmi.rmi_matrix(table) and name in rankmi.select(table, keep=name).scores
    assert rankmi.select(table, target="a").skipped[name] == "identifier"
    assert not np.isnan(rankmi.RankMISelector().fit(table).scores_[-1])


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Year built", 1900 + SHUFFLED),
        ("year", SHUFFLED % 4 + 1),
        ("lines of code", 1000 + 13 * SHUFFLED),
        ("building code", SHUFFLED % 5),
        ("has_id", SHUFFLED % 2),
        ("ID thefts", SHUFFLED),
        ("paid", SHUFFLED),
        ("id", SHUFFLED / 7),
    ],
)
def test_features_that_resemble_identifiers_are_kept(related, name, values):
    assert name in rankmi.select(related.assign(**{name: values})).scores


def test_codes_with_leading_zeros_label_the_rows(related, write):
    path = write(related.assign(area=[f"{i * 97:05}" for i in SHUFFLED]).to_csv(index=False))
    for data in (path, rankmi.read_table(path)):
        ranking = answering.rank(data)
        assert ranking.skipped["area"] == "label" and "00097" in set(ranking.to_frame()["id"])
    assert "area" in rankmi.rmi_matrix(path)


def test_a_table_of_several_years_keeps_its_label_and_skips_the_year(related):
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
def test_skipping_a_named_column_gives_a_warning(related, options):
    with pytest.warns(rankmi.DataWarning, match="You named 'same', but it is skipped as constant"):
        assert answering.rank(related.assign(same=0), **options).table["rank"].notna().all()


@pytest.mark.parametrize(
    ("name", "values", "is_skipped"),
    [
        ("rownames", np.arange(120)[::-1] * 3, True),
        *[(name, np.arange(120) + 1, True) for name in ("No.", "#", "Obs", "index")],
        ("row", np.arange(120), True),
        ("index", np.arange(120) + 2, False),
        ("index", np.arange(120)[::-1], False),
        ("rownames", np.arange(120) / 2, False),
        ("bid", np.arange(120) * 7, False),
    ],
)
def test_row_numbers_and_exported_row_names_are_skipped_as_identifiers(
    related, name, values, is_skipped
):
    skipped = rankmi.select(related.assign(**{name: values})).skipped
    assert skipped == ({name: "identifier"} if is_skipped else {})


def test_each_skipped_column_has_its_reason(related):
    table = related.assign(
        kind="big", name=[f"n{i}" for i in range(120)], same=1, blank=np.nan,
        when=pd.date_range("2020", periods=120), rare=related["a"].iloc[:5],
    )  # fmt: skip
    before = table.copy()
    selection = rankmi.select(table, target="d", exclude="y")
    assert selection.skipped == {
        "d": "target", "y": "excluded", "kind": "text", "name": "label", "same": "constant",
        "blank": "empty", "when": "date", "rare": "sparse",
    }  # fmt: skip
    pd.testing.assert_frame_equal(table, before)


def test_repeated_headers_are_all_kept(related):
    with pytest.warns(rankmi.DataWarning, match="Repeated"):
        selection = rankmi.select(related.set_axis(["a", "a", "a (2)", "a", "x", "y"], axis=1))
    assert set(selection.scores.index) == {"a", "a (2)", "a (3)", "a (4)", "x", "y"}


def test_an_exact_column_name_is_not_read_as_a_glob(related):
    table = related.set_axis(["a*", "ab", "ac", "d", "x", "y"], axis=1)
    assert rankmi.select(table, exclude="a*").skipped == {"a*": "excluded"}
    assert set(rankmi.select(table, columns="a?").selected) == {"a*", "ab", "ac"}


@pytest.mark.parametrize(
    ("name", "transform", "is_rank"),
    [
        ("World rank", lambda ranks: ranks, True),
        ("Platz", lambda ranks: ranks + 0.5, True),
        ("World rank", lambda ranks: ranks + 2, False),
        ("World rank", lambda ranks: ranks - 1, False),
        ("World rank", lambda ranks: ranks + 0.3, False),
        ("World rank", lambda ranks: ranks // 25 + 1, False),
        ("rank points", lambda ranks: ranks, False),
        ("seats", lambda ranks: ranks, False),
    ],
)
def test_a_rank_column_is_skipped_only_if_its_name_and_values_fit(
    related, name, transform, is_rank
):
    table = related.assign(**{name: transform(related["a"].rank())})
    selection = rankmi.select(table)
    assert (selection.skipped.get(name) == "published") == is_rank
    assert selection.orientation.reason == "none"


def test_ranks_written_as_text_can_be_an_anchor_only_if_all_can_be_parsed(related):
    ranks = [f"{n:.0f}+" for n in related["a"].rank()]
    table = related.assign(name=[f"n{i}" for i in range(120)], rank=ranks)
    assert rankmi.select(table, exclude="rank", lower_is_better="rank").directions["a"] == -1
    table.loc[0, "rank"] = "Reporter"
    with pytest.raises(rankmi.InputError, match="'rank' cannot be used here"):
        rankmi.select(table, exclude="rank", lower_is_better="rank")
    with pytest.raises(rankmi.InputError, match="ranks or scores, but it holds 'Reporter'"):
        rankmi.rank(table, compare="rank", higher_is_better="a")


def test_a_time_column_is_a_period_only_in_coinr_tables(related):
    table = related.assign(Time=2020 + SHUFFLED % 3)
    assert "Time" not in rankmi.select(table).skipped
    assert rankmi.select(table.assign(uName="n")).skipped["Time"] == "identifier"


def test_the_label_is_the_first_text_column_that_identifies_the_rows(related):
    table = related.assign(
        nothing=None,
        kind=["u", "v", "w"] * 40,
        mixed=[f"{n}" if n % 2 else f"m{n}" for n in range(120)],
        tags=[[n] for n in range(120)],
        name=[f"n{i}" for i in range(120)],
    )
    assert rankmi.select(table).skipped == {
        "nothing": "empty", "kind": "text", "mixed": "text", "tags": "text", "name": "label"
    }  # fmt: skip
    assert rankmi.select(table, id="kind").skipped["name"] == "text"


def test_text_that_repeats_within_a_year_is_not_the_label(related):
    table = related.assign(kind=["u", "v"] * 60, year=np.arange(120) // 30 + 2020)
    assert rankmi.select(table).skipped == {"kind": "text", "year": "identifier"}


def test_a_target_series_is_matched_by_its_index(related):
    by_name = rankmi.select(related, target="a")
    assert rankmi.select(related, target=related["a"][::-1]).scores.equals(by_name.scores)
    renumbered = related["a"].set_axis(related.index + 500).rename(None)
    for external in (renumbered, renumbered.tolist()):
        by_position = rankmi.select(related.drop(columns="a"), target=external)
        assert by_position.scores.equals(by_name.scores)
    assert "a" in rankmi.select(related, target=related["b"].rename("a")).scores
    for wrong in (related["a"][:5], related[["a", "b"]].to_numpy()):
        with pytest.raises(rankmi.InputError, match="one value for each of the 120 rows"):
            rankmi.select(related, target=wrong)
