"""Keep the cells of excluded columns out of the notes and errors that reading a file produces.

The reader's checks must see every column: a total row is still a total if its label is excluded,
and files are still joined on an excluded key. So the checks write their messages as usual, and the
cells are removed here, on the way out.
"""

import contextlib
import re
from collections.abc import Collection, Iterator

from rankmi.errors import InputError
from rankmi.io.columns import factorize_trimmed_cells
from rankmi.io.parse import RawTable
from rankmi.messages import format_option
from rankmi.names import Name, quote_text

_PLACEHOLDER = "<excluded>"
_NUMBER = re.compile(r"-?[\d.]+")
_QUOTED_TEXT = re.compile("'[^']*'")
# Advice gives a cell after a flag, an equals sign or an opening quote, and never inside a word.
_BEFORE_CELL = r"""(?:(?<=[='"])|(?<=--keep )|(?<=--alias ))"""
_AFTER_CELL = r"""(?=['"=]|[.,;]?(?:\s|$))"""
# A shell or Python may write these characters otherwise than the cell does.
_ESCAPED_CHARACTER = re.compile(r"""['"\\\x00-\x1f]""")


class Redactor:
    """Removes the cells of excluded columns from messages."""

    def __init__(self) -> None:
        self._tables: dict[int, tuple[RawTable, set[Name]]] = {}  # by the table's identity

    def add(self, raw: RawTable, excluded: Collection[Name]) -> None:
        """Register a table as it was read, and add to the names of its excluded columns."""
        _, names = self._tables.setdefault(id(raw), (raw, set()))
        names.update(excluded)

    @contextlib.contextmanager
    def redact_errors(self) -> Iterator[None]:
        """Remove the excluded cells from any `InputError` that the block raises."""
        try:
            yield
        except InputError as error:
            (message,) = self.redact([str(error)])
            if message == str(error):
                raise
            raise InputError(
                f"{message} Here {_PLACEHOLDER} stands for a cell of an excluded column. To see "
                f"it, run this once without {format_option('exclude')}."
            ) from None

    def redact(self, messages: list[str]) -> list[str]:
        """Return the messages with a placeholder for each cell that only excluded columns hold."""
        text = "\n".join(messages)
        if not self._may_give_excluded_cell(text):
            return messages
        cells = {cell for cell in self._iter_cells(are_excluded=True) if _occurs_in(cell, text)}
        if cells:
            cells.difference_update(self._iter_public_texts())
        # One cell may be the start of another, so the longest goes first.
        for cell in sorted(cells, key=len, reverse=True):
            messages = [_replace_cell(message, cell) for message in messages]
        return messages

    def _may_give_excluded_cell(self, text: str) -> bool:
        """Rule out most messages cheaply: one that gives a cell quotes more than column names."""
        tables = self._tables.values()
        if not any(excluded for _, excluded in tables):
            return False
        quoted_names = {quote_text(name) for raw, _ in tables for name in raw.names}
        return not quoted_names.issuperset(_QUOTED_TEXT.findall(text))

    def _iter_cells(self, are_excluded: bool) -> Iterator[str]:
        for raw, excluded in self._tables.values():
            for name, column in zip(raw.names, raw.columns, strict=True):
                if (name in excluded) == are_excluded:
                    _, cells = factorize_trimmed_cells(column)
                    yield from filter(None, cells)

    def _iter_public_texts(self) -> Iterator[str]:
        for raw, _ in self._tables.values():
            yield from map(str, raw.names)
        yield from self._iter_cells(are_excluded=False)


def _occurs_in(cell: str, text: str) -> bool:
    """Return whether the text may give the cell, whole, cut short or escaped."""
    start = _ESCAPED_CHARACTER.split(cell[:20], maxsplit=1)[0]
    return start in text and _replace_cell(text, cell) != text


def _replace_cell(message: str, cell: str) -> str:
    if _NUMBER.fullmatch(cell) and quote_text(cell) not in message:
        return message  # A bare number, as in advice on another column, matches only by chance.
    message = message.replace(quote_text(cell), _PLACEHOLDER)
    as_in_python = repr(cell)[1:-1]
    as_in_shell = cell.replace("'", "'\"'\"'")
    for spelling in {cell, as_in_python, as_in_shell}:
        if spelling in message:
            message = re.sub(
                _BEFORE_CELL + re.escape(spelling) + _AFTER_CELL, _PLACEHOLDER, message
            )
    return message
