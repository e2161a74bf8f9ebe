"""A whole column of typed cells to numbers."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rankmi.arrays import Array
from rankmi.heuristics import cells

CELL_SEPARATOR = "\0"  # between the cells of a column held as one string
MAX_EXACT_INTEGER = 2**53
SHORT_TABLE_ROWS = 1_000  # rows: below this, a call for each column costs more than its cells do
_FIRST_BYTES = np.array([256**count - 1 for count in range(9)], np.uint64)
_NOT_A_CODE = re.compile(r"[^0-9\0]")
_PADDED = re.compile(r"\0(0[0-9]{2,})")
_NO_GROUP = re.compile(r"(?<![\d.,' ])0([.,])\d")  # 0,123 cannot be thousands


def join_cells(column: Iterable[str]) -> str:
    return CELL_SEPARATOR.join(column)


def find_zero_padded_length(column: object) -> int:
    """The width of codes such as 02134, in a column of text that holds only digits; else 0."""
    if not isinstance(column, str) or _NOT_A_CODE.search(column):
        return 0
    padded = _PADDED.search(CELL_SEPARATOR + column)
    return len(padded[1]) if padded else 0


class ParsedColumn:
    """Which cells are numbers, gaps and stray text, and what the numbers are."""

    def __init__(self, text: str, na_values: Collection[str] = ()) -> None:
        if na_values:
            extra = {cells.to_key(value) for value in na_values}
            gaps = {cell for cell in set(text.split(CELL_SEPARATOR)) if cells.to_key(cell) in extra}
            text = join_cells(["" if cell in gaps else cell for cell in text.split(CELL_SEPARATOR)])
        self._text = cells.normalise_characters(text)
        self._bytes = np.frombuffer(
            f"{CELL_SEPARATOR}{self._text}{CELL_SEPARATOR}".encode(), np.uint8
        )
        self._ends = np.flatnonzero(self._bytes == ord(CELL_SEPARATOR))
        self._kind, self._shapes = _distinct(cells.mask_digits(self._bytes.tobytes()), self._ends)
        self._counts = np.bincount(self._kind)
        numbers = [cells.parse_number_format(shape) for shape in self._shapes]
        self._numbers = self._in_one_unit(self._without_marks(numbers))

    def _without_marks(
        self, numbers: list[cells.NumberFormat | None]
    ) -> list[cells.NumberFormat | None]:
        """A letter after a number is no unit, if other cells show it to be a flag or a suffix."""
        units = {number.unit for number in numbers if number}
        flags = {unit for unit in units if cells.STATUS_FLAG.fullmatch(unit)}
        are_flags = len(units) > 1 and units & {"", "b", "e", "p"}
        self.flags = flags if are_flags else set()
        suffixes = {
            unit for unit in units if unit[-1:] in cells.SUFFIX_POWERS and not unit[:-1].isalpha()
        }
        if len(suffixes) == 1:
            suffixes.clear()

        def plain(number: cells.NumberFormat) -> cells.NumberFormat:
            unit = number.unit
            if unit in suffixes:
                return number._replace(unit=unit[:-1], power=cells.SUFFIX_POWERS[unit[-1]])
            return number._replace(unit="") if unit in self.flags else number

        return [plain(number) if number else None for number in numbers]

    def _in_one_unit(
        self, numbers: list[cells.NumberFormat | None]
    ) -> list[cells.NumberFormat | None]:
        """Numbers in any unit but the commonest are text: 5 kg and 700 g do not compare."""
        units: Counter[str] = Counter()
        for number, count in zip(numbers, self._counts, strict=True):
            if number:
                units[number.unit] += count
        filled = sum(self._counts[[not cells.is_missing_marker(shape) for shape in self._shapes]])
        if units[cells.YES_OR_NO] < 0.7 * filled:  # among other text, y and no are just words
            del units[cells.YES_OR_NO]
        money = {number.unit for number in numbers if number and number.is_money}
        self.unit = units.most_common(1)[0][0] if units else ""
        allowed = {self.unit}
        if len(money) == 1 and self.unit in {"", *money}:  # a currency sign is often typed once
            allowed = {"", *money}
        return [number if number and number.unit in allowed else None for number in numbers]

    @cached_property
    def is_number(self) -> NDArray[np.bool_]:
        return np.array([number is not None for number in self._numbers])[self._kind]

    @cached_property
    def is_text(self) -> NDArray[np.bool_]:
        gaps = np.array([cells.is_missing_marker(shape) for shape in self._shapes])
        return ~(self.is_number | gaps[self._kind])

    @property
    def share_of_numbers(self) -> float:
        """Among the filled cells; 1 for an empty column."""
        numbers = int(self.is_number.sum())
        strays = int(self.is_text.sum())
        return numbers / (numbers + strays) if strays else 1.0

    @cached_property
    def decimal_marks(self) -> str:
        """The decimal marks under which every number in the column reads."""
        marks = [
            m for m in ".," if all(m in number.decimal_marks for number in self._numbers if number)
        ]
        if len(marks) == 2 and self.punctuation and (match := _NO_GROUP.search(self._text)):
            return match[1]
        return "".join(marks)

    @cached_property
    def punctuation(self) -> set[str]:
        pairs = zip(self._shapes, self._numbers, strict=True)
        return {".", ","} & set("".join(shape[number.digits] for shape, number in pairs if number))

    def has_only_plain_numbers(self, mark: str) -> bool:
        """Whether a CSV parser that knows the decimal mark reads the numbers unaided."""
        usual = re.compile(rf" *[+-]?0*\{mark}?0*([eE][+-]?0+)?")
        pairs = zip(self._shapes, self._numbers, strict=True)
        return all(
            usual.fullmatch(s) if number else cells.is_missing_marker(s) for s, number in pairs
        )

    def conflicts_with_mark(self, mark: str) -> NDArray[np.bool_]:
        return np.array([bool(n and mark not in n.decimal_marks) for n in self._numbers])[
            self._kind
        ]

    def to_numbers(self, mark: str) -> Any:
        """An array of the numbers, with NaN elsewhere. Whole numbers stay exact at any size."""
        text = self._bytes
        starts = self._ends[:-1] + 1
        by_shape = np.argsort(
            self._kind.astype(np.min_scalar_type(len(self._shapes))), kind="stable"
        )
        parts = []
        groups = np.split(by_shape, self._counts.cumsum()[:-1])
        for shape, number, rows in zip(self._shapes, self._numbers, groups, strict=True):
            sizes = (
                _sizes(text, starts[rows], shape, number, mark) if number else np.array([np.nan])
            )
            parts.append(-sizes if number and number.is_negative else sizes)
        values = np.empty(len(starts), np.result_type(*{part.dtype for part in parts}))
        for rows, part in zip(groups, parts, strict=True):
            values[rows] = part
        return values


def parse_numbers_leniently(column: Any) -> NDArray[np.float64] | None:
    """A rough reading, enough to know a total or an index by."""
    if not isinstance(column, str):
        return np.asarray(column, float) if column.dtype.kind in "fiu" else None
    typed = ParsedColumn(column)
    if typed.share_of_numbers < 0.5 or not typed.decimal_marks:
        return None
    values = typed.to_numbers(typed.decimal_marks[0])
    return None if values.dtype == object else np.asarray(values, float)


def factorize_cells(column: str) -> tuple[Array, list[str]]:
    """For each cell its place among the distinct ones, and those in order of appearance."""
    text = f"{CELL_SEPARATOR}{column}{CELL_SEPARATOR}".encode()
    return _distinct(text, np.flatnonzero(np.frombuffer(text, np.uint8) == ord(CELL_SEPARATOR)))


def _distinct(text: bytes, ends: Array) -> tuple[Array, list[str]]:
    lengths = np.diff(ends) - 1
    if len(lengths) < 2_000 or lengths.max() > 32:
        kind, distinct = pd.factorize(np.array(text[1:-1].decode().split(CELL_SEPARATOR), object))
        return kind, distinct.tolist()
    # Short cells are compared eight bytes at a time, with no Python string for each.
    words = np.ndarray(len(text) + 32, "<u8", text + bytes(40), strides=(1,))
    kind = np.zeros(len(lengths), np.int64)
    for offset in range(0, lengths.max(), 8):
        word = words[ends[:-1] + 1 + offset] & _FIRST_BYTES[(lengths - offset).clip(0, 8)]
        part, distinct = pd.factorize(word)
        kind = pd.factorize(kind * len(distinct) + part)[0] if offset else part
    return kind, [
        text[ends[cell] + 1 : ends[cell + 1]].decode() for cell in find_first_occurrences(kind)
    ]


def find_first_occurrences(codes: Array) -> Array:
    """Where each code first comes, given codes that are numbered in order of appearance."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))


