"""The exceptions and warnings of rankmi, and the checks of options that raise them."""

import importlib.util
import os
import sys
import warnings
from collections.abc import Iterable
from numbers import Integral
from typing import Any

from rankmi.messages import is_command_line, keyword_to_flag

# The modules that each optional extra of the package installs.
_EXTRAS = {
    "models": ("sklearn", "scipy"),
    "plot": ("matplotlib", "jinja2"),
    "parquet": ("pyarrow",),
    "excel": ("xlsxwriter",),
    "dask": ("distributed",),
}


class InputError(ValueError):
    """The error raised when the data, a file or an option cannot be used.

    The message says what was found, where it was found, and how to fix it. This is a subclass of
    `ValueError`.

    See Also
    --------
    DataWarning : The warning for problems that do not prevent a result.

    Examples
    --------
    >>> import rankmi
    >>> try:
    ...     rankmi.select([[1, 2], [2, 1]], k=0)
    ... except rankmi.InputError as error:
    ...     print(error)
    k must be a whole number of at least 1, not 0.
    """

    def __reduce__(self) -> tuple[Any, ...]:
        # By default, unpickling calls `__init__` with the message alone, which fails for a subclass
        # that takes other arguments. A process pool breaks on an error that it cannot unpickle.
        return _restore_error, (type(self), self.args), vars(self)


def _restore_error(error_class: type[InputError], args: tuple[Any, ...]) -> InputError:
    """Return an error with these `args`, without calling its `__init__`."""
    return error_class.__new__(error_class, *args)


class ColumnNotFoundError(InputError):
    """The error raised when a name matches no column of the table."""


class DataWarning(UserWarning):
    """The warning issued when data was dropped, something was assumed, or a result may mislead.

    A result also lists these messages in its `warnings` field, so silencing them loses nothing.

    See Also
    --------
    InputError : The error for problems that prevent a result.

    Examples
    --------
    >>> import warnings, rankmi
    >>> warnings.simplefilter("ignore", rankmi.DataWarning)
    """


class MissingExtraError(ImportError):
    """The error raised when an optional dependency is not installed."""


def has_extra(extra: str) -> bool:
    """Return whether every module of an optional extra is installed, without importing any."""
    return all(importlib.util.find_spec(module) for module in _EXTRAS[extra])


def require_extra(extra: str) -> None:
    """Raise `MissingExtraError`, with the command to run, unless the extra is installed."""
    if not has_extra(extra):
        raise MissingExtraError(
            f"This needs the optional dependencies rankmi[{extra}], which are not installed. "
            f'In the source folder of rankmi, run: pip install ".[{extra}]"'
        )


def emit_warnings(messages: Iterable[str]) -> None:
    """Issue each message as a `DataWarning` that points at the first caller outside rankmi."""
    package_folder = os.path.dirname(__file__) + os.sep
    frame = sys._getframe()
    stacklevel = 1
    while frame.f_back and frame.f_code.co_filename.startswith(package_folder):
        frame = frame.f_back
        stacklevel += 1
    for message in messages:
        warnings.warn(message, DataWarning, stacklevel=stacklevel)


def build_option_error(keyword: str, requirement: str, value: object) -> InputError:
    """Return the error "<option> must be <requirement>, not <value>.", for the caller to raise."""
    name = keyword_to_flag(keyword) if is_command_line() else keyword
    return InputError(f"{name} must be {requirement}, not {value!r}.")


def require_choice(keyword: str, value: object, choices: Iterable[str]) -> None:
    """Raise `InputError` unless the option's value is one of the choices."""
    if not isinstance(value, str) or value not in choices:
        raise build_option_error(keyword, f"one of {', '.join(choices)}", value)


def require_integer(keyword: str, value: object, minimum: int) -> None:
    """Raise `InputError` unless the option's value is an integer of at least `minimum`.

    NumPy's integers are accepted. Booleans are not, although Python counts them as integers.
    """
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise build_option_error(keyword, f"a whole number of at least {minimum}", value)
