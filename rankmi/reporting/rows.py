"""The ranking itself, in which each row opens to its standings."""

import base64
import re
from collections import defaultdict
from typing import Any

from rich.cells import cell_len

from rankmi.kernels.columns import Array
from rankmi.ranking.explainer import strong_and_weak
from rankmi.reporting.subject import Subject
from rankmi.results import records
from rankmi.views.formats import as_csv
from rankmi.views.text import as_written

MOST_ROWS, _MOST_SAVED, _MOST_STANDINGS = 5_000, 20_000, 400_000
_ROOM, _ROW_BYTES = 5_500_000, 420  # what the page may take; and a row, before its standings
_GROUP_LETTERS = 62  # across the columns of group scores


def rows(subject: Subject) -> dict[str, Any] | None:
    ranking, shown = subject.ranking, subject.rows[:MOST_ROWS]
    if not subject.weights:
        return None
    whole = ranking.to_frame()
    is_saved_whole = len(whole) <= _MOST_SAVED
    saved = whole if is_saved_whole else whole.iloc[-len(subject.rows) :].head(MOST_ROWS)
    csv = base64.b64encode("".join(as_csv(saved)).encode()).decode()

    columns = subject.columns[: _MOST_STANDINGS // len(shown)]
    names = [str(subject.formula.names[column]) for column in columns]
    groups = [
        name
        for name in map(str, ranking.group_scores)
        if not ranking.group_scores[name].equals(ranking.table["score"])
    ]
    lines = [
        line
        | {
            "name": label,
            "strong": [subject.formula.names[c] for c in strong],
            "weak": [subject.formula.names[c] for c in weak],
            "groups": scores,
            "history": history,
        }
        for line, label, (strong, weak), scores, history in zip(
            records(ranking.table.iloc[shown]),
            subject.labels(shown),
            strong_and_weak(subject.index.composite, shown),
            ranking.group_scores[groups].to_numpy()[shown].tolist(),
            _histories(subject, shown),
            strict=True,
        )
    ]
    detail = _detail_that_fits(names, groups, len(shown), len(ranking.periods), len(csv))
    for line, cells in zip(lines, _cells(subject, shown, columns, detail == "values"), strict=True):
        line["cells"] = cells
    return {
        "lines": lines,
        "names": names,
        "detail": detail,
        "groups": groups,
        "group_columns": _group_columns(subject, groups),
        "rules": subject.formula.rules,
        "has_intervals": "rank_low" in ranking.table,
        "periods": ranking.periods,
        "cut": len(subject.rows) - len(shown),
        "cut_attributes": len(subject.columns) - len(columns),
        "csv": csv,
        "is_saved_whole": is_saved_whole,
    }


def _detail_that_fits(
    names: list[str], groups: list[str], count: int, periods: int, taken: int
) -> str:
    """`values` beside the standings; `names` without them; or `bare`, with names from the style."""
    letters = sum(len(name.encode()) + 5 * len(re.findall(r"[_/,<>&'\"]", name)) for name in names)
    beside = (
        _ROW_BYTES
        + 6 * letters // len(names)
        + sum(len(g.encode()) + 30 for g in groups)
        + 25 * periods
    )
    room = (_ROOM - taken) // count - beside - letters
    return "values" if room > 52 * len(names) else "names" if room > 15 * len(names) else "bare"


def _cells(
    subject: Subject, shown: Array, columns: list[int], with_values: bool
) -> list[list[tuple[str, str]]]:
    """Each row's standing on each attribute, and its value. A gap has neither."""
    composite, formula = subject.index.composite, subject.formula
    scale = formula.rules.scale
    standings = composite.standings[:, shown]

    def standing(value: float) -> str:
        if scale in ("percentile", "minmax"):
            return str(round(100 * value))
        return f"{value:+.2f}" if scale == "zscore" else as_written(value, digits=4)

    def cell(own: float, value: float, levels: list[Any] | None) -> tuple[str, str]:
        if own != own:
            return "", ""
        if not with_values:
            return standing(own), ""
        return standing(own), as_written(levels[int(value)] if levels else value, digits=5)

    by_attribute = []
    for column in columns:
        levels = formula.indicators[column].levels
        pairs = zip(
            standings[column].tolist(), composite.values[column, shown].tolist(), strict=True
        )
        by_attribute.append([cell(own, value, levels) for own, value in pairs])
    return [list(cells) for cells in zip(*by_attribute, strict=True)]


def _histories(subject: Subject, shown: Array) -> list[list[tuple[Any, float]]]:
    """Each row's rank in each period that has it."""
    index, periods = subject.index, subject.index.periods
    if not periods.names:
        return [[] for _ in shown]
    by_label = defaultdict(list)
    for name, members in zip(periods.names, periods.members, strict=True):
        for label, rank in zip(subject.labels(members), index.ranks[members].tolist(), strict=True):
            by_label[label].append((name, rank))
    return [by_label[label] for label in subject.labels(shown)]


def _group_columns(subject: Subject, groups: list[str]) -> list[tuple[int, int]]:
    """The highest groups that fit across the table: the place of each, and its width in letters."""
    chosen: list[tuple[int, int]] = []
    formula = subject.formula

    def depth(name: str | None) -> int:
        return (
            0
            if name is None
            else 1 + depth(next(group.group for group in formula.groups if group.name == name))
        )

    for place in sorted(range(len(groups)), key=lambda place: depth(groups[place])):
        width = max([5, *(min(cell_len(word), 26) for word in groups[place].split())])
        if sum(taken for _, taken in chosen) + width > _GROUP_LETTERS:
            break
        chosen.append((place, width))
    return chosen
