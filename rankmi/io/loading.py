"""One file, from its bytes to a typed frame: fetched, parsed, shaped and typed."""

import io
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from rankmi.errors import InputError
from rankmi.files import FilePath, temporary_folder
from rankmi.heuristics.long_format import detect_long_format
from rankmi.heuristics.sheets import score_sheet_as_table
from rankmi.heuristics.text_columns import (
    SHORT_TABLE_ROWS,
    find_zero_padded_length,
)
from rankmi.io import delimited, tidy
from rankmi.io.ambiguity import ambiguous_input_error
from rankmi.io.cell_range import extract_cell_range
from rankmi.io.columns import convert_columns
from rankmi.io.delimited import Record
from rankmi.io.filters import collect_conditions, drop_listed_rows, filter_rows
from rankmi.io.missing_codes import convert_missing_codes
from rankmi.io.options import ColumnRequest, Source
from rankmi.io.parse import RawTable, parse_delimited
from rankmi.io.reshape import pivot_to_wide, transpose_table
from rankmi.io.sources import LocalFile, fetch_file
from rankmi.io.table import InputFile, NumberFormats, Table
from rankmi.io.total_rows import locate_total_rows
from rankmi.io.typed_files import read_json, read_parquet
from rankmi.io.workbooks import SheetScorer, write_sheet_as_csv
from rankmi.messages import format_option
from rankmi.names import Name, as_list, deduplicate_names, find_column


def load_file(source: Source, request: ColumnRequest, fingerprint: bool = True) -> Table:
    """Every column of the file. Faults are passed over in those that will not be used."""
    raw, sha256 = read_raw_table(source, request, fingerprint)
    raw = filter_and_reshape(raw, source, request.find_label(raw.names), request.time)
    label = request.find_label(raw.names)
    unused = request.find_unneeded(raw.names)
    frame, notes = build_typed_frame(raw, source, [label], unused, [request.time])
    long_form = None
    if source.pivot is None and not source.no_tidy:
        long_form = detect_long_format(
            frame, [find_column(name, raw.names) for name in as_list(request.time)]
        )
    if long_form and long_form.has_years_as_columns:
        notes.append(long_form.hint)
    elif long_form and long_form.is_confirmed_by_names:
        raise ambiguous_input_error(long_form.hint)
    return Table(
        frame=frame,
        positions=frame.index.to_numpy(),
        notes=raw.notes + notes,
        unused=unused,
        files=[InputFile(source, sha256)],
        rows_left_out=raw.rows_left_out,
        long_format=long_form,
        formats=find_number_formats(raw, frame),
    )


def read_raw_table(
    source: Source, request: ColumnRequest, fingerprint: bool
) -> tuple[RawTable, str | None]:
    """The file's own rows and columns, and its SHA-256."""
    verbatim = [*request.ids, *as_list(source.pivot), *(source.order or {})]
    with temporary_folder() as folder:
        file = fetch_file(source, folder)
        sha256 = file.compute_sha256() if fingerprint else None
        raw = _raw_table(file, folder, source, verbatim)
    names, repeated = deduplicate_names(raw.names)
    raw = replace(raw, names=names, positions=None, missing_markers=source.missing_markers)
    is_sheet = file.format in ("text", "workbook")
    return replace(raw, notes=raw.notes + repeated, is_spreadsheet=is_sheet), sha256


def build_typed_frame(
    raw: RawTable, source: Source, verbatim: list[Name], unused: set[Name], periods: list[Name]
) -> tuple[pd.DataFrame, list[str]]:
    columns, notes = convert_columns(raw, source, verbatim, unused)
    if not source.no_tidy:
        columns, on_codes = convert_missing_codes(columns, unused | {*verbatim, *periods})
        notes += on_codes
    # A copy joins the columns of a type, which speeds a short, wide table and costs a long one.
    frame = pd.DataFrame(columns, index=raw.positions, copy=len(raw.lines) < SHORT_TABLE_ROWS)
    return frame, notes


