"""Convert missing-value codes such as -999 to NaN, and stop at those that may be real values.

The evidence for a code comes from the whole file, but only the rows and columns that the run uses
can stop it. So a filter never changes how a value is read.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from rankmi.arrays import Array
from rankmi.errors import InputError
from rankmi.heuristics.missing_codes import (
    Codes,
    find_codes,
    format_code,
    is_any_of,
    may_hold_code,
    may_share_code,
)
from rankmi.heuristics.text_columns import ParsedColumn, to_numeric_array
from rankmi.io.columns import factorize_trimmed_cells
from rankmi.io.keep import find_kept_columns, is_kept_label
from rankmi.io.na_values import blank_out, find_markers_by_column, set_missing
from rankmi.io.options import Source
from rankmi.io.parse import RawTable
from rankmi.messages import format_option
from rankmi.names import Name, as_list, find_column, find_common_prefix, match_columns, quote_list

MAX_LABEL_CANDIDATES = 20  # the number of columns that are searched for the row labels
_MAX_COLUMNS_NAMED = 6  # Advice for more columns uses a glob, if one fits.
_MAX_COLUMNS_IN_ADVICE = 30


def convert_missing_codes(
    columns: dict[Name, Any], raw: RawTable, source: Source, unused: set[Name], label: Name | None
) -> tuple[dict[Name, Any], list[str]]:
    """Return the columns with their certain codes replaced by NaN, and a note for each code.

    `columns` holds the converted columns of `raw`. Raise InputError if one that is not in `unused`
    holds a number that may be a code.
    """
    numeric, found = _find_codes_in_file(columns, raw, source)
    if not found:
        return columns, []
    is_checked = ~_find_kept_rows(raw, source, label)

    def list_present(name: Name, codes: list[float]) -> list[float]:
        return [code for code in codes if (is_any_of(numeric[name], [code]) & is_checked).any()]

    converted = {}
    names_by_code = defaultdict(list)
    suspects = {}
    for name, codes in found.items():
        is_code = is_any_of(numeric[name], codes.certain) & is_checked
        converted[name] = set_missing(columns[name], is_code)
        if name in unused:
            continue
        for code in list_present(name, codes.certain):
            names_by_code[code].append(name)
        if suspected := list_present(name, codes.suspected):
            suspects[name] = suspected
    if suspects:
        raise _make_suspected_codes_error(suspects, numeric, raw.names)
    notes = [describe_converted_code(code, names) for code, names in sorted(names_by_code.items())]
    return columns | converted, notes


def find_coded_cells(
    name: Name, values: Any, raw: RawTable, source: Source, label: Name | None
) -> tuple[Array, list[str]]:
    """Return which `values` of one column of `raw` are a certain code, and a note if any is."""
    is_code = np.zeros(len(values), bool)
    if source.no_tidy:
        return is_code, []
    numeric, found = _find_codes_in_file({name: values}, raw, source)
    if name not in found:
        return is_code, []
    codes = found[name].certain
    is_code = is_any_of(numeric[name], codes) & ~_find_kept_rows(raw, source, label)
    return is_code, [describe_converted_code(code, [name]) for code in codes if is_code.any()]


def _find_codes_in_file(
    columns: dict[Name, Any], raw: RawTable, source: Source
) -> tuple[dict[Name, Array], dict[Name, Codes]]:
    """Return the numeric columns that `keep` does not exempt, and the codes found in them."""
    kept = find_kept_columns(source.keep, raw.names)
    numeric = {
        name: values
        for name, column in columns.items()
        if name not in kept and (values := to_numeric_array(column)) is not None
    }
    if raw.unfiltered_columns is None:
        return numeric, find_codes(numeric)

    # Parsing the rows that a filter removed takes time, so it is done only where it can matter.
    needs_all = any(map(may_share_code, numeric.values()))
    markers = find_markers_by_column(source, raw.names)
    evidence = {}
    for name, column in zip(raw.names, raw.unfiltered_columns, strict=True):
        if name in numeric and (needs_all or may_hold_code(numeric[name])):
            values = _parse_evidence(column, markers.get(name, []), raw, source)
            evidence[name] = numeric[name] if values is None else values
    return numeric, find_codes(evidence)


def _parse_evidence(column: Any, markers: list[str], raw: RawTable, source: Source) -> Array | None:
    """Return a raw column's numbers, with NaN for any stray text in the rows that are not used."""
    if isinstance(column, str):
        parsed = ParsedColumn(column, source.missing_markers + markers)
        file_mark = "," if raw.decimal_marks == {","} else "."
        mark = parsed.decimal_marks if len(parsed.decimal_marks) == 1 else file_mark
        if not parsed.decimal_marks or not parsed.is_number.any():
            return None
        column = parsed.to_numbers(source.decimal or mark)
    return to_numeric_array(blank_out(column, markers))


