"""Parse a delimited file into a `RawTable`.

A sample of the first records shows where the header is, and how each column should be read. pandas'
C parser then reads the body in chunks. Columns of plain numbers become arrays straight away. All
other columns stay text, which `rankmi.io.columns` converts later.
"""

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

# How pandas should read a column. A set means plain numbers, and holds the texts that stand for
# missing values. A string means text, and is the dtype: "O", or fixed-length bytes such as "S20".
ColumnPlan = set[str] | str
_AS_TEXT = "O"

_SAMPLE_RECORDS = 400
_WIDE_SAMPLE_RECORDS = 25  # enough once the sample has more than _MAX_SAMPLE_CELLS
_MAX_SAMPLE_CELLS = 20_000
_MAX_SAMPLED_COMMENTS = 20
_CELLS_PER_CHUNK = 2_000_000
_MIN_ROWS_PER_CHUNK = 1_000
_MIN_WIDE_TABLE_COLUMNS = 1_000
_SPARE_CELL_BYTES = 8  # room for cells that are longer than any in the sample
_MAX_FIXED_CELL_BYTES = 40

# Before pandas 3.1, the default float parser sometimes gets the last digit wrong, which creates and
# breaks ties.
_PANDAS_VERSION = tuple(int(part) for part in pd.__version__.split(".")[:2])
_EXACT_FLOAT_OPTIONS: dict[str, Any] = (
    {} if _PANDAS_VERSION >= (3, 1) else {"float_precision": "round_trip"}
)


@dataclass(frozen=True)
class RawTable:
    """A table whose text columns have not yet been converted to numbers or levels.

    Attributes
    ----------
    names : list
        The column names.
    columns : list
        Each column is an array of shape (n_rows,), or a single string that holds its cells joined
        by `CELL_SEPARATOR`.
    lines : ndarray of shape (n_rows,)
        The line of the file on which each row starts, counted from 1.
    notes : list of str
        Notes to the user about what has been dropped or renamed.
    rows_after_blank, rows_after_heading : list of int
        The indices of the rows that follow a blank line, and of those that follow a heading.
    saved_index : list
        The columns that a Parquet file had saved as a data frame's index.
    decimal_marks : frozenset of str
        The decimal marks that at least one column of the sample certainly uses.
    sep : str
        The file's separator.
    missing_markers : list of str
        The texts that the user declared to be missing values.
    positions : ndarray of shape (n_rows,) or None
        Each row's index among the file's rows of data, or None if no row has been removed.
    cell_lines : ndarray of shape (n_columns, n_rows) or None
        The line that each cell came from, if the table has been pivoted or transposed.
    unfiltered_columns : list or None
        The same columns with the rows that filters removed, or None if they removed none. A check
        takes its evidence from these.
    rows_left_out : int
        The number of rows that `where_not` and `drop_rows` have removed.
    file_format : str
        The format of the file: "text", "workbook", "json" or "parquet".
    percent_values : frozenset of float
        The values that a workbook shows as percentages, if it is one of several files.
    row_files : ndarray of shape (n_rows,) or None
        The name of the file that each row came from, if several files have been stacked.
    """

    names: list[Name]
    columns: list[Any]
    lines: NDArray[np.int64]
    notes: list[str] = field(default_factory=list)
    rows_after_blank: list[int] = field(default_factory=list)
    rows_after_heading: list[int] = field(default_factory=list)
    saved_index: list[Name] = field(default_factory=list)
    decimal_marks: frozenset[str] = frozenset()
    sep: str = ","
    missing_markers: list[str] = field(default_factory=list)
    positions: NDArray[np.intp] | None = None
    cell_lines: NDArray[Any] | None = None
    unfiltered_columns: list[Any] | None = None
    rows_left_out: int = 0
    file_format: str = "text"
    percent_values: frozenset[float] = frozenset()
    row_files: NDArray[Any] | None = None

    def column(self, name: Name) -> Any:
        """Return a column, as an array of shape (n_rows,) or as a string of joined cells."""
        return self.columns[self.names.index(name)]

    def get_line_numbers(self, name: Name) -> NDArray[np.int64]:
        """Return the line that each cell of a column came from, with shape (n_rows,)."""
        return self.lines if self.cell_lines is None else self.cell_lines[self.names.index(name)]

    def take(self, rows: NDArray[np.intp]) -> "RawTable":
        """Return a table with only the rows at these indices."""

        def take_cells(column: Any) -> Any:
            if isinstance(column, str):
                return join_cells(np.array(column.split(CELL_SEPARATOR), object)[rows])
            return column[rows]

        return replace(
            self,
            columns=list(map(take_cells, self.columns)),
            lines=self.lines[rows],
            positions=rows if self.positions is None else self.positions[rows],
            cell_lines=None if self.cell_lines is None else self.cell_lines[:, rows],
            row_files=None if self.row_files is None else self.row_files[rows],
        )


