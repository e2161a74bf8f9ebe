"""A wide file, whose columns are parsed in batches, reads as each column would alone."""

import pandas as pd
import pytest

import rankmi

N_ROWS = 40
CELL_WRITERS = {
    "whole": lambda row: f"{row * 7}",
    "point": lambda row: f"{row / 8}",
    "late missing": lambda row: "n/a" if row == 35 else f"{row / 4}",
    "missing": lambda row: "NA" if row % 5 == 1 else f"-{row}.5",
    "padded": lambda row: f"{row:04}",
    "unit": lambda row: f"{row} kg",
    "money": lambda row: f'"${row},250.50"',
    "thousands": lambda row: f'"{row + 1},144"',
    "town": lambda row: ["NA", "Łódź", "null"][row % 3],
    "late text": lambda row: "" if row < 30 else ["NA", "x"][row % 2],
    "huge": lambda row: f"{2**60 + row}",
    "yes": lambda row: ["yes", "no"][row % 2],
}


def build_file(n_repeats, sep, mark):
    """Return the text of a file in which each kind of column occurs `n_repeats` times."""
    header = [f"{kind} #{repeat}" for repeat in range(n_repeats) for kind in CELL_WRITERS]
    swap = str.maketrans(".,", ",." if mark == "," else ".,")
    lines = [
        [write_cell(row).translate(swap) for write_cell in CELL_WRITERS.values()] * n_repeats
        for row in range(N_ROWS)
    ]
    return "".join(sep.join(line) + "\n" for line in [header, *lines])


@pytest.mark.parametrize(("sep", "mark"), [(",", "."), (";", ","), ("\t", ".")])
def test_each_column_of_a_wide_file_reads_as_in_a_narrow_file(write, sep, mark):
    narrow = rankmi.read_table(write(build_file(1, sep, mark)))
    wide = rankmi.read_table(write(build_file(100, sep, mark)))
    assert narrow.iloc[36, :4].tolist() == [252, 4.5, 9, pytest.approx(float("nan"), nan_ok=True)]
    assert narrow.iloc[3, 4:9].tolist() == [3, 3, 3250.5, 4144, "NA"]
    for repeat in (0, 99):
        part = wide.iloc[:, repeat * len(CELL_WRITERS) :].iloc[:, : len(CELL_WRITERS)]
        pd.testing.assert_frame_equal(part.set_axis(narrow.columns, axis=1), narrow)
