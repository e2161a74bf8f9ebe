"""`select`: rank the attributes and keep k."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.attributes.frames import TableLike, name_index
from rankmi.attributes.prepare import Attributes
from rankmi.attributes.provenance import provenance_of
from rankmi.attributes.roles import Target
from rankmi.attributes.table_options import MissingRule
from rankmi.engine.runners import Client
from rankmi.errors import warn
from rankmi.keywords import describe
from rankmi.measures.robust import MOST_HELD
from rankmi.names import ColumnNames, Name, listed
from rankmi.results import Plottable, records
from rankmi.selection.choice import K, Rule, stability_of
from rankmi.selection.choice_options import Method, SelectionOptions
from rankmi.selection.directions import Kin, by_target, directions_of, outsiders_of
from rankmi.selection.named import Named, named_directions
from rankmi.selection.orientation import Orientation
from rankmi.selection.picker import Picker
from rankmi.selection.pipeline import attributes_of, leader_of, on_scores, picker_for
from rankmi.spelling import option
from rankmi.tables.read import Table

_COPIES_SOUGHT = 100  # without all pairs at hand, for this many of the selected


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Selection(Plottable):
    """What `select` returns. Each Series is indexed by attribute, best first.

    Attributes
    ----------
    selected : list
        The names kept, in order of choice; `k` is their number.
    method : str
    scores : Series
    directions : Series
        1 where higher comes first, -1 where lower does, and 0 if unknown. Where nothing says
        which end comes first, 1 is with the top attribute and -1 against it.
    direction_sure : Series
        Whether the attribute agrees with the others well enough for that to be trusted.
    orientation : Orientation
        The `name` and `direction` of the column that turned the whole, if that was `assumed`,
        and the `reason`: "named", "target", "rank", "word" or "none".
    missing : Series
        The number of gaps.
    p_values, stability : Series or None
        With k="auto", and with `stability`.
    estimated : Series or None
        With `quick`: whether the score is an estimate.
    copies : dict or None
        Each attribute's copies, under every method but "mean".
    redundant_with : Series or None
        With `max_correlation`: the pick that the attribute is too close to, or None.
    picks : DataFrame or None
        Under "cover", in order of choice: `name`, the share of the table `covered` so far, and the
        attributes that it `stands_for`.
    rows, skipped, warnings
        The rows that took part, the reason for each other column, and the notes.

    Examples
    --------
    >>> select("sample_data/simulated.csv", k=2).to_frame()["name"].tolist()
    ['a2', 'a4', 'a1', 'a3', 'a5']
    """

    method: str
    selected: list[Name]  # in order of choice
    scores: pd.Series
    directions: pd.Series
    direction_sure: pd.Series
    missing: pd.Series
    p_values: pd.Series | None
    stability: pd.Series | None
    estimated: pd.Series | None
    copies: dict[Name, list[Name]] | None
    picks: pd.DataFrame | None
    redundant_with: pd.Series | None
    orientation: Orientation
    is_settled: pd.Series  # whether the direction is named or follows a guide
    top_sign: int  # that of the attributes that run with the top one

    @property
    def k(self) -> int:
        return len(self.selected)

    @property
    def copy_sets(self) -> list[list[Name]]:
        """The copies as disjoint sets, each best first."""
        copies = self.copies or {}
        place = {name: position for position, name in enumerate(self.scores.index.tolist())}
        sets = []
        seen: set[Name] = set()
        for name in place:
            if name in seen or not copies.get(name):
                continue
            members = {name}
            waiting = [name]
            while waiting:
                linked = set(copies[waiting.pop()]) - members
                members |= linked
                waiting += linked
            seen |= members
            sets.append(sorted(members, key=place.__getitem__))
        return sets

    def to_frame(self) -> pd.DataFrame:
        names = list(self.scores.index)
        chosen = set(self.selected)
        copies = None if self.copies is None else [list(map(str, self.copies[n])) for n in names]
        columns = {
            "name": [str(name) for name in names],
            "rank": range(1, len(names) + 1),
            "score": self.scores,
            "direction": self.directions,
            "selected": [name in chosen for name in names],
            "missing": self.missing,
            "p_value": self.p_values,
            "stability": self.stability,
            "copies": copies,
            "direction_sure": self.direction_sure,
            "estimated": self.estimated,
        }
        frame = pd.DataFrame(
            {key: list(value) for key, value in columns.items() if value is not None}
        )
        if self.redundant_with is not None:
            picks = [None if pick is None else str(pick) for pick in self.redundant_with]
            frame["redundant_with"] = pd.Series(picks, dtype=object)
        return frame

    def footnotes(self) -> list[str]:
        return [self.orientation.sentence]

    def _fields(self) -> dict[str, Any]:
        fields = {
            "method": self.method,
            "k": self.k,
            "selected": [str(name) for name in self.selected],
            "orientation": self.orientation.to_dict(),
            "attributes": records(self.to_frame()),
        }
        if self.picks is not None:
            fields["picks"] = [
                {"name": str(name), "covered": covered, "stands_for": list(map(str, others))}
                for name, covered, others in self.picks.itertuples(index=False)
            ]
        return fields


def select(
    data: TableLike,
    k: K = 5,
    method: Method = "robust",
    target: Target = None,
    *,
    quick: bool = False,
    stability: int | None = 0,
    group: Name | None = None,
    higher_is_better: ColumnNames = (),
    lower_is_better: ColumnNames = (),
    max_correlation: float | None = None,
    id: Name | None = None,
    columns: ColumnNames = None,
    exclude: ColumnNames = (),
    time: Name | None = None,
    missing: MissingRule = "pairwise",
    min_overlap: int | None = None,
    n_jobs: int | None = None,
    random_state: int = 0,
    client: Client | None = None,
) -> Selection:
    """Rank the attributes of a table, and keep k.

    Parameters
    ----------
    stability : int
        Repeat the selection on this many half-samples, to show how sure it is.
    quick : bool
        On a wide table, compare only the pairs that the best k need, and estimate the other
        scores.
    max_correlation : float, optional
        Pass over an attribute whose Spearman correlation with an earlier pick is beyond this.
    Those that it shares with other functions are listed by `help`.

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
    selection = select_with(data, SelectionOptions.of(locals()))
    warn(selection.warnings)
    return selection


describe(select)


def select_with(data: TableLike | Table, options: SelectionOptions) -> Selection:
    """Raises no warning."""
    attributes, picker = picker_for(attributes_of(data, options), options)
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


def _rule(attributes: Attributes, options: SelectionOptions) -> Rule:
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
