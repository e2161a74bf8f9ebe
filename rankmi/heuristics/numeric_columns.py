"""Decide whether a column of text is numeric, and which decimal mark it uses."""

import itertools

import pandas as pd

from rankmi.heuristics import cells
from rankmi.heuristics.answer_scales import strip_scale_labels
from rankmi.heuristics.bands import sort_bands
from rankmi.heuristics.categories import holds_categories
from rankmi.heuristics.dates import DATE_SAMPLE_SIZE, is_date_text
from rankmi.heuristics.durations import convert_durations_to_seconds
from rankmi.heuristics.rank_columns import has_rank_name, normalise_printed_rank
from rankmi.heuristics.text_columns import (
    CELL_SEPARATOR,
    ParsedColumn,
    blank_out_cells,
    get_first_cells,
    join_cells,
)
from rankmi.names import Name

# A column of text with a smaller share of numbers was probably never meant to be numeric.
_MIN_NOTABLE_SHARE_OF_NUMBERS = 0.2


def parse_if_numeric(name: Name, column: str, na_values: list[str]) -> ParsedColumn | None:
    """Return the parsed column if over half of its non-missing cells are numbers, and else None.

    Labelled points of an answer scale count as numbers, and so do durations, in seconds. Dates do
    not, nor do categories, a few repeated bands, or published ranks with bands such as 201-250.
    The result may still hold stray text.
    """
    if na_values:
        column = blank_out_cells(column, na_values)
    parsed = ParsedColumn(column)
    if not parsed.is_text.any():
        return None if _holds_dates(parsed, column) else parsed

    converted = convert_durations_to_seconds(strip_scale_labels(column))
    if converted is not column:
        parsed = ParsedColumn(converted, na_values)
    if parsed.share_of_numbers <= 0.5 or _holds_dates(parsed, column):
        return None

    all_cells = column.split(CELL_SEPARATOR)
    texts = set(itertools.compress(all_cells, parsed.is_text))
    if has_rank_name(name) and any(normalise_printed_rank(text) != text for text in texts):
        return None
    if texts and (sort_bands(all_cells) or holds_categories(name, all_cells, texts)):
        return None
    # Yes and no among other answers are categories.
    if texts and parsed.unit == cells.YES_OR_NO:
        return None
    return parsed


def _holds_dates(parsed: ParsedColumn, column: str) -> bool:
    """Return whether the supposed unit is really part of a date, as in "3 May" and "4 May"."""
    return bool(parsed.unit) and is_date_text(get_first_cells(column, DATE_SAMPLE_SIZE))


def infer_mark_from_file(parsed: ParsedColumn, file_marks: set[str], sep: str) -> str | None:
    """Return the decimal mark that the rest of the file implies for an ambiguous column.

    `file_marks` holds the marks that other columns are known to use, and `sep` separates the
    file's cells. The result is None if they do not settle the question.
    """
    if file_marks == {","}:
        # A cell such as 2,3 in another column may be a list of two answers. That is too little
        # evidence to read 1,144 as a fraction when it stands beside 915.
        has_hundreds = (pd.Series(parsed.to_numbers(",")).abs() >= 100).any()
        return None if "," in parsed.punctuation and has_hundreds else ","
    if file_marks == {"."}:
        return "."
    if sep == "," and (not file_marks or parsed.punctuation == {"."}):
        return "."
    return None


def choose_best_fitting_mark(parsed: ParsedColumn) -> str:
    """Return the decimal mark that conflicts with the fewest cells. A tie goes to the point."""

    def count_conflicts(mark: str) -> tuple[int, bool]:
        # The column as a whole can rule out a mark that no single cell's shape conflicts with.
        return int(parsed.conflicts_with_mark(mark).sum()), mark not in parsed.decimal_marks

    return min(".,", key=count_conflicts)


def find_text_among_numbers(texts: list[str]) -> list[str]:
    """Return the cells that are not numbers, if enough others are to suggest a numeric column."""
    parsed = ParsedColumn(join_cells(text.replace(CELL_SEPARATOR, "") for text in texts))
    if parsed.share_of_numbers < _MIN_NOTABLE_SHARE_OF_NUMBERS or parsed.unit == cells.YES_OR_NO:
        return []
    return list(itertools.compress(texts, parsed.is_text))
