"""Standard output and error, which may be closed, full, narrow, or unable to show Unicode."""

import io
import itertools
import os
import sys
from collections.abc import Iterable
from typing import IO, Any

from rich.console import Console, RenderableType

from rankmi.errors import InputError

_FILE_WIDTH = 120
_PLAIN = str.maketrans("↑↓█▉▊▋▌▍▎▏─…≈±·░▒▓", "^v#####   -~~~.:+*")


class NoteConsole(Console):
    """Notes that cannot be written are lost quietly: the result matters more."""

    def __init__(self) -> None:
        super().__init__(stderr=True, soft_wrap=not sys.stderr.isatty(), highlight=False)

    def on_broken_pipe(self) -> None:
        _silence(sys.stderr)

    def print(self, *objects: Any, **options: Any) -> None:
        try:
            super().print(*objects, **options)
        except OSError:
            _silence(sys.stderr)


def make_table_console(to_stdout: bool) -> Console:
    if to_stdout and sys.stdout.isatty():
        return Console()
    return Console(file=io.StringIO(), width=_FILE_WIDTH, color_system=None)


def render_text(lines: Iterable[RenderableType], console: Console) -> str:
    with console.capture() as captured:
        for line in lines:
            console.print(line, crop=False)
    return "".join(line.rstrip(" ") + "\n" for line in captured.get().splitlines())


def write_stdout(pieces: Iterable[str], for_reading: bool) -> None:
    """Data is always UTF-8. What is `for_reading` is in the terminal's own encoding."""
    encoding = sys.stdout.encoding if for_reading else "utf-8"
    is_plain = not encoding.lower().startswith("utf")
    remaining = iter(pieces)
    try:
        while batch := list(itertools.islice(remaining, 64)):
            text = "".join(batch).translate(_PLAIN) if is_plain else "".join(batch)
            sys.stdout.buffer.write(text.encode(encoding, "replace"))
        sys.stdout.buffer.flush()
    except OSError as error:
        _silence(sys.stdout)
        if not isinstance(error, BrokenPipeError):
            raise InputError(f"Cannot write the result: {error.strerror}.") from None


def _silence(stream: IO[str]) -> None:
    """Or Python would flush the stream again at exit, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