def parse_delimited(path: Path, source: Source, verbatim: Collection[Name]) -> RawTable:
    """Return the header and the rows of data of a delimited file.

    The columns that match a name or glob in `verbatim` stay text, even if they hold numbers.
    """
    sep, n_declaration_lines = delimited.find_separator(path, source)
    sample = _read_sample(path, source, sep, source.header_row or n_declaration_lines + 1)
    layout = find_layout(sample, sep, source)

    # Plan how to read each column. Columns that look alike are examined together, as a batch.
    # A cell such as "n=0" must outlast parsing, to show that the marker does not name a column.
    missing_markers = [marker for marker in source.missing_markers if "=" not in marker]
    sample_columns = _get_sample_columns(sample, layout)
    batches = list(parse_in_batches(sample_columns, get_plain_number_batch_key, missing_markers))
    certain_marks = _find_certain_decimal_marks([parsed for _, _, parsed in batches])
    decimal_mark = _choose_decimal_mark(source.decimal, certain_marks, sep)
    verbatim_names = {name for pattern in verbatim for name in match_columns(pattern, layout.names)}
    plans: dict[int, ColumnPlan] = dict.fromkeys(range(len(layout.names)), _AS_TEXT)
    for indices, text, parsed in batches:
        plan = _plan_column(text, parsed, decimal_mark, missing_markers)
        plans |= {index: plan for index in indices if layout.names[index] not in verbatim_names}

    columns, body = _read_body(path, source, sep, layout, decimal_mark, plans)

    # A column that did not fit the plan made from the sample is read again, as text.
    failed = [index for index, column in columns.items() if _needs_rereading(column, decimal_mark)]
    if failed:
        text_plans: dict[int, ColumnPlan] = dict.fromkeys(failed, _AS_TEXT)
        text_columns, _ = _read_body(path, source, sep, layout, decimal_mark, text_plans)
        columns |= text_columns

    return RawTable(
        names=list(layout.names),
        columns=list(columns.values()),
        lines=np.array(body.lines),
        notes=layout.notes + body.build_notes(with_examples=not source.has_excluded_columns),
        rows_after_blank=body.rows_after_blank,
        rows_after_heading=body.rows_after_heading,
        decimal_marks=certain_marks,
        sep=sep,
    )


def _read_sample(path: Path, source: Source, sep: str, first_line: int) -> list[Record]:
    """Return the first records of the file, from `first_line` on."""
    sample: list[Record] = []
    n_cells = 0
    with delimited.open_text_blocks(path, source.encoding) as blocks:
        records: Iterator[Record] = delimited.iter_records(delimited.iter_lines(blocks), sep)
        records = (record for record in records if record.line >= first_line)
        if not source.header_row:
            # A range of cells that starts far down the file has many blank lines above it.
            records = itertools.dropwhile(lambda record: record.text == "\n", records)
        for record in records:
            # A long run of comments must not fill the sample, so only its last lines are kept.
            is_long_run = len(sample) > _MAX_SAMPLED_COMMENTS and _is_comment(sample[0])
            if is_long_run and _is_comment(record):
                n_cells -= len(sample.pop(0).cells)
            sample.append(record)
            n_cells += len(record.cells)
            max_records = _WIDE_SAMPLE_RECORDS if n_cells > _MAX_SAMPLE_CELLS else _SAMPLE_RECORDS
            if len(sample) >= max_records:
                break
    return sample


