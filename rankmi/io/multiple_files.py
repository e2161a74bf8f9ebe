"""Read several files as one table.

Files with the same columns are stacked. Any others are joined on their row labels.
"""

import contextlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rankmi.errors import InputError
from rankmi.files import get_file_name
from rankmi.heuristics import cells
from rankmi.heuristics.dates import is_date_column
from rankmi.heuristics.labels import find_label_column, to_label_key
from rankmi.heuristics.text_columns import join_cells, parse_numbers_leniently
from rankmi.io.columns import convert_columns, to_cell_texts
from rankmi.io.countries import find_aggregates_in_files
from rankmi.io.filters import (
    MAX_LABEL_CANDIDATES,
    Condition,
    collect_conditions,
    filter_rows,
    read_labels_to_drop,
    require_all_present,
)
from rankmi.io.joining import JoinInput, join_on_labels
from rankmi.io.keep import check_kept_names_in_files
from rankmi.io.loading import (
    build_typed_frame,
    filter_and_reshape,
    find_number_formats,
    read_raw_table,
)
from rankmi.io.na_values import blank_out_declared_values, check_na_value_columns
from rankmi.io.options import ColumnRequest, Source
from rankmi.io.parse import RawTable
from rankmi.io.redaction import Redactor
from rankmi.io.table import InputFile, NumberFormats, Table
from rankmi.messages import format_option
from rankmi.names import (
    Name,
    as_list,
    deduplicate_names,
    find_exact_matches,
    match_columns,
    normalise_name,
)

_FILE_COLUMN = "file"  # added to stacked files, to say which file each row came from

_Renames = dict[Name, Name]  # from one file's column names to those of the combined table


@dataclass(frozen=True)
class _RawFile:
    """One of the files, before its columns are converted to numbers."""

    source: Source
    stem: str  # the file's name without its extensions, unique among the files
    unfiltered: RawTable  # as it was parsed
    raw: RawTable  # after filtering and reshaping
    label: Name | None  # the column of row labels
    time: Name | None  # the column of periods
    applied_conditions: list[Condition]  # the others apply to the combined table

    @property
    def title(self) -> str:
        """The file's name in messages."""
        return get_file_name(self.source)

    def find_removed_labels(self) -> set[str]:
        """Return the normalised labels that have no row left after filtering."""
        if self.label not in self.unfiltered.names:
            return set()
        if len(self.raw.lines) == len(self.unfiltered.lines):
            return set()
        before = set(to_cell_texts(self.unfiltered.column(self.label)))
        after = set(to_cell_texts(self.raw.column(self.label)))
        return set(map(to_label_key, before)) - set(map(to_label_key, after))


def load_multiple_files(sources: list[Source], request: ColumnRequest, fingerprint: bool) -> Table:
    """Return the files as one table. With `fingerprint`, also record each file's SHA-256."""
    redactor = Redactor()
    with redactor.redact_errors():
        table = _combine_files(sources, request, fingerprint, redactor)
    return replace(table, notes=redactor.redact(table.notes))


