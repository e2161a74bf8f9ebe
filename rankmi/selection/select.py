"""`select`: rank the attributes and keep k."""

from dataclasses import dataclass
from numbers import Real
from typing import Annotated, Unpack

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.directions.anchors import Kin, by_target, directions_of, outsiders_of
from rankmi.directions.named import Named, named_directions
from rankmi.directions.orientation import Orientation
from rankmi.errors import InputError, must_be, require_count, warn
from rankmi.features.prepare import Attributes
from rankmi.features.provenance import provenance_of
from rankmi.features.roles import Target
from rankmi.io.frames import TableLike, name_index
from rankmi.io.table import Table
from rankmi.names import Name, listed
from rankmi.options import describe
from rankmi.selection.choice import K, Rule, stability_of
from rankmi.selection.methods.robust import MOST_HELD
from rankmi.selection.options import (
    DirectedKeywords,
    Method,
    SelectionKeywords,
    SelectionOptions,
)
from rankmi.selection.picker import Picker
from rankmi.selection.pipeline import attributes_of, leader_of, on_scores, picker_for
from rankmi.selection.result import Selection
from rankmi.spelling import option

_COPIES_SOUGHT = 100  # without all pairs at hand, for this many of the selected


@dataclass(frozen=True, kw_only=True)
class SelectOptions(SelectionOptions):
    k: Annotated[
        K, 'How many attributes to keep: a number, "auto" for a group, or None for all.'
    ] = 5
    quick: Annotated[bool, "On a wide table, score only the best k exactly."] = False
    stability: Annotated[int | None, "Repeat the selection on this many half-samples."] = 0
    max_correlation: Annotated[
        float | None,
        "Pass over an attribute whose Spearman correlation with a pick is beyond this.",
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_count("stability", self.stability or 0, 0)
        limit = self.max_correlation
        if limit is not None and not (isinstance(limit, Real) and 0 < limit <= 1):
            raise must_be("max_correlation", "above 0 and at most 1", limit)
        needing_all = {
            option("method", "mrmr"): self.method == "mrmr",
            option("k", "auto"): self.k == "auto",
            option("max_correlation"): limit is not None,
        }
        if self.quick and any(needing_all.values()):
            raise InputError(
                f"{option('quick', True)} scores only the best few exactly, and "
                f"{max(needing_all, key=needing_all.__getitem__)} needs more. Leave out one."
            )


class SelectKeywords(SelectionKeywords, DirectedKeywords, total=False):
    quick: bool
    stability: int | None
    max_correlation: float | None


def select(
    data: TableLike,
    k: K = 5,
    method: Method = "robust",
    target: Target = None,
    **options: Unpack[SelectKeywords],
) -> Selection:
    """Rank the attributes of a table, and keep k.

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
    selection = select_with(data, SelectOptions(k=k, method=method, target=target, **options))
    warn(selection.warnings)
    return selection


describe(select, SelectOptions)


def select_with(data: TableLike | Table, options: SelectOptions) -> Selection:
    """Raises no warning."""
    attributes, picker = picker_for(
        attributes_of(data, options, options.target), options, options.quick
    )
    named = named_directions(attributes, options)
    rule = _rule(attributes, options)
    choice = rule.applied(picker)
    chosen = choice.chosen
    signs, is_settled, turn, orientation = _directions(attributes, picker, named)
    names = attributes.names
    index = name_index([names[column] for column in picker.ranked])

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
        provenance=provenance_of(attributes.table, options),
        method=picker.name,
        selected=[names[column] for column in chosen],
        scores=series(picker.scoring.scores, "score"),
        directions=series(signs, "direction"),
        direction_sure=series(picker.signs.is_sure, "direction_sure"),
        missing=series(attributes.columns.rows - attributes.columns.filled, "missing"),
        p_values=series(picker.p_values, "p_value") if is_tested else None,
        stability=stability,
        estimated=series(is_estimated, "estimated") if options.quick else None,
        copies=_copies(names, picker, chosen) if picker.is_robust else None,
        picks=_picks(names, picker, chosen),
        redundant_with=redundant_with,
        orientation=orientation,
        is_settled=series(is_settled, "is_settled"),
        top_sign=turn,
    )


def _rule(attributes: Attributes, options: SelectOptions) -> Rule:
    if options.max_correlation is None:
        return Rule(options.k)
    by_name = np.argsort(np.argsort([str(name) for name in attributes.names]))
    return Rule(options.k, max_correlation=options.max_correlation, tie_order=by_name)


def _directions(
    attributes: Attributes, picker: Picker, named: Named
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
            turn = named.directions.get(top, 1)
            orientation = Orientation(attributes.names[top], turn, "none")
        is_settled = (found.directions != 0) & _in_top_group(picker)
    signs = signs * turn
    signs[list(named.directions)] = list(named.directions.values())
    is_settled[list(named.directions)] = True
    return signs, is_settled, turn, orientation


def _in_top_group(picker: Picker) -> Array:
    """Another group may run with the top one's, and yet be no part of what its guide speaks for."""
    groups = picker.groups if picker.is_robust and picker.problem.is_small else []
    others = [members for members in groups if picker.ranked[0] not in members]
    return ~np.isin(np.arange(len(picker.ranked)), sum(others, []))


def _has_one_group(picker: Picker) -> bool:
    return picker.problem.columns.width <= MOST_HELD and len(picker.groups) == 1


def _on_groups(attributes: Attributes, picker: Picker, chosen: list[int]) -> list[str]:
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
        f"{listed(leaders)}. {option('group', leaders[0])} keeps to one."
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
    has_all_pairs = picker.agreements.is_held and len(names) <= MOST_HELD
    sought = range(len(names)) if has_all_pairs else chosen[:_COPIES_SOUGHT]
    may_have_copy = picker.scoring.may_have_copy
    partners: list[set[int]] = [set() for _ in names]
    for column in sought:
        if may_have_copy is None or may_have_copy[column]:
            for other in np.flatnonzero(picker.agreements.copies_of(column)).tolist():
                partners[column].add(other)
                partners[other].add(column)
    return {
        name: [names[other] for other in sorted(partners[column] - {column})]
        for column, name in enumerate(names)
    }
