"""Decode a delimited text file and split it into records, without interpreting any cell."""

import contextlib
import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TextIO

from rankmi.errors import InputError
from rankmi.heuristics.separators import SEPARATORS, detect_separator
from rankmi.io import limits
from rankmi.io.options import Source
from rankmi.messages import format_option

_QUOTED_TEXT = re.compile(r'"[^"]*"')
_SPACE_SEPARATED_CELL = re.compile(r'(?:"[^"]*")+|[^ \t\n]+')
_BLOCK_LENGTH = 1 << 18  # small enough for the CPU cache, and for the allocator to reuse
_FIRST_BLOCK_LENGTH = _BLOCK_LENGTH // 4  # callers that take a sample often need no more
# Only the first `_CHECKED_LINE_LENGTH` characters of a longer line are checked. If they hold fewer
# than `_MIN_SEPARATORS_IN_LONG_LINE` separators, a cell must exceed `limits.MAX_CELL_LENGTH`.
_CHECKED_LINE_LENGTH = 8 * limits.MAX_CELL_LENGTH
_MIN_SEPARATORS_IN_LONG_LINE = 4


class NotTextError(InputError):
    """The file's bytes are not text in the given encoding."""


class Record(NamedTuple):
    """One row of a delimited file. It spans several lines if a quoted cell holds line breaks."""

    line: int  # the number of its first line, counted from 1
    text: str  # as in the file, with the line break
    cells: list[str]


@contextlib.contextmanager
def open_text_blocks(path: Path, encoding: str) -> Iterator[Iterator[str]]:
    r"""Open a file as an iterator over blocks of whole lines, with every line break as \n.

    Decoding is strict. Bytes that are not valid in the encoding raise `NotTextError`.
    """
    try:
        file = path.open(encoding=encoding, newline="")
    except LookupError:
        raise InputError(f"There is no encoding {encoding!r}. {_format_encoding_hint()}") from None
    with file:
        try:
            yield _iter_blocks(file)
        except UnicodeError as error:
            if "BOM" in str(error):
                raise InputError(
                    f"The file has no byte-order mark, which {encoding} needs. "
                    f"Use {format_option('encoding', f'{encoding}-le')}."
                ) from None
            raise NotTextError(
                f"The file is not {encoding} text, and may be binary. {_format_encoding_hint()}"
            ) from None


def _format_encoding_hint() -> str:
    return (
        f"Give the file's encoding with {format_option('encoding')}. The usual ones are cp1252 "
        "(Western European), cp1250 (Central European), cp1251 (Cyrillic), cp932 (Japanese), "
        "gbk (Chinese) and cp949 (Korean). Excel's Unicode Text format is utf-16."
    )


def _iter_blocks(file: TextIO) -> Iterator[str]:
    block = file.read(_FIRST_BLOCK_LENGTH).lstrip("\ufeff")
    while block:
        rest_of_line = file.readline(limits.MAX_LINE_LENGTH)
        _check_line_size(rest_of_line)
        block += rest_of_line
        if "\0" in block:
            raise NotTextError(
                f"The file is binary, or is text in another encoding. {_format_encoding_hint()}"
            )
        if "\r" in block:
            # CR CR LF appears in files whose line breaks were converted twice.
            block = block.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
        yield block
        block = file.read(_BLOCK_LENGTH)


def _check_line_size(line: str) -> None:
    """Check the size limits before a line is split, since millions of cells take gigabytes."""
    if len(line) == limits.MAX_LINE_LENGTH:
        raise InputError(
            "The file has a line that is too long. The limit is 64 MB for a line, "
            "and 1 MB for a cell."
        )
    if len(line) <= limits.MAX_COLUMNS:
        return
    start = line[:_CHECKED_LINE_LENGTH]
    unquoted = _QUOTED_TEXT.sub("", start)
    n_separators = max(map(unquoted.count, SEPARATORS))
    limits.check_size(n_columns=n_separators)
    is_truncated = len(start) < len(line)
    if is_truncated and max(n_separators, unquoted.count(" ")) < _MIN_SEPARATORS_IN_LONG_LINE:
        raise limits.make_long_cell_error("The file")


