"""A table that is cut into files reads as it does whole, whatever the files' formats and styles."""

import csv
import json
import warnings
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

import rankmi

LABELS = ["C", "C++", "C#", "A+", "A-", "A1-11", "A11-1", "राम", "रीमा", "José", "Jose", "JOSE"]
LABELS += ["東京", "京都", "Ωμέγα", "Йод", "Иод", "ไม้", "ไม่", "O'Neil; Jr.", "Korea, Rep.", "NA"]
STYLES = ["plain", "grouped", "german", "tabs", "json", "xlsx", "parquet"]


def make_table(rng):
    """Return columns of exact values, with None for a missing one."""
    n_rows = len(LABELS)

    def draw(high, n_decimals):
        # Each value ends in 1, so that none looks like a code or loses a decimal.
        return [Decimal(10 * int(n) + 1).scaleb(-n_decimals) for n in rng.integers(1, high, n_rows)]

    table = {
        "name": [LABELS[index] for index in rng.permutation(n_rows)],
        "t": draw(900, 2),
        "T": draw(400_000, 1),
        "thousandths": draw(900, 3),
        "count": draw(90_000, 0),
        "share": draw(99, 1),
        "large": [2**53 + int(n) for n in rng.permutation(n_rows)],
        "grade": rng.permutation((["poor", "fair", "good", "excellent"] * 6)[:n_rows]).tolist(),
    }
    for name in ("T", "count", "share", "large", "grade"):
        table[name][rng.integers(n_rows)] = None
    return table


def to_cell(name, value, style):
    if value is None or isinstance(value, str):
        return value or ""
    text = f"{value:,}" if style in ("grouped", "german") else str(value)
    if style == "german":
        text = text.translate(str.maketrans(".,", ",."))
    return f"{text}%" if name == "share" else text


def to_typed_cell(name, value):
    if value is None or isinstance(value, str):
        return value
    return to_cell(name, value, "plain") if name in ("share", "large") else float(value)


def save(table, path, style):
    names = list(table)
    rows = [dict(zip(names, row, strict=True)) for row in zip(*table.values(), strict=True)]
    if style == "parquet":
        columns = {name: [to_typed_cell(name, value) for value in table[name]] for name in names}
        if "large" in table:
            columns["large"] = pd.array(table["large"], "Int64")
        pd.DataFrame(columns).to_parquet(path)
    elif style == "json":
        records = [{name: to_typed_cell(name, row[name]) for name in names} for row in rows]
        path.write_text(json.dumps(records))
    elif style == "xlsx":
        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            percent = book.add_format({"num_format": "0.0%"})
            sheet.write_row(0, 0, names)
            for number, row in enumerate(rows, 1):
                for column, (name, value) in enumerate(row.items()):
                    if name == "share" and value is not None:
                        sheet.write(number, column, float(value / 100), percent)
                    else:
                        sheet.write(number, column, to_typed_cell(name, value))
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, delimiter={"german": ";", "tabs": "\t"}.get(style, ","))
            writer.writerow(names)
            writer.writerows([to_cell(name, row[name], style) for name in names] for row in rows)
    return path


def list_values(frame):
    return {name: [None if pd.isna(each) else each for each in frame[name]] for name in frame}


def list_true_values(table, rows):
    def to_value(value):
        return float(value) if isinstance(value, Decimal) else value

    return {name: [to_value(column[row]) for row in rows] for name, column in table.items()}


def check_against_truth(paths, table, rng, added=()):
    """Read the files with and without conditions, and compare them with the exact values."""
    all_rows = range(len(LABELS))
    bound = sorted(table["t"])[rng.integers(1, 12)]
    dropped = "राम"
    above = [row for row in all_rows if table["t"][row] >= bound and table["name"][row] != dropped]
    filters = {"where": {"t >=": float(bound)}, "where_not": {"name": dropped}}
    for options, rows in (({}, all_rows), (filters, above)):
        with warnings.catch_warnings(action="ignore"):
            found = rankmi.read_table(paths, **options)
        assert sorted(found) == sorted([*table, *added])
        assert list_values(found[list(table)]) == list_true_values(table, rows)
        assert found.index.tolist() == list(rows)
        assert found["grade"].cat.ordered


@pytest.mark.parametrize("seed", range(20))
def test_a_table_cut_by_rows_reads_as_a_whole(tmp_path, seed):
    pytest.importorskip("pyarrow")
    rng = np.random.default_rng(seed)
    table = make_table(rng)
    cuts = sorted(rng.choice(range(3, 20, 3), rng.integers(1, 4), replace=False))
    styles = rng.choice(STYLES, len(cuts) + 1, replace=False)
    paths = []
    for style, start, stop in zip(styles, [0, *cuts], [*cuts, None], strict=True):
        names = ["name", *rng.permutation(list(table)[1:]).tolist()]
        piece = {name: table[name][start:stop] for name in names}
        paths.append(save(piece, tmp_path / style, style))
    check_against_truth(paths, table, rng, added=["file"])


@pytest.mark.parametrize("seed", range(20))
def test_a_table_cut_by_columns_reads_as_a_whole(tmp_path, seed):
    pytest.importorskip("pyarrow")
    rng = np.random.default_rng(seed)
    table = make_table(rng)
    # "t" shows each file's decimal mark to the two columns whose cells could be read either way.
    groups = [["t", "T", "thousandths", "count"], ["large", "grade"], ["share"]]
    if rng.random() < 0.5:
        groups = [groups[0], groups[1] + groups[2]]
    paths = []
    for index, names in enumerate(groups):
        # Alone in its column, a workbook's 10% is 0.1, as it is in a single workbook.
        style = rng.choice([each for each in STYLES if each != "xlsx" or "share" not in names])
        rows = rng.permutation(len(LABELS)) if index else range(len(LABELS))
        piece = {name: [table[name][row] for row in rows] for name in ["name", *names]}
        paths.append(save(piece, tmp_path / f"{index} {style}", style))
    check_against_truth(paths, table, rng)
