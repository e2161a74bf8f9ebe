"""Join files side by side on their row labels, and on their periods if they have any.

It is an outer join. Each file's columns are converted once, in that file's own number style, and
are then spread over the rows of the result.
"""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.errors import InputError
from rankmi.heuristics.text_columns import join_cells
from rankmi.io import limits
from rankmi.io.columns import convert_columns, resolve_order_option
from rankmi.io.combined_filters import RowSelection
from rankmi.io.file_tables import FileTable, find_first_present, name_file_in_errors
from rankmi.io.loading import build_typed_frame, find_number_formats
from rankmi.io.na_values import set_missing
from rankmi.io.options import ColumnRequest
from rankmi.io.parse import RawTable
from rankmi.io.row_keys import Alignment, SharedLabels, get_labels, list_row_keys
from rankmi.io.stacked_columns import ColumnStacker, Piece
from rankmi.io.stacking import Stack, stack_files
from rankmi.io.table import NumberFormats
from rankmi.messages import format_option
from rankmi.names import (
    Name,
    as_list,
    deduplicate_names,
    format_count,
    normalise_name,
    quote_list,
    quote_text,
)

_MAX_LABELS_LISTED = 30


def require_labels(files: list[FileTable]) -> None:
    """Raise `InputError` if a file has no column of labels to be joined on."""
    for file in files:
        if file.label is None:
            raise InputError(
                f"{file.title} cannot be joined, because no column tells its rows apart. Name the "
                f"column of labels with {format_option('id')}, and any column of periods with "
                f"{format_option('time')}."
            )


def build_stacks_to_join(
    files: list[FileTable], groups: list[list[FileTable]], request: ColumnRequest
) -> tuple[list[Stack], list[str]]:
    """Return the stacks to join, under the joined table's column names, and notes.

    Each of the `groups` has mostly the same columns. Its files form one stack if they hold
    different rows, as a country's north and south do. Otherwise each is joined by itself.
    """
    stacks = []
    for group in groups:
        if _hold_different_rows(group):
            stacks.append(stack_files(group))
        else:
            stacks += [stack_files([file]) for file in group]
    stems = [file.stem for file in files]
    stacks.sort(key=lambda stack: stems.index(stack.files[0].stem))
    return _name_columns(stacks, request)


def _hold_different_rows(files: list[FileTable]) -> bool:
    if len(files) == 1 or len({file.time is None for file in files}) > 1:
        return False
    keys = list(map(list_row_keys, files))
    n_repeats = sum(map(len, keys)) - len(set().union(*keys))
    return 2 * n_repeats < min(map(len, keys))


def _name_columns(stacks: list[Stack], request: ColumnRequest) -> tuple[list[Stack], list[str]]:
    """Return the stacks with the column names of the joined table, and notes.

    The labels and the periods are named as in the first file that has them. Any other name that
    occurs in two files is prefixed with each file's stem, and numbered if that name is taken too.
    """
    labels = [stack.label for stack in stacks]
    given_labels = [label for label in labels if find_first_present(request.ids, [label])]
    label = (given_labels or labels)[0]
    time = next((stack.time for stack in stacks if stack.time is not None), None)
    keys = [label, *as_list(time)]
    columns = [
        (index, name)
        for index, stack in enumerate(stacks)
        for name in stack.raw.names
        if name not in (stack.label, stack.time)
    ]
    n_owners = Counter(key for _, key in {(index, normalise_name(name)) for index, name in columns})
    n_owners.update(map(normalise_name, keys))
    single = [column for column in columns if n_owners[normalise_name(column[1])] == 1]
    shared = [column for column in columns if n_owners[normalise_name(column[1])] > 1]

    prefixed = [f"{stacks[index].files[0].stem} {name}" for index, name in shared]
    names, notes = deduplicate_names([*keys, *(name for _, name in single), *prefixed])
    all_names = [{stack.time: time, stack.label: label} for stack in stacks]
    for (index, old), new in zip(single + shared, names[len(keys) :], strict=True):
        all_names[index][old] = new
    for stack, new_names in zip(stacks, all_names, strict=True):
        if stack.time is None:
            del new_names[None]
    return [stack.rename(new) for stack, new in zip(stacks, all_names, strict=True)], notes


