"""The columns of the data that a framework names."""

import difflib
from dataclasses import replace

import numpy as np

from rankmi.arrays import Array
from rankmi.errors import ColumnNotFoundError, InputError
from rankmi.features.saved_columns import require_numbers
from rankmi.files import collect_paths, is_same_file
from rankmi.io.frames import TableLike, as_table, describe_row
from rankmi.io.loading import load_file
from rankmi.io.options import Source
from rankmi.io.table import Table
from rankmi.names import Name, build_column_finder, quote_text
from rankmi.ranking.frameworks.entries import FrameworkEntry
from rankmi.ranking.frameworks.tree import FrameworkTree
from rankmi.ranking.options import RankOptions


def load_framework_columns(
    data: TableLike, entries: list[FrameworkEntry], sheet: str | None, options: RankOptions
) -> Table:
    """`sheet` holds the framework, and so not the data, if both are in one workbook."""
    groups = {entry.group for entry in entries}
    asked: list[Name] = [entry.name for entry in entries if entry.name not in groups]
    asked += [entry.per for entry in entries if entry.per]
    asking = replace(
        options.table, request=replace(options.table.request, only=asked, auxiliary=())
    )
    files = collect_paths(data, options.framework)
    if len(files) == 2 and is_same_file(*files):
        return load_file(
            replace(Source.from_options(files[0], asking), other_sheet=sheet), asking.request
        )
    return as_table(data, asking)


def match_entries_to_columns(
    tree: FrameworkTree, headers: list[Name]
) -> dict[Name, FrameworkEntry]:
    """Each entry under its column's own spelling, and with that of its denominator."""
    find = build_column_finder(headers)

    def column(entry: FrameworkEntry, wanted: Name) -> Name:
        try:
            return find(wanted)
        except ColumnNotFoundError as error:
            nor = " Nor is it a group, which needs a member." if wanted == entry.name else ""
            for group in difflib.get_close_matches(str(wanted), tree.groups, n=1):
                nor += f" Another line has the group {quote_text(group)}."
            raise entry.line.make_error(f"{quote_text(wanted)} is unknown. {error}{nor}") from None

    entries: dict[Name, FrameworkEntry] = {}
    for entry in tree.indicators:
        name = column(entry, entry.name)
        if name in entries:
            raise entry.line.make_error(
                f"{quote_text(name)} is repeated from {entries[name].line.location}."
            )
        entries[name] = entry if entry.per is None else replace(entry, per=column(entry, entry.per))
    return entries


def read_denominator(table: Table, name: Name) -> Array:
    values = require_numbers(table.frame[name])
    if (is_unusable := (values == 0) | np.isinf(values)).any():
        row = int(is_unusable.argmax())
        raise InputError(
            f"The denominator {quote_text(name)} is {values[row]:g} in {describe_row(table, None, row)}. "
            "Mend that cell, or leave it blank."
        )
    return values
