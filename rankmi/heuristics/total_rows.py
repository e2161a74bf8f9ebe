"""Find rows that summarise other rows, such as totals, subtotals and means.

Two kinds of evidence count: a word for a total in the row's label (`total_labels`), and numbers
that are the sum or mean of other rows (`row_arithmetic`). A row with both is confirmed. A row is
suspected if its label is only that word, or if its numbers alone rule out chance.
"""

import itertools
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rankmi.arrays import Array
from rankmi.heuristics import cells
from rankmi.heuristics.aggregates import is_known_aggregate
from rankmi.heuristics.long_format import has_indicator_name
from rankmi.heuristics.row_arithmetic import DataRows, drop_repeated_columns, is_statistic
from rankmi.heuristics.text_columns import join_cells, parse_numbers_leniently
from rankmi.heuristics.total_labels import (
    LabelColumn,
    RowWords,
    Wording,
    continues_series,
    find_label_indices,
    find_row_words,
    find_statistic_rows,
    has_total_word_near_edges,
    split_label_column,
)
from rankmi.names import Name

# The limits on the chance of a coincidence. A row with a word for a total is suspected below the
# first, and confirmed below the second. The third is for any row of a table without such a word.
_MAX_CHANCE_TO_SUSPECT = 1e-3
_MAX_CHANCE_TO_CONFIRM = 1e-5
_MAX_CHANCE_WITHOUT_WORD = 1e-4
_MIN_ROWS_WITHOUT_WORD = 5
_MAX_LEVELS = 3  # of totals within totals
# These limits keep reading fast. More columns are tested once a label has a word for a total.
_MAX_COLUMNS_WITHOUT_WORD = 8
_MAX_COLUMNS_WITH_WORD = 60
_MAX_ROWS_FOR_FULL_SEARCH = 50_000
_MAX_VALUE = 1e100  # The squares of larger values could overflow.


class RowLabel(NamedTuple):
    """The cell by which the user can name a row."""

    column: Name
    text: str


class TotalRowFinding(NamedTuple):
    """The rows that seem to summarise others, as dictionaries from a row's index to its label.

    Attributes
    ----------
    confirmed
        The rows that are summaries by both their labels and their numbers.
    suspected
        The rows that may be summaries or ordinary data.
    """

    confirmed: dict[int, RowLabel]
    suspected: dict[int, RowLabel]


def find_total_rows(
    names: Sequence[Name],
    columns: Sequence[Any],
    n_rows: int,
    label: Name | None,
    pivot: Name | None,
    is_kept: Callable[[str], bool],
) -> TotalRowFinding:
    """Return the rows that seem to summarise others, apart from those with a label that `is_kept`.

    Each column is either an array of shape (n_rows,) or a column of text, held as one string.
    `label` and `pivot` are the columns that the user has named for those purposes, if any.
    """
    indices = find_label_indices(names, columns, label)
    if n_rows > _MAX_ROWS_FOR_FULL_SEARCH and not _may_have_total(columns, indices):
        return TotalRowFinding({}, {})
    label_columns = [split_label_column(names[index], columns[index]) for index in indices]
    # In a long table, "Population, total" names a feature, which may be the sum of other features.
    feature_columns = {
        column.name
        for column in label_columns
        if column.name == pivot
        or (has_indicator_name(column.name) and column.n_distinct <= n_rows / 2)
    }
    is_long = pivot is not None or bool(feature_columns)
    label_columns = [column for column in label_columns if column.name not in feature_columns]
    if not label_columns or label_columns[0].name != label:
        label_columns.sort(key=lambda column: -column.n_distinct)
    words = find_row_words(label_columns, n_rows)
    statistics = find_statistic_rows(label_columns[0].cells, words.wording) if label_columns else {}

    has_word = words.wording.any() or bool(statistics)
    if is_long and not has_word:
        return TotalRowFinding({}, {})
    max_columns = _MAX_COLUMNS_WITH_WORD if has_word else _MAX_COLUMNS_WITHOUT_WORD
    values = _parse_numeric_columns(columns, n_rows, max_columns)
    if len(values) == 0 and not has_word:
        return TotalRowFinding({}, {})

    def is_row_kept(row: int) -> bool:
        return any(is_kept(column.cells[row]) for column in label_columns)

    is_confirmed, is_suspected = _judge_rows(
        values, label_columns, words, statistics, is_row_kept, is_long
    )

    if not label_columns and is_suspected.any():  # The first cell then has to name the row.
        index = names.index(label) if label in names else 0
        label_columns = [_to_label_column(names[index], columns[index])]

    def label_rows(is_found: Array) -> dict[int, RowLabel]:
        rows = itertools.filterfalse(is_row_kept, np.flatnonzero(is_found).tolist())
        by_row = {row: label_columns[words.column[row]] for row in rows}
        return {row: RowLabel(column.name, column.cells[row]) for row, column in by_row.items()}

    return TotalRowFinding(label_rows(is_confirmed), label_rows(is_suspected))


