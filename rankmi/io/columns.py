"""Convert the raw columns of a file to numbers, ordered categories or text.

A raw column is either an array of shape (n_rows,), which already has its type, or a column of
text, held as one string (see `rankmi.heuristics.text_columns`).
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rankmi.errors import InputError
from rankmi.heuristics import cells
from rankmi.heuristics.answer_scales import LOWEST_LEVEL, are_rising_amounts, find_standard_scale
from rankmi.heuristics.bands import sort_bands
from rankmi.heuristics.numeric_columns import (
    choose_best_fitting_mark,
    find_text_among_numbers,
    infer_mark_from_file,
    parse_if_numeric,
)
from rankmi.heuristics.rank_columns import has_rank_name
from rankmi.heuristics.text_columns import CELL_SEPARATOR, ParsedColumn, factorize_cells
from rankmi.io.keep import find_kept_columns
from rankmi.io.na_values import blank_out, find_markers_by_column
from rankmi.io.options import SavedLevels, Source
from rankmi.io.parse import RawTable
from rankmi.io.unreadable_cells import UnreadableCellsError, combine_cell_errors, format_na_values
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
    unreadable cells stays text if it is in `unused`, or if `keep` names it. Otherwise InputError
    reports all such cells.
    """
    na_values = source.missing_markers
    columns: dict[Name, Any] = dict(zip(raw.names, raw.columns, strict=True))
    given_levels = resolve_order_option(raw, source)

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

    kept = find_kept_columns(source.keep, raw.names)
    errors = []
    for name, levels in (given_levels | scale_levels).items():
        lines = raw.get_line_numbers(name)
        try:
            if not isinstance(levels, SavedLevels):
                levels = _add_lowest_level(raw, name, as_list(levels), source, name in kept)
            columns[name] = to_ordered_categorical(
                name, columns[name], levels, na_values, lines, raw.row_files
            )
        except UnreadableCellsError as error:
            if name not in unused:
                errors.append(error)
            elif isinstance(columns[name], str):
                columns[name] = _to_text_array(columns[name])

    # A column that is valid with only one decimal mark is evidence for the whole file.
    valid_marks = {*raw.decimal_marks} | {parsed.decimal_marks for parsed in numeric.values()}
    file_marks = valid_marks & {".", ","}
    markers = find_markers_by_column(source, raw.names)
    for name, parsed in numeric.items():
        mark: str | None = source.decimal
        if mark is None and parsed.has_ambiguous_mark:
            mark = infer_mark_from_file(parsed, file_marks, raw.sep)
        try:
            columns[name] = _to_numbers(raw, name, parsed, mark)
            # A number also matches cells that are written differently, as 99 matches "99%".
            if name in markers and parsed.unit != cells.YES_OR_NO:
                columns[name] = blank_out(columns[name], markers[name])
        except UnreadableCellsError as error:
            columns[name] = _to_text_array(columns[name])
            # An unclear decimal mark is no reason to take a column of numbers for text.
            may_be_text = (source.no_tidy or name in kept) and parsed.is_text.any()
            if name not in unused and not may_be_text:
                errors.append(error)

    if errors:
        raise combine_cell_errors(errors, raw.lines[0])
    used_scales = {name: columns[name].categories for name in scale_levels if name not in unused}
    used_numeric = [parsed for name, parsed in numeric.items() if name not in unused]
    return columns, _describe_flags(used_numeric) + _describe_scales(used_scales)


def resolve_order_option(raw: RawTable, source: Source) -> dict[Name, Sequence[Any]]:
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