def _find_kept_rows(raw: RawTable, source: Source, label: Name | None) -> Array:
    """Return whether `keep` names each row, with shape (n_rows,).

    Without a `label`, the first text columns are searched. A name that matches a column counts only
    in the very first, so that keeping the column `a` does not also keep every row with grade A.
    """
    is_kept = np.zeros(len(raw.lines), bool)
    keep = as_list(source.keep)
    if not keep:
        return is_kept
    if label is None:
        leading = raw.names[:MAX_LABEL_CANDIDATES]
        candidates = [name for name in leading if to_numeric_array(raw.column(name)) is None]
    else:
        candidates = [find_column(label, raw.names)]
    for name in candidates:
        codes, texts = factorize_trimmed_cells(raw.column(name))
        is_kept |= np.array([is_kept_label(keep, text) for text in texts])[codes]
        keep = [pattern for pattern in keep if not match_columns(pattern, raw.names)]
        if not keep:
            break
    return is_kept


def describe_converted_code(code: float, names: list[Name]) -> str:
    """Return the note that says in which columns a code was read as missing."""
    return (
        f"Read {format_code(code)} as a missing value in {quote_list(names)}. "
        f"If it is a real value, use {format_option('keep', names[:_MAX_COLUMNS_NAMED])}."
    )


def _make_suspected_codes_error(
    suspects: dict[Name, list[float]], numeric: Mapping[Name, Array], headers: list[Name]
) -> InputError:
    """Return the error that offers both readings, each for the suspected columns alone."""
    codes = sorted({code for column_codes in suspects.values() for code in column_codes})
    names = list(suspects)[:_MAX_COLUMNS_IN_ADVICE]
    na_values = {name: suspects[name] for name in names}

    glob = find_common_prefix(map(str, suspects)) + "*"
    if len(suspects) > _MAX_COLUMNS_NAMED:
        matches = match_columns(glob, headers)
        if set(matches) == set(suspects):
            names = [glob]
        if set(matches) >= set(suspects) and _holds_only_suspects(
            matches, codes, suspects, numeric
        ):
            na_values = {glob: codes}

    by_column = {name: list(map(_to_shortest_number, values)) for name, values in na_values.items()}
    return InputError(
        f"In {quote_list(suspects)}, {' or '.join(map(format_code, codes))} may be a code for a "
        f"missing value. If it is, use {format_option('na_values', by_column)}. "
        f"If it is a real value, use {format_option('keep', names)}."
    )


def _holds_only_suspects(
    names: Collection[Name],
    codes: list[float],
    suspects: dict[Name, list[float]],
    numeric: Mapping[Name, Array],
) -> bool:
    """Return whether declaring all the codes in all these columns would remove no other value."""
    for name in names:
        others = [code for code in codes if code not in suspects.get(name, [])]
        if name not in numeric or is_any_of(numeric[name], others).any():
            return False
    return True


def _to_shortest_number(number: float) -> float:
    return int(number) if format_code(number).lstrip("-").isdecimal() else number