def iter_lines(blocks: Iterator[str]) -> Iterator[str]:
    """Yield the lines of the blocks, each with its line break."""
    for block in blocks:
        start = 0
        while start < len(block):
            end = block.find("\n", start) + 1 or len(block)  # the last line may have no break
            yield block[start:end]
            start = end


def iter_records(lines: Iterator[str], sep: str) -> Iterator[Record]:
    """Yield each record. A record spans several lines if a quoted cell contains line breaks."""
    splitter = RecordSplitter(lines, sep)
    for line in lines:
        splitter.line_number += 1
        yield splitter.split(line)


def has_padded_separators(records: list[Record], sep: str) -> bool:
    """Return whether a space follows a separator, outside quotes, in any record that fills a row.

    A record with fewer cells than the first may be a note, whose commas are punctuation.
    """
    rows = (record.text for record in records if len(record.cells) >= len(records[0].cells))
    padded = f"{sep} "
    return any(padded in text and padded in _QUOTED_TEXT.sub('""', text) for text in rows)


def find_separator(path: Path, source: Source) -> tuple[str, int]:
    """Return the given or detected separator, and the number of `sep=` lines to skip (0 or 1)."""
    with open_text_blocks(path, source.encoding) as blocks:
        detected, n_declaration_lines = detect_separator(iter_lines(blocks))
    return source.separator or detected, n_declaration_lines


class RecordSplitter:
    """Splits lines into cells, and takes further lines while a quoted cell is open.

    The caller and the splitter share one iterator. `line_number` counts the lines read from it, so
    the caller must increment `line_number` for each line that it reads itself.
    """

    def __init__(self, lines: Iterator[str], sep: str) -> None:
        self.line_number = 0
        self._lines = lines
        self._sep = sep
        csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_CELL_LENGTH))

    def split(self, first_line: str) -> Record:
        """Return the record that starts with `first_line`, which the caller has just taken."""
        start = self.line_number
        record_lines = [first_line]

        def iter_record_lines() -> Iterator[str]:
            yield first_line
            # The csv reader gets here only if a quote is still open. Appending an empty string
            # triggers the strict check below, even if the file has no more lines.
            record_lines.append("")
            for line in self._lines:
                self.line_number += 1
                record_lines.append(line)
                yield line

        try:
            cells = self._parse_cells(iter_record_lines(), strict=False)
            if len(record_lines) > 1:  # Only a well-formed quoted cell may span lines.
                self._parse_cells(filter(None, record_lines), strict=True)
        except csv.Error as error:
            if "field limit" in str(error):
                raise limits.make_long_cell_error(f"Line {start}") from None
            raise InputError(
                f"Line {start} opens a quote that is never closed. The file may be cut off."
            ) from None
        return Record(start, "".join(record_lines), cells or [""])

    def _parse_cells(self, lines: Iterator[str], strict: bool) -> list[str]:
        reader = csv.reader(lines, delimiter=self._sep, skipinitialspace=True, strict=strict)
        return next(reader, [])


def convert_spaces_to_tabs(path: Path, source: Source, output_path: Path) -> Source:
    """Rewrite a space-aligned file as a tab-separated one. Return the options that read it."""
    with (
        open_text_blocks(path, source.encoding) as blocks,
        output_path.open("w", encoding="utf-8") as output,
    ):
        for number, line in enumerate(iter_lines(blocks), 1):
            if number == source.header_row:  # Instruments often write the names as a comment.
                line = line.removeprefix("#")
            if line.startswith("# "):  # A comment is not split into cells.
                output.write(line)
            else:
                output.write("\t".join(_SPACE_SEPARATED_CELL.findall(line)) + "\n")
    return replace(source, sep="\t", encoding="utf-8")
