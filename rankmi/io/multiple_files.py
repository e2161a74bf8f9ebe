"""Several files as one table: stacked if they have the same columns, and else joined."""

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
from rankmi.io.filters import (
    Condition,
    collect_conditions,
    filter_rows,
    read_labels_to_drop,
    require_all_present,
)
from rankmi.io.joining import JoinInput, join_on_labels
from rankmi.io.loading import (
    build_typed_frame,
    filter_and_reshape,
    find_number_formats,
    read_raw_table,
)
from rankmi.io.options import ColumnRequest, Source
from rankmi.io.parse import RawTable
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

_FILE = "file"


@dataclass(frozen=True)
class _Sheet:
    """One file, before its columns are typed."""

    source: Source
    stem: str
    whole: RawTable
    raw: RawTable  # in shape, and without the rows that are left out
    label: Name | None
    time: Name | None
    applied: list[Condition]

    @property
    def title(self) -> str:
        return get_file_name(self.source)

    @property
    def labels_left_out(self) -> set[str]:
        """So that they do not come back through another file."""
        if self.label not in self.whole.names or len(self.raw.lines) == len(self.whole.lines):
            return set()
        before, after = (to_cell_texts(raw.column(self.label)) for raw in (self.whole, self.raw))
        return set(map(to_label_key, set(before))) - set(map(to_label_key, set(after)))


def load_multiple_files(sources: list[Source], request: ColumnRequest, fingerprint: bool) -> Table:
    stems = deduplicate_names(_stem(source) for source in sources)[0]
    sheets = []
    files = []
    for source, stem in zip(sources, stems, strict=True):
        with _naming(source):
            whole, sha256 = read_raw_table(source, request, fingerprint)
            sheets.append(_sheet(source, str(stem), whole, request))
        files.append(InputFile(source, sha256))
    is_stack = len({frozenset(map(normalise_name, sheet.raw.names)) for sheet in sheets}) == 1
    renames = _as_the_first(sheets) if is_stack else _told_apart(sheets)
    names = list(
        dict.fromkeys([*(n for one in renames for n in one.values()), *[_FILE] * is_stack])
    )
    unused = request.find_unneeded(names)
    frames = []
    formats = NumberFormats()
    notes = []
    for sheet, rename in zip(sheets, renames, strict=True):
        frame, own, own_formats = _typed(sheet, rename, unused)
        formats.code_widths.update(own_formats.code_widths)
        formats.percent_columns.extend(own_formats.percent_columns)
        frames.append(frame)
        notes += [f"{sheet.title}: {note}" for note in sheet.raw.notes + own]
    frame, on_rows = _stacked(sheets, frames) if is_stack else _joined(sheets, frames, renames)
    frame, left_out = _finished(frame, sheets, unused)
    return Table(
        frame=frame,
        positions=frame.index.to_numpy(),
        notes=on_rows + notes,
        unused=unused,
        files=files,
        formats=formats,
        stacked_by=_FILE if is_stack else None,
        rows_left_out=left_out + max(sheet.raw.rows_left_out for sheet in sheets),
    )


def _stem(source: Source) -> str:
    return Path(re.sub(r"\.(gz|bz2|xz)$", "", get_file_name(source))).stem


@contextlib.contextmanager
def _naming(source: Source) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if source.title in str(error):
            raise
        raise InputError(f"{source.title}: {error}") from None


def _sheet(source: Source, stem: str, whole: RawTable, request: ColumnRequest) -> _Sheet:
    """Rows are left out here. They are picked here only where that makes one row of each label."""
    named = _first_of(request.ids, whole.names)
    time = _first_of(as_list(request.time), whole.names)
    is_long = source.pivot is not None and bool(find_exact_matches([source.pivot], whole.names))
    label = named if named is not None else _label_of(whole, time)
    repeats = label is not None and not pd.Index(to_cell_texts(whole.column(label))).is_unique
    is_picked_here = is_long or (repeats and time is None) or label is None
    applied = [
        condition
        for condition in collect_conditions(source)
        if condition.applies_to(whole.names) and (condition.keyword != "where" or is_picked_here)
    ]
    own = replace(
        source,
        where={one.key: one.values for one in applied if one.keyword == "where"},
        where_not={one.key: one.values for one in applied if one.keyword == "where_not"},
        pivot=source.pivot if is_long else None,
        values=source.values if is_long else (),
        is_one_of_several=True,
    )
    raw = filter_and_reshape(whole, own, named, time)
    if is_long or source.transpose:
        label = raw.names[0]
    elif named is None:
        label = _label_of(raw, time) or label
    return _Sheet(source, stem, whole, raw, label, time, applied)


def _first_of(wanted: list[Name], names: list[Name]) -> Name | None:
    return next((name for one in wanted for name in find_exact_matches([one], names)), None)


def _label_of(raw: RawTable, time: Name | None) -> Name | None:
    """The first column of words that tells the rows apart."""
    first = {name: raw.column(name) for name in raw.names[:20] if isinstance(raw.column(name), str)}
    if time is not None:
        first[time] = raw.column(time)
    frame = pd.DataFrame(
        {name: to_cell_texts(column) for name, column in first.items()}, dtype=object
    )
    words = [
        name for name in first if name != time and parse_numbers_leniently(first[name]) is None
    ]
    return find_label_column(
        frame, [name for name in words if not is_date_column(name, frame[name])], as_list(time)
    )


