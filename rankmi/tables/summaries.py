"""Rows that sum up the others. One is dropped for its numbers, or if it is named just Total."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np

from rankmi.names import folded, listed, quoted
from rankmi.tables.numbers import END, Array
from rankmi.tables.parse import RawTable
from rankmi.tables.tidy import rough_numbers

_WORD = (
    r"((grand |sub-?)?totals?|totale|totaal|sum|summe|gesamt|insgesamt|average|avg|mean|median"
    r"|overall|mittelwert|moyenne|promedio|итого|всего|合计|总计|合計|總計|平均值?)"
)
_JUST_TOTAL = re.compile(rf"{_WORD}( ?/ ?{_WORD})?[:.]?")
_LIKE_TOTAL = re.compile(rf"{_WORD}( ?/ ?\w+| \(.*\)|,? all\b.*)?[:.]?")
_SUBTOTAL = re.compile(
    rf"{_LIKE_TOTAL.pattern}|.*(\b(sub-?)?total|\baverage|小计|合计)|subtotal\b.*"
)
_STATISTICS: dict[re.Pattern[str], Callable[[Array], Any]] = {
    re.compile(r"min(imum)?"): np.min,
    re.compile(r"max(imum)?"): np.max,
    re.compile(r"count"): len,
    re.compile(r"std\.? ?(dev)?|sd"): lambda values: np.std(values, ddof=1),
    re.compile(r"all"): np.sum,
}
_FOOT = 8  # rows at the end in which summaries are looked for
_SURE_DIGITS = 4  # a sum that matches in so many digits is no coincidence


def without_summaries(raw: RawTable) -> RawTable:
    labels = _edge_labels(raw)
    rows = len(labels)
    end = _end_by_names(raw, labels)
    cautions = []
    if end == rows and 6 <= rows <= 50_000:
        last = _Evidence.of(raw, rows - 1, slice(rows - 1))
        is_unlabelled = not labels[-1] and all(labels[-_FOOT:-1])
        is_sum = last.sums >= max(2, last.checked / 2)
        is_mean = last.means == last.checked >= 2
        if (is_sum and last.digits >= _SURE_DIGITS) or ((is_sum or is_mean) and is_unlabelled):
            end -= 1
        elif is_sum or (is_mean and last.checked > 2):
            cautions.append(
                f"Line {raw.lines[-1]} may sum up the other rows, but is kept as a row."
            )
    start = int(end > 3 and labels[0] not in labels[1:] and _sums_up(raw, labels, 0, slice(1, end)))

    notes = []
    for row in [*range(start), *range(end, rows)]:
        label = f" ({quoted(labels[row])})" if labels[row] else ""
        notes.append(f"Dropped line {raw.lines[row]}{label}, which sums up the other rows.")
    labelled = compress(range(start, end), labels[start:end])
    if inner := [row for row in labelled if _SUBTOTAL.fullmatch(labels[row])]:
        cautions.append(
            f"Kept as rows, though named like totals: {listed(labels[row] for row in inner)} "
            f"(from line {raw.lines[inner[0]]})."
        )
    kept = raw if end - start == rows else raw.take(np.arange(start, end))
    return replace(kept, notes=raw.notes + notes, cautions=raw.cautions + cautions)


def _end_by_names(raw: RawTable, labels: list[str]) -> int:
    """Where the data end, above any rows that are named as summaries and prove to be."""
    rows = first = len(labels)
    while first > max(rows - _FOOT, 2) and _may_be_summary(labels[first - 1]):
        first -= 1
    if rows - first == 1 and not _LIKE_TOTAL.fullmatch(labels[-1]):
        return rows  # Max is a name too
    for end in range(first, rows):
        if all(_sums_up(raw, labels, row, slice(end)) for row in range(end, rows)):
            return end
    return rows


def _may_be_summary(label: str) -> bool:
    return any(pattern.fullmatch(label) for pattern in (_LIKE_TOTAL, *_STATISTICS))


def _sums_up(raw: RawTable, labels: list[str], row: int, data: slice) -> bool:
    label = labels[row]
    if _JUST_TOTAL.fullmatch(label):
        return True
    if _LIKE_TOTAL.fullmatch(label):
        evidence = _Evidence.of(raw, row, data)
        return 2 * (evidence.sums + evidence.means) > evidence.checked
    statistic = next((f for name, f in _STATISTICS.items() if name.fullmatch(label)), None)
    if statistic is None or row == 0:
        return False
    if any(map(_JUST_TOTAL.fullmatch, labels[data.stop : row])):
        return True  # no data follow a total
    matches = [
        np.isclose(statistic(others), value, rtol=0.02) for value, others in _beside(raw, row, data)
    ]
    return 2 * sum(matches) > len(matches)


def _edge_labels(raw: RawTable) -> list[str]:
    """Each row's first text among the first columns; in a long table, only near the ends."""
    rows = len(raw.lines)
    labels = [""] * rows
    near_ends = range(rows) if rows < 5_000 else [0, *range(rows - _FOOT - 1, rows)]
    for column in reversed([column for column in raw.columns[:3] if isinstance(column, str)]):
        entries = dict(
            zip(near_ends, _cells_near_ends(column, len(near_ends) == rows), strict=True)
        )
        if 2 * len({entries[row] for row in near_ends}) > len(near_ends):  # labels, not a category
            for row in near_ends:
                if any(map(str.isalpha, entries[row])):
                    labels[row] = folded(entries[row])
    return labels


def _cells_near_ends(column: str, all_are_near: bool) -> list[str]:
    if all_are_near:
        return column.split(END)
    return [column[: column.index(END)], *column.rsplit(END, _FOOT + 1)[1:]]


def _beside(raw: RawTable, row: int, data: slice) -> Iterator[tuple[float, Array]]:
    """In the first columns of numbers: the row's value, and the values of the data."""
    for values in map(rough_numbers, raw.columns[:8]):
        if values is not None and np.isfinite(values[row]) and np.sum(np.abs(values) > 0) > 3:
            others = values[data][np.isfinite(values[data])]
            if len(others) > 1:
                yield values[row], others


@dataclass
class _Evidence:
    """In how many columns a row is the sum, or the mean, of the data."""

    checked: int = 0
    sums: int = 0
    means: int = 0
    digits: float = 0.0  # in which the sums match

    @classmethod
    def of(cls, raw: RawTable, row: int, data: slice) -> "_Evidence":
        evidence = cls()
        for value, others in _beside(raw, row, data):
            evidence.checked += 1
            with np.errstate(all="ignore"):
                evidence.means += bool(abs(others.mean() - value) < 0.02 * others.std())
                if np.isclose(others.sum(), value, 1e-4, 0) and value > others.max() > 0:
                    evidence.sums += 1
                    evidence.digits += np.log10(value) + (2 if (others % 1).any() else 0)
        return evidence
