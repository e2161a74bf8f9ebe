"""Checking, scoring and ranking a table's rows. `rank`, `audit` and `report` share this step."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.engine.progress import track_progress
from rankmi.errors import InputError
from rankmi.features.encode import Features
from rankmi.features.saved_columns import SavedColumns
from rankmi.io.frames import describe_row, get_row_labels
from rankmi.io.table import Table
from rankmi.messages import format_option
from rankmi.names import Name, format_count, quote_list, quote_text
from rankmi.ranking.scoring.indicator_data import BasisScores, IndicatorData
from rankmi.ranking.scoring.periods import Periods, build_periods, check_single_period
from rankmi.ranking.scoring.rescorer import compute_leave_one_out_scores
from rankmi.ranking.scoring.rules import ScoringRules
from rankmi.ranking.scoring.scales import MAX_LINEAR_MAGNITUDE
from rankmi.ranking.scoring.scorer import RowScores

_RowNamer = Callable[[int], str]  # gives the name by which a message refers to a row


@dataclass(frozen=True)
class ScoredIndex:
    """A composite index that has been applied to a table, with the rows' scores and ranks.

    Attributes
    ----------
    data : IndicatorData
        The formula, and the raw and normalised values.
    table : Table
        The input. The arrays below have an entry for each of its rows.
    n_rows : int
        The number of rows in use, which can be fewer than the table has.
    label : Name or None
        The column of row labels.
    skipped : dict
        The reason for which each unused column was left out.
    basis : BasisScores or None
        The saved scores, if the index came from a basis.
    labels : Series or None
        The row labels.
    periods : Periods
        The period of each row.
    scores : RowScores
        The overall scores, the coverage and the group scores.
    ranks : ndarray of shape (len(table.frame),)
        The rank within the row's period, from 1, or NaN for an unranked row.
    notes : list of str
        The notes to show beside the result.
    """

    data: IndicatorData
    table: Table
    n_rows: int
    label: Name | None
    skipped: dict[Name, str]
    basis: BasisScores | None
    labels: pd.Series | None
    periods: Periods
    scores: RowScores
    ranks: Array
    notes: list[str]

    def rank_scores(self, scores: Array) -> Array:
        """Return the ranks that alternative scores give, with the shape of `ranks`.

        Rows that are unranked in this index stay unranked, so that they displace no other row.
        """
        scores = np.where(np.isnan(self.ranks), np.nan, scores)
        return self.periods.compute_ranks(scores, self.data.formula.is_unscaled)

    def compute_leave_one_out_shifts(self, nodes: list[int]) -> pd.DataFrame:
        """Return how far the ranks move when each of these indicators or groups is left out.

        The frame is indexed by node. `mean` is the mean absolute change in rank, and `most` is the
        largest.
        """
        scorer = self.data.formula.scorer
        alternatives = compute_leave_one_out_scores(scorer, self.data.normalised, nodes)
        summaries = []
        for scores in track_progress(alternatives, "Leaving each indicator out", len(nodes)):
            shifts = np.abs(self.rank_scores(scores) - self.ranks)
            shifts = shifts[~np.isnan(shifts)]
            summaries.append([shifts.mean(), shifts.max()] if len(shifts) else [np.nan, np.nan])
        return pd.DataFrame(summaries, index=nodes, columns=["mean", "most"], dtype=float)


def build_scored_index(
    source: Features | SavedColumns,
    data: IndicatorData,
    notes: list[str],
    time: Name | None,
    basis: BasisScores | None = None,
) -> ScoredIndex:
    """Check the values, score the rows, rank them within each period, and return the result.

    `source` holds the table and says which of its rows and columns are in use. `notes` are those of
    the earlier steps, and `time` is the column of periods.
    """
    formula = data.formula
    table = source.table
    name_row = partial(describe_row, table, source.label)
    _check_values_can_be_scaled(data, name_row)

    labels = get_row_labels(table, source.label)
    if time is None:
        check_single_period(table, source.label, formula.names)
        periods = Periods.single(len(table.frame))
    elif table.holds_latest_values:
        periods = Periods.single(len(table.frame))
    else:
        periods = build_periods(table, source.label, time)

    scores = formula.scorer.compute_scores(data.normalised)
    factors = _collect_geometric_factors(data, scores)
    _check_no_negative_factors(factors, data, name_row)
    ranks = periods.compute_ranks(scores.score, formula.is_unscaled)

    n_rows = len(source.rows)
    return ScoredIndex(
        data=data,
        table=table,
        n_rows=n_rows,
        label=source.label,
        skipped=source.skipped,
        basis=basis,
        labels=labels,
        periods=periods,
        scores=scores,
        ranks=ranks,
        notes=[
            *_describe_zero_factors(factors, data),
            *notes,
            *_describe_unranked_rows(formula.rules, n_rows, ranks),
        ],
    )


def _check_values_can_be_scaled(data: IndicatorData, name_row: _RowNamer) -> None:
    """Raise for a value outside the domain of a transform, or too large for a linear scale."""
    for column, indicator in enumerate(data.formula.indicators):
        if not indicator.weight:
            continue
        ratios = data.compute_ratios(column)
        transformed = indicator.clip_and_transform(ratios)
        if indicator.transform:
            # The logarithm is -inf at the edge of its domain and NaN beyond it.
            is_invalid = ~np.isnan(ratios) & ~(transformed > -np.inf)
            if is_invalid.any():
                cell = _describe_first_cell(is_invalid, indicator.name, ratios, name_row)
                raise InputError(
                    f"{cell}, which {indicator.transform} cannot take. Correct the value, or give "
                    "goalposts that clip it."
                )
        if indicator.scale_kind != "percentile":
            is_too_large = np.abs(transformed) > MAX_LINEAR_MAGNITUDE
            if is_too_large.any():
                cell = _describe_first_cell(is_too_large, indicator.name, ratios, name_row)
                raise InputError(
                    f"{cell}, which is too large for "
                    f"{format_option('scale', indicator.scale_kind)}. "
                    f"{_advise_percentiles(data)}, or read the value as missing with "
                    f"{format_option('na_values')}."
                )


def _advise_percentiles(data: IndicatorData) -> str:
    """Return how to change to percentiles. A basis fixes the scale, so it has to be replaced."""
    option = format_option("scale", "percentile")
    return f"Save a new basis with {option}" if data.is_frozen else f"Use {option}"


def _describe_first_cell(is_flagged: Array, name: Name, values: Array, name_row: _RowNamer) -> str:
    """Return the start of a sentence that gives the first flagged value, its column and its row."""
    row = int(is_flagged.argmax())
    return f"Column {quote_text(name)} is {values[row]:g} for {name_row(row)}"


def _collect_geometric_factors(data: IndicatorData, scores: RowScores) -> dict[Name, Array]:
    """Return, by name, the values of each indicator and group that enters a geometric mean."""
    formula = data.formula
    scorer = formula.scorer
    if not scorer.is_geometric.any():
        return {}
    node_values = [*scorer.fill_missing(data.normalised), *scores.groups]
    is_factor = scorer.is_geometric[scorer.parents] & (scorer.weights > 0)
    return {formula.nodes[node].name: node_values[node] for node in np.flatnonzero(is_factor)}


def _check_no_negative_factors(
    factors: dict[Name, Array], data: IndicatorData, name_row: _RowNamer
) -> None:
    for name, values in factors.items():
        is_negative = values < 0
        if is_negative.any():
            row_name = name_row(int(is_negative.argmax()))
            raise InputError(
                f"{quote_text(name)} gives {row_name} a negative normalised value, which a "
                f"geometric mean cannot take. {_advise_percentiles(data)}."
            )


def _describe_zero_factors(factors: dict[Name, Array], data: IndicatorData) -> list[str]:
    """Return a note if a factor of 0 makes any geometric mean 0, whatever the other factors."""
    is_zero = {name: values == 0 for name, values in factors.items() if (values == 0).any()}
    if not is_zero:
        return []
    n_affected = int(np.any(list(is_zero.values()), axis=0).sum())
    note = (
        f"A geometric mean is 0 for {format_count(n_affected, 'row')}, because of a normalised "
        f"value of 0 in {quote_list(is_zero)}."
    )
    # A basis fixes the scale and goalposts override it, so the option might not help.
    if data.is_frozen or any(indicator.goalposts for indicator in data.formula.indicators):
        return [note]
    return [f"{note} With {format_option('scale', 'percentile')}, no normalised value is 0."]


def _describe_unranked_rows(rules: ScoringRules, n_rows: int, ranks: Array) -> list[str]:
    """Return a note that counts the rows whose coverage is too low for a rank, if there are any."""
    n_unranked = n_rows - int(np.count_nonzero(ranks > 0))
    if not n_unranked:
        return []
    if n_unranked == 1:
        note = "1 row is not ranked, because it has too many missing values."
    else:
        note = f"{n_unranked:,} rows are not ranked, because they have too many missing values."
    if rules.min_coverage == 0:
        return [note]
    required = "half" if rules.min_coverage == 0.5 else f"{rules.min_coverage:.0%}"
    return [f"{note} A row needs values for at least {required} of the total weight."]
