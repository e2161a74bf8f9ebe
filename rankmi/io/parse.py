"""Delimited text to raw columns: a sample gives the layout, and pandas' C parser reads the body."""

import io
import itertools
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rankmi.core.engine.runners import make_thread_runner
from rankmi.errors import InputError
from rankmi.heuristics.batches import get_plain_number_batch_key, parse_in_batches
from rankmi.heuristics.text_columns import (
    CELL_SEPARATOR,
    MAX_EXACT_INTEGER,
    ParsedColumn,
    find_zero_padded_length,
    join_cells,
)
from rankmi.io import delimited
from rankmi.io.delimited import Record
from rankmi.io.layout import NO_ROWS_MESSAGE, Layout, find_layout
from rankmi.io.numeric_arrays import extract_numeric_arrays
from rankmi.io.options import Source
from rankmi.io.rows import BodyReader
from rankmi.names import Name, match_columns

ColumnPlan = (
    set[str] | str
)  # the gaps in a column of plain numbers, or the dtype to read its text as
_CHUNK_CELLS = 2_000_000
_WIDE = 1_000
# Before 3.1 the default parser is off by a last digit now and then, which makes and breaks ties.
_PANDAS = tuple(int(part) for part in pd.__version__.split(".")[:2])
_EXACT: dict[str, Any] = {} if _PANDAS >= (3, 1) else {"float_precision": "round_trip"}


@dataclass(frozen=True)
class RawTable:
    names: list[Name]
    columns: list[Any]  # an array, or a column of cells as one string
    lines: NDArray[np.int64]  # where each row is in the file
    notes: list[str] = field(default_factory=list)
    rows_after_blank: list[int] = field(default_factory=list)  # the rows that follow an empty line
    rows_after_heading: list[int] = field(default_factory=list)  # and those that follow a heading
    decimal_marks: frozenset[str] = frozenset()  # the decimal marks that the sample proved
    sep: str = ","
    missing_markers: list[str] = field(default_factory=list)
    positions: NDArray[np.intp] | None = None  # among the rows of data, once some are left out
    cell_lines: NDArray[Any] | None = None  # (columns, rows), once the table is reshaped
    is_spreadsheet: bool = False  # people lay those out, and may add rows of totals
    rows_left_out: int = 0  # by `where_not` and `drop_rows`

    def column(self, name: Name) -> Any:
        return self.columns[self.names.index(name)]

    def get_line_numbers(self, name: Name) -> NDArray[np.int64]:
        return self.lines if self.cell_lines is None else self.cell_lines[self.names.index(name)]

    def take(self, rows: NDArray[np.intp]) -> "RawTable":
        def part(column: Any) -> Any:
            if isinstance(column, str):
                return join_cells(np.array(column.split(CELL_SEPARATOR), object)[rows])
            return column[rows]

        return replace(
            self,
            columns=list(map(part, self.columns)),
            lines=self.lines[rows],
            positions=rows if self.positions is None else self.positions[rows],
            cell_lines=None if self.cell_lines is None else self.cell_lines[:, rows],
        )


def parse_delimited(path: Path, source: Source, verbatim: Collection[Name]) -> RawTable:
    """Columns that `verbatim` names or matches are kept as typed, even if they hold numbers."""
    sep, declaring = delimited.find_separator(path, source)
    sample = _sample(path, source, sep, source.header_row or declaring + 1)
    na_values = source.missing_markers
    layout = find_layout(sample, sep, source)

    width = len(layout.names)
    rows = [r.cells for r in sample if r.line >= layout.first_data_line and len(r.cells) == width]
    texts = [join_cells(column) for column in zip(*rows or [[""] * width], strict=True)]
    batches = list(parse_in_batches(texts, get_plain_number_batch_key, na_values))
    proven = [typed.decimal_marks for _, _, typed in batches if typed.share_of_numbers > 0.5]
    marks = frozenset(proven) & {".", ","}
    mark = source.decimal or _agreed_mark(marks, sep)
    mark = None if mark == sep else mark
    plans: dict[int, ColumnPlan] = dict.fromkeys(range(width), "O")
    kept_as_typed = {name for wanted in verbatim for name in match_columns(wanted, layout.names)}
    for positions, text, typed in batches:
        plan = _plan(text, typed, mark, na_values)
        plans |= {place: plan for place in positions if layout.names[place] not in kept_as_typed}

    columns, body = _read(path, source, sep, layout, mark, plans)
    # What the sample did not foresee is read again, as text.
    if doubtful := [position for position, column in columns.items() if _in_doubt(column, mark)]:
        columns |= _read(path, source, sep, layout, mark, dict.fromkeys(doubtful, "O"))[0]
    return RawTable(
        names=list(layout.names),
        columns=list(columns.values()),
        lines=np.array(body.lines),
        notes=layout.notes + body.build_notes(),
        rows_after_blank=body.rows_after_blank,
        rows_after_heading=body.rows_after_heading,
        decimal_marks=marks,
        sep=sep,
    )


def _agreed_mark(marks: Collection[str], sep: str) -> str | None:
    """The file's decimal mark, if its columns agree on one. Commas between cells imply a point."""
    if len(marks) == 1:
        return next(iter(marks))
    return "." if sep == "," else None


