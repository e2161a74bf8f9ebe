"""Encode a table's usable columns as ranked features, and record why each other one is skipped."""

import itertools
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import TypeVar

from rankmi.arrays import Array
from rankmi.core.compact import Columns, expand
from rankmi.core.encoding import take_rows, take_target_rows
from rankmi.core.engine.runners import Runner, make_thread_runner
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.ranked_data import RankedData
from rankmi.core.sparse_encoding import Column, encode_columns
from rankmi.errors import InputError
from rankmi.features.published import can_parse_published_values, parse_published_values
from rankmi.features.roles import Target, assign_roles
from rankmi.features.target import TargetColumn, TargetType, encode_classes, read_target
from rankmi.features.usability import (
    build_too_few_columns_error,
    count_features_needed,
    find_rows_to_use,
    find_unusable_columns,
    resolve_min_overlap,
)
from rankmi.heuristics.column_kinds import are_rank_values
from rankmi.heuristics.rank_columns import has_rank_name
from rankmi.io.frames import TableLike, as_table, get_column_names
from rankmi.io.keep import find_kept_columns
from rankmi.io.options import ColumnRequest, TableOptions
from rankmi.io.table import Table
from rankmi.messages import format_option
from rankmi.names import (
    Name,
    as_list,
    find_column,
    find_exact_matches,
    format_count,
    match_columns,
    quote_list,
    quote_text,
)

Value = TypeVar("Value")

# A column that is skipped for one of these reasons would be a feature if it held more values.
UNUSABLE_REASONS = ("constant", "empty", "sparse")

# A column that is skipped for one of these reasons may still set the direction of the features.
_ANCHOR_REASONS = ("excluded", "published", "identifier", "text")