def _may_have_total(columns: Sequence[Any], label_indices: list[int]) -> bool:
    """Check a long table cheaply, by its first and last labels and its already parsed numbers."""
    if any(has_total_word_near_edges(columns[index]) for index in label_indices):
        return True
    arrays = (each for each in columns if not isinstance(each, str) and each.dtype.kind in "fiu")
    n_matches = 0
    for column in itertools.islice(arrays, _MAX_COLUMNS_WITHOUT_WORD):
        values = np.asarray(column, float)
        is_usable = np.abs(values) < _MAX_VALUE
        largest = values.max(where=is_usable, initial=0)
        total = values.sum(where=is_usable)
        n_matches += bool(largest > 0 and np.isclose(2 * largest, total, rtol=1e-4))
    return n_matches >= 2


def _to_label_column(name: Name, column: Any) -> LabelColumn:
    if not isinstance(column, str):
        column = join_cells(map(cells.to_text, column.tolist()))
    return split_label_column(name, column)


def _parse_numeric_columns(columns: Sequence[Any], n_rows: int, max_columns: int) -> Array:
    """Return the first distinct numeric columns, with shape (n_columns, n_rows)."""
    parsed = map(parse_numbers_leniently, columns[: 2 * max_columns])
    numeric = itertools.islice((column for column in parsed if column is not None), max_columns)
    values = np.array(list(numeric)).reshape(-1, n_rows)
    return drop_repeated_columns(np.where(np.abs(values) < _MAX_VALUE, values, np.nan))


def _judge_rows(
    values: Array,
    label_columns: list[LabelColumn],
    words: RowWords,
    statistics: dict[int, str],
    is_row_kept: Callable[[int], bool],
    is_long: bool,
) -> tuple[Array, Array]:
    """Return masks of the confirmed rows and of the suspected rows, each of shape (n_rows,)."""
    has_word = words.wording > Wording.NONE
    is_alone = (words.wording == Wording.ALONE) & ~words.is_category
    is_statistic_row = _verify_statistics(values, statistics, is_alone)

    # Which rows a total leaves out is not known at first, so begin by leaving out all that may be
    # totals themselves.
    is_confirmed = _confirm(values, has_word, ~has_word & ~is_statistic_row)
    is_summary = is_confirmed | is_alone | is_statistic_row
    has_no_word_but_matches = _match_unlabelled(values, label_columns, ~is_summary) & ~has_word
    has_no_word_but_matches &= not is_long
    is_summary |= has_no_word_but_matches
    # Then try again with the likely data put back, such as a cereal called "Bran Flakes Total".
    for row in np.flatnonzero(is_alone & ~is_confirmed).tolist():
        is_summary[row] = not is_row_kept(row)
    for _ in range(_MAX_LEVELS):
        is_new = _confirm(values, has_word & ~is_confirmed, ~is_summary)
        is_confirmed |= is_new
        is_summary |= is_new
        if not is_new.any():
            break
    # In a table with subtotals, a group may have a single row.
    if (is_confirmed & ~words.is_category).sum() > 1:
        is_confirmed |= _confirm(
            values, has_word & ~is_confirmed, ~is_summary & ~has_word, min_run=1
        )

    # A total that includes suppressed or omitted rows is only near the sum of those shown.
    is_open = has_word & ~is_confirmed & ~words.is_category
    is_likely = _suspect(values, is_open, ~is_summary & ~has_word, allow_near=True)
    is_suspected = is_alone | is_likely | has_no_word_but_matches
    # To drop only some of the rows that share a label would mix totals with data.
    for rows in _group_confirmed_labels(label_columns, words, is_confirmed):
        if words.is_category[rows].all() and is_confirmed[rows].mean() < 0.5:
            is_confirmed[rows] = False
        else:
            is_suspected[rows] = True

    # "Max" may be a person who is best at everything, unless other summaries stand beside the row.
    n_at_foot = (is_statistic_row | is_confirmed)[min(statistics, default=0) - 1 :].sum()
    if n_at_foot > 1:
        is_confirmed |= is_statistic_row
    elif len(values) > 1:
        is_suspected |= is_statistic_row
    for row, name in statistics.items():
        is_suspected[row] |= name in ("std", "count") and n_at_foot > 0
    return is_confirmed, is_suspected & ~is_confirmed


