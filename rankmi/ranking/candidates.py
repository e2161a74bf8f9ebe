"""Read and encode the columns among which a ranking chooses its indicators.

Under `-k named`, two or more usable columns with a named direction are the only candidates, with
any that have a weight. A fault in another column then stops nothing.
"""

import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rankmi.core.ranked_data import RankedData
from rankmi.directions.named import resolve_named_directions
from rankmi.features.aggregates import leave_out_aggregates
from rankmi.features.encode import Features
from rankmi.features.roles import resolve_target
from rankmi.io.filters import read_labels_to_drop
from rankmi.io.frames import TableLike, as_table, get_column_names
from rankmi.io.options import Source, TableOptions
from rankmi.io.piped import keep_piped_inputs
from rankmi.io.read import is_file_input
from rankmi.io.table import Table
from rankmi.names import Name, as_list, is_glob
from rankmi.ranking.options import MIN_NAMED_COLUMNS, RankOptions
from rankmi.selection.preparation import encode_candidates

# Columns that are skipped for these reasons are not excluded, because they may label the rows, or
# deserve a note: that several years are pooled, or that a named column has no effect.
_REASONS_TO_KEEP = ("label", "identifier", "target", "constant", "empty")


class Candidates(NamedTuple):
    """The features that a ranking may use."""

    features: Features
    ranks: RankedData
    options: RankOptions  # with k="all" if the features are exactly the named columns


def load_candidates(data: TableLike | Table, options: RankOptions) -> Candidates:
    """Return the named columns if the ranking uses exactly those, and else every usable column."""
    request = options.table.request
    directed = [*as_list(request.higher_is_better), *as_list(request.lower_is_better)]
    may_name_enough = len(directed) >= MIN_NAMED_COLUMNS or any(map(is_glob, directed))
    if not (options.prefers_named_columns and may_name_enough):
        return _encode_all(*_load_rows(data, options.table, options))
    if not is_file_input(data):
        loaded = _load_rows(data, options.table, options)
        return _encode_named(*loaded) or _encode_all(*loaded)

    # Whether the named columns are usable is known only once they have been read. If too few are,
    # the files are loaded again, with the checks on every column.
    reading = _read_piped_drop_rows(options.table)
    only_named = replace(request, only=[*directed, *options.given_weights])
    with keep_piped_inputs():
        loaded = _load_rows(data, replace(reading, request=only_named), options)
        return _encode_named(*loaded) or _encode_all(*_load_rows(data, reading, options))


def _load_rows(
    data: TableLike | Table, reading: TableOptions, options: RankOptions
) -> tuple[Table, RankOptions]:
    """Return the rows to rank, and the options with any array of targets cut to those rows."""
    whole = as_table(data, reading)
    table = leave_out_aggregates(whole, reading)
    if table is whole or options.target is None or isinstance(options.target, Name):
        return table, options
    _, target = resolve_target(whole.frame, options.target)
    rows = np.delete(np.arange(len(whole.frame)), list(table.left_out_aggregates))
    return table, replace(options, target=target.iloc[rows].set_axis(table.frame.index))


def _read_piped_drop_rows(options: TableOptions) -> TableOptions:
    """Return the options with the labels of `drop_rows` in a list, if they come from a pipe."""
    drop_rows = options.file.drop_rows
    if not isinstance(drop_rows, str | os.PathLike) or Path(drop_rows).is_file():
        return options
    labels = read_labels_to_drop(Source.from_options("", options))
    return replace(options, file=replace(options.file, drop_rows=labels))


def _reset_unused(table: Table, options: RankOptions) -> Table:
    """Return the table with the unused columns of these options. Others may have read it."""
    unused = options.table.request.find_unneeded(get_column_names(table.frame))
    return replace(table, unused=unused)


def _encode_all(table: Table, options: RankOptions) -> Candidates:
    table = _reset_unused(table, options)
    features, ranks = encode_candidates(table, options.table, options.target, options.group)
    return Candidates(features, ranks, options)


def _encode_named(table: Table, options: RankOptions) -> Candidates | None:
    """Return the columns with a direction or a weight, or None if too few have a direction."""
    # A published total is recognised by the other columns, so all are encoded first. Their missing
    # values must not drop a row or stop the run.
    pairwise = replace(options, table=replace(options.table, missing="pairwise"))
    whole, ranks, _ = _encode_all(table, pairwise)
    directed = resolve_named_directions(whole, options.table.request).features
    if len(directed) < MIN_NAMED_COLUMNS:
        return None
    weighted = dict(whole.resolve_patterns(options.given_weights.items()))
    names = [whole.names[feature] for feature in sorted({*directed, *weighted})]

    options = replace(options, k="all")
    is_whole_table = names == whole.names and "text" not in whole.skipped.values()
    if is_whole_table and options.table.missing == "pairwise":
        return Candidates(whole, ranks, options)
    return _encode_only(names, whole, options)


def _encode_only(names: list[Name], whole: Features, options: RankOptions) -> Candidates:
    """Encode these features alone. Every other column keeps the role that it has in `whole`."""
    reasons = dict.fromkeys(whole.names, "undirected") | whole.skipped
    others = {name for name, reason in reasons.items() if reason not in _REASONS_TO_KEEP}
    table = replace(whole.table, unused=whole.table.unused | others.difference(names))
    # Among fewer columns, one of them must not be taken for the total of the rest.
    request = replace(options.table.request, weighted=names)
    features, ranks = encode_candidates(
        table, replace(options.table, request=request), options.target
    )
    skipped = {
        name: reasons[name] if reason == "excluded" else reason
        for name, reason in features.skipped.items()
    }
    return Candidates(replace(features, skipped=skipped), ranks, options)
