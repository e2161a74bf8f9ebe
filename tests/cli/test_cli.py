"""The command line's flags, output formats, errors and help, run within the test process."""

import csv
import io
import json

import pandas as pd
import pytest
from click.shell_completion import ShellComplete

import rankmi
from rankmi.cli.main import cli
from rankmi.files import write_atomically

ODD_NAMES = ["rate [/day]", "=1+1", "<b>$_$", "bell\x07\x1b[31m", "价格", "@home"]


@pytest.fixture
def path(write, related):
    """A CSV file of the related features, with row labels that start with a minus sign."""
    return write(related.assign(name=[f"-n{i}" for i in range(120)]).to_csv(index=False))


@pytest.fixture
def odd_names_path(write, related):
    """A CSV file whose names and labels look like markup, formulas or terminal commands."""
    table = related.set_axis(ODD_NAMES, axis=1).assign(id=[f"=n\r{i}" for i in range(120)])
    return write(table.to_csv(index=False, quoting=csv.QUOTE_ALL))


def test_json_output_equals_the_python_result(document, path):
    assert document("select", path, "-k", 2) == rankmi.select(path, 2).to_dict()
    ranking = rankmi.rank(path, weight={"a": 2}, lower_is_better="b")
    assert document("rank", path, "--weight", "a=2", "--lower-is-better", "b") == ranking.to_dict()
    assert document("matrix", path)["matrix"] == rankmi.rmi_matrix(path).to_numpy().tolist()


def test_messages_name_flags_in_a_shell_and_keywords_in_python(run, path):
    assert "-k auto needs" in run("select", path, "-k", "auto", "--quick", status=1).stderr
    with pytest.raises(rankmi.InputError, match="k='auto' needs"):
        rankmi.select(path, "auto", quick=True)


def test_a_pair_with_no_shared_rows_is_null_in_json(document, write, related):
    related.loc[:59, "a"] = related.loc[60:, "b"] = None
    assert document("matrix", write(related.to_csv(index=False)))["matrix"][0][1] is None


def test_standard_input_gives_the_same_result_as_a_file(document, path):
    piped, named = document("select", "-", input=path.read_bytes()), document("select", path)
    del piped["provenance"]["files"][0]["name"], named["provenance"]["files"][0]["name"]
    assert piped == named


def test_where_keeps_the_original_row_indices(document, write, related):
    stacked = write(related.assign(year=[2014, 2015] * 60).to_csv(index=False))
    result = document("rank", stacked, "--where", "year=2015", "--higher-is-better", "a")
    assert sorted(row["row"] for row in result["ranking"]) == list(range(1, 120, 2))


def test_the_order_of_direction_flags_does_not_matter(document, path):
    higher, lower = ["--higher-is-better", "a"], ["--lower-is-better", "c"]
    assert document("rank", path, *higher, *lower) == document("rank", path, *lower, *higher)


