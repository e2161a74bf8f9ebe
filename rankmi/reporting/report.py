"""`report`: a ranking, and why to believe it, as a page for the person who receives it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from rankmi.attributes.frames import TableLike
from rankmi.attributes.roles import Target
from rankmi.attributes.table_options import MissingRule
from rankmi.engine.runners import Client
from rankmi.engine.tiles import work_of
from rankmi.errors import require_extra, warn
from rankmi.files import FilePath, check_destination, write_whole
from rankmi.keywords import describe
from rankmi.names import ColumnNames, Name
from rankmi.ranking.rank import ranking_of
from rankmi.ranking.rank_options import FrameworkLike, RankingOptions, Variation
from rankmi.ranking.result import Ranking
from rankmi.scoring.index import Index, index_of
from rankmi.scoring.rules import Aggregate, Fill, ScaleKind
from rankmi.selection.choice import K, stability_of
from rankmi.selection.choice_options import Method

_DRAWS = 100
_DRAWS_IF_LARGE = 20
_LARGE_WORK = 200_000_000


def report(
    data: TableLike,
    path: FilePath,
    *,
    k: K = "auto",
    method: Method = "robust",
    target: Target = None,
    stability: int | None = None,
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
    group: Name | None = None,
    title: str | None = None,
    command: str | None = None,
    higher_is_better: ColumnNames = (),
    lower_is_better: ColumnNames = (),
    id: Name | None = None,
    columns: ColumnNames = None,
    exclude: ColumnNames = (),
    time: Name | None = None,
    missing: MissingRule = "pairwise",
    min_overlap: int | None = None,
    n_jobs: int | None = None,
    random_state: int = 0,
    client: Client | None = None,
) -> Ranking:
    """Write a ranking, and why to believe it, as one HTML file that opens offline.

    Parameters
    ----------
    stability : int, optional
        Half-samples that show how sure the selection is. By default 100, or 20 on a large table.
    intervals : int, optional
        Draws behind each rank's 90% interval. By default 100, or 20 on a large table.
    path : path
        The HTML file to write.
    title : str, optional
        The page's heading. By default the title of a framework's single top group, or "Ranking".
    command : str, optional
        What made the page, for its last section.
    Those that it shares with other functions are listed by `help`.

    Returns
    -------
    Ranking
        The one on the page.

    Raises
    ------
    InputError
        If the table or an option cannot be used, or the file cannot be written.
    ImportError
        Without the `plot` extra.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     report("sample_data/graded.csv", f"{folder}/report.html", exclude="stars").rows
    200
    """
    options = RankingOptions.of(locals())
    require_extra("plot")
    from rankmi.reporting.making import on_withheld
    from rankmi.reporting.page import page
    from rankmi.reporting.subject import Subject

    check_destination(path, "html", data, options.framework, options.basis)
    index = index_of(data, options)
    draws = _draws(index, options.intervals)
    ranking = ranking_of(index, options, draws)
    subject = Subject(index, ranking, _stability(index, options), options, title, Path(path).stem)
    write_whole(path, [page(subject, command).encode()])
    ranking = replace(ranking, warnings=ranking.warnings + on_withheld(subject))
    warn(ranking.warnings)
    return ranking


describe(report)


def _stability(index: Index, options: RankingOptions) -> dict[Name, float]:
    plan = index.plan
    draws = _draws(index, options.stability)
    if plan is None or not draws:
        return {}
    shares = stability_of(plan.picker, plan.rule, plan.chosen, draws, options.seed)
    return {plan.attributes.names[column]: shares[column] for column in plan.chosen}


def _draws(index: Index, asked: int | None) -> int:
    if asked is not None:
        return asked
    width = len(index.plan.attributes.names if index.plan else index.composite.standings)
    is_large = work_of(index.origin.rows, width**2 // 2) > _LARGE_WORK
    return _DRAWS_IF_LARGE if is_large else _DRAWS
