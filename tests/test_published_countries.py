"""Downloads from several publishers combine as a join on their ISO codes does."""

import warnings

import pandas as pd
import pytest

import rankmi

MORTALITY = "Mortality rate, infant (per 1,000 live births)"
LIFE = "Life expectancy"
YEARS = [str(year) for year in range(2010, 2016)]
RENAMED = ["Korea, Rep.", "Iran, Islamic Rep.", "Turkey", "Egypt, Arab Rep.", "Venezuela, RB"]
FLAGS = ["--pivot", "Indicator Name", "--values", "201[0-5]", "--time", "Year"]
FLAGS += ["--where", "Year>=2010", "--where", "Year<=2015"]
FLAGS += ["--lower-is-better", "Mortality*", "--higher-is-better", LIFE]


@pytest.fixture(scope="module")
def folder(published_data):
    return published_data / "countries"


@pytest.fixture(scope="module")
def paths(folder):
    return [folder / "worldbank-infant-mortality.csv", folder / "owid-life-expectancy.csv"]


@pytest.fixture(scope="module")
def expected(paths):
    """The two indicators by name and year, from an outer join on the codes."""
    bank = pd.read_csv(paths[0], skiprows=4).rename(columns={"Country Code": "Code"})
    bank = bank.melt(["Country Name", "Code"], YEARS, "Year", MORTALITY).astype({"Year": int})
    owid = pd.read_csv(paths[1]).query("2010 <= Year <= 2015")
    owid["Code"] = owid["Code"].replace({"OWID_KOS": "XKX", "OWID_WRL": "WLD"})
    joined = bank.merge(owid.dropna(subset="Code"), how="outer", on=["Code", "Year"])
    joined["name"] = joined["Country Name"].fillna(joined["Entity"])
    return joined.set_index(["name", "Year"])[["Code", MORTALITY, LIFE]]


def test_the_joined_values_are_those_of_a_join_on_codes(paths, expected):
    options = {"pivot": "Indicator Name", "values": "201[0-5]", "time": "Year"}
    with warnings.catch_warnings(action="ignore"):
        found = rankmi.read_table(paths, where={"Year >=": 2010, "Year <=": 2015}, **options)
    found = found.set_index(["Country Name", "Year"])
    assert found.index.is_unique
    pd.testing.assert_frame_equal(
        found.loc[expected.index, [MORTALITY, LIFE]], expected[[MORTALITY, LIFE]], check_names=False
    )
    assert found.loc[RENAMED, [MORTALITY, LIFE]].notna().all(axis=None)


@pytest.fixture(scope="module")
def countries(folder, expected):
    """The rows of `expected` that have a value, apart from the World Bank's aggregates."""
    metadata = pd.read_csv(folder / "worldbank-metadata.csv")
    aggregates = metadata["Country Code"][metadata["Region"].isna()]
    rows = expected[~expected["Code"].isin(aggregates)]
    return rows[[MORTALITY, LIFE]].dropna(how="all")


def list_ranked(result):
    return [row for row in result["ranking"] if row["rank"] is not None]


def test_each_country_is_ranked_once_a_year_and_no_aggregate_is(paths, countries, document):
    ranked = list_ranked(document("rank", *paths, *FLAGS))
    assert sorted((row["id"], row["period"]) for row in ranked) == sorted(countries.index)
    assert {row["coverage"] for row in ranked if row["id"] in RENAMED} == {1}

    frame = countries.reset_index()
    directions = {"lower_is_better": MORTALITY, "higher_is_better": LIFE}
    with warnings.catch_warnings(action="ignore"):
        truth = rankmi.rank(frame, id="name", time="Year", **directions).to_frame()
    scores = {(row["id"], row["period"]): row["score"] for row in ranked}
    assert scores == pytest.approx(truth.set_index(["id", "period"])["score"].to_dict())


def test_latest_gives_one_row_for_each_country(paths, countries, document):
    ranked = list_ranked(document("rank", *paths, *FLAGS, "--latest"))
    assert sorted(row["id"] for row in ranked) == sorted(countries.index.unique("name"))


def test_two_years_of_a_report_with_different_columns_are_stacked(folder, document):
    paths = [folder / "happiness-2015.csv", folder / "happiness-2016.csv"]
    directions = ["--higher-is-better", "Family", "--higher-is-better", "Freedom"]
    ranked = list_ranked(document("rank", *paths, "--time", "file", *directions))
    for path in paths:
        labels = [row["id"] for row in ranked if row["period"] == path.stem]
        assert sorted(map(str.lower, labels)) == sorted(pd.read_csv(path)["Country"].str.lower())
