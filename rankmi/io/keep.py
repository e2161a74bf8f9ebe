"""The `keep` option, which exempts single rows and columns from every check."""

from collections.abc import Sequence

from rankmi.names import ColumnNames, Name, as_list, match_columns, normalise_name


def find_kept_columns(keep: ColumnNames, headers: Sequence[Name]) -> set[Name]:
    """Return the columns that `keep` names. A name that matches none may be a row's label."""
    return {name for pattern in as_list(keep) for name in match_columns(pattern, headers)}


def is_kept_label(keep: ColumnNames, label: object) -> bool:
    """Return whether `keep` names the row with this label, in any letter case or spacing."""
    return any(normalise_name(name) == normalise_name(label) for name in as_list(keep))
