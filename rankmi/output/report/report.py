"""The public function `report`, which writes a ranking as a web page."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from rankmi.core.engine.runners import Client
from rankmi.core.engine.tiles import estimate_work
from rankmi.errors import emit_warnings, require_extra, require_integer
from rankmi.features.roles import Target
from rankmi.files import FilePath, check_destination, check_suffix, write_atomically
from rankmi.io.frames import TableLike
from rankmi.io.options import Cell, Conditions, MissingRule, MissingValues
from rankmi.names import ColumnNames, Name
from rankmi.options import collect_arguments
from rankmi.ranking.options import FrameworkLike, RankK, RankOptions
from rankmi.ranking.pipeline import build_ranking, rank_rows
from rankmi.ranking.plan import RankingPlan
from rankmi.ranking.result import Ranking
from rankmi.ranking.scoring.rules import Aggregate, Fill, ScaleKind
from rankmi.ranking.scoring.scored_index import ScoredIndex
from rankmi.ranking.scoring.simulations import Variation
from rankmi.selection.options import MethodName, Seed
from rankmi.selection.stability import compute_stability

_N_SIMULATIONS = 100
_N_SIMULATIONS_IF_LARGE = 20
_LARGE_WORK = 200_000_000


def report(
    data: TableLike,
    path: FilePath,
    *,
    k: RankK = "named",
    higher_is_better: ColumnNames = (),
    lower_is_better: ColumnNames = (),
    method: MethodName = "robust",
    target: Target = None,
    group: Name | None = None,
    framework: FrameworkLike | None = None,
    basis: FilePath | None = None,
    weight: Mapping[Name, float | str] | None = None,
    scale: ScaleKind | None = None,
    aggregate: Aggregate | None = None,
    fill: Fill | None = None,
    min_coverage: float | None = None,
    intervals: int | None = None,
    vary: Variation | Sequence[Variation] = (),
    compare: Name | None = None,
    stability: int | None = None,
    title: str | None = None,
    first_means: str | None = None,
    command: str | None = None,
    id: Name | list[Name] = None,
    columns: ColumnNames = None,
    exclude: ColumnNames = (),
    time: Name | None = None,
    order: Mapping[Name, Sequence[Cell]] | None = None,
    keep: ColumnNames = (),
    missing: MissingRule = "pairwise",
    min_overlap: int | None = None,
    random_state: Seed = 0,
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
) -> Ranking:
    """Rank the rows, and write the ranking with its evidence as one offline HTML page.

    The page explains each row, shows how certain the ranks are, and lets the reader try other
    weights. The ranking is the one that `rank` gives with the same options.

    Parameters
    ----------
    data : DataFrame, array, sparse matrix, path, list of paths or open file
        The table, with a row for each thing to rank and a column for each indicator. pandas, polars
        and Arrow frames are accepted. Several files are stacked or joined.
    path : path
        The HTML file to write.
    k : int, "named", "auto", "all" or None, default="named"
        The indicators to rank by. "named" uses exactly the columns with a named direction or a
        weight, if two or more have a direction; otherwise it acts as "auto". "auto" uses the groups
        of the named columns. A number selects that many, and "all" and None use every usable
        column.
    higher_is_better : str or list of str, optional
        The columns in which a higher value is better, by name or glob.
    lower_is_better : str or list of str, optional
        The columns in which a lower value is better, by name or glob.
    method : {"robust", "mean", "mrmr", "cover"}, default="robust"
        The selection method. "mean" scores a feature by its mean RMI with the others, as published.
        "robust" corrects that for chance, for few distinct values and for near-duplicates. "mrmr"
        adds a penalty for redundancy. "cover" picks features that together explain the target or,
        without one, represent the whole table.
    target : str, int or array-like of shape (n_samples,), optional
        An ordered target, as a column's name or as one value for each row. Each feature is then
        scored against it rather than against the other features.
    group : str, optional
        Use only the group of related features that contains this one.
    framework : path or DataFrame, optional
        A table of your own indicators, with their groups, directions and weights.
    basis : path, optional
        A file that `Ranking.save` wrote. The rows are scored with its indicators, weights and
        scales.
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
    intervals : int, optional
        The number of simulations from which each rank gets a 90% interval. By default it is 100, or
        20 for a large table.
    vary : str or list of str, optional
        The sources of uncertainty that the intervals cover: "rows", "weights", "gaps" (the missing
        values) and "scale". By default they are the first three.
    compare : str, optional
        A column with a published rank or score, to compare the ranking with.
    stability : int, optional
        The number of random halves of the rows on which the selection is repeated. By default it is
        100, or 20 for a large table.
    title : str, optional
        The heading of the page. By default it is the title of the framework's top group, if there
        is one.
    first_means : str, optional
        What rank 1 stands for, such as "most fragile". By default the page says which indicators
        are higher or lower in the first rows.
    command : str, optional
        The command that made the page, to show in its last section.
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
    random_state : int, RandomState or None, default=0
        The seed of all random samples.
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
    Ranking
        The ranking that the page shows.

    Raises
    ------
    InputError
        If the table or an option cannot be used, or the file cannot be written.
    ImportError
        If the `plot` extra is not installed.

    Warns
    -----
    DataWarning
        For each note about the data, such as a row that was dropped. The result lists them too.

    See Also
    --------
    rank : Rank the rows without writing a page. Its notes give the formula.

    Examples
    --------
    >>> import tempfile, pandas as pd, rankmi
    >>> jobs = pd.DataFrame({"pay": [3, 1, 4, 2], "hours": [38, 45, 35, 47]}, index=[*"ABCD"])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = f"{folder}/jobs.html"
    ...     ranking = rankmi.report(jobs, path, higher_is_better="pay", lower_is_better="hours")
    >>> ranking.table["rank"].idxmin()
    'C'
    """
    options = RankOptions.from_arguments(collect_arguments(locals()))
    require_extra("plot")
    from rankmi.output.report.context import ReportContext
    from rankmi.output.report.page import render_page
    from rankmi.output.report.provenance import describe_withheld_options

    check_destination(path, "html", data, framework, basis, drop_rows)
    check_suffix(path, ".html .htm")
    index, plan = rank_rows(data, options)
    default = _choose_n_simulations(index, plan)
    ranking = build_ranking(index, plan, options, default if intervals is None else intervals)
    shares = _measure_stability(plan, default if stability is None else stability, options.seed)
    context = ReportContext(
        index, plan, ranking, shares, options, title, Path(path).stem, first_means
    )
    write_atomically(path, [render_page(context, command).encode()])
    ranking = replace(ranking, warnings=ranking.warnings + describe_withheld_options(context))
    emit_warnings(ranking.warnings)
    return ranking


def _measure_stability(plan: RankingPlan | None, n_subsamples: int, seed: int) -> dict[Name, float]:
    """Return the share of subsamples that pick each of the plan's picks."""
    require_integer("stability", n_subsamples, 0)
    if plan is None or not n_subsamples:
        return {}
    choice = plan.choice
    shares = compute_stability(choice.selector, choice.rule, choice.picks, n_subsamples, seed)
    return {plan.features.names[feature]: shares[feature] for feature in choice.picks}


def _choose_n_simulations(index: ScoredIndex, plan: RankingPlan | None) -> int:
    n_features = len(plan.features.names if plan else index.data.normalised)
    is_large = estimate_work(index.n_rows, n_features**2 // 2) > _LARGE_WORK
    return _N_SIMULATIONS_IF_LARGE if is_large else _N_SIMULATIONS
