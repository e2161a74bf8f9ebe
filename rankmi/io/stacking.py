"""Put files one below another, and decide which files belong together in that way."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rankmi.arrays import Array
from rankmi.errors import InputError
from rankmi.heuristics.stacking import ColumnSet, group_by_shared_columns, is_value_column
from rankmi.heuristics.text_columns import join_cells
from rankmi.io import limits
from rankmi.io.file_tables import FileTable, is_ordered_by_user
from rankmi.io.keep import find_kept_columns
from rankmi.io.options import Source
from rankmi.io.parse import RawTable
from rankmi.io.stacked_columns import ColumnStacker, Conflict, Piece
from rankmi.names import Name, normalise_name

Renames = dict[Name, Name]  # from a file's own column names to those of the combined table


@dataclass(frozen=True)
class Stack:
    """One or more files, one below another, before their columns are converted.

    The combined table is either a single stack, or a join of several.

    Attributes
    ----------
    files
        The files, from the top down.
    renames
        For each file, the name in `raw` of each of its columns.
    raw
        The rows of all the files.
    source
        The options that read `raw`.
    label, time
        The columns of `raw` that hold the row labels and the periods, if it has them.
    conflicts
        What stands in the way of reading some columns.
    """

    files: list[FileTable]
    renames: list[Renames]
    raw: RawTable
    source: Source
    label: Name | None
    time: Name | None
    conflicts: list[Conflict] = field(default_factory=list)

    @property
    def title(self) -> str:
        """The name of the files in messages."""
        return " with ".join(file.title for file in self.files)

    def split_by_file(self, values: Array) -> list[Array]:
        """Return an array of shape (n_rows,) in one part for each file."""
        return np.split(
            values, np.cumsum([len(file.raw.lines) for file in self.files[:-1]], dtype=int)
        )

    def rename(self, new_names: Mapping[Name, Name]) -> "Stack":
        """Return the stack with a new name for each of its columns."""
        return replace(
            self,
            renames=[{own: new_names[old] for own, old in each.items()} for each in self.renames],
            raw=replace(self.raw, names=[new_names[name] for name in self.raw.names]),
            label=new_names.get(self.label),
            time=new_names.get(self.time),
            conflicts=[each._replace(name=new_names[each.name]) for each in self.conflicts],
        )

    def add_file_column(self, name: Name) -> "Stack":
        """Return the stack with a last column that says which file each row came from."""
        raw = self.raw
        column = join_cells(join_cells([file.stem] * len(file.raw.lines)) for file in self.files)
        raw = replace(raw, names=[*raw.names, name], columns=[*raw.columns, column])
        if raw.cell_lines is not None:
            raw = replace(raw, cell_lines=np.vstack([raw.cell_lines, raw.lines]))
        if raw.unfiltered_columns is not None:
            raw = replace(raw, unfiltered_columns=[*raw.unfiltered_columns, column])
        return replace(self, raw=raw)

    def check_used_rows(self, is_used: Array, unused_columns: Collection[Name]) -> None:
        """Raise `InputError` if a used row may be a total, or a used column has no one reading."""
        used_stems = set()
        for file, is_file_row_used in zip(self.files, self.split_by_file(is_used), strict=True):
            if is_file_row_used.any():
                used_stems.add(file.stem)
                file.check_no_suspected_total(np.flatnonzero(is_file_row_used))
        if self.source.no_tidy or not self.conflicts:
            return
        exempt = {*unused_columns, *find_kept_columns(self.source.keep, self.raw.names)}
        for name, files, message in self.conflicts:
            if name not in exempt and all(file.stem in used_stems for file in files):
                raise InputError(message)


def group_files_by_columns(files: list[FileTable]) -> list[list[FileTable]]:
    """Return the files in groups that share most of their value columns."""
    names = [frozenset(map(normalise_name, file.raw.names)) for file in files]
    if len(set(names)) == 1:
        return [files]
    column_sets = list(map(ColumnSet, names, map(_find_value_names, files)))
    return [[files[index] for index in group] for group in group_by_shared_columns(column_sets)]


def _find_value_names(file: FileTable) -> frozenset[str]:
    return frozenset(
        normalise_name(name)
        for name, column in zip(file.raw.names, file.raw.columns, strict=True)
        if name not in (file.label, file.time)
        and (
            is_ordered_by_user(name, file.source)
            or is_value_column(name, column, file.source.missing_markers)
        )
    )


def stack_files(files: list[FileTable]) -> Stack:
    """Return the files one below another. A column that a file lacks is missing in its rows."""
    first = files[0]
    if len(files) == 1:
        names = {name: name for name in first.raw.names}
        return Stack(files, [names], first.raw, first.source, first.label, first.time)

    all_renames = _match_column_names(files)
    pairs = list(zip(files, all_renames, strict=True))
    label = next((renames[file.label] for file, renames in pairs if file.label is not None), None)
    time = next((renames[file.time] for file, renames in pairs if file.time is not None), None)
    stacked_names = list(dict.fromkeys(name for each in all_renames for name in each.values()))
    lines = np.concatenate([file.raw.lines for file in files])
    limits.check_size(len(stacked_names), len(stacked_names) * len(lines))
    stacker = ColumnStacker(files)

    def stack_columns(columns_by_file: list[list[Any]]) -> tuple[list[Any], list[Conflict]]:
        by_name = [
            dict(zip(renames.values(), columns, strict=True))
            for renames, columns in zip(all_renames, columns_by_file, strict=True)
        ]
        stacked = []
        conflicts = []
        for name in stacked_names:
            pieces = [Piece(file, own.get(name)) for file, own in zip(files, by_name, strict=True)]
            is_ordered = is_ordered_by_user(name, first.source)
            column, found = stacker.stack(name, pieces, is_ordered or name == label)
            stacked.append(column)
            conflicts += [] if is_ordered else found
        return stacked, conflicts

    columns, conflicts = stack_columns([file.raw.columns for file in files])
    evidence = None
    if any(file.raw.unfiltered_columns for file in files):
        all_rows = [file.raw.unfiltered_columns or file.raw.columns for file in files]
        evidence, _ = stack_columns(all_rows)
    titles = np.array([file.title for file in files], object)
    raw = RawTable(
        names=stacked_names,
        columns=columns,
        lines=lines,
        decimal_marks=frozenset(stacker.mark),
        missing_markers=first.raw.missing_markers,
        cell_lines=_stack_cell_lines(files, all_renames, stacked_names),
        unfiltered_columns=evidence,
        row_files=np.repeat(titles, [len(file.raw.lines) for file in files]),
    )
    source = replace(first.source, decimal="," if stacker.mark == "," else ".")
    return Stack(files, all_renames, raw, source, label, time, conflicts)


def _match_column_names(files: list[FileTable]) -> list[Renames]:
    """Return each file's renames, which spell every column as the first file that has it does.

    Names match in any letter case, unless that would confuse two columns such as "t" and "T". The
    columns of labels match even if their headers differ.
    """
    known: dict[str, list[Name]] = defaultdict(list)  # the stacked names, by their normalised form
    label = None
    all_renames = []
    for file in files:
        own_names = defaultdict(list)
        for name in file.raw.names:
            own_names[normalise_name(name)].append(name)
        renames = {name: name for name in file.raw.names}
        lacks_label = label is not None and normalise_name(label) not in own_names
        if lacks_label and file.label is not None and not known[normalise_name(file.label)]:
            renames[file.label] = label
            own_names[normalise_name(file.label)].remove(file.label)
        for key, names in own_names.items():
            new = [name for name in names if name not in known[key]]
            unclaimed = [name for name in known[key] if name not in names]
            if len(new) == 1 and len(unclaimed) == 1:
                renames[new[0]] = unclaimed[0]
            else:
                known[key] += new
        if label is None:
            label = renames.get(file.label)
        all_renames.append(renames)
    return all_renames


def _stack_cell_lines(
    files: list[FileTable], all_renames: list[Renames], names: list[Name]
) -> Array | None:
    """Return the line of each cell, with shape (n_columns, n_rows), if any file was reshaped."""
    if all(file.raw.cell_lines is None for file in files):
        return None
    indices = {name: index for index, name in enumerate(names)}
    blocks = []
    for file, renames in zip(files, all_renames, strict=True):
        block = np.tile(file.raw.lines.astype(np.int32), (len(names), 1))
        if file.raw.cell_lines is not None:
            block[[indices[name] for name in renames.values()]] = file.raw.cell_lines
        blocks.append(block)
    return np.hstack(blocks)
