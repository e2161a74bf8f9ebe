"""Find the header, and the first row of data, in a sample of a file's first records.

The evidence lies in the numeric columns: a row of data has numbers there, and a header has text.
A row index in this module counts the sample's non-empty records, not the lines of the file.
"""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Literal, Protocol

import numpy as np

from rankmi.heuristics.batches import get_unitless_batch_key, parse_in_batches
from rankmi.heuristics.text_columns import join_cells

_YEAR = re.compile(r"(1[89]|20)\d\d(\.0)?")
# The first cell of a header row may be blank, or may say what the row holds, such as "Unit".
_CAPTION = re.compile(r"\W*((units?|einheit|unité|单位)\b.*|name|label|text|type|description|)")
# A unit has a bracket or a symbol, and a survey's question is long.
_UNIT_OR_QUESTION = re.compile(r".*[(\[{%$€£/°].*|.{20,}", re.DOTALL)
# A measurement at a limit of detection, or an estimate, such as "<0.5 mg/l" or "ca. 40".
_BOUNDED_VALUE = re.compile(r"([<>≤≥~≈]=?|ca?\.|approx\.?|about) ?[-$€£]?[.,]?\d", re.IGNORECASE)
_STARTS_WITH_NUMBER = re.compile(r"[-+$€£]?[.,]?\d")
_LEADING_LETTERS = re.compile(r"[^\W\d_]*")

_MIN_ROWS_IN_NARROW_TABLE = 3
_MAX_ROWS_ABOVE_DATA = 30  # Numbers are taken for column names only in this many rows.
_MAX_COLUMNS_CHECKED = 20  # This bounds the checks that read every row below a candidate.
_MAX_SHARE_OF_YEARS = 0.05  # With more years than this below it, a row of years is data.


class Record(Protocol):
    """One record of a delimited file: the number of its first line, its text, and its cells."""

    @property
    def line(self) -> int: ...
    @property
    def text(self) -> str: ...
    @property
    def cells(self) -> list[str]: ...


class Sample:
    """The first non-empty records of a file, with each cell, row and column classified.

    Attributes
    ----------
    records
        The records, of which there must be at least one.
    cells
        The trimmed cells of each row, padded with empty ones to n_columns.
    is_filled
        Whether each cell is non-empty, with shape (n_rows, n_columns).
    is_number, is_text
        Whether each cell is a number, and whether it is text, with shape (n_rows, n_columns).
        Both are False outside the numeric columns.
    is_numeric_column
        Whether each column mostly holds numbers, with shape (n_columns,).
    is_data_row
        Whether each row has a number, and no more texts than numbers, with shape (n_rows,).
    is_heading_row
        Whether each row has more texts than numbers, with shape (n_rows,).
    """

    def __init__(self, records: Sequence[Record], na_values: list[str]) -> None:
        self.records = records
        n_columns = max(len(record.cells) for record in records)
        self.cells = [
            list(map(str.strip, record.cells)) + [""] * (n_columns - len(record.cells))
            for record in records
        ]
        self.is_filled = np.array(self.cells, object).astype(bool)

        is_number = np.empty_like(self.is_filled)
        is_text = np.empty_like(self.is_filled)
        columns = [join_cells(column) for column in zip(*self.cells, strict=True)]
        for indices, _, parsed in parse_in_batches(columns, get_unitless_batch_key, na_values):
            is_number[:, indices] = parsed.is_number.reshape(len(indices), -1).T
            is_text[:, indices] = parsed.is_text.reshape(len(indices), -1).T

        # Only rows with a number count, so that titles and notes do not make a column look like
        # text. The header itself may be among those rows.
        has_number = is_number.any(axis=1)
        n_numbers = is_number[has_number].sum(axis=0)
        n_texts = is_text[has_number].sum(axis=0)
        self.is_numeric_column = n_numbers >= np.maximum(n_texts, 1)
        self.is_number = is_number & self.is_numeric_column
        self.is_text = is_text & self.is_numeric_column
        self._reclassify_numeric_names()

        self.is_data_row = self.is_number.sum(axis=1) >= np.maximum(self.is_text.sum(axis=1), 1)
        self.is_heading_row = ~self.is_data_row & self.is_text.any(axis=1)

    def _reclassify_numeric_names(self) -> None:
        """Mark years, and the numbers 0, 1, 2, as text where they are the names of columns."""
        for row in range(min(len(self.cells) - 1, _MAX_ROWS_ABOVE_DATA)):
            columns = np.flatnonzero(self.is_number[row]).tolist()
            if not columns:
                continue
            numbers = [self.cells[row][column] for column in columns]
            has_text_above = self.is_text[:row].any()
            are_default_names = not has_text_above and _are_column_numbers(numbers)
            if are_default_names or _are_year_names(self, row, columns):
                self.is_text[row] |= self.is_number[row]
                self.is_number[row] = False
            elif self.is_filled[row].sum() > 2:
                return  # This is the first real row of data, and not a line such as "Year, 2024".


