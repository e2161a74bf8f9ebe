"""Why one row stands where it does, why it moved, and what it would take to gain a place."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.caching import cached_property
from rankmi.core.ties import TIE_TOLERANCE, argsort_descending, rank_scores
from rankmi.errors import InputError
from rankmi.io.frames import labels_to_ids
from rankmi.messages import format_option
from rankmi.ranking.explanations.differences import split_score_difference
from rankmi.ranking.explanations.explanation import Explanation, RankedRow
from rankmi.ranking.explanations.lookup import (
    choose_single_row,
    find_earlier_row,
    find_rows_by_label,
)
from rankmi.ranking.explanations.rank_gain import RankGain, find_rank_gains
from rankmi.ranking.scoring.indicator_data import IndicatorData
from rankmi.ranking.scoring.periods import Periods, match_ranked_rows
from rankmi.results import Result

_MOST_POINTS = 3


@dataclass(frozen=True)
class Explainer:
    ranking: Result
    table: pd.DataFrame
    group_scores: pd.DataFrame
    data: IndicatorData
    periods: Periods
    positions: Array
    labels: pd.Series | None

    def explain(self, wanted: object, versus: object, since: object) -> Explanation:
        if versus is not None and since is not None:
            raise InputError(
                f"Use {format_option('versus')} or {format_option('since')}, not both."
            )
        row = choose_single_row(wanted, find_rows_by_label(wanted, self._names), self.periods)
        other = None
        if versus is not None:
            period = int(self.periods.codes[row])
            other = choose_single_row(
                versus, find_rows_by_label(versus, self._names), self.periods, period
            )
        elif since is not None:
            other = find_earlier_row(since, row, self._names, self.periods)

        formula = self.data.formula
        ((strong, weak),) = find_strengths_and_weaknesses(self.data, np.array([row]))
        gaps = np.flatnonzero(np.isnan(self.data.normalised[:, row]))
        beaten_by, beats = self._dominance(row)
        goals = find_rank_gains(self.data, row, self._peers(row), self._ranks)
        compared = [row] if other is None else [row, other]
        return Explanation(
            rows=self.ranking.rows,
            skipped=self.ranking.skipped,
            warnings=self.ranking.warnings,
            provenance=self.ranking.provenance,
            _ranked_row=self._place(row),
            attributes=self._attributes(row, other, goals),
            _rounded_gain_values={
                str(name): goal.display_value
                for name, goal in zip(formula.names, goals, strict=True)
            },
            strong=[str(formula.names[place]) for place in strong],
            weak=[str(formula.names[place]) for place in weak],
            gaps=[str(formula.names[place]) for place in gaps],
            groups={str(name): score for name, score in self.group_scores.iloc[row].items()},
            beaten_by=beaten_by,
            beats=beats,
            rank_low=self._whole_number("rank_low", row),
            rank_high=self._whole_number("rank_high", row),
            basis_rank=self._whole_number("basis_rank", row),
            versus=None if other is None else self._place(other),
            places=None if since is None else self._places_gained(*compared),
            _has_intervals="rank_low" in self.table,
            _indicators={str(indicator.name): indicator for indicator in formula.indicators},
            _group_nodes={group.name: group for group in formula.groups},
            _denominators={
                str(indicator.name): self.data.denominators[indicator.per][compared].tolist()
                for indicator in formula.indicators
                if indicator.per is not None
            },
        )

    @cached_property
    def _ids(self) -> Array:
        return labels_to_ids(self.labels, len(self.table))

    @cached_property
    def _names(self) -> Array:
        names = self._ids.copy()
        unlabelled = pd.isna(names)
        names[unlabelled] = [f"row {row}" for row in self.positions[unlabelled].tolist()]
        return names

    @cached_property
    def _ranks(self) -> Array:
        return self.table["rank"].to_numpy(float, na_value=np.nan)

    @cached_property
    def _scores(self) -> Array:
        return self.table["score"].to_numpy()

    def _whole_number(self, column: str, row: int) -> int | None:
        if column not in self.table or pd.isna(self.table[column].iloc[row]):
            return None
        return int(self.table[column].iloc[row])

    def _place(self, row: int) -> RankedRow:
        rank = self._whole_number("rank", row)
        return RankedRow(
            row=int(self.positions[row]),
            id=self._ids[row],
            period=self.periods.names[self.periods.codes[row]] if self.periods.names else None,
            rank=rank,
            score=None if rank is None else float(self._scores[row]),
        )

    def _peers(self, row: int) -> Array:
        return self.periods.members[self.periods.codes[row]]

    def _attributes(self, row: int, other: int | None, goals: list[RankGain]) -> pd.DataFrame:
        composite = self.data
        formula = composite.formula
        scorer = formula.scorer
        standings = composite.normalised[:, [row]]
        pers = [None if one.per is None else str(one.per) for one in formula.indicators]
        columns: dict[str, Any] = {
            "name": [str(name) for name in formula.names],
            "value": self._as_in_table(composite.values[:, row]),
            "standing": scorer.fill_missing(standings)[:, 0],
            "weight": scorer.compute_row_shares(standings)[: scorer.n_indicators, 0],
            "contribution": scorer.compute_contributions(standings)[:, 0],
            "to_gain_a_place": self._as_in_table(np.array([goal.value for goal in goals])),
        }
        if other is not None:
            columns["versus_value"] = self._as_in_table(composite.values[:, other])
            columns["difference"] = np.nan
            if not np.isnan(self._ranks[[row, other]]).any():
                columns["difference"] = split_score_difference(
                    scorer, composite.normalised[:, [row, other]]
                )
        columns["out_of_reach"] = [goal.is_out_of_reach for goal in goals]
        columns["per"] = pd.Series(pers, dtype=object)
        columns["ratio"] = [
            np.nan if per is None else composite.compute_ratios(place)[row]
            for place, per in enumerate(pers)
        ]
        return pd.DataFrame(columns).iloc[argsort_descending(formula.shares)].reset_index(drop=True)

    def _as_in_table(self, values: Array) -> pd.Series:
        """One value for each attribute, with ordered text in its own words."""
        indicators = self.data.formula.indicators
        cells = [one.decode_value(v) for one, v in zip(indicators, values.tolist(), strict=True)]
        return pd.Series(cells, dtype=object if any(one.levels for one in indicators) else float)

    def _dominance(self, row: int) -> tuple[list[str], list[str]]:
        """The rows with the same gaps that are nowhere lower, and those nowhere higher."""
        peers = self._peers(row)
        has_same_gaps = np.ones(len(peers), bool)
        is_ever_higher = np.zeros(len(peers), bool)
        is_ever_lower = np.zeros(len(peers), bool)
        for place in np.flatnonzero(self.data.formula.shares):
            theirs = self.data.normalised[place, peers]
            standing = self.data.normalised[place, row]
            has_same_gaps &= np.isnan(theirs) == np.isnan(standing)
            is_ever_higher |= theirs > standing
            is_ever_lower |= theirs < standing

        def names(is_meant: Array) -> list[str]:
            rows = peers[has_same_gaps & is_meant]
            return self._names[rows[np.argsort(self._ranks[rows], kind="stable")]].tolist()

        return names(is_ever_higher & ~is_ever_lower), names(is_ever_lower & ~is_ever_higher)

    def _places_gained(self, row: int, earlier: int) -> dict[str, int | None]:
        ranks = self._ranks
        if np.isnan(ranks[[row, earlier]]).any():
            return dict.fromkeys(["own", "others", "entries"])
        labels = pd.factorize(self._ids)[0]
        before, after = match_ranked_rows(self._peers(earlier), self._peers(row), labels, ranks)
        at = np.flatnonzero(after == row)[0]
        with_new_score = self._scores[before]
        with_new_score[at] = self._scores[row]
        is_unscaled = self.data.formula.is_unscaled
        then = rank_scores(-ranks[before])[at]
        own = then - Periods.single(len(before)).compute_ranks(with_new_score, is_unscaled)[at]
        comparable = then - rank_scores(-ranks[after])[at]
        entries = ranks[earlier] - ranks[row] - comparable
        return {"own": int(own), "others": int(comparable - own), "entries": int(entries)}


def find_strengths_and_weaknesses(
    composite: IndicatorData, rows: Array
) -> list[tuple[list[int], list[int]]]:
    """For each row, the attributes that most lift it above average, and that most hold it back.

    One average serves all attributes, so that what lifts a row stands above what holds it back.
    """
    shares = composite.formula.shares
    average = np.nansum(shares * pd.DataFrame(composite.normalised.T, copy=False).mean().to_numpy())
    points = []
    for standings in np.where(shares > 0, composite.normalised[:, rows].T, np.nan):
        lifts = np.nan_to_num(shares * (standings - average))
        lowest = np.fmin.reduce(standings)
        highest = np.fmax.reduce(standings)
        if (
            highest - lowest > TIE_TOLERANCE
        ):  # its lowest never lifts it, nor does its highest hold it back
            lifts[(standings == lowest) & (lifts > 0) | (standings == highest) & (lifts < 0)] = 0
        order = np.argsort(-lifts, kind="stable").tolist()
        strong = [place for place in order[:_MOST_POINTS] if lifts[place] > TIE_TOLERANCE]
        weak = [place for place in order[::-1][:_MOST_POINTS] if lifts[place] < -TIE_TOLERANCE]
        points.append((strong, weak))
    return points
