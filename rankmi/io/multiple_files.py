"""Read several files as one table.

The result equals that of the same data in one clean file, or the run stops. `_combine_files` shows
the steps:

1. `file_tables` reshapes each file, and finds its labels and its totals.
2. `stacking` puts files that share most of their columns one below another.
3. `row_keys` matches the labels, and lines up the rows of the files that are to be joined.
4. `combined_filters` applies the conditions.
5. The columns are converted, each of them once. For a join, `joining` does that.
"""

import itertools
import os
from dataclasses import replace

import numpy as np

from rankmi.errors import InputError
from rankmi.io.aliases import apply_aliases
from rankmi.io.combined_filters import RowSelection, select_rows
from rankmi.io.countries import find_aggregates_in_files
from rankmi.io.file_tables import FileTable, find_first_present, name_file_in_errors, prepare_files
from rankmi.io.joining import Join, build_stacks_to_join, require_labels
from rankmi.io.keep import check_kept_names_in_files
from rankmi.io.loading import (
    build_typed_frame,
    check_long_format,
    find_number_formats,
    read_raw_table,
)
from rankmi.io.na_values import blank_out_declared_values, check_na_value_columns
from rankmi.io.options import ColumnRequest, Source
from rankmi.io.parse import RawTable
from rankmi.io.redaction import Redactor
from rankmi.io.row_keys import (
    SharedLabels,
    align_join,
    align_stack,
    factorize_periods,
    share_labels,
)
from rankmi.io.stacking import Stack, group_files_by_columns, stack_files
from rankmi.io.table import InputFile, Table
from rankmi.names import Name, as_list, find_exact_matches, normalise_name, quote_text

_FILE_COLUMN = "file"  # added to stacked files, to say which file each row came from


def load_multiple_files(sources: list[Source], request: ColumnRequest, fingerprint: bool) -> Table:
    """Return the files as one table. With `fingerprint`, also record each file's SHA-256."""
    _check_files_differ(sources)
    sources = [replace(source, is_one_of_several=True) for source in sources]
    redactor = Redactor()
    tables = []
    input_files = []
    with redactor.redact_errors():
        for source in sources:
            with name_file_in_errors(source):
                raw, sha256 = read_raw_table(source, request, fingerprint)
            redactor.add(raw, request.find_withheld(raw.names))
            tables.append(raw)
            input_files.append(InputFile(source, sha256))
        tables = apply_aliases(tables, sources, request)
        table = _combine_files(sources, tables, request, redactor)
    return replace(table, files=input_files, notes=redactor.redact(table.notes))


def _check_files_differ(sources: list[Source]) -> None:
    """Raise `InputError` if a file is given twice, which would count each of its rows twice."""
    titles: dict[object, str] = {}
    for source in sources:
        identity = _identify_file(source)
        if identity in titles:
            also = "" if titles[identity] == source.title else f", also as {source.title}"
            raise InputError(f"{titles[identity]} is given twice{also}. Give each file once.")
        titles[identity] = source.title


def _identify_file(source: Source) -> object:
    """Return a key that is equal for two paths to one file."""
    return source.path if source.is_open else os.path.realpath(source)


def _combine_files(
    sources: list[Source], tables: list[RawTable], request: ColumnRequest, redactor: Redactor
) -> Table:
    """Stack or join the parsed files. Tell `redactor` of each file's excluded columns."""
    files, notes = prepare_files(sources, tables, request)
    has_file_periods = _are_files_periods(files, request)
    groups = [files] if has_file_periods else group_files_by_columns(files)
    is_stacked = len(groups) == 1

    shared = SharedLabels({}, {}, [])
    if not is_stacked:
        require_labels(files)
    if not is_stacked or _need_shared_labels(files, has_file_periods):
        shared = share_labels(files)
        relabelled = {file.stem: shared.relabel(file) for file in files}
        groups = [[relabelled[file.stem] for file in group] for group in groups]
        files = list(relabelled.values())

    file_column = None
    if is_stacked:
        stack = stack_files(files)
        file_column, naming_notes = _name_file_column(stack.raw.names)
        stacks = [stack.add_file_column(file_column)]
    else:
        stacks, naming_notes = build_stacks_to_join(files, groups, request)
    names = list(dict.fromkeys(name for stack in stacks for name in stack.raw.names))
    withheld = request.find_withheld(names)
    _register_excluded_columns(stacks, withheld, redactor)
    _check_option_names(files, tables, names, request)
    unused = request.find_unneeded(names)
    # The option may use the names of the combined table.
    stacks = [replace(s, raw=blank_out_declared_values(s.raw, s.source)) for s in stacks]

    if is_stacked:
        selection = select_rows(stacks, align_stack(stacks[0]), shared, request)
        table = _convert_stack(stacks[0], selection, shared, request, unused)
    else:
        alignment = align_join(stacks)
        selection = select_rows(stacks, alignment, shared, request)
        table = _convert_join(stacks, Join(stacks, alignment, selection), shared, unused)
    notes += [f"{file.title}: {note}" for file in files for note in file.raw.notes]
    aggregates = find_aggregates_in_files(tables, sources[0], request)
    return replace(
        table,
        notes=shared.notes + naming_notes + selection.notes + table.notes + notes,
        withheld=withheld,
        saved_index=[name for name in files[0].raw.saved_index if name in table.frame],
        aggregates_in_files=aggregates,
        stacked_by=file_column,
        rows_left_out=selection.n_left_out,
    )


