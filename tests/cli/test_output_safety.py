"""No output overwrites an input or a file of another kind, or reveals a folder's name."""

import json
import subprocess
from functools import partial

import pytest
from small_tables import FIRMS, FIRMS_CSV

import rankmi


@pytest.fixture
def path(related, write):
    return write(related.rename(columns={"a": "income"}).to_csv(index=False))


def test_a_data_file_is_not_overwritten_even_if_it_was_read_separately(path, samples):
    before = path.read_bytes()
    table = rankmi.read_table(path)
    grader = rankmi.fit(samples / "graded.csv", "stars")
    ranking = rankmi.rank(table, higher_is_better="income")
    report = partial(rankmi.report, table, higher_is_better="income")
    for save in (report, ranking.save, grader.save):
        with pytest.raises(rankmi.InputError, match="holds something else"):
            save(path)
    assert path.read_bytes() == before


def test_an_output_replaces_only_a_file_of_its_own_kind(path, run, write, tmp_path):
    records = write('[{"a": 1}]', "data.json")
    call = [path, "--higher-is-better=income"]
    for _ in range(2):
        run("rank", *call, "--save", tmp_path / "basis.json", "-o", tmp_path / "out.json")
        run("report", *call, "-o", tmp_path / "page", "--intervals=2", "--stability=2")
    run("rank", *call, "-o", tmp_path / "basis.json", status=1)
    run("rank", *call, "--save", records, status=1)
    run("select", path, "--write", write(b"PK\x03\x04", "book.csv"), status=1)
    assert json.loads((tmp_path / "basis.json").read_text())["format"] == "rankmi-basis"


def test_provenance_records_file_names_without_folders(samples, write, document):
    labels_file = write("Chile", "drop.txt")
    flags = ["--framework", samples / "framework.csv", "--drop-rows", labels_file]
    options = document("rank", samples / "countries.csv", *flags)["provenance"]["options"]
    assert (options["framework"], options["drop_rows"]) == ("framework.csv", "drop.txt")


def test_a_suggested_flag_escapes_control_characters_for_the_shell(related, write, run):
    name = "c\x1b[31m'\\"
    path = write(related.rename(columns={"c": name}).to_csv(index=False))
    message = run("rank", path, status=1).stderr
    option = next(line for line in message.splitlines() if "--higher" in line)
    echoed = subprocess.run(
        ["bash", "-c", f"printf '%s ' {option}"], capture_output=True, text=True
    )
    assert "\x1b" not in message and echoed.stdout == f"--higher-is-better {name} "


def test_no_output_may_overwrite_an_input(write, tmp_path, run, samples, monkeypatch):
    path = write(FIRMS_CSV)
    framework = write("name,direction\na,1\nb,1\n", "framework.csv")
    graded = write((samples / "graded.csv").read_bytes(), "graded.csv")
    with path.open() as file:
        ranking = rankmi.rank(file, framework=framework)
        attempts = [(ranking.save, path), (ranking.save, framework)]
        attempts += [(lambda to: rankmi.report(file, to), path)]
        for save, destination in [*attempts, (rankmi.fit(graded, "stars").save, graded)]:
            with pytest.raises(rankmi.InputError, match="is the input"):
                save(destination)
    assert path.read_text() == FIRMS_CSV
    (tmp_path / "parts").mkdir()
    FIRMS.to_parquet(tmp_path / "parts" / "1.parquet")
    monkeypatch.chdir(tmp_path)
    assert "lies in the folder" in run("rank", "parts", "-o", "parts/r.csv", status=1).stderr
    ranking = rankmi.rank("parts", higher_is_better="a")
    monkeypatch.chdir("parts")
    with pytest.raises(rankmi.InputError, match="lies in the folder"):
        ranking.save("basis.json")
