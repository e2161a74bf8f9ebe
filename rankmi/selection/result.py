"""What `select` returns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from rankmi.directions.orientation import Orientation, format_directions
from rankmi.io.frames import make_name_index
from rankmi.names import Name
from rankmi.results import PlottableResult, to_json_records

if TYPE_CHECKING:
    from rankmi.output.plots.canvas import Axes, Canvas


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Selection(PlottableResult):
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
    >>> import rankmi
    >>> rankmi.select("sample_data/simulated.csv", k=2).to_frame()["name"].tolist()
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
    _has_known_direction: pd.Series  # whether the direction is named or follows a guide
    _top_sign: int  # that of the attributes that run with the top one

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

    def _frame_in_pick_order(self) -> pd.DataFrame:
        """As `to_frame`, with the selected first, and each direction also `in_words`."""
        frame = self.to_frame()
        frame["in_words"] = format_directions(
            self.directions, self._has_known_direction, self._top_sign
        )
        chosen = self.scores.index.get_indexer(make_name_index(self.selected))
        return pd.concat([frame.iloc[chosen], frame[~frame["selected"]]])

    def _footnotes(self) -> list[str]:
        return [self.orientation.description]

    def _draw(self, sheet: "Canvas") -> "Axes":
        from rankmi.output.plots import figures

        return figures.plot_scores(self._frame_in_pick_order(), self.method, sheet)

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
