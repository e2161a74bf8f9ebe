"""Prepare each of several files to be combined: reshape it, and find its labels and its totals.

Few rows are removed here. Most conditions wait for `rankmi.io.combined_filters`, which sees all the
files. No column is converted to numbers yet.
"""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from rankmi.arrays import Array
from rankmi.errors import InputError
from rankmi.files import get_file_name
from rankmi.heuristics.dates import is_date_column
from rankmi.heuristics.labels import find_label_column
from rankmi.heuristics.text_columns import parse_numbers_leniently
from rankmi.io.columns import factorize_trimmed_cells, to_cell_texts
from rankmi.io.evidence import prepare_for_total_check, remember_all_rows
from rankmi.io.filters import MAX_LABEL_CANDIDATES, Condition, NoRowsLeftError, collect_conditions
from rankmi.io.loading import filter_and_reshape
from rankmi.io.options import ColumnRequest, Source
from rankmi.io.parse import RawTable
from rankmi.io.total_rows import TotalRows, locate_total_rows
from rankmi.names import (
    Name,
    as_list,
    deduplicate_names,
    find_column,
    find_exact_matches,
    match_columns,
)


@dataclass(frozen=True)
class FileTable:
    """One of several files, under its own column names.

    Attributes
    ----------
    source
        The file, with the user's options.
    stem
        The file's name without its extensions. It is unique among the files.
    as_read
        The table as it was parsed.
    raw
        The table after any reshaping, and without its totals.
    label, time
        The columns of `raw` that hold the row labels and the periods, if it has them.
    is_reshaped
        Whether the file was pivoted or transposed.
    early_conditions
        The conditions that had to be applied before reshaping.
    totals
        The rows that seem to be totals. The suspected ones are still in `raw`, since a filter may
        remove them.
    """

    source: Source
    stem: str
    as_read: RawTable
    raw: RawTable
    label: Name | None
    time: Name | None
    is_reshaped: bool = False
    early_conditions: list[Condition] = field(default_factory=list)
    totals: TotalRows | None = None

    @property
    def title(self) -> str:
        """The file's name in messages."""
        return get_file_name(self.source)

    def list_labels_as_read(self) -> list[str]:
        """Return the file's distinct labels, including those of the rows that have been removed."""
        if self.source.transpose:
            header = [str(name) for name in self.as_read.names if name != self.label]
            _, labels = factorize_trimmed_cells(self.raw.column(self.label))
            labels = list(dict.fromkeys(labels + header))
        else:
            _, labels = factorize_trimmed_cells(self.as_read.column(self.label))
        return [label for label in labels if label]

    def check_no_suspected_total(self, rows: Array) -> None:
        """Raise `InputError` if one of these rows of `raw` may be a total."""
        if self.totals and self.totals.suspected:
            with name_file_in_errors(self.source):
                replace(self.totals, confirmed={}).drop_from(self.raw.take(rows))


@contextlib.contextmanager
def name_file_in_errors(source: Source | None) -> Iterator[None]:
    """Put the name of the file, if one is given, before any `InputError` that lacks it."""
    try:
        yield
    except InputError as error:
        if source is None or source.title in str(error):
            raise
        kind = NoRowsLeftError if isinstance(error, NoRowsLeftError) else InputError
        raise kind(f"{source.title}: {error}") from None


def prepare_files(
    sources: list[Source], tables: list[RawTable], request: ColumnRequest
) -> tuple[list[FileTable], list[str]]:
    """Return the files ready to be combined, and notes on any that a filter has left out."""
    pivot = sources[0].pivot
    if pivot is not None and not any(map(_is_long, sources, tables)):
        find_column(pivot, list(dict.fromkeys(name for raw in tables for name in raw.names)))

    stems, _ = deduplicate_names(map(_get_stem, sources))
    files = []
    emptied = []
    for source, stem, raw in zip(sources, stems, tables, strict=True):
        try:
            with name_file_in_errors(source):
                files.append(_prepare_file(source, str(stem), raw, request))
        except NoRowsLeftError as error:
            emptied.append((source, raw, error))

    # A long file with no rows has no columns after its pivot. If another file has the same layout,
    # the two are parts of one long table, which still has rows.
    layouts = {frozenset(file.as_read.names) for file in files}
    notes = []
    for source, raw, no_rows_error in emptied:
        if frozenset(raw.names) not in layouts:
            raise no_rows_error
        notes.append(f"{get_file_name(source)} adds nothing, because the filters leave it no rows.")
    return _prefer_common_label(files, request), notes


def _get_stem(source: Source) -> str:
    """Return the file's name without its extensions, such as "2024" for 2024.csv.gz."""
    return Path(re.sub(r"\.(gz|bz2|xz)$", "", get_file_name(source))).stem


def _is_long(source: Source, raw: RawTable) -> bool:
    """Return whether the pivot applies to this file. Other files may already be wide."""
    if source.pivot is None:
        return False
    return source.transpose or find_first_present([source.pivot], raw.names) is not None


def find_first_present(candidates: list[Name], names: list[Name]) -> Name | None:
    """Return the column name that matches the earliest candidate, or None if none matches."""
    for candidate in candidates:
        if matches := find_exact_matches([candidate], names):
            return candidate if candidate in matches else matches[0]
    return None


