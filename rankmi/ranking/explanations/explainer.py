"""Building the `Explanation` of one row of a ranking."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.caching import cached_property
from rankmi.core.ties import TIE_TOLERANCE, argsort_descending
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
from rankmi.ranking.explanations.rank_changes import split_rank_changes
from rankmi.ranking.explanations.rank_gain import RankGain, find_rank_gains
from rankmi.ranking.scoring.indicator_data import IndicatorData
from rankmi.ranking.scoring.periods import Periods, match_ranked_rows
from rankmi.results import Result

_MAX_HIGHLIGHTED = 3  # the number of strengths that are named, and also of weaknesses


@dataclass(frozen=True)
class Explainer:
    """The parts of a ranking that are needed to explain its rows.

    Attributes
    ----------
    ranking : Result
        The ranking, whose notes and provenance the explanation repeats.
    table, group_scores : DataFrame
        The ranking's tables of the same names.
    data : IndicatorData
        The formula, and the raw and normalised values.
    periods : Periods
        The period of each row.
    positions : ndarray of shape (n_rows,)
        Each row's position in the input, as results show it.
    labels : Series or None
        The row labels.
    """

    ranking: Result
    table: pd.DataFrame
    group_scores: pd.DataFrame
    data: IndicatorData
    periods: Periods
    positions: Array
    labels: pd.Series | None

    def explain(self, label: object, versus: object, since: object) -> Explanation:
        """Return the explanation of the row with this label. See `Ranking.explain`."""
        row, other_row = self._find_rows(label, versus, since)
        compared_rows = [row] if other_row is None else [row, other_row]
        formula = self.data.formula
        names = [str(name) for name in formula.names]

        strong, weak = find_strengths_and_weaknesses(self.data, np.array([row]))[0]
        missing = np.flatnonzero(np.isnan(self.data.normalised[:, row]))
        beaten_by, beats = self._find_dominance(row)
        gains = find_rank_gains(self.data, row, self._get_peers(row), self._ranks)
        return Explanation(
            rows=self.ranking.rows,
            skipped=self.ranking.skipped,
            warnings=self.ranking.warnings,
            provenance=self.ranking.provenance,
            attributes=self._build_indicator_table(row, other_row, gains),
            strong=[names[column] for column in strong],
            weak=[names[column] for column in weak],
            gaps=[names[column] for column in missing],
            groups={str(name): score for name, score in self.group_scores.iloc[row].items()},
            beaten_by=beaten_by,
            beats=beats,
            rank_low=self._get_optional_rank("rank_low", row),
            rank_high=self._get_optional_rank("rank_high", row),
            basis_rank=self._get_optional_rank("basis_rank", row),
            versus=None if other_row is None else self._build_ranked_row(other_row),
            places=None if since is None else self._split_rank_change(*compared_rows),
            _ranked_row=self._build_ranked_row(row),
            _has_intervals="rank_low" in self.table,
            _rounded_gain_values={
                name: gain.display_value for name, gain in zip(names, gains, strict=True)
            },
            _indicators=dict(zip(names, formula.indicators, strict=True)),
            _group_nodes={group.name: group for group in formula.groups},
            _denominators={
                str(indicator.name): self.data.denominators[indicator.per][compared_rows].tolist()
                for indicator in formula.indicators
                if indicator.per is not None
            },
        )

    @cached_property
    def _ids(self) -> Array:
        """Each row's label as text, or None for a row without one."""
        return labels_to_ids(self.labels, len(self.table))

    @cached_property
    def _row_names(self) -> Array:
        """Each row's label as text, or a name such as "row 7" for a row without one."""
        names = self._ids.copy()
        is_unlabelled = pd.isna(names)
        names[is_unlabelled] = [f"row {row}" for row in self.positions[is_unlabelled].tolist()]
        return names

    @cached_property
    def _ranks(self) -> Array:
        return self.table["rank"].to_numpy(float, na_value=np.nan)

    @cached_property
    def _scores(self) -> Array:
        return self.table["score"].to_numpy()

    def _find_rows(self, label: object, versus: object, since: object) -> tuple[int, int | None]:
        """Return the row to explain, and the row to compare it with, if there is one."""
        if versus is not None and since is not None:
            raise InputError(
                f"Use {format_option('versus')} or {format_option('since')}, not both."
            )
        row = choose_single_row(label, find_rows_by_label(label, self._row_names), self.periods)
        if versus is not None:
            matches = find_rows_by_label(versus, self._row_names)
            same_period = int(self.periods.codes[row])
            return row, choose_single_row(versus, matches, self.periods, same_period)
        if since is not None:
            return row, find_earlier_row(since, row, self._row_names, self.periods)
        return row, None

    def _get_optional_rank(self, name: str, row: int) -> int | None:
        """Return a rank from the ranking's table, or None if the column or the value is absent."""
        if name not in self.table or pd.isna(self.table[name].iloc[row]):
            return None
        return int(self.table[name].iloc[row])

    def _get_peers(self, row: int) -> Array:
        """Return all the rows of this row's period, including itself."""
        return self.periods.members[self.periods.codes[row]]

    def _build_ranked_row(self, row: int) -> RankedRow:
        rank = self._get_optional_rank("rank", row)
        return RankedRow(
            row=int(self.positions[row]),
            id=self._ids[row],
            period=self.periods.names[self.periods.codes[row]] if self.periods.names else None,
            rank=rank,
            score=None if rank is None else float(self._scores[row]),
        )

    def _build_indicator_table(
        self, row: int, other_row: int | None, gains: list[RankGain]
    ) -> pd.DataFrame:
        """Return the table for `Explanation.attributes`, with the heaviest indicator first."""
        data = self.data
        formula = data.formula
        scorer = formula.scorer
        normalised = data.normalised[:, [row]]
        fields: dict[str, Any] = {
            "name": [str(name) for name in formula.names],
            "value": self._decode_values(data.values[:, row]),
            "standing": scorer.fill_missing(normalised)[:, 0],
            "weight": scorer.compute_row_shares(normalised)[: scorer.n_indicators, 0],
            "contribution": scorer.compute_contributions(normalised)[:, 0],
            "to_gain_a_place": self._decode_values(np.array([gain.value for gain in gains])),
        }
        if other_row is not None:
            pair = [row, other_row]
            fields["versus_value"] = self._decode_values(data.values[:, other_row])
            if np.isnan(self._ranks[pair]).any():
                fields["difference"] = np.nan
            else:
                fields["difference"] = split_score_difference(scorer, data.normalised[:, pair])
        fields["out_of_reach"] = [gain.is_out_of_reach for gain in gains]

        denominators = [
            None if indicator.per is None else str(indicator.per)
            for indicator in formula.indicators
        ]
        fields["per"] = pd.Series(denominators, dtype=object)
        fields["ratio"] = [
            np.nan if denominator is None else data.compute_ratios(column)[row]
            for column, denominator in enumerate(denominators)
        ]
        heaviest_first = argsort_descending(formula.shares)
        return pd.DataFrame(fields).iloc[heaviest_first].reset_index(drop=True)

    def _decode_values(self, values: Array) -> pd.Series:
        """Return one value for each indicator, with the levels of ordered text as text."""
        indicators = self.data.formula.indicators
        decoded = [
            indicator.decode_value(value)
            for indicator, value in zip(indicators, values.tolist(), strict=True)
        ]
        has_text = any(indicator.levels for indicator in indicators)
        return pd.Series(decoded, dtype=object if has_text else float)

    def _find_dominance(self, row: int) -> tuple[list[str], list[str]]:
        """Return the names of the rows that Pareto-dominate this row, and of those it dominates.

        Only rows of the same period that lack the same indicators are compared. Both lists are in
        order of rank.
        """
        peers = self._get_peers(row)
        is_comparable = np.ones(len(peers), bool)
        is_ever_better = np.zeros(len(peers), bool)
        is_ever_worse = np.zeros(len(peers), bool)
        for column in np.flatnonzero(self.data.formula.shares):
            peer_values = self.data.normalised[column, peers]
            own_value = self.data.normalised[column, row]
            is_comparable &= np.isnan(peer_values) == np.isnan(own_value)
            is_ever_better |= peer_values > own_value
            is_ever_worse |= peer_values < own_value

        dominating = peers[is_comparable & is_ever_better & ~is_ever_worse]
        dominated = peers[is_comparable & is_ever_worse & ~is_ever_better]
        return self._list_names_by_rank(dominating), self._list_names_by_rank(dominated)

    def _list_names_by_rank(self, rows: Array) -> list[str]:
        best_first = rows[np.argsort(self._ranks[rows], kind="stable")]
        return self._row_names[best_first].tolist()

    def _split_rank_change(self, row: int, earlier_row: int) -> dict[str, int | None]:
        """Split the improvement in rank since an earlier period into three causes.

        See `split_rank_changes` for the causes. All three are None if either rank is missing.
        """
        ranks = self._ranks
        if np.isnan(ranks[[row, earlier_row]]).any():
            return dict.fromkeys(["own", "others", "entries"])

        label_codes = pd.factorize(self._ids)[0]
        before, after = match_ranked_rows(
            self._get_peers(earlier_row), self._get_peers(row), label_codes, ranks
        )
        is_unscaled = self.data.formula.is_unscaled
        changes = split_rank_changes(before, after, self._scores, ranks, is_unscaled)
        return {cause: int(changes[cause].loc[row]) for cause in changes.columns}


