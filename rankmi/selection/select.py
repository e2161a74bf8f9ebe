"""`select`: rank the attributes and keep k."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.engine.runners import Client
from rankmi.directions.anchors import Kin, by_target, directions_of, outsiders_of
from rankmi.directions.named import NamedDirections, resolve_named_directions
from rankmi.directions.orientation import Orientation
from rankmi.errors import emit_warnings
from rankmi.features.encode import Features
from rankmi.features.provenance import build_provenance
from rankmi.features.roles import Target
from rankmi.files import FilePath
from rankmi.io.frames import TableLike, make_name_index
from rankmi.io.options import Cell, Cells, Conditions, MissingRule
from rankmi.io.table import Table
from rankmi.messages import format_option
from rankmi.names import ColumnNames, Name, quote_list
from rankmi.options import collect_arguments
from rankmi.selection.choice import Rule, stability_of
from rankmi.selection.methods.robust import MAX_FEATURES_WITH_MATRIX
from rankmi.selection.options import K, MethodName, Seed, SelectOptions
from rankmi.selection.picker import Picker
from rankmi.selection.pipeline import attributes_of, leader_of, on_scores, picker_for
from rankmi.selection.result import Selection

_COPIES_SOUGHT = 100  # without all pairs at hand, for this many of the selected


def select(
    data: TableLike,
    k: K = 5,
    method: MethodName = "robust",
    target: Target = None,
    *,
    group: Name | None = None,
    quick: bool = False,
    stability: int | None = 0,
    max_correlation: float | None = None,
    higher_is_better: ColumnNames = (),
    lower_is_better: ColumnNames = (),
    id: Name | list[Name] = None,
    columns: ColumnNames = None,
    exclude: ColumnNames = (),
    time: Name | None = None,
    order: Mapping[Name, Sequence[Cell]] | None = None,
    missing: MissingRule = "pairwise",
    min_overlap: int | None = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
    client: Client | None = None,
    sep: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str = "utf-8",
    sheet: str | int | None = None,
    cells: str | None = None,
    header_row: int | None = None,
    no_header: bool = False,
    no_tidy: bool = False,
    na_values: Cells = (),
    where: Conditions | None = None,
    where_not: Conditions | None = None,
    drop_rows: Sequence[Cell] | FilePath | None = None,
    pivot: Name | None = None,
    values: ColumnNames = (),
    transpose: bool = False,
) -> Selection:
    """Rank the attributes of a table, and keep k.

    Parameters
    ----------
    data : DataFrame, array, sparse matrix, path, list of paths or open file
        The table, with a row for each sample and a column for each feature. pandas, polars and
        Arrow frames are accepted. Several files are stacked or joined.
    k : int, "auto", "all" or None, default=5
        The number of features to select. "auto" selects the strongest group of related features, or
        with a target every feature that is significantly related to it. "all" and None keep every
        feature.
    method : {"robust", "mean", "mrmr", "cover"}, default="robust"
        The selection method. "mean" scores a feature by its mean RMI with the others, as published.
        "robust" corrects that for chance, for few distinct values and for near-duplicates. "mrmr"
        adds a penalty for redundancy. "cover" picks features that together represent the whole
        table.
    target : str, int or array-like of shape (n_samples,), optional
        An ordered target, as a column's name or as one value for each row. Each feature is then
        scored against it rather than against the other features.
    group : str, optional
        Use only the group of related features that contains this one.
    quick : bool, default=False
        Compute exact scores only for the top k features, and estimate the rest. This saves time on
        tables with thousands of columns.
    stability : int, default=0
        Repeat the selection on this many random halves of the rows, and report how often each
        feature is selected.
    max_correlation : float, optional
        Pass over a feature whose absolute Spearman correlation with an earlier pick is above this
        limit.
    higher_is_better : str or list of str, optional
        The columns in which a higher value is better, by name or glob.
    lower_is_better : str or list of str, optional
        The columns in which a lower value is better, by name or glob.
    id : str or list of str, optional
        The column of row labels. Give a list if several files name it differently. By default it is
        detected.
    columns : str or list of str, optional
        Use only these columns, by name or glob.
    exclude : str or list of str, optional
        Leave out these columns, by name or glob.
    time : str, optional
        The column of periods, such as years. It is never a feature, and a ranking ranks the rows
        within each period.
    order : dict, optional
        The levels of text columns from low to high, by name or glob, as in ``{"q*": ["never",
        "often"]}``.
    missing : {"pairwise", "drop", "error"}, default="pairwise"
        What to do about missing values: compare each pair of features on the rows that both have,
        drop incomplete rows, or raise an error.
    min_overlap : int, optional
        The number of rows that two features must share to be compared. By default it is 10, or all
        the rows of a smaller table.
    random_state : int, RandomState or None, default=0
        The seed of all random samples.
    n_jobs : int, optional
        The number of threads. By default every core is used. The result does not depend on it.
    client : distributed.Client, optional
        A Dask client on which to compare the features. It is left open.
    sep : str, optional
        Files only. The separator: one character, "tab" or "space". By default it is detected.
    decimal : {".", ","}, optional
        Files only. The decimal mark. By default it is detected.
    encoding : str, default="utf-8"
        Files only. The text encoding, such as "cp1252". It is never guessed.
    sheet : str or int, optional
        Files only. The sheet of a workbook, by name or counted from 1.
    cells : str, optional
        Files only. Read only this range, such as "A3:F40" or "A3:F".
    header_row : int, optional
        Files only. The line that holds the column names, counted from 1.
    no_header : bool, default=False
        Files only. The file has no line of column names.
    no_tidy : bool, default=False
        Files only. Skip the checks for total rows and missing-value codes, and read the file as it
        is.
    na_values : str, float or list, optional
        Files only. More values to read as missing, such as -999.
    where : dict, optional
        Files only. Keep only the rows that meet these conditions, as in ``{"year": [2015, 2016],
        "cost <=": 900}``.
    where_not : dict, optional
        Files only. Leave out the rows that meet these conditions.
    drop_rows : list or path, optional
        Files only. Leave out the rows with these labels. A file lists one label on each line.
    pivot : str, optional
        Files only. For a table in long format, the column whose cells name the features.
    values : str or list of str, optional
        Files only. The column that holds the values for `pivot`. Of several, the last one with a
        value is used.
    transpose : bool, default=False
        Files only. The features are the file's rows, and the samples are its columns.

    Returns
    -------
    Selection

    Raises
    ------
    InputError
        If the table or an option cannot be used.

    Examples
    --------
    >>> select("sample_data/graded.csv", k=3, exclude="stars").selected
    ['on_time', 'defects', 'audit']
    """
    selection = select_features(data, SelectOptions.from_arguments(collect_arguments(locals())))
    emit_warnings(selection.warnings)
    return selection


def select_features(data: TableLike | Table, options: SelectOptions) -> Selection:
    """Raises no warning."""
    attributes, picker = picker_for(
        attributes_of(data, options.table, options.target), options, options.quick
    )
    named = resolve_named_directions(attributes, options.table.request)
    rule = _rule(attributes, options)
    choice = rule.applied(picker)
    chosen = choice.chosen
    signs, is_settled, turn, orientation = _directions(attributes, picker, named)
    names = attributes.names
    index = make_name_index([names[column] for column in picker.ranked])

    def series(values: Array, name: str) -> pd.Series:
        return pd.Series(values[picker.ranked], index, values.dtype, name)

    notes = on_scores(picker, chosen) + _on_groups(attributes, picker, chosen) + attributes.notes
    stability = None
    if options.stability:
        shares = stability_of(picker, rule, chosen, options.stability, options.seed)
        stability = series(shares, "stability")
    is_estimated = picker.scoring.is_estimated
    if is_estimated is None:
        is_estimated = np.zeros(len(names), bool)
    redundant_with = None
    if choice.stand_ins is not None:
        picks = np.fromiter([*names, None], object)[choice.stand_ins]
        redundant_with = series(picks, "redundant_with")
    is_tested = options.k == "auto" and picker.seeks_one_thing
    return Selection(
        rows=len(attributes.rows),
        skipped=attributes.skipped,
        warnings=notes,
        provenance=build_provenance(attributes.table, options.table),
        method=picker.name,
        selected=[names[column] for column in chosen],
        scores=series(picker.scoring.scores, "score"),
        directions=series(signs, "direction"),
        direction_sure=series(picker.signs.is_sure, "direction_sure"),
        missing=series(attributes.columns.n_rows - attributes.columns.n_valid, "missing"),
        p_values=series(picker.p_values, "p_value") if is_tested else None,
        stability=stability,
        estimated=series(is_estimated, "estimated") if options.quick else None,
        copies=_copies(names, picker, chosen) if picker.is_robust else None,
        picks=_picks(names, picker, chosen),
        redundant_with=redundant_with,
        orientation=orientation,
        _has_known_direction=series(is_settled, "is_settled"),
        _top_sign=turn,
    )


def _rule(attributes: Features, options: SelectOptions) -> Rule:
    if options.max_correlation is None:
        return Rule(options.k)
    by_name = np.argsort(np.argsort([str(name) for name in attributes.names]))
    return Rule(options.k, max_correlation=options.max_correlation, tie_order=by_name)


def _directions(
    attributes: Features, picker: Picker, named: NamedDirections
) -> tuple[Array, Array, int, Orientation]:
    """Each attribute's sign, whether that is settled, the turn that they got, and its cause."""
    signs = picker.signs.signs
    top = int(picker.ranked[0])
    if attributes.target:
        orientation = by_target(attributes, named)
        turn = orientation.direction
        is_settled = signs != 0
    else:
        whole = Kin(attributes, list(range(len(signs))), picker)
        outsiders = outsiders_of(attributes, named)
        found = directions_of(whole, named, outsiders, lambda: _has_one_group(picker))
        if found.guide:
            orientation = found.guide.orientation
            turn = int(np.sign(found.guide.says @ signs))
        else:
            turn = named.features.get(top, 1)
            orientation = Orientation(attributes.names[top], turn, "none")
        is_settled = (found.directions != 0) & _in_top_group(picker)
    signs = signs * turn
    signs[list(named.features)] = list(named.features.values())
    is_settled[list(named.features)] = True
    return signs, is_settled, turn, orientation


