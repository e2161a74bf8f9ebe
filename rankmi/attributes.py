"""A user's table to ranked attributes, with the reason for each column that is left out."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from rankmi.engine.runners import threads
from rankmi.errors import InputError, require_choice, require_count
from rankmi.kernels.columns import Array, Columns
from rankmi.names import Name, counted, find, listed, quoted, told_apart
from rankmi.ranks import Sortable, rank_columns, sortable, take_rows
from rankmi.tables.columns import text_among_numbers
from rankmi.tables.dates import is_date
from rankmi.tables.read import Table, load, unused_columns
from rankmi.tables.sources import Source

MISSING_RULES = ("pairwise", "drop", "error")
_DEFAULT_OVERLAP = 10


class ColumnOptions(TypedDict, total=False):
    """The keywords that say which columns and rows take part."""

    id: Name | None
    columns: Any
    exclude: Any
    missing: str
    min_overlap: int | None


@dataclass(frozen=True)
class Attributes:
    table: pd.DataFrame  # every row and column of the input, repeated names told apart
    positions: Array  # of each row of `table` among the file's rows of data
    rows: Array  # the rows of `table` that take part
    label: Name | None
    names: list[Name]
    columns: Columns
    target: Columns | None
    target_name: Name | None
    min_overlap: int
    skipped: dict[Name, str]
    warnings: list[str]

    def position(self, wanted: Name) -> int:
        name = find(wanted, list(self.table.columns))
        if name in self.skipped:
            raise InputError(
                f"{quoted(name)} is no attribute: it is skipped as {self.skipped[name]}."
            )
        return self.names.index(name)

    def ids(self) -> list[str | None]:
        return row_ids(self.table, self.label)


def row_ids(frame: pd.DataFrame, label: Name | None) -> list[str | None]:
    if label is None and frame.index.dtype.kind in "iu" and frame.index.name is None:
        return [None] * len(frame)
    labels = pd.Series(frame.index.to_flat_index()) if label is None else frame[label]
    return [None if gap else str(text) for text, gap in zip(labels, labels.isna(), strict=True)]


def as_table(
    data: Any, id: Name | None, columns: Any, exclude: Any, needed: Sequence[Name] = ()
) -> tuple[Table, Array]:
    """A DataFrame, array or path as a table, and each row's position among the rows of data."""
    if isinstance(data, str | os.PathLike):
        data = load(
            data if isinstance(data, Source) else Source(data), id, columns, exclude, needed
        )
    if isinstance(data, Table):
        return data, data.frame.index.to_numpy()
    if not isinstance(data, pd.DataFrame):
        try:
            flat = not isinstance(data, dict) and np.ndim(data) != 2
            data = None if flat else pd.DataFrame(data)
        except (TypeError, ValueError):
            data = None
        if data is None:
            raise InputError("data must be a DataFrame, a 2-D array or the path of a file.")
    names, notes = told_apart(data.columns)
    frame = data.copy(deep=False)
    frame.columns = pd.Index(names, tupleize_cols=False)
    return Table(frame, notes, [], unused_columns(names, columns, exclude)), np.arange(len(frame))


def prepare(
    data: Any,
    target: Any = None,
    n_jobs: int | None = None,
    *,
    id: Name | None = None,
    columns: Any = None,
    exclude: Any = (),
    missing: str = "pairwise",
    min_overlap: int | None = None,
) -> Attributes:
    """`target` is a column's name, or values for the rows."""
    named = [target] if isinstance(target, Name) and target is not None else []
    table, positions = as_table(data, id, columns, exclude, named)
    return attributes_of(table, positions, target, n_jobs, id, missing, min_overlap)


def attributes_of(
    table: Table,
    positions: Array,
    target: Any,
    n_jobs: int | None,
    id: Name | None,
    missing: str,
    min_overlap: int | None,
) -> Attributes:
    require_choice("missing", missing, MISSING_RULES)
    if min_overlap is not None:
        require_count("min_overlap", min_overlap, 2)
    frame, warnings = table.frame, table.notes + table.cautions
    if len(frame) < 2:
        raise InputError(f"The table has {counted(len(frame), 'row')}; at least two are needed.")
    target_name, target_values = _target(frame, target)
    label = None if id is None else find(id, list(frame.columns))
    label, usable, skipped = _sort_out(table, label, target_name, warnings)

    # The target is ranked as the last column, so that it loses the same rows.
    every = [*usable.values(), *([target_values] if target_values else [])]
    ranked = rank_columns(every, len(frame), threads(n_jobs))
    names = [*usable, *([target_name or "the target"] if target_values else [])]
    rows = _rows_taking_part(ranked, names, missing, warnings)
    ranked = take_rows(ranked, rows) if len(rows) < len(frame) else ranked
    overlap = min_overlap or min(_DEFAULT_OVERLAP, len(rows))
    guide = ranked.take(slice(len(usable), None)) if target_values else None
    if guide is not None and guide.levels[0] < 2:
        raise InputError(f"The target {quoted(names[-1])} is constant or empty: it orders nothing.")

    ranked = ranked.take(slice(len(usable)))
    reasons = _unusable(ranked, guide, overlap)
    skipped |= {name: reason for name, reason in zip(usable, reasons, strict=True) if reason}
    skipped = {name: skipped[name] for name in frame.columns if name in skipped}
    names = [name for name in usable if name not in skipped]
    if len(names) < (1 if guide else 2):
        raise _too_few(names, skipped, warnings, overlap)
    ranked = ranked.take(reasons == "") if len(names) < len(usable) else ranked
    return Attributes(
        frame, positions, rows, label, names, ranked, guide, target_name, overlap, skipped, warnings
    )


