"""Messages name an option as its reader would type it: a keyword in Python, a flag in a shell."""

import contextlib
import csv
import io
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextvars import ContextVar

_in_shell: ContextVar[bool] = ContextVar("in_shell", default=False)
COMPARISON_KEY = re.compile(r"(.+?) *([<>]=?)")  # a key of `where`
# Control characters, those that reorder a line, and those that XML or UTF-8 cannot hold.
_UNSAFE = r"\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff"
UNSAFE_IN_JSON = re.compile(f"[{_UNSAFE}]")
_UNSAFE_ANYWHERE = re.compile(rf"[\x00-\x1f{_UNSAFE}]")
_FLAGS = {"k": "-k", "C": "-C", "n_jobs": "--jobs", "random_state": "--seed"}


@contextlib.contextmanager
def command_line_mode() -> Iterator[None]:
    token = _in_shell.set(True)
    try:
        yield
    finally:
        _in_shell.reset(token)


def is_command_line() -> bool:
    return _in_shell.get()


def make_printable(text: object) -> str:
    return _UNSAFE_ANYWHERE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def keyword_to_flag(keyword: str) -> str:
    return _FLAGS.get(keyword, "--" + keyword.replace("_", "-"))


def to_shell_arguments(keyword: str, value: object) -> list[str]:
    """What gives this keyword this value on the command line."""
    flag = keyword_to_flag(keyword)
    if value is True:
        return [flag]
    if isinstance(value, dict):
        value = [word for name, held in value.items() for word in _assigned(keyword, name, held)]
    values = value if isinstance(value, list | tuple) else [value]
    return [word for one in values for word in (flag, str(one))]


def _assigned(keyword: str, name: object, held: object) -> list[str]:
    items = list(held) if isinstance(held, list | tuple) else [held]
    if keyword == "order":
        line = io.StringIO()
        csv.writer(line, lineterminator="").writerow(items)
        return [f"{name}={line.getvalue()}"]
    if keyword.startswith("where") and (comparison := COMPARISON_KEY.fullmatch(str(name))):
        return [f"{comparison[1]}{comparison[2]}{item}" for item in items]
    return [f"{name}={item}" for item in items]


def join_shell_arguments(words: list[str]) -> str:
    if sys.platform == "win32":
        return make_printable(subprocess.list2cmdline(words))
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    """A control character is spelt out, in the quotes within which a shell reads it back."""
    if make_printable(word) == word:
        return shlex.quote(word)
    return "$'" + make_printable(word.replace("\\", "\\\\").replace("'", "\\'")) + "'"


def format_command(command: str, files: list[str], keywords: Mapping[str, object]) -> str:
    words = [word for key, value in keywords.items() for word in to_shell_arguments(key, value)]
    return join_shell_arguments(["rankmi", command, *files, *words])


def format_option(keyword: str, value: object = None) -> str:
    """`--method robust` or `method='robust'`; without a value, `--method` or `method=`."""
    if not is_command_line():
        return f"{keyword}=" if value is None else f"{keyword}={value!r}"
    return (
        keyword_to_flag(keyword)
        if value is None
        else join_shell_arguments(to_shell_arguments(keyword, value))
    )
