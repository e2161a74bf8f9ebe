"""Filter the rows of a raw table by the options `where`, `where_not` and `drop_rows`."""

import difflib
import operator
import os
from dataclasses import replace
from numbers import Number
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.errors import InputError
from rankmi.heuristics import cells
from rankmi.heuristics.durations import parse_duration
from rankmi.heuristics.text_columns import ParsedColumn
from rankmi.io.columns import convert_columns, factorize_trimmed_cells
from rankmi.io.missing_codes import MAX_LABEL_CANDIDATES as MAX_LABEL_CANDIDATES
from rankmi.io.missing_codes import find_coded_cells
from rankmi.io.options import Source
from rankmi.io.parse import RawTable
from rankmi.messages import COMPARISON_KEY, format_option, is_command_line
from rankmi.names import (
    Name,
    as_list,
    find_column,
    find_exact_matches,
    format_count,
    quote_list,
    quote_text,
)

_MAX_SUGGESTION_CANDIDATES = 20_000  # searching more cells for a similar spelling is slow
_OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class NoRowsLeftError(InputError):
    """A filter has removed every row. Among several files, others may still have rows."""


class Condition(NamedTuple):
    """One entry of the `where` or `where_not` option."""

    keyword: str  # "where" or "where_not"
    key: Name  # a column name, which may be followed by a comparison sign, as in "cost <="
    values: Any  # one value, or a list of them

    def split_key(self, names: list[Name]) -> tuple[Name, str | None]:
        """Return the column name and the comparison sign, which is None for a test of equality.

        A key that matches one of `names` is never split, even if it ends in an operator like "<".
        """
        comparison = COMPARISON_KEY.fullmatch(str(self.key))
        if comparison is None or find_exact_matches([self.key], names):
            return self.key, None
        name, sign = comparison.groups()
        # On the command line, "COL<=X" is ambiguous. If a column is named "COL<", the condition
        # means that this column equals X.
        if sign.endswith("=") and is_command_line():
            matches = find_exact_matches([f"{name}{sign[0]}", f"{name} {sign[0]}"], names)
            if matches:
                return matches[0], None
        return name, sign

    def applies_to(self, names: list[Name]) -> bool:
        """Return whether the condition tests one of these columns."""
        name, _ = self.split_key(names)
        return bool(find_exact_matches([name], names))


def collect_conditions(source: Source) -> list[Condition]:
    """Return the conditions in `source.where`, followed by those in `source.where_not`."""
    options = {"where": source.where or {}, "where_not": source.where_not or {}}
    return [
        Condition(keyword, key, values)
        for keyword, entries in options.items()
        for key, values in entries.items()
    ]


def find_compared_columns(source: Source, names: list[Name]) -> set[Name]:
    """Return the columns whose numbers a condition compares with a bound."""
    keys = [condition.split_key(names) for condition in collect_conditions(source)]
    return set(find_exact_matches([name for name, sign in keys if sign], names))


def filter_rows(
    raw: RawTable, conditions: list[Condition], source: Source, label: Name | None = None
) -> RawTable:
    """Return the table with only the rows that pass every condition.

    A missing-value code such as -999 counts as missing, so it meets no bound and equals "".
    """
    unfiltered = raw

    def is_comparison(condition: Condition) -> bool:
        _, sign = condition.split_key(unfiltered.names)
        return sign is not None

    # Comparisons must parse their column. They come last, so that an unreadable cell causes no
    # error if another condition removes its row.
    for condition in sorted(conditions, key=is_comparison):
        given_name, sign = condition.split_key(raw.names)
        name = find_column(given_name, raw.names)
        values = as_list(condition.values)
        if sign is None:  # A row matches if it equals any one of the values.
            codes, distinct_cells = factorize_trimmed_cells(raw.column(name))
            is_match, unmatched = _match_values(distinct_cells, values)
            is_match = is_match[codes]
            if "" in values:
                numbers = _convert_column(raw, name, source, may_stay_text=True)
                is_code, _ = find_coded_cells(name, numbers, raw, source, label)
                is_match |= is_code
                unmatched = [value for value in unmatched if value != "" or not is_code.any()]
            is_kept = is_match if condition.keyword == "where" else ~is_match
        else:
            numbers = _convert_column(raw, name, source, may_stay_text=False)
            is_code, notes = find_coded_cells(name, numbers, raw, source, label)
            present = pd.Series(numbers)[~is_code].dropna()
            is_kept = _evaluate_comparison(raw, present, sign, condition, source)
            unmatched = []
            if condition.keyword == "where":  # The coded rows go, so no later step notes them.
                raw = replace(raw, notes=raw.notes + notes)

        if not is_kept.any():
            raise make_no_rows_error(condition, raw.column(name))
        if unmatched and source.must_match_all:
            # An earlier condition may have removed the value's rows, so search all the rows.
            _, all_cells = factorize_trimmed_cells(unfiltered.column(name))
            require_all_present(values, all_cells, f"in column {quote_text(name)}")
        raw = _keep_rows(raw, is_kept, count_as_left_out=condition.keyword == "where_not")
    return raw


def make_no_rows_error(condition: Condition, column: Any) -> NoRowsLeftError:
    """Return the error for a condition that no cell of a raw column meets."""
    option = format_option(condition.keyword, {condition.key: condition.values})
    _, distinct_cells = factorize_trimmed_cells(column)
    return NoRowsLeftError(
        f"No row is left after applying {option}. That column holds {quote_list(distinct_cells)}."
    )


def _keep_rows(raw: RawTable, is_kept: Array, count_as_left_out: bool) -> RawTable:
    """Return the table with only the rows where `is_kept` is True.

    If `count_as_left_out` is True, the number of removed rows is added to `rows_left_out`.
    """
    if is_kept.all():
        return raw
    n_left_out = int(np.count_nonzero(~is_kept)) if count_as_left_out else 0
    kept = raw.take(np.flatnonzero(is_kept))
    return replace(kept, rows_left_out=raw.rows_left_out + n_left_out)


