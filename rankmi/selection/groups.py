"""`groups`: the several things that a table measures."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rankmi.attributes.frames import TableLike, name_index
from rankmi.attributes.options import MissingRule
from rankmi.attributes.percentiles import percentiles
from rankmi.attributes.prepare import Attributes, prepare
from rankmi.attributes.provenance import provenance_of
from rankmi.engine.runners import Client, runner_for
from rankmi.errors import require_count, warn
from rankmi.keywords import describe
from rankmi.measures.agreement import Agreements
from rankmi.measures.fit import fits_with_rest, reliability
from rankmi.measures.partition import partition
from rankmi.measures.problem import Problem
from rankmi.names import ColumnNames, Name, counted, listed
from rankmi.results import Plottable, plain_values, records
from rankmi.selection.directions import find_directions
from rankmi.selection.membership import by_centrality, group_name, picker_within
from rankmi.selection.named import Named, named_directions
from rankmi.selection.options import SelectionOptions
from rankmi.selection.orientation import WORDS
from rankmi.spelling import option


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Grouping(Plottable):
    """What `groups` returns.

    Attributes
    ----------
    groups : dict
        Each group's members, most central first. A group is named after that member.
    reliability : Series
        Each group's standardised Cronbach's alpha.
    attributes : DataFrame
        By attribute: its `group`, its `direction` within it, and its `fit`, which is its Spearman
        correlation with the rest of the group. One that belongs nowhere has None, 0 and NaN.
    agreement : DataFrame
        Of every pair, from 0 to 1, in the order of `attributes`.
    rows, skipped, warnings
        The rows that took part, the reason for each other column, and the notes.

    Examples
    --------
    >>> groups("sample_data/countries.csv").attributes.loc["area", "group"]
    'population group'
    """

    groups: dict[str, list[Name]]
    reliability: pd.Series
    attributes: pd.DataFrame
    agreement: pd.DataFrame

    def to_frame(self) -> pd.DataFrame:
        frame = self.attributes.reset_index(drop=True)
        frame.insert(0, "name", [str(name) for name in self.attributes.index])
        return frame

    def to_framework(self) -> pd.DataFrame:
        """The groups as a framework, to edit and then to give to `rank`."""
        members = self.to_frame().dropna(subset="group")
        members = members.assign(direction=members["direction"].map(WORDS)).drop(columns="fit")
        whole = pd.concat([members, pd.DataFrame({"name": list(self.groups)})], ignore_index=True)
        return whole.assign(weight=1)

    def _fields(self) -> dict[str, Any]:
        alphas = plain_values(self.reliability.tolist())
        return {
            "groups": [
                {"name": name, "members": list(map(str, members)), "reliability": alpha}
                for (name, members), alpha in zip(self.groups.items(), alphas, strict=True)
            ],
            "attributes": records(self.to_frame()),
        }


def groups(
    data: TableLike,
    count: int | None = None,
    *,
    higher_is_better: ColumnNames = (),
    lower_is_better: ColumnNames = (),
    anchor: Name | None = None,
    id: Name | None = None,
    columns: ColumnNames = None,
    exclude: ColumnNames = (),
    time: Name | None = None,
    missing: MissingRule = "pairwise",
    min_overlap: int | None = None,
    n_jobs: int | None = None,
    client: Client | None = None,
) -> Grouping:
    """Find the groups of attributes that each measure one thing.

    Parameters
    ----------
    count : int, optional
        Look for this many groups. By default, for as many as stand out from noise.
    Those that it shares with other functions are listed by `help`.

    Returns
    -------
    Grouping

    Raises
    ------
    InputError
        If the table or an option cannot be used.

    Examples
    --------
    >>> sorted(groups("sample_data/countries.csv").groups["population group"])
    ['area', 'internet_users', 'population']
    """
    options = SelectionOptions.of(locals())
    if count is not None:
        require_count("count", count, 1)
    runner = runner_for(n_jobs, client)
    attributes = prepare(data, options)
    named = named_directions(attributes, options)
    agreements = Agreements.of(Problem.of(attributes, runner))
    grouping = grouping_of(attributes, agreements, named, count, options)
    warn(grouping.warnings)
    return grouping


describe(groups)


@dataclass(frozen=True)
class _Group:
    name: str
    members: list[int]  # most central first
    directions: list[int]
    fits: list[float]
    reliability: float
    is_assumed: bool
    notes: list[str]


def grouping_of(
    attributes: Attributes,
    agreements: Agreements,
    named: Named,
    count: int | None,
    options: SelectionOptions,
) -> Grouping:
    described = [_describe(attributes, agreements, m, named) for m in partition(agreements, count)]
    described.sort(key=lambda group: (-len(group.members), group.name))
    grouped = [column for group in described for column in group.members]
    outside = sorted(set(range(len(attributes.names))) - set(grouped))
    order = grouped + outside
    index = name_index([attributes.names[column] for column in order])
    lines: list[tuple[str | None, int, float]] = [
        (group.name, direction, fit)
        for group in described
        for direction, fit in zip(group.directions, group.fits, strict=True)
    ]
    lines += [(None, 0, np.nan)] * len(outside)
    table = pd.DataFrame(lines, index, ["group", "direction", "fit"], dtype=object)
    return Grouping(
        rows=len(attributes.rows),
        skipped=attributes.skipped,
        warnings=attributes.all_notes + _on_groups(described, agreements.problem, count),
        provenance=provenance_of(attributes.table, options),
        groups={g.name: [attributes.names[column] for column in g.members] for g in described},
        reliability=pd.Series({g.name: g.reliability for g in described}, dtype=float),
        attributes=table.astype({"direction": int, "fit": float}),
        agreement=pd.DataFrame(
            np.abs(agreements.signed[order][:, order]), index, index, copy=False
        ),
    )


def _describe(
    attributes: Attributes, agreements: Agreements, members: list[int], named: Named
) -> _Group:
    group = attributes.only(members)
    picker = picker_within(agreements, members)
    place = {column: position for position, column in enumerate(members)}
    given = {place[column]: sign for column, sign in named.directions.items() if column in place}
    anchor = None if named.anchor is None else place.get(named.anchor)
    order = by_centrality(picker, group.names)
    signs = picker.scoring.signs

    # With nothing to go by, the fewer members count as reversed, as in a questionnaire.
    signs = signs * (np.sign(signs.sum()) or signs[order[0]])
    directions = find_directions(group, picker, Named(given, anchor, named.outside))
    if directions.orientation.reason != "guess":
        signs = directions.signs
    signs[list(given)] = list(given.values())

    fits = signs * fits_with_rest(group.columns, signs)
    return _Group(
        name=group_name(group.names[order[0]]),
        members=[members[position] for position in order],
        directions=signs[order].tolist(),
        fits=fits[order].tolist(),
        reliability=reliability(
            np.array([signs[p] * percentiles(group.columns, p) for p in order])
        ),
        is_assumed=directions.orientation.assumed,
        notes=directions.notes,
    )


def _on_groups(described: list[_Group], problem: Problem, count: int | None) -> list[str]:
    notes = [note for group in described for note in group.notes]
    if not described:
        notes.append("No attributes agree beyond chance, so there is no group.")
    elif count and len(described) < count:
        notes.append(
            f"The table holds only {counted(len(described), 'group')} beyond chance, not {count}."
        )
    if problem.is_original.sum() == 1:
        notes.append("All the attributes are copies of one another.")
    if assumed := [group.name for group in described if group.is_assumed]:
        notes.append(
            f"Which end is good was assumed for {listed(assumed)}. Name a member of each with "
            f"{option('higher_is_better')} or {option('lower_is_better')}."
        )
    return notes
