"""A user's table to ranked attributes, with the reason for each column that is left out."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import TypeVar

import pandas as pd

from rankmi.arrays import Array
from rankmi.core.encoding import Sortable, encode_ranks, take_rows, take_target_rows, to_sortable
from rankmi.core.engine.runners import Runner, make_thread_runner
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.ranked_data import RankedData
from rankmi.errors import InputError
from rankmi.features.published import can_parse_published_values, parse_published_values
from rankmi.features.roles import Target, assign_roles, resolve_target
from rankmi.features.usability import (
    build_too_few_columns_error,
    find_rows_to_use,
    find_unusable_columns,
    format_order_example,
)
from rankmi.heuristics.column_kinds import are_rank_values
from rankmi.heuristics.rank_columns import has_rank_name
from rankmi.io.frames import TableLike, as_table, get_column_names
from rankmi.io.options import ColumnRequest, TableOptions
from rankmi.io.table import Table
from rankmi.names import (
    Name,
    find_column,
    find_exact_matches,
    format_count,
    match_columns,
    quote_text,
)

Value = TypeVar("Value")
UNUSABLE_REASONS = ("constant", "empty", "sparse")
_DEFAULT_OVERLAP = 10


@dataclass(frozen=True)
class Features:
    table: Table  # every row and column of the input, repeated names told apart
    rows: Array  # the rows of `table` that take part
    label: Name | None
    names: list[Name]
    columns: RankedColumns
    target: RankedColumns | None
    target_name: Name | None
    min_overlap: int
    skipped: dict[Name, str]
    notes: list[str]  # on what was dropped or renamed

    @property
    def headers(self) -> list[Name]:
        return get_column_names(self.table.frame)

    def to_ranked_data(self, runner: Runner) -> RankedData:
        """Return only what the selection methods need: the ranks, without any names."""
        return RankedData(self.columns, self.target, self.min_overlap, runner)

    def can_be_anchor(self, name: Name) -> bool:
        """Whether a column is no attribute, but holds numbers or printed ranks."""
        if self.skipped.get(name) not in ("excluded", "published", "identifier", "text"):
            return False
        if self.table.frame[name].dtype.kind in "fiu":
            return True
        return has_rank_name(name) and can_parse_published_values(self.table, name)

    @property
    def skipped_rank_columns(self) -> list[Name]:
        named_so = [name for name in self.skipped if has_rank_name(name)]
        return [name for name in named_so if self.can_be_anchor(name) and self.is_rank_column(name)]

    def is_rank_column(self, name: Name) -> bool:
        return has_rank_name(name) and are_rank_values(
            self.get_values(name), self.table.is_filtered
        )

    def find_index(self, wanted: Name) -> int:
        name = find_column(wanted, self.headers)
        if name in self.skipped:
            raise InputError(
                f"{quote_text(name)} is no attribute: it is skipped as {self.skipped[name]}."
            )
        return self.names.index(name)

    def resolve_patterns(self, given: Iterable[tuple[Name, Value]]) -> list[tuple[int, Value]]:
        """Spread values that are given by name or glob over the attributes. An exact name wins.

        A column that would be an attribute, were it not constant or too empty, is passed over.
        """
        by_glob: list[tuple[int, Value]] = []
        by_name = []
        for pattern, value in given:
            matches = match_columns(pattern, self.headers)
            if matches and not find_exact_matches([pattern], matches):
                by_glob += [(self.find_index(n), value) for n in matches if n not in self.skipped]
            elif self.skipped.get(find_column(pattern, self.headers)) not in UNUSABLE_REASONS:
                by_name.append((self.find_index(pattern), value))
        named = {column for column, _ in by_name}
        return [(column, value) for column, value in by_glob if column not in named] + by_name

    def get_values(self, name: Name) -> Array:
        """An attribute, the target or a column set aside, for the rows that take part."""
        values = parse_published_values(self.table, name)
        return values if len(self.rows) == len(values) else values[self.rows]

    def keep_features(self, members: list[int]) -> "Features":
        """These attributes alone; the others count as excluded."""
        others = set(self.names).difference(self.names[column] for column in members)
        return self.skip_features(dict.fromkeys(others, "excluded"))

    def skip_features(self, reasons: dict[Name, str]) -> "Features":
        if not reasons:
            return self
        members = [column for column, name in enumerate(self.names) if name not in reasons]
        names = [self.names[column] for column in members]
        reasons = reasons | self.skipped
        skipped = {name: reasons[name] for name in self.headers if name in reasons}
        return replace(self, names=names, columns=self.columns.take(members), skipped=skipped)

    def take_rows(self, rows: Array) -> "Features":
        """The same attributes, ranked among some of the rows that take part."""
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
    insisted: Collection[Name] = (),
) -> Features:
    """`insisted` are a framework's columns: they alone are used, even if constant or sparse."""
    table = as_table(data, options)
    frame = table.frame
    if len(frame) < (1 if insisted else 2):
        raise InputError(
            f"The table has {format_count(len(frame), 'row')}; at least two are needed."
        )
    target_name, target_values = _target(frame, target)
    roles = assign_roles(table, options.request, target_name)
    notes = roles.notes + table.notes

    ranked, guide, rows = _ranked(roles.candidates, target_name, target_values, len(frame), options)
    if len(rows) < len(frame):
        notes.append(f"Dropped {format_count(len(frame) - len(rows), 'row')} with missing cells.")

    overlap = options.min_overlap or min(_DEFAULT_OVERLAP, len(rows))
    reasons = find_unusable_columns(ranked, guide, overlap)
    if insisted:
        reasons[ranked.n_levels > 0] = ""
        reasons[[name not in insisted for name in roles.candidates]] = "excluded"
    unusable = {name: why for name, why in zip(roles.candidates, reasons, strict=True) if why}
    left_out = roles.skipped | unusable
    skipped: dict[Name, str] = {
        name: left_out[name] for name in get_column_names(frame) if name in left_out
    }
    names = [name for name in roles.candidates if name not in skipped]
    if not insisted and len(names) < (1 if guide else 2):
        raise build_too_few_columns_error(table, names, skipped, roles.notes, overlap)
    if not insisted:
        notes = _on_named_but_skipped(skipped, options.request) + notes
    return Features(
        table=table,
        rows=rows,
        label=roles.label,
        names=names,
        columns=ranked.take(reasons == "") if unusable else ranked,
        target=guide,
        target_name=target_name,
        min_overlap=overlap,
        skipped=skipped,
        notes=notes,
    )


