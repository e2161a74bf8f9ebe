"""Judge a block of lines at once, so that only the odd ones are looked at in Python."""

from collections.abc import Collection, Iterator

import numpy as np
from numpy.typing import NDArray

from rankmi.io import limits

_NEWLINE, _QUOTE, _SPACE = b'\n" '
Mask = NDArray[np.bool_]


class LineScanner:
    """Gives lines one by one, or at a stroke the run of plainly regular ones that comes next."""

    def __init__(
        self, blocks: Iterator[str], sep: str, width: int, headers: Collection[str]
    ) -> None:
        self._blocks = blocks
        self._sep = ord(sep)
        self._width = width
        self._headers = [header.encode() for header in headers]
        self._data = b""
        self._next = 0
        self._starts = np.zeros(1, np.int64)
        self._odd = np.zeros(1, np.int64)

    def __iter__(self) -> "LineScanner":
        return self

    def __next__(self) -> str:
        if self._next == len(self._starts) - 1:
            self._load(next(self._blocks).encode())
        return self._take(self._next + 1).decode()

    def take_regular_lines(self) -> tuple[bytes, int]:
        """The lines, which may be none, and how many they are."""
        first = self._next
        return self._take(self._odd[np.searchsorted(self._odd, first)]), self._next - first

    def _take(self, end: int) -> bytes:
        first = self._next
        self._next = int(end)
        return self._data[self._starts[first] : self._starts[end]]

    def _load(self, data: bytes) -> None:
        text = np.frombuffer(data, np.uint8)
        is_newline = text == _NEWLINE
        starts = np.concatenate([[0], np.flatnonzero(is_newline[:-1]) + 1, [len(text)]])
        lengths = np.diff(starts)

        ends_cell = (text == self._sep) | is_newline
        is_blank = ends_cell.copy()  # marks the end of each cell that may be blank
        is_blank[1:] &= ends_cell[:-1] | (text[:-1] == _SPACE)
        # A last line may lack its end.
        regular = (lengths <= limits.MAX_CELL_LENGTH) & is_newline[starts[1:] - 1]
        if b'"' in data:
            is_quote = text == _QUOTE
            is_blank[2:] |= ends_cell[2:] & is_quote[1:-1] & is_quote[:-2]
            inside, unclosed = _inside_quotes(is_quote, starts[1:] - 1)
            opens_mid_cell = is_quote & inside & ~np.append(True, (ends_cell | is_quote)[:-1])
            regular &= ~unclosed & (_per_line(opens_mid_cell, starts) == 0)
            ends_cell &= ~inside
        regular &= _per_line(ends_cell, starts) == self._width
        if is_blank.any():
            regular &= _per_line(is_blank, starts) <= self._width - min(3, self._width)
        for header in self._headers:
            for line in np.flatnonzero(lengths == len(header)):
                regular[line] &= not data.startswith(header, starts[line])
        self._data = data
        self._next = 0
        self._starts = starts
        self._odd = np.flatnonzero(np.append(~regular, True))


def _per_line(marked: Mask, starts: NDArray[np.int64]) -> NDArray[np.unsignedinteger]:
    # No count passes the length of its line, and narrow sums are the fastest.
    narrowest = np.min_scalar_type(np.diff(starts).max())
    return np.add.reduceat(marked.view(np.uint8), starts[:-1], dtype=narrowest)


def _inside_quotes(is_quote: Mask, line_ends: NDArray[np.int64]) -> tuple[Mask, Mask]:
    """The bytes within quotes, each line judged alone, and the lines that leave a quote open."""
    inside = np.logical_xor.accumulate(is_quote)
    unclosed = np.diff(inside[line_ends], prepend=False)
    if unclosed.any():
        toggles = is_quote.copy()
        toggles[line_ends[unclosed]] ^= True
        inside = np.logical_xor.accumulate(toggles)
    return inside, unclosed
