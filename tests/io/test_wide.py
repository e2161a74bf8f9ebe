"""A wide file, whose columns are judged in batches, reads as each column would alone."""

import pandas as pd
import pytest

import rankmi

ROWS = 40
KINDS = {
    "whole": lambda row: f"{row * 7}",
    "point": lambda row: f"{row / 8}",
    "late gap": lambda row: "n/a" if row == 35 else f"{row / 4}",
    "gap": lambda row: "NA" if row % 5 == 1 else f"-{row}.5",
    "padded": lambda row: f"{row:04}",
    "unit": lambda row: f"{row} kg",
    "money": lambda row: f'"${row},250.50"',
    "thousands": lambda row: f'"{row + 1},144"',
    "place": lambda row: ["NA", "Łódź", "null"][row % 3],
    "late text": lambda row: "" if row < 30 else ["NA", "x"][row % 2],
    "huge": lambda row: f"{2**60 + row}",
    "yes": lambda row: ["yes", "no"][row % 2],
}


def file_of(copies, sep, mark):
    header = [f"{kind} #{copy}" for copy in range(copies) for kind in KINDS]
    swap = str.maketrans(".,", ",." if mark == "," else ".,")
    lines = [[cell(row).translate(swap) for cell in KINDS.values()] * copies for row in range(ROWS)]
    return "".join(sep.join(line) + "\n" for line in [header, *lines])


@pytest.mark.parametrize(("sep", "mark"), [(",", "."), (";", ","), ("\t", ".")])
def test_each_column_of_a_wide_file_reads_as_in_a_narrow_file(write, sep, mark):
    narrow = rankmi.read_table(write(file_of(1, sep, mark)))
    wide = rankmi.read_table(write(file_of(100, sep, mark)))
    assert narrow.iloc[36, :4].tolist() == [252, 4.5, 9, pytest.approx(float("nan"), nan_ok=True)]
    assert narrow.iloc[3, 4:9].tolist() == [3, 3, 3250.5, 4144, "NA"]
    for copy in (0, 99):
        part = wide.iloc[:, copy * len(KINDS) :].iloc[:, : len(KINDS)]
        pd.testing.assert_frame_equal(part.set_axis(narrow.columns, axis=1), narrow)
