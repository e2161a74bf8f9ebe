"""Load the columns of the data that a framework names, and match its entries to them."""

import difflib
from dataclasses import replace

import numpy as np

from rankmi.arrays import Array
from rankmi.errors import ColumnNotFoundError, InputError
from rankmi.features.aggregates import leave_out_aggregates
from rankmi.features.saved_columns import require_numbers
from rankmi.files import collect_paths, is_same_file
from rankmi.io.frames import TableLike, as_table, describe_row
from rankmi.io.latest import keep_latest_values
from rankmi.io.loading import load_file
from rankmi.io.options import Source
from rankmi.io.table import Table
from rankmi.messages import format_option
from rankmi.names import Name, build_column_finder, quote_text
from rankmi.ranking.frameworks.entries import FrameworkEntry, make_repeated_name_error
from rankmi.ranking.frameworks.tree import FrameworkTree
from rankmi.ranking.options import RankOptions


def load_framework_columns(
    data: TableLike,
    entries: list[FrameworkEntry],
    framework_sheet: str | None,
    options: RankOptions,
) -> Table:
    """Return the table of data, in which only the indicators and denominators are checked.

    A bad cell in any other column is then no error. If the data and the framework are in the same
    workbook, the data are not looked for in `framework_sheet`.
    """
    group_names = {entry.group for entry in entries}
    needed: list[Name] = [entry.name for entry in entries if entry.name not in group_names]
    needed += [entry.per for entry in entries if entry.per]
    request = replace(options.table.request, only=needed, auxiliary=())
    table_options = replace(options.table, request=request)

    paths = collect_paths(data, options.framework)
    if len(paths) == 2 and is_same_file(*paths):
        source = Source.from_options(paths[0], table_options)
        table = load_file(replace(source, other_sheet=framework_sheet), request)
        if source.latest:
            table = keep_latest_values(table, request)
    else:
        table = as_table(data, table_options)
    return leave_out_aggregates(table, table_options)


def match_entries_to_columns(
    tree: FrameworkTree, column_names: list[Name]
) -> dict[Name, FrameworkEntry]:
    """Return each indicator's entry, by the name of its column as the data spell it.

    The name of an entry's denominator is also replaced by the spelling in the data.
    """
    find_column = build_column_finder(column_names)

    def require_column(entry: FrameworkEntry, name: Name) -> Name:
        try:
            return find_column(name)
        except ColumnNotFoundError as error:
            problem = f"{quote_text(name)} is unknown. {error}"
            if name == entry.name:
                problem += " It is not a group either, because a group needs a member."
            for similar_group in difflib.get_close_matches(str(name), tree.groups, n=1):
                problem += f" Another line has the group {quote_text(similar_group)}."
            raise entry.line.make_error(problem) from None

    entries: dict[Name, FrameworkEntry] = {}
    for entry in tree.indicators:
        name = require_column(entry, entry.name)
        if name in entries:
            raise make_repeated_name_error(name, entry.line, entries[name].line)
        if entry.per is not None:
            entry = replace(entry, per=require_column(entry, entry.per))
        entries[name] = entry
    return entries


def read_denominator(table: Table, name: Name) -> Array:
    """Return a column to divide by, of shape (n_rows,). A zero or an infinity is an error."""
    if name in table.withheld:
        raise InputError(
            f"Column {quote_text(name)} is excluded, but indicators are divided by it, so the "
            f"results would reveal its values. Take it out of {format_option('exclude')}. If it is "
            f"an indicator too, {format_option('weight', {name: 0})} keeps it out of the score."
        )
    values = require_numbers(table.frame[name])
    is_invalid = (values == 0) | np.isinf(values)
    if is_invalid.any():
        row = int(is_invalid.argmax())
        raise InputError(
            f"The denominator {quote_text(name)} is {values[row]:g} in "
            f"{describe_row(table, None, row)}. Correct that cell, or leave it blank."
        )
    return values
