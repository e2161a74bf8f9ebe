"""Record the version, options and files behind a result, so that it can be reproduced."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from rankmi import __version__
from rankmi.files import get_file_name
from rankmi.io.options import TableOptions
from rankmi.io.table import Table
from rankmi.names import as_list

# This is recorded instead of an option's value if that value is an array or a frame.
GIVEN_IN_PYTHON = "(data given in Python)"

# These options change no number.
_OPTIONS_WITHOUT_EFFECT = ("n_jobs", "client", "command", "title", "first_means")
_DATA_OPTIONS = ("target", "delta", "framework")
_PATH_OPTIONS = ("framework", "basis", "drop_rows")
_LIST_OPTIONS = (
    "columns",
    "exclude",
    "keep",
    "higher_is_better",
    "lower_is_better",
    "na_values",
    "values",
    "vary",
    "noise",
)


def build_provenance(table: Table, options: TableOptions, **resolved: Any) -> dict[str, Any]:
    """Return a result's `provenance`, with the keys "version", "options", "sha256" and "files".

    `resolved` gives the values that were used for options that were left to a default or a basis.
    """
    omitted = set(_OPTIONS_WITHOUT_EFFECT)
    if not table.source:
        omitted.update(vars(options.file))
    arguments = {**options.arguments, **resolved}
    recorded = {
        keyword: _to_json_option(keyword, value)
        for keyword, value in arguments.items()
        if keyword not in omitted
    }
    files = [{"name": get_file_name(source), "sha256": sha256} for source, sha256 in table.files]
    sha256 = files[0]["sha256"] if len(files) == 1 else None
    return {"version": __version__, "options": recorded, "sha256": sha256, "files": files}


def _to_json_option(keyword: str, value: Any) -> Any:
    """Return an option's value for JSON, in the same form whether a flag or a keyword gave it."""
    if keyword == "na_values" and isinstance(value, Mapping):
        return [f"{name}={item}" for name, items in value.items() for item in as_list(items)]
    if keyword == "alias" and value:
        return {str(old): str(new) for old, new in value.items()}
    if keyword in _LIST_OPTIONS:
        return _to_json_list(value)
    if keyword in _DATA_OPTIONS and np.ndim(value):
        return GIVEN_IN_PYTHON
    if keyword in _PATH_OPTIONS and isinstance(value, str | os.PathLike):
        return get_file_name(value)
    if keyword == "weight" and value is not None:
        weights = {
            str(name): weight if isinstance(weight, str) else float(weight)
            for name, weight in value.items()
        }
        return weights or None
    if isinstance(value, Mapping):
        return {str(name): _to_json_list(items) for name, items in value.items()} or None
    if isinstance(value, list | tuple | set):
        return _to_json_list(value)
    return _to_json_scalar(value)


def _to_json_list(items: Any) -> list[Any]:
    return [_to_json_scalar(item) for item in as_list(items)]


def _to_json_scalar(value: Any) -> Any:
    """Return None, a bool, an int or a finite float as such, and anything else as text."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float) and np.isfinite(value):
        return value
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)
