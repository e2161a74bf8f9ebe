"""One file, from its bytes to a typed frame: fetched, parsed, shaped and typed."""

import io
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from rankmi.errors import InputError
from rankmi.files import FilePath, scratch_folder
from rankmi.heuristics.long_format import long_form_of
from rankmi.heuristics.missing_codes import without_gap_codes
from rankmi.heuristics.total_rows import summaries_in
from rankmi.io import delimited, tidy
from rankmi.io.columns import as_cells, typed_columns
from rankmi.io.crop import crop
from rankmi.io.delimited import Record
from rankmi.io.doubts import doubt
from rankmi.io.filters import conditions_of, filtered, without_listed
from rankmi.io.numbers import END, SHORT, joined, padded_width
from rankmi.io.options import ColumnRequest, Source, TableOptions
from rankmi.io.parse import RawTable, parse
from rankmi.io.reshape import pivoted, transposed
from rankmi.io.sources import Fetched, fetch
from rankmi.io.table import File, NumberFormats, Table
from rankmi.io.typed_files import read_json, read_parquet
from rankmi.io.workbooks import Likeness, likeness_to_table, sheet_as_csv
from rankmi.names import Name, as_list, find, named_exactly, told_apart
from rankmi.spelling import option


def load_one(source: Source, request: ColumnRequest, fingerprint: bool = True) -> Table:
    """Every column of the file. Faults are passed over in those that will not be used."""
    raw, sha256 = parsed(source, request, fingerprint)
    raw = in_shape(raw, source, request.find_label(raw.names), request.time)
    label = request.find_label(raw.names)
    unused = request.find_unneeded(raw.names)
    frame, notes = typed(raw, source, [label], unused, [request.time])
    long_form = None
    if source.pivot is None and not source.no_tidy:
        long_form = long_form_of(frame, [find(name, raw.names) for name in as_list(request.time)])
    if long_form and long_form.has_years_as_columns:
        notes.append(long_form.sentence)
    elif long_form and long_form.is_named_so:
        raise doubt(long_form.sentence)
    return Table(
        frame=frame,
        positions=frame.index.to_numpy(),
        notes=raw.notes + notes,
        unused=unused,
        files=[File(source, sha256)],
        rows_left_out=raw.rows_left_out,
        long_form=long_form,
        formats=find_number_formats(raw, frame),
    )


def parsed(
    source: Source, request: ColumnRequest, fingerprint: bool
) -> tuple[RawTable, str | None]:
    """The file's own rows and columns, and its SHA-256."""
    verbatim = [*request.ids, *as_list(source.pivot), *(source.order or {})]
    with scratch_folder() as folder:
        file = fetch(source, folder)
        sha256 = file.sha256() if fingerprint else None
        raw = _raw_table(file, folder, source, verbatim)
    names, repeated = told_apart(raw.names)
    raw = replace(raw, names=names, positions=None, missing_markers=source.missing_markers)
    is_sheet = file.form in ("text", "workbook")
    return replace(raw, notes=raw.notes + repeated, is_sheet=is_sheet), sha256


def typed(
    raw: RawTable, source: Source, verbatim: list[Name], unused: set[Name], periods: list[Name]
) -> tuple[pd.DataFrame, list[str]]:
    columns, notes = typed_columns(raw, source, verbatim, unused)
    if not source.no_tidy:
        columns, on_codes = without_gap_codes(columns, unused | {*verbatim, *periods})
        notes += on_codes
    # A copy joins the columns of a type, which speeds a short, wide table and costs a long one.
    frame = pd.DataFrame(columns, index=raw.positions, copy=len(raw.lines) < SHORT)
    return frame, notes


def find_number_formats(raw: RawTable, frame: pd.DataFrame) -> NumberFormats:
    """Return which columns of the typed frame had leading zeros or % signs in the file."""
    widths = dict(zip(raw.names, map(padded_width, raw.columns), strict=True))
    texts = zip(raw.names, raw.columns, strict=True)
    return NumberFormats(
        {name: width for name, width in widths.items() if width and frame[name].dtype.kind != "O"},
        [name for name, column in texts if isinstance(column, str) and "%" in column],
    )