def find_strengths_and_weaknesses(
    data: IndicatorData, rows: Array
) -> list[tuple[list[int], list[int]]]:
    """Return, for each row, the indicators that most raise its score and that most lower it.

    Indicators are given by position, with the largest effect first. An effect is the weight times
    the normalised value's distance from the average. All indicators share one average, so that each
    strength has a higher normalised value than each weakness.
    """
    shares = data.formula.shares
    indicator_means = pd.DataFrame(data.normalised.T, copy=False).mean().to_numpy()
    average = np.nansum(shares * indicator_means)

    highlights = []
    for normalised in np.where(shares > 0, data.normalised[:, rows].T, np.nan):
        effects = np.nan_to_num(shares * (normalised - average))
        # Unlike nanmin and nanmax, these do not warn about a row without any value.
        lowest = np.fmin.reduce(normalised)
        highest = np.fmax.reduce(normalised)
        if highest - lowest > TIE_TOLERANCE:
            # A row's worst value is never called a strength, nor its best value a weakness.
            effects[(normalised == lowest) & (effects > 0)] = 0
            effects[(normalised == highest) & (effects < 0)] = 0

        order = np.argsort(-effects, kind="stable").tolist()
        largest = order[:_MAX_HIGHLIGHTED]
        smallest = order[::-1][:_MAX_HIGHLIGHTED]
        strong = [column for column in largest if effects[column] > TIE_TOLERANCE]
        weak = [column for column in smallest if effects[column] < -TIE_TOLERANCE]
        highlights.append((strong, weak))
    return highlights