class Join:
    """The join of the rows that the filters have left."""

    def __init__(self, stacks: list[Stack], alignment: Alignment, selection: RowSelection) -> None:
        self._stacks = stacks
        self._alignment = alignment
        self._selection = selection
        self._source = stacks[0].files[0].source
        self._label = stacks[0].label
        self._time = next((stack.time for stack in stacks if stack.time is not None), None)

        links = list(zip(alignment.links, selection.passes, strict=True))
        is_supplied = [link.find_supplied(passes) for link, passes in links]
        if self._time is not None:  # A period exists only as long as a file with periods has it.
            is_supplied = [
                each
                for each, stack in zip(is_supplied, stacks, strict=True)
                if stack.time is not None
            ]
        is_kept = selection.is_kept & np.logical_or.reduce(is_supplied)
        if not is_kept.any():
            raise InputError(
                "No row is left, because the conditions hold for different rows in different "
                f"files. Check {format_option('where')} and {format_option('where_not')}."
            )
        self._positions = np.flatnonzero(is_kept)
        self._labels = alignment.labels[is_kept]
        # For each stack, which of its rows are used, and which of those supplies each joined row.
        self.used_rows = [passes & link.find_suppliers(is_kept) for link, passes in links]
        self._suppliers = [
            link.locate(np.flatnonzero(is_used))[is_kept]
            for link, is_used in zip(alignment.links, self.used_rows, strict=True)
        ]

    def check_rows(self, shared: SharedLabels) -> list[str]:
        """Return notes on the rows that some file lacks. Raise `InputError` if keys are wrong."""
        for index in range(len(self._stacks)):
            self._check_keys(index)
        undated = self._list_labels_without_periods()
        used = {*self._labels, *undated}
        groups = [stack.files for stack in self._stacks]
        # A filter can leave mostly unmatched rows by chance, so files that match as a whole pass.
        # It can also remove the rows that are at fault, so the others get a second look.
        try:
            shared.check(groups, is_join=True)
        except InputError:
            among = used | self._selection.untested_labels
            labels = (shown for each in shared.renames.values() for shown in each.values())
            if among.issuperset(labels):
                raise
            shared.check(groups, is_join=True, among=among)

        notes = shared.check(groups, is_join=True, among=set(self._labels), may_stop=False)
        if undated:
            listed = quote_list(undated, _MAX_LABELS_LISTED)
            notes.append(f"Dropped {listed}, for which no file gives a period.")
        for index in range(len(self._stacks)):
            notes += self._describe_stack(index, shared)
        return notes

    def _check_keys(self, index: int) -> None:
        """Raise `InputError` unless each used row of a stack has a key of its own."""
        stack = self._stacks[index]
        is_used = self.used_rows[index]
        labels = get_labels(stack.raw, stack.label)[is_used]
        column = quote_text(stack.files[0].label)
        if (labels == "").any():
            raise InputError(
                f"In {stack.title}, a row has no label in column {column}, so it cannot be joined. "
                "Give the row a label, or leave it out with "
                f"{format_option('where_not', {stack.files[0].label: ''})}."
            )
        is_repeated = pd.Index(self._alignment.links[index].own_keys[is_used]).duplicated()
        if is_repeated.any():
            raise InputError(
                f"In {stack.title}, {quote_text(labels[is_repeated.argmax()])} appears more than "
                f"once in column {column}, so the file cannot be joined. Name the column of "
                f"periods with {format_option('time')}, keep only some rows with "
                f"{format_option('where')}, or name another column of labels with "
                f"{format_option('id')}."
            )

    def _list_labels_without_periods(self) -> list[str]:
        """Return the labels that only files without periods have, so that they get no row."""
        labels: list[str] = []
        everywhere = np.ones(len(self._alignment.labels), bool)
        parts = zip(self._stacks, self._alignment.links, self._selection.passes, strict=True)
        for stack, link, passes in parts:
            labels.extend(
                get_labels(stack.raw, stack.label)[passes & ~link.find_suppliers(everywhere)]
            )
        return list(dict.fromkeys(filter(None, labels)))

    def _describe_stack(self, index: int, shared: SharedLabels) -> list[str]:
        """Return notes on the periods that a stack lacks, and on its rows that filters removed."""
        stack = self._stacks[index]
        notes = []
        if self._time is not None and stack.time is None:
            notes.append(
                f"{stack.title} has no column {quote_text(self._time)}, so its values are used "
                "for every period."
            )
        own = {shown for file in stack.files for shown in shared.renames[file.stem].values()}
        lacking = [label for label in self._labels[self._suppliers[index] < 0] if label in own]
        if lacking:
            reason = "has them only in other periods"
            if stack.time is None:
                reason = "has them only in rows that the filters removed"
            notes.append(
                f"The columns of {stack.title} are missing in {format_count(len(lacking), 'row')} "
                f"of {quote_list(dict.fromkeys(lacking))}, because it {reason}."
            )
        return notes

    def build_frame(self, unused: set[Name]) -> tuple[pd.DataFrame, list[str], NumberFormats]:
        """Return the joined frame with its columns converted, notes, and its number formats."""
        columns: dict[Name, Any] = {self._label: join_cells(self._labels)}
        if self._time is not None:
            columns[self._time] = self._gather_periods()
        keys = list(columns)
        n_columns = sum(len(stack.raw.names) for stack in self._stacks)
        limits.check_size(n_columns, n_columns * len(self._labels))
        as_written = dict(columns)
        evidence = dict(columns)
        for stack in self._stacks:
            raw = stack.raw
            all_rows = raw.unfiltered_columns or raw.columns
            for name, column, unfiltered in zip(raw.names, raw.columns, all_rows, strict=True):
                as_written.setdefault(name, column)
                evidence.setdefault(name, unfiltered)
        lines = self._positions + 1
        unconverted = RawTable(list(as_written), list(as_written.values()), lines)
        levels = resolve_order_option(unconverted, self._source)

        notes = []
        for index, stack in enumerate(self._stacks):
            converted, stack_notes = self._convert_stack(index, levels, unused)
            columns |= converted
            notes += [f"{stack.title}: {note}" for note in stack_notes]

        # The keys are converted last. Missing-value codes are then sought in all columns at once,
        # because a code in one file is evidence about the others.
        raw = RawTable(
            names=list(columns),
            columns=list(columns.values()),
            lines=lines,
            notes=self._selection.notes,  # so that no note on a code is given twice
            positions=self._positions,
            unfiltered_columns=[evidence[name] for name in columns],
        )
        source = replace(self._source, order={key: levels[key] for key in keys if key in levels})
        frame, code_notes = build_typed_frame(raw, source, [self._label], unused, self._time)
        return frame, notes + code_notes, find_number_formats(unconverted, frame)

    def _gather_periods(self) -> Any:
        """Return the raw column of periods, each as the first file that has the row writes it."""
        pieces = []
        origins = np.full(len(self._labels), -1)
        n_rows_above = 0
        for stack, is_used, suppliers in zip(
            self._stacks, self.used_rows, self._suppliers, strict=True
        ):
            if stack.time is not None:
                pieces.append(Piece(stack.files[0], stack.raw.column(stack.time)))
                is_new = (origins < 0) & (suppliers >= 0)
                origins[is_new] = n_rows_above + np.flatnonzero(is_used)[suppliers[is_new]]
                n_rows_above += len(is_used)
        stacker = ColumnStacker([piece.file for piece in pieces])
        periods, _ = stacker.stack(self._time, pieces, is_verbatim=True)
        table = RawTable([self._time], [periods], np.arange(n_rows_above))
        return table.take(origins).column(self._time)

    def _convert_stack(
        self, index: int, levels: dict[Name, Any], unused: set[Name]
    ) -> tuple[dict[Name, Any], list[str]]:
        """Return a stack's columns other than the keys, with a cell for each joined row."""
        stack = self._stacks[index]
        keys = [stack.label, *as_list(stack.time)]
        names = [name for name in stack.raw.names if name not in keys]
        is_used = self.used_rows[index]
        if not is_used.any():
            return {name: np.full(len(self._labels), np.nan) for name in names}, []
        raw = stack.raw if is_used.all() else stack.raw.take(np.flatnonzero(is_used))
        source = replace(
            stack.source, order={name: levels[name] for name in names if name in levels}
        )
        with name_file_in_errors(stack.source if len(stack.files) == 1 else None):
            converted, notes = convert_columns(raw, source, keys, unused)
        suppliers = self._suppliers[index]
        return {name: _spread(converted[name], suppliers) for name in names}, notes


def _spread(column: Any, suppliers: Array) -> Any:
    """Return the column's values at these indices, and a missing value for -1."""
    return set_missing(column[suppliers], suppliers < 0)