def _is_comment(record: Record) -> bool:
    return record.text.startswith("# ")


def _get_sample_columns(sample: list[Record], layout: Layout) -> list[str]:
    """Return each column of the sample's complete rows of data, as a string of joined cells."""
    n_columns = len(layout.names)
    rows = [
        record.cells
        for record in sample
        if record.line >= layout.first_data_line and len(record.cells) == n_columns
    ]
    if not rows:
        return [""] * n_columns
    return [join_cells(column) for column in zip(*rows, strict=True)]


def _find_certain_decimal_marks(columns: list[ParsedColumn]) -> frozenset[str]:
    """Return the decimal marks that are the only possible one for some numeric column."""
    possible_marks = (column.decimal_marks for column in columns if column.share_of_numbers > 0.5)
    return frozenset(possible_marks) & {".", ","}


def _choose_decimal_mark(given: str | None, certain_marks: Collection[str], sep: str) -> str | None:
    """Return the decimal mark that pandas should use, or None if there is no safe choice."""
    if given:
        decimal_mark = given
    elif len(certain_marks) == 1:
        (decimal_mark,) = certain_marks
    elif sep == ",":  # Commas between the cells imply a decimal point.
        decimal_mark = "."
    else:
        return None
    return None if decimal_mark == sep else decimal_mark


def _plan_column(
    sample_text: str, parsed: ParsedColumn, decimal_mark: str | None, missing_markers: list[str]
) -> ColumnPlan:
    """Return how to read a column, given its sampled cells both as joined text and parsed."""
    sample_cells = sample_text.split(CELL_SEPARATOR)
    # pandas would drop leading zeros, and cannot tell a decimal comma from a thousands separator.
    must_stay_text = find_zero_padded_length(sample_text) or (
        parsed.decimal_marks == ".," and "," in parsed.punctuation
    )
    if parsed.has_only_plain_numbers(decimal_mark or ".") and not must_stay_text:
        return {"", *missing_markers, *itertools.compress(sample_cells, ~parsed.is_number)}
    # Fixed-length bytes are parsed five times faster than Python strings.
    n_bytes = max(len(cell.encode()) for cell in sample_cells) + _SPARE_CELL_BYTES
    if parsed.share_of_numbers > 0.5 and n_bytes <= _MAX_FIXED_CELL_BYTES:
        return f"S{n_bytes}"
    return _AS_TEXT


