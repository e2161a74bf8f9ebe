"""The result of `rank` and `report`."""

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
from rankmi.names import Name, deduplicate_names
from rankmi.ranking.comparison import Comparison
from rankmi.ranking.explanations.explainer import Explainer
from rankmi.ranking.explanations.explanation import Explanation
from rankmi.ranking.explanations.lookup import check_not_left_out
from rankmi.ranking.frameworks.basis import save_basis
from rankmi.ranking.scoring.indicator import Indicator
from rankmi.ranking.scoring.indicator_data import IndicatorData
from rankmi.ranking.scoring.periods import Periods
from rankmi.ranking.scoring.simulations import VARIATION_DESCRIPTIONS, Variation
from rankmi.results import PlottableResult, to_json_records

if TYPE_CHECKING:
    from rankmi.output.plots.canvas import Axes, Canvas

_MAX_WEIGHTS_LISTED = 40  # in the footnote, which would otherwise fill the screen for a wide table


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Ranking(PlottableResult):
    """The scores and ranks of a table's rows under a composite index.

    `rank` and `report` return this. Its tables of rows keep the index and the row order of the
    input. Use `to_frame` to list the rows from best to worst.

    Attributes
    ----------
    table : pandas.DataFrame
        One row for each row of the input, with these columns:

        - ``rank``: 1 for the best row. Tied rows share their best rank. A row with too many missing
          values has no rank.
        - ``score``: the weighted mean of the row's normalised values.
        - ``coverage``: the share of the total weight for which the row has values.
        - ``rank_low`` and ``rank_high``: with `intervals`, the bounds of the rank's 90% interval.
        - ``period``, ``change`` and ``comparable_change``: with `time`, the row's period, and the
          improvement in rank since its previous period. The comparable change counts only the rows
          that are ranked in both periods.
        - ``basis_rank``: with `basis`, the rank that the row would have had among the rows from
          which the basis was made.
    group_scores : pandas.DataFrame of shape (n_rows, n_groups)
        Each row's score in each group of a framework.
    contributions : pandas.DataFrame of shape (n_rows, n_indicators)
        Each indicator's contribution to each score. A row's contributions sum to its score, or
        multiply to it if every mean is geometric.
    weights : pandas.Series
        Each indicator's share of the total weight, with the heaviest first. The weights sum to 1.
    directions : pandas.Series
        For each indicator, 1 if higher is better and -1 if lower is better.
    direction_sure : pandas.Series
        For each indicator, whether the data clearly support its direction.
    orientation : Orientation
        The column that decided which end of the ranking is better, and the reason.
    method : str
        The selection method that chose the indicators, or "framework".
    periods : list
        The periods, earliest first. The list is empty without `time`.
    varied : list of str
        The sources of uncertainty that the intervals cover.
    comparison : Comparison or None
        With `compare`, the ``spearman`` correlation with the published column, and the largest
        ``moves`` in rank.
    rows : int
        The number of rows that were used.
    skipped : dict
        The reason for which each unused column was left out.
    warnings : list of str
        The notes about the data and the result.
    provenance : dict
        The version, the options and the input from which the result was made.

    See Also
    --------
    rank : Rank the rows of a table.
    report : Rank the rows, and write the result as an HTML page.
    Explanation : The breakdown of one row's score.

    Notes
    -----
    Let ``z[j]`` be a row's normalised value for indicator ``j``, and ``w[j]`` that indicator's
    weight. The row's score is::

        sum(w[j] * z[j]) / sum(w[j])                # aggregate="mean"
        exp(sum(w[j] * log(z[j])) / sum(w[j]))      # aggregate="geometric"

    The sums run over the indicators that the row has, unless `fill` replaces missing values. In a
    framework, each group is scored in this way, and then enters its parent as an indicator would.

    Examples
    --------
    >>> import pandas as pd
    >>> import rankmi
    >>> towns = pd.DataFrame(
    ...     {"income": [26, 22, 31, 28], "crime": [3, 8, 2, 5]},
    ...     index=["Alder", "Birch", "Cedar", "Elm"],
    ... )
    >>> ranking = rankmi.rank(towns, higher_is_better="income", lower_is_better="crime")
    >>> ranking.table
           rank  score  coverage
    Alder     2  0.500       1.0
    Birch     4  0.125       1.0
    Cedar     1  0.875       1.0
    Elm       2  0.500       1.0
    >>> ranking.weights.to_dict()
    {'income': 0.5, 'crime': 0.5}
    """

    table: pd.DataFrame
    group_scores: pd.DataFrame
    varied: list[Variation]
    comparison: Comparison | None
    _data: IndicatorData
    _periods: Periods
    _inputs: list[Path]  # the files that were read, which `save` must not overwrite
    _has_left_out_columns: bool  # whether naming a direction would add more indicators
    _positions: Array  # each row's position in the input, with shape (n_rows,)
    # Labels become text only when shown: converting a million takes longer than ranking them.
    _labels: pd.Series | None
    _left_out_aggregates: frozenset[str]  # the labels of rows such as "World"

    @property
    def method(self) -> str:
        """The selection method that chose the indicators, or "framework"."""
        return self._data.formula.method

    @property
    def orientation(self) -> Orientation:
        """The column that decided which end of the ranking is better, and the reason."""
        return self._data.formula.orientation

    @property
    def periods(self) -> list[Any]:
        """The periods, earliest first. The list is empty without `time`."""
        return list(self._periods.names)

    @property
    def weights(self) -> pd.Series:
        """Each indicator's share of the total weight, with the heaviest first."""
        return self._to_indicator_series(self._data.formula.shares.tolist(), "weight")

    @property
    def directions(self) -> pd.Series:
        """For each indicator, 1 if higher is better and -1 if lower is better."""
        directions = [indicator.direction for indicator in self._indicators]
        return self._to_indicator_series(directions, "direction")

    @property
    def direction_sure(self) -> pd.Series:
        """For each indicator, whether the data clearly support its direction."""
        is_sure = [indicator.is_direction_sure for indicator in self._indicators]
        return self._to_indicator_series(is_sure, "direction_sure")

    @property
    def contributions(self) -> pd.DataFrame:
        """Each indicator's contribution to each score, with shape (n_rows, n_indicators)."""
        formula = self._data.formula
        contributions = formula.scorer.compute_contributions(self._data.normalised)
        frame = pd.DataFrame(
            contributions.T, index=self.table.index, columns=make_name_index(formula.names)
        )
        return frame[self.weights.index]

    def explain(self, row: object, versus: object = None, *, since: object = None) -> Explanation:
        """Break one row's score down by indicator, and find what would improve its rank.

        Parameters
        ----------
        row : str or int
            The row's label, in any letter case, or its position if it has no label. With periods,
            the label's latest period is explained.
        versus : str or int, optional
            Another row. The difference between the two scores is split among the indicators.
        since : str, int or float, optional
            An earlier period. The row is compared with itself in that period, and its change in
            rank is split by cause. This cannot be combined with `versus`.

        Returns
        -------
        Explanation
            The breakdown by indicator in ``attributes``, the row's ``strong`` and ``weak``
            indicators, and the rows that it ``beats`` or is ``beaten_by`` under any weights.

        Raises
        ------
        InputError
            If no row has the label, if several rows of one period have it, if the label has no such
            earlier period, or if both `versus` and `since` are given.

        See Also
        --------
        Explanation : The description of every field of the result.

        Examples
        --------
        >>> import pandas as pd
        >>> import rankmi
        >>> towns = pd.DataFrame(
        ...     {"income": [26, 22, 31, 28], "crime": [3, 8, 2, 5]},
        ...     index=["Alder", "Birch", "Cedar", "Elm"],
        ... )
        >>> ranking = rankmi.rank(towns, higher_is_better="income", lower_is_better="crime")
        >>> explanation = ranking.explain("Cedar", versus="Alder")
        >>> explanation.attributes.set_index("name")["difference"].to_dict()
        {'income': 0.25, 'crime': 0.125}
        """
        for label in (row, versus):
            check_not_left_out(label, self._left_out_aggregates)
        explainer = Explainer(
            ranking=self,
            table=self.table,
            group_scores=self.group_scores,
            data=self._data,
            periods=self._periods,
            positions=self._positions,
            labels=self._labels,
        )
        return explainer.explain(row, versus, since)

    def save(self, path: FilePath) -> None:
        """Save the indicators, weights and scales as a basis, with which to score other rows.

        ``rank(data, basis=path)`` then scores new rows exactly as these rows were scored.

        Parameters
        ----------
        path : str or path-like
            The JSON file to write.

        Raises
        ------
        InputError
            If the file cannot be written, or if it is one of the ranking's input files.

        Examples
        --------
        >>> import tempfile
        >>> from pathlib import Path
        >>> import pandas as pd
        >>> import rankmi
        >>> towns = pd.DataFrame({"income": [26, 22, 31, 28], "crime": [3, 8, 2, 5]})
        >>> ranking = rankmi.rank(towns, higher_is_better="income", lower_is_better="crime")
        >>> new_town = pd.DataFrame({"income": [28], "crime": [3]})
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     ranking.save(Path(folder, "basis.json"))
        ...     scored = rankmi.rank(new_town, basis=Path(folder, "basis.json"))
        >>> scored.table[["score", "basis_rank"]]
           score  basis_rank
        0  0.625           2
        """
        check_destination(path, "basis", *self._inputs)
        latest_rows = self._periods.members[-1]
        save_basis(self._data, latest_rows, path)

    def to_frame(self) -> pd.DataFrame:
        """Return the rows from best to worst, as ``rankmi rank --format csv`` writes them.

        Returns
        -------
        pandas.DataFrame
            Each row's position (``row``) and label (``id``), followed by the columns of `table` and
            of `group_scores`. With periods, the rows are sorted by period and then by rank.
        """
        frame = pd.concat(self._sort_by_rank(self.group_scores), axis=1)
        # A group can share its name with another column, such as "score".
        unique_names, _ = deduplicate_names(frame.columns)
        return frame.set_axis(unique_names, axis=1)

    @property
    def _indicators(self) -> list[Indicator]:
        return self._data.formula.indicators

    @property
    def _interval_description(self) -> str:
        """A sentence that lists the sources of uncertainty that the intervals cover."""
        if not self.varied:
            return "The intervals cover no uncertainty, because all that was to vary is fixed here."
        sources = "; ".join(VARIATION_DESCRIPTIONS[variation] for variation in self.varied)
        return f"The intervals cover: {sources}."

    def _to_indicator_series(self, values: list[Any], name: str) -> pd.Series:
        """Index values in the formula's order by indicator name, and put the heaviest first."""
        formula = self._data.formula
        order = argsort_descending(formula.shares)
        index = make_name_index([formula.names[column] for column in order])
        return pd.Series([values[column] for column in order], index=index, name=name)

    def _sort_by_rank(self, by_row: pd.DataFrame) -> list[pd.DataFrame]:
        """Return the labelled table and `by_row`, both sorted by period and then by rank.

        `by_row` has one row for each row of `table`, in the same order.
        """
        frame = self.table.reset_index(drop=True)
        frame.insert(0, "id", pd.Series(labels_to_ids(self._labels, len(frame)), dtype=object))
        frame.insert(0, "row", self._positions)
        ranks = frame["rank"].to_numpy(float, na_value=np.inf)  # unranked rows go last
        order = np.lexsort([ranks, self._periods.codes])
        return [part.iloc[order].reset_index(drop=True) for part in (frame, by_row)]

    def _values_frame(self) -> pd.DataFrame:
        """Return the raw values of the indicators, heaviest first, and then of their denominators.

        The rows are in the order of `table`. Ordered text is given by its levels.
        """
        data = self._data
        columns: dict[Name, Any] = {}
        for column in argsort_descending(data.formula.shares):
            indicator = self._indicators[column]
            values = data.values[column]
            columns[indicator.name] = (
                list(map(indicator.decode_value, values)) if indicator.levels else values
            )
        for name, values in data.denominators.items():
            columns.setdefault(name, values)  # A denominator may be an indicator too.
        return pd.DataFrame(columns)

    def _footnotes(self) -> list[str]:
        heaviest = self.weights.head(_MAX_WEIGHTS_LISTED)
        weights = "; ".join(
            f"{name} {weight:.1%} ({DIRECTION_WORDS[direction]} is better)"
            for (name, weight), direction in zip(heaviest.items(), self.directions, strict=False)
        )
        notes = [f"Weights: {weights}", self.orientation.description]
        if "rank_low" in self.table:
            notes.append(self._interval_description)
        return notes

    def _draw(self, canvas: "Canvas") -> "Axes":
        # matplotlib is optional, so it is imported only when a plot is requested.
        from rankmi.output.plots import figures

        statement = "" if self.method == "framework" else self.orientation.statement
        return figures.plot_ranking(self.to_frame(), self.periods, statement, canvas)

    def _used_columns_frame(self) -> pd.DataFrame:
        titles = [indicator.title for indicator in self._indicators]
        units = [indicator.unit for indicator in self._indicators]
        columns = [
            self.directions,
            self.weights,
            self.direction_sure,
            self._to_indicator_series(titles, "title"),
            self._to_indicator_series(units, "unit"),
        ]
        frame = pd.concat(columns, axis=1)
        frame.insert(0, "name", [str(name) for name in frame.index])
        return frame

    def _fields(self) -> dict[str, Any]:
        rows, group_scores = self._sort_by_rank(self.group_scores)
        records = to_json_records(rows)
        if len(group_scores.columns):
            for record, scores in zip(records, to_json_records(group_scores), strict=True):
                record["groups"] = scores

        fields: dict[str, Any] = {"method": self.method, "orientation": self.orientation.to_dict()}
        if "rank_low" in rows:
            fields["varied"] = self.varied
        if self.comparison:
            fields["comparison"] = self.comparison.to_dict()
        fields["attributes"] = to_json_records(self._used_columns_frame())
        fields["ranking"] = records
        return fields
