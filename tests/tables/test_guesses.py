"""Each of the reader's guesses, just where it applies and just where it does not."""

import openpyxl
import pandas as pd
import pytest

import rankmi
from rankmi.tables import reshape

HEADER = "tree,age,girth\n"
BODY = "Ash,4,2.5\nElm,1,7.25\nFir,9,1.5\nOak,3,3.5\nYew,6,0.5\n"
TREES = ["Ash", "Elm", "Fir", "Oak", "Yew"]
BY_COUNTRY = "country,indicator,value\n" + "".join(
    f"c{row},i{column},{row * column % 7}\n" for row in range(6) for column in range(4)
)


@pytest.fixture
def read(write, recwarn):
    """The table, and all that was said of it."""

    def table_and_notes(content, **options):
        recwarn.clear()
        table = rankmi.read_table(write(content), **options)
        return table, " ".join(str(warning.message) for warning in recwarn)

    return table_and_notes


def with_columns(**columns):
    return pd.DataFrame(columns).rename(index="r{}".format).to_csv(index_label="name")


def beside(header, cells):
    lines = zip((HEADER + BODY).splitlines(), [header, *cells], strict=True)
    return "".join(f"{left},{right}\n" for left, right in lines)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("0,1,2\n5,7,6\n8,2,9\n", ["0", "1", "2"]),
        ("tree,2021,2020,2019\nAsh,1999,2000,2001\nElm,2003,2001,2002\n",
         ["tree", "2021", "2020", "2019"]),
        (",Size,,Age,\ntree,low,high,low,high\nAsh,1,2,3,4\nElm,5,6,7,9\n",
         ["tree", "Size low", "Size high", "Age low", "Age high"]),
        ("a,Size,\n,low,high\nAsh,1,2\nElm,5,6\n", ["column 1", "low", "high"]),
        ("Notes,on,trees,here\n\ntree,age,girth\n" + BODY, ["tree", "age", "girth"]),
    ],
)  # fmt: skip
def test_names(read, text, names):
    assert list(read(text)[0]) == names


@pytest.mark.parametrize("first", ["0,1,3", "2,3,4", "2021,2019,2020"])
def test_other_numbers_are_no_names(read, first):
    with pytest.raises(rankmi.InputError, match="Line 1 holds numbers where names"):
        read(f"{first}\n2003,2001,2002\n2005,2004,2009\n")


def test_without_a_header_the_table_starts_below_its_title(read):
    table, said = read("Title\nAsh,4,\n" + BODY[10:], no_header=True)
    assert table["column 1"].tolist() == TREES and "down to line 1." in said
    assert len(read("Title\nu,v\nw,x\n", no_header=True)[0]) == 2


@pytest.mark.parametrize(
    ("header", "cells", "names", "words"),
    [
        (",", [",see me", *[","] * 4], [], "Dropped a separate block of cells from column 5 on."),
        (",", [",u", ",v", ",w", ",x", ",y"], ["column 4"], "1 empty column"),
        (",note", [",see me", *[","] * 4], ["note"], "1 empty column"),
        (",mass,size", [",3,1", ",4,2", *[",,"] * 3], ["mass", "size"], "1 empty column"),
        (",bush,kind", [",Box,u", ",Ivy,v", *[",,"] * 3], ["bush", "kind"], "1 empty column"),
    ],
)
def test_cells_beside_the_table(read, header, cells, names, words):
    table, said = read(beside(header, cells))
    assert list(table)[3:] == names and table["tree"].tolist() == TREES and words in said


@pytest.mark.parametrize(
    ("index", "is_dropped"),
    [([7, 3, 9, 4], True), ([0, 1, 0, 1], True), ([7, 3, 7, 4], False), ([0, -1, 2, 3], False)],
)
def test_an_unnamed_first_column_is_an_index_only_if_it_could_be(read, index, is_dropped):
    text = pd.DataFrame({"a": [1, 5, 2, 8], "b": [3, 1, 4, 4]}, index).to_csv()
    assert ("column 1" not in read(text)[0]) == is_dropped


