"""What an explanation holds, and its sentences."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from rankmi.names import format_count
from rankmi.ranking.scoring.indicator import Group, Indicator, get_title
from rankmi.results import Result, to_json_records, to_json_values

_MOST_NAMED = 3


@dataclass(frozen=True)
class RankedRow:
    """Where a row stands."""

    row: int
    id: str | None
    period: Any
    rank: int | None
    score: float | None

    @property
    def name(self) -> str:
        return f"row {self.row}" if self.id is None else self.id


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Explanation(Result):
    """What `Ranking.explain` returns.

    Attributes
    ----------
    id, rank, score
        The row's own; `place` holds them with its position and period.
    attributes : DataFrame
        `name`, `value`, `standing` (scaled and turned), `weight` in this row, `contribution`,
        `to_gain_a_place` and whether that is `out_of_reach`, any denominator `per`, and the `ratio`
        to it. With `versus` or `since`, also `versus_value` and the `difference` that it makes.
    strong, weak, gaps : list of str
        The attributes that most lift the row above average, that hold it back, and that it lacks.
    groups : dict
        Its score in each group of a framework.
    beaten_by, beats : list of str
        The rows that no weights could put behind it, and those that none could put ahead.
    rank_low, rank_high, basis_rank : int or None
        Its interval; and under a basis, where it would have stood among that one's rows.
    versus : Place or None
    places : dict or None
        With `since`, the places gained by its `own` change, by the `others`', and by `entries`.

    Examples
    --------
    >>> import rankmi
    >>> ranking = rankmi.rank("sample_data/countries.csv", lower_is_better="birth_rate")
    >>> ranking.explain("monaco").gaps
    ['maternal_mortality_rate']
    """

    _ranked_row: RankedRow
    attributes: pd.DataFrame
    strong: list[str]
    weak: list[str]
    gaps: list[str]
    groups: dict[str, float]
    beaten_by: list[str]
    beats: list[str]
    rank_low: int | None
    rank_high: int | None
    basis_rank: int | None
    versus: RankedRow | None
    places: dict[str, int | None] | None
    _has_intervals: bool
    _rounded_gain_values: dict[str, float]  # by attribute: `to_gain_a_place`, for display
    _indicators: dict[str, Indicator]
    _group_nodes: dict[str, Group]
    _denominators: dict[str, list[float]]  # by attribute: the row's own, and the other row's

    @property
    def id(self) -> str | None:
        return self._ranked_row.id

    @property
    def rank(self) -> int | None:
        return self._ranked_row.rank

    @property
    def score(self) -> float | None:
        return self._ranked_row.score

    def to_frame(self) -> pd.DataFrame:
        return self.attributes

    def _footnotes(self) -> list[str]:
        points = {"Lifted by": self.strong, "Held back by": self.weak, "No value for": self.gaps}
        notes = [
            f"{heading}: {'; '.join(get_title(self._indicators[name]) for name in names)}"
            for heading, names in points.items()
            if names
        ]
        return self._on_places() + notes + self._on_any_weights() + self._on_rank()

    def _on_places(self) -> list[str]:
        if not self.places or not self.versus or self.places["own"] is None:
            return []
        own, others, entries = (count or 0 for count in self.places.values())
        whole = own + others + entries
        moved = f"{'gained' if whole > 0 else 'lost'} {format_count(abs(whole), 'place')}"
        return [
            f"Since {self.versus.period} it has {moved if whole else 'kept its rank'}: {own:+,} by "
            f"its own change, {others:+,} by that of the others, and {entries:+,} by rows that "
            "came or left."
        ]

    def _on_any_weights(self) -> list[str]:
        notes = []
        if self.beaten_by:
            notes.append(
                f"No choice of weights puts it ahead of {_a_few(self.beaten_by)}: each stands at "
                "least as high on everything, and higher on something."
            )
        if self.beats:
            notes.append(f"No choice of weights puts it behind {_a_few(self.beats)}.")
        if not notes and self.rank is not None:
            alike = " with the same gaps" if self.gaps else " without gaps"
            notes.append(f"No row{alike} is ahead of it on everything, or behind on everything.")
        return notes

    def _on_rank(self) -> list[str]:
        notes = []
        if self.rank_low is not None:
            notes.append(f"Its 90% interval is rank {self.rank_low:,} to {self.rank_high:,}.")
        if self.basis_rank is not None:
            notes.append(f"Among the rows of the basis it would have had rank {self.basis_rank:,}.")
        return notes

    def _fields(self) -> dict[str, Any]:
        fields = {
            **vars(self._ranked_row),
            "attributes": to_json_records(self.attributes),
            "strong": self.strong,
            "weak": self.weak,
            "gaps": self.gaps,
            "groups": dict(
                zip(self.groups, to_json_values(list(self.groups.values())), strict=True)
            ),
            "versus": None if self.versus is None else vars(self.versus),
            "beaten_by": self.beaten_by,
            "beats": self.beats,
            "basis_rank": self.basis_rank,
        }
        if self._has_intervals:
            fields |= {"rank_low": self.rank_low, "rank_high": self.rank_high}
        if self.places is not None:
            fields["places"] = self.places
        return fields


def _a_few(names: list[str]) -> str:
    if len(names) > _MOST_NAMED:
        return (
            f"{', '.join(names[:_MOST_NAMED])} or {format_count(len(names) - _MOST_NAMED, 'other')}"
        )
    return " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
