"""What rankmi raises and warns with."""

import importlib.util
import os
import sys
import warnings
from collections.abc import Iterable

from rankmi.messages import is_command_line, keyword_to_flag

_EXTRAS = {
    "models": ("sklearn", "scipy"),
    "plot": ("matplotlib", "jinja2"),
    "parquet": ("pyarrow",),
    "excel": ("xlsxwriter",),
    "dask": ("distributed",),
}


class InputError(ValueError):
    """The table or an option cannot be used. The message names the cause and the way on.

    Examples
    --------
    >>> import rankmi
    >>> try:
    ...     rankmi.select([[1, 2], [2, 1]], k=0)
    ... except rankmi.InputError as error:
    ...     print(error)
    k must be a whole number of at least 1, not 0.
    """


class ColumnNotFoundError(InputError):
    """A name stands for no column of the table."""


class DataWarning(UserWarning):
    """The result stands, but something was dropped, assumed or may mislead.

    Examples
    --------
    >>> import warnings, rankmi
    >>> warnings.simplefilter("ignore", rankmi.DataWarning)  # results still list their `warnings`
    """


class MissingExtraError(ImportError):
    """An optional package is not installed."""


def has_extra(extra: str) -> bool:
    return all(importlib.util.find_spec(module) for module in _EXTRAS[extra])


def require_extra(extra: str) -> None:
    if not has_extra(extra):
        raise MissingExtraError(
            f"This needs the extra rankmi[{extra}]. "
            f'In the source folder of rankmi, run: pip install ".[{extra}]"'
        )


def emit_warnings(messages: Iterable[str]) -> None:
    """Issue each message as a DataWarning that points at the caller's own code."""
    package = os.path.dirname(__file__) + os.sep
    frame = sys._getframe()
    level = 1
    while frame.f_back and frame.f_code.co_filename.startswith(package):
        frame = frame.f_back
        level = level + 1
    for message in messages:
        warnings.warn(message, DataWarning, stacklevel=level)


def build_option_error(keyword: str, what: str, value: object) -> InputError:
    name = keyword_to_flag(keyword) if is_command_line() else keyword
    return InputError(f"{name} must be {what}, not {value!r}.")


def require_choice(keyword: str, value: object, choices: Iterable[str]) -> None:
    if value not in list(choices):
        raise build_option_error(keyword, f"one of {', '.join(choices)}", value)


def require_integer(keyword: str, value: object, least: int) -> None:
    if isinstance(value, bool) or not hasattr(value, "__index__") or value.__index__() < least:
        raise build_option_error(keyword, f"a whole number of at least {least}", value)
