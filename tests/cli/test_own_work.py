"""An output replaces rankmi's earlier output, and never a user's own work."""

import openpyxl
import pytest

RANK = "rank t.csv --higher-is-better a"
COMMANDS = [
    f"{RANK} -o out.csv",
    f"{RANK} -o out.json",
    f"{RANK} -o out.txt",
    f"{RANK} -o out.xlsx",
    f"{RANK} --format names -o out",
    f"{RANK} --save out.json",
    "report t.csv --higher-is-better a --intervals 2 --stability 2 -o out.html",
]


@pytest.fixture(autouse=True)
def in_a_folder_with_data(related, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    related.to_csv("t.csv", index=False)


def make_own_file(path, frame):
    if path.suffix == ".xlsx":
        frame.to_excel(path, engine="xlsxwriter")
    elif path.suffix == ".json":
        frame.to_json(path)
    elif path.suffix == ".html":
        path.write_text("<!doctype html><html><p>My notes on rankmi</p></html>")
    else:
        frame.to_csv(path, index=False)


@pytest.mark.parametrize("command", COMMANDS)
def test_only_an_earlier_output_is_replaced(command, run, related, tmp_path):
    path = tmp_path / command.split()[-1]
    make_own_file(path, related)
    own = path.read_bytes()
    refused = run(*command.split(), status=1)
    assert "delete the file" in refused.stderr and not refused.stdout
    assert path.read_bytes() == own and len(list(tmp_path.iterdir())) == 2

    path.unlink()
    run(*command.split())
    first = path.read_bytes()
    related.head(70).to_csv("t.csv", index=False)
    run(*command.split())
    assert path.read_bytes() != first


def test_a_result_that_a_spreadsheet_saved_again_is_kept(run, tmp_path):
    for name in ("r.csv", "r.xlsx"):
        run(*RANK.split(), "-o", name)
    (tmp_path / "r.csv").write_text((tmp_path / "r.csv").read_text(), newline="\r\n")
    book = openpyxl.load_workbook("r.xlsx")
    book["Result"]["H1"] = "Checked on Monday"
    book.save("r.xlsx")
    for name in ("r.csv", "r.xlsx"):
        edited = (tmp_path / name).read_bytes()
        run(*RANK.split(), "-o", name, status=1)
        assert (tmp_path / name).read_bytes() == edited


def test_a_refused_run_writes_no_other_file(run, write, tmp_path):
    write("My notes\n", "notes.txt")
    run(*RANK.split(), "--save", "basis.json", "-o", "notes.txt", status=1)
    assert not (tmp_path / "basis.json").exists()


def test_a_framework_is_never_changed(run, tmp_path):
    command = ["groups", "t.csv", "--write", "f.csv"]
    run(*command)
    run(*command)
    run(*command, "--exclude", "d", status=1)
    edited = (tmp_path / "f.csv").read_text().replace(",1\n", ",2\n", 1)
    (tmp_path / "f.csv").write_text(edited)
    run(*command, status=1)
    run("groups", "t.csv", "-o", "f.csv", status=1)
    assert (tmp_path / "f.csv").read_text() == edited


def test_a_selection_can_be_repeated_with_another_k(run, tmp_path):
    for k in (5, 1, 3):
        run("select", "t.csv", "-k", k, "--write", "w.csv", "--format", "names", "-o", "r.txt")
        names = (tmp_path / "r.txt").read_text().splitlines()
        assert len(names) == k
        assert (tmp_path / "w.csv").read_text().splitlines()[0].split(",") == names


@pytest.mark.parametrize(
    "command",
    [
        "select t.csv",
        "groups t.csv",
        "select t.csv -k auto --columns x --columns y",
        "matrix t.csv",
        RANK,
        f"{RANK} --time grade",
        "explain t.csv --higher-is-better a --row n1",
        "explain t.csv --higher-is-better a --row n0",
        "groups t.csv --columns x --columns y",
        "audit t.csv --framework reversed.csv",
        "audit t.csv --framework f.csv",
        "evaluate t.csv --target grade -k 2 --model link --repeats 1",
        "predict m.json t.csv",
        "predict svor.json t.csv",
    ],
)
def test_each_result_is_recognised_in_each_format(command, run, related, write, tmp_path):
    table = related.assign(grade=[1, 2, 3] * 40, name=[f"n{row}" for row in range(120)])
    table.loc[0, list("abcd")] = None  # The row n0 gets no rank.
    table.to_csv("t.csv", index=False)
    write("name,direction\na,1\nb,1\nc,1\n", "reversed.csv")
    write("name,direction\na,1\nb,-1\nc,1\n", "f.csv")
    if command.startswith("predict"):
        model = command.split()[1]
        name = "svor" if model == "svor.json" else "link"
        run("fit", "t.csv", "--target", "grade", "--model", name, "-o", model)
    # Each run replaces the result of the one before it.
    for data_format in ("csv", "table", "json", "csv"):
        run(*command.split(), "--format", data_format, "-o", "result")
    assert (tmp_path / "result").read_text() == run(*command.split(), "--format", "csv").stdout
