"""What a ranking holds."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.ties import argsort_descending
from rankmi.directions.orientation import DIRECTION_WORDS, Orientation
from rankmi.files import FilePath, check_destination
from rankmi.io.frames import labels_to_ids, make_name_index
from rankmi.names import deduplicate_names
from rankmi.ranking.comparison import Comparison
from rankmi.ranking.explanations.explainer import Explainer
from rankmi.ranking.explanations.explanation import Explanation
from rankmi.ranking.frameworks.basis import save_basis
from rankmi.ranking.scoring.indicator import Indicator
from rankmi.ranking.scoring.indicator_data import IndicatorData
from rankmi.ranking.scoring.periods import Periods
from rankmi.ranking.scoring.simulations import VARIATION_DESCRIPTIONS, Variation
from rankmi.results import PlottableResult, to_json_records

if TYPE_CHECKING:
    from rankmi.output.plots.canvas import Axes, Canvas


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Ranking(PlottableResult):
    """What `rank` and `report` return. Its tables are in the input's index and row order.

    Attributes
    ----------
    table : DataFrame
        `rank`, `score` and `coverage`; with intervals, `rank_low` and `rank_high`; with periods,
        `period`, `change`, and `comparable_change` among the rows ranked in both periods; with a
        basis, `basis_rank`.
    group_scores : DataFrame
        A column for each group of a framework.
    contributions : DataFrame
        Rows by attributes. A row's sum to its score, or if all means are geometric multiply to it.
    weights, directions, direction_sure : Series
        By attribute, heaviest first. The weights sum to 1.
    orientation : Orientation
        As in a `Selection`.
    periods : list
        Earliest first; empty without `time`.
    varied : list
        What the intervals cover.
    comparison : Comparison or None
        With `compare`: `spearman`, and the largest `moves`.
    method : str
    rows, skipped, warnings, provenance
        The rows that took part, the reason for each other column, the notes, and how it was made.

    Examples
    --------
    >>> import rankmi
    >>> ranking = rankmi.rank("sample_data/countries.csv", lower_is_better="birth_rate")
    >>> ranking.to_frame()["id"][0]
    'Monaco'
    """

    table: pd.DataFrame
    group_scores: pd.DataFrame
    varied: list[Variation]
    comparison: Comparison | None
    _composite: IndicatorData
    _periods: Periods
    _inputs: list[Path]
    _has_left_out_columns: bool  # whether a direction would bring in more attributes
    _positions: Array
    _labels: pd.Series | None  # made text only when shown: a million cost more than the ranking

    @property
    def method(self) -> str:
        return self._composite.formula.method

    @property
    def orientation(self) -> Orientation:
        return self._composite.formula.orientation

    @property
    def periods(self) -> list[Any]:
        return list(self._periods.names)

    @property
    def weights(self) -> pd.Series:
        return self._by_attribute(self._composite.formula.shares.tolist(), "weight")

    @property
    def directions(self) -> pd.Series:
        return self._by_attribute([one.direction for one in self._indicators], "direction")

    @property
    def direction_sure(self) -> pd.Series:
        return self._by_attribute(
            [one.is_direction_sure for one in self._indicators], "direction_sure"
        )

    @property
    def contributions(self) -> pd.DataFrame:
        formula = self._composite.formula
        parts = formula.scorer.compute_contributions(self._composite.normalised)
        frame = pd.DataFrame(parts.T, self.table.index, make_name_index(formula.names))
        return frame[self.weights.index]

    @property
    def _interval_description(self) -> str:
        covered = "; ".join(VARIATION_DESCRIPTIONS[kind] for kind in self.varied)
        return f"The intervals cover: {covered or 'nothing, as all that was to vary is fixed'}."

    @property
    def _indicators(self) -> list[Indicator]:
        return self._composite.formula.indicators

    def _by_attribute(self, values: list[Any], title: str) -> pd.Series:
        formula = self._composite.formula
        order = argsort_descending(formula.shares)
        return pd.Series(
            [values[c] for c in order],
            make_name_index([formula.names[c] for c in order]),
            name=title,
        )

    def explain(self, row: object, versus: object = None, *, since: object = None) -> Explanation:
        """Say why a row stands where it does.

        Parameters
        ----------
        row : label
            In any letter case. With periods, the row of its latest one is explained.
        versus : label, optional
            Another row, from which the distance is split among the attributes.
        since : period, optional
            An earlier period, in which the row itself is the one to compare with.

        Returns
        -------
        Explanation

        Raises
        ------
        InputError
            If no row has the label, or several have, or it lacks that period.
        """
        explainer = Explainer(
            ranking=self,
            table=self.table,
            group_scores=self.group_scores,
            data=self._composite,
            periods=self._periods,
            positions=self._positions,
            labels=self._labels,
        )
        return explainer.explain(row, versus, since)

    def save(self, path: FilePath) -> None:
        """Freeze all that scoring needs as a basis, for `rank(data, basis=path)`.

        Raises `InputError` if the file cannot be written or is an input.
        """
        check_destination(path, "basis", *self._inputs)
        save_basis(self._composite, self._periods.members[-1], path)

    def to_frame(self) -> pd.DataFrame:
        frame = pd.concat(self._best_first(), axis=1)
        return frame.set_axis(deduplicate_names(frame.columns)[0], axis=1)

    def _best_first(self) -> list[pd.DataFrame]:
        """The rows' own columns and their group scores, period by period."""
        frame = self.table.reset_index(drop=True)
        frame.insert(0, "id", pd.Series(labels_to_ids(self._labels, len(frame)), dtype=object))
        frame.insert(0, "row", self._positions)
        order = np.lexsort([frame["rank"].to_numpy(float, na_value=np.inf), self._periods.codes])
        return [part.iloc[order].reset_index(drop=True) for part in (frame, self.group_scores)]

    def _footnotes(self) -> list[str]:
        shown = zip(self.weights.head(40).items(), self.directions, strict=False)
        weights = (
            f"{name} {weight:.1%} ({DIRECTION_WORDS[direction]} comes first)"
            for (name, weight), direction in shown
        )
        intervals = [self._interval_description] if "rank_low" in self.table else []
        return [f"Weights: {'; '.join(weights)}", self.orientation.description, *intervals]

    def _draw(self, sheet: "Canvas") -> "Axes":
        from rankmi.output.plots import figures

        claim = "" if self.method == "framework" else self.orientation.statement
        return figures.plot_ranking(self.to_frame(), self.periods, claim, sheet)

    def _used_columns_frame(self) -> pd.DataFrame:
        titles = self._by_attribute([one.title for one in self._indicators], "title")
        units = self._by_attribute([one.unit for one in self._indicators], "unit")
        parts = [self.directions, self.weights, self.direction_sure, titles, units]
        attributes = pd.concat(parts, axis=1)
        attributes.insert(0, "name", [str(name) for name in attributes.index])
        return attributes

    def _fields(self) -> dict[str, Any]:
        rows, group_scores = self._best_first()
        ranking = to_json_records(rows)
        if group_scores.shape[1]:
            for row, scores in zip(ranking, to_json_records(group_scores), strict=True):
                row["groups"] = scores
        fields: dict[str, Any] = {"method": self.method, "orientation": self.orientation.to_dict()}
        if "rank_low" in rows:
            fields["varied"] = self.varied
        if self.comparison:
            fields["comparison"] = self.comparison.to_dict()
        return fields | {
            "attributes": to_json_records(self._used_columns_frame()),
            "ranking": ranking,
        }