def _combine_files(
    sources: list[Source], request: ColumnRequest, fingerprint: bool, redactor: Redactor
) -> Table:
    """Read the files and stack or join them. Tell `redactor` of each file's excluded columns."""
    stems, _ = deduplicate_names(_get_stem(source) for source in sources)
    files = []
    input_files = []
    for source, stem in zip(sources, stems, strict=True):
        with _name_file_in_errors(source):
            unfiltered, sha256 = read_raw_table(source, request, fingerprint)
            redactor.add(unfiltered, request.find_withheld(unfiltered.names))
            files.append(_filter_and_reshape_file(source, str(stem), unfiltered, request))
        input_files.append(InputFile(source, sha256))

    column_sets = {frozenset(map(normalise_name, file.raw.names)) for file in files}
    is_stacked = len(column_sets) == 1
    all_renames = _name_stacked_columns(files) if is_stacked else _name_joined_columns(files)
    names = [name for renames in all_renames for name in renames.values()]
    if is_stacked:
        names.append(_FILE_COLUMN)
    check_kept_names_in_files(sources[0], request, [file.unfiltered for file in files], names)
    unused = request.find_unneeded(list(dict.fromkeys(names)))
    as_read = [file.unfiltered for file in files]
    own_names = [name for file in files for name in file.unfiltered.names + file.raw.names]
    check_na_value_columns(sources[0], as_read, list(dict.fromkeys(names + own_names)))
    withheld = request.find_withheld(names)
    for file, renames in zip(files, all_renames, strict=True):
        # A file may have its own name for an excluded column, as it may for the key of a join.
        redactor.add(file.unfiltered, [name for name in renames if renames[name] in withheld])

    frames = []
    formats = NumberFormats()
    file_notes = []
    for file, renames in zip(files, all_renames, strict=True):
        frame, conversion_notes, file_formats = _convert_file(file, renames, unused)
        frames.append(frame)
        formats.code_widths.update(file_formats.code_widths)
        formats.percent_columns.extend(file_formats.percent_columns)
        file_notes += [f"{file.title}: {note}" for note in file.raw.notes + conversion_notes]

    join_notes: list[str] = []
    if is_stacked:
        frame = _stack_frames(files, frames)
    else:
        frame, join_notes = _join_frames(files, frames, all_renames)
    frame, n_left_out = _filter_and_convert_combined(frame, files, unused)
    saved_index = [name for name in files[0].raw.saved_index if name in frame]
    return Table(
        frame=frame,
        positions=frame.index.to_numpy(),
        notes=join_notes + file_notes,
        unused=unused,
        withheld=withheld,
        files=input_files,
        formats=formats,
        aggregates_in_files=find_aggregates_in_files(as_read, sources[0], request),
        saved_index=saved_index,
        stacked_by=_FILE_COLUMN if is_stacked else None,
        rows_left_out=n_left_out + max(file.raw.rows_left_out for file in files),
    )


def _get_stem(source: Source) -> str:
    """Return the file's name without its extensions, such as "2024" for 2024.csv.gz."""
    return Path(re.sub(r"\.(gz|bz2|xz)$", "", get_file_name(source))).stem


@contextlib.contextmanager
def _name_file_in_errors(source: Source) -> Iterator[None]:
    """Put the file's name before the message of any `InputError` that does not mention it."""
    try:
        yield
    except InputError as error:
        if source.title in str(error):
            raise
        raise InputError(f"{source.title}: {error}") from None


def _filter_and_reshape_file(
    source: Source, stem: str, unfiltered: RawTable, request: ColumnRequest
) -> _RawFile:
    """Find one file's label and period columns, and apply the options that concern its columns.

    `where_not` and `drop_rows` always apply here. `where` applies here only if the file may need it
    to have one row for each label, and otherwise waits for the combined table.
    """
    names = unfiltered.names
    given_label = _find_first_present(request.ids, names)
    time = _find_first_present(as_list(request.time), names)
    is_long = source.pivot is not None and bool(find_exact_matches([source.pivot], names))
    label = given_label if given_label is not None else _detect_label(unfiltered, time)
    has_duplicate_labels = (
        label is not None and not pd.Index(to_cell_texts(unfiltered.column(label))).is_unique
    )
    applies_where = is_long or (has_duplicate_labels and time is None) or label is None

    conditions = [
        condition
        for condition in collect_conditions(source)
        if condition.applies_to(names) and (condition.keyword != "where" or applies_where)
    ]
    file_options = replace(
        source,
        where={key: values for keyword, key, values in conditions if keyword == "where"},
        where_not={key: values for keyword, key, values in conditions if keyword == "where_not"},
        pivot=source.pivot if is_long else None,
        values=source.values if is_long else (),
        is_one_of_several=True,
    )
    raw = filter_and_reshape(unfiltered, file_options, given_label, time)

    if is_long or source.transpose:
        label = raw.names[0]  # Reshaping puts the labels first.
    elif given_label is None:
        label = _detect_label(raw, time) or label  # Filtering may have made a column unique.
    return _RawFile(source, stem, unfiltered, raw, label, time, conditions)


