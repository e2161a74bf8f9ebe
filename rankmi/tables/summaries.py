"""Rows that sum up the others. One is dropped only if that leaves no doubt, else warned of."""

import re
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from rankmi.names import folded, listed, quoted
from rankmi.tables.numbers import END
from rankmi.tables.parse import RawTable
from rankmi.tables.tidy import rough_numbers

_SUMMARY = re.compile(
    r"((grand |sub-?)?totals?|totale|totaal|sum|summe|gesamt|insgesamt|average|avg|mean|median"
    r"|overall|mittelwert|moyenne|promedio|итого|всего|合计|总计|合計|總計|平均值?)"
    r"( ?/ ?\w+| \(.*\)|,? all\b.*)?[:.]?"
)
_SUBTOTAL = re.compile(rf"{_SUMMARY.pattern}|.*(\b(sub-?)?total|\baverage|小计|合计)|subtotal\b.*")
_EXTREME = re.compile(r"min(imum)?|max(imum)?|count|std\.? ?(dev)?|sd|all")
_FOOT = 8  # rows at the end in which summaries are looked for
_SURE_DIGITS = 4  # a sum that matches in so many digits is no coincidence


def without_summaries(raw: RawTable) -> RawTable:
    labels, notes = _edge_labels(raw), []
    end = rows = len(labels)
    while end > max(rows - _FOOT, 2) and _is_summary(labels[end - 1], labels[end - 2]):
        end -= 1
    if end == rows and 6 <= rows <= 50_000:
        last, is_unlabelled = _LastRow.of(raw), not labels[-1] and all(labels[-_FOOT:-1])
        is_sum = last.sums >= max(2, last.checked / 2)
        is_mean = last.means == last.checked >= 2
        if (is_sum and last.digits >= _SURE_DIGITS) or ((is_sum or is_mean) and is_unlabelled):
            end -= 1
        elif is_sum or (is_mean and last.checked > 2):
            notes.append(f"Line {raw.lines[-1]} may sum up the other rows, but is kept as a row.")
    start = int(end > 3 and bool(_SUMMARY.fullmatch(labels[0])) and labels[0] not in labels[1:])
    for row in [*range(start), *range(end, rows)]:
        label = f" ({quoted(labels[row])})" if labels[row] else ""
        notes.append(f"Dropped line {raw.lines[row]}{label}, which sums up the other rows.")
    labelled = compress(range(start, end), labels[start:end])
    if inner := [row for row in labelled if _SUBTOTAL.fullmatch(labels[row])]:
        notes.append(
            f"Kept as rows, though named like totals: {listed(labels[row] for row in inner)} "
            f"(from line {raw.lines[inner[0]]})."
        )
    kept = raw if end - start == rows else raw.take(np.arange(start, end))
    return replace(kept, notes=raw.notes + notes)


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


def _is_summary(label: str, above: str) -> bool:
    """Max is a name too, so it needs a summary beside it."""
    beside = _SUMMARY.fullmatch(above) or _EXTREME.fullmatch(above)
    return bool(_SUMMARY.fullmatch(label) or (beside and _EXTREME.fullmatch(label)))


@dataclass
class _LastRow:
    """In how many of the first columns the last row is the sum, or the mean, of the others."""

    checked: int = 0
    sums: int = 0
    means: int = 0
    digits: float = 0.0  # in which the sums match

    @classmethod
    def of(cls, raw: RawTable) -> "_LastRow":
        last = cls()
        for values in map(rough_numbers, raw.columns[:8]):
            if values is None or not np.isfinite(values[-1]) or np.sum(np.abs(values) > 0) <= 3:
                continue
            last.checked += 1
            others = values[:-1][~np.isnan(values[:-1])]
            with np.errstate(all="ignore"):
                last.means += bool(abs(others.mean() - values[-1]) < 0.02 * others.std())
                if np.isclose(others.sum(), values[-1], 1e-4, 0) and values[-1] > others.max() > 0:
                    last.sums += 1
                    last.digits += np.log10(values[-1]) + (2 if (others % 1).any() else 0)
        return last
