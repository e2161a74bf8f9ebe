"""Workbooks, Parquet, JSON, and the formats that are recognised but not read."""

import datetime
import io
import json
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow
import pytest
from small_tables import CLEAN, FIRMS, FIRMS_CSV, ROWS

import rankmi


def save_lap_times(path, values, number_format):
    """Save a workbook whose column "lap" holds the values in the given Excel number format."""
    book = openpyxl.Workbook()
    book.active.append(["name", "lap", "points"])
    for row, value in enumerate(values):
        book.active.append([f"r{row}", value, row * row])
        book.active.cell(row + 2, 2).number_format = number_format
    book.save(path)
    return path


def build_workbook(edit_sheet):
    """Return the bytes of a workbook that holds a clean table, after `edit_sheet` has run."""
    book = openpyxl.Workbook()
    buffer = io.BytesIO()
    for row in [["name", "a", "b", "c"], *ROWS]:
        book.active.append(row)
    edit_sheet(book.active)
    book.save(buffer)
    return buffer.getvalue()


def test_na_values_applies_to_every_parquet_column_type(tmp_path):
    grades = pd.Categorical(["lo", "?!", "hi"], ["lo", "?!", "hi"], ordered=True)
    saved = pd.DataFrame(
        {"g": grades, "n": [1, -9, 3], "t": ["4", "?!", "6"], "b": [True, False, True]}
    )
    saved.set_axis(pd.RangeIndex(10, 13, name="code")).to_parquet(tmp_path / "t.parquet")
    table = rankmi.read_table(tmp_path / "t.parquet", na_values=["?!", "-9", "0"])
    assert table.isna().sum().to_dict() == {"code": 0, "g": 1, "n": 1, "t": 1, "b": 0}
    assert table["code"].tolist() == [10, 11, 12] and table["t"].sum() == 10


def test_a_cover_sheet_is_skipped_and_the_data_sheet_is_read_in_full(tmp_path, recwarn):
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


def test_an_unsupported_format_is_named_in_the_error(reading, write):
    with pytest.raises(rankmi.InputError, match="is a Stata file.*CSV with export delimited"):
        rankmi.read_table(reading / "survey.dta")
    with pytest.raises(rankmi.InputError, match="not a list of records"):
        rankmi.read_table(write("[[1, 2], [3, 4]]"))
    assert list(rankmi.read_table(write(FIRMS_CSV.replace("firm", "[firm]"))))[0] == "[firm]"


def test_json_arrays_and_json_lines_are_read_as_records(reading, write):
    expected = pd.DataFrame(json.loads((reading / "records.json").read_text()))
    assert rankmi.read_table(reading / "records.json").to_dict() == expected.to_dict()
    table = rankmi.read_table(write('{"n\\ud83d": "a\\ud83d", "x": 1}\n{"x": 2}\n'))
    assert table.iloc[0].to_dict() == {"n\\ud83d": "a\\ud83d", "x": 1}


def test_parquet_parts_with_different_schemas_are_unified(tmp_path):
    FIRMS[:4].to_parquet(tmp_path / "1.parquet", index=False)
    FIRMS[4:].assign(a=[0.5, 1.5, 2.5], c=[7, 8, 9]).to_parquet(tmp_path / "2.parquet", index=False)
    (tmp_path / "README.md").write_text("# Parts")
    table = rankmi.read_table(tmp_path)
    assert table["a"].tolist() == [3, 9, 4, 12, 0.5, 1.5, 2.5]
    assert table["c"].fillna(0).tolist() == [0, 0, 0, 0, 7, 8, 9]
    (tmp_path / "3.parquet").write_text("cut off")
    with pytest.raises(rankmi.InputError, match="damaged"):
        rankmi.read_table(tmp_path)


def test_nested_and_dictionary_parquet_columns_are_skipped_as_text(tmp_path):
    nested = {"tags": [[1]] * 7, "kind": pyarrow.array(list("xyxyxyx")).dictionary_encode()}
    table = pyarrow.table(FIRMS.to_dict("list") | nested).to_pandas(types_mapper=pd.ArrowDtype)
    table.to_parquet(tmp_path / "t.parquet")
    skipped = rankmi.select(tmp_path / "t.parquet").skipped
    assert skipped == {"firm": "label", "tags": "text", "kind": "text"}


@pytest.mark.parametrize("number_format", ["mm:ss", "mm:ss.0", "m:ss.00", "mmss.0"])
def test_minutes_and_seconds_are_durations(tmp_path, number_format):
    seconds = [125, 59.5, 4000, 0]
    path = save_lap_times(tmp_path / "t.xlsx", np.divide(seconds, 86_400), number_format)
    assert rankmi.read_table(path)["lap"].tolist() == pytest.approx(seconds)


def test_an_impossible_date_is_a_clear_error(tmp_path):
    path = save_lap_times(tmp_path / "t.xlsx", [45_000, -1e12, 45_001], "yyyy-mm-dd")
    command = [sys.executable, "-m", "rankmi", "select", path]
    process = subprocess.run(command, capture_output=True, text=True)
    assert process.returncode == 1
    assert process.stderr.startswith("Error: The sheet 'Sheet' has a cell")


def test_csv_files_that_resemble_other_formats_are_read_as_csv(read):
    assert list(read("PAR1,PAR2\n1,2\n3,1\n")) == ["PAR1", "PAR2"]
    assert read("n\ttext\ta\n" + f'x\t"{"one, two " * 400}"\t1\n' * 9).shape == (9, 3)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in ("d/x.csv", "d/.DS_Store", "__MACOSX/d/._x.csv"):
            archive.writestr(name, CLEAN)
    assert len(read(buffer.getvalue())) == 12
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
    def add_cells(sheet):
        for address, value in cells.items():
            sheet[address] = value

    with pytest.warns(rankmi.DataWarning, match="Dropped"):
        pd.testing.assert_frame_equal(
            read(build_workbook(add_cells)), read(CLEAN), check_dtype=False
        )


def test_merged_cells_fill_downwards_and_durations_become_seconds(read):
    def add_cells(sheet):
        sheet["E1"], sheet["E2"], sheet["E8"], sheet["F1"] = "year", 2015, 2016, "lap"
        sheet.merge_cells("E2:E7")
        for row in range(2, 14):
            sheet[f"F{row}"] = datetime.timedelta(hours=20 + row)

    table = read(build_workbook(add_cells), where={"year": 2015})
    assert table["lap"].tolist() == [3600 * hours for hours in range(22, 28)]


def test_only_filled_cells_count_towards_a_sheets_size(read):
    def format_last_cell(sheet):
        sheet["XFD1048576"].number_format = "0.0"

    assert len(read(build_workbook(format_last_cell))) == 12
    with pytest.raises(rankmi.InputError, match="limit"):
        read(build_workbook(lambda sheet: sheet.cell(1_048_576, 16_384, 1)))


def test_a_damaged_workbook_is_a_clear_error(read):
    content = bytearray(build_workbook(lambda _: None))
    start = content.index(b"sheet1.xml") + 30
    content[start : start + 40] = bytes(40)
    with pytest.raises(rankmi.InputError, match="damaged"):
        read(bytes(content))


def test_reading_options_apply_to_parquet_and_list_or_binary_columns_are_skipped(tmp_path):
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