def _prepare_file(
    source: Source, stem: str, as_read: RawTable, request: ColumnRequest
) -> FileTable:
    given_label = find_first_present(request.ids, as_read.names)
    if source.transpose or _is_long(source, as_read):
        raw, conditions = _reshape(as_read, source, given_label, request.time)
        time = find_first_present(as_list(request.time), raw.names)
        label = raw.names[0]  # Reshaping puts the labels first.
        return FileTable(source, stem, as_read, raw, label, time, True, conditions)

    raw = as_read
    totals = None
    if not source.no_tidy:
        wide_source = replace(source, pivot=None, values=())
        totals = locate_total_rows(prepare_for_total_check(raw), wide_source, given_label)
        if totals.suspected:
            raw = remember_all_rows(raw, [*totals.confirmed, *totals.suspected])
        raw = replace(totals, suspected={}).drop_from(raw)
    time = find_first_present(as_list(request.time), raw.names)
    label = _detect_label(raw, time, source) if given_label is None else given_label
    return FileTable(source, stem, as_read, raw, label, time, totals=totals)


def _reshape(
    raw: RawTable, source: Source, label: Name | None, time: Name | None
) -> tuple[RawTable, list[Condition]]:
    """Return the pivoted or transposed table, and the conditions that were applied on the way."""
    conditions = [each for each in collect_conditions(source) if each.applies_to(raw.names)]
    if not source.transpose:
        # A label that the user asks for may be spelled as in another file, so that condition waits
        # until the labels have been matched.
        wanted = [each for each in conditions if each.keyword == "where"]
        if label is None:
            label = _find_tested_label(raw, source, time, wanted)
        waiting = [each for each in wanted if each.applies_to(as_list(label))]
        conditions = [each for each in conditions if each not in waiting]
    options = replace(
        source,
        where={key: values for keyword, key, values in conditions if keyword == "where"},
        where_not={key: values for keyword, key, values in conditions if keyword == "where_not"},
    )
    return filter_and_reshape(raw, options, label, time), conditions


def _find_tested_label(
    raw: RawTable, source: Source, time: Name | None, conditions: list[Condition]
) -> Name | None:
    """Return a long file's column of labels, if a condition tests them or their codes.

    Such a condition tests a column with the most distinct texts, unlike one such as sex=Total.
    """
    if not conditions:
        return None
    patterns = [source.pivot, *as_list(source.values), *as_list(time)]
    taken = {name for pattern in patterns for name in match_columns(pattern, raw.names)}
    counts = {
        name: len(factorize_trimmed_cells(raw.column(name))[1])
        for name in raw.names[:MAX_LABEL_CANDIDATES]
        if name not in taken and isinstance(raw.column(name), str)
    }
    most_varied = [name for name, count in counts.items() if count == max(counts.values())]
    return most_varied[0] if any(each.applies_to(most_varied) for each in conditions) else None


def _detect_label(raw: RawTable, time: Name | None, source: Source) -> Name | None:
    """Return the first text column that tells the rows apart and holds no numbers or dates."""
    if saved_index := [name for name in raw.saved_index if name != time]:
        return saved_index[0]
    tested = [condition.split_key(raw.names)[0] for condition in collect_conditions(source)]
    tested = find_exact_matches(tested, raw.names)
    texts = [name for name in raw.names[:MAX_LABEL_CANDIDATES] if isinstance(raw.column(name), str)]
    names = dict.fromkeys([*texts, *tested, *as_list(time)])
    frame = pd.DataFrame({name: to_cell_texts(raw.column(name)) for name in names}, dtype=object)
    candidates = [
        name
        for name in texts
        if name != time
        and parse_numbers_leniently(raw.column(name)) is None
        and not is_date_column(name, frame[name])
    ]
    label = find_label_column(frame, candidates, as_list(time))
    if label is not None or not tested:
        return label
    # A condition such as year=2021 may leave one row for each label.
    for name in sorted(candidates, key=lambda name: -frame[name].nunique()):
        within = [other for other in dict.fromkeys([*as_list(time), *tested]) if other != name]
        if find_label_column(frame, [name], within) is not None:
            return name
    return None


def _prefer_common_label(files: list[FileTable], request: ColumnRequest) -> list[FileTable]:
    """Return the files with the same column of labels, if all have the one that some file uses.

    One file may have names and codes, and another only codes. A long file is the best evidence,
    since any column tells apart the rows of a very short one.
    """
    if request.ids:
        return files
    by_length = sorted(files, key=lambda file: -len(file.raw.lines))
    for label in dict.fromkeys(file.label for file in by_length if file.label is not None):
        columns = [
            find_first_present([label], [file.label] if file.is_reshaped else file.raw.names)
            for file in files
        ]
        if None not in columns:
            return [replace(file, label=name) for file, name in zip(files, columns, strict=True)]
    return files


def is_ordered_by_user(name: Name, source: Source) -> bool:
    """Return whether the `order` option gives levels to a column, whose cells are then text."""
    return any(match_columns(pattern, [name]) for pattern in source.order or {})
