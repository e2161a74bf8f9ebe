"""Classify a block of lines at once with numpy, so that Python examines only the irregular ones.

A line is regular if it is certainly an ordinary row of data. It has one cell for each column, at
least `MIN_FILLED_CELLS` of them are filled, its quotes are well formed, and it does not repeat the
header. An irregular line may still be data; `BodyReader` decides that.
"""

from collections.abc import Collection, Iterator

import numpy as np
from numpy.typing import NDArray

from rankmi.io import limits

Mask = NDArray[np.bool_]

MIN_FILLED_CELLS = 3  # a row with fewer may be a heading or a note
_NEWLINE, _QUOTE, _SPACE = b'\n" '


class LineScanner:
    """An iterator over lines, which can also hand over a whole run of regular lines at once."""

    def __init__(
        self, blocks: Iterator[str], sep: str, n_columns: int, header_lines: Collection[str]
    ) -> None:
        self._blocks = blocks
        self._sep = ord(sep)
        self._n_columns = n_columns
        self._header_lines = [line.encode() for line in header_lines]
        self._block = b""
        self._next_line = 0  # an index among the lines of the current block
        # (n_lines + 1,): the offset of each line in the block, and then the length of the block.
        self._line_starts = np.zeros(1, np.int64)
        # The indices of the irregular lines, and then n_lines, which ends the last run.
        self._irregular_lines = np.zeros(1, np.int64)

    def __iter__(self) -> "LineScanner":
        return self

    def __next__(self) -> str:
        if self._next_line == len(self._line_starts) - 1:
            self._load_block(next(self._blocks).encode())
        return self._take_lines(self._next_line + 1).decode()

    def take_regular_lines(self) -> tuple[bytes, int]:
        """Return the regular lines that come next in this block, if any, and their number."""
        first = self._next_line
        next_irregular = self._irregular_lines[np.searchsorted(self._irregular_lines, first)]
        lines = self._take_lines(next_irregular)
        return lines, self._next_line - first

    def _take_lines(self, stop: int) -> bytes:
        """Return the lines from the next one up to, but not including, the line `stop`."""
        first = self._next_line
        self._next_line = int(stop)
        return self._block[self._line_starts[first] : self._line_starts[stop]]

    def _load_block(self, block: bytes) -> None:
        """Make `block` the current block, and find its irregular lines."""
        text = np.frombuffer(block, np.uint8)
        is_newline = text == _NEWLINE
        line_starts = np.concatenate([[0], np.flatnonzero(is_newline[:-1]) + 1, [len(text)]])
        line_ends = line_starts[1:] - 1
        line_lengths = np.diff(line_starts)
        # The last line of a file may have no line break.
        is_regular = is_newline[line_ends] & (line_lengths <= limits.MAX_CELL_LENGTH)

        # A cell may be blank if it is empty or ends in a space.
        ends_cell = (text == self._sep) | is_newline
        ends_blank_cell = ends_cell.copy()
        ends_blank_cell[1:] &= ends_cell[:-1] | (text[:-1] == _SPACE)

        if b'"' in block:
            is_quote = text == _QUOTE
            ends_blank_cell[2:] |= ends_cell[2:] & is_quote[1:-1] & is_quote[:-2]  # the cell ""
            is_quoted, has_open_quote = _find_quoted_bytes(is_quote, line_ends)
            may_open_quote = np.append(True, (ends_cell | is_quote)[:-1])
            opens_mid_cell = is_quote & is_quoted & ~may_open_quote
            is_regular &= ~has_open_quote & (_count_per_line(opens_mid_cell, line_starts) == 0)
            ends_cell &= ~is_quoted

        is_regular &= _count_per_line(ends_cell, line_starts) == self._n_columns
        if ends_blank_cell.any():
            max_blank_cells = max(self._n_columns - MIN_FILLED_CELLS, 0)
            is_regular &= _count_per_line(ends_blank_cell, line_starts) <= max_blank_cells
        for header in self._header_lines:
            for line in np.flatnonzero(line_lengths == len(header)):
                is_regular[line] &= not block.startswith(header, line_starts[line])

        self._block = block
        self._next_line = 0
        self._line_starts = line_starts
        self._irregular_lines = np.flatnonzero(np.append(~is_regular, True))


def _count_per_line(is_marked: Mask, line_starts: NDArray[np.int64]) -> NDArray[np.unsignedinteger]:
    """Return the number of marked bytes in each line, with shape (n_lines,)."""
    # No count can exceed the length of its line, and the narrowest type sums fastest.
    dtype = np.min_scalar_type(np.diff(line_starts).max())
    return np.add.reduceat(is_marked.view(np.uint8), line_starts[:-1], dtype=dtype)


def _find_quoted_bytes(is_quote: Mask, line_ends: NDArray[np.int64]) -> tuple[Mask, Mask]:
    """Return which bytes are inside quotes (n_bytes,), and which lines leave one open (n_lines,).

    An open quote is closed at the end of its line, so that it does not affect the lines below.
    """
    is_quoted = np.logical_xor.accumulate(is_quote)
    has_open_quote = np.diff(is_quoted[line_ends], prepend=False)
    if has_open_quote.any():
        toggles = is_quote.copy()
        toggles[line_ends[has_open_quote]] ^= True
        is_quoted = np.logical_xor.accumulate(toggles)
    return is_quoted, has_open_quote
