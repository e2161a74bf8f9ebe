"""Write options, commands and users' text into messages.

A message names an option as its reader would type it: as a keyword in Python, and as a flag on the
command line. Characters that could disturb a terminal are escaped.
"""

import contextlib
import csv
import io
import re
import shlex
import subprocess
import sys
from collections.abc import Collection, Iterator, Mapping
from contextvars import ContextVar

_is_command_line: ContextVar[bool] = ContextVar("is_command_line", default=False)
_own_keywords: ContextVar[Collection[str] | None] = ContextVar("own_keywords", default=None)

# A key of `where` or `where_not` that ends in a comparison, such as "cost <=". The two groups are
# the column's name and the operator.
COMPARISON_KEY = re.compile(r"(.+?) *([<>]=?)")

# These are control characters, characters that break or reorder a line of text, and characters that
# XML or UTF-8 cannot hold. JSON itself escapes the control characters below 0x20.
_UNSAFE_RANGES = r"\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff"
UNSAFE_IN_JSON = re.compile(f"[{_UNSAFE_RANGES}]")
_UNSAFE_IN_TEXT = re.compile(rf"[\x00-\x1f{_UNSAFE_RANGES}]")

# Every other flag is its keyword, with hyphens for underscores.
_IRREGULAR_FLAGS = {"k": "-k", "C": "-C", "n_jobs": "--jobs", "random_state": "--seed"}


@contextlib.contextmanager
def command_line_mode() -> Iterator[None]:
    """Make the messages that are built inside the block name options as flags."""
    token = _is_command_line.set(True)
    try:
        yield
    finally:
        _is_command_line.reset(token)


def is_command_line() -> bool:
    """Return whether messages are meant for a user of the command line, rather than of Python."""
    return _is_command_line.get()


@contextlib.contextmanager
def limit_options(keywords: Collection[str]) -> Iterator[None]:
    """Make the messages that are built inside the block suggest only these options.

    The selector and the score functions share the code of `select`, but have few of its keywords.
    """
    token = _own_keywords.set(keywords)
    try:
        yield
    finally:
        _own_keywords.reset(token)


def has_option(keyword: str) -> bool:
    """Return whether the reader of a message can give this option."""
    keywords = _own_keywords.get()
    return keywords is None or keyword in keywords


def make_printable(text: object) -> str:
    r"""Return the text with each unsafe character replaced by its escape, such as `\x1b`."""
    return _UNSAFE_IN_TEXT.sub(lambda match: ascii(match[0])[1:-1], str(text))


def keyword_to_flag(keyword: str) -> str:
    """Return the flag for a Python keyword: `na_values` becomes `--na-values`."""
    return _IRREGULAR_FLAGS.get(keyword, "--" + keyword.replace("_", "-"))


def to_shell_arguments(keyword: str, value: object) -> list[str]:
    """Return the unquoted command-line arguments that give a keyword this value.

    The flag is repeated for each item of a list or dictionary.
    """
    flag = keyword_to_flag(keyword)
    if value is True:
        return [flag]
    if isinstance(value, dict):
        value = [
            argument
            for column, setting in value.items()
            for argument in _format_column_setting(keyword, column, setting)
        ]
    items = value if isinstance(value, list | tuple) else [value]
    return [argument for item in items for argument in (flag, str(item))]


def _format_column_setting(keyword: str, column: object, setting: object) -> list[str]:
    """Return one entry of a dictionary option as arguments such as `year=2016` or `cost<=900`."""
    items = list(setting) if isinstance(setting, list | tuple) else [setting]
    if keyword == "order":
        # The levels form one line of CSV, so that a level may contain a comma.
        levels = io.StringIO()
        csv.writer(levels, lineterminator="").writerow(items)
        return [f"{column}={levels.getvalue()}"]
    if keyword.startswith("where") and (comparison := COMPARISON_KEY.fullmatch(str(column))):
        name, operator = comparison.groups()
        return [f"{name}{operator}{item}" for item in items]
    return [f"{column}={item}" for item in items]


def join_shell_arguments(arguments: list[str]) -> str:
    """Return the arguments as one line, quoted for this platform's shell."""
    if sys.platform == "win32":
        return make_printable(subprocess.list2cmdline(arguments))
    return " ".join(map(_quote_for_posix_shell, arguments))


def _quote_for_posix_shell(argument: str) -> str:
    """Quote an argument. Unsafe characters are escaped inside `$'...'`, which a shell decodes."""
    if make_printable(argument) == argument:
        return shlex.quote(argument)
    escaped = argument.replace("\\", "\\\\").replace("'", "\\'")
    return f"$'{_UNSAFE_IN_TEXT.sub(_escape_as_bytes, escaped)}'"


def _escape_as_bytes(match: re.Match[str]) -> str:
    r"""Return a character's escape for a shell, in which `\xNN` is a byte and not a character."""
    character = match[0]
    # Python holds each byte of an argument that is not UTF-8 as one of these surrogates.
    is_raw_byte = "\udc80" <= character <= "\udcff"
    encoded = character.encode(errors="surrogateescape" if is_raw_byte else "surrogatepass")
    return ascii(encoded)[2:-1]


def format_command(command: str, files: list[str], keywords: Mapping[str, object]) -> str:
    """Return the full `rankmi` command line for these files and options, ready to paste."""
    arguments = ["rankmi", command, *files]
    for keyword, value in keywords.items():
        arguments += to_shell_arguments(keyword, value)
    return join_shell_arguments(arguments)


def format_option(keyword: str, value: object = None) -> str:
    """Return an option as the reader would type it: `--method robust` or `method='robust'`.

    Without a value, the result is `--method` or `method=`.
    """
    if not is_command_line():
        return f"{keyword}=" if value is None else f"{keyword}={value!r}"
    if value is None:
        return keyword_to_flag(keyword)
    return join_shell_arguments(to_shell_arguments(keyword, value))