def test_a_dash_is_never_a_file_name(run, path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert pd.read_csv(io.StringIO(run("select", path, "--write", "-").stdout)).shape == (120, 6)
    assert "needs a file name" in run("report", path, "-o", "-", status=2).stderr
    assert list(tmp_path.iterdir()) == [path]


def test_the_output_format_follows_the_file_suffix(run, path, tmp_path):
    for name in ("out.csv", "out.JSON", "out.txt"):
        assert run("select", path, "-o", tmp_path / name).stdout == ""
    assert pd.read_csv(tmp_path / "out.csv").shape == (6, 8)
    assert json.loads((tmp_path / "out.JSON").read_text())["k"] == 5
    assert "── not selected ──" in (tmp_path / "out.txt").read_text()


def test_write_saves_the_label_column_and_the_selected_features(run, path, tmp_path, related):
    result = run("select", path, "-k", 2, "--format", "names", "--write", tmp_path / "w.csv")
    names = result.stdout.split()
    written = rankmi.read_table(tmp_path / "w.csv")
    assert list(written) == ["name", *names] and written["name"][0] == "'-n0"
    assert written[names].equals(related[names])


@pytest.mark.parametrize("command", ["select", "matrix", "rank --higher-is-better=*"])
def test_markup_and_control_characters_in_names_print_as_text(run, odd_names_path, command):
    output = run(*command.split(), odd_names_path, "--format", "table").stdout
    assert "rate [/day]" in output and "bell\\x07\\x1b[31m" in output and "\x1b" not in output


@pytest.mark.parametrize("command", ["select", "matrix", "rank --higher-is-better=*"])
def test_csv_output_escapes_spreadsheet_formulas(run, odd_names_path, command):
    text = run(*command.split(), odd_names_path, "--format", "csv").stdout_bytes.decode()
    rows = list(csv.reader(io.StringIO(text, newline="")))
    cells = [cell for row in rows for cell in row]
    assert len({len(row) for row in rows}) == 1
    assert any(cell.startswith("'=") for cell in cells)
    assert not any(cell.startswith(("=", "@", "'-1")) for cell in cells)


def test_notes_go_to_stderr_unless_quiet(run, related, write):
    path = write("A title\n\n" + related.to_csv(index=False))
    assert "Dropped the text above" in run("select", path).stderr
    assert run("select", path, "--quiet").stderr == ""


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["-k", "0"], 2, "at least 1"),
        (["--where", "year"], 2, "then ="),
        (["--plot", "p.gif"], 2, ".png"),
        (["-o", "o.pdf"], 2, ".csv"),
        (["--json", "--format", "csv"], 2, "contradict"),
        (["--exclude", "nmae"], 1, "Did you mean 'name'"),
        (["--target", "name"], 1, "cannot be classes"),
        (["--sep", ";;"], 1, "one character"),
        (["--encoding", "latin-99"], 1, "no encoding"),
        (["--header-row", "999"], 1, "past the end"),
        (["-o", "no/such/folder.csv"], 1, "no folder"),
    ],
)
def test_bad_options_give_an_error_and_no_output(run, path, arguments, status, message):
    result = run("select", path, *arguments, status=status)
    assert message in result.stderr and result.stdout == ""


def test_unusable_files_give_an_error_that_says_why(run, write, tmp_path):
    assert "no file" in run("select", tmp_path / "absent.csv", status=1).stderr
    assert "directory" in run("select", tmp_path, status=1).stderr
    assert "1 row" in run("select", write("a,b\n1,2\n"), status=1).stderr
    assert "Too few usable" in run("select", write("a,b\n1,2\n1,3\n"), status=1).stderr


@pytest.mark.parametrize("arguments", [["select", "-o"], ["select", "--write"], ["report", "-o"]])
def test_the_input_is_never_overwritten(run, path, arguments):
    link, before = path.with_name("link"), path.read_bytes()
    link.symlink_to(path)
    assert "is the input" in run(arguments[0], path, arguments[1], link, status=1).stderr
    assert path.read_bytes() == before


def test_an_interrupted_write_leaves_the_older_file(write):
    def pieces():
        yield b"half"
        raise KeyboardInterrupt

    older = write("whole")
    with pytest.raises(KeyboardInterrupt):
        write_atomically(older, pieces())
    assert list(older.parent.iterdir()) == [older] and older.read_text() == "whole"


def test_a_missing_extra_gives_the_install_command(run, path, tmp_path, monkeypatch):
    monkeypatch.setitem(rankmi.errors._EXTRAS, "plot", ("not_installed_anywhere",))
    result = run("report", path, "-o", tmp_path / "r.html", status=1)
    assert 'pip install ".[plot]"' in result.stderr


def test_the_shell_completes_file_names():
    completion = ShellComplete(cli, {}, "rankmi", "_RANKMI_COMPLETE")
    for words in (["select"], ["predict"], ["rank", "x.csv", "-o"]):
        assert [item.type for item in completion.get_completions(words, "sam")] == ["file"]


def test_help_groups_commands_by_task_and_lists_main_options_first(run):
    assert "Rank the rows, and publish the ranking:\n  rank " in run("--help").stdout
    for name in cli.commands:
        main_options = run(name, "--help").stdout.split("Main options:")[1].split("\n\n")[0]
        assert 1 <= main_options.count("\n  -") <= 6


def test_help_names_the_task_and_the_measure(run):
    help_text = " ".join(run("--help").stdout.split())
    assert "feature selection" in help_text and "rank mutual information" in help_text
