"""An index from a framework."""

import math
from dataclasses import replace

import numpy as np

from rankmi.arrays import Array
from rankmi.core.engine.runners import runner_for
from rankmi.directions.named import named_directions
from rankmi.directions.orientation import Orientation
from rankmi.errors import InputError
from rankmi.features.known import levels_in, numbers_in
from rankmi.features.prepare import Attributes, prepare
from rankmi.io.frames import TableLike, headers_of
from rankmi.io.table import Table
from rankmi.names import Name, listed, named_exactly, quoted
from rankmi.ranking.frameworks.blanks import Settled, settle
from rankmi.ranking.frameworks.columns import by_column, denominator_in, table_for
from rankmi.ranking.frameworks.entries import Entry, entries_of
from rankmi.ranking.frameworks.goalposts import goalposts_of, percentiles_of
from rankmi.ranking.frameworks.sheet import FrameworkFault, Sheet, read_sheet
from rankmi.ranking.frameworks.tree import Tree, tree_of
from rankmi.ranking.options import RankOptions
from rankmi.ranking.scoring.composite import Composite, values_of
from rankmi.ranking.scoring.formula import Formula, scorer_of
from rankmi.ranking.scoring.index import Index, index_over
from rankmi.ranking.scoring.indicator import Group, Indicator, ratio
from rankmi.ranking.scoring.rules import Rules
from rankmi.ranking.scoring.shares import with_given
from rankmi.spelling import option

_WHY_UNUSABLE = {"empty": "has no values", "identifier": "holds the periods"}


def index_by_framework(data: TableLike, options: RankOptions) -> Index:
    sheet = read_sheet(options.framework)
    try:
        return _index(data, sheet, options)
    except FrameworkFault as fault:
        raise InputError(f"{fault} {sheet.on_unused_columns}".rstrip()) from None


def _index(data: TableLike, sheet: Sheet, options: RankOptions) -> Index:
    lines = entries_of(sheet)
    table = table_for(data, lines, sheet.name, options)
    headers = headers_of(table.frame)
    tree = tree_of(lines, headers, sheet.is_coinrs)
    left_out = options.table.request.find_excluded(headers)
    entries = {n: e for n, e in by_column(tree, headers).items() if n not in left_out}
    pers = {entry.per for entry in entries.values() if entry.per is not None}
    denominators = {name: denominator_in(table, name) for name in pers}
    attributes = _prepared(table, entries, denominators, options)
    values = values_of(replace(attributes, table=table), attributes.names)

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
    if not scorer_of(indicators, groups, Rules()).shares[: len(indicators)].any():
        raise InputError("Every weight in the framework is 0, so nothing is left to rank by.")
    composite = Composite.learnt(formula, attributes, values, denominators)

    notes = [
        *tree.notes,
        *filter(None, [sheet.on_unused_columns]),
        *settled.notes,
        *attributes.notes,
        *sheet.notes,
        *_on_treatments([entries[name] for name in attributes.names], composite),
    ]
    return index_over(attributes, composite, notes, options.table.request.time)


def _prepared(
    table: Table,
    entries: dict[Name, Entry],
    denominators: dict[Name, Array],
    options: RankOptions,
) -> Attributes:
    """The ratios, as attributes."""
    if not entries:
        raise InputError("The options leave out every attribute of the framework.")
    divided = table.frame.copy(deep=False)
    for name, entry in entries.items():
        if entry.per is not None:
            divided[name] = ratio(numbers_in(table.frame[name]), denominators[entry.per])
    table = replace(table, frame=divided, unused=set(headers_of(divided)) - set(entries))
    request = replace(options.table.request, columns=list(entries))
    attributes = prepare(table, replace(options.table, request=request), insisted=set(entries))
    if unusable := [name for name in entries if name in attributes.skipped]:
        name = unusable[0]
        why = _WHY_UNUSABLE.get(attributes.skipped[name], "is a column with no order: not numbers")
        raise entries[name].line.fault(
            f"{quoted(name)} {why}. To do without it, use {option('exclude', name)}."
        )
    return attributes


