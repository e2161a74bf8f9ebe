"""An index from a framework."""

import math
from dataclasses import replace

import numpy as np

from rankmi.attributes.clues import is_year_name
from rankmi.attributes.frames import TableLike, headers_of
from rankmi.attributes.known import levels_in, numbers_in
from rankmi.attributes.prepare import Attributes, Insisted, prepare
from rankmi.engine.runners import runner_for
from rankmi.errors import InputError
from rankmi.kernels.columns import Array
from rankmi.names import Name, named_exactly, quoted
from rankmi.ranking.composite import Composite, Origin, values_of
from rankmi.ranking.formula import Formula, scorer_of
from rankmi.ranking.frameworks.data import by_column, denominator_in, table_for
from rankmi.ranking.frameworks.directions import Settled, settle
from rankmi.ranking.frameworks.entries import Entry, entries_of
from rankmi.ranking.frameworks.sheet import FrameworkFault, Sheet, read_sheet
from rankmi.ranking.frameworks.tree import Tree, tree_of
from rankmi.ranking.indicator import Group, Indicator
from rankmi.ranking.options import IndexOptions
from rankmi.ranking.rules import Rules
from rankmi.selection.named import named_directions
from rankmi.selection.orientation import Orientation
from rankmi.tables.read import Table

_NO_NUMBERS = ("text", "label", "date")
_WHY_UNUSABLE = {
    "constant": "is the same in every row",
    "empty": "has no values",
    "sparse": "has no direction, and too few values to find one",
    "identifier": "holds the periods",
}


def composite_by_framework(data: TableLike, options: IndexOptions) -> tuple[Composite, Origin]:
    sheet = read_sheet(options.framework)
    try:
        return _composite(data, sheet, options)
    except FrameworkFault as fault:
        raise InputError(f"{fault} {sheet.on_unused_columns}".rstrip()) from None


def _composite(data: TableLike, sheet: Sheet, options: IndexOptions) -> tuple[Composite, Origin]:
    lines, remarks = entries_of(sheet)
    table = table_for(data, lines, sheet.name, options)
    headers = headers_of(table.frame)
    tree = tree_of(lines, headers, sheet.is_coinrs)
    left_out = options.left_out(headers)
    entries = {n: e for n, e in by_column(tree, headers).items() if n not in left_out}
    pers = {entry.per for entry in entries.values() if entry.per is not None}
    denominators = {name: denominator_in(table, name) for name in pers}
    attributes = _prepared(table, entries, denominators, options)
    values = values_of(replace(attributes, table=table), attributes.names)

    indicators, settled = _indicators(attributes, entries, tree, options)
    first = Orientation(indicators[0].name, indicators[0].direction, "named")
    formula = Formula(
        indicators=indicators,
        groups=_groups_above([entries[name] for name in attributes.names], tree),
        rules=Rules(**options.given_rules),
        orientation=next(iter(settled.assumptions), first),
        method="framework",
        label=attributes.label,
    )
    if not any(one.weight and _reaches_top(entries[one.name], tree) for one in indicators):
        raise InputError("Every weight in the framework is 0, so nothing is left to rank by.")
    composite = Composite.learnt(formula, attributes, values, denominators)

    lost = _on_unusable(attributes, entries, tree)
    doubts = lost + tree.notes + list(filter(None, [sheet.on_unused_columns])) + remarks
    notes = doubts + settled.notes + attributes.warnings + sheet.notes
    return composite, Origin.of(attributes, notes)


def _prepared(
    table: Table, entries: dict[Name, Entry], denominators: dict[Name, Array], options: IndexOptions
) -> Attributes:
    """The ratios, as attributes."""
    divided = table.frame.copy(deep=False)
    for name, entry in entries.items():
        if entry.per is not None:
            divided[name] = numbers_in(table.frame[name]) / denominators[entry.per]
    headers = headers_of(divided)
    years = [
        name for name in headers if is_year_name(name, headers) and divided[name].nunique() > 1
    ]
    unused = set(headers).difference(entries, years) | options.left_out(headers)

    directed = {name for name, entry in entries.items() if entry.direction}
    directed |= options.directed_among(headers)
    is_unscaled = options.scale == "none"
    least_levels = {name: 1 if is_unscaled else 2 for name in entries if name in directed}
    attributes = prepare(
        replace(table, frame=divided, unused=unused),
        replace(options, columns=list(entries)),
        insisted=Insisted(set(entries), least_levels),
    )
    for name, entry in entries.items():
        if attributes.skipped.get(name) in _NO_NUMBERS:
            raise entry.line.fault(f"{quoted(name)} is a column with no order: not numbers.")
    if not attributes.names:
        reasons = [f"{quoted(n)} {_WHY_UNUSABLE[attributes.skipped[n]]}" for n in entries]
        why = "; ".join(reasons[:6]) or "the options leave all out"
        raise FrameworkFault(f"No attribute of the framework can be used: {why}.")
    return attributes


def _indicators(
    attributes: Attributes, by_name: dict[Name, Entry], tree: Tree, options: IndexOptions
) -> tuple[list[Indicator], Settled]:
    entries = [by_name[name] for name in attributes.names]
    named = named_directions(attributes, options)
    for name in named.outside:
        if not named_exactly(options.set_aside(), [name]):
            raise InputError(f"{quoted(name)} is given a direction, but is no part of the index.")
    # A group of which less is better turns all within it, but an option has the last word.
    turns = np.array([math.prod(g.direction or 1 for g in tree.above(e)) for e in entries])
    given = np.array([entry.direction for entry in entries])
    for column, direction in named.directions.items():
        given[column] = direction * turns[column]
    runner = runner_for(options.n_jobs, options.client)
    settled = settle(attributes, given, [entry.group for entry in entries], named, runner)

    weights = dict(attributes.by_position(options.given_weights.items()))
    levels = levels_in(attributes.table.frame, attributes.names)
    kind = Rules(**options.given_rules).scale
    indicators = [
        Indicator(
            name=name,
            group=entry.group,
            weight=float(weights.get(column, entry.weight)),
            direction=int(settled.directions[column] * turns[column]),
            is_sure=bool(settled.is_sure[column]),
            per=entry.per,
            levels=levels.get(str(name)),
            kind=kind,
        )
        for column, (name, entry) in enumerate(zip(attributes.names, entries, strict=True))
    ]
    return indicators, settled


def _reaches_top(entry: Entry, tree: Tree) -> bool:
    return all(group.weight for group in tree.above(entry))


def _groups_above(entries: list[Entry], tree: Tree) -> list[Group]:
    in_use = {group.name for entry in entries for group in tree.above(entry)}
    return [
        Group(name=name, group=entry.group, weight=entry.weight)
        for name, entry in tree.groups.items()
        if name in in_use
    ]


def _on_unusable(attributes: Attributes, entries: dict[Name, Entry], tree: Tree) -> list[str]:
    if len(attributes.names) == len(entries):
        return []
    planned = [Indicator(name=n, group=e.group, weight=e.weight) for n, e in entries.items()]
    shares = scorer_of(planned, _groups_above(list(entries.values()), tree), Rules()).shares
    lost = []
    for name, share in zip(entries, shares, strict=False):
        if reason := attributes.skipped.get(name):
            held = f"{100 * share:.3g}% of the weight"
            lost.append(f"{quoted(name)} ({held}) {_WHY_UNUSABLE[reason]}")
    return [f"Left out of the index, so that the others weigh more: {'; '.join(lost)}."]
