"""Where the table lies in a file: its header, and the rows that are not data."""

import pandas as pd
import pytest
from small_tables import CLEAN, FIRMS, FIRMS_CSV, LINES, NAMES

import rankmi

HEADER = "tree,age,girth\n"
BODY = "Ash,4,2.5\nElm,1,7.25\nFir,9,1.5\nOak,3,3.5\nYew,6,0.5\n"
TREES = ["Ash", "Elm", "Fir", "Oak", "Yew"]


def add_cells_beside(header, cells):
    """Return the table of trees, with these cells added to the end of its lines."""
    lines = zip((HEADER + BODY).splitlines(), [header, *cells], strict=True)
    return "".join(f"{left},{right}\n" for left, right in lines)


def read_with_notes(path, **options):
    """Return the table and its notes as one string, and require at least one note."""
    with pytest.warns(rankmi.DataWarning) as caught:
        table = rankmi.read_table(path, **options)
    return table, " ".join(str(warning.message) for warning in caught)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("0,1,2\n5,7,6\n8,2,9\n", ["0", "1", "2"]),
        ("tree,2021,2020,2019\nAsh,1999,2000,2001\nElm,2003,2001,2002\n",
         ["tree", "2021", "2020", "2019"]),
        (",Size,,Age,\ntree,low,high,low,high\nAsh,1,2,3,4\nElm,5,6,7,9\n",
         ["tree", "Size low", "Size high", "Age low", "Age high"]),
        ("a,Size,\n,low,high\nAsh,1,2\nElm,5,6\n", ["column 1", "low", "high"]),
        ("Notes,on,trees,here\n\ntree,age,girth\n" + BODY, ["tree", "age", "girth"]),
    ],
)  # fmt: skip
def test_column_names_are_found_in_numeric_and_multi_line_headers(noted, text, names):
    assert list(noted(text)[0]) == names


@pytest.mark.parametrize("first", ["0,1,3", "2,3,4", "2021,2019,2020"])
def test_arbitrary_numbers_in_the_first_line_are_not_a_header(noted, first):
    with pytest.raises(rankmi.InputError, match="Line 1 holds numbers where names"):
        noted(f"{first}\n2003,2001,2002\n2005,2004,2009\n")


def test_without_a_header_the_table_starts_below_its_title(noted):
    table, notes = noted("Title\nAsh,4,\n" + BODY[10:], no_header=True)
    assert table["column 1"].tolist() == TREES and "down to line 1." in notes
    assert len(noted("Title\nu,v\nw,x\n", no_header=True)[0]) == 2


@pytest.mark.parametrize(
    ("header", "cells", "names", "expected_note"),
    [
        (",", [",see me", *[","] * 4], [], "Dropped a separate block of cells from column 5 on."),
        (",", [",u", ",v", ",w", ",x", ",y"], ["column 4"], "1 empty column"),
        (",note", [",see me", *[","] * 4], ["note"], "1 empty column"),
        (",mass,size", [",3,1", ",4,2", *[",,"] * 3], ["mass", "size"], "1 empty column"),
        (",bush,kind", [",Box,u", ",Ivy,v", *[",,"] * 3], ["bush", "kind"], "1 empty column"),
    ],
)
def test_cells_beside_the_table_are_dropped_only_if_sparse_and_unnamed(
    noted, header, cells, names, expected_note
):
    table, notes = noted(add_cells_beside(header, cells))
    assert list(table)[3:] == names and table["tree"].tolist() == TREES and expected_note in notes


@pytest.mark.parametrize(
    ("index", "is_dropped"),
    [([7, 3, 9, 4], True), ([0, 1, 0, 1], True), ([7, 3, 7, 4], False), ([0, -1, 2, 3], False)],
)
def test_an_unnamed_first_column_is_dropped_only_if_it_looks_like_a_saved_index(
    noted, index, is_dropped
):
    text = pd.DataFrame({"a": [1, 5, 2, 8], "b": [3, 1, 4, 4]}, index).to_csv()
    assert ("column 1" not in noted(text)[0]) == is_dropped


@pytest.mark.parametrize(
    ("line", "is_kept"),
    [("Box,,", True), ("Box,dead,dead", True), ("LOW BUSHES,,", False), (",unknown,", False)],
)
def test_a_line_without_numbers_is_dropped_only_if_it_looks_like_a_heading(noted, line, is_kept):
    table, notes = noted(HEADER + BODY + line + "\n" + BODY.lower(), na_values="dead")
    assert len(table) == 10 + is_kept and ("headings or notes (line 7)" in notes) != is_kept


def test_a_repeated_header_is_dropped_but_a_row_that_starts_like_it_is_kept(noted):
    table, notes = noted(HEADER + BODY + HEADER + "tree,2,8\n\n,,\n" + "Box,5,9\n\n")
    assert table["tree"].tolist() == [*TREES, "tree", "Box"]
    assert notes.startswith(
        "Dropped 1 row repeating the header (line 7). Dropped 2 rows with no values (lines 9, 10)."
    )


