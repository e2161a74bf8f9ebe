"""A pivot of a table that has a column for each year."""

import numpy as np
import pandas as pd
import pytest

import rankmi

BANK = """Country,Indicator,2019,2020,2021
Arland,Income,10,20,40
Arland,Schooling,7,8,9
Borland,Income,20,25,
Borland,Schooling,8,9,8
Corland,Income,30,35,38
Corland,Schooling,5,6,7
"""
YEARS = {"pivot": "Indicator", "values": "20*", "time": "Year"}
BETTER = {"higher_is_better": ["Income", "Schooling"]}


def rename_periods(headers):
    return BANK.replace("2019,2020,2021", headers)


@pytest.mark.parametrize("seed", range(8))
def test_year_columns_give_the_table_that_pandas_gives(write, seed):
    rng = np.random.default_rng(seed)
    years = rng.permutation(np.arange(2010, 2016))[: rng.integers(1, 7)]
    index = pd.MultiIndex.from_product([list("abcdefg"), list("xyz")], names=["town", "Indicator"])
    wide = pd.DataFrame(rng.random((len(index), len(years))).round(4), index, years)
    wide = wide.mask(rng.random(wide.shape) < 0.3).sample(frac=0.9, random_state=seed)
    text = wide.to_csv(na_rep=".." if seed % 2 else "")

    found = rankmi.read_table(write(text), **YEARS).set_index(["town", "Year"])
    long = wide.reset_index().melt(["town", "Indicator"], var_name="Year").astype({"Year": int})
    expected = long.pivot(index=["town", "Year"], columns="Indicator", values="value")
    pd.testing.assert_frame_equal(
        found, expected.rename_axis(columns=None), check_like=True, check_index_type=False
    )


@pytest.mark.parametrize(
    "form", ["{0} [YR{0}]", "YR{0}", "X{0}", "Y{0}", "gdp_{0}", "{0}.0", "Year {0}"]
)
def test_a_decorated_header_is_its_year(noted, form):
    text = rename_periods(",".join(form.format(year) for year in (2019, 2020, 2021)))
    table, _ = noted(text, **YEARS | {"values": "*20*"}, where={"Year>=": 2020})
    assert table["Year"].tolist() == [2020, 2021] * 3
    assert table["Schooling"].tolist() == [8, 9, 9, 8, 6, 7]


@pytest.mark.parametrize(
    ("headers", "periods"),
    [
        ("2020Q1 [YR2020Q1],2019Q4 [YR2019Q4],2020Q2 [YR2020Q2]", ["2019Q4", "2020Q1", "2020Q2"]),
        ("2020M01,2019M12,2020M02", ["2019M12", "2020M01", "2020M02"]),
        ("2020-21,2019-20,2021-22", ["2019-20", "2020-21", "2021-22"]),
        ("Jan 2020,Dec 2019,Feb 2021", ["Dec 2019", "Jan 2020", "Feb 2021"]),
    ],
)
def test_other_periods_stay_text_and_are_ranked_in_time_order(write, headers, periods):
    ranking = rankmi.rank(write(rename_periods(headers)), **YEARS | {"values": "*20*"}, **BETTER)
    assert ranking.periods == periods


def test_periods_with_no_clear_order_take_the_order_option(write):
    path = write(rename_periods("t_mid,t_start,t_end"))
    options = YEARS | BETTER | {"values": "t_*"}
    with pytest.raises(rankmi.InputError, match="order of the periods"):
        rankmi.rank(path, **options)
    order = ["t_start", "t_mid", "t_end"]
    ranking = rankmi.rank(path, **options, order={"Year": order})
    assert ranking.periods == order


def test_a_column_that_two_patterns_match_is_one_period(noted):
    table, _ = noted(BANK, **YEARS | {"values": ["20*", "2020"]})
    assert sorted(table["Year"]) == [2019] * 3 + [2020] * 3 + [2021] * 3


def test_a_year_without_values_is_left_out(noted):
    text = BANK.replace("\n", ",\n").replace("2021,", "2021,2022")
    table, notes = noted(text, **YEARS)
    assert table["Year"].max() == 2021
    assert "1 period with no values: '2022'" in notes


def test_a_single_value_column_that_is_no_period_needs_the_column_of_periods(noted):
    with pytest.raises(rankmi.InputError, match="'Year'"):
        noted(rename_periods("a,b,value"), **YEARS | {"values": "value"})


def test_an_unreadable_cell_matters_only_in_a_year_that_is_used(noted):
    text = BANK + "".join(f"c{n},Income,{n},{n + 1},{n + 2}\n" for n in range(12))
    text = text.replace("Corland,Income,30", "Corland,Income,low")
    with pytest.raises(rankmi.InputError, match="line 6, column 'Income', 'low'"):
        noted(text, **YEARS)
    table, _ = noted(text, **YEARS, where={"Year": 2020})
    assert table["Income"].tolist()[:3] == [20, 25, 35]


def test_two_lines_conflict_only_if_they_fill_the_same_year(noted):
    table, _ = noted(BANK + "Borland,Income,,,27\n", **YEARS)
    assert table["Income"].tolist()[3:6] == [20, 25, 27]
    with pytest.raises(rankmi.InputError, match="Lines 4 and 8 both give a value"):
        noted(BANK + "Borland,Income,,26,\n", **YEARS)


def test_without_time_a_note_says_which_years_were_taken(noted):
    table, notes = noted(BANK, pivot="Indicator", values="20*")
    assert table["Income"].tolist() == [40, 25, 38]
    assert "a mix of 2 columns, from '2020' to '2021'" in notes
    assert "add time='Year'" in notes
    _, notes = noted(BANK, pivot="Indicator", values=["2019", "2020"])
    assert "All the values come from '2020'" in notes
    assert noted(BANK, pivot="Indicator", values="2020")[1] == ""


def test_explain_shows_the_values_of_the_earlier_year(write):
    ranking = rankmi.rank(write(BANK), **YEARS, **BETTER)
    table = ranking.explain("Arland", since=2019).attributes
    assert sorted(zip(table["value"], table["versus_value"], strict=True)) == [(9, 7), (40, 10)]
