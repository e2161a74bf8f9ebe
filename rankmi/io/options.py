"""The options that every command shares: how to read a file, and which columns to use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import IO, Any, Literal, get_args

from rankmi.core.engine.runners import Client
from rankmi.errors import InputError, build_option_error, require_choice, require_integer
from rankmi.files import FilePath
from rankmi.heuristics.cells import split_at_equals_signs
from rankmi.messages import format_option
from rankmi.names import (
    ColumnNames,
    Name,
    as_list,
    expand_patterns,
    find_column,
    find_exact_matches,
    is_glob,
    match_columns,
)
from rankmi.options import Arguments, take_fields

Files = FilePath | IO[Any] | Sequence[FilePath]
Cell = str | float
Cells = Cell | Sequence[Cell]
Conditions = Mapping[Name, Cells]
MissingValues = Cells | Mapping[Name, Cells]  # for every column, or by column
MissingRule = Literal["pairwise", "drop", "error"]

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


class SavedLevels(tuple[Cell, ...]):
    """An entry of `order` that comes from a saved model or basis, so no level may be added."""


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """How to read a file. `rankmi.read_table` documents each field."""

    sep: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str = "utf-8"
    sheet: str | int | None = None
    cells: str | None = None
    header_row: int | None = None
    no_header: bool = False
    no_tidy: bool = False
    na_values: MissingValues = ()
    where: Conditions | None = None
    where_not: Conditions | None = None
    drop_rows: Sequence[Cell] | FilePath | None = None
    pivot: Name | None = None
    values: ColumnNames = ()
    transpose: bool = False
    alias: Mapping[str, str] | None = None
    latest: bool = False
    order: Mapping[Name, Sequence[Cell]] | None = None
    keep: ColumnNames = ()

    def __post_init__(self) -> None:
        sep = self.separator
        if sep is not None and (len(sep.encode()) != 1 or sep in '"\r\n\0'):
            raise build_option_error("sep", "one character, tab or space", self.sep)
        if self.decimal not in (None, ".", ","):
            raise build_option_error("decimal", "a point or a comma", self.decimal)
        if (self.pivot is None) != (not as_list(self.values)):
            raise InputError(
                f"{format_option('pivot')} and {format_option('values')} go together: give both."
            )
        if self.alias is not None and not isinstance(self.alias, Mapping):
            raise build_option_error("alias", "a dictionary of old and new labels", self.alias)
        if self.header_row is not None:
            require_integer("header_row", self.header_row, 1)
            if self.no_header:
                raise InputError(
                    f"Use {format_option('header_row')} or {format_option('no_header')}, not both."
                )

    @property
    def separator(self) -> str | None:
        """The character that `sep` stands for, or None if the separator is to be detected."""
        return self.sep and _SEPARATOR_NAMES.get(self.sep.lower(), self.sep)

    @property
    def missing_markers(self) -> list[str]:
        """The texts that the user declared to be missing values in every column.

        A text such as "age=99" is among them, although no cell is likely to match it. Its meaning
        for one column is applied by `rankmi.io.na_values`.
        """
        if isinstance(self.na_values, Mapping):
            return []
        return [str(value) for value in as_list(self.na_values)]

    @property
    def possible_missing_markers(self) -> list[str]:
        """The texts that may be missing values in some column, for finding the header."""
        if isinstance(self.na_values, Mapping):
            return [str(value) for values in self.na_values.values() for value in as_list(values)]
        texts = self.missing_markers
        return texts + [marker for text in texts for _, marker in split_at_equals_signs(text)]


@dataclass(frozen=True, kw_only=True)
class ColumnRequest:
    """A plain description of the columns that a command needs.

    The first seven fields are the user's options of the same names. The command fills in the rest.
    """

    id: Name | list[Name] = None
    columns: ColumnNames = None
    exclude: ColumnNames = ()
    time: Name | None = None
    higher_is_better: ColumnNames = ()
    lower_is_better: ColumnNames = ()
    keep: ColumnNames = ()

    # Columns that must be read even if `columns` or `exclude` leaves them out, such as the target.
    required: Sequence[Name] = ()
    # Columns of classes, which stay as they are written even if they look like numbers or a scale.
    categorical: Sequence[Name] = ()
    # Columns that are read for another purpose and are never features, such as `compare`.
    auxiliary: Sequence[Name] = ()
    # Names and globs by which other options, such as `group`, refer to features.
    mentioned: Sequence[Name] = ()
    # Columns with a weight above 0. They stay even if they look like a published total.
    weighted: Sequence[Name] = ()
    # If these names and globs are given, no other column is used, so its faults stop nothing.
    only: Sequence[Name] | None = None
    # Whether codes, years and row counters are skipped, as they would distort a selection. Without
    # a target, so are published ranks and totals.
    skip_identifiers: bool = False
    # Whether rows such as "World" are left out of a table about countries, as in a ranking.
    leaves_out_aggregates: bool = False

    @property
    def ids(self) -> list[Name]:
        """The names given for the label column; several files may each spell it differently."""
        if isinstance(self.id, list):
            return self.id
        return [] if self.id is None else [self.id]

    @property
    def named(self) -> list[Name]:
        """Every name and glob by which the user asks for a feature."""
        return [*as_list(self.columns), *self.directed, *self.mentioned]

    @property
    def directed(self) -> list[Name]:
        """The names and globs to which the user gives a direction."""
        return as_list(self.higher_is_better) + as_list(self.lower_is_better)

    @property
    def forced(self) -> list[Name]:
        """The names that keep a column even if it looks like a published rank or total."""
        return [*as_list(self.columns), *self.weighted]

    def find_label(self, headers: Sequence[Name]) -> Name | None:
        """Return the first of the `id` columns that the table has, or None if none was given."""
        present = [name for name in self.ids if find_exact_matches([name], headers)]
        return find_column((present or self.ids)[0], headers) if self.ids else None

    def find_excluded(self, headers: Sequence[Name]) -> set[Name]:
        """Return the columns that `columns` and `exclude` leave out."""
        included = expand_patterns(self.columns, headers) if as_list(self.columns) else set(headers)
        return (set(headers) - included) | expand_patterns(self.exclude, headers)

    def find_withheld(self, headers: Sequence[Name]) -> set[Name]:
        """Return the columns that `exclude` names, whose cells no output may show.

        A column keeps the role that another option gives it, such as `time` or `compare`. The label
        keeps its role only if `exclude` matches it by a glob, since an exact name wins over a glob.
        """
        patterns = as_list(self.exclude)
        matches = [name for pattern in patterns for name in match_columns(pattern, headers)]
        with_a_role = [*self.required, *self.auxiliary, *as_list(self.time), *self.ids]
        excluded_ids = find_exact_matches(patterns, find_exact_matches(self.ids, matches))
        return set(matches).difference(find_exact_matches(with_a_role, matches)).union(excluded_ids)

    def find_unused(self, headers: Sequence[Name]) -> set[Name]:
        """Return the columns that cannot be features."""
        unused = self.find_excluded(headers) | {
            find_column(name, headers) for name in self.auxiliary
        }
        if self.only is not None:
            needed = set(find_exact_matches(self.only, headers))
            for pattern in filter(is_glob, self.only):
                needed.update(match_columns(pattern, headers))
            unused |= set(headers) - needed
        return unused

    def find_unneeded(self, headers: Sequence[Name]) -> set[Name]:
        """Return the unused columns, apart from the label, the periods and the required ones."""
        required = [find_column(name, headers) for name in [*self.required, *as_list(self.time)]]
        return self.find_unused(headers) - {self.find_label(headers), *required}


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """Everything that is needed to read a table and to encode its features."""

    file: FileOptions = FileOptions()
    request: ColumnRequest = ColumnRequest()
    missing: MissingRule = "pairwise"
    min_overlap: int | None = None
    n_jobs: int | None = None
    client: Client | None = None
    # All the options of the call, which the result records as its provenance.
    arguments: Arguments = field(default_factory=dict)

    def __post_init__(self) -> None:
        require_choice("missing", self.missing, get_args(MissingRule))
        if self.min_overlap is not None:
            require_integer("min_overlap", self.min_overlap, 2)
        if self.file.latest and self.request.time is None:
            raise InputError(
                f"{format_option('latest')} needs a column of periods. Name that column with "
                f"{format_option('time')}."
            )

    @classmethod
    def from_arguments(cls, arguments: Arguments, **needs: Any) -> "TableOptions":
        """Build the options of a call. `needs` are the command's fields of `ColumnRequest`."""
        return cls(
            file=FileOptions(**take_fields(FileOptions, arguments)),
            request=ColumnRequest(**take_fields(ColumnRequest, arguments), **needs),
            arguments=arguments,
            **take_fields(cls, arguments),
        )


@dataclass(frozen=True)
class Source(FileOptions):
    """One file to read, with the options that apply to it."""

    path: FilePath | IO[Any]  # "-" stands for standard input
    n_jobs: int | None = None
    other_sheet: str | None = None  # a sheet that is known not to hold the data
    is_one_of_several: bool = False
    has_excluded_columns: bool = False  # if so, no note quotes a line that was dropped

    @classmethod
    def from_options(cls, path: FilePath | IO[Any], options: TableOptions) -> "Source":
        """Return the source that reads `path` as the options say."""
        return cls(path, options.n_jobs, **vars(options.file))

    def __fspath__(self) -> str:
        return str(getattr(self.path, "name", "The file") if self.is_open else self.path)

    @property
    def must_match_all(self) -> bool:
        """Whether it is an error if a filter names a value that this file does not have."""
        return not (self.no_tidy or self.is_one_of_several)

    @property
    def is_open(self) -> bool:
        """Whether the source is an open file rather than a path."""
        return hasattr(self.path, "read")

    @property
    def title(self) -> str:
        """The name by which messages refer to the file."""
        return "Standard input" if self.path == "-" else self.__fspath__()
