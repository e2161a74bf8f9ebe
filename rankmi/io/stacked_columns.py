"""Make one raw column from its piece in each stacked file, so that all its cells get one reading.

Pieces that the parser has already read as numbers are concatenated as they are. If any piece is
text, the column becomes text in one style: one decimal mark, and percentages on one scale. It is
then converted like a column of a single file.
"""

import decimal
import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.caching import cached_property
from rankmi.errors import InputError
from rankmi.heuristics import cells
from rankmi.heuristics.numeric_columns import (
    choose_best_fitting_mark,
    infer_mark_from_file,
    parse_if_numeric,
)
from rankmi.heuristics.stacking import seem_to_be_percent_points
from rankmi.heuristics.text_columns import (
    CELL_SEPARATOR,
    ParsedColumn,
    blank_out_cells,
    join_cells,
    parse_numbers_leniently,
)
from rankmi.io.columns import factorize_trimmed_cells, to_ordered_categorical
from rankmi.io.file_tables import FileTable
from rankmi.io.level_order import merge_level_orders
from rankmi.io.reshape import is_exact_as_float
from rankmi.messages import format_option
from rankmi.names import Name, quote_text

# A point after a letter, as in "Rs.100", ends an abbreviation.
_MARK_BEFORE_DIGIT = re.compile(r"(?<![A-Za-z])[.,](?=\d)")
_OTHER_MARK = {".": ",", ",": "."}


@dataclass(frozen=True)
class Piece:
    """One file's cells of a stacked column."""

    file: FileTable
    column: Any  # a raw column, or None if the file lacks it

    @cached_property
    def parsed(self) -> ParsedColumn | None:
        """The parsed cells, if the piece is text."""
        if not isinstance(self.column, str):
            return None
        return ParsedColumn(self.column, self.file.source.missing_markers)

    @cached_property
    def n_rows(self) -> int:
        """The number of cells."""
        if self.column is None:
            return len(self.file.raw.lines)
        if isinstance(self.column, str):
            return self.column.count(CELL_SEPARATOR) + 1
        return len(self.column)

    @property
    def n_numbers(self) -> int:
        """The number of cells that are numbers."""
        if self.parsed is not None:
            return int(self.parsed.is_number.sum())
        is_numeric = self.column is not None and self.column.dtype.kind in "fium"
        return int(pd.notna(self.column).sum()) if is_numeric else 0

    @property
    def certain_mark(self) -> str | None:
        """The decimal mark, if the piece is text that allows only one."""
        marks = self.parsed.decimal_marks if self.parsed is not None else ""
        return marks if len(marks) == 1 else None


class Conflict(NamedTuple):
    """A reason why a stacked column has no single reading. It stops a run that uses it."""

    name: Name
    files: list[FileTable]  # It lapses if the filters leave no row of one of these files.
    message: str


