"""One run of a command: from its parsed flags, through progress and errors, to its output."""

import contextlib
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import click
import pandas as pd
from rich.console import RenderableType
from rich.text import Text

from rankmi.cli.invocation import describe_invocation
from rankmi.cli.outputs import Outputs
from rankmi.cli.progress import show_progress
from rankmi.cli.prompts import are_few_enough, ask_questions, format_repeat_command, is_interactive
from rankmi.cli.streams import NoteConsole, make_table_console, render_text, write_stdout
from rankmi.core.engine.cluster import connect_to_scheduler
from rankmi.errors import DataWarning, InputError, MissingExtraError
from rankmi.files import write_atomically
from rankmi.messages import command_line_mode, make_printable, to_shell_arguments
from rankmi.names import as_list
from rankmi.options import fill_defaults
from rankmi.output.formats import format_csv, format_json, format_names
from rankmi.ranking.candidates import load_candidates
from rankmi.ranking.options import RankOptions
from rankmi.ranking.questions import MissingDirectionError, Question
from rankmi.results import PlottableResult, Result
from rankmi.selection.result import Selection

T = TypeVar("T")
# A view takes a result and the terminal's width in characters, and yields lines and tables.
View = Callable[[Any, int], Iterable[RenderableType]]
_INPUT_FILE_KEYWORDS = ("framework", "basis", "drop_rows")