def _sizes(text: Array, starts: Array, shape: str, number: cells.NumberFormat, mark: str) -> Array:
    """The unsigned values of the cells of one shape, whose digits all lie in the same places."""
    if number.constant is not None:
        return np.array([number.constant])
    spelling = shape[number.digits] + shape[number.exponent]
    first = len(shape[: number.digits.start].encode())
    digits = [first + place for place, sign in enumerate(spelling) if sign == "0"]
    decimals = shape[number.digits].partition(mark)[2].count("0") - number.power
    if len(digits) <= 15 and not shape[number.exponent]:  # exact, so one division rounds rightly
        whole = np.zeros(len(starts), np.int64)
        for place in digits:
            whole = 10 * whole + (text[place:][starts] - ord("0"))
        if decimals < 0:
            return whole * 10.0**-decimals
        return whole / 10**decimals if decimals else whole
    kept = [first + place for place, sign in enumerate(spelling) if sign in "0eE+-" + mark]
    words = text[starts[:, None] + np.array(kept, int)]
    words[words == ord(mark)] = ord(".")
    spelt = words.view(f"S{len(kept)}").ravel().tolist()
    if len(kept) == len(digits) and not number.power:
        return np.array([int(word) for word in spelt], object)
    return np.array([float(word) for word in spelt]) * 10.0**number.power