def _ranked(
    columns: dict[Name, Sortable],
    target_name: Name | None,
    target: Sortable | None,
    count: int,
    options: TableOptions,
) -> tuple[RankedColumns, RankedColumns | None, Array]:
    """The columns and the target, ranked among the rows that take part; and those rows."""
    values = list(columns.values())
    names = list(columns)
    if target:  # as the last column, so that it loses the same rows
        values.append(target)
        names.append(target_name or "the target")
    ranked = encode_ranks(values, count, make_thread_runner(options.n_jobs))
    rows = find_rows_to_use(ranked, names, options.missing)
    if len(rows) < count:
        ranked = take_rows(ranked, rows)
    if not target:
        return ranked, None, rows
    if ranked.n_levels[-1] < 2:
        raise InputError(
            f"The target {quote_text(names[-1])} is constant or empty: it orders nothing."
        )
    return ranked.take(slice(-1)), ranked.take(slice(-1, None)), rows


def _on_named_but_skipped(skipped: dict[Name, str], request: ColumnRequest) -> list[str]:
    given_a_role = find_exact_matches(request.ids, list(skipped))
    return [
        f"{quote_text(name)} is named, but it is skipped as {skipped[name]} and has no effect."
        for name in find_exact_matches(request.named, list(skipped))
        if skipped[name] not in ("target", "excluded")
        and name not in given_a_role
        and not has_rank_name(name)
    ]


def _target(frame: pd.DataFrame, target: Target) -> tuple[Name | None, Sortable | None]:
    if target is None:
        return None, None
    name, series = resolve_target(frame, target)
    values = to_sortable(series)
    if values is None:
        raise InputError(
            f"The target {quote_text(name or 'given')} is text, with no order. Give its levels "
            f"with {format_order_example(name or 'COL')}, or make it an ordered categorical."
        )
    return name, values
