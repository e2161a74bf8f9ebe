"""Messages name an option as its reader would type it: a keyword in Python, a flag in a shell."""

import contextlib
import shlex
from collections.abc import Iterator, Mapping
from contextvars import ContextVar

_in_shell: ContextVar[bool] = ContextVar("in_shell", default=False)
_FLAGS = {"k": "-k", "C": "-C", "n_jobs": "--jobs", "random_state": "--seed"}


@contextlib.contextmanager
def as_flags() -> Iterator[None]:
    token = _in_shell.set(True)
    try:
        yield
    finally:
        _in_shell.reset(token)


def in_shell() -> bool:
    return _in_shell.get()


def flag_of(keyword: str) -> str:
    return _FLAGS.get(keyword, "--" + keyword.replace("_", "-"))


def shell_words(keyword: str, value: object) -> list[str]:
    """What gives this keyword this value on the command line."""
    flag = flag_of(keyword)
    if value is True:
        return [flag]
    if isinstance(value, dict):
        value = [f"{name}={item}" for name, held in value.items() for item in _items(keyword, held)]
    values = value if isinstance(value, list | tuple) else [value]
    return [word for one in values for word in (flag, str(one))]


def _items(keyword: str, held: object) -> list[object]:
    if not isinstance(held, list | tuple):
        return [held]
    return [",".join(map(str, held))] if keyword == "order" else list(held)


def command_line(command: str, file: object, keywords: Mapping[str, object]) -> str:
    words = [word for key, value in keywords.items() for word in shell_words(key, value)]
    return shlex.join(["rankmi", command, str(file), *words])


def option(keyword: str, value: object = None) -> str:
    """`--method robust` or `method='robust'`; without a value, `--method` or `method=`."""
    if not in_shell():
        return f"{keyword}=" if value is None else f"{keyword}={value!r}"
    return flag_of(keyword) if value is None else shlex.join(shell_words(keyword, value))


def file_option(keyword: str, value: object = None) -> str:
    """As `option`, for those that in Python only `read_table` takes."""
    spelt = option(keyword, value)
    return spelt if in_shell() else f"read_table({spelt})"
