"""Reading one file: its layout, number formats, options and errors."""

import bz2
import datetime
import gzip
import io
import lzma
import warnings
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import rankmi
from rankmi.io import limits

BODY = "Ash,4,2.5\nElm,1,7.25\nFir,9,1.5\nOak,3,3.5\nYew,6,0.5\n"
CLEAN = "tree,age,girth\n" + BODY


@pytest.mark.parametrize(
    "content",
    [
        "Trees\n\n" + CLEAN,
        "Trees of the park, by age\n" + CLEAN,
        "Trees,,\nYear,2021,\n,,\n" + CLEAN,
        "# exported\n# rows: 5\n" + CLEAN,
        "Rows,5\n\n" + CLEAN,
        "# a comment, and more\n" * 500 + CLEAN.replace(",", "\t"),
        ",Size,\n" + CLEAN,
        "tree,age,girth\n,years,m\n" + BODY,
        "tree,age,girth\n-,-,-\n" + BODY,
        "tree,age,girth\n,2020,2021\n" + BODY,
        CLEAN + "\nSource: park office, 2020\n",
        CLEAN + "Note: a, b, c, d, e\n",
        CLEAN + ",,\n1 estimated,,\n",
        CLEAN + "TOTAL,23,15.25\nAverage,4.6,3.05\n",
        "tree,age,girth\nTotal,23,15.25\n" + BODY,
        CLEAN.replace("Fir", "tree,age,girth\nFir"),
        CLEAN.replace("Fir", "NORTH SIDE,,\nFir"),
        CLEAN.replace("\n", ",\n"),
        "tree,age,girth\n" + BODY.replace("\n", ",\n"),
        "".join(f"{i - 1 if i else ''},{line}\n" for i, line in enumerate(CLEAN.splitlines())),
    ],
)
def test_titles_units_totals_and_footnotes_are_dropped_with_a_warning(read, content):
    with pytest.warns(rankmi.DataWarning, match="[Dd]ropped"):
        pd.testing.assert_frame_equal(read(content), read(CLEAN), check_dtype=False)


def zip_compress(content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("trees.csv", content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.rstrip(),
        CLEAN + "\n\n",
        *(
            compress(CLEAN.encode())
            for compress in (gzip.compress, bz2.compress, lzma.compress, zip_compress)
        ),
    ],
    ids=range(9),
)
def test_compression_and_separator_variants_are_read_without_a_warning(read, content):
    with warnings.catch_warnings(action="error"):
        pd.testing.assert_frame_equal(read(content), read(CLEAN))


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("tree,2019,2020", ["tree", "2019", "2020"]),
        ("tree,100m,1st try", ["tree", "100m", "1st try"]),
        ("tree,x,y", ["tree", "x", "y"]),
        ("tree,NA,None", ["tree", "NA", "None"]),
        ("tree,size,\n,2019,2020", ["tree", "size 2019", "size 2020"]),
        (",size,size\ntree,old,new", ["tree", "old", "new"]),
        ('tree,"age\nin years",age', ["tree", "age in years", "age"]),
        (",age,age", ["column 1", "age", "age (2)"]),
    ],
)
def test_column_names_are_built_from_the_header_rows(read, header, names):
    table = read(f"{header}\n{BODY}")
    assert (list(table.columns), len(table)) == (names, 5)


def test_a_file_without_a_header_needs_no_header_or_header_row(read):
    with pytest.raises(rankmi.InputError, match="no_header=True.*header_row=1"):
        read(BODY)
    assert read(BODY, no_header=True).shape == (5, 3)
    assert list(read("title\n" + BODY, header_row=2).columns) == ["Ash", "4", "2.5"]


def test_data_rows_that_resemble_totals_or_notes_are_kept(read):
    table = read(
        CLEAN.replace("Fir,9,1.5", "Total SA,9,1.5\nAlder,,\nNote: x,1,") + "Max,2,2\nZelkova,,\n"
    )
    assert len(table) == 9


def test_y_and_n_stay_text_in_a_column_of_other_letters(read):
    assert read("n,y\nx,1\ny,\nz,3\n")["n"].tolist() == ["x", "y", "z"]


def test_a_first_row_with_stray_text_is_not_taken_for_the_header(read):
    with pytest.raises(rankmi.InputError, match="line 2.*unknown"):
        read("tree,age,girth,crown\nBox,unknown,unknown,3\n" + BODY.replace("\n", ",1\n") * 4)


