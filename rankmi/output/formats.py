"""Results as JSON, as CSV, or as a list of names.

Each function yields its text in pieces, so that a large result is never held in memory twice.
"""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from rankmi.core.engine.tiles import split_into_slices
from rankmi.messages import UNSAFE_IN_JSON, make_printable
from rankmi.text import escape_formula

_CELLS_PER_PIECE = 500_000
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=str).encode


def format_json(document: dict[str, Any]) -> Iterator[str]:
    """Yield the document as strict JSON, with one line for each field.

    A field that holds a list of records, or an iterator, gets one line for each item.
    """
    for field_index, (key, value) in enumerate(document.items()):
        before_field = "," if field_index else "{"
        yield f"{before_field}\n  {_to_json(key)}: "
        is_records = isinstance(value, list) and value and isinstance(value[0], dict)
        if is_records or isinstance(value, Iterator):
            for item_index, item in enumerate(value):
                before_item = "," if item_index else "["
                yield f"{before_item}\n    {_to_json(item)}"
            yield "\n  ]"
        else:
            yield _to_json(value)
    yield "\n}\n"


def _to_json(value: Any) -> str:
    """Encode a value, escaping the characters that a terminal would obey or UTF-8 cannot hold."""
    return UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", _encode(value))


def format_csv(frame: pd.DataFrame) -> Iterator[str]:
    """Yield the frame as CSV, with text escaped so that no spreadsheet runs it as a formula."""
    header = [escape_formula(str(name)) for name in frame.columns]
    text_columns = [index for index, dtype in enumerate(frame.dtypes) if dtype.kind == "O"]
    rows_per_piece = max(_CELLS_PER_PIECE // max(frame.shape[1], 1), 1)
    # An empty frame still needs one piece, for its header.
    for rows in split_into_slices(max(len(frame), 1), rows_per_piece):
        piece = frame.iloc[rows].copy()
        for index in text_columns:
            cells = [_to_csv_cell(value) for value in piece.iloc[:, index]]
            piece.isetitem(index, pd.array(cells, object))
        options: dict[str, Any] = {"header": header if rows.start == 0 else False}
        # The writer quotes a cell only for the characters of its own line ending. Writing CRLF
        # first therefore makes it quote a cell that holds a bare CR too.
        text = piece.to_csv(index=False, lineterminator="\r\n", **options)
        yield text.replace("\r\n", "\n")


def _to_csv_cell(value: object) -> object:
    return escape_formula("; ".join(value) if isinstance(value, list) else value)


def format_names(names: Iterable[object]) -> Iterator[str]:
    """Yield one line for each name, with control characters escaped."""
    return (make_printable(name) + "\n" for name in names)
