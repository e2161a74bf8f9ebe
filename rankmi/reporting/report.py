"""`report`: one selection and its ranking, as a page."""

import os
from dataclasses import dataclass, field, fields

from rankmi.attributes.frames import TableLike
from rankmi.engine.tiles import work_of
from rankmi.errors import InputError, require_extra, warn
from rankmi.files import FilePath, check_destination, write_whole
from rankmi.names import shortened
from rankmi.ranking.index import index_of
from rankmi.ranking.options import RankingOptions
from rankmi.ranking.rank import ranking_of
from rankmi.ranking.result import Ranking
from rankmi.reporting.evidence import evidence_of
from rankmi.selection.halves import on_halves
from rankmi.selection.options import K
from rankmi.selection.pipeline import Decision
from rankmi.selection.select import StabilityOptions, has_a_cut, selection_of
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
    command : str, optional
        What the page quotes as having made it.
    """

    path: FilePath = field(kw_only=False)
    k: K = "auto"
    stability: int | None = None
    intervals: int | None = None
    command: str | None = None


@takes(ReportOptions)
def report(data: TableLike, options: ReportOptions) -> Ranking:
    """Write a selection and its ranking as one HTML file, which opens offline.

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

    check_destination(options.path, data)
    index = index_of(data, options)
    if index.weighing is None:
        raise InputError("The report takes no framework or basis.")
    decision = index.weighing.decision
    stability, intervals = (_draws(decision, n) for n in (options.stability, options.intervals))
    halves = on_halves(decision, max(stability, intervals))
    ranking = ranking_of(index, options, intervals, halves)
    stability = stability if has_a_cut(decision) else 0
    selection = selection_of(decision, halves[:stability], wants_stability=stability > 0)
    evidence = evidence_of(decision, index, selection, ranking)
    title = os.path.basename(data) if isinstance(data, str | os.PathLike) else "-"
    command = options.command or _as_call(data, options)
    text = page(evidence, "" if title == "-" else title, command, [stability, intervals])
    write_whole(options.path, [text.encode()])
    warn(ranking.warnings)
    return ranking


def _draws(decision: Decision, asked: int | None) -> int:
    if not decision.chosen:
        return 0
    if asked is not None:
        return asked
    columns = decision.attributes.columns
    is_large = work_of(columns.rows, columns.width**2 // 2) > _LARGE_WORK
    return _DRAWS_IF_LARGE if is_large else _DRAWS


def _as_call(data: TableLike, options: ReportOptions) -> str:
    parts = [repr(os.fspath(data)) if isinstance(data, str | os.PathLike) else "data"]
    for option in fields(options):
        value = getattr(options, option.name)
        if value is not option.default:
            parts.append(f"{option.name}={shortened(repr(value), 200)}")
    return f"rankmi.report({', '.join(parts)})"
