"""A clean table with odd labels and values is read as written, or the run stops.

Only two changes are allowed, each with a note that names `keep`: a verified total row is dropped,
and a column's only negative value is read as missing if it is -99, -999 or the like.
"""

import csv
import json
import random
import re
import warnings

import pandas as pd
import pyarrow
import pyarrow.parquet
import pytest
import xlsxwriter

import rankmi

N_TABLES = 60
TOTAL_LABELS = ["Total", "TOTAL", "Average", "Mean", "Sum", "All", "Gesamt", "合计", "Total Wine"]
ODD_LABELS = [
    *TOTAL_LABELS,
    *["NA", "N/A", "None", "null", "nan", "-", "?", "...", "#N/A", "#1", "# 2", "*star", "†old"],
    *["Note", "Notes: Ltd", "Source", "Source: Inc", "(other)", "[x]", "=cell", "+plus", "@home"],
    *[
        "007",
        "1984",
        "3M",
        "7-Eleven",
        "1.5",
        "-99",
        "1st",
        "50%",
        "$5",
        "yes",
        "No",
        "TRUE",
        "inf",
    ],
    *["a, b", "a; b", "a | b", 'The "Best"', "O'Neil", "'t Zand", "C:\\dir", "USA", "name", "low"],
    *["Zürich", "Αθήνα", "Москва", "東京", "서울", "القاهرة", "חיפה", "दिल्ली", "กรุงเทพ", "🙂"],
    "The quick brown fox jumps over the lazy dog, and then it runs home.",
]
PLAIN_LABELS = [f"{first}{second}" for first in "BDFGKLMPRS" for second in ["ora", "eli", "unt"]]
LABEL_COLUMNS = ["name", "firm", "Land", "名称", "город"]
COLUMN_NAMES = ["a", "b", "cost", "Größe", "цена", "得分", "x (kg)", "p, q", "NA", "#", "n", "q1"]
ODD_VALUES = [-10, 99, -99, 98, -9, -8, -1, 0, 999, -999, 9999, 77, -200, 1999, 2020, -9.9658, 1e-7]
DRAWS = [
    lambda rng: round(rng.gauss(50, 10), 1),
    lambda rng: round(rng.gauss(0, 60), 2),
    lambda rng: round(rng.uniform(1, 9), 3),
    lambda rng: rng.randint(0, 5),
    lambda rng: rng.randint(-120, 120),
    lambda rng: rng.randint(60, 100),
    lambda rng: rng.randint(1, 10**12),
    lambda rng: float(f"{rng.lognormvariate(0, 8):.6g}"),
]