def _are_column_numbers(numbers: list[str]) -> bool:
    """Return whether they count up from 0 or 1, as pandas writes for columns without names."""
    if len(numbers) < 3 or numbers[0] not in ("0", "1"):
        return False
    first = int(numbers[0])
    return numbers == [str(number) for number in range(first, first + len(numbers))]


def _are_year_names(sample: Sample, row: int, columns: list[int]) -> bool:
    """Return whether the row's numbers, which lie in `columns`, are years that name the columns."""
    years = [sample.cells[row][column] for column in columns]
    if not all(map(_YEAR.fullmatch, years)):
        return False

    is_below_names = sample.is_text[:row, columns].any(axis=0).sum() > len(columns) / 2
    if is_below_names:
        if _has_own_label(sample, row):
            return False
        # With no column of labels, no blank label can set a second header row apart from data.
        names_above = {sample.cells[row - 1][column] for column in columns} - {""}
        are_all_named = sample.is_numeric_column.all() and len(names_above) == len(columns)
        if are_all_named and len(set(years)) > 1:
            return False
    elif len(years) > 2 and years in (sorted(years), sorted(years, reverse=True)):
        return len(set(years)) == len(years)

    checked = columns[:_MAX_COLUMNS_CHECKED]
    cells_below = [cells[column] for cells in sample.cells[row + 1 :] for column in checked]
    n_years_below = sum(bool(_YEAR.fullmatch(cell)) for cell in cells_below)
    return n_years_below < _MAX_SHARE_OF_YEARS * sum(map(bool, cells_below))


def _has_own_label(sample: Sample, row: int) -> bool:
    """Return whether the row's first text column holds a label, as in a row of data.

    A blank, a caption such as "Unit", and a repeat of the cell above are not labels.
    """
    text_columns = np.flatnonzero(~sample.is_numeric_column & sample.is_filled.any(axis=0))
    if len(text_columns) == 0:
        return False
    label = sample.cells[row][text_columns[0]]
    above = sample.cells[row - 1][text_columns[0]]
    return label != above and not _CAPTION.fullmatch(label.casefold())


def _is_adjacent_to_next(sample: Sample, row: int) -> bool:
    """Return whether no empty line lies between this row and the next."""
    record = sample.records[row]
    return record.line + len(record.text.splitlines()) == sample.records[row + 1].line


def find_first_data_row(sample: Sample) -> int:
    """Return the index of the table's first row, below any title, in a file with no header."""
    n_filled = sample.is_filled.sum(axis=1)
    is_table_row = (sample.is_number.any(axis=1) & (n_filled > 1)) | (n_filled == n_filled.max())
    return int(np.argmax(is_table_row))


def find_first_wide_row(sample: Sample) -> int:
    """Return the index of the first row with over half as many filled cells as the fullest."""
    n_filled = sample.is_filled.sum(axis=1)
    return int(np.argmax(n_filled > n_filled.max() / 2))


