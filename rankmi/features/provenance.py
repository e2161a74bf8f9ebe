"""What a result was made from, so that it can be made again."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from rankmi import __version__
from rankmi.files import get_file_name
from rankmi.io.options import TableOptions
from rankmi.io.table import Table
from rankmi.names import as_list

GIVEN_IN_PYTHON = "(data given in Python)"
_SHAPE_NOTHING = ("n_jobs", "client", "command", "title")
_LISTS = (
    "columns",
    "exclude",
    "higher_is_better",
    "lower_is_better",
    "na_values",
    "values",
    "vary",
    "noise",
)
_PATHS = ("framework", "basis", "drop_rows")


def build_provenance(table: Table, options: TableOptions, **resolved: Any) -> dict[str, Any]:
    """`resolved` gives the values of options that were left to a default or to a basis."""
    given = {**options.arguments, **resolved}
    unused = [*_SHAPE_NOTHING, *([] if table.source else vars(options.file))]
    plain = {
        key: _plain(key, as_list(value) if key in _LISTS else value)
        for key, value in given.items()
        if key not in unused
    }
    files = [{"name": get_file_name(source), "sha256": sha256} for source, sha256 in table.files]
    sha256 = files[0]["sha256"] if len(files) == 1 else None
    return {"version": __version__, "options": plain, "sha256": sha256, "files": files}


def _plain(key: str, value: Any) -> Any:
    """As JSON holds it, and the same whether a flag or a keyword gave it."""
    if key in ("target", "delta", "framework") and np.ndim(value):
        return GIVEN_IN_PYTHON
    if key in _PATHS and isinstance(value, str | os.PathLike):
        return get_file_name(value)
    if key == "weight" and value is not None:
        weights = {str(n): w if isinstance(w, str) else float(w) for n, w in value.items()}
        return weights or None
    if isinstance(value, Mapping):
        lists = {str(name): list(map(_scalar, as_list(held))) for name, held in value.items()}
        return lists or None
    if isinstance(value, list | tuple | set):
        return list(map(_scalar, value))
    return _scalar(value)


def _scalar(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float) and np.isfinite(value):
        return value
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)
