"""Decide which rows and columns hold enough values to be used."""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.compact import Columns
from rankmi.core.kernels.columns import RankedColumns
from rankmi.errors import InputError
from rankmi.features.roles import ColumnRoles
from rankmi.io.options import MissingRule
from rankmi.io.table import Table
from rankmi.messages import format_option, has_option
from rankmi.names import Name, format_count, quote_list

_DEFAULT_MIN_OVERLAP = 10
_MAX_NOTES_IN_ERROR = 3


def resolve_min_overlap(min_overlap: int | None, n_rows: int) -> int:
    """Return the number of rows that a pair must share: the user's choice, or else the default."""
    return min_overlap or max(min(_DEFAULT_MIN_OVERLAP, n_rows // 2), 2)


def count_features_needed(has_target: bool) -> int:
    """Return the fewest features that can be scored: each needs the target or another feature."""
    return 1 if has_target else 2


def find_rows_to_use(columns: Columns, names: list[Name], missing: MissingRule) -> Array:
    """Return the indices of the rows that the rule for missing values keeps.

    Missing values in a constant or empty column do not count, because that column is skipped.
    """
    incomplete = np.flatnonzero((columns.n_valid < columns.n_rows) & (columns.n_levels > 1))
    if missing == "pairwise" or len(incomplete) == 0:
        return np.arange(columns.n_rows)

    incomplete_names = quote_list(names[index] for index in incomplete)
    pairwise_option = format_option("missing", "pairwise")
    drop_option = format_option("missing", "drop")
    if missing == "error":
        raise InputError(
            f"Values are missing in {incomplete_names}. Use {pairwise_option} to compare each pair "
            f"of columns on the rows that both have, or {drop_option} to drop incomplete rows."
        )
    is_complete = np.ones(columns.n_rows, bool)
    for index in incomplete:
        is_complete &= columns.is_valid(index)
    rows = np.flatnonzero(is_complete)
    if len(rows) < 2:
        raise InputError(
            f"{drop_option} leaves {format_count(len(rows), 'row')}, because values are missing in "
            f"{incomplete_names}. Use {pairwise_option}, or leave out the columns with the most "
            f"missing values with {format_option('exclude')}."
        )
    return rows


def find_unusable_columns(
    columns: Columns, target: RankedColumns | None, min_overlap: int
) -> Array:
    """Return "empty", "constant", "sparse", or "" if it is usable, for each column: (n_features,).

    A column is sparse if it has no partner with which it shares `min_overlap` rows. The partner
    must be the target if there is one, and may otherwise be any column that is not constant.
    """
    reason_by_n_levels = np.array(["empty", "constant", ""], object)
    reasons = reason_by_n_levels[columns.n_levels.clip(max=2)]
    varying = np.flatnonzero(reasons == "")
    if target is None and len(varying) < 2:
        return reasons

    # The counts alone prove that most columns have a partner, so only the rest are examined.
    # Without a target, every column has a partner that is at least as full as the second fullest.
    fullest_first = varying[np.argsort(-columns.n_valid[varying])].tolist()
    partner_n_valid = columns.n_valid[fullest_first[1]] if target is None else target.n_valid[0]
    guaranteed_overlap = columns.n_valid[varying] + partner_n_valid - columns.n_rows
    for index in varying[guaranteed_overlap < min_overlap].tolist():
        if columns.n_valid[index] < min_overlap:
            has_partner = False
        elif target is None:
            has_partner = any(
                _share_enough_rows(columns, index, columns, other, min_overlap)
                for other in fullest_first
                if other != index
            )
        else:
            has_partner = _share_enough_rows(columns, index, target, 0, min_overlap)
        if not has_partner:
            reasons[index] = "sparse"
    return reasons


def _share_enough_rows(
    left: Columns, left_index: int, right: Columns, right_index: int, min_overlap: int
) -> bool:
    """Return whether at least `min_overlap` rows have a value in both columns."""
    guaranteed_overlap = left.n_valid[left_index] + right.n_valid[right_index] - left.n_rows
    if guaranteed_overlap >= min_overlap:
        return True
    n_shared = np.count_nonzero(left.is_valid(left_index) & right.is_valid(right_index))
    return bool(n_shared >= min_overlap)


def build_too_few_columns_error(
    table: Table,
    usable: list[Name],
    skipped: dict[Name, str],
    roles: ColumnRoles,
    min_overlap: int,
    has_target: bool,
) -> InputError:
    """Return an error that says why the other columns were skipped, and how to make them usable."""
    found = f"only {quote_list(usable)}" if usable else "none"
    needed = "one is needed besides the target" if has_target else "two are needed"
    summary = f"Too few usable columns: {needed}, but {found} can be used."
    if table.long_format:
        return InputError(f"{summary} {table.long_format.hint}")

    sentences = [summary]
    for reason in dict.fromkeys(skipped.values()):
        names = [name for name in skipped if skipped[name] == reason]
        sentences.append(f"Skipped as {reason}: {quote_list(names)}.")
    if len(usable) + len(skipped) == 1 and has_option("sep"):
        separator = "space" if " " in str(table.frame.columns[0]) else None
        sentences.append(
            "If several columns were read as one, give the separator with "
            f"{format_option('sep', separator)}."
        )
    if "sparse" in skipped.values():
        pair = "A column and the target" if has_target else "Two columns"
        sentences.append(
            f"{pair} must share {min_overlap} rows to be compared. You can change that number "
            f"with {format_option('min_overlap')}."
        )
    if not has_option("order"):
        if {"text", "label"}.intersection(skipped.values()):
            sentences.append("To use a text column, make it numeric or an ordered categorical.")
    elif "text" in skipped.values() and not roles.notes:
        sentences.append(
            "To use a text column, list its levels from low to high with "
            f"{format_order_example('COL')}."
        )
    return InputError(
        " ".join(sentences + roles.notes[-_MAX_NOTES_IN_ERROR:] + roles.identifier_notes)
    )


def format_order_example(name: Name) -> str:
    """Return an example of the option that gives a text column an order, for a message."""
    return format_option("order", {name: ["low", "mid", "high"]})