class ColumnStacker:
    """Stacks the columns of some files.

    Attributes
    ----------
    mark : str
        The decimal mark of every stacked column of text.
    """

    def __init__(self, files: Sequence[FileTable]) -> None:
        self._files = files
        self._source = files[0].source
        marks = {mark for file in files for mark in file.raw.decimal_marks}
        self.mark: str = self._source.decimal or ("," if marks == {","} else ".")
        self._marks_by_stem: dict[str, set[str]] = {}

    def stack(
        self, name: Name, pieces: list[Piece], is_verbatim: bool
    ) -> tuple[Any, list[Conflict]]:
        """Return the pieces as one raw column, and what stands in the way of reading it.

        The text of a verbatim column, such as the labels, is never rewritten.
        """
        conflicts = _compare_percent_scales(name, pieces)
        if (array := _concatenate_arrays(pieces)) is not None:
            return array, conflicts
        if any(isinstance(piece.column, pd.Categorical) for piece in pieces):
            return self._stack_levels(name, pieces)
        if is_verbatim or not _are_mostly_numbers(pieces):
            return join_cells(_to_text(piece, ".") for piece in pieces), []

        marks = [self._find_mark(piece, pieces) for piece in pieces]
        has_percent_signs = any(piece.parsed and piece.parsed.unit == "%" for piece in pieces)

        def write_pieces(open_mark: str) -> list[str]:
            return [
                self._write(piece, mark or open_mark, has_percent_signs)
                for piece, mark in zip(pieces, marks, strict=True)
            ]

        texts = write_pieces(".")
        if None in marks and not self._is_mark_irrelevant(pieces, marks, texts, write_pieces(",")):
            conflicts.append(_describe_open_mark(name, pieces[marks.index(None)]))
        return join_cells(texts), conflicts + self._compare_units(name, pieces, texts)

    def _stack_levels(self, name: Name, pieces: list[Piece]) -> tuple[Any, list[Conflict]]:
        """Return a column that some Parquet file saved as ordered levels, with those levels."""
        text = join_cells(_to_text(piece, ".") for piece in pieces)
        ordered = [piece for piece in pieces if isinstance(piece.column, pd.Categorical)]
        try:
            levels = merge_level_orders([list(piece.column.categories) for piece in ordered], name)
            return to_ordered_categorical(name, text, levels, self._source.missing_markers), []
        except InputError:
            message = (
                f"Column {quote_text(name)} has ordered levels in {ordered[0].file.title}, but "
                "the other files have other levels or another order. List all its levels from "
                f"low to high with {format_option('order')}."
            )
            return text, [Conflict(name, [], message)]

    def _find_mark(self, piece: Piece, pieces: list[Piece]) -> str | None:
        """Return the decimal mark in which a piece is written, or None if nothing settles it."""
        parsed, file = piece.parsed, piece.file
        if parsed is None or not parsed.punctuation:
            return self.mark
        if piece.certain_mark:
            return piece.certain_mark
        if not parsed.has_ambiguous_mark:  # Its cells conflict, which converting it will report.
            return self._source.decimal or choose_best_fitting_mark(parsed)
        own_marks = self._find_file_marks(file)
        if self._source.decimal:
            # The option is for the files that leave the mark open, and this one may not.
            return "." if file.raw.sep == "," and own_marks == {"."} else self._source.decimal
        if own_marks:
            return infer_mark_from_file(parsed, own_marks, file.raw.sep)

        peers = [other for other in pieces if _is_evidence_for(other.file, file)]
        column_marks = {other.certain_mark for other in peers} - {None}
        if len(column_marks) == 1:
            return column_marks.pop()
        peer_marks = {mark for other in peers for mark in self._find_file_marks(other.file)}
        return infer_mark_from_file(parsed, peer_marks, file.raw.sep)

    def _find_file_marks(self, file: FileTable) -> set[str]:
        """Return the decimal marks that some column of the file certainly uses."""
        if file.stem not in self._marks_by_stem:
            markers = self._source.missing_markers
            columns = (
                parse_if_numeric(name, column, markers)
                for name, column in zip(file.raw.names, file.raw.columns, strict=True)
                if isinstance(column, str) and name != file.label
            )
            marks = {parsed.decimal_marks for parsed in columns if parsed} & {".", ","}
            self._marks_by_stem[file.stem] = marks | file.raw.decimal_marks
        return self._marks_by_stem[file.stem]

    def _write(self, piece: Piece, own_mark: str, has_percent_signs: bool) -> str:
        """Return a piece as text with the stack's decimal mark."""
        text = _to_text(piece, self.mark)
        if has_percent_signs and piece.file.raw.percent_values:
            text = _write_percent_signs(text, piece.file.raw.percent_values, own_mark)
        if own_mark == self.mark:
            return text
        # A marker such as "-999,9" would no longer match once its mark has changed.
        text = blank_out_cells(text, self._source.missing_markers)
        is_number = ParsedColumn(text).is_number
        texts = cells.normalise_characters(text).split(CELL_SEPARATOR)
        for row in np.flatnonzero(is_number).tolist():
            texts[row] = _MARK_BEFORE_DIGIT.sub(lambda match: _OTHER_MARK[match[0]], texts[row])
        return join_cells(texts)

    def _is_mark_irrelevant(
        self, pieces: list[Piece], marks: list[str | None], *readings: list[str]
    ) -> bool:
        """Return whether the column may be read as one file is, where both marks give one order."""
        for piece, mark in zip(pieces, marks, strict=True):
            has_fractions = piece.parsed is None and "." in _to_text(piece, ".")
            if mark is not None and (has_fractions or (piece.parsed and piece.parsed.punctuation)):
                return False
        first, second = (
            pd.Series(ParsedColumn(join_cells(texts)).to_numbers(self.mark), dtype=float).rank()
            for texts in readings
        )
        return bool(first.equals(second))

    def _compare_units(self, name: Name, pieces: list[Piece], texts: list[str]) -> list[Conflict]:
        """Return a conflict for each two files whose numbers have different units.

        One file would report the cells in the rarer unit. If there are as many of each, however,
        it would take the column for text.
        """
        units = {piece.parsed.unit if piece.parsed else "" for piece in pieces if piece.n_numbers}
        if len(units) == 1:
            return []
        markers = self._source.missing_markers
        is_rejected = ParsedColumn(join_cells(texts), markers).is_text
        examples = []
        has_rejected_number = False
        starts = itertools.accumulate((piece.n_rows for piece in pieces), initial=0)
        for piece, text, start in zip(pieces, texts, starts, strict=False):
            parsed = parse_if_numeric(name, text, markers)
            if parsed and parsed.is_number.any():
                is_number = parsed.is_number
                is_piece_rejected = is_rejected[start : start + piece.n_rows]
                has_rejected_number |= bool(is_piece_rejected[is_number].any())
                cell = text.split(CELL_SEPARATOR)[int(is_number.argmax())]
                examples.append((piece.file, parsed.unit, cell))
        if not has_rejected_number:  # For example, only one file writes the currency sign.
            return []
        return [
            _describe_two_scales(name, first, first_cell, second, second_cell)
            for (first, first_unit, first_cell), (second, second_unit, second_cell) in (
                itertools.combinations(examples, 2)
            )
            if first_unit != second_unit
        ]