def _read_body(
    path: Path,
    source: Source,
    sep: str,
    layout: Layout,
    decimal_mark: str | None,
    plans: dict[int, ColumnPlan],
) -> tuple[dict[int, Any], BodyReader]:
    """Read the columns that `plans` lists. Return them by index, and the reader of their rows.

    A column is an array of numbers, a string of joined cells, or None if it did not fit its plan.
    """
    n_columns = len(layout.names)
    body = BodyReader(sep, layout, source)
    csv_options: dict[str, Any] = {
        "sep": sep,
        "names": range(n_columns),
        "usecols": list(plans) if len(plans) < n_columns else None,
        "decimal": decimal_mark or ".",
        "keep_default_na": False,
        "skip_blank_lines": False,
        "low_memory": False,
        **_plans_to_csv_options(plans),
        **_EXACT_FLOAT_OPTIONS,
    }

    def parse_chunk(chunk: bytes) -> list[Any]:
        # Skipping spaces slows the parser by a third, so it is requested only where it is needed.
        skip_spaces = _has_leading_spaces(chunk, sep)
        frame = pd.read_csv(io.BytesIO(chunk), skipinitialspace=skip_spaces, **csv_options)
        numeric = extract_numeric_arrays(frame)
        return [
            _to_raw_column(numeric[index] if index in numeric else frame[index].to_numpy(), plan)
            for index, plan in plans.items()
        ]

    with delimited.open_text_blocks(path, source.encoding) as blocks:
        chunks = body.iter_chunks(blocks, max(_CELLS_PER_CHUNK // n_columns, _MIN_ROWS_PER_CHUNK))
        tasks = ((chunk,) for chunk in chunks)
        pieces_by_chunk = make_thread_runner(source.n_jobs).map(parse_chunk, tasks)
        # With a queue, each column's pieces are freed as soon as they have been concatenated.
        pieces_by_column = deque(zip(*pieces_by_chunk, strict=True))
    if not pieces_by_column:
        raise InputError(NO_ROWS_MESSAGE)
    return {index: _concatenate_pieces(pieces_by_column.popleft()) for index in plans}, body


def _has_leading_spaces(chunk: bytes, sep: str) -> bool:
    """Return whether any cell in the chunk starts with a space."""
    if b" " not in chunk:
        return False
    return chunk.startswith(b" ") or b"\n " in chunk or f"{sep} ".encode() in chunk


def _plans_to_csv_options(plans: dict[int, ColumnPlan]) -> dict[str, Any]:
    """Return the keywords of `pandas.read_csv` that carry out the plans."""
    text_dtypes = {index: plan for index, plan in plans.items() if isinstance(plan, str)}
    na_values = {index: plan for index, plan in plans.items() if isinstance(plan, set)}
    if len(plans) < _MIN_WIDE_TABLE_COLUMNS:
        return {"dtype": text_dtypes, "na_values": na_values}
    # If `dtype` or `na_values` is given by column, pandas rebuilds every column, which triples the
    # time for a wide table. So the columns share one set of missing-value markers, and text is
    # converted to bytes, which pandas never mistakes for one of those markers.
    return {
        "converters": dict.fromkeys(text_dtypes, str.encode),
        "na_values": set().union(*na_values.values()),
    }


def _to_raw_column(values: NDArray[Any], plan: ColumnPlan) -> Any:
    """Return what pandas read as numbers or as joined cells, or None if it did not fit the plan."""
    if isinstance(plan, set):
        return values if values.dtype.kind in "fiu" else None
    if plan == _AS_TEXT:
        if isinstance(values[0], bytes):
            return CELL_SEPARATOR.encode().join(values).decode()
        return join_cells(values.tolist())

    # Fixed-length cells are padded with zero bytes. Shape: (n_rows, n_bytes).
    cell_bytes = np.ascontiguousarray(values, plan).view(np.uint8).reshape(len(values), -1)
    if cell_bytes[:, -1].any():  # A cell with no padding may have been truncated.
        return None
    is_kept = cell_bytes != 0
    is_kept[:, -1] = True  # One zero byte stays after each cell, as the CELL_SEPARATOR.
    return cell_bytes[is_kept][:-1].tobytes().decode()


def _concatenate_pieces(pieces: tuple[Any, ...]) -> Any:
    """Return a column from its piece in each chunk, or None if any piece did not fit the plan."""
    if any(piece is None for piece in pieces):
        return None
    if len(pieces) == 1:
        return pieces[0]
    return join_cells(pieces) if isinstance(pieces[0], str) else np.concatenate(pieces)


def _needs_rereading(column: Any, decimal_mark: str | None) -> bool:
    """Return whether a column did not fit its plan, or holds floats that cannot be trusted.

    Floats cannot be trusted if the decimal mark is unknown, or if they may be rounded integers.
    """
    if column is None:
        return True
    if isinstance(column, str) or column.dtype.kind != "f":
        return False
    return decimal_mark is None or bool(np.count_nonzero(np.abs(column) >= MAX_EXACT_INTEGER))
