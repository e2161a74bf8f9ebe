"""An index from a framework."""

import math
from dataclasses import replace

import numpy as np

from rankmi.arrays import Array
from rankmi.core.engine.runners import make_runner
from rankmi.directions.named import resolve_named_directions
from rankmi.directions.orientation import Orientation
from rankmi.errors import InputError
from rankmi.features.encode import Features, encode_features
from rankmi.features.saved_columns import get_ordered_levels, require_numbers
from rankmi.io.frames import TableLike, get_column_names
from rankmi.io.table import Table
from rankmi.messages import format_option
from rankmi.names import Name, find_exact_matches, quote_list, quote_text
from rankmi.ranking.frameworks.blank_directions import ResolvedDirections, resolve_blank_directions
from rankmi.ranking.frameworks.columns import (
    load_framework_columns,
    match_entries_to_columns,
    read_denominator,
)
from rankmi.ranking.frameworks.entries import FrameworkEntry, parse_entries
from rankmi.ranking.frameworks.goalposts import find_goalpost_percentiles, resolve_goalposts
from rankmi.ranking.frameworks.sheet import FrameworkError, FrameworkSheet, read_framework_sheet
from rankmi.ranking.frameworks.tree import FrameworkTree, build_framework_tree
from rankmi.ranking.options import RankOptions
from rankmi.ranking.scoring.formula import Formula, build_scorer
from rankmi.ranking.scoring.indicator import Group, Indicator, compute_ratios
from rankmi.ranking.scoring.indicator_data import IndicatorData, collect_values
from rankmi.ranking.scoring.rules import ScoringRules
from rankmi.ranking.scoring.scored_index import ScoredIndex, build_scored_index
from rankmi.ranking.scoring.user_weights import apply_user_weights

_WHY_UNUSABLE = {"empty": "has no values", "identifier": "holds the periods"}


def build_index_from_framework(data: TableLike, options: RankOptions) -> ScoredIndex:
    sheet = read_framework_sheet(options.framework)
    try:
        return _index(data, sheet, options)
    except FrameworkError as fault:
        raise InputError(f"{fault} {sheet.unused_columns_note}".rstrip()) from None


def _index(data: TableLike, sheet: FrameworkSheet, options: RankOptions) -> ScoredIndex:
    lines = parse_entries(sheet)
    table = load_framework_columns(data, lines, sheet.name, options)
    headers = get_column_names(table.frame)
    tree = build_framework_tree(lines, headers, sheet.is_coinr_format)
    left_out = options.table.request.find_excluded(headers)
    entries = {
        n: e for n, e in match_entries_to_columns(tree, headers).items() if n not in left_out
    }
    pers = {entry.per for entry in entries.values() if entry.per is not None}
    denominators = {name: read_denominator(table, name) for name in pers}
    attributes = _prepared(table, entries, denominators, options)
    values = collect_values(replace(attributes, table=table), attributes.names)

    indicators, settled = _indicators(attributes, entries, tree, options)
    first = Orientation(indicators[0].name, indicators[0].direction, "named")
    groups = _groups_above([entries[name] for name in attributes.names], tree)
    indicators, groups = _reweighed(indicators, groups, attributes, options)
    formula = Formula(
        indicators=indicators,
        groups=groups,
        rules=options.rules,
        orientation=first,
        method="framework",
        label=attributes.label,
    )
    if not build_scorer(indicators, groups, ScoringRules()).shares[: len(indicators)].any():
        raise InputError("Every weight in the framework is 0, so nothing is left to rank by.")
    composite = IndicatorData.fit(formula, attributes, values, denominators)

    notes = [
        *tree.notes,
        *filter(None, [sheet.unused_columns_note]),
        *settled.notes,
        *attributes.notes,
        *sheet.notes,
        *_on_treatments([entries[name] for name in attributes.names], composite),
    ]
    return build_scored_index(attributes, composite, notes, options.table.request.time)


def _prepared(
    table: Table,
    entries: dict[Name, FrameworkEntry],
    denominators: dict[Name, Array],
    options: RankOptions,
) -> Features:
    """The ratios, as attributes."""
    if not entries:
        raise InputError("The options leave out every attribute of the framework.")
    divided = table.frame.copy(deep=False)
    for name, entry in entries.items():
        if entry.per is not None:
            divided[name] = compute_ratios(
                require_numbers(table.frame[name]), denominators[entry.per]
            )
    table = replace(table, frame=divided, unused=set(get_column_names(divided)) - set(entries))
    request = replace(options.table.request, columns=list(entries))
    attributes = encode_features(
        table, replace(options.table, request=request), insisted=set(entries)
    )
    if unusable := [name for name in entries if name in attributes.skipped]:
        name = unusable[0]
        why = _WHY_UNUSABLE.get(attributes.skipped[name], "is a column with no order: not numbers")
        raise entries[name].line.make_error(
            f"{quote_text(name)} {why}. To do without it, use {format_option('exclude', name)}."
        )
    return attributes


