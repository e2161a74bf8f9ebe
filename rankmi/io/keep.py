"""The `keep` option, which exempts single rows and columns from every check."""

import difflib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from rankmi.errors import InputError
from rankmi.heuristics import cells
from rankmi.heuristics.text_columns import CELL_SEPARATOR
from rankmi.io.options import ColumnRequest, Source
from rankmi.messages import format_option
from rankmi.names import (
    ColumnNames,
    Name,
    as_list,
    find_exact_matches,
    match_columns,
    normalise_name,
    quote_text,
)

if TYPE_CHECKING:  # The parser itself asks which rows are kept.
    from rankmi.io.parse import RawTable

_MAX_SUGGESTION_CANDIDATES = 20_000  # searching more labels for a similar spelling is slow

# A line that does not split into the table's cells has no label to rely on. So `keep` also takes
# the number of such a line, and one name for all the rows that have too few cells.
SHORT_ROWS = "short rows"
_LINE_NAME = re.compile(r"line (\d{1,18})", re.IGNORECASE)


def find_kept_columns(keep: ColumnNames, headers: Sequence[Name]) -> set[Name]:
    """Return the columns that `keep` names. A name that matches none may be a row's label."""
    return {name for pattern in as_list(keep) for name in match_columns(pattern, headers)}


def is_kept_label(keep: ColumnNames, label: object) -> bool:
    """Return whether `keep` names the row with this label, in any letter case or spacing."""
    return any(normalise_name(name) == normalise_name(label) for name in as_list(keep))


def format_line_name(line: int) -> str:
    """Return the name by which `keep` refers to the row that starts on this line of a file."""
    return f"line {line}"


def is_kept_line(keep: ColumnNames, line: int, row: Sequence[str]) -> bool:
    """Return whether `keep` names the row that starts on this line, by number or by first cell."""
    return line in map(_parse_line_name, as_list(keep)) or is_kept_label(keep, row[0])


def _parse_line_name(name: Name) -> int | None:
    match = _LINE_NAME.fullmatch(str(name))
    return int(match[1]) if match else None


def _names_lines(name: Name, tables: Sequence["RawTable"]) -> bool:
    """Return whether the name is `SHORT_ROWS`, or that of a line on which a row starts."""
    if (line := _parse_line_name(name)) is not None:
        return any(line in raw.lines for raw in tables)
    return is_kept_label(SHORT_ROWS, name)


def check_kept_names_in_files(
    source: Source,
    request: ColumnRequest,
    tables: Sequence["RawTable"],
    combined_names: Sequence[Name] = (),
) -> None:
    """Raise `InputError` if `keep` has a name that is no column or label of the unfiltered tables.

    `combined_names` are the columns of the table that several files make together.
    """
    names = [name for name in as_list(request.keep) if not _names_lines(name, tables)]
    if not as_list(source.keep) or not names:
        return
    headers = list(combined_names)
    label_columns = []
    for raw in tables:
        headers += raw.names
        named = find_exact_matches([*request.ids, *as_list(source.pivot)], raw.names)
        for index, (name, column) in enumerate(zip(raw.names, raw.columns, strict=True)):
            is_text = isinstance(column, str) or column.dtype.kind == "O"
            if is_text or index == 0 or name in named:
                label_columns.append(column)
    # Reshaping turns cells into the names of columns, so globs may match those too.
    are_headers = source.transpose or source.pivot is not None
    _check_names(replace(request, keep=names), headers, label_columns, are_headers)


def check_kept_names_in_frame(request: ColumnRequest, frame: pd.DataFrame) -> None:
    """Raise `InputError` if `keep` has a name that is no column or label of the frame."""
    if not as_list(request.keep):
        return
    headers = frame.columns.tolist()
    ids = find_exact_matches(request.ids, headers)
    label_columns: list[Any] = [frame.index.get_level_values(n) for n in range(frame.index.nlevels)]
    label_columns += [
        frame[name]
        for name, dtype in zip(headers, frame.dtypes, strict=True)
        if dtype.kind == "O" or name in ids
    ]
    _check_names(request, headers, label_columns, are_headers=False)


def _check_names(
    request: ColumnRequest, headers: Sequence[Name], label_columns: list[Any], are_headers: bool
) -> None:
    unknown = [name for name in as_list(request.keep) if not match_columns(name, headers)]
    candidates = list(map(str, headers))
    for labels in _iter_distinct_labels(label_columns):
        if not unknown:
            break
        keys = set(map(normalise_name, labels))
        unknown = [name for name in unknown if normalise_name(name) not in keys]
        if are_headers:
            unknown = [name for name in unknown if not match_columns(name, labels)]
        if not as_list(request.exclude):  # A suggestion must not reveal an excluded column.
            candidates += labels[: max(_MAX_SUGGESTION_CANDIDATES - len(candidates), 0)]
    if not unknown:
        return
    similar = difflib.get_close_matches(str(unknown[0]), candidates, n=1)
    hint = f"Did you mean {quote_text(similar[0])}?" if similar else "Correct or remove it."
    raise InputError(
        f"{format_option('keep', unknown[0])} names no column and no row's label. {hint}"
    )


def _iter_distinct_labels(columns: Iterable[Any]) -> Iterator[list[str]]:
    for column in columns:
        texts = (
            column.split(CELL_SEPARATOR) if isinstance(column, str) else map(cells.to_text, column)
        )
        yield list(dict.fromkeys(texts))
