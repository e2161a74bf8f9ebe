"""Writing to standard output and error, which may be closed, full, or unable to show Unicode."""

import io
import itertools
import os
import sys
from collections.abc import Iterable
from typing import IO, Any

from rich.console import Console, RenderableType

from rankmi.errors import InputError

_FILE_WIDTH = 120  # The line length of a table that is written to a file or a pipe.
_PIECES_PER_WRITE = 64
_TO_ASCII = str.maketrans("↑↓█▉▊▋▌▍▎▏─…≈±·░▒▓", "^v#####   -~~~.:+*")


class NoteConsole(Console):
    """A console on standard error, for notes, progress and prompts.

    A note that cannot be written is dropped silently, because the result matters more.
    """

    def __init__(self) -> None:
        super().__init__(stderr=True, soft_wrap=not sys.stderr.isatty(), highlight=False)

    def on_broken_pipe(self) -> None:
        _redirect_to_null(sys.stderr)

    def print(self, *objects: Any, **options: Any) -> None:
        try:
            super().print(*objects, **options)
        except OSError:
            _redirect_to_null(sys.stderr)


def make_table_console(to_stdout: bool) -> Console:
    """Return the console that lays out tables.

    It has the terminal's size and colours if the tables go to a terminal. Otherwise it has a fixed
    line length and no colours.
    """
    if to_stdout and sys.stdout.isatty():
        return Console()
    return Console(file=io.StringIO(), width=_FILE_WIDTH, color_system=None)


def render_text(lines: Iterable[RenderableType], console: Console) -> str:
    """Return the text that `console` would print for `lines`, without trailing spaces."""
    with console.capture() as captured:
        for line in lines:
            console.print(line, crop=False)
    return "".join(line.rstrip(" ") + "\n" for line in captured.get().splitlines())


def write_stdout(pieces: Iterable[str], is_for_people: bool) -> None:
    """Write pieces of text to standard output.

    Data such as JSON and CSV are always written in UTF-8. Text that `is_for_people` is written in
    the terminal's own encoding, with ASCII in place of our symbols unless that is Unicode.

    A broken pipe, as after `| head`, is not an error. Any other failure raises `InputError`.
    """
    encoding = sys.stdout.encoding if is_for_people else "utf-8"
    is_unicode = encoding.lower().startswith("utf")
    remaining = iter(pieces)
    try:
        while batch := list(itertools.islice(remaining, _PIECES_PER_WRITE)):
            text = "".join(batch)
            if not is_unicode:
                text = text.translate(_TO_ASCII)
            sys.stdout.buffer.write(text.encode(encoding, "replace"))
        sys.stdout.buffer.flush()
    except OSError as error:
        _redirect_to_null(sys.stdout)
        if not isinstance(error, BrokenPipeError):
            raise InputError(
                f"Cannot write the result to standard output: {error.strerror}."
            ) from None


def _redirect_to_null(stream: IO[str]) -> None:
    """Silence a stream that has failed, or Python would flush it at exit and print an error."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
