"""Build a scored index from a table of data and a framework."""

from collections import defaultdict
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
from rankmi.messages import format_option, is_command_line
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
from rankmi.ranking.frameworks.unit_checks import check_units
from rankmi.ranking.frameworks.unused_columns import (
    check_no_ignored_instruction,
    check_no_misnamed_column,
)
from rankmi.ranking.options import RankOptions
from rankmi.ranking.scoring.formula import Formula, build_scorer
from rankmi.ranking.scoring.indicator import Group, Indicator, compute_ratios
from rankmi.ranking.scoring.indicator_data import IndicatorData, collect_values
from rankmi.ranking.scoring.rules import ScaleKind, ScoringRules
from rankmi.ranking.scoring.scored_index import ScoredIndex, build_scored_index
from rankmi.ranking.scoring.user_weights import apply_user_weights

# How an error describes a column that cannot be an indicator, by the reason that it was skipped.
_SKIP_DESCRIPTIONS = {"empty": "has no values", "identifier": "holds the periods"}
_DEFAULT_SKIP_DESCRIPTION = "holds values that are not numbers and have no known order"


def build_index_from_framework(data: TableLike, options: RankOptions) -> ScoredIndex:
    """Score the rows of a table by `options.framework`, and return the scored index."""
    sheet = read_framework_sheet(options.framework)
    try:
        return _build_index(data, sheet, options)
    except FrameworkError as error:
        # An ignored column is a likely cause of such an error, so the message lists them.
        raise InputError(f"{error} {sheet.unused_columns_note}".rstrip()) from None


def _build_index(data: TableLike, sheet: FrameworkSheet, options: RankOptions) -> ScoredIndex:
    # Match the framework to the columns of the data.
    check_no_misnamed_column(sheet)
    all_entries = parse_entries(sheet)
    table = load_framework_columns(data, all_entries, sheet.name, options)
    column_names = get_column_names(table.frame)
    tree = build_framework_tree(all_entries, column_names)
    excluded = options.table.request.find_excluded(column_names)
    entries_by_column = {
        name: entry
        for name, entry in match_entries_to_columns(tree, column_names).items()
        if name not in excluded
    }

    # Directions are inferred from the ratios, but scoring takes the values before division.
    denominator_names = {entry.per for entry in entries_by_column.values() if entry.per is not None}
    denominators = {name: read_denominator(table, name) for name in denominator_names}
    features = _encode_ratios(table, entries_by_column, denominators, options)
    raw_values = collect_values(replace(features, table=table), features.names)
    entries = [entries_by_column[name] for name in features.names]

    # Stop at whatever the framework leaves open to two readings, unless an option settles it.
    directed = {features.names[position] for position in _find_option_directions(features, options)}
    check_no_ignored_instruction(sheet, entries_by_column, directed)
    if sheet.is_coinr_format:
        tree = _drop_coinr_group_directions(tree, entries_by_column, directed)

    # Build the formula, and fit its scales to the data.
    indicators, resolved_directions = _build_indicators(features, entries, tree, options)
    groups = _build_groups(entries, tree)
    indicators, groups = _apply_weight_option(indicators, groups, features, options)
    _check_some_weight(indicators, groups)
    formula = Formula(
        indicators=indicators,
        groups=groups,
        rules=options.rules,
        orientation=Orientation(indicators[0].name, indicators[0].direction, "named"),
        method="framework",
        label=features.label,
    )
    indicator_data = IndicatorData.fit(formula, features, raw_values, denominators)
    check_units(indicator_data, options.table.request.keep)

    notes = [
        *tree.notes,
        *([sheet.unused_columns_note] if sheet.unused_columns_note else []),
        *resolved_directions.notes,
        *features.notes,
        *sheet.notes,
        *_describe_treatments(entries, indicator_data),
    ]
    return build_scored_index(features, indicator_data, notes, options.table.request.time)


