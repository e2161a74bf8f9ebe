"""Files that are easy to misread in silence."""

import datetime
import io
import zipfile

import openpyxl
import pandas as pd
import pytest

import rankmi

ROWS = [[f"N{i}", 10 + 3 * i, 57 - i * 7 % 11, 104 + i * i] for i in range(12)]
HEADER, BODY = "name,a,b,c\n", "".join(",".join(map(str, row)) + "\n" for row in ROWS)
CLEAN = HEADER + BODY


@pytest.fixture
def read(write):
    return lambda content, **options: rankmi.read_table(write(content), **options)


def workbook(change):
    book, packed = openpyxl.Workbook(), io.BytesIO()
    for row in [["name", "a", "b", "c"], *ROWS]:
        book.active.append(row)
    change(book.active)
    book.save(packed)
    return packed.getvalue()


def test_quoted_thousands(read):
    assert read('n,x\na,"900"\nb,"1,037"\n')["x"].tolist() == [900, 1037]


@pytest.mark.parametrize("sep", ",;")
def test_several_answers_in_a_cell_do_not_make_a_decimal_comma(read, sep):
    with pytest.raises(rankmi.InputError, match="'1,144'.*decimal="):
        read('n|rent|tools\na|915|"2,3"\nb|"1,144"|1\nc|233|"1,2"\n'.replace("|", sep))


def test_an_accounting_dash_is_zero(read):
    assert read('n,x,y\na," $ -   ",1\nb," $ 3.00 ",2\nc,- €,3\n'.replace("- €", "$-"))[
        "x"
    ].tolist() == [0, 3, 0]


@pytest.mark.parametrize("code", [-99, 999, -9999])
def test_a_likely_code_for_a_gap(read, code):
    with pytest.raises(rankmi.InputError, match=f"'a', {code} lies.*na_values=.{code}"):
        read(CLEAN + f"X,{code},50,110\n")
    assert read(CLEAN + f"X,{code},50,110\n", no_tidy=True)["a"].iloc[-1] == code


@pytest.mark.parametrize("options", [{}, {"header_row": 1}])
def test_a_first_row_of_data_never_joins_the_header(read, options):
    ratings = "".join(f"{1200 + i},{1300 + i % 5},{1100 + i % 7}\n" for i in range(12))
    assert len(read("x,y,z\n1950,2010,1890\n" + ratings, **options)) == 13
    with pytest.raises(rankmi.InputError, match="line 2.*'absent'"):
        read(HEADER + "Amy,absent,ill,absent\n" + BODY, **options)
    for units in ("Unit,kg,m,s\n", "Town,(kg),%,m/s\n", ",kg,m,s\n"):
        assert len(read(HEADER + units + BODY, **options)) == 12


def test_a_last_row_is_dropped_only_beyond_doubt(read):
    assert len(read(CLEAN + "Total Allergy Care,20,50,110\n")) == 13
    medals = "n,g,s,p\na,1,0,3\nb,0,1,1\nc,1,1,4\nd,1,0,3\ne,0,1,1\nf,1,1,5\ng,4,4,12\n"
    with pytest.raises(rankmi.InputError, match="Line 8 .* sum up"):
        read(medals)
    means = ",".join(f"{mean:.2f}" for mean in read(CLEAN).iloc[:, 1:].mean())
    assert len(read(f"{CLEAN},{means}\n")) == 12


def test_no_tidy_keeps_every_filled_row(read):
    content = CLEAN + "NORTH SIDE,,,\n\nTotal,1,2,3\n"
    assert (len(read(content)), len(read(content, no_tidy=True))) == (12, 14)


def test_ditto_marks(read):
    with pytest.raises(rankmi.InputError, match="line 3 .*ditto"):
        read('n,region,a\nx,North,1\ny,",2\nz,",3\n')


def test_files_that_only_look_like_something_else(read):
    assert list(read("PAR1,PAR2\n1,2\n3,1\n")) == ["PAR1", "PAR2"]
    assert read("n\ttext\ta\n" + f'x\t"{"one, two " * 400}"\t1\n' * 9).shape == (9, 3)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in ("d/x.csv", "d/.DS_Store", "__MACOSX/d/._x.csv"):
            archive.writestr(name, CLEAN)
    assert len(read(packed.getvalue())) == 12
    with pytest.raises(rankmi.InputError, match="utf-16-le"):
        read(CLEAN.encode("utf-16-le"), encoding="utf-16")


@pytest.mark.parametrize(
    "cells",
    [
        {"A16": "Weights", "A17": "a", "B17": 0.5, "A18": "b", "B18": 0.3},
        {"F3000": "x"},
    ],
)
def test_only_the_first_table_of_a_sheet_is_read(read, cells):
    def add(sheet):
        for place, value in cells.items():
            sheet[place] = value

    with pytest.warns(rankmi.DataWarning, match="Dropped"):
        pd.testing.assert_frame_equal(read(workbook(add)), read(CLEAN), check_dtype=False)


def test_merged_cells_and_durations(read):
    def add(sheet):
        sheet["E1"], sheet["E2"], sheet["E8"], sheet["F1"] = "year", 2015, 2016, "lap"
        sheet.merge_cells("E2:E7")
        for row in range(2, 14):
            sheet[f"F{row}"] = datetime.timedelta(hours=20 + row)

    table = read(workbook(add), where={"year": 2015})
    assert table["lap"].tolist() == [3600 * hours for hours in range(22, 28)]


def test_only_filled_cells_count_towards_a_sheets_size(read):
    def style(sheet):
        sheet["XFD1048576"].number_format = "0.0"

    assert len(read(workbook(style))) == 12
    with pytest.raises(rankmi.InputError, match="limit"):
        read(workbook(lambda sheet: sheet.cell(1_048_576, 16_384, 1)))


def test_a_damaged_workbook(read):
    content = bytearray(workbook(lambda _: None))
    start = content.index(b"sheet1.xml") + 30
    content[start : start + 40] = bytes(40)
    with pytest.raises(rankmi.InputError, match="damaged"):
        read(bytes(content))


def test_parquet_obeys_the_options_and_skips_odd_columns(tmp_path):
    table = pd.DataFrame(ROWS, columns=list("nabc")).assign(list=[[1, 2]] * 12, raw=b"\xff")
    table.loc[0, "a"] = -999
    table.to_parquet(tmp_path / "t.parquet")
    kept = rankmi.read_table(tmp_path / "t.parquet", na_values=-999, where={"n": ["N0", "N1"]})
    assert kept["a"].isna().tolist() == [True, False]
    assert rankmi.select(rankmi.read_table(tmp_path / "t.parquet", no_tidy=True)).skipped == {
        "n": "label",
        "list": "text",
        "raw": "text",
    }
