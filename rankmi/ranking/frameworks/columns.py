"""The columns of the data that a framework names."""

import difflib
from dataclasses import replace

import numpy as np

from rankmi.arrays import Array
from rankmi.errors import InputError, NoSuchColumn
from rankmi.features.known import numbers_in
from rankmi.files import are_same, paths_among
from rankmi.io.frames import TableLike, as_table, row_name
from rankmi.io.loading import load_one
from rankmi.io.options import Source
from rankmi.io.table import Table
from rankmi.names import Name, finder, quoted
from rankmi.ranking.frameworks.entries import Entry
from rankmi.ranking.frameworks.tree import Tree
from rankmi.ranking.options import RankOptions


def table_for(
    data: TableLike, entries: list[Entry], sheet: str | None, options: RankOptions
) -> Table:
    """`sheet` holds the framework, and so not the data, if both are in one workbook."""
    groups = {entry.group for entry in entries}
    asked: list[Name] = [entry.name for entry in entries if entry.name not in groups]
    asked += [entry.per for entry in entries if entry.per]
    asking = replace(
        options.table, request=replace(options.table.request, only=asked, auxiliary=())
    )
    files = paths_among(data, options.framework)
    if len(files) == 2 and are_same(*files):
        return load_one(
            replace(Source.from_options(files[0], asking), other_sheet=sheet), asking.request
        )
    return as_table(data, asking)


def by_column(tree: Tree, headers: list[Name]) -> dict[Name, Entry]:
    """Each entry under its column's own spelling, and with that of its denominator."""
    find = finder(headers)

    def column(entry: Entry, wanted: Name) -> Name:
        try:
            return find(wanted)
        except NoSuchColumn as error:
            nor = " Nor is it a group, which needs a member." if wanted == entry.name else ""
            for group in difflib.get_close_matches(str(wanted), tree.groups, n=1):
                nor += f" Another line has the group {quoted(group)}."
            raise entry.line.fault(f"{quoted(wanted)} is unknown. {error}{nor}") from None

    entries: dict[Name, Entry] = {}
    for entry in tree.attributes:
        name = column(entry, entry.name)
        if name in entries:
            raise entry.line.fault(f"{quoted(name)} is repeated from {entries[name].line.place}.")
        entries[name] = entry if entry.per is None else replace(entry, per=column(entry, entry.per))
    return entries


def denominator_in(table: Table, name: Name) -> Array:
    values = numbers_in(table.frame[name])
    if (is_unusable := (values == 0) | np.isinf(values)).any():
        row = int(is_unusable.argmax())
        raise InputError(
            f"The denominator {quoted(name)} is {values[row]:g} in {row_name(table, None, row)}. "
            "Mend that cell, or leave it blank."
        )
    return values