def find_names_row(sample: Sample) -> int | None:
    """Return the index of the row of column names, or None if no row above the data has names.

    That is the row with the most distinct names above the fullest row of data.
    """
    n_filled = sample.is_filled.sum(axis=1)
    if not sample.is_data_row.any():
        return int(np.argmax(n_filled))
    data_row = int(np.argmax(n_filled * sample.is_data_row))
    candidates = np.flatnonzero(sample.is_heading_row[:data_row])
    if len(candidates) == 0:
        # Names such as NA look like missing values, so try any row that has no numbers.
        may_hold_names = ~sample.is_number.any(axis=1) & (n_filled > 1)
        candidates = np.flatnonzero(may_hold_names[:data_row])
    if len(candidates) == 0:
        return None

    def score(row: int) -> tuple[int, bool, bool]:
        names = {sample.cells[row][column] for column in np.flatnonzero(sample.is_text[row])}
        is_as_long_as_data = len(sample.records[row].cells) == len(sample.records[data_row].cells)
        return len(names), is_as_long_as_data, _is_adjacent_to_next(sample, row)

    return int(max(candidates.tolist(), key=score))


def find_data_above(sample: Sample, header_start: int, names_row: int) -> list[int]:
    """Return the rows above the header that hold data, and so are not titles or metadata.

    A line of metadata has one number, as in "Rows, 5", or only years. Lines with one number count
    only if their own header starts with the same name as the table's.
    """
    rows_with_one: list[int] = []
    rows_with_more: list[int] = []
    for row in range(header_start):
        if sample.records[row].text.startswith("#"):
            continue
        numbers = [sample.cells[row][column] for column in np.flatnonzero(sample.is_number[row])]
        n_values = sum(not _YEAR.fullmatch(number) for number in numbers)
        if n_values:
            (rows_with_more if n_values > 1 else rows_with_one).append(row)
    if rows_with_more:
        return sorted(rows_with_one + rows_with_more)
    if len(rows_with_one) < _MIN_ROWS_IN_NARROW_TABLE:
        return []
    first_cells = [cells[0] for cells in sample.cells[: rows_with_one[0]]]
    return rows_with_one if sample.cells[names_row][0] in first_cells else []


def find_header_rows(
    sample: Sample, names_row: int, extend_below: bool, is_kept: Callable[[str], bool]
) -> range:
    """Return the indices of all rows of the header.

    The header includes any group titles directly above the names. With `extend_below`, it also
    includes rows of units or years below them, but no row with a label that `is_kept`.
    """
    start = names_row
    while start > 0 and _is_group_title(sample, start - 1):
        start -= 1
    stop = names_row + 1
    while extend_below and stop < len(sample.cells) - 1 and _continues_header(sample, stop):
        if is_kept(next(filter(None, sample.cells[stop]))):
            break
        stop += 1
    return range(start, stop)


def _is_group_title(sample: Sample, row: int) -> bool:
    """Return whether a row above the header belongs to it."""
    is_comment = sample.records[row].text.startswith("#")
    return bool(sample.is_heading_row[row]) and _is_adjacent_to_next(sample, row) and not is_comment


