"""A random table, written in a random format, reads back with the same values."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest

import rankmi

FULL_WIDTH_DIGITS = str.maketrans("0123456789", "０１２３４５６７８９")
NUMBER_STYLES = [
    lambda text: text,
    lambda text: text + "%",
    lambda text: text + " kg",
    lambda text: text.replace("-", "−"),
    lambda text: f"({text[1:]})" if text[0] == "-" else text,
    lambda text: text[1:] + "-" if text[0] == "-" else text,
    lambda text: "-$" + text[1:] if text[0] == "-" else "$" + text,
    lambda text: text + "\u00a0€",
    lambda text: text.translate(FULL_WIDTH_DIGITS),
    lambda text: f" {text} ",
]


def format_column(values, rng, decimal_mark):
    """Return the values as cells, in a random number format with the given decimal mark."""
    thousands_separator = rng.choice(["", "'", "\u202f", "." if decimal_mark == "," else ","])
    apply_style = NUMBER_STYLES[rng.integers(len(NUMBER_STYLES))]
    missing_marker = rng.choice(["", "NA", "n/a", "-", "..", "#DIV/0!"])
    punctuation = str.maketrans({",": str(thousands_separator), ".": str(decimal_mark)})
    return [
        missing_marker if np.isnan(value) else apply_style(f"{value:,.2f}".translate(punctuation))
        for value in values
    ]


def make_random_file(seed):
    """Return the bytes of an untidy delimited file, and the table that it holds."""
    rng = np.random.default_rng(seed)
    n_rows = rng.choice([8, 8, 30, 30, 600, 2_500])
    n_columns = rng.integers(2, 7)
    values = (rng.normal(size=(n_rows, n_columns)) * 10.0 ** rng.integers(0, 6, n_columns)).round(2)
    values[rng.random(values.shape) < 0.05] = np.nan
    table = pd.DataFrame(values, columns=[f"measure {letter}" for letter in "abcdef"[:n_columns]])
    sep = rng.choice(list(",;\t|"))
    decimal_mark = rng.choice(list(".,"))
    labels = ["NA", 'Smith, "the" elder', *(f"place {row}" for row in range(2, n_rows))]
    with_totals = np.vstack([values, np.nansum(values, axis=0)])
    columns = [format_column(column, rng, decimal_mark) for column in with_totals.T]
    body = [[label, *(column[row] for column in columns)] for row, label in enumerate(labels)]

    def sometimes():
        return rng.random() < 0.3

    lines = [["name", *table.columns], *[["", *["(units)"] * n_columns]] * sometimes(), *body]
    if sometimes():
        lines.insert(len(lines) // 2, [""] * (n_columns + 1))
    if sometimes():
        lines.append(["Total", *(column[-1] for column in columns)])
    if sometimes():
        lines = [["Survey of places"], ["Updated", "2024-03-01"], [], *lines]
    if sometimes():
        lines += [[], ["Source: the office, 2024"]]
    if sometimes():  # as a spreadsheet saves a table that starts in column B
        lines = [["", *line, *[""] * (n_columns + 2 - len(line))] for line in lines]
    text = io.StringIO()
    options = {"lineterminator": rng.choice(["\n", "\r\n", "\r"]), "quoting": int(sometimes())}
    csv.writer(text, delimiter=sep, **options).writerows(lines)
    content = text.getvalue().encode("utf-8-sig" if sometimes() else "utf-8")
    return gzip.compress(content) if sometimes() else content, table.assign(name=labels)


@pytest.mark.parametrize("seed", range(300))
def test_a_random_table_in_a_random_format_reads_back_unchanged(write, seed):
    content, expected = make_random_file(seed)
    found = rankmi.read_table(write(content))
    pd.testing.assert_frame_equal(
        found, expected, check_like=True, check_dtype=False, check_exact=True
    )
