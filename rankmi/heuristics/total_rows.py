"""Find rows that are the sum or mean of other rows."""

import re

import numpy as np

from rankmi.arrays import Array
from rankmi.heuristics.text_columns import CELL_SEPARATOR, parse_numbers_leniently
from rankmi.io.parse import RawTable
from rankmi.names import Name

_WORD = (
    r"((grand |sub-?)?totals?|totale|totaal|sum|summe|gesamt|insgesamt|average|avg|mean|median"
    r"|overall|mittelwert|moyenne|promedio|итого|всего|合计|总计|合計|總計|平均值?)"
)
_JUST_TOTAL = re.compile(rf"{_WORD}( ?/ ?{_WORD})?[:.]?")
_LIKE_TOTAL = re.compile(
    rf"{_WORD}( ?/ ?\w+| \(.*\))?[:.]?|.*(\b(sub-?)?total|\baverage|小计|合计)|subtotal\b.*"
)
_MAY_BE_TOTAL = re.compile(rf"(?:{_LIKE_TOTAL.pattern})|({_WORD}|all)\b.*|")
_STATISTIC = re.compile(rf"min(imum)?|max(imum)?|count|std\.? ?(dev)?|sd|all|{_JUST_TOTAL.pattern}")
_MOST_COLUMNS = 8
_MOST_SEARCHED = 50_000  # rows, among which sums of runs are looked for
_SURE_DIGITS = 3  # that match beyond one column's, and beyond those of the number of rows


def _may_have_total(raw: RawTable) -> bool:
    """A quick look, at a long table's plain numbers and at the labels of its first and last row."""
    texts = [column for column in raw.columns[:3] if isinstance(column, str)]
    ends = [
        cell
        for text in texts
        for cell in (text[:99].split(CELL_SEPARATOR)[0], text[-99:].split(CELL_SEPARATOR)[-1])
    ]
    if any(_STATISTIC.fullmatch(cell.strip().casefold()) for cell in ends):
        return True
    plain = [column for column in raw.columns if not isinstance(column, str)][:_MOST_COLUMNS]
    return len(plain) > 1 and bool(_totals(np.nan_to_num(plain, posinf=0, neginf=0).clip(0, 1e100)))


def _labels(raw: RawTable) -> tuple[Name | None, list[str]]:
    """The likeliest label among the first columns. A total may be named in another of them."""
    texts = {
        name: list(map(str.strip, column.split(CELL_SEPARATOR)))
        for name, column in zip(raw.names[:3], raw.columns[:3], strict=True)
        if isinstance(column, str) and re.search(r"[^\W\d_]", column)
    }
    if not texts:
        return None, [""] * len(raw.lines)
    label = max(texts, key=lambda name: len(set(texts[name][:2_000])))
    cells = texts.pop(label)
    for others in texts.values():
        cells = [cell or other for cell, other in zip(cells, others, strict=True)]
    return label, cells


def _numbers(raw: RawTable) -> Array:
    """The first columns of numbers, as an array (columns, rows)."""
    rough = (parse_numbers_leniently(column) for column in raw.columns[: _MOST_COLUMNS + 3])
    columns = [values for values in rough if values is not None and np.sum(np.abs(values) > 0) > 3]
    values = np.array(columns[:_MOST_COLUMNS]).reshape(-1, len(raw.lines))
    return np.where(np.abs(values) < 1e100, values, np.nan)


def _named_at_the_ends(labels: list[str], values: Array) -> set[int]:
    """A first row called just Total, and the run of such names at the foot."""
    rows = len(labels)
    end = rows
    while end > 2 and _STATISTIC.fullmatch(labels[end - 1]):
        end -= 1
    while end < rows and _may_be_a_person(labels[end], values[:, end], values[:, :end]):
        end += 1
    above = set(labels[1:end])
    foot = {row for row in range(end, rows) if labels[row] not in above}
    if len(foot) == 1 and not _JUST_TOTAL.fullmatch(labels[-1]):
        foot = set()
    is_first = end > 3 and _JUST_TOTAL.fullmatch(labels[0]) and labels[0] not in above
    return foot | {0} if is_first else foot


def _may_be_a_person(label: str, own: Array, others: Array) -> bool:
    extreme = {"min": np.fmin, "max": np.fmax}.get(label)
    return extreme is not None and not np.allclose(own, extreme.reduce(others, axis=1), 0.02)


def _summing(values: Array, known: set[int]) -> set[int]:
    """The rows that are the sum of a run beside them, or the sum or mean of all the others."""
    columns, rows = values.shape
    if columns < 2 or rows < 5:
        return set()
    values = values.copy()
    values[:, list(known)] = np.nan
    found = _subtotals(np.nan_to_num(values)) if rows <= _MOST_SEARCHED else set()
    values[:, list(found)] = np.nan
    return found | _totals(np.nan_to_num(values)) | _last_if_mean(values)


def _subtotals(values: Array) -> set[int]:
    rows = values.shape[1]
    found = set()
    for turned, ordered in enumerate((values, values[:, ::-1])):
        above = np.hstack([np.zeros((len(values), 1)), ordered.cumsum(axis=1)])[:, :-1]
        for anchor in np.flatnonzero((values >= 0).all(axis=1))[:3]:
            wanted = above[anchor] - ordered[anchor] * (1 + 1e-6)
            starts = np.searchsorted(above[anchor], wanted).clip(max=rows - 1)
            is_sum = _are_sums(ordered, above - above[:, starts], np.arange(rows) - starts)
            found |= {rows - 1 - row if turned else row for row in np.flatnonzero(is_sum).tolist()}
    return found


def _are_sums(values: Array, sums: Array, lengths: Array) -> Array:
    matches = np.isclose(values, sums, 1e-6, 0) & (values > 0)
    has_decimals = (values % 1).any(axis=1, keepdims=True)
    # Values that hardly vary, or runs that hold one row and zeros, match too easily.
    is_peak = values > 1.2 * np.maximum(np.roll(values, 1, axis=1), np.roll(values, 2, axis=1))
    digits = np.log10(values.clip(1) * np.where(has_decimals, 10, 1)) * (matches & is_peak)
    is_sure = digits.sum(axis=0) - digits.max(axis=0) >= _SURE_DIGITS + np.log10(len(lengths))
    return (lengths > 1) & (2 * matches.sum(axis=0) > len(values)) & is_sure


def _totals(values: Array) -> set[int]:
    """A total is half of its column's sum."""
    largest = values.argmax(axis=1)
    peaks = values.max(axis=1)
    is_half = np.isclose(2 * peaks, values.sum(axis=1), 1e-4, 0) & ((values > 0).sum(axis=1) > 3)
    counts = np.bincount(largest[is_half], minlength=1)
    return {int(counts.argmax())} if counts.max() >= max(2, len(values) / 2) else set()


def _last_if_mean(values: Array) -> set[int]:
    others = np.ma.masked_invalid(values[:, :-1])
    is_mean = np.abs(others.mean(axis=1) - values[:, -1]) < 0.02 * others.std(axis=1)
    return {values.shape[1] - 1} if len(values) > 2 and is_mean.filled(False).all() else set()
