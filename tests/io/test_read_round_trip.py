"""A random table, written in a random form, reads back with the same values."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest

import rankmi

WIDE_DIGITS = str.maketrans("0123456789", "０１２３４５６７８９")
SPELLINGS = [
    lambda text: text,
    lambda text: text + "%",
    lambda text: text + " kg",
    lambda text: text.replace("-", "−"),
    lambda text: f"({text[1:]})" if text[0] == "-" else text,
    lambda text: text[1:] + "-" if text[0] == "-" else text,
    lambda text: "-$" + text[1:] if text[0] == "-" else "$" + text,
    lambda text: text + "\u00a0€",
    lambda text: text.translate(WIDE_DIGITS),
    lambda text: f" {text} ",
]


def typed(values, random, mark):
    group = random.choice(["", "'", "\u202f", "." if mark == "," else ","])
    spell = SPELLINGS[random.integers(len(SPELLINGS))]
    gap = random.choice(["", "NA", "n/a", "-", "..", "#DIV/0!"])
    marks = str.maketrans({",": str(group), ".": str(mark)})
    return [gap if np.isnan(value) else spell(f"{value:,.2f}".translate(marks)) for value in values]


def random_file(seed):
    random = np.random.default_rng(seed)
    rows, width = random.choice([8, 8, 30, 30, 600, 2_500]), random.integers(2, 7)
    values = (random.normal(size=(rows, width)) * 10.0 ** random.integers(0, 6, width)).round(2)
    values[random.random(values.shape) < 0.05] = np.nan
    table = pd.DataFrame(values, columns=[f"measure {letter}" for letter in "abcdef"[:width]])
    sep = random.choice(list(",;\t|"))
    mark = random.choice(list(".,"))
    labels = ["NA", 'Smith, "the" elder', *(f"place {row}" for row in range(2, rows))]
    body = [
        list(row) for row in zip(labels, *(typed(c, random, mark) for c in values.T), strict=True)
    ]

    def sometimes():
        return random.random() < 0.3

    lines = [["name", *table.columns], *[["", *["(units)"] * width]] * sometimes(), *body]
    if sometimes():
        lines.insert(len(lines) // 2, [""] * (width + 1))
    if sometimes():
        lines.append(["Total", *body[0][1:]])
    if sometimes():
        lines = [["Survey of places"], ["Updated", "2024-03-01"], [], *lines]
    if sometimes():
        lines += [[], ["Source: the office, 2024"]]
    if sometimes():  # as a spreadsheet saves a table that starts in column B
        lines = [["", *line, *[""] * (width + 2 - len(line))] for line in lines]
    text = io.StringIO()
    options = {"lineterminator": random.choice(["\n", "\r\n", "\r"]), "quoting": int(sometimes())}
    csv.writer(text, delimiter=sep, **options).writerows(lines)
    content = text.getvalue().encode("utf-8-sig" if sometimes() else "utf-8")
    return gzip.compress(content) if sometimes() else content, table.assign(name=labels)


@pytest.mark.parametrize("seed", range(300))
def test_a_random_table_in_a_random_format_reads_back_unchanged(write, seed):
    content, expected = random_file(seed)
    found = rankmi.read_table(write(content))
    pd.testing.assert_frame_equal(
        found, expected, check_like=True, check_dtype=False, check_exact=True
    )
