"""Decide which of a file's own columns matter to a run, before it is filtered or reshaped."""

from rankmi.io.filters import collect_conditions
from rankmi.io.keep import find_kept_columns
from rankmi.io.options import ColumnRequest, Source
from rankmi.names import Name, as_list, find_exact_matches, match_columns


def find_columns_to_check(names: list[Name], source: Source, request: ColumnRequest) -> set[Name]:
    """Return the columns that the run may use, apart from those that `keep` exempts.

    A name that matches no column is not an error here, since it may belong to another file, or to
    a column that reshaping will create.
    """

    def match(patterns: object) -> set[Name]:
        return {name for pattern in as_list(patterns) for name in match_columns(pattern, names)}

    used = set(names) - match(request.exclude)
    if not source.transpose and source.pivot is None:
        if as_list(request.columns):
            used &= match(request.columns)
        if request.only is not None:
            used &= set(find_exact_matches(request.only, names))
    filtered_by = [condition.split_key(names)[0] for condition in collect_conditions(source)]
    used |= match([*request.ids, *request.required, *request.auxiliary, *filtered_by])
    used |= match(request.time)
    return used - find_kept_columns(source.keep, names)


def find_index_labels(index: list[Name], source: Source, request: ColumnRequest) -> list[Name]:
    """Return the columns of a saved index that may label the rows, as a data frame's index does.

    A column that the user excludes, or names for another purpose, is treated like any other.
    """
    named = [*request.named, *request.required, *request.auxiliary, *(request.only or ())]
    named += [*as_list(request.time), *as_list(source.keep), *(source.order or {})]
    taken = set(find_exact_matches(named, index))
    for pattern in as_list(request.exclude):
        taken.update(match_columns(pattern, index))
    return [name for name in index if name not in taken]