def _is_evidence_for(other: FileTable, file: FileTable) -> bool:
    """Return whether the decimal mark of one file says anything about that of another.

    Only delimited files write their numbers in some country's style. Semicolons between the cells
    suggest another country than commas do.
    """
    if other.raw.file_format != "text":
        return False
    return file.raw.sep != ";" or other.raw.sep == ";" or other.raw.decimal_marks == {","}


def _are_mostly_numbers(pieces: list[Piece]) -> bool:
    n_texts = sum(int(piece.parsed.is_text.sum()) for piece in pieces if piece.parsed)
    return sum(piece.n_numbers for piece in pieces) > n_texts


def _concatenate_arrays(pieces: list[Piece]) -> Any:
    """Return the pieces as one array, or None if one is text or no type holds all their values."""
    columns = [piece.column for piece in pieces if piece.column is not None]
    if any(isinstance(column, str) for column in columns):
        return None
    is_complete = len(columns) == len(pieces)
    has_one_type = all(column.dtype == columns[0].dtype for column in columns)
    if has_one_type and isinstance(columns[0], np.ndarray):
        if is_complete:
            return np.concatenate(columns)
    elif has_one_type:  # These are pandas' own types, which can all hold a missing value.
        arrays = [
            columns[0].take([-1] * piece.n_rows, allow_fill=True)
            if piece.column is None
            else piece.column
            for piece in pieces
        ]
        return pd.concat(map(pd.Series, arrays)).array
    if not all(map(is_exact_as_float, columns)):
        return None
    return np.concatenate([_to_floats(piece) for piece in pieces])


