"""Cells that span lines are read, stray quotes stop the run, and `keep` accepts single lines."""

import csv
import io
import random

import pandas as pd
import pytest

import rankmi

WORDS = ["oak", "elm", "rate", "year", "north", "price", "survey", "basis", "coast"]
JOINED = 'firm,a,b\nA,1,5\n"B,2,6\nC",3,7\nD,4,8\nE,5,9\n'
SHORT = "firm,a,b\nA,1,5\nB,2\nC,3,7\nD,4\nE,5,9\nF,6,4\n"


def make_rows(rng, kinds):
    def make_cell(kind, row):
        return str(rng.randint(10, 60)) if kind == "n" else f"{rng.choice(WORDS)} {'xyz'[row % 3]}"

    header = [f"head_{letter}" for letter in "abcde"[: len(kinds)]]
    return [header, *([make_cell(kind, row) for kind in kinds] for row in range(12))]


def to_csv(rows, **options):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", **options).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("kinds", ["tt", "ttt", "ttttt", "ttn", "tntn", "tnt"])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_prose_that_spans_lines_is_read_whatever_its_number_of_commas(noted, kinds, quoting):
    rng = random.Random(0)
    rows = make_rows(rng, kinds)
    column = kinds.rindex("t")
    for row in rows[2::2]:
        # With these numbers of commas, the first and the last line are as wide as the table.
        widths = [len(kinds) - column, rng.randint(0, 5), column + 1]
        row[column] = "\n".join(", ".join(rng.choices(WORDS, k=width)) for width in widths)
    table, _ = noted(to_csv(rows, quoting=quoting), header_row=1)
    assert table.iloc[:, column].tolist() == [row[column] for row in rows[1:]]


@pytest.mark.parametrize("kinds", ["tt", "tttt", "tnn", "ntnt"])
@pytest.mark.parametrize("sep", [",", ", ", ";", "\t"])
def test_stray_quotes_stop_the_run_wherever_they_are(read, kinds, sep):
    rng = random.Random(1)
    for column in range(len(kinds)):
        rows = make_rows(rng, kinds)
        first = rng.randint(3, 7)
        last = first + rng.randint(1, 3)
        rows[first][column] = '"' + rows[first][column]
        rows[last][column] += '"'
        with pytest.raises(rankmi.InputError, match=f"joins lines {first + 1} to {last + 1}"):
            read("".join(sep.join(row) + "\n" for row in rows), header_row=1)


@pytest.mark.parametrize(
    "lines",
    [
        '"Korea, Rep.",2,6,"big\nChad,3,7,12 inch"',  # beside a cell that is rightly quoted
        'B,2,6,"big\nC,absent,7,12 inch"',  # with a word among the numbers
        'B, 2, 6, "big\nC, 3, 7, 12 inch"',  # typed with spaces, unlike the other rows
        'B,2,6,"big,\nC,3,7,12 inch",',  # with a separator at the end of the line
    ],
)
def test_stray_quotes_are_found_in_untidy_rows(read, lines):
    rows = "".join(f"Firm {row},{row},{row + 20},small\n" for row in range(8))
    with pytest.raises(rankmi.InputError, match="joins lines 10 to 11"):
        read(f"firm,a,b,size\n{rows}{lines}\nZ,9,9,small\n")


def test_the_world_bank_metadata_is_read_as_pandas_reads_it(noted, published_data):
    path = published_data / "countries" / "worldbank-metadata.csv"
    table, _ = noted(path.read_bytes())
    expected = pd.read_csv(path)
    for name in ("Country Code", "SpecialNotes", "TableName"):
        assert table[name].fillna("").tolist() == expected[name].fillna("").str.strip().tolist()


def test_keeping_a_line_accepts_only_that_quote(read):
    with pytest.raises(rankmi.InputError, match="keep='line 3'"):
        read(JOINED)
    assert read(JOINED, keep="line 3")["firm"].tolist() == ["A", "B,2,6\nC", "D", "E"]
    with pytest.raises(rankmi.InputError, match="keep='line 7'"):
        read(JOINED + '"F,2,6\nG",3,7\n', keep=["line 3", "short rows"])


@pytest.mark.parametrize("keep", [["line 3", "Line 5"], ["B", "d"], "short rows"])
def test_kept_short_rows_end_in_missing_values(noted, keep):
    table, notes = noted(SHORT, keep=keep)
    assert table["b"].fillna(0).tolist() == [5, 0, 7, 0, 9, 4]
    assert "2 rows with too few cells (lines 3, 5)" in notes


def test_keeping_one_short_row_does_not_accept_the_next(read):
    with pytest.raises(rankmi.InputError, match="Line 5 has 2 cells.*keep='line 5'"):
        read(SHORT, keep="line 3")


@pytest.mark.parametrize("keep", [["line 3", "line 5"], "short rows"])
def test_the_other_checks_still_apply_to_kept_lines(noted, keep):
    table, notes = noted(SHORT.replace("B,2", "B,-999") + "Source: a survey\n", keep=keep)
    assert table["a"].fillna(0).tolist() == [1, 0, 3, 4, 5, 6] and "-999" in notes


def test_a_line_on_which_no_row_starts_cannot_be_kept(read):
    with pytest.raises(rankmi.InputError, match="keep='line 4' names no"):
        read(JOINED, keep=["line 3", "line 4"])


def test_the_advice_works_with_several_files_and_reveals_no_label(run, document, write):
    files = [write(SHORT.replace("D,4", "D,4,1").replace("B,", "Hushco,"), "one.csv")]
    files.append(write("firm,a,b\nX,7,2\nY,8,3\nZ,9,6\n", "two.csv"))
    message = run("select", *files, "--exclude=firm", status=1).stderr
    assert "--keep 'line 3'" in message and "Hushco" not in message
    assert document("select", *files, "--exclude=firm", "--keep=line 3")["rows"] == 9