@pytest.mark.parametrize(
    ("line", "is_kept"),
    [("Box,,", True), ("Box,dead,dead", True), ("LOW BUSHES,,", False), (",unknown,", False)],
)
def test_a_line_without_numbers_between_rows(read, line, is_kept):
    table, said = read(HEADER + BODY + line + "\n" + BODY.lower(), na_values="dead")
    assert len(table) == 10 + is_kept and ("headings or notes (line 7)" in said) != is_kept


def test_a_repeated_header_goes_but_a_row_that_starts_like_it_stays(read):
    table, said = read(HEADER + BODY + HEADER + "tree,2,8\n\n,,\n" + "Box,5,9\n\n")
    assert table["tree"].tolist() == [*TREES, "tree", "Box"]
    assert said.startswith(
        "Dropped 1 row repeating the header (line 7). Dropped 2 rows left empty (lines 9, 10)."
    )


@pytest.mark.parametrize(
    ("values", "code"),
    [
        ([0, 70, 150, 90, 30, -99], -99),
        ([-5, 70, 150, 90, 30, -99], None),
        ([1, 2, 5, 4, 3, 999], 999),
        ([1, 200, 500, 400, 300, 999], None),
        ([0, 7, 15, 9, 3, -9], None),
    ],
)
def test_a_code_for_a_gap_stands_apart(read, values, code):
    if code is None:
        assert read(with_columns(x=values))[0]["x"].tolist() == values
    else:
        with pytest.raises(rankmi.InputError, match=f"In 'x', {code} lies far"):
            read(with_columns(x=values))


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
def test_words_and_signs_beside_numbers(read, cells, expected):
    column = read(with_columns(x=cells, y=[3, 1, 4, 1]))[0]["x"]
    assert column.tolist() == (expected or cells)


def test_a_letter_after_every_number_is_a_unit_and_no_flag(read):
    assert read(with_columns(x=["5 b", "7 b", "9 b"]))[1] == ""


def test_a_decimal_comma_is_borrowed_only_by_small_numbers(read):
    assert read("n;x;y\na;1,5;1,144\nb;2,5;3\nc;0,5;2\n")[0]["y"].tolist() == [1.144, 3, 2]
    with pytest.raises(rankmi.InputError, match="'1,144' may hold a decimal mark"):
        read("n;x;y\na;1,5;1,144\nb;2,5;915\nc;0,5;200\n")


def test_a_far_number_is_no_date(write):
    path = write(
        with_columns(x=[10101, 20202, 30101], y=[20200101, 20210315, 20191231], z=[1, 3, 2])
    )
    assert rankmi.select(path).skipped == {"name": "label", "y": "date"}


def test_every_odd_cell_is_counted(read):
    cells = [*map(str, range(60)), "x", "y", "x"]
    with pytest.raises(rankmi.InputError) as caught:
        read(with_columns(a=cells))
    assert "'x' is not a number like the rest (likewise 'y' in line 63, 1 more). Mend" in str(
        caught.value
    )
    with pytest.raises(rankmi.InputError, match="^.{0,200} and 20 more.{0,150}$"):
        read(with_columns(**{f"c{n}": cells for n in range(27)}))


def test_an_order_needs_a_column_and_two_levels(read):
    text = with_columns(q=["lo", "hi", "lo"], x=[1, 5, 3])
    with pytest.raises(rankmi.InputError, match="no column 'z\\*'"):
        read(text, order={"z*": ["lo", "hi"]})
    assert read(text, order={"q": ["lo", "mid", "hi"]})[0]["q"].cat.codes.tolist() == [0, 2, 0]
    for levels in (["lo"], ["lo", "hi", "LO"]):
        with pytest.raises(rankmi.InputError, match="distinct|twice|two"):
            read(text, order={"q": levels})


def test_a_column_whose_name_ends_in_a_sign(read, write, document):
    text = "n,age<,age,y\na,1,9,4\nb,2,1,5\nc,2,7,9\nd,3,2,1\n"
    assert read(text, where={"age<=": 2})[0]["n"].tolist() == ["b", "d"]
    ranking = document("rank", write(text), "--where", "age<=2", "--higher-is-better=*")["ranking"]
    assert {row["id"] for row in ranking} == {"b", "c"}


def test_a_slice_need_not_hold_the_first_place(write, related, document):
    path = write(related.assign(rank=related["a"].rank()).to_csv(index=False))
    assert document("select", path, "--where", "rank>9")["orientation"]["reason"] == "rank"