def _verify_statistics(values: Array, statistics: dict[int, str], is_alone: Array) -> Array:
    """Return a mask of the rows such as "Max" that hold that statistic of the rows above."""
    is_verified = np.zeros(len(is_alone), bool)
    if statistics:
        first = min(statistics)
        data = values[:, :first][:, ~is_alone[:first]]
        for row, name in statistics.items():
            is_verified[row] = is_statistic(name, values[:, row], data)
    return is_verified


def _estimate_chances(
    values: Array, is_tested: Array, is_data: Array, min_run: int = 2, is_near: bool = False
) -> Array:
    """Return the chance that each tested row matches the data by luck, and 1 for the other rows."""
    chances = np.ones(len(is_tested))
    if is_tested.any() and is_data.any() and len(values):
        rows = np.flatnonzero(is_tested)
        chances[rows] = DataRows(values, is_data).test_labelled(rows, min_run, is_near)
    return chances


def _confirm(values: Array, is_tested: Array, is_data: Array, min_run: int = 2) -> Array:
    """Return a mask of the tested rows that are, beyond doubt, the sum or mean of data rows."""
    chances = _estimate_chances(values, is_tested, is_data, min_run)
    is_likely = chances <= _MAX_CHANCE_TO_SUSPECT
    # Several rows that match support each other. Otherwise one among many may match by luck.
    if is_likely.sum() >= max(is_tested.sum() / 2, 2):
        return is_likely
    return chances * max(is_tested.sum(), 1) <= _MAX_CHANCE_TO_CONFIRM


def _suspect(values: Array, is_tested: Array, is_data: Array, allow_near: bool) -> Array:
    """Return a mask of the tested rows that are likely to be the sum or mean of data rows."""
    chances = _estimate_chances(values, is_tested, is_data)
    if allow_near:
        near = _estimate_chances(values, is_tested, is_data, min_run=3, is_near=True)
        chances = np.minimum(chances, near)
    return chances * max(is_tested.sum(), 1) <= _MAX_CHANCE_TO_SUSPECT


def _match_unlabelled(values: Array, label_columns: list[LabelColumn], is_data: Array) -> Array:
    """Return a mask of the data rows whose numbers alone show them to be summaries."""
    n_data = int(is_data.sum())
    if len(values) < 2 or n_data < _MIN_ROWS_WITHOUT_WORD:
        return np.zeros(len(is_data), bool)
    rows = DataRows(values[:_MAX_COLUMNS_WITHOUT_WORD], is_data)
    chances = rows.test_every_row(with_runs=n_data <= _MAX_ROWS_FOR_FULL_SEARCH)
    is_match = chances * n_data <= _MAX_CHANCE_WITHOUT_WORD
    if not label_columns:
        return is_match

    # One member of a series, such as "40 pieces" below "20 pieces", is no subtotal of the others.
    if is_match.sum() == 1 and continues_series(label_columns[0].cells, int(is_match.argmax())):
        is_match &= rows.test_every_row(with_runs=False) * n_data <= _MAX_CHANCE_WITHOUT_WORD

    # A few rows with no label at all may be the totals or means of the groups between them.
    is_blank = is_data & np.all([column.cells == "" for column in label_columns], axis=0)
    if is_blank.sum() < n_data / 3:
        is_match |= _suspect(values, is_blank, is_data & ~is_blank, allow_near=False)

    # A column of regions says where a row lies, and not what it is.
    naming = [each for each in label_columns if each.n_distinct > label_columns[0].n_distinct / 2]
    for row in np.flatnonzero(is_match):
        is_match[row] = not any(is_known_aggregate(column.cells[row]) for column in naming)
    return is_match


def _group_confirmed_labels(
    label_columns: list[LabelColumn], words: RowWords, is_confirmed: Array
) -> list[Array]:
    """Return the indices of all the rows with each label that a confirmed row has."""
    groups: dict[tuple[int, str], list[int]] = defaultdict(list)
    for row in np.flatnonzero(words.wording).tolist():
        index = words.column[row]
        groups[index, label_columns[index].cells[row]].append(row)
    return [np.array(rows) for rows in groups.values() if is_confirmed[rows].any()]