def test_space_aligned_columns_are_read_with_a_space_separator(read):
    assert read(CLEAN.replace(",", "   ").replace("\n", " \n "), sep=" ").equals(read(CLEAN))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.234,5", "12", "-3,25"], [1234.5, 12, -3.25]),
        (["1,23,456", "12", "1,234,567"], [123456, 12, 1234567]),
        (["0,123", "1,500", "2"], [0.123, 1.5, 2]),
        (["=39", "1st", "22nd", "4"], [39, 1, 22, 4]),
        (["8★", "\u3000", "7★"], [8, None, 7]),
        (["1 star", "2 Stars", "3 stars"], [1, 2, 3]),
        (["YES", "no", "True", "n/a"], [1, 0, 1, None]),
        (["1e3", "-inf", "2.5E-1", ".5"], [1000, -np.inf, 0.25, 0.5]),
        (["$(5.5)", "($1,200.00)", "7"], [-5.5, -1200, 7]),
        (["9007199254740993", "", "9007199254740992"], [2**53 + 1, None, 2**53]),
        (["1" + "0" * 25, "1" + "0" * 24 + "1", "3"], [10**25, 10**25 + 1, 3]),
        (["5 kg", "700 g", "3 kg", "9 g"], ["5 kg", "700 g", "3 kg", "9 g"]),
        (["201-225", "7", "301-350"], ["201-225", "7", "301-350"]),
        (["NA", "ZA", "NO"], ["NA", "ZA", "NO"]),
    ],
)
def test_formatted_numbers_are_parsed_and_other_text_is_kept(read_column, cells, expected):
    assert read_column(cells) == expected


def test_floats_are_parsed_exactly(read_column):
    values = np.random.default_rng(0).normal(size=2000).tolist()
    assert read_column(map(repr, values)) == values
    assert read_column(f"{value!r}%" for value in values) == values


@pytest.mark.parametrize("mark", ".,")
def test_an_ambiguous_decimal_mark_that_changes_the_order_needs_the_decimal_option(
    read_column, mark
):
    cells = [f"1{mark}234", "987", f"12{mark}500"]
    with pytest.raises(rankmi.InputError, match="decimal="):
        read_column(cells)
    assert read_column(cells, decimal=mark) == [1.234, 987, 12.5]
    assert read_column(cells, decimal=".,".replace(mark, "")) == [1234, 987, 12500]


def test_the_decimal_mark_is_inferred_from_another_column(read):
    assert read("a;b\n1.234;0,5\n987;1,5\n")["a"].tolist() == [1234, 987]


@pytest.mark.parametrize("last_cell", ["1.234", "n/a", "5%", "about 6", "1,5"])
def test_an_unexpected_cell_below_the_sample_is_parsed_or_reported(read_column, last_cell):
    cells = ["7", "12"] * 1000 + [last_cell]
    if last_cell in ("n/a", "1,5"):
        assert read_column(cells)[-2:] == [12, {"n/a": None, "1,5": 1.5}[last_cell]]
    else:
        with pytest.raises(rankmi.InputError, match=f"line 2002, column 'x', '{last_cell}'"):
            read_column(cells)


def test_a_long_cell_below_the_sample_is_not_truncated(read_column):
    assert read_column(["$7"] * 1000 + ["$123,456,789,012.5"])[-1] == 123_456_789_012.5


@pytest.mark.parametrize("cell", ["about 6", "12.5¹", "<0.1", "3*", "5 lb", "1,5"])
def test_text_in_a_numeric_column_is_an_error_unless_listed_in_na_values(read_column, cell):
    cells = ["1.5", "2.25"] * 10 + [cell]
    with pytest.raises(rankmi.InputError, match="line 22.*exclude="):
        read_column(cells)
    assert read_column(cells, na_values=cell)[-2:] == [2.25, None]


def test_na_values_matches_every_spelling_of_a_numeric_code(read_column):
    assert read_column(["1.5", "-999", "-999.0", "3"], na_values="-999") == [1.5, None, None, 3]
    assert read_column(["$1.5", "-999", "-999.0", "$3"], na_values=[-999]) == [1.5, None, None, 3]


def test_a_mostly_text_column_is_skipped_with_an_example(write):
    path = write("n,band,a,b\nu,1,1,2\nv,2-3,2,1\nw,4,3,3\nx,5-9,5,4\n")
    with pytest.warns(rankmi.DataWarning, match="'band' is skipped.*'2-3'"):
        assert rankmi.select(path).skipped == {"n": "label", "band": "text"}


@pytest.mark.parametrize(
    "date_format",
    ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%d-%b-%y", "%Y%m%d",
     "%Y-%m", "%b %Y", "%Y年%m月%d日", "%Y-%m-%dT%H:%M:%S+01:00", "%a, %d %b %Y %H:%M", "%d %b"],
)  # fmt: skip
def test_dates_are_skipped_as_dates(write, related, date_format):
    related.insert(
        0, "seen", pd.date_range("2021-01-03", periods=120, freq="11D").strftime(date_format)
    )
    assert rankmi.select(write(related.to_csv(index=False))).skipped == {"seen": "date"}


def test_spreadsheet_day_numbers_are_dates_only_under_a_date_name(write, related):
    days = np.random.default_rng(0).integers(44_000, 45_000, 120)
    selection = rankmi.select(write(related.assign(date=days, seen=days).to_csv(index=False)))
    assert selection.skipped == {"date": "date"}


