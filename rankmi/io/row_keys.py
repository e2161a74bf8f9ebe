"""Line up the rows of several files by their labels and their periods.

`rankmi.io.label_matching` decides which labels name the same row. This module puts the shared
labels in the tables, and works out which row of each file supplies each row of the result.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.heuristics import cells
from rankmi.heuristics.text_columns import join_cells
from rankmi.io.columns import factorize_trimmed_cells
from rankmi.io.countries import find_countries
from rankmi.io.file_tables import FileTable
from rankmi.io.label_matching import FileLabels, LabelMatches, check_matches, match_labels
from rankmi.io.parse import RawTable
from rankmi.io.stacking import Stack


@dataclass(frozen=True)
class SharedLabels:
    """What the labels of each file are called in the combined table, by the file's stem."""

    labels: dict[str, FileLabels]
    renames: dict[str, dict[str, str]]
    notes: list[str]

    def show(self, file: FileTable, labels: Collection[str]) -> list[str]:
        """Return the shared label for each of a file's own labels."""
        renames = self.renames.get(file.stem, {})
        return [renames.get(label, label) for label in labels]

    def relabel(self, file: FileTable) -> FileTable:
        """Return the file with the shared labels, as text, in its column of labels."""
        codes, labels = factorize_trimmed_cells(file.raw.column(file.label))
        columns = list(file.raw.columns)
        shown = np.array(self.show(file, labels), object)
        columns[file.raw.names.index(file.label)] = join_cells(shown[codes])
        return replace(file, raw=replace(file.raw, columns=columns))

    def check(
        self,
        groups: list[list[FileTable]],
        is_join: bool,
        among: Collection[str] | None = None,
        may_stop: bool = True,
    ) -> list[str]:
        """Return notes on the labels that did not match, or raise `InputError` if they should.

        Each group of files counts as one. With `among`, only those shared labels are considered.
        """
        all_labels = []
        all_renames = []
        for group in groups:
            renames = {
                label: shown
                for file in group
                for label, shown in self.renames[file.stem].items()
                if among is None or shown in among
            }
            title = " with ".join(file.title for file in group)
            all_labels.append(
                FileLabels(title, list(renames), self.labels[group[0].stem].countries)
            )
            all_renames.append(renames)
        source = groups[0][0].source
        source = source if may_stop else replace(source, no_tidy=True)
        return check_matches(all_labels, LabelMatches(all_renames, []), source, is_join)


def share_labels(files: list[FileTable]) -> SharedLabels:
    """Match the labels of the files. Every label counts, so that no filter changes a match."""
    labels = []
    for file in files:
        table = file.raw if file.source.transpose else file.as_read
        countries = find_countries(table, file.label)
        labels.append(FileLabels(file.title, file.list_labels_as_read(), countries))
    matches = match_labels(labels)
    stems = [file.stem for file in files]
    return SharedLabels(
        labels=dict(zip(stems, labels, strict=True)),
        renames=dict(zip(stems, matches.renames, strict=True)),
        notes=matches.notes,
    )


def factorize_periods(column: Any) -> tuple[Array, list[object]]:
    """Return codes of shape (n_rows,), and keys that are equal for one period in any file."""
    codes, texts = factorize_trimmed_cells(column)
    # A Parquet file holds a date as a time of midnight.
    return codes, [cells.to_key(text.removesuffix(" 00:00:00")) for text in texts]


def list_row_keys(file: FileTable) -> set[tuple[str, object]]:
    """Return the distinct pairs of a label and a period. The period is None if there is none."""
    codes, labels = factorize_trimmed_cells(file.raw.column(file.label))
    if file.time is None:
        return {(label, None) for label in labels}
    period_codes, periods = factorize_periods(file.raw.column(file.time))
    return {(labels[code], periods[each]) for code, each in zip(codes, period_codes, strict=True)}