def _as_the_first(sheets: list[_Sheet]) -> list[dict[Name, Name]]:
    spellings = {normalise_name(name): name for name in sheets[0].raw.names}
    if _FILE in spellings:
        raise InputError(f"Stacking adds a column '{_FILE}', which the files have already.")
    return [{name: spellings[normalise_name(name)] for name in sheet.raw.names} for sheet in sheets]


def _told_apart(sheets: list[_Sheet]) -> list[dict[Name, Name]]:
    """A name that two files share gets each file's name before it."""
    for sheet in sheets:
        if sheet.label is None:
            raise InputError(
                f"No column of {sheet.title} tells its rows apart, to join them by. Name it with "
                f"{format_option('id')}, and any periods with {format_option('time')}."
            )
    time = next((sheet.time for sheet in sheets if sheet.time is not None), None)
    keys = [{sheet.time: time, sheet.label: sheets[0].label} for sheet in sheets]
    own = [
        [name for name in s.raw.names if name not in k] for s, k in zip(sheets, keys, strict=True)
    ]
    times = Counter(
        map(normalise_name, [sheets[0].label, *(name for names in own for name in names)])
    )
    return [
        {name: key[name] for name in sheet.raw.names if name in key}
        | {
            name: f"{sheet.stem} {name}" if times[normalise_name(name)] > 1 else name
            for name in names
        }
        for sheet, key, names in zip(sheets, keys, own, strict=True)
    ]


def _typed(
    sheet: _Sheet, rename: dict[Name, Name], unused: set[Name]
) -> tuple[pd.DataFrame, list[str], NumberFormats]:
    """Numbers are read as each file writes them. Levels wait for the whole."""
    raw = replace(sheet.raw, names=[rename[name] for name in sheet.raw.names])
    ordered = [
        name for wanted in sheet.source.order or {} for name in match_columns(wanted, raw.names)
    ]
    verbatim = [rename.get(sheet.label), *ordered]
    with _naming(sheet.source):
        frame, notes = build_typed_frame(
            raw, replace(sheet.source, order=None), verbatim, unused, [sheet.time]
        )
    return frame, notes, find_number_formats(raw, frame)


def _stacked(sheets: list[_Sheet], frames: list[pd.DataFrame]) -> tuple[pd.DataFrame, list[str]]:
    each = [frame.assign(file=sheet.stem) for sheet, frame in zip(sheets, frames, strict=True)]
    whole = pd.concat(each, ignore_index=True)
    if (label := sheets[0].label) is not None:
        keys = whole[label].map(lambda cell: to_label_key(str(cell)), na_action="ignore")
        whole[label] = whole[label].groupby(keys).transform("first")
    return whole, []


def _joined(
    sheets: list[_Sheet], frames: list[pd.DataFrame], renames: list[dict[Name, Name]]
) -> tuple[pd.DataFrame, list[str]]:
    left_out = set[str]().union(*(sheet.labels_left_out for sheet in sheets))
    parts = []
    for sheet, frame, rename in zip(sheets, frames, renames, strict=True):
        label = rename[sheet.label]
        if left_out:
            frame = frame[[to_label_key(str(cell)) not in left_out for cell in frame[label]]]
        parts.append(JoinInput(sheet.title, frame, label, rename.get(sheet.time)))
    return join_on_labels(parts, stops_at_doubts=not sheets[0].source.no_tidy)


def _finished(
    frame: pd.DataFrame, sheets: list[_Sheet], unused: set[Name]
) -> tuple[pd.DataFrame, int]:
    """With the levels and the remaining conditions; and the rows that those left out."""
    source = sheets[0].source
    if not source.no_tidy:
        _check_all_were_found(sheets)
    columns = [_as_raw(column) for _, column in frame.items()]
    raw = RawTable(list(frame.columns), columns, np.arange(1, len(frame) + 1))
    met = [
        one for one in collect_conditions(source) if any(one in sheet.applied for sheet in sheets)
    ]
    raw = filter_rows(raw, [one for one in collect_conditions(source) if one not in met], source)
    verbatim = [sheets[0].label, _FILE]
    typed_whole, _ = convert_columns(raw, replace(source, decimal="."), verbatim, unused)
    return pd.DataFrame(typed_whole, raw.positions), raw.rows_left_out


def _as_raw(column: pd.Series) -> Any:
    if column.dtype.kind in "fiubmM":
        return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array
    return join_cells(map(cells.to_text, column.tolist()))


def _check_all_were_found(sheets: list[_Sheet]) -> None:
    """What is to be left out may be missing from some of the files, but not from all."""
    source = sheets[0].source
    for condition in collect_conditions(source):
        columns = [
            sheet.whole.column(name)
            for sheet in sheets
            if condition in sheet.applied
            for name in find_exact_matches([condition.key], sheet.whole.names)
        ]
        if columns:
            require_all_present(
                as_list(condition.values), _cells_of(columns), "in any of the files"
            )
    if source.drop_rows is not None:
        texts = [
            one for sheet in sheets for one in sheet.whole.columns[:20] if isinstance(one, str)
        ]
        require_all_present(read_labels_to_drop(source), _cells_of(texts), "as its label")


def _cells_of(columns: list[Any]) -> list[str]:
    return list({cell.strip() for column in columns for cell in to_cell_texts(column)})