def _indicators(
    attributes: Attributes, by_name: dict[Name, Entry], tree: Tree, options: RankOptions
) -> tuple[list[Indicator], Settled]:
    entries = [by_name[name] for name in attributes.names]
    named = named_directions(attributes, options.table.request)
    for name in named.outside:
        if not named_exactly(options.table.request.auxiliary, [name]):
            raise InputError(f"{quoted(name)} is given a direction, but is no part of the index.")
    # A group of which less is better turns all within it, but an option has the last word.
    turns = np.array([math.prod(g.direction or 1 for g in tree.above(e)) for e in entries])
    given = np.array([entry.direction for entry in entries])
    for column, direction in named.directions.items():
        given[column] = direction * turns[column]
    goalposts = {}
    for column, entry in enumerate(entries):
        if entry.worst or entry.best:
            by_option = named.directions.get(column, 0) * turns[column]
            ratios = attributes.values(attributes.names[column])
            goalposts[column], given[column] = goalposts_of(entry, ratios, by_option)
    runner = runner_for(options.table.n_jobs, options.table.client)
    settled = settle(attributes, given, [entry.group for entry in entries], runner)

    levels = levels_in(attributes.table.frame, attributes.names)
    kind = options.rules.scale
    if kind in ("zscore", "none") and 0 < len(goalposts) < len(entries):
        free = [name for column, name in enumerate(attributes.names) if column not in goalposts]
        raise InputError(
            f"Goalposts give standings from 0 to 1, which {option('scale', kind)} would not give "
            f"{listed(free)}. Give them goalposts too, or use {option('scale', 'minmax')}."
        )
    indicators = [
        Indicator(
            name=name,
            group=entry.group,
            weight=entry.weight,
            direction=int(settled.directions[column] * turns[column]),
            is_sure=bool(settled.is_sure[column]),
            per=entry.per,
            levels=levels.get(str(name)),
            title=entry.title,
            unit=entry.unit,
            goalposts=goalposts.get(column),
            goalpost_percentiles=percentiles_of(entry, int(given[column]) or 1),
            transform=entry.transform,
            kind="minmax" if column in goalposts else kind,
        )
        for column, (name, entry) in enumerate(zip(attributes.names, entries, strict=True))
    ]
    return indicators, settled


def _reweighed(
    indicators: list[Indicator],
    groups: list[Group],
    attributes: Attributes,
    options: RankOptions,
) -> tuple[list[Indicator], list[Group]]:
    """With the weights that an option gives, to an attribute or to a group."""
    nodes: list[Indicator | Group] = [*indicators, *groups]
    node_of = {group.name: node for node, group in enumerate(groups, len(indicators))}
    given = {}
    of_attributes = []
    for name, weight in options.given_weights.items():
        is_attribute = name in attributes.names and name not in node_of
        if not is_attribute and (matches := named_exactly([name], list(node_of))):
            given[node_of[str(matches[0])]] = weight
        else:
            of_attributes.append((name, weight))
    given |= attributes.by_position(of_attributes)
    weights = np.array([node.weight for node in nodes])
    for group in {nodes[node].group for node in given}:
        siblings = [node for node, one in enumerate(nodes) if one.group == group]
        own = {place: given[node] for place, node in enumerate(siblings) if node in given}
        weights[siblings] = with_given(weights[siblings], own)
    return (
        [replace(one, weight=float(weights[node])) for node, one in enumerate(indicators)],
        [replace(one, weight=float(weights[node_of[one.name]])) for one in groups],
    )


def _groups_above(entries: list[Entry], tree: Tree) -> list[Group]:
    in_use = {group.name for entry in entries for group in tree.above(entry)}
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


def _on_treatments(entries: list[Entry], composite: Composite) -> list[str]:
    fields = ["worst", "best", "transform"]
    used = [field for field in fields if any(getattr(entry, field) for entry in entries)]
    if any(group.aggregate for group in composite.formula.groups):
        used.append("aggregate")
    if not used:
        return []
    return [" ".join([f"Scored by the framework's {listed(used)}.", *composite.on_clipping()])]
