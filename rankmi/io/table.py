"""The `Table` that every kind of input becomes: a DataFrame, and what is known about its origin."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from rankmi.arrays import Array
from rankmi.files import collect_paths
from rankmi.heuristics.long_format import LongFormat
from rankmi.io.options import Source
from rankmi.names import Name

_CODE_WIDTHS_KEY = "rankmi.padded_codes"
_PERCENT_COLUMNS_KEY = "rankmi.percentages"


@dataclass(frozen=True)
class NumberFormats:
    """How the file wrote its numbers, where that matters after they have been parsed."""

    # The number of digits in each column of zero-padded codes, such as 5 for 02134.
    code_widths: dict[Name, int] = field(default_factory=dict)
    # The columns whose cells had a % sign.
    percent_columns: list[Name] = field(default_factory=list)

    @classmethod
    def from_attrs(cls, frame: pd.DataFrame) -> "NumberFormats":
        """Return the formats that `read_table` attached to a frame, if it did."""
        return cls(frame.attrs.get(_CODE_WIDTHS_KEY, {}), frame.attrs.get(_PERCENT_COLUMNS_KEY, []))

    def to_attrs(self) -> dict[Name, Any]:
        """Return the formats as `DataFrame.attrs`, for a frame that may be passed back in."""
        attrs = {_CODE_WIDTHS_KEY: self.code_widths, _PERCENT_COLUMNS_KEY: self.percent_columns}
        return {key: value for key, value in attrs.items() if value}


class InputFile(NamedTuple):
    """A file that a table was read from."""

    source: Source
    sha256: str | None  # None for a folder, or if no fingerprint was requested


@dataclass(frozen=True)
class Table:
    """The input data, and what was learned while reading it.

    Attributes
    ----------
    frame : DataFrame of shape (n_rows, n_columns)
        Every column of the input, including the unused ones. The column names are unique.
    positions : ndarray of shape (n_rows,)
        Each row's index among the input's rows of data, before any filter was applied.
    notes : list of str
        Notes to the user about what was dropped, renamed or converted.
    unused : set
        The names of the columns that the options rule out as features.
    withheld : set
        The names of the columns that the user excluded. No output may show their cells.
    files : list of InputFile
        The files that were read. It is empty if the input was already in memory.
    stacked_by : str or None
        If several files were stacked, the column that says which file each row came from.
    rows_left_out : int
        The number of rows that `where_not` and `drop_rows` removed.
    period_ranges : dict
        With `latest`, the periods that each column's values come from, such as "2019 to 2021".
    long_format : LongFormat or None
        How the table could be pivoted, if it seems to be in long format but was read as it is.
    saved_index : list
        The columns that a Parquet file had saved as a data frame's index. They label the rows.
    formats : NumberFormats
        The columns that had leading zeros or % signs in the file.
    aggregates_in_files : dict
        The labels that are aggregates of countries, judged before the files were filtered or
        reshaped, and whether the user asks to keep each. They are sought only for a ranking.
    left_out_aggregates : dict
        The label of each row that was left out as an aggregate, by the index that the row had.
    """

    frame: pd.DataFrame
    positions: Array
    notes: list[str]
    unused: set[Name]
    withheld: set[Name] = field(default_factory=set)
    files: list[InputFile] = field(default_factory=list)
    stacked_by: Name | None = None
    rows_left_out: int = 0
    period_ranges: dict[Name, str] = field(default_factory=dict)
    long_format: LongFormat | None = None
    saved_index: list[Name] = field(default_factory=list)
    formats: NumberFormats = field(default_factory=NumberFormats)
    aggregates_in_files: dict[str, bool] = field(default_factory=dict)
    left_out_aggregates: dict[int, str] = field(default_factory=dict)

    @property
    def source(self) -> Source | None:
        """The first file with the options that all the files share, or None if there is no file."""
        return self.files[0].source if self.files else None

    @property
    def is_filtered(self) -> bool:
        """Whether the table may lack some of the input's rows, as it does after a row filter."""
        if self.left_out_aggregates:
            return True
        source = self.source
        return bool(source and (source.where or source.where_not or source.drop_rows is not None))

    @property
    def holds_latest_values(self) -> bool:
        """Whether `latest` has left one row for each label, so that no periods divide the rows."""
        return self.source is not None and self.source.latest

    @property
    def rejects_ambiguous_input(self) -> bool:
        """Whether ambiguous input is an error, as it is for a file read without `no_tidy`."""
        return self.source is not None and not self.source.no_tidy

    @property
    def paths(self) -> list[Path]:
        """The paths of all the files that were read, including a `drop_rows` file."""
        return collect_paths(*([source.path, source.drop_rows] for source, _ in self.files))
