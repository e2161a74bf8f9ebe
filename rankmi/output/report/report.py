"""`report`: a ranking, and why to believe it, as a page for the person who receives it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Unpack

from rankmi.core.engine.tiles import work_of
from rankmi.errors import require_count, require_extra, warn
from rankmi.files import FilePath, check_destination, check_suffix, write_whole
from rankmi.io.frames import TableLike
from rankmi.names import Name
from rankmi.options import describe
from rankmi.ranking.options import RankingKeywords, RankingOptions
from rankmi.ranking.plan import Plan
from rankmi.ranking.rank import index_of, ranking_of
from rankmi.ranking.result import Ranking
from rankmi.ranking.scoring.index import Index
from rankmi.selection.choice import K, stability_of
from rankmi.selection.options import DirectedKeywords

_DRAWS = 100
_DRAWS_IF_LARGE = 20
_LARGE_WORK = 200_000_000


@dataclass(frozen=True, kw_only=True)
class ReportOptions(RankingOptions):
    intervals: Annotated[
        int | None, "Draws behind each rank's 90% interval: 100, or 20 if large."
    ] = None
    stability: Annotated[int | None, "Half-samples that show how sure the choice is; likewise."] = (
        None
    )
    title: Annotated[str | None, "The page's heading; else that of a framework's top group."] = None
    command: Annotated[str | None, "What made the page, for its last section."] = None


class ReportKeywords(RankingKeywords, DirectedKeywords, total=False):
    stability: int | None
    title: str | None
    command: str | None
    k: K


def report(data: TableLike, path: FilePath, **options: Unpack[ReportKeywords]) -> Ranking:
    """Write a ranking, and why to believe it, as one HTML file that opens offline.

    Parameters
    ----------
    path : path
        The HTML file to write.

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
    wanted = ReportOptions(**options)
    require_extra("plot")
    from rankmi.output.report.making import on_withheld
    from rankmi.output.report.page import page
    from rankmi.output.report.subject import Subject

    check_destination(path, "html", data, wanted.framework, wanted.basis, wanted.drop_rows)
    check_suffix(path, ".html .htm")
    index, plan = index_of(data, wanted)
    usual = _usual_draws(index, plan)
    ranking = ranking_of(
        index, plan, wanted, usual if wanted.intervals is None else wanted.intervals
    )
    stability = _stability(
        plan, usual if wanted.stability is None else wanted.stability, wanted.seed
    )
    subject = Subject(index, plan, ranking, stability, wanted, wanted.title, Path(path).stem)
    write_whole(path, [page(subject, wanted.command).encode()])
    ranking = replace(ranking, warnings=ranking.warnings + on_withheld(subject))
    warn(ranking.warnings)
    return ranking


describe(report, ReportOptions)


def _stability(plan: Plan | None, draws: int, seed: int) -> dict[Name, float]:
    require_count("stability", draws, 0)
    if plan is None or not draws:
        return {}
    shares = stability_of(plan.picker, plan.rule, plan.chosen, draws, seed)
    return {plan.attributes.names[column]: shares[column] for column in plan.chosen}


def _usual_draws(index: Index, plan: Plan | None) -> int:
    width = len(plan.attributes.names if plan else index.composite.standings)
    return _DRAWS_IF_LARGE if work_of(index.rows, width**2 // 2) > _LARGE_WORK else _DRAWS