@pytest.mark.parametrize("header", ["country,indicator,value", "country,topic,amount"])
def test_what_looks_like_a_long_table(write, header):
    with pytest.raises(rankmi.InputError) as caught:
        rankmi.select(write(BY_COUNTRY.replace("country,indicator,value", header)))
    pivot, values = header.split(",")[1:]
    assert f"pivot='{pivot}', values='{values}', id='country'" in str(caught.value)


@pytest.mark.parametrize(
    ("lines", "repeats", "few", "many", "is_refused"),
    [
        (150, 1, 10_000, 10**6, True),
        (150, 1, 30_000, 10**6, False),
        (90, 1, 1_000, 1_000, False),
        (900, 3, 10_000, 10**6, False),
        (900, 3, 10_000, 200_000, True),
    ],
)
def test_a_hollow_pivot_is_refused_only_if_large(
    read, monkeypatch, lines, repeats, few, many, is_refused
):
    monkeypatch.setattr(reshape, "_FEW_CELLS", few)
    monkeypatch.setattr(reshape, "_MANY_CELLS", many)
    text = "row,key,value\n" + "".join(f"r{n},k{n // repeats},{n}\n" for n in range(lines))
    if is_refused:
        with pytest.raises(rankmi.InputError, match=f"{lines // repeats} columns by {lines} rows"):
            read(text, pivot="key", values="value")
    else:
        assert read(text, pivot="key", values="value")[0].shape == (lines, lines // repeats + 1)


def test_reshaping_keeps_numbers_exact(read):
    large = 2**60 + 1
    table = read(f"k,u,v\na,{large},2\nb,3,4\n", transpose=True)[0]
    assert table["a"].tolist() == [large, 2]
    table = read(
        "k;u;v\na;1,234;5 kg\nb;2,5;7 kg\nc;0,5;8\nd;1,5;9\n", transpose=True, na_values=["5 kg"]
    )[0]
    assert table["a"][0] == 1.234


def test_parquet_obeys_spellings_of_gaps_in_every_type(tmp_path):
    grades = pd.Categorical(["lo", "?!", "hi"], ["lo", "?!", "hi"], ordered=True)
    saved = pd.DataFrame(
        {"g": grades, "n": [1, -9, 3], "t": ["4", "?!", "6"], "b": [True, False, True]}
    )
    saved.set_axis(pd.RangeIndex(10, 13, name="code")).to_parquet(tmp_path / "t.parquet")
    table = rankmi.read_table(tmp_path / "t.parquet", na_values=["?!", "-9", "0"])
    assert table.isna().sum().to_dict() == {"code": 0, "g": 1, "n": 1, "t": 1, "b": 0}
    assert table["code"].tolist() == [10, 11, 12] and table["t"].sum() == 10


def test_the_first_sheet_of_numbers_is_read_whole(tmp_path, recwarn):
    book = openpyxl.Workbook()
    book.active.append(["About", "these trees"])
    book.active.append(["Edition", 2])
    book.active.append(["Year", 2020])
    data = book.create_sheet("data")
    data.append(["tree", "age", "girth"])
    for row in range(1_100):
        data.append([f"t{row}", row % 13, row % 7])
    book.save(tmp_path / "t.xlsx")
    assert rankmi.read_table(tmp_path / "t.xlsx").shape == (1_100, 3)


def test_two_lines_for_a_cell_are_named_with_what_parts_them(read):
    lines = "a,x,all,1\nb,x,all,2\nb,y,all,3\nb,y,men,4\n"
    with pytest.raises(rankmi.InputError) as caught:
        read("row,key,who,value\n" + lines, pivot="key", values="value")
    assert str(caught.value).startswith(
        "Lines 4 and 5 both give 'b' and 'y'. They differ in 'who'."
    )


def test_many_dropped_lines_are_summed_up(read):
    said = read(HEADER + BODY.replace("\n", "\n,,\n") + "Box,5,9\n")[1]
    assert said == "Dropped 5 rows left empty (lines 3, 5, 7, 9 and more)."


def test_an_empty_line_named_as_the_header_is_refused(read):
    with pytest.raises(rankmi.InputError, match="Line 2, named as the header, is empty"):
        read("Title\n,,\n" + HEADER + BODY, header_row=2)
