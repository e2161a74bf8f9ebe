"""Results written as Excel workbooks, as with `-o ranking.xlsx`."""

import io

import openpyxl
import pandas as pd
import pytest

from rankmi.output import workbook


@pytest.mark.parametrize(
    "command",
    [
        "select countries.csv",
        "groups countries.csv",
        "matrix countries.csv",
        "rank countries.csv --intervals 5 --lower-is-better birth_rate",
        "audit countries.csv --framework framework.csv",
        "explain countries.csv --row Chile --lower-is-better birth_rate",
        "evaluate graded.csv --target stars -k 2 --model link --repeats 1",
    ],
)
def test_the_result_sheet_equals_the_csv_output(run, samples, tmp_path, monkeypatch, command):
    monkeypatch.chdir(samples)
    run(*command.split(), "-o", tmp_path / "r.xlsx")
    sheets = pd.read_excel(tmp_path / "r.xlsx", None, engine="openpyxl")
    expected = pd.read_csv(io.StringIO(run(*command.split(), "--format", "csv").stdout))
    pd.testing.assert_frame_equal(sheets["Result"], expected, check_dtype=False)
    data = ["Data"] if command.startswith("rank") else []
    assert list(sheets) == ["Result", "Attributes", *data, "Notes"]
    assert len(sheets["Attributes"]) > 2
    assert set(command.split()) < set(sheets["Notes"]["note"].iloc[-1].split())


def test_text_stays_text_and_the_sheet_is_formatted(run, related, write, tmp_path):
    names = ["=1+1", "007", "Côte d'Ivoire and more", *(f"n{row}" for row in range(117))]
    path = write(related.assign(name=names).to_csv(index=False))
    run("rank", path, "--higher-is-better=a", "-o", tmp_path / "r.xlsx")
    book = openpyxl.load_workbook(tmp_path / "r.xlsx")
    sheet = book["Result"]
    assert {(cell.value, cell.data_type) for cell in sheet["B"][1:]} == {(n, "s") for n in names}
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:E121")
    assert [cell.number_format for cell in sheet[2][2:]] == ["General", "#,##0.0000", "0.0%"]
    assert sheet.column_dimensions["B"].width > len(names[2])
    assert (
        book["Notes"]["A"][-1].value == "rankmi rank table.csv --higher-is-better a --output r.xlsx"
    )


def test_a_result_beyond_excels_limits_writes_no_file(run, samples, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "_MAX_ROWS", 257)
    call = ["rank", samples / "countries.csv", "--lower-is-better=birth_rate"]
    refused = run(*call, "-o", tmp_path / "r.xlsx", status=1)
    assert "258 rows" in refused.stderr and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("report -o x.pdf", "print the page"),
        ("report -o x.xlsx", "ends in .html"),
        ("rank -o x.pdf --format csv", "cannot write .pdf"),
        ("rank -o x.xlsx --json", "writes a workbook"),
        ("select --write x.xlsx", "ends in .csv"),
        ("fit --target area -o x.csv", "ends in .json"),
    ],
)
def test_a_file_suffix_of_another_format_is_a_usage_error(run, samples, command, message):
    assert message in run(*command.split(), samples / "countries.csv", status=2).stderr