def _encode_ratios(
    table: Table,
    entries_by_column: dict[Name, FrameworkEntry],
    denominators: dict[Name, Array],
    options: RankOptions,
) -> Features:
    """Divide each indicator by its denominator, if it has one, and encode the results as ranks."""
    names = list(entries_by_column)
    if not names:
        raise InputError("The options leave out every indicator of the framework.")
    frame = table.frame.copy(deep=False)
    for name, entry in entries_by_column.items():
        if entry.per is not None:
            numerators = require_numbers(table.frame[name])
            frame[name] = compute_ratios(numerators, denominators[entry.per])

    ratio_table = replace(table, frame=frame, unused=set(get_column_names(frame)) - set(names))
    request = replace(options.table.request, columns=names)
    table_options = replace(options.table, request=request)
    features = encode_features(ratio_table, table_options, forced=set(names))
    for name, entry in entries_by_column.items():
        if name in features.skipped:
            problem = _SKIP_DESCRIPTIONS.get(features.skipped[name], _DEFAULT_SKIP_DESCRIPTION)
            raise entry.line.make_error(
                f"the column {quote_text(name)} {problem}. To leave it out, use "
                f"{format_option('exclude', name)}."
            )
    return features


def _build_indicators(
    features: Features, entries: list[FrameworkEntry], tree: FrameworkTree, options: RankOptions
) -> tuple[list[Indicator], ResolvedDirections]:
    """Return an indicator for each entry, and how their directions were resolved.

    `entries` are in the order of `features.names`.
    """
    option_directions = _find_option_directions(features, options)
    # A group in which lower is better reverses everything within it. Until the indicators are
    # built, each direction is relative to its group, and so excludes these reversals.
    group_signs = np.array([tree.compute_group_sign(entry) for entry in entries])
    stated_directions = np.array([entry.direction for entry in entries])
    goalposts = {}
    for position, entry in enumerate(entries):
        # An option gives the final direction, so this product cancels the later reversal.
        option_direction = option_directions.get(position, 0) * group_signs[position]
        if position in option_directions:
            stated_directions[position] = option_direction
        if entry.worst or entry.best:
            ratios = features.get_values(features.names[position])
            goalposts[position], implied = resolve_goalposts(entry, ratios, option_direction)
            stated_directions[position] = implied

    runner = make_runner(options.table.n_jobs, options.table.client)
    group_names = [entry.group for entry in entries]
    resolved = resolve_blank_directions(
        features, stated_directions, group_names, group_signs, runner
    )

    levels = get_ordered_levels(features.table.frame, features.names)
    scale_kind = options.rules.scale
    _check_scale_suits_goalposts(scale_kind, features.names, goalposts)
    indicators = [
        Indicator(
            name=name,
            group=entry.group,
            weight=entry.weight,
            direction=int(resolved.directions[position] * group_signs[position]),
            is_direction_sure=bool(resolved.is_sure[position]),
            per=entry.per,
            levels=levels.get(str(name)),
            title=entry.title,
            unit=entry.unit,
            goalposts=goalposts.get(position),
            goalpost_percentiles=find_goalpost_percentiles(
                entry, int(stated_directions[position]) or 1
            ),
            transform=entry.transform,
            scale_kind="minmax" if position in goalposts else scale_kind,
        )
        for position, (name, entry) in enumerate(zip(features.names, entries, strict=True))
    ]
    return indicators, resolved


def _find_option_directions(features: Features, options: RankOptions) -> dict[int, int]:
    """Return the directions that the options give, by the position of the indicator."""
    request = options.table.request
    named = resolve_named_directions(features, request)
    for name in named.auxiliary:
        if not find_exact_matches(request.auxiliary, [name]):
            raise InputError(
                f"{quote_text(name)} is given a direction, but is not part of the index. Add it to "
                "the framework, or leave its direction out."
            )
    return named.features


def _drop_coinr_group_directions(
    tree: FrameworkTree, entries: dict[Name, FrameworkEntry], directed: set[Name]
) -> FrameworkTree:
    """Return the tree with no reversed group, or raise an error if a reversal would matter.

    COINr ignores the direction of a group, so a -1 there may or may not be meant to reverse it.
    `directed` holds the indicators whose final direction an option gives.
    """
    affected = {
        name: entry
        for name, entry in entries.items()
        if name not in directed and tree.compute_group_sign(entry) < 0
    }
    if affected:
        first = next(iter(affected.values()))
        group = next(group for group in tree.find_ancestors(first) if group.direction < 0)
        problem = (
            f"the group {quote_text(group.name)} has the direction -1, which COINr ignores. Write "
            "1 for the group, and give each of its indicators its final direction."
        )
        # An option cannot reverse goalposts, and a blank direction leaves nothing to reverse.
        if all(entry.direction and not (entry.worst or entry.best) for entry in affected.values()):
            problem += (
                f" Or, to reverse the indicators, add {_format_directions(affected, -1)}. To rank "
                f"as COINr does, add {_format_directions(affected, 1)}."
            )
        raise group.line.make_error(problem)
    groups = {name: replace(group, direction=0) for name, group in tree.groups.items()}
    return replace(tree, groups=groups)