def make_table(seed):
    """Return a header and rows. A missing value is None, and every row has at least one value."""
    rng = random.Random(seed)
    n_rows = rng.choice([3, 5, 8, 12, 30])
    labels = rng.sample(PLAIN_LABELS, n_rows)
    # Heuristics look hardest at the first row and the last.
    odd_rows = {rng.choice([0, n_rows - 1, rng.randrange(n_rows)]) for _ in range(n_rows // 3)}
    for row, label in zip(sorted(odd_rows), rng.sample(ODD_LABELS, n_rows), strict=False):
        labels[row] = label

    draws = rng.choices(DRAWS, k=rng.randint(2, 6))
    rows = [[label, *(draw(rng) for draw in draws)] for label in labels]
    for column in range(1, len(draws) + 1):
        if rng.random() < 0.3:
            value = rng.choice(ODD_VALUES)
            for row in rng.sample(rows, rng.randint(1, 3)):
                row[column] = value
    if rng.random() < 0.4:
        for row in rng.sample([rows[0], rows[1], rows[-1]], rng.randint(1, 2)):
            for column in rng.sample(range(1, len(row)), rng.randint(1, len(draws) - 1)):
                row[column] = None
    return [rng.choice(LABEL_COLUMNS), *rng.sample(COLUMN_NAMES, len(draws))], rows


def save_delimited(path, header, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t" if path.suffix == ".tsv" else ",").writerows(
            [header, *rows]
        )


def save_workbook(path, header, rows):
    with xlsxwriter.Workbook(path, {"strings_to_formulas": False, "in_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([header, *rows]):
            sheet.write_row(number, 0, row)


def save_json(path, header, rows):
    path.write_text(json.dumps([dict(zip(header, row, strict=True)) for row in rows]))


def save_parquet(path, header, rows):
    columns = [list(column) for column in zip(*rows, strict=True)]
    pyarrow.parquet.write_table(pyarrow.table(columns, header), path)


SAVERS = {
    "csv": save_delimited,
    "tsv": save_delimited,
    "xlsx": save_workbook,
    "json": save_json,
    "parquet": save_parquet,
}


def is_verified_total(rows, index):
    """Return whether the row is named as a total, and sums or averages rows in some column."""
    runs = [rows[:index] + rows[index + 1 :]]
    runs += [rows[start:index] for start in range(index - 1)]
    runs += [rows[index + 1 : stop] for stop in range(index + 3, len(rows) + 1)]
    for column, value in enumerate(rows[index][1:], 1):
        for run in runs if value is not None else []:
            parts = [row[column] for row in run if row[column] is not None]
            if parts and value in (
                pytest.approx(sum(parts)),
                pytest.approx(sum(parts) / len(parts)),
            ):
                return rows[index][0] in TOTAL_LABELS
    return False


def find_standard_code(values):
    """Return the column's only negative value if it is a code such as -99, or else None."""
    negatives = {value for value in values if value is not None and value < 0}
    others = [value for value in values if value is not None and value >= 0]
    is_code = len(negatives) == 1 and re.fullmatch(r"-99+(\.\d+)?", str(min(negatives)))
    return min(negatives) if is_code and len(others) >= 3 else None


def read_cells(path, **options):
    """Return the header, the rows and the notes."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        table = rankmi.read_table(path, **options)
    rows = [[None if pd.isna(cell) else cell for cell in row] for row in table.to_numpy(object)]
    return list(table), rows, " ".join(str(warning.message) for warning in caught)


def check_read_as_written(path, header, rows):
    """Check the cells that were read, and return False if the run stopped instead."""
    try:
        read_header, read_rows, notes = read_cells(path)
    except rankmi.InputError as error:
        assert re.search(r"\w+=", str(error)), "The message names no option."
        return False

    read_labels = [row[0] for row in read_rows]
    expected = [
        list(row)
        for index, row in enumerate(rows)
        if row[0] in read_labels or not is_verified_total(rows, index)
    ]
    for column in range(1, len(header)):
        code = find_standard_code([row[column] for row in expected])
        for row, read_row in zip(expected, read_rows, strict=False):
            if row[column] == code and read_row[column : column + 1] == [None]:
                row[column] = None
    assert (read_header, read_rows) == (header, expected), notes
    assert expected == rows or "keep=" in notes, notes
    return True


@pytest.mark.parametrize("extension", SAVERS)
def test_every_cell_is_read_as_written_or_the_run_stops(tmp_path, extension):
    n_read = 0
    for seed in range(N_TABLES):
        header, rows = make_table(seed)
        path = tmp_path / f"{seed}.{extension}"
        SAVERS[extension](path, header, rows)
        n_read += check_read_as_written(path, header, rows)
    assert n_read > N_TABLES / 2  # Stopping at every table is no way to pass.


@pytest.mark.parametrize("extension", SAVERS)
def test_keeping_every_row_and_column_reads_every_cell(tmp_path, extension):
    for seed in range(N_TABLES):
        header, rows = make_table(seed)
        path = tmp_path / f"{seed}.{extension}"
        SAVERS[extension](path, header, rows)
        options = {"keep": [*header[1:], *(row[0] for row in rows)], "id": header[0]}
        options["decimal"] = "."  # In a TSV file, 2.787 could also mean 2787, whatever is kept.
        assert read_cells(path, **options)[:2] == (header, rows), f"seed {seed}"