def find_number_formats(raw: RawTable, frame: pd.DataFrame) -> NumberFormats:
    """Return which columns of the typed frame had leading zeros or % signs in the file."""
    widths = dict(zip(raw.names, map(find_zero_padded_length, raw.columns), strict=True))
    texts = zip(raw.names, raw.columns, strict=True)
    return NumberFormats(
        {name: width for name, width in widths.items() if width and frame[name].dtype.kind != "O"},
        [name for name, column in texts if isinstance(column, str) and "%" in column],
    )


def filter_and_reshape(
    raw: RawTable, source: Source, label: Name | None, time: Name | None
) -> RawTable:
    """Conditions apply to the file's own columns if they can, and else to the reshaped ones."""
    summaries = locate_total_rows(raw) if raw.is_spreadsheet and not source.no_tidy else None
    early = collect_conditions(source)
    late = []
    if source.transpose or source.pivot is not None:
        late = [condition for condition in early if not condition.applies_to(raw.names)]
        early = [condition for condition in early if condition.applies_to(raw.names)]
    if source.drop_rows is not None and not source.transpose:
        raw = drop_listed_rows(raw, source, label)
    raw = filter_rows(raw, early, source)
    if summaries:
        raw = summaries.drop_from(raw)
    if source.transpose:
        raw = transpose_table(raw, label)
        if source.drop_rows is not None:
            raw = drop_listed_rows(raw, source, label)
    if source.pivot is not None:
        raw = pivot_to_wide(raw, source.pivot, source.values, label, time)
    return filter_rows(raw, late, source)


def read_records(path: FilePath, likeness: SheetScorer) -> tuple[list[Record], str, str | None]:
    """A small file's lines as plain cells, with nothing guessed; its separator; and its sheet."""
    source = Source(path)
    with temporary_folder() as folder:
        text = _as_text(fetch_file(source, folder), folder, source, likeness)
        sep, declaring = delimited.find_separator(text.path, text.source)
        with delimited.open_text_blocks(text.path, text.source.encoding) as blocks:
            records = list(delimited.iter_records(delimited.iter_lines(blocks), sep))
    return records[declaring:], sep, text.sheet


class _Text(NamedTuple):
    path: Path  # of a delimited file
    source: Source  # how to read that
    sheet: str | None
    notes: list[str]


def _as_text(file: LocalFile, folder: Path, source: Source, likeness: SheetScorer) -> _Text:
    text = _Text(file.path, source, None, [])
    if file.format == "workbook":
        sheet, notes = write_sheet_as_csv(file.path, source, folder / "sheet", likeness)
        as_csv = replace(source, sep=",", encoding="utf-8", decimal=None)
        text = _Text(folder / "sheet", as_csv, sheet, notes)
    elif source.separator == " ":
        tabbed = delimited.convert_spaces_to_tabs(file.path, source, folder / "tabbed")
        text = _Text(folder / "tabbed", tabbed, None, [])
    if source.cells is not None:
        cropped = extract_cell_range(text.path, text.source, folder / "range")
        text = text._replace(path=folder / "range", source=cropped)
    return text


def _raw_table(file: LocalFile, folder: Path, source: Source, verbatim: list[Name]) -> RawTable:
    if isinstance(source.path, io.TextIOBase):  # already decoded, and copied as UTF-8
        source = replace(source, encoding="utf-8")
    if source.sheet is not None and file.format != "workbook":
        raise InputError(f"{source.title} is not a workbook, so it has no sheets.")
    if file.format in ("parquet", "json"):
        if source.cells is not None:
            raise InputError(
                f"{source.title} has no ranges of cells; use {format_option('columns')}."
            )
        return (read_parquet if file.format == "parquet" else read_json)(file.path, source)
    path, source, _, notes = _as_text(file, folder, source, score_sheet_as_table)
    raw = parse_delimited(path, source, verbatim)
    raw = replace(raw, notes=notes + raw.notes)
    if source.no_tidy:
        return tidy.tidy_unnamed_columns(raw)
    return tidy.drop_block_below(tidy.tidy_unnamed_columns(tidy.drop_block_beside(raw)))
