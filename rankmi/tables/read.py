"""`read_table`, and the same for the library's own use."""

import io
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any, NamedTuple, Unpack

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.errors import InputError, warn
from rankmi.files import FilePath, paths_among, scratch_folder
from rankmi.names import Name, as_list, find, named_exactly, told_apart
from rankmi.options import describe
from rankmi.spelling import option
from rankmi.tables import delimited, tidy
from rankmi.tables.columns import as_cells, typed_columns
from rankmi.tables.crop import crop
from rankmi.tables.delimited import Record
from rankmi.tables.doubts import doubt
from rankmi.tables.filters import conditions_of, filtered, without_listed
from rankmi.tables.gap_codes import without_gap_codes
from rankmi.tables.long_form import LongForm, long_form_of
from rankmi.tables.numbers import END, SHORT, joined, padded_width
from rankmi.tables.parse import RawTable, parse
from rankmi.tables.read_options import ReadKeywords, ReadOptions, Source
from rankmi.tables.reshape import pivoted, transposed
from rankmi.tables.sources import Fetched, fetch
from rankmi.tables.summaries import summaries_in
from rankmi.tables.typed_files import read_json, read_parquet
from rankmi.tables.workbooks import Likeness, likeness_to_table, sheet_as_csv


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    positions: Array  # of each row among the file's rows of data, before `where`
    notes: list[str]  # on what was dropped or renamed
    unused: set[Name]
    source: Source | None = None
    sha256: str | None = None
    rows_left_out: int = 0  # by `where_not` and `drop_rows`
    long_form: LongForm | None = None  # if it looks like one, and was read as it stands

    @property
    def is_slice(self) -> bool:
        """Whether a filter left out some of the file's rows."""
        source = self.source
        return bool(source and (source.where or source.where_not or source.drop_rows is not None))

    @property
    def stops_at_doubts(self) -> bool:
        return self.source is not None and not self.source.no_tidy

    @property
    def paths(self) -> list[Path]:
        """The files that it was read from."""
        return paths_among(self.source.path, self.source.drop_rows) if self.source else []


_PADDED = "rankmi.padded_codes"


def padded_codes(frame: pd.DataFrame) -> dict[Name, int]:
    """The columns of whole numbers that the file gave leading zeros, and their widths."""
    return frame.attrs.get(_PADDED, {})


def read_table(path: FilePath | IO[Any], **options: Unpack[ReadKeywords]) -> pd.DataFrame:
    """Read a CSV, TSV, workbook, JSON Lines or Parquet file as people really save them.

    Parameters
    ----------
    path : path, list of paths or open file
        The file, a folder of Parquet parts, or "-" for standard input.

    Returns
    -------
    DataFrame
        After `where`, its index still gives each row's place in the whole.

    Raises
    ------
    InputError
        If the file cannot be read, or can be read in two ways.

    Warns
    -----
    DataWarning
        Of whatever is dropped: titles, units, totals, notes.

    Examples
    --------
    >>> list(read_table("sample_data/graded.csv", where={"stars": 5}, columns=["supplier", "a*"]))
    ['supplier', 'audit', 'age']
    """
    wanted = ReadOptions(**options)
    table = load(Source.of(path, wanted), wanted, fingerprint=False)
    warn(table.notes)
    return table.frame.drop(columns=list(table.unused)) if table.unused else table.frame


describe(read_table, ReadOptions)


def load(source: Source, wanted: ReadOptions, fingerprint: bool = True) -> Table:
    """Every column of the file. Faults are passed over in those that will not be used."""
    verbatim = [*as_list(wanted.id), *as_list(source.pivot), *(source.order or {})]
    with scratch_folder() as folder:
        file = fetch(source, folder)
        sha256 = file.sha256() if fingerprint else None
        raw = _raw_table(file, folder, source, verbatim)
    names, repeated = told_apart(raw.names)
    raw = replace(raw, names=names, positions=None, gap_spellings=source.gap_spellings)
    raw = replace(raw, notes=raw.notes + repeated)
    raw = _in_shape(raw, source, wanted, is_sheet=file.form in ("text", "workbook"))
    names = raw.names

    label = [find(name, names) for name in as_list(wanted.id)]
    needed = [find(name, names) for name in [*wanted.needed(), *as_list(wanted.time)]]
    unused = wanted.unused(names) - {*label, *needed}
    typed, notes = typed_columns(raw, source, label, unused)
    if not source.no_tidy:
        typed, on_codes = without_gap_codes(typed, unused | {*label, *as_list(wanted.time)})
        notes += on_codes
    # A copy joins the columns of a type, which speeds a short, wide table and costs a long one.
    frame = pd.DataFrame(typed, index=raw.positions, copy=len(raw.lines) < SHORT)
    widths = {name: padded_width(column) for name, column in zip(names, raw.columns, strict=True)}
    if padded := {n: width for n, width in widths.items() if width and frame[n].dtype.kind != "O"}:
        frame.attrs[_PADDED] = padded
    long_form = None
    if source.pivot is None and not source.no_tidy:
        long_form = long_form_of(frame, [find(name, names) for name in as_list(wanted.time)])
    if long_form and long_form.has_years_as_columns:
        notes.append(long_form.sentence)
    elif long_form and long_form.is_named_so:
        raise doubt(long_form.sentence)
    return Table(
        frame=frame,
        positions=frame.index.to_numpy(),
        notes=raw.notes + notes,
        unused=unused,
        source=source,
        sha256=sha256,
        rows_left_out=raw.rows_left_out,
        long_form=long_form,
    )


def _in_shape(raw: RawTable, source: Source, wanted: ReadOptions, is_sheet: bool) -> RawTable:
    """Conditions apply to the file's own columns if they can, and else to the reshaped ones."""
    summaries = summaries_in(raw) if is_sheet and not source.no_tidy else None
    early = conditions_of(source)
    late = []
    if source.transpose or source.pivot is not None:
        late = [condition for condition in early if not condition.is_on_any(raw.names)]
        early = [condition for condition in early if condition.is_on_any(raw.names)]
    if source.drop_rows is not None and not source.transpose:
        raw = without_listed(raw, source, wanted.id)
    raw = filtered(raw, early, source)
    if summaries:
        raw = summaries.applied(raw)
    if source.transpose:
        raw = transposed(raw, wanted.id)
        if source.drop_rows is not None:
            raw = without_listed(raw, source, wanted.id)
    if source.pivot is not None:
        raw = pivoted(raw, source.pivot, source.values, wanted.id, wanted.time)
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


def typed_frame(frame: pd.DataFrame, wanted: ReadOptions) -> tuple[pd.DataFrame, list[str]]:
    """Text that holds numbers, or a usual scale, is read as a file's would be."""
    names: list[Name] = list(frame.columns.tolist())
    verbatim = set(named_exactly([*as_list(wanted.id), *as_list(wanted.time)], names))
    verbatim -= set(wanted.order or ())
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
    if frame.empty or not (texts or wanted.order):
        return frame, []
    raw = RawTable(list(texts), list(texts.values()), np.arange(1, len(frame) + 1))
    typed, notes = typed_columns(raw, Source("", no_tidy=True, order=wanted.order), (), ())
    for name, values in typed.items():
        if values.dtype != object and pd.notna(values).any():
            frame.isetitem(names.index(name), values)
    return frame, notes
