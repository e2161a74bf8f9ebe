"""From a table and options to its attributes, and the method that will pick among them."""

from dataclasses import replace
from typing import Any

import numpy as np

from rankmi.core.agreement import Agreements
from rankmi.core.engine.runners import make_runner
from rankmi.core.ranked_data import RankedData
from rankmi.core.ties import find_tie_groups
from rankmi.errors import InputError
from rankmi.features.encode import Features, encode_features
from rankmi.features.leakage import skip_leakage_columns
from rankmi.features.roles import Target
from rankmi.io.frames import TableLike
from rankmi.io.options import TableOptions
from rankmi.io.table import Table
from rankmi.messages import format_option
from rankmi.names import Name, find_exact_matches, quote_list, quote_text
from rankmi.selection.options import MethodName
from rankmi.selection.other_methods import METHODS
from rankmi.selection.picker import Picker, Quick

GROUP_SUFFIX = " group"


def attributes_of(
    data: TableLike | Table, options: TableOptions, target: Target = None
) -> Features:
    attributes = encode_features(data, options, target)
    if not options.request.skip_identifiers:
        return attributes
    return skip_leakage_columns(
        attributes, set(find_exact_matches(options.request.forced, attributes.names))
    )


def picker_for(attributes: Features, options: Any, quick: bool = False) -> tuple[Features, Picker]:
    """With `group`, the attributes come back narrowed to it."""
    problem = attributes.to_ranked_data(make_runner(options.table.n_jobs, options.table.client))
    if options.group is not None:
        attributes = attributes.keep_features(_group_of(options.group, attributes, problem))
        problem = replace(problem, columns=attributes.columns)
    leave = (
        Quick(
            int(options.k) if isinstance(options.k, int | np.integer) else len(attributes.names),
            options.seed,
        )
        if quick
        else None
    )
    method = method_for(options.method, problem)
    return attributes, method(Agreements(problem), leave, is_one_group=options.group is not None)


def method_for(name: MethodName, problem: RankedData) -> type[Picker]:
    if problem.target and not METHODS[name].seeks_one_thing:
        raise InputError(
            "The cover method stands in for the whole table, so it takes no target. For a few "
            f"distinct attributes that predict one, use {format_option('method', 'mrmr')}."
        )
    return METHODS[name]


def _group_of(wanted: Name, attributes: Features, problem: RankedData) -> list[int]:
    if isinstance(wanted, str) and wanted not in attributes.headers:
        wanted = wanted.removesuffix(GROUP_SUFFIX)
    column = attributes.find_index(wanted)
    picker = Picker(Agreements(replace(problem, target=None)))
    for members in picker.groups:
        if column in members:
            return members
    leaders = [leader_of(members, attributes, picker) for members in picker.groups]
    others = (
        f"The groups are those of {quote_list(leaders)}." if leaders else "This table has none."
    )
    raise InputError(f"{quote_text(attributes.names[column])} belongs to no group. {others}")


def by_centrality(picker: Picker, names: list[Name]) -> list[int]:
    """Equal scores go by name, so that the order of the columns does not name a group."""
    levels = find_tie_groups(picker.scoring.scores.round(6))
    return sorted(range(len(names)), key=lambda place: (levels[place], str(names[place])))


def leader_of(members: list[int], attributes: Features, picker: Picker) -> Name:
    names = [attributes.names[column] for column in members]
    return names[by_centrality(picker.within(members), names)[0]]


def on_scores(picker: Picker, chosen: list[int]) -> list[str]:
    """Where the scores fell back on something else, or nothing is kept."""
    partner = "the target" if picker.problem.target else "the others"
    if not chosen:
        return [f"Nothing is selected: no attribute agrees with {partner} beyond chance."]
    if picker.is_robust and not np.any(picker.scoring.scores):
        return [f"No attribute agrees with {partner} beyond chance, so every score is 0."]
    if picker.scoring.only_duplicates_agree:
        return ["Only copies of one another agree beyond chance, so their agreement is the score."]
    return []