def _continues_header(sample: Sample, row: int) -> bool:
    """Return whether a row below the header belongs to it, as a row of units does."""
    if not sample.is_heading_row[row]:
        # A row of dashes is a horizontal rule, or says that the columns have no units.
        return set("".join(sample.cells[row])) <= set("-–—")
    is_text_column = ~sample.is_numeric_column
    has_label = sample.is_filled[row, is_text_column][:1].any()
    numbers = [sample.cells[row][column] for column in np.flatnonzero(sample.is_number[row])]
    if numbers and (has_label or not all(map(_YEAR.fullmatch, numbers))):
        return False  # A number makes it data, however much text it also has.

    texts = [(column, sample.cells[row][column]) for column in np.flatnonzero(sample.is_text[row])]
    is_label_column_named = sample.is_filled[:row, is_text_column & sample.is_filled[row]].any()
    # Under names with blanks between them, "<18" and ">65" name the parts of a merged cell.
    are_all_named = sample.is_filled[row - 1, sample.is_text[row]].all()
    if are_all_named and any(_BOUNDED_VALUE.match(text) for _, text in texts):
        return False
    if is_label_column_named and _has_own_label(sample, row):
        n_units = sum(bool(_UNIT_OR_QUESTION.fullmatch(text)) for _, text in texts)
        if n_units < len(texts) / 2:
            return False  # This is data, such as a pupil who was "absent" from every test.
        n_values = sum(bool(_STARTS_WITH_NUMBER.match(text)) for _, text in texts)
        if n_values > len(texts) / 2:
            return False  # These are values with remarks, such as "12 (estimated)".

    # A text that recurs in the data below is a value of its column, unless it is a year.
    if all(_YEAR.fullmatch(text) for _, text in texts):
        return True
    in_text_columns = np.flatnonzero(is_text_column & sample.is_filled[row])[1:]
    texts += [(column, sample.cells[row][column]) for column in in_text_columns]
    data_below = list(itertools.compress(sample.cells[row + 1 :], sample.is_data_row[row + 1 :]))
    return not any(
        cells[column] == text and text.strip("-–—")
        for column, text in texts[:_MAX_COLUMNS_CHECKED]
        for cells in data_below
    )


def build_column_names(sample: Sample, header_rows: range, names_row: int) -> list[str]:
    """Return one name for each of the sample's columns, or "" where the header gives none.

    A name in `names_row` that is blank, repeated or a year is completed from the other header
    rows, which gives names such as "Size low" and "Size high".
    """
    header = [[" ".join(cell.split()) for cell in sample.cells[row]] for row in header_rows]
    # A merged cell is saved in its first column only, so repeat it over the names that it spans.
    for upper, lower in itertools.pairwise(header):
        for column in range(1, len(upper)):
            are_numeric = sample.is_numeric_column[column - 1] and sample.is_numeric_column[column]
            if not upper[column] and lower[column] and are_numeric:
                upper[column] = upper[column - 1]

    main_names = header[names_row - header_rows.start]
    name_counts = Counter(main_names)
    names = []
    for column, name in enumerate(main_names):
        if name and name_counts[name] == 1 and not _YEAR.fullmatch(name):
            names.append(name)
            continue
        parts = [cells[column] for cells in header if cells[column]]
        if not name:  # A single letter in an unnamed column is a footnote mark.
            parts = [part for part in parts if len(part) > 1 or not part.isalpha()]
        names.append(" ".join(dict.fromkeys(parts)))
    return names


def find_column_without_header(
    sample: Sample, names: list[str], first_data_row: int, sep: str
) -> Literal["first", "last", "either"] | None:
    """Return which column the header omits, if every row of data has one cell more than it."""
    records = sample.records[first_data_row:]
    if {len(record.cells) for record in records} != {len(names) + 1}:
        return None
    if not sample.is_filled[first_data_row:, len(names)].any():
        return "last"  # Every row but the header ends with a separator.
    # R writes row names without a header cell. They are distinct, and by default they are quoted.
    row_names = [record.cells[0].casefold() for record in records]
    are_distinct = len(set(row_names)) == len(row_names)
    is_named = bool(names[0]) and all(name.startswith(names[0].casefold()) for name in row_names)
    if are_distinct and not is_named and all(record.text.startswith('"') for record in records):
        return "first"
    if sep == ",":  # The extra cell may come from an unquoted comma in any column.
        return None
    # If the names form one series, such as sample1 to sample9, the first is not that of the labels.
    stems = {_LEADING_LETTERS.findall(name)[0] for name in names}
    is_series = len(names) > 1 and len(stems) == 1 and stems != {""}
    return "first" if is_series and not sample.is_numeric_column[0] else "either"
