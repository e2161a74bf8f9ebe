"""The result of `select`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from rankmi.directions.orientation import Orientation, format_directions
from rankmi.io.frames import make_name_index
from rankmi.names import Name, quote_text
from rankmi.results import PlottableResult, to_json_records

if TYPE_CHECKING:
    from rankmi.output.plots.canvas import Axes, Canvas


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Selection(PlottableResult):
    """The features that `select` chose, with the score and direction of every feature.

    Each Series is indexed by feature name, with the highest score first.

    Attributes
    ----------
    selected : list
        The names of the chosen features, in pick order.
    k : int
        The number of chosen features.
    method : str
        The selection method.
    scores : Series
        How well each feature agrees with the target, or else with the other features.
    directions : Series
        1 if higher is better, -1 if lower is, and 0 if that is unknown. If no direction is known,
        1 means that the feature rises with the top feature, and -1 that it falls. With a target of
        two classes, 1 means that it is higher in the smaller class. With more, all are 0.
    direction_sure : Series
        Whether the feature agrees with the others well enough for its direction to be trusted.
    orientation : Orientation
        The `name` and `direction` of the column that orients the others, the `reason` for that
        direction, and whether it was `assumed` rather than named. For a class target, `classes`
        lists the classes as text, the largest first.
    missing : Series
        The number of missing values.
    p_values : Series or None
        With ``k="auto"``, the p-value of Spearman's test against the target or the chosen group.
        For a class target, it is that of the Kruskal-Wallis test.
    stability : Series or None
        With `stability`, the share of subsamples in which the feature is selected.
    estimated : Series or None
        With `quick`, whether the score is only an estimate.
    copies : dict or None
        Each feature's near-duplicates. The "mean" method does not look for them. With a target, or
        with over 1,000 features, only those of the picks are sought.
    copy_sets : list of list
        The near-duplicates as disjoint sets.
    redundant_with : Series or None
        With `max_correlation`, the pick that the feature is too close to, or None.
    picks : DataFrame or None
        For the "cover" method, one row for each pick: its `name`, the share of the target's
        variance (or else the table's) that is `covered` so far, and the features it `stands_for`.
    rows : int
        The number of rows that were used.
    skipped : dict
        The reason why each other column was not a feature.
    warnings : list of str
        The notes about the data.
    provenance : dict
        The version, options and files that gave this result.

    See Also
    --------
    select : Make a selection.

    Examples
    --------
    >>> import rankmi
    >>> table = {"a": [1, 2, 3, 5, 4], "b": [2, 5, 1, 4, 3], "y": [1, 2, 3, 4, 5]}
    >>> rankmi.select(table, k=1, target="y").to_frame()[["name", "selected"]]
      name  selected
    0    a      True
    1    b     False
    """

    method: str
    selected: list[Name]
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
    _has_known_direction: pd.Series  # whether the direction is named or follows an anchor
    _top_sign: int  # the sign of the features that rise with the top one
    _has_target: bool

    @property
    def k(self) -> int:
        """The number of chosen features."""
        return len(self.selected)

    @property
    def copy_sets(self) -> list[list[Name]]:
        """The near-duplicates as disjoint sets, each with its highest score first."""
        copies = self.copies or {}
        positions = {name: position for position, name in enumerate(self.scores.index.tolist())}
        sets = []
        seen: set[Name] = set()
        for name in positions:
            if name in seen or not copies.get(name):
                continue
            members = {name}
            waiting = [name]
            while waiting:
                linked = set(copies[waiting.pop()]) - members
                members |= linked
                waiting += linked
            seen |= members
            sets.append(sorted(members, key=positions.__getitem__))
        return sets

    def to_frame(self) -> pd.DataFrame:
        """Return the table that `--format csv` writes.

        Returns
        -------
        DataFrame
            One row for each feature, with the highest score first.
        """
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

    def _frame_in_pick_order(self) -> pd.DataFrame:
        """Return `to_frame` with the picks first, and each direction also `in_words`."""
        frame = self.to_frame()
        frame["in_words"] = format_directions(
            self.directions, self._has_known_direction, self._top_sign
        )
        if len(self.orientation.classes) > 2:  # A "?" for every feature would say nothing.
            frame["in_words"] = frame["in_words"].replace("?", "")
        chosen = self.scores.index.get_indexer(make_name_index(self.selected))
        return pd.concat([frame.iloc[chosen], frame[~frame["selected"]]])

    def _footnotes(self) -> list[str]:
        return [self.orientation.description]

    def _draw(self, canvas: "Canvas") -> "Axes":
        from rankmi.output.plots import figures

        is_relative_to_target = (
            self.orientation.reason == "none" and self.orientation.name not in self.scores.index
        )
        reference = "the target" if is_relative_to_target else "the top feature"
        if self.orientation.classes:
            reference = f"class {quote_text(self.orientation.classes[-1])}"
        return figures.plot_scores(self._frame_in_pick_order(), self.method, reference, canvas)

    def _fields(self) -> dict[str, Any]:
        fields = {
            "method": self.method,
            "k": self.k,
            "selected": [str(name) for name in self.selected],
            "orientation": self.orientation.to_dict(),
            "attributes": to_json_records(self.to_frame()),
        }
        if self.picks is not None:
            fields["picks"] = [
                {"name": str(name), "covered": covered, "stands_for": list(map(str, others))}
                for name, covered, others in self.picks.itertuples(index=False)
            ]
        return fields