class Link(NamedTuple):
    """How the rows of one stack supply those of the combined table: their keys must be equal."""

    own_keys: Array  # (n_stack_rows,)
    combined_keys: Array  # (n_combined_rows,)

    def find_supplied(self, is_own_row: Array) -> Array:
        """Return which rows of the combined table are supplied by one of these rows."""
        return np.isin(self.combined_keys, self.own_keys[is_own_row])

    def find_suppliers(self, is_combined_row: Array) -> Array:
        """Return which of the stack's rows supply one of these rows of the combined table."""
        return np.isin(self.own_keys, self.combined_keys[is_combined_row])

    def locate(self, own_rows: Array) -> Array:
        """Return for each combined row the index in `own_rows` of its first supplier, or -1."""
        indices = np.full(1 + max(self.own_keys.max(), self.combined_keys.max()), -1)
        keys, first = np.unique(self.own_keys[own_rows], return_index=True)
        indices[keys] = first
        located: Array = indices[self.combined_keys]
        return located


@dataclass(frozen=True)
class Alignment:
    """The rows of the combined table before any filter, and their link to each stack."""

    links: list[Link]
    labels: Array  # (n_combined_rows,), strings, which are empty if there is no column of labels

    def has_label(self, labels: Collection[str]) -> Array:
        """Return which rows have one of these labels, with shape (n_combined_rows,)."""
        return np.asarray(pd.Series(self.labels, dtype=object).isin(labels))


def get_labels(raw: RawTable, label: Any) -> Array:
    """Return the trimmed text of each row's label, with shape (n_rows,)."""
    if label is None:
        return np.full(len(raw.lines), "", object)
    codes, labels = factorize_trimmed_cells(raw.column(label))
    texts: Array = np.array(labels, object)[codes]
    return texts


def align_stack(stack: Stack) -> Alignment:
    """Return the alignment of a table that is a single stack, in which every row stands alone."""
    rows = np.arange(len(stack.raw.lines))
    return Alignment([Link(rows, rows)], get_labels(stack.raw, stack.label))


def align_join(stacks: list[Stack]) -> Alignment:
    """Return a row for each label, or for each label and period if any stack has periods.

    A stack without periods supplies every period of a label. The rows are in the order of the first
    stack, and those that it lacks follow in the order of the next.
    """
    label_codes, labels = _factorize_together([get_labels(each.raw, each.label) for each in stacks])
    dated = [index for index, stack in enumerate(stacks) if stack.time is not None]
    own_keys = list(label_codes)
    row_labels = np.arange(len(labels))
    if dated:
        periods = [factorize_periods(stacks[i].raw.column(stacks[i].time)) for i in dated]
        period_codes, distinct_periods = _factorize_together(
            [np.array(keys, object)[codes] for codes, keys in periods]
        )
        n_periods = len(distinct_periods)
        pairs = [
            label_codes[i] * n_periods + codes for i, codes in zip(dated, period_codes, strict=True)
        ]
        pair_codes, distinct_pairs = _factorize_together(pairs)
        row_labels = distinct_pairs // n_periods
        for index, codes in zip(dated, pair_codes, strict=True):
            own_keys[index] = codes

    rows = np.arange(len(row_labels))
    links = [
        Link(keys, rows if index in dated else row_labels) for index, keys in enumerate(own_keys)
    ]
    # As an unsigned number, the -1 of a row that a stack lacks sorts last.
    first_rows = [link.locate(np.arange(len(link.own_keys))).astype(np.uint64) for link in links]
    order = np.lexsort(first_rows[::-1])
    links = [Link(link.own_keys, link.combined_keys[order]) for link in links]
    return Alignment(links, labels[row_labels[order]])


def _factorize_together(arrays: list[Array]) -> tuple[list[Array], Array]:
    """Return the codes of each array, and the distinct values that they all index."""
    codes, distinct = pd.factorize(np.concatenate(arrays))
    return np.split(codes, np.cumsum([len(array) for array in arrays[:-1]], dtype=int)), distinct
