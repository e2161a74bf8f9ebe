"""Errors for cells that cannot be read. All those of one file are reported in one short message."""

import numpy as np

from rankmi.arrays import Array
from rankmi.errors import InputError
from rankmi.heuristics import cells
from rankmi.heuristics.answer_scales import is_standard_level
from rankmi.messages import format_option
from rankmi.names import Name, quote_list, quote_text

_MAX_TEXTS_SHOWN = 5
_MAX_COLUMNS_SHOWN = 3
_MAX_OPTIONS_SHOWN = 6
_MAX_NA_VALUE_LENGTH = 40
_MAX_HEADER_LINES = 3  # Text this close to the start of the data may be the real header.


class UnreadableCellsError(InputError):
    """Some cells of one column cannot be read.

    The message quotes each distinct text, with the line on which it first occurs.

    Parameters
    ----------
    name
        The column's name.
    texts
        The text of every cell of the column.
    is_unreadable
        Whether each cell is at fault, with shape (n_rows,).
    lines
        Each cell's line in the file, with shape (n_rows,), or None if there is no file.
    problem
        What is wrong, worded to follow a quoted cell, such as "is not a number".
    hint
        Sentences that say how to fix the problem. Without them, the cells are stray texts, and the
        hint offers to count them as missing or to drop the column.
    files
        The name of each cell's file, with shape (n_rows,), if several files have been stacked.

    Attributes
    ----------
    description
        The message without its hint.
    texts
        The distinct unreadable texts.
    cause
        A key that is equal for columns that have the same problem with the same texts.
    last_line
        The line of the last unreadable cell, or None unless there is exactly one file.
    """

    def __init__(
        self,
        name: Name,
        texts: list[str],
        is_unreadable: Array,
        lines: Array | None,
        problem: str,
        hint: str = "",
        files: Array | None = None,
    ) -> None:
        rows = np.flatnonzero(is_unreadable).tolist()
        first_rows: dict[str, int] = {}
        for row in rows:
            first_rows.setdefault(quote_text(texts[row].strip()), row)

        def locate(row: int) -> str:
            if lines is None:
                return f"row {row + 1}"
            return f"line {lines[row]}" if files is None else f"line {lines[row]} of {files[row]}"

        shown = list(first_rows.items())[:_MAX_TEXTS_SHOWN]
        first_text, first_row = shown[0]
        others = [f"{text} in {locate(row)}" for text, row in shown[1:]]
        if n_more := len(rows) - len(shown):
            others.append(f"{n_more:,} more")
        also = f" (also {', '.join(others)})" if others else ""

        self.name = name
        self.description = (
            f"In {locate(first_row)}, column {quote_text(name)}, {first_text} {problem}{also}."
        )
        self.texts = list(dict.fromkeys(texts[row].strip() for row in rows))
        self.hint = hint
        self.cause = (problem, frozenset(first_rows))
        self.last_line = None if lines is None or files is not None else int(lines[rows[-1]])
        super().__init__(f"{self.description} {hint or _advise_on_stray_texts([self])}")


def combine_cell_errors(errors: list[UnreadableCellsError], first_line: int) -> InputError:
    """Return one error that reports all of `errors`. The data start on `first_line`."""
    if (header_line := _find_missed_header(errors, first_line)) is not None:
        return InputError(
            f"Line {header_line} holds text in {len(errors):,} numeric columns. "
            f"If it is the header, use {format_option('header_row', header_line)}. If it is data, "
            "count the text as missing with "
            f"{format_na_values({error.name: error.texts for error in errors})}."
        )
    first_by_cause: dict[object, UnreadableCellsError] = {}
    for error in errors:
        first_by_cause.setdefault(error.cause, error)
    shown = list(first_by_cause.values())[:_MAX_COLUMNS_SHOWN]

    sentences = [error.description for error in shown]
    if other_columns := [error.name for error in errors if error not in shown]:
        sentences.append(f"There are more such cells in {quote_list(other_columns)}.")
    if stray := [error for error in errors if not error.hint]:
        sentences.append(_advise_on_stray_texts(stray))
    sentences += dict.fromkeys(error.hint for error in shown if error.hint)
    return InputError(" ".join(sentences))


def _advise_on_stray_texts(errors: list[UnreadableCellsError]) -> str:
    texts = {error.name: error.texts for error in errors}
    exclude = format_option("exclude", list(texts) if len(texts) <= _MAX_OPTIONS_SHOWN else None)
    return (
        f"Fix the cell, count it as missing with {format_na_values(texts)}, "
        f"or drop the column with {exclude}."
    )


def format_na_values(texts: dict[Name, list[str]]) -> str:
    """Return the option that counts each column's texts as missing, and changes no other column.

    If they are too many or too long to list, the result shows only the form of the option.
    """
    distinct = list(dict.fromkeys(text for column in texts.values() for text in column))
    if max(map(len, distinct)) <= _MAX_NA_VALUE_LENGTH:
        if sum(map(len, texts.values())) <= _MAX_OPTIONS_SHOWN:
            return format_option("na_values", texts)
        # Text that no numeric column and no scale could hold is safe to declare for all columns.
        if len(distinct) <= _MAX_OPTIONS_SHOWN and not any(map(_may_be_valid_elsewhere, distinct)):
            return format_option("na_values", distinct)
    return format_option("na_values", {next(iter(texts)): "TEXT"})


def _may_be_valid_elsewhere(text: str) -> bool:
    is_number = cells.parse_number_format(cells.to_shape(text)) is not None
    return is_number or is_standard_level(text) or ":" in text


def _find_missed_header(errors: list[UnreadableCellsError], first_line: int) -> int | None:
    """Return the line near the top, if any, on which several columns each have a different text."""
    line, *other_lines = {error.last_line for error in errors}
    if line is None or other_lines or line >= first_line + _MAX_HEADER_LINES:
        return None
    are_all_different = len({error.cause for error in errors}) == len(errors)
    return line if len(errors) > 1 and are_all_different else None
