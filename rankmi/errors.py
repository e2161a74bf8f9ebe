"""What rankmi raises and warns with."""

import importlib.util
import os
import sys
import warnings
from collections.abc import Iterable

_EXTRAS = {
    "models": ("sklearn", "scipy"),
    "plot": ("matplotlib", "jinja2"),
    "parquet": ("pyarrow",),
    "dask": ("distributed",),
}


class InputError(ValueError):
    """The table or an option cannot be used. The message names the cause and the way on."""


class DataWarning(UserWarning):
    """The result stands, but something was dropped, assumed or may mislead."""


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


def warn(messages: Iterable[str]) -> None:
    """Issue each message as a DataWarning that points at the caller's own code."""
    package = os.path.dirname(__file__) + os.sep
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_code.co_filename.startswith(package):
        frame, level = frame.f_back, level + 1
    for message in messages:
        warnings.warn(message, DataWarning, stacklevel=level)


def require_choice(option: str, value: object, choices: Iterable[str]) -> None:
    if value not in list(choices):
        raise InputError(f"{option} must be one of {', '.join(choices)}, not {value!r}.")


def require_count(option: str, value: object, least: int) -> None:
    if isinstance(value, bool) or not hasattr(value, "__index__") or value.__index__() < least:
        raise InputError(f"{option} must be a whole number of at least {least}, not {value!r}.")
