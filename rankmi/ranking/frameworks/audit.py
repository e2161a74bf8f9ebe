"""`audit`: does the data bear a framework out?"""

import operator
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
from rankmi.io.options import Cell, Cells, Conditions, MissingRule
from rankmi.names import ColumnNames, Name
from rankmi.options import collect_arguments
from rankmi.ranking.frameworks.building import build_index_from_framework
from rankmi.ranking.frameworks.coherence import (
    compute_group_coherence,
    compute_indicator_coherence,
    find_near_duplicate_indicators,
)
from rankmi.ranking.frameworks.findings import AuditFinding, FindingWriter, IndicatorDiagnostics
from rankmi.ranking.frameworks.outliers import find_outlier_rows
from rankmi.ranking.options import FrameworkLike, RankOptions
from rankmi.ranking.scoring.indicator import get_title
from rankmi.ranking.scoring.rules import Aggregate, Fill, ScaleKind
from rankmi.ranking.scoring.scored_index import ScoredIndex
from rankmi.results import Result, to_json_records


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Audit(Result):
    """What `audit` returns.

    Attributes
    ----------
    findings : list of str
        What to look at, in a sentence for each kind, the gravest first.
    groups : DataFrame
        `name`, `reliability` over all its attributes, `weight` as a share of the whole, `fit` with
        its siblings, `influence`, and `reliability_of_members`.
    attributes : DataFrame
        `name`, `group`, `fit`, `best_group`, `best_fit`, `weight`, `influence` (the mean places
        that rows move without it) and `flags`.
    rows, skipped, warnings, provenance
        The rows that took part, the reason for each other column, the notes, and how it was made.

    Examples
    --------
    >>> framework = pd.DataFrame({"name": ["on_time", "audit", "age"], "direction": 1})
    >>> audit("sample_data/graded.csv", framework).attributes["flags"].tolist()
    [[], [], ['weak']]
    """

    findings: list[str]
    groups: pd.DataFrame
    attributes: pd.DataFrame
    _structured_findings: list[AuditFinding]  # the findings, as lists to show

    def to_frame(self) -> pd.DataFrame:
        return self.attributes

    def _footnotes(self) -> list[str]:
        return self.findings

    def _fields(self) -> dict[str, Any]:
        tables = {
            "groups": to_json_records(self.groups),
            "attributes": to_json_records(self.attributes),
        }
        return {"findings": self.findings, **tables}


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
    na_values: Cells = (),
    where: Conditions | None = None,
    where_not: Conditions | None = None,
    drop_rows: Sequence[Cell] | FilePath | None = None,
    pivot: Name | None = None,
    values: ColumnNames = (),
    transpose: bool = False,
) -> Audit:
    """Check a framework against the data.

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
    missing : {"pairwise", "drop", "error"}, default="pairwise"
        What to do about missing values: compare each pair of features on the rows that both have,
        drop incomplete rows, or raise an error.
    min_overlap : int, optional
        The number of rows that two features must share to be compared. By default it is 10, or all
        the rows of a smaller table.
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
    na_values : str, float or list, optional
        Files only. More values to read as missing, such as -999.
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
        value is used.
    transpose : bool, default=False
        Files only. The features are the file's rows, and the samples are its columns.

    Returns
    -------
    Audit

    Raises
    ------
    InputError
        If the table, the framework or an option cannot be used.

    Examples
    --------
    >>> framework = pd.DataFrame({"name": ["on_time", "audit", "defects"], "direction": 1})
    >>> audit("sample_data/graded.csv", framework).attributes["flags"][1]
    ['conflicts']
    """
    wanted = RankOptions.from_arguments(collect_arguments(locals()))
    result = audit_index(build_index_from_framework(data, wanted), wanted)
    emit_warnings(result.warnings)
    return result


def audit_index(index: ScoredIndex, options: RankOptions, for_readers: bool = False) -> Audit:
    """Findings `for_readers` use titles, and give no advice."""
    composite = index.data
    formula = composite.formula
    scorer = formula.scorer
    width = scorer.n_indicators
    percentiles = to_percentiles(np.vstack([composite.normalised, index.scores.groups]))
    influences = index.compute_leave_one_out_shifts(list(range(scorer.root)))["mean"].to_numpy()

    attributes = compute_indicator_coherence(formula, percentiles[:width])
    figures = _figures(index, attributes, percentiles[:width])
    attributes["weight"] = scorer.shares[:width]
    attributes["influence"] = influences[:width]
    attributes["flags"] = [one.flags for one in figures]

    groups = compute_group_coherence(scorer, percentiles)
    groups.insert(0, "name", [group.name for group in formula.groups])
    groups.insert(2, "weight", scorer.shares[width:])
    groups.insert(4, "influence", influences[width:])

    called = get_title if for_readers else operator.attrgetter("name")
    kinds = FindingWriter(index, called, advises=not for_readers).write_findings(
        figures, to_json_records(groups)
    )
    return Audit(
        rows=index.n_rows,
        skipped=index.skipped,
        warnings=index.notes,
        provenance=build_provenance(index.table, options.table, **asdict(formula.rules)),
        findings=[kind.sentence for kind in kinds],
        groups=groups,
        attributes=attributes,
        _structured_findings=kinds,
    )


def _figures(
    index: ScoredIndex, fits: pd.DataFrame, percentiles: Array
) -> list[IndicatorDiagnostics]:
    indicators = index.data.formula.indicators
    copies = find_near_duplicate_indicators(percentiles)
    missing = 1 - (~np.isnan(percentiles)).sum(axis=1) / index.n_rows
    return [
        IndicatorDiagnostics(
            indicator=indicators[place],
            fit=line["fit"],
            best_group=line["best_group"],
            best_fit=line["best_fit"],
            near_duplicate=None if copy is None else indicators[copy],
            missing_share=missing[place],
            outlier_rows=find_outlier_rows(indicators[place], index.data.compute_ratios(place)),
        )
        for place, (line, copy) in enumerate(zip(fits.to_dict("records"), copies, strict=True))
    ]
