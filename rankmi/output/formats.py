"""JSON, CSV and lists of names, as pieces of text so that a large result is never held twice."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from rankmi.core.engine.tiles import split_into_slices
from rankmi.messages import UNSAFE_IN_JSON, make_printable
from rankmi.text import escape_formula

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=str).encode


def _json(value: Any) -> str:
    return UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", _encode(value))


def format_json(document: dict[str, Any]) -> Iterator[str]:
    """A line for each field, and for each item of a list of records."""
    for place, (key, value) in enumerate(document.items()):
        yield f"{',' if place else '{'}\n  {_json(key)}: "
        is_records = isinstance(value, list) and value and isinstance(value[0], dict)
        if is_records or isinstance(value, Iterator):
            for position, item in enumerate(value):
                yield f"{',' if position else '['}\n    {_json(item)}"
            yield "\n  ]"
        else:
            yield _json(value)
    yield "\n}\n"


def format_csv(frame: pd.DataFrame) -> Iterator[str]:
    header = [escape_formula(str(name)) for name in frame.columns]
    texts = [place for place, dtype in enumerate(frame.dtypes) if dtype.kind == "O"]
    for rows in split_into_slices(max(len(frame), 1), max(500_000 // max(frame.shape[1], 1), 1)):
        part = frame.iloc[rows].copy()
        for place in texts:
            part.isetitem(place, pd.array([_cell(cell) for cell in part.iloc[:, place]], object))
        options: dict[str, Any] = {"header": header if rows.start == 0 else False}
        # The writer quotes only its own line end, and a bare CR in a cell must be quoted too.
        yield part.to_csv(index=False, lineterminator="\r\n", **options).replace("\r\n", "\n")


def _cell(value: object) -> object:
    return escape_formula("; ".join(value) if isinstance(value, list) else value)


def format_names(names: Iterable[object]) -> Iterator[str]:
    return (make_printable(name) + "\n" for name in names)
