"""`select`: rank the attributes and keep k."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rankmi.attributes.frames import TableLike, name_index
from rankmi.attributes.options import MissingRule
from rankmi.attributes.provenance import provenance_of
from rankmi.attributes.roles import Target
from rankmi.engine.runners import Client
from rankmi.errors import warn
from rankmi.kernels.columns import Array
from rankmi.keywords import describe
from rankmi.names import ColumnNames, Name
from rankmi.results import Plottable, records
from rankmi.selection.halves import Half, on_halves
from rankmi.selection.options import DEFAULT_K, K, Method, SelectionOptions
from rankmi.selection.orientation import Orientation
from rankmi.selection.pipeline import Decision, decide_by, picker_for
from rankmi.selection.quick import offer_of_quick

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
        1 where higher is better, -1 where lower is, and 0 if unknown.
    direction_sure : Series
        Whether the attribute agrees with the others well enough for that to be trusted.
    orientation : Orientation
        The `name` and `direction` of the column that turned the whole, if that was `assumed`,
        and the `reason`: "named", "target", "rank", "word" or "guess".
    missing : Series
        The number of gaps.
    p_values, stability : Series or None
        With k="auto", and with `stability`.
    estimated : Series or None
        With `quick`: whether the score is an estimate.
    copies : dict or None
        Each attribute's copies, under every method but "mean".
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
    orientation: Orientation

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
        return pd.DataFrame(
            {key: list(value) for key, value in columns.items() if value is not None}
        )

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
    k: K = DEFAULT_K,
    method: Method = "mean",
    target: Target = None,
    *,
    quick: bool = False,
    stability: int | None = 0,
    group: Name | None = None,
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
        scores. For "mean" and "cover".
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
    >>> table = pd.DataFrame({"a": [1, 2, 3, 4, 5], "b": [2, 5, 1, 4, 3], "c": [9, 7, 8, 3, 1]})
    >>> select(table, k=2).selected
    ['c', 'a']
    """
    selection = select_with(data, SelectionOptions.of(locals()), tell=warn)
    warn(selection.warnings)
    return selection


describe(select)


def select_with(
    data: TableLike, options: SelectionOptions, tell: Callable[[list[str]], object]
) -> Selection:
    """Raises no warning. `tell` is given what is worth knowing before the work starts."""
    attributes, picker = picker_for(data, options)
    tell(offer_of_quick(picker, options.k))
    decision = decide_by(attributes, picker, options)
    draws = options.stability or 0
    halves = on_halves(decision, draws if has_a_cut(decision) else 0)
    return selection_of(decision, halves, wants_stability=draws > 0)


def has_a_cut(decision: Decision) -> bool:
    """If all attributes or none are kept, every half-sample does the same."""
    return 0 < len(decision.chosen) < len(decision.attributes.names)


def selection_of(decision: Decision, halves: list[Half], wants_stability: bool) -> Selection:
    attributes = decision.attributes
    picker = decision.picker
    ranked = picker.ranked
    index = name_index([attributes.names[column] for column in ranked])

    def series(values: Array, name: str) -> pd.Series:
        return pd.Series(values[ranked], index, name=name)

    is_estimated = picker.scoring.is_estimated
    if is_estimated is None:
        is_estimated = np.zeros(len(index), bool)
    notes = list(decision.all_notes)
    stability = np.full(len(index), np.nan)
    if wants_stability and has_a_cut(decision):
        picks = np.concatenate([half.chosen for half in halves])
        stability = np.bincount(picks, minlength=len(index)) / len(halves)
    elif wants_stability:
        notes.append("There is no stability to show when all attributes, or none, are kept.")
    return Selection(
        rows=len(attributes.rows),
        skipped=attributes.skipped,
        warnings=notes,
        provenance=provenance_of(attributes.table, decision.options),
        method=picker.name,
        selected=[attributes.names[column] for column in decision.chosen],
        scores=series(picker.scoring.scores, "score"),
        directions=series(decision.directions.signs, "direction"),
        direction_sure=series(decision.directions.is_sure, "direction_sure"),
        missing=series(attributes.columns.rows - attributes.columns.filled, "missing"),
        p_values=None if decision.p_values is None else series(decision.p_values, "p_value"),
        stability=series(stability, "stability") if wants_stability else None,
        estimated=series(is_estimated, "estimated") if picker.quick else None,
        copies=_copies(decision) if picker.is_robust else None,
        picks=_picks(decision),
        orientation=decision.directions.orientation,
    )


def _picks(decision: Decision) -> pd.DataFrame | None:
    picks = decision.picker.picks(decision.chosen)
    if picks is None:
        return None
    names = decision.attributes.names
    lines = [
        (names[pick.column], pick.covered, [names[column] for column in pick.stands_for])
        for pick in picks
    ]
    return pd.DataFrame(lines, columns=["name", "covered", "stands_for"])


def _copies(decision: Decision) -> dict[Name, list[Name]]:
    names = decision.attributes.names
    has_all_pairs = decision.picker.robust.votes is not None
    sought = range(len(names)) if has_all_pairs else decision.chosen[:_COPIES_SOUGHT]
    partners: list[set[int]] = [set() for _ in names]
    for column in sought:
        for other in np.flatnonzero(decision.picker.robust.copies_of(column)).tolist():
            partners[column].add(other)
            partners[other].add(column)
    return {
        name: [names[other] for other in sorted(partners[column] - {column})]
        for column, name in enumerate(names)
    }
