"""Files that were misread in silence, or refused with advice that did not work."""

import json
import re
import shlex
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pyarrow
import pytest

import rankmi
from rankmi import spelling

FIRMS = pd.DataFrame(
    {"firm": list("ABCDEFG"), "a": [3, 9, 4, 12, 7, 1, 6], "b": [20, 50, 35, 70, 44, 11, 43]}
)
CLEAN = FIRMS.to_csv(index=False)


@pytest.fixture
def cases(edges):
    return edges / "reading"


def notes(path, **options):
    with pytest.warns(rankmi.DataWarning) as caught:
        table = rankmi.read_table(path, **options)
    return table, " ".join(str(one.message) for one in caught)


@pytest.mark.parametrize("cell", ["Over15", "Above 9", "9 or more", "see note 3", "Type18"])
def test_text_is_a_number_only_if_all_of_it_is_understood(write, cell):
    lines = [f"r{row},{row % 8 + 1},{row}" for row in range(19)] + [f"last,{cell},3"]
    with pytest.raises(rankmi.InputError, match=f"line 21, column 'visits', '{cell}' is not"):
        rankmi.read_table(write("\n".join(["name,visits,spend", *lines])))


def test_names_that_end_in_numbers_are_no_scale(write):
    table = rankmi.read_table(write("phone,a,b\nPixel 8,1,2\nNord 3,4,5\nXperia 10,6,1\n"))
    assert table["phone"].tolist() == ["Pixel 8", "Nord 3", "Xperia 10"]


def test_a_stray_quote_is_blamed(cases, write):
    with pytest.raises(rankmi.InputError, match="quote on line 4 joins lines 4 to 7"):
        rankmi.read_table(cases / "stray-quote.csv")
    assert "\n" in "".join(rankmi.read_table(cases / "stray-quote.csv", no_tidy=True).iloc[:, 0])
    in_numbers = CLEAN.replace("B,9", 'B,"9').replace("D,12", 'D,12"')
    with pytest.raises(rankmi.InputError, match="quote on line 3 joins lines 3 to 5"):
        rankmi.read_table(write(in_numbers))


@pytest.mark.parametrize("text", ["1, High St,\nTown, County, 12", "a\nb,c,d\ne"])
@pytest.mark.parametrize("order", [["firm", "a", "b"], ["a", "b", "firm"]])
def test_a_true_cell_of_several_lines_reads_in_peace(write, text, order):
    table = FIRMS.replace("C", text)[order]
    selection = rankmi.select(write(table.to_csv(index=False)), method="mean")
    assert (selection.rows, selection.warnings) == (7, [])


def test_lines_that_are_quoted_whole_are_rows(cases):
    table, said = notes(cases / "wrapped-rows.csv")
    assert len(table) == 20 and table.iloc[11].tolist() == ["Isles, The", 41.3, 49.6, 38.6]
    assert "lines 2, 13" in said


@pytest.mark.parametrize("name", ["Total (France)", "Mean/Green", "North total"])
@pytest.mark.parametrize("is_first", [False, True])
def test_a_name_like_a_total_needs_the_numbers_too(write, name, is_first):
    def with_row(numbers):
        header, body = CLEAN.split("\n", 1)
        line = f'"{name}",{numbers}\n'
        return write(f"{header}\n{line}{body}" if is_first else CLEAN + line)

    with pytest.raises(rankmi.InputError, match="seems to sum up"):
        rankmi.read_table(with_row("10,22"))
    assert notes(with_row("42,273"))[0]["firm"].tolist() == list("ABCDEFG")


def test_min_and_max_may_be_people(write):
    assert len(rankmi.read_table(write(CLEAN + "Min,5,30\nMax,8,60\n"))) == 9
    assert len(rankmi.read_table(write(CLEAN + "Max,8,60\nTotal,50,333\n"))) == 8
    assert len(rankmi.read_table(write(CLEAN + "Min,1,11\nMax,12,70\nMean,6,39\n"))) == 7


def advice(text, flag):
    return shlex.split(re.search(rf"{flag} ('[^']*'|[^ .,]+)", text)[0])


def test_a_level_may_hold_a_comma(write, document):
    path = write(FIRMS.assign(c=["No", "Yes, often"] * 3 + ["No"]).to_csv(index=False))
    result = document("select", path, "--order", 'c=No, "Yes, often"')
    assert result["provenance"]["options"]["order"] == {"c": ["No", "Yes, often"]}
    assert spelling.shell_words("order", {"c": ["No", "Yes, often"]})[1] == 'c=No,"Yes, often"'


@pytest.mark.parametrize(("name", "word"), [("suppressed", "s"), ("glued-number", "Over15")])
def test_advice_on_gaps_works_when_pasted(cases, run, document, name, word):
    said = run("select", cases / f"{name}.csv", status=1).stderr
    assert advice(said, "--na-values") == ["--na-values", word] and "--order" not in said
    assert len(document("select", cases / f"{name}.csv", "--na-values", word)["attributes"]) == 3


def test_other_formats_are_named(cases, write):
    with pytest.raises(rankmi.InputError, match="is a Stata file.*CSV, with export delimited"):
        rankmi.read_table(cases / "survey.dta")
    with pytest.raises(rankmi.InputError, match="no list of records"):
        rankmi.read_table(write("[[1, 2], [3, 4]]"))
    assert list(rankmi.read_table(write(CLEAN.replace("firm", "[firm]"))))[0] == "[firm]"


def test_json_records(cases, write):
    expected = pd.DataFrame(json.loads((cases / "records.json").read_text()))
    assert rankmi.read_table(cases / "records.json").to_dict() == expected.to_dict()
    table = rankmi.read_table(write('{"n\\ud83d": "a\\ud83d", "x": 1}\n{"x": 2}\n'))
    assert table.iloc[0].to_dict() == {"n\\ud83d": "a\\ud83d", "x": 1}