def _indicators(
    attributes: Features,
    by_name: dict[Name, FrameworkEntry],
    tree: FrameworkTree,
    options: RankOptions,
) -> tuple[list[Indicator], ResolvedDirections]:
    entries = [by_name[name] for name in attributes.names]
    named = resolve_named_directions(attributes, options.table.request)
    for name in named.auxiliary:
        if not find_exact_matches(options.table.request.auxiliary, [name]):
            raise InputError(
                f"{quote_text(name)} is given a direction, but is no part of the index."
            )
    # A group of which less is better turns all within it, but an option has the last word.
    turns = np.array([math.prod(g.direction or 1 for g in tree.find_ancestors(e)) for e in entries])
    given = np.array([entry.direction for entry in entries])
    for column, direction in named.features.items():
        given[column] = direction * turns[column]
    goalposts = {}
    for column, entry in enumerate(entries):
        if entry.worst or entry.best:
            by_option = named.features.get(column, 0) * turns[column]
            ratios = attributes.get_values(attributes.names[column])
            goalposts[column], given[column] = resolve_goalposts(entry, ratios, by_option)
    runner = make_runner(options.table.n_jobs, options.table.client)
    settled = resolve_blank_directions(
        attributes, given, [entry.group for entry in entries], runner
    )

    levels = get_ordered_levels(attributes.table.frame, attributes.names)
    kind = options.rules.scale
    if kind in ("zscore", "none") and 0 < len(goalposts) < len(entries):
        free = [name for column, name in enumerate(attributes.names) if column not in goalposts]
        raise InputError(
            f"Goalposts give standings from 0 to 1, which {format_option('scale', kind)} would not give "
            f"{quote_list(free)}. Give them goalposts too, or use {format_option('scale', 'minmax')}."
        )
    indicators = [
        Indicator(
            name=name,
            group=entry.group,
            weight=entry.weight,
            direction=int(settled.directions[column] * turns[column]),
            is_direction_sure=bool(settled.is_sure[column]),
            per=entry.per,
            levels=levels.get(str(name)),
            title=entry.title,
            unit=entry.unit,
            goalposts=goalposts.get(column),
            goalpost_percentiles=find_goalpost_percentiles(entry, int(given[column]) or 1),
            transform=entry.transform,
            scale_kind="minmax" if column in goalposts else kind,
        )
        for column, (name, entry) in enumerate(zip(attributes.names, entries, strict=True))
    ]
    return indicators, settled


def _reweighed(
    indicators: list[Indicator],
    groups: list[Group],
    attributes: Features,
    options: RankOptions,
) -> tuple[list[Indicator], list[Group]]:
    """With the weights that an option gives, to an attribute or to a group."""
    nodes: list[Indicator | Group] = [*indicators, *groups]
    node_of = {group.name: node for node, group in enumerate(groups, len(indicators))}
    given = {}
    of_attributes = []
    for name, weight in options.given_weights.items():
        is_attribute = name in attributes.names and name not in node_of
        if not is_attribute and (matches := find_exact_matches([name], list(node_of))):
            given[node_of[str(matches[0])]] = weight
        else:
            of_attributes.append((name, weight))
    given |= attributes.resolve_patterns(of_attributes)
    weights = np.array([node.weight for node in nodes])
    for group in {nodes[node].group for node in given}:
        siblings = [node for node, one in enumerate(nodes) if one.group == group]
        own = {place: given[node] for place, node in enumerate(siblings) if node in given}
        weights[siblings] = apply_user_weights(weights[siblings], own)
    return (
        [replace(one, weight=float(weights[node])) for node, one in enumerate(indicators)],
        [replace(one, weight=float(weights[node_of[one.name]])) for one in groups],
    )


def _groups_above(entries: list[FrameworkEntry], tree: FrameworkTree) -> list[Group]:
    in_use = {group.name for entry in entries for group in tree.find_ancestors(entry)}
    return [
        Group(
            name=name,
            group=entry.group,
            weight=entry.weight,
            title=entry.title,
            unit=entry.unit,
            aggregate=entry.aggregate,
            is_turned=entry.direction < 0,
        )
        for name, entry in tree.groups.items()
        if name in in_use
    ]


def _on_treatments(entries: list[FrameworkEntry], composite: IndicatorData) -> list[str]:
    fields = ["worst", "best", "transform"]
    used = [field for field in fields if any(getattr(entry, field) for entry in entries)]
    if any(group.aggregate for group in composite.formula.groups):
        used.append("aggregate")
    if not used:
        return []
    return [
        " ".join([f"Scored by the framework's {quote_list(used)}.", *composite.describe_clipping()])
    ]