def _plan(sample: str, typed: ParsedColumn, mark: str | None, na_values: list[str]) -> ColumnPlan:
    entries = sample.split(CELL_SEPARATOR)
    needs_a_look = find_zero_padded_length(sample) or (
        typed.decimal_marks == ".," and "," in typed.punctuation
    )
    if typed.has_only_plain_numbers(mark or ".") and not needs_a_look:
        return {"", *na_values, *itertools.compress(entries, ~typed.is_number)}
    room = max(len(cell.encode()) for cell in entries) + 8
    # Fixed-width bytes parse five times faster than Python strings.
    return f"S{room}" if typed.share_of_numbers > 0.5 and room <= 40 else "O"


def _sample(path: Path, source: Source, sep: str, first_line: int) -> list[Record]:
    sample: list[Record] = []
    cells = 0
    with delimited.open_text_blocks(path, source.encoding) as blocks:
        wanted: Iterator[Record] = (
            r
            for r in delimited.iter_records(delimited.iter_lines(blocks), sep)
            if r.line >= first_line
        )
        if not source.header_row:  # a range may start far down
            wanted = itertools.dropwhile(lambda record: record.text == "\n", wanted)
        for record in wanted:
            are_comments = record.text.startswith("# ") and all(
                first.text.startswith("# ") for first in sample[:1]
            )
            if len(sample) > 20 and are_comments:
                cells -= len(sample.pop(0).cells)  # a long run of comments must not fill the sample
            sample.append(record)
            cells += len(record.cells)
            if len(sample) >= (25 if cells > 20_000 else 400):
                break
    return sample


def _read(
    path: Path,
    source: Source,
    sep: str,
    layout: Layout,
    mark: str | None,
    plans: dict[int, ColumnPlan],
) -> tuple[dict[int, Any], BodyReader]:
    """The planned columns, as arrays of numbers or as text; None where the plan failed."""
    width = len(layout.names)
    body = BodyReader(sep, layout, tidy=not source.no_tidy)
    options: dict[str, Any] = {
        "sep": sep,
        "names": range(width),
        "usecols": list(plans) if len(plans) < width else None,
        **_types(plans),
        "decimal": mark or ".",
        **dict.fromkeys(["keep_default_na", "skip_blank_lines", "low_memory"], False),
        **_EXACT,
    }

    def columns_of(chunk: bytes) -> list[Any]:
        # Skipping spaces slows the parser by a third, so it is asked for only where there are some.
        padded = b" " in chunk and any(
            f"{start} ".encode() in b"\n" + chunk for start in "\n" + sep
        )
        frame = pd.read_csv(io.BytesIO(chunk), skipinitialspace=padded, **options)
        plain = extract_numeric_arrays(frame)
        arrays = (plain[place] if place in plain else frame[place].to_numpy() for place in plans)
        return list(map(_part, arrays, plans.values()))

    with delimited.open_text_blocks(path, source.encoding) as blocks:
        chunks = body.iter_chunks(blocks, max(_CHUNK_CELLS // width, 1_000))
        pieces = make_thread_runner(source.n_jobs).map(columns_of, ((chunk,) for chunk in chunks))
        parts = deque(zip(*pieces, strict=True))
    if not parts:
        raise InputError(NO_ROWS_MESSAGE)
    return {position: _whole(parts.popleft()) for position in plans}, body


def _types(plans: dict[int, ColumnPlan]) -> dict[str, Any]:
    """The plans, as options of `read_csv`."""
    texts = {position: plan for position, plan in plans.items() if isinstance(plan, str)}
    gaps = {position: plan for position, plan in plans.items() if isinstance(plan, set)}
    if len(plans) < _WIDE:
        return {"dtype": texts, "na_values": gaps}
    # Either option, given by column, makes pandas rebuild every column: three times the work.
    converters = dict.fromkeys(texts, str.encode)  # bytes are never taken for a gap
    return {"converters": converters, "na_values": set().union(*gaps.values())}


def _part(values: NDArray[Any], plan: ColumnPlan) -> Any:
    if isinstance(plan, set):
        return values if values.dtype.kind in "fiu" else None
    if plan == "O" and isinstance(values[0], bytes):
        return CELL_SEPARATOR.encode().join(values).decode()
    if plan == "O":
        return join_cells(values.tolist())
    grid = np.ascontiguousarray(values, plan).view(np.uint8).reshape(len(values), -1)
    if grid[:, -1].any():  # a cell may have been cut
        return None
    kept = grid != 0
    kept[:, -1] = True  # one byte of padding stays, as the END between cells
    return grid[kept][:-1].tobytes().decode()


def _whole(parts: tuple[Any, ...]) -> Any:
    if any(part is None for part in parts):
        return None
    if len(parts) == 1:
        return parts[0]
    return join_cells(parts) if isinstance(parts[0], str) else np.concatenate(parts)


def _in_doubt(column: Any, mark: str | None) -> bool:
    if column is None:
        return True
    if isinstance(column, str) or column.dtype.kind != "f":
        return False
    return mark is None or bool(np.count_nonzero(np.abs(column) >= MAX_EXACT_INTEGER))
