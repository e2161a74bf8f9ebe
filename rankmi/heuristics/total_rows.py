"""Find rows that summarise other rows, such as totals, subtotals and means.

The evidence is a row's label, and whether its numbers are the sum or mean of other rows. Every
`values` here has shape (n_columns, n_rows), and every `labels` is in lower case.
"""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rankmi.arrays import Array
from rankmi.heuristics.text_columns import CELL_SEPARATOR, parse_numbers_leniently
from rankmi.names import Name

_WORD = (
    r"((grand |sub-?)?totals?|totale|totaal|sum|summe|gesamt|insgesamt|average|avg|mean|median"
    r"|overall|mittelwert|moyenne|promedio|итого|всего|合计|总计|合計|總計|平均值?)"
)
# Each of these accepts more labels than the last: "total", "north total", and "all" or a blank.
_TOTAL_LABEL = re.compile(rf"{_WORD}( ?/ ?{_WORD})?[:.]?")
_LIKELY_TOTAL_LABEL = re.compile(
    rf"{_WORD}( ?/ ?\w+| \(.*\))?[:.]?|.*(\b(sub-?)?total|\baverage|小计|合计)|subtotal\b.*"
)
_POSSIBLE_TOTAL_LABEL = re.compile(rf"(?:{_LIKELY_TOTAL_LABEL.pattern})|({_WORD}|all)\b.*|")
_STATISTIC_LABEL = re.compile(
    rf"min(imum)?|max(imum)?|count|std\.? ?(dev)?|sd|all|{_TOTAL_LABEL.pattern}"
)

_MAX_LABEL_COLUMNS = 3
_MAX_NUMERIC_COLUMNS = 8
_MAX_ROWS_FOR_SUBTOTALS = 50_000
# To rule out chance, a subtotal must match in this many digits beyond those of its best column,
# and beyond the digits of the number of rows.
_MIN_EXTRA_DIGITS = 3


class TotalRowFinding(NamedTuple):
    """The rows that seem to summarise others, as dictionaries from a row's index to its label.

    Attributes
    ----------
    label_column
        The column that the labels come from, or None if the table has none.
    confirmed
        The rows that are clearly summaries.
    suspected
        The rows that may be summaries or ordinary data.
    """

    label_column: Name | None
    confirmed: dict[int, str]
    suspected: dict[int, str]


def find_total_rows(names: Sequence[Name], columns: Sequence[Any], n_rows: int) -> TotalRowFinding:
    """Return the rows that seem to summarise others.

    Each column is either an array of shape (n_rows,) or a column of text, held as one string.
    """
    if n_rows > _MAX_ROWS_FOR_SUBTOTALS and not _may_have_total(columns):
        return TotalRowFinding(None, {}, {})
    label_column, original_labels = _find_labels(names, columns, n_rows)
    lower_case = {label: label.casefold() for label in set(original_labels)}
    labels = [lower_case[label] for label in original_labels]
    values = _parse_first_numeric_columns(columns, n_rows)

    by_label = _find_by_label(labels, values)
    by_arithmetic = _find_by_arithmetic(values, by_label) - by_label
    confirmed = set(by_label)
    if label_column is not None:  # Without labels, a blank label is no evidence.
        confirmed |= {row for row in by_arithmetic if _POSSIBLE_TOTAL_LABEL.fullmatch(labels[row])}
    suspected = set(by_arithmetic)
    # If labels mostly repeat, they are categories, and "Total" is just one of them.
    if len(lower_case) > n_rows / 2:
        likely = {label for label in lower_case.values() if _LIKELY_TOTAL_LABEL.fullmatch(label)}
        if likely:
            suspected |= {row for row, label in enumerate(labels) if label in likely}

    return TotalRowFinding(
        label_column,
        confirmed={row: original_labels[row] for row in sorted(confirmed)},
        suspected={row: original_labels[row] for row in sorted(suspected - confirmed)},
    )


def _may_have_total(columns: Sequence[Any]) -> bool:
    """Check a long table cheaply, by its first and last labels and its already parsed numbers."""
    for column in columns[:_MAX_LABEL_COLUMNS]:
        if isinstance(column, str):
            first = column[:99].split(CELL_SEPARATOR)[0]
            last = column[-99:].split(CELL_SEPARATOR)[-1]
            if any(_STATISTIC_LABEL.fullmatch(cell.strip().casefold()) for cell in (first, last)):
                return True
    arrays = [column for column in columns if not isinstance(column, str)][:_MAX_NUMERIC_COLUMNS]
    if len(arrays) < 2:
        return False
    return bool(_find_grand_total(np.nan_to_num(arrays, posinf=0, neginf=0).clip(0, 1e100)))


def _find_labels(
    names: Sequence[Name], columns: Sequence[Any], n_rows: int
) -> tuple[Name | None, list[str]]:
    """Return the likeliest column of labels, and each row's label.

    A blank label is filled from the other text columns, because a total may be named in those.
    """
    leading = zip(names[:_MAX_LABEL_COLUMNS], columns[:_MAX_LABEL_COLUMNS], strict=True)
    texts = {
        name: list(map(str.strip, column.split(CELL_SEPARATOR)))
        for name, column in leading
        if isinstance(column, str) and re.search(r"[^\W\d_]", column)
    }
    if not texts:
        return None, [""] * n_rows
    label_column = max(texts, key=lambda name: len(set(texts[name][:2_000])))
    labels = texts.pop(label_column)
    for others in texts.values():
        labels = [label or other for label, other in zip(labels, others, strict=True)]
    return label_column, labels