def test_parquet_parts_that_differ(tmp_path):
    FIRMS[:4].to_parquet(tmp_path / "1.parquet", index=False)
    FIRMS[4:].assign(a=[0.5, 1.5, 2.5], c=[7, 8, 9]).to_parquet(tmp_path / "2.parquet", index=False)
    (tmp_path / "README.md").write_text("# Parts")
    table = rankmi.read_table(tmp_path)
    assert table["a"].tolist() == [3, 9, 4, 12, 0.5, 1.5, 2.5]
    assert table["c"].fillna(0).tolist() == [0, 0, 0, 0, 7, 8, 9]
    (tmp_path / "3.parquet").write_text("cut off")
    with pytest.raises(rankmi.InputError, match="damaged"):
        rankmi.read_table(tmp_path)


def test_parquet_from_arrow_types(tmp_path):
    nested = {"tags": [[1]] * 7, "kind": pyarrow.array(list("xyxyxyx")).dictionary_encode()}
    table = pyarrow.table(FIRMS.to_dict("list") | nested).to_pandas(types_mapper=pd.ArrowDtype)
    table.to_parquet(tmp_path / "t.parquet")
    skipped = rankmi.select(tmp_path / "t.parquet").skipped
    assert skipped == {"firm": "label", "tags": "text", "kind": "text"}


def workbook(path, values, form):
    book = openpyxl.Workbook()
    book.active.append(["name", "lap", "points"])
    for row, value in enumerate(values):
        book.active.append([f"r{row}", value, row * row])
        book.active.cell(row + 2, 2).number_format = form
    book.save(path)
    return path


@pytest.mark.parametrize("form", ["mm:ss", "mm:ss.0", "m:ss.00", "mmss.0"])
def test_minutes_and_seconds_are_durations(tmp_path, form):
    seconds = [125, 59.5, 4000, 0]
    path = workbook(tmp_path / "t.xlsx", np.divide(seconds, 86_400), form)
    assert rankmi.read_table(path)["lap"].tolist() == pytest.approx(seconds)


def test_an_impossible_date_is_a_clear_error(tmp_path):
    path = workbook(tmp_path / "t.xlsx", [45_000, -1e12, 45_001], "yyyy-mm-dd")
    command = [sys.executable, "-m", "rankmi", "select", path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.startswith("Error: The sheet 'Sheet' has a cell")


@pytest.mark.parametrize(
    ("flags", "kept"),
    [
        (["--where", "cost<10,000"], "AB"),
        (["--where", "cost <= 10k"], "ABC"),
        (["--where", "cost>900", "--where", "cost>=10000", "--where", "a<12"], "CFG"),
        (["--where-not", "cost<1000", "--where-not", "a>=12"], "BCEFG"),
        (["--where", "x>=1"], "BDF"),
    ],
)
def test_comparisons(write, document, flags, kept):
    cost = ["$900", "$9,999.50", "$10,000", "$12,000", "n/a", "$20,000", "$30,000"]
    path = write(FIRMS.assign(**{"cost": cost, "x>": [0, 1] * 3 + [2]}).to_csv(index=False))
    result = document("rank", path, "--columns=[ab]", "--higher-is-better=*", *flags)
    assert "".join(sorted(row["id"] for row in result["ranking"])) == kept


def test_comparisons_in_python_and_in_messages(write, document):
    path = write(CLEAN)
    assert rankmi.read_table(path, where={"a <=": 4})["firm"].tolist() == list("ACF")
    assert document("select", path, "--where", "a<=4")["provenance"]["options"]["where"] == {
        "a <=": ["4"]
    }
    assert spelling.shell_words("where", {"a <": [4]}) == ["--where", "a<4"]
    for where, words in (
        ({"firm <": 3}, "no column of numbers"),
        ({"a <": "few"}, "needs a number"),
        ({"a >": 99}, "No row is left"),
    ):
        with pytest.raises(rankmi.InputError, match=words):
            rankmi.read_table(path, where=where)


def test_a_pivot_on_values_that_never_repeat(write):
    lines = "".join(f"p{n},k{n},{n}\n" for n in range(10_000))
    with pytest.raises(rankmi.InputError, match="pivot on 'key' would make 10,000 columns"):
        rankmi.read_table(write("place,key,value\n" + lines), pivot="key", values="value")


def test_no_writer_changes_an_input(write, tmp_path, run, samples, monkeypatch):
    path = write(CLEAN)
    framework = write("name,direction\na,1\nb,1\n", "framework.csv")
    graded = write((samples / "graded.csv").read_bytes(), "graded.csv")
    with path.open() as file:
        ranking = rankmi.rank(file, framework=framework)
        writes = [(ranking.save, path), (ranking.save, framework)]
        writes += [(lambda to: rankmi.report(file, to), path)]
        for save, destination in [*writes, (rankmi.fit(graded, "stars").save, graded)]:
            with pytest.raises(rankmi.InputError, match="is the input"):
                save(destination)
    assert path.read_text() == CLEAN
    (tmp_path / "parts").mkdir()
    FIRMS.to_parquet(tmp_path / "parts" / "1.parquet")
    monkeypatch.chdir(tmp_path)
    assert "lies in the folder" in run("rank", "parts", "-o", "parts/r.csv", status=1).stderr
    ranking = rankmi.rank("parts", higher_is_better="a")
    monkeypatch.chdir("parts")
    with pytest.raises(rankmi.InputError, match="lies in the folder"):
        ranking.save("basis.json")