def _in_top_group(picker: Picker) -> Array:
    """Another group may run with the top one's, and yet be no part of what its guide speaks for."""
    groups = picker.groups if picker.is_robust and picker.problem.is_small else []
    others = [members for members in groups if picker.ranked[0] not in members]
    return ~np.isin(np.arange(len(picker.ranked)), sum(others, []))


def _has_one_group(picker: Picker) -> bool:
    return picker.problem.columns.n_features <= MAX_FEATURES_WITH_MATRIX and len(picker.groups) == 1


def _on_groups(attributes: Features, picker: Picker, chosen: list[int]) -> list[str]:
    """Only where a selection of some of the attributes itself spans several."""
    seeks_one_thing = picker.is_robust and picker.seeks_one_thing and not attributes.target
    if not seeks_one_thing or not picker.problem.is_small or len(chosen) == len(attributes.names):
        return []
    spanned = [members for members in picker.groups if set(members).intersection(chosen)]
    if len(spanned) < 2:
        return []
    leaders = [leader_of(members, attributes, picker) for members in spanned]
    return [
        f"The selected attributes measure {len(spanned)} different things, in the groups of "
        f"{quote_list(leaders)}. {format_option('group', leaders[0])} keeps to one."
    ]


def _picks(names: list[Name], picker: Picker, chosen: list[int]) -> pd.DataFrame | None:
    picks = picker.described(chosen)
    if picks is None:
        return None
    lines = [
        (names[pick.column], pick.covered, [names[column] for column in pick.stands_for])
        for pick in picks
    ]
    return pd.DataFrame(lines, columns=["name", "covered", "stands_for"])


def _copies(names: list[Name], picker: Picker, chosen: list[int]) -> dict[Name, list[Name]]:
    has_all_pairs = picker.agreements.has_matrix and len(names) <= MAX_FEATURES_WITH_MATRIX
    sought = range(len(names)) if has_all_pairs else chosen[:_COPIES_SOUGHT]
    may_have_copy = picker.scoring.may_have_near_duplicate
    partners: list[set[int]] = [set() for _ in names]
    for column in sought:
        if may_have_copy is None or may_have_copy[column]:
            for other in np.flatnonzero(picker.agreements.find_near_duplicates(column)).tolist():
                partners[column].add(other)
                partners[other].add(column)
    return {
        name: [names[other] for other in sorted(partners[column] - {column})]
        for column, name in enumerate(names)
    }
