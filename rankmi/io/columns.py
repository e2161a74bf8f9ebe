"""Convert the raw columns of a file to numbers, ordered categories or text.

A raw column is either an array of shape (n_rows,), which already has its type, or a column of
text, held as one string (see `rankmi.heuristics.text_columns`).
"""

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rankmi.errors import InputError
from rankmi.heuristics import cells
from rankmi.heuristics.answer_scales import find_standard_scale
from rankmi.heuristics.numeric_columns import (
    choose_best_fitting_mark,
    find_text_among_numbers,
    infer_mark_from_file,
    parse_if_numeric,
)
from rankmi.heuristics.rank_columns import has_rank_name
from rankmi.heuristics.text_columns import CELL_SEPARATOR, ParsedColumn, factorize_cells
from rankmi.io.options import Source
from rankmi.io.parse import RawTable
from rankmi.io.unreadable_cells import UnreadableCellsError, combine_cell_errors
from rankmi.messages import format_option
from rankmi.names import (
    Name,
    as_list,
    find_column,
    find_exact_matches,
    match_columns,
    normalise_name,
    quote_list,
    quote_text,
)

# These limits keep the messages short.
_MAX_NA_VALUES_SHOWN = 3
_MAX_NA_VALUE_LENGTH = 40
_MAX_LEVELS_SHOWN = 12
_MAX_COLUMNS_SHOWN_PER_SCALE = 3


def to_cell_texts(column: Any) -> list[str]:
    """Return the text of each cell of a raw column or a Series, with "" for NaN or None."""
    if isinstance(column, str):
        return column.split(CELL_SEPARATOR)
    return [
        "" if is_missing else str(value)
        for value, is_missing in zip(column, pd.isna(column), strict=True)
    ]


def factorize_trimmed_cells(column: Any) -> tuple[NDArray[np.intp], list[str]]:
    """Return codes of shape (n_rows,), and the distinct trimmed texts that they index."""
    if isinstance(column, str):
        codes, texts = factorize_cells(column)
    else:
        codes, values = pd.factorize(column, use_na_sentinel=False)
        texts = [cells.to_text(value) for value in values.tolist()]
    # Texts that differ only in the spaces around them get one code.
    merged_codes, trimmed = pd.factorize(np.array([text.strip() for text in texts], object))
    return merged_codes[codes], trimmed.tolist()


def convert_columns(
    raw: RawTable, source: Source, verbatim: Collection[Name], unused: Collection[Name]
) -> tuple[dict[Name, Any], list[str]]:
    """Return each column as an array or a Categorical of shape (n_rows,), and notes for the user.

    Columns in `verbatim` stay text, unless the user gave their order. A numeric column with
    unreadable cells stays text if it is in `unused`. Otherwise InputError reports all such cells.
    """
    na_values = source.missing_markers
    columns: dict[Name, Any] = dict(zip(raw.names, raw.columns, strict=True))
    given_levels = _resolve_order_option(raw, source)

    numeric = {}
    scale_levels = {}
    for name, column in columns.items():
        if name in given_levels or not isinstance(column, str):
            continue
        if name in verbatim:
            columns[name] = _to_text_array(column)
        elif parsed := parse_if_numeric(name, column, na_values):
            numeric[name] = parsed
        elif scale := find_standard_scale(column, na_values):
            scale_levels[name] = scale
        else:
            columns[name] = _to_text_array(column)

    errors = []
    for name, levels in (given_levels | scale_levels).items():
        lines = raw.get_line_numbers(name)
        try:
            columns[name] = to_ordered_categorical(name, columns[name], levels, na_values, lines)
        except UnreadableCellsError as error:
            errors.append(error)

    # A column that is valid with only one decimal mark is evidence for the whole file.
    valid_marks = {*raw.decimal_marks} | {parsed.decimal_marks for parsed in numeric.values()}
    file_marks = valid_marks & {".", ","}
    for name, parsed in numeric.items():
        mark: str | None = source.decimal
        if mark is None and parsed.has_ambiguous_mark:
            mark = infer_mark_from_file(parsed, file_marks, raw.sep)
        try:
            columns[name] = _to_numbers(raw, name, parsed, mark)
        except UnreadableCellsError as error:
            columns[name] = _to_text_array(columns[name])
            may_stay_text = name in unused or (source.no_tidy and parsed.is_text.any())
            if not may_stay_text:
                errors.append(error)

    if errors:
        raise combine_cell_errors(errors, raw.lines[0])
    used_scales = {name: levels for name, levels in scale_levels.items() if name not in unused}
    return columns, _describe_flags(numeric.values()) + _describe_scales(used_scales)


def _resolve_order_option(raw: RawTable, source: Source) -> dict[Name, Sequence[Any]]:
    """Return the levels that the `order` option gives to each column.

    An exact name wins over a glob. A glob skips the columns that hold none of its levels, unless
    that would leave no column.
    """
    by_glob: dict[Name, Sequence[Any]] = {}
    by_name = {}
    for pattern, levels in (source.order or {}).items():
        names = match_columns(pattern, raw.names)
        if not names or find_exact_matches([pattern], names):
            by_name[find_column(pattern, raw.names)] = levels
            continue
        level_keys = {cells.to_key(level) for level in as_list(levels)}
        with_levels = [name for name in names if level_keys & _find_keys(raw.column(name))]
        by_glob |= dict.fromkeys(with_levels or names, levels)
    return by_glob | by_name


def _find_keys(column: Any) -> set[object]:
    """Return the comparison keys of the column's distinct cells."""
    _, texts = factorize_trimmed_cells(column)
    return set(map(cells.to_key, texts))


