"""What the reader hands on."""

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

    code_widths: dict[Name, int] = field(default_factory=dict)  # of codes with leading zeros
    percent_columns: list[Name] = field(default_factory=list)  # their cells had a % sign

    @classmethod
    def from_attrs(cls, frame: pd.DataFrame) -> "NumberFormats":
        """Return the formats that `read_table` attached to a frame, if it did."""
        return cls(frame.attrs.get(_CODE_WIDTHS_KEY, {}), frame.attrs.get(_PERCENT_COLUMNS_KEY, []))

    def to_attrs(self) -> dict[Name, Any]:
        """Return the formats as `DataFrame.attrs`, for a frame that may be passed back in."""
        attrs = {_CODE_WIDTHS_KEY: self.code_widths, _PERCENT_COLUMNS_KEY: self.percent_columns}
        return {key: value for key, value in attrs.items() if value}


class InputFile(NamedTuple):
    source: Source
    sha256: str | None


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    positions: Array  # of each row among the file's rows of data, before `where`
    notes: list[str]  # on what was dropped or renamed
    unused: set[Name]
    files: list[InputFile] = field(
        default_factory=list
    )  # none for a table that was given in Python
    stacked_by: Name | None = None  # the column that says which file a row is from
    rows_left_out: int = 0  # by `where_not` and `drop_rows`
    long_format: LongFormat | None = None  # if it looks like one, and was read as it stands
    formats: NumberFormats = field(default_factory=NumberFormats)

    @property
    def source(self) -> Source | None:
        """How its files were read."""
        return self.files[0].source if self.files else None

    @property
    def is_filtered(self) -> bool:
        """Whether a filter left out some of the file's rows."""
        source = self.source
        return bool(source and (source.where or source.where_not or source.drop_rows is not None))

    @property
    def rejects_ambiguous_input(self) -> bool:
        return self.source is not None and not self.source.no_tidy

    @property
    def paths(self) -> list[Path]:
        """The files that it was read from."""
        return collect_paths(*([source.path, source.drop_rows] for source, _ in self.files))