def _add_lowest_level(
    raw: RawTable, name: Name, levels: list[Any], source: Source, is_kept: bool
) -> list[Any]:
    """Return the levels, preceded by "None" if the column holds it and they leave it out.

    Unless the levels are a standard scale of amounts, "None" could be missing or belong at either
    end, so UnreadableCellsError is raised.
    """
    column = raw.column(name)
    codes, texts = factorize_trimmed_cells(column)
    is_lowest = np.array([cells.to_key(text) == LOWEST_LEVEL for text in texts])
    is_declared = LOWEST_LEVEL in map(cells.to_key, levels + source.missing_markers)
    if is_declared or not is_lowest.any():
        return levels
    text = texts[int(is_lowest.argmax())]
    if is_kept or are_rising_amounts(levels):
        return [text, *levels]
    if source.no_tidy or not any(isinstance(cells.to_key(level), str) for level in levels):
        return levels
    raise UnreadableCellsError(
        name,
        to_cell_texts(column),
        is_lowest[codes],
        raw.get_line_numbers(name),
        problem="may be a level or a missing value",
        hint=f"Add it to the levels, as in {format_option('order', {name: [text, *levels]})}, "
        f"or count it as missing with {format_na_values({name: [text]})}.",
        files=raw.row_files,
    )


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

    def make_error(is_unreadable: Any, problem: str, hint: str = "") -> UnreadableCellsError:
        texts = to_cell_texts(raw.column(name))
        lines = raw.get_line_numbers(name)
        return UnreadableCellsError(name, texts, is_unreadable, lines, problem, hint, raw.row_files)

    if parsed.is_text.any():
        problem = "is not a number like the rest"
        error = make_error(parsed.is_text, problem)
        # `rows_after_blank` is valid only as long as no rows have been left out.
        if raw.positions is None and parsed.is_text.argmax() in raw.rows_after_blank:
            hint = (
                f"If another table starts there, choose one with {format_option('cells')}. "
                f"Otherwise fix the cell, or use {format_na_values({name: error.texts})}."
            )
            raise make_error(parsed.is_text, problem, hint)
        raise error

    if mark is None and parsed.has_ambiguous_mark:
        with_point = pd.Series(parsed.to_numbers("."), dtype=float)
        with_comma = pd.Series(parsed.to_numbers(","), dtype=float)
        # If both marks give the same ranks, the choice is not worth stopping for.
        if not with_point.rank().equals(with_comma.rank()):
            raise make_error(
                (with_point != with_comma).to_numpy() & parsed.is_number,
                "may hold a decimal mark or a thousands separator, which changes the order",
                f"Use {format_option('decimal', '.')} or {format_option('decimal', ',')} "
                "to name the decimal mark, "
                f"or drop the column with {format_option('exclude', name)}.",
            )

    mark = mark or choose_best_fitting_mark(parsed)
    conflicts = parsed.conflicts_with_mark(mark)
    if conflicts.any():
        raise make_error(
            conflicts,
            f"is not a number with {quote_text(mark)} as its decimal mark",
            f"Fix the cell, check {format_option('decimal')}, "
            f"or drop the column with {format_option('exclude', name)}.",
        )
    return parsed.to_numbers(mark)


def to_ordered_categorical(
    name: Name,
    column: Any,
    levels: Sequence[Any],
    na_values: list[str],
    lines: Any = None,
    files: Any = None,
) -> Any:
    """Return a raw column as an ordered Categorical of shape (n_rows,).

    `levels` run from low to high, and match cells in any letter case. A cell that is neither a
    level nor missing raises UnreadableCellsError, which locates it by `lines` and `files`.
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
        unknown = [text for text, is_at_fault in zip(texts, is_unknown, strict=True) if is_at_fault]
        raise UnreadableCellsError(
            name,
            to_cell_texts(column),
            is_unknown[text_codes],
            lines,
            problem=f"is not among the levels {quote_list(levels, _MAX_LEVELS_SHOWN)}",
            hint=f"Add it to {format_option('order')}, "
            f"or count it as missing with {format_na_values({name: unknown})}.",
            files=files,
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
    texts = to_cell_texts(present)
    stray_texts = list(dict.fromkeys(text.strip() for text in find_text_among_numbers(texts)))
    if not stray_texts:
        return []
    if bands := sort_bands(texts):
        return [
            f"Column {quote_text(name)} is skipped as text, because it holds bands. "
            f"To use it, give their order with {format_option('order', {name: bands})}."
        ]
    return [
        f"Column {quote_text(name)} is skipped as text, because it holds "
        f"{quote_text(stray_texts[0])} as well as numbers. "
        f"Use {format_na_values({name: stray_texts})} to count that as a missing value."
    ]


def _describe_flags(columns: Iterable[ParsedColumn]) -> list[str]:
    flags = sorted({flag for parsed in columns for flag in parsed.flags})
    if not flags:
        return []
    return [f"Ignored the status flags {quote_list(flags)} that follow some values."]


def _describe_scales(scale_levels: dict[Name, pd.Index]) -> list[str]:
    names_by_ends = defaultdict(list)
    for name, levels in scale_levels.items():
        names_by_ends[normalise_name(levels[0]), normalise_name(levels[-1])].append(name)
    scales = [
        f"{quote_list(names, _MAX_COLUMNS_SHOWN_PER_SCALE)} from {lowest} to {highest}"
        for (lowest, highest), names in names_by_ends.items()
    ]
    return [f"Read these columns as ordered scales: {'; '.join(scales)}."] if scales else []
