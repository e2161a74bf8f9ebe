"""The `alias` option, which reads one row label as another.

It applies to the files as they were parsed, so filters, pivots and matching see the new labels.
"""

import difflib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.errors import InputError
from rankmi.heuristics import cells
from rankmi.heuristics.dates import is_date_column
from rankmi.heuristics.labels import drop_zero_decimals, find_label_column
from rankmi.heuristics.text_columns import join_cells, parse_numbers_leniently
from rankmi.io.columns import factorize_trimmed_cells, to_cell_texts
from rankmi.io.filters import MAX_LABEL_CANDIDATES, collect_conditions
from rankmi.io.options import ColumnRequest, Source
from rankmi.io.parse import RawTable
from rankmi.messages import format_option, is_command_line
from rankmi.names import Name, as_list, find_exact_matches, normalise_name, quote_text

_MAX_SUGGESTION_CANDIDATES = 20_000  # searching more labels for a similar spelling is slow


def apply_aliases(
    tables: Sequence[RawTable], sources: Sequence[Source], request: ColumnRequest
) -> list[RawTable]:
    """Return the tables with their labels replaced as the `alias` option says.

    Give all the files in one call, each as `read_raw_table` returned it. `InputError` is raised if
    an alias matches a label in none of them, or would give two rows of one file the same label.
    """
    if not sources[0].alias:
        return list(tables)
    columns = [
        _find_label_column(raw, source, request, is_alone=len(tables) == 1)
        for raw, source in zip(tables, sources, strict=True)
    ]
    labels = [
        _factorize_labels(raw, source, column)
        for raw, source, column in zip(tables, sources, columns, strict=True)
    ]
    all_labels = list(dict.fromkeys(label for _, distinct in labels for label in distinct if label))
    new_labels = _resolve_aliases(sources[0], all_labels, request)

    aliased = []
    for raw, source, column, (codes, old) in zip(tables, sources, columns, labels, strict=True):
        new = [new_labels.get(label, label) for label in old]
        if new != old:
            notes = _check_shared_labels(raw, source, request, codes, old, new)
            raw = _replace_labels(raw, source, column, np.array(new, object)[codes].tolist())
            raw = replace(raw, notes=raw.notes + notes)
        aliased.append(raw)
    return aliased


def _find_label_column(
    raw: RawTable, source: Source, request: ColumnRequest, is_alone: bool
) -> Name | None:
    """Return the column that will label the rows, or None if there is none.

    In a table that is to be transposed, this is the column whose cells will become the header.
    """
    for name in request.ids:
        if matches := find_exact_matches([name], raw.names):
            return matches[0]
    if source.transpose:
        return raw.names[0]

    keys = _find_key_columns(raw, source, request)
    # An excluded column never labels the rows of one file, but several files may be joined on it.
    skipped = {*keys, *(request.find_withheld(raw.names) if is_alone else ())}
    texts = [name for name in raw.names[:MAX_LABEL_CANDIDATES] if isinstance(raw.column(name), str)]
    names = dict.fromkeys([*raw.saved_index, *texts, *keys])
    frame = pd.DataFrame({name: to_cell_texts(raw.column(name)) for name in names}, dtype=object)
    candidates = [
        name
        for name in names
        if name not in skipped
        and (name in raw.saved_index or _holds_names(name, raw.column(name), frame[name]))
    ]
    first_varying = next((name for name in candidates if frame[name].nunique() > 1), None)
    if find_exact_matches(as_list(source.pivot), raw.names):
        return first_varying  # A pivot takes its labels from there.
    label = find_label_column(frame, candidates, keys)
    return first_varying if label is None else label


def _holds_names(name: Name, column: str, texts: pd.Series) -> bool:
    return parse_numbers_leniently(column) is None and not is_date_column(name, texts)


def _find_key_columns(raw: RawTable, source: Source, request: ColumnRequest) -> list[Name]:
    """Return the columns that tell apart the lines of the file that have the same label."""
    names = [*as_list(request.time), *as_list(source.pivot)]
    new_labels = [normalise_name(new) for new in (source.alias or {}).values()]
    for condition in collect_conditions(source):
        name, sign = condition.split_key(raw.names)
        values = [normalise_name(value) for value in as_list(condition.values)]
        keeps_one_value = condition.keyword == "where" and sign is None and len(values) == 1
        # A condition that names a new label is on the labels themselves.
        if keeps_one_value and values[0] not in new_labels:
            names.append(name)
    return find_exact_matches(names, raw.names)