def _find_first_present(candidates: list[Name], names: list[Name]) -> Name | None:
    """Return the column name that matches the earliest candidate, or None if none matches."""
    for candidate in candidates:
        if matches := find_exact_matches([candidate], names):
            return matches[0]
    return None


def _detect_label(raw: RawTable, time: Name | None) -> Name | None:
    """Return the first text column that tells the rows apart and holds no numbers or dates."""
    columns = {
        name: raw.column(name)
        for name in raw.names[:MAX_LABEL_CANDIDATES]
        if isinstance(raw.column(name), str)
    }
    if time is not None:
        columns[time] = raw.column(time)
    texts = {name: to_cell_texts(column) for name, column in columns.items()}
    frame = pd.DataFrame(texts, dtype=object)
    candidates = [
        name
        for name, column in columns.items()
        if name != time
        and parse_numbers_leniently(column) is None
        and not is_date_column(name, frame[name])
    ]
    return find_label_column(frame, candidates, as_list(time))


def _name_stacked_columns(files: list[_RawFile]) -> list[_Renames]:
    """Return each file's renames, which spell every column name as the first file does."""
    spellings = {normalise_name(name): name for name in files[0].raw.names}
    if _FILE_COLUMN in spellings:
        raise InputError(
            f"Stacking adds a column '{_FILE_COLUMN}', but the files already have a column of "
            "that name. Rename it in each file."
        )
    return [{name: spellings[normalise_name(name)] for name in file.raw.names} for file in files]


def _name_joined_columns(files: list[_RawFile]) -> list[_Renames]:
    """Return each file's renames for a join.

    The label and period columns are named as in the first file that has them. Any other name that
    occurs in two files is prefixed with each file's stem.
    """
    for file in files:
        if file.label is None:
            raise InputError(
                f"{file.title} cannot be joined, because no column tells its rows apart. Name the "
                f"column of labels with {format_option('id')}, and any column of periods with "
                f"{format_option('time')}."
            )
    label = files[0].label
    time = next((file.time for file in files if file.time is not None), None)
    other_names = [
        [name for name in file.raw.names if name not in (file.time, file.label)] for file in files
    ]
    name_counts = Counter(normalise_name(name) for names in other_names for name in names)
    name_counts[normalise_name(label)] += 1

    all_renames = []
    for file, names in zip(files, other_names, strict=True):
        key_renames = {file.time: time, file.label: label}
        renames = {name: key_renames[name] for name in file.raw.names if name in key_renames}
        for name in names:
            is_shared = name_counts[normalise_name(name)] > 1
            renames[name] = f"{file.stem} {name}" if is_shared else name
        all_renames.append(renames)
    return all_renames


def _convert_file(
    file: _RawFile, renames: _Renames, unused: set[Name]
) -> tuple[pd.DataFrame, list[str], NumberFormats]:
    """Return one file as a typed frame under the combined names, with its notes and formats.

    Numbers are converted here, because each file has its own decimal mark. The columns that `order`
    names stay text until the files have been combined.
    """
    raw = replace(file.raw, names=[renames[name] for name in file.raw.names])
    raw = blank_out_declared_values(raw, file.source)  # The option may use the combined names.
    verbatim = [renames.get(name) for name in [file.label, *raw.saved_index]]
    for pattern in file.source.order or {}:
        verbatim += match_columns(pattern, raw.names)
    source = replace(file.source, order=None)
    with _name_file_in_errors(file.source):
        frame, notes = build_typed_frame(raw, source, verbatim, unused, file.time)
    return frame, notes, find_number_formats(raw, frame)


