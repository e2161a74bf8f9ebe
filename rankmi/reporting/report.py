"""`report`: a ranking, and why to believe it, as a page for the person who receives it."""

from dataclasses import dataclass, field
from pathlib import Path

from rankmi.attributes.frames import TableLike
from rankmi.engine.tiles import work_of
from rankmi.errors import require_extra, warn
from rankmi.files import FilePath, check_destination, write_whole
from rankmi.ranking.index import Index, index_of
from rankmi.ranking.options import RankingOptions
from rankmi.ranking.rank import ranking_of
from rankmi.ranking.result import Ranking
from rankmi.selection.halves import Half, on_halves
from rankmi.selection.options import K
from rankmi.selection.select import Selection, StabilityOptions, has_a_cut, selection_of
from rankmi.signatures import takes

_DRAWS, _DRAWS_IF_LARGE, _LARGE_WORK = 100, 20, 200_000_000


@dataclass(frozen=True, kw_only=True)
class ReportOptions(RankingOptions, StabilityOptions):
    """
    path : path
        The HTML file to write.
    stability : int, optional
        Half-samples that show how sure the selection is. By default 100, or 20 on a large table.
    intervals : int, optional
        Draws behind each rank's 90% interval. By default 100, or 20 on a large table.
    title : str, optional
        The page's heading. By default the title of a framework's single top group, or "Ranking".
    command : str, optional
        What made the page, for its last section.
    """

    path: FilePath = field(kw_only=False)
    k: K = "auto"
    stability: int | None = None
    intervals: int | None = None
    title: str | None = None
    command: str | None = None


@takes(ReportOptions)
def report(data: TableLike, options: ReportOptions) -> Ranking:
    """Write a ranking, and why to believe it, as one HTML file that opens offline.

    Parameters
    ----------
    {parameters}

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
    require_extra("plot")
    from rankmi.reporting.page import page
    from rankmi.reporting.subject import Subject

    check_destination(options.path, data, options.framework, options.basis)
    index = index_of(data, options)
    draws = _draws(index, options.intervals)
    selection, halves = _selection(index, options, draws if "rows" in options.variations else 0)
    ranking = ranking_of(index, options, draws, halves)
    subject = Subject(index, ranking, selection, options, options.title, Path(options.path).stem)
    write_whole(options.path, [page(subject, options.command).encode()])
    warn(ranking.warnings)
    return ranking


def _selection(
    index: Index, options: ReportOptions, draws: int
) -> tuple[Selection | None, list[Half]]:
    """The selection, and half-samples enough for its stability and for the intervals."""
    if index.weighing is None:
        return None, []
    decision = index.weighing.decision
    stability = _draws(index, options.stability) if has_a_cut(decision) else 0
    halves = on_halves(decision, max(stability, draws) if decision.chosen else 0)
    return selection_of(decision, halves[:stability], wants_stability=stability > 0), halves


def _draws(index: Index, asked: int | None) -> int:
    if not index.composite.formula.names:
        return 0
    if asked is not None:
        return asked
    width = len(
        index.weighing.decision.attributes.names if index.weighing else index.composite.standings
    )
    is_large = work_of(index.origin.rows, width**2 // 2) > _LARGE_WORK
    return _DRAWS_IF_LARGE if is_large else _DRAWS
