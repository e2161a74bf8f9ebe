"""Delimited text to raw columns: a sample gives the layout, and pandas' C parser reads the body."""

import itertools
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rankmi.errors import InputError
from rankmi.names import Name, folded
from rankmi.tables import delimited
from rankmi.tables.delimited import Record
from rankmi.tables.layout import NO_ROWS, Layout, find_layout
from rankmi.tables.numbers import END, EXACT_INTEGERS, TypedColumn, joined
from rankmi.tables.rows import Body
from rankmi.tables.sources import Source

_CHUNK_CELLS = 1_000_000
# Before 3.1 the default parser is off by a last digit now and then, which makes and breaks ties.
_PANDAS = tuple(int(part) for part in pd.__version__.split(".")[:2])
_EXACT: dict[str, Any] = {} if _PANDAS >= (3, 1) else {"float_precision": "round_trip"}


@dataclass(frozen=True)
class RawTable:
    names: list[Name]
    columns: list[Any]  # an array, or a column of cells as one string
    lines: NDArray[np.int64]  # where each row is in the file
    notes: list[str] = field(default_factory=list)
    after_gap: list[int] = field(default_factory=list)  # the rows that follow an empty line
    marks: frozenset[str] = frozenset()  # the decimal marks that the sample proved
    sep: str = ","

    def take(self, rows: NDArray[np.intp]) -> "RawTable":
        def part(column: Any) -> Any:
            if isinstance(column, str):
                return joined(np.array(column.split(END), object)[rows])
            return column[rows]

        return replace(self, columns=list(map(part, self.columns)), lines=self.lines[rows])


def parse(path: Path, source: Source, verbatim: Collection[Name]) -> RawTable:
    """Columns named in `verbatim` are kept as typed, even if they hold numbers."""
    with delimited.opened(path, source.encoding) as lines:
        sep, declaring = delimited.find_separator(lines)
    sep = source.sep or sep
    sample = _sample(path, source, sep, source.header_row or declaring + 1)
    na_values = [str(value) for value in source.na_values]
    layout = find_layout(sample, sep, source.header_row, source.no_header, na_values)

    width = len(layout.names)
    rows = [r.cells for r in sample if r.line >= layout.first_line and len(r.cells) == width]
    texts = [joined(column) for column in zip(*rows or [[""] * width], strict=True)]
    typed = [TypedColumn(text, na_values) for text in texts]
    marks = frozenset(c.marks for c in typed if len(c.marks) == 1 and c.share_of_numbers > 0.5)
    mark = source.decimal or agreed_mark(marks, sep)
    kept_as_typed = {folded(name) for name in verbatim}
    gaps = {
        position: {"", *na_values, *np.array(text.split(END))[~column.is_number].tolist()}
        for position, (name, text, column) in enumerate(
            zip(layout.names, texts, typed, strict=True)
        )
        if column.is_plain(mark or ".") and folded(name) not in kept_as_typed
    }

    columns, body = _read(path, source, sep, layout, mark, list(range(width)), gaps)
    if not body.lines:
        raise InputError(NO_ROWS)
    # What the sample did not foresee is read again, as text.
    if doubtful := [position for position, column in columns.items() if _in_doubt(column, mark)]:
        columns |= _read(path, source, sep, layout, mark, doubtful, {})[0]
    notes = layout.notes + body.notes()
    found = list(columns.values())
    return RawTable(
        list(layout.names), found, np.array(body.lines), notes, body.after_gap, marks, sep
    )


def agreed_mark(marks: Collection[str], sep: str) -> str | None:
    """The file's decimal mark, if its columns agree on one. Commas between cells imply a point."""
    if len(marks) == 1:
        return next(iter(marks))
    return "." if sep == "," else None


def _sample(path: Path, source: Source, sep: str, first_line: int) -> list[Record]:
    sample, cells = [], 0
    with delimited.opened(path, source.encoding) as lines:
        wanted = (r for r in delimited.records(lines, sep) if r.line >= first_line)
        for record in itertools.islice(wanted, 400):
            sample.append(record)
            cells += len(record.cells)
            if cells > 20_000 and len(sample) >= 25:
                break
    return sample


def _read(
    path: Path,
    source: Source,
    sep: str,
    layout: Layout,
    mark: str | None,
    positions: list[int],
    gaps: dict[int, set[str]],
) -> tuple[dict[int, Any], Body]:
    """The columns at `positions`: numbers for those in `gaps`, else text; None for a failure."""
    width, parts = len(layout.names), defaultdict(list)
    with delimited.opened(path, source.encoding) as lines:
        body = Body(lines, sep, layout)
        options: dict[str, Any] = {
            "names": range(width),
            "usecols": positions if len(positions) < width else None,
            "dtype": {position: object for position in positions if position not in gaps},
            "na_values": gaps,
            "decimal": mark if mark and mark != sep else ".",
            "chunksize": max(_CHUNK_CELLS // width, 1_000),
            **dict.fromkeys(["keep_default_na", "skip_blank_lines", "low_memory"], False),
        }
        file: Any = body
        with pd.read_csv(file, sep=sep, skipinitialspace=True, **options, **_EXACT) as chunks:
            for chunk in chunks:
                for position, series in chunk.items():
                    values = series.to_numpy()
                    parts[position].append(values if position in gaps else joined(values))
    return {p: _joined_parts(parts.pop(p, [""])) for p in positions}, body


def _joined_parts(parts: list[Any]) -> Any:
    if isinstance(parts[0], str):
        return joined(parts)
    return np.concatenate(parts) if all(part.dtype.kind in "fiu" for part in parts) else None


def _in_doubt(column: Any, mark: str | None) -> bool:
    if column is None:
        return True
    if isinstance(column, str) or column.dtype.kind != "f":
        return False
    return mark is None or bool(np.fmax.reduce(np.abs(column), initial=0) >= EXACT_INTEGERS)