def test_where_is_applied_before_column_types_are_inferred(read):
    table = read("year,x\n2014,2-3\n2015,7\n2014,4-5\n2015.0,8\n", where={"YEAR": 2015})
    assert table["x"].to_dict() == {1: 7, 3: 8}
    with pytest.raises(rankmi.InputError, match="No row.*'Ash'"):
        read(CLEAN, where={"tree": "Pine"})


def test_order_matches_levels_in_any_case_and_rejects_unknown_ones(read_column):
    values = read_column(["LOW", "none", " high", "n/a"], order={"x": ["none", "low", "high"]})
    assert values == ["low", "none", "high", None]
    with pytest.raises(rankmi.InputError, match="line 3.*'hgh'"):
        read_column(["low", "hgh"], order={"x": ["low", "high"]})


def test_the_id_column_keeps_its_leading_zeros(read):
    assert read("zip,a,b\n007,1,2\n010,2,1\n", id="zip")["zip"].tolist() == ["007", "010"]


@pytest.mark.parametrize("encoding", ["cp1252", "gbk", "utf-16"])
def test_an_encoding_other_than_utf8_must_be_given(read, encoding):
    content = CLEAN.replace("Ash", "Café é").encode(encoding)
    with pytest.raises(rankmi.InputError, match="encoding=.*cp1252.*gbk.*utf-16"):
        read(content)
    assert read(content, encoding=encoding)["tree"][0] == "Café é"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows"),
        ("tree,age\n", "no rows"),
        (CLEAN + "Box,1,2,3\n" + BODY, "Line 7 has 4 cells, but the header has 3"),
        (CLEAN + "Box,1,2,3", "Line 7 has 4 cells"),
        (
            (CLEAN + "Box,1,2,3\n").replace("\n", ",\n"),
            "Line 7 has ([45] cells|a number in column D)",
        ),
        (CLEAN + "Box,1", "cut off"),
        (CLEAN + '"Box,1,2\n' + BODY, "Line 7 opens a quote"),
        (CLEAN + '"Box,1,2\n"Bay",1,2\n', "Line 7 opens a quote"),
        (gzip.compress(CLEAN.encode())[:-9], "cut off"),
        (b"PK\x03\x04 and no more", "damaged"),
        (b"PAR1 and no more", "damaged"),
        (b"\xd0\xcf\x11\xe0 and no more", "damaged"),
        (b"\x7fELF\x00\x00\x01", "binary"),
        (CLEAN + "x" * 1_100_000 + ",1,2\n", "1 MB"),
        (gzip.compress(b"7" * 9_000_000), "1 MB"),
        ("a," * 200_001 + "\n" + "1," * 200_001, "200,000"),
    ],
    ids=range(16),
)
def test_empty_malformed_damaged_and_oversized_files_raise_input_errors(read, content, message):
    with pytest.raises(rankmi.InputError, match=message):
        read(content)


def test_the_cell_limit_applies_to_the_decompressed_file(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 5_000)
    with pytest.raises(rankmi.InputError, match="5,000 cells"):
        read(gzip.compress((CLEAN + BODY * 400).encode()))


def test_a_workbook_is_read_from_the_sheet_that_holds_a_table(tmp_path):
    book = openpyxl.Workbook()
    day = datetime.date(2020, 1, 2)
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Trees")
    for row in [["Trees"], [], [None, "tree", "age", "girth", "seen", "typed"]]:
        sheet.append(row)
    for row in [
        ["Ash", 4, 1.234, day, "1,5"],
        ["Elm", "#N/A", 987, day, "2,25"],
        ["Fir", 2, 0.1 + 0.2, day, "3"],
    ]:
        sheet.append([None, *row])
    book.save(tmp_path / "trees.xlsx")
    table = rankmi.read_table(tmp_path / "trees.xlsx")
    assert table["girth"].tolist() == pytest.approx([1.234, 987, 0.3])
    assert (table["typed"].tolist(), table["age"].count()) == ([1.5, 2.25, 3], 2)
    assert table.equals(rankmi.read_table(tmp_path / "trees.xlsx", sheet="trees"))
    with pytest.raises(rankmi.InputError, match="no sheet 'Bushes'.*'Trees'"):
        rankmi.read_table(tmp_path / "trees.xlsx", sheet="Bushes")


def test_a_parquet_file_gives_the_same_selection_as_its_dataframe(tmp_path, related):
    table = related.assign(
        big=pd.array([2**60 + i * 7 % 120 if i else None for i in range(120)], "Int64"),
        size=pd.cut(related["a"], 3, labels=["small", "mid", "large"]),
        name=[f"n{i}" for i in range(120)],
    )
    table.set_index("name").to_parquet(tmp_path / "t.parquet")
    assert rankmi.select(tmp_path / "t.parquet").to_frame().equals(rankmi.select(table).to_frame())
