"""How a file is read, and which of its columns are wanted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import IO, Any, Literal

from rankmi.errors import InputError, must_be, require_count
from rankmi.files import FilePath
from rankmi.names import ColumnNames, Name, as_list, expand, find
from rankmi.spelling import option

Cell = str | float
_TAB_SPELLINGS = ("tab", "\\t")


@dataclass(frozen=True, kw_only=True)
class ColumnOptions:
    """
    id : column name, optional
        The column that names the rows. By default, the first text column that tells them apart.
    columns : names or globs, optional
        Use only these columns.
    exclude : names or globs
        Leave these columns out.
    time : column name, optional
        The column of periods, which is no attribute. A ranking then ranks within each period.
    """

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

    def left_out(self, names: Sequence[Name]) -> set[Name]:
        wanted = expand(self.columns, names) if as_list(self.columns) else set(names)
        return (set(names) - wanted) | expand(self.exclude, names)

    def unused(self, names: Sequence[Name]) -> set[Name]:
        return self.left_out(names) | {find(name, names) for name in self.set_aside()}


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """
    sep : str, optional
        The separator, or "tab". Detected by default.
    decimal : "." or ",", optional
        The decimal mark. Detected by default.
    encoding : str
        Such as "cp1252", "gbk" or "utf-16". It is never guessed.
    sheet : str or int, optional
        A workbook's sheet, by name or counted from 1. By default, the first that holds a table.
    cells : str, optional
        Only this range, such as "A3:F40"; an end may be open, as in "A3:F".
    header_row : int, optional
        The line with the names, counted from 1.
    no_header : bool
        The file has no names.
    no_tidy : bool
        Below the header, drop no filled row on a guess.
    na_values : cells
        More spellings of a gap, such as -999.
    where : dict, optional
        Keep only the rows with these values, as in {"year": 2015}; a list gives alternatives.
        A key may end in <, <=, > or >=, as in {"cost <=": 10000}.
    where_not : dict, optional
        Leave out the rows with these values.
    drop_rows : list or path, optional
        Leave out the rows with these labels; a file lists them one a line.
    pivot : column name, optional
        For a long table: this column's cells become the attributes, with a row for each `id`.
    values : names or globs
        With `pivot`, the column of values; of several, the last filled one counts.
    transpose : bool
        The attributes are the file's rows.
    order : dict, optional
        Levels for text columns, low to high, by name or glob, as in {"q*": ["low", "high"]}.
    """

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
            raise must_be("sep", "one character, or tab", self.sep)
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
        return "\t" if self.sep in _TAB_SPELLINGS else self.sep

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
