"""A whole column of typed cells to numbers."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rankmi.tables import cells

END = "\0"  # between the cells of a column held as one string
EXACT_INTEGERS = 2**53
_NO_GROUP = re.compile(r"(?<![\d.,' ])0([.,])\d")  # 0,123 cannot be thousands


def joined(column: Iterable[str]) -> str:
    return END.join(column)


class TypedColumn:
    """Which cells are numbers, gaps and stray text, and what the numbers are."""

    def __init__(self, text: str, na_values: Collection[str] = ()) -> None:
        if na_values:
            extra = {cells.key(value) for value in na_values}
            gaps = {cell for cell in set(text.split(END)) if cells.key(cell) in extra}
            text = joined(["" if cell in gaps else cell for cell in text.split(END)])
        self._text = cells.plain(text)
        self._bytes = self._text.encode()
        every = cells.shapes_of(self._bytes).decode().split(END)
        self._kind, shapes = pd.factorize(np.array(every, object))
        self._shapes: list[str] = list(shapes)
        self._counts = np.bincount(self._kind)
        self._numbers = self._in_one_unit([cells.number(shape) for shape in self._shapes])

    def _in_one_unit(self, found: list[cells.Number | None]) -> list[cells.Number | None]:
        """Numbers in any unit but the commonest are text: 5 kg and 700 g do not compare."""
        units: Counter[str] = Counter()
        for number, count in zip(found, self._counts, strict=True):
            if number:
                units[number.unit] += count
        money = {number.unit for number in found if number and number.is_money}
        self.unit = units.most_common(1)[0][0] if units else ""
        allowed = {self.unit}
        if len(money) == 1 and self.unit in {"", *money}:  # a currency sign is often typed once
            allowed = {"", *money}
        return [number if number and number.unit in allowed else None for number in found]

    @cached_property
    def is_number(self) -> NDArray[np.bool_]:
        return np.array([number is not None for number in self._numbers])[self._kind]

    @cached_property
    def is_stray(self) -> NDArray[np.bool_]:
        gaps = np.array([cells.is_gap(shape) for shape in self._shapes])
        return ~(self.is_number | gaps[self._kind])

    @property
    def share_of_numbers(self) -> float:
        """Among the filled cells; 1 for an empty column."""
        numbers, strays = int(self.is_number.sum()), int(self.is_stray.sum())
        return numbers / (numbers + strays) if strays else 1.0

    @cached_property
    def marks(self) -> str:
        """The decimal marks under which every number in the column reads."""
        marks = [m for m in ".," if all(m in number.marks for number in self._numbers if number)]
        if len(marks) == 2 and self.punctuation and (found := _NO_GROUP.search(self._text)):
            return found[1]
        return "".join(marks)

    @cached_property
    def punctuation(self) -> set[str]:
        pairs = zip(self._shapes, self._numbers, strict=True)
        return {".", ","} & set("".join(shape[number.digits] for shape, number in pairs if number))

    def is_plain(self, mark: str) -> bool:
        """Whether a CSV parser that knows the decimal mark reads the numbers unaided."""
        usual = re.compile(rf" *[+-]?0*\{mark}?0*([eE][+-]?0+)?")
        pairs = zip(self._shapes, self._numbers, strict=True)
        return all(usual.fullmatch(s) if number else cells.is_gap(s) for s, number in pairs)

    def misfits(self, mark: str) -> NDArray[np.bool_]:
        return np.array([bool(n and mark not in n.marks) for n in self._numbers])[self._kind]

    def values(self, mark: str) -> Any:
        """An array of the numbers, with NaN elsewhere. Whole numbers stay exact at any size."""
        pairs = list(zip(self._shapes, self._numbers, strict=True))
        stencils = np.array([_stencil(shape, number, mark) for shape, number in pairs], object)
        stencil = np.frombuffer(b" ".join(stencils[self._kind]), np.uint8)
        kept = np.where(stencil == ord("0"), np.frombuffer(self._bytes, np.uint8), stencil)
        words = kept.tobytes().translate(None, b"_").split()

        numbers = [number or cells.Number("", "", constant=np.nan) for number in self._numbers]
        spelt = np.array([number.constant is None for number in numbers])[self._kind]
        signs = np.array([-1 if number.negative else 1 for number in numbers])[self._kind]
        values = np.array([number.constant or 0.0 for number in numbers])[self._kind]
        values[spelt] = np.fromiter(map(float, words), float, len(words))
        values *= signs
        if any(stencil.strip(b"0_") for stencil in stencils):
            return values
        if np.abs(values[spelt]).max(initial=0) >= EXACT_INTEGERS:
            exact = np.where(np.isnan(values), None, values)  # type: ignore[call-overload]
            exact[spelt] = [int(w) * int(s) for w, s in zip(words, signs[spelt], strict=True)]
            return exact
        return values.astype(np.int64) if np.isfinite(values).all() else values


def _stencil(shape: str, number: cells.Number | None, mark: str) -> bytes:
    """For each byte of a cell: 0 to keep its digit, _ to drop it, or what to write instead."""
    if number is None or number.constant is not None:
        return b"_" * len(shape.encode())
    digits = "".join({"0": "0", mark: "."}.get(sign, "_") for sign in shape[number.digits])
    before = "_" * len(shape[: number.digits.start].encode())
    return (before + digits + shape[number.exponent]).encode().ljust(len(shape.encode()), b"_")