def _stack_frames(files: list[_RawFile], frames: list[pd.DataFrame]) -> pd.DataFrame:
    """Return the frames one below another, with each label spelled as it first appears."""
    tagged_frames = [
        frame.assign(**{_FILE_COLUMN: file.stem}) for file, frame in zip(files, frames, strict=True)
    ]
    stacked = pd.concat(tagged_frames, ignore_index=True)
    label = files[0].label
    if label is not None:
        keys = stacked[label].map(lambda cell: to_label_key(str(cell)), na_action="ignore")
        stacked[label] = stacked[label].groupby(keys).transform("first")
    return stacked


def _join_frames(
    files: list[_RawFile], frames: list[pd.DataFrame], all_renames: list[_Renames]
) -> tuple[pd.DataFrame, list[str]]:
    """Return the frames joined on their labels, and notes about unmatched rows."""
    # A row that a filter removed from one file must not come back through another.
    removed_labels = {label for file in files for label in file.find_removed_labels()}
    inputs = []
    for file, frame, renames in zip(files, frames, all_renames, strict=True):
        label = renames[file.label]
        if removed_labels:
            frame = frame[[to_label_key(str(cell)) not in removed_labels for cell in frame[label]]]
        inputs.append(JoinInput(file.title, frame, label, renames.get(file.time)))
    return join_on_labels(inputs, reject_ambiguous=not files[0].source.no_tidy)


def _filter_and_convert_combined(
    frame: pd.DataFrame, files: list[_RawFile], unused: set[Name]
) -> tuple[pd.DataFrame, int]:
    """Apply the remaining conditions and the `order` option to the combined table.

    Return the frame, and the number of rows that `where_not` removed at this stage.
    """
    source = files[0].source
    if not source.no_tidy:
        _check_filter_values_exist(files)
    columns = [_series_to_raw_column(series) for _, series in frame.items()]
    raw = RawTable(list(frame.columns), columns, lines=np.arange(1, len(frame) + 1))
    remaining_conditions = [
        condition
        for condition in collect_conditions(source)
        if not any(condition in file.applied_conditions for file in files)
    ]
    raw = filter_rows(raw, remaining_conditions, source)
    verbatim = [files[0].label, _FILE_COLUMN]
    # Any numbers that were written back as text have a decimal point, whatever their file had.
    converted, _ = convert_columns(raw, replace(source, decimal="."), verbatim, unused)
    return pd.DataFrame(converted, index=raw.positions), raw.rows_left_out


def _series_to_raw_column(series: pd.Series) -> Any:
    """Return numbers, dates and durations as an array, and anything else as joined cells."""
    if series.dtype.kind in "fiubmM":
        return series.to_numpy() if isinstance(series.dtype, np.dtype) else series.array
    return join_cells(map(cells.to_text, series.tolist()))


def _check_filter_values_exist(files: list[_RawFile]) -> None:
    """Raise `InputError` if a filter names a value that none of the files has."""
    source = files[0].source
    for condition in collect_conditions(source):
        columns = [
            file.unfiltered.column(name)
            for file in files
            if condition in file.applied_conditions
            for name in find_exact_matches([condition.key], file.unfiltered.names)
        ]
        if columns:
            values = as_list(condition.values)
            require_all_present(values, _list_distinct_cells(columns), "in any of the files")
    if source.drop_rows is not None:
        text_columns = [
            column
            for file in files
            for column in file.unfiltered.columns[:MAX_LABEL_CANDIDATES]
            if isinstance(column, str)
        ]
        labels = read_labels_to_drop(source)
        require_all_present(labels, _list_distinct_cells(text_columns), "as its label")


def _list_distinct_cells(columns: list[Any]) -> list[str]:
    return list({cell.strip() for column in columns for cell in to_cell_texts(column)})
