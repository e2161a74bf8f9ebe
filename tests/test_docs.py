"""The examples run, and the manual covers the interface."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

import rankmi
from rankmi.cli.main import cli

ROOT = Path(__file__).parents[1]
MANUAL_PAGES = sorted((ROOT / "docs").glob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md", *MANUAL_PAGES]
PAGES_WITH_PYTHON = [page for page in PAGES if ">>> " in page.read_text("utf-8")]
README = PAGES[0].read_text("utf-8")


@pytest.fixture
def scratch(tmp_path, samples, monkeypatch):
    shutil.copytree(samples, tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_readme_shows_real_output(scratch, run):
    command, shown = re.search(r"```console\n\$ rankmi (.*?)\n(.*?)```", README, re.DOTALL).groups()
    assert run(*shlex.split(command), "--format", "table").stdout == shown
    assert command in (ROOT / "Makefile").read_text()


def test_the_readme_commands_run(scratch, run):
    for command in re.findall(r"^rankmi ([a-z]+ \S+\.(?:csv|json) .*)", README, re.MULTILINE):
        run(*shlex.split(command))
    assert {"report.html", "model.json"} < {path.name for path in scratch.iterdir()}


def test_the_tutorial_runs_and_shows_real_output(scratch, run, monkeypatch):
    monkeypatch.chdir(scratch / "sample_data")
    tutorial = (ROOT / "docs/tutorial.md").read_text("utf-8")
    for kind, block in re.findall(r"```(\w+)\n(.*?)```", tutorial, re.DOTALL):
        if kind == "sh":
            for name, text in re.findall(r"cat > (\S+) <<END\n(.*?)END", block, re.DOTALL):
                Path(name).write_text(text, "utf-8")
            words = shlex.split(block.splitlines()[-1])[1:]
            result = run(*words, *([] if words[0] == "report" else ["--format", "table"]))
            output = " ".join((result.stdout + result.stderr).split())
            assert "next.csv" not in words or "Newland" in output
        elif kind == "csv":
            assert block == Path("framework.csv").read_text()
        else:
            assert all(" ".join(line.split()) in output for line in block.splitlines()), output
    assert "Sweden" in Path("report.html").read_text("utf-8")


@pytest.mark.parametrize("page", MANUAL_PAGES, ids=lambda page: page.name)
def test_the_manual_shows_real_output(scratch, page):
    """`$ cat FILE` gives a file, and the lines under a command are among those that it prints."""
    blocks = "".join(re.findall(r"```console\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
    blocks = blocks.replace("\\\n", "")  # A backslash continues a command on the next line.
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", blocks, re.MULTILINE):
        program, *words = shlex.split(command)
        if program == "cat":
            Path(words[0]).write_text(shown, "utf-8")
            continue
        if words[0] != "report" and "--format" not in words:
            words += ["--format", "table"]
        result = CliRunner().invoke(cli, words, catch_exceptions=False)
        output = " ".join((result.stdout + result.stderr).split())
        assert (result.exit_code != 0) == shown.startswith("Error"), output
        assert all(" ".join(line.split()) in output for line in shown.splitlines()), output


@pytest.mark.parametrize("page", PAGES_WITH_PYTHON, ids=lambda page: page.name)
def test_the_python_examples_run(scratch, page):
    failed, tried = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert tried and not failed


def test_the_command_reference_has_every_command_with_examples_and_described_options():
    listed = re.search(r":commands: (.*)", (ROOT / "docs/commands.md").read_text("utf-8"))[1]
    assert listed.split(", ") == list(cli.commands)
    for command in cli.commands.values():
        assert "Examples:" in command.help
        assert all(option.help for option in command.params if isinstance(option, click.Option))


def test_the_python_reference_has_every_public_name():
    listed = re.findall(r"^   (\w+)$", (ROOT / "docs/api.md").read_text("utf-8"), re.MULTILINE)
    assert sorted(listed) == sorted(rankmi.__all__)
    assert all(getattr(rankmi, name).__name__ == name for name in rankmi.__all__)


@pytest.mark.parametrize("page", [PAGES[0], *MANUAL_PAGES], ids=lambda page: page.name)
def test_every_option_that_the_manual_names_exists(page):
    flags = {flag for command in cli.commands.values() for o in command.params for flag in o.opts}
    named = re.findall(r"`(--[a-z][a-z-]*)", page.read_text("utf-8"))
    assert set(named) - flags - {"--help", "--version"} == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_has_a_target(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        if target.startswith(("https:", "gallery/", "api/")):  # Sphinx checks the generated pages.
            continue
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