def _parse_first_numeric_columns(columns: Sequence[Any], n_rows: int) -> Array:
    """Return the first columns with over three non-zero numbers, as (n_columns, n_rows)."""
    parsed = map(parse_numbers_leniently, columns[: _MAX_NUMERIC_COLUMNS + _MAX_LABEL_COLUMNS])
    numeric = [column for column in parsed if column is not None and np.sum(np.abs(column) > 0) > 3]
    values = np.array(numeric[:_MAX_NUMERIC_COLUMNS]).reshape(-1, n_rows)
    return np.where(np.abs(values) < 1e100, values, np.nan)  # Larger values could overflow.


def _find_by_label(labels: list[str], values: Array) -> set[int]:
    """Return a first row called "Total", and the last rows if they are named after statistics."""
    n_rows = len(labels)
    data_end = n_rows
    while data_end > 2 and _STATISTIC_LABEL.fullmatch(labels[data_end - 1]):
        data_end -= 1
    while data_end < n_rows and _may_be_person(labels, values, data_end):
        data_end += 1
    data_labels = set(labels[1:data_end])
    footer = {row for row in range(data_end, n_rows) if labels[row] not in data_labels}
    if len(footer) == 1 and not _TOTAL_LABEL.fullmatch(labels[-1]):
        footer = set()
    if data_end > 3 and _TOTAL_LABEL.fullmatch(labels[0]) and labels[0] not in data_labels:
        return footer | {0}
    return footer


def _may_be_person(labels: list[str], values: Array, row: int) -> bool:
    """Return whether the row is called Min or Max, but lacks the extremes of the rows above."""
    extreme = {"min": np.fmin, "max": np.fmax}.get(labels[row])
    if extreme is None:
        return False
    return not np.allclose(values[:, row], extreme.reduce(values[:, :row], axis=1), rtol=0.02)


def _find_by_arithmetic(values: Array, known_totals: set[int]) -> set[int]:
    """Return the rows that are the sum of adjacent rows, or the sum or mean of all the others."""
    n_columns, n_rows = values.shape
    if n_columns < 2 or n_rows < 5:
        return set()
    values = values.copy()
    values[:, list(known_totals)] = np.nan
    subtotals = set()
    if n_rows <= _MAX_ROWS_FOR_SUBTOTALS:
        subtotals = _find_subtotals(np.nan_to_num(values))
    values[:, list(subtotals)] = np.nan
    return subtotals | _find_grand_total(np.nan_to_num(values)) | _find_final_mean(values)


def _find_subtotals(values: Array) -> set[int]:
    """Return the rows that are the sum of a run of rows directly above or below them."""
    n_columns, n_rows = values.shape
    subtotals = set()
    for is_reversed, ordered in ((False, values), (True, values[:, ::-1])):
        sums_above = np.hstack([np.zeros((n_columns, 1)), ordered.cumsum(axis=1)])[:, :-1]
        # A non-negative column has sorted running sums, so bisection finds where each run starts.
        for column in np.flatnonzero((values >= 0).all(axis=1))[:3]:
            sums_at_start = sums_above[column] - ordered[column] * (1 + 1e-6)
            starts = np.searchsorted(sums_above[column], sums_at_start).clip(max=n_rows - 1)
            run_sums = sums_above - sums_above[:, starts]
            is_sum = _match_run_sums(ordered, run_sums, np.arange(n_rows) - starts)
            rows = np.flatnonzero(is_sum).tolist()
            subtotals |= {n_rows - 1 - row if is_reversed else row for row in rows}
    return subtotals


def _match_run_sums(values: Array, run_sums: Array, run_lengths: Array) -> Array:
    """Return whether each row equals its run's sums too well for chance, with shape (n_rows,)."""
    n_columns, n_rows = values.shape
    matches = np.isclose(values, run_sums, rtol=1e-6, atol=0) & (values > 0)
    has_decimals = (values % 1).any(axis=1, keepdims=True)
    # Values that hardly vary, or runs that hold one row and zeros, match too easily.
    is_peak = values > 1.2 * np.maximum(np.roll(values, 1, axis=1), np.roll(values, 2, axis=1))
    n_digits = np.log10(values.clip(1) * np.where(has_decimals, 10, 1)) * (matches & is_peak)
    n_extra_digits = n_digits.sum(axis=0) - n_digits.max(axis=0)
    is_beyond_chance = n_extra_digits >= _MIN_EXTRA_DIGITS + np.log10(n_rows)
    return (run_lengths > 1) & (matches.sum(axis=0) > n_columns / 2) & is_beyond_chance


def _find_grand_total(values: Array) -> set[int]:
    """Return the row, if any, that equals the sum of the other rows in enough of the columns."""
    largest_rows = values.argmax(axis=1)
    is_half = np.isclose(2 * values.max(axis=1), values.sum(axis=1), rtol=1e-4, atol=0)
    has_total = is_half & ((values > 0).sum(axis=1) > 3)
    n_matches = np.bincount(largest_rows[has_total], minlength=1)
    return {int(n_matches.argmax())} if n_matches.max() >= max(2, len(values) / 2) else set()


def _find_final_mean(values: Array) -> set[int]:
    """Return the last row if it is the mean of the others in all of three or more columns."""
    n_columns, n_rows = values.shape
    others = np.ma.masked_invalid(values[:, :-1])
    is_mean = np.abs(others.mean(axis=1) - values[:, -1]) < 0.02 * others.std(axis=1)
    return {n_rows - 1} if n_columns > 2 and is_mean.filled(False).all() else set()