def _target(frame: pd.DataFrame, target: Any) -> tuple[Name | None, Sortable | None]:
    if target is None:
        return None, None
    name, series = target_column(frame, target)
    values = sortable(series)
    if values is None:
        raise InputError(
            f"The target {quoted(name or 'given')} is text, with no order. Give its levels "
            f"with --order {name or 'COL'}=low,mid,high, or make it an ordered categorical."
        )
    return name, values


def target_column(frame: pd.DataFrame, target: Any) -> tuple[Name | None, pd.Series]:
    if isinstance(target, Name):
        name = find(target, list(frame.columns))
        return name, frame[name]
    if np.ndim(target) != 1 or len(target) != len(frame):
        raise InputError(
            f"target must name a column, or hold one value for each of {len(frame)} rows."
        )
    series = pd.Series(target)
    if (
        isinstance(target, pd.Series)
        and series.index.is_unique
        and frame.index.isin(series.index).all()
    ):
        series = series.reindex(frame.index)
    own = series.name in frame.columns and frame[series.name].equals(series)
    return series.name if own else None, series


def _sort_out(
    table: Table, label: Name | None, target: Name | None, warnings: list[str]
) -> tuple[Name | None, dict[Name, Sortable], dict[Name, str]]:
    """The label, the columns that have an order, and why the others are skipped."""
    usable, skipped = {}, {}
    for name, series in table.frame.items():
        if name in (target, label):
            skipped[name] = "target" if name == target else "label"
        elif is_date(name, series):
            skipped[name] = "date"
        elif (values := sortable(series)) is None:
            skipped[name] = "text" if series.notna().any() else "empty"
        elif name in table.unused:
            skipped[name] = "excluded"
        else:
            usable[name] = values
    texts = {n: text_among_numbers(table.frame[n]) for n, why in skipped.items() if why == "text"}
    if label is None:
        label = label_among(table.frame, sorted(texts, key=lambda name: texts[name] is not None))
    skipped |= {name: "excluded" for name in table.unused if name != target}
    skipped |= {label: "label"} if label is not None and label != target else {}
    for name, cause in texts.items():
        if cause and (skipped[name] == "text" or "stored as text" in cause):
            warnings.append(f"{quoted(name)} is skipped: {cause}.")
    return label, usable, skipped


def label_among(frame: pd.DataFrame, texts: Sequence[Name]) -> Name | None:
    """The first of the text columns that mostly tells rows apart."""
    return next(
        (n for n in texts if 2 * frame[n].dropna().astype(str).nunique() > len(frame)), None
    )


def _rows_taking_part(ranked: Columns, names: list[Name], rule: str, warnings: list[str]) -> Array:
    gappy = np.flatnonzero((ranked.filled < ranked.rows) & (ranked.levels > 1))
    if rule == "pairwise" or len(gappy) == 0:
        return np.arange(ranked.rows)
    where = listed(names[column] for column in gappy)
    if rule == "error":
        raise InputError(f"Cells are missing in {where}. Use --missing pairwise or --missing drop.")
    rows = np.flatnonzero(np.logical_and.reduce([ranked.present(column) for column in gappy]))
    if len(rows) < 2:
        raise InputError(
            f"--missing drop leaves {counted(len(rows), 'row')}, as cells are missing in {where}. "
            "Use --missing pairwise, or --exclude the emptiest columns."
        )
    warnings.append(f"Dropped {counted(ranked.rows - len(rows), 'row')} with missing cells.")
    return rows


def _unusable(ranked: Columns, target: Columns | None, overlap: int) -> Array:
    """For each column: `empty`, `constant`, `sparse`, or nothing."""
    reasons = np.array(["empty", "constant", ""], object)[ranked.levels.clip(max=2)]
    varying = np.flatnonzero(reasons == "")
    partners = ranked if target is None else target
    fullest = [0] if target else varying[np.argsort(-ranked.filled[varying])].tolist()
    for column in varying if target or len(varying) > 1 else ():
        filled = ranked.filled[column]
        shares_enough = filled >= overlap and any(
            filled + partners.filled[other] - ranked.rows >= overlap
            or np.count_nonzero(ranked.present(column) & partners.present(other)) >= overlap
            for other in fullest
            if target or other != column
        )
        reasons[column] = "" if shares_enough else "sparse"
    return reasons


def _too_few(
    names: list[Name], skipped: dict[Name, str], warnings: list[str], overlap: int
) -> InputError:
    parts = [f"Too few usable columns: found {listed(names) or 'none'}, and two are needed."]
    for reason in dict.fromkeys(skipped.values()):
        parts.append(f"Skipped as {reason}: {listed(n for n in skipped if skipped[n] == reason)}.")
    if len(names) + len(skipped) == 1:
        parts.append("If the columns were not told apart, name the separator with --sep.")
    if "sparse" in skipped.values():
        parts.append(f"A pair needs {overlap} shared rows; --min-overlap changes that.")
    if "text" in skipped.values():
        parts.append("Text with an order becomes usable with --order COL=low,mid,high.")
    return InputError(" ".join(parts + warnings[-3:]))
