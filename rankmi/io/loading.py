"""Read one file into a `Table`.

`load_file` and `_build_table` show the steps, and the functions below follow in the same order:

1. `read_raw_table` fetches the file and parses it into columns of numbers or text.
2. `filter_and_reshape` applies the row filters, drops total rows, and transposes or pivots.
3. `build_typed_frame` converts the text to numbers, ordered levels and missing values.
4. `check_long_format` looks for a long-format table that should have been pivoted.
"""

import io
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from rankmi.errors import InputError
from rankmi.files import FilePath, temporary_folder
from rankmi.heuristics.durations import holds_two_part_times
from rankmi.heuristics.long_format import LongFormat, detect_long_format
from rankmi.heuristics.period_order import counts_backwards
from rankmi.heuristics.sheets import score_sheet_as_table
from rankmi.heuristics.text_columns import SHORT_TABLE_ROWS, find_zero_padded_length
from rankmi.io import delimited, tidy
from rankmi.io.aliases import apply_aliases
from rankmi.io.ambiguity import ambiguous_input_error
from rankmi.io.cell_range import extract_cell_range
from rankmi.io.columns import convert_columns
from rankmi.io.countries import find_aggregates_in_files
from rankmi.io.delimited import Record
from rankmi.io.evidence import gather_pivoted_evidence, prepare_for_total_check, remember_all_rows
from rankmi.io.filters import (
    collect_conditions,
    drop_listed_rows,
    filter_rows,
    find_compared_columns,
)
from rankmi.io.formula_checks import check_formulas, make_uncalculated_error
from rankmi.io.formulas import Formula
from rankmi.io.keep import check_kept_names_in_files, find_kept_columns
from rankmi.io.missing_codes import convert_missing_codes
from rankmi.io.na_values import blank_out_declared_values, check_na_value_columns
from rankmi.io.options import ColumnRequest, Source
from rankmi.io.parse import RawTable, parse_delimited
from rankmi.io.redaction import Redactor
from rankmi.io.reshape import pivot_to_wide, transpose_table
from rankmi.io.sources import LocalFile, fetch_file
from rankmi.io.table import InputFile, NumberFormats, Table
from rankmi.io.total_rows import locate_total_rows
from rankmi.io.typed_files import read_json, read_parquet
from rankmi.io.workbooks import SheetScorer, write_sheet_as_csv
from rankmi.messages import format_option
from rankmi.names import (
    Name,
    as_list,
    deduplicate_names,
    find_column,
    find_exact_matches,
    quote_text,
)


def load_file(source: Source, request: ColumnRequest, fingerprint: bool = True) -> Table:
    """Return the table in one file. With `fingerprint`, also record the file's SHA-256.

    Every column is read, but an unreadable cell is an error only in a column that `request` needs.
    """
    raw, sha256 = read_raw_table(source, request, fingerprint)
    (raw,) = apply_aliases([raw], [source], request)
    check_kept_names_in_files(source, request, [raw])
    redactor = Redactor()
    redactor.add(raw, request.find_withheld(raw.names))
    with redactor.redact_errors():
        table = _build_table(raw, source, request, sha256)
    return replace(table, notes=redactor.redact(table.notes))


def _build_table(
    as_read: RawTable, source: Source, request: ColumnRequest, sha256: str | None
) -> Table:
    raw = filter_and_reshape(as_read, source, request.find_label(as_read.names), request.time)
    check_na_value_columns(source, [as_read], [*as_read.names, *raw.names])

    label = request.find_label(raw.names)  # Reshaping may have changed the column names.
    unused = request.find_unneeded(raw.names)
    saved_index = [name for name in raw.saved_index if name in raw.names]
    verbatim = [label, *saved_index, *find_exact_matches(request.categorical, raw.names)]
    frame, conversion_notes = build_typed_frame(raw, source, verbatim, unused, request.time)

    long_format, long_format_notes = check_long_format(frame, raw.names, source, request.time)

    return Table(
        frame=frame,
        positions=frame.index.to_numpy(),
        notes=raw.notes + conversion_notes + long_format_notes,
        unused=unused,
        withheld=request.find_withheld(raw.names),
        files=[InputFile(source, sha256)],
        rows_left_out=raw.rows_left_out,
        long_format=long_format,
        saved_index=saved_index,
        formats=find_number_formats(raw, frame),
        aggregates_in_files=find_aggregates_in_files([as_read], source, request),
    )


def read_raw_table(
    source: Source, request: ColumnRequest, fingerprint: bool
) -> tuple[RawTable, str | None]:
    """Return the file's rows and columns before any filter, and its SHA-256 if `fingerprint`."""
    # Labels, future column names and levels must keep their spelling, even if they are numbers.
    verbatim = [*request.ids, *as_list(source.pivot), *(source.order or {})]
    verbatim += request.categorical
    source = replace(source, has_excluded_columns=bool(as_list(request.exclude)))
    with temporary_folder() as temp_folder:
        file = fetch_file(source, temp_folder)
        sha256 = file.compute_sha256() if fingerprint else None
        raw = _parse_file(file, temp_folder, source, request, verbatim)
    names, renaming_notes = deduplicate_names(raw.names)
    _check_new_names_are_not_excluded(names, source, request)
    raw = replace(
        raw,
        names=names,
        notes=raw.notes + renaming_notes,
        positions=None,  # Whatever has been dropped so far was not data, so it takes no position.
        missing_markers=source.missing_markers,
        file_format=file.format,
    )
    return blank_out_declared_values(raw, source), sha256