def _match_values(distinct_cells: list[str], values: list[Any]) -> tuple[Array, list[Any]]:
    """Return a mask of the cells that equal any of the values, and a list of unmatched values.

    Matching ignores case and spacing, and compares numbers by value.
    """
    cell_keys = [cells.to_key(cell) for cell in distinct_cells]
    value_keys = {cells.to_key(value) for value in values}
    unmatched_keys = value_keys.difference(cell_keys)
    is_match = np.array([key in value_keys for key in cell_keys], bool)
    return is_match, [value for value in values if cells.to_key(value) in unmatched_keys]


def require_all_present(values: list[Any], distinct_cells: list[str], location: str) -> None:
    """Raise `InputError` if a value matches none of the cells, since it is probably mistyped.

    `location` is a phrase for the error message, such as "in column 'year'".
    """
    _, unmatched = _match_values(distinct_cells, values)
    if not unmatched:
        return
    candidates = distinct_cells[:_MAX_SUGGESTION_CANDIDATES]
    similar = difflib.get_close_matches(str(unmatched[0]), candidates, n=1)
    hint = f"Did you mean {quote_text(similar[0])}?" if similar else "Correct or remove that value."
    raise InputError(f"No row has {quote_list(unmatched)} {location}. {hint}")


def _convert_column(raw: RawTable, name: Name, source: Source, may_stay_text: bool) -> Any:
    """Return one column converted to numbers if it can be, with shape (n_rows,)."""
    single_column = replace(
        raw,
        names=[name],
        columns=[raw.column(name)],
        lines=raw.get_line_numbers(name),
        cell_lines=None,
    )
    unused = [name] if may_stay_text else []
    converted, _ = convert_columns(single_column, replace(source, order=None), (), unused)
    return converted[name]


def _evaluate_comparison(
    raw: RawTable, values: pd.Series, sign: str, condition: Condition, source: Source
) -> Array:
    """Return which rows a comparison keeps, with shape (n_rows,).

    `values` holds the column's non-missing values, indexed by row. `where` keeps the rows that meet
    every bound, and `where_not` those that meet none. A missing value meets no bound.
    """
    if len(values) and not isinstance(values.iloc[0], Number):
        name, _ = condition.split_key(raw.names)
        raise InputError(
            f"Column {quote_text(name)} is not numeric, so it cannot be compared with {sign}."
        )

    decimal_mark = source.decimal or ("," if raw.decimal_marks == {","} else ".")
    bounds = as_list(condition.values)
    meets_bound = np.zeros((len(bounds), len(raw.lines)), bool)
    for index, bound in enumerate(bounds):
        number = _parse_bound(bound, decimal_mark)
        meets_bound[index, values.index] = _OPERATORS[sign](values, number)
    return np.logical_and.reduce(meets_bound if condition.keyword == "where" else ~meets_bound)


def _parse_bound(bound: object, decimal_mark: str) -> Any:
    """Parse a comparison's bound as a number. Cell formats such as "$10k" and "4:30" are accepted.

    In a plain number such as 1.500, the point is always a decimal point.
    """
    key = cells.to_key(bound)
    if not isinstance(key, str):
        return key
    if (seconds := parse_duration(key)) is not None:
        return seconds
    parsed = ParsedColumn(str(bound))
    if not parsed.is_number[0] or not parsed.decimal_marks:
        raise InputError(f"A comparison needs a number, but {quote_text(bound)} was given.")
    if decimal_mark not in parsed.decimal_marks:
        decimal_mark = parsed.decimal_marks
    return parsed.to_numbers(decimal_mark)[0]


def drop_listed_rows(raw: RawTable, source: Source, label: Name | None) -> RawTable:
    """Return the table without the rows whose labels `source.drop_rows` lists.

    If `label` is None, the first text column that holds any of those labels is used.
    """
    labels = read_labels_to_drop(source)
    if label is None:
        text_columns = [name for name in raw.names if isinstance(raw.column(name), str)]
        candidates = text_columns[:MAX_LABEL_CANDIDATES]
    else:
        candidates = [find_column(label, raw.names)]

    for name in candidates:
        codes, distinct_cells = factorize_trimmed_cells(raw.column(name))
        is_match, _ = _match_values(distinct_cells, labels)
        if is_match.all():
            raise NoRowsLeftError(f"No row is left after applying {format_option('drop_rows')}.")
        if not is_match.any():
            continue
        if source.must_match_all:
            require_all_present(labels, distinct_cells, f"in column {quote_text(name)}")
        is_dropped = is_match[codes]
        rows = format_count(int(is_dropped.sum()), "row")
        note = f"Left out {rows} by matching the listed labels in column {quote_text(name)}."
        kept = _keep_rows(raw, ~is_dropped, count_as_left_out=True)
        return replace(kept, notes=[*raw.notes, note])

    if source.must_match_all:  # No column holds any of the labels.
        require_all_present(labels, [], "as its label")
    return raw


def read_labels_to_drop(source: Source) -> list[Any]:
    """Return the labels in `source.drop_rows`, which is a list or a file with one on each line."""
    drop_rows: Any = source.drop_rows
    if not isinstance(drop_rows, str | os.PathLike):
        return list(drop_rows)
    try:
        lines = Path(drop_rows).read_text("utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", "it is not UTF-8 text")
        raise InputError(
            f"Cannot read {drop_rows}, which should list the rows to leave out: {reason}."
        ) from None
    return [line.strip().removeprefix('"').removesuffix('"') for line in lines if line.strip()]
