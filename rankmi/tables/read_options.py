"""How a file is read, and which of its columns are wanted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import IO, Any, Literal

from rankmi.errors import InputError, must_be, require_count
from rankmi.files import FilePath
from rankmi.names import ColumnNames, Name, as_list, expand, find, named_exactly
from rankmi.options import Options
from rankmi.spelling import option

Cell = str | float
_SPELT_OUT = {"tab": "\t", "\\t": "\t", "space": " "}


@dataclass(frozen=True, kw_only=True)
class ColumnOptions(Options):
    """Which columns are wanted."""

    id: Name | None = None
    columns: ColumnNames = None
    exclude: ColumnNames = ()
    time: Name | None = None

    def needed(self) -> list[Name]:
        """Columns that other options name, which are read whether or not they are attributes."""
        return []

    def set_aside(self) -> list[Name]:
        """Columns that are read for some other use, and are never attributes."""
        return []

    def named(self) -> list[Name]:
        """The names and globs by which options ask for attributes."""
        return as_list(self.columns)

    def verbatim(self, names: Sequence[Name]) -> list[Name]:
        """The columns of a frame whose text stays as it is."""
        return named_exactly([*as_list(self.id), *as_list(self.time)], names)

    def left_out(self, names: Sequence[Name]) -> set[Name]:
        wanted = expand(self.columns, names) if as_list(self.columns) else set(names)
        return (set(names) - wanted) | expand(self.exclude, names)

    def unused(self, names: Sequence[Name]) -> set[Name]:
        return self.left_out(names) | {find(name, names) for name in self.set_aside()}


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """How a file is read; `read_table` describes each."""

    sep: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str = "utf-8"
    sheet: str | int | None = None
    cells: str | None = None
    header_row: int | None = None
    no_header: bool = False
    no_tidy: bool = False
    na_values: Cell | Sequence[Cell] = ()
    where: Mapping[Name, Cell | Sequence[Cell]] | None = None
    where_not: Mapping[Name, Cell | Sequence[Cell]] | None = None
    drop_rows: Sequence[Cell] | FilePath | None = None
    pivot: Name | None = None
    values: ColumnNames = ()
    transpose: bool = False
    order: Mapping[Name, Sequence[Cell]] | None = None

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


@dataclass(frozen=True)
class Source(FileOptions):
    """A path, `-` for standard input, or an open file; and how to read it."""

    path: FilePath | IO[Any]
    n_jobs: int | None = None
    other_sheet: str | None = None  # one that is known to hold something else

    def __fspath__(self) -> str:
        return str(getattr(self.path, "name", "The file") if self.is_open else self.path)

    @property
    def is_open(self) -> bool:
        return hasattr(self.path, "read")

    @property
    def title(self) -> str:
        return "Standard input" if self.path == "-" else self.__fspath__()