def _format_directions(entries: dict[Name, FrameworkEntry], sign: int) -> str:
    """Return the options that give these indicators their stated directions, times `sign`."""
    names_by_keyword = defaultdict(list)
    for name, entry in entries.items():
        is_higher = entry.direction * sign > 0
        names_by_keyword["higher_is_better" if is_higher else "lower_is_better"].append(name)
    separator = " " if is_command_line() else ", "
    return separator.join(format_option(*item) for item in names_by_keyword.items())


def _check_scale_suits_goalposts(
    scale_kind: ScaleKind, names: list[Name], goalposts: dict[int, tuple[float, float]]
) -> None:
    """Raise an error if values from 0 to 1 would be averaged with values on an unbounded scale."""
    if scale_kind in ("zscore", "none") and 0 < len(goalposts) < len(names):
        unbounded = [name for position, name in enumerate(names) if position not in goalposts]
        raise InputError(
            "Goalposts normalise values to between 0 and 1, but "
            f"{format_option('scale', scale_kind)} would not do so for {quote_list(unbounded)}. "
            f"Give every indicator goalposts, or use {format_option('scale', 'minmax')}."
        )


def _build_groups(entries: list[FrameworkEntry], tree: FrameworkTree) -> list[Group]:
    """Return the groups that contain any of these indicators, each after the groups within it."""
    used_names = {group.name for entry in entries for group in tree.find_ancestors(entry)}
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
        if name in used_names
    ]


def _apply_weight_option(
    indicators: list[Indicator], groups: list[Group], features: Features, options: RankOptions
) -> tuple[list[Indicator], list[Group]]:
    """Return the indicators and the groups, with any weights that the `weight` option gives."""
    # A node is an index into this list.
    members: list[Indicator | Group] = [*indicators, *groups]
    group_nodes = {group.name: node for node, group in enumerate(groups, len(indicators))}
    user_weights = {}
    indicator_patterns = []
    for name, weight in options.given_weights.items():
        is_indicator = name in features.names and name not in group_nodes
        if not is_indicator and (matches := find_exact_matches([name], list(group_nodes))):
            user_weights[group_nodes[str(matches[0])]] = weight
        else:
            indicator_patterns.append((name, weight))
    user_weights |= features.resolve_patterns(indicator_patterns)

    # Weights are relative within a group, so each affected group is reweighted by itself.
    weights = np.array([member.weight for member in members])
    for parent in {members[node].group for node in user_weights}:
        siblings = [node for node, member in enumerate(members) if member.group == parent]
        sibling_weights = {
            position: user_weights[node]
            for position, node in enumerate(siblings)
            if node in user_weights
        }
        weights[siblings] = apply_user_weights(weights[siblings], sibling_weights)

    indicators = [
        replace(indicator, weight=float(weights[node])) for node, indicator in enumerate(indicators)
    ]
    groups = [replace(group, weight=float(weights[group_nodes[group.name]])) for group in groups]
    return indicators, groups


def _check_some_weight(indicators: list[Indicator], groups: list[Group]) -> None:
    """Raise an error if no indicator has a share of the total weight."""
    # The shares do not depend on the rules, and the real rules may need fills that are not fitted.
    shares = build_scorer(indicators, groups, ScoringRules()).shares
    if not shares[: len(indicators)].any():
        raise InputError("Every weight in the framework is 0, so nothing is left to rank by.")


def _describe_treatments(entries: list[FrameworkEntry], indicator_data: IndicatorData) -> list[str]:
    """Return a note on the goalposts, transforms and aggregates in use, if there are any."""
    used_fields = [
        field
        for field in ("worst", "best", "transform")
        if any(getattr(entry, field) for entry in entries)
    ]
    if any(group.aggregate for group in indicator_data.formula.groups):
        used_fields.append("aggregate")
    if not used_fields:
        return []
    summary = f"The scores use these columns of the framework: {quote_list(used_fields)}."
    return [" ".join([summary, *indicator_data.describe_clipping()])]