def _to_text_array(column: str) -> Any:
    """Return the trimmed cells as an object array, with None for the empty ones."""
    return np.array([cell.strip() or None for cell in column.split(CELL_SEPARATOR)], object)


def _to_numbers(raw: RawTable, name: Name, parsed: ParsedColumn, mark: str | None) -> Any:
    """Return the column's numbers, or raise UnreadableCellsError.

    `mark` is the decimal mark, or None if neither the user nor the rest of the file settles it.
    """

    def make_error(is_unreadable: NDArray[np.bool_], problem: str, hint: str) -> InputError:
        texts = to_cell_texts(raw.column(name))
        lines = raw.get_line_numbers(name)
        return UnreadableCellsError(name, texts, is_unreadable, lines, problem, hint)

    if parsed.is_text.any():
        stray_texts = itertools.compress(to_cell_texts(raw.column(name)), parsed.is_text)
        hint = (
            f"Fix the cell, count it as missing with {_format_na_values(stray_texts)}, "
            f"or drop the column with {format_option('exclude')}."
        )
        # `rows_after_blank` is valid only as long as no rows have been left out.
        if raw.positions is None and parsed.is_text.argmax() in raw.rows_after_blank:
            hint += f" If another table starts there, choose one with {format_option('cells')}."
        raise make_error(parsed.is_text, "is not a number like the rest", hint)

    if mark is None and parsed.has_ambiguous_mark:
        with_point = pd.Series(parsed.to_numbers("."), dtype=float)
        with_comma = pd.Series(parsed.to_numbers(","), dtype=float)
        # If both marks give the same ranks, the choice is not worth stopping for.
        if not with_point.rank().equals(with_comma.rank()):
            raise make_error(
                (with_point != with_comma).to_numpy() & parsed.is_number,
                "may hold a decimal mark or a thousands separator, which changes the order",
                f"Use {format_option('decimal', '.')} or {format_option('decimal', ',')} "
                "to name the decimal mark.",
            )

    mark = mark or choose_best_fitting_mark(parsed)
    conflicts = parsed.conflicts_with_mark(mark)
    if conflicts.any():
        raise make_error(
            conflicts,
            f"is not a number with {quote_text(mark)} as its decimal mark",
            f"Fix the cell, check {format_option('decimal')}, "
            f"or drop the column with {format_option('exclude')}.",
        )
    return parsed.to_numbers(mark)


def to_ordered_categorical(
    name: Name, column: Any, levels: Sequence[Any], na_values: list[str], lines: Any = None
) -> Any:
    """Return a raw column as an ordered Categorical of shape (n_rows,).

    `levels` run from low to high, and match cells in any letter case. A cell that is neither a
    level nor missing raises UnreadableCellsError, which takes its line number from `lines`.
    """
    levels = as_list(levels)
    level_codes = {cells.to_key(level): code for code, level in enumerate(levels)}
    if len(levels) < 2 or len(level_codes) < len(levels):
        raise InputError(
            f"The order of {quote_text(name)} needs two or more levels, each named once."
        )
    text_codes, texts = factorize_trimmed_cells(column)
    keys = [cells.to_key(text) for text in texts]
    missing_keys = cells.MISSING_MARKERS | {cells.to_key(value) for value in na_values}
    is_unknown = np.array([key not in level_codes and key not in missing_keys for key in keys])
    if is_unknown.any():
        raise UnreadableCellsError(
            name,
            to_cell_texts(column),
            is_unknown[text_codes],
            lines,
            problem=f"is not among the levels {quote_list(levels, _MAX_LEVELS_SHOWN)}",
            hint=f"Add it to {format_option('order')} or to {format_option('na_values')}.",
        )
    codes = np.array([level_codes.get(key, -1) for key in keys], np.int64)[text_codes]
    return pd.Categorical.from_codes(codes, pd.Index(levels), ordered=True)


def describe_numbers_in_text(name: Name, series: pd.Series) -> list[str]:
    """Return a note on why the column counts as text, if many of its cells are numbers.

    The list is empty for any other column.
    """
    present = series.dropna()
    if present.empty or not isinstance(present.iloc[0], str | Number) or has_rank_name(name):
        return []
    stray_texts = find_text_among_numbers(to_cell_texts(present))
    if not stray_texts:
        return []
    return [
        f"Column {quote_text(name)} is skipped as text, because it holds "
        f"{quote_text(stray_texts[0])} as well as numbers. "
        f"Use {_format_na_values(stray_texts)} to count that as a missing value."
    ]


def _describe_flags(columns: Iterable[ParsedColumn]) -> list[str]:
    flags = sorted({flag for parsed in columns for flag in parsed.flags})
    if not flags:
        return []
    return [f"Ignored the status flags {quote_list(flags)} that follow some values."]


def _describe_scales(scale_levels: dict[Name, list[str]]) -> list[str]:
    names_by_ends = defaultdict(list)
    for name, levels in scale_levels.items():
        names_by_ends[normalise_name(levels[0]), normalise_name(levels[-1])].append(name)
    scales = [
        f"{quote_list(names, _MAX_COLUMNS_SHOWN_PER_SCALE)} from {lowest} to {highest}"
        for (lowest, highest), names in names_by_ends.items()
    ]
    return [f"Read these columns as ordered scales: {'; '.join(scales)}."] if scales else []


def _format_na_values(texts: Iterable[str]) -> str:
    """Return the option that counts these texts as missing. It lists them only if they are few."""
    distinct = list(dict.fromkeys(text.strip() for text in texts))
    are_few = len(distinct) <= _MAX_NA_VALUES_SHOWN
    are_short = max(map(len, distinct)) <= _MAX_NA_VALUE_LENGTH
    return format_option("na_values", distinct if are_few and are_short else None)
