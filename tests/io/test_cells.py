"""Whether a cell is read as a number, an ordered level, a missing value or text."""

import re
import shlex

import pandas as pd
import pytest
from small_tables import FIRMS

import rankmi
from rankmi import messages


def build_csv(**columns):
    """Return the text of a CSV file with these columns, after a column of labels."""
    return pd.DataFrame(columns).rename(index="r{}".format).to_csv(index_label="name")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["Low 1", "2", "3", "High 4"], [1, 2, 3, 4]),
        (["1", "Mid 2", "3", "Mid 2"], None),
        (["Low 1", "1", "3", "High 4"], None),
        (["2k", "3M", "500", "1k"], [2e3, 3e6, 500, 1e3]),
        (["2 k", "3 M", "1 k", "4 M"], [2e3, 3e6, 1e3, 4e6]),
        (["300 K", "280 K", "310 K", "290 K"], [300, 280, 310, 290]),
        (["$5", "7", "9", "2"], [5, 7, 9, 2]),
        (["$5", "€7", "9", "2"], None),
        (["5 kg", "7 kg", "$9", "$2"], None),
        (["5 e", "7", "9 p", "2"], [5, 7, 9, 2]),
    ],
)
def test_numbers_with_units_suffixes_or_labels_are_read_only_if_consistent(noted, cells, expected):
    column = noted(build_csv(x=cells, y=[3, 1, 4, 1]))[0]["x"]
    assert column.tolist() == (expected or cells)


def test_a_letter_after_every_number_is_a_unit_and_not_a_flag(noted):
    assert noted(build_csv(x=["5 b", "7 b", "9 b"]))[1] == ""


def test_the_files_decimal_comma_settles_an_ambiguous_column_of_small_numbers_only(noted):
    assert noted("n;x;y\na;1,5;1,144\nb;2,5;3\nc;0,5;2\n")[0]["y"].tolist() == [1.144, 3, 2]
    with pytest.raises(rankmi.InputError, match="'1,144' may hold a decimal mark"):
        noted("n;x;y\na;1,5;1,144\nb;2,5;915\nc;0,5;200\n")


def test_large_numbers_are_dates_only_if_they_read_as_yyyymmdd(write):
    path = write(build_csv(x=[10101, 20202, 30101], y=[20200101, 20210315, 20191231], z=[1, 3, 2]))
    assert rankmi.select(path).skipped == {"name": "label", "y": "date"}


def test_the_error_counts_every_unreadable_cell_and_stays_short(noted):
    cells = [*map(str, range(60)), "x", "y", "x"]
    with pytest.raises(rankmi.InputError) as caught:
        noted(build_csv(a=cells))
    message = str(caught.value)
    assert "'x' is not a number like the rest (also 'y' in line 63, 1 more). Fix" in message
    with pytest.raises(rankmi.InputError, match="^.{0,200} and 20 more.{0,150}$"):
        noted(build_csv(**{f"c{n}": cells for n in range(27)}))


def test_an_order_needs_an_existing_column_and_two_distinct_levels(noted):
    text = build_csv(q=["lo", "hi", "lo"], x=[1, 5, 3])
    with pytest.raises(rankmi.InputError, match="no column 'z\\*'"):
        noted(text, order={"z*": ["lo", "hi"]})
    assert noted(text, order={"q": ["lo", "mid", "hi"]})[0]["q"].cat.codes.tolist() == [0, 2, 0]
    for levels in (["lo"], ["lo", "hi", "LO"]):
        with pytest.raises(rankmi.InputError, match="distinct|twice|two"):
            noted(text, order={"q": levels})


@pytest.mark.parametrize("cell", ["Over15", "Above 9", "9 or more", "see note 3", "Type18"])
def test_text_that_only_contains_a_number_is_not_read_as_one(write, cell):
    lines = [f"r{row},{row % 8 + 1},{row}" for row in range(19)] + [f"last,{cell},3"]
    with pytest.raises(rankmi.InputError, match=f"line 21, column 'visits', '{cell}' is not"):
        rankmi.read_table(write("\n".join(["name,visits,spend", *lines])))


def test_names_that_end_in_numbers_are_not_an_answer_scale(write):
    table = rankmi.read_table(write("phone,a,b\nPixel 8,1,2\nNord 3,4,5\nXperia 10,6,1\n"))
    assert table["phone"].tolist() == ["Pixel 8", "Nord 3", "Xperia 10"]


def test_an_ordered_level_may_contain_a_comma(write, document):
    path = write(FIRMS.assign(c=["No", "Yes, often"] * 3 + ["No"]).to_csv(index=False))
    result = document("select", path, "--order", 'c=No, "Yes, often"')
    assert result["provenance"]["options"]["order"] == {"c": ["No", "Yes, often"]}
    assert (
        messages.to_shell_arguments("order", {"c": ["No", "Yes, often"]})[1] == 'c=No,"Yes, often"'
    )


@pytest.mark.parametrize(("name", "word"), [("suppressed", "s"), ("glued-number", "Over15")])
def test_the_na_values_hint_works_when_pasted(reading, run, document, name, word):
    stderr = run("select", reading / f"{name}.csv", status=1).stderr
    advice = shlex.split(re.search("missing with (.*), or drop", stderr)[1])
    assert advice[1].endswith(f"={word}") and "--order" not in stderr
    assert len(document("select", reading / f"{name}.csv", *advice)["attributes"]) == 3


def test_quoted_numbers_may_have_thousands_separators(read):
    assert read('n,x\na,"900"\nb,"1,037"\n')["x"].tolist() == [900, 1037]


@pytest.mark.parametrize("sep", ",;")
def test_comma_separated_answers_do_not_establish_a_decimal_comma(read, sep):
    with pytest.raises(rankmi.InputError, match="'1,144'.*decimal="):
        read('n|rent|tools\na|915|"2,3"\nb|"1,144"|1\nc|233|"1,2"\n'.replace("|", sep))


def test_an_accounting_dash_is_read_as_zero(read):
    table = read('n,x,y\na," $ -   ",1\nb," $ 3.00 ",2\nc,$-,3\n')
    assert table["x"].tolist() == [0, 3, 0]


def test_a_kept_column_with_an_unclear_decimal_mark_still_stops(write):
    path = write("a\tb\n2.787\t1\n98\t2\n1.250\t3\n7\t4\n", "table.tsv")
    with pytest.raises(rankmi.InputError, match="may hold a decimal mark"):
        rankmi.read_table(path, keep="a")
