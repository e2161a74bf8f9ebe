"""Keep the order of a Parquet file's ordered columns, or stop if the file does not record it."""

import base64
import contextlib
import graphlib
import itertools
from typing import Any

import pandas as pd

from rankmi.errors import InputError
from rankmi.io.options import ColumnRequest, Source
from rankmi.io.used_columns import find_columns_to_check
from rankmi.messages import format_option
from rankmi.names import Name, match_columns, quote_text

_MAX_LEVELS_LISTED = 12


def check_orders_are_saved(
    dataset: Any, frame: pd.DataFrame, source: Source, request: ColumnRequest
) -> None:
    """Raise `InputError` if the run uses an ordered column whose order the file has lost.

    Arrow saves the order of levels only if they are text. For the levels 1, 2, 3 and the levels
    3, 2, 1 it writes the same bytes, and records only that the column had some order.
    """
    names: list[Name] = list(frame.columns)
    saved_as_ordered = _find_columns_saved_as_ordered(dataset)
    if source.no_tidy or not saved_as_ordered:
        return
    given = {name for pattern in source.order or {} for name in match_columns(pattern, names)}
    checked = find_columns_to_check(names, source, request) - given - {*request.ids, request.time}
    for name, column in frame.items():
        is_lost = name in saved_as_ordered and not isinstance(column.dtype, pd.CategoricalDtype)
        if is_lost and name in checked and column.nunique() > 1:
            levels = column.dropna().drop_duplicates().sort_values().tolist()
            is_short = len(levels) <= _MAX_LEVELS_LISTED and column.dtype.kind in "fiub"
            order = format_option("order", {name: levels} if is_short else None)
            raise InputError(
                f"Column {quote_text(name)} was saved as ordered levels, but Parquet records the "
                f"order of text levels only. List its levels from low to high with {order}, or "
                f"use {format_option('keep', name)} if its values sort in the right order."
            )


def _find_columns_saved_as_ordered(dataset: Any) -> set[str]:
    """Return the columns that were ordered in the table from which the first part was written."""
    import pyarrow

    metadata = next(dataset.get_fragments()).metadata.metadata or {}
    if b"ARROW:schema" not in metadata:
        return set()
    schema = pyarrow.ipc.read_schema(pyarrow.py_buffer(base64.b64decode(metadata[b"ARROW:schema"])))
    return {field.name for field in schema if getattr(field.type, "ordered", False)}


def unify_ordered_levels(table: Any) -> Any:
    """Return the Arrow table with a single list of levels for each ordered column.

    The parts may list different levels, which Arrow would combine in order of appearance.
    """
    import pyarrow

    for index, column in enumerate(table.columns):
        if not getattr(column.type, "ordered", False) or column.num_chunks < 2:
            continue
        name = table.schema.names[index]
        orders = [chunk.dictionary.to_pylist() for chunk in column.chunks]
        levels = merge_level_orders(orders, name)
        values = column.cast(column.type.value_type).to_pandas()
        categorical = pd.Categorical(values, levels, ordered=True)
        table = table.set_column(index, name, pyarrow.array(categorical))
    return table


def merge_level_orders(orders: list[list[Any]], name: Name) -> list[Any]:
    """Return the only order of all the levels that agrees with each part's order."""
    sorter = graphlib.TopologicalSorter[Any]()
    adjacent_pairs = {pair for order in orders for pair in itertools.pairwise(order)}
    for level in itertools.chain(*orders):
        sorter.add(level)
    for lower, higher in adjacent_pairs:
        sorter.add(higher, lower)
    with contextlib.suppress(graphlib.CycleError):
        levels = list(sorter.static_order())
        # The order is unique only if each two neighbouring levels are neighbours in some part.
        if adjacent_pairs.issuperset(itertools.pairwise(levels)):
            return levels
    raise InputError(
        f"The Parquet parts do not determine one order for the levels of {quote_text(name)}. "
        "Save every part with the same levels, or save the column as plain text."
    )
