"""A ranking of a table about countries equals the ranking of that table without its aggregates."""

import numpy as np
import pandas as pd
import pycountry
import pytest

import rankmi

ISO = {country.name: country.alpha_3 for country in list(pycountry.countries)[:30]}
AGGREGATES = {"World": "WLD", "Euro area": "EMU", "Pays pauvres": "HPC"}
UP = {"higher_is_better": ["a", "b"]}
FLAGS = ["--higher-is-better=a", "--higher-is-better=b"]
FRAMEWORK = pd.DataFrame({"name": ["a", "b"], "direction": ["higher", "higher"]})


def make_table(seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame((ISO | AGGREGATES).items(), columns=["country", "code"])
    table[["a", "b"]] = random.normal(size=(33, 2)) + random.normal(size=(33, 1))
    table["half"] = ["x", "y", "z"] * 11
    return table.sample(frac=1, random_state=seed).reset_index(drop=True)


@pytest.fixture
def table():
    return make_table()


def only_countries(table):
    return table[table["country"].isin(ISO)]


def get_scores(ranking):
    return {row["id"]: pytest.approx(row["score"]) for row in ranking.to_dict()["ranking"]}


def compute_scores(table):
    """Return the mean of each row's two percentiles, with pandas alone."""
    percentiles = (table[["a", "b"]].rank() - 0.5) / len(table)
    return dict(zip(table["country"], percentiles.mean(axis=1), strict=True))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("options", [UP, {"framework": FRAMEWORK}], ids=["named", "framework"])
def test_files_and_frames_lose_their_aggregates(write, seed, options):
    table = make_table(seed)
    spaced = table.assign(other=[[1]] * 33).astype({"country": "category", "code": "string"})
    for data in (table, spaced, write(table.to_csv(index=False))):
        with pytest.warns(rankmi.DataWarning, match="Left out 3 aggregates.*keep="):
            ranking = rankmi.rank(data, **options)
        assert get_scores(ranking) == compute_scores(only_countries(table))
        assert ranking.table.index.equals(only_countries(table).index)


@pytest.mark.parametrize("index", ["country", "code", ["country", "year"], ["year", "country"]])
def test_labels_may_be_in_the_index(table, index):
    table = table[table["code"] != "HPC"]
    if isinstance(index, list):
        table = pd.concat([table.assign(year=2020), table.assign(year=2021)])
    ranking = rankmi.rank(table.set_index(index)[["a", "b"]], **UP)
    assert ranking.table.index.equals(only_countries(table).set_index(index).index)


def test_names_beside_other_labels_count(table):
    table.insert(0, "number", range(100, 133))
    assert len(rankmi.rank(table, id="number", **UP).table) == 30


def test_a_column_that_says_where_a_firm_is_removes_nothing(table):
    firms = pd.concat([table, table], ignore_index=True)
    firms.insert(0, "firm", [f"firm {number}" for number in range(66)])
    assert len(rankmi.rank(firms, **UP).table) == 66


def test_a_short_table_and_other_commands_keep_every_row(table, write):
    short = table[table["country"].isin([*list(ISO)[:19], "World"])]
    assert len(rankmi.rank(short, **UP).table) == 20
    path = write(table.to_csv(index=False))
    assert len(rankmi.read_table(path)) == rankmi.select(path).rows == 33
    assert len(rankmi.rank(path, no_tidy=True, **UP).table) == 33


def test_a_file_is_judged_before_it_is_filtered(table, write):
    path = write(table.to_csv(index=False))
    for half, part in table.groupby("half"):
        ranking = rankmi.rank(path, where={"half": half}, **UP)
        assert get_scores(ranking) == compute_scores(only_countries(part))


def test_filters_may_name_aggregates(table, write):
    path = write(table.assign(half="World").to_csv(index=False))

    def rank_labels(**options):
        return set(get_scores(rankmi.rank(path, **UP, **options)))

    assert rank_labels(where_not={"country": "World"}, drop_rows=["Euro area"]) == set(ISO)
    assert rank_labels(where={"code": ["WLD", "ABW", "AFG"]}) == {"World", "Aruba", "Afghanistan"}
    assert rank_labels(where_not={"country": list(ISO)}) == set(AGGREGATES)
    assert rank_labels(where={"half": "World"}) == set(ISO)


@pytest.mark.parametrize("keep", [[], ["world"], ["WLD"]])
def test_codes_are_read_before_a_pivot(table, write, keep):
    long = table.melt(["country", "code"], ["a", "b"])
    path = write(long.to_csv(index=False))
    ranking = rankmi.rank(path, pivot="variable", values="value", keep=keep, **UP)
    is_ranked = table["country"].isin([*ISO, "World"] if keep else ISO)
    assert get_scores(ranking) == compute_scores(table[is_ranked])


def test_a_transposed_file(table, write):
    table = table[table["code"] != "HPC"]
    path = write(table.set_index("country")[["a", "b"]].T.to_csv(index_label="indicator"))
    ranking = rankmi.rank(path, transpose=True, drop_rows=list(ISO)[:15], **UP)
    assert set(get_scores(ranking)) == set(list(ISO)[15:])


def test_several_files(table, write):
    def save(*parts):
        return [write(part.to_csv(index=False), f"{n}.csv") for n, part in enumerate(parts)]

    expected = compute_scores(only_countries(table))
    # Neither of the stacked files has 20 countries.
    assert get_scores(rankmi.rank(save(table[:16], table[16:]), **UP)) == expected
    joined = save(table[["country", "a", "half"]], table[["country", "code", "b"]])
    assert get_scores(rankmi.rank(joined, **UP)) == expected
    for half, part in table.groupby("half"):
        ranking = rankmi.rank(joined, where={"half": half}, **UP)
        assert get_scores(ranking) == compute_scores(only_countries(part))


def test_a_basis_neither_stores_nor_scores_aggregates(table, tmp_path):
    rankmi.rank(table, **UP).save(tmp_path / "basis.json")
    ranking = rankmi.rank(table, basis=tmp_path / "basis.json")
    assert get_scores(ranking) == compute_scores(only_countries(table))


def test_a_target_of_values_loses_the_same_rows(table):
    target = table["a"] + table["b"]
    expected = get_scores(rankmi.rank(only_countries(table).assign(y=target), target="y", k="all"))
    for values in (target[::-1], target.to_numpy(), target.tolist()):
        assert get_scores(rankmi.rank(table, target=values, k="all")) == expected


def test_explaining_an_aggregate_says_why_it_has_no_rank(table, write, run, document):
    command = ["explain", write(table.to_csv(index=False)), *FLAGS]
    for rows in (["--row=world"], ["--row=Aruba", "--versus=World"]):
        message = " ".join(run(*command, *rows, status=1).stderr.split())
        assert "'World' has no rank, because it is an aggregate" in message
        assert message.endswith("add --keep World.")
        assert document(*command, *rows, "--keep", "World", "--format=json")["rows"] == 31


def test_the_report_and_the_audit_leave_them_out(table, page):
    assert rankmi.audit(table, framework=FRAMEWORK).rows == 30
    assert "The software left out 3 groups of countries" in page(table, **UP)


def test_the_note_hides_excluded_labels(table, write, run):
    result = run("rank", write(table.to_csv(index=False)), *FLAGS, "--exclude=co*")
    assert "Left out 3 aggregates" in result.stderr
    assert not any(text in result.output for text in [*AGGREGATES, *AGGREGATES.values()])


def test_the_world_bank_keeps_the_rows_that_have_a_region(published_data):
    folder = published_data / "countries"
    regions = pd.read_csv(folder / "worldbank-metadata.csv").set_index("Country Code")["Region"]
    gdp = pd.read_csv(folder / "worldbank-gdp.csv", skiprows=4)
    ranking = rankmi.rank(folder / "worldbank-gdp.csv", higher_is_better=["2019", "2020"])
    assert ranking.table.index.equals(gdp.index[gdp["Country Code"].map(regions).notna()])


def test_a_country_is_explained_under_another_name_with_its_own_earlier_values(published_data):
    folder = published_data / "countries"
    ranking = rankmi.rank(
        [folder / "worldbank-infant-mortality.csv", folder / "owid-life-expectancy.csv"],
        pivot="Indicator Name",
        values="201[0-5]",
        time="Year",
        where={"Year >=": 2010, "Year <=": 2015},
        lower_is_better="Mortality*",
        higher_is_better="Life expectancy",
    )
    explanation = ranking.explain("Venezuela", since=2010).to_dict()
    assert explanation["id"] == "Venezuela, RB"
    values = [(item["versus_value"], item["value"]) for item in explanation["attributes"]]
    assert values == [(14.7, 14.3), (73.0922, 73.0044)]  # These are the cells of the two files.


def test_a_country_is_found_by_its_code_or_another_name(table):
    ranking = rankmi.rank(table.replace("Armenia", "Republic of Armenia"), **UP)
    for name in ("Armenia", "ARM"):
        assert ranking.explain(name).to_dict()["id"] == "Republic of Armenia"
    with pytest.raises(rankmi.InputError, match="no row 'Peru'"):
        ranking.explain("Peru")
