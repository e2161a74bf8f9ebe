"""One run of a command: its input, its progress and errors, and where its result goes."""

import contextlib
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import click
import pandas as pd
from rich.text import Text

from rankmi.cli.invocation import describe_current_command
from rankmi.cli.progress import show_progress
from rankmi.cli.prompts import ask_questions, can_ask
from rankmi.cli.streams import NoteConsole, make_table_console, render_text, write_stdout
from rankmi.core.engine.cluster import connect_to_scheduler
from rankmi.errors import DataWarning, InputError, MissingExtraError, require_extra
from rankmi.files import check_destination, check_suffix, write_atomically
from rankmi.messages import (
    command_line_mode,
    join_shell_arguments,
    make_printable,
    to_shell_arguments,
)
from rankmi.names import as_list
from rankmi.output.formats import format_csv, format_json, format_names
from rankmi.ranking.questions import MissingDirectionError
from rankmi.results import PlottableResult, Result
from rankmi.selection.result import Selection

_BY_SUFFIX = {".json": "json", ".csv": "csv", ".txt": "table", ".xlsx": "xlsx"}
_SUFFIXES = {"html": ".html .htm", "basis": ".json", "model": ".json", "text": ".csv .txt"}
Ranked = TypeVar("Ranked")


class CommandRun:
    """Takes the command's own options out of `given`; the rest are `keywords` for the library.

    `paths` are the files that the command itself writes, by their kind.
    """

    def __init__(self, given: dict[str, Any], **paths: str | None) -> None:
        self.keywords = {key: value for key, value in given.items() if value is not None}
        take = self.keywords.pop
        self.source: list[str] = as_list(take("file"))
        if ids := take("id", ()):
            self.keywords["id"] = list(ids) if len(ids) > 1 else ids[0]
        output = take("output", None)
        self._output: str | None = None if output == "-" else output
        self._plot: str | None = take("plot", None)
        self._scheduler = take("scheduler", None)
        self._quiet = take("quiet")
        self._format = self._chosen_format(take("format", None), take("json", False))
        kinds: list[tuple[Any, str | None]] = [
            (self._format if self._format in ("json", "xlsx") else "text", self._output),
            (Path(self._plot or "").suffix[1:].lower(), self._plot),
            *paths.items(),
        ]
        self._written = [(kind, path) for kind, path in kinds if path is not None]
        self._check_suffixes(paths)
        self._errors = NoteConsole()
        self._stdout_is_taken = False
        self._progress = contextlib.ExitStack()
        self._repeat: str | None = None  # the command with the answers in it

    def _chosen_format(self, named: str | None, json: bool) -> str:
        if json and named not in (None, "json"):
            raise click.UsageError(f"--json and --format {named} contradict each other.")
        named = "json" if json else named
        if self._output is None:
            return named or ("table" if sys.stdout.isatty() else "json")
        by_suffix = _BY_SUFFIX.get(Path(self._output).suffix.lower(), "json")
        if named and by_suffix == "xlsx":
            raise click.UsageError(f"-o writes a workbook to .xlsx, so it cannot be {named}.")
        return named or by_suffix

    def _check_suffixes(self, paths: dict[str, str | None]) -> None:
        written = [(self._output, " ".join(_BY_SUFFIX))]
        written += [(path, _SUFFIXES[kind]) for kind, path in paths.items()]
        try:
            for path, suffixes in written:
                check_suffix(path or "", suffixes)
        except InputError as error:
            raise click.UsageError(make_printable(error)) from None

    @contextlib.contextmanager
    def guarded(self, *inputs: str) -> Iterator["CommandRun"]:
        """Check the destinations first, show progress, and turn bad input into a message."""
        if self._plot is not None and Path(self._plot).suffix.lower() not in (".png", ".svg"):
            raise click.UsageError("--plot needs a file name that ends in .png or .svg.")
        paths = [path for _, path in self._written]
        if "-" in paths:
            raise click.UsageError("This output needs a file name; - is not one.")
        if len({os.path.realpath(path) for path in paths}) < len(paths):
            raise click.UsageError("Two outputs have the same file name.")
        if "-" in self.source and sys.stdin.isatty():
            raise click.UsageError("- reads standard input, but nothing is piped in.")
        with _as_messages(), warnings.catch_warnings(), contextlib.ExitStack() as work:
            warnings.simplefilter("ignore", DataWarning)  # shown from the result instead
            source = ["/dev/stdin" if path == "-" else path for path in self.source]
            others = [self.keywords.get(key) for key in ("framework", "basis", "drop_rows")]
            for kind, path in self._written:
                check_destination(path, kind, source, *others, *inputs)
            if self._plot:
                require_extra("plot")
            if self._format == "xlsx":
                require_extra("excel")
            if self._scheduler:
                self.keywords["client"] = work.enter_context(connect_to_scheduler(self._scheduler))
            with self._progress:
                self._show_progress()
                yield self
            if self._repeat:
                self._errors.print("The same again, with no question:", style="dim")
                self._errors.print(Text(self._repeat), soft_wrap=True)

    def _show_progress(self) -> None:
        if self._errors.is_terminal and not self._quiet:
            self._progress.enter_context(show_progress(self._errors))

    def call_with_prompts(self, rank: Callable[..., Ranked], *arguments: object) -> Ranked:
        """Call it until it has no question left. Without a terminal, the first is an error."""
        added: list[str] = []
        while True:
            try:
                ranking = rank(self.source, *arguments, **self.keywords)
                break
            except MissingDirectionError as error:
                if not can_ask(error.questions):
                    raise
                self._progress.close()
                for answer in ask_questions(error.questions, self._errors):
                    self.keywords[answer.keyword] = [*self.keywords[answer.keyword], answer.name]
                    added += to_shell_arguments(answer.keyword, answer.name)
                self._show_progress()
        if added:
            self._repeat = join_shell_arguments(["rankmi", *sys.argv[1:], *added])
        return ranking

    def print_notes(self, *notes: str, style: str = "yellow") -> None:
        self._progress.close()
        if self._quiet:
            return
        for note in notes:
            self._errors.print(Text(make_printable(note), style))

    def write_table(self, path: str, frame: pd.DataFrame) -> None:
        """As CSV. For `-` it takes the place of the result on standard output."""
        if path == "-":
            self._progress.close()
            write_stdout(format_csv(frame), for_reading=False)
            self._stdout_is_taken = True
        else:
            self.write(path, map(str.encode, format_csv(frame)))

    def write(self, path: str, pieces: Iterable[bytes]) -> None:
        write_atomically(path, pieces)
        self.announce_file(path)

    def save(self, path: str | None, save: Callable[[str], None]) -> None:
        if path is not None:
            save(path)
            self.announce_file(path)

    def announce_file(self, path: str) -> None:
        if self._errors.is_terminal:
            self.print_notes(f"Wrote {path}", style="dim")

    def _draw(self, result: PlottableResult, path: str) -> None:
        from rankmi.output.plots import canvas

        picture, troubles = canvas.render_image(result._draw, Path(path).suffix[1:].lower())
        self.print_notes(*troubles)
        self.write(path, [picture])

    def show(
        self, result: Result, view: Callable[[Any, int], Iterable[Any]], names: Iterable[Any] = ()
    ) -> None:
        self._progress.close()
        if self._plot and isinstance(result, PlottableResult):
            self._draw(result, self._plot)
        if self._format == "xlsx" and self._output:
            from rankmi.output.workbook import build_workbook

            self.write(
                self._output, [build_workbook(result, describe_current_command(self.keywords))]
            )
            self.print_notes(*(f"Note: {note}" for note in result.warnings))
        else:
            self._show_as_text(result, view, names)

    def _show_as_text(
        self, result: Result, view: Callable[[Any, int], Iterable[Any]], names: Iterable[Any]
    ) -> None:
        pieces: Iterable[str]
        notes = result.warnings
        if self._format == "table":
            console = make_table_console(to_stdout=self._output is None)
            lines = list(view(result, console.width))
            pieces = [render_text(lines, console)]
            if self._output is None:
                said = {line.plain for line in lines if isinstance(line, Text)}
                notes = [note for note in notes if make_printable(note) not in said]
        elif self._format == "json":
            pieces = format_json(result.to_dict())
        else:
            pieces = format_csv(result.to_frame()) if self._format == "csv" else format_names(names)
            if self._output is None and sys.stdout.isatty():
                pieces = ("\n".join(map(make_printable, piece.split("\n"))) for piece in pieces)
        if self._output is not None:
            self.write(self._output, map(str.encode, pieces))
        elif not self._stdout_is_taken:
            write_stdout(pieces, for_reading=self._format == "table")
        if self._format == "csv" and isinstance(result, Selection) and result.orientation.assumed:
            self.print_notes(result.orientation.description, style="dim")
        self.print_notes(*(f"Note: {note}" for note in notes))


@contextlib.contextmanager
def _as_messages() -> Iterator[None]:
    """Bad input ends in a message, which names flags."""
    try:
        with command_line_mode():
            yield
    except MissingDirectionError as error:  # its lines are printable
        raise click.ClickException(str(error)) from None
    except (InputError, MissingExtraError) as error:
        raise click.ClickException(make_printable(error)) from None
    except MemoryError:
        raise click.ClickException("Out of memory. Use fewer rows or columns.") from None
    except OSError as error:  # such as a library's own cache on a full disk
        raise click.ClickException(make_printable(error)) from None