class CommandRun:
    """The state that every command needs while it runs.

    `arguments` are the values that click parsed. `other_paths` are the files that the command
    writes apart from its result and its plot, by kind, such as `basis="basis.json"`.

    Attributes
    ----------
    source : list of str
        The paths of the data files, where "-" is standard input.
    keywords : dict
        The keywords to pass to the library. Flags that were not given, and flags that concern only
        the command line, are left out.
    """

    def __init__(self, arguments: dict[str, Any], **other_paths: str | None) -> None:
        self.keywords = {key: value for key, value in arguments.items() if value is not None}
        self.source: list[str] = as_list(self.keywords.pop("file"))
        if id_columns := self.keywords.pop("id", ()):
            self.keywords["id"] = list(id_columns) if len(id_columns) > 1 else id_columns[0]
        self._scheduler = self.keywords.pop("scheduler", None)
        self._is_quiet = self.keywords.pop("quiet")
        self._outputs = Outputs(self.keywords, other_paths)
        self._stderr = NoteConsole()
        self._is_stdout_used = False
        # Closing this stack erases the progress bar, which must happen before anything is printed.
        self._progress = contextlib.ExitStack()
        self._command_with_answers: str | None = None

    @contextlib.contextmanager
    def guarded(self, *other_inputs: str) -> Iterator["CommandRun"]:
        """Check the outputs, then show progress and report errors for the `with` block.

        `other_inputs` are further files that the command reads, which no output may overwrite.
        """
        if "-" in self.source and sys.stdin.isatty():
            raise click.UsageError(
                "The file name - reads standard input, but nothing is piped in. "
                "Pipe a table in, or give the name of a file."
            )
        with _report_errors(), warnings.catch_warnings(), contextlib.ExitStack() as connections:
            # The result holds the same warnings, and they are printed after it as notes.
            warnings.simplefilter("ignore", DataWarning)
            data_paths = ["/dev/stdin" if path == "-" else path for path in self.source]
            option_paths = [self.keywords.get(keyword) for keyword in _INPUT_FILE_KEYWORDS]
            self._outputs.check_writable(data_paths, *option_paths, *other_inputs)
            if self._scheduler:
                client = connections.enter_context(connect_to_scheduler(self._scheduler))
                self.keywords["client"] = client
            with self._progress:
                self._start_progress()
                yield self
            if self._command_with_answers:
                self._stderr.print("To repeat this run without the questions, type:", style="dim")
                self._stderr.print(Text(self._command_with_answers), soft_wrap=True)

    def _start_progress(self) -> None:
        if self._stderr.is_terminal and not self._is_quiet:
            self._progress.enter_context(show_progress(self._stderr))

    def call_with_prompts(self, function: Callable[..., T], *arguments: object) -> T:
        """Call a ranking function on the data, and return its result.

        Whenever the function needs a direction, ask the user and call it again with the answers.
        If the user cannot be asked, let its `MissingDirectionError` through.
        """
        # A framework or a basis holds its own directions, so it leads to no question.
        if not is_interactive() or self.keywords.keys() & {"framework", "basis"}:
            return function(self.source, *arguments, **self.keywords)
        # The input is read only once, because it may be a pipe.
        options = RankOptions.from_arguments(fill_defaults(function, self.keywords))
        table = load_candidates(self.source, options).features.table
        added_flags: list[str] = []
        while True:
            try:
                return function(table, *arguments, **self.keywords)
            except MissingDirectionError as error:
                if not are_few_enough(error.questions):
                    raise
                added_flags += self._add_answers(error.questions)
                self._command_with_answers = format_repeat_command(added_flags)

    def _add_answers(self, questions: list[Question]) -> list[str]:
        """Ask the questions, and add the answers to the keywords. Return them as flags."""
        self._progress.close()
        answers, needs_auto = ask_questions(questions, self._stderr)
        flags = []
        for answer in answers:
            self.keywords[answer.keyword] = [*self.keywords[answer.keyword], answer.name]
            flags += to_shell_arguments(answer.keyword, answer.name)
        if needs_auto:
            self.keywords["k"] = "auto"
            flags += to_shell_arguments("k", "auto")
        self._start_progress()
        return flags

    def print_notes(self, *notes: str, style: str = "yellow") -> None:
        """Print each note on standard error, unless `--quiet` was given."""
        self._progress.close()
        if self._is_quiet:
            return
        for note in notes:
            self._stderr.print(Text(make_printable(note), style))

    def print_warnings(self, messages: Iterable[str]) -> None:
        """Print a result's warnings on standard error, each after "Note:"."""
        self.print_notes(*(f"Note: {message}" for message in messages))

    def announce_file(self, path: str) -> None:
        """Tell a user at a terminal that a file has been written."""
        if self._stderr.is_terminal:
            self.print_notes(f"Wrote {path}", style="dim")

    def write_table(self, path: str, frame: pd.DataFrame, may_change: bool = True) -> None:
        """Write a table as CSV. If `path` is "-", it replaces the result on standard output.

        Unless `may_change` is true, raise `InputError` if the file holds anything but this table.
        """
        if path == "-":
            self._progress.close()
            write_stdout(format_csv(frame), is_for_people=False)
            self._is_stdout_used = True
        else:
            self._write_file(path, map(str.encode, format_csv(frame)), may_change)

    def save(self, path: str | None, save_to: Callable[[str], None]) -> None:
        """Call a result's `save` method, if the user gave a path for it."""
        if path is not None:
            save_to(path)
            self.announce_file(path)

    def show(self, result: Result, view: View, names: Iterable[Any] = ()) -> None:
        """Write the result and its plot as the flags ask, and then print its warnings.

        `view` renders the result for `--format table`. `names` are the lines of `--format names`.
        """
        self._progress.close()
        outputs = self._outputs
        if outputs.format == "names" and outputs.result_path:
            names = list(names)
            # An earlier run may have selected other features than this one.
            outputs.check_list_of_names([*names, *result._all_columns_frame()["name"]])
        if outputs.plot_path and isinstance(result, PlottableResult):
            self._write_plot(result, outputs.plot_path)
        if outputs.format == "xlsx" and outputs.result_path:
            self._write_workbook(result, outputs.result_path)
        elif outputs.format == "table":
            self._show_table(result, view)
        else:
            self._show_data(result, names)

    def _write_plot(self, result: PlottableResult, path: str) -> None:
        from rankmi.output.plots import canvas  # This needs the optional matplotlib.

        image, font_warnings = canvas.render_image(result._draw, self._outputs.plot_format)
        self.print_notes(*font_warnings)
        self._write_file(path, [image])

    def _write_workbook(self, result: Result, path: str) -> None:
        from rankmi.output.workbook import build_workbook  # This needs the optional XlsxWriter.

        workbook = build_workbook(result, describe_invocation(self.keywords))
        self._write_file(path, [workbook])
        self.print_warnings(result.warnings)

    def _show_table(self, result: Result, view: View) -> None:
        to_stdout = self._outputs.result_path is None
        console = make_table_console(to_stdout)
        lines = list(view(result, console.width))
        self._write_result([render_text(lines, console)], is_for_people=True)
        # A warning that the user has just read under the table is not repeated.
        shown = {line.plain for line in lines if isinstance(line, Text)} if to_stdout else set()
        self.print_warnings(note for note in result.warnings if make_printable(note) not in shown)

    def _show_data(self, result: Result, names: Iterable[Any]) -> None:
        """Write the result as JSON, as CSV, or as a list of names."""
        data_format = self._outputs.format
        pieces: Iterable[str]
        if data_format == "json":
            pieces = format_json(result.to_dict())
        else:
            pieces = format_csv(result.to_frame()) if data_format == "csv" else format_names(names)
            if self._outputs.result_path is None and sys.stdout.isatty():
                pieces = map(_escape_for_terminal, pieces)
        self._write_result(pieces, is_for_people=False)
        if data_format == "csv" and isinstance(result, Selection) and result.orientation.assumed:
            # The CSV holds directions, but has no room to say what they were inferred from.
            self.print_notes(result.orientation.description, style="dim")
        self.print_warnings(result.warnings)

    def _write_result(self, pieces: Iterable[str], is_for_people: bool) -> None:
        if self._outputs.result_path is not None:
            self._write_file(self._outputs.result_path, map(str.encode, pieces))
        elif not self._is_stdout_used:
            write_stdout(pieces, is_for_people)

    def _write_file(self, path: str, pieces: Iterable[bytes], may_change: bool = True) -> None:
        write_atomically(path, pieces, may_change)
        self.announce_file(path)


def _escape_for_terminal(text: str) -> str:
    """Escape every control character except the line feed, so that the terminal obeys none."""
    return "\n".join(map(make_printable, text.split("\n")))


@contextlib.contextmanager
def _report_errors() -> Iterator[None]:
    """Make bad input end in a message instead of a traceback, with options named as flags."""
    try:
        with command_line_mode():
            yield
    except MissingDirectionError as error:
        # This message is already escaped line by line, and its line breaks must be kept.
        raise click.ClickException(str(error)) from None
    except (InputError, MissingExtraError) as error:
        raise click.ClickException(make_printable(error)) from None
    except MemoryError:
        raise click.ClickException("rankmi ran out of memory. Use fewer rows or columns.") from None
    except OSError as error:  # For example, a library cannot write its cache to a full disk.
        raise click.ClickException(make_printable(error)) from None
