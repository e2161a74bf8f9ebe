"""Errors for cells that cannot be read. All those of one file are reported in one short message."""

import numpy as np

from rankmi.arrays import Array
from rankmi.errors import InputError
from rankmi.messages import format_option
from rankmi.names import Name, quote_list, quote_text

_MAX_TEXTS_SHOWN = 5
_MAX_COLUMNS_SHOWN = 3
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
        Sentences that say how to fix the problem.

    Attributes
    ----------
    description
        The message without its hint.
    cause
        A key that is equal for columns that have the same problem with the same texts.
    last_line
        The line of the last unreadable cell, or None if there is no file.
    """

    def __init__(
        self,
        name: Name,
        texts: list[str],
        is_unreadable: Array,
        lines: Array | None,
        problem: str,
        hint: str,
    ) -> None:
        rows = np.flatnonzero(is_unreadable).tolist()
        first_rows: dict[str, int] = {}
        for row in rows:
            first_rows.setdefault(quote_text(texts[row].strip()), row)

        def locate(row: int) -> str:
            return f"row {row + 1}" if lines is None else f"line {lines[row]}"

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
        self.hint = hint
        self.cause = (problem, frozenset(first_rows))
        self.last_line = None if lines is None else int(lines[rows[-1]])
        super().__init__(f"{self.description} {hint}")


def combine_cell_errors(errors: list[UnreadableCellsError], first_line: int) -> InputError:
    """Return one error that reports all of `errors`. The data start on `first_line`."""
    if (header_line := _find_missed_header(errors, first_line)) is not None:
        return InputError(
            f"Line {header_line} holds text in {len(errors):,} numeric columns. "
            f"If it is the header, use {format_option('header_row', header_line)}."
        )
    first_by_cause: dict[object, UnreadableCellsError] = {}
    for error in errors:
        first_by_cause.setdefault(error.cause, error)
    shown = list(first_by_cause.values())[:_MAX_COLUMNS_SHOWN]

    sentences = [error.description for error in shown]
    if other_columns := [error.name for error in errors if error not in shown]:
        sentences.append(f"There are more such cells in {quote_list(other_columns)}.")
    sentences += dict.fromkeys(error.hint for error in shown)
    return InputError(" ".join(sentences))


def _find_missed_header(errors: list[UnreadableCellsError], first_line: int) -> int | None:
    """Return the line near the top, if any, on which several columns each have a different text."""
    line, *other_lines = {error.last_line for error in errors}
    if line is None or other_lines or line >= first_line + _MAX_HEADER_LINES:
        return None
    are_all_different = len({error.cause for error in errors}) == len(errors)
    return line if len(errors) > 1 and are_all_different else None
