"""Find the header in a sample of a file's first records."""

import itertools
import re
from collections import Counter

import numpy as np

from rankmi.errors import InputError
from rankmi.heuristics.batches import get_unitless_batch_key, parse_in_batches
from rankmi.heuristics.text_columns import join_cells
from rankmi.io import limits
from rankmi.io.delimited import Record
from rankmi.messages import format_option

_YEAR = re.compile(r"(1[89]|20)\d\d(\.0)?")
_CAPTION = re.compile(r"\W*((units?|einheit|unité|单位)\b.*|name|label|text|type|description|)")
_NO_ANSWER = re.compile(r".*[(\[{%$€£/°].*|.{20,}", re.DOTALL)  # a unit or a question
NO_ROWS_MESSAGE = "The table has no rows of data."


class _Sample:
    """The sample's non-empty records as a grid, and what each holds in the numeric columns."""

    def __init__(self, records: list[Record], na_values: list[str]) -> None:
        self.records = [record for record in records if any(map(str.strip, record.cells))]
        if not self.records:
            raise InputError(NO_ROWS_MESSAGE)
        width = max(len(record.cells) for record in self.records)
        limits.check_size(width, 0)
        self.cells = [
            list(map(str.strip, record.cells)) + [""] * (width - len(record.cells))
            for record in self.records
        ]
        self.filled = np.array(self.cells, object).astype(bool)
        numbers = np.empty_like(self.filled)
        texts = np.empty_like(self.filled)
        columns = [join_cells(column) for column in zip(*self.cells, strict=True)]
        for positions, _, typed in parse_in_batches(columns, get_unitless_batch_key, na_values):
            numbers[:, positions] = typed.is_number.reshape(len(positions), -1).T
            texts[:, positions] = typed.is_text.reshape(len(positions), -1).T
        # Titles and notes do not count against a column; its own name may.
        data = numbers.any(axis=1)
        self.numeric = numbers[data].sum(axis=0) >= np.maximum(texts[data].sum(axis=0), 1)
        self.numbers = numbers & self.numeric
        self.texts = texts & self.numeric
        self._read_numbers_as_names()
        self.is_data = self.numbers.sum(axis=1) >= np.maximum(self.texts.sum(axis=1), 1)
        self.is_heading = ~self.is_data & self.texts.any(axis=1)

    def _read_numbers_as_names(self) -> None:
        """Years, and 0, 1, 2, are names above the first true row of data."""
        for row in range(min(len(self.cells) - 1, 30)):
            columns = np.flatnonzero(self.numbers[row])
            entries = [self.cells[row][column] for column in columns]
            if not entries:
                continue
            is_first = not self.texts[:row].any()
            if (is_first and _count_up(entries)) or self._are_years(row, list(columns), entries):
                self.texts[row] |= self.numbers[row]
                self.numbers[row] = False
            elif self.filled[row].sum() > 2:
                return

    def _are_years(self, row: int, columns: list[int], entries: list[str]) -> bool:
        if not all(map(_YEAR.fullmatch, entries)):
            return False
        below_names = 2 * self.texts[:row, columns].any(axis=0).sum() > len(columns)
        is_in_order = entries in (sorted(entries), sorted(entries, reverse=True))
        if not below_names and len(entries) > 2 and is_in_order:
            return len(set(entries)) == len(entries)
        if below_names and self._has_own_label(row):
            return False
        names = {self.cells[row - 1][column] for column in columns} - {""}
        are_all_named = self.numeric.all() and len(names) == len(columns)
        if below_names and are_all_named and len(set(entries)) > 1:
            return False  # no blank label sets the row apart from data
        below = [cells[column] for cells in self.cells[row + 1 :] for column in columns[:20]]
        return sum(bool(_YEAR.fullmatch(cell)) for cell in below) < 0.05 * sum(map(bool, below))

    def _has_own_label(self, row: int) -> bool:
        """As a row of data does. A blank, a caption or the name above is no such label."""
        text_columns = np.flatnonzero(~self.numeric & self.filled.any(axis=0))
        if len(text_columns) == 0:
            return False
        label = self.cells[row][text_columns[0]]
        above = self.cells[row - 1][text_columns[0]]
        return label != above and not _CAPTION.fullmatch(label.casefold())

    def names_row(self) -> int:
        """The row with the most distinct names, above the first of the fullest rows of data."""
        fullness = self.filled.sum(axis=1)
        if not self.is_data.any():
            return int(np.argmax(fullness))
        end = int(np.argmax(fullness * self.is_data))
        candidates = np.flatnonzero(self.is_heading[:end])
        if len(candidates) == 0:  # names such as NA look like gaps
            candidates = np.flatnonzero((~self.numbers.any(axis=1) & (fullness > 1))[:end])
        if len(candidates) == 0:
            line = self.records[int(np.argmax(2 * fullness > fullness.max()))].line
            ways_on = (
                f"Use {format_option('no_header', True)} if it is data, "
                f"or {format_option('header_row', line)} if it is the header."
            )
            if self.is_heading.any():
                lower = f"A{self.records[self.is_heading.argmax()].line}:"
                ways_on += f" If the table starts further down, use {format_option('cells', lower)}"
            raise InputError(f"Line {line} holds numbers where names were expected. {ways_on}")

        def merit(row: int) -> tuple[int, bool, bool]:
            names = {self.cells[row][column] for column in np.flatnonzero(self.texts[row])}
            fits = len(self.records[row].cells) == len(self.records[end].cells)
            return len(names), fits, self.touches(row, row + 1)

        return int(max(candidates.tolist(), key=merit))

    def touches(self, upper: int, lower: int) -> bool:
        lines = len(self.records[upper].text.splitlines())
        return self.records[upper].line + lines == self.records[lower].line

    def header_rows(self, names: int, tidy: bool) -> range:
        """The names, the group titles just above them, and the units or years just below."""
        top = names
        bottom = names + 1
        while top > 0 and self.touches(top - 1, top) and self.is_heading[top - 1]:
            if self.records[top - 1].text.startswith("#"):
                break
            top -= 1
        while tidy and bottom < len(self.cells) - 1 and self._continues_header(bottom):
            bottom += 1
        return range(top, bottom)

    def _continues_header(self, row: int) -> bool:
        if not self.is_heading[row]:
            return set("".join(self.cells[row])) <= set("-–—")  # no units, or a rule
        if self.numbers[row].any() and self.filled[row, ~self.numeric][:1].any():
            return False  # a label and a number make it data, however dirty
        below = list(itertools.compress(self.cells[row + 1 :], self.is_data[row + 1 :]))
        words = [(column, self.cells[row][column]) for column in np.flatnonzero(self.texts[row])]
        is_named_above = self.filled[:row, ~self.numeric & self.filled[row]].any()
        are_units = 2 * sum(bool(_NO_ANSWER.fullmatch(word)) for _, word in words) >= len(words)
        if is_named_above and self._has_own_label(row) and not are_units:
            return False  # such as a pupil who was absent from every test
        recurs = any(cells[column] == word for column, word in words[:20] for cells in below)
        return not recurs or all(_YEAR.fullmatch(word) for _, word in words)

    def names(self, rows: range, main: int) -> list[str]:
        """The main row's names; the other header rows complete blanks, repeats and years."""
        grid = [[" ".join(cell.split()) for cell in self.cells[row]] for row in rows]
        for upper, lower in itertools.pairwise(grid):  # a merged cell spans the names below it
            for column in range(1, len(upper)):
                are_numeric = self.numeric[column - 1] and self.numeric[column]
                if not upper[column] and lower[column] and are_numeric:
                    upper[column] = upper[column - 1]
        names = grid[main - rows.start]
        times = Counter(names)
        result = []
        for column, name in enumerate(names):
            parts = [row[column] for row in grid if row[column]]
            if not name:  # a lone letter is a footnote's mark
                parts = [part for part in parts if len(part) > 1 or not part.isalpha()]
            stands_alone = name and times[name] == 1 and not _YEAR.fullmatch(name)
            result.append(name if stands_alone else " ".join(dict.fromkeys(parts)))
        return result


def _count_up(entries: list[str]) -> bool:
    """As 0, 1, 2 do, which pandas writes for columns that have no names."""
    if len(entries) < 3 or entries[0] not in ("0", "1"):
        return False
    return entries == [str(int(entries[0]) + step) for step in range(len(entries))]
