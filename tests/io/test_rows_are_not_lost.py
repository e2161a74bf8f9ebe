"""A line that holds data is never dropped as a title, a header or a footnote."""

import re
import shlex

import pytest
from small_tables import CLEAN, LINES, NAMES

import rankmi

WIDE = "name,a,b,c,d,e\n" + "".join(f"N{i},{i},{i * i},{30 - i},{i % 5},7\n" for i in range(12))


@pytest.mark.parametrize(
    ("name", "hint", "n_rows"),
    [
        ("table-above.csv", "--header-row 7", 12),
        ("table-above.csv", "--cells 1:5", 4),
        ("first-row-header.csv", "--na-values 'lead=<0.5 mg/l' --na-values 'zinc=<1 mg/l'", 6),
        ("unnamed-last-column.tsv", "--keep 'column 5'", 20),
        ("stray-number.xlsx", "--cells A:E", 20),
        ("stray-number.xlsx", "--keep 'column 6'", 20),
        ("hash-notes-spaces.txt", "--sep space --header-row 4", 20),
    ],
)
def test_made_up_cases_stop_with_a_hint_that_works(cases_folder, run, document, name, hint, n_rows):
    path = cases_folder / "rows" / name
    assert hint in " ".join(run("select", path, "-k", 2, status=1).stderr.split())
    assert document("select", path, "-k", 2, *shlex.split(hint))["rows"] == n_rows


def test_names_in_a_comment_become_the_header(cases_folder):
    path = cases_folder / "rows" / "hash-notes-spaces.txt"
    table = rankmi.read_table(path, sep="space", header_row=4)
    assert list(table) == ["year", "flow", "depth", "temp", "oxygen"]


@pytest.mark.parametrize("label", ["*Kosovo", "†St Helena", "Source Energy"])
def test_a_sparse_last_row_with_a_marked_name_is_data(read, label):
    assert read(f"{WIDE}{label},80,,,,\n").iloc[-1, :2].tolist() == [label, 80]


@pytest.mark.parametrize(
    "line", ["* as counted in,80,,,,", "Kosovo:,80,,,,", "\nKorea: South,80,,,,"]
)
def test_a_last_line_that_may_be_a_note_or_data_stops_the_run(read, line):
    label = line.strip().split(",")[0]
    with pytest.raises(rankmi.InputError, match=f"cells='1:13'.*keep='{re.escape(label)}'"):
        read(WIDE + line)
    assert len(read(WIDE + line, keep=label)) == 13
    assert len(read(WIDE + line, cells="1:13")) == 12


def test_a_row_whose_only_value_is_a_level_is_not_a_note(read):
    rows = "".join(f"N{i},{i},{i * i},{['low', 'high'][i % 2]}\n" for i in range(12))
    assert len(read(f"name,a,b,risk\n*Kosovo,,,high\n{rows}*Taiwan,,,low\n")) == 14
    # A level in upper case is not a heading, even if the row has nothing else.
    rows = rows.replace("low", "NO RISK")
    assert len(read(f"name,a,b,risk\n{rows},,,NO RISK\n{rows}")) == 25


@pytest.mark.parametrize(
    "first",
    ["Ash (upstream),<0.5 mg/l,<1 mg/l,<2 mg/l", "Ash,5 (est.),6 (est.),7 (est.)", ",ill,ill,3"],
)
def test_a_first_row_of_values_with_text_never_joins_the_header(read, first):
    with pytest.raises(rankmi.InputError, match="[Ll]ine 2"):
        read(f"{NAMES}{first}\n{LINES}")


def test_metadata_above_the_header_is_dropped_but_a_narrow_table_is_not(read):
    assert len(read("Station,Ash\nLatitude,52.1\nLongitude,4.3\nHeight,12\n\n" + CLEAN)) == 12
    with pytest.raises(rankmi.InputError, match="header_row=6.*cells='1:4'"):
        read("name,a\nU,52.1\nV,4.3\nW,12\n\n" + CLEAN)


def test_a_header_that_is_one_name_short_needs_evidence_for_row_names(read):
    body = LINES.replace(",", "\t")
    quoted = re.sub(r"N\d+", r'"\g<0>"', body)
    assert read("x\ty\tz\n" + quoted)["x"][0] == 10
    assert read("run1\trun2\trun3\n" + body)["run1"][0] == 10
    with pytest.raises(rankmi.InputError, match="keep='column 1'.*keep='column 4'"):
        read("x\ty\tz\n" + body)
    assert read("x\ty\tz\n" + body, keep="column 1")["x"][0] == 10
    assert read("x\ty\tz\n" + body, keep="column 4")["x"][0] == "N0"


def test_keep_spares_a_heading_an_index_and_one_row_of_a_block_below(read):
    assert len(read(CLEAN + "NORTH KOREA,,,\n", keep="North Korea")) == 13
    indexed = ",name,a,b,c\n" + "".join(f"{i},{x}\n" for i, x in enumerate(LINES.splitlines()))
    assert "column 1" in read(indexed, keep="column 1")
    with_block = "rank" + indexed + "\n,Regions,,,\n,North,11,52,120\n,South,12,53,130\n"
    assert read(with_block, keep="South")["name"].tolist()[-2:] == ["N11", "South"]


def test_a_suggested_range_stays_within_the_range_that_was_given(read):
    text = "".join(f"x,{line},\n" for line in CLEAN.splitlines()).replace("108,", "108,7")
    with pytest.raises(rankmi.InputError, match="column F.*cells='B:E'"):
        read(text, cells="B:F")
    assert read(text, cells="B:E").shape == (12, 4)