@dataclass(frozen=True)
class Features:
    """A table's features encoded as ranks, with their names and the table that they came from."""

    table: Table  # every row and column of the input, with repeated names made unique
    rows: Array  # (n_rows,) the indices of the rows of `table` that are used
    label: Name | None  # the column that names the rows
    names: list[Name]  # one for each of `columns`
    columns: Columns  # compact only if there is a target
    target: RankedColumns | None  # one column, with the same rows as the features
    target_name: Name | None  # None unless the target is a column of the table
    classes: list[str] | None  # for a class target, the name of the class that has each code
    min_overlap: int  # the number of rows that a pair must share to be compared
    skipped: dict[Name, str]  # the reason for each column that is not a feature, in table order
    notes: list[str]  # sentences for the user about what was dropped or renamed

    @property
    def headers(self) -> list[Name]:
        """The names of all the table's columns, including the skipped ones."""
        return get_column_names(self.table.frame)

    @property
    def skipped_rank_columns(self) -> list[Name]:
        """The names of the skipped columns that hold a published rank."""
        return [
            name
            for name in self.skipped
            if has_rank_name(name) and self.can_be_anchor(name) and self.is_rank_column(name)
        ]

    def to_ranked_data(self, runner: Runner) -> RankedData:
        """Return only what the selection methods need: the ranks, without any names."""
        has_classes = self.classes is not None
        return RankedData(self.columns, self.target, self.min_overlap, runner, has_classes)

    def can_be_anchor(self, name: Name) -> bool:
        """Return whether a column is skipped but can still set the direction of the features.

        It must hold numbers, or ranks written as text, such as "=39".
        """
        if self.skipped.get(name) not in _ANCHOR_REASONS:
            return False
        if self.table.frame[name].dtype.kind in "fiu":
            return True
        return has_rank_name(name) and can_parse_published_values(self.table, name)

    def is_rank_column(self, name: Name) -> bool:
        """Return whether both the name and the values of a column look like a published rank."""
        if not has_rank_name(name):
            return False
        return are_rank_values(self.get_values(name), self.table.is_filtered)

    def find_index(self, name: Name) -> int:
        """Return the index of the feature that the user named, or raise an `InputError`."""
        name = find_column(name, self.headers)
        if name in self.skipped:
            raise InputError(
                f"Column {quote_text(name)} cannot be used here, because it is skipped as "
                f"{self.skipped[name]}."
            )
        return self.names.index(name)

    def resolve_patterns(self, settings: Iterable[tuple[Name, Value]]) -> list[tuple[int, Value]]:
        """Return (feature index, value) pairs for settings that are given by name or by glob.

        An exact name overrides a glob. A setting for a constant, empty or sparse column is ignored.
        """
        headers = self.headers
        from_globs: list[tuple[int, Value]] = []
        from_names = []
        for pattern, value in settings:
            matches = match_columns(pattern, headers)
            is_glob = matches and not find_exact_matches([pattern], matches)
            if is_glob:
                matched_features = [name for name in matches if name not in self.skipped]
                from_globs += [(self.find_index(name), value) for name in matched_features]
            elif self.skipped.get(find_column(pattern, headers)) not in UNUSABLE_REASONS:
                from_names.append((self.find_index(pattern), value))
        named = {index for index, _ in from_names}
        return [(index, value) for index, value in from_globs if index not in named] + from_names

    def get_values(self, name: Name) -> Array:
        """Return a column's values on the rows in use, as floats (n_rows,) with NaN for missing.

        The column may be a feature, the target or a skipped column.
        """
        values = parse_published_values(self.table, name)
        return values if len(self.rows) == len(values) else values[self.rows]

    def keep_features(self, indices: list[int]) -> "Features":
        """Return only the features at these indices, with the others skipped as "excluded"."""
        others = set(self.names).difference(self.names[index] for index in indices)
        return self.skip_features(dict.fromkeys(others, "excluded"))

    def skip_features(self, reasons: dict[Name, str]) -> "Features":
        """Return the features without those named in `reasons`, which join `skipped`."""
        if not reasons:
            return self
        kept = [index for index, name in enumerate(self.names) if name not in reasons]
        return replace(
            self,
            names=[self.names[index] for index in kept],
            columns=self.columns.take(kept),
            skipped=_sort_in_table_order(reasons | self.skipped, self.table),
        )

    def take_rows(self, rows: Array) -> "Features":
        """Return the same features, ranked again within some rows. `rows` indexes `self.rows`."""
        return replace(
            self,
            rows=self.rows[rows],
            columns=take_rows(self.columns, rows),
            target=take_target_rows(self.target, rows),
            min_overlap=min(self.min_overlap, len(rows)),
        )


def encode_features(
    data: TableLike | Table,
    options: TableOptions,
    target: Target = None,
    forced: Collection[Name] = (),
    target_type: TargetType | None = "ordered",
) -> Features:
    """Read a table if need be, and return its usable columns and its target encoded as ranks.

    `forced` names the columns of a framework. If it is given, only those columns are used, even
    if they are constant or sparse. If `target_type` is None, the target's values decide its type.
    """
    table = as_table(data, options, keep_sparse=True)
    n_table_rows = len(table.frame)
    if n_table_rows < (1 if forced else 2):
        raise InputError(
            f"The table has {format_count(n_table_rows, 'row')}, but at least two are needed."
        )
    target_column = None
    if target is not None:
        target_column = read_target(table.frame, target, target_type, table.source)
    target_name = target_column.name if target_column else None
    roles = assign_roles(table, options.request, target_name)
    notes = roles.notes + roles.identifier_notes + table.notes

    ranked, ranked_target, rows = _encode_columns(
        roles.candidates, target_column, n_table_rows, options
    )
    classes = None
    if target_column and target_column.is_classes:
        ranked_target, classes = encode_classes(target_column, rows)
        notes += target_column.notes
    if n_dropped := n_table_rows - len(rows):
        notes.append(f"Dropped {format_count(n_dropped, 'row')} with missing values.")

    min_overlap = resolve_min_overlap(options.min_overlap, len(rows))
    reasons = find_unusable_columns(ranked, ranked_target, min_overlap)
    sparse = list(itertools.compress(roles.candidates, reasons == "sparse"))
    if not forced and (requested := _find_requested_columns(options.request, sparse)):
        reasons[[name in requested for name in roles.candidates]] = ""
        notes.append(
            _describe_unscored([name for name in sparse if name in requested], min_overlap)
        )
    if forced:
        reasons[ranked.n_levels > 0] = ""
        reasons[[name not in forced for name in roles.candidates]] = "excluded"
    unusable = {
        name: reason for name, reason in zip(roles.candidates, reasons, strict=True) if reason
    }
    skipped = _sort_in_table_order(roles.skipped | unusable, table)
    names = [name for name in roles.candidates if name not in skipped]

    if not forced:
        has_target = ranked_target is not None
        if len(names) < count_features_needed(has_target):
            raise build_too_few_columns_error(table, names, skipped, roles, min_overlap, has_target)
        notes = _describe_named_but_skipped(skipped, options.request) + notes
    return Features(
        table=table,
        rows=rows,
        label=roles.label,
        names=names,
        columns=ranked.take(reasons == "") if unusable else ranked,
        target=ranked_target,
        target_name=target_name,
        classes=classes,
        min_overlap=min_overlap,
        skipped=skipped,
        notes=notes,
    )


