"""Countries are known by their names and codes, and aggregates are told apart from them."""

import numpy as np
import pandas as pd
import pycountry
import pytest

from rankmi.heuristics.aggregates import is_known_aggregate
from rankmi.heuristics.countries import find_country_code, identify_countries, is_aggregate
from rankmi.heuristics.country_names import OTHER_NAMES

ISO = {country.name: country.alpha_3 for country in pycountry.countries}
NAMES = list(ISO)[:25]


def test_every_listed_name_gives_its_own_code_in_any_case_and_word_order():
    random = np.random.default_rng(0)
    names = ISO | {name: code for code, others in OTHER_NAMES.items() for name in others}
    for country in pycountry.countries:
        names[getattr(country, "official_name", country.name)] = country.alpha_3
    for name, code in names.items():
        assert find_country_code(name) == code, name
        assert find_country_code(" ".join(random.permutation(name.upper().split()))) == code, name
        assert not is_aggregate(name, code), name


@pytest.mark.parametrize(
    ("label", "code"),
    [
        ("Korea, Rep.", "KOR"),
        ("Korea, Dem. People\u2019s Rep.", "PRK"),
        ("Congo, Rep.", "COG"),
        ("Congo, Dem. Rep.", "COD"),
        ("Cote d'Ivoire", "CIV"),
        ("St. Kitts & Nevis", "KNA"),
        ("Hong Kong S.A.R. of China", "HKG"),
        ("U.S.A.", "USA"),
        ("Czech Republic", "CZE"),
        ("NAM", "NAM"),
        *((label, None) for label in ["North Cyprus", "Somaliland Region", "Virgin Islands"]),
        *((label, None) for label in ["Scotland", "CA", "Can", "the", "", "South Georgia"]),
    ],
)
def test_spellings(label, code):
    assert find_country_code(label) == code


def test_a_table_needs_twenty_countries_and_a_majority():
    towns = [f"town {number}" for number in range(20)]
    assert identify_countries(NAMES[:19] * 3 + ["World"]) is None
    assert identify_countries(NAMES[:20] + towns) is None
    assert list(identify_countries(NAMES[:20] + towns[:19] + [""]).codes) == NAMES[:20]


def test_aggregates_are_told_from_places():
    aggregates = ["World", "Africa (WHO)", "Nordic countries", "No income group available"]
    aggregates += ["European Union - 27 countries (from 2020)", "EU27_2020", "OECD - Total"]
    places = ["Kosovo", "Scotland", "Somaliland Region", "South Africa", "Antarctica", "USSR"]
    assert identify_countries(NAMES + aggregates + places).aggregates == set(aggregates)


def test_the_word_income_marks_an_aggregate_only_among_countries():
    assert not is_known_aggregate("Total income")


def test_codes_identify_names_in_another_language():
    labels = [f"pays {number}" for number in range(25)]
    codes = [ISO[name] for name in NAMES]
    found = identify_countries([*labels, "Monde"], [*codes, "WLD"])
    assert found.codes == dict(zip(labels, codes, strict=True))
    assert found.aggregates == {"Monde"}
    cities = [f"city {number}" for number in range(50)]
    assert identify_countries(cities, codes * 2) is None


def test_a_name_wins_over_a_code_unless_two_countries_share_it():
    codes = [ISO[name] for name in NAMES[:20]]
    found = identify_countries([*NAMES[:20], "Bahrain", "Congo"], [*codes, "BRN", "COD"])
    assert (found.codes["Bahrain"], found.codes["Congo"]) == ("BHR", "COD")


@pytest.mark.parametrize(
    ("name", "n_titles"),
    [("worldbank-gdp", 4), ("worldbank-infant-mortality", 4), ("owid-life-expectancy", 0)],
)
def test_names_alone_give_the_codes_that_the_publishers_give(published_data, name, n_titles):
    path = published_data / "countries" / f"{name}.csv"
    table = pd.read_csv(path, skiprows=n_titles, keep_default_na=False)
    published = dict(zip(table.iloc[:, 0], table.iloc[:, 1], strict=True))
    expected = {label: code for label, code in published.items() if code in ISO.values()}
    assert identify_countries(list(published)).codes == expected | {"Kosovo": "XKX"}
