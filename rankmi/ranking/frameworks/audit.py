"""The public function `audit`, which checks the statistical coherence of a framework."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.correlation import to_percentiles
from rankmi.core.engine.runners import Client
from rankmi.errors import emit_warnings
from rankmi.features.provenance import build_provenance
from rankmi.files import FilePath
from rankmi.io.frames import TableLike
from rankmi.io.options import Cell, Conditions, MissingRule, MissingValues
from rankmi.names import ColumnNames, Name
from rankmi.options import collect_arguments
from rankmi.ranking.frameworks.building import build_index_from_framework
from rankmi.ranking.frameworks.coherence import (
    compute_group_coherence,
    compute_indicator_coherence,
    find_near_duplicate_indicators,
)
from rankmi.ranking.frameworks.findings import (
    AuditCase,
    AuditFinding,
    IndicatorDiagnostics,
    find_cases,
    write_findings,
)
from rankmi.ranking.frameworks.outliers import find_outlier_rows
from rankmi.ranking.options import FrameworkLike, RankOptions
from rankmi.ranking.scoring.rules import Aggregate, Fill, ScaleKind
from rankmi.ranking.scoring.scored_index import ScoredIndex
from rankmi.results import Result, to_json_records


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Audit(Result):
    """The statistical checks of a composite index, as returned by `audit`.

    Attributes
    ----------
    findings : list of str
        A sentence for each kind of problem that was found, the most serious first.
    groups : DataFrame
        A row for each group, with these columns:

        - ``name``: the name of the group.
        - ``reliability``: Cronbach's alpha over all the indicators within the group.
        - ``weight``: its share of the total weight.
        - ``fit``: its Spearman correlation with the mean of the other members of its parent.
        - ``influence``: the mean absolute change in rank when the group is left out.
        - ``reliability_of_members``: Cronbach's alpha over its direct members.
    attributes : DataFrame
        A row for each indicator, with these columns:

        - ``name`` and ``group``: the indicator and the group that it belongs to.
        - ``fit``: its item-rest correlation, or NaN if it is alone in its group.
        - ``best_group`` and ``best_fit``: the group with which it correlates most, and that
          correlation.
        - ``weight``: its share of the total weight.
        - ``influence``: the mean absolute change in rank when the indicator is left out.
        - ``flags``: a list of its problems, which `audit` defines.
    rows : int
        The number of rows that were used.
    skipped : dict
        The reason that each other column was not used, by name.
    warnings : list of str
        Notes on how the table and the framework were read.
    provenance : dict
        The version, files and options that produced the result.

    See Also
    --------
    audit : Check a framework against the data.

    Examples
    --------
    >>> import pandas as pd
    >>> import rankmi
    >>> towns = pd.DataFrame({"income": [10, 20, 30, 40, 50], "jobs": [2, 1, 4, 3, 5]})
    >>> framework = pd.DataFrame({"name": ["income", "jobs"], "group": "economy", "direction": 1})
    >>> result = rankmi.audit(towns, framework)
    >>> result.attributes["fit"].round(2).tolist()
    [0.8, 0.8]
    >>> result.groups["reliability"].round(2).tolist()
    [0.89]
    """

    findings: list[str]
    groups: pd.DataFrame
    attributes: pd.DataFrame
    _structured_findings: list[AuditFinding]  # `findings` again, with the cases as a list
    _cases: list[AuditCase]  # every case, which the report puts in its own words

    def to_frame(self) -> pd.DataFrame:
        """Return the statistics and flags of the indicators.

        Returns
        -------
        DataFrame
            The table `attributes`, which has a row for each indicator.
        """
        return self.attributes

    def _footnotes(self) -> list[str]:
        return self.findings

    def _fields(self) -> dict[str, Any]:
        return {
            "findings": self.findings,
            "groups": to_json_records(self.groups),
            "attributes": to_json_records(self.attributes),
        }


def audit(
    data: TableLike,
    framework: FrameworkLike,
    *,
    weight: Mapping[Name, float | str] | None = None,
    scale: ScaleKind | None = None,
    aggregate: Aggregate | None = None,
    fill: Fill | None = None,
    min_coverage: float | None = None,
    higher_is_better: ColumnNames = (),
    lower_is_better: ColumnNames = (),
    id: Name | list[Name] = None,
    columns: ColumnNames = None,
    exclude: ColumnNames = (),
    time: Name | None = None,
    order: Mapping[Name, Sequence[Cell]] | None = None,
    keep: ColumnNames = (),
    missing: MissingRule = "pairwise",
    min_overlap: int | None = None,
    n_jobs: int | None = None,
    client: Client | None = None,
    sep: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str = "utf-8",
    sheet: str | int | None = None,
    cells: str | None = None,
    header_row: int | None = None,
    no_header: bool = False,
    no_tidy: bool = False,
    na_values: MissingValues = (),
    where: Conditions | None = None,
    where_not: Conditions | None = None,
    drop_rows: Sequence[Cell] | FilePath | None = None,
    pivot: Name | None = None,
    values: ColumnNames = (),
    transpose: bool = False,
    alias: Mapping[str, str] | None = None,
    latest: bool = False,
) -> Audit:
    r"""Audit a composite index by item-rest correlations and Cronbach's alpha.

    The audit checks whether the data support the groups and directions of a framework. It flags
    indicators that conflict with their group, belong in another, duplicate each other or have
    outliers, and it measures how much each indicator and group affects the ranks.

    Parameters
    ----------
    data : DataFrame, array, sparse matrix, path, list of paths or open file
        The table, with a row for each thing to rank and a column for each indicator. pandas, polars
        and Arrow frames are accepted. Several files are stacked or joined.
    framework : path or DataFrame
        A table of your own indicators, with their groups, directions and weights.
    weight : dict, optional
        Weights by column, glob or group. A number is relative to the top indicator, which weighs 1.
        A string such as "40%" is a share of the whole.
    scale : {"percentile", "minmax", "zscore", "none"}, optional
        How each indicator is normalised. By default it is "percentile".
    aggregate : {"mean", "geometric"}, optional
        The kind of weighted mean that combines the normalised values. By default it is "mean".
    fill : {"none", "median", "worst"}, optional
        What replaces a missing value. By default nothing does, and the row is scored on the
        indicators that it has.
    min_coverage : float, optional
        The share of the total weight for which a row needs values in order to be ranked. By default
        it is 0.5.
    higher_is_better : str or list of str, optional
        The columns in which a higher value is better, by name or glob.
    lower_is_better : str or list of str, optional
        The columns in which a lower value is better, by name or glob.
    id : str or list of str, optional
        The column of row labels. Give a list if several files name it differently. By default it is
        detected.
    columns : str or list of str, optional
        Use only these columns, by name or glob.
    exclude : str or list of str, optional
        Leave out these columns, by name or glob.
    time : str, optional
        The column of periods, such as years. It is never a feature, and a ranking ranks the rows
        within each period.
    order : dict, optional
        The levels of text columns from low to high, by name or glob, as in ``{"q*": ["never",
        "often"]}``.
    keep : str or list of str, optional
        Row labels or column names to take as they are; columns take globs. No check stops at them,
        drops them, skips them, or reads one of their numbers as missing. In a file, "line 6"
        accepts a short row or a quoted line break there, and "short rows" accepts every short row.
    missing : {"pairwise", "drop", "error"}, default="pairwise"
        What to do about missing values: compare each pair of features on the rows that both have,
        drop incomplete rows, or raise an error.
    min_overlap : int, optional
        The number of rows that two features must share to be compared. By default it is 10, or half
        of the rows if that is less, and at least 2.
    n_jobs : int, optional
        The number of threads. By default every core is used. The result does not depend on it.
    client : distributed.Client, optional
        A Dask client on which to compare the features. It is left open.
    sep : str, optional
        Files only. The separator: one character, "tab" or "space". By default it is detected.
    decimal : {".", ","}, optional
        Files only. The decimal mark. By default it is detected.
    encoding : str, default="utf-8"
        Files only. The text encoding, such as "cp1252". It is never guessed.
    sheet : str or int, optional
        Files only. The sheet of a workbook, by name or counted from 1.
    cells : str, optional
        Files only. Read only this range, such as "A3:F40" or "A3:F".
    header_row : int, optional
        Files only. The line that holds the column names, counted from 1.
    no_header : bool, default=False
        Files only. The file has no line of column names.
    no_tidy : bool, default=False
        Files only. Skip the checks for total rows and missing-value codes, and read the file as it
        is.
    na_values : str, float, list or dict, optional
        Files only. More values to read as missing, such as -999. A dictionary gives them by column,
        as in ``{"age": [98, 99]}``.
    where : dict, optional
        Files only. Keep only the rows that meet these conditions, as in ``{"year": [2015, 2016],
        "cost <=": 900}``.
    where_not : dict, optional
        Files only. Leave out the rows that meet these conditions.
    drop_rows : list or path, optional
        Files only. Leave out the rows with these labels. A file lists one label on each line.
    pivot : str, optional
        Files only. For a table in long format, the column whose cells name the features.
    values : str or list of str, optional
        Files only. The column that holds the values for `pivot`. Of several, the last one with a
        value is used, unless `time` names a column that the file lacks. Then each is a period.
    transpose : bool, default=False
        Files only. The features are the file's rows, and the samples are its columns.
    alias : dict, optional
        Files only. Row labels to read as other labels, in every file, as in ``{"Burma":
        "Myanmar"}``.
    latest : bool, default=False
        Files only. With `time`, keep one row for each label, with each column's most recent value.

    Returns
    -------
    Audit
        The `findings` as sentences, and the statistics as the DataFrames `groups` and `attributes`.
        The latter has a row for each indicator.

    Raises
    ------
    InputError
        If the table, the framework or an option cannot be used.

    Warns
    -----
    DataWarning
        For each note on how the table and the framework were read, such as an ignored column.

    See Also
    --------
    rank : Score and rank the rows by a framework.
    groups : Find groups of related features, from which to draft a framework.
    report : Write the ranking and its audit as an HTML page.

    Notes
    -----
    The correlations are computed on percentiles, after each indicator's direction is applied. An
    indicator's ``fit`` is its item-rest correlation: its Spearman correlation with the mean of the
    other indicators in its group. A group's reliability is Cronbach's standardised alpha,

    .. math:: \alpha = \frac{k \bar{r}}{1 + (k - 1) \bar{r}},

    where :math:`\bar{r}` is the mean Spearman correlation between its :math:`k` items. A group is
    reported if either of its two reliabilities is below 0.6. An indicator may have these flags:

    - ``conflicts``: its fit is -0.3 or less.
    - ``outliers``: its absolute skewness is over 2 and its excess kurtosis over 3.5. This is not
      checked under percentiles or goalposts, where outliers do no harm.
    - ``misplaced``: its correlation with another group is at least 0.4, and at least 0.25 more
      than its fit.
    - ``weak``: its fit is between -0.3 and 0.3.
    - ``redundant``: its absolute correlation with another indicator is over 0.96.
    - ``sparse``: over a third of its values are missing.

    A flag need not be a fault, since an index may be meant to combine unrelated things.

    Examples
    --------
    This framework wrongly says that a higher cost is better.

    >>> import numpy as np
    >>> import pandas as pd
    >>> import rankmi
    >>> rng = np.random.default_rng(0)
    >>> values = rng.normal(size=(200, 1)) + rng.normal(size=(200, 5))
    >>> names = ["speed", "comfort", "safety", "range", "cost"]
    >>> cars = pd.DataFrame(values * [1, 1, 1, 1, -1], columns=names)
    >>> framework = pd.DataFrame({"name": names, "direction": "higher"})
    >>> rankmi.audit(cars, framework).attributes["flags"].tolist()
    [[], [], [], [], ['conflicts']]
    """
    options = RankOptions.from_arguments(collect_arguments(locals()))
    index = build_index_from_framework(data, options)
    result = audit_index(index, options)
    emit_warnings(result.warnings)
    return result


def audit_index(index: ScoredIndex, options: RankOptions) -> Audit:
    """Return the audit of an index that is already scored."""
    formula = index.data.formula
    scorer = formula.scorer
    n_indicators = scorer.n_indicators
    # These two arrays run over the indicators and then the groups, as `scorer.shares` does.
    percentiles = to_percentiles(np.vstack([index.data.normalised, index.scores.groups]))
    influences = index.compute_leave_one_out_shifts(list(range(scorer.root)))["mean"].to_numpy()

    indicator_table = compute_indicator_coherence(formula, percentiles[:n_indicators])
    diagnostics = _diagnose_indicators(index, indicator_table, percentiles[:n_indicators])
    indicator_table["weight"] = scorer.shares[:n_indicators]
    indicator_table["influence"] = influences[:n_indicators]
    indicator_table["flags"] = [diagnosis.flags for diagnosis in diagnostics]

    group_table = compute_group_coherence(scorer, percentiles)
    group_table.insert(0, "name", [group.name for group in formula.groups])
    group_table.insert(2, "weight", scorer.shares[n_indicators:])
    group_table.insert(4, "influence", influences[n_indicators:])

    cases = find_cases(diagnostics, to_json_records(group_table))
    findings = write_findings(index, cases)
    return Audit(
        rows=index.n_rows,
        skipped=index.skipped,
        warnings=index.notes,
        provenance=build_provenance(index.table, options.table, **asdict(formula.rules)),
        findings=[finding.sentence for finding in findings],
        groups=group_table,
        attributes=indicator_table,
        _structured_findings=findings,
        _cases=cases,
    )


def _diagnose_indicators(
    index: ScoredIndex, coherence: pd.DataFrame, percentiles: Array
) -> list[IndicatorDiagnostics]:
    """Combine each indicator's correlations with its near-duplicate, missing share and outliers."""
    indicators = index.data.formula.indicators
    near_duplicates = find_near_duplicate_indicators(percentiles)
    missing_shares = 1 - (~np.isnan(percentiles)).sum(axis=1) / index.n_rows
    diagnostics = []
    for position, correlations in enumerate(coherence.to_dict("records")):
        indicator = indicators[position]
        near_duplicate = near_duplicates[position]
        diagnostics.append(
            IndicatorDiagnostics(
                indicator=indicator,
                fit=correlations["fit"],
                best_group=correlations["best_group"],
                best_fit=correlations["best_fit"],
                near_duplicate=None if near_duplicate is None else indicators[near_duplicate],
                missing_share=missing_shares[position],
                outlier_rows=find_outlier_rows(indicator, index.data.compute_ratios(position)),
            )
        )
    return diagnostics
