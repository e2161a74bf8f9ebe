"""How a file is read, and which of its columns are wanted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import IO, Annotated, Any, Literal, TypedDict

from rankmi.errors import InputError, must_be, require_count
from rankmi.files import FilePath
from rankmi.names import ColumnNames, Name, as_list, expand, find, named_exactly
from rankmi.options import values_of
from rankmi.spelling import option

Files = FilePath | IO[Any] | Sequence[FilePath]
Cell = str | float
Cells = Cell | Sequence[Cell]
Conditions = Mapping[Name, Cells]
_SPELT_OUT = {"tab": "\t", "\\t": "\t", "space": " "}


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """How a file is read."""

    sep: Annotated[str | None, 'The separator, "tab" or "space". Detected by default.'] = None
    decimal: Annotated[Literal[".", ","] | None, "The decimal mark. Detected by default."] = None
    encoding: Annotated[str, 'Such as "cp1252". It is never guessed.'] = "utf-8"
    sheet: Annotated[str | int | None, "A workbook's sheet, by name or counted from 1."] = None
    cells: Annotated[str | None, 'Only this range, such as "A3:F40" or "A3:F".'] = None
    header_row: Annotated[int | None, "The line with the names, counted from 1."] = None
    no_header: Annotated[bool, "The file has no names."] = False
    no_tidy: Annotated[bool, "Take rows and values as they stand, whatever the doubt."] = False
    na_values: Annotated[Cells, "More spellings of a gap, such as -999."] = ()
    where: Annotated[
        Conditions | None, 'Keep only these rows, as in {"year": [2015, 2016], "cost <=": 900}.'
    ] = None
    where_not: Annotated[Conditions | None, "Leave out the rows with these values."] = None
    drop_rows: Annotated[
        Sequence[Cell] | FilePath | None,
        "Leave out the rows with these labels; a file lists one a line.",
    ] = None
    pivot: Annotated[Name | None, "For a long table: its cells become the attributes."] = None
    values: Annotated[ColumnNames, "For `pivot`; of several, the last filled one counts."] = ()
    transpose: Annotated[bool, "The attributes are the file's rows."] = False
    order: Annotated[
        Mapping[Name, Sequence[Cell]] | None,
        'Levels for text, low to high, as in {"q*": ["no", "much"]}.',
    ] = None

    def __post_init__(self) -> None:
        sep = self.separator
        if sep is not None and (len(sep.encode()) != 1 or sep in '"\r\n\0'):
            raise must_be("sep", "one character, tab or space", self.sep)
        if self.decimal not in (None, ".", ","):
            raise must_be("decimal", "a point or a comma", self.decimal)
        if (self.pivot is None) != (not as_list(self.values)):
            raise InputError(f"{option('pivot')} and {option('values')} go together: give both.")
        if self.header_row is not None:
            require_count("header_row", self.header_row, 1)
            if self.no_header:
                raise InputError(f"Use {option('header_row')} or {option('no_header')}, not both.")

    @property
    def separator(self) -> str | None:
        return self.sep and _SPELT_OUT.get(self.sep.lower(), self.sep)

    @property
    def gap_spellings(self) -> list[str]:
        return [str(value) for value in as_list(self.na_values)]


class FileKeywords(TypedDict, total=False):
    sep: str | None
    decimal: Literal[".", ","] | None
    encoding: str
    sheet: str | int | None
    cells: str | None
    header_row: int | None
    no_header: bool
    no_tidy: bool
    na_values: Cells
    where: Conditions | None
    where_not: Conditions | None
    drop_rows: Sequence[Cell] | FilePath | None
    pivot: Name | None
    values: ColumnNames
    transpose: bool
    order: Mapping[Name, Sequence[Cell]] | None


@dataclass(frozen=True, kw_only=True)
class ReadOptions(FileOptions):
    """With the columns that are wanted."""

    id: Annotated[
        Name | list[Name], "The column that names the rows; a list for several files."
    ] = None
    columns: Annotated[ColumnNames, "Use only these columns, by name or glob."] = None
    exclude: Annotated[ColumnNames, "Leave these columns out."] = ()
    time: Annotated[Name | None, "The column of periods; rows are ranked within each."] = None

    @property
    def ids(self) -> list[Name]:
        return self.id if isinstance(self.id, list) else [] if self.id is None else [self.id]

    def label_in(self, names: Sequence[Name]) -> Name | None:
        """The column that `id` names; of several, the first that there is."""
        present = [name for name in self.ids if named_exactly([name], names)]
        return find((present or self.ids)[0], names) if self.ids else None

    def unused_in_file(self, names: Sequence[Name]) -> set[Name]:
        """Without those that are read for another use."""
        needed = [find(name, names) for name in [*self.needed(), *as_list(self.time)]]
        return self.unused(names) - {self.label_in(names), *needed}

    def needed(self) -> list[Name]:
        """Columns that other options name, which are read whether or not they are attributes."""
        return []

    def set_aside(self) -> list[Name]:
        """Columns that are read for some other use, and are never attributes."""
        return []

    def named(self) -> list[Name]:
        """The names and globs by which options ask for attributes."""
        return as_list(self.columns)

    def left_out(self, names: Sequence[Name]) -> set[Name]:
        wanted = expand(self.columns, names) if as_list(self.columns) else set(names)
        return (set(names) - wanted) | expand(self.exclude, names)

    def unused(self, names: Sequence[Name]) -> set[Name]:
        return self.left_out(names) | {find(name, names) for name in self.set_aside()}


class ReadKeywords(FileKeywords, total=False):
    id: Name | list[Name]
    columns: ColumnNames
    exclude: ColumnNames
    time: Name | None


@dataclass(frozen=True)
class Source(FileOptions):
    """A path, `-` for standard input, or an open file; and how to read it."""

    path: FilePath | IO[Any]
    n_jobs: int | None = None
    other_sheet: str | None = None  # one that is known to hold something else
    is_one_of_several: bool = False

    @classmethod
    def of(cls, path: FilePath | IO[Any], options: FileOptions) -> "Source":
        return cls(path, getattr(options, "n_jobs", None), **values_of(options, FileOptions))

    def __fspath__(self) -> str:
        return str(getattr(self.path, "name", "The file") if self.is_open else self.path)

    @property
    def must_match_all(self) -> bool:
        """Whether each value that a filter names must be in this very file."""
        return not (self.no_tidy or self.is_one_of_several)

    @property
    def is_open(self) -> bool:
        return hasattr(self.path, "read")

    @property
    def title(self) -> str:
        return "Standard input" if self.path == "-" else self.__fspath__()
