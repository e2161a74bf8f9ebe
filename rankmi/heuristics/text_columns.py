"""Parse a whole column of text cells into numbers.

The reader holds a column of text as one string, with `CELL_SEPARATOR` between its cells. That is
much faster than a list with one string for each cell. Cells are classified by their shape, as
`rankmi.heuristics.cells` explains, and all cells of one shape are converted together.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rankmi.arrays import Array
from rankmi.heuristics import cells
from rankmi.heuristics.cells import NumberFormat

CELL_SEPARATOR = "\0"
MAX_EXACT_INTEGER = 2**53  # A float64 holds every integer up to this size.
# With fewer rows than this, one pandas call for each column costs more than the column's cells.
SHORT_TABLE_ROWS = 1_000

_MAX_EXACT_DIGITS = 15  # Every integer with this many digits is below MAX_EXACT_INTEGER.
_NUMERIC_OBJECT_TYPES = ("integer", "decimal", "mixed-integer-float")  # as pandas infers them
_MIN_YES_OR_NO_SHARE = 0.7
_COMMON_STATUS_FLAGS = {"b", "e", "p"}  # These mean break in series, estimated and provisional.

# Columns of many short cells are factorized as 64-bit words, without a string for each cell.
_MIN_CELLS_FOR_WORDS = 2_000
_MAX_BYTES_FOR_WORDS = 32
_WORD_BYTES = 8
# Mask n keeps the first n bytes of a little-endian word.
_PREFIX_MASKS = np.array([256**n_bytes - 1 for n_bytes in range(_WORD_BYTES + 1)], np.uint64)

# A minus after this many different numbers is a sign. After one, as in "1939-", it may be a bound.
_MIN_TRAILING_MINUS_VALUES = 3

_BARE_ZERO = re.compile(r" *0+([.,]0+)? *")
_TWO_DECIMALS = re.compile(r".*[.,]00")
# School marks such as "2-", and open periods such as "1962-", are not negative numbers.
_MARK_OR_YEAR = re.compile(r" *(\d|(1\d|20)\d\d) *")
_TRAILING_MINUS_CELL = re.compile(r"\0([^\0]*\d[^\0]*)- *(?=\0)")
_NON_DIGIT = re.compile(r"[^0-9\0]")
_ZERO_PADDED_CELL = re.compile(r"\0(0[0-9]{2,})")
# In a number such as 0,123, the mark after the zero cannot be a thousands separator.
_MARK_AFTER_LONE_ZERO = re.compile(r"(?<![\d.,' ])0([.,])\d")


def join_cells(column: Iterable[str]) -> str:
    """Return the cells as one string, which is how the reader holds a column of text."""
    return CELL_SEPARATOR.join(column)


def get_first_cells(column: str, n_cells: int) -> list[str]:
    """Return the first `n_cells` cells of a column of text, without splitting the rest."""
    return column.split(CELL_SEPARATOR, n_cells)[:n_cells]


def find_zero_padded_length(column: object) -> int:
    """Return the length of codes such as 02134, in a column of text that holds only digits.

    The result is 0 for any other column.
    """
    if not isinstance(column, str) or _NON_DIGIT.search(column):
        return 0
    match = _ZERO_PADDED_CELL.search(CELL_SEPARATOR + column)
    return len(match[1]) if match else 0


class ParsedColumn:
    """A column of text in which each cell is classified as a number, a missing value or text.

    Parameters
    ----------
    text
        The cells, joined by `CELL_SEPARATOR`.
    na_values
        Texts that count as missing, besides the usual markers.

    Attributes
    ----------
    unit
        The most common unit or currency of the numbers, or "" if they have none.
    flags
        The status flags that follow some numbers, and that are ignored.
    """

    def __init__(self, text: str, na_values: Collection[str] = ()) -> None:
        if na_values:
            text = blank_out_cells(text, na_values)
        self._text = cells.normalise_characters(text)
        # With a separator at both ends, cell i lies between separators i and i + 1.
        delimited = f"{CELL_SEPARATOR}{self._text}{CELL_SEPARATOR}".encode()
        self._bytes = np.frombuffer(delimited, np.uint8)
        self._separators = np.flatnonzero(self._bytes == ord(CELL_SEPARATOR))
        # `_shape_codes` has shape (n_rows,), and indexes the three sequences that follow it.
        self._shape_codes, self._shapes = _factorize(cells.mask_digits(delimited), self._separators)
        self._shape_counts = np.bincount(self._shape_codes)
        formats = [cells.parse_number_format(shape) for shape in self._shapes]

        self.flags, formats = _resolve_trailing_letters(formats)
        formats = self._reject_doubtful_signs(formats)
        formats = self._give_bare_zeros_a_unit(formats)
        self.unit = self._find_main_unit(formats)
        self._formats = _reject_other_units(formats, self.unit)

    def _reject_doubtful_signs(
        self, formats: list[NumberFormat | None]
    ) -> list[NumberFormat | None]:
        """Return the formats with None for those whose trailing minus may not be a sign.

        Accounting systems write -12.50 as "12.50-", but "1939-" can mean 1939 or earlier.
        """
        pairs = zip(self._shapes, formats, strict=True)
        trailing = [(shape, each) for shape, each in pairs if each and each.has_trailing_minus]
        if not trailing:
            return formats
        if all(each.is_money or _TWO_DECIMALS.fullmatch(s[each.digits]) for s, each in trailing):
            return formats
        values = set(_TRAILING_MINUS_CELL.findall(f"{CELL_SEPARATOR}{self._text}{CELL_SEPARATOR}"))
        are_marks_or_years = all(map(_MARK_OR_YEAR.fullmatch, values))
        if len(values) >= _MIN_TRAILING_MINUS_VALUES and not are_marks_or_years:
            return formats
        return [None if each and each.has_trailing_minus else each for each in formats]

    def _give_bare_zeros_a_unit(
        self, formats: list[NumberFormat | None]
    ) -> list[NumberFormat | None]:
        """Move each bare 0 to a shape of its own with the column's unit, and return the formats.

        Zero is the same in any unit, so people leave the unit out.
        """
        units = {each.unit for each in formats if each} - {cells.YES_OR_NO}
        if "" not in units or len(units) == 1:
            return formats
        codes, texts = factorize_cells(self._text)
        is_zero = np.array([bool(_BARE_ZERO.fullmatch(text)) for text in texts])[codes]
        if not is_zero.any():
            return formats

        shapes = [*self._shapes, "0"]
        self._shape_codes, kept = pd.factorize(np.where(is_zero, len(formats), self._shape_codes))
        self._shapes = [shapes[code] for code in kept]
        self._shape_counts = np.bincount(self._shape_codes)
        unit = self._find_main_unit([[*formats, None][code] for code in kept])
        formats = [*formats, NumberFormat(".,", unit, constant=0)]
        return [formats[code] for code in kept]

    def _find_main_unit(self, formats: list[NumberFormat | None]) -> str:
        """Return the unit that the most cells have."""
        unit_counts: Counter[str] = Counter()
        for number_format, count in zip(formats, self._shape_counts, strict=True):
            if number_format:
                unit_counts[number_format.unit] += count
        is_present = [not cells.is_missing_marker(shape) for shape in self._shapes]
        n_present = sum(self._shape_counts[is_present])
        # Among much other text, "y" and "no" are ordinary words.
        if unit_counts[cells.YES_OR_NO] < _MIN_YES_OR_NO_SHARE * n_present:
            del unit_counts[cells.YES_OR_NO]
        return unit_counts.most_common(1)[0][0] if unit_counts else ""

    def _iter_shapes(self) -> Iterator[tuple[str, NumberFormat | None]]:
        """Yield each distinct shape with its format, which is None if it is not a number."""
        return zip(self._shapes, self._formats, strict=True)

    @cached_property
    def is_number(self) -> NDArray[np.bool_]:
        """Whether each cell is a number, with shape (n_rows,)."""
        by_shape = np.array([number_format is not None for number_format in self._formats])
        return by_shape[self._shape_codes]

    @cached_property
    def is_text(self) -> NDArray[np.bool_]:
        """Whether each cell is neither a number nor a missing value, with shape (n_rows,)."""
        is_missing_shape = np.array([cells.is_missing_marker(shape) for shape in self._shapes])
        return ~(self.is_number | is_missing_shape[self._shape_codes])

    @property
    def share_of_numbers(self) -> float:
        """The share of the non-missing cells that are numbers. It is 1 for an empty column."""
        n_numbers = int(self.is_number.sum())
        n_texts = int(self.is_text.sum())
        return n_numbers / (n_numbers + n_texts) if n_texts else 1.0

    @cached_property
    def decimal_marks(self) -> str:
        """The decimal marks with which every number is valid: ".", ",", ".," or ""."""
        formats = [number_format for number_format in self._formats if number_format]
        marks = [mark for mark in ".," if all(mark in each.decimal_marks for each in formats)]
        is_ambiguous = len(marks) == 2 and self.punctuation
        if is_ambiguous and (match := _MARK_AFTER_LONE_ZERO.search(self._text)):
            return match[1]
        return "".join(marks)

    @cached_property
    def punctuation(self) -> set[str]:
        """Which of the point and the comma occur among the digits of the numbers."""
        digits = "".join(
            shape[number_format.digits]
            for shape, number_format in self._iter_shapes()
            if number_format
        )
        return {".", ","} & set(digits)

    @property
    def has_ambiguous_mark(self) -> bool:
        """Whether the values depend on the decimal mark and either is valid, as for 1,144."""
        return len(self.decimal_marks) == 2 and bool(self.punctuation)

    def has_only_plain_numbers(self, mark: str) -> bool:
        """Return whether a CSV parser can read the column, given the decimal mark `mark`."""
        plain_number = re.compile(rf" *[+-]?0*\{mark}?0*([eE][+-]?0+)?")
        return all(
            plain_number.fullmatch(shape) if number_format else cells.is_missing_marker(shape)
            for shape, number_format in self._iter_shapes()
        )

    def conflicts_with_mark(self, mark: str) -> NDArray[np.bool_]:
        """Return whether each cell is a number that needs the other mark, with shape (n_rows,)."""
        by_shape = [
            number_format is not None and mark not in number_format.decimal_marks
            for number_format in self._formats
        ]
        return np.array(by_shape)[self._shape_codes]

    def to_numbers(self, mark: str) -> Any:
        """Return the numbers as an array of shape (n_rows,), with NaN for the other cells.

        Whole numbers stay exact at any size, so the dtype is int64, float64 or object.
        """
        cell_starts = self._separators[:-1] + 1
        # NumPy sorts small integer types by radix, which is much faster.
        small_codes = self._shape_codes.astype(np.min_scalar_type(len(self._shapes)))
        order = np.argsort(small_codes, kind="stable")
        rows_by_shape = np.split(order, self._shape_counts.cumsum()[:-1])

        values_by_shape = []
        for (shape, number_format), rows in zip(self._iter_shapes(), rows_by_shape, strict=True):
            if number_format is None:
                values_by_shape.append(np.array([np.nan]))
                continue
            absolute = _parse_absolute(self._bytes, cell_starts[rows], shape, number_format, mark)
            values_by_shape.append(-absolute if number_format.is_negative else absolute)

        dtype = np.result_type(*{values.dtype for values in values_by_shape})
        numbers = np.empty(len(cell_starts), dtype)
        for rows, values in zip(rows_by_shape, values_by_shape, strict=True):
            numbers[rows] = values
        return numbers


def blank_out_cells(column: str, na_values: Collection[str]) -> str:
    """Return the column with every cell that matches one of `na_values` made empty."""
    na_keys = {cells.to_key(value) for value in na_values}
    texts = column.split(CELL_SEPARATOR)
    missing = {text for text in set(texts) if cells.to_key(text) in na_keys}
    return join_cells(["" if text in missing else text for text in texts])


def _resolve_trailing_letters(
    formats: list[NumberFormat | None],
) -> tuple[set[str], list[NumberFormat | None]]:
    """Return the column's status flags, and the formats with flags and suffixes taken out.

    A single cell cannot show whether the letter in "52 b" or "3 M" is a unit. It is a status flag
    or a power-of-ten suffix only if other cells of the column end differently. A flag must also
    be set off by a space or follow a very long number, and not stand among prices, because "99p"
    beside "3.10" means pence.
    """
    units = {number_format.unit for number_format in formats if number_format}
    flags = set()
    if len(units) > 1 and units & {"", *_COMMON_STATUS_FLAGS}:
        flags = {unit for unit in units if cells.STATUS_FLAG.fullmatch(unit)}
        flags -= {each.unit for each in formats if each and not each.may_be_flagged}
        if any(each.is_money for each in formats if each):
            flags -= {"p", "c"}
    suffixed = {
        unit for unit in units if unit[-1:] in cells.SUFFIX_POWERS and not unit[:-1].isalpha()
    }
    if len(suffixed) == 1:
        suffixed.clear()

    def resolve(number_format: NumberFormat) -> NumberFormat:
        unit = number_format.unit
        if unit in suffixed:
            return number_format._replace(unit=unit[:-1], power=cells.SUFFIX_POWERS[unit[-1]])
        return number_format._replace(unit="") if unit in flags else number_format

    return flags, [resolve(number_format) if number_format else None for number_format in formats]


def _reject_other_units(formats: list[NumberFormat | None], unit: str) -> list[NumberFormat | None]:
    """Return the formats with None for those in another unit: 5 kg and 700 g do not compare."""
    currencies = {each.unit for each in formats if each and each.is_money}
    allowed = {unit}
    # People often type the currency sign in only some cells of a column.
    if len(currencies) == 1 and unit in {"", *currencies}:
        allowed = {"", *currencies}
    return [each if each and each.unit in allowed else None for each in formats]


def _parse_absolute(
    text: Array, cell_starts: Array, shape: str, number_format: NumberFormat, mark: str
) -> Array:
    """Return the absolute values of the cells of one shape.

    `text` holds the column's bytes, and `cell_starts` the offset of each cell in them. The digits
    lie at the same offsets in every cell, so they can be read for all cells at once. The result
    has shape (n_cells,), or (1,) if all cells have one value.
    """
    if number_format.constant is not None:
        return np.array([number_format.constant])
    mantissa = shape[number_format.digits]
    exponent = shape[number_format.exponent]
    first_offset = len(shape[: number_format.digits.start].encode())
    characters = list(enumerate(mantissa + exponent, first_offset))
    digit_offsets = [offset for offset, character in characters if character == "0"]

    if len(digit_offsets) <= _MAX_EXACT_DIGITS and not exponent:
        integers = np.zeros(len(cell_starts), np.int64)
        for offset in digit_offsets:
            integers = 10 * integers + (text[offset:][cell_starts] - ord("0"))
        n_decimals = mantissa.partition(mark)[2].count("0") - number_format.power
        if n_decimals < 0:
            return integers * 10.0**-n_decimals
        # The integers are exact as floats, so one division gives the correctly rounded value.
        return integers / 10**n_decimals if n_decimals else integers

    # Python parses the other numbers, once their thousands separators are left out.
    kept_offsets = [offset for offset, character in characters if character in "0eE+-" + mark]
    kept_bytes = text[cell_starts[:, None] + np.array(kept_offsets, int)]
    kept_bytes[kept_bytes == ord(mark)] = ord(".")
    literals = kept_bytes.view(f"S{len(kept_offsets)}").ravel().tolist()
    are_integers = len(kept_offsets) == len(digit_offsets) and not number_format.power
    if are_integers:
        return np.array([int(literal) for literal in literals], object)
    return np.array([float(literal) for literal in literals]) * 10.0**number_format.power


def parse_numbers_leniently(column: Any) -> NDArray[np.float64] | None:
    """Return a column's numbers as floats of shape (n_rows,), or None if it is not numeric.

    `column` is an array or a column of text. Stray text becomes NaN, and an ambiguous decimal mark
    is taken to be a point. That is accurate enough to recognise a total or a row index.
    """
    if not isinstance(column, str):
        numbers = to_numeric_array(column)
        return None if numbers is None else np.asarray(numbers, float)
    parsed = ParsedColumn(column)
    if parsed.share_of_numbers < 0.5 or not parsed.decimal_marks:
        return None
    values = parsed.to_numbers(parsed.decimal_marks[0])
    return None if values.dtype == object else np.asarray(values, float)


def to_numeric_array(column: Any) -> Array | None:
    """Return an array of any numeric type as a NumPy array with NaN for its missing values.

    Nullable integers, decimals and Python integers become floats. The result is None for a column
    that does not hold numbers.
    """
    if isinstance(column, str):
        return None
    if isinstance(column, np.ndarray) and column.dtype.kind in "fiu":
        return column
    if column.dtype.kind not in "fiu":
        is_object = column.dtype.kind == "O" and not isinstance(column, pd.Categorical)
        # The first cell rules out most columns of text.
        if not is_object or isinstance(column[0], str):
            return None
        if pd.api.types.infer_dtype(np.asarray(column, object)) not in _NUMERIC_OBJECT_TYPES:
            return None
    # As a float64, the float32 999.9 would no longer equal 999.9.
    is_float32 = column.dtype.kind == "f" and column.dtype.itemsize == 4
    try:
        return pd.Series(column).to_numpy(np.float32 if is_float32 else float, na_value=np.nan)
    except OverflowError:  # An integer may be too large for any float.
        return None


def factorize_cells(column: str) -> tuple[Array, list[str]]:
    """Return codes of shape (n_rows,), and the distinct cells, as `pandas.factorize` does."""
    text = f"{CELL_SEPARATOR}{column}{CELL_SEPARATOR}".encode()
    separators = np.flatnonzero(np.frombuffer(text, np.uint8) == ord(CELL_SEPARATOR))
    return _factorize(text, separators)


def _factorize(text: bytes, separators: Array) -> tuple[Array, list[str]]:
    """Factorize the cells that lie between the offsets `separators`, of shape (n_rows + 1,)."""
    lengths = np.diff(separators) - 1
    if len(lengths) < _MIN_CELLS_FOR_WORDS or lengths.max() > _MAX_BYTES_FOR_WORDS:
        texts = text[1:-1].decode().split(CELL_SEPARATOR)
        codes, distinct = pd.factorize(np.array(texts, object))
        return codes, distinct.tolist()

    # Word i holds bytes i to i + 7. The padding lets a word start beyond the end of the last cell.
    padded = text + bytes(_MAX_BYTES_FOR_WORDS + _WORD_BYTES)
    words = np.ndarray(len(text) + _MAX_BYTES_FOR_WORDS, "<u8", padded, strides=(1,))
    codes = np.zeros(len(lengths), np.int64)
    # Each pass refines the codes by the next eight bytes of every cell.
    for offset in range(0, lengths.max(), _WORD_BYTES):
        masks = _PREFIX_MASKS[(lengths - offset).clip(0, _WORD_BYTES)]
        word_codes, distinct = pd.factorize(words[separators[:-1] + 1 + offset] & masks)
        codes = pd.factorize(codes * len(distinct) + word_codes)[0] if offset else word_codes
    first_rows = find_first_occurrences(codes)
    return codes, [text[separators[row] + 1 : separators[row + 1]].decode() for row in first_rows]


def find_first_occurrences(codes: Array) -> Array:
    """Return the index at which each code first occurs, with shape (n_codes,).

    The codes must be numbered in order of appearance, as `pandas.factorize` numbers them.
    """
    highest_so_far = np.maximum.accumulate(codes)
    return np.flatnonzero(np.diff(highest_so_far, prepend=-1))
