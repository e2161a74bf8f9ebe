"""The rows that options ask for: `where`, `where_not` and `drop_rows`."""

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
from rankmi.heuristics.text_columns import ParsedColumn
from rankmi.io.ambiguity import ambiguous_input_error
from rankmi.io.columns import convert_columns, factorize_trimmed_cells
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

_SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Condition(NamedTuple):
    keyword: str  # where or where_not
    key: Name  # a column's name, which may end in the sign of a comparison
    values: Any

    def split_key(self, names: list[Name]) -> tuple[Name, str | None]:
        """A column whose own name ends in a sign is meant as it stands."""
        comparison = COMPARISON_KEY.fullmatch(str(self.key))
        if comparison is None or find_exact_matches([self.key], names):
            return self.key, None
        name, sign = comparison.groups()
        # In a shell, COL<=X is also how one asks for the value X in a column called COL<.
        if sign.endswith("=") and is_command_line():
            for column in find_exact_matches([f"{name}{sign[0]}", f"{name} {sign[0]}"], names):
                return column, None
        return name, sign

    def applies_to(self, names: list[Name]) -> bool:
        return bool(find_exact_matches([self.split_key(names)[0]], names))


def collect_conditions(source: Source) -> list[Condition]:
    given = {"where": source.where or {}, "where_not": source.where_not or {}}
    return [Condition(word, *item) for word, each in given.items() for item in each.items()]


def filter_rows(raw: RawTable, conditions: list[Condition], source: Source) -> RawTable:
    """Comparisons come last, so that odd cells in rows that are left out anyway stop nothing."""
    whole = raw
    for condition in sorted(conditions, key=lambda c: c.split_key(raw.names)[1] is not None):
        wanted, sign = condition.split_key(raw.names)
        name = find_column(wanted, raw.names)
        values = as_list(condition.values)
        if sign is None:  # several values are alternatives
            which, entries = factorize_trimmed_cells(raw.column(name))
            kept = _matches(entries, values)[0][which] == (condition.keyword == "where")
        else:
            kept = _compared(raw, name, sign, condition, source)
        if not kept.any():
            asked = format_option(condition.keyword, {condition.key: condition.values})
            held = quote_list(factorize_trimmed_cells(raw.column(name))[1])
            raise InputError(f"No row is left by {asked}. That column holds {held}.")
        if sign is None and source.must_match_all and _matches(entries, values)[1]:
            require_all_present(
                values, factorize_trimmed_cells(whole.column(name))[1], f"in {quote_text(name)}"
            )
        raw = _with(raw, kept, is_leaving_out=condition.keyword == "where_not")
    return raw


def _with(raw: RawTable, kept: Array, is_leaving_out: bool) -> RawTable:
    if kept.all():
        return raw
    left_out = raw.rows_left_out + is_leaving_out * int(np.count_nonzero(~kept))
    return replace(raw.take(np.flatnonzero(kept)), rows_left_out=left_out)


def require_all_present(wanted: list[Any], entries: list[str], place: str) -> None:
    if unmatched := _matches(entries, wanted)[1]:
        near = difflib.get_close_matches(str(unmatched[0]), entries[:20_000], n=1)
        hint = f"Did you mean {quote_text(near[0])}?" if near else "Mend or remove it."
        raise ambiguous_input_error(f"No row has {quote_list(unmatched)} {place}. {hint}")


def _compared(raw: RawTable, name: Name, sign: str, condition: Condition, source: Source) -> Array:
    """A gap meets no comparison."""
    alone = replace(raw, names=[name], columns=[raw.column(name)], lines=raw.get_line_numbers(name))
    typed, _ = convert_columns(replace(alone, cell_lines=None), replace(source, order=None), (), ())
    values = pd.Series(typed[name]).dropna()
    if len(values) and not isinstance(values.iloc[0], Number):
        raise InputError(
            f"{quote_text(name)} is no column of numbers, so {sign} cannot compare it."
        )
    mark = source.decimal or ("," if raw.decimal_marks == {","} else ".")
    holds = np.zeros((len(as_list(condition.values)), len(raw.lines)), bool)
    for line, bound in zip(holds, as_list(condition.values), strict=True):
        line[values.index] = _SIGNS[sign](values, _as_bound(bound, mark))
    return np.logical_and.reduce(holds if condition.keyword == "where" else ~holds)


def _as_bound(given: object, mark: str) -> Any:
    """As a cell would be read, though a point in a bare number is always a decimal point."""
    bound = cells.to_key(given)
    if not isinstance(bound, str):
        return bound
    typed = ParsedColumn(str(given))
    if not typed.is_number[0] or not typed.decimal_marks:
        raise InputError(f"A comparison needs a number, not {quote_text(given)}.")
    return typed.to_numbers(mark if mark in typed.decimal_marks else typed.decimal_marks)[0]


def drop_listed_rows(raw: RawTable, source: Source, label: Name | None) -> RawTable:
    """Without `label`, the first text column that holds any of the listed labels names the rows."""
    labels = read_labels_to_drop(source)
    texts = [name for name in raw.names if isinstance(raw.column(name), str)]
    for name in texts[:20] if label is None else [find_column(label, raw.names)]:
        which, entries = factorize_trimmed_cells(raw.column(name))
        matches, _ = _matches(entries, labels)
        if matches.all():
            raise InputError(f"No row is left by {format_option('drop_rows')}.")
        if matches.any():
            if source.must_match_all:
                require_all_present(labels, entries, f"in {quote_text(name)}")
            note = (
                f"Left out {format_count(int(matches[which].sum()), 'row')} by {quote_text(name)}."
            )
            return replace(
                _with(raw, ~matches[which], is_leaving_out=True), notes=[*raw.notes, note]
            )
    if source.must_match_all:
        require_all_present(labels, [], "as its label")
    return raw


def read_labels_to_drop(source: Source) -> list[Any]:
    listing: Any = source.drop_rows
    return _read_list(listing) if isinstance(listing, str | os.PathLike) else list(listing)


def _read_list(path: Any) -> list[str]:
    try:
        lines = Path(path).read_text("utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", "it is not UTF-8 text")
        raise InputError(
            f"Cannot read {path}, which should list the rows to leave out: {cause}."
        ) from None
    return [line.strip().removeprefix('"').removesuffix('"') for line in lines if line.strip()]


def _matches(entries: list[str], wanted: list[Any]) -> tuple[Array, list[Any]]:
    """Which entries are wanted, and which of the wanted are no entry."""
    entry_keys = [cells.to_key(entry) for entry in entries]
    keys = {cells.to_key(value) for value in wanted}
    absent = keys.difference(entry_keys)
    return np.array([key in keys for key in entry_keys]), [
        v for v in wanted if cells.to_key(v) in absent
    ]