def _check_new_names_are_not_excluded(
    names: list[Name], source: Source, request: ColumnRequest
) -> None:
    """Raise `InputError` if reshaping would make column names of an excluded column's cells."""
    naming_columns = as_list(source.pivot)
    if source.transpose:
        naming_columns += find_exact_matches(request.ids, names) or names[:1]
    if withheld := find_exact_matches(naming_columns, list(request.find_withheld(names))):
        option = format_option("id" if source.transpose else "pivot")
        raise InputError(
            f"Column {quote_text(withheld[0])} is excluded, but its cells would become the names "
            f"of the columns. Take it out of {format_option('exclude')}. To take the names from "
            f"another column, give that one with {option}."
        )


def _parse_file(
    file: LocalFile, temp_folder: Path, source: Source, request: ColumnRequest, verbatim: list[Name]
) -> RawTable:
    """Parse a file of any format, and drop the cells around the table that are not data."""
    _check_options_suit_format(file, source)
    if isinstance(source.path, io.TextIOBase):  # Its text was already decoded, and saved as UTF-8.
        source = replace(source, encoding="utf-8")
    if file.format == "parquet":
        return read_parquet(file.path, source, request)
    if file.format == "json":
        return read_json(file.path, source)

    text_file = _convert_to_delimited(file, temp_folder, source, score_sheet_as_table)
    raw = parse_delimited(text_file.path, text_file.source, verbatim)
    check_formulas(text_file.uncalculated, raw.names, source, request)
    raw = replace(raw, notes=text_file.notes + raw.notes, percent_values=text_file.percent_values)
    if source.no_tidy:
        return tidy.tidy_unnamed_columns(raw, source)
    raw = tidy.drop_block_beside(raw, source)
    raw = tidy.tidy_unnamed_columns(raw, source)
    return tidy.drop_block_below(raw, source)


def _check_options_suit_format(file: LocalFile, source: Source) -> None:
    if source.sheet is not None and file.format != "workbook":
        raise InputError(
            f"{source.title} is not a workbook, so it has no sheets. "
            f"Leave out {format_option('sheet')}."
        )
    if source.cells is not None and file.format in ("parquet", "json"):
        raise InputError(
            f"{source.title} is not a workbook or a delimited file, so it has no ranges of cells. "
            f"Use {format_option('columns')} instead of {format_option('cells')}."
        )


class _DelimitedFile(NamedTuple):
    """The input as delimited text, which may be a temporary file."""

    path: Path
    source: Source  # the options that read `path`
    sheet: str | None  # the sheet that it came from, if the input is a workbook
    notes: list[str]
    uncalculated: list[Formula]
    percent_values: frozenset[float]


def _convert_to_delimited(
    file: LocalFile, temp_folder: Path, source: Source, score_sheet: SheetScorer
) -> _DelimitedFile:
    """Convert a workbook or space-aligned text to delimited text, and crop it to `source.cells`."""
    path = file.path
    sheet = None
    notes: list[str] = []
    uncalculated: list[Formula] = []
    percent_values: frozenset[float] = frozenset()
    if file.format == "workbook":
        path = temp_folder / "sheet"
        written = write_sheet_as_csv(file.path, source, path, score_sheet)
        sheet, notes, uncalculated, percent_values = written
        source = replace(source, sep=",", encoding="utf-8", decimal=None)
    elif source.separator == " ":
        path = temp_folder / "tabbed"
        source = delimited.convert_spaces_to_tabs(file.path, source, path)
    if source.cells is not None:
        range_path = temp_folder / "range"
        source = extract_cell_range(path, source, range_path)
        path = range_path
    return _DelimitedFile(path, source, sheet, notes, uncalculated, percent_values)


