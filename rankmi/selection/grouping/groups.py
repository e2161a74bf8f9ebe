"""`groups`: the several things that a table measures."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Unpack

import numpy as np
import pandas as pd

from rankmi.core.agreement import Agreements
from rankmi.core.correlation import fits_with_rest, reliability
from rankmi.core.engine.runners import runner_for
from rankmi.core.percentiles import percentiles
from rankmi.core.ranked_data import Problem
from rankmi.directions.anchors import Directions, Kin, directions_of, outsiders_of
from rankmi.directions.named import Named, named_directions
from rankmi.directions.orientation import WORDS
from rankmi.errors import require_count, warn
from rankmi.features.prepare import Attributes
from rankmi.features.provenance import provenance_of
from rankmi.io.frames import TableLike, name_index
from rankmi.names import Name, counted, listed
from rankmi.options import describe
from rankmi.results import Plottable, plain_values, records
from rankmi.selection.grouping.partition import partition
from rankmi.selection.options import DirectedKeywords, DirectedOptions
from rankmi.selection.picker import Picker
from rankmi.selection.pipeline import GROUP_SUFFIX, attributes_of, by_centrality

if TYPE_CHECKING:
    from rankmi.output.plots.canvas import Axes, Sheet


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
    is_settled: pd.Series  # whether the direction is named or follows a guide
    to_fill: list[Name]  # the fewest whose direction would settle all

    def to_frame(self) -> pd.DataFrame:
        frame = self.attributes.reset_index(drop=True)
        frame.insert(0, "name", [str(name) for name in self.attributes.index])
        return frame

    def to_framework(self) -> pd.DataFrame:
        """The groups as a framework, to edit and then to give to `rank`.

        A direction is blank where nothing says which end comes first.
        """
        members = self.to_frame().drop(columns="fit")
        members["direction"] = members["direction"].map(WORDS).where(self.is_settled.to_numpy())
        members = members.dropna(subset="group")
        whole = pd.concat([members, pd.DataFrame({"name": list(self.groups)})], ignore_index=True)
        return whole.assign(weight=1)

    @property
    def on_blanks(self) -> list[str]:
        if not self.to_fill:
            return []
        return [
            f"In the framework, fill in the direction of {listed(self.to_fill, 20)}: higher or "
            "lower. The other blanks then follow."
        ]

    def draw(self, sheet: "Sheet") -> "Axes":
        from rankmi.output.plots import figures

        return figures.groups_figure(self.agreement, self.groups, sheet)

    def _fields(self) -> dict[str, Any]:
        alphas = plain_values(self.reliability.tolist())
        return {
            "groups": [
                {"name": name, "members": list(map(str, members)), "reliability": alpha}
                for (name, members), alpha in zip(self.groups.items(), alphas, strict=True)
            ],
            "attributes": records(self.to_frame()),
        }


@dataclass(frozen=True, kw_only=True)
class GroupsOptions(DirectedOptions):
    count: Annotated[int | None, "Look for this many groups, not for all that stand out."] = None


def groups(
    data: TableLike, count: int | None = None, **options: Unpack[DirectedKeywords]
) -> Grouping:
    """Find the groups of attributes that each measure one thing.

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
    wanted = GroupsOptions(count=count, **options)
    if count is not None:
        require_count("count", count, 1)
    runner = runner_for(wanted.n_jobs, wanted.client)
    attributes = attributes_of(data, wanted)
    agreements = Agreements(Problem.of(attributes, runner))
    grouping = grouping_of(
        attributes, agreements, named_directions(attributes, wanted), count, wanted
    )
    warn(grouping.warnings)
    return grouping


describe(groups, GroupsOptions)


@dataclass(frozen=True)
class _Group:
    name: str
    members: list[int]  # most central first
    directions: list[int]
    fits: list[float]
    reliability: float
    is_settled: list[bool]
    to_fill: list[Name]


def grouping_of(
    attributes: Attributes,
    agreements: Agreements,
    named: Named,
    count: int | None,
    options: DirectedOptions,
) -> Grouping:
    parts = partition(agreements, count)
    outsiders = outsiders_of(attributes, named)
    described = []
    for members in parts:
        kin = Kin(attributes, members, Picker(agreements.among(members)))
        described.append(_describe(directions_of(kin, named, outsiders, lambda: len(parts) == 1)))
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
    is_settled = [one for group in described for one in group.is_settled] + [False] * len(outside)
    table = pd.DataFrame(lines, index, ["group", "direction", "fit"], dtype=object)
    return Grouping(
        rows=len(attributes.rows),
        skipped=attributes.skipped,
        warnings=attributes.notes + _on_groups(described, agreements.problem, count),
        provenance=provenance_of(attributes.table, options),
        groups={g.name: [attributes.names[column] for column in g.members] for g in described},
        reliability=pd.Series({g.name: g.reliability for g in described}, dtype=float),
        attributes=table.astype({"direction": int, "fit": float}),
        agreement=pd.DataFrame(
            np.abs(agreements.matrix()[0][order][:, order]), index, index, copy=False
        ),
        is_settled=pd.Series(is_settled, index),
        to_fill=[name for group in described for name in group.to_fill],
    )


def _describe(found: Directions) -> _Group:
    kin = found.kin
    columns = kin.picker.problem.columns
    order = by_centrality(kin.picker, kin.names)
    signs = kin.picker.signs.signs
    if found.guide:
        signs = signs * np.sign(found.guide.says @ signs)
    else:  # the fewer members count as reversed, as in a questionnaire
        signs = signs * (np.sign(signs.sum()) or signs[order[0]])
    is_settled = found.directions != 0
    signs = np.where(is_settled, found.directions, signs)
    fits = signs * fits_with_rest(columns, signs)
    can_follow = kin.is_sure & ~kin.never_follows
    blanks = [place for place in order if not is_settled[place]]
    followers = [] if found.has_guides else [place for place in blanks if can_follow[place]][1:]
    return _Group(
        name=f"{kin.names[order[0]]}{GROUP_SUFFIX}",
        members=[kin.members[place] for place in order],
        directions=signs[order].tolist(),
        fits=fits[order].tolist(),
        reliability=reliability(np.array([signs[p] * percentiles(columns, p) for p in order])),
        is_settled=is_settled[order].tolist(),
        to_fill=[kin.names[place] for place in blanks if place not in followers],
    )


def _on_groups(described: list[_Group], problem: Problem, count: int | None) -> list[str]:
    notes = []
    if not described:
        notes.append("No attributes agree beyond chance, so there is no group.")
    elif count and len(described) < count:
        notes.append(
            f"The table holds only {counted(len(described), 'group')} beyond chance, not {count}."
        )
    if problem.is_original.sum() == 1:
        notes.append("All the attributes are copies of one another.")
    return notes
