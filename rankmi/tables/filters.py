"""The rows that options ask for: `where`, `where_not` and `drop_rows`."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from rankmi.errors import InputError
from rankmi.names import Name, as_list, counted, find, listed, quoted
from rankmi.spelling import file_option
from rankmi.tables import cells
from rankmi.tables.columns import distinct_cells
from rankmi.tables.numbers import Array
from rankmi.tables.parse import RawTable

Conditions = Mapping[Name, Any]


def filtered(raw: RawTable, where: Conditions, where_not: Conditions) -> RawTable:
    """Several values for one column are alternatives; different columns must all match."""
    kept, notes = np.ones(len(raw.lines), bool), []
    for keyword, conditions in (("where", where), ("where_not", where_not)):
        for wanted, values in conditions.items():
            name = find(wanted, raw.names)
            which, entries = distinct_cells(raw.column(name))
            matches, unmatched = _matches(entries, as_list(values))
            kept &= matches[which] == (keyword == "where")
            if not kept.any():
                raise InputError(
                    f"No row is left by {file_option(keyword, {name: values})}. "
                    f"That column holds {listed(entries)}."
                )
            if unmatched:
                notes.append(f"No row has {listed(unmatched)} in {quoted(name)}.")
    return raw if kept.all() and not notes else _with(raw, kept, notes)


def without_listed(raw: RawTable, listing: Any, label: Name | None) -> RawTable:
    """Without `label`, the first text column that holds any of the listed labels names the rows."""
    labels = _read_list(listing) if isinstance(listing, str | os.PathLike) else list(listing)
    texts = [name for name in raw.names if isinstance(raw.column(name), str)]
    for name in texts[:20] if label is None else [find(label, raw.names)]:
        which, entries = distinct_cells(raw.column(name))
        matches, unmatched = _matches(entries, labels)
        if matches.all():
            raise InputError(f"No row is left by {file_option('drop_rows')}.")
        if matches.any():
            notes = [f"Left out {counted(int(matches[which].sum()), 'row')} by {quoted(name)}."]
            if unmatched:
                notes.append(f"No row is labelled {listed(unmatched)}.")
            return _with(raw, ~matches[which], notes)
    return (
        replace(raw, notes=[*raw.notes, f"No row is labelled {listed(labels)}."]) if labels else raw
    )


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
    own, keys = [cells.key(entry) for entry in entries], {cells.key(value) for value in wanted}
    absent = keys.difference(own)
    return np.array([key in keys for key in own]), [v for v in wanted if cells.key(v) in absent]


def _with(raw: RawTable, kept: Array, notes: list[str]) -> RawTable:
    return replace(raw.take(np.flatnonzero(kept)), notes=raw.notes + notes)