def in_shape(raw: RawTable, source: Source, label: Name | None, time: Name | None) -> RawTable:
    """Conditions apply to the file's own columns if they can, and else to the reshaped ones."""
    summaries = summaries_in(raw) if raw.is_sheet and not source.no_tidy else None
    early = conditions_of(source)
    late = []
    if source.transpose or source.pivot is not None:
        late = [condition for condition in early if not condition.is_on_any(raw.names)]
        early = [condition for condition in early if condition.is_on_any(raw.names)]
    if source.drop_rows is not None and not source.transpose:
        raw = without_listed(raw, source, label)
    raw = filtered(raw, early, source)
    if summaries:
        raw = summaries.applied(raw)
    if source.transpose:
        raw = transposed(raw, label)
        if source.drop_rows is not None:
            raw = without_listed(raw, source, label)
    if source.pivot is not None:
        raw = pivoted(raw, source.pivot, source.values, label, time)
    return filtered(raw, late, source)


def records_of(path: FilePath, likeness: Likeness) -> tuple[list[Record], str, str | None]:
    """A small file's lines as plain cells, with nothing guessed; its separator; and its sheet."""
    source = Source(path)
    with scratch_folder() as folder:
        text = _as_text(fetch(source, folder), folder, source, likeness)
        sep, declaring = delimited.separator_of(text.path, text.source)
        with delimited.opened(text.path, text.source.encoding) as blocks:
            records = list(delimited.records(delimited.lines_of(blocks), sep))
    return records[declaring:], sep, text.sheet


class _Text(NamedTuple):
    path: Path  # of a delimited file
    source: Source  # how to read that
    sheet: str | None
    notes: list[str]


def _as_text(file: Fetched, folder: Path, source: Source, likeness: Likeness) -> _Text:
    text = _Text(file.path, source, None, [])
    if file.form == "workbook":
        sheet, notes = sheet_as_csv(file.path, source, folder / "sheet", likeness)
        as_csv = replace(source, sep=",", encoding="utf-8", decimal=None)
        text = _Text(folder / "sheet", as_csv, sheet, notes)
    elif source.separator == " ":
        tabbed = delimited.with_tabs_for_blanks(file.path, source, folder / "tabbed")
        text = _Text(folder / "tabbed", tabbed, None, [])
    if source.cells is not None:
        cropped = crop(text.path, text.source, folder / "range")
        text = text._replace(path=folder / "range", source=cropped)
    return text


def _raw_table(file: Fetched, folder: Path, source: Source, verbatim: list[Name]) -> RawTable:
    if isinstance(source.path, io.TextIOBase):  # already decoded, and copied as UTF-8
        source = replace(source, encoding="utf-8")
    if source.sheet is not None and file.form != "workbook":
        raise InputError(f"{source.title} is not a workbook, so it has no sheets.")
    if file.form in ("parquet", "json"):
        if source.cells is not None:
            raise InputError(f"{source.title} has no ranges of cells; use {option('columns')}.")
        return (read_parquet if file.form == "parquet" else read_json)(file.path, source)
    path, source, _, notes = _as_text(file, folder, source, likeness_to_table)
    raw = parse(path, source, verbatim)
    raw = replace(raw, notes=notes + raw.notes)
    if source.no_tidy:
        return tidy.without_spare_columns(raw)
    return tidy.without_block_below(tidy.without_spare_columns(tidy.without_block_beside(raw)))


def typed_frame(frame: pd.DataFrame, options: TableOptions) -> tuple[pd.DataFrame, list[str]]:
    """Text that holds numbers, or a usual scale, is read as a file's would be."""
    names: list[Name] = list(frame.columns.tolist())
    verbatim = set(named_exactly([*options.request.ids, *as_list(options.request.time)], names))
    verbatim -= set(options.file.order or ())
    texts: dict[Name, str] = {}
    for name, dtype in zip(names, frame.dtypes, strict=True):
        may_be_text = dtype.kind == "O" and name not in verbatim
        if may_be_text and pd.api.types.infer_dtype(frame[name]) in (
            "string",
            "mixed-integer",
            "mixed",
        ):
            texts[name] = joined(cell.replace(END, "") for cell in as_cells(frame[name]))
    texts = {name: text for name, text in texts.items() if not padded_width(text)}
    if frame.empty or not (texts or options.file.order):
        return frame, []
    raw = RawTable(list(texts), list(texts.values()), np.arange(1, len(frame) + 1))
    typed, notes = typed_columns(raw, Source("", no_tidy=True, order=options.file.order), (), ())
    for name, values in typed.items():
        if values.dtype != object and pd.notna(values).any():
            frame.isetitem(names.index(name), values)
    return frame, notes