def _encode_columns(
    candidates: dict[Name, Column],
    target: TargetColumn | None,
    n_table_rows: int,
    options: TableOptions,
) -> tuple[Columns, RankedColumns | None, Array]:
    """Return the ranks of the candidates and of the target, and the indices of the rows in use."""
    columns = list(candidates.values())
    names = list(candidates)
    if target is not None:
        # The target is encoded as the last column, so that it loses the same rows as the others.
        columns.append(target.values)
        names.append(target.name or "the target")
    runner = make_thread_runner(options.n_jobs)
    ranked = encode_columns(columns, n_table_rows, runner, may_compress=target is not None)
    rows = find_rows_to_use(ranked, names, options.missing)
    if len(rows) < n_table_rows:
        ranked = take_rows(ranked, rows)
    if target is None:
        return ranked, None, rows
    if ranked.n_levels[-1] < 2:
        raise InputError(
            f"{target.subject} is constant or empty. It needs at least two distinct values."
        )
    return ranked.take(slice(-1)), expand(ranked.take(slice(-1, None))), rows


def _find_requested_columns(request: ColumnRequest, names: list[Name]) -> set[Name]:
    """Return those of the columns that have a direction or a weight, or that `keep` names."""
    patterns = [*request.directed, *request.weighted]
    requested = {name for pattern in patterns for name in match_columns(pattern, names)}
    return requested | find_kept_columns(request.keep, names)


def _describe_unscored(names: list[Name], min_overlap: int) -> str:
    return (
        f"There are too few values in {quote_list(names)} to measure agreement, so any score or "
        f"weight that is based on agreement is 0. A comparison needs {min_overlap} shared rows. "
        f"You can change that number with {format_option('min_overlap')}."
    )


def _sort_in_table_order(reasons: dict[Name, str], table: Table) -> dict[Name, str]:
    return {name: reasons[name] for name in get_column_names(table.frame) if name in reasons}


def _describe_named_but_skipped(skipped: dict[Name, str], request: ColumnRequest) -> list[str]:
    """Return a note for each column that the user named, and that is skipped unexpectedly."""
    labels = find_exact_matches(request.ids, list(skipped))
    unusable = [name for name, reason in skipped.items() if reason in UNUSABLE_REASONS]
    kept = find_exact_matches(as_list(request.keep), unusable)
    return [
        f"You named {quote_text(name)}, but it is skipped as {skipped[name]} and has no effect."
        for name in find_exact_matches([*request.named, *kept], list(skipped))
        if skipped[name] not in ("target", "excluded")
        and name not in labels
        and not has_rank_name(name)  # A skipped rank column still sets directions.
    ]