def test_a_note_lists_only_the_first_dropped_lines(noted):
    notes = noted(HEADER + BODY.replace("\n", "\n,,\n") + "Box,5,9\n")[1]
    assert notes == "Dropped 5 rows with no values (lines 3, 5, 7, 9 and more)."


def test_an_empty_line_named_as_the_header_is_refused(noted):
    with pytest.raises(rankmi.InputError, match="Line 2 was given as the header, but it is empty"):
        noted("Title\n,,\n" + HEADER + BODY, header_row=2)


def test_a_stray_quote_is_reported_with_the_lines_that_it_joins(reading, write):
    with pytest.raises(rankmi.InputError, match="quote on line 4 joins lines 4 to 7"):
        rankmi.read_table(reading / "stray-quote.csv")
    assert "\n" in "".join(rankmi.read_table(reading / "stray-quote.csv", no_tidy=True).iloc[:, 0])
    in_numbers = FIRMS_CSV.replace("B,9", 'B,"9').replace("D,12", 'D,12"')
    with pytest.raises(rankmi.InputError, match="quote on line 3 joins lines 3 to 5"):
        rankmi.read_table(write(in_numbers))


@pytest.mark.parametrize("text", ["1, High St,\nTown, County, 12", "a\nb,c,d\ne"])
@pytest.mark.parametrize("order", [["firm", "a", "b"], ["a", "b", "firm"]])
def test_a_real_multi_line_cell_is_read_without_a_warning(write, text, order):
    table = FIRMS.replace("C", text)[order]
    selection = rankmi.select(write(table.to_csv(index=False)), method="mean")
    assert (selection.rows, selection.warnings) == (7, [])


def test_a_line_quoted_as_a_whole_is_split_into_cells(reading):
    table, notes = read_with_notes(reading / "wrapped-rows.csv")
    assert len(table) == 20 and table.iloc[11].tolist() == ["Isles, The", 41.3, 49.6, 38.6]
    assert "lines 2, 13" in notes


@pytest.mark.parametrize("name", ["Total (France)", "Mean/Green", "North total"])
@pytest.mark.parametrize("is_first", [False, True])
def test_a_label_that_resembles_a_total_is_dropped_only_if_its_numbers_are_sums(
    write, name, is_first
):
    def with_row(numbers):
        header, body = FIRMS_CSV.split("\n", 1)
        line = f'"{name}",{numbers}\n'
        return write(f"{header}\n{line}{body}" if is_first else FIRMS_CSV + line)

    assert len(rankmi.read_table(with_row("10,22"))) == 8
    assert read_with_notes(with_row("42,273"))[0]["firm"].tolist() == list("ABCDEFG")


def test_rows_called_min_and_max_are_kept_unless_they_hold_the_extremes(write):
    assert len(rankmi.read_table(write(FIRMS_CSV + "Min,5,30\nMax,8,60\n"))) == 9
    assert len(rankmi.read_table(write(FIRMS_CSV + "Max,8,60\nTotal,50,333\n"))) == 8
    assert len(rankmi.read_table(write(FIRMS_CSV + "Min,1,11\nMax,12,70\nMean,6,39\n"))) == 7


@pytest.mark.parametrize("options", [{}, {"header_row": 1}])
def test_a_first_row_of_data_never_joins_the_header(read, options):
    ratings = "".join(f"{1200 + i},{1300 + i % 5},{1100 + i % 7}\n" for i in range(12))
    assert len(read("x,y,z\n1950,2010,1890\n" + ratings, **options)) == 13
    with pytest.raises(rankmi.InputError, match="line 2.*'absent'"):
        read(NAMES + "Amy,absent,ill,absent\n" + LINES, **options)
    for units in ("Unit,kg,m,s\n", "Town,(kg),%,m/s\n", ",kg,m,s\n"):
        assert len(read(NAMES + units + LINES, **options)) == 12


def test_a_last_row_is_dropped_only_if_it_is_clearly_a_summary(read):
    assert len(read(CLEAN + "Total Allergy Care,20,50,110\n")) == 13
    medals = "n,g,s,p\na,1,0,3\nb,0,1,1\nc,1,1,4\nd,1,0,3\ne,0,1,1\nf,1,1,5\ng,4,4,12\n"
    assert len(read(medals)) == 7
    means = ",".join(f"{mean:.2f}" for mean in read(CLEAN).iloc[:, 1:].mean())
    assert len(read(f"{CLEAN}Mean,{means}\n")) == 12
    with pytest.raises(rankmi.InputError, match="Line 14 seems to be a total"):
        read(f"{CLEAN},{means}\n")


def test_no_tidy_keeps_every_non_empty_row(read):
    content = CLEAN + "NORTH SIDE,,,\n\nTotal,318,623,1754\n"
    assert (len(read(content)), len(read(content, no_tidy=True))) == (12, 14)


def test_ditto_marks_are_reported_as_a_possible_cause_of_joined_lines(read):
    with pytest.raises(rankmi.InputError, match="line 3 .*ditto"):
        read('n,region,a\nx,North,1\ny,",2\nz,",3\n')