def _factorize_labels(raw: RawTable, source: Source, column: Name) -> tuple[Array, list[str]]:
    """Return codes of shape (n_labels,), and the distinct labels that they index."""
    if source.transpose:
        return factorize_trimmed_cells(join_cells(str(n) for n in raw.names if n != column))
    if column is None:
        return np.zeros(0, np.intp), []
    return factorize_trimmed_cells(raw.column(column))


def _replace_labels(raw: RawTable, source: Source, column: Name, labels: list[str]) -> RawTable:
    index = raw.names.index(column)
    if source.transpose:
        return replace(raw, names=[*labels[:index], column, *labels[index:]])
    columns = list(raw.columns)
    columns[index] = join_cells(labels)
    return replace(raw, columns=columns)


def _resolve_aliases(source: Source, labels: list[str], request: ColumnRequest) -> dict[str, str]:
    """Return the new label for each label of the files that an alias names."""
    exact = set(labels)
    by_key: dict[str, list[str]] = {}
    for label in labels:
        by_key.setdefault(_to_key(label), []).append(label)

    new_labels: dict[str, str] = {}
    for given_old, given_new in (source.alias or {}).items():
        option = format_option("alias", {given_old: given_new})
        readings = [(cells.to_text(given_old).strip(), cells.to_text(given_new).strip())]
        if is_command_line():  # The old label may itself hold an equals sign.
            readings += cells.split_at_equals_signs(f"{given_old}={given_new}")
        old, new = next((pair for pair in readings if _to_key(pair[0]) in by_key), readings[0])
        if _to_key(old) not in by_key:
            hint = _suggest_label(old, labels, request)
            raise InputError(f"{option} names no row's label. {hint}")
        if not new:
            raise InputError(f"{option} gives no new label. Add one, or remove that alias.")
        # An exact spelling names that label alone, so that "Oak" can be told from "OAK".
        for label in [old] if old in exact else by_key[_to_key(old)]:
            if new_labels.setdefault(label, new) != new:
                raise InputError(
                    f"{option} names a label that another alias reads as "
                    f"{quote_text(new_labels[label])}. Remove one of them."
                )
    return new_labels


def _to_key(label: str) -> str:
    return normalise_name(drop_zero_decimals(label))


def _suggest_label(old: str, labels: list[str], request: ColumnRequest) -> str:
    # A suggestion must not reveal an excluded column.
    candidates = [] if as_list(request.exclude) else labels[:_MAX_SUGGESTION_CANDIDATES]
    if similar := difflib.get_close_matches(old, candidates, n=1):
        return f"Did you mean {quote_text(similar[0])}?"
    return f"Correct or remove it, or name the column of labels with {format_option('id')}."


def _check_shared_labels(
    raw: RawTable,
    source: Source,
    request: ColumnRequest,
    codes: Array,
    old: list[str],
    new: list[str],
) -> list[str]:
    """Return a note for each new label that several of the file's labels share.

    That is right if a row changed its name between periods. If two such lines are for the same
    period and indicator, they are different rows, and `InputError` is raised.
    """
    is_shared = pd.Index(new).duplicated(keep=False)
    if not is_shared.any():
        return []
    entries = pd.DataFrame({"old": codes, "new": np.array(new, object)[codes]})
    if not source.transpose:
        for index, name in enumerate(_find_key_columns(raw, source, request)):
            entries[f"key {index}"], _ = factorize_trimmed_cells(raw.column(name))
    entries = entries[is_shared[codes]].drop_duplicates()

    # The labels in these messages are those that the user typed, so they reveal no excluded cell.
    clashes = entries["new"][entries.drop(columns="old").duplicated()]
    if len(clashes):
        raise InputError(
            f"{source.title} would have two rows with the label "
            f"{quote_text(clashes.iloc[0])} under {format_option('alias')}. "
            "Give one of them another label. If they are one row "
            f"in different periods, name the column of periods with {format_option('time')}."
        )
    return [
        f"Because of {format_option('alias')}, lines that had different labels now share the "
        f"label {quote_text(label)}."
        for label in entries["new"].unique()
    ]
