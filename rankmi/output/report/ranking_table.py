"""The ranking's table: its columns, and a line for each row."""

import base64
from typing import Any

import numpy as np
import pandas as pd
from rich.cells import cell_len

from rankmi.arrays import Array
from rankmi.names import deduplicate_names
from rankmi.output.formats import format_csv
from rankmi.output.report.context import ReportContext
from rankmi.output.report.panels import build_row_panels
from rankmi.output.report.sliders import build_slider_model
from rankmi.results import to_json_records

MAX_ROWS_SHOWN = 5_000
_MOST_SAVED = 20_000
_PRINTED_ACROSS = 10  # columns of groups
_LETTER_PIXELS = 7.5
_FIXED_PIXELS = 430  # the rank, the name, the score and a group that the reader chose
_OPTIONAL_PIXELS = 95
_HEADINGS = {
    "period": "Period",
    "rank": "Rank",
    "name": "Name",
    "score": "Score",
    "rank_low": "Likely range from",
    "rank_high": "Likely range to",
    "change": "Change",
    "published": "Published rank",
    "coverage": "Share of the weight with values",
}


def build_ranking_section(subject: ReportContext) -> dict[str, Any]:
    ranking = subject.ranking
    formula = subject.formula
    shown = subject.latest_rows[:MAX_ROWS_SHOWN]
    is_saved_whole = len(ranking.table) <= _MOST_SAVED
    every = np.lexsort([subject.index.ranks, subject.index.periods.codes])
    csv = _as_download(_table(subject, every if is_saved_whole else shown), subject)
    model = build_slider_model(subject, shown)
    opened = build_row_panels(subject, shown, taken=len(csv) + len(model["standings"] or ""))

    lines = to_json_records(_table(subject, shown))
    group_scores = subject.index.scores.groups[:, shown].T.tolist()
    for line, scores, panel in zip(lines, group_scores, opened.panels, strict=True):
        line["groups"] = dict(enumerate(scores, formula.scorer.n_indicators))
        line["panel"] = panel
    has_change = len(ranking.periods) > 1
    has_span = has_change and _add_moves(lines, subject, shown)
    optional = ["rank_low" in ranking.table, has_change, has_span, bool(ranking.comparison)]
    return {
        "lines": lines,
        "opened": opened,
        "model": model,
        "groups": _group_columns(subject, sum(optional)),
        "printed_across": _PRINTED_ACROSS,
        "kinds": {"goalposts" if one.goalposts else one.scale_kind for one in formula.indicators},
        "aggregates": formula.scorer.aggregates,
        "rules": formula.rules,
        "is_by_basis": subject.index.basis is not None,
        "has_intervals": "rank_low" in ranking.table,
        "has_published": ranking.comparison is not None,
        "periods": ranking.periods,
        "has_change": has_change,
        "has_span": has_span,
        "unranked": int(np.isnan(subject.index.ranks[shown]).sum()),
        "cut": len(subject.latest_rows) - len(shown),
        "csv": csv,
        "csv_name": f"{subject.page_name}.csv",
        "is_saved_whole": is_saved_whole,
    }


def _add_moves(lines: list[dict[str, Any]], subject: ReportContext, shown: Array) -> bool:
    """Whether the move over the whole span says anything that the last change does not."""
    index = subject.index
    assert index.labels is not None
    periods = index.periods
    previous = periods.codes[periods.find_previous_rows(index.labels)[shown]]
    gained = subject.like_for_like["gained"].to_dict()
    for line, row, period in zip(lines, shown.tolist(), previous, strict=True):
        if period != len(periods.names) - 2:  # the heading names the last two
            line["change"] = None
        line["span"] = gained.get(row)
    return any(line["span"] != line["change"] for line in lines)


def _table(subject: ReportContext, rows: Array) -> pd.DataFrame:
    """What the table and the saved file both show. Its index holds the rows."""
    table = subject.ranking.table.iloc[rows].set_axis(rows)
    table["name"] = subject.format_labels(rows)
    if subject.ranking.comparison:
        table["published"] = subject.format_published_ranks(rows)
    return table[[key for key in _HEADINGS if key in table]]


def _as_download(table: pd.DataFrame, subject: ReportContext) -> str:
    """In base 64, with the byte-order mark by which Excel knows UTF-8."""
    places = [group.node - subject.formula.scorer.n_indicators for group in subject.groups]
    scores = pd.DataFrame(subject.index.scores.groups[places][:, table.index].T, table.index)
    headings = [_HEADINGS[key] for key in table.columns] + [group.title for group in subject.groups]
    whole = pd.concat([table, scores], axis=1).set_axis(deduplicate_names(headings)[0], axis=1)
    return base64.b64encode("".join(format_csv(whole)).encode("utf-8-sig")).decode()


def _group_columns(subject: ReportContext, optional_columns: int) -> list[dict[str, Any]]:
    """The highest groups first, each with the width of table from which there is room for it."""
    columns = []
    needed = _FIXED_PIXELS + _OPTIONAL_PIXELS * optional_columns
    for group in subject.groups:
        letters = max([5, *(min(cell_len(word), 26) for word in group.title.split())])
        width = round(_LETTER_PIXELS * letters) + 16
        needed += width
        columns.append({"part": group, "width": width, "needs": needed})
    return columns