def filter_and_reshape(
    raw: RawTable, source: Source, label: Name | None, time: Name | None
) -> RawTable:
    """Return the table after filtering its rows, dropping its totals, and transposing or pivoting.

    A condition on one of the file's own columns applies before reshaping, and any other after it.
    """
    # Totals are found before filtering, while the rows that they sum are all present. They are
    # dropped afterwards, so that a filter can remove a row that only may be a total.
    total_rows = None
    if not source.no_tidy:
        total_rows = locate_total_rows(prepare_for_total_check(raw), source, label)
    total_lines = [*total_rows.confirmed, *total_rows.suspected] if total_rows else []

    is_reshaped = source.transpose or source.pivot is not None
    conditions_before = []
    conditions_after = []
    for condition in collect_conditions(source):
        if is_reshaped and not condition.applies_to(raw.names):
            conditions_after.append(condition)
        else:
            conditions_before.append(condition)

    is_filtered = bool(conditions_before) or source.drop_rows is not None
    if is_filtered:
        raw = remember_all_rows(raw, total_lines)
    if source.drop_rows is not None and not source.transpose:
        raw = drop_listed_rows(raw, source, label)
    raw = filter_rows(raw, conditions_before, source, label)
    if total_rows:
        raw = total_rows.drop_from(raw)
    if not is_reshaped:
        return raw

    total_columns = None
    if source.transpose:
        # The filters so far have removed whole features, so they have hidden no evidence.
        raw = replace(transpose_table(raw, label), unfiltered_columns=None)
        if total_rows and source.pivot is None:
            checked = prepare_for_total_check(raw)
            total_columns = locate_total_rows(checked, source, raw.names[0], is_transposed=True)
        if source.drop_rows is not None:  # The row labels come from the file's header.
            raw = drop_listed_rows(remember_all_rows(raw), source, label)
    if source.pivot is not None:
        wide = pivot_to_wide(raw, source, label, time)
        raw = replace(wide, unfiltered_columns=gather_pivoted_evidence(raw, wide, source))
    raw = blank_out_declared_values(raw, source)  # The option may name the new columns.
    if conditions_after and raw.unfiltered_columns is None:
        raw = remember_all_rows(raw)
    raw = filter_rows(raw, conditions_after, source, label)
    return total_columns.drop_from(raw) if total_columns else raw


def build_typed_frame(
    raw: RawTable, source: Source, verbatim: list[Name], unused: set[Name], time: Name | None
) -> tuple[pd.DataFrame, list[str]]:
    """Return a frame of shape (n_rows, n_columns) with the columns converted, and notes.

    The `verbatim` columns stay text, and the first of them is the label or None. They are not
    searched for missing-value codes such as -999, and nor is the `time` column. A code in an
    `unused` column stops nothing, unless a condition compares that column.
    """
    # As periods, cells such as "9:15" and "4 years ago" must not turn into plain numbers.
    text_periods = [
        name
        for name in find_exact_matches(as_list(time), raw.names)
        if holds_two_part_times(raw.column(name)) or counts_backwards(raw.column(name))
    ]
    columns, notes = convert_columns(raw, source, verbatim + text_periods, unused)
    if not source.no_tidy:
        keys = find_exact_matches(
            [name for name in (*verbatim, time) if name is not None], raw.names
        )
        searched = {name: column for name, column in columns.items() if name not in keys}
        unchecked = unused - find_compared_columns(source, raw.names)
        converted, code_notes = convert_missing_codes(searched, raw, source, unchecked, verbatim[0])
        columns |= converted
        notes += [note for note in code_notes if note not in raw.notes]
    # Copying gathers the columns of each dtype into one block. That speeds up later work on a
    # short, wide table, but only costs time on a long one.
    is_short = len(raw.lines) < SHORT_TABLE_ROWS
    return pd.DataFrame(columns, index=raw.positions, copy=is_short), notes


def check_long_format(
    frame: pd.DataFrame, names: list[Name], source: Source, time: Name | None
) -> tuple[LongFormat | None, list[str]]:
    """Return how the table could be pivoted if it seems to be in long format, and notes.

    If the column names confirm the long format, raise `InputError` instead.
    """
    if source.pivot is not None or source.no_tidy:
        return None, []
    time_columns = [find_column(name, names) for name in as_list(time)]
    long_format = detect_long_format(frame, time_columns)
    if long_format and long_format.options["pivot"] in find_kept_columns(source.keep, names):
        return None, []
    if long_format and long_format.has_years_as_columns:
        return long_format, [long_format.hint]
    if long_format and long_format.is_confirmed_by_names:
        raise ambiguous_input_error(long_format.hint, keep=long_format.options["pivot"])
    return long_format, []


def find_number_formats(raw: RawTable, frame: pd.DataFrame) -> NumberFormats:
    """Return which columns of the typed frame had leading zeros or % signs in the file."""
    formats = NumberFormats()
    for name, column in zip(raw.names, raw.columns, strict=True):
        n_digits = find_zero_padded_length(column)
        if n_digits and frame[name].dtype.kind != "O":  # A text column still has its zeros.
            formats.code_widths[name] = n_digits
        if isinstance(column, str) and "%" in column:
            formats.percent_columns.append(name)
    return formats


def read_records(path: FilePath, score_sheet: SheetScorer) -> tuple[list[Record], str, str | None]:
    """Return all the records of a small file, its separator, and the name of the sheet, if any.

    No header is detected and no cell is converted. `score_sheet` chooses the sheet of a workbook.
    """
    source = Source(path)
    with temporary_folder() as temp_folder:
        file = fetch_file(source, temp_folder)
        text_file = _convert_to_delimited(file, temp_folder, source, score_sheet)
        if text_file.uncalculated:
            raise make_uncalculated_error(text_file.uncalculated)
        sep, n_declaration_lines = delimited.find_separator(text_file.path, text_file.source)
        with delimited.open_text_blocks(text_file.path, text_file.source.encoding) as blocks:
            records = list(delimited.iter_records(delimited.iter_lines(blocks), sep))
    return records[n_declaration_lines:], sep, text_file.sheet