def _are_files_periods(files: list[FileTable], request: ColumnRequest) -> bool:
    """Return whether `time` names the column that stacking adds."""
    names_file_column = find_first_present(as_list(request.time), [_FILE_COLUMN]) is not None
    return names_file_column and all(file.time is None for file in files)


def _need_shared_labels(files: list[FileTable], has_file_periods: bool) -> bool:
    """Return whether stacked files hold the same rows in different periods.

    Otherwise they hold different rows, and two labels that are spelled alike must stay apart.
    """
    if any(file.label is None for file in files):
        return False
    if any(file.time is None for file in files):
        return has_file_periods
    periods = {frozenset(factorize_periods(file.raw.column(file.time))[1]) for file in files}
    return len(periods) > 1


def _name_file_column(names: list[Name]) -> tuple[Name, list[str]]:
    """Return a free name for the column that stacking adds, and a note if "file" is taken."""
    taken = set(map(normalise_name, names))
    if _FILE_COLUMN not in taken:
        return _FILE_COLUMN, []
    numbered = (f"{_FILE_COLUMN} ({number})" for number in itertools.count(2))
    name = next(name for name in numbered if name not in taken)
    return name, [
        f"The files have their own column {quote_text(_FILE_COLUMN)}, so the column "
        f"{quote_text(name)} says which file each row came from."
    ]


def _register_excluded_columns(
    stacks: list[Stack], withheld: set[Name], redactor: Redactor
) -> None:
    """Tell `redactor` of each file's own name for an excluded column, such as the key of a join."""
    for stack in stacks:
        for file, renames in zip(stack.files, stack.renames, strict=True):
            redactor.add(file.as_read, [name for name in renames if renames[name] in withheld])


def _check_option_names(
    files: list[FileTable], tables: list[RawTable], names: list[Name], request: ColumnRequest
) -> None:
    """Raise `InputError` if `keep` or `na_values` names something that no file has."""
    source = files[0].source
    check_kept_names_in_files(source, request, tables, names)
    own_names = [name for raw in (*tables, *(file.raw for file in files)) for name in raw.names]
    check_na_value_columns(source, tables, list(dict.fromkeys(names + own_names)))


def _convert_stack(
    stack: Stack,
    selection: RowSelection,
    shared: SharedLabels,
    request: ColumnRequest,
    unused: set[Name],
) -> Table:
    """Return the selected rows of the stack, converted as those of a single file are."""
    is_kept = selection.is_kept
    stack.check_used_rows(is_kept, unused)
    raw = replace(stack.raw, notes=selection.notes, positions=None)
    if not is_kept.all():
        evidence = raw.unfiltered_columns or raw.columns
        raw = replace(raw.take(np.flatnonzero(is_kept)), unfiltered_columns=evidence)
    *own_names, file_column = raw.names
    saved_index = find_exact_matches(stack.files[0].raw.saved_index, raw.names)
    verbatim = [request.find_label(raw.names), *saved_index, file_column]
    verbatim += find_exact_matches(request.categorical, raw.names)
    frame, notes = build_typed_frame(raw, stack.source, verbatim, unused, request.time)

    is_time = find_first_present(as_list(request.time), [file_column]) is not None
    names = raw.names if is_time else own_names
    long_format, format_notes = check_long_format(frame[names], names, stack.source, request.time)
    if shared.renames:
        notes += shared.check([[file] for file in stack.files], is_join=False)
    return Table(
        frame=frame,
        positions=frame.index.to_numpy(),
        notes=notes + format_notes,
        unused=unused,
        long_format=long_format,
        formats=find_number_formats(raw, frame),
    )


def _convert_join(
    stacks: list[Stack], join: Join, shared: SharedLabels, unused: set[Name]
) -> Table:
    """Return the joined rows, after checking that they have been matched correctly."""
    for stack, is_used in zip(stacks, join.used_rows, strict=True):
        stack.check_used_rows(is_used, unused)
    row_notes = join.check_rows(shared)
    frame, notes, formats = join.build_frame(unused)
    return Table(
        frame=frame,
        positions=frame.index.to_numpy(),
        notes=row_notes + notes,
        unused=unused,
        formats=formats,
    )
