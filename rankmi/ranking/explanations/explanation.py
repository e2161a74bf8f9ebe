"""The result of `Ranking.explain`, and the sentences that are shown beneath its table."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from rankmi.names import format_count
from rankmi.ranking.scoring.indicator import Group, Indicator, get_title
from rankmi.results import Result, to_json_records, to_json_values

_MAX_ROWS_NAMED = 3


@dataclass(frozen=True)
class RankedRow:
    """A row with its rank and score. The field names are also JSON keys.

    Attributes
    ----------
    row : int
        The row's position in the input.
    id : str or None
        The row's label.
    period : int, float, str or None
        The row's period, if the table has periods.
    rank : int or None
        The rank within that period, or None if the row has too many missing values.
    score : float or None
        The score, or None if the row is unranked.
    """

    row: int
    id: str | None
    period: Any
    rank: int | None
    score: float | None

    @property
    def name(self) -> str:
        """The label, or a name such as "row 7" for a row without one."""
        return f"row {self.row}" if self.id is None else self.id


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Explanation(Result):
    """The breakdown of one row's score and rank by indicator, as `Ranking.explain` returns it.

    Attributes
    ----------
    id : str or None
        The row's label.
    rank : int or None
        The row's rank within its period, or None if it has too many missing values.
    score : float or None
        The row's score, or None if it is unranked.
    attributes : pandas.DataFrame
        One row for each indicator, with the heaviest first, and these columns:

        - ``name`` and ``value``: the indicator, and the row's value as the table holds it.
        - ``standing``: the normalised value, of which higher is always better.
        - ``weight``: the indicator's share of the weight in this row.
        - ``contribution``: the indicator's part of the score.
        - ``to_gain_a_place``: the nearest value of this cell alone that improves the rank, or NaN.
        - ``out_of_reach``: whether that value lies outside the range of all the rows.
        - ``per`` and ``ratio``: any denominator column, and the value divided by it.
        - ``versus_value`` and ``difference``: with `versus` or `since`, the other row's value, and
          the indicator's part of the difference between the two scores.
    strong : list of str
        Up to three indicators that most raise the row's score above the average.
    weak : list of str
        Up to three indicators that most lower the row's score below the average.
    gaps : list of str
        The indicators for which the row's value is missing.
    groups : dict of str to float
        The row's score in each group of a framework.
    beaten_by : list of str
        The rows that dominate this row, so that no choice of weights ranks it above them.
    beats : list of str
        The rows that this row dominates, so that no choice of weights ranks it below them.
    rank_low, rank_high : int or None
        The bounds of the rank's 90% interval, if the ranking has intervals.
    basis_rank : int or None
        With a basis, the rank that the row would have had among the rows of that basis.
    versus : RankedRow or None
        With `versus` or `since`, the other row's ``row`` (its position), ``id``, ``period``,
        ``rank`` and ``score``.
    places : dict or None
        With `since`, the improvement in rank, split into three causes: ``"own"`` for the change in
        the row's score, ``"others"`` for the changes in the other rows' scores, and ``"entries"``
        for the rows that entered or left the ranking.
    rows, skipped, warnings, provenance
        The same as in the `Ranking`.

    See Also
    --------
    Ranking.explain : Explain one row of a ranking.
    rank : Rank the rows of a table.

    Notes
    -----
    One row dominates another of the same period if both lack the same indicators, and it is at
    least as good on every weighted indicator and better on at least one.

    The search for ``to_gain_a_place`` refits the indicator's scale with the new value, unless a
    basis has fixed the scale. It keeps the weights fixed. If the weights were learnt from the data,
    the edit can shift them, and the value can then fall just short.

    Examples
    --------
    >>> import pandas as pd
    >>> import rankmi
    >>> towns = pd.DataFrame(
    ...     {"income": [26, 22, 31, 28], "crime": [3, 8, 2, 5]},
    ...     index=["Alder", "Birch", "Cedar", "Elm"],
    ... )
    >>> ranking = rankmi.rank(towns, higher_is_better="income", lower_is_better="crime")
    >>> explanation = ranking.explain("Alder")
    >>> explanation.rank, explanation.strong, explanation.weak
    (2, ['crime'], ['income'])
    >>> explanation.beaten_by, explanation.beats
    (['Cedar'], ['Birch'])
    """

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
    _ranked_row: RankedRow
    _has_intervals: bool
    # The remaining fields are for display, and are keyed by the indicator's or the group's name.
    _rounded_gain_values: dict[str, float]  # `to_gain_a_place` with fewer digits
    _indicators: dict[str, Indicator]
    _group_nodes: dict[str, Group]
    _denominators: dict[str, list[float]]  # this row's denominator, and then the other row's

    @property
    def id(self) -> str | None:
        """The row's label."""
        return self._ranked_row.id

    @property
    def rank(self) -> int | None:
        """The row's rank within its period, or None if it is unranked."""
        return self._ranked_row.rank

    @property
    def score(self) -> float | None:
        """The row's score, or None if it is unranked."""
        return self._ranked_row.score

    def to_frame(self) -> pd.DataFrame:
        """Return the breakdown by indicator, as ``rankmi explain --format csv`` writes it.

        Returns
        -------
        pandas.DataFrame
            The table `attributes`, with one row for each indicator.
        """
        return self.attributes

    def _footnotes(self) -> list[str]:
        return [
            *self._describe_rank_change(),
            *self._describe_notable_indicators(),
            *self._describe_dominance(),
            *self._describe_other_ranks(),
        ]

    def _describe_rank_change(self) -> list[str]:
        if not self.places or not self.versus or self.places["own"] is None:
            return []
        own, others, entries = (count or 0 for count in self.places.values())
        total = own + others + entries
        if total == 0:
            outcome = "kept its rank"
        else:
            outcome = f"{'gained' if total > 0 else 'lost'} {format_count(abs(total), 'place')}"
        return [
            f"Since {self.versus.period} it has {outcome}: {own:+,} from the change in its own "
            f"score, {others:+,} from changes in the other rows' scores, and {entries:+,} from "
            "rows that entered or left the ranking."
        ]

    def _describe_notable_indicators(self) -> list[str]:
        """List the titles of the row's strengths, its weaknesses and its missing values."""
        names_by_heading = {
            "Lifted by": self.strong,
            "Held back by": self.weak,
            "No value for": self.gaps,
        }
        notes = []
        for heading, names in names_by_heading.items():
            if names:
                titles = "; ".join(get_title(self._indicators[name]) for name in names)
                notes.append(f"{heading}: {titles}")
        return notes

    def _describe_dominance(self) -> list[str]:
        notes = []
        if self.beaten_by:
            verb = "is" if len(self.beaten_by) == 1 else "are"
            notes.append(
                f"No choice of weights puts it ahead of {_join_row_names(self.beaten_by)}, which "
                f"{verb} at least as good on every indicator and better on at least one."
            )
        if self.beats:
            notes.append(f"No choice of weights puts it behind {_join_row_names(self.beats)}.")
        if not notes and self.rank is not None:
            comparable = "with the same missing values" if self.gaps else "without missing values"
            notes.append(
                f"No row {comparable} is ahead of it on every indicator, or behind it on every "
                "indicator."
            )
        return notes

    def _describe_other_ranks(self) -> list[str]:
        """Describe the rank's interval, and the rank among the rows of a basis."""
        notes = []
        if self.rank_low is not None:
            notes.append(f"Its 90% interval is rank {self.rank_low:,} to {self.rank_high:,}.")
        if self.basis_rank is not None:
            notes.append(f"Among the rows of the basis it would have had rank {self.basis_rank:,}.")
        return notes

    def _fields(self) -> dict[str, Any]:
        group_scores = to_json_values(list(self.groups.values()))
        fields = {
            **vars(self._ranked_row),
            "attributes": to_json_records(self.attributes),
            "strong": self.strong,
            "weak": self.weak,
            "gaps": self.gaps,
            "groups": dict(zip(self.groups, group_scores, strict=True)),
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


def _join_row_names(names: list[str]) -> str:
    """Join names as in "A, B or C", or as in "A, B, C or 2 others" if there are many."""
    parts = names[:_MAX_ROWS_NAMED]
    if len(names) > _MAX_ROWS_NAMED:
        parts.append(format_count(len(names) - _MAX_ROWS_NAMED, "other"))
    if len(parts) == 1:
        return parts[0]
    return f"{', '.join(parts[:-1])} or {parts[-1]}"
