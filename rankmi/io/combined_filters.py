"""Apply `where`, `where_not` and `drop_rows` to several files, as if they were one.

A condition holds in every file that has its column. In a join, a row of the result stays as long as
one of those files still has it. So `year=2021` keeps a town that only one file has for that year,
while `region=North` also removes the southern towns from the files that have no regions.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rankmi.arrays import Array
from rankmi.heuristics import cells
from rankmi.heuristics.text_columns import join_cells
from rankmi.io.columns import factorize_trimmed_cells
from rankmi.io.file_tables import FileTable, find_first_present, name_file_in_errors
from rankmi.io.filters import (
    MAX_LABEL_CANDIDATES,
    Condition,
    NoRowsLeftError,
    collect_conditions,
    filter_rows,
    make_no_rows_error,
    read_labels_to_drop,
    require_all_present,
)
from rankmi.io.options import ColumnRequest
from rankmi.io.parse import RawTable
from rankmi.io.row_keys import Alignment, SharedLabels, get_labels
from rankmi.io.stacking import Stack
from rankmi.messages import format_option
from rankmi.names import (
    Name,
    as_list,
    find_column,
    find_exact_matches,
    format_count,
    match_columns,
    quote_list,
    quote_text,
)


@dataclass
class RowSelection:
    """The rows that the filters have left so far.

    Attributes
    ----------
    is_kept
        Whether each row of the combined table stays, with shape (n_combined_rows,).
    passes
        For each stack, whether each of its rows meets the conditions on its own columns.
    untested_labels
        The labels that were left out only because the files with a condition's column lack them.
    n_left_out
        The number of rows that `where_not` and `drop_rows` have removed.
    """

    is_kept: Array
    passes: list[Array]
    untested_labels: set[str]
    n_left_out: int
    notes: list[str]


def select_rows(
    stacks: list[Stack], alignment: Alignment, shared: SharedLabels, request: ColumnRequest
) -> RowSelection:
    """Return the rows of the combined table, and of each stack, that the filters leave."""
    return _CombinedFilter(stacks, alignment, shared, request).run()


class _CombinedFilter:
    """Applies the conditions one at a time, and keeps track of the rows that are left."""

    def __init__(
        self,
        stacks: list[Stack],
        alignment: Alignment,
        shared: SharedLabels,
        request: ColumnRequest,
    ) -> None:
        self._stacks = stacks
        self._alignment = alignment
        self._shared = shared
        self._request = request
        self._files = [file for stack in stacks for file in stack.files]
        self._source = self._files[0].source
        self._is_join = len(stacks) > 1
        names = [name for stack in stacks for name in stack.raw.names]
        names += [name for file in self._files for name in file.raw.names + file.as_read.names]
        self._all_names = list(dict.fromkeys(names))
        # For each condition that a missing value fails, the stacks and files that have its column.
        self._requirements: list[tuple[list[int], list[FileTable]]] = []
        self._rows = RowSelection(
            is_kept=np.ones(len(alignment.labels), bool),
            passes=[np.ones(len(stack.raw.lines), bool) for stack in stacks],
            untested_labels=set(),
            n_left_out=max(sum(file.raw.rows_left_out for file in each.files) for each in stacks),
            notes=[],
        )

    def run(self) -> RowSelection:
        if self._is_join:
            self._drop_totals_everywhere()
        if self._source.drop_rows is not None:
            self._drop_listed_rows()
        # Comparisons must parse their column. They come last, so that an unreadable cell causes no
        # error if another condition removes its row.
        conditions = collect_conditions(self._source)
        for condition in sorted(conditions, key=lambda each: self._split(each)[1] is not None):
            early = [file for file in self._files if condition in file.early_conditions]
            self._apply(condition, early)
            self._check_values_exist(condition)
        return self._rows

    def _split(self, condition: Condition) -> tuple[Name, str | None]:
        return condition.split_key(self._all_names)

    def _drop_totals_everywhere(self) -> None:
        """Remove a row from all the files if one of them has shown that it is a total."""
        for file in self._files:
            if file.totals and file.totals.confirmed:
                self._drop_labels(self._find_lost_labels(file))

    def _drop_labels(self, labels: set[str]) -> None:
        self._rows.is_kept &= ~self._alignment.has_label(labels)
        for stack, passes in zip(self._stacks, self._rows.passes, strict=True):
            passes &= [label not in labels for label in get_labels(stack.raw, stack.label)]

    def _find_lost_labels(self, file: FileTable) -> set[str]:
        """Return the labels that were in the file, but have no row left after its preparation."""
        as_read = self._shared.show(file, file.list_labels_as_read())
        return set(as_read).difference(get_labels(file.raw, file.label))

    def _drop_listed_rows(self) -> None:
        """Remove the rows that `drop_rows` lists, by their labels or else by other text."""
        labels = read_labels_to_drop(self._source)
        name, found = self._find_listed_column(labels)
        if not self._source.no_tidy:
            require_all_present(labels, found, "as its label")
        if name is None:
            return

        n_left_out_before = self._rows.n_left_out
        pivoted = [file for file in self._files if file.is_reshaped and not file.source.transpose]
        early = [file for file in pivoted if name in file.as_read.names]
        try:
            self._apply(Condition("where_not", name, labels), early)
        except NoRowsLeftError:
            message = f"No row is left after applying {format_option('drop_rows')}."
            raise NoRowsLeftError(message) from None
        if n_rows := self._rows.n_left_out - n_left_out_before:
            self._rows.notes.append(
                f"Left out {format_count(n_rows, 'row')} by matching the listed labels in column "
                f"{quote_text(name)}."
            )

    def _find_listed_column(self, labels: list[Any]) -> tuple[Name | None, list[str]]:
        """Return the first column that holds any of the labels, and its cells in all the files."""
        keys = set(map(cells.to_key, labels))
        row_labels = self._list_labels_as_read()
        if not keys.isdisjoint(map(cells.to_key, row_labels)):
            return self._stacks[0].label, row_labels
        if self._request.ids or self._source.transpose:
            return None, row_labels
        for raw in (file.as_read for file in self._files):
            for name in raw.names[:MAX_LABEL_CANDIDATES]:
                texts = (
                    _list_distinct_cells([raw.column(name)])
                    if isinstance(raw.column(name), str)
                    else []
                )
                if not keys.isdisjoint(map(cells.to_key, texts)):
                    return name, self._list_cells_as_read(name)
        return None, row_labels

    def _list_labels_as_read(self) -> list[str]:
        labelled = [file for file in self._files if file.label is not None]
        return [label for file in labelled for label in file.list_labels_as_read()]

    def _apply(self, condition: Condition, early: list[FileTable]) -> None:
        """Apply one condition. The `early` files have met it before they were reshaped."""
        name, sign = self._split(condition)
        columns = self._find_tested_columns(name)
        if not columns and not early:
            find_column(name, self._all_names)
        values = as_list(condition.values)
        if self._has_labels(columns):
            columns = {index: stack.label for index, stack in enumerate(self._stacks)}
            values = values if sign else self._add_shared_labels(values)

        # A condition on the indicators or the values of a long file chooses cells, and not rows.
        long_files = [file for file in early if self._is_join and _describes_rows(file, name)]
        if not columns and not long_files:
            return

        rows = self._rows
        was_present = self._find_present(list(columns), long_files)
        for file in long_files:
            was_present |= self._alignment.has_label(self._find_lost_labels(file))
        for index, column in columns.items():
            key = column if sign is None else f"{column} {sign}"
            self._filter_stack(index, column, Condition(condition.keyword, key, values), early)
        is_met = self._find_present(list(columns), long_files)

        # Where the files with the column lack a row, its value there is missing.
        accepts_missing = (sign is None and "" in values) == (condition.keyword == "where")
        if accepts_missing:
            is_met |= ~was_present
        else:
            self._note_untested_rows(name, rows.is_kept & ~was_present)
            self._requirements.append((list(columns), long_files))
        if condition.keyword == "where_not":
            rows.n_left_out += int(np.count_nonzero(rows.is_kept & ~is_met))
        rows.is_kept &= is_met
        # This condition may have removed the very row of a file that met an earlier one.
        for requirement in self._requirements:
            rows.is_kept &= self._find_present(*requirement)
        if not rows.is_kept.any():
            raise make_no_rows_error(condition, join_cells(self._list_cells_as_read(name)))

    def _find_present(self, stack_indices: list[int], long_files: list[FileTable]) -> Array:
        """Return which combined rows one of these stacks still has, or one of these files."""
        is_present = np.zeros(len(self._alignment.labels), bool)
        for index in stack_indices:
            is_present |= self._alignment.links[index].find_supplied(self._rows.passes[index])
        for file in long_files:
            is_present |= self._alignment.has_label(set(get_labels(file.raw, file.label)))
        return is_present

    def _find_tested_columns(self, name: Name) -> dict[int, Name]:
        """Return the column that a name stands for in each stack that has it, by the stack's index.

        The name may be that of the combined table, or the one that a file has for the column.
        """
        columns: dict[int, Name] = {}
        for index, stack in enumerate(self._stacks):
            for renames in [{each: each for each in stack.raw.names}, *stack.renames]:
                if (own_name := find_first_present([name], list(renames))) is not None:
                    columns.setdefault(index, renames[own_name])
        return columns

    def _has_labels(self, columns: dict[int, Name]) -> bool:
        return any(self._stacks[index].label == name for index, name in columns.items())

    def _add_shared_labels(self, values: list[Any]) -> list[Any]:
        """Return the values, and the shared label of each one that is some file's own spelling."""
        keys = set(map(cells.to_key, values))
        return values + [
            shown
            for renames in self._shared.renames.values()
            for label, shown in renames.items()
            if label != shown and cells.to_key(label) in keys
        ]

    def _filter_stack(
        self, index: int, name: Name, condition: Condition, early: list[FileTable]
    ) -> None:
        """Clear `passes` for the rows of one stack that fail a condition on its column `name`."""
        stack = self._stacks[index]
        link = self._alignment.links[index]
        passes = self._rows.passes[index]
        is_kept = self._rows.is_kept
        # The rows that a condition on another file has removed need no test.
        is_removed = link.find_suppliers(~is_kept) & ~link.find_suppliers(is_kept)
        is_tested = passes & ~is_removed
        early_stems = {file.stem for file in early}
        parts = zip(stack.files, stack.renames, stack.split_by_file(is_tested), strict=True)
        for file, renames, is_file_row_tested in parts:
            # Reshaping may have removed the column that was tested, or given its name to another.
            has_column = name in renames.values() and not file.source.transpose
            if file.stem in early_stems and not has_column:
                is_file_row_tested[:] = False
        tested = np.flatnonzero(is_tested)
        if len(tested) == 0:
            return

        names = list(dict.fromkeys([name, *as_list(stack.label)]))
        table = _take_columns(stack.raw, names).take(tested)
        passes[tested] = False
        try:
            with name_file_in_errors(stack.source if len(stack.files) == 1 else None):
                table = filter_rows(table, [condition], stack.source, stack.label)
        except NoRowsLeftError:  # Other files may have rows left.
            return
        passes[table.positions] = True
        self._rows.notes += table.notes

    def _note_untested_rows(self, name: Name, is_untested: Array) -> None:
        labels = list(dict.fromkeys(self._alignment.labels[is_untested]))
        if not labels:
            return
        self._rows.untested_labels.update(labels)
        self._rows.notes.append(
            f"The condition on {quote_text(name)} also left out "
            f"{format_count(int(is_untested.sum()), 'row')} that no file with that column has: "
            f"{quote_list(labels)}."
        )

    def _check_values_exist(self, condition: Condition) -> None:
        """Raise `InputError` if a condition names a value that none of the files has."""
        name, sign = self._split(condition)
        if sign is None and not self._source.no_tidy:
            values = [value for value in as_list(condition.values) if value != ""]
            require_all_present(values, self._list_cells_as_read(name), "in any of the files")

    def _list_cells_as_read(self, name: Name) -> list[str]:
        """Return the distinct cells of every column that a name stands for, before any filter."""
        tables = [file.as_read for file in self._files]
        found = [
            raw.column(each) for raw in tables for each in find_exact_matches([name], raw.names)
        ]
        if found and self._source.transpose:  # After transposing, the name means something else.
            return _list_distinct_cells(found)
        columns = self._find_tested_columns(name)
        found += [self._stacks[index].raw.column(column) for index, column in columns.items()]
        labels = self._list_labels_as_read() if self._has_labels(columns) else []
        return _list_distinct_cells(found) + labels


def _describes_rows(file: FileTable, name: Name) -> bool:
    """Return whether a column of a long file describes its labels, as their region does."""
    source = file.source
    patterns = [*as_list(source.pivot), *as_list(source.values), *as_list(file.time)]
    return not source.transpose and not any(match_columns(each, [name]) for each in patterns)


def _take_columns(raw: RawTable, names: list[Name]) -> RawTable:
    """Return a table of a few columns, whose present rows are the evidence for any check."""
    indices = [raw.names.index(name) for name in names]
    evidence = raw.unfiltered_columns or raw.columns
    return replace(
        raw,
        names=names,
        columns=[raw.columns[index] for index in indices],
        unfiltered_columns=[evidence[index] for index in indices],
        cell_lines=None if raw.cell_lines is None else raw.cell_lines[indices],
        positions=None,
        notes=[],
    )


def _list_distinct_cells(columns: list[Any]) -> list[str]:
    distinct = (factorize_trimmed_cells(column)[1] for column in columns)
    return list(dict.fromkeys(cell for texts in distinct for cell in texts))
