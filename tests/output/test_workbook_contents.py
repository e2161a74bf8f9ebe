"""What a workbook leaves out, what it cuts, and how it formats the columns that a user named."""

import zipfile

import openpyxl
import pandas as pd
import pytest

DIRECTIONS = ["--higher-is-better=a", "--higher-is-better=c"]


@pytest.fixture
def firms(related):
    names = ["Hushco", *(f"Firm {row}" for row in range(1, 120))]
    return related.assign(name=names, sector=["arms", *["food"] * 119])


@pytest.fixture
def workbook(run, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def build(table, command, *flags):
        text = table if isinstance(table, str) else table.to_csv(index=False)
        run(command, write(text), *flags, "-o", "r.xlsx")
        return openpyxl.load_workbook("r.xlsx")

    return build


def read_all_parts():
    with zipfile.ZipFile("r.xlsx") as archive:
        return "".join(archive.read(name).decode() for name in archive.namelist()).casefold()


@pytest.mark.parametrize(
    "flags",
    [
        "--where-not name=Hushco",
        "--drop-rows hushco.txt",
        "--where sector=food",
        "--where sector=food --keep hushco",
        "--where sector=food --where name=Hushco --where name=Firm_1 --where name=Firm_2",
        "--where a>-99 --where-not sector=arms",
        "--where sector=food --where code=hushco-0 --where code=firm_1-1 --where code=firm_2-2",
    ],
)
def test_a_filtered_row_is_not_named(workbook, firms, write, flags):
    write("Hushco", "hushco.txt")
    firms["code"] = [f"{name.lower()}-{row}" for row, name in enumerate(firms["name"])]
    text = firms.to_csv(index=False) + "Source: 'Hushco' gave its figures in confidence.\n"
    flags = [flag.replace("_", " ") for flag in flags.split()]
    workbook(text, "rank", *DIRECTIONS, "--id=name", "--min-overlap=2", *flags)
    assert "hushco" not in read_all_parts() and "firm 1" in read_all_parts()
    workbook(text, "select")
    assert "hushco" in read_all_parts()


def test_an_excluded_column_is_not_named(workbook, firms):
    flags = ["--exclude=sala*", "--where=salary>-9"]
    book = workbook(firms.rename(columns={"x": "salary"}), "rank", *DIRECTIONS, *flags)
    assert "sala" not in read_all_parts()
    assert "lacks the options" in book["Notes"]["A"][-2].value


def test_a_harmless_filter_stays_in_the_command(workbook, firms):
    book = workbook(firms, "select", "--where=sector=food")
    assert "--where sector=food" in book["Notes"]["A"][-1].value


def test_long_text_is_cut_and_markup_stays_text(workbook, firms):
    firms.loc[:2, "name"] = ["x" * 40_000, "😀" * 20_000, "<r>A & B</r>"]
    sheet = workbook(firms, "rank", *DIRECTIONS, "--id=name")["Result"]
    labels = {row: label for row, label, *_ in sheet.values}
    for row in (0, 1):
        assert 32_766 <= len(labels[row].encode("utf-16-le")) / 2 <= 32_767
        assert labels[row].startswith(firms["name"][row][:9]) and "cut to fit" in labels[row]
    assert labels[2] == "<r>A & B</r>"


def test_the_comparison_is_included(workbook, firms, document):
    flags = [*DIRECTIONS, "--compare=d"]
    book = workbook(firms, "rank", *flags)
    moves = document("rank", "table.csv", *flags)["comparison"]["moves"]
    assert pd.read_excel("r.xlsx", "Comparison", engine="openpyxl").to_dict("records") == moves
    scores = pd.read_excel("r.xlsx", engine="openpyxl").set_index("row")["score"].round(9)
    spearman = scores.rank().corr(firms["d"].rank())
    assert any(f"'d' is {spearman:.3f}" in cell.value for cell in book["Notes"]["A"])


def test_a_column_is_formatted_by_its_role(workbook, related, write):
    names = ["weight", "period", "noise", "coverage", "stability", "name"]
    sheet = workbook(related.set_axis(names, axis=1), "matrix")["Result"]
    assert {cell.number_format for cell in sheet[2][1:]} == {"#,##0.0000"}

    write("name,group,direction\na,weight,1\nb,weight,-1\nc,period,1\nd,period,1\n", "f.csv")
    book = workbook(related, "rank", "--framework=f.csv")
    formats = {column[0].value: column[1].number_format for column in book["Result"].columns}
    assert formats["weight"] == formats["period"] == formats["score"] != formats["coverage"]
    assert formats["coverage"] == book["Attributes"]["C2"].number_format == "0.0%"