def _to_floats(piece: Piece) -> Array:
    if piece.column is None:
        return np.full(piece.n_rows, np.nan)
    values: Array = pd.Series(piece.column).to_numpy(float, na_value=np.nan)
    if piece.column.dtype.kind == "f" and piece.column.dtype.itemsize == 4:
        # The float32 0.1 stands for the same number as the 0.1 of another file.
        return values.astype(np.float32).astype(str).astype(float)
    return values


def _to_text(piece: Piece, mark: str) -> str:
    """Return a piece as a column of text. Numbers in an array get the decimal mark `mark`."""
    column = piece.column
    if isinstance(column, str):
        return column
    if column is None:
        return join_cells([""] * piece.n_rows)
    if column.dtype.kind == "M":  # A text file writes a date without a time of midnight.
        return join_cells(cells.to_text(value).removesuffix(" 00:00:00") for value in column)
    if column.dtype.kind == "m":
        column = pd.Series(column).dt.total_seconds()
    elif column.dtype.kind == "f":
        column = _to_floats(piece)
    return join_cells(_write_value(value, mark) for value in column.tolist())


def _write_value(value: Any, mark: str) -> str:
    if isinstance(value, float | decimal.Decimal):
        return cells.to_text(value).replace(".", mark)
    return cells.to_text(value).replace(CELL_SEPARATOR, "")


def _write_percent_signs(text: str, percent_values: frozenset[float], mark: str) -> str:
    """Return a workbook's column with its percentages as they are shown: 10% for 0.1."""
    codes, texts = factorize_trimmed_cells(text)
    for index, cell in enumerate(texts):
        number = cell.replace(mark, ".")
        if cells.to_key(number) in percent_values:
            texts[index] = f"{decimal.Decimal(number).scaleb(2):f}%".replace(".", mark)
    return join_cells(np.array(texts, object)[codes])


def _compare_percent_scales(name: Name, pieces: list[Piece]) -> list[Conflict]:
    """Return a conflict for each file that seems to have 25 where a workbook has 0.25 as 25%."""
    if not any(piece.file.raw.percent_values for piece in pieces):
        return []
    formatted = []
    plain = []
    for piece in pieces:
        has_unit = piece.parsed is not None and bool(piece.parsed.unit)
        values = parse_numbers_leniently(piece.column) if piece.n_numbers else None
        if values is None or has_unit or np.isnan(values).all():
            continue
        values = values[~np.isnan(values)]
        if piece.file.raw.percent_values.issuperset(values.tolist()):
            formatted.append((piece.file, values))
        else:
            plain.append((piece.file, values))
    return [
        _describe_two_scales(name, book, f"{100 * fractions[0]:g}%", file, f"{values[0]:g}")
        for (book, fractions), (file, values) in itertools.product(formatted, plain)
        if seem_to_be_percent_points(values, fractions)
    ]


def _describe_two_scales(
    name: Name, first: FileTable, first_cell: str, second: FileTable, second_cell: str
) -> Conflict:
    message = (
        f"Column {quote_text(name)} is in different units in {first.title} and {second.title}, as "
        f"in {quote_text(first_cell.strip())} and {quote_text(second_cell.strip())}, so its values "
        "cannot be compared. Write them in one unit, or drop the column with "
        f"{format_option('exclude', name)}."
    )
    return Conflict(name, [first, second], message)


def _describe_open_mark(name: Name, piece: Piece) -> Conflict:
    assert piece.parsed is not None
    numbers = itertools.compress(piece.column.split(CELL_SEPARATOR), piece.parsed.is_number)
    cell = next(filter(_MARK_BEFORE_DIGIT.search, map(cells.normalise_characters, numbers)))
    message = (
        f"In column {quote_text(name)} of {piece.file.title}, {quote_text(cell.strip())} may hold "
        "a decimal mark or a thousands separator, and the other files do not show which. Use "
        f"{format_option('decimal', '.')} or {format_option('decimal', ',')} to name the decimal "
        f"mark, or drop the column with {format_option('exclude', name)}."
    )
    return Conflict(name, [piece.file], message)
